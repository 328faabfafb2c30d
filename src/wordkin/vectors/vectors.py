"""Word vectors, and the questions that they answer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordkin.runtime.archive import Archive, string_arrays, write_archive
from wordkin.runtime.arrays import Array, unit_rows
from wordkin.runtime.outputs import PathLike
from wordkin.text.indexed import WordIndexed
from wordkin.text.tokenizer import Tokenizer


class Vectors(WordIndexed):
    """One float32 row of ``matrix`` for each of ``words``."""

    def __init__(
        self,
        words: Sequence[str],
        matrix: ArrayLike,
        *,
        frequencies: Array | None = None,
        tokenizer: Tokenizer | None = None,
        unusable: Sequence[str] = (),
        facts: dict[str, Any] | None = None,
    ) -> None:
        self.words = list(words)
        self.matrix = np.ascontiguousarray(matrix, np.float32)
        self.frequencies = frequencies
        self.tokenizer = tokenizer or Tokenizer("whitespace", keep_case=True)
        self.unusable = list(unusable)
        self.facts = facts or {}

    def __getitem__(self, word: str) -> Array:
        return self.matrix[self.row(word)]

    def most_similar(self, word: str, topn: int = 10) -> list[tuple[str, float]]:
        cosines = unit_rows(self.matrix) @ unit_rows(self[word])
        best = [row for row in np.argsort(-cosines)[: topn + 1] if row != self.row(word)]
        return [(self.words[row], float(cosines[row])) for row in best[:topn]]

    def save(self, path: PathLike) -> None:
        record = {"tokenizer": self.tokenizer.settings(), "facts": self.facts}
        arrays = {**string_arrays("words", self.words), "matrix": self.matrix}
        write_archive(path, "vectors", record, arrays)

    @staticmethod
    def from_archive(archive: Archive) -> "Vectors":
        tokenizer = Tokenizer(**archive.record["tokenizer"])
        return Vectors(archive.strings("words"), archive.arrays["matrix"], tokenizer=tokenizer)
