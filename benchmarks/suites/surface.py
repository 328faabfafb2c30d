"""Every public function and command, on a page, a usual corpus and one ten times as large.

The peers are gensim, hyperhyper, NLTK, scikit-learn, tokenizers and torch.
"""

import os
import time
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache

import wordkin
from benchmarks.data import Data
from benchmarks.harness import Refused, Result, measure_python, peak_mb, separately
from benchmarks.surface import jobs
from benchmarks.surface.inputs import PAGE, SIZES, TENFOLD, USUAL, Inputs

os.environ.setdefault("KERAS_BACKEND", "jax")

_ENOUGH_SECONDS, _MOST_RUNS = 3.0, 40


def table(name: str, chosen: Mapping[str, jobs.Job]) -> Callable[[Data], None]:
    def run(data: Data) -> None:
        print(f"\n### {name}: seconds on a {', '.join(SIZES)}\n")
        print("| Job | Python | Peak MB | Command | Peer | Speed |\n|---|--:|--:|--:|---|--:|")
        for title, job in chosen.items():
            print(f"| {title} | {' | '.join(row(data, title, job))} |", flush=True)

    run.__name__ = name
    return run


def row(data: Data, title: str, job: jobs.Job) -> list[str]:
    ours = separately(timings, data, title) if job.call else {}
    theirs = peer_timings(data, job.peer) if job.peer and data.peers else {}
    commands = {}
    for size in SIZES if job.command else ():
        words = [word.format(x=Inputs(data, size)) for word in job.command.split()]
        with suppress(Refused):
            runs = [measure_python("-m", "wordkin", *words).seconds]
            if runs[0] < _ENOUGH_SECONDS:  # it may have compiled a kernel
                runs.append(measure_python("-m", "wordkin", *words).seconds)
            commands[size] = min(runs)
    speeds = {size: theirs[size].seconds / ours[size].seconds for size in ours.keys() & theirs}
    return [
        cell({size: result.seconds for size, result in ours.items()}),
        " / ".join(f"{ours[size].peak_mb:,.0f}" for size in (USUAL, TENFOLD) if size in ours),
        cell(commands),
        job.peer or "",
        cell(speeds),
    ]


def cell(figures: Mapping[str, float]) -> str:
    """Two digits for each size, and a dash for one that was refused."""
    written = {size: f"{float(f'{figure:.2g}'):g}" for size, figure in figures.items()}
    return " / ".join(written.get(size, "–") for size in SIZES) if figures else ""


@cache
def peer_timings(data: Data, name: str) -> dict[str, Result]:
    return separately(timings, data, name)


def timings(data: Data, name: str) -> dict[str, Result]:
    """For each size, the quickest of a few runs: so with libraries and kernels loaded."""
    warnings.simplefilter("ignore")
    call, results = jobs.PEERS.get(name) or jobs.JOBS[name].call, {}
    for size in (PAGE, USUAL, PAGE, TENFOLD):  # a page alone does not start numba
        inputs, times = Inputs(data, size), []
        with suppress(ValueError if size == PAGE else wordkin.WordkinError):
            while len(times) < 2 or (len(times) < _MOST_RUNS and sum(times[1:]) < _ENOUGH_SECONDS):
                start = time.perf_counter()
                call(inputs)
                times.append(time.perf_counter() - start)
            results[size] = Result(min(times), peak_mb())
    return results


PARTS = [
    table("making", jobs.MAKING),
    table("files", jobs.FILES),
    table("queries", jobs.QUERIES),
    table("evidence", jobs.EVIDENCE),
    table("patterns", jobs.PATTERNS),
    table("attention", jobs.ATTENTION),
]
