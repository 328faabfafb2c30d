"""What is known about each document: its file, and the other cells of its row."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from wordkin.runtime.arrays import Array
from wordkin.runtime.errors import WordkinError

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Name = TypeVar("Name")

# The mark of an Arrow table whose cells were all read as strings.
UNTYPED = {b"wordkin": b"untyped"}

# No leading zero, and few enough digits to be held exactly: codes such as 007 stay text.
_INTEGER = r"-?(?:0|[1-9][0-9]{0,17})"
_NUMBER = r"-?(?:(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+][0-9]{1,2})?"
_NO_NUMBER = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"]


def folded(name: object) -> str:
    """A column's name without what people do not notice: case, outer spaces, Unicode form."""
    return " ".join(unicodedata.normalize("NFC", str(name)).casefold().split())


def listed(names: Iterable[object]) -> str:
    """Names for a message."""
    written = [f"{name!r:.40}" for name in names]
    return ", ".join(written[:40]) + (f" and {len(written) - 40:,} more" if written[40:] else "")


def find_column(columns: Iterable[Name], name: object, table: str = "the metadata") -> Name:
    """The one of ``columns`` that ``name`` means, in any letter case."""
    names = list(columns)
    exact = [column for column in names if column == name]
    found = exact or [column for column in names if folded(column) == folded(name)]
    if len(found) == 1:
        return found[0]
    if found:
        raise WordkinError(f"In {table}, {name!r} could be any of {listed(found)}. Spell it so.")
    known = f"Its columns are {listed(names)}." if names else "Only tables and files have columns."
    raise WordkinError(f"There is no column {name!r} in {table}. {known}")


@dataclass(frozen=True, eq=False)
class Metadata:
    """The makings of a data frame, which is built when it is first asked for."""

    documents: int
    tables: Sequence[tuple[int, Any]] = ()
    """Arrow tables or pandas frames, each with the number of its first document."""
    files: Sequence[tuple[str, int]] = ()
    """Each file's name and number of documents."""
    chosen: "tuple[Metadata, Array] | None" = None

    def take(self, documents: Array) -> Self:
        return replace(self, chosen=(self, documents))

    @cached_property
    def frame(self) -> "DataFrame":
        import pandas as pd

        if self.chosen:
            whole, documents = self.chosen
            return whole.frame.take(documents).reset_index(drop=True)
        frame = self._joined().reindex(pd.RangeIndex(self.documents))
        if self.files:
            names, counts = zip(*self.files, strict=True)
            name = "source_file" if "file" in map(folded, frame.columns) else "file"
            texts = [name.encode("utf-8", "replace").decode() for name in names]
            frame[name] = pd.Index(texts).repeat(np.array(counts))
        return frame

    def _joined(self) -> "DataFrame":
        import pandas as pd

        frames, spellings, untyped = [], dict[str, str](), set[str]()
        for first, table in self.tables:
            frame = table if isinstance(table, pd.DataFrame) else table.to_pandas()
            # One file's "Year" is another's "year".
            if len(set(map(folded, frame.columns))) == len(frame.columns):
                frame = frame.rename(columns=lambda name: spellings.setdefault(folded(name), name))
            if not isinstance(table, pd.DataFrame) and table.schema.metadata == UNTYPED:
                untyped.update(frame.columns)
            frames.append(frame.set_axis(pd.RangeIndex(first, first + len(frame))))
        joined = pd.concat(frames) if frames else pd.DataFrame()
        for name in untyped:
            joined[name] = _typed(joined[name])
            if name.isdigit() and joined[name].isna().all():  # from a separator that ends each row
                del joined[name]
        return joined


def _typed(cells: "Series[Any]") -> "Series[Any]":
    """Strings as integers, numbers or truth values, if that is what all of them are."""
    import pandas as pd

    codes, distinct = pd.factorize(cells)
    texts = pd.Series(distinct).astype("string").str.strip().replace("", None)
    values = texts.mask(texts.isin(_NO_NUMBER))
    known, complete = values.dropna(), bool(values.notna().all() and (codes >= 0).all())

    def all_match(pattern: str) -> bool:
        return not known.empty and bool(known.str.fullmatch(pattern).all())

    typed: Any
    if all_match(_INTEGER):
        typed = values.astype("int64" if complete else "Int64")
    elif all_match(_NUMBER):
        typed = values.astype("Float64").astype("float64")
    elif all_match("(?i:true|false)"):
        typed = (values.str.lower() == "true").astype("bool" if complete else "boolean")
    else:
        typed = texts.astype(object).where(texts.notna(), None).infer_objects()
    return typed.reindex(codes).set_axis(cells.index)
