import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, trustworthiness
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from wordkin.plot.layout import families, flatten, telling_words


def grouped(rows, groups=6):
    random = np.random.default_rng(0)
    kinds = np.arange(rows) % groups
    return random.normal(size=(groups, 30))[kinds] + 0.5 * random.normal(size=(rows, 30)), kinds


def test_principal_components_are_those_of_scikit_learn():
    matrix, _ = grouped(18)
    flat, reference = flatten(matrix), PCA(2).fit(normalize(matrix))
    np.testing.assert_allclose(abs(flat.points), abs(reference.transform(normalize(matrix))))
    assert flat.variance == pytest.approx(reference.explained_variance_ratio_.sum())
    assert f"{flat.variance:.0%} of the variance" in flat.note()[0]


@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_the_note_counts_the_neighbours_that_are_kept(method):
    matrix, _ = grouped(90)
    flat = flatten(matrix, method)
    before, after = (
        NearestNeighbors(n_neighbors=5).fit(rows).kneighbors_graph()
        for rows in (normalize(matrix), flat.points)
    )
    assert flat.kept == pytest.approx(before.multiply(after).sum() / before.sum())
    assert f"{flat.kept:.0%} of each word’s 5 nearest" in flat.note()[1]


def test_tsne_is_as_faithful_as_scikit_learns_and_repeats():
    units = normalize(grouped(150)[0])
    flat, peer = flatten(units), TSNE(perplexity=6, random_state=0).fit_transform(units)
    assert trustworthiness(units, flat.points) > trustworthiness(units, peer) - 0.01
    assert flat.kept > flatten(units, "pca").kept + 0.1
    np.testing.assert_array_equal(flat.points, flatten(units).points)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["pca", "tsne"])
@pytest.mark.parametrize("matrix", [np.eye(2), np.ones((30, 4)), np.array([[1.0], [-1], [2]])])
def test_degenerate_vectors_still_get_finite_places(matrix, method):
    points = flatten(matrix, method).points
    assert points.shape == (len(matrix), 2)
    assert np.isfinite(points).all()


def test_families_are_the_planted_groups():
    matrix, kinds = grouped(90)
    assert adjusted_rand_score(kinds, families(matrix, 6)) == 1


def test_grammar_numbers_and_zero_vectors_stay_off_the_map():
    topical, _ = grouped(60)
    matrix = np.vstack([topical.mean(axis=0), topical[0], np.zeros(30), topical])
    words = ["the", "1984", "nothing", *(f"word{number}" for number in range(60))]
    assert telling_words(words, matrix, None, 60).tolist() == list(range(3, 63))
