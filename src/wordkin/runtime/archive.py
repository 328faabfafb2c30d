"""wordkin's own file: named arrays and one JSON record, in the safetensors layout.

The safetensors library checks the layout. It can neither write an array that arrives in pieces
nor map one, so those two steps are here. docs/formats.md describes the file.
"""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import xxhash

from wordkin.runtime.arrays import Array, offsets_of
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.outputs import PathLike, atomic_output

FORMAT_VERSION = 1

_DTYPES = {"F64": "<f8", "I64": "<i8", "F32": "<f4", "I32": "<i4", "U32": "<u4", "U8": "|u1"}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}
_MARK = b'{"__metadata__":{"wordkin":'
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

    def strings(self, name: str) -> list[str]:
        """The strings that `string_arrays` stored under ``name``."""
        text = self.arrays[f"{name}.text"].tobytes().decode("utf-8", "surrogatepass")
        return [text[a:b] for a, b in pairwise(self.arrays[f"{name}.offsets"].tolist())]

    @contextmanager
    def interpreting(self) -> Iterator[None]:
        """Blame the file when its parts are missing or do not fit together."""
        try:
            yield
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise WordkinError(f"{self.path} is inconsistent: {error}") from error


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
    header: dict[str, Any] = {"__metadata__": {"wordkin": json.dumps(about, sort_keys=True)}}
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
        header, data_start = _checked_header(path)
        about = json.loads(header.pop("__metadata__")["wordkin"])
    except OSError as error:
        raise WordkinError(f"Cannot read {path}: {error.strerror or error}.") from error
    if about["format"] > FORMAT_VERSION:
        raise WordkinError(
            f"{path} is in format {about['format']}, newer than the format {FORMAT_VERSION} "
            "that this wordkin reads. Upgrade wordkin to open it."
        )
    if kind not in (None, about["kind"]):
        raise WordkinError(f"{path} holds {about['kind']}, but {kind} are needed here.")
    data = np.asarray(np.memmap(path, np.uint8, "c", data_start))
    archive = Archive(path, about["kind"], about["record"], {})
    with archive.interpreting():
        for name, entry in header.items():
            content = data[slice(*entry["data_offsets"])]
            archive.arrays[name] = content.view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
    return archive


def _checked_header(path: Path) -> tuple[dict[str, Any], int]:
    damaged = f"{path} is cut short or damaged. Copy it or make it again."
    with path.open("rb") as file:
        head = file.read(64)
        if not is_archive(head):
            raise WordkinError(f"{path} is not a file that wordkin saved.")
        try:
            safetensors.safe_open(path, "np")
        except safetensors.SafetensorError as error:
            raise WordkinError(damaged) from error
        # Read rather than mapped, so that the check does not make the file resident.
        file.seek(0)
        checksum, left = xxhash.xxh3_64(), path.stat().st_size - _CHECKSUM_BYTES
        while piece := file.read(min(left, 1 << 18)):
            checksum.update(piece)
            left -= len(piece)
        if file.read() != checksum.digest():
            raise WordkinError(damaged)
        length = int.from_bytes(head[:8], "little")
        file.seek(8)
        return json.loads(file.read(length)), 8 + length
