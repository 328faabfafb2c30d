"""How long work tells whoever is watching. By default nobody is."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

Advance = Callable[[float], None]
Watcher = Callable[[str, float | None], AbstractContextManager[Advance]]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Send the stages that begin in this block to ``watcher``."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def stage(label: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """A stage of work; call what it yields with each amount done."""
    watcher = _watcher.get()
    return watcher(label, total) if watcher else nullcontext(lambda amount: None)


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield ``items`` as a stage that advances by one for each."""
    with stage(label, total) as advance:
        for item in items:
            yield item
            advance(1)
