"""A layer of character patterns that learns by gradient descent."""

from typing import Any

import numpy as np

from wordkin.nn.backend import keras, ops, registered
from wordkin.nn.matching import Tensor, at_best_place, at_each_place, log_probabilities, mismatches
from wordkin.patterns.alphabet import BLANK, Alphabet, Chars, Ids
from wordkin.patterns.ngrams import MAX_GRAM_LENGTH
from wordkin.patterns.templates import regex_parts, spelled
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError

# Logits are weights times this, so that one learning rate suits the patterns and the layers above.
_GAIN = 15.0
# Beside the wildcard's 0: a column's character, its rivals, and every character of a zero column.
_CHOSEN, _RIVAL, _ABSENT = 1.0, -2.0, -4.0
_LAST_TEMPERATURE = 0.3
# Scores start scaled down by this, so that near misses get gradient.
_FIRST_SHARPNESS = 0.25
# The share of the annealing after which the output is exact, and only the gradient soft.
_EXACT_AFTER = 0.4


@registered
class TokenizationLayer(keras.layers.Layer):
    """Gives 1 where a pattern starts in the text, and 0 elsewhere.

    The input is one-hot text, (batch, num_chars, text_len, 1), or the ids that `Alphabet.encode`
    gives, (batch, text_len). The output is (batch, n_neurons, text_len, 1).

    In ``patterns``, a column's largest entry is its character, and a column with no positive entry
    matches anything, even past the end of the text. Matching is exact except in training, which
    starts soft, so that near misses teach, and anneals to exact.

    Args:
        n_neurons: How many patterns there are.
        initializer: Gives the first patterns, as (num_chars, pattern_lens, 1, n_neurons).
        pattern_lens: The length to which every pattern is padded.
        chars: The categories, if the initializer has none. Ids and `decode` need them.
        pool: Give only whether each pattern occurs, (batch, n_neurons). It is much faster.
        channels_last: Give (batch, text_len, n_neurons), as `Conv1D` does. It saves a transpose.
        anneal_steps: How many training batches the annealing takes.
    """

    def __init__(
        self,
        n_neurons: int,
        initializer: Any,
        pattern_lens: int,
        *,
        chars: Chars | None = None,
        pool: bool = False,
        channels_last: bool = False,
        anneal_steps: int = 600,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{"autocast": False, **kwargs})  # half precision would round the ids
        self.n_neurons = check_integer("n_neurons", n_neurons)
        self.initializer = keras.initializers.get(initializer)
        self.pattern_lens = check_integer("pattern_lens", pattern_lens, most=MAX_GRAM_LENGTH)
        self.pool, self.channels_last = bool(pool), bool(channels_last)
        self.anneal_steps = check_integer("anneal_steps", anneal_steps)
        own = getattr(self.initializer, "alphabet", None)
        self.alphabet: Alphabet | None = own if chars is None else Alphabet(chars)
        if own not in (None, self.alphabet):
            raise WordkinError("chars differs from the initializer's. Leave chars out.")

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        shape = (self._num_chars(input_shape), self.pattern_lens, 1, self.n_neurons)
        stored = {"dtype": "float32", "autocast": False}
        self.patterns = self.add_weight(shape, self._first_weights, name="patterns", **stored)
        self.steps = self.add_weight((), "zeros", trainable=False, name="steps", **stored)

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        logits = ops.transpose(ops.squeeze(self.patterns, 2), (1, 0, 2)) * _GAIN
        ids, refusals = self._ids(inputs), mismatches(ops.stop_gradient(logits))
        if training and self.trainable:
            found = self._annealed(logits, refusals, ids)
        else:
            missed = at_each_place(refusals, ids)
            found = self._arranged(ops.equal(ops.min(missed, axis=1) if self.pool else missed, 0))
        return ops.cast(found, self.compute_dtype)

    def pattern_ids(self) -> Ids:
        """The exact patterns as character ids, (n_neurons, pattern_lens); -1 matches anything."""
        if not self.built:
            raise WordkinError("The layer has no patterns yet. Build or call it first.")
        weights = ops.convert_to_numpy(self.patterns)[:, :, 0].T
        return np.where(weights.max(axis=2) > 0, weights.argmax(axis=2), BLANK).astype(np.int32)

    def decode(self) -> list[str]:
        """The patterns as strings, with ``·`` for a wildcard and U+FFFD for ``<UNK>``."""
        return [spelled(row, self._known_alphabet()) for row in self.pattern_ids()]

    def regexes(self) -> list[str]:
        """For each pattern, a regular expression that matches where it does."""
        return ["".join(regex_parts(row, self._known_alphabet())) for row in self.pattern_ids()]

    def compute_output_shape(self, input_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        length = input_shape[1 if len(input_shape) == 2 else 2]
        places = (length, self.n_neurons) if self.channels_last else (self.n_neurons, length, 1)
        return (input_shape[0], *((self.n_neurons,) if self.pool else places))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "n_neurons": self.n_neurons,
            "initializer": keras.initializers.serialize(self.initializer),
            "pattern_lens": self.pattern_lens,
            "chars": self.alphabet and list(self.alphabet.categories),
            "pool": self.pool,
            "channels_last": self.channels_last,
            "anneal_steps": self.anneal_steps,
        }

    def _known_alphabet(self) -> Alphabet:
        if self.alphabet is None:
            raise WordkinError("The layer does not know the characters. Give it chars.")
        return self.alphabet

    def _num_chars(self, shape: tuple[int | None, ...]) -> int:
        if len(shape) == 2:
            return len(self._known_alphabet())
        known = self.patterns.shape[0] if self.built else self.alphabet and len(self.alphabet)
        if len(shape) != 4 or shape[3] != 1 or not shape[1] or known not in (None, shape[1]):
            raise WordkinError(
                f"The input must be one-hot text, (batch, {known or 'num_chars'}, text_len, 1), "
                f"or character ids, (batch, text_len); got the shape {tuple(shape)}."
            )
        return shape[1]

    def _first_weights(self, shape: tuple[int, ...], dtype: Any = None) -> Tensor:
        """The initializer's patterns, moved off zero so that no small step turns a column."""
        first = ops.convert_to_tensor(self.initializer(shape, dtype=dtype), "float32")
        if tuple(first.shape) != tuple(shape):
            raise WordkinError(
                f"The initializer must give the shape {tuple(shape)}; it gave {tuple(first.shape)}."
            )
        peak = ops.max(first, axis=0)
        share = first / ops.where(peak > 0, peak, 1)
        return ops.where(peak > 0, _RIVAL + (_CHOSEN - _RIVAL) * share, _ABSENT) / _GAIN

    def _ids(self, inputs: Tensor) -> Tensor:
        """Rows of the tables for the text, and for a pattern's reach past its end."""
        blank = self._num_chars(inputs.shape)
        if len(inputs.shape) == 2:
            ids = ops.cast(inputs, "int32")
        else:
            hot = ops.cast(inputs[..., 0] > 0.5, "int32")
            ids = ops.max(hot * ops.arange(1, blank + 1, dtype="int32")[:, None], axis=1) - 1
        ids = ops.pad(ids, [(0, 0), (0, self.pattern_lens - 1)], constant_values=BLANK)
        return ops.where(ops.logical_and(ids >= 0, ids < blank), ids, blank)

    def _annealed(self, logits: Tensor, refusals: Tensor, ids: Tensor) -> Tensor:
        progress = ops.minimum(ops.divide(self.steps, self.anneal_steps), 1.0)
        self.steps.assign_add(1.0)
        temperature = ops.power(_LAST_TEMPERATURE, progress)
        logits = logits / temperature
        if self.pool:
            exact, score = at_best_place(refusals, log_probabilities(logits), ids)
        else:
            # A loop makes XLA store the table; otherwise it takes a logarithm for every look-up.
            scores = ops.map(log_probabilities, logits)
            exact, score = ops.equal(at_each_place(refusals, ids), 0), at_each_place(scores, ids)
        soft = ops.exp(score * ops.minimum(_FIRST_SHARPNESS / temperature**1.5, 1.0))
        exact, soft = self._arranged(exact), self._arranged(soft)
        exactness = ops.minimum(progress / _EXACT_AFTER, 1.0)
        fixed = ops.stop_gradient(soft)
        return (1 - exactness) * fixed + exactness * ops.cast(exact, "float32") + (soft - fixed)

    def _arranged(self, found: Tensor) -> Tensor:
        """``found``, whose last axis is the neurons, in the shape of the output."""
        if self.pool or self.channels_last:
            return found
        # XLA fuses a plain transpose into the look-ups, which then miss the cache; a loop stops
        # that. Soft matches need none, because they are stored for the gradient.
        if keras.backend.backend() == "jax" and found.dtype == "bool":
            return ops.expand_dims(ops.map(ops.transpose, found), -1)
        return ops.expand_dims(ops.transpose(found, (0, 2, 1)), -1)
