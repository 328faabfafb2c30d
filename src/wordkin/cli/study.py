"""Commands that give evidence: collocates, kwic, why, stability and change."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rich.cells import cell_len
from typer import Argument, Option, Typer

from wordkin.cli.options import (
    AsJson,
    Bins,
    Block,
    By,
    Inputs,
    Period,
    Seed,
    ThreadCount,
    Topn,
    WindowSize,
    Words,
    window_of,
)
from wordkin.cli.printing import print_frame, print_table, say
from wordkin.cli.reading import checked_output, source_of, with_reading_options
from wordkin.runtime.checks import check_integer
from wordkin.runtime.display import printable
from wordkin.runtime.errors import WordkinError

if TYPE_CHECKING:
    from pandas import DataFrame

commands = Typer()

_SHOWN = 20
_MOST_RATES = 6

Input = Annotated[
    str, Argument(metavar="INPUT", help="A file, a folder or a quoted glob; - is standard input.")
]
Csv = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE.csv", help="Write the table to this file.")
]
Rows = Annotated[
    int | None,
    Option("--topn", "-n", help="How many rows.", show_default=f"{_SHOWN}; all in JSON or a file"),
]


@commands.command()
@with_reading_options
def collocates(
    source: Input,
    words: Words,
    reading: dict[str, Any],
    measure: Annotated[
        str,
        Option(
            metavar="NAME",
            help="Rank by logdice, count, pmi, ppmi, npmi, log_likelihood, t_score or chi_squared.",
        ),
    ] = "logdice",
    window: WindowSize = "5",
    side: Annotated[str, Option(metavar="NAME", help="both, left or right.")] = "both",
    min_count: Annotated[int, Option(help="Leave out pairs that are rarer than this.")] = 3,
    topn: Rows = None,
    threads: ThreadCount = None,
    as_json: AsJson = False,
    output: Csv = None,
) -> None:
    """Show the words that keep each word company."""
    import pandas as pd

    import wordkin

    output = _checked(output, [source])
    corpus = wordkin.read(source_of([source]), threads=threads, **reading)
    options: dict[str, Any] = {"measure": measure, "side": side}
    options |= window_of(window) | {"min_count": min_count, "topn": _rows(topn, as_json, output)}
    tables = [wordkin.collocates(corpus, word, **options) for word in words]
    whole = pd.concat(tables, keys=[table.attrs["word"] for table in tables], names=["node"])
    if not _delivered(whole.reset_index("node"), as_json, output):
        for place, table in enumerate(tables):
            title = f"{table.attrs['word']} ({table.attrs['frequency']:,} uses)"
            shown = dict.fromkeys(["word", "count", table.attrs["measure"], "logdice", "pmi"])
            _show(table[[*shown]], title, place)


@commands.command()
@with_reading_options
def kwic(
    source: Input,
    words: Words,
    reading: dict[str, Any],
    near: Annotated[
        str | None, Option(metavar="WORD", help="Keep only lines with this word in the window.")
    ] = None,
    window: WindowSize = "5",
    width: Annotated[int, Option(help="How many characters to quote on each side.")] = 40,
    topn: Rows = None,
    threads: ThreadCount = None,
    as_json: AsJson = False,
    output: Csv = None,
) -> None:
    """Show each word or quoted phrase in its lines of text."""
    import pandas as pd

    import wordkin

    output = _checked(output, [source])
    corpus = wordkin.read(source_of([source]), threads=threads, **reading)
    limit = _rows(topn, as_json, output)
    tables = [
        wordkin.concordance(corpus, word, near=near, width=width, limit=limit, **window_of(window))
        for word in words
    ]
    if _delivered(pd.concat(tables), as_json, output):
        return
    # What is the same for every document, or as long as a text, would only crowd the line.
    cells = corpus.metadata.astype("string").fillna("–")
    brief = [n for n in cells if cells[n].nunique() > 1 and cells[n].str.len().max() <= 60][:3]
    for place, (word, table) in enumerate(zip(words, tables, strict=True)):
        title = f"{word}: {len(table):,} of {table.attrs['matches']:,} lines"
        say("\n" * bool(place) + printable(title), style="bold", result=True)
        lefts = [printable(left) for left in table["left"]]
        indent = max(map(cell_len, lefts), default=0)
        for left, (document, _, found, right, *_) in zip(lefts, table.to_numpy(), strict=True):
            line = " " * (indent - cell_len(left)) + left + printable(found + right)
            line += " " * (indent + cell_len(found) + width - cell_len(line))
            about = ", ".join(map(str, [document, *cells.loc[document, brief]]))
            say(f"{line}  [{printable(about)}]", result=True)


@commands.command()
@with_reading_options
def why(
    source: Input,
    first: Annotated[str, Argument(metavar="WORD", help="One word.")],
    second: Annotated[str, Argument(metavar="OTHER", help="The word to compare it with.")],
    reading: dict[str, Any],
    window: WindowSize = "5",
    min_count: Annotated[
        int | None, Option(help="Leave out contexts that are rarer than this.", show_default="5")
    ] = None,
    topn: Topn = 10,
    threads: ThreadCount = None,
    as_json: AsJson = False,
    output: Csv = None,
) -> None:
    """Show the contexts that two words share, and those that tell them apart."""
    import wordkin

    output = _checked(output, [source])
    options: dict[str, Any] = window_of(window) | {"min_count": min_count, "topn": topn}
    table = wordkin.why(source_of([source]), first, second, threads=threads, **options, **reading)
    if _delivered(table, as_json, output):
        return
    first, second, similarity = (table.attrs[name] for name in ("first", "second", "similarity"))
    titles = {
        "shared": f"What {first} and {second} share (their profiles' cosine is {similarity:.3f})",
        "first": f"More typical of {first}",
        "second": f"More typical of {second}",
    }
    for place, (kind, title) in enumerate(titles.items()):
        rows = []
        for row in table[table["kind"] == kind].to_dict("records"):
            sides = ["first", "second"] if kind == "shared" else [kind]
            one, *other = (row[f"example_{side}"] for side in sides)
            numbers = f"{row['share']:.1%}", row["count_first"], row["count_second"]
            rows += [(row["context"], *numbers, one), *(("",) * 4 + (line,) for line in other)]
        columns = ["context", "share", first, second, "example"]
        print_table(columns, rows, title="\n" * bool(place) + printable(title))


@commands.command()
@with_reading_options
def stability(
    source: Input,
    words: Words,
    reading: dict[str, Any],
    resamples: Annotated[int, Option(help="How many times to resample the documents.")] = 20,
    block: Block = None,
    dim: Annotated[int | None, Option(help="The vectors' dimensions, as for train.")] = None,
    window: WindowSize = None,
    min_count: Annotated[int | None, Option(help="The least count, as for train.")] = None,
    topn: Topn = 10,
    seed: Seed = 0,
    threads: ThreadCount = None,
    as_json: AsJson = False,
    output: Csv = None,
) -> None:
    """Show how well each word's neighbours survive resampling the documents."""
    import wordkin

    output = _checked(output, [source])
    recipe = {"dim": dim, "min_count": min_count}
    options: dict[str, Any] = {name: value for name, value in recipe.items() if value is not None}
    options |= window_of(window) | {
        "resamples": resamples,
        "block": block,
        "topn": topn,
        "seed": seed,
    }
    table = wordkin.stability(source_of([source]), words, threads=threads, **options, **reading)
    if not _delivered(table, as_json, output):
        for place, (word, own) in enumerate(table.groupby("word", sort=False)):
            shares = {f"in top {topn}": own["in_top"].map("{:.0%}".format)}
            _show(own.drop(columns=["word", "in_top"]).assign(**shares), str(word), place)
    blocks = f"{table.attrs['blocks']:,} {table.attrs['block']}"
    say(f"From {resamples:,} resamples of {blocks}; low to high is a 95% interval.")


@commands.command()
@with_reading_options
def change(
    inputs: Inputs,
    by: By,
    reading: dict[str, Any],
    bins: Bins = None,
    period: Period = None,
    block: Block = None,
    window: Annotated[int, Option(metavar="N", help="How many words on each side count.")] = 5,
    min_count: Annotated[int, Option(help="Test only words that occur this often.")] = 20,
    topn: Rows = None,
    seed: Seed = 0,
    threads: ThreadCount = None,
    as_json: AsJson = False,
    output: Csv = None,
) -> None:
    """Find the words that are used differently in different groups or periods."""
    import wordkin
    from wordkin.study.groups import parse_bins
    from wordkin.study.shuffling import LEVEL

    output, rows = _checked(output, inputs), _rows(topn, as_json, output)
    options: dict[str, Any] = {"by": by, "bins": parse_bins(bins), "period": period, "block": block}
    options |= {"window": window, "min_count": min_count, "seed": seed, "threads": threads}
    table = wordkin.change(source_of(inputs), **options, **reading)
    groups, found = table.attrs["groups"], table[table["q"] <= LEVEL]
    if not _delivered(table[:rows], as_json, output):
        verdict = f"{len(found):,} of" if len(found) else "Nothing significant: none of"
        say(f"{verdict} {len(table):,} words differ in use at q ≤ {LEVEL}.", result=True)
        rates = {f"per_million_{name}": f"{name} per M" for name in groups}
        shown = [*(rates if len(groups) <= _MOST_RATES else ())]
        shown += ["before", "after"] if len(groups) > 2 else []
        if len(found):
            found = found[["word", "score", "q", *shown, "gained", "lost"]][:rows]
            print_frame(found.rename(columns=rates), as_json=False)
    sizes = zip(groups, table.attrs["blocks"], strict=True)
    compared = ", ".join(f"{name} ({size:,})" for name, size in sizes)
    if len(groups) > _SHOWN:
        compared = f"{len(groups):,} groups ({sum(table.attrs['blocks']):,} in all)"
    advice = " If documents share a book or an author, name that column with --block."
    guessed = table.attrs["block"] == "runs of documents"
    say(printable(f"Compared {table.attrs['block']} in {compared}.") + advice * guessed)


def _checked(output: Path | None, inputs: list[str]) -> Path | None:
    if output is not None and output.suffix.lower() != ".csv":
        raise WordkinError(f"The output {output} must end in .csv. For JSON, use --json.")
    return output and checked_output(output, inputs)


def _rows(topn: int | None, as_json: bool, output: Path | None) -> int | None:
    if topn is None:
        return None if as_json or output else _SHOWN
    return check_integer("topn", topn)


def _delivered(table: "DataFrame", as_json: bool, output: Path | None) -> bool:
    """Write the table as a file or as JSON, if either was asked for."""
    from wordkin.study.tables import write_csv

    if output:
        write_csv(table, output)
        say(f"Wrote {len(table):,} rows to {output}.")
    if as_json:
        print_frame(table, as_json=True)
    return as_json or output is not None


def _show(table: "DataFrame", title: str, place: int) -> None:
    print_frame(table, as_json=False, title="\n" * bool(place) + printable(title))
