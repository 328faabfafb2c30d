"""How far each hot kernel of `train` is from what the machine can do.

A kernel cannot take less time than its bytes take to stream or its arithmetic takes at BLAS's
rate. Both limits are measured for one thread, while the others are busy with the same.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

import wordkin
from benchmarks.data import Data
from benchmarks.harness import THREADS
from wordkin.runtime.executor import Threads
from wordkin.runtime.kernels import Kernel
from wordkin.runtime.primitives import LANES


def _sheets(_: Any, sheets: Any, one: Any, other: Any) -> tuple[float, float]:
    return sheets.nbytes + one.nbytes + other.nbytes, 2 * LANES * sheets.size


def _counting(cells: int, _: Any, offsets: Any, *rest: Any) -> tuple[float, float]:
    places, left, right = offsets[-1] - offsets[0], *rest[2:4]
    lines = 1 + 4 * (left + right) / 64  # the cache lines that a window touches, on average
    return places * (4 + 64 * lines) + cells * (4 + rest[-1].itemsize), places * (left + right)


# From a kernel's result and arguments: the bytes that it must move, and its operations on floats.
WORK: dict[str, tuple[str, Callable[..., tuple[float, float]]]] = {
    "chunks._find": ("Split bytes into chunks", lambda n, data, *_: (2 * len(data) + 8 * n, 0)),
    "chunks._number": (
        "Number the chunks",
        lambda done, text, starts, ends, first, *_: (
            (done - first) * (12 + len(text) / max(len(starts), 1)),
            0,
        ),
    ),
    "windows._find_places": (
        "Sort places by word",
        lambda _, stream, *rest: (stream.nbytes + rest[-1].nbytes, 0),
    ),
    "windows._count_rows": ("Count windows", _counting),
    "panels._multiply": (
        "Sparse times dense",
        lambda _, *panel: (
            sum(array.nbytes for array in panel[:5]) + panel[-1].nbytes,
            2 * LANES * len(panel[4]),
        ),
    ),
    "sheets.add_products": ("Project on the basis", _sheets),
    "sheets.add_mixture": ("Combine the basis", _sheets),
}


def limits(data: Data) -> None:
    large, square = np.ones((THREADS, 10**8), np.uint32), np.ones((2000, 2000), np.float32)
    bandwidth = large[0].nbytes / best_time(lambda thread: large[thread].max())
    arithmetic = 2 * len(square) ** 3 / best_time(lambda _: square @ square)
    print(f"\nOne of {THREADS} threads: {bandwidth / 1e9:.0f} GB/s, {arithmetic / 1e9:.0f} GFLOP/s")
    print("\n| Kernel | Thread-seconds | Limit | Seconds at the limit | Distance |")
    print("|---|--:|---|--:|--:|")
    for name, (seconds, moved, operations) in watched(data).items():
        least, limit = max(
            (moved / bandwidth, "bandwidth"), (operations / arithmetic, "arithmetic")
        )
        print(f"| {name} | {seconds:.2f} | {limit} | {least:.3f} | {seconds / least:.1f}x |")


def best_time(task: Callable[[int], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        pool.run(task, range(THREADS))
        return time.perf_counter() - start

    with Threads(THREADS) as pool:
        return min(once() for _ in range(10))


def watched(data: Data) -> dict[str, Any]:
    """Each kernel's seconds, bytes and operations in one training, after one to warm up."""
    calls, run = defaultdict(list), Kernel.__call__

    def watch(kernel: Any, *args: Any) -> Any:
        start = time.thread_time()
        result = run(kernel, *args)
        seconds = time.thread_time() - start
        if known := WORK.get(f"{kernel.__module__.rpartition('.')[2]}.{kernel.__name__}"):
            calls[known[0]].append((seconds, *known[1](result, *args)))
        return result

    wordkin.train(data.raw(), threads=THREADS)
    Kernel.__call__ = watch
    try:
        wordkin.train(data.raw(), threads=THREADS)
    finally:
        Kernel.__call__ = run
    return {name: np.sum(calls[name], axis=0) for name, _ in WORK.values()}


PARTS = [limits]
