"""Writing vector files that other tools, and wordkin, read back unchanged."""

from collections.abc import Sequence

import numpy as np

from wordkin.runtime.arrays import Array, slices
from wordkin.runtime.checks import MAX_DIM, MAX_TOKEN_LENGTH, check_integer
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.outputs import PathLike
from wordkin.text.packing import chosen_format, utf8, write_packed
from wordkin.vectors.formats.layout import BINARY, FORMATS, GLOVE, HEADER, TEXT

FORMAT_OF_SUFFIX = {".bin": BINARY, ".txt": TEXT, ".vec": TEXT}

_BATCH_NUMBERS = 1 << 18


def write_foreign(
    words: Sequence[str],
    matrix: Array,
    path: PathLike,
    *,
    format: str | None,
    spaces: str | None,
    newlines: bool,
    threads: int | None,
) -> None:
    """Write word2vec or GloVe vectors. The options are those of `Vectors.export`."""
    format = chosen_format(path, format, FORMATS, FORMAT_OF_SUFFIX)
    dim = check_integer("The dimensions of an exported file", matrix.shape[1], most=MAX_DIM)
    spellings = _spellings(words, spaces, format)
    end = b"" if format == BINARY and not newlines else b"\n"

    def render(part: slice) -> bytes:
        rows = _as_floats(matrix[part]) if format == BINARY else _as_decimals(matrix[part])
        if (
            format == GLOVE
            and not part.start
            and HEADER.match(b"%b %b\n" % (spellings[0], rows[0]))
        ):
            rows[0] += b".0"
        return b"".join(
            piece
            for word, row in zip(spellings[part], rows, strict=True)
            for piece in (word, b" ", row, end)
        )

    head = b"" if format == GLOVE else b"%d %d\n" % matrix.shape
    write_packed(path, head, render, list(slices(len(words), _BATCH_NUMBERS // dim)), threads)


def _spellings(words: Sequence[str], spaces: str | None, format: str) -> list[bytes]:
    if spaces is not None and (not isinstance(spaces, str) or " " in spaces or "\n" in spaces):
        raise WordkinError(f'spaces must be a string without one, such as "_"; got {spaces!r}.')
    written: dict[str, str] = {}
    for word in words:
        spelling = word if spaces is None else word.replace(" ", spaces).replace("\n", spaces)
        if " " in spelling or "\n" in spelling:
            raise WordkinError(
                f"The {format} format cannot hold {word!r:.60}: a space or newline ends a word. "
                'Give spaces="_" (--spaces _) to replace them, or use save, which keeps any word.'
            )
        # A mark at the very start of a file is dropped by whoever reads it.
        marked = format == GLOVE and not written and spelling.startswith("\ufeff")
        if marked or len(spelling) > MAX_TOKEN_LENGTH:
            why = "starts with a byte order mark" if marked else "is too long"
            raise WordkinError(f"The word {word!r:.60} {why} for the {format} format. Use save.")
        if written.setdefault(spelling, word) != word:
            raise WordkinError(
                f"With spaces={spaces!r}, {written[spelling]!r:.60} and {word!r:.60} would be "
                "the same word. Choose another replacement."
            )
    return list(map(utf8, written))


def _as_floats(matrix: Array) -> list[bytes]:
    return [row.tobytes() for row in matrix.astype("<f4", copy=False)]


def _as_decimals(matrix: Array) -> list[bytes]:
    """Each row with the fewest digits that give the same float32 again."""
    import pyarrow as pa
    import pyarrow.compute as pc

    # Built from buffers, because Arrow's constructors import pandas.
    def wrapped(kind: object, length: int, *buffers: object, children: object = None) -> pa.Array:
        return pa.Array.from_buffers(
            kind, length, [None, *map(pa.py_buffer, buffers)], children=children
        )

    decimals = wrapped(pa.float32(), matrix.size, matrix).cast(pa.string()).cast(pa.binary())
    offsets = np.arange(0, matrix.size + 1, matrix.shape[1], dtype=np.int32)
    rows = wrapped(pa.list_(pa.binary()), len(matrix), offsets, children=[decimals])
    space = wrapped(pa.binary(), 1, np.arange(2, dtype=np.int32), b" ")[0]
    return pc.binary_join(rows, space).to_pylist()
