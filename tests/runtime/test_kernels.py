import os
import subprocess
import sys

import pytest

PROGRAM = """
import numpy as np
from wordkin.runtime.kernels import kernel

@kernel
def total(numbers):
    result = 0
    for number in numbers:
        result += number
    return result

print(total(np.arange(5)), total(np.arange(4, dtype=np.int32)))
"""


@pytest.fixture
def program(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)

    def run(**environment):
        clean = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        command = [sys.executable, tmp_path / "program.py"]
        return subprocess.check_output(command, env=clean | environment, text=True).split()

    return run


def test_each_signature_has_its_own_cache_and_a_damaged_one_does_no_harm(program, tmp_path):
    assert program() == ["10", "6"]
    indexes = list(tmp_path.glob("__pycache__/*.nbi"))
    assert len(indexes) == 2
    indexes[0].write_bytes(b"")
    indexes[1].write_bytes(indexes[1].read_bytes()[:40])
    assert program() == ["10", "6"]


def test_kernels_run_with_no_folder_for_a_cache(program, tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.write_text("a file, so that not even root can make the folder")
    assert program(HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == ["10", "6"]


@pytest.mark.parametrize(
    ("code", "unloaded"),
    [
        ("pass", "numpy numba pandas matplotlib keras dask"),
        ("import wordkin.cli.app", "numpy numba pandas matplotlib keras dask"),
        ("wordkin.train(['the cat sat on the mat', 'the dog sat on a log'] * 20)", "numba dask"),
    ],
)
def test_nothing_heavy_loads_before_it_is_needed(code, unloaded):
    script = f"import sys, wordkin; {code}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not set(loaded) & set(unloaded.split())
