"""Figures of the tables that `wordkin.stability` and `wordkin.trajectory` return."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from wordkin.plot.figures import FAINT, INK, MUTED, PALETTE, as_labels, get_axes
from wordkin.runtime.display import clipped
from wordkin.runtime.errors import WordkinError
from wordkin.text.metadata import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_STEADY = 0.8
_MOST_DESCRIBED, _DESCRIBING_WORDS = 9, 4


def neighbour_intervals(
    table: "DataFrame", word: str | None = None, *, ax: "Axes | None" = None
) -> "Axes":
    """A word's neighbours with their intervals, and how often each stays among the nearest.

    ``table`` is from `wordkin.stability`; name the ``word`` if it has several. A dot is hollow
    if the neighbour stays in fewer than 80% of the resamples.
    """
    rows = _rows_of(table, word, "stability", ["neighbour", "similarity", "low", "high", "in_top"])
    ax = get_axes(ax, width=6.5, height=1.4 + 0.3 * len(rows))
    words = [rows["word"].iloc[0], *rows["neighbour"]]
    (name, *neighbours), style = as_labels(clipped(one, 30) for one in words)
    places, blue = np.arange(len(rows)), PALETTE[0]
    ax.hlines(places, rows["low"], rows["high"], color=blue, linewidth=2, alpha=0.5)
    fills = np.where(rows["in_top"] >= _STEADY, blue, "white").tolist()
    ax.scatter(rows["similarity"], places, s=36, c=fills, edgecolors=blue, zorder=3)
    ax.set_yticks(places, neighbours, **style)
    ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel="cosine, with its 95% interval")
    ax.set_title(f"Neighbours of “{name}”", loc="left", fontsize=11, color=INK, **style)
    ax.grid(axis="x", color=FAINT, linewidth=0.5)
    ax.set_axisbelow(True)
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0)
    shares = ax.secondary_yaxis("right")
    shares.set_yticks(places, [f"{share:.0%}" for share in rows["in_top"]])
    top = table.attrs.get("topn", len(rows))
    shares.set_ylabel(
        f"stays in the top {top}\n(hollow dot: under {_STEADY:.0%})",
        color=MUTED,
        fontsize=9,
        labelpad=8,
    )
    shares.tick_params(length=0, labelsize=9, labelcolor=MUTED)
    shares.spines["right"].set_visible(False)
    return ax


def change_over_time(
    table: "DataFrame", word: str | None = None, *, ax: "Axes | None" = None
) -> "Axes":
    """How like its first self a word is in each group, against words that are as frequent.

    ``table`` is from `wordkin.trajectory`; name the ``word`` if it has several. Under each group
    stand the word's count and neighbours there; past nine groups, under only some of them.
    """
    columns = ["group", "count", "similarity", "typical", "low", "high", "neighbours"]
    rows = _rows_of(table, word, "trajectory", columns)
    places = np.arange(len(rows))
    described = places[:: -(-len(rows) // _MOST_DESCRIBED)]
    ax = get_axes(ax, width=max(6.5, 1 + 1.15 * len(described)), height=4.8)
    some = rows.iloc[described]
    notes = [
        [f"{count:,} use{'s' * (count != 1)}", *near[:_DESCRIBING_WORDS]]
        for count, near in zip(some["count"], some["neighbours"], strict=True)
    ]
    words = [*(clipped(one, 18) for one in chain(some["group"], *notes))]
    (name, *texts), style = as_labels([clipped(rows["word"].iloc[0], 30), *words])
    groups, lines = texts[: len(some)], iter(texts[len(some) :])

    (line,) = ax.plot(places, rows["similarity"], "o-", color=PALETTE[1], linewidth=2, zorder=3)
    (median,) = ax.plot(places, rows["typical"], color=MUTED, linestyle="--", linewidth=1)
    band = ax.fill_between(places, rows["low"], rows["high"], color=FAINT, alpha=0.6, linewidth=0)
    ax.set_xticks(described, groups, fontweight="bold", **style)
    for place, note in zip(described, notes, strict=True):
        ax.annotate(
            "\n".join(next(lines) for _ in note),
            (place, 0),
            (0, -22),
            ("data", "axes fraction"),
            "offset points",
            ha="center",
            va="top",
            fontsize=8.5,
            linespacing=1.4,
            color=MUTED,
            **style,
        )
    ax.set(xlim=(-0.5, len(rows) - 0.5), ylabel="cosine with its first vector")
    ax.set_title(f"How “{name}” moves", loc="left", fontsize=11, color=INK, **style)
    names = ["this word", "equally frequent words: median, and 5% to 95%"]
    ax.legend([line, (band, median)], names, frameon=False, fontsize=9)
    return ax


def _rows_of(
    table: "DataFrame", word: str | None, maker: str, columns: Sequence[str]
) -> "DataFrame":
    if not {"word", *columns} <= set(getattr(table, "columns", ())) or not len(table):
        raise WordkinError(f"This figure needs the table that wordkin.{maker} returns, with rows.")
    words = table["word"].unique().tolist()
    if word is None and len(words) == 1:
        return table
    if word not in words:
        raise WordkinError(f"word must be one of the table's words, {listed(words)}; got {word!r}.")
    return table[table["word"] == word]
