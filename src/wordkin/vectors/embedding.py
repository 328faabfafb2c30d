"""`embed`: from counts to vectors."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from wordkin.counts.counts import Counts
from wordkin.runtime.checks import MAX_DIM, check_choice, check_integer, check_number
from wordkin.runtime.errors import WordkinError, warn
from wordkin.runtime.executor import Threads
from wordkin.vectors.factors import factorise
from wordkin.vectors.solver.operators import SparseOperator
from wordkin.vectors.vectors import Vectors
from wordkin.vectors.weighting import chance_of, weighted_term


def embed(
    counts: Counts | Sequence[Counts],
    dim: int | None = None,
    *,
    measure: Literal["ppmi", "count"] = "ppmi",
    smoothing: float = 0.75,
    shift: float = 1.0,
    subsample: float = 0.0,
    power: float = 0.5,
    subwords: float = 0.0,
    tolerance: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Vectors:
    """Weigh counts and reduce them to ``dim`` dimensions: the vectors are U·S^power."""
    check_choice("measure", measure, ["ppmi", "count"])
    check_number("smoothing", smoothing, least=0, most=1)
    sides = [counts] if isinstance(counts, Counts) else list(counts)
    counts = sides[0]
    dim = check_integer("dim", min(300, len(counts)) if dim is None else dim, most=MAX_DIM)
    if dim > len(counts):
        raise WordkinError(f"dim={dim} is more than the {len(counts):,} words. Lower it.")
    with Threads(threads) as pool:
        terms = []
        for side in sides:
            thinning = subsample if side.window.side == "both" else 0.0
            chance = chance_of(side, smoothing, shift, pool, thinning)
            terms.append(weighted_term(side, chance if measure == "ppmi" else None, pool))
        operator = SparseOperator(terms, pool)
        if not operator.cells:
            raise WordkinError("PPMI removed every pair. Lower shift, or give more text.")
        u, s, signs, usable = factorise(operator, dim, tolerance, seed, pool)
    u *= signs * np.where(s > 0, s**power, 0)
    words = np.array(counts.words, object)
    if not usable.all():
        warn(f"{(~usable).sum():,} words have no usable vector and are left out.")
    settings = counts.summary()["settings"] | {"dim": dim, "power": power, "subwords": subwords}
    return Vectors(
        words[usable].tolist(),
        u[usable],
        frequencies=counts.frequencies[usable],
        tokenizer=counts.tokenizer,
        unusable=words[~usable].tolist(),
        facts=counts.facts | {"settings": settings},
    )
