"""The page's map: which words are on it, where, and in which colour."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wordkin.plot.layout import families, flatten, telling_words
from wordkin.runtime.arrays import Array, unit_rows

_FEWEST, _MOST, _TOKENS_PER_WORD = 400, 1500, 600
_COLOURS, _NEAR = 10, 6


class Atlas(NamedTuple):
    chart: dict[str, Any]
    """The words, the most frequent first; their x, y and colour; and a note of the distortion."""
    near: dict[str, list[int]]
    """For every word that was offered, the nearest words of the map."""
    samples: list[str]
    """A typical word of each colour, to start from; the most frequent first."""


def atlas_of(words: Sequence[str], matrix: Array, frequencies: Array) -> Atlas:
    """A map of the most telling among two or more words, each with a row of ``matrix``."""
    size = int(np.clip(frequencies.sum() // _TOKENS_PER_WORD, _FEWEST, _MOST))
    shown = telling_words(words, matrix, frequencies, size)
    units = unit_rows(matrix)
    flat, colours = flatten(units[shown]), families(units[shown], _COLOURS)
    x, y = (flat.points / (np.abs(flat.points).max() or 1)).round(4).T.tolist()
    names = [words[place] for place in shown.tolist()]
    chart = {"words": names, "x": x, "y": y, "colour": colours.tolist(), "note": flat.note()}

    cosines = units @ units[shown].T
    cosines[shown, np.arange(len(shown))] = -np.inf
    count = min(_NEAR, len(shown) - 1)
    near = np.argpartition(-cosines, np.arange(count))[:, :count]
    samples = []
    for colour in np.unique(colours):
        members = np.flatnonzero(colours == colour)
        own, frequent = units[shown[members]], members[: len(members) // 4 + 1]
        samples.append(frequent[np.argmax(own[: len(frequent)] @ own.mean(axis=0))])
    return Atlas(
        chart,
        dict(zip(words, near.tolist(), strict=True)),
        [names[place] for place in sorted(samples)],
    )
