"""The 95% interval of a rate."""

import math

Z_95 = 1.959964


def wilson_interval(rate: float, trials: float) -> tuple[float, float, float]:
    """A rate and the ends of Wilson's interval, which holds up near 0 and 1."""
    pull = Z_95**2 / trials
    centre, margin = rate + pull / 2, math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = (centre - margin) / (1 + pull), (centre + margin) / (1 + pull)
    return rate, min(max(low, 0.0), rate), max(min(high, 1.0), rate)
