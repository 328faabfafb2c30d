"""A text classifier that is nothing but a list of patterns and their weights."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.patterns.alphabet import Alphabet, Ids, listed_texts
from wordkin.patterns.coded import checked_text
from wordkin.patterns.examples import checked_examples
from wordkin.patterns.templates import ANY_CHARACTER, occurrences, regex_parts, spelled
from wordkin.runtime.arrays import Floats, Ints
from wordkin.runtime.errors import WordkinError

if TYPE_CHECKING:
    from pandas import DataFrame


def prepared(text: str) -> str:
    """Text as a classifier sees it: lower-cased, with one space between words and at each end."""
    return " ".join(["", *checked_text(text).lower().split(), ""])


@dataclass(frozen=True, eq=False, repr=False)
class PatternClassifier:
    """A class's score is its bias plus the weights of the patterns that occur in the text."""

    classes: list[Any]
    alphabet: Alphabet
    rows: Ids
    """(patterns, width) character ids; -1 matches anything."""
    weights: Floats
    """(patterns, classes)"""
    bias: Floats
    support: Ints
    """How many training texts hold each pattern."""

    def __repr__(self) -> str:
        return f"<PatternClassifier of {len(self.rows):,} patterns, {len(self.classes):,} classes>"

    @property
    def patterns(self) -> list[str]:
        """The patterns, with ``·`` for any one character."""
        return [spelled(row, self.alphabet) for row in self.rows]

    @property
    def regexes(self) -> list[str]:
        """For each pattern, a regular expression that finds it in the lower-cased text."""
        return [_regex(regex_parts(row, self.alphabet)) for row in self.rows]

    def scores(self, texts: Iterable[str]) -> Floats:
        """(texts, classes)"""
        found = occurrences(self.rows, self.alphabet, list(map(prepared, listed_texts(texts))))
        return found @ self.weights + self.bias

    def predict(self, texts: Iterable[str]) -> list[Any]:
        """The class with the best score, for each text."""
        return [self.classes[best] for best in self.scores(texts).argmax(axis=1)]

    def accuracy(self, texts: Iterable[str], labels: Iterable[Any]) -> float:
        """The share of texts whose label is predicted."""
        texts, labels = checked_examples(texts, labels)
        if not set(labels) & set(self.classes):
            raise WordkinError(
                f"None of these labels, such as {labels[0]!r:.60}, is among the classes "
                f"{self.classes!r:.100}. Label both sets of texts alike."
            )
        return float(np.mean([a == b for a, b in zip(self.predict(texts), labels, strict=True)]))

    def table(self) -> "DataFrame":
        """Each pattern under the class that it speaks for most, the most telling first.

        A pattern tells by its weight times the square root of the number of texts that hold it.
        """
        import pandas as pd

        best, weight = self.weights.argmax(axis=1), self.weights.max(axis=1)
        columns = {
            "label": [self.classes[place] for place in best],
            "pattern": self.patterns,
            "regex": self.regexes,
            "weight": weight,
            "texts": self.support,
        }
        return pd.DataFrame(columns).iloc[np.lexsort([-weight * np.sqrt(self.support), best])]


def _regex(parts: list[str]) -> str:
    """A space of `prepared` is a whole run of white space, or the start or the end of the text."""

    def written(place: int, part: str) -> str:
        if part == ANY_CHARACTER:
            return r"(?:\S|\s+(?=\S))"
        if part != " ":
            return part
        if 0 < place == len(parts) - 1:
            return r"(?:\s|$)"
        could_split_the_run = parts[place + 1 : place + 2] in ([" "], [ANY_CHARACTER])
        return (r"\s+" if place else r"(?:^|\s)") + r"(?=\S)" * could_split_the_run

    return "".join(written(place, part) for place, part in enumerate(parts))
