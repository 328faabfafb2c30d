"""Word vectors: what they hold, and how they are kept."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from wordkin.runtime.archive import Archive, string_arrays, write_archive
from wordkin.runtime.arrays import Array
from wordkin.runtime.display import Summarised
from wordkin.runtime.errors import UnknownWordError, WordkinError
from wordkin.runtime.outputs import PathLike, check_output
from wordkin.text.tokenizer import Tokenizer, likely_tokenizer
from wordkin.vectors.neighbours import inverse_lengths
from wordkin.vectors.queries import Queries

if TYPE_CHECKING:
    from wordkin.text.corpus import Corpus
    from wordkin.text.sources import Source
    from wordkin.vectors.unseen import Examples


class Vectors(Queries, Summarised):
    """One float32 row of ``matrix`` for each of ``words``. The matrix is read-only.

    Args:
        words: Distinct strings.
        matrix: Finite numbers, (words, dim). A C-ordered float32 array is shared, not copied.
        frequencies: How often each word occurs in the corpus, if that is known.
        tokenizer: How the corpus was split; it applies to queries. By default the words tell.
        unusable: Words of the corpus that were left out because their vectors would be noise.
        facts: How the vectors were made, for `summary`, as JSON can hold it.
    """

    inputs: Sequence[str] = ()
    """The files that were read, which are never written over. They are not saved."""

    def __init__(
        self,
        words: Sequence[str],
        matrix: ArrayLike,
        *,
        frequencies: ArrayLike | None = None,
        tokenizer: Tokenizer | None = None,
        unusable: Sequence[str] = (),
        facts: dict[str, Any] | None = None,
    ) -> None:
        self.words: list[str] = _strings("words", words)
        self.matrix = _checked_matrix(matrix, len(self))
        self.scales = inverse_lengths(self.matrix)
        self.frequencies = None if frequencies is None else _checked_counts(frequencies, len(self))
        self.tokenizer = tokenizer or likely_tokenizer(self.words)
        self.unusable = _strings("unusable", unusable)
        self.facts = dict(facts or {})
        if len(self.index) < len(self):
            word = Counter(self.words).most_common(1)[0][0]
            raise WordkinError(f"{word!r:.60} is among the words more than once. Keep one row.")
        if len(broken := np.flatnonzero(np.isnan(self.scales))):
            raise WordkinError(
                f"The vector of {self.words[broken[0]]!r:.60} (row {broken[0] + 1:,}) holds NaN or "
                "infinity. Every number must be finite in float32; mend or drop the row."
            )

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.matrix.flags.writeable = False  # a copy of an array is writable again

    def __repr__(self) -> str:
        first = ", ".join(f"{word!r:.22}" for word in self.words[:3]) + ", ..." * (len(self) > 3)
        return f"<Vectors of {len(self):,} words, {self.dim:,} dimensions: {first}>"

    def __getitem__(self, words: str | Iterable[str]) -> Array:
        """A word's vector, (dim,); or for a list of words, their vectors as rows."""
        if isinstance(words, str | bytes) or not isinstance(words, Iterable):
            return self.matrix[self.row(words)].copy()
        return self.matrix[[self.row(word) for word in words]]

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    def document_vectors(
        self,
        source: "Source | Corpus",
        *,
        weighting: Literal["frequency", "flat"] = "frequency",
        threads: int | None = None,
        **reading: Any,
    ) -> Array:
        """One row for each document: the weighted mean of its known words' unit vectors.

        A word that makes up a share p of the corpus weighs 0.001 / (0.001 + p); all weigh the same
        if ``weighting`` is "flat" or `frequencies` are unknown. A document without a known word
        gets zeros. ``source`` and ``reading`` are as for `wordkin.read`, and text is split as the
        corpus was.
        """
        from wordkin.vectors.documents import document_vectors

        return document_vectors(self, source, weighting, threads, reading)

    def infer(self, word: str, examples: "Examples | None" = None) -> Array:
        """A unit vector for an unseen word: from sentences that use it, or else from its spelling.

        It is not added to the vocabulary; pass it to a query such as `most_similar`.
        """
        from wordkin.vectors.unseen import infer

        return infer(self, word, examples)

    def summary(self) -> dict[str, Any]:
        """The size of the vectors, and what is known of how they were made."""
        sizes = {"vocabulary": len(self), "dimensions": self.dim}
        left_out = {"unusable_words": len(self.unusable)} if self.unusable else {}
        return sizes | left_out | {name: v for name, v in self.facts.items() if name not in sizes}

    def save(self, path: PathLike) -> None:
        """Write one file that `wordkin.load` opens. It holds words and numbers, no running text."""
        record = {"tokenizer": self.tokenizer.settings(), "facts": self.facts}
        arrays = {
            **string_arrays("words", self.words),
            **string_arrays("unusable", self.unusable),
            "matrix": self.matrix,
        }
        if self.frequencies is not None:
            arrays["frequencies"] = self.frequencies
        write_archive(check_output(path, self.inputs), "vectors", record, arrays)

    def export(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        spaces: str | None = None,
        newlines: bool = True,
        threads: int | None = None,
    ) -> None:
        """Write the words and every digit of their vectors for other tools.

        Args:
            path: The file. A name that ends in .gz, .bz2, .xz or .zst is compressed.
            format: "word2vec-text", "word2vec-binary" or "glove". By default .txt and .vec are the
                first, and .bin is the second.
            spaces: What replaces a space or newline inside a word, which is otherwise an error.
            newlines: End each binary row with a newline, as word2vec does and gensim does not.
            threads: How many threads to use; by default, one for each core.
        """
        from wordkin.vectors.formats.writing import write_foreign

        write_foreign(
            self.words,
            self.matrix,
            check_output(path, self.inputs),
            format=format,
            spaces=spaces,
            newlines=newlines,
            threads=threads,
        )

    @staticmethod
    def from_archive(archive: Archive) -> "Vectors":
        with archive.interpreting():
            return Vectors(
                archive.strings("words"),
                archive.arrays["matrix"],
                frequencies=archive.arrays.get("frequencies"),
                tokenizer=Tokenizer(**archive.record["tokenizer"]),
                unusable=archive.strings("unusable"),
                facts=archive.record["facts"],
            )

    def _unknown(self, word: str) -> UnknownWordError:
        if word in self.unusable or self.tokenizer.spelling(word) in self.unusable:
            return UnknownWordError(
                f"{word!r} is in the corpus but has no vector: it shares too few neighbours with "
                "the other words for one to mean anything. Give more text that uses it."
            )
        return super()._unknown(word)


def _strings(name: str, given: Iterable[str]) -> list[str]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise WordkinError(f"{name} must be a list of strings; got {given!r:.60}.")
    words = list(given)
    if set(map(type, words)) <= {str}:
        return words
    if strays := [word for word in words if not isinstance(word, str)]:
        raise WordkinError(f"{name} must all be strings; got {strays[0]!r:.60}.")
    return list(map(str, words))


def _checked_matrix(given: ArrayLike, rows: int) -> Array:
    rule = f"matrix must be a dense array of real numbers, a row for each of the {rows:,} words"
    try:
        matrix = np.asarray(given)
    except ValueError as error:
        raise WordkinError(f"{rule}; got rows of different lengths.") from error
    if matrix.dtype.kind not in "biuf" or matrix.ndim != 2 or len(matrix) != rows:
        raise WordkinError(f"{rule}; got {matrix.dtype} of shape {matrix.shape}.")
    if not matrix.size:
        raise WordkinError(f"Vectors need a word and a dimension; got shape {matrix.shape}.")
    with np.errstate(over="ignore"):
        matrix = np.ascontiguousarray(matrix, np.float32).view()
    # The rows' lengths are worked out once, and a change would leave them wrong.
    matrix.flags.writeable = False
    return matrix


def _checked_counts(given: ArrayLike, rows: int) -> Array:
    counts = np.asarray(given)
    numbers = counts.dtype.kind in "iuf" and counts.shape == (rows,)
    if not numbers or not (np.isfinite(counts) & (counts >= 0)).all():
        raise WordkinError(
            f"frequencies must be {rows:,} numbers, none below zero; got {given!r:.60}."
        )
    return counts.astype(np.float64 if counts.dtype.kind == "f" else np.int64, copy=False)
