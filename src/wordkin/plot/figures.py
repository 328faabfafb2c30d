"""What every wordkin figure stands on: its look, its axes, its labels and its file.

The look is set on each axes, so matplotlib's global settings stay as the user has them. Import
this module before matplotlib, and a missing ``plot`` extra names its install command.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from wordkin.runtime.display import printable
from wordkin.runtime.errors import WordkinError, needs_extra, warn
from wordkin.runtime.outputs import PathLike, atomic_output, check_output

with needs_extra("plot"):
    from matplotlib import font_manager, pyplot, rc_context, rcParams
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
INK, MUTED, FAINT = "#222222", "#6b6b6b", "#d9d9d9"
SHADES = "Blues"

# Without a date, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_DPI = 150
# matplotlib ships this font, which draws a placeholder for every character.
_PLACEHOLDER_FONT = "Last Resort High-Efficiency"


class Labels(NamedTuple):
    """Users' words, ready to draw: ``ax.text(x, y, labels.texts[i], **labels.style)``."""

    texts: list[str]
    style: dict[str, Any]


def new_figure(width: float = 7.0, height: float = 5.0) -> Figure:
    """An empty figure of this many inches, which notebooks and ``pyplot.show`` display."""
    return pyplot.figure(figsize=(width, height), layout="constrained", facecolor="white")


def get_axes(ax: Axes | None = None, *, width: float = 7.0, height: float = 5.0) -> Axes:
    """The caller's axes as they are, or those of a new figure in the house style."""
    return styled(new_figure(width, height).add_subplot()) if ax is None else ax


def styled(ax: Axes) -> Axes:
    """Give these axes the house style."""
    ax.set_facecolor("white")
    ax.set_prop_cycle(color=PALETTE)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(which="both", color=MUTED, labelcolor=INK, labelsize=9)
    for text in (ax.title, ax.xaxis.label, ax.yaxis.label):
        text.set_color(INK)
    return ax


def as_labels(words: Iterable[object]) -> Labels:
    """Words as text that is never read as maths or TeX, in fonts that have its characters.

    Pass all of a figure's words at once: characters that no installed font has give one warning.
    """
    texts = [printable(str(word)) for word in words]
    missing = set("".join(texts)) - _characters(
        font_manager.findfont(font_manager.FontProperties())
    )
    families = list(rcParams["font.family"])
    for family, path in _installed_fonts() if missing else ():
        if found := missing & _characters(path):
            families.append(family)
            missing -= found
        if not missing:
            break
    if missing:
        families.append(_PLACEHOLDER_FONT)
        example = next(text for text in texts if missing.intersection(text))
        warn(
            f"No installed font has the characters of {example!r}, so the figure shows boxes. "
            "Install the Noto font for that script (on Debian or Ubuntu: apt install "
            "fonts-noto-core fonts-noto-cjk) and draw it again."
        )
    return Labels(texts, {"parse_math": False, "usetex": False, "fontfamily": families})


def check_picture(path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    """Refuse, before the long work, a picture that could not be saved or that is an input."""
    if _format_of(path) not in _METADATA:
        raise WordkinError(f"Cannot save a picture as {path}: end its name in .png, .svg or .pdf.")
    return check_output(path, inputs)


def save_picture(drawing: Axes | Figure | Mapping[str, Axes], path: PathLike) -> None:
    """Write the whole figure atomically, in the format of the name's suffix, and close it."""
    if isinstance(drawing, Mapping) and drawing:
        drawing = next(iter(drawing.values()))
    if not isinstance(drawing, Axes | Figure):
        raise WordkinError(f"save_picture takes a figure or its axes first; got {drawing!r:.60}.")
    figure, kind = drawing.get_figure(root=True), _format_of(path)
    assert figure is not None
    with atomic_output(check_picture(path)) as file, rc_context({"svg.hashsalt": "wordkin"}):
        figure.savefig(file, format=kind, dpi=_DPI, metadata=_METADATA[kind])
    pyplot.close(figure)


def _format_of(path: PathLike) -> str:
    return Path(path).suffix.lower().removeprefix(".")


@functools.lru_cache(maxsize=8)
def _characters(font: Any) -> frozenset[str]:
    return frozenset(map(chr, font_manager.get_font(font).get_charmap()))


def _installed_fonts() -> Iterator[tuple[str, Any]]:
    """Each family with an upright face, and that face; sans-serif families come first."""
    manager = font_manager.fontManager
    # matplotlib lists the system's fonts only once, and would miss one installed since.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # a bitmap or damaged font
            manager.addfont(path)
    names = {font.name for font in manager.ttflist if font.style == "normal" and font.weight == 400}
    # The fonts for mathematics put their symbols at other characters' places.
    usable = (name for name in names - {_PLACEHOLDER_FONT} if not name.startswith(("cm", "STIX")))
    for name in sorted(usable, key=lambda name: ("Sans" not in name, len(name), name)):
        yield name, manager.findfont(font_manager.FontProperties(family=[name]))
