"""`concordance`: each use of a word, in the text's own spelling and punctuation."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array, offsets_of
from wordkin.runtime.checks import MAX_WINDOW, check_integer
from wordkin.runtime.errors import WordkinError, unknown_word
from wordkin.runtime.executor import Threads
from wordkin.text.corpus import Corpus
from wordkin.text.reading import as_corpus
from wordkin.text.sources import Source
from wordkin.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from pandas import DataFrame

_SPACE = re.compile(r"\s+")
_JOINT = re.compile(r"(?<=[^_])_(?=[^_])")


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
        is ``left + word + right``, with each run of white space as one space.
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
    folding, lines = _Folding(), []
    for document, own in zip(documents.tolist(), np.split(places, firsts)[1:], strict=True):
        text, tokens = _SPACE.sub(" ", corpus.text(document)), corpus.tokens(document)
        spans = _spans(text, tokens, folding)
        if spans is None:  # a tokenizer of the user's has rewritten the words
            text = " ".join(tokens)
            edges = offsets_of([len(token) + 1 for token in tokens])
            spans = np.column_stack([edges[:-1], edges[1:] - 1])
        own = own - corpus.offsets[document]
        for start, stop in np.column_stack([spans[own, 0], spans[own + length - 1, 1]]).tolist():
            left = _whole_words(text[max(start - width - 1, 0) : start][::-1], width)[::-1]
            right = _whole_words(text[stop : stop + width + 1], width)
            lines.append(Line(document, left, text[start:stop], right))
    return lines


def _phrase(corpus: Corpus, typed: str) -> list[int]:
    is_one = not isinstance(typed, str) or corpus.tokenizer.spelling(typed) in corpus.index
    tokens = [] if is_one else corpus.tokenizer(typed)
    return [word_id(corpus, token) for token in (tokens if tokens[1:] else [typed])]


def _stretches(corpus: Corpus, places: Array) -> tuple[Array, Array]:
    """Where the document, or the sentence, of each place starts and ends."""
    following = np.searchsorted(corpus.breaks, places, "right")
    return corpus.breaks[following - 1], corpus.breaks[following]


def _whole_words(text: str, width: int) -> str:
    """At most ``width`` characters from the start, without half a word if that costs little."""
    if len(text) <= width:
        return text
    cut = text.rfind(" ", width // 2)
    return text[: width if cut < 0 else cut]


class _Folding(dict[int, str]):
    """A table for `str.translate` that removes whatever a tokenizer may have changed."""

    def __missing__(self, code: int) -> str:
        spelled = unicodedata.normalize("NFD", Tokenizer().spelling(chr(code)).casefold())
        self[code] = "".join(c for c in spelled if not unicodedata.combining(c))
        return self[code]


def _spans(text: str, tokens: Sequence[str], folding: _Folding) -> Array | None:
    """(tokens, 2): where each token starts and ends in the text, if that can be told."""
    folded, end = text.translate(folding), 0
    edges: list[int] = []
    for token in tokens:
        sought = token.lower() if token.isascii() else token.translate(folding)
        if "_" in sought:  # a merged phrase, perhaps
            pattern = re.compile(r"[\W_]+".join(map(re.escape, _JOINT.split(sought))))
            start, end = found.span() if (found := pattern.search(folded, end)) else (-1, -1)
        else:
            start = folded.find(sought, end)
            end = start + len(sought)
        if start < 0:  # stems and lemmas still stand one for each word
            candidates = ([m.span() for m in re.finditer(p, text)] for p in (r"\S+", r"\w+"))
            return next((np.array(c) for c in candidates if len(c) == len(tokens)), None)
        edges += start, end
    spans = np.array(edges).reshape(-1, 2)
    if text.isascii():
        return spans
    lengths = np.fromiter(map(len, map(folding.__getitem__, map(ord, text))), np.int64, len(text))
    return np.searchsorted(offsets_of(lengths), spans, "right") - 1
