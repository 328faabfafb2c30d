"""wordkin's own file: named arrays and one JSON record, in the safetensors layout.

The safetensors library checks the layout. It can neither write an array that arrives in pieces
nor map one, so those two steps are here. docs/formats.md describes the file.
"""

import json
import math
import mmap
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import safetensors
import xxhash

from wordkin.runtime.arrays import Array, characters_of, code_points, offsets_of
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.outputs import PathLike, atomic_output

FORMAT_VERSION = 1

_DTYPES = {"F64": "<f8", "I64": "<i8", "F32": "<f4", "I32": "<i4", "U32": "<u4", "U8": "|u1"}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}
_MARK = b'{"__metadata__":{"wordkin":'
_VERSION = re.compile(rb'"\{\\"format\\": (\d+)')
_CHECKSUM_BYTES = 8


class Pieces(NamedTuple):
    """An array that is written without ever being whole in memory."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    pieces: Iterable[Array]


@dataclass(frozen=True)
class Archive:
    """An opened file. Its arrays are mapped, and writing to them never reaches the disk."""

    path: Path
    kind: str
    record: dict[str, Any]
    arrays: dict[str, Array]
    pages: mmap.mmap

    def strings(self, name: str) -> list[str]:
        """The strings that `string_arrays` stored under ``name``."""
        text = self.arrays[f"{name}.text"].tobytes().decode("utf-8", "surrogatepass")
        offsets = self.arrays[f"{name}.offsets"]
        if offsets[0] or offsets[-1] != len(text) or (offsets[1:] < offsets[:-1]).any():
            raise ValueError(f"its {name} do not match their offsets.")
        if "\0" in text:
            return [text[a:b] for a, b in pairwise(offsets.tolist())]
        # Splitting is several times quicker than slicing.
        return characters_of(np.insert(code_points(text), offsets[1:], 0)).split("\0")[:-1]

    def interpreting(self) -> AbstractContextManager[None]:
        """Blame the file when its parts are missing or do not fit together."""
        return _blaming(self.path)


def string_arrays(name: str, strings: Sequence[str]) -> dict[str, Array]:
    """Arrays that hold any strings exactly: their UTF-8, and offsets in code points."""
    text = "".join(strings).encode("utf-8", "surrogatepass")
    return {
        f"{name}.text": np.frombuffer(text, np.uint8),
        f"{name}.offsets": offsets_of(list(map(len, strings))),
    }


def write_archive(
    path: PathLike, kind: str, record: Mapping[str, Any], arrays: Mapping[str, Array | Pieces]
) -> None:
    """Write the file atomically. Equal contents give equal bytes."""
    # Widest elements first, so that every array is aligned when mapped.
    ordered = sorted(arrays.items(), key=lambda item: (-item[1].dtype.itemsize, item[0]))
    about = {"format": FORMAT_VERSION, "kind": kind, "record": record}
    header: dict[str, Any] = {"__metadata__": {"wordkin": _as_json(about)}}
    start = 0
    for name, array in [*ordered, ("checksum", np.empty(_CHECKSUM_BYTES, np.uint8))]:
        end = start + math.prod(array.shape) * array.dtype.itemsize
        code = _CODES[array.dtype.str]
        header[name] = {"dtype": code, "shape": array.shape, "data_offsets": [start, end]}
        start = end
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-(len(text) + 8) % 64)

    def contents() -> Iterator[Any]:
        yield len(text).to_bytes(8, "little") + text
        for _, array in ordered:
            for piece in array.pieces if isinstance(array, Pieces) else [array]:
                yield np.ascontiguousarray(piece, array.dtype).reshape(-1).view(np.uint8)

    checksum = xxhash.xxh3_64()
    with atomic_output(path) as file:
        for content in contents():
            checksum.update(content)
            file.write(content)
        file.write(checksum.digest())


def is_archive(head: bytes) -> bool:
    """Whether a file that starts with these bytes (64 suffice) is wordkin's."""
    return head[8:].startswith(_MARK)


def read_archive(path: PathLike, kind: str | None = None) -> Archive:
    """Open a file after checking that it is whole and, if ``kind`` is given, of that kind."""
    path = Path(path).expanduser()
    try:
        # One handle serves the check and the map, though a save may replace the file meanwhile.
        with path.open("rb") as file:
            start = _check_whole(file, path)
            pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    except OSError as error:
        raise WordkinError(f"Cannot read {path}: {error.strerror or error}.") from error
    contents = np.frombuffer(pages, np.uint8)
    with _blaming(path):
        header, data = json.loads(contents[8:start].tobytes()), contents[start:]
        about = json.loads(header.pop("__metadata__")["wordkin"])
        del header["checksum"]
        archive = Archive(path, str(about["kind"]), dict(about["record"]), {}, pages)
        for name, entry in header.items():
            content = data[slice(*entry["data_offsets"])]
            archive.arrays[name] = content.view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
    if kind not in (None, archive.kind):
        raise WordkinError(f"{path} holds {archive.kind}, but {kind} are needed here.")
    return archive


def _check_whole(file: BinaryIO, path: Path) -> int:
    """Check the version, the layout and the checksum; return where the arrays start."""
    head = file.read(64)
    if not is_archive(head):
        raise WordkinError(f"{path} is not a file that wordkin saved.")
    # The version comes first, because a later one may change everything after it.
    version = _VERSION.match(head, 8 + len(_MARK))
    if version and int(version[1]) > FORMAT_VERSION:
        raise WordkinError(
            f"{path} is in format {int(version[1])}, newer than the format {FORMAT_VERSION} "
            "that this wordkin reads. Upgrade wordkin to open it."
        )
    damaged = f"{path} is cut short or damaged. Copy it or make it again."
    try:
        safetensors.safe_open(path, "np")
    except safetensors.SafetensorError as error:
        raise WordkinError(damaged) from error
    # Read rather than mapped, so that the check does not make the file resident.
    file.seek(0)
    checksum, left = xxhash.xxh3_64(), os.fstat(file.fileno()).st_size - _CHECKSUM_BYTES
    while piece := file.read(min(left, 1 << 18)):
        checksum.update(piece)
        left -= len(piece)
    if not version or file.read() != checksum.digest():
        raise WordkinError(damaged)
    return 8 + int.from_bytes(head[:8], "little")


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        reason = f"it has no {error}." if type(error) is KeyError else error
        raise WordkinError(f"{path} is inconsistent: {reason}") from error


def _as_json(about: dict[str, Any]) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        raise WordkinError(f"Cannot save {value!r:.60}: use strings, numbers, lists and dicts.")

    return json.dumps(about, default=plain)
