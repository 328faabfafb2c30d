"""Arguments that several commands share, so that each is spelled and explained once."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Inputs = Annotated[
    list[str], Argument(metavar="INPUT...", help="Files, folders or globs; - is standard input.")
]
SavedFile = Annotated[
    Path, Argument(metavar="FILE", help="A file that wordkin saved, or word2vec or GloVe vectors.")
]
Words = Annotated[list[str], Argument(metavar="WORD...", help="The words to ask about.")]
Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON in place of a table.")]
Topn = Annotated[int, Option("--topn", "-n", help="How many results to show.")]
Seed = Annotated[int, Option(help="The seed of every random step.")]
ThreadCount = Annotated[
    int | None, Option("--threads", help="How many threads to use.", show_default="every core")
]
