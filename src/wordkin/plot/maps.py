"""`word_map`: words on a plane, with a note of how much that distorts."""

import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

from wordkin.plot.figures import FAINT, MUTED, PALETTE
from wordkin.plot.layout import Method, families, flatten, telling_words
from wordkin.plot.scatter import MOST_LABELS, axes_for, labelled_scatter
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError
from wordkin.vectors.vectors import Vectors

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_OVERVIEW_WORDS, _LONE_NEIGHBOURS = 80, 15
_NOTE_CHARACTERS_PER_INCH = 16
_COLOURS = (*PALETTE[:-1], MUTED)


def word_map(
    vectors: Vectors,
    words: str | Iterable[str] | None = None,
    *,
    topn: int | None = None,
    method: Method | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """A labelled map on which similar words lie close together.

    Args:
        words: The words to show; by default, 80 frequent ones, coloured by similarity.
        topn: Also show so many neighbours of each word, in its colour. By default a single word
            has 15, and several have none.
        method: "pca" keeps distances as well as a projection can, and "tsne" keeps neighbours
            together. By default it is "pca" for up to 20 words.
    """
    if not isinstance(vectors, Vectors):
        raise WordkinError("word_map takes Vectors. Make them with wordkin.train or wordkin.load.")
    if words is None:
        asked = telling_words(vectors.words, vectors.matrix, vectors.frequencies, _OVERVIEW_WORDS)
        rows = asked.tolist()
    else:
        rows = list(dict.fromkeys(map(vectors.row, [words] if isinstance(words, str) else words)))
    if topn is None:
        topn = _LONE_NEIGHBOURS if len(rows) == 1 else 0
    topn = check_integer("topn", topn, least=0, most=MOST_LABELS)
    _check_size(len(rows), least=1)
    owners = {row: owner for owner, row in enumerate(rows)}
    if topn:
        lists = vectors.most_similar_batch([vectors.words[row] for row in rows], topn=topn)
        found = [(-cosine, owner, w) for owner, some in enumerate(lists) for w, cosine in some]
        for _, owner, word in sorted(found):
            owners.setdefault(vectors.index[word], owner)
    _check_size(len(owners), least=2)
    shown = list(owners)
    if zeros := [vectors.words[row] for row in shown if not vectors.scales[row]]:
        raise WordkinError(f"The vector of {zeros[0]!r} is zero, so it has no place. Leave it out.")

    flat = flatten(vectors.matrix[shown], method)
    kinds = list(owners.values()) if topn else [0] * len(shown)
    if words is None and not topn:
        kinds = families(vectors.matrix[shown], len(_COLOURS)).tolist()
    if ax is None:
        ax = axes_for(len(shown))
        ax.spines[:].set(visible=True, color=FAINT)
    ax.set(xticks=[], yticks=[])
    ax.set_aspect("equal", adjustable="datalim")
    width = int(_NOTE_CHARACTERS_PER_INCH * ax.bbox.width / ax.figure.dpi)
    lines = [textwrap.fill(sentence, max(width, 20)) for sentence in flat.note()]
    ax.set_xlabel("\n".join(lines), color=MUTED, fontsize=8, loc="left")
    return labelled_scatter(
        flat.points,
        [vectors.words[row] for row in shown],
        ax,
        colours=[_COLOURS[kind % len(_COLOURS)] for kind in kinds],
        bold=[topn > 0 and place < len(rows) for place in range(len(shown))],
    )


def _check_size(count: int, *, least: int) -> None:
    if not least <= count <= MOST_LABELS:
        raise WordkinError(
            f"A map shows 2 to {MOST_LABELS} words, neighbours included; got {count:,}. "
            "Change the words or topn."
        )
