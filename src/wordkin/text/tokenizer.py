"""The rules that turn text into tokens."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, runtime_checkable

from wordkin.runtime.arrays import Ints
from wordkin.runtime.checks import check_choice
from wordkin.runtime.errors import WordkinError
from wordkin.text.batch import Batch

Segmenter = Callable[[str], Iterable[str]]
Phrase = tuple[str, str, float]
"""Two words, and how strongly they belong together."""

# Stands among a tokenizer's tokens where a sentence ends. No UTF-8 text can hold it.
SENTENCE_END = "\ud800"

# Scripts that put no space between words: each character, with its marks, is a token.
UNSPACED = r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=SA}]&&[\p{L}\p{Nl}]]"

_LETTER = rf"[[\p{{L}}\p{{Nd}}\p{{Nl}}]--{UNSPACED}]"
# This branch says nothing new, but is many times quicker than looking up each letter's script.
_COMMON = r"(?:[a-zA-Z0-9]|[[\u00c0-\u02af\u0370-\u0dff]&&\p{L}])++"
_RUN = rf"(?:{_COMMON}|{_LETTER})(?:{_COMMON}|[\u200c\u200d]*+[{_LETTER}\p{{M}}])*+"
_WORD = rf"{_RUN}(?:(?:'|_+){_RUN})*|{UNSPACED}\p{{M}}*"
# A full stop does not end a sentence after an initial or a title.
_ABBREVIATION = r"\b(?:\p{L}|(?i:mrs?|ms|dr|prof|st|vs))"
_STOP = rf"""(?:(?<!{_ABBREVIATION})\.|[!?…؟।॥])(?=["'”»)\]_*]*(?:\s|$))|[。！？]"""
# Where text that has no spaces can be cut.
_GAP = rf"(?r)(?<={UNSPACED}\p{{M}}*|[,;:/|，、。\-])(?=[\p{{L}}\p{{Nd}}])"

_INVISIBLE = "\u00ad\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff"
_APOSTROPHES = "’‘ʼ"
_REPLACED = re.compile(f"[{_INVISIBLE}{_APOSTROPHES}]")
# Characters that can lengthen the token before them.
_JOINING = rf"[{_LETTER}\p{{M}}\p{{Cn}}\u200c\u200d{_INVISIBLE}{_APOSTROPHES}]+"


@runtime_checkable
class BatchSegmenter(Protocol):
    """A segmenter that can also take many documents at once, from any thread."""

    def __call__(self, text: str) -> Iterable[str]: ...

    def segment_batch(self, batch: Batch) -> tuple[list[str], Ints, Ints]:
        """Some distinct tokens, the batch as indices into them, and each document's offset."""


@dataclass(frozen=True)
class Tokenizer:
    """How a corpus was split. It travels with counts and vectors, and applies to queries.

    ``kind`` is ``"words"``, ``"whitespace"``, ``"pattern"``, or ``"custom"`` for a callable or
    ready tokens.
    """

    kind: Literal["words", "whitespace", "pattern", "custom"] = "words"
    keep_case: bool = False
    pattern: str | None = None
    sentences: bool = False
    segmenter: Segmenter | None = field(default=None, compare=False, repr=False)
    phrases: Sequence[Sequence[Phrase]] = field(default=(), compare=False, repr=False)
    """What each pass of `wordkin.merge_phrases` joined after the text was split."""

    def __post_init__(self) -> None:  # a saved file gives lists
        vars(self)["phrases"] = tuple(tuple(map(tuple, joined)) for joined in self.phrases)

    def __call__(self, text: str) -> list[str]:
        """The tokens of ``text``."""
        tokens = self.split(text)
        return [token for token in tokens if token != SENTENCE_END] if self.sentences else tokens

    def split(self, text: str) -> list[str]:
        """The tokens of ``text``, with `SENTENCE_END` where windows must stop."""
        if not self.sentences:
            return self._tokens(text)
        sentences = _compiled(_STOP).sub(rf"\g<0>{SENTENCE_END}", _clean(text)).split(SENTENCE_END)
        return [token for part in sentences for token in (*self._tokens(part), SENTENCE_END)][:-1]

    def spelling(self, word: str) -> str:
        """A typed word as this tokenizer would have written it."""
        if self.kind in ("whitespace", "custom"):
            return word
        if word.isascii():
            return word if self.keep_case else word.lower()
        return _clean(word) if self.keep_case else _lower(_clean(word))

    def joining_runs(self, characters: str) -> Iterator[tuple[int, int]]:
        """The spans of ``characters``, none of them ASCII, that may affect what stands before."""
        pattern = _JOINING if self.kind == "words" and not self.sentences else r"\S+"
        return (run.span() for run in _compiled(pattern).finditer(characters))

    def settings(self) -> dict[str, Any]:
        """What is saved; ``Tokenizer(**settings)`` restores it. A callable is never saved."""
        left_out = ("segmenter",) if self.phrases else ("segmenter", "phrases")
        return {name: value for name, value in vars(self).items() if name not in left_out}

    def describe(self, words: Iterable[str]) -> str:
        """How a corpus with these words was split, for its summary."""
        if self.segmenter is not None:
            return getattr(self.segmenter, "__name__", type(self.segmenter).__name__)
        if self.kind == "words" and _compiled(UNSPACED).search("".join(words)):
            return "words, and single characters in scripts without spaces"
        return "ready tokens" if self.kind == "custom" else self.kind

    def _tokens(self, text: str) -> list[str]:
        if self.segmenter is not None:
            return _checked_tokens(self.segmenter(text))
        if self.kind in ("whitespace", "custom"):
            return text.split()
        if self.pattern is None:
            found = _compiled(_WORD).findall(_clean(text))
        else:
            matches = _compiled(self.pattern).finditer(self.spelling(text))
            found = [match[0] for match in matches if match[0]]
        return found if self.keep_case else list(map(_lower, found))


def make_tokenizer(
    tokenizer: str | Segmenter = "words",
    *,
    keep_case: bool = False,
    token_pattern: str | None = None,
    sentences: bool = False,
) -> Tokenizer:
    """The `Tokenizer` for `wordkin.read`'s options."""
    if isinstance(tokenizer, Tokenizer):
        return tokenizer
    if token_pattern is not None:
        if tokenizer != "words":
            raise WordkinError("Give either tokenizer or token_pattern, not both.")
        _compiled(token_pattern)
        return Tokenizer("pattern", keep_case, token_pattern, sentences)
    if callable(tokenizer):
        return Tokenizer("custom", True, None, sentences, tokenizer)
    if check_choice("tokenizer", tokenizer, ["words", "whitespace"]) == "whitespace":
        return Tokenizer("whitespace", True, None, sentences)
    return Tokenizer("words", keep_case, None, sentences)


def likely_tokenizer(words: Sequence[str]) -> Tokenizer:
    """How to split text for a vocabulary that does not say how its own was split."""
    sample = words[:: len(words) // 5000 + 1]
    if 2 * sum(bool(re.search(r"\w[-./:@#|+]\w", word)) for word in sample) >= len(sample):
        return Tokenizer("whitespace", keep_case=True)  # codes, such as SKU-123
    return Tokenizer(keep_case=sum(word[:1].isupper() for word in sample) > len(sample) / 100)


def last_boundary(text: str) -> int:
    """The last place in ``text`` that no token spans. If there is none, no token may be so long."""
    if text[-1].isspace() or len(pieces := text.rsplit(None, 1)) == 2:
        return len(text) - (0 if text[-1].isspace() else len(pieces[1]))
    gap = _compiled(_GAP).search(text)
    return gap.start() if gap else len(text)


@functools.cache
def _compiled(pattern: str) -> Any:
    import regex

    try:
        return regex.compile(
            pattern, regex.V1 if pattern in (_WORD, UNSPACED, _GAP, _JOINING) else regex.V0
        )
    except regex.error as error:
        raise WordkinError(f"token_pattern {pattern!r} is not a valid pattern: {error}.") from error


def _clean(text: str) -> str:
    if text.isascii():
        return text
    for character in set(_REPLACED.findall(text)):
        text = text.replace(character, "'" if character in _APOSTROPHES else "")
    return unicodedata.normalize("NFC", text)


def _lower(word: str) -> str:
    if word.isascii():
        return word.lower()
    # Python lowers Turkish İ to i and a combining dot, which no one types.
    return unicodedata.normalize("NFC", word.lower().replace("i\u0307", "i"))


def _checked_tokens(tokens: Iterable[str]) -> list[str]:
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise WordkinError(
            f"A tokenizer must return a list of strings; it returned a {type(tokens).__name__}."
        )
    return list(tokens)
