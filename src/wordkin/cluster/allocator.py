"""Letting workers reuse freed memory for the length of a job.

Dask tells glibc to give memory back at once. Every temporary array then costs fresh pages, which
makes a training half as long again.
"""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
# What glibc rises to when it is left alone, and what it stays at when it is not.
_RISEN_MMAP, _FIRST_MMAP = 32 << 20, 128 << 10


@contextmanager
def reusing_memory(client: Any) -> Iterator[None]:
    """Have the workers allocate as any other process does, and afterwards as Dask set them."""
    client.run(_set_thresholds, True, on_error="ignore")
    try:
        yield
    finally:
        with suppress(Exception):  # the cluster may be why the job ended
            client.run(_set_thresholds, False, on_error="ignore")


def _set_thresholds(reuse: bool) -> None:
    trim = os.environ.get("MALLOC_TRIM_THRESHOLD_")
    if trim and platform.libc_ver()[0] == "glibc" and "MALLOC_MMAP_THRESHOLD_" not in os.environ:
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, _RISEN_MMAP if reuse else _FIRST_MMAP)
        mallopt(_TRIM_THRESHOLD, 2 * _RISEN_MMAP if reuse else int(trim))
