"""Finding the files that some paths name, and telling what each one is."""

# Paths are strings here: pathlib takes longer over a small file than reading it does.
# ruff: noqa: PTH109, PTH110, PTH111, PTH112, PTH116, PTH118, PTH207

import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator
from io import FileIO
from pathlib import Path
from typing import IO, Any, NamedTuple

from wordkin.runtime.errors import WordkinError
from wordkin.text.sources.options import SourceOptions
from wordkin.text.sources.streams import HEAD_BYTES, File, decompressed, decompressor, reading

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zstd")
FORMAT_OF_SUFFIX = {
    ".txt": "text",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
}
# Most files that are not text hold a zero byte near their start. These need not.
_NOT_TEXT = {
    *(".pdf", ".ps", ".eps", ".rtf", ".doc", ".docx", ".epub", ".xls", ".zip", ".bin", ".pkl"),
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".mp3", ".mp4"),
}


class Found(NamedTuple):
    """The files to read, and the names of those passed over."""

    files: list[File]
    hidden: list[str]
    not_text: list[str]


def as_path(name: str | os.PathLike[str]) -> Path:
    """A name as a path. An empty one is refused, since `Path` takes it for the current folder."""
    if not os.fspath(name):
        raise WordkinError("The name of the input is empty. Give a file, a folder or a glob.")
    return Path(os.path.expanduser(name))


def find_files(items: Iterable[Any], options: SourceOptions) -> Found:
    """Expand paths and binary streams. A file that is named twice is read once."""
    found, seen, here = Found([], [], []), set(), os.getcwd()
    for item in items:
        if not isinstance(item, str | os.PathLike):
            found.files.append(_stream(item, options))
            continue
        for name, outright in _expanded(str(as_path(item)), found.hidden):
            path = os.path.join(here, name)
            if (normal := os.path.normpath(path)) not in seen:
                seen.add(normal)
                file = _examined(path, options)
                if outright or (file.format != "binary" and file.stamp):
                    found.files.append(file)
                else:
                    found.not_text.append(name)
    return found._replace(files=_with_names(found.files))


def _expanded(path: str, hidden: list[str]) -> Iterator[tuple[str, bool]]:
    """Each file, and whether the user named it outright."""
    if os.path.isdir(path):
        yield from ((file, False) for file in _walk(path, hidden, set()))
    elif os.path.exists(path):
        yield path, True
    else:
        for match in _matches(path):
            yield from ((file, False) for file, _ in _expanded(match, hidden))


def _matches(pattern: str) -> list[str]:
    may_be_a_name = len(pattern) < 4096 and not re.search("[\n\0]", pattern)
    matches = glob.glob(pattern, recursive=True) if may_be_a_name else []
    if paths := sorted(filter(os.path.exists, matches)):
        return paths
    if not may_be_a_name or (" " in pattern and not re.search(r"\.\w{1,8}$|^\S*[/\\]", pattern)):
        raise WordkinError(
            f"There is no file or folder {pattern[:60]!r}{'...' * (len(pattern) > 60)}. A string "
            "names a file; if this is the text itself, put it in a list: [text]."
        )
    if re.match(r"\w+:/", pattern):
        raise WordkinError(f"{pattern} is an address, not a file. Download it first.")
    what = "that matches" if "*" in pattern else "or folder"
    raise WordkinError(f"There is no file {what} {pattern}. Check the name.")


def _walk(folder: str, hidden: list[str], visited: set[str]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in visited:  # a link that leads back
        return
    visited.add(real)
    with reading(folder), os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name.startswith((".", "~$", "__MACOSX")):
            hidden.append(entry.path)
        elif entry.is_dir():
            yield from _walk(entry.path, hidden, visited)
        else:
            yield entry.path


def _examined(path: str, options: SourceOptions) -> File:
    with reading(path):
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # a pipe cannot be looked into and then read
            return File(path, _format(path, b"", options))
        with FileIO(path) as file:
            head = file.read(HEAD_BYTES)
        if compressed := decompressor(head) is not None:
            with decompressed(File(path, "")) as unpacked:
                head = unpacked.read(HEAD_BYTES)
        elif len(head) < 10 and path.endswith(COMPRESSED_SUFFIXES):
            raise EOFError("it is too short to be compressed data")
    stamp = status.st_size, status.st_mtime_ns
    return File(path, _format(path, head, options), stamp, compressed)


def _stream(stream: IO[bytes], options: SourceOptions) -> File:
    if not hasattr(stream, "readinto"):
        raise WordkinError(
            f"A list of files may hold paths and binary streams; got {stream!r:.60}. "
            "Give files and documents separately."
        )
    name = getattr(stream, "name", None)
    path = name if isinstance(name, str) else "<stream>"
    with reading(path):
        head = stream.peek(2)[:2] if hasattr(stream, "peek") else b""
    return File(path, _format(path, head, options), stream=stream)


def _format(path: str, head: bytes, options: SourceOptions) -> str:
    stem, dot, ending = path.lower().rpartition(".")
    if dot + ending in COMPRESSED_SUFFIXES:
        _, dot, ending = stem.rpartition(".")
    suffix = dot + ending
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    # Text in another encoding is no reason to skip a file: the user is asked for the encoding.
    has_zeros = 0 in head and not (options.is_wide or head[:2] in (b"\xff\xfe", b"\xfe\xff"))
    if head.startswith(b"%PDF-") or (
        suffix not in FORMAT_OF_SUFFIX and (has_zeros or suffix in _NOT_TEXT)
    ):
        return "xlsx" if options.format == "xlsx" and head.startswith(b"PK") else "binary"
    named = FORMAT_OF_SUFFIX.get(suffix, "text")
    # Dumps of JSON Lines often have no ending, and their keys must not be counted as words.
    return options.format or ("jsonl" if named == "text" and head.startswith(b'{"') else named)


def _with_names(files: list[File]) -> list[File]:
    """Name each file by its path below the folder that they all share."""
    paths = [os.path.normpath(file.path) for file in files]
    shared = os.path.commonprefix(paths).rfind(os.sep) + 1  # noqa: RUF071
    names = (path[shared:].replace(os.sep, "/") for path in paths)
    return [file._replace(name=name) for file, name in zip(files, names, strict=True)]
