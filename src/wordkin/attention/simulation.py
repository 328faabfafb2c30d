"""Attending with designed queries to many draws of the keys."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wordkin.attention import theory
from wordkin.attention.checks import as_floats
from wordkin.attention.core import softmax
from wordkin.attention.estimates import Estimate, normal_interval
from wordkin.attention.keys import Keys, Targets, check_keys, textbook_keys
from wordkin.attention.queries import Design, Method
from wordkin.runtime.arrays import Array, Floats, slices
from wordkin.runtime.checks import check_dense, check_integer
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.vectors.intervals import wilson_interval

if TYPE_CHECKING:
    from pandas import DataFrame

# A task's scores fit in cache. The size is fixed so that threads do not change the draws.
_BLOCK_SCORES = 1 << 16
# A selection that fails less often than this counts as working.
_RELIABLE = 0.01


class Textbook(NamedTuple):
    """The settings of `textbook_keys` that theory needs."""

    alpha: float
    stretch: float


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """The weights that designed queries gave in each draw, and how far they are from the aim."""

    keys: Keys
    queries: Floats
    """(heads, dim)"""
    beta: float
    wanted: Floats
    """(n,): the weights that the queries aim at."""
    weights: Floats
    """(draws, n), averaged over heads."""
    values: Floats | None = None
    textbook: Textbook | None = None

    def __repr__(self) -> str:
        return f"<Simulation of {len(self.weights):,} draws. {self.conclusion}>"

    @property
    def heads(self) -> int:
        return len(self.queries)

    @property
    def label(self) -> str:
        """The number of heads, in words."""
        return {1: "one head", 2: "two heads"}.get(self.heads, f"{self.heads} heads")

    @cached_property
    def outputs(self) -> Floats:
        """(draws, width). Without ``values`` each value is a one-hot vector."""
        if self.values is None:
            return self.weights
        check_dense("The outputs", (len(self.weights), self.values.shape[1]), "Use fewer draws.")
        return self.weights @ self.values

    @cached_property
    def mean(self) -> Estimate:
        """Each key's mean weight."""
        interval = normal_interval(*self._moments[:2], self._evidence, most=1)
        return Estimate._make([*interval, *(known.mean for known in self._predictions)])

    @property
    def bias(self) -> Estimate:
        """Each key's mean weight, less the wanted one."""
        return Estimate._make(part - self.wanted for part in self.mean)

    @cached_property
    def variance(self) -> Estimate:
        """The variance of each key's weight."""
        _, second, fourth = self._moments
        interval = normal_interval(second, fourth - second**2, self._evidence)
        return Estimate._make([*interval, *(known.variance for known in self._predictions)])

    @cached_property
    def error(self) -> Estimate:
        """The mean of Σ(wᵢ - wantedᵢ)², which is Σ biasᵢ² + Σ varianceᵢ."""
        errors = np.square(self.weights - self.wanted).sum(axis=1)
        interval = normal_interval(errors.mean(), errors.var(), self._evidence, most=2)
        predicted = (
            np.sum((known.mean - self.wanted) ** 2 + known.variance) for known in self._predictions
        )
        return Estimate._make(map(float, [*interval, *predicted]))

    @cached_property
    def failed(self) -> Array:
        """(draws,): whether some target got less than half of its wanted weight."""
        return np.asarray((self.weights < theory.ENOUGH * self.wanted).any(axis=1))

    @cached_property
    def failure(self) -> Estimate:
        """The share of draws that `failed`."""
        interval = wilson_interval(float(self.failed.mean()), self._evidence)
        return Estimate._make([*interval, *(known.failure for known in self._predictions)])

    @property
    def conclusion(self) -> str:
        """How often the selection fails, and where the weight goes when it does."""
        rate = f"With {self.label} the selection fails in {self.failure.value:.1%} of draws"
        if self.failure.value < _RELIABLE:
            share = self.mean.value[self.wanted > 0].sum()
            return f"{rate}, and {share:.0%} of the weight is on target."
        failures = self.weights[self.failed]
        lost = (self.wanted - failures).clip(0).sum()
        if failures[:, self.wanted == 0].sum() > lost / 2:
            return f"{rate}, mostly because other keys take a target's weight."
        return f"{rate}, mostly because one target takes another's weight."

    def table(self) -> "DataFrame":
        """The first target's mean weight, bias and variance, then the error and failure rate."""
        import pandas as pd

        first = int(np.flatnonzero(self.wanted)[0])
        of_each_key = {"weight": self.mean, "bias": self.bias, "variance": self.variance}
        rows: list[list[Any]] = [
            [f"{name} of {self.keys.names[first]}", *(part[first] for part in estimate)]
            for name, estimate in of_each_key.items()
        ]
        rows += [["squared error", *self.error], ["failure rate", *self.failure]]
        return pd.DataFrame(rows, columns=["quantity", *Estimate._fields])

    @cached_property
    def _moments(self) -> tuple[Floats, Floats, Floats]:
        mean = self.weights.mean(axis=0)
        squares = np.square(self.weights - mean)
        return mean, squares.mean(axis=0), np.square(squares).mean(axis=0)

    @property
    def _evidence(self) -> float:
        """Independent draws: reusing observed keys tells no more than the rarest item can."""
        return min(len(self.weights), *self.keys.occurrences)

    @cached_property
    def _predictions(self) -> tuple[theory.Prediction, theory.Prediction]:
        n = len(self.keys)
        if self.textbook is None:
            return theory.unknown(n), theory.unknown(n)
        return (
            theory.at_beta(n, self.heads, self.beta, *self.textbook),
            theory.in_the_limit(n, self.heads, self.textbook.stretch),
        )


def simulate(
    n: int = 10,
    *,
    heads: int = 1,
    beta: float = 50.0,
    alpha: float = 1e-6,
    stretch: float = 0.0,
    dim: int | None = None,
    values: ArrayLike | None = None,
    draws: int = 10_000,
    seed: int = 0,
    threads: int | None = None,
) -> Simulation:
    """Try to average the values of items 0 and 1 of `textbook_keys`.

    One head asks β(μ₀ + μ₁); two ask βμ₀ and βμ₁. ``values`` is (n, width).
    """
    keys = textbook_keys(n, alpha=alpha, stretch=stretch, dim=dim)
    simulation = simulate_keys(
        keys,
        [0, 1],
        beta=beta,
        heads=heads,
        method="sum",
        values=values,
        draws=draws,
        seed=seed,
        threads=threads,
    )
    return replace(simulation, textbook=Textbook(alpha, stretch))


def simulate_keys(
    keys: Keys,
    targets: Targets,
    *,
    beta: float,
    shares: ArrayLike | None = None,
    heads: int = 1,
    method: Method = "pinv",
    values: ArrayLike | None = None,
    draws: int = 10_000,
    seed: int = 0,
    threads: int | None = None,
) -> Simulation:
    """`simulate` for any keys and targets, with the queries of `design_queries`."""
    design = Design(check_keys(keys), targets, shares, heads, method)
    rows = None if values is None else as_floats("values", values, "n, width")
    if rows is not None and len(rows) != len(keys):
        raise WordkinError(
            f"values must have one row for each of the {len(keys)} keys; got {len(rows)}."
        )
    with Threads(threads) as pool:
        return replace(draw(keys, design, beta, draws, (seed, 0), pool), values=rows)


def draw(
    keys: Keys, design: Design, beta: float, draws: int, seeds: tuple[int, int], pool: Threads
) -> Simulation:
    """Attend to ``draws`` sets of keys. ``seeds`` is the user's seed and a stream within it."""
    check_dense("The weights", (check_integer("draws", draws), len(keys)), "Use fewer draws.")
    seed, stream = check_integer("seed", seeds[0], least=0), seeds[1]
    queries = design.queries(beta)
    # With the draws along the rows, every sum over keys or heads is one long vector operation.
    sample, weights = keys.score_sampler(queries), np.empty((len(keys), draws))

    def fill(block: slice) -> None:
        random = np.random.default_rng(
            np.random.SeedSequence(seed, spawn_key=(stream, block.start))
        )
        scores = sample(random, block.stop - block.start)
        softmax(scores, axis=1).mean(axis=0, out=weights[:, block])

    pool.run(fill, slices(draws, max(_BLOCK_SCORES // (len(keys) * len(queries)), 64)))
    return Simulation(keys, queries, float(beta), design.wanted, weights.T)
