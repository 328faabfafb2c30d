"""From one file of vectors or counts to another."""

from typing import Any

from wordkin.counts import export
from wordkin.runtime.archive import read_archive
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.outputs import PathLike, check_output
from wordkin.text.packing import chosen_format, is_packed
from wordkin.vectors.formats import layout, writing
from wordkin.vectors.loading import is_saved, load, load_vectors

_OWN = "wordkin"


def convert(
    path: PathLike,
    output: PathLike,
    *,
    format: str | None,
    spaces: str | None,
    threads: int | None,
    loading: dict[str, Any],
) -> str:
    """Write what `load` finds in ``path`` to ``output``, and return the format written."""
    check_output(output, [path])
    are_counts = is_saved(path) and read_archive(path).kind == "counts"
    formats = export.FORMATS if are_counts else layout.FORMATS
    of_suffix = export.FORMAT_OF_SUFFIX if are_counts else writing.FORMAT_OF_SUFFIX
    format = chosen_format(output, format, [_OWN, *formats], {".wk": _OWN, **of_suffix})
    if format == _OWN and is_packed(output):
        raise WordkinError(f"wordkin's own files are never compressed. Rename the output {output}.")
    saved: Any = (load if are_counts else load_vectors)(path, threads=threads, **loading)
    if format == _OWN:
        saved.save(output)
    elif are_counts:
        export.export_counts(saved, output, format, threads=threads)
    else:
        saved.export(output, format, spaces=spaces, threads=threads)
    return format
