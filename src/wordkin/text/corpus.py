"""A corpus as token ids."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from wordkin.runtime.arrays import Array, offsets_of
from wordkin.runtime.blocks import Held
from wordkin.text.originals import Originals
from wordkin.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from pandas import DataFrame


class Extent(NamedTuple):
    """How much a `TokenBlock` holds."""

    tokens: int
    documents: int
    breaks: int


class TokenBlock(NamedTuple):
    """A stretch of the corpus. Tokens before its first start continue the block before it."""

    ids: Array
    """int32 indices into the corpus's words."""
    starts: Array
    """int64 places at which a document starts; an empty document repeats a place."""
    breaks: Array
    """int64 places that no window crosses: the starts, and sentence ends if asked for."""

    def with_extent(self) -> tuple[Self, Extent]:
        return self, Extent(*map(len, self))


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents as word ids, made by `wordkin.read`. Its length is the number of documents."""

    words: Sequence[str]
    """Every distinct word, in order of first appearance. An id is an index into this."""
    frequencies: Array
    """How often each word occurs."""
    tokenizer: Tokenizer
    blocks: Sequence[Held[TokenBlock]]
    extents: Sequence[Extent]
    originals: Originals
    facts: dict[str, Any] = field(default_factory=dict)
    """What reading found and chose, for `summary`."""

    def __len__(self) -> int:
        return sum(extent.documents for extent in self.extents)

    def __repr__(self) -> str:
        return (
            f"<Corpus of {len(self):,} documents, {self.n_tokens:,} tokens, "
            f"{len(self.words):,} words>"
        )

    @property
    def n_tokens(self) -> int:
        return sum(extent.tokens for extent in self.extents)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's id."""
        return {word: place for place, word in enumerate(self.words)}

    @cached_property
    def ids(self) -> Array:
        """The word id of every token, as one array in memory."""
        return np.concatenate([np.empty(0, np.int32), *(block.get().ids for block in self.blocks)])

    @cached_property
    def offsets(self) -> Array:
        """Document i is ``ids[offsets[i] : offsets[i + 1]]``."""
        return self._joined("starts")

    @cached_property
    def breaks(self) -> Array:
        """Like `offsets`, for the stretches that windows stay within."""
        return self._joined("breaks") if self.tokenizer.sentences else self.offsets

    @cached_property
    def metadata(self) -> "DataFrame":
        """One row for each document."""
        import pandas as pd

        return pd.DataFrame(index=pd.RangeIndex(len(self)))

    def tokens(self, document: int) -> list[str]:
        """The tokens of one document."""
        document = range(len(self))[document]
        ids = self.ids[self.offsets[document] : self.offsets[document + 1]]
        return [self.words[word] for word in ids.tolist()]

    def text(self, document: int) -> str:
        """One document in its own spelling and punctuation."""
        original = self.originals.text(range(len(self))[document])
        return " ".join(self.tokens(document)) if original is None else original

    def summary(self) -> dict[str, Any]:
        """The corpus's size, and what reading found and chose."""
        sizes = {"documents": len(self), "tokens": self.n_tokens, "distinct_words": len(self.words)}
        return sizes | self.facts

    def _joined(self, name: str) -> Array:
        firsts = offsets_of([extent.tokens for extent in self.extents])
        places = [getattr(block.get(), name) for block in self.blocks]
        return np.concatenate([*map(np.add, places, firsts), firsts[-1:]])
