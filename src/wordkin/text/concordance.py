"""`concordance`: each use of a word, in the text's own spelling and punctuation."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array, offsets_of
from wordkin.runtime.checks import MAX_WINDOW, check_integer
from wordkin.runtime.errors import WordkinError, unknown_word
from wordkin.runtime.executor import Threads
from wordkin.text.corpus import Corpus
from wordkin.text.locating import Locator
from wordkin.text.reading import as_corpus
from wordkin.text.sources import Source

if TYPE_CHECKING:
    from pandas import DataFrame

_SPACE = re.compile(r"\s+")


class Line(NamedTuple):
    """A stretch of a document: ``left + word + right``."""

    document: int
    left: str
    word: str
    right: str


def concordance(
    source: Source | Corpus,
    word: str,
    *,
    near: str | None = None,
    window: int | None = 5,
    width: int = 50,
    limit: int | None = None,
    threads: int | None = None,
    **reading: Any,
) -> "DataFrame":
    """A line of text for each use of a word or phrase, in the corpus's order.

    Args:
        near: Keep only the uses that have this word within ``window`` words of them, or in the
            same document if ``window`` is None.
        width: The most characters to quote on each side.
        limit: The most lines to return, spread evenly over all the uses.

    Returns:
        The columns document, left, word and right, then the document's metadata. The quotation
        is ``left + word + right``, with each run of white space as one space. Documents are
        numbered from 0, among those that ``where`` keeps.
        ``attrs["matches"]`` is the number of uses before ``limit``.
    """
    import pandas as pd

    window = None if window is None else check_integer("window", window, most=MAX_WINDOW)
    width = check_integer("width", width, least=0)
    limit = None if limit is None else check_integer("limit", limit)
    with Threads(threads) as pool:
        corpus = as_corpus(source, pool, **reading)
    phrase = _phrase(corpus, word)
    places = np.flatnonzero(corpus.ids == phrase[0])
    places = places[places + len(phrase) <= _stretches(corpus, places)[1]]
    for step, following in enumerate(phrase[1:], 1):
        places = places[corpus.ids[places + step] == following]
    if near is not None:
        others = np.flatnonzero(corpus.ids == word_id(corpus, near))
        places = places[have_near(corpus, places, others, window, len(phrase))]
    matches = len(places)
    if limit is not None and limit < matches:
        places = places[np.arange(limit) * matches // limit]
    frame = pd.DataFrame(quote(corpus, places, width, len(phrase)), columns=Line._fields)
    frame = frame.astype({"document": np.int64, "left": str, "word": str, "right": str})
    about = corpus.metadata.take(frame["document"].to_numpy()).reset_index(drop=True)
    about = about.rename(columns={name: f"{name}_metadata" for name in Line._fields})
    frame = pd.concat([frame, about], axis=1)
    frame.attrs = {"matches": matches}
    return frame


def word_id(corpus: Corpus, word: str) -> int:
    """The id of a word: as typed, or else as the corpus's tokenizer would spell it."""
    if not isinstance(word, str):
        raise WordkinError(f"A word must be a string; got {word!r:.60}.")
    spelled = word if word in corpus.index else corpus.tokenizer.spelling(word)
    if spelled not in corpus.index:
        tokens = corpus.tokenizer(word)
        advice = f"It is read as {len(tokens)} words; ask about one." if tokens[1:] else ""
        if len(tokens) == 1 and tokens[0] in corpus.index:
            advice = f"The tokenizer reads it as {tokens[0]!r}; ask about that."
        raise unknown_word(spelled, corpus.words, advice)
    return corpus.index[spelled]


def word_ids(corpus: Corpus, words: str | Iterable[str]) -> list[int]:
    """The distinct ids of one word or several."""
    typed: Any = [words] if isinstance(words, str) or not np.iterable(words) else words
    if not (ids := list(dict.fromkeys(word_id(corpus, word) for word in typed))):
        raise WordkinError("words is empty. Give at least one word.")
    return ids


def have_near(
    corpus: Corpus, places: Array, others: Array, window: int | None, length: int = 1
) -> Array:
    """Which runs of ``length`` tokens at ``places`` have one of ``others`` in their window."""
    first, last = _stretches(corpus, places)
    if window is not None:
        first, last = np.maximum(first, places - window), np.minimum(last, places + length + window)
    edges = np.searchsorted(others, [first, places, places + length, last])
    return (edges[1] > edges[0]) | (edges[3] > edges[2])


def quote(corpus: Corpus, places: Array, width: int, length: int = 1) -> list[Line]:
    """The text around the ``length`` tokens at each of ``places``, which are in order."""
    documents, firsts = np.unique(
        np.searchsorted(corpus.offsets, places, "right") - 1, return_index=True
    )
    locator, lines = Locator(corpus.words), []
    for document, own in zip(documents.tolist(), np.split(places, firsts)[1:], strict=True):
        first, last = corpus.offsets[document : document + 2]
        text, ids = corpus.text(document), corpus.ids[first:last]
        wanted, which = np.unique([own - first, own - first + length - 1], return_inverse=True)
        spans = locator.spans(text, ids, wanted)
        if spans is None:  # a tokenizer of the user's has rewritten the words
            tokens = corpus.tokens(document)
            text, edges = " ".join(tokens), offsets_of([len(token) + 1 for token in tokens])
            spans = np.column_stack([edges[wanted], edges[wanted + 1] - 1])
        for start, stop in spans[which.reshape(2, -1).T, [0, 1]].tolist():
            left, right = _beside(text, start, -1, width), _beside(text, stop, 1, width)
            lines.append(Line(document, left, _SPACE.sub(" ", text[start:stop]), right))
    return lines


def _phrase(corpus: Corpus, typed: str) -> list[int]:
    is_one = not isinstance(typed, str) or corpus.tokenizer.spelling(typed) in corpus.index
    tokens = [] if is_one else corpus.tokenizer(typed)
    return [word_id(corpus, token) for token in (tokens if tokens[1:] else [typed])]


def _stretches(corpus: Corpus, places: Array) -> tuple[Array, Array]:
    """Where the document, or the sentence, of each place starts and ends."""
    following = np.searchsorted(corpus.breaks, places, "right")
    return corpus.breaks[following - 1], corpus.breaks[following]


def _beside(text: str, place: int, step: int, width: int) -> str:
    """Up to ``width`` characters to one side, without half a word if that costs little."""
    reach = width + 1
    while True:  # white space may fill any length
        reach *= 2
        raw = text[place : place + reach] if step > 0 else text[max(place - reach, 0) : place]
        side = _SPACE.sub(" ", raw)[::step]
        if len(side) > width:
            cut = side.rfind(" ", width // 2, width + 1)
            return side[: width if cut < 0 else cut][::step]
        if len(raw) < reach:
            return side[::step]
