"""What sources hand over: parts that give batches of documents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from wordkin.runtime.arrays import Bytes, offsets_of
from wordkin.runtime.errors import WordkinError

# Large enough that a batch's vocabulary is small beside its text, small enough to stay in cache.
BATCH_BYTES = 4 << 20


class Origin(NamedTuple):
    """Where a batch's bytes stand in a file, once that is decompressed."""

    path: str
    start: int
    stamp: tuple[int, int] | None = None
    """The file's size and time of change, if the bytes can be read from it again."""


class Notes(NamedTuple):
    """What a source knows of the documents that start in a batch, or in it and the next few."""

    units: tuple[str, ...] = ()
    files: Sequence[tuple[str, int]] = ()
    """The name of each file, and how many documents it gave."""
    column: str | None = None
    empty_cells: int = 0
    rows: Any = None
    """The other columns, as an Arrow table or a pandas frame."""


@dataclass(frozen=True)
class Batch:
    """Consecutive documents as UTF-8: document i is ``data[offsets[i] : offsets[i + 1]]``.

    ``offsets`` starts at 0. A long document may be cut between tokens, and the next batch is
    then ``continued``: its first document is the rest of that one.
    """

    data: Bytes
    offsets: NDArray[np.int64]
    continued: bool = False
    origin: Origin | None = None
    notes: Notes = field(default_factory=Notes)
    padded: bool = False
    """Whether the documents come with the line ends and blank lines of a text file."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        encoded = [text.encode("utf-8", "replace") for text in texts]
        data = np.frombuffer(b"".join(encoded), np.uint8)
        return cls(data, offsets_of(list(map(len, encoded))))

    def texts(self) -> list[str]:
        """The documents, or an error that names the place of a byte that is not UTF-8."""
        data = self.data.tobytes()
        try:
            texts = [data[start:end].decode() for start, end in pairwise(self.offsets.tolist())]
        except UnicodeDecodeError:
            decoded(data, self.origin or Origin("The text", 0))
            raise
        return [unix_line_ends(text.strip()) for text in texts] if self.padded else texts


@dataclass(frozen=True)
class TokenBatch:
    """Consecutive documents that are already lists of tokens."""

    documents: Sequence[Sequence[str]]
    notes: Notes = field(default_factory=Notes)

    def texts(self) -> list[str]:
        """The documents, with a space between tokens."""
        check_tokens(chain.from_iterable(self.documents))
        return [" ".join(tokens) for tokens in self.documents]


class Part(Protocol):
    """A stretch of a source. A part of a file can be sent to another machine and read there."""

    @property
    def size(self) -> int | None:
        """About how many bytes of text it holds, if that is known."""

    def batches(self) -> Iterator[Batch | TokenBatch]: ...


def check_tokens(tokens: Iterable[object]) -> None:
    for token in tokens:
        if not isinstance(token, str):
            raise WordkinError(
                f"Tokens must be strings; got {token!r:.60}, a {type(token).__name__}. "
                "Give each document as one flat list, and convert ids with str()."
            )


def unix_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decoded(data: bytes, origin: Origin) -> str:
    """UTF-8 bytes from ``origin`` as text."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise undecodable(error, origin) from error


def undecodable(error: UnicodeDecodeError, origin: Origin) -> WordkinError:
    """The error for bytes from ``origin`` that are not in the encoding that they were read in."""
    before = error.object[max(error.start - 30, 0) : error.start].decode(error.encoding, "ignore")
    likely = "utf-16" if error.object[:2] in (b"\xff\xfe", b"\xfe\xff") else "cp1252"
    return WordkinError(
        f"{origin.path} is not {error.encoding.upper()} at byte {origin.start + error.start:,}"
        f"{f', after {before!r}' if before else ''}. "
        f'Give its encoding, for example encoding="{likely}" (--encoding {likely}).'
    )
