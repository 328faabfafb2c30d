"""Keys that vary: each item's key is drawn from a Gaussian, or from its observed occurrences."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from wordkin.attention.checks import MAX_SIZE, as_floats
from wordkin.runtime.arrays import Floats, unit_rows
from wordkin.runtime.checks import MAX_DIM, check_integer, check_number
from wordkin.runtime.errors import WordkinError, unknown_word

Targets = int | str | Sequence[int | str]
ScoreSampler = Callable[[Generator, int], Floats]

# A probe needs one occurrence to design a query, one to choose β and one to score it.
FEWEST_OCCURRENCES = 3
# Rounding leaves a float32 covariance this far from symmetric and positive semi-definite.
_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class Keys(ABC):
    """n named items, each with a random key that is independent of the others."""

    names: tuple[str, ...]
    means: Floats
    """(n, dim)"""

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} items in {self.means.shape[1]} dimensions>"

    @property
    @abstractmethod
    def occurrences(self) -> Sequence[float]:
        """How many different keys each item has."""

    @property
    @abstractmethod
    def variance(self) -> Floats:
        """Each key's total variance, the trace of its covariance."""

    @abstractmethod
    def variance_along(self, directions: Floats) -> Floats:
        """The variance of key i along the unit vector ``directions[i]``."""

    @abstractmethod
    def score_sampler(self, queries: Floats) -> ScoreSampler:
        """What draws sets of keys and gives their scores, (heads, n, draws), but not the keys."""

    @abstractmethod
    def thirds(self) -> Sequence["Keys"]:
        """The same items three times, so that no key can be drawn from more than one."""

    def share_along_mean(self, *, centred: bool = False) -> Floats:
        """How much of each key's variance only changes its length: 1/dim if it is isotropic.

        A softmax ignores what all keys share. ``centred`` takes that out of the means first.
        """
        directions = unit_rows(self.means - centred * self.means.mean(axis=0))
        return self.variance_along(directions) / np.where(self.variance > 0, self.variance, np.inf)

    def places(self, targets: Targets) -> list[int]:
        """The index of each target, which is given by index or by name."""
        given = np.atleast_1d(np.array(targets, dtype=object)).tolist()
        places = list(map(self._place, given))
        if not places or len(set(places)) < len(places):
            raise WordkinError(f"Give at least one target, and each only once; got {given!r}.")
        return places

    def _place(self, target: int | str) -> int:
        if not isinstance(target, str):
            return check_integer("A target's index", target, least=0, most=len(self) - 1)
        if target not in self.names:
            raise unknown_word(target, self.names, "Choose among keys.names.")
        return self.names.index(target)


@dataclass(frozen=True, eq=False, repr=False)
class GaussianKeys(Keys):
    """kᵢ ~ N(μᵢ, αᵢI + FᵢFᵢᵀ). In this form, simple covariances cost no dim × dim matrices."""

    alphas: Floats
    """(n,)"""
    factors: Floats
    """(n, dim, rank)"""

    @property
    def occurrences(self) -> Sequence[float]:
        return [math.inf] * len(self)

    @cached_property
    def variance(self) -> Floats:
        dim = self.means.shape[1]
        return self.alphas * dim + np.einsum("ndr,ndr->n", self.factors, self.factors)

    def variance_along(self, directions: Floats) -> Floats:
        along_factors = np.square(directions[:, None] @ self.factors).sum(axis=(1, 2))
        return self.alphas * np.square(directions).sum(axis=1) + along_factors

    def score_sampler(self, queries: Floats) -> ScoreSampler:
        """Key i's scores are N(Qμᵢ, QΣᵢQᵀ): one random number for each head, whatever dim is."""
        centres, projected = (self.means @ queries.T)[..., None], queries @ self.factors
        covariances = self.alphas[:, None, None] * (queries @ queries.T) + projected @ projected.mT
        variances, axes = np.linalg.eigh(covariances)
        # The symmetric root is unique, so one seed gives matching draws at every β.
        roots = (axes * np.sqrt(variances.clip(0))[:, None]) @ axes.mT

        def sample(random: Generator, draws: int) -> Floats:
            scores = roots @ random.standard_normal((len(self), len(queries), draws))
            scores += centres
            return scores.swapaxes(0, 1)

        return sample

    def thirds(self) -> Sequence[Keys]:
        return [self] * 3


@dataclass(frozen=True, eq=False, repr=False)
class ObservedKeys(Keys):
    """Each item's key is one of its occurrences, all equally likely."""

    samples: tuple[Floats, ...]
    """For each item, (occurrences, dim)."""

    @property
    def occurrences(self) -> Sequence[float]:
        return list(map(len, self.samples))

    @cached_property
    def variance(self) -> Floats:
        return np.array([sample.var(axis=0).sum() for sample in self.samples])

    def variance_along(self, directions: Floats) -> Floats:
        return np.array([scores.var() for scores in map(np.matmul, self.samples, directions)])

    def score_sampler(self, queries: Floats) -> ScoreSampler:
        scores = np.concatenate([queries @ sample.T for sample in self.samples], axis=1)
        counts = np.array(self.occurrences)[:, None]
        starts = counts.cumsum(axis=0) - counts
        return lambda random, draws: scores.take(
            starts + random.integers(counts, size=(len(self), draws)), axis=1
        )

    def thirds(self) -> Sequence[Keys]:
        """Consecutive thirds, so that occurrences which were given together stay together."""
        parts = zip(*(np.array_split(sample, 3) for sample in self.samples), strict=True)
        return [_observed(self.names, part) for part in parts]


def gaussian_keys(
    means: ArrayLike, covariances: ArrayLike = 0.0, *, names: Iterable[str] | None = None
) -> Keys:
    """Keys kᵢ ~ N(means[i], Σᵢ), for ``means`` of shape (n, dim).

    ``covariances`` is one variance α for Σᵢ = αI, n such variances, one (dim, dim) matrix for
    every key, or (n, dim, dim).
    """
    means = as_floats("means", means, "n, dim", most=MAX_SIZE)
    covariances = as_floats("covariances", covariances, "...", most=MAX_SIZE)
    n, dim = means.shape
    names = tuple(map(str, range(n) if names is None else names))
    if len(names) != n or len(set(names)) != n:
        raise WordkinError(f"names must be {n} different names, one for each mean.")
    if covariances.shape in ((), (n,)):
        check_number("A variance", float(covariances.min()), least=0)
        return GaussianKeys(names, means, np.broadcast_to(covariances, n), np.zeros((n, dim, 0)))
    if covariances.shape not in ((dim, dim), (n, dim, dim)):
        raise WordkinError(
            f"For means of shape {means.shape}, covariances must be a number or have shape "
            f"{(n,)}, {(dim, dim)} or {(n, dim, dim)}; got {covariances.shape}."
        )
    factors = np.stack([_factor(matrix) for matrix in covariances.reshape(-1, dim, dim)])
    return GaussianKeys(names, means, np.zeros(n), np.broadcast_to(factors, (n, dim, dim)))


def textbook_keys(
    n: int, *, alpha: float = 0.0, stretch: float = 0.0, dim: int | None = None
) -> Keys:
    """Keys with orthonormal means and covariance αI, except that Σ₀ = αI + stretch·μ₀μ₀ᵀ.

    Items 0 and 1 are named a and b. ``dim`` is n by default.
    """
    n = check_integer("n", n, least=2, most=MAX_DIM)
    dim = n if dim is None else check_integer("dim", dim, most=MAX_DIM)
    if n > dim:
        raise WordkinError(
            f"{dim} dimensions hold at most {dim} orthonormal means; got n={n}. "
            "Raise dim or lower n."
        )
    alphas = np.full(n, check_number("alpha", alpha, least=0, most=MAX_SIZE))
    factors = np.zeros((n, dim, 1))
    factors[0, 0] = math.sqrt(check_number("stretch", stretch, least=0, most=MAX_SIZE))
    return GaussianKeys(("a", "b", *map(str, range(2, n))), np.eye(n, dim), alphas, factors)


def observed_keys(samples: Mapping[str, ArrayLike]) -> Keys:
    """Keys from data: each name with its occurrences' keys, (occurrences, dim)."""
    if not isinstance(samples, Mapping) or not samples:
        raise WordkinError("samples must be a dict from each name to an array of its keys.")
    arrays = [
        as_floats(f"samples[{name!r}]", sample, "occurrences, dim", most=MAX_SIZE)
        for name, sample in samples.items()
    ]
    for name, array in zip(samples, arrays, strict=True):
        if len(array) < FEWEST_OCCURRENCES or array.shape[1] != arrays[0].shape[1]:
            raise WordkinError(
                f"samples[{name!r}] must hold at least {FEWEST_OCCURRENCES} keys of dimension "
                f"{arrays[0].shape[1]}; got shape {array.shape}."
            )
    return _observed(tuple(map(str, samples)), arrays)


def check_keys(keys: object) -> Keys:
    """``keys``, if they are of the kind that can be drawn."""
    if not isinstance(keys, Keys):
        raise WordkinError(
            f"keys must be attention.Keys; got a {type(keys).__name__}. For an array of means, "
            "use gaussian_keys(means, covariances)."
        )
    return keys


def _observed(names: tuple[str, ...], samples: Sequence[Floats]) -> Keys:
    return ObservedKeys(names, np.stack([keys.mean(axis=0) for keys in samples]), tuple(samples))


def _factor(covariance: Floats) -> Floats:
    """F such that FFᵀ is the covariance."""
    slack = _TOLERANCE * np.abs(covariance).max()
    if np.abs(covariance - covariance.T).max() > slack:
        raise WordkinError("A covariance must be symmetric, but one differs from its transpose.")
    variances, axes = np.linalg.eigh(covariance)
    if variances[0] < -_TOLERANCE * variances[-1]:
        raise WordkinError(
            "A covariance must be positive semi-definite, but one has the eigenvalue "
            f"{variances[0]:.3g}. Any matrix of the form F @ F.T will do."
        )
    return axes * np.sqrt(variances.clip(0))
