"""From whatever the user calls a corpus to parts that can be read."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from wordkin.runtime.errors import WordkinError
from wordkin.text.batch import BATCH_BYTES, Batch, Origin, Part, TokenBatch

Source = str | os.PathLike[str] | Iterable[Any]


@dataclass(frozen=True)
class TextFile:
    path: Path

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def batches(self) -> Iterator[Batch]:
        with self.path.open("rb") as file:
            while text := file.read(BATCH_BYTES) + file.readline():
                data = np.frombuffer(text, np.uint8)
                starts = np.flatnonzero(data[:-1] == ord("\n")) + 1
                origin = Origin(self.path, file.tell() - len(text), self.path.stat().st_mtime_ns)
                yield Batch(data, np.concatenate([[0], starts, [len(data)]]), origin=origin)


@dataclass(frozen=True)
class Documents:
    items: Iterator[Any]
    size = None

    def batches(self) -> Iterator[Batch | TokenBatch]:
        while some := list(islice(self.items, 10_000)):
            yield Batch.of(some) if isinstance(some[0], str) else TokenBatch(some)


def plan(source: Source) -> list[Part]:
    """The parts of a source, in order."""
    items = iter([Path(source)] if isinstance(source, str | os.PathLike) else source)
    first = list(islice(items, 1))
    if first and isinstance(first[0], os.PathLike):
        return [TextFile(file) for path in chain(first, items) for file in _files(Path(path))]
    return [Documents(chain(first, items))]


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    found = path.rglob("*") if path.is_dir() else map(Path, glob.glob(str(path)))  # noqa: PTH207
    files = sorted(file for file in found if file.is_file())
    if not files:
        raise WordkinError(f"There is no file at {path}. Check the name.")
    return files
