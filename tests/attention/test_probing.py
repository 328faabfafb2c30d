import numpy as np
import pytest

from wordkin import UnknownWordError, WordkinError
from wordkin.attention import gaussian_keys, observed_keys, probe, textbook_keys


def around(means, noise, count=90):
    random = np.random.default_rng(3)
    samples = means[:, None] + noise * random.standard_normal((len(means), count, means.shape[1]))
    return observed_keys({f"w{i}": sample for i, sample in enumerate(samples)})


def test_two_heads_beat_one_on_a_stretched_key():
    found = probe(textbook_keys(10, stretch=0.5), ["a", "b"], method="sum", draws=2_000)
    one, two = found.simulations[1], found.simulations[2]
    assert one.beta < 4 < 20 < two.beta
    assert (
        two.error.value < 0.03 < 0.1 < one.error.value < found.uniform_error == pytest.approx(0.4)
    )
    last = found.curve.groupby("heads").last()["error"]
    assert last.tolist() == pytest.approx([0.5, 0.022], abs=0.015)
    assert found.tokens()["along_mean"][0] == 1
    assert "not what the model does" in repr(found)


def test_the_pseudo_inverse_copes_with_crowded_keys():
    keys = around(np.linspace(3, 4, 8)[:, None] + np.eye(8, 20), 0.02)
    errors = {
        method: probe(keys, ["w0", "w1"], method=method, draws=300).best.error.value
        for method in ("pinv", "sum")
    }
    assert errors["pinv"] < 0.001 < 0.1 < errors["sum"]


def test_keys_that_are_only_noise_cannot_be_selected():
    # Scored on the keys that designed it, this query would look almost perfect.
    found = probe(around(np.zeros((6, 500)), 1, count=12), ["w0", "w1"], draws=300)
    assert found.curve["error"].min() > 0.9 * found.uniform_error


def test_beta_is_chosen_without_the_scored_keys():
    samples = {name: np.tile(mean, (9, 1)) for name, mean in zip("abc", np.eye(3), strict=True)}
    samples["a"][6:] *= -1
    found = probe(observed_keys(samples), "a", draws=50)
    assert found.best.failure.value == 1
    assert found.best.error.value > found.curve["error"].min() + 0.5


def test_the_thief_is_named():
    keys = gaussian_keys(np.eye(5), [0, 0, 0, 1, 0], names="abcde")
    found = probe(keys, ["a", "b"], draws=1_000)
    assert found.thieves[0][0] == "d"
    assert "lost to 'd'" in found.conclusion
    assert found.tokens()["token"].tolist()[:3] == ["a", "b", "d"]


def test_more_draws_of_the_same_few_keys_do_not_narrow_the_interval():
    failure = probe(around(np.eye(4), 0.4, count=30), "w0", draws=3_000).best.failure
    assert failure.high - failure.low > 0.25


def test_bad_input():
    with pytest.raises(UnknownWordError, match="Did you mean 'crude'"):
        probe(gaussian_keys(np.eye(2), names=["crude", "gas"]), "crud")
    with pytest.raises(WordkinError, match="gaussian_keys"):
        probe(np.eye(2), 0)
    with pytest.raises(WordkinError, match="at least 3 keys of dimension 2"):
        observed_keys({"a": np.ones((5, 2)), "b": np.ones((2, 2))})
    with pytest.raises(WordkinError, match="dimension 2"):
        observed_keys({"a": np.ones((5, 2)), "b": np.ones((5, 3))})
