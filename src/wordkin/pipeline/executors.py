"""Choosing the executor. Dask is imported only when a cluster is asked for."""

from typing import Any

from wordkin.runtime.executor import Executor, Threads
from wordkin.runtime.memory import Memory


def open_executor(threads: int | None, memory: Memory, client: Any) -> Executor:
    """The cluster that ``client`` leads to, or else a pool of threads."""
    if client is None:
        return Threads(threads, memory)
    from wordkin.cluster.executor import Cluster

    return Cluster(client, memory)
