import numpy as np
import pytest

import wordkin
from wordkin import WordkinError, WordkinWarning
from wordkin.vectors import weighting


def zipf_documents(words=60, documents=300, seed=0):
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(1, words + 1)
    drawn = random.choice(words, (documents, 12), p=shares / shares.sum())
    return [[f"w{word}" for word in row] for row in drawn]


def dense_ppmi(counts, smoothing=0.75, shift=1, subsample=0):
    cells, powers = counts.matrix.toarray().astype(float), (1, smoothing)
    if subsample:
        kept = np.minimum(1, np.sqrt(subsample * counts.frequencies.sum() / counts.frequencies))
        cells, powers = cells * np.outer(kept, kept), [(1 + smoothing) / 2] * 2
    rows, columns = cells.sum(1) ** powers[0], cells.sum(0) ** powers[1]
    expected = cells.sum() * np.outer(rows / rows.sum(), columns / columns.sum())
    return np.log(np.maximum(cells / expected / shift, 1))


def assert_factors(vectors, matrix, power=0.5, damp_first=False):
    u, s, _ = np.linalg.svd(matrix, full_matrices=False)
    expected = (u * np.minimum(s, s[int(damp_first)]) ** power)[:, : vectors.dim]
    products = expected @ expected.T
    np.testing.assert_allclose(
        vectors.matrix @ vectors.matrix.T, products, atol=2e-4 * products.max()
    )


@pytest.mark.parametrize("side", ["both", "left"])
@pytest.mark.parametrize(
    "options", [{}, {"smoothing": 1}, {"shift": 1.3}, {"subsample": 0.01}], ids=str
)
def test_ppmi_vectors_equal_the_dense_formula(side, options, monkeypatch):
    monkeypatch.setattr(weighting, "_STEP_CELLS", 100)
    counts = wordkin.count(zipf_documents(), window=3, weighting="linear", side=side)
    assert_factors(wordkin.embed(counts, 10, **options), dense_ppmi(counts, **options))


@pytest.mark.parametrize("damp_first", [False, True])
@pytest.mark.parametrize("power", [0, 1])
def test_raw_counts_with_a_power(power, damp_first):
    counts = wordkin.count(zipf_documents(), markers=True, cap_markers=True)
    vectors = wordkin.embed(counts, 5, measure="count", power=power, damp_first=damp_first)
    assert_factors(vectors, counts.matrix.toarray(), power, damp_first)


@pytest.mark.parametrize("words", [60, 700], ids=["dense solver", "iteration"])
def test_several_counts_stand_side_by_side(words):
    documents = zipf_documents(words, 5 * words)
    sides = [wordkin.count(documents), wordkin.count(documents, window=2, side="right")]
    vectors = wordkin.embed(sides, 6, weights=[1, 2], subsample=[0.01, 0])
    matrix = np.hstack([dense_ppmi(sides[0], subsample=0.01), 2 * dense_ppmi(sides[1])])
    assert_factors(vectors, matrix)
    assert len(sides) == 2
    assert vectors.facts["settings"]["side"] == ["both", "right"]


def test_words_outside_the_leading_directions_are_reported_and_left_out():
    counts = wordkin.count([*zipf_documents(), ["alone"], ["far", "away"]])
    with pytest.warns(WordkinWarning, match="3 in all"):
        vectors = wordkin.embed(counts, 3, measure="count")
    assert sorted(vectors.unusable) == ["alone", "away", "far"]
    assert len(vectors) == len(vectors.frequencies) == len(counts) - 3
    with pytest.raises(KeyError, match="has no vector"):
        vectors["far"]


def test_dimensions_are_chosen_to_fit_the_words():
    assert wordkin.embed(wordkin.count(["a b c"])).dim == 3
    assert wordkin.embed(wordkin.count(zipf_documents())).dim == 15


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dim": 4}, r"dim=4 .* words \(3\)"),
        ({"dim": 0}, "dim"),
        ({"shift": 100}, "PPMI removed every pair"),
        ({"measure": "tfidf"}, "measure"),
        ({"measure": "count", "shift": 2}, "part of PPMI"),
        ({"weights": [1, 2]}, "one for each"),
        ({"power": float("nan")}, "power"),
        ({"subwords": -1}, "subwords"),
    ],
    ids=str,
)
def test_bad_options(options, message):
    with pytest.raises(WordkinError, match=message):
        wordkin.embed(wordkin.count(["a b c"]), **options)


def test_only_counts_of_one_vocabulary_are_taken():
    with pytest.raises(WordkinError, match="same words"):
        wordkin.embed([wordkin.count(["a b c"]), wordkin.count(["a b d"])])
    for wrong in ("corpus.txt", [], np.eye(3)):
        with pytest.raises(WordkinError, match="needs counts"):
            wordkin.embed(wrong)


def test_rare_words_keep_their_vectors_beside_very_common_ones():
    counts = wordkin.count([["a", "b"] * 600_000, ["x", "y"]], window=1)
    assert not wordkin.embed(counts, 4, measure="count").unusable
