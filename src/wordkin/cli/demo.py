"""``wordkin demo``."""

import time

from typer import Typer

import wordkin
from wordkin.cli.printing import print_facts, print_table, say

commands = Typer()

_WORDS = ("file", "error", "integer", "socket", "thread", "list", "encoding", "year", "returns")


@commands.command()
def demo() -> None:
    """See the whole flow, on text that every Python has."""
    from wordkin.text.stdlib import stdlib_prose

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
    say("")
    print_facts(vectors.summary() | {"time": f"{time.perf_counter() - started:.1f} s"})
    say("\nNow try your own text: files, folders or tables.", style="bold")
    say("  wordkin train my-texts/ -o my.wk\n  wordkin similar my.wk WORD")
