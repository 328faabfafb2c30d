"""Where the documents of plain text start."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from wordkin.runtime.arrays import Array, Bytes
from wordkin.text.sources.marks import places_of

# The unit is judged from this much of the start of a file.
SAMPLE_BYTES = 256 << 10

_LINE_ENDS_BETWEEN = {"line": 1, "paragraph": 2, "file": 1 << 62}
_SENTENCE_INSIDE = re.compile(r"[^\W\d]{2}(?:[.!?।][\"'”’]? +[^\sa-z]|[。！？]\w)")
_CLOSING = tuple(".!?…।。！？")


def document_starts(data: Bytes, units: Sequence[str], firsts: Sequence[int] = (0,)) -> Array:
    """The starts of the lines that open a document.

    ``data`` is one or more files, which begin at ``firsts`` and each have their unit. A line
    ends with LF, CR or both, and a blank one belongs to the document before it.
    """
    marks = places_of(data[:-1], *b"\r\n")
    ends = marks[(data[marks] == ord("\n")) | (data[marks + 1] != ord("\n"))]
    lines = np.concatenate([np.zeros(min(len(data), 1), np.int64), ends + 1])
    filled = data[lines] > ord(" ")
    if not np.isin(data[lines[~filled]], list(b"\r\n")).all():  # some are indented
        filled = np.maximum.reduceat(data, lines) > ord(" ")
    numbers = np.flatnonzero(filled)
    starts = lines[numbers]
    files = np.searchsorted(firsts, starts, "right") - 1
    needed = np.array([_LINE_ENDS_BETWEEN[unit] for unit in units])[files]
    return starts[(np.diff(numbers, prepend=0) >= needed) | (np.diff(files, prepend=-1) > 0)]


def natural_unit(sample: bytes) -> str:
    """``"paragraph"`` if a file that starts so is hard-wrapped prose, or else ``"line"``.

    Wrapped lines are of much the same width and break in mid-sentence. So might a list of short
    records, and therefore two of three further signs are needed.
    """
    sample = sample[:SAMPLE_BYTES]
    raw = sample.splitlines()
    # The cheap test spares most files the rest: no wrapped line has so many bytes.
    if len(raw) < 3 or sum(len(line) > 420 for line in raw) > len(raw) // 10:
        return "line"
    text = b"\n".join(raw).decode("utf-8", "replace")
    lines = [line.rstrip() for line in text.strip().split("\n")]
    breaks = [(line, after) for line, after in pairwise(lines) if line and after]
    if len(breaks) < 2:
        return "line"
    widths = sorted(len(line) for line, _ in breaks)
    width = widths[int(0.9 * len(widths))]
    run_on = sum(len(line) > 0.7 * width and not line.endswith(_CLOSING) for line, _ in breaks)
    if not 30 <= width <= 135 or run_on < 0.6 * len(breaks):
        return "line"
    has_paragraphs = len(lines) <= 50 * lines.count("")
    has_sentences = len(lines) <= 30 * len(_SENTENCE_INSIDE.findall(text))
    # A program breaks a line only when the next word does not fit.
    full = sum(len(line) + len(after.split(None, 1)[0]) >= width for line, after in breaks)
    is_filled = full >= 0.8 * len(breaks)
    return "paragraph" if has_paragraphs + has_sentences + is_filled >= 2 else "line"
