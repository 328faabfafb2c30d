import multiprocessing
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import wordkin
from samples import assert_same_counts, cut_into_blocks, zipf_documents
from wordkin import WordkinError
from wordkin.counts import baskets, rows, tasks
from wordkin.runtime.archive import read_archive, write_archive
from wordkin.runtime.executor import Threads

LECTURE = ["to be or not to be", "be quick", "be"]

documents = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "d", "é", "!", "", "x y"]), max_size=12), max_size=6
).map(lambda docs: [["a", "a", "b", "a", "b"], *docs])


@st.composite
def options(draw):
    window = draw(st.sampled_from([1, 2, 3, 7, None]))
    markers = draw(st.booleans())
    return {
        "window": window,
        "weighting": draw(st.sampled_from(["flat", "harmonic", *["linear"] * bool(window)])),
        "side": draw(st.sampled_from(["both", "left", "right"])),
        "min_count": draw(st.integers(1, 2)),
        "gaps": draw(st.sampled_from(["keep", "close"])),
        "order": draw(st.sampled_from(["frequency", "alphabetical"])),
        "stop_words": draw(st.sampled_from([(), ("c",)])),
        "diagonal": draw(st.booleans()),
        "markers": markers,
        "cap_markers": markers and draw(st.booleans()),
    }


def brute_force(docs, o):
    """The words in order, and every cell as an exact fraction."""
    seen = Counter(word for doc in docs for word in doc)
    kept = {w: n for w, n in seen.items() if n >= o["min_count"] and w not in o["stop_words"]}
    ends = ["<END>", "<START>"] if o["markers"] else []
    kept |= dict.fromkeys(ends, len(docs))
    cells = Counter()
    for doc in docs:
        doc = [word for word in doc if word in kept or o["gaps"] == "keep"]
        doc = ["<START>", *doc, "<END>"] if o["markers"] else doc
        for i, centre in enumerate(doc):
            for j, other in enumerate(doc):
                d = abs(i - j)
                wrong_side = o["side"] == ("right" if j < i else "left")
                if centre not in kept or other not in kept or d == 0 or wrong_side:
                    continue
                if d > (o["window"] or d) or (centre == other and not o["diagonal"]):
                    continue
                if o["weighting"] == "linear":
                    cells[centre, other] += Fraction(o["window"] + 1 - d, o["window"])
                else:
                    cells[centre, other] += Fraction(1, d if o["weighting"] == "harmonic" else 1)
    if o["cap_markers"]:
        cells = {pair: min(n, 1) if pair[1] in ends else n for pair, n in cells.items()}
    if o["order"] == "frequency":
        return sorted(kept, key=lambda word: (-kept[word], word)), cells
    return ends + sorted(set(kept) - set(ends)), cells


def assert_matches_brute_force(counts, docs, chosen):
    words, cells = brute_force(docs, chosen)
    assert list(counts.words) == words
    expected = np.array([[float(cells.get((a, b), 0)) for b in words] for a in words])
    inexact = chosen["weighting"] == "harmonic" and chosen["window"] is None
    np.testing.assert_allclose(counts.matrix.toarray(), expected, rtol=1e-14 * inexact)
    assert counts.matrix.nnz == len(cells)
    assert all((np.diff(counts.matrix[[row]].indices) > 0).all() for row in range(len(words)))


@settings(max_examples=150)
@given(documents, options())
def test_counts_equal_brute_force(either_engine, docs, chosen):
    assert_matches_brute_force(wordkin.count(docs, **chosen), docs, chosen)


@settings(max_examples=200)
@given(documents, options(), st.integers(1, 6), st.integers(1, 12), st.sampled_from([0, 2000]))
def test_any_division_of_the_work_gives_the_same(monkeypatch, docs, chosen, block, places, long):
    monkeypatch.setattr(tasks, "_MOST_PLACES", places)
    monkeypatch.setattr(tasks, "_MOST_CELLS", 9)
    monkeypatch.setattr(baskets, "_LONG_DOCUMENT", long)
    corpus = cut_into_blocks(wordkin.read(docs), block)
    assert_matches_brute_force(wordkin.count(corpus, **chosen), docs, chosen)


@pytest.mark.parametrize(
    ("special", "expected"),
    [
        ({}, "0231111 2031111 3322213 1120102 1121002 1110000 1132202"),
        (
            {"diagonal": False, "cap_markers": True},
            "0131111 1031111 1102213 1120102 1121002 1110000 1132200",
        ),
    ],
)
def test_the_lecture_matrices(special, expected):
    counts = wordkin.count(LECTURE, window=4, markers=True, order="alphabetical", **special)
    assert counts.words == ["<END>", "<START>", "be", "not", "or", "quick", "to"]
    assert counts.matrix.toarray().tolist() == [list(map(int, row)) for row in expected.split()]


def test_cells_rows_and_frame():
    counts = wordkin.count(LECTURE, window=4)
    assert counts["To", "be"] == 3
    assert counts["quick", "or"] == 0
    assert counts.index == {"be": 0, "to": 1, "not": 2, "or": 3, "quick": 4}
    assert counts.frequencies.tolist() == [4, 2, 1, 1, 1]
    assert counts.matrix.dtype == np.int64
    assert counts.to_frame().loc["be", "quick"] == 1
    assert counts.to_frame(["to", "be"]).to_numpy().tolist() == [[2, 3], [3, 2]]
    with pytest.raises(KeyError, match="Did you mean 'quick'"):
        counts["quik", "be"]


def test_the_matrix_cannot_change_the_counts():
    counts = wordkin.count(LECTURE, window=4)
    matrix = counts.matrix
    with pytest.raises(ValueError, match="read-only"):
        matrix.data[0] = 0
    matrix.data = matrix.data * 2
    assert counts.matrix[0, 1] == sum([counts])["be", "to"] == 3


@pytest.mark.parametrize("options", [{"side": "left"}, {"markers": True, "cap_markers": True}])
def test_the_transposed_blocks(monkeypatch, options):
    monkeypatch.setattr(tasks, "_MOST_CELLS", 3000)
    counts = wordkin.count(zipf_documents(6000), weighting="harmonic", **options)
    with Threads() as pool:
        blocks = [block.get().as_csr(len(counts)) for block in counts.transposed_blocks(pool)]
    assert len(blocks) > 1
    assert (sparse.vstack(blocks) != counts.matrix.T).nnz == 0


def test_results_are_never_written_over_their_corpus(tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("\n".join(LECTURE))
    counts = wordkin.count(corpus)
    vectors = wordkin.embed(counts, 2)
    for write in (counts.save, counts.export, vectors.save, vectors.export):
        with pytest.raises(WordkinError, match="also an input"):
            write(corpus)
    assert corpus.read_text() == "\n".join(LECTURE)


def test_rules_that_other_tools_get_wrong():
    assert wordkin.count(["a a"], window=1)["a", "a"] == 2
    first = wordkin.count(["a b c"])
    assert first["a", "b"] == first["b", "a"] == 1
    assert wordkin.count(["p q r"], window=2).matrix.sum(axis=1).tolist() == [2, 2, 2]
    assert wordkin.count(["a b", "c d"])["b", "c"] == 0
    right, left = (wordkin.count(["x y"] * 3 + ["y x"], side=side) for side in ("right", "left"))
    assert (right["x", "y"], right["y", "x"]) == (left["y", "x"], left["x", "y"]) == (3, 1)
    long = ["filler"] * 10_000 + ["tail", "end"] * 50
    assert wordkin.count([long], window=1)["tail", "end"] == 99


def test_a_large_vocabulary_stays_sparse_and_its_ids_do_not_overflow():
    words = [f"w{n:06}" for n in range(100_000)]
    counts = wordkin.count([words], window=1)
    assert counts.matrix.nnz == 2 * 99_999
    assert counts["w099998", "w099999"] == counts["w050000", "w049999"] == 1
    with pytest.raises(WordkinError, match=r"80\.0 GB"):
        counts.to_frame()


def test_cells_past_32_bits_are_exact():
    n = 70_000
    assert wordkin.count([["a"] * n], window=None)["a", "a"] == n * (n - 1) > 2**32
    n, window = 9_000, 1_000  # past the 2**24 at which float32 stops counting
    assert wordkin.count([["a"] * n], window=window)["a", "a"] == window * (2 * n - window - 1)


def test_a_matrix_with_wide_indices(monkeypatch):
    expected = wordkin.count(LECTURE).matrix
    monkeypatch.setattr(rows, "_MOST_NARROW", 3)
    counts = wordkin.count(LECTURE)
    assert counts.matrix.indices.dtype == np.int64
    assert (counts.matrix != expected).nnz == 0
    assert wordkin.embed(counts, 2).matrix.shape == (5, 2)


def test_a_fixed_vocabulary_keeps_its_order_and_its_unseen_words():
    counts = wordkin.count(LECTURE, window=1, vocabulary=["To", "unseen", "be", "or"])
    assert counts.words == ["to", "unseen", "be", "or"]
    assert counts.frequencies.tolist() == [2, 0, 4, 1]
    assert counts.matrix.toarray().tolist() == [[0, 0, 2, 0], [0] * 4, [2, 0, 0, 1], [0, 0, 1, 0]]


def test_max_words_keeps_the_most_frequent():
    assert wordkin.count(LECTURE, max_words=3, order="alphabetical").words == ["be", "not", "to"]


def test_windows_stop_at_sentence_ends():
    counts = wordkin.count(["One two. Three four"], sentences=True)
    assert (counts["one", "two"], counts["two", "three"]) == (1, 0)


@pytest.mark.parametrize("weighting", ["flat", "harmonic"])
def test_threads_do_not_change_the_counts(weighting):
    corpus = wordkin.read(zipf_documents(300_000))
    one, many = (wordkin.count(corpus, window=25, weighting=weighting, threads=n) for n in (1, 5))
    assert len(one.blocks) != len(many.blocks)
    assert_same_counts(one, many)


def count_a_sample(seed):
    return wordkin.count(zipf_documents(30_000, seed=seed), min_count=2)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_several_threads_and_forked_children_get_right_results():
    expected = [count_a_sample(seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as threads:
        threaded = list(threads.map(count_a_sample, range(4)))
    with multiprocessing.get_context("fork").Pool(2) as children:
        forked = children.map_async(count_a_sample, range(4)).get(timeout=120)
    for got, wanted in zip(threaded + forked, expected * 2, strict=True):
        assert_same_counts(got, wanted)


def test_counts_survive_saving_and_pickling(tmp_path):
    counts = wordkin.count(LECTURE, weighting="harmonic", stop_words=["or"], markers=True)
    counts.save(tmp_path / "counts.wk")
    for again in wordkin.load(tmp_path / "counts.wk"), pickle.loads(pickle.dumps(counts)):
        assert_same_counts(again, counts)
        assert again.summary() == counts.summary()


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("data", np.negative),
        ("data", lambda data: data / 2),
        ("indices", lambda indices: indices + 1),
        ("indices", np.zeros_like),
        ("indptr", lambda indptr: indptr // 2),
        ("indptr", lambda indptr: indptr[[0, 2, 1, 3, 4, 5]]),
        ("frequencies", np.negative),
        ("words.text", np.ones_like),
    ],
)
def test_an_inconsistent_file_is_refused(tmp_path, name, spoil):
    wordkin.count(LECTURE).save(path := tmp_path / "counts.wk")
    saved = read_archive(path)
    arrays = saved.arrays | {name: spoil(saved.arrays[name])}
    arrays.pop("checksum", None)
    write_archive(path, "counts", saved.record, arrays)
    with pytest.raises(WordkinError, match="is inconsistent"):
        wordkin.load(path)


@pytest.mark.parametrize(
    ("source", "bad", "message"),
    [
        (LECTURE, {"window": 0}, "window must be a whole number of at least 1; got 0"),
        (LECTURE, {"window": 2.5}, "window must be a whole number"),
        (LECTURE, {"window": 10**9}, "window can be at most"),
        (LECTURE, {"window": None, "weighting": "linear"}, "need a window"),
        (LECTURE, {"weighting": "cubic"}, "'flat', 'harmonic', 'linear'"),
        (LECTURE, {"min_count": 9}, "min_count=9 removes every word.*'be', occurs 4 times"),
        (LECTURE, {"vocabulary": ["zebra"]}, "fixed vocabulary"),
        (LECTURE, {"stop_words": "english"}, "must be a list of words"),
        (LECTURE, {"cap_markers": True}, "without markers"),
        (["one", "word", "each"], {}, "no pairs"),
        ([["<START>", "a"]], {"markers": True}, "already holds <START>"),
        (["", "?!"], {}, "empty"),
        ([list(map(str, range(40_000)))], {"window": None}, "40,000 distinct words"),
        ([["a", "b"] * 200_000], {"window": None, "side": "left"}, r"2e\+11 pairs"),
    ],
)
def test_bad_input_names_its_cause(source, bad, message):
    with pytest.raises(WordkinError, match=message):
        wordkin.count(source, **bad)
