"""Writing a file so that it appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from wordkin.runtime.errors import WordkinError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    """Refuse, before the long work, an output that cannot be written or that is an input."""
    if not isinstance(path, str | os.PathLike):
        raise WordkinError(f"An output must be a file name; got {path!r:.60}.")
    output = Path(path).expanduser()
    with _writing(output):
        if output.is_dir() or os.fspath(path).endswith(("/", os.sep)):
            raise WordkinError(f"Cannot write {output}: it is a folder. Give a file name.")
        if output.exists():
            if not output.is_file() or not os.access(output, os.W_OK):
                raise WordkinError(
                    f"Cannot write {output}: it is read-only or not an ordinary file."
                )
            sources = (Path(source).expanduser() for source in inputs)
            if any(source.exists() and output.samefile(source) for source in sources):
                raise WordkinError(f"The output {output} is also an input. Choose another name.")
        if not output.parent.is_dir():
            raise WordkinError(f"Cannot write {output}: there is no folder {output.parent}.")
        probe = _temporary_beside(output.resolve())
        probe.touch()
        probe.unlink()
    return output


@contextmanager
def atomic_output(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file that takes the place of ``path`` once the block has ended well."""
    output = check_output(path)
    target = output.resolve()  # write through a link, as opening it would
    temporary = _temporary_beside(target)
    try:
        with _writing(output):
            with temporary.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, temporary)
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _temporary_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WordkinError(f"Cannot write {path}: {error.strerror or error}.") from error
