"""How every command names its inputs and says how to read them."""

import functools
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, BinaryIO, TypeVar

from typer import Option

from wordkin.runtime.outputs import check_output

R = TypeVar("R")


def _option(name: str, flag: str, metavar: str, help: str, kind: Any = str) -> inspect.Parameter:
    option = Option(flag, metavar=metavar or None, help=help, show_default=False)
    return inspect.Parameter(
        f"reading_{name}",
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )


_OPTIONS = (
    _option("column", "--column", "NAME", "The column of a table that holds the text."),
    _option("header", "--header/--no-header", "", "Whether a table names its columns.", bool),
    _option("unit", "--unit", "UNIT", "A document in plain text: line, paragraph or file."),
    _option("encoding", "--encoding", "NAME", "The text's encoding, if it is not UTF-8."),
    _option("format", "--input-format", "NAME", "text, csv, tsv, jsonl, parquet or xlsx."),
    _option("tokenizer", "--tokenizer", "NAME", "words (the default), or whitespace."),
    _option("keep_case", "--keep-case", "", "Do not lower-case words.", bool),
    _option("token_pattern", "--token-pattern", "REGEX", "Take this pattern's matches as tokens."),
    _option("sentences", "--sentences", "", "Stop windows at the ends of sentences.", bool),
    _option("dedupe", "--dedupe", "", "Drop documents that repeat an earlier one.", bool),
    _option("where", "--where", "TEST", "Keep documents that pass, e.g. 'year>=1990'.", list[str]),
)


def with_reading_options(command: Callable[..., R]) -> Callable[..., R]:
    """Add the options of `wordkin.read` to a command; put it below ``@app.command()``.

    The command declares ``reading: dict[str, Any]`` and gets there the options that were given.
    """

    @functools.wraps(command)
    def run(**given: Any) -> R:
        values = {
            option.name.removeprefix("reading_"): given.pop(option.name) for option in _OPTIONS
        }
        reading = {name: value for name, value in values.items() if value not in (None, [])}
        return command(**given, reading=reading)

    signature = inspect.signature(command, eval_str=True)
    parameters = [*(p for p in signature.parameters.values() if p.name != "reading"), *_OPTIONS]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def source_of(inputs: list[str]) -> list[Path | BinaryIO]:
    """The source that INPUT... names: files, folders, globs, and ``-`` for standard input."""
    from wordkin.text.sources import as_path

    return [sys.stdin.buffer if name == "-" else as_path(name) for name in inputs]


def checked_output(output: Path, inputs: list[str]) -> Path:
    """``output``, unless it cannot be written or is one of the files that INPUT... names."""
    from wordkin.text.sources import input_files

    redirected = [Path("/dev/stdin")] if "-" in inputs else []
    return check_output(output, [*input_files(source_of(inputs)), *redirected])
