"""Commands that take a saved file: similar, analogy, evaluate, convert and info."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from wordkin.cli.options import AsJson, Output, SavedFile, ThreadCount, Topn, Words
from wordkin.cli.printing import print_facts, print_frame, print_json, print_table, say
from wordkin.runtime.display import printable

commands = Typer()


@commands.command()
def similar(
    file: SavedFile,
    words: Words,
    topn: Topn = 10,
    as_json: AsJson = False,
) -> None:
    """Show the nearest neighbours of each word."""
    from wordkin.vectors.loading import load_vectors

    found = dict(zip(words, load_vectors(file).most_similar_batch(words, topn=topn), strict=True))
    if as_json:
        print_json({word: _records(near, "cosine") for word, near in found.items()})
        return
    for place, (word, near) in enumerate(found.items()):
        print_table(["word", "cosine"], near, title="\n" * bool(place) + printable(word))


@commands.command()
def analogy(
    file: SavedFile,
    a: Annotated[str, Argument(metavar="A", help="Such as man.")],
    b: Annotated[str, Argument(metavar="B", help="Such as king.")],
    c: Annotated[str, Argument(metavar="C", help="Such as woman.")],
    method: Annotated[str, Option(metavar="NAME", help="3cosadd or 3cosmul.")] = "3cosadd",
    topn: Topn = 10,
    as_json: AsJson = False,
) -> None:
    """A is to B as C is to what?"""
    from wordkin.vectors.loading import load_vectors

    answers = load_vectors(file).analogy(a, b, c, method=method, topn=topn)
    if as_json:
        print_json(_records(answers, "score"))
    else:
        print_table(["word", "score"], answers, title=printable(f"{a} is to {b} as {c} is to"))


@commands.command()
def evaluate(
    file: SavedFile,
    sets: Annotated[
        list[Path],
        Argument(metavar="SET...", help="Similarity or analogy files, or folders of them."),
    ],
    restrict_vocab: Annotated[
        int, Option(metavar="N", help="Analogies use the N most frequent words; 0 is all.")
    ] = 30_000,
    threads: ThreadCount = None,
    as_json: AsJson = False,
) -> None:
    """Score vectors on word-similarity and analogy sets, with 95% intervals."""
    from wordkin.vectors import evaluation
    from wordkin.vectors.loading import load_vectors

    vectors = load_vectors(file, threads=threads)
    scores = evaluation.evaluate(
        vectors, sets, restrict_vocab=restrict_vocab or None, threads=threads
    )
    print_frame(scores, as_json=as_json)


@commands.command()
def convert(
    file: SavedFile,
    output: Output,
    format: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="wordkin (.wk); for vectors, word2vec-text (.txt, .vec), word2vec-binary (.bin) "
            "or glove; for counts, matrix-market (.mtx), csv or tsv.",
            show_default="as the output's name says",
        ),
    ] = None,
    spaces: Annotated[
        str | None, Option(metavar="TEXT", help="What replaces a space inside a word, such as _.")
    ] = None,
    input_format: Annotated[
        str | None, Option(metavar="NAME", help="glove, if a first line only looks like a header.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Read only the first N rows.")] = None,
    encoding: Annotated[
        str, Option(metavar="NAME", help="Of the input's words; escape spells out broken UTF-8.")
    ] = "utf-8",
    duplicates: Annotated[
        str, Option(metavar="RULE", help="For a word that the input repeats: error, or first.")
    ] = "error",
    threads: ThreadCount = None,
) -> None:
    """Write vectors or counts in another format. Add .gz, .bz2, .xz or .zst to compress."""
    from wordkin.vectors import conversion

    loading = {
        "format": input_format,
        "limit": limit,
        "encoding": encoding,
        "duplicates": duplicates,
    }
    written = conversion.convert(
        file, output, format=format, spaces=spaces, threads=threads, loading=loading
    )
    say(f"Wrote {output} in the {written} format.")


@commands.command()
def info(file: SavedFile, as_json: AsJson = False) -> None:
    """Check a file, and say what it holds and how it was made."""
    from wordkin.vectors.loading import describe

    facts = describe(file)
    if as_json:
        print_json(facts)
    else:
        print_facts(facts, result=True)


def _records(neighbours: list[tuple[str, float]], measure: str) -> list[dict[str, object]]:
    return [{"word": word, measure: score} for word, score in neighbours]
