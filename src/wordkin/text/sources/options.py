"""What a source needs to be told."""

import codecs
from dataclasses import dataclass, field

from wordkin.runtime.checks import check_choice
from wordkin.runtime.errors import WordkinError
from wordkin.text import batch

FORMATS = ("text", "csv", "tsv", "jsonl", "parquet", "xlsx", "tokens")
UNITS = ("line", "paragraph", "file")


@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    """The first five are options of `wordkin.read`."""

    column: str | None = None
    header: bool = True
    unit: str | None = None
    encoding: str | None = None
    format: str | None = None
    keep_metadata: bool = True
    divisible: bool = True
    """Whether the tokenizer gives the same tokens for a document that is cut between words."""
    batch_bytes: int = field(default_factory=lambda: batch.BATCH_BYTES)

    def __post_init__(self) -> None:
        if self.unit is not None:
            check_choice("unit", self.unit, UNITS)
        if self.format is not None:
            check_choice("format", self.format, FORMATS)
        try:
            "".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError, UnicodeError):
            raise WordkinError(
                f"There is no encoding {self.encoding!r}. Usual ones are 'utf-8', 'cp1252', "
                "'latin-1' and 'utf-16'."
            ) from None

    @property
    def is_utf8(self) -> bool:
        return self.encoding is None or codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")

    @property
    def is_wide(self) -> bool:
        """Whether ordinary text holds zero bytes in this encoding."""
        return self.encoding is not None and 0 in " ".encode(self.encoding)
