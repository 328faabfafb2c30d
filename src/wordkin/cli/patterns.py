"""``wordkin patterns``."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

from wordkin.cli.options import AsJson, Inputs, Seed, ThreadCount, Topn
from wordkin.cli.printing import print_facts, print_json, print_table
from wordkin.cli.reading import checked_output, source_of, with_reading_options
from wordkin.runtime.errors import WordkinError

commands = Typer(help="Find character patterns, and classify with them.", no_args_is_help=True)

Size = Annotated[int, Option(help="How many patterns to keep.")]


@commands.command()
@with_reading_options
def mine(
    inputs: Inputs,
    reading: dict[str, Any],
    size: Size = 1000,
    lengths: Annotated[str, Option(help="The patterns' lengths, such as 3-8 or 4,6.")] = "3-8",
    strategy: Annotated[str, Option(help="cover, frequent or sample.")] = "cover",
    min_count: Annotated[int, Option(help="How often a pattern must occur.")] = 1,
    output: Annotated[Path | None, Option("--output", "-o", help="Save the patterns here.")] = None,
    topn: Topn = 30,
    seed: Seed = 0,
    threads: ThreadCount = None,
    as_json: AsJson = False,
) -> None:
    """Choose the character n-grams that cover a corpus best."""
    from wordkin import patterns
    from wordkin.patterns.coded import documents_of
    from wordkin.runtime.checks import check_integer

    check_integer("--topn", topn)
    output = output and checked_output(output, inputs)
    options: dict[str, Any] = {"lengths": _lengths(lengths), "strategy": strategy, "seed": seed}
    options |= {"min_count": min_count, "keep_case": reading.pop("keep_case", False)}
    texts = list(documents_of(source_of(inputs), threads=threads, **reading))
    mined = patterns.mine(texts, size, threads=threads, **options)
    if output:
        mined.save(output)
    coverage = mined.coverage(texts, threads=threads)
    if as_json:
        print_json({"coverage": coverage, "patterns": list(mined)})
    else:
        print_table(["rank", "pattern"], enumerate(map(_shown, mined[:topn]), 1))
        print_facts({"patterns": len(mined), "coverage": coverage}, result=True)


@commands.command()
@with_reading_options
def learn(
    inputs: Inputs,
    reading: dict[str, Any],
    label: Annotated[str, Option(metavar="NAME", help="The column of labels.")] = "label",
    test: Annotated[
        str | None,
        Option(metavar="FILE", help="Texts to score on.", show_default="a fifth of INPUT"),
    ] = None,
    size: Size = 500,
    width: Annotated[int, Option(help="The most characters in a pattern.")] = 8,
    steps: Annotated[int, Option(help="Batches of training in Keras; 0 needs no Keras.")] = 300,
    topn: Topn = 10,
    seed: Seed = 0,
    threads: ThreadCount = None,
    as_json: AsJson = False,
) -> None:
    """Train a classifier that is a list of patterns, and show each class's most telling."""
    from wordkin import patterns
    from wordkin.patterns.backends import installed_backends
    from wordkin.patterns.examples import held_out
    from wordkin.runtime.checks import check_integer

    check_integer("--topn", topn)
    if "keep_case" in reading:
        raise WordkinError("--keep-case does not apply: the classifier reads lower-cased text.")
    train = patterns.read_examples(source_of(inputs), label, threads=threads, **reading)
    if test is None:
        train, scored = held_out(*train, seed=seed)
    else:
        scored = patterns.read_examples(source_of([test]), label, threads=threads, **reading)
    options: dict[str, Any] = {"width": width, "seed": seed, "threads": threads}
    if check_integer("--steps", steps, least=0):
        os.environ.setdefault("KERAS_BACKEND", [*installed_backends(), "jax"][0])
        from wordkin import nn

        classifier = nn.learn(*train, size, steps=steps, **options)
    else:
        classifier = patterns.learn(*train, size, **options)

    facts = {"accuracy": classifier.accuracy(*scored), "test_texts": len(scored[0])}
    facts |= {"training_texts": len(train[0])}
    table = classifier.table()
    if as_json:
        records = table.assign(weights=classifier.weights[table.index].tolist()).to_dict("records")
        model = {"classes": classifier.classes, "bias": classifier.bias, "patterns": records}
        print_json(facts | model)
    else:
        best = table.assign(pattern=table["pattern"].map(_shown)).drop(columns="regex")
        rows = best.groupby("label", sort=False).head(topn).astype({"label": str})
        print_table(list(rows.columns), rows.itertuples(index=False))
        print_facts({"patterns": len(table), **facts}, result=True)


def _lengths(written: str) -> list[int]:
    if not re.fullmatch(r"\d{1,3}(-\d{1,3})?(,\d{1,3}(-\d{1,3})?)*", written.replace(" ", "")):
        raise WordkinError(f"--lengths must be like 3-8 or 4,6; got {written!r}.")
    spans = [sorted(map(int, span.split("-"))) for span in written.replace(" ", "").split(",")]
    return [length for span in spans for length in range(span[0], span[-1] + 1)]


def _shown(pattern: str) -> str:
    """A pattern whose spaces can be seen."""
    return pattern.replace(" ", "␣")
