"""Telling from a file's first bytes what it is, whatever its name."""

import codecs
import re
from itertools import takewhile
from typing import NamedTuple

from wordkin.runtime.checks import MAX_DIM, MAX_TOKEN_LENGTH, check_choice
from wordkin.runtime.errors import WordkinError

TEXT, BINARY, GLOVE = FORMATS = ("word2vec-text", "word2vec-binary", "glove")

MAX_WORD_BYTES = 4 * MAX_TOKEN_LENGTH
MAX_LINE_BYTES = MAX_WORD_BYTES + 64 * MAX_DIM
NUMBER = re.compile(rb"(?i)[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)")
HEADER = re.compile(rb" *(\d{1,30}) +(\d{1,30})[ \r]*\n")

_EXPORT = "Open it with the tool that made it, and export it in word2vec format."
_FOREIGN = {
    rb"\x80[\x02-\x05]": (
        "a Python pickle, as gensim's save() writes, and opening one can run any code. If you "
        "trust it, load it with gensim and call save_word2vec_format."
    ),
    rb"\xba\x16\x4f\x2f": "a fastText model. Load the .vec file that fastText wrote beside it.",
    rb"PK\x03\x04": "a zip archive. Unpack it and load the vector file inside.",
    rb"\x93NUMPY": "a NumPy array, which has no words. Use wordkin.Vectors(words, matrix).",
    rb"\x89HDF": f"an HDF5 file. {_EXPORT}",
    rb'(?s).{4}\0{4}\{"__metadata__":\{"wordkin"': "wordkin's own, compressed or piped. Unpack it.",
    rb'(?s).{4}\0{4}\{"': f"a safetensors file that wordkin did not save. {_EXPORT}",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text. Save it as UTF-8.",
    rb"%%MatrixMarket ": "a Matrix Market file. Read it with scipy.io.mmread.",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the real file with: git lfs pull",
    rb"(?i)\s*<(!doctype html|html>\s*<)": "a web page. Download the file itself.",
}


class Layout(NamedTuple):
    format: str
    dim: int
    rows: int | None
    """How many rows the header claims, if there is one."""
    start: int
    """Where the first row starts."""


def layout_of(head: bytes, name: str, format: str | None) -> Layout:
    """The layout of a file that starts with ``head``. A ``format`` that it belies is an error."""
    if format is not None:
        check_choice("format", format, FORMATS)
    start = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    header = None if format == GLOVE else HEADER.match(head, start)
    layout = _with_header(head, header, name, format) if header else _headless(head, start, name)
    if not 0 < layout.dim <= MAX_DIM:
        raise WordkinError(
            f"{name} claims {layout.dim:,} dimensions, but vectors have from 1 to {MAX_DIM:,}. "
            'If its first line is not a header, give format="glove".'
        )
    if format not in (None, layout.format):
        raise WordkinError(f"{name} is in the {layout.format} format, not {format}. Omit format.")
    return layout


def trailing_numbers(line: bytes) -> int:
    """How many numbers end a line, after a word that may itself be a number or hold spaces."""
    pieces = line.rstrip(b" \r").split(b" ")[:0:-1]
    return sum(1 for _ in takewhile(NUMBER.fullmatch, pieces))


def _with_header(head: bytes, header: re.Match[bytes], name: str, format: str | None) -> Layout:
    rows, dim, body = int(header[1]), int(header[2]), head[header.end() :]
    if not rows:
        raise WordkinError(f"{name} holds no vectors: its header says 0 rows.")
    # A few floats can look like a short line of text by chance, but never like several.
    first, *others = body.split(b"\n", 4)[:4]
    lines = [first] if len(first.partition(b" ")[2]) > 8 else [first, *filter(None, others)]
    is_text = all(trailing_numbers(line) >= dim for line in lines)
    # Damaged text is still text. Read as binary, it could give junk without an error.
    is_text = is_text or (format != BINARY and _is_printable(body[:4096]))
    return Layout(TEXT if is_text else BINARY, dim, rows, header.end())


def _is_printable(body: bytes) -> bool:
    try:
        text = codecs.getincrementaldecoder("utf-8")().decode(body)
    except UnicodeDecodeError:
        return False
    beyond_chance = len(text) > 64 or re.search(r"\s-?\d[.,]\d|\s\d+\s+\d", text)
    return bool(beyond_chance) and not re.search(r"[\x00-\x08\x0e-\x1f]", text)


def _headless(head: bytes, start: int, name: str) -> Layout:
    line = head[start:].lstrip(b"\r\n").partition(b"\n")[0]
    if dim := trailing_numbers(line):
        return Layout(GLOVE, dim, None, start)
    for signature, what in _FOREIGN.items():
        if re.match(signature, head):
            raise WordkinError(f"{name} is {what}")
    if not head.strip():
        raise WordkinError(f"{name} is empty.")
    raise WordkinError(
        f"{name} is not a vector file: it starts with {repr(line[:40])[1:]}, not with a word and "
        "numbers between single spaces. To make vectors from text, use wordkin train."
    )
