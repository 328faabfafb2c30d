"""Telling what kind of source the user gave, and dividing it into parts."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

from wordkin.runtime.errors import WordkinError, warn
from wordkin.text.batch import Part
from wordkin.text.indexed import WordIndexed
from wordkin.text.sources.documents import Documents, is_missing, is_token_list, stray
from wordkin.text.sources.files import FORMAT_OF_SUFFIX, find_files
from wordkin.text.sources.options import SourceOptions
from wordkin.text.sources.prose import text_parts
from wordkin.text.sources.streams import File

Source = str | os.PathLike[str] | Iterable[Any]

_STREAMS = (io.BufferedIOBase, io.RawIOBase)


class Plan(NamedTuple):
    """The parts of a source, in order."""

    parts: list[Part]
    inputs: Sequence[str] = ()
    skipped: Sequence[str] = ()
    are_tokens: bool = False
    on_disk: bool = False
    """Whether another thread, or a machine that sees the inputs, could read the parts."""


def plan(source: Source, options: SourceOptions) -> Plan:
    """Divide a source into parts. Of an iterable, this takes only the first few items."""
    if _is_file(source):
        return _plan_files([source], options)
    if isinstance(source, WordIndexed):  # it would pass for a list of one-word documents
        raise WordkinError(
            f"This needs text, and {type(source).__name__.lower()} hold none. "
            "Give the files or the corpus that they were made from."
        )
    if hasattr(source, "columns"):
        return _plan_table(source, options)
    if isinstance(source, Mapping | bytes | bytearray) or not isinstance(source, Iterable):
        advice = " Give its values(), or a data frame." if isinstance(source, Mapping) else ""
        raise WordkinError(
            "A source is a path, a data frame, or an iterable of documents; got "
            f"{source!r:.60}, of type {type(source).__name__}.{advice}"
        )
    listed: Any = source
    if hasattr(source, "to_pylist"):  # an Arrow column, whose own items are not strings
        listed = source.to_pylist()
    elif isinstance(source, set | frozenset):  # its order differs between runs
        listed = sorted(source, key=str)
    first, items = _peek(iter(listed))
    if _is_file(first) and not isinstance(first, str):
        return _plan_files(items, options)
    if isinstance(first, Mapping):
        return _plan_table(items, options)
    are_tokens = is_token_list(first)
    if not (are_tokens or isinstance(first, str) or is_missing(first)):
        raise stray(first)
    _refuse_unused(options, "a list of documents", "column", "unit", "encoding")
    if options.format not in (None, "tokens" if are_tokens else "text"):
        _refuse_unused(options, "these documents", "format")
    name = getattr(source, "name", None) if isinstance(source, io.TextIOBase) else None
    inputs = [str(Path(name).absolute())] if isinstance(name, str) else []
    is_table = inputs and FORMAT_OF_SUFFIX.get(Path(inputs[0]).suffix.lower(), "text") != "text"
    if is_table and options.format is None:
        raise WordkinError(
            f"An open file gives its lines as documents, but {name} is a table. Give its name; "
            'to keep the lines, give format="text".'
        )
    return Plan([Documents(items, options, are_tokens)], inputs, are_tokens=are_tokens)


def input_files(source: Source) -> list[str]:
    """The files that reading ``source`` would open. An iterator is left untouched, and has none."""
    items = source if isinstance(source, list | tuple) else [source]
    paths = [item for item in items if isinstance(item, os.PathLike)]
    found = find_files([source] if isinstance(source, str) else paths, SourceOptions())
    return [file.path for file in found.files]


def _is_file(item: object) -> bool:
    return isinstance(item, (str, os.PathLike, *_STREAMS))


def _peek(items: Iterator[Any]) -> tuple[Any, Iterator[Any]]:
    """The first item that is not missing, and all the items."""
    taken = []
    for item in items:
        taken.append(item)
        if not is_missing(item):
            return item, chain(taken, items)
    return None, iter(taken)


def _plan_table(table: Any, options: SourceOptions) -> Plan:
    from wordkin.text.sources.tables import InMemoryTable

    _refuse_unused(options, "a table in memory", "unit", "encoding", "format")
    return Plan([InMemoryTable(table, options)])


def _plan_files(items: Iterable[Any], options: SourceOptions) -> Plan:
    files, hidden, skipped = find_files(items, options)
    if options.format == "tokens":
        raise WordkinError('For a file of ready tokens, give tokenizer="whitespace", not a format.')
    if binary := next((file for file in files if file.format == "binary"), None):
        raise WordkinError(
            f"{binary.path} is not text, CSV, TSV, JSON Lines, Parquet or xlsx. Unpack it or save "
            'it as one of these; if it is text in UTF-16, give encoding="utf-16".'
        )
    tables = [file for file in files if file.format != "text"]
    if not files:
        passed_over = f" Skipped: {_some(skipped + hidden)}." if skipped or hidden else ""
        raise WordkinError(f"The corpus is empty: there is no text file to read.{passed_over}")
    if not tables:
        plain = f"{files[0].path}, which is read as plain text unless its format is given"
        _refuse_unused(options, plain, "column")
    elif all(file.format != "text" or file.size == 0 for file in files):
        _refuse_unused(options, f"{tables[0].path}, in which a row is a document", "unit")
    elif options.column is not None:
        files, skipped = tables, skipped + [f.path for f in files if f.format == "text"]
    else:
        warn(
            f"The text files are read together with the rows of {_some([f.name for f in tables])}. "
            "For only one kind, give a glob such as '*.txt'."
        )
    if skipped:
        wanted = "text" if options.column is None else "a table"
        warn(f"Skipped what is not {wanted}: {_some(skipped)}.")
    parts = list(_file_parts(files, options))
    on_disk = all(file.stamp for file in files)
    return Plan(parts, [file.path for file in files], sorted(skipped + hidden), on_disk=on_disk)


def _file_parts(files: list[File], options: SourceOptions) -> Iterator[Part]:
    for are_text, run in groupby(files, lambda file: file.format == "text"):
        if are_text:
            yield from text_parts(run, options)
        else:
            from wordkin.text.sources.tables import TableFile

            yield from (TableFile(file, options) for file in run)


def _refuse_unused(options: SourceOptions, what: str, *names: str) -> None:
    for name in names:
        if (value := getattr(options, name)) is not None:
            raise WordkinError(f"{name}={value!r} does not apply to {what}.")


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
