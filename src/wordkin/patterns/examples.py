"""Texts with labels."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from wordkin.patterns.alphabet import listed_texts
from wordkin.patterns.coded import TextSource
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError
from wordkin.text.metadata import find_column
from wordkin.text.reading import read

Examples = tuple[list[str], list[Any]]


def read_examples(source: TextSource, label: str, **reading: Any) -> Examples:
    """The texts of a table and its column ``label``; ``reading`` is as for `wordkin.read`."""
    corpus = read(source, **reading)
    column = find_column(corpus.metadata.columns, label)
    return checked_examples(corpus.texts(), corpus.metadata[column])


def checked_examples(texts: Iterable[str], labels: Iterable[Any]) -> Examples:
    """Both as lists, if there are some texts and each has a label."""
    import pandas as pd

    texts = listed_texts(texts)
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise WordkinError(f"labels must be a list with one for each text; got {labels!r:.60}.")
    labels = [label.item() if isinstance(label, np.generic) else label for label in labels]
    if len(texts) != len(labels) or not texts:
        raise WordkinError(
            f"There are {len(texts):,} texts and {len(labels):,} labels. Give some texts, and "
            "one label for each."
        )
    for number, label in enumerate(labels, 1):
        if not pd.api.types.is_scalar(label) or pd.isna(label) or label == "":
            raise WordkinError(
                f"Text {number:,}, {texts[number - 1]!r:.40}, has the label {label!r:.40}. "
                "Give it one word or number, or drop it."
            )
    return texts, labels


def held_out(texts: list[str], labels: list[Any], *, seed: int) -> tuple[Examples, Examples]:
    """The examples without a random fifth, and that fifth. Copies of a text stay together."""
    distinct = list(dict.fromkeys(texts))
    if len(distinct) < 5:
        raise WordkinError(f"{len(distinct)} distinct texts are too few to set a fifth aside.")
    order = np.random.default_rng(check_integer("seed", seed, least=0)).permutation(len(distinct))
    aside = {distinct[place] for place in order[: len(order) // 5]}

    def part(held: bool) -> Examples:
        places = [place for place, text in enumerate(texts) if (text in aside) == held]
        return [texts[place] for place in places], [labels[place] for place in places]

    return part(False), part(True)
