"""Corpora and options that nothing was tuned to. The baseline is the usual corpus, as it is."""

import string
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import Data
from benchmarks.harness import THREADS, clock, measure, report

LETTERS = string.ascii_lowercase
CYRILLIC = str.maketrans(LETTERS, "".join(map(chr, range(0x430, 0x430 + 26))))


def in_rows(words: list[str], length: int) -> str:
    return "\n".join(" ".join(words[i : i + length]) for i in range(0, len(words), length))


def chinese(text: str) -> str:
    """One character for each word, with no spaces."""
    seen: dict[str, str] = {}
    return "\n".join(
        "".join(seen.setdefault(word, chr(0x4E00 + len(seen) % 8000)) for word in line.split())
        for line in text.splitlines()
    )


def many_words(text: str) -> str:
    """A quarter of the tokens become numbers that each occur about four times."""
    words = text.split()
    numbers = np.random.default_rng(0).integers(len(words) // 16, size=len(words[::4]))
    words[::4] = map(str, numbers.tolist())
    return in_rows(words, 80)


SHAPES: dict[str, tuple[Callable[[str], str] | None, dict[str, Any]]] = {
    "the usual corpus": (None, {}),
    "five-word documents": (lambda text: in_rows(text.split(), 5), {}),
    "one document": (lambda text: text.replace("\n", " "), {}),
    "Cyrillic": (lambda text: text.translate(CYRILLIC), {}),
    "Chinese characters": (chinese, {}),
    "many words": (many_words, {"min_count": 1}),
    "baskets of 12": (lambda text: in_rows(text.split(), 12), {"window": None}),
    "window 50": (None, {"window": 50}),
    "one thread": (None, {"threads": 1}),
}
DIMENSIONS = {"2 dimensions": (None, {"dim": 2}), "1,000 dimensions": (None, {"dim": 1000})}


def counting(data: Data) -> None:
    compare(data, "count", SHAPES)


def training(data: Data) -> None:
    compare(data, "train", SHAPES | DIMENSIONS)


def compare(data: Data, job: str, shapes: dict[str, Any]) -> None:
    small = data.tokenised("wiki-2m")
    results = {
        name: measure(run, job, reshaped(data, name, reshape), options, small)
        for name, (reshape, options) in shapes.items()
    }
    report(f"`{job}` from a file, by shape", results)


def reshaped(data: Data, name: str, reshape: Callable[[str], str] | None) -> Path:
    source = data.tokenised()
    if reshape is None:
        return source
    return data.prepared(
        f"{data.corpus}.{name.replace(' ', '-')}.txt",
        lambda to: to.write_text(reshape(source.read_text("utf-8")), "utf-8"),
    )


def run(job: str, path: Path, options: dict[str, Any], small: Path) -> dict[str, Any]:
    import wordkin

    function = getattr(wordkin, job)
    function(small.read_text("utf-8").splitlines()[:2000])
    with clock():
        result = function(path, **{"min_count": 5, "threads": THREADS, "unit": "line"} | options)
    return {"words": len(result)}


PARTS = [counting, training]
