import os
import signal
import stat
import subprocess
import sys

import numpy as np
import pytest

from wordkin import Vectors, WordkinError
from wordkin.runtime.outputs import atomic_output, check_output

posix = pytest.mark.skipif(os.name != "posix", reason="uses signals, limits and modes")

LARGE = Vectors(list(map(str, range(500))), np.random.default_rng(0).normal(size=(500, 50)))


@pytest.fixture
def previous(tmp_path):
    (tmp_path / "a.bin").write_bytes(b"previous")
    return tmp_path / "a.bin"


def assert_untouched(previous):
    assert list(previous.parent.iterdir()) == [previous]
    assert previous.read_bytes() == b"previous"


def test_an_interrupted_write_leaves_no_trace(previous):
    def interrupted():
        with atomic_output(previous) as file:
            file.write(b"new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert_untouched(previous)


@posix
def test_a_process_killed_during_a_save_leaves_the_previous_file(previous):
    script = """if True:
        import os, signal, sys, numpy as np
        from wordkin.runtime.archive import Pieces, write_archive

        def pieces():
            yield np.ones(100_000)
            os.kill(os.getpid(), signal.SIGKILL)

        write_archive(sys.argv[1], "x", {}, {"a": Pieces(np.dtype(float), (200_000,), pieces())})
    """
    assert subprocess.run([sys.executable, "-c", script, previous]).returncode == -signal.SIGKILL
    assert previous.read_bytes() == b"previous"


@posix
@pytest.mark.parametrize("write", [LARGE.save, LARGE.export])
def test_running_out_of_room_during_a_save_leaves_the_previous_file(previous, write):
    import resource

    write(previous)  # imports what it needs while files can still be written
    previous.write_bytes(b"previous")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    # Past this limit the system fails a write, part of the way through, as a full disk does.
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(WordkinError, match=r"Cannot write .*a\.bin: File too large"):
            write(previous)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert_untouched(previous)


@posix
def test_modes_are_ordinary_or_kept_and_links_are_followed(previous, tmp_path):
    (tmp_path / "ordinary").touch()
    LARGE.save(tmp_path / "new")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "ordinary").stat().st_mode
    previous.chmod(0o600)
    (tmp_path / "link").symlink_to(previous)
    LARGE.save(tmp_path / "link")
    assert previous.read_bytes() == (tmp_path / "new").read_bytes()
    assert stat.S_IMODE(previous.stat().st_mode) == 0o600


@posix
def test_an_output_is_never_an_input_under_any_name(previous, tmp_path):
    (tmp_path / "soft").symlink_to(previous)
    (tmp_path / "hard").hardlink_to(previous)
    for name in ("a.bin", "soft", "hard"):
        with pytest.raises(WordkinError, match="also an input"):
            check_output(tmp_path / name, [previous])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("", "is a folder"),
        ("new/", "is a folder"),
        ("none/a", "no folder"),
        ("x" * 300, "too long"),
    ],
)
def test_an_impossible_output_is_refused_at_once(previous, name, message):
    with pytest.raises(WordkinError, match=message):
        check_output(f"{previous.parent}/{name}")
    assert_untouched(previous)
