"""A simulated figure, with its 95% interval and the theory beside it."""

import math
from typing import Any, NamedTuple

import numpy as np

_Z = 1.959964


class Estimate(NamedTuple):
    """Numbers, or arrays with one number for each key. NaN stands where there is no formula."""

    value: Any
    low: Any
    high: Any
    closed_form: Any
    """What theory gives at this β."""
    limit: Any
    """What theory gives as β → ∞ and β√α → 0."""

    def __float__(self) -> float:
        return float(self.value)


def normal_interval(
    mean: Any, variance: Any, draws: float, *, most: float = math.inf
) -> tuple[Any, Any, Any]:
    """The mean of ``draws`` numbers between 0 and ``most``, and the ends of its interval."""
    margin = _Z * np.sqrt(np.maximum(variance, 0) / draws) if draws > 1 else math.inf
    return mean, np.maximum(mean - margin, 0), np.minimum(mean + margin, most)


def wilson_interval(rate: float, draws: float) -> tuple[float, float, float]:
    """A rate and the ends of Wilson's interval, which holds up near 0 and 1."""
    pull = _Z**2 / draws
    centre, margin = rate + pull / 2, math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = (centre - margin) / (1 + pull), (centre + margin) / (1 + pull)
    return rate, min(max(low, 0.0), rate), max(min(high, 1.0), rate)
