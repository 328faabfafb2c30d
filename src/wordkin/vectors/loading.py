"""`load`: open a saved file, or another tool's vectors."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from wordkin.runtime.archive import Archive, is_archive, read_archive
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.outputs import PathLike
from wordkin.vectors.vectors import Vectors


def load(
    path: PathLike,
    *,
    format: str | None = None,
    limit: int | None = None,
    encoding: str = "utf-8",
    duplicates: Literal["error", "first"] = "error",
    threads: int | None = None,
) -> Any:
    """Open the `Vectors`, `Counts` or `Patterns` that wordkin saved, or word2vec or GloVe vectors.

    What a file is, and whether it is compressed, is told from its content. wordkin's own files
    are mapped and not copied. The options are for other tools' files.

    Args:
        path: The file.
        format: "word2vec-text", "word2vec-binary" or "glove", to insist on one. It is needed
            only for a GloVe file whose first line looks like a header, such as ``2 1``.
        limit: Read only this many rows, which in most files are the most frequent words.
        encoding: The encoding of the words. "escape" is UTF-8 with broken bytes spelled out.
        duplicates: "first" keeps the first row of a repeated word, in place of an error.
        threads: How many threads to use; by default, one for each core.
    """
    if not isinstance(path, str | os.PathLike):
        raise WordkinError(f"load needs a file name; got {path!r:.60}.")
    path = Path(path).expanduser()
    if not is_saved(path):
        from wordkin.vectors.formats.reading import read_foreign

        return read_foreign(
            path,
            format=format,
            limit=limit,
            encoding=encoding,
            duplicates=duplicates,
            threads=threads,
        )
    if format is not None or limit is not None:
        raise WordkinError(f"{path} is wordkin's own file, so format and limit do not apply.")
    return _contents(read_archive(path))


def load_vectors(path: PathLike, **options: Any) -> Vectors:
    """`load`, where only vectors will do."""
    if not isinstance(vectors := load(path, **options), Vectors):
        kind = type(vectors).__name__.lower()
        raise WordkinError(f"{path} holds {kind}, but vectors are needed. Make them with train.")
    return vectors


def describe(path: PathLike) -> dict[str, Any]:
    """What any file that wordkin saves or loads holds."""
    if not is_saved(path):
        return {"kind": "vectors"} | load(path).summary()
    archive = read_archive(path)
    return {"kind": archive.kind} | _contents(archive).summary()


def is_saved(path: PathLike) -> bool:
    """Whether ``path`` starts like a file that wordkin saved."""
    path = Path(path).expanduser()
    # Whichever reader goes on says why a file cannot be read. A pipe must keep its first bytes.
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return is_archive(file.read(64))
    return False


def _contents(archive: Archive) -> Any:
    if archive.kind == "vectors":
        return Vectors.from_archive(archive)
    if archive.kind == "counts":
        from wordkin.counts.counts import Counts

        return Counts.from_archive(archive)
    if archive.kind == "patterns":
        from wordkin.patterns.patterns import Patterns

        return Patterns.from_archive(archive)
    raise WordkinError(f"{archive.path} holds {archive.kind}, which this wordkin cannot open.")
