"""The commands that make a file: train, count and merge."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import wordkin
from wordkin.cli.options import AsJson, Inputs, Output, Seed, ThreadCount, WindowSize, window_of
from wordkin.cli.printing import print_facts, print_json
from wordkin.cli.reading import checked_output, source_of, with_reading_options
from wordkin.runtime.checks import check_choice
from wordkin.runtime.outputs import check_output

commands = Typer()

CHOSEN = "chosen from the corpus"
MIN_COUNT = "Leave out words that occur less often."
MaxWords = Annotated[int | None, Option(help="Keep only this many of the most frequent words.")]
FixedVocabulary = Annotated[
    Path | None, Option(metavar="FILE", help="Use only the words in this file, one a line.")
]
StopWords = Annotated[
    Path | None, Option(metavar="FILE", help="Leave out the words in this file, one a line.")
]
MemorySize = Annotated[
    str | None,
    Option(metavar="SIZE", help="A budget such as 2GB.", show_default="60% of the machine's"),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
CountsFormat = Annotated[
    str | None,
    Option(
        "--format",
        metavar="NAME",
        help="For other tools: matrix-market, csv or tsv.",
        show_default="as the name says",
    ),
]


@commands.command()
@with_reading_options
def train(
    inputs: Inputs,
    output: Output,
    reading: dict[str, Any],
    dim: Annotated[int | None, Option(help="Numbers in a vector.", show_default=CHOSEN)] = None,
    window: WindowSize = None,
    min_count: Annotated[int | None, Option(help=MIN_COUNT, show_default=CHOSEN)] = None,
    subwords: Annotated[
        float | None,
        Option(help="How much rare words borrow from their spelling; 0 is off.", show_default="1"),
    ] = None,
    phrases: Annotated[bool, Option("--phrases", help="Join collocations, as new_york.")] = False,
    max_words: MaxWords = None,
    vocabulary: FixedVocabulary = None,
    stop_words: StopWords = None,
    seed: Seed = 0,
    threads: ThreadCount = None,
    memory: MemorySize = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Turn text into word vectors."""
    started = time.perf_counter()
    checked_output(check_output(output, filter(None, [vocabulary, stop_words])), inputs)
    options = _given(dim=dim, min_count=min_count, subwords=subwords, client=scheduler)
    options |= window_of(window) | _vocabulary(max_words, vocabulary, stop_words) | reading
    vectors = wordkin.train(
        source_of(inputs), phrases=phrases, seed=seed, threads=threads, memory=memory, **options
    )
    vectors.save(output)
    _close(vectors.summary(), output, started, as_json)


@commands.command()
@with_reading_options
def count(
    inputs: Inputs,
    output: Output,
    reading: dict[str, Any],
    window: WindowSize = "5",
    min_count: Annotated[int, Option(help=MIN_COUNT)] = 1,
    weighting: Annotated[str, Option(help="By distance: flat, harmonic or linear.")] = "flat",
    side: Annotated[str, Option(help="Where to look: both, left or right.")] = "both",
    order: Annotated[str, Option(help="Of the rows: frequency or alphabetical.")] = "frequency",
    gaps: Annotated[str, Option(help="Where a word was left out: keep or close.")] = "keep",
    markers: Annotated[bool, Option(help="Wrap each document in <START> and <END>.")] = False,
    diagonal: Annotated[bool, Option(help="Count a word beside itself.")] = True,
    cap_markers: Annotated[bool, Option(help="Count a marker at most once a word.")] = False,
    max_words: MaxWords = None,
    vocabulary: FixedVocabulary = None,
    stop_words: StopWords = None,
    format: CountsFormat = None,
    threads: ThreadCount = None,
    memory: MemorySize = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Count which words stand near which."""
    started = time.perf_counter()
    checked_output(check_output(output, filter(None, [vocabulary, stop_words])), inputs)
    write = _counts_writer(output, format)
    options = _given(weighting=weighting, side=side, order=order, gaps=gaps, client=scheduler)
    options |= window_of(window) | _vocabulary(max_words, vocabulary, stop_words) | reading
    counts = wordkin.count(
        source_of(inputs),
        min_count=min_count,
        markers=markers,
        diagonal=diagonal,
        cap_markers=cap_markers,
        threads=threads,
        memory=memory,
        **options,
    )
    write(counts)
    _close(counts.summary(), output, started, as_json)


@commands.command()
def merge(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Counts that wordkin saved.")],
    output: Output,
    min_count: Annotated[int, Option(help=MIN_COUNT)] = 1,
    format: CountsFormat = None,
    threads: ThreadCount = None,
    memory: MemorySize = None,
    as_json: AsJson = False,
) -> None:
    """Add up counts that were made apart."""
    from wordkin.runtime.archive import read_archive

    started = time.perf_counter()
    check_output(output, files)
    write = _counts_writer(output, format)
    parts = [wordkin.Counts.from_archive(read_archive(file, "counts")) for file in files]
    counts = wordkin.merge(parts, min_count=min_count, threads=threads, memory=memory)
    write(counts)
    _close(counts.summary(), output, started, as_json)


def _counts_writer(output: Path, format: str | None) -> Callable[["wordkin.Counts"], None]:
    """How to write counts; a format that does not exist is refused before they are made."""
    if format is None and output.suffix in ("", ".wk"):
        return lambda counts: counts.save(output)
    from wordkin.counts.export import FORMAT_OF_SUFFIX, FORMATS

    if format is None and not FORMAT_OF_SUFFIX.keys() & map(str.lower, output.suffixes[-2:]):
        return lambda counts: counts.save(output)
    if format is not None:
        check_choice("format", format, FORMATS)
    return lambda counts: counts.export(output, format)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _vocabulary(max_words: int | None, fixed: Path | None, stop: Path | None) -> dict[str, Any]:
    return _given(max_words=max_words, vocabulary=_word_list(fixed), stop_words=_word_list(stop))


def _word_list(path: Path | None) -> list[str] | None:
    if path is None:
        return None
    return list(wordkin.read(path, format="text", tokenizer="whitespace").words)


def _close(summary: dict[str, Any], output: Path, started: float, as_json: bool) -> None:
    seconds = time.perf_counter() - started
    if as_json:
        print_json(summary | {"saved": str(output), "seconds": seconds})
    else:
        print_facts(summary | {"saved": str(output), "time": f"{seconds:.1f} s"})
