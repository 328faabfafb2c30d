"""Can a head select these keys, and if not, why?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from wordkin.attention.keys import Keys, Targets, check_keys
from wordkin.attention.queries import Design, Method
from wordkin.attention.simulation import Simulation, draw
from wordkin.runtime.executor import Threads
from wordkin.runtime.progress import track

if TYPE_CHECKING:
    from pandas import DataFrame

CAVEAT = (
    "A designed query shows what a head could do with these keys, not what the model does. "
    "A different query might do better."
)

# The mean scores' spread, from nearly uniform weights to nearly all on one key.
_SPREADS = 1 / 8, 128, 41
# Of the values of β whose error is this close to the least, the smallest is chosen.
_TIE = 1e-4
# A key that takes less of the weight than this is not worth naming.
_PETTY = 0.005


@dataclass(frozen=True, eq=False, repr=False)
class Probe:
    """How well designed queries select the targets. Errors and weights are on held-out keys."""

    keys: Keys
    simulations: Mapping[int, Simulation]
    """For each number of heads, the result at its chosen β."""
    curve: "DataFrame"
    """Columns heads, beta, error and failure."""

    def __repr__(self) -> str:
        return f"{self.table().to_string(index=False)}\n{self.conclusion}\n{CAVEAT}"

    @property
    def best(self) -> Simulation:
        """The simulation with the least error."""
        return min(self.simulations.values(), key=lambda simulation: simulation.error.value)

    @property
    def uniform_error(self) -> float:
        """The error of giving every key the same weight, which any useful query must beat."""
        return float(np.square(self.best.wanted - 1 / len(self.keys)).sum())

    @property
    def thieves(self) -> list[tuple[str, float]]:
        """The other keys and their mean weights in the `best` simulation, heaviest first."""
        weights = self.best.mean.value
        order = np.argsort(-weights, kind="stable")
        return [(self.keys.names[i], float(weights[i])) for i in order if not self.best.wanted[i]]

    @property
    def conclusion(self) -> str:
        """The findings in a few sentences."""
        errors = " and ".join(
            f"{simulation.error.value:.3f} with {simulation.label}"
            for simulation in self.simulations.values()
        )
        sentences = [
            f"The error is {errors}, against {self.uniform_error:.3f} for uniform weights.",
            *(simulation.conclusion for simulation in self.simulations.values()),
        ]
        if thieves := [
            f"{name!r} ({took:.1%})" for name, took in self.thieves[:3] if took > _PETTY
        ]:
            sentences.append(f"With {self.best.label}, most is lost to {', '.join(thieves)}.")
        return "\n".join(sentences)

    def table(self) -> "DataFrame":
        """For each number of heads: β, and the error and failure rate with 95% intervals."""
        import pandas as pd

        rows = [
            [heads, simulation.beta, *simulation.error[:3], *simulation.failure[:3]]
            for heads, simulation in self.simulations.items()
        ]
        ends = [name + end for name in ("error", "failure") for end in ("", "_low", "_high")]
        return pd.DataFrame(rows, columns=["heads", "beta", *ends])

    def tokens(self) -> "DataFrame":
        """Each key's mean weight for each number of heads, and how it varies; targets first."""
        import pandas as pd

        keys, best = self.keys, self.best
        columns = {
            "token": keys.names,
            "occurrences": keys.occurrences,
            "wanted": best.wanted,
            **{f"weight_{heads}": one.mean.value for heads, one in self.simulations.items()},
            "variance": keys.variance,
            "along_mean": keys.share_along_mean(),
            "along_centred_mean": keys.share_along_mean(centred=True),
        }
        order = np.lexsort([-best.mean.value * (best.wanted == 0), -best.wanted])
        return pd.DataFrame(columns).iloc[order].reset_index(drop=True)


def probe(
    keys: Keys,
    targets: Targets,
    *,
    shares: ArrayLike | None = None,
    heads: int | None = None,
    method: Method = "pinv",
    draws: int = 5_000,
    seed: int = 0,
    threads: int | None = None,
) -> Probe:
    """Try to select ``targets`` with one head and with ``heads``, by default one for each target.

    A draw takes one key for each item. The queries are designed on one third of each item's
    keys, β is chosen on another, and the result is scored on the last.
    """
    import pandas as pd

    designing, choosing, scoring = check_keys(keys).thirds()
    several = len(keys.places(targets)) if heads is None else heads
    designs = {count: Design(designing, targets, shares, count, method) for count in (1, several)}
    simulations, curve = {}, []
    with Threads(threads) as pool:
        for count, design in designs.items():
            betas, errors = design.betas(*_SPREADS).tolist(), []
            for beta in track(betas, "Trying β", len(betas)):
                errors.append(draw(choosing, design, beta, draws, (seed, 1), pool).error.value)
                scored = draw(scoring, design, beta, draws, (seed, 2), pool)
                curve.append([count, beta, scored.error.value, scored.failure.value])
            chosen = betas[np.argmax(np.array(errors) <= min(errors) + _TIE)]
            simulations[count] = draw(scoring, design, chosen, draws, (seed, 2), pool)
    columns = ["heads", "beta", "error", "failure"]
    return Probe(keys, simulations, pd.DataFrame(curve, columns=columns))
