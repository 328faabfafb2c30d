"""Results to standard output, and everything else to standard error."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from wordkin.runtime.display import printable
from wordkin.runtime.progress import Advance, watched_by

if TYPE_CHECKING:
    from pandas import DataFrame


def say(message: str, *, style: str = "", result: bool = False) -> None:
    """Print a message as plain text; ``result`` sends it to standard output."""
    lines = "\n".join(map(printable, message.split("\n")))
    _console(result).print(Text(lines, style), soft_wrap=True)


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], *, title: str | None = None
) -> None:
    """Print a table in which no cell is read as markup or cut short."""
    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, column in enumerate(columns):
        words = any(isinstance(row[place], str | list) for row in rows)
        table.add_column(_cell(column), justify="left" if words else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    if title:
        say(title, style="bold", result=True)
    _console(result=True).print(table)


def print_frame(frame: "DataFrame", *, as_json: bool, title: str | None = None) -> None:
    """Print a data frame as a table, or as a JSON list of records."""
    if as_json:
        print_json(frame.to_dict("records"))
    else:
        print_table(list(frame.columns), frame.itertuples(index=False), title=title)


def print_facts(facts: Mapping[str, object], *, result: bool = False) -> None:
    """Print names beside their values, as in a closing summary."""
    width = max(map(len, facts), default=0) + 2
    for name, value in facts.items():
        line = Text.assemble((name.replace("_", " ").ljust(width), "dim"), _cell(value))
        _console(result).print(line, soft_wrap=True)


def print_json(value: object) -> None:
    """Print strict JSON, in which a number that is not finite is null."""
    print(json.dumps(_plain(value), indent=2, default=str))


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show the stages that begin in this block, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    bars = Progress(*columns, console=_console(), transient=True, redirect_stdout=False)

    @contextmanager
    def bar(label: str, total: float | None) -> Iterator[Advance]:
        task = bars.add_task(label, total=total)
        bars.start()
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()

    try:
        with watched_by(bar):
            yield
    finally:
        if bars.live.is_started:
            bars.stop()


def _console(result: bool = False) -> Console:
    stream = sys.stdout if result else sys.stderr
    # Into a pipe or a file, a row stays on one line.
    return Console(file=stream, width=None if stream.isatty() else 10_000, highlight=False)


def _cell(value: object) -> Text:
    return Text(printable(_written(_plain(value))))


def _written(value: object) -> str:
    match value:
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}" if abs(value) >= 10_000 else str(value)
        case float():
            return f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:,.3f}"
        case dict():
            return ", ".join(f"{name}={item}" for name, item in value.items())
        case list():
            return ", ".join(map(_written, value))
    return str(value)


def _plain(value: Any) -> Any:
    """``value`` in Python's own types."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
