"""Where a document's tokens stand in its own text."""

import sys
import unicodedata
from collections.abc import Sequence

import numpy as np

from wordkin.runtime.arrays import Array, code_points, offsets_of, slices
from wordkin.runtime.kernels import kernel, kernel_helper
from wordkin.text.tokenizer import Tokenizer

# Text is folded to one 16-bit code for each character, so that a place is the same in both.
_IGNORED, _UNSEEN, _SPACE, _UNDERSCORE = 0, 0xFFFF, ord(" "), ord("_")
_PIECE = 1 << 18


class Locator:
    """Finds tokens of one vocabulary, whatever the tokenizer did to their case and accents."""

    def __init__(self, words: Sequence[str]) -> None:
        self._codes = np.full(sys.maxunicode + 1, _UNSEEN, np.uint16)
        self._letters = np.zeros(_UNSEEN, bool)
        codes, edges = self._folded("".join(words)), offsets_of(list(map(len, words)))
        kept = codes != _IGNORED
        self._words = codes[kept], offsets_of(kept)[edges]

    def spans(self, text: str, ids: Array, wanted: Array) -> Array | None:
        """(wanted, 2): where some tokens start and end, if that can be told.

        ``ids`` is the whole document, and ``wanted`` has rising places in it.
        """
        codes, spans = self._folded(text), np.empty((len(wanted), 2), np.int64)
        # Whole words first, or a word that the tokenizer dropped could stand in for one that it
        # contains; then stems; then any pieces.
        for edges in (2, 1, 0):
            walk = _walk.sized(5 * len(codes))
            if walk(codes, self._letters, *self._words, ids, edges, wanted, spans):
                return spans
        # Lemmas still stand one for each word.
        for inside in (codes != _SPACE, self._letters[codes] | (codes == _IGNORED)):
            runs = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2)
            if len(runs) == len(ids):
                return runs[wanted]
        return None

    def _folded(self, text: str) -> Array:
        codes = np.empty(len(text), np.uint16)
        for piece in slices(len(text), _PIECE):
            points = code_points(text[piece])
            codes[piece] = self._codes.take(points)
            if (unseen := codes[piece] == _UNSEEN).any():
                for point in np.unique(points[unseen]).tolist():
                    plain = _plain(chr(point))
                    code = (ord(plain) % _UNSEEN or 1) if plain else _IGNORED
                    self._codes[point] = code
                    self._letters[code] |= plain.isalnum()
                codes[piece] = self._codes.take(points)
        return codes


def _plain(character: str) -> str:
    """What no tokenizer changes in a character: one character, or none."""
    if character.isspace():
        return " "
    spelled = Tokenizer().spelling(character).casefold()
    parts = [c for c in unicodedata.normalize("NFD", spelled) if unicodedata.category(c)[0] != "M"]
    return "".join(parts) if len(parts) < 2 else spelled[0]  # a Hangul syllable stays whole


@kernel
def _walk(
    text: Array,
    letters: Array,
    words: Array,
    offsets: Array,
    ids: Array,
    edges: int,
    wanted: Array,
    spans: Array,
) -> bool:
    """Find every token after the one before, with its first ``edges`` ends at ends of words."""
    end, found = 0, 0
    for place in range(len(ids)):
        first, last = offsets[ids[place]], offsets[ids[place] + 1]
        start, end = end - 1, -1
        while end < 0:
            start += 1
            if start > len(text):
                return False
            if edges < 1 or not _within_word(text, letters, start):
                end = _match(text, letters, start, words, first, last)
                if edges > 1 and _within_word(text, letters, end):
                    end = -1
        if found < len(wanted) and wanted[found] == place:
            spans[found, 0], spans[found, 1] = start, end
            found += 1
    return True


@kernel_helper
def _within_word(text: Array, letters: Array, at: int) -> bool:
    return bool(0 < at < len(text) and letters[text[at - 1]] and letters[text[at]])


@kernel_helper
def _match(text: Array, letters: Array, at: int, words: Array, first: int, last: int) -> int:
    """Where ``words[first:last]`` ends if it starts at ``at``, or -1."""
    for place in range(first, last):
        code = words[place]
        if at == len(text):
            return -1
        is_joint = code in (_UNDERSCORE, _SPACE) and first < place < last - 1
        if is_joint and letters[words[place + 1]] and not letters[text[at]]:  # of a merged phrase
            while at < len(text) and not letters[text[at]]:
                at += 1
        elif text[at] == code:
            at += 1
        else:
            return -1
        while at < len(text) and text[at] == _IGNORED:
            at += 1
    return at
