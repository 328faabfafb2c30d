"""A corpus as token ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from wordkin.runtime.arrays import Array, offsets_of
from wordkin.runtime.blocks import Held
from wordkin.runtime.display import Summarised
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.text.conditions import Where, parse_conditions, passing
from wordkin.text.metadata import Metadata, find_column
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
class Corpus(Summarised):
    """Documents as word ids, made by `wordkin.read`. Its length is the number of documents."""

    words: Sequence[str]
    """Every distinct word, in order of first appearance. An id is an index into this."""
    frequencies: Array
    """How often each word occurs."""
    tokenizer: Tokenizer
    blocks: Sequence[Held[TokenBlock]]
    extents: Sequence[Extent]
    originals: Originals = field(default_factory=Originals)
    facts: dict[str, Any] = field(default_factory=dict)
    """What reading found and chose, for `summary`."""
    inputs: Sequence[str] = ()
    """The absolute paths of the files that were read."""
    rows: Metadata | None = None
    read_as: Array | None = None
    """Each document's number when it was read, if this corpus is a selection from another."""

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
    def block_offsets(self) -> Array:
        """Block i is ``ids[block_offsets[i] : block_offsets[i + 1]]``."""
        return offsets_of([extent.tokens for extent in self.extents])

    @cached_property
    def metadata(self) -> "DataFrame":
        """One row for each document: the other columns of its table, and its ``file``."""
        return (self.rows or Metadata(len(self))).frame

    def tokens(self, document: int) -> list[str]:
        """The tokens of one document."""
        document = self._number(document)
        start, stop = self.offsets[document : document + 2]
        edges, tokens = self.block_offsets, []
        for block in range(
            np.searchsorted(edges, start, "right") - 1, np.searchsorted(edges, stop)
        ):
            ids = self.blocks[block].get().ids[max(start - edges[block], 0) : stop - edges[block]]
            tokens += [self.words[word] for word in ids.tolist()]
        return tokens

    def text(self, document: int) -> str:
        """One document in its own spelling and punctuation; ready tokens are joined by spaces."""
        return next(self._texts(np.array([self._number(document)])))

    def texts(self) -> Iterator[str]:
        """The `text` of every document, in order."""
        return self._texts(np.arange(len(self)))

    def select(self, documents: Any) -> "Corpus":
        """A corpus of some documents: their numbers in any order, a slice, or a boolean mask."""
        from wordkin.text.selection import selected

        try:
            if not isinstance(documents, slice | np.ndarray):
                documents = list(documents)  # NumPy would take a tuple for several axes
            numbers = np.arange(len(self))[documents].ravel()
        except (IndexError, TypeError, ValueError) as error:
            raise WordkinError(
                f"Select by a list of numbers below {len(self):,}, or by one True or False for "
                f"each document; got {documents!r:.60}."
            ) from error
        with Threads() as executor:
            return selected(self, numbers, executor)

    def where(self, tests: Where = (), /, **equal: Any) -> "Corpus":
        """The documents whose `metadata` passes every test.

        A test is a string such as ``"year>=1990"`` (with =, !=, <, <=, > or >=), or a column
        and a value or list of values, as in ``where(author="Austen")`` or ``where({"year":
        [1990, 1991]})``. Columns are named in any letter case.
        """
        return self.select(
            passing(self.metadata, parse_conditions(tests) + parse_conditions(equal))
        )

    def split(self, by: str) -> "dict[Any, Corpus]":
        """A corpus for each value of a column, in order. Empty cells come last, under None."""
        from wordkin.text.selection import selected

        cells = self.metadata[find_column(self.metadata.columns, by)]
        codes, values = cells.factorize(sort=True)
        keys = [*values.tolist(), None]
        codes = np.where(codes < 0, len(values), codes)
        groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        with Threads() as executor:
            return {keys[n]: selected(self, some, executor) for n, some in enumerate(groups)}

    def summary(self) -> dict[str, Any]:
        """The corpus's size, what reading found and chose, and how many documents repeat."""
        sizes = {"documents": len(self), "tokens": self.n_tokens, "distinct_words": len(self.words)}
        return sizes | self.facts | self._findings

    @cached_property
    def _findings(self) -> dict[str, Any]:
        from wordkin.text.selection import repeated

        with Threads() as executor:
            duplicates = int(repeated(self, executor).sum())
        return {"duplicates": duplicates, "tokenizer": self.tokenizer.describe(self.words)}

    def _number(self, document: int) -> int:
        return range(len(self.offsets) - 1)[document]

    def _texts(self, documents: Array) -> Iterator[str]:
        if not self.originals:
            return (" ".join(self.tokens(document)) for document in documents)
        return self.originals.texts(documents if self.read_as is None else self.read_as[documents])

    def _joined(self, name: str) -> Array:
        places = [block.field(name) for block in self.blocks]
        firsts = self.block_offsets
        return np.concatenate([*map(np.add, places, firsts), firsts[-1:]])
