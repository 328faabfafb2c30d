"""Figures for the attention lab."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.attention.probing import Probe
from wordkin.attention.simulation import Simulation
from wordkin.plot.figures import (
    FAINT,
    INK,
    MUTED,
    PALETTE,
    SHADES,
    Labels,
    as_labels,
    get_axes,
    new_figure,
    styled,
)
from wordkin.runtime.arrays import Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The corners stand for two values, and for all the others together.
_CORNERS = np.array([[0.0, 0.0], [1.0, 0.0], [0.5, 0.8]])
_CLOUD_STEPS = 50
_SHOWN_DRAWS, _SHOWN_KEYS = 40, 16
_LONGEST_LABEL = 16


def attention_cloud(simulation: Simulation, *, ax: "Axes | None" = None) -> "Axes":
    """The outputs between two targets' values; a disc's area is the share of draws there.

    With one target, the second corner is the key that takes most from it.
    """
    ax = get_axes(ax, width=4.5, height=4)
    pair = _foremost(simulation, 2)
    weights = simulation.weights[:, pair]
    cells, counts = np.unique(np.rint(weights * _CLOUD_STEPS), axis=0, return_counts=True)
    edges = _CORNERS[: len(pair)] - _CORNERS[2]
    ax.fill(*_CORNERS.T, facecolor="none", edgecolor=FAINT, zorder=0)
    x, y = (_CORNERS[2] + cells / _CLOUD_STEPS @ edges).T
    ax.scatter(x, y, s=700 * counts / len(weights), c=PALETTE[0], alpha=0.6, linewidths=0)
    wanted = _CORNERS[2] + simulation.wanted[pair] @ edges
    ax.plot(*wanted, "+", color=PALETTE[1], markersize=12, markeredgewidth=1.5)
    ax.text(wanted[0], wanted[1] - 0.11, "wanted", ha="center", va="top", color=PALETTE[1], size=9)
    labels = _labels(simulation, pair)
    for corner, name in zip(_CORNERS, labels.texts, strict=False):
        ax.text(corner[0], -0.19, f"v({name})", ha="center", va="top", color=INK, **labels.style)
    ax.text(0.5, 0.85, "other values", ha="center", color=MUTED, fontsize=9)
    ax.set(xlim=(-0.2, 1.2), ylim=(-0.28, 0.95), aspect="equal")
    ax.set_axis_off()
    return ax


def attention_weights(
    simulation: Simulation, *, colorbar: bool = True, ax: "Axes | None" = None
) -> "Axes":
    """A heat map of the first draws' weights: the targets, then the keys that take most."""
    ax = get_axes(ax, width=6, height=3.5)
    shown = _foremost(simulation, _SHOWN_KEYS)
    weights = simulation.weights[:_SHOWN_DRAWS, shown].T
    image = ax.imshow(weights, cmap=SHADES, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    labels = _labels(simulation, shown)
    ax.set_yticks(range(len(shown)), labels.texts, **labels.style)
    ax.set_xlabel("draw")
    if colorbar:
        bar = ax.figure.colorbar(image, ax=ax, ticks=[0, 0.5, 1], label="weight", aspect=30)
        styled(bar.ax).spines["outline"].set_visible(False)
    return ax


def attention_errors(probe: Probe, *, ax: "Axes | None" = None) -> "Axes":
    """The error against β for each number of heads, with a dot at the β that was chosen."""
    ax = get_axes(ax, width=6, height=3.5)
    for colour, (heads, simulation) in zip(PALETTE, probe.simulations.items(), strict=False):
        curve = probe.curve[probe.curve["heads"] == heads]
        ax.plot(curve["beta"], curve["error"], color=colour, label=simulation.label)
        ax.plot(simulation.beta, simulation.error.value, "o", color=colour, clip_on=False)
    ax.axhline(probe.uniform_error, color=MUTED, linestyle=":", label="uniform weights")
    ax.set(xscale="log", xlabel="β", ylabel="squared error", ylim=(0, None))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.legend(frameon=False, fontsize=9, loc="lower left")
    return ax


def attention_overview(
    probe: Probe, simulations: Mapping[str, Simulation] | None = None
) -> "dict[str, Axes]":
    """One figure: each titled simulation's cloud and heat map, above the probe's errors.

    The simulations are the probe's own by default. The axes are named ``"cloud 0"``,
    ``"weights 0"`` and so on, and ``"errors"``.
    """
    if simulations is None:
        simulations = {
            f"{one.label.capitalize()}, β = {one.beta:.3g}": one
            for one in probe.simulations.values()
        }
    columns = range(len(simulations))
    rows: list[Any] = [[f"cloud {i}" for i in columns], [f"weights {i}" for i in columns]]
    figure = new_figure(max(3.4 * len(columns), 7.5), 8.2)
    panels = figure.subplot_mosaic([*rows, ["errors"] * len(columns)], height_ratios=[1, 1.15, 0.9])
    for ax in panels.values():
        styled(ax)
    titles = as_labels(simulations)
    for i, one in enumerate(simulations.values()):
        cloud = attention_cloud(one, ax=panels[f"cloud {i}"])
        cloud.set_title(titles.texts[i], fontsize=11, **titles.style)
        attention_weights(one, colorbar=i == columns[-1], ax=panels[f"weights {i}"])
        if one.keys is probe.keys and len(columns) > 1:
            panels["errors"].set_title(f"Error against β for the keys of column {i + 1}", size=11)
    attention_errors(probe, ax=panels["errors"])
    return panels


def _foremost(simulation: Simulation, count: int) -> Ints:
    """The targets, then the other keys by their mean weight, as far as a picture tells it."""
    taken = np.where(simulation.wanted > 0, 0, simulation.mean.value.round(3))
    return np.lexsort([-taken, -simulation.wanted])[:count]


def _labels(simulation: Simulation, places: Ints) -> Labels:
    # All names go in together, so that every panel's missing characters give the same warning.
    texts, style = as_labels(
        name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"
        for name in simulation.keys.names
    )
    return Labels([texts[place] for place in places], style)
