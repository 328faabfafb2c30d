"""Which group each document belongs to."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError, warn
from wordkin.text.corpus import Corpus
from wordkin.text.metadata import find_column, listed

if TYPE_CHECKING:
    from pandas import Series

Labels = str | Iterable[Any]
"""The name of a column of the metadata, or one value for each document."""
Bins = int | Sequence[float] | None

MAX_GROUPS = 500

_BINS_RULE = "bins must be a number of groups, or the rising values at which a new group starts"


class Groups(NamedTuple):
    names: list[Any]
    codes: Array
    """Each document's index into ``names``, or -1 if it is in no group."""

    def keeping(self, kept: Array) -> "Groups":
        """Only the groups that a mask keeps."""
        codes = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[self.codes]
        return Groups([name for name, keep in zip(self.names, kept, strict=True) if keep], codes)

    def totals(self, values: Array) -> Array:
        """Each group's sum of one value for each document."""
        return np.bincount(self.codes + 1, values, len(self.names) + 1)[1:]


def column_of(corpus: Corpus, labels: Labels, option: str) -> "Series[Any]":
    """One value for each document. Blank text is no value."""
    values = _values(corpus, labels, option)
    if values.dtype.kind != "O":
        return values
    return values.mask(np.array([isinstance(v, str) and not v.strip() for v in values], bool))


def _values(corpus: Corpus, labels: Labels, option: str) -> "Series[Any]":
    import pandas as pd

    if isinstance(labels, str) or not np.iterable(labels):
        return corpus.metadata[find_column(corpus.metadata.columns, labels)]
    is_array = getattr(labels, "ndim", None) == 1
    values = pd.Series(labels if is_array else list(labels))
    if len(values) != len(corpus):
        raise WordkinError(
            f"{option} must name a column, or give one value for each of the {len(corpus):,} "
            f"documents; got {len(values):,} values."
        )
    return values.reset_index(drop=True)


def codes_of(values: "Series[Any]", option: str, *, sort: bool) -> tuple[Array, list[Any]]:
    """Each value's index among the distinct values, or -1 if it is empty; and those values."""
    try:
        codes, distinct = values.factorize(sort=sort)
    except TypeError as error:
        raise WordkinError(
            f"{option} must hold plain values of one kind, such as names or years: {error}."
        ) from error
    return codes, distinct.tolist()


def groups_of(corpus: Corpus, by: Labels, bins: Bins = None, period: int | None = None) -> Groups:
    """Two or more groups, in order: the distinct values of ``by``, or ranges of them."""
    values = column_of(corpus, by, "by")
    if empty := int(values.isna().sum()):
        missing = by if isinstance(by, str) else "group"
        warn(f"{empty:,} of {len(values):,} documents have no {missing} and are left out.")
    if bins is None and period is None:
        codes, names = codes_of(values, "by", sort=True)
        groups = Groups(
            [int(n) if isinstance(n, float) and n % 1 == 0 else n for n in names], codes
        )
    elif bins is not None and period is not None:
        raise WordkinError("Give either bins or period, not both.")
    else:
        groups = _binned(_numbers(values), np.diff(corpus.offsets), bins, period)
    if len(groups.names) < 2:
        found = f"only {listed(groups.names)}" if groups.names else "none"
        raise WordkinError(
            f"A comparison needs two groups or more; found {found}. Choose another column, "
            "narrower bins or more documents."
        )
    if len(groups.names) > MAX_GROUPS:
        raise WordkinError(
            f"There are {len(groups.names):,} groups; the limit is {MAX_GROUPS}. Join numbers or "
            "dates with bins or period, or choose another column."
        )
    if len(set(map(str, groups.names))) < len(groups.names):
        raise WordkinError(f"Some of the groups {listed(groups.names)} differ only in their type.")
    return groups


def parse_bins(typed: str | None) -> Bins:
    """``bins`` as typed: a number of groups such as ``4``, or first values: ``1950,1980``."""
    try:
        if typed is None or "," not in typed:
            return None if typed is None else int(typed)
        return [float(edge) for edge in typed.split(",") if edge.strip()]
    except ValueError as error:
        raise WordkinError(f"{_BINS_RULE}; got {typed!r:.60}.") from error


def _numbers(values: "Series[Any]") -> Array:
    """Numbers as they are, and dates as their years; NaN where a cell is empty."""
    import pandas as pd

    if not pd.api.types.is_numeric_dtype(values):
        texts = values.astype("string")
        years = texts.str.extract(r"^(\d{4})-\d\d", expand=False)
        numbers = pd.to_numeric(years.fillna(texts), errors="coerce")
        if len(others := values[numbers.isna() & values.notna()]):
            raise WordkinError(
                "bins and period need numbers, or dates that start with the year, such as "
                f"1999-12-31; got {others.iloc[0]!r:.60}."
            )
        values = numbers
    return values.to_numpy(np.float64, na_value=np.nan)


def _binned(numbers: Array, lengths: Array, bins: Any, period: int | None) -> Groups:
    """Ranges, each named after the least and the greatest number in it."""
    known = np.isfinite(numbers)
    distinct, which = np.unique(numbers[known], return_inverse=True)
    if period is not None:
        ranges = distinct // check_integer("period", period)
    elif isinstance(bins, Integral) and int(bins) > MAX_GROUPS:  # a year, not a count
        ranges = distinct >= bins
    elif isinstance(bins, Integral):
        tokens = np.bincount(which, lengths[known])
        middles = (np.cumsum(tokens) - tokens / 2) / max(tokens.sum(), 1)
        count = check_integer("bins", bins, least=2)
        ranges = np.minimum(middles * count // 1, count - 1)
    else:
        edges = np.asarray(bins)
        if edges.ndim != 1 or edges.dtype.kind not in "iuf" or not (np.diff(edges) > 0).all():
            raise WordkinError(f"{_BINS_RULE}; got {bins!r:.60}.")
        ranges = np.searchsorted(edges, distinct, "right")
    _, firsts, places = np.unique(ranges, return_index=True, return_inverse=True)
    codes = np.full(len(numbers), -1)
    codes[known] = places[which]
    ends = [(distinct[a], distinct[b - 1]) for a, b in pairwise([*firsts, len(distinct)])]
    return Groups(["–".join(dict.fromkeys(f"{n:.12g}" for n in two)) for two in ends], codes)
