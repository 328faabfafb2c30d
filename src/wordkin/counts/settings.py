"""The options of `wordkin.count`, checked once."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from wordkin.runtime.arrays import Floats
from wordkin.runtime.checks import MAX_WINDOW, check_choice, check_integer, check_words
from wordkin.runtime.errors import WordkinError

Weighting = Literal["flat", "harmonic", "linear"]
Side = Literal["both", "left", "right"]
Order = Literal["frequency", "alphabetical"]
Gaps = Literal["keep", "close"]

START, END = "<START>", "<END>"

# Up to here the least common multiple of the distances leaves float64 room for real counts.
_EXACT_HARMONIC_WINDOW = 20


@dataclass(frozen=True)
class Window:
    """Which places around a word count, and for how much. A ``size`` of None is no bound."""

    size: int | None = 5
    weighting: Weighting = "flat"
    side: Side = "both"

    def __post_init__(self) -> None:
        check_choice("weighting", self.weighting, ["flat", "harmonic", "linear"])
        check_choice("side", self.side, ["both", "left", "right"])
        if self.size is not None:
            object.__setattr__(self, "size", check_integer("window", self.size, most=MAX_WINDOW))
        elif self.weighting == "linear":
            raise WordkinError(
                "Linear weights fall to zero at the window's edge, so they need a window. "
                "Give one, or use flat or harmonic weights."
            )

    @property
    def scale(self) -> int | None:
        """What makes every weight a whole number, so that sums are exact in any order."""
        if self.weighting != "harmonic":
            return self.size if self.weighting == "linear" else 1
        exact = self.size is not None and self.size <= _EXACT_HARMONIC_WINDOW
        return math.lcm(*range(1, (self.size or 0) + 1)) if exact else None

    def reach(self, longest: int) -> int:
        """The greatest distance that counts in documents of up to ``longest`` tokens."""
        return min(self.size or longest, longest)

    def places(self, longest: int) -> int:
        """How many places around a word count, at most."""
        return self.reach(longest) * (2 if self.side == "both" else 1)

    def transposed(self) -> "Window":
        """The window whose counts are the transpose of this one's."""
        sides: dict[Side, Side] = {"both": "both", "left": "right", "right": "left"}
        return replace(self, side=sides[self.side])

    def scaled_weights(self, longest: int) -> Floats:
        """The weights of distances 1, 2, ... up to the reach, times the scale."""
        distances = np.arange(1.0, self.reach(longest) + 1)
        if self.weighting == "harmonic":
            return (self.scale or 1) / distances
        if self.weighting == "linear":
            return (self.size or 0) + 1 - distances
        return np.ones(len(distances))


@dataclass(frozen=True)
class Rules:
    """Which words get a row, in what order, and how the special cells are treated.

    Word lists are kept as tuples.
    """

    min_count: int = 1
    max_words: int | None = None
    vocabulary: Iterable[str] | None = None
    stop_words: Iterable[str] = ()
    order: Order = "frequency"
    gaps: Gaps = "keep"
    markers: bool = False
    diagonal: bool = True
    cap_markers: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "min_count", check_integer("min_count", self.min_count))
        if self.max_words is not None:
            object.__setattr__(self, "max_words", check_integer("max_words", self.max_words))
        if self.vocabulary is not None:
            object.__setattr__(self, "vocabulary", check_words("vocabulary", self.vocabulary))
        object.__setattr__(
            self, "stop_words", tuple(sorted(check_words("stop_words", self.stop_words)))
        )
        check_choice("order", self.order, ["frequency", "alphabetical"])
        check_choice("gaps", self.gaps, ["keep", "close"])
        for flag in ("markers", "diagonal", "cap_markers"):
            object.__setattr__(
                self, flag, bool(check_choice(flag, vars(self)[flag], [True, False]))
            )
        if self.cap_markers and not self.markers:
            raise WordkinError("cap_markers has nothing to cap without markers. Turn markers on.")
