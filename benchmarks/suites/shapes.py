"""Corpora and options that nothing was tuned to, each beside the fastest peer."""

import string
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy as np

from benchmarks import peers
from benchmarks.data import Data
from benchmarks.harness import THREADS, clock, measure, separately

USUAL = {"min_count": 5, "threads": THREADS}
BASKET = 12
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
    f"baskets of {BASKET}": (lambda text: in_rows(text.split(), BASKET), {"window": None}),
    "window 50": (None, {"window": 50}),
    "one thread": (None, {"threads": 1}),
}
DIMENSIONS = {"2 dimensions": (None, {"dim": 2}), "1,000 dimensions": (None, {"dim": 1000})}


def counting(data: Data) -> None:
    compare(data, "count", SHAPES, count_by_peer, "`hyperhyper`, or SciPy's DᵀD for baskets")


def training(data: Data) -> None:
    compare(data, "train", SHAPES | DIMENSIONS, train_by_peer, "gensim CBOW")


def compare(data: Data, job: str, shapes: dict[str, Any], peer: Any, peer_name: str) -> None:
    small = data.tokenised("wiki-2m")
    print(f"\n### `{job}` from a file, by shape, beside {peer_name}\n")
    print("| | Words | Seconds | Peak MB | Peer's seconds | Speed |\n|---|--:|--:|--:|--:|--:|")
    cases = [(reshaped(data, name, make), USUAL | own) for name, (make, own) in shapes.items()]
    times = separately(peer_times, peer, cases, small) if data.peers else [0] * len(cases)
    for name, (path, options), theirs in zip(shapes, cases, times, strict=True):
        seconds, peak, quality = measure(run, job, path, options, small)
        ours = f"{quality['words']:,} | {seconds:.3g} | {peak:,.0f}"
        beside = f"{theirs:.3g} | {theirs / seconds:.3g}x" if theirs else "|"
        print(f"| {name} | {ours} | {beside} |", flush=True)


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
    function(small)
    with clock():
        result = function(path, unit="line", **options)
    return {"words": len(result)}


def peer_times(peer: Any, cases: list[tuple[Path, dict[str, Any]]], small: Path) -> list[float]:
    """All in one process, after a run that loads the peer."""
    prepared = in_short_rows if peer is train_by_peer else spaced
    runs = [partial(peer, prepared(path), options) for path, options in [(small, USUAL), *cases]]
    return [timeit(one, number=1) for one in runs][1:]


def count_by_peer(path: Path, options: dict[str, Any]) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    window, least = options.get("window", 5), options["min_count"]
    if window is not None:  # hyperhyper's least count is of documents
        return peers.pair_counts(path, window, 1 if "one-document" in path.name else least)
    lines = path.read_text("utf-8").splitlines()
    bags = CountVectorizer(analyzer=str.split, min_df=least).fit_transform(lines)
    return bags.T @ bags


def train_by_peer(path: Path, options: dict[str, Any]) -> Any:
    window, dim = options.get("window", 5) or BASKET, options.get("dim", 300)
    return peers.cbow(path, dim, options["min_count"], window, options["threads"])


def in_short_rows(path: Path) -> Path:
    """`spaced`, and cut so that gensim reads it all: it stops at a row's 10,000th word."""
    if "one-document" not in path.name:
        return spaced(path)
    copy = path.with_suffix(".cut")
    copy.write_text(in_rows(path.read_text("utf-8").split(), 10_000), "utf-8")
    return copy


def spaced(path: Path) -> Path:
    """The file with a space between tokens, which the peers need."""
    if "Chinese" not in path.name:
        return path
    copy = path.with_suffix(".spaced")
    copy.write_text(" ".join(path.read_text("utf-8")), "utf-8")
    return copy


PARTS = [counting, training]
