"""Measure each contender in a process of its own, and print them side by side."""

import multiprocessing
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

THREADS = 2

_clocked: list[tuple[float, float]] = []


class Refused(Exception):
    """A contender would not take this input."""


class Result(NamedTuple):
    seconds: float
    peak_mb: float
    quality: Mapping[str, Any] = {}


@contextmanager
def clock() -> Iterator[None]:
    """Mark the part of a contender that counts. Of several marked parts, the median counts."""
    start = time.perf_counter()
    yield
    _clocked.append((time.perf_counter() - start, peak_mb()))


def peak_mb() -> float:
    """This process's peak resident memory (Linux)."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def measure(contender: Callable[..., Mapping[str, Any] | None], *args: Any) -> Result:
    """Run a function that uses `clock`, and may return figures of quality, in a new process."""
    return separately(_run, contender, args)


def separately(function: Callable[..., Any], *args: Any) -> Any:
    """``function(*args)`` in a new process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *args).result()


def measure_python(*args: object, repeat: int = 1) -> Result:
    """Time a whole ``python ARGS`` process from start to exit; the median of ``repeat`` runs."""
    # A child's rusage counts the memory of the parent that forked it, so a bare interpreter
    # stands between this process and the one that is measured.
    go_between = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        ";sys.exit(status)"
    )
    command = [sys.executable, "-c", go_between, sys.executable, *map(str, args)]
    runs = []
    for _ in range(repeat):
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise (Refused if done.returncode == 2 else RuntimeError)(done.stderr)
        seconds, kibibytes = map(float, done.stdout.split())
        runs.append(Result(seconds, kibibytes * 1024 / 1e6))
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def report(title: str, results: Mapping[str, Result]) -> None:
    """Print a Markdown table. Speed is relative to the first row, which is the peer."""
    peer = next(iter(results.values()))
    print(f"\n### {title}\n\n| | Seconds | Speed | Peak MB | Result |\n|---|--:|--:|--:|---|")
    for name, (seconds, peak, quality) in results.items():
        notes = ", ".join(
            f"{key} {value:.5g}" if isinstance(value, float) else f"{key} {value}"
            for key, value in quality.items()
        )
        speed = peer.seconds / seconds
        print(f"| {name} | {seconds:.3g} | {speed:.3g}x | {peak:,.0f} | {notes} |", flush=True)


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}"


def _run(contender: Callable[..., Mapping[str, Any] | None], args: tuple[Any, ...]) -> Result:
    quality = contender(*args)
    seconds = sorted(seconds for seconds, _ in _clocked)[len(_clocked) // 2]
    return Result(seconds, _clocked[0][1], quality or {})
