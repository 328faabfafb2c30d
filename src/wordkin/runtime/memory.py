"""How much memory a job may use, and how that is shared out."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

from wordkin.runtime.checks import in_bytes
from wordkin.runtime.errors import WordkinError

Memory = int | str | None

# The rest is left to the user's own program and to the system.
_DEFAULT_SHARE = 0.6
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
# Python, NumPy, SciPy and numba, loaded.
_LIBRARIES = 180e6
# A few batches of text, or of cells, for each thread.
_LEAST_PER_THREAD = 60e6
_SIZE = re.compile(r"\s*(\d+(?:\.\d*)?(?:e\+?\d+)?)\s*(?:([kmgt])(i?))?b?\s*")


@dataclass(frozen=True)
class Budget:
    """The bytes that one process may use. What the libraries leave is shared out in quarters."""

    total: float

    @property
    def blocks(self) -> float:
        """For finished blocks; more go to scratch files."""
        return (self.total - _LIBRARIES) / 4

    @property
    def tasks(self) -> float:
        """For the temporary arrays of all running tasks."""
        return (self.total - _LIBRARIES) / 4

    @property
    def whole(self) -> float:
        """For what cannot be divided: the words, and a stream of tokens or the solver's basis."""
        return (self.total - _LIBRARIES) / 2

    @property
    def most_threads(self) -> int:
        return max(1, int(self.whole / _LEAST_PER_THREAD))

    def require(self, size: float, what: str, way_out: str = "") -> None:
        """Refuse, with the budget that would do, unless ``size`` bytes fit in one piece."""
        if size > self.whole:
            needed = _LIBRARIES + 2 * size
            step = 1e8 if needed >= 1e9 else 1e7
            enough = in_bytes(math.ceil(needed / step) * step).replace(" ", "").replace(",", "")
            raise WordkinError(
                f"{in_bytes(self.total)} of memory is too little for {what}. "
                f'Allow memory="{enough}" (--memory {enough}){way_out and ", or "}{way_out}.'
            )


def memory_budget(memory: Memory, among: Sequence[int] = ()) -> Budget:
    """The budget for a number of bytes or a size such as ``"2GB"``.

    None gives a safe share of the least ``among`` some limits, or of what this machine allows.
    """
    if memory is None:
        allowed = min(among or _limits())
        return Budget(max(_DEFAULT_SHARE * allowed, _LIBRARIES + 2 * _LEAST_PER_THREAD))
    if not (size := _SIZE.fullmatch(str(memory).lower())):
        raise WordkinError(f"memory must be a size such as '500MB' or '2GB'; got {memory!r}.")
    number, prefix, binary = size.groups()
    budget = Budget(float(number) * (1024 if binary else 1000) ** " kmgt".index(prefix or " "))
    budget.require(_LEAST_PER_THREAD, "Python, its libraries and one batch of text")
    return budget


@cache
def _limits() -> list[int]:
    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no container, or "max"
            limits.append(int(Path(path).read_text()))
    return limits
