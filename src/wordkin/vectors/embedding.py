"""`embed`: from counts to vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from wordkin.counts.counts import Counts
from wordkin.runtime.arrays import Array, slices
from wordkin.runtime.checks import MAX_DIM, check_choice, check_integer, check_number
from wordkin.runtime.errors import WordkinError, warn
from wordkin.runtime.executor import Executor, Threads
from wordkin.runtime.memory import Memory
from wordkin.vectors.factors import Factors, factorise
from wordkin.vectors.solver.lanczos import working_columns
from wordkin.vectors.solver.operators import SparseOperator, Term
from wordkin.vectors.subwords import borrow
from wordkin.vectors.vectors import Vectors
from wordkin.vectors.weighting import chance_of, weighted_term

# More dimensions than the text supports add only noise. (Least tokens, dimensions.)
_DIMS = ((1_000_000, 300), (100_000, 100), (0, 50))
_WORDS_PER_DIM, _FEW_DIMS = 4, 8
_TASK_WORDS = 2048
_WORKING_COLUMNS = 256  # sheets on their way through a product, and the words themselves


@dataclass(frozen=True)
class Method:
    """The options of `embed`, checked once. The first two have an entry for each matrix."""

    weights: Sequence[float]
    subsample: Sequence[float]
    dim: int | None
    measure: str
    smoothing: float
    shift: float
    power: float
    damp_first: bool
    subwords: float
    tolerance: float | None
    seed: int

    def __post_init__(self) -> None:
        check_choice("measure", self.measure, ["ppmi", "count"])
        checked = {
            "weights": [check_number("A weight", w, least=1e-3, most=1e3) for w in self.weights],
            "subsample": [check_number("subsample", t, least=0, most=1) for t in self.subsample],
            "smoothing": check_number("smoothing", self.smoothing, least=0, most=1),
            "shift": check_number("shift", self.shift, least=1e-6, most=1e6),
            "power": check_number("power", self.power, least=0, most=2),
            "damp_first": bool(check_choice("damp_first", self.damp_first, [False, True])),
            "subwords": check_number("subwords", self.subwords, least=0, most=100),
            "seed": check_integer("seed", self.seed, least=0),
        }
        if self.dim is not None:
            checked["dim"] = check_integer("dim", self.dim, most=MAX_DIM)
        if self.tolerance is not None:
            checked["tolerance"] = check_number("tolerance", self.tolerance, least=0, most=1)
        vars(self).update(checked)
        ppmi_options = any(self.subsample) or self.shift != 1
        if self.measure == "count" and ppmi_options:
            raise WordkinError(
                'shift and subsample are part of PPMI. Omit them or measure="count".'
            )


def embed(
    counts: Counts | Sequence[Counts],
    dim: int | None = None,
    *,
    measure: Literal["ppmi", "count"] = "ppmi",
    smoothing: float = 0.75,
    shift: float = 1.0,
    subsample: float | Sequence[float] = 0.0,
    weights: float | Sequence[float] = 1.0,
    power: float = 0.5,
    damp_first: bool = False,
    subwords: float = 0.0,
    tolerance: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: Memory = None,
) -> Vectors:
    """Weigh counts and reduce them by the SVD; the vectors are U·S^power.

    A word whose vector would be noise is left out, with a warning, and listed in
    `Vectors.unusable`. docs/method.md has the formulas.

    Args:
        counts: One matrix, or several over one vocabulary, which are set side by side.
        dim: How many numbers a vector has; by default, as many as the corpus supports, up to 300.
        measure: "ppmi" is max(0, ln(observed / expected / shift)); "count" is the plain counts.
        smoothing: The power of the contexts' totals in the expected count; 1 is no smoothing.
        shift: Pairs must meet this many times as often as chance to count.
        subsample: Words that are more than this share of the text count for less, as in word2vec;
            0 is off. One number, or one for each matrix.
        weights: What each matrix is multiplied by, after it is weighed.
        power: The power of the singular values.
        damp_first: Lower the first singular value, which mostly measures frequency, to the second.
        subwords: How strongly words borrow from relatives with the same stem; 0 is off.
        tolerance: The share of the energy that the SVD may miss; see `truncated_svd`.
        seed: The solver's start.
        threads: How many threads to use; by default, one for each core.
        memory: A budget such as "2GB"; by default, a share of the machine's.
    """
    sides = _side_by_side(counts)
    method = Method(
        _one_each("weights", weights, len(sides)),
        _one_each("subsample", subsample, len(sides)),
        dim, measure, smoothing, shift, power, damp_first, subwords, tolerance, seed,
    )  # fmt: skip
    windows = [side.summary()["settings"] for side in sides]
    settings = windows[0] | asdict(method)
    for name in ("window", "weighting", "side"):
        settings[name] = [window[name] for window in windows]
    if len(sides) == 1:
        settings = {name: v[0] if isinstance(v, list) else v for name, v in settings.items()}
    with Threads(threads, memory) as pool:
        return vectors_of(sides, method, settings, pool, pool)


def vectors_of(
    sides: list[Counts], method: Method, settings: dict[str, Any], executor: Executor, pool: Threads
) -> Vectors:
    """The work of `embed`. ``sides`` is emptied, so that counts are freed once they are weighed.

    The ``executor`` holds and multiplies the matrix, and the ``pool`` does the dense work.
    ``settings`` are reported with the vectors, along with what is chosen here.
    """
    words, frequencies = list(sides[0].words), sides[0].frequencies
    tokenizer, facts, inputs = sides[0].tokenizer, dict(sides[0].facts), sides[0].inputs
    dim = _chosen_dim(method.dim, len(words), int(frequencies.sum()))
    require_memory(len(words), int(frequencies.sum()), method, pool)
    factors = factorise(
        _operator(sides, method, executor), dim, method.tolerance, method.seed, pool
    )
    usable = factors.usable
    matrix, lengths = _unit_vectors(factors, method, pool)
    del factors

    unusable = [words[row] for row in np.flatnonzero(~usable)]
    if unusable:
        words, frequencies = [words[row] for row in np.flatnonzero(usable)], frequencies[usable]
        warn(
            f"Words that share too few neighbours with the rest for a vector are left out: "
            f"{', '.join(f'{word!r:.30}' for word in unusable[:3])}{', ...' * (len(unusable) > 3)} "
            f"({len(unusable):,} in all, listed in .unusable)."
        )
    if method.subwords:
        matrix, skill = borrow(matrix, words, frequencies, method.subwords, pool)
        facts["spelling_skill"] = round(skill, 2)
    matrix *= lengths[:, None]
    facts["settings"] = {k: v for k, v in (settings | {"dim": dim}).items() if _reported(k, v)}
    vectors = Vectors(
        words, matrix, frequencies=frequencies, tokenizer=tokenizer, unusable=unusable, facts=facts
    )
    vectors.inputs = inputs
    return vectors


def require_memory(words: int, tokens: int, method: Method, pool: Threads) -> None:
    """Refuse a budget that cannot hold the solver's basis beside the vectors."""
    dim = min(method.dim or _chosen_dim(None, words, tokens), words)
    columns = working_columns(words, dim, method.tolerance) + dim + _WORKING_COLUMNS
    # No other task runs meanwhile, so their share, half as much again, is free too.
    size = 4 * words * columns / 1.5
    way_out = "lower dim, or keep fewer words with min_count or max_words"
    pool.budget.require(size, f"{words:,} vectors of {dim} dimensions", way_out)


def _reported(name: str, value: object) -> bool:
    return value is not None or name == "window"


def _side_by_side(counts: Any) -> list[Counts]:
    sides = list(counts) if isinstance(counts, list | tuple) else [counts]
    if not sides or not all(isinstance(side, Counts) for side in sides):
        raise WordkinError(
            f"embed needs counts from wordkin.count, or a list of them; got {counts!r:.60}. "
            "For text use wordkin.train, and for a plain matrix wordkin.truncated_svd."
        )
    for place, side in enumerate(sides[1:], 2):
        if list(side.words) != list(sides[0].words):
            raise WordkinError(
                f"Counts side by side need the same words in the same order, but number {place} "
                f"({len(side):,} words) differs from the first ({len(sides[0]):,} words). "
                "Count one corpus with one min_count, or give vocabulary=first.words."
            )
    return sides


def _one_each(name: str, given: Any, count: int) -> list[float]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    values = list(given) if several else [given] * count
    if len(values) != count:
        raise WordkinError(
            f"{name} must be one number, or one for each of the {count} counts; got {given!r:.60}."
        )
    return values


def _chosen_dim(dim: int | None, words: int, tokens: int) -> int:
    if dim is None:
        supported = next(dim for least, dim in _DIMS if tokens >= least)
        return min(supported, words, max(words // _WORDS_PER_DIM, _FEW_DIMS))
    if dim > words:
        raise WordkinError(
            f"dim={dim} is more dimensions than the vocabulary has words ({words:,}). "
            f"Give dim={words} or less, omit it to have it chosen, or lower min_count."
        )
    return dim


def _operator(sides: list[Counts], method: Method, executor: Executor) -> SparseOperator:
    def term(counts: Counts, weight: float, subsample: float) -> Term:
        chance = None
        if method.measure == "ppmi":
            chance = chance_of(counts, method.smoothing, method.shift, executor, subsample)
        return weighted_term(counts, chance, executor, weight)

    terms = [term(sides.pop(0), *own) for own in zip(method.weights, method.subsample, strict=True)]
    if not any(term.cells for term in terms):
        raise WordkinError(
            "PPMI removed every pair: no two words meet more often than chance would have it. "
            'Give more varied text or, with wordkin.embed, a lower shift or measure="count".'
        )
    return SparseOperator([term for term in terms if term.cells], executor)


def _unit_vectors(factors: Factors, method: Method, pool: Threads) -> tuple[Array, Array]:
    """The usable rows of U·S^power in float32: their directions, and their lengths."""
    u, s, signs, usable = factors
    if method.damp_first and s[1:].any():
        s = np.minimum(s, s[1])
    scales = (signs * np.where(s > 0, (s / s[0]) ** method.power, 0)).astype(u.dtype)
    rows = np.flatnonzero(usable)
    units, lengths = np.empty((len(rows), len(s)), np.float32), np.empty(len(rows), np.float32)

    def fill(part: slice) -> None:
        scaled = u[rows[part]] * scales
        lengths[part] = np.sqrt(np.vecdot(scaled, scaled))
        np.divide(scaled, lengths[part, None], out=units[part])

    pool.run(fill, slices(len(rows), _TASK_WORDS))
    return units, lengths * np.float32(s[0] ** method.power)
