"""Commands that make something to look at: plot and report."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from wordkin.cli.options import (
    Bins,
    Block,
    By,
    Inputs,
    Output,
    Period,
    Seed,
    ThreadCount,
    WindowSize,
    window_of,
)
from wordkin.cli.printing import say
from wordkin.cli.reading import checked_output, source_of, with_reading_options
from wordkin.runtime.errors import WordkinError

commands = Typer()


class Kind(StrEnum):
    MAP = "map"
    HEAT = "heat"
    NEIGHBOURS = "neighbours"
    CHANGE = "change"


_TAKES = {
    Kind.MAP: ("topn", "method"),
    Kind.HEAT: ("measure", "window"),
    Kind.NEIGHBOURS: ("topn", "block", "resamples", "seed"),
    Kind.CHANGE: ("by", "bins", "period", "seed"),
}


@commands.command()
@with_reading_options
def plot(
    file: Annotated[
        str,
        Argument(
            metavar="FILE",
            help="Vectors for a map; counts or text for heat; text for neighbours and change.",
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", help="The picture: .png, .svg or .pdf.")],
    reading: dict[str, Any],
    words: Annotated[
        list[str] | None,
        Argument(metavar="[WORD...]", help="The words to show.", show_default="frequent ones"),
    ] = None,
    kind: Annotated[
        Kind | None,
        Option(help="What to draw.", show_default="change with --by, heat for counts, else map"),
    ] = None,
    topn: Annotated[
        int | None, Option("--topn", "-n", help="map, neighbours: how many for each word.")
    ] = None,
    method: Annotated[str | None, Option(metavar="NAME", help="map: pca or tsne.")] = None,
    measure: Annotated[str | None, Option(metavar="NAME", help="heat: count or ppmi.")] = None,
    window: WindowSize = None,
    resamples: Annotated[int | None, Option(help="neighbours: how many resamples.")] = None,
    block: Block = None,
    by: By = None,
    bins: Bins = None,
    period: Period = None,
    seed: Annotated[int | None, Option(help="neighbours, change: the random seed.")] = None,
    threads: ThreadCount = None,
) -> None:
    """Draw a map, a heat map, neighbours with intervals, or a word's change."""
    given = locals()
    import wordkin
    from wordkin import plot
    from wordkin.plot.figures import check_picture
    from wordkin.study.groups import parse_bins
    from wordkin.vectors.loading import is_saved, load_vectors

    checked_output(check_picture(output), [file])
    saved = wordkin.load(file) if is_saved(file) else None
    kind = kind or (
        Kind.CHANGE if by else Kind.HEAT if isinstance(saved, wordkin.Counts) else Kind.MAP
    )
    options = {name: given[name] for names in _TAKES.values() for name in names}
    options = {name: value for name, value in options.items() if value is not None}
    _check_request(kind, [*options], [*reading], words or [], is_saved=saved is not None)

    source = source_of([file])
    if kind == Kind.MAP:
        ax = plot.word_map(load_vectors(file, threads=threads), words or None, **options)
    elif kind == Kind.HEAT:
        counting = window_of(options.pop("window", None))
        counts = saved or wordkin.count(source, threads=threads, **counting, **reading)
        ax = plot.heat_map(counts, words or None, **options)
    elif kind == Kind.NEIGHBOURS:
        table = wordkin.stability(source, words or [], threads=threads, **options, **reading)
        ax = plot.neighbour_intervals(table)
    else:
        options["bins"] = parse_bins(bins)
        table = wordkin.trajectory(source, words or [], threads=threads, **options, **reading)
        ax = plot.change_over_time(table)
    plot.save_picture(ax, output)
    say(f"Wrote {output}.")


def _check_request(
    kind: Kind, options: list[str], reading: list[str], words: list[str], *, is_saved: bool
) -> None:
    """Refuse whatever the kind of plot would otherwise ignore."""
    if strays := [name for name in options if name not in _TAKES[kind]]:
        kinds = " or ".join(other for other, names in _TAKES.items() if strays[0] in names)
        raise WordkinError(f"--{strays[0]} is for --kind {kinds}, and this plot is {kind}.")
    if (is_saved or kind == Kind.MAP) and (reading or "window" in options):
        raise WordkinError(
            f"{[*reading, 'window'][0]} applies to text, and this plot is of saved vectors or "
            "counts. Give it to wordkin train or wordkin count."
        )
    if kind in (Kind.NEIGHBOURS, Kind.CHANGE):
        if is_saved:
            raise WordkinError(f"A plot of {kind} needs the text itself. Give that as FILE.")
        if len(words) != 1:
            raise WordkinError(f"A plot of {kind} shows one word; got {len(words)}.")
    if kind == Kind.CHANGE and "by" not in options:
        raise WordkinError("A plot of change needs groups. Name their column with --by.")


@commands.command()
@with_reading_options
def report(
    inputs: Inputs,
    output: Output,
    reading: dict[str, Any],
    vectors: Annotated[
        Path | None, Option(metavar="FILE", help="Use these vectors, in place of training.")
    ] = None,
    by: By = None,
    bins: Bins = None,
    period: Period = None,
    block: Block = None,
    word: Annotated[
        list[str] | None,
        Option("--word", "-w", metavar="WORD", help="Include this word, however rare; repeatable."),
    ] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The page's heading.")] = None,
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="Show this column beside each line.")
    ] = None,
    lines: Annotated[int, Option(help="Example lines for each word; 0 quotes nothing.")] = 5,
    max_words: Annotated[int, Option(help="How many words can be looked up.")] = 7500,
    seed: Seed = 0,
    threads: ThreadCount = None,
) -> None:
    """Write one HTML page to explore a corpus offline, or to mail."""
    from wordkin.report.writing import write_report
    from wordkin.study.groups import parse_bins

    options: dict[str, Any] = {"by": by, "bins": parse_bins(bins), "period": period, "block": block}
    options |= {"vectors": vectors, "words": word or (), "title": title, "label": label}
    options |= {"lines": lines, "max_words": max_words, "seed": seed, "threads": threads}
    page = write_report(source_of(inputs), checked_output(output, inputs), **options, **reading)
    quotes = " It quotes the corpus." if lines else ""
    say(f"Wrote {page} ({page.stat().st_size / 1e6:.1f} MB). Open it in a browser.{quotes}")
