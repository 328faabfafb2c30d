"""Reading a vector file whole, or saying which row is wrong."""

import codecs
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from wordkin.runtime.checks import check_choice, check_integer, in_bytes
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.runtime.memory import memory_budget
from wordkin.runtime.progress import stage
from wordkin.text.sources.streams import File, decompressed
from wordkin.vectors.formats.layout import BINARY, MAX_LINE_BYTES, TEXT, Layout, layout_of
from wordkin.vectors.formats.rows import Rows, binary_rows, line_batches, text_rows
from wordkin.vectors.vectors import Vectors


def read_foreign(
    path: Path,
    *,
    format: str | None,
    limit: int | None,
    encoding: str,
    duplicates: str,
    threads: int | None,
) -> Vectors:
    """Read word2vec or GloVe vectors. The options are those of `wordkin.load`."""
    check_choice("duplicates", duplicates, ["error", "first"])
    if limit is not None:
        check_integer("limit", limit)
    codec, name = _codec(encoding), str(path)
    with decompressed(File(name, "text")) as stream, Threads(threads) as pool:
        head = stream.read(MAX_LINE_BYTES)
        layout = layout_of(head, name, format)
        _check_claim(layout, limit, name)
        data = head[layout.start :]
        batches = (
            binary_rows(data, stream, layout.dim)
            if layout.format == BINARY
            else pool.map(text_rows, line_batches(data, stream, name), layout.dim)
        )
        spellings, numbers = _gathered(batches, layout, limit, name)
    words = _decoded(spellings, codec, name)
    matrix = np.frombuffer(numbers, np.float32).reshape(-1, layout.dim)[: len(words)]
    if len(set(words)) < len(words):
        firsts = _first_rows(words, duplicates, name)
        words, matrix = list(firsts), matrix[list(firsts.values())]
    try:
        return Vectors(words, matrix, facts={"imported_from": layout.format})
    except WordkinError as error:
        raise WordkinError(f"{name}: {error}") from error


def _first_rows(words: list[str], duplicates: str, name: str) -> dict[str, int]:
    firsts: dict[str, int] = {}
    for row, word in enumerate(words):
        if firsts.setdefault(word, row) != row and duplicates == "error":
            raise WordkinError(
                f"{name} has {word!r:.60} in row {firsts[word] + 1:,} and again in row "
                f'{row + 1:,}. To keep the first, give duplicates="first" '
                "(convert --duplicates first)."
            )
    return firsts


def _check_claim(layout: Layout, limit: int | None, name: str) -> None:
    """Refuse at once a header that no memory could hold. Nothing is ever allocated on its word."""
    rows = min(layout.rows or 0, limit or layout.rows or 0)
    if (size := 4 * rows * layout.dim) > (memory := memory_budget(None).total):
        raise WordkinError(
            f"{name} claims {rows:,} rows of {layout.dim:,} numbers, which would need "
            f"{in_bytes(size)} of the {in_bytes(memory)} that can be spared. If its header is "
            "right, read only the first words, with limit (convert --limit)."
        )


def _gathered(
    batches: Iterable[Rows], layout: Layout, limit: int | None, name: str
) -> tuple[list[bytes], bytearray]:
    words: list[bytes] = []
    numbers = bytearray()  # grows in place, so the matrix is never held twice
    with stage("Loading", limit or layout.rows) as advance:
        for batch in batches:
            words += batch.words
            numbers += batch.numbers.data
            advance(len(batch.words))
            if limit and limit <= len(words) and limit < (layout.rows or limit + 1):
                return words[:limit], numbers
            if batch.fault:
                headless = not words and layout.format == TEXT
                advice = ' If it has no header, give format="glove".' if headless else ""
                raise WordkinError(f"{name}, row {len(words) + 1:,} {batch.fault}{advice}")
    # GloVe's own header leaves out the row that it adds for unknown words.
    counted = (len(words), len(words) - (words[-1:] == [b"<unk>"]))
    if layout.rows is not None and layout.rows not in counted:
        raise WordkinError(
            f"{name} has {len(words):,} rows, but its header says {layout.rows:,}. Get a whole "
            'copy or mend the header; if the first line is not a header, give format="glove".'
        )
    return words[:limit], numbers


def _codec(encoding: str) -> tuple[str, str]:
    if encoding == "escape":
        return "utf-8", "backslashreplace"
    try:
        b"a".decode(encoding, "ignore")
    except (LookupError, TypeError, UnicodeError) as error:
        raise WordkinError(f'{encoding!r} is not an encoding. Try "latin-1".') from error
    return codecs.lookup(encoding).name, "strict"


def _decoded(spellings: list[bytes], codec: tuple[str, str], name: str) -> list[str]:
    words: list[str] = []
    try:
        for word in spellings:
            words.append(word.decode(*codec))
    except UnicodeError as error:
        row = len(words) + 1
        raise WordkinError(
            f"{name}, row {row:,}: the word {repr(word[:40])[1:]} is not {codec[0]}. Give the "
            'encoding, or encoding="escape" (convert --encoding escape) to spell out such bytes.'
        ) from error
    return words
