"""What sources hand over: parts that give batches of documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from wordkin.runtime.arrays import Bytes, offsets_of
from wordkin.runtime.errors import WordkinError

# Large enough that a batch's vocabulary is small beside its text, small enough to stay in cache.
BATCH_BYTES = 4 << 20


class Origin(NamedTuple):
    """Where a batch's bytes stand in a plain file, and when that file last changed."""

    path: Path
    start: int
    modified_ns: int


@dataclass(frozen=True)
class Batch:
    """Consecutive documents as UTF-8: document i is ``data[offsets[i] : offsets[i + 1]]``.

    ``offsets`` starts at 0. A long document may be cut at white space, and the next batch is
    then ``continued``: its first document is the rest of that one.
    """

    data: Bytes
    offsets: NDArray[np.int64]
    continued: bool = False
    origin: Origin | None = None

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        encoded = [text.encode("utf-8", "replace") for text in texts]
        data = np.frombuffer(b"".join(encoded), np.uint8)
        return cls(data, offsets_of(list(map(len, encoded))))

    def texts(self) -> list[str]:
        """The documents, or an error that names the place of a byte that is not UTF-8."""
        data = self.data.tobytes()
        try:
            data.decode()
        except UnicodeDecodeError as error:
            path, start, _ = self.origin or ("The text", 0, 0)
            raise WordkinError(
                f"{path} is not UTF-8 at byte {start + error.start:,}. Give its encoding."
            ) from error
        return [data[start:end].decode() for start, end in pairwise(self.offsets.tolist())]


@dataclass(frozen=True)
class TokenBatch:
    """Consecutive documents that are already lists of tokens."""

    documents: Sequence[Sequence[str]]


class Part(Protocol):
    """A stretch of a source. A part of a file can be sent to another machine and read there."""

    @property
    def size(self) -> int | None:
        """About how many bytes of text it holds, if that is known."""

    def batches(self) -> Iterator[Batch | TokenBatch]: ...
