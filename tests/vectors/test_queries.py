import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from wordkin import UnknownWordError, Vectors, WordkinError
from wordkin.text.tokenizer import Tokenizer
from wordkin.vectors import neighbours, queries
from wordkin.vectors.sketch import Sketch

pytestmark = pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")

RAW = np.random.default_rng(1).normal(size=24).astype(np.float32)


@pytest.fixture(scope="module")
def ours():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(2500, 24)) * random.uniform(0.1, 9, (2500, 1))
    return Vectors([f"w{n}" for n in range(2500)], matrix)


@pytest.fixture(scope="module")
def theirs(ours):
    keyed = KeyedVectors(ours.dim)
    keyed.add_vectors(ours.words, ours.matrix)
    return keyed


def assert_same(found, expected):
    assert [word for word, _ in found] == [word for word, _ in expected]
    assert [s for _, s in found] == pytest.approx([s for _, s in expected], rel=1e-4, abs=1e-5)


@pytest.mark.parametrize(
    "query",
    [
        {"positive": "w5"},
        {"positive": ["w5", "w9"], "negative": ["w2"], "topn": 25},
        {"negative": "w7"},
        {"positive": RAW},
        {"positive": [RAW, "w3"], "negative": [RAW / 3]},
        {"positive": [("w1", 0.2), "w2"], "negative": [("w3", -2.0)]},
        {"positive": "w2000", "restrict_vocab": 100},
        {"positive": "w3", "restrict_vocab": 5},
    ],
)
def test_most_similar_is_gensims(ours, theirs, query):
    assert_same(ours.most_similar(**query), theirs.most_similar(**query))


def test_the_other_queries_are_gensims(ours, theirs):
    for a, b, c in np.random.default_rng(0).choice(ours.words, (20, 3)).tolist():
        assert_same(ours.analogy(a, b, c), theirs.most_similar([b, c], [a]))
        assert_same(
            ours.analogy(a, b, c, method="3cosmul"), theirs.most_similar_cosmul([b, c], [a])
        )
        assert ours.similarity(a, b) == pytest.approx(theirs.similarity(a, b), abs=1e-6)
        assert ours.doesnt_match([a, b, c, "w0"]) == theirs.doesnt_match([a, b, c, "w0"])


def test_a_list_of_numbers_is_a_raw_vector(ours):
    assert_same(ours.most_similar(RAW.tolist()), ours.most_similar(RAW))


@pytest.mark.parametrize("options", [{}, {"topn": 1}, {"topn": 9999}, {"restrict_vocab": 1100}])
def test_a_batch_gives_what_single_queries_give(ours, options):
    keys = [*ours.words[:: 4 if "topn" not in options else 400], RAW]
    for key, found in zip(keys, ours.most_similar_batch(keys, **options), strict=True):
        single = ours.most_similar(key, **options)
        assert dict(found) == pytest.approx(dict(single), abs=1e-6)
        assert [score for _, score in found] == sorted(dict(found).values(), reverse=True)


def test_a_batch_may_be_empty_or_a_matrix(ours):
    assert ours.most_similar_batch([]) == []
    found = ours.most_similar_batch(ours.matrix[:2], topn=1)
    assert [near[0][0] for near in found] == ["w0", "w1"]


@given(st.lists(st.integers(0, 3), min_size=2, max_size=30), st.integers(1, 31))
def test_ties_come_in_row_order_and_zero_rows_never(monkeypatch, kinds, topn):
    monkeypatch.setattr(neighbours, "_TILE_ROWS", 4)
    kinds = [0, *kinds]
    rows = np.array([[1, 0], [0, 2], [-4, 0], [0, 0]])[kinds]
    vectors = Vectors(list(map(str, range(len(kinds)))), rows)
    order = sorted(range(1, len(kinds)), key=kinds.__getitem__)
    expected = [(str(row), 1.0 - kinds[row]) for row in order if kinds[row] < 3][:topn]
    assert vectors.most_similar("0", topn=topn) == expected
    assert vectors.most_similar_batch(["0"], topn=topn) == [expected]
    by_cosmul = vectors.most_similar_cosmul("0", topn=topn)
    assert [word for word, _ in by_cosmul] == [word for word, _ in expected]


def test_many_single_queries_from_several_threads_stay_exact(ours, theirs, monkeypatch):
    for name in ("_SKETCHED_CELLS", "_START_UP_CELLS"):
        monkeypatch.setattr(queries, name, 0)
    fresh = Vectors(ours.words, ours.matrix)
    asked = [{"positive": w, "negative": "w1", "restrict_vocab": 2000} for w in ours.words[::15]]
    with ThreadPoolExecutor(3) as pool:
        for query, found in zip(
            asked, pool.map(lambda q: fresh.most_similar(**q), asked), strict=True
        ):
            assert_same(found, theirs.most_similar(**query))
    assert "_sketch" in vars(fresh)
    for word in ours.words[3::100]:
        query = {"positive": [word, "w2"], "negative": ["w1"]}
        assert_same(fresh.most_similar_cosmul(**query), theirs.most_similar_cosmul(**query))


@pytest.mark.parametrize("dim", [3, 70, 2000])
def test_a_sketch_is_within_its_error_of_every_cosine(dim):
    random = np.random.default_rng(dim)
    matrix = np.concatenate(
        [1 + random.normal(size=(60, dim)) / 50, random.normal(size=(300, dim))]
    )
    matrix[7] = 0
    vectors = Vectors(list(map(str, range(360))), matrix)
    sketch, units = Sketch(vectors.matrix, vectors.scales), vectors.matrix * vectors.scales[:, None]
    for query in units[50:70]:
        estimates, error = sketch.estimates(query, 360)
        assert estimates[7] == -np.inf
        assert np.delete(abs(estimates - units @ query), 7).max() <= error < 0.05


@pytest.mark.parametrize("size", [1e-200, 1e160])
def test_a_raw_vector_of_any_size_has_its_cosines(size):
    vectors = Vectors(["a", "b"], [[3, 4], [1, 0]])
    assert_same(vectors.most_similar(np.array([0, size])), [("a", 0.8), ("b", 0)])


def test_very_long_and_very_short_rows_have_their_cosines():
    vectors = Vectors(["a", "b", "c"], [[3e25, 4e25], [4e-25, 3e-25], [0, 1]])
    assert_same(vectors.most_similar("a"), [("b", 0.96), ("c", 0.8)])


def test_lookup_follows_the_tokenizer_and_says_why_a_word_is_missing():
    vectors = Vectors(["café", "crude"], np.eye(2), tokenizer=Tokenizer(), unusable=["hermit"])
    assert vectors["CAFE\u0301"].tolist() == [1, 0]
    assert vectors[["crude", "café"]].tolist() == [[0, 1], [1, 0]]
    assert ["Crude" in vectors, "hermit" in vectors, 0 in vectors] == [True, False, False]
    with pytest.raises(KeyError, match="Did you mean 'crude'"):
        vectors["crud"]
    with pytest.raises(UnknownWordError, match="in the corpus but has no vector"):
        vectors.most_similar("Hermit")
    assert repr(vectors) == "<Vectors of 2 words, 2 dimensions: 'café', 'crude'>"
    assert vectors.summary() == {"vocabulary": 2, "dimensions": 2, "unusable_words": 1}


def test_the_matrix_cannot_change_under_its_lengths(ours):
    ours["w0"][:] = 0
    assert ours["w0"].any()
    for vectors in (ours, pickle.loads(pickle.dumps(ours))):
        with pytest.raises(ValueError, match="read-only"):
            vectors.matrix[0] = 0


@pytest.mark.parametrize(
    ("words", "matrix", "options", "message"),
    [
        (["a", "a"], np.eye(2), {}, "'a' is among the words more than once"),
        (["a", 7], np.eye(2), {}, "got 7"),
        ("ab", np.eye(2), {}, "list of strings"),
        (["a"], np.eye(2), {}, r"shape \(2, 2\)"),
        (["a", "b"], [[1], [1, 2]], {}, "different lengths"),
        (["a", "b"], csr_array(np.eye(2)), {}, "dense"),
        (["a", "b"], [[1], [np.nan]], {}, r"'b' \(row 2\)"),
        (["a"], [[1e300]], {}, "finite in float32"),
        ([], np.empty((0, 3)), {}, "need a word"),
        (["a"], [[1]], {"frequencies": [1, 2]}, "frequencies"),
    ],
)
def test_bad_vectors_are_refused(words, matrix, options, message):
    with pytest.raises(WordkinError, match=message):
        Vectors(words, matrix, **options)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda v: v.most_similar(), "at least one"),
        (lambda v: v.most_similar("a", "a"), "adds up to zero"),
        (lambda v: v.most_similar("zero"), "'zero' is zero"),
        (lambda v: v.most_similar("a", 5), "got 5"),
        (lambda v: v.most_similar(np.ones(3)), "vector of 2 finite"),
        (lambda v: v.most_similar([np.nan, 1]), "vector of 2 finite"),
        (lambda v: v.most_similar([[[1], [1, 2], 3]]), "vector of 2 finite"),
        (lambda v: v.most_similar("a", topn=0), "topn"),
        (lambda v: v.most_similar_cosmul(negative="a"), "positive"),
        (lambda v: v.analogy("a", "b", "a", method="sum"), "3cosmul"),
        (lambda v: v.doesnt_match("a"), "several words"),
        (lambda v: v.doesnt_match(["a", "b", "c"]), "'c' is not"),
        (lambda v: v[0], "must be a string"),
    ],
)
def test_bad_queries_are_refused(ask, message):
    with pytest.raises(WordkinError, match=message):
        ask(Vectors(["a", "b", "zero"], np.eye(3, 2)))


def test_an_inferred_vector_serves_as_a_query(ours):
    assert ours.most_similar(ours.infer("wug", ["w7 wug w7"]))[0][0] == "w7"
    assert "wug" not in ours


def test_a_mapping_gives_each_word_its_weight():
    vectors = Vectors(["a", "b", "sum", "difference"], [[1, 0], [0, 1], [1, 1], [1, -1]])
    assert vectors.most_similar({"a": 1, "b": -1}, topn=1) == [("difference", pytest.approx(1))]
