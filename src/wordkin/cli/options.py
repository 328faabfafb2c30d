"""Arguments that several commands share, so that each is spelled and explained once."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wordkin.runtime.errors import WordkinError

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
WindowSize = Annotated[
    str | None,
    Option(metavar="N", help="How many words on each side count; 'document' takes them all."),
]
By = Annotated[str | None, Option(metavar="COLUMN", help="The column that gives the groups.")]
Bins = Annotated[
    str | None,
    Option(
        metavar="N|A,B,...",
        help="Join numbers or dates into N groups, or start a new group at each of A, B, ...",
    ),
]
Period = Annotated[
    int | None, Option(metavar="YEARS", help="Join years into spans; 10 gives decades.")
]
Block = Annotated[
    str | None,
    Option(
        metavar="COLUMN",
        help="The column that says which documents are related, such as book or author; "
        "'document' if none are.",
        show_default="the file, or neighbouring documents",
    ),
]


def window_of(size: str | None) -> dict[str, Any]:
    """``--window`` as the option of a function, if it was given."""
    if size is None:
        return {}
    try:
        return {"window": None if size.lower() in ("document", "none") else int(size)}
    except ValueError:
        raise WordkinError(
            f"--window must be a whole number or 'document'; got {size!r}."
        ) from None
