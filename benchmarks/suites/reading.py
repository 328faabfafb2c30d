"""From a file to counts: tables against plain text, growth with size, and awkward shapes."""

import csv
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import wordkin
from benchmarks.data import Data
from benchmarks.harness import THREADS, clock, measure, report


def write_text(texts: list[str], to: Path) -> None:
    to.write_text("\n".join(texts), encoding="utf-8")


def write_csv(texts: list[str], to: Path) -> None:
    with to.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, ["id", "year", "text"])
        table.writeheader()
        table.writerows(_records(texts))


def write_jsonl(texts: list[str], to: Path) -> None:
    to.write_text("\n".join(map(json.dumps, _records(texts))), encoding="utf-8")


def write_parquet(texts: list[str], to: Path) -> None:
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(_records(texts))), to)


def write_folder(texts: list[str], to: Path) -> None:
    to.mkdir(exist_ok=True)
    for n in range(50_000):
        write_text(
            texts[n * len(texts) // 50_000 : (n + 1) * len(texts) // 50_000], to / f"{n}.txt"
        )


WRITERS = {"txt": write_text, "csv": write_csv, "jsonl": write_jsonl, "parquet": write_parquet}


def formats(data: Data) -> None:
    """The same documents in each format."""
    for name, shape in [("paragraphs", list), ("sentences", _sentences)]:
        files = {kind: _prepared(data, f"{name}.{kind}", WRITERS[kind], shape) for kind in WRITERS}
        results = {kind: measure(file_to_counts, path, 3) for kind, path in files.items()}
        report(f"File to counts, {name} as documents", results)


def growth(data: Data) -> None:
    """A tenth of the corpus against the whole."""
    for kind, write in WRITERS.items():
        whole = _prepared(data, f"paragraphs.{kind}", write, list)
        tenth = _prepared(data, f"tenth.{kind}", write, lambda texts: texts[::10])
        results = {path.name: measure(file_to_counts, path, 3) for path in (whole, tenth)}
        report(f"Growth of {kind}", results)


def shapes(data: Data) -> None:
    """The same text as one line, as one line with no space, and as many files."""
    sources = {
        "lines": _prepared(data, "paragraphs.txt", write_text, list),
        "one line": _prepared(data, "line.txt", write_text, lambda texts: [" ".join(texts)]),
        "one line, no-break spaces": _prepared(
            data, "nbsp.txt", write_text, lambda texts: ["\u00a0".join(" ".join(texts).split())]
        ),
        "50,000 files": _prepared(data, "folder", write_folder, list),
    }
    report("File to counts", {name: measure(file_to_counts, at, 1) for name, at in sources.items()})


def file_to_counts(path: Path, repeat: int) -> dict[str, Any]:
    # Kernels are loaded beforehand. A reader's imports fall in the first of the timed runs.
    wordkin.count(["warm up the compiled kernels"] * 50_000, threads=THREADS)
    for _ in range(repeat):
        counts = None
        with clock():
            counts = wordkin.count(path, min_count=5, threads=THREADS)
    return {"words": len(counts.words), "pairs": int(counts.matrix.sum())}


def _prepared(
    data: Data,
    name: str,
    write: Callable[[list[str], Path], None],
    shape: Callable[[list[str]], list[str]],
) -> Path:
    def make(to: Path) -> None:
        write(shape(data.raw().read_text(encoding="utf-8").strip().split("\n")), to)

    return data.prepared(f"{data.corpus}.{name}", make)


def _sentences(texts: list[str]) -> list[str]:
    return [sentence for text in texts for sentence in re.split(r"(?<=\.) +", text)]


def _records(texts: list[str]) -> Iterable[dict[str, Any]]:
    return ({"id": n, "year": 1990 + n % 30, "text": text} for n, text in enumerate(texts))


PARTS = [formats, growth, shapes]
