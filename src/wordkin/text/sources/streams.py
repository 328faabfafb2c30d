"""From a file to its text as UTF-8, a stretch at a time."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, NamedTuple

from wordkin.runtime.errors import WordkinError
from wordkin.text.batch import Origin, undecodable
from wordkin.text.sources.options import SourceOptions

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEAD_BYTES = 4096

_MAGIC = re.compile(
    rb"(\x1f\x8b)|(BZh\d(?:1AY&SY|\x17rE8P))|(\xfd7zXZ)|(\x28\xb5\x2f\xfd|[P-_]\*M\x18)"
)
# Large dumps are packed with the longest window that the format has.
_LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_DECOMPRESSORS: tuple[Callable[[Any], Any], ...] = (
    gzip.open,
    bz2.open,
    lzma.open,
    lambda file: zstd.open(file, options=_LONG_WINDOW),
)


class File(NamedTuple):
    """A file to read. One without a stamp is a pipe or a stream, which can be read only once."""

    path: str
    format: str
    stamp: tuple[int, int] | None = None
    """Its size and time of change."""
    compressed: bool = False
    stream: IO[bytes] | None = None
    name: str = ""

    @property
    def size(self) -> int | None:
        """How many bytes it gives, if that is known."""
        return self.stamp[0] if self.stamp and not self.compressed else None


class Buffer:
    """The part of a stream that has been read and not yet used, as UTF-8 with no BOM."""

    def __init__(
        self, stream: IO[bytes], path: str, options: SourceOptions, start: int = 0, stop: int = -1
    ) -> None:
        self.data = b""
        self.origin = Origin(path, start)
        self.final = False
        """Whether `data` reaches the end."""
        self._stream, self._place, self._stop = stream, start, stop
        self._step = options.batch_bytes
        self._decoder = None
        if options.encoding and not options.is_utf8:
            self._decoder = codecs.getincrementaldecoder(options.encoding)()
        head = b"" if start else self.fill(min(self._step + 3, HEAD_BYTES))
        if head.startswith(codecs.BOM_UTF8):
            self.drop(len(codecs.BOM_UTF8))
        if (
            0 in head and head.count(0) > 2 + len(head) // 50
        ):  # UTF-16 without a BOM can be valid UTF-8
            raise WordkinError(
                f"{path} is full of zero bytes, from byte {head.index(0):,} on. If it is text, "
                'give its encoding, probably encoding="utf-16" (--encoding utf-16); if it is a '
                "table, give its format."
            )

    def fill(self, size: int) -> bytes:
        """Read until there are ``size`` bytes or no more, and return them."""
        while len(self.data) < size and not self.final:
            self.grow()
        return self.data[:size]

    def grow(self) -> None:
        """Read on, by enough that a search for a distant cut takes linear time in all."""
        if self.final:
            return
        size, before = max(self._step, len(self.data)), self._place
        if self._stop >= 0:
            size = min(size, self._stop - self._place)
            if self.data and not self._decoder:  # reading a little again saves copying the rest
                size += len(self.data)
                self._place, self.data = self._stream.seek(self.origin.start), b""
        more = self._stream.read(size)
        self._place += len(more)
        self.final = self._place == self._stop or self._place <= before
        if self._decoder:
            try:
                more = self._decoder.decode(more, self.final).encode("utf-8", "replace")
            except UnicodeDecodeError as error:
                start = self._place - len(error.object)
                raise undecodable(error, self.origin._replace(start=start)) from error
        self.data += more

    def drop(self, size: int) -> None:
        """Let go of the first ``size`` bytes."""
        self.data = self.data[size:]
        self.origin = self.origin._replace(start=self.origin.start + size)

    def last_line_end(self, stop: int) -> int:
        """The place after the last line that ends before ``stop``, or 0."""
        # A CR in the last place may be half of a CRLF.
        return self.data.rfind(b"\n", 0, stop) + 1 or self.data.rfind(b"\r", 0, stop - 1) + 1

    def lines(self) -> Iterator[tuple[Origin, bytes]]:
        """All the rest, in stretches of whole lines."""
        while self.data or not self.final:
            if cut := len(self.data) if self.final else self.last_line_end(len(self.data)):
                yield self.origin, self.data[:cut]
            self.drop(cut)
            self.grow()


def decompressor(head: bytes) -> Callable[[Any], Any] | None:
    """What opens a file that starts with ``head``, if it is compressed."""
    match = _MAGIC.match(head)
    return _DECOMPRESSORS[match.lastindex - 1] if match and match.lastindex else None


@contextmanager
def decompressed(file: File) -> Iterator[IO[bytes]]:
    """The file's bytes. Whatever goes wrong in reading them is an error that names it."""
    with reading(file.path), ExitStack() as opened:
        stream: Any = file.stream or opened.enter_context(open(file.path, "rb"))  # noqa: PTH123
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
            opened.callback(stream.detach)  # the user's stream stays open
        unpack = decompressor(stream.peek(HEAD_BYTES))
        yield opened.enter_context(unpack(stream)) if unpack else stream


@contextmanager
def reading(path: str) -> Iterator[None]:
    """Turn a failure to read ``path`` into an error that names it."""
    try:
        yield
    except (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        if reason := getattr(error, "strerror", None):
            raise WordkinError(f"Cannot read {path}: {reason}.") from error
        raise damaged(path, error) from error


def damaged(path: str, error: Exception) -> WordkinError:
    """The error for a file that its reader gave up on."""
    return WordkinError(
        f"{path} is cut short, damaged or in another format ({str(error).strip():.200}). "
        "Get a whole copy, or give its format or encoding."
    )
