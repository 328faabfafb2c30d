"""The executor whose tasks run, and whose blocks stay, on Dask workers.

Everything that a worker holds is the result of a pure task, so Dask can make it again when a
worker is lost, and a task that runs twice cannot count twice.
"""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack
from itertools import count, cycle
from typing import Any, Self, TypeVar

from wordkin.cluster.allocator import reusing_memory
from wordkin.cluster.connection import (
    blaming_the_connection,
    check_files,
    check_versions,
    connect,
    workers_of,
)
from wordkin.cluster.parcels import (
    Parcel,
    Slot,
    block_of,
    field_of,
    in_order,
    joined,
    notes_of,
    run_parcel,
    unchanged,
)
from wordkin.runtime.arrays import slices
from wordkin.runtime.blocks import Held, resolved
from wordkin.runtime.errors import WordkinError, needs_extra
from wordkin.runtime.memory import Memory, memory_budget

with needs_extra("cluster"):
    from distributed import Client, Future, KilledWorker

B = TypeVar("B")
R = TypeVar("R")

_PATIENCE_SECONDS = 2
# For so few tasks, a copy of the shared arguments in each is quicker than a relay by a worker.
_FEW_COPIES = 4
# A Dask task costs milliseconds, as much as a small block does, so several blocks share one.
_TASKS_A_THREAD, _MOST_TOGETHER = 3, 6


class Cluster:
    """Runs tasks through a Dask client, or a scheduler's address, within a ``with`` block."""

    def __init__(self, client: Any, memory: Memory = None) -> None:
        if not isinstance(client, str | Client):
            raise WordkinError(
                f"client must be a dask.distributed.Client or an address; got {client!r:.60}."
            )
        with ExitStack() as opened:
            opened.enter_context(blaming_the_connection())
            self._client = (
                opened.enter_context(connect(client)) if isinstance(client, str) else client
            )
            workers = workers_of(self._client)
            check_versions(self._client)
            opened.enter_context(reusing_memory(self._client))
            limits = [w["memory_limit"] for w in workers.values() if w["memory_limit"]]
            self.budget = memory_budget(memory, among=limits)
            self._opened = opened.pop_all()
        self._threads_of: dict[Any, int] = {
            address: worker["nthreads"] for address, worker in workers.items()
        }
        self.threads: int = sum(self._threads_of.values())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._opened.__exit__(*error)

    def map(self, task: Callable[..., R], items: Iterable[Any], *shared: Any) -> Iterator[R]:
        """``task(item, *shared)`` for each item, in order."""
        places, futures = self._lanes(task, items, shared)
        return in_order(places, list(map(self._result, futures)))

    def keep_joined(
        self,
        join: Callable[[Iterable[R]], B],
        task: Callable[..., R],
        items: Iterable[Any],
        *shared: Any,
    ) -> Held[B]:
        """The one block that ``join`` makes of `map`'s results, which never reach the client."""
        places, futures = self._lanes(task, items, shared)
        return _Remote(self, self._send(joined, Parcel((join, places)), futures), 0)

    def keep(
        self, task: Callable[..., tuple[B, R]], items: Iterable[Any], *shared: Any
    ) -> Iterator[tuple[Held[B], R]]:
        """`map` for tasks that return a block, which stays on its worker, and a note about it."""
        listed = list(items)
        together = min(max(len(listed) // (_TASKS_A_THREAD * self.threads), 1), _MOST_TOGETHER)
        return self._keep(self._job(task, shared, None), listed, together)

    def keep_from(
        self,
        expand: Callable[[Any], Iterable[Any]],
        parts: Iterable[Any],
        files: Sequence[str],
        task: Callable[..., tuple[B, R]],
        *shared: Any,
    ) -> Iterator[tuple[Held[B], R]]:
        """`keep` over what each part expands to. Workers read the parts, if they are ``files``."""
        if not files:
            return self.keep(task, (item for part in parts for item in expand(part)), *shared)
        check_files(self._client, files)
        return self._keep(self._job(task, shared, expand), list(parts), 1)

    def _lanes(
        self, task: Callable[..., Any], items: Iterable[Any], shared: Any
    ) -> tuple[list[list[int]], list[Future]]:
        """Start short tasks, all of one worker's thread as one: their places, and their results."""
        items = list(items)
        lanes: dict[tuple[str | None, int], list[int]] = defaultdict(list)
        turns: dict[str | None, Iterator[int]] = defaultdict(count)
        for place, holder in enumerate(self._holders([_Call(item) for item in items])):
            threads = self._threads_of.get(holder, self.threads)
            lanes[holder, next(turns[holder]) % threads].append(place)
        job = self._job(task, shared, None, copies=len(lanes))
        return list(lanes.values()), [
            self._submit(job, _Call([items[place] for place in places]), holder)
            for (holder, _), places in lanes.items()
        ]

    def _keep(
        self, job: list[Any], items: list[Any], together: int
    ) -> Iterator[tuple[Held[Any], Any]]:
        """Run up to so many items in one task. Only an item that runs alone may expand."""
        assigned: dict[str, list[int]] = defaultdict(list)
        for place, worker in enumerate(self._workers_for(items)):
            assigned[worker].append(place)
        groups = sorted(
            (own[some], worker)
            for worker, own in assigned.items()
            for some in slices(len(own), together)
        )
        made = [self._submit(job, _Call([items[n] for n in own]), worker) for own, worker in groups]
        items.clear()
        notes = [self._client.submit(notes_of, future, pure=False) for future in made]
        ready: dict[int, list[tuple[Held[Any], Any]]] = {}
        turn = 0
        for (own, _), future in zip(groups, made, strict=True):
            kept: list[tuple[Held[Any], Any]] = [
                (_Remote(self, future, n), note)
                for n, note in enumerate(self._result(notes.pop(0)))
            ]
            ready.update(zip(own, [[one] for one in kept] if own[1:] else [kept], strict=True))
            while turn in ready:
                yield from ready.pop(turn)
                turn += 1

    def _workers_for(self, items: list[Any]) -> list[str]:
        # A task with a block of its own goes to that block. Any other takes its turn, or all
        # would follow what they share to one worker, and later steps with them.
        calls = [_Call(item) for item in items]
        firsts = [(call.futures[0].key, call.places[0]) if call.futures else None for call in calls]
        uses = Counter(firsts)
        turns = cycle([worker for worker, n in self._threads_of.items() for _ in range(n)])
        return [
            holder if holder and uses[first] == 1 else next(turns)
            for first, holder in zip(firsts, self._holders(calls), strict=True)
        ]

    def _holders(self, calls: list["_Call"]) -> list[str | None]:
        """For each call, a worker that holds its first remote block."""
        firsts = [call.futures[:1] for call in calls]
        holders = self._client.who_has([future for first in firsts for future in first])
        return [min(holders[first[0].key], default=None) if first else None for first in firsts]

    def _job(
        self, task: Callable[..., Any], shared: Any, expand: Any, copies: float = math.inf
    ) -> list[Any]:
        """What all tasks of a step share, and the futures of the blocks that it refers to."""
        call = _Call((task, expand, shared))
        parcel = call.parcel if copies <= _FEW_COPIES else self._send(unchanged, call.parcel)
        return [parcel, *call.futures]

    def _submit(self, job: list[Any], call: "_Call", worker: str | None) -> Future:
        placing = {"workers": [worker], "allow_other_workers": True} if worker else {}
        return self._send(run_parcel, call.parcel, call.futures, job[0], job[1:], **placing)

    def _send(self, function: Callable[..., Any], *args: Any, **placing: Any) -> Future:
        # Scattered data, which the warning advises, is gone for good with its worker.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *args, pure=False, **placing)

    def _result(self, future: Future) -> Any:
        while True:
            try:
                return future.result(timeout=_PATIENCE_SECONDS)
            except TimeoutError:
                workers_of(self._client)
            except KilledWorker as error:
                raise WordkinError(
                    "Workers keep dying on one task, most likely for lack of memory. "
                    "Give them more, or give a smaller memory= so that tasks shrink."
                ) from error
            except CancelledError as error:
                raise WordkinError(f"The Dask cluster gave up the job: {error}") from error


class _Remote(Held[B]):
    """One of the blocks that a task left on a worker."""

    def __init__(self, cluster: Cluster, future: Future, place: int) -> None:
        self.cluster, self.future, self.place = cluster, future, place

    def get(self) -> B:
        return self.cluster._result(self.cluster._send(block_of, self.future, self.place))

    def field(self, name: str) -> Any:
        return self.cluster._result(self.cluster._send(field_of, self.future, self.place, name))


class _Call:
    """Arguments split into a parcel and the futures of the remote blocks among them."""

    def __init__(self, value: Any) -> None:
        self.futures: list[Future] = []
        self.places: list[int] = []
        self.parcel = Parcel(resolved(value, self._slot))

    def _slot(self, held: Held[Any]) -> Held[Any]:
        if not isinstance(held, _Remote):
            return held
        self.futures.append(held.future)
        self.places.append(held.place)
        return Slot(len(self.futures) - 1, held.place)
