"""Queries that make heads give chosen weights to chosen keys."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from wordkin.attention.checks import MAX_HEADS, MAX_SIZE, as_floats
from wordkin.attention.core import softmax
from wordkin.attention.keys import Keys, Targets, gaussian_keys
from wordkin.runtime.arrays import Floats
from wordkin.runtime.checks import check_choice, check_integer, check_number
from wordkin.runtime.errors import WordkinError

Method = Literal["pinv", "sum"]

# Relative differences below this are rounding.
_NEGLIGIBLE = 1e-10


class Design:
    """The queries for one selection, at any β.

    A head that should give its targets the weights p aims at the scores s = β + ln(p / max p)
    for them and 0 for the others. With the means as the rows of M, its query is Mᵀs by the
    method ``"sum"``, and (M - mean row)⁺s by ``"pinv"``.
    """

    def __init__(
        self,
        keys: Keys | ArrayLike,
        targets: Targets,
        shares: ArrayLike | None,
        heads: int,
        method: Method,
    ) -> None:
        keys = keys if isinstance(keys, Keys) else gaussian_keys(keys)
        places = keys.places(targets)
        shares = _checked_shares(shares, len(places))
        self.wanted = np.zeros(len(keys))
        self.wanted[places] = shares

        parts = _shared_out(shares, check_integer("heads", heads, most=MAX_HEADS))
        logs = np.log(np.where(parts > 0, parts / parts.max(axis=1, keepdims=True), 1))
        if check_choice("method", method, ["pinv", "sum"]) == "sum":
            directions = keys.means[places]
        else:
            noise = _NEGLIGIBLE * np.abs(keys.means).max()
            directions = linalg.pinv(keys.means - keys.means.mean(axis=0), atol=noise).T[places]
        self._means, self._slope, self._offset = (
            keys.means,
            (parts > 0) @ directions,
            logs @ directions,
        )

    def queries(self, beta: float) -> Floats:
        """(heads, dim)"""
        return check_number("beta", beta, least=0, most=MAX_SIZE) * self._slope + self._offset

    def betas(self, low: float, high: float, count: int) -> Floats:
        """Values of β that spread the mean keys' scores over ``low`` to ``high``."""
        spread = np.ptp(self._slope @ self._means.T, axis=1).max()
        return np.geomspace(low, high, count) / (spread if spread > high / MAX_SIZE else 1)

    def error_at_means(self, beta: float) -> float:
        """The squared error of the weights if every key is at its mean."""
        weights = softmax(self.queries(beta) @ self._means.T).mean(axis=0)
        return float(np.square(weights - self.wanted).sum())


def design_queries(
    keys: Keys | ArrayLike,
    targets: Targets,
    *,
    beta: float,
    shares: ArrayLike | None = None,
    heads: int = 1,
    method: Method = "pinv",
) -> Floats:
    """Queries (heads, dim) whose averaged weights tend to ``shares`` on ``targets`` as β grows.

    ``keys`` is (n, dim), or `Keys`, whose means are used. One target is copied; several are
    averaged unless ``shares`` gives their proportions. ``method="sum"`` is the textbook's
    β(μ_a + μ_b), which needs orthonormal means. ``"pinv"`` puts the targets' scores β above the
    rest for any affinely independent means, and as near to that as it can otherwise.
    """
    return Design(keys, targets, shares, heads, method).queries(beta)


def beta_for(
    keys: Keys | ArrayLike,
    targets: Targets,
    *,
    error: float,
    shares: ArrayLike | None = None,
    heads: int = 1,
    method: Method = "pinv",
) -> float:
    """The least β at which `design_queries` brings Σ(wᵢ - wantedᵢ)² down to ``error``.

    This is for keys at their means; `probe` finds the best β for keys that vary.
    """
    error = check_number("error", error, least=1e-20)
    design = Design(keys, targets, shares, heads, method)
    # Where the means are not orthonormal the error can rise again, so look for the first crossing.
    betas = [0.0, *design.betas(1e-2, 1e6, 400).tolist()]
    errors = np.array([design.error_at_means(beta) for beta in betas])
    if errors.min() > error:
        advice = "method='pinv'" if method == "sum" else "fewer keys or more dimensions"
        raise WordkinError(
            f"No β reaches an error of {error:g} on these keys; the least is {errors.min():.3g}. "
            f"Allow more error, or use {advice}."
        )
    first = int(np.argmax(errors <= error))
    low, high = betas[max(first - 1, 0)], betas[first]
    while high - low > _NEGLIGIBLE * high:
        middle = (low + high) / 2
        low, high = (low, middle) if design.error_at_means(middle) <= error else (middle, high)
    return high


def _checked_shares(shares: ArrayLike | None, targets: int) -> Floats:
    given = np.ones(targets) if shares is None else shares
    shares = as_floats("shares", given, "targets", most=MAX_SIZE)
    if len(shares) != targets or shares.min() < 0 or not shares.any():
        raise WordkinError(
            f"shares must be {targets} proportions, one for each target, none negative and not "
            f"all zero; got {shares.tolist()}."
        )
    return shares / shares.sum()


def _shared_out(shares: Floats, heads: int) -> Floats:
    """(heads, targets): the shares laid end to end and cut into equal lengths, one per head."""
    ends, cuts = shares.cumsum(), np.linspace(0, 1, heads + 1)[:, None]
    parts = np.minimum(ends, cuts[1:]) - np.maximum(ends - shares, cuts[:-1])
    return np.where(parts > _NEGLIGIBLE, parts, 0)
