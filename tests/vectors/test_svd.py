import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import wordkin
from samples import zipf_documents
from wordkin import WordkinError, truncated_svd
from wordkin.runtime.kernels import Kernel
from wordkin.vectors.solver import lanczos, operators, panels, svd


def with_spectrum(values, shape, random):
    u, v = (np.linalg.qr(random.standard_normal((n, len(values))))[0] for n in shape)
    return (u * values) @ v.T


AWKWARD = {
    "noise": lambda shape, random: random.standard_normal(shape),
    "sparse": lambda shape, random: random.poisson(0.01, shape),
    "zero": lambda shape, random: np.zeros(shape),
    "rank one": lambda shape, random: np.ones(shape),
    "rank three": lambda shape, random: with_spectrum([5, 2, 1][: min(shape)], shape, random),
    "identity": lambda shape, random: np.eye(*shape),
    "diagonal": lambda shape, random: np.eye(*shape) * np.arange(shape[1]),
    "steep": lambda shape, random: with_spectrum(0.5 ** np.arange(min(shape)), shape, random),
    "huge": lambda shape, random: 1e150 * random.random(shape),
    "tiny": lambda shape, random: 1e-150 * random.random(shape),
    "one row": lambda shape, random: np.eye(shape[0], 1) * random.random(shape[1]),
}


def assert_agrees_with_lapack(matrix, found, k, accuracy=1e-7):
    u, s, vt = found
    exact = np.linalg.svd(matrix.astype(float), compute_uv=False)
    scale = exact[0] or 1
    assert (u.shape, s.shape, vt.shape) == ((matrix.shape[0], k), (k,), (k, matrix.shape[1]))
    assert (np.diff(s) <= 0).all()
    np.testing.assert_allclose(s / scale, exact[:k] / scale, atol=accuracy)
    np.testing.assert_allclose(u.T @ u, np.eye(k), atol=accuracy)
    np.testing.assert_allclose(vt @ vt.T, np.eye(k), atol=accuracy)
    np.testing.assert_allclose(matrix @ vt.T / scale, u * s / scale, atol=10 * accuracy)
    np.testing.assert_allclose(u.T @ matrix / scale, vt * s[:, None] / scale, atol=10 * accuracy)
    np.testing.assert_allclose(u.max(axis=0), np.abs(u).max(axis=0), rtol=1e-5)


@settings(max_examples=60)
@given(
    st.sampled_from(sorted(AWKWARD)),
    st.sampled_from([(1, 1), (3, 7), (40, 5), (900, 20), (450, 450), (430, 700), (640, 450)]),
    st.sampled_from([1, 2, 9, 40]),
    st.sampled_from([np.asarray, sparse.csr_array, sparse.coo_matrix]),
    st.booleans(),
)
def test_awkward_matrices_agree_with_lapack(monkeypatch, kind, shape, k, container, iterate):
    monkeypatch.setattr(svd, "_QUICK_FOR_LAPACK", 0 if iterate else 1e6)
    monkeypatch.setattr(operators, "_PANEL_CELLS", 30_000)
    matrix, k = AWKWARD[kind](shape, np.random.default_rng(k)), min(k, *shape)
    assert_agrees_with_lapack(matrix, truncated_svd(container(matrix), k), k)


@pytest.mark.parametrize("kind", ["zero", "rank three", "identity", "steep", "one row"])
def test_a_loose_tolerance_is_safe_where_float32_is_not_enough(kind):
    matrix = AWKWARD[kind]((700, 800), np.random.default_rng(0))
    found = truncated_svd(sparse.csr_array(matrix), 20, tolerance=1e-3)
    assert_agrees_with_lapack(matrix, found, 20, accuracy=1e-5)


def test_a_value_that_repeats_more_often_than_a_block_is_wide():
    values = np.concatenate([np.full(70, 3.0), np.linspace(1, 0.1, 1430)])
    _, s, _ = truncated_svd(sparse.diags_array(values), 75, tolerance=1e-9)
    np.testing.assert_allclose(s, values[:75], rtol=1e-6)


def test_many_values_that_are_close_but_not_equal():
    random = np.random.default_rng(0)
    values = np.concatenate([1 + 1e-3 * random.random(100), random.random(5000) / 2])
    _, s, _ = truncated_svd(sparse.diags_array(values), 80, tolerance=1e-3)
    np.testing.assert_allclose(s, np.sort(values)[:-81:-1], rtol=2e-3)


def test_more_vectors_than_the_rank_at_a_loose_tolerance():
    values = np.concatenate([np.linspace(2, 1, 100), np.zeros(1400)])
    _, s, vt = truncated_svd(sparse.diags_array(values), 300, tolerance=0.02)
    np.testing.assert_allclose(s, values[:300], atol=1e-7)
    np.testing.assert_allclose(vt @ vt.T, np.eye(300), atol=1e-7)


@pytest.mark.parametrize("tolerance", [None, 1e-3])
def test_a_spectrum_with_no_gap_at_all(tolerance):
    values = np.linspace(1, 0, 8000)
    _, s, _ = truncated_svd(sparse.diags_array(values), 5, tolerance=tolerance)
    assert np.square(s).sum() / np.square(values[:5]).sum() > 0.999


@pytest.fixture(scope="module")
def logged_counts():
    matrix = wordkin.count(zipf_documents(100_000, words=1500), side="right").matrix
    return matrix.log1p().astype(np.float32)


@pytest.mark.parametrize("tolerance", [1e-2, 1e-3, 1e-5])
@pytest.mark.parametrize("kind", ["text", "flat"])
def test_the_tolerance_bounds_the_missing_energy(monkeypatch, logged_counts, kind, tolerance):
    monkeypatch.setattr(lanczos, "_WORTH_PACKING", 0)
    flat = sparse.csr_array(np.random.default_rng(0).poisson(0.02, (1300, 1600)))
    matrix = logged_counts if kind == "text" else flat
    dense = matrix.toarray().astype(float)
    exact = np.linalg.eigvalsh(dense @ dense.T)[-60:].sum()
    u, s, _ = truncated_svd(matrix, 60, tolerance=tolerance)
    assert u.dtype == (np.float32 if kind == "text" else np.float64)
    np.testing.assert_allclose(u.T @ u, np.eye(60), atol=1e-5)
    assert 1 - np.square(np.linalg.qr(u.astype(float))[0].T @ dense).sum() / exact <= tolerance
    assert 1 - np.square(s, dtype=float).sum() / exact <= tolerance


def test_the_thread_count_does_not_change_a_bit(monkeypatch):
    monkeypatch.setattr(lanczos, "_WORTH_PACKING", 0)
    matrix = sparse.random_array((5000, 20_000), density=0.001, rng=0, dtype=np.float32)
    one, three = (truncated_svd(matrix, 10, tolerance=1e-2, threads=n) for n in (1, 3))
    for first, second in zip(one, three, strict=True):
        np.testing.assert_array_equal(first, second)


def test_order_and_signs_are_fixed():
    u, s, vt = truncated_svd(np.diag([0.5, -2, 1, 3]), 2)
    assert s.tolist() == [3, 2]
    assert u.T.tolist() == [[0, 0, 0, 1], [0, 1, 0, 0]]
    assert vt.tolist() == [[0, 0, 0, 1], [0, -1, 0, 0]]


def test_duplicate_entries_are_summed_and_the_input_is_left_alone():
    matrix = sparse.csr_array(([1.0, 2.0, 4.0], [1, 0, 1], [0, 3, 3]), shape=(2, 2))
    assert truncated_svd(matrix, 1).s == pytest.approx([29**0.5])
    assert matrix.indices.tolist() == [1, 0, 1]


@pytest.mark.parametrize("rough", [False, True])
@pytest.mark.parametrize("interpreted", [False, True])
def test_products_equal_scipys_across_stripes(monkeypatch, interpreted, rough):
    if interpreted:  # the primitives mean in Python what they do in machine code
        monkeypatch.setattr(Kernel, "__call__", Kernel._interpret)
    random = np.random.default_rng(0)
    matrix = sparse.random_array((30, 2 * panels._STRIPE + 5), density=0.002, rng=0).tocsr()
    block = random.standard_normal((30, 32), np.float32)
    with operators.Threads(2) as pool:
        operator = operators.SparseOperator([operators.term_of(matrix, pool)] * 2, pool)
        got, dense = operator.gram_times(block.copy(), rough), operator.to_dense()
    expected = 2 * (matrix @ (matrix.T @ block))
    assert np.abs(got - expected).max() <= (1e-2 if rough else 1e-6) * np.abs(expected).max()
    np.testing.assert_array_equal(dense, np.tile(matrix.toarray(), 2))


@pytest.mark.parametrize(
    ("matrix", "k", "message"),
    [
        (np.eye(4), 5, "Give at most 4"),
        (np.ones((2, 4)), 4, "Give at most 2"),
        (np.eye(4), 0, "k must be"),
        ([[1, np.nan], [0, 1]], 1, "NaN"),
        (sparse.csr_array([[1, -np.inf]]), 1, "infinity"),
        (np.ones(3), 1, "two dimensions"),
        ([[1j]], 1, "real numbers"),
        ([[1, 2], [3]], 1, "differ in length"),
    ],
)
def test_bad_input_names_its_cause(matrix, k, message):
    with pytest.raises(WordkinError, match=message):
        truncated_svd(matrix, k)


def test_a_large_k_that_is_tested_only_every_few_steps_converges():
    random = np.random.default_rng(0)
    scales = sparse.diags_array(np.arange(1, 2001) ** -0.3)
    matrix = scales @ sparse.random_array((2000, 2000), density=0.02, rng=random)
    exact = np.linalg.eigvalsh((matrix @ matrix.T).toarray())[::-1][:500]
    _, s, _ = truncated_svd(matrix, 500)
    assert 0.999 < np.square(s).sum() / exact.sum() < 1.00001
