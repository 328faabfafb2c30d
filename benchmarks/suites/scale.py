"""A memory budget, a corpus ten times larger, and a cluster."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from benchmarks.data import Data
from benchmarks.harness import THREADS, Result, measure_python, report

# Chosen so that eight times wiki-2m has about the words and pairs of real text of that size.
FIXED_WORDS, MOVED_SHARE, BAND, RENAMED_SHARE = 100, 0.62, 50, 0.8


def budget(data: Data) -> None:
    count = "count", data.raw(), "--window", 10, "--threads", THREADS, "-o"
    free, bound = data.work / "free.wk", data.work / "bound.wk"
    results = {
        "no budget": wordkin_command(*count, free, repeat=3),
        "`--memory 500MB`": wordkin_command(*count, bound, "--memory", "500MB", repeat=3),
    }
    report("Count and save: window 10, every word", with_sameness(results, free, bound))


def tenfold(data: Data) -> None:
    import wordkin

    larger = data.prepared(f"{data.corpus}.x10.txt", lambda to: grow(data.raw(), 10, to))
    output, results = data.work / "vectors.wk", {}
    for name, corpus in {data.corpus: data.raw(), "ten times as much": larger}.items():
        options = "--dim", 300, "--min-count", 5, "--memory", "4GB", "--threads", THREADS
        result = wordkin_command("train", corpus, "-o", output, *options)
        counts = wordkin.count(corpus, window=10, min_count=5)
        sizes = {"tokens": counts.facts["tokens"], "words": len(counts), "pairs": counts.n_cells}
        results[name] = result._replace(quality=sizes)
        del counts
    report("Train with `--memory 4GB`", results)


def cluster(data: Data) -> None:
    local, remote = data.work / "local.wk", data.work / "remote.wk"
    train = "train", data.raw(), "--threads", THREADS, "-o"
    results = {"two threads": wordkin_command(*train, local, repeat=3)}
    with two_workers(data.work) as address:
        on_cluster = wordkin_command(*train, remote, "--scheduler", address, repeat=3)
    results["two one-thread workers (the client's memory)"] = on_cluster
    report("Train on a cluster", with_sameness(results, local, remote))


def grow(source: Path, times: int, to: Path) -> None:
    """Write variations on a corpus, in which new words and new pairs keep appearing.

    In each, some words swap places with others of about the same frequency, which makes new
    pairs, and some get a new name, the more likely the rarer they are.
    """
    import wordkin

    corpus, random = wordkin.read(source), np.random.default_rng(0)
    by_rank = np.argsort(-corpus.frequencies, kind="stable")[FIXED_WORDS:]
    words = np.array(corpus.words, object)
    rarity = corpus.frequencies**-0.6
    with to.open("w", encoding="utf-8") as file:
        for copy in range(times):
            names = words.copy()
            if copy:
                moved = by_rank[random.random(len(by_rank)) < MOVED_SHARE]
                shuffled = np.argsort(np.arange(len(moved)) // BAND + random.random(len(moved)))
                names[moved] = words[moved[shuffled]]
                names[random.random(len(words)) < RENAMED_SHARE * rarity] += "qxzjkvwyfb"[copy % 10]
            for document in np.split(names[corpus.ids], corpus.offsets[1:-1]):
                file.write(" ".join(document.tolist()) + "\n")


def wordkin_command(*args: object, repeat: int = 1) -> Result:
    return measure_python("-m", "wordkin", *args, repeat=repeat)


def with_sameness(results: dict[str, Result], first: Path, second: Path) -> dict[str, Result]:
    name, result = results.popitem()
    same = first.read_bytes() == second.read_bytes()
    return results | {name: result._replace(quality={"same bytes:": same})}


@contextmanager
def two_workers(folder: Path) -> Iterator[str]:
    from distributed import Client

    contact = folder / "scheduler.json"
    contact.unlink(missing_ok=True)
    dask = [sys.executable, "-m", "dask"]
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", str(contact)]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    scheduler = [*dask, "scheduler", "--port", "0", *shared]
    worker = [*dask, "worker", "--nthreads", "1", "--memory-limit", "6GB", *shared]
    with ExitStack() as running:
        for command in (scheduler, worker, worker):
            process = running.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            running.callback(process.terminate)
        with Client(scheduler_file=str(contact), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address


PARTS = [budget, tenfold, cluster]
