import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy.special import softmax

from wordkin import WordkinError
from wordkin.attention import attend, attend_heads

normal = np.random.default_rng(0).standard_normal
QUERIES, KEYS, VALUES = normal((2, 3, 4, 8)), normal((2, 3, 6, 8)), normal((2, 3, 6, 5))
SOME_HIDDEN = normal((2, 1, 4, 6)) > 0
SOME_HIDDEN[0, 0, 1] = False


@pytest.mark.parametrize("scale", [1.0, 8**-0.5, -3.0])
@pytest.mark.parametrize(
    "mask",
    [None, np.tri(4, 6, dtype=bool), SOME_HIDDEN, np.where(SOME_HIDDEN, normal((4, 6)), -np.inf)],
    ids=["none", "causal", "boolean", "additive"],
)
def test_agrees_with_pytorch(scale, mask):
    torch = pytest.importorskip("torch", reason="needs the hf extra")
    expected = torch.nn.functional.scaled_dot_product_attention(
        *map(torch.tensor, (QUERIES, KEYS, VALUES)),
        attn_mask=None if mask is None else torch.tensor(mask),
        scale=scale,
    )
    output = attend(QUERIES, KEYS, VALUES, scale=scale, mask=mask).output
    assert_allclose(output, expected.numpy(), atol=1e-12)


@pytest.mark.parametrize("shape", [(1, 1, 700, 400), (2, 3, 500, 300), (70, 5, 30, 40)])
def test_large_inputs_are_divided_without_a_trace(shape):
    *batch, m, n = shape
    queries, keys, values = normal((*batch, m, 4)), normal((batch[1], n, 4))[None], normal((n, 3))
    bias = np.where(np.tri(m, n), normal((m, n)), -np.inf)
    output, weights = attend(queries, keys, values, mask=bias)
    assert_allclose(weights, softmax(queries @ keys.mT + bias, axis=-1), atol=1e-14)
    assert_allclose(output, weights @ values, atol=1e-12)


def test_one_query_for_each_set_of_keys():
    mask = np.array([True, True, False, True, True, True])
    output, weights = attend(QUERIES[:, :, 0], KEYS, VALUES, mask=mask)
    for i in np.ndindex(2, 3):
        expected = softmax(KEYS[i][mask] @ QUERIES[i][0])
        assert_allclose(weights[i], np.insert(expected, 2, 0))
        assert_allclose(output[i], expected @ VALUES[i][mask])
    assert attend(QUERIES[0, 0, 0], KEYS, VALUES).output.shape == (2, 3, 5)
    assert attend([1, 0], [[1, 0], [0, 1]], [[2], [4]]).output.shape == (1,)


def test_heads_are_averaged():
    each = [attend(query, KEYS, VALUES) for query in QUERIES[0, 0]]
    output, weights = attend_heads(QUERIES[0, 0], KEYS, VALUES)
    assert_allclose(output, np.mean([one.output for one in each], axis=0))
    assert_allclose(weights, np.mean([one.weights for one in each], axis=0))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [1e3, 1e30, 1e200, 1e308])
def test_any_score_size(size):
    keys = size * np.array([[1.0, 0], [1, 0], [0.5, 0], [-1, 0]])
    assert attend([size, 0], keys, keys, scale=size).weights.tolist() == [0.5, 0.5, 0, 0]
    hidden = attend([size, 0], keys, keys, mask=[False, False, True, True])
    assert hidden.weights.tolist() == [0, 0, 1, 0]


def test_huge_keys_and_a_tiny_query_give_ordinary_scores():
    weights = attend([1e-300], [[1e300], [2e300]], np.eye(2)).weights
    assert_allclose(weights, softmax([1, 2]))


finite = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(arrays(float, 3, elements=finite), arrays(float, (4, 3), elements=finite), finite)
def test_weights_are_always_a_distribution(query, keys, scale):
    weights = attend(query, keys, np.eye(4), scale=scale).weights
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"query": np.ones(7)}, "same dimension"),
        ({"values": np.ones((5, 2))}, "one value"),
        ({"query": np.ones((5, 3, 8))}, "batch axes"),
        ({"keys": np.ones(8)}, r"shape \(\.\.\., n, dim\)"),
        ({"keys": np.ones((0, 8))}, "not be empty"),
        ({"query": [0, 0, np.nan, *[0] * 5]}, r"nan at \(2,\)"),
        ({"values": np.full((6, 1), np.inf)}, "finite"),
        ({"query": [[1], [1, 2]]}, "rectangular"),
        ({"query": ["a"] * 8}, "real numbers"),
        ({"mask": [True] * 5}, "each of the 6 keys"),
        ({"mask": [1, 0, 1, 1, 1, 1]}, "astype"),
        ({"mask": [np.nan] * 6}, "without NaN"),
        ({"scale": np.nan}, "scale"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(WordkinError, match=message):
        attend(**{"query": QUERIES, "keys": KEYS, "values": VALUES} | change)
