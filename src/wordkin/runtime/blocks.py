"""Where blocks are kept: in memory while they fit, and after that in a scratch file.

A block is a named tuple of arrays and small values.
"""

import mmap
import tempfile
import threading
import weakref
from abc import ABC, abstractmethod
from typing import IO, Any, Generic, NamedTuple, TypeVar

import numpy as np

from wordkin.runtime.arrays import Array
from wordkin.runtime.errors import WordkinError

B = TypeVar("B")

# The bytes of each block that any store holds in memory, by the id of its handle.
_resident: dict[int, int] = {}


class Held(ABC, Generic[B]):
    """A block, wherever it is. It lives as long as this handle does."""

    @abstractmethod
    def get(self) -> B:
        """The block, in this process's memory."""

    def field(self, name: str) -> Any:
        """One field of the block, in memory of its own, without fetching the others."""
        return np.array(getattr(self.get(), name))

    def __reduce__(self) -> tuple[Any, ...]:
        return InMemory, (self.get(),)


class InMemory(Held[B]):
    def __init__(self, block: B) -> None:
        self._block = block

    def get(self) -> B:
        return self._block


class Store:
    """Keeps the blocks of one step, in memory as long as all stores hold under ``allowance``.

    The scratch file has no name, so the system removes it however the process ends, and as
    soon as the last of its blocks is dropped.
    """

    def __init__(self, allowance: float) -> None:
        self._allowance = allowance
        self._lock = threading.Lock()
        self._file: IO[bytes] | None = None
        self._pages: mmap.mmap | None = None

    def hold(self, block: B) -> Held[B]:
        fields: Any = block
        size = sum(field.nbytes for field in fields if isinstance(field, np.ndarray))
        if sum(_resident.copy().values()) + size > self._allowance:
            try:
                return _Spilled(self, type(block), [self._write(field) for field in fields])
            except OSError as error:
                raise WordkinError(
                    f"Cannot write scratch files in {tempfile.gettempdir()}: {error.strerror}. "
                    "Free some space, point TMPDIR at a larger disk, or allow more memory."
                ) from error
        held = InMemory(block)
        _resident[id(held)] = size
        weakref.finalize(held, _resident.pop, id(held))
        return held

    def _write(self, field: Any) -> Any:
        if not isinstance(field, np.ndarray) or not field.size:
            return field
        with self._lock:
            if self._file is None:
                self._file = tempfile.TemporaryFile(prefix="wordkin-", buffering=0)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            start = self._file.seek(-self._file.seek(0, 2) % 64, 2)
            unwritten = np.ascontiguousarray(field).reshape(-1).view(np.uint8)
            while len(unwritten):
                unwritten = unwritten[self._file.write(unwritten.data) :]
        return _Written(start, start + field.nbytes, field.dtype, field.shape)

    def _read(self, field: Any) -> Any:
        if self._file is None or not isinstance(field, _Written):
            return field
        with self._lock:  # one map serves every block, since each map costs a file descriptor
            if self._pages is None or len(self._pages) < field.stop:
                self._pages = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_COPY)
            return _passing(self._pages, field)


class _Written(NamedTuple):
    start: int
    stop: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]


class _Spilled(Held[B]):
    def __init__(self, store: Store, kind: type[B], fields: list[Any]) -> None:
        self._store, self._kind, self._fields = store, kind, fields

    def get(self) -> B:
        return self._kind(*map(self._store._read, self._fields))


class Mapped(Held[B]):
    """A block whose arrays are views of a mapped file, and are resident only while in use."""

    def __init__(self, block: B, pages: mmap.mmap) -> None:
        self._block: Any = block
        self._pages = pages

    def get(self) -> B:
        origin = np.frombuffer(self._pages, np.uint8).ctypes.data

        def passing(field: Any) -> Any:
            start = field.ctypes.data - origin if isinstance(field, np.ndarray) else -1
            if not 0 <= start < len(self._pages) or not field.size:
                return field
            return _passing(
                self._pages, _Written(start, start + field.nbytes, field.dtype, field.shape)
            )

        return type(self._block)(*map(passing, self._block))


def _passing(pages: mmap.mmap, place: _Written) -> Array:
    """A view whose pages stop counting as this process's memory when it is dropped."""
    owner = np.frombuffer(pages, np.uint8, place.stop - place.start, place.start)
    if hasattr(mmap, "MADV_DONTNEED"):
        first = place.start - place.start % mmap.PAGESIZE
        weakref.finalize(owner, pages.madvise, mmap.MADV_DONTNEED, first, place.stop - first)
    return owner.view(place.dtype).reshape(place.shape)


def resolved(value: Any, resolve: Any = lambda held: held.get()) -> Any:
    """``value`` with each handle in it, through plain lists and tuples, replaced by its block."""
    if isinstance(value, Held):
        return resolve(value)
    if type(value) in (list, tuple):
        return type(value)(resolved(item, resolve) for item in value)
    return value
