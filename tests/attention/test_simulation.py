import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit, softmax

from wordkin import WordkinError
from wordkin.attention import gaussian_keys, simulate, simulate_keys, textbook_keys

Φ = stats.norm.cdf
STRETCHED = {"alpha": 0, "stretch": 0.5, "draws": 200_000}


def test_isotropic_noise_spreads_a_weight_by_half_beta_root_alpha():
    result = simulate(beta=20, alpha=1e-5, draws=50_000)
    assert result.weights[:, 0].std() == pytest.approx(20 * np.sqrt(1e-5) / 2, rel=0.02)
    assert np.sqrt(result.variance.closed_form[0]) == pytest.approx(20 * np.sqrt(1e-5) / 2)
    assert result.failure.value == 0
    assert "100% of the weight is on target" in result.conclusion


def test_one_head_follows_a_sigmoid_of_the_length():
    weights = simulate(beta=12, **STRETCHED).weights[:20_000, 0]
    gamma = np.random.default_rng(1).normal(1, np.sqrt(0.5), 20_000)
    assert stats.ks_2samp(weights, expit(12 * (gamma - 1))).statistic < 0.02


def test_one_head_flips_a_coin():
    result = simulate(beta=1e4, **STRETCHED)
    for estimate, expected in [(result.error, 0.5), (result.failure, 1)]:
        assert estimate.value == pytest.approx(expected, abs=1e-3)
        assert estimate.limit == expected
    assert result.variance.value[0] == pytest.approx(0.25, abs=1e-3)
    assert result.mean.value[0] == pytest.approx(0.5, abs=4e-3)
    assert "one target takes another's" in result.conclusion


def test_two_heads_fail_when_the_key_points_backwards():
    result = simulate(heads=2, beta=1e4, **STRETCHED)
    assert result.failure.value == pytest.approx(0.07865, abs=2e-3)
    assert result.failure.limit == pytest.approx(Φ(-np.sqrt(2))) == pytest.approx(0.07865, abs=1e-5)
    assert result.mean.value[0] == pytest.approx(0.4607, abs=1e-3)
    assert result.mean.limit[0] == pytest.approx(0.4607, abs=5e-5)
    assert result.error.value == pytest.approx(0.022, abs=7e-4)
    assert result.error.limit == pytest.approx(0.022, abs=2e-4)
    assert "other keys take" in result.conclusion


@pytest.mark.parametrize(("n", "beta"), [(10, 10), (50, 12), (3, 30)])
def test_two_heads_at_finite_beta(n, beta):
    failure = simulate(n, heads=2, beta=beta, **STRETCHED).failure
    expected = Φ(np.sqrt(2) * (np.log(n - 1) / beta - 1))
    assert failure.value == pytest.approx(expected, abs=3e-3)
    assert failure.closed_form == pytest.approx(expected, abs=5e-5)
    if (n, beta) == (10, 10):
        assert expected == pytest.approx(0.135, abs=5e-4)


@pytest.mark.parametrize("heads", [1, 2])
@pytest.mark.parametrize(
    ("n", "beta", "alpha", "stretch"),
    [(2, 3, 0, 0.5), (5, 2, 1e-4, 0), (7, 4, 1e-5, 2), (4, 0.5, 0, 0.1), (10, 1e6, 0, 0.5)],
)
def test_the_closed_forms_match_the_draws(heads, n, beta, alpha, stretch):
    result = simulate(n, heads=heads, beta=beta, alpha=alpha, stretch=stretch, draws=50_000)
    estimates = [result.mean, result.bias, result.variance, result.error]
    for value, low, high, closed_form, limit in estimates + [result.failure] * bool(stretch):
        assert np.all(np.abs(value - closed_form) <= high - low + 5e-5)
        if beta == 1e6:
            assert_allclose(limit, closed_form, atol=5e-5)


def test_no_closed_form_is_claimed_where_the_noise_is_large():
    assert np.isnan(simulate(beta=10, alpha=0.1, draws=10).error.closed_form)


def test_the_intervals_are_the_standard_ones():
    result = simulate(heads=2, beta=4, stretch=0.5, draws=2_000)
    wilson = stats.binomtest(int(result.failed.sum()), 2_000).proportion_ci(method="wilson")
    assert_allclose(result.failure[1:3], wilson, rtol=1e-6)
    for estimate, statistic in [(result.mean, np.mean), (result.variance, np.var)]:
        low, high = stats.bootstrap(
            [result.weights[:, 0]],
            statistic,
            n_resamples=2_000,
            method="percentile",
            random_state=0,
        ).confidence_interval
        assert_allclose([estimate.low[0], estimate.high[0]], [low, high], atol=(high - low) / 10)


@pytest.mark.parametrize("heads", [1, 2, 3])
def test_drawing_scores_equals_drawing_whole_keys(heads):
    random = np.random.default_rng(2)
    means, factors = random.standard_normal((4, 5)), 0.3 * random.standard_normal((4, 5, 3))
    covariances, values = factors @ factors.mT, random.standard_normal((4, 2))
    keys = gaussian_keys(means, covariances)
    result = simulate_keys(keys, [2, 0], beta=3, heads=heads, values=values, draws=20_000)
    whole = np.array(
        [random.multivariate_normal(*key, 20_000) for key in zip(means, covariances, strict=True)]
    )
    weights = softmax(whole @ result.queries.T, axis=0).mean(axis=2).T
    for ours, theirs in [(result.weights, weights), (result.outputs, weights @ values)]:
        assert stats.ks_2samp(ours, theirs).statistic.max() < 0.02
    along = np.einsum("ni,nij,nj->n", means, covariances, means) / (means**2).sum(axis=1)
    assert_allclose(keys.share_along_mean(), along / np.trace(covariances, axis1=1, axis2=2))


def test_every_way_to_give_a_covariance():
    def weights(covariances):
        keys = gaussian_keys(np.eye(3, 4), covariances)
        return simulate_keys(keys, [0, 1], beta=2, heads=2, draws=50).weights

    for same in [[0.2] * 3, 0.2 * np.eye(4), [0.2 * np.eye(4)] * 3]:
        assert_allclose(weights(same), weights(0.2))
    assert textbook_keys(4, alpha=0.1, stretch=0.6).share_along_mean() == pytest.approx(
        [0.7, 0.25, 0.25, 0.25]
    )


def test_the_seed_alone_decides_the_draws():
    one, three = (simulate(heads=2, stretch=0.5, draws=20_000, threads=t).weights for t in (1, 3))
    assert_array_equal(one, three)
    assert len(np.unique(one[:, 2])) == 20_000
    assert not np.array_equal(one, simulate(heads=2, stretch=0.5, draws=20_000, seed=1).weights)


def test_memory_does_not_grow_with_the_dimension():
    tracemalloc.start()
    result = simulate(heads=2, stretch=0.5, dim=5_000, draws=50_000, threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.weights.shape == (50_000, 10)
    assert peak < 4 * result.weights.nbytes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 10, "dim": 4}, "at most 4 orthonormal means"),
        ({"n": 1}, "at least 2"),
        ({"alpha": -1}, "alpha"),
        ({"stretch": np.nan}, "stretch"),
        ({"draws": 0}, "draws"),
        ({"draws": 10**12}, "fewer draws"),
        ({"seed": -1}, "seed"),
        ({"values": np.eye(3)}, "one row for each of the 10"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(WordkinError, match=message):
        simulate(**options)


@pytest.mark.parametrize(
    ("covariances", "message"),
    [
        ([[1, 2], [2, 1]], "positive semi-definite.*-1"),
        ([[1, 0.5], [0, 1]], "symmetric"),
        (-0.1, "at least 0"),
        (np.eye(3), r"\(2, 2\)"),
        (np.nan, "finite"),
    ],
)
def test_bad_covariances(covariances, message):
    with pytest.raises(WordkinError, match=message):
        gaussian_keys(np.ones((3, 2)), covariances)
