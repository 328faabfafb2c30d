import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import ortho_group

from wordkin import WordkinError
from wordkin.attention import attend, attend_heads, beta_for, design_queries, recover

random = np.random.default_rng(1)
ORTHONORMAL = ortho_group.rvs(12, random_state=1)[:10]
# Like a real head's: one large shared part, so that every cosine is high.
CROWDED = 3 + random.standard_normal((10, 12))


def weights_of(keys, queries):
    return attend_heads(queries, keys, keys).weights


@given(st.integers(2, 30), st.floats(0, 20), st.integers(0, 99))
def test_a_lead_bounds_the_copied_weight(n, lead, seed):
    scores = np.r_[lead, -np.random.default_rng(seed).exponential(size=n - 1)][:, None]
    bound = 1 / (1 + (n - 1) * np.exp(-lead))
    assert attend([1], scores, scores).weights[0] >= bound - 1e-12
    assert weights_of(np.eye(n), design_queries(np.eye(n), 0, beta=lead))[0] == pytest.approx(bound)


@pytest.mark.parametrize("beta", [0, 1, 5, 40])
@pytest.mark.parametrize(
    ("keys", "method"), [(ORTHONORMAL, "sum"), (ORTHONORMAL, "pinv"), (CROWDED, "pinv")]
)
def test_averaging_two(keys, method, beta):
    weights = weights_of(keys, design_queries(keys, [3, 7], beta=beta, method=method))
    assert_allclose(weights[[3, 7]], np.exp(beta) / (2 * np.exp(beta) + 8))


def test_the_textbooks_queries():
    def designed(heads):
        return design_queries(CROWDED, [3, 7], beta=5, heads=heads, method="sum")

    assert_allclose(designed(1), [5 * (CROWDED[3] + CROWDED[7])])
    assert_allclose(designed(2), 5 * CROWDED[[3, 7]])


@given(st.dictionaries(st.integers(0, 9), st.floats(0.001, 5), min_size=1), st.integers(1, 12))
def test_any_subset_with_any_shares_and_heads(wanted, heads):
    shares = np.array(list(wanted.values()))
    queries = design_queries(CROWDED, list(wanted), shares=shares, heads=heads, beta=40)
    assert_allclose(weights_of(CROWDED, queries)[list(wanted)], shares / shares.sum(), atol=1e-8)


def test_identical_keys_give_no_query():
    assert not design_queries(np.full((3, 4), 0.1), 0, beta=10).any()


@pytest.mark.parametrize("error", [0.1, 1e-4, 1e-12])
def test_beta_for_an_error(error):
    # With the weight L on the eight others, the error is L²(1/2 + 1/8), and L = 8 / (2e^β + 8).
    leak = np.sqrt(error / (1 / 2 + 1 / 8))
    assert beta_for(CROWDED, [0, 1], error=error) == pytest.approx(np.log(4 / leak - 4))


def test_beta_for_says_when_no_beta_will_do():
    assert beta_for(CROWDED, [0, 1], error=0.5) == 0
    with pytest.raises(WordkinError, match=r"No β reaches.*pinv"):
        beta_for(CROWDED, [0, 1], error=0.01, method="sum")


def test_recovering_from_orthogonal_subspaces():
    a, b = random.standard_normal(3) @ ORTHONORMAL[:3], random.standard_normal(4) @ ORTHONORMAL[3:7]
    query = design_queries(np.eye(3), [0, 1], beta=40)[0]
    output = attend(query, np.eye(3), [a, b, np.ones(12)]).output
    assert_allclose(recover(output, ORTHONORMAL[:3]), a)
    assert_allclose(recover(output, random.standard_normal((5, 3)) @ ORTHONORMAL[:3]), a)


def test_recovering_from_oblique_subspaces():
    a, b = (
        random.standard_normal((6, 3)) @ CROWDED[:3],
        random.standard_normal((6, 4)) @ CROWDED[3:7],
    )
    outputs = 0.3 * a + 0.7 * b
    assert_allclose(recover(outputs, CROWDED[:3], others=CROWDED[3:7], share=0.3), a)
    assert not np.allclose(recover(outputs, CROWDED[:3], share=0.3), a, atol=0.1)
    with pytest.raises(WordkinError, match="share a direction"):
        recover(outputs, CROWDED[:3], others=CROWDED[2:7])
    with pytest.raises(WordkinError, match="as its rows"):
        recover(outputs, CROWDED[:3].T)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"targets": [0, 10]}, "at most 9"),
        ({"targets": [1, 1]}, "only once"),
        ({"targets": []}, "at least one"),
        ({"targets": "oil"}, "not in the vocabulary"),
        ({"shares": [1]}, "one for each target"),
        ({"shares": [2, -1]}, "none negative"),
        ({"heads": 0}, "heads"),
        ({"beta": -1}, "beta"),
        ({"method": "best"}, "'pinv', 'sum'"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(WordkinError, match=message):
        design_queries(**{"keys": CROWDED, "targets": [0, 1], "beta": 1} | change)
