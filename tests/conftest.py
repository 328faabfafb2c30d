import os
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from wordkin.cli.app import main
from wordkin.runtime import kernels

os.environ.setdefault("KERAS_BACKEND", "jax")
os.environ.setdefault("MPLBACKEND", "agg")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def serial_blas():
    """Tests run in several processes, and BLAS threads would spin on each other's cores."""
    import scipy.linalg  # noqa: F401  (brings a BLAS of its own)

    with threadpool_limits(1):
        yield


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run a wordkin command in this process."""

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(arg) for arg in args])
        return Outcome(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture(params=["compiled", "interpreted"])
def either_engine(request, monkeypatch):
    """Run a test twice: with kernels as machine code, and as toy inputs run them."""
    interpreted = request.param == "interpreted"
    monkeypatch.setattr(
        kernels.Kernel, "sized", lambda self, steps: self._interpret if interpreted else self
    )
