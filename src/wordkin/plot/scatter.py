"""Points with labels that do not overlap."""

import io
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.plot.figures import INK, MUTED, PALETTE, Labels, as_labels, get_axes
from wordkin.runtime.display import clipped
from wordkin.runtime.errors import WordkinError, needs_extra, warn

with needs_extra("plot"):
    import textalloc

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# No page holds more labels than this at a size that can be read.
MOST_LABELS = 500
_SIZES = (10, 8.5, 7)
# In points: a label farther than this from its dot is tied to it by a line.
_ADJACENT = 7


def labelled_scatter(
    points: Any,
    labels: Iterable[object],
    ax: "Axes | None" = None,
    *,
    colours: Sequence[str] | None = None,
    bold: Sequence[bool] | None = None,
) -> "Axes":
    """Dots at exactly ``points`` (n, 2), each with its label in the nearest free place.

    Earlier labels choose first, and the type shrinks until all fit. Set titles on ``ax`` before
    this call, since the labels are placed for the room that the axes then have.
    """
    from matplotlib.lines import Line2D

    points, words = np.asarray(points, np.float64), as_labels(clipped(one, 40) for one in labels)
    count = len(words.texts)
    if points.shape != (count, 2) or not np.isfinite(points).all():
        raise WordkinError(
            f"Give two finite coordinates for each of the {count} labels; got shape {points.shape}."
        )
    if not 1 <= count <= MOST_LABELS:
        raise WordkinError(f"A picture holds 1 to {MOST_LABELS} labels; got {count}.")
    ax = axes_for(count) if ax is None else ax
    ax.scatter(points[:, 0], points[:, 1], s=22, c=colours or PALETTE[0], linewidths=0, zorder=4)
    ax.margins(0.1)
    weights = ["bold" if heavy else "normal" for heavy in bold or [False] * count]
    for size in _SIZES:
        texts, lines = _place(ax, points, words, size, weights)
        if None not in texts or size == _SIZES[-1]:
            break
        for text in filter(None, texts):
            text.remove()
    if left_out := [word for word, text in zip(words.texts, texts, strict=True) if text is None]:
        warn(
            f"{len(left_out)} labels, such as {left_out[0]!r}, found no free place and were left "
            "out. Plot fewer words, or pass larger axes."
        )
    for x, y, _ in filter(None, lines):
        ends = ax.transData.transform(np.column_stack([x, y]))
        if np.linalg.norm(ends[1] - ends[0]) * 72 / ax.figure.dpi > _ADJACENT:
            # Unlike plot, this leaves the limits that the labels were placed in.
            ax.add_artist(Line2D(x, y, color=MUTED, linewidth=0.5, alpha=0.7, zorder=1))
    return ax


def axes_for(count: int) -> "Axes":
    """The axes of a new figure with room for this many labels."""
    scale = max(1.0, count / 45) ** 0.4
    return get_axes(width=7.5 * scale, height=5.5 * scale)


def _place(
    ax: "Axes", points: Any, words: Labels, size: float, weights: list[str]
) -> tuple[list[Any], list[Any]]:
    """Draw the labels that fit; for each word its text and the ends of its line, or None."""
    point = ax.figure.dpi / 72 / ax.bbox.width  # textalloc measures in widths of the axes
    with redirect_stdout(io.StringIO()):  # textalloc prints when nothing fits
        _, lines, texts, _ = textalloc.allocate(
            ax,
            *points.T,
            words.texts,
            x_scatter=points[:, 0],
            y_scatter=points[:, 1],
            textsize=size,
            fontweight=weights,
            textcolor=INK,
            margin=2 * point,
            min_distance=3.5 * point,
            max_distance=0.25,
            nbr_candidates=1200,
            draw_lines=False,
            draw_all=False,
            va="bottom",
            bbox={"facecolor": ax.get_facecolor(), "linewidth": 0, "pad": 0},  # hides others' lines
            **words.style,
        )
    return texts, lines
