"""Tests on metadata, such as ``"year>=1990"``. Nothing in them is ever run as code."""

import operator
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array
from wordkin.runtime.errors import WordkinError
from wordkin.text.metadata import find_column, listed

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Where = str | Mapping[str, Any] | Iterable[str]

_PERIOD = r"\d{4}(?:-[01]\d(?:-[0-3]\d)?)?"
_ISO_DATE = r"\d{4}-[01]\d(?:-[0-3]\d|$)"
_COMPARISONS = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Condition(NamedTuple):
    column: str
    comparison: str
    value: Any

    def __str__(self) -> str:
        return f"{self.column}{self.comparison}{self.value}"


def parse_conditions(where: Where) -> list[Condition]:
    """A string, several strings, or a mapping from columns to a value or a list of values."""
    if isinstance(where, Mapping):
        return [Condition(column, "=", value) for column, value in where.items()]
    conditions = []
    for text in where if isinstance(where, list | tuple) else [where]:
        match = isinstance(text, str) and re.fullmatch(r"(?s)([^<>=!]+)([<>=!]=|[<>=])(.*)", text)
        if not match:
            raise WordkinError(
                "where takes tests such as 'year>=1990' or 'author=Austen', or a mapping such as "
                f"{{'year': 1990}}; got {text!r:.60}."
            )
        value = re.sub(r"""^(["'])(.*)\1$""", r"\2", match[3].strip())
        conditions.append(Condition(match[1].strip(), match[2], value))
    return conditions


def passing(frame: "DataFrame", conditions: list[Condition]) -> Array:
    """Which rows pass every test. An empty cell passes only ``column=``."""
    passed = np.ones(len(frame), bool)
    for condition in conditions:
        cells = frame[find_column(frame.columns, condition.column)]
        try:
            passed &= _test(cells, condition).fillna(False).to_numpy(bool)
        except (TypeError, ValueError) as error:
            raise WordkinError(
                f"Cannot test {condition}: the column holds {_examples(cells)}. Give one "
                "test at a time, with a value of that kind; dates must be written as 1999-12-31."
            ) from error
        if not passed.any():
            raise WordkinError(
                f"No document passes {' and '.join(map(str, conditions))}. "
                f"The column {cells.name!r} holds {_examples(cells)}."
            )
    return passed


def _test(cells: "Series[Any]", condition: Condition) -> "Series[Any]":
    _, comparison, value = condition
    compare = _COMPARISONS[comparison]
    if cells.dtype == "category":
        cells = cells.astype(object).infer_objects()
    if not str(value).isascii():
        cells = cells.map(_composed)
    if isinstance(value, Collection) and not isinstance(value, str):
        return cells.isin([_comparable(cells, item) for item in value])
    if value is None or (isinstance(value, str) and not value):
        return compare(cells.isna(), True)
    dates, period = _iso_dates(cells), str(value)
    if dates is not None and re.fullmatch(_PERIOD, period):
        # A year, month or day stands for all of itself, so day<=2019-12-31 includes that evening.
        return compare(dates.str[: len(period)], period).reindex(cells.index, fill_value=False)
    value = _comparable(cells, value)
    is_ordered = compare not in (operator.eq, operator.ne)
    is_moment = dates is not None and re.match(_ISO_DATE, period)
    if is_ordered and isinstance(value, str) and re.match(r"-?\d", value) and not is_moment:
        raise TypeError  # as text, "900" comes after "1990", and 12/01/1999 after 01/05/2020
    return compare(cells, value) & cells.notna()


def _iso_dates(cells: "Series[Any]") -> "Series[str] | None":
    """The filled cells as text, if all are dates."""
    if cells.dtype.kind in "biuf":
        return None
    texts = cells.dropna().astype(str)
    return texts if texts.str.match(_ISO_DATE).all() else None


def _comparable(cells: "Series[Any]", value: Any) -> Any:
    """``value`` in the type of ``cells``."""
    import pandas as pd

    kind = pd.api.types.infer_dtype(cells.dropna().head(100))
    if not isinstance(value, str):
        return str(value) if kind == "string" else value
    if kind == "boolean":
        return bool(["false", "true"].index(value.lower()))
    is_numeric = kind in ("integer", "floating", "mixed-integer-float", "decimal")
    return pd.to_numeric(value) if is_numeric else _composed(value)


def _composed(value: Any) -> Any:
    return unicodedata.normalize("NFC", value) if isinstance(value, str) else value


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(\.\d+)?", text))


def _examples(cells: "Series[Any]") -> str:
    values = cells.dropna().astype(object).drop_duplicates().tolist()
    # Values that are not numbers are the likelier cause of trouble.
    values.sort(key=lambda value: _is_number(str(value)))
    return listed(values[:8]) + (" and others" if values[8:] else "") if values else "nothing"
