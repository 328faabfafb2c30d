"""`load`: open a saved file."""

from typing import Any

from wordkin.counts.counts import Counts
from wordkin.runtime.archive import read_archive
from wordkin.runtime.outputs import PathLike
from wordkin.vectors.vectors import Vectors


def load(path: PathLike) -> Any:
    """Open vectors or counts."""
    archive = read_archive(path)
    return (Counts if archive.kind == "counts" else Vectors).from_archive(archive)
