"""`heat_map`: how often some words stand near one another."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from wordkin.counts.association import Contingency
from wordkin.counts.counts import Counts
from wordkin.plot.figures import INK, SHADES, as_labels, get_axes, styled
from wordkin.runtime.arrays import Array
from wordkin.runtime.checks import check_choice
from wordkin.runtime.display import clipped
from wordkin.runtime.errors import WordkinError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Shading = Literal["count", "ppmi"]

MOST_WORDS = 100
_DEFAULT_WORDS, _MOST_NUMBERED = 15, 20


def heat_map(
    counts: Counts,
    words: str | Iterable[str] | None = None,
    *,
    measure: Shading = "count",
    ax: "Axes | None" = None,
) -> "Axes":
    """Cell (i, j) is shaded by how often word j stands in the window of word i.

    Args:
        words: The rows and columns, in order; by default, the 15 most frequent words.
        measure: "count", or "ppmi", which allows for how frequent the two words are. Its
            margins are those of the whole matrix, as in `wordkin.collocates`.
    """
    from matplotlib.colors import PowerNorm

    if not isinstance(counts, Counts):
        raise WordkinError("heat_map takes Counts. Make them with wordkin.count.")
    check_choice("measure", measure, get_args(Shading))
    if words is None:
        rows = np.argsort(-counts.frequencies, kind="stable")[:_DEFAULT_WORDS].tolist()
    else:
        rows = list(dict.fromkeys(map(counts.row, [words] if isinstance(words, str) else words)))
    if not 2 <= len(rows) <= MOST_WORDS:
        raise WordkinError(f"A heat map shows 2 to {MOST_WORDS} words; got {len(rows):,}.")
    cells = counts.matrix[rows][:, rows].toarray()
    if measure == "ppmi":
        cells = _ppmi(cells, counts, rows)

    side = 2.2 + 0.42 * min(len(rows), _MOST_NUMBERED) + 0.1 * max(len(rows) - _MOST_NUMBERED, 0)
    ax = get_axes(ax, width=side + 1, height=side)
    # A few counts dwarf the rest, so their shades follow the square root.
    norm = PowerNorm(0.5 if measure == "count" else 1, 0, cells.max() or 1)
    image = ax.imshow(cells, cmap=SHADES, norm=norm, interpolation="nearest")
    texts, style = as_labels(clipped(counts.words[row], 24) for row in rows)
    ax.set_yticks(range(len(rows)), texts, **style)
    ax.set_xticks(range(len(rows)), texts, rotation=45, ha="right", rotation_mode="anchor", **style)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    if len(rows) <= _MOST_NUMBERED:
        for i, j in np.argwhere(cells):
            colour = "white" if norm(cells[i, j]) > 0.6 else INK
            ax.text(j, i, _short(cells[i, j]), ha="center", va="center", fontsize=8, color=colour)
    name = "count" if measure == "count" else "PPMI (bits)"
    bar = ax.figure.colorbar(image, ax=ax, shrink=0.6, aspect=25, label=name)
    styled(bar.ax).spines["outline"].set_visible(False)
    size, sides = counts.window.size, counts.window.side
    reach = "in one document" if size is None else f"within {size} word{'s' * (size > 1)}"
    where = "" if sides == "both" else f" to the {sides} of the row’s word"
    ax.set_title(f"Co-occurrence {reach}{where}", loc="left", fontsize=11, color=INK)
    return ax


def _ppmi(cells: Array, counts: Counts, rows: list[int]) -> Array:
    across, down = (counts.matrix.sum(axis, np.float64) for axis in (1, 0))
    i, j = np.nonzero(cells)
    values = np.zeros(cells.shape)
    values[i, j] = Contingency(cells[i, j], across[rows][i], down[rows][j], down.sum()).ppmi()
    return values


def _short(value: float) -> str:
    """A number in at most four characters or so."""
    for unit, size in (("M", 1e6), ("k", 1e3)):
        if value >= size:
            return f"{value / size:.{int(value < 10 * size)}f}{unit}"
    return f"{value:.{int(isinstance(value, float) and value < 100)}f}"
