"""Plain text as parts: ranges of a large file, a stream, or many small files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import FileIO
from itertools import groupby, pairwise

import numpy as np

from wordkin.runtime.arrays import Array, balanced_slices, offsets_of
from wordkin.text.batch import Batch, Notes, Part, decoded
from wordkin.text.sources.cutting import LONG_RUN, divided, inner_cut
from wordkin.text.sources.layout import SAMPLE_BYTES, document_starts, natural_unit
from wordkin.text.sources.options import SourceOptions
from wordkin.text.sources.streams import Buffer, File, decompressed, reading

_BATCHES_IN_A_PART = 8


def text_parts(files: Iterable[File], options: SourceOptions) -> Iterator[Part]:
    """The parts of some text files, in order."""

    def is_small(file: File) -> bool:
        return file.size is not None and file.size <= options.batch_bytes // 4

    for small, some in groupby(files, is_small):
        run = list(some)
        if small:
            groups = balanced_slices([file.size or 0 for file in run], options.batch_bytes)
            yield from (SmallFiles(run[group], options) for group in groups)
        else:
            for file in run:
                is_plain = file.size and options.is_utf8
                yield from _ranges(file, options) if is_plain else [Text(file, options)]


@dataclass(frozen=True)
class Text:
    """A text file, or the range of its bytes from ``start`` to ``stop``."""

    file: File
    options: SourceOptions
    unit: str | None = None
    start: int = 0
    stop: int = -1
    continued: bool = False

    @property
    def size(self) -> int | None:
        return self.file.size if self.stop < 0 else self.stop - self.start

    def batches(self) -> Iterator[Batch]:
        stamp = self.file.stamp if self.stop >= 0 else None
        with decompressed(self.file) as stream:
            if self.start:
                stream.seek(self.start)
            buffer = Buffer(stream, self.file.path, self.options, self.start, self.stop)
            unit, continued = self.unit or _unit(buffer, self.options), self.continued
            while buffer.data or not buffer.final:
                data = np.frombuffer(buffer.data, np.uint8)
                starts = document_starts(data, [unit])
                cut = len(data) if buffer.final else _cut(buffer.data, starts, self.options)
                if cut and len(starts):
                    offsets = np.concatenate([[0], starts[1:][starts[1:] < cut], [cut]])
                    notes = Notes((unit,), [(self.file.name, len(offsets) - 1 - continued)])
                    origin = buffer.origin._replace(stamp=stamp)
                    batch = Batch(data[:cut], offsets, continued, origin, notes, padded=True)
                    yield from divided(batch, self.options)
                    continued = len(starts) == 1
                buffer.drop(cut)
                buffer.grow()


@dataclass(frozen=True)
class SmallFiles:
    """Whole text files that make one batch together."""

    files: list[File]
    options: SourceOptions

    @property
    def size(self) -> int:
        return sum(file.size or 0 for file in self.files)

    def batches(self) -> Iterator[Batch]:
        texts, units = [], []
        for file in self.files:
            with reading(file.path), FileIO(file.path) as stream:
                buffer = Buffer(stream, file.path, self.options, stop=file.size or -1)
                buffer.fill(self.options.batch_bytes * 4)
            decoded(buffer.data, buffer.origin)  # once they are joined, no error could name it
            units.append(_unit(buffer, self.options))
            texts.append(buffer.data + b"\n")
        data, firsts = np.frombuffer(b"".join(texts), np.uint8), offsets_of(list(map(len, texts)))
        starts = document_starts(data, units, firsts[:-1].tolist())
        if len(starts):
            counts = np.diff(np.searchsorted(starts, firsts)).tolist()
            files = [(file.name, count) for file, count in zip(self.files, counts, strict=True)]
            used = {unit: None for unit, count in zip(units, counts, strict=True) if count}
            offsets = np.concatenate([[0], starts[1:], [len(data)]])
            yield Batch(data, offsets, notes=Notes(tuple(used), files), padded=True)


def _ranges(file: File, options: SourceOptions) -> Iterator[Text]:
    size, step = file.size or 0, _BATCHES_IN_A_PART * options.batch_bytes
    cuts = [(0, False)]
    with decompressed(file) as stream:
        unit = _unit(Buffer(stream, file.path, options, stop=min(size, SAMPLE_BYTES + 3)), options)
        for place in range(step, size - step // 2, step):
            stream.seek(place)
            nearby = stream.read(min(options.batch_bytes, 2 * LONG_RUN))
            starts = document_starts(np.frombuffer(nearby, np.uint8), [unit])
            if cut := _cut(nearby, starts, options):
                cuts.append((place + cut, len(starts) == 1))
    for (start, continued), (stop, _) in pairwise([*cuts, (size, False)]):
        yield Text(file, options, unit, start, stop, continued)


def _cut(data: bytes, starts: Array, options: SourceOptions) -> int:
    """Where a batch may end: before the last document, or else inside the only one, or 0."""
    if len(starts) > 1:
        return int(starts[-1])
    return inner_cut(data) if options.divisible else 0


def _unit(buffer: Buffer, options: SourceOptions) -> str:
    return options.unit or natural_unit(buffer.fill(SAMPLE_BYTES))
