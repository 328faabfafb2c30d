"""How much more often two words meet than chance would have it."""

from dataclasses import dataclass
from itertools import product
from typing import Literal, get_args

import numpy as np

from wordkin.runtime.arrays import Floats

Measure = Literal["logdice", "pmi", "ppmi", "npmi", "log_likelihood", "t_score", "chi_squared"]
MEASURES: tuple[str, ...] = get_args(Measure)


def pmi(observed: Floats, expected: Floats) -> Floats:
    """Pointwise mutual information in nats: ln(observed / expected)."""
    return np.log(observed / expected)


@dataclass(frozen=True)
class Contingency:
    """2 × 2 tables, one for each element of the arrays, and the measures of association.

    With O = ``observed``, R = ``row``, C = ``column`` and N = ``total``, chance expects
    E = R·C / N. The other three cells of a table follow from these four numbers.
    """

    observed: Floats
    row: Floats | float
    column: Floats
    total: Floats | float

    @property
    def expected(self) -> Floats:
        return self.row * self.column / self.total

    def pmi(self) -> Floats:
        """log₂(O / E)."""
        return pmi(self.observed, self.expected) / np.log(2)

    def ppmi(self) -> Floats:
        """max(PMI, 0)."""
        return np.maximum(self.pmi(), 0)

    def npmi(self) -> Floats:
        """PMI / log₂(N / O): 1 for words that are never apart, 0 at chance."""
        return _ratio(self.pmi(), np.log2(self.total / self.observed), 1)

    def logdice(self) -> Floats:
        """14 + log₂(2·O / (R + C))."""
        return 14 + np.log2(2 * self.observed / (self.row + self.column))

    def log_likelihood(self) -> Floats:
        """G² = 2·Σ O·ln(O / E) over the four cells."""
        rows, columns = (self.row, self.total - self.row), (self.column, self.total - self.column)
        excess, terms = self.observed - self.expected, np.zeros(np.shape(self.observed))
        for i, j in product(range(2), repeat=2):
            expected, off = rows[i] * columns[j] / self.total, excess if i == j else -excess
            share = _ratio(off, expected, 0)
            terms += (expected + off) * np.log1p(np.where(share > -1, share, 0))
        return np.maximum(2 * terms, 0)

    def t_score(self) -> Floats:
        """(O − E) / √O."""
        return (self.observed - self.expected) / np.sqrt(self.observed)

    def chi_squared(self) -> Floats:
        """Pearson's Σ (O − E)² / E over the four cells, with no continuity correction."""
        variance = self.expected * (1 - self.row / self.total) * (1 - self.column / self.total)
        return _ratio((self.observed - self.expected) ** 2, variance, 0)


def _ratio(top: Floats, bottom: Floats, undefined: float) -> Floats:
    return np.divide(top, bottom, out=np.full(np.shape(top), float(undefined)), where=bottom > 0)
