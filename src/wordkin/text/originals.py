"""Giving back a document's own text, from its file or from a spool."""

import os
import tempfile
import threading
import weakref
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array
from wordkin.runtime.errors import WordkinError
from wordkin.text.batch import Batch, Origin

_SPOOL_IN_MEMORY = 16 << 20

_seeking = threading.Lock()


class Stretch(NamedTuple):
    """A batch's text: its place in a plain file, or else its bytes, or their place in the spool."""

    text: Origin | bytes | int
    offsets: Array
    continued: bool

    @classmethod
    def of(cls, batch: Batch) -> "Stretch":
        origin = batch.origin
        text = origin if origin and origin.stamp else batch.data.tobytes()
        return cls(text, batch.offsets, batch.continued)


class Originals:
    """The text of the batches that were read, by the documents' numbers."""

    def __init__(self) -> None:
        self._stretches: list[Stretch] = []
        self._firsts: list[int] = []  # the document to which each stretch's first piece belongs
        self._documents = 0
        self._spool = _Spool()

    def __len__(self) -> int:
        return self._documents

    def add(self, stretch: Stretch) -> None:
        if isinstance(stretch.text, bytes):
            stretch = stretch._replace(text=self._spool.add(stretch.text))
        self._stretches.append(stretch)
        self._firsts.append(self._documents - stretch.continued)
        self._documents += len(stretch.offsets) - 1 - stretch.continued

    def texts(self, documents: Array) -> Iterator[str]:
        """Some documents, without white space around them. Neighbours are read together."""
        edges = [0, *(np.flatnonzero(np.diff(documents) != 1) + 1).tolist(), len(documents)]
        for begin, end in pairwise(edges) if len(documents) else ():
            start, stop = int(documents[begin]), int(documents[end - 1]) + 1
            number = bisect_right(self._firsts, start) - 1
            while self._firsts[number] == start and self._stretches[number].continued:
                number -= 1
            pieces: list[bytes] = []
            while number < len(self._firsts) and (first := self._firsts[number]) < stop:
                stretch = self._stretches[number]
                offsets = stretch.offsets[max(start - first, 0) : stop - first + 1]
                data = self._read(stretch, int(offsets[0]), int(offsets[-1]))
                for place, (left, right) in enumerate(pairwise((offsets - offsets[0]).tolist())):
                    if pieces and (place or not stretch.continued):
                        yield b"".join(pieces).decode().strip()
                        pieces = []
                    pieces.append(data[left:right])
                number += 1
            yield b"".join(pieces).decode().strip()

    def _read(self, stretch: Stretch, start: int, stop: int) -> bytes:
        if isinstance(stretch.text, int):
            return self._spool.read(stretch.text + start, stop - start)
        assert isinstance(stretch.text, Origin)
        name, first, stamp = stretch.text
        path = Path(name)
        try:
            status = path.stat()
            if (status.st_size, status.st_mtime_ns) == stamp:
                with path.open("rb", buffering=0) as file:
                    file.seek(first + start)
                    return file.read(stop - start)
        except OSError as error:
            raise WordkinError(
                f"The text is in {path}, which can no longer be read: {error.strerror}."
            ) from error
        raise WordkinError(f"{path} has changed since it was read. Read it again.")


class _Spool:
    """Bytes kept in memory while they are few, and after that in a file with no name."""

    def __init__(self) -> None:
        self._head = bytearray()
        self._file: IO[bytes] | None = None
        self._size = 0

    def __getstate__(self) -> dict[str, object]:
        head = self._head + self.read(len(self._head), self._size - len(self._head))
        return vars(self) | {"_head": head, "_file": None}

    def add(self, data: bytes) -> int:
        """Keep ``data``, and return its place."""
        if self._file is None and self._size + len(data) <= _SPOOL_IN_MEMORY:
            self._head += data
        else:
            try:
                if self._file is None:
                    self._file = tempfile.TemporaryFile()  # noqa: SIM115
                    weakref.finalize(self, _close, self._file)
                self._file.write(data)
                self._file.flush()
            except OSError as error:
                raise WordkinError(
                    f"Cannot keep the text in {tempfile.gettempdir()}: {error.strerror}. "
                    "Set TMPDIR to a folder with room for it."
                ) from error
        self._size += len(data)
        return self._size - len(data)

    def read(self, start: int, size: int) -> bytes:
        if self._file is None or start < len(self._head):
            return bytes(self._head[start : start + size])
        start -= len(self._head)
        if hasattr(os, "pread"):  # forked children share the file's position
            return os.pread(self._file.fileno(), size, start)
        with _seeking:
            self._file.seek(start)
            return self._file.read(size)


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):  # what a full disk kept back is no longer wanted
        file.close()
