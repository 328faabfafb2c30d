"""How much memory a job may use."""

import re
from contextlib import suppress
from pathlib import Path

import psutil

from wordkin.runtime.errors import WordkinError

Memory = int | str | None

# The rest is left to the user's own program and to the system.
_DEFAULT_SHARE = 0.6
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_budget(memory: Memory) -> int:
    """``memory`` in bytes: a number, a size such as ``"2GB"``, or None for a safe share."""
    if memory is None:
        return int(_DEFAULT_SHARE * _allowed())
    size = re.fullmatch(
        r"\s*(\d+(?:\.\d*)?(?:e\+?\d+)?)\s*(?:([kmgt])(i?))?b?\s*", str(memory).lower()
    )
    if not size:
        raise WordkinError(f"memory must be a size such as '500MB' or '2GB'; got {memory!r}.")
    number, prefix, binary = size.groups()
    return int(float(number) * (1024 if binary else 1000) ** " kmgt".index(prefix or " "))


def _allowed() -> int:
    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no container, or "max"
            limits.append(int(Path(path).read_text()))
    return min(limits)
