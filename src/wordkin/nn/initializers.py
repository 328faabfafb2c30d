"""Initial patterns for a `TokenizationLayer`, of shape (num_chars, max_len, 1, num_neurons).

An initializer gives the same result on every call; another ``seed`` gives another.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from wordkin.nn.backend import keras, registered
from wordkin.patterns.alphabet import BLANK, Alphabet, Chars, Ids, listed_texts, one_hot, padded
from wordkin.patterns.coded import TextSource
from wordkin.patterns.mining import Strategy
from wordkin.patterns.ngrams import check_lengths
from wordkin.patterns.pool import GramPool
from wordkin.runtime.arrays import Array
from wordkin.runtime.checks import check_integer, check_number
from wordkin.runtime.errors import WordkinError


class _OneHotInitializer(keras.initializers.Initializer):
    """One pattern for each neuron, one-hot and padded at the end with zeros."""

    alphabet: Alphabet
    _longest: int

    @property
    def chars(self) -> list[str]:
        """The categories, of which ``<UNK>`` is one."""
        return list(self.alphabet.categories)

    def __call__(self, shape: Sequence[int], dtype: Any = None, **_: Any) -> Array:
        shape = tuple(shape) if isinstance(shape, Iterable) else (shape,)
        if len(shape) != 4 or shape[0::2] != (len(self.alphabet), 1) or shape[1] < self._longest:
            raise WordkinError(
                f"The shape must be ({len(self.alphabet)}, {self._longest}, 1, num_neurons), for "
                f"{len(self.alphabet)} categories in chars and patterns of up to {self._longest} "
                f"characters (a greater length is padded); got {shape}."
            )
        rows = padded(self._rows(check_integer("num_neurons", shape[3])), shape[1], BLANK)
        patterns = one_hot(rows.T[:, None], shape[0])
        return patterns.astype(keras.backend.standardize_dtype(dtype), copy=False)

    def _rows(self, count: int) -> list[Any]:
        """The character ids of ``count`` patterns."""
        raise NotImplementedError


@registered
class PatternsInitializer(_OneHotInitializer):
    """Gives neuron i the i-th of ``patterns``, such as those from `wordkin.patterns.mine`."""

    def __init__(self, patterns: Iterable[str], chars: Chars) -> None:
        self.patterns, self.alphabet = listed_texts(patterns), Alphabet(chars)
        self._ids: list[Ids] = list(map(self.alphabet.ids, self.patterns))
        self._longest = max(map(len, self._ids), default=1)

    def _rows(self, count: int) -> list[Any]:
        if count != len(self._ids):
            raise WordkinError(
                f"There are {len(self._ids):,} patterns for {count:,} neurons. Give one for each."
            )
        return self._ids

    def get_config(self) -> dict[str, Any]:
        return {"patterns": self.patterns, "chars": self.chars}


@registered
class PatternsInitializerMaxCover(_OneHotInitializer):
    """Gives each neuron a different character n-gram of a corpus, while different ones remain.

    Args:
        text_corpus: A `str` is the text itself and a `Path` is a file; anything else is as for
            `wordkin.read`. The text is taken as it is written, in its own letter case.
        chars: The categories, as for `Alphabet`. By default, the corpus's and ``<UNK>``.
        gram_lens: The lengths that a pattern may have.
        filter_over: The least number of times that a gram must occur.
        strategy: "sample" draws a length evenly and then a gram in proportion to its count.
            "cover" and "frequent" are as for `wordkin.patterns.mine`.
        reading: Options of `wordkin.read`, such as ``column``.

    The config holds the ids of the patterns that were drawn, and nothing else of the corpus.
    """

    def __init__(
        self,
        text_corpus: TextSource,
        chars: Chars | None = None,
        gram_lens: Iterable[int] = (5, 6, 7, 8, 9, 10, 11, 12, 13),
        filter_over: int = 1,
        *,
        strategy: Strategy = "sample",
        seed: int = 0,
        threads: int | None = None,
        **reading: Any,
    ) -> None:
        lengths = check_lengths(gram_lens, "gram_lens")
        least, seed = (
            check_integer("filter_over", filter_over),
            check_integer("seed", seed, least=0),
        )
        pool = GramPool(text_corpus, chars, lengths, least, strategy, seed, threads, reading)
        self._configure(pool.alphabet, lengths, least, strategy, seed, drawn=[])
        self._pool: GramPool | None = pool

    def _configure(
        self,
        chars: Chars,
        gram_lens: list[int],
        filter_over: int,
        strategy: Strategy,
        seed: int,
        drawn: list[list[list[int]]],
    ) -> None:
        self.alphabet, self.gram_lens, self.filter_over = Alphabet(chars), gram_lens, filter_over
        self.strategy, self.seed, self._longest = strategy, seed, max(gram_lens)
        self._drawn, self._pool = {len(rows): rows for rows in drawn}, None

    def _rows(self, count: int) -> list[Any]:
        if count not in self._drawn:
            if self._pool is None:
                raise WordkinError(
                    "This initializer was restored without its corpus, and had not drawn "
                    f"{count:,} patterns. Make it again from the corpus."
                )
            self._drawn[count] = self._pool.draw(count)
        return self._drawn[count]

    def get_config(self) -> dict[str, Any]:
        return {
            "chars": self.chars,
            "gram_lens": self.gram_lens,
            "filter_over": self.filter_over,
            "strategy": self.strategy,
            "seed": self.seed,
            "drawn": list(self._drawn.values()),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        restored = cls.__new__(cls)
        restored._configure(**config)
        return restored


# The spelling in the documentation of the package that introduced this initializer.
PatternsInitilizerMaxCover = PatternsInitializerMaxCover


@registered
class PatternsInitializerGaussian(keras.initializers.Initializer):
    """Normal random patterns, the same on every backend."""

    def __init__(self, mean: float = 0.5, stddev: float = 0.15, *, seed: int = 0) -> None:
        self.mean, self.stddev = check_number("mean", mean), check_number("stddev", stddev, least=0)
        self.seed = check_integer("seed", seed, least=0)

    def __call__(self, shape: Sequence[int], dtype: Any = None, **_: Any) -> Array:
        values = np.random.default_rng(self.seed).normal(self.mean, self.stddev, tuple(shape))
        return values.astype(keras.backend.standardize_dtype(dtype))

    def get_config(self) -> dict[str, Any]:
        return {"mean": self.mean, "stddev": self.stddev, "seed": self.seed}
