"""A simulated figure, with its 95% interval and the theory beside it."""

import math
from typing import Any, NamedTuple

import numpy as np

from wordkin.vectors.intervals import Z_95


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
    margin = Z_95 * np.sqrt(np.maximum(variance, 0) / draws) if draws > 1 else math.inf
    return mean, np.maximum(mean - margin, 0), np.minimum(mean + margin, most)
