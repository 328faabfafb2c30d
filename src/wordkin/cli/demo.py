"""``wordkin demo``."""

import tempfile
import time
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import wordkin
from wordkin.cli.printing import print_facts, print_table, say
from wordkin.runtime.outputs import check_output

commands = Typer()

_WORDS = ("file", "error", "integer", "socket", "thread", "list", "encoding", "year")


@commands.command()
def demo(
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Where to write the report.", show_default="a new folder"),
    ] = None,
) -> None:
    """See the whole flow, on text that every Python has."""
    from wordkin.text.stdlib import stdlib_prose

    page = check_output(output or Path(tempfile.mkdtemp(prefix="wordkin-")) / "demo.html")
    started = time.perf_counter()
    say("Training on the docstrings and help topics of this Python's standard library.")
    say("The first run also compiles wordkin's kernels, once.\n", style="dim")
    corpus = wordkin.read([text for text, _ in stdlib_prose()])
    vectors = wordkin.train(corpus)
    print_table(
        ["word", "nearest words"],
        [
            (w, [near for near, _ in vectors.most_similar(w, topn=6)])
            for w in _WORDS
            if w in vectors
        ],
    )
    wordkin.write_report(corpus, page, vectors=vectors, max_words=2000, title="Python's own words")
    say("")
    print_facts(vectors.summary() | {"time": f"{time.perf_counter() - started:.1f} s"})
    say(f"\nTo see the sentences behind any word, open {page.absolute().as_uri()}")
    say("\nNow try your own text: files, folders or tables.", style="bold")
    say("  wordkin train my-texts/ -o my.wk\n  wordkin similar my.wk WORD")
