"""What the mathematics says of `simulate`, without drawing a key.

Key a is γμ_a with γ ~ N(1, stretch), and every key has isotropic noise of variance α besides.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from wordkin.runtime.arrays import Floats

# A draw fails if a target gets less than this much of the weight that it should.
ENOUGH = 0.5

# Isotropic noise is treated to first order, which is good while β√α is at most this.
_SMALL_NOISE = 0.2
# Means over γ are taken at this many quantiles, and are within its inverse even for a step.
_QUANTILES = 1 << 17


class Prediction(NamedTuple):
    """The weights' mean and variance, (n,) each, and the failure rate. NaN is "no formula"."""

    mean: Floats
    variance: Floats
    failure: float


def unknown(n: int) -> Prediction:
    return Prediction(np.full(n, np.nan), np.full(n, np.nan), math.nan)


def at_beta(n: int, heads: int, beta: float, alpha: float, stretch: float) -> Prediction:
    """The weights for a given γ are in closed form; this averages them over γ.

    With S = e^βγ, one head gives (S, e^β, 1, ..., 1) / sum. Two give the average of
    (S, 1, ..., 1) / sum and (1, e^β, 1, ..., 1) / sum.
    """
    if heads > 2 or beta * math.sqrt(alpha) > _SMALL_NOISE:
        return unknown(n)
    quantiles = _QUANTILES if stretch else 1
    gamma = 1 + math.sqrt(stretch) * ndtri((np.arange(quantiles) + 0.5) / quantiles)
    # Rows stand for a, for b, and for each of the other n - 2 keys, which are all alike.
    lengths = np.stack([gamma, np.ones(quantiles), np.zeros(quantiles)])
    copies = np.array([[1], [1], [n - 2]])
    weights, noise = np.zeros((2, 3, quantiles))
    for aim in [[1, 1, 0]] if heads == 1 else [[1, 0, 0], [0, 1, 0]]:
        scores = np.where(copies, beta * np.array(aim)[:, None] * lengths, -np.inf)
        head = np.exp(scores - scores.max(axis=0))
        head /= (copies * head).sum(axis=0)
        weights += head / heads
        # Each score has variance α‖q‖², and ∂wᵢ/∂sⱼ = wᵢ(δᵢⱼ - wⱼ).
        sensitivity = head**2 * (1 - 2 * head + (copies * head**2).sum(axis=0))
        noise += alpha * beta**2 * sum(aim) * sensitivity / heads**2
    failed = (weights[:2] < ENOUGH / 2).any(axis=0)
    return Prediction(
        _for_each_key(n, *weights.mean(axis=1)),
        _for_each_key(n, *(weights.var(axis=1) + noise.mean(axis=1))),
        # This counts only the failures that γ causes, which are all of them if α is far smaller.
        float(failed.mean()) if alpha <= stretch / 1000 else math.nan,
    )


def in_the_limit(n: int, heads: int, stretch: float) -> Prediction:
    """The closed forms as β → ∞ and β√α → 0."""
    if heads > 2:
        return unknown(n)
    if not stretch:
        return Prediction(_for_each_key(n, 0.5, 0.5, 0), np.zeros(n), 0.0)
    if heads == 1:  # a fair coin gives all the weight to a or to b
        return Prediction(_for_each_key(n, 0.5, 0.5, 0), _for_each_key(n, 0.25, 0.25, 0), 1.0)
    # When γ < 0 the first head prefers every other key to a, and spreads its half among them.
    failure = float(ndtr(-1 / math.sqrt(stretch)))
    shift = _for_each_key(n, -0.5, 0.5 / (n - 1), 0.5 / (n - 1))
    mean = _for_each_key(n, 0.5, 0.5, 0) + failure * shift
    return Prediction(mean, failure * (1 - failure) * shift**2, failure)


def _for_each_key(n: int, a: float, b: float, other: float) -> Floats:
    return np.repeat(np.array([a, b, other], float), [1, 1, n - 2])
