"""How much more often two words meet than chance would have it."""

import numpy as np

from wordkin.runtime.arrays import Floats


def pmi(observed: Floats, expected: Floats) -> Floats:
    """Pointwise mutual information in nats: ln(observed / expected)."""
    return np.log(observed / expected)
