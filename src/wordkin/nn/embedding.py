"""From count vectors to Keras: embedding layers, and the text encoder that matches them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np

from wordkin.nn.backend import keras, ops, registered
from wordkin.nn.matching import Tensor
from wordkin.patterns.alphabet import Ids, listed_texts, padded
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.text.sources.documents import is_token_list
from wordkin.text.tokenizer import Segmenter
from wordkin.vectors.documents import token_rows
from wordkin.vectors.vectors import Vectors

PADDING, UNKNOWN_WORD, FIRST_WORD = 0, 1, 2


class TextEncoder:
    """Turns texts into rows of `embedding_from`: 0 is padding, 1 unknown, and word i is i + 2.

    Text is split as the vectors' corpus was. A ``tokenizer`` is needed only if that was a
    function, which a saved file does not hold.
    """

    def __init__(
        self, vectors: Vectors, *, tokenizer: Segmenter | None = None, threads: int | None = None
    ) -> None:
        self._vectors, self._threads = vectors, threads
        self._reading: dict[str, Any] = {} if tokenizer is None else {"tokenizer": tokenizer}

    def __call__(self, texts: Iterable[str | Sequence[str]], *, length: int | None = None) -> Ids:
        """Ids of shape (texts, length) for strings or for lists of tokens, padded at the end.

        By default the length is the longest text's. A text longer than ``length`` is cut, and one
        without words is one unknown word.
        """
        texts = listed_texts(texts)
        reading = self._reading
        if any(isinstance(text, str) for text in texts):
            if not any(map(is_token_list, texts)):
                reading = reading | {"format": "text"}  # also if they look like file names
        elif self._vectors.tokenizer.kind == "custom":
            reading = {"format": "tokens"}  # also if they look like sentences
        with Threads(self._threads) as pool:
            rows, offsets = token_rows(self._vectors, texts, pool, reading)
        rows += FIRST_WORD  # which also turns -1 into UNKNOWN_WORD
        ids = padded([rows[a:b] for a, b in pairwise(offsets.tolist())], length, PADDING)
        # A mean over nothing but padding is NaN, and one such text would spoil a whole fit.
        ids[ids[:, 0] == PADDING, 0] = UNKNOWN_WORD
        return ids


def embedding_from(vectors: Vectors, *, trainable: bool = False, **kwargs: Any) -> Any:
    """A `keras.layers.Embedding` for the ids of a `TextEncoder`.

    Padding is masked and has zeros, and an unknown word has the mean of all vectors.
    """
    matrix = np.vstack([np.zeros_like(vectors.matrix[0]), vectors.matrix.mean(0), vectors.matrix])
    options = {"mask_zero": True, "embeddings_initializer": "zeros", **kwargs}
    # As weights the matrix is stored once; in an initializer it would also fill the config.
    return keras.layers.Embedding(*matrix.shape, weights=matrix, trainable=trainable, **options)


@registered
class EmbeddingLayer(keras.layers.Layer):
    """Multiplies (batch, length, categories) by a learned matrix, (categories, embedding_length).

    Unlike a look-up, it passes gradients to its input, so it can follow a `TokenizationLayer`.
    """

    def __init__(self, embedding_length: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.embedding_length = check_integer("embedding_length", embedding_length)

    @classmethod
    def from_vectors(cls, vectors: Vectors, patterns: Iterable[str], **kwargs: Any) -> Self:
        """A layer whose row i starts as the vector of pattern i, or as zeros if it has none."""
        rows = np.array([vectors.index.get(pattern, -1) for pattern in listed_texts(patterns)])
        if not (rows >= 0).any():
            raise WordkinError(
                "None of the patterns has a vector. Train the vectors with tokenizer=patterns."
            )
        layer = cls(vectors.dim, **kwargs)
        layer.build((None, None, len(rows)))
        layer.embedding_matrix.assign(np.where(rows[:, None] >= 0, vectors.matrix[rows], 0))
        return layer

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        shape = (input_shape[-1], self.embedding_length)
        self.embedding_matrix = self.add_weight(shape, "glorot_uniform", name="embedding_matrix")
        self.input_spec = keras.InputSpec(min_ndim=2, axes={-1: shape[0]})

    def call(self, inputs: Tensor) -> Tensor:
        return ops.matmul(ops.cast(inputs, self.compute_dtype), self.embedding_matrix)

    def compute_output_shape(self, input_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (*input_shape[:-1], self.embedding_length)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"embedding_length": self.embedding_length}
