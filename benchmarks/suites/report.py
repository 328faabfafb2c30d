"""The HTML report: how long it takes to make, and how large it is."""

from pathlib import Path
from typing import Any

import wordkin
from benchmarks.data import Data
from benchmarks.harness import THREADS, clock, measure, report


def with_training(text: Path, page: Path) -> dict[str, Any]:
    with clock():
        corpus = wordkin.read(text, threads=THREADS)
        vectors = wordkin.train(corpus, threads=THREADS)
        wordkin.write_report(corpus, page, vectors=vectors, threads=THREADS)
    vectors.save(page.with_suffix(".wk"))
    return {"MB": round(page.stat().st_size / 1e6, 1)}


def with_vectors(text: Path, page: Path) -> dict[str, Any]:
    with clock():
        wordkin.write_report(text, page, vectors=page.with_suffix(".wk"), threads=THREADS)
    return {"MB": round(page.stat().st_size / 1e6, 1)}


def making(data: Data) -> None:
    """From the raw file to the page."""
    for corpus in ("wiki-2m", "wiki-17m"):
        files = data.raw(corpus), data.work / f"report-{corpus}.html"
        contenders = {"training first": with_training, "vectors given": with_vectors}
        report(corpus, {name: measure(run, *files) for name, run in contenders.items()})


PARTS = [making]
