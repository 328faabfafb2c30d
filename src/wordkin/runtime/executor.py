"""Who runs the tasks: the executor protocol, and the thread pool that is its usual form."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import lru_cache
from itertools import chain, islice, repeat, takewhile
from typing import Any, Protocol, Self, TypeVar

from threadpoolctl import ThreadpoolController

from wordkin.runtime.blocks import Held, InMemory, Store, resolved
from wordkin.runtime.checks import check_integer
from wordkin.runtime.memory import Budget, Memory, memory_budget

B = TypeVar("B")
R = TypeVar("R")


class Executor(Protocol):
    """Runs pure tasks, and keeps the blocks that they make.

    A task is a module-level function of one item and some shared arguments. A `Held` block
    among those, alone or inside plain lists and tuples, reaches the task as the block itself.
    """

    threads: int
    budget: Budget

    def __enter__(self) -> Self: ...

    def __exit__(self, *_: object) -> None: ...

    def map(self, task: Callable[..., R], items: Iterable[Any], *shared: Any) -> Iterator[R]:
        """``task(item, *shared)`` for each item, in order."""

    def keep(
        self, task: Callable[..., tuple[B, R]], items: Iterable[Any], *shared: Any
    ) -> Iterator[tuple[Held[B], R]]:
        """`map` for tasks that return a block, which is kept, and a small note about it."""

    def keep_joined(
        self,
        join: Callable[[Iterable[R]], B],
        task: Callable[..., R],
        items: Iterable[Any],
        *shared: Any,
    ) -> Held[B]:
        """The one block that ``join`` makes of `map`'s results, which stay where they are made."""

    def keep_from(
        self,
        expand: Callable[[Any], Iterable[Any]],
        parts: Iterable[Any],
        files: Sequence[str],
        task: Callable[..., tuple[B, R]],
        *shared: Any,
    ) -> Iterator[tuple[Held[B], R]]:
        """`keep` over the items that each part expands to.

        If the parts are read from ``files`` alone, they may be expanded on other machines.
        """


class _SerialBlas:
    """Holds BLAS to one thread while any pool is open.

    Tasks of fixed size then give the same bits at any thread count, and BLAS's idle threads
    do not spin on the cores that kernels need.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limits = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            self._limits.enter_context(
                _libraries(len(sys.modules)).limit(limits=1, user_api="blas")
            )

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limits.close()


_serial_blas = _SerialBlas()


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import of more ``modules`` brings another."""
    return ThreadpoolController()


class Threads:
    """A pool of threads, open for the length of a ``with`` block."""

    def __init__(self, threads: int | None = None, memory: Memory = None) -> None:
        self.budget = memory_budget(memory)
        wanted = _cores() if threads is None else check_integer("threads", threads)
        self.threads = min(wanted, self.budget.most_threads)

    def __enter__(self) -> Self:
        _serial_blas.__enter__()
        self._pool = ThreadPoolExecutor(self.threads, "wordkin")
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        _serial_blas.__exit__()

    def map(self, task: Callable[..., R], items: Iterable[Any], *shared: Any) -> Iterator[R]:
        """``task(item, *shared)`` for each item, in order, reading only a few items ahead."""
        shared = resolved(shared)
        ahead = 4 * self.threads if isinstance(items, list) else self.threads + 1
        running: deque[Future[R]] = deque()
        items = iter(items)
        first = list(islice(items, 2))
        if len(first) == 1:  # it has nothing to run beside, and a thread is slow to start
            yield task(resolved(first.pop()), *shared)
        released = (first.pop(0) for _ in range(len(first)))  # an item may be a large block
        for item in chain(released, items):
            running.append(self._pool.submit(lambda item: task(resolved(item), *shared), item))
            if len(running) > ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def keep(
        self, task: Callable[..., tuple[B, R]], items: Iterable[Any], *shared: Any
    ) -> Iterator[tuple[Held[B], R]]:
        """`map` for tasks that return a block, which is kept, and a small note about it."""
        store = Store(self.budget.blocks)

        def make(*args: Any) -> tuple[Held[B], R]:
            block, note = task(*args)
            return store.hold(block), note

        return self.map(make, items, *shared)

    def keep_joined(
        self,
        join: Callable[[Iterable[R]], B],
        task: Callable[..., R],
        items: Iterable[Any],
        *shared: Any,
    ) -> Held[B]:
        """The one block that ``join`` makes of `map`'s results, which stay where they are made."""
        return InMemory(join(self.map(task, items, *shared)))

    def keep_from(
        self,
        expand: Callable[[Any], Iterable[Any]],
        parts: Iterable[Any],
        files: Sequence[str],
        task: Callable[..., tuple[B, R]],
        *shared: Any,
    ) -> Iterator[tuple[Held[B], R]]:
        """`keep` over the items that each part expands to."""
        items = chain.from_iterable(map(expand, parts))
        return self.keep(task, _ahead(items) if files and self.threads > 1 else items, *shared)

    def run(self, task: Callable[..., object], items: Iterable[Any], *shared: Any) -> None:
        """`map` for tasks that fill their own part of a shared array."""
        deque(self.map(task, items, *shared), maxlen=0)


def _ahead(items: Iterator[R]) -> Iterator[R]:
    """The items, made on another thread while this one deals with the results of earlier ones."""
    yield from islice(items, 2)  # a short source needs no thread
    with Threads(1) as maker:
        yield from takewhile(lambda item: item is not None, maker.map(next, repeat(items), None))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
