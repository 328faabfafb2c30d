"""The rows of a vector file, a batch at a time. Only byte 0x20 separates and 0x0A ends a line."""

import re
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array
from wordkin.runtime.errors import WordkinError, warn
from wordkin.vectors.formats.layout import MAX_LINE_BYTES, MAX_WORD_BYTES, NUMBER, trailing_numbers

BATCH_BYTES = 1 << 21


class Rows(NamedTuple):
    words: list[bytes]
    numbers: Array
    fault: str = ""
    """What is wrong with the row after these, if anything."""


def binary_rows(data: bytes, stream: IO[bytes], dim: int) -> Iterator[Rows]:
    """The rows in ``data`` and the rest of the stream, with or without a newline after each."""
    width, fault, ended = 4 * dim, "", False
    # The second branch takes what is left after the last whole row.
    row = re.compile(rb"(?s)\n*+([^ \n]*+) (.{%d})|(.*)" % width)
    while not (ended or fault):
        words, vectors, rests = zip(*row.findall(data), strict=True)
        count = vectors.index(b"")
        rest, more = rests[count], stream.read(BATCH_BYTES)
        word, space, _ = rest.lstrip(b"\n").partition(b" ")
        if space and b"\n" in word:
            fault = f"starts with {_shown(word)}, which is no word: the file is out of step."
        data, ended = rest + more, not more
        if not fault and (len(rest) > MAX_WORD_BYTES + width or (ended and rest.strip(b"\n"))):
            fault = f"is not a word and {dim:,} floats: the file is cut short or damaged."
        numbers = np.frombuffer(b"".join(vectors), "<f4").reshape(-1, dim)
        yield Rows(list(words[:count]), numbers, fault)


def line_batches(data: bytes, stream: IO[bytes], name: str) -> Iterator[bytes]:
    """``data`` and the rest of the stream, in stretches of whole lines."""
    while data:
        rest = stream.readline(MAX_LINE_BYTES)
        if len(rest) == MAX_LINE_BYTES:
            raise WordkinError(
                f"{name} has a line of over {MAX_LINE_BYTES:,} bytes, unlike any row."
            )
        batch, data = data + rest, stream.read(BATCH_BYTES)
        if not data and not batch.endswith((b"\n", b" ", b"\r")):
            warn(f"{name} does not end with a newline, so its last number may be cut short.")
        yield batch


def text_rows(data: bytes, dim: int) -> Rows:
    """The rows in some whole lines, up to the first that is wrong."""
    lines = [line for raw in data.split(b"\n") if (line := raw.rstrip(b" \r"))]
    parts = [line.partition(b" ") for line in lines]
    numbers = _parsed([part[2] for part in parts], dim)
    if numbers is not None:
        return Rows([part[0] for part in parts], numbers)
    # Some word holds a space, as a few in GloVe's own files do, or some row is wrong.
    words, texts, fault = [], [], ""
    for line in lines:
        word, _, text = line.partition(b" ")
        if text.count(b" ") != dim - 1:
            if fault := _fault(line, dim):
                break
            word = line.rsplit(b" ", dim)[0]
            text = line[len(word) + 1 :]
        words.append(word)
        texts.append(text)
    if (numbers := _parsed(texts, dim)) is not None:
        return Rows(words, numbers, fault)
    place, fault = next((n, found) for n, line in enumerate(lines) if (found := _fault(line, dim)))
    return text_rows(b"\n".join(lines[:place]), dim)._replace(fault=fault)


def _parsed(texts: list[bytes], dim: int) -> Array | None:
    """(texts, dim) float32, unless some text is not ``dim`` numbers between single spaces."""
    import pyarrow as pa
    from pyarrow import csv

    if not texts:
        return np.empty((0, dim), np.float32)
    data, columns = b"\n".join([*texts, b""]), list(map(str, range(dim)))
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=columns),
            csv.ParseOptions(delimiter=" ", quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.float32()), null_values=[]),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != len(texts):  # Arrow also ends a row at a CR
        return None
    return np.concatenate([np.asarray(batch.to_tensor()) for batch in table.to_batches()])


def _fault(line: bytes, dim: int) -> str:
    word, *pieces = line.split(b" ")
    if any(b"\r" in piece for piece in pieces):
        return f"({_shown(word)}) holds a carriage return. End each line with a newline."
    if (found := trailing_numbers(line)) == dim:
        joined = any(re.match(rb"[-+]?\.?\d", piece) for piece in pieces[:-dim])
        return f"({_shown(word)}) has too many numbers: two rows may be joined." if joined else ""
    if found < dim <= len(pieces) and not NUMBER.fullmatch(stray := pieces[-found - 1]):
        what = _shown(stray) if stray else "two spaces in a row"
        return f"({_shown(word)}) has {what} where a number should be."
    return f"({_shown(word)}) ends in {found:,} numbers, not {dim:,}."


def _shown(word: bytes) -> str:
    return repr(word[:40].decode(errors="replace"))
