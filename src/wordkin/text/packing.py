"""Writing files for other tools, compressed if their names say so."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from wordkin.runtime.checks import check_choice
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.runtime.outputs import PathLike, atomic_output, check_output
from wordkin.runtime.progress import track
from wordkin.text.sources import streams

_zstd: Any = streams.zstd  # type: ignore[attr-defined]
# Numbers hardly repeat, so higher levels take many times as long to save little.
_COMPRESSORS: dict[str, Callable[[Any], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=1, mtime=0),
    ".bz2": bz2.compress,
    ".xz": partial(lzma.compress, preset=0),
    ".zst": partial(_zstd.compress, options={_zstd.CompressionParameter.checksum_flag: 1}),
}


def is_packed(path: PathLike) -> bool:
    """Whether a file's name asks for compression."""
    return Path(path).suffix.lower() in _COMPRESSORS


def chosen_format(
    path: PathLike, format: str | None, formats: Collection[str], of_suffix: Mapping[str, str]
) -> str:
    """``format`` if it is one of ``formats``; by default, the one that the file's name implies."""
    check_output(path)
    if format is not None:
        return check_choice("format", format, formats)
    suffix = Path(Path(path).stem if is_packed(path) else path).suffix.lower()
    if suffix not in of_suffix:
        raise WordkinError(
            f"The name {path} does not say which format to write. "
            f"Give format (--format): one of {', '.join(formats)}."
        )
    return of_suffix[suffix]


def write_packed(
    path: PathLike,
    head: bytes,
    render: Callable[[Any], Any],
    parts: Sequence[Any],
    threads: int | None,
) -> None:
    """Write ``head``, then the bytes that ``render`` makes of each part, atomically.

    All four compressed formats allow one stream after another, so each thread packs its own.
    """
    pack = _COMPRESSORS.get(Path(path).suffix.lower(), lambda data: data)
    with atomic_output(path) as file, Threads(threads) as pool:
        if head:
            file.write(pack(head))
        pieces = pool.map(lambda part: pack(render(part)), parts)
        file.writelines(track(pieces, "Writing", len(parts)))


def utf8(word: str) -> bytes:
    """A word as other tools need it."""
    try:
        return word.encode()
    except UnicodeEncodeError as error:
        raise WordkinError(
            f"The word {word!r:.60} holds a lone surrogate, which UTF-8 cannot. "
            "Remove it, or use save, whose file keeps any string."
        ) from error
