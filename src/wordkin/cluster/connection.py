"""Reaching a Dask cluster, and making sure that it can do the job."""

import importlib.metadata
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordkin.runtime.errors import WordkinError, needs_extra

with needs_extra("cluster"):
    from distributed import Client
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

CONNECT_SECONDS = 5
# Workers that are starting, or being restarted, get this long to appear.
WORKER_SECONDS = 30


def connect(address: str) -> Client:
    """A client of the scheduler at ``address``."""
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise WordkinError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Start one with "
            "'dask scheduler', and give its address, such as tcp://127.0.0.1:8786."
        ) from error


@contextmanager
def blaming_the_connection() -> Iterator[None]:
    """Explain a scheduler that goes away in this block."""
    try:
        yield
    except (CommClosedError, ClosedClientError) as error:
        raise WordkinError(
            f"The connection to the Dask scheduler is lost: {error}. Check it, and run again."
        ) from error


def workers_of(client: Client) -> dict[str, dict[str, Any]]:
    """What the scheduler knows of each worker, once there is one."""
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError as error:
        raise WordkinError(
            f"The scheduler at {client.scheduler.address} has no workers. "
            f"Start some with: dask worker {client.scheduler.address}"
        ) from error
    return client.scheduler_info(n_workers=-1)["workers"]


def check_versions(client: Client) -> None:
    """Refuse a cluster on which some process lacks this version of wordkin."""
    version = importlib.metadata.version  # a function that even a process without wordkin has
    wanted = version("wordkin")
    found = client.run(version, "wordkin", on_error="return")
    try:
        found["the scheduler"] = client.run_on_scheduler(version, "wordkin")
    except importlib.metadata.PackageNotFoundError as error:
        found["the scheduler"] = error
    for process, has in found.items():
        if has != wanted:
            raise WordkinError(
                f"wordkin is {wanted} here, but {has if isinstance(has, str) else 'missing'} on "
                f"{process}. Install the same version on the scheduler and every worker."
            )


def check_files(client: Client, paths: Sequence[str]) -> None:
    """Refuse files that some worker does not see as this process does."""
    here = _sizes(paths)
    for worker, there in client.run(_sizes, paths).items():
        for path, ours, theirs in zip(paths, here, there, strict=True):
            if ours != theirs:
                problem = "cannot read" if theirs is None else "sees another file at"
                raise WordkinError(
                    f"The worker {worker} {problem} {path}. Put the corpus on storage that "
                    "every worker mounts at the same path."
                )


def _sizes(paths: Sequence[str]) -> list[int | None]:
    return [Path(path).stat().st_size if os.access(path, os.R_OK) else None for path in paths]
