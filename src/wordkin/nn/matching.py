"""Exact and soft matching of patterns against character ids, in backend-neutral operations.

A table has shape (pattern length, num_chars + 1, neurons): what each column of each pattern makes
of each character, with a last row for a blank. Matching adds up one looked-up row a column, which
is a convolution of one-hot text without its multiplications by zero.
"""

from typing import Any

from wordkin.nn.backend import ops

Tensor = Any

# Log-probabilities are compared in these steps, down to this floor, to choose among near misses.
_STEPS_A_NAT = 8
_LEVELS = 128
_TINY = 1e-20


def mismatches(logits: Tensor) -> Tensor:
    """A table with 1 where a column refuses a character.

    ``logits`` are (length, num_chars, neurons). A column with no positive entry refuses nothing.
    """
    characters = ops.arange(logits.shape[1] + 1, dtype="int32")[:, None]
    other = ops.not_equal(characters, ops.argmax(logits, axis=1, keepdims=True))
    return ops.cast(ops.logical_and(other, ops.max(logits, axis=1, keepdims=True) > 0), "int32")


def log_probabilities(logits: Tensor) -> Tensor:
    """A table of log(p(character) + p(wildcard)), by a softmax whose wildcard logit is 0.

    ``logits`` are (length, num_chars, neurons), or one column of that.
    """
    peak = ops.stop_gradient(ops.relu(ops.max(logits, axis=-2, keepdims=True)))
    characters, wildcard = ops.exp(logits - peak), ops.exp(-peak)
    total = ops.sum(characters, axis=-2, keepdims=True) + wildcard
    with_blank = ops.pad(characters, [(0, 0), (0, 1), (0, 0)][-len(logits.shape) :])
    return ops.log(with_blank + wildcard + _TINY) - ops.log(total)


def at_each_place(table: Tensor, ids: Tensor) -> Tensor:
    """The sum over a pattern's columns, for each place where it may start: (batch, text, neurons).

    ``ids`` are (batch, text + length - 1), padded at the end with blanks.
    """
    length = table.shape[0]
    return sum(
        ops.take(table[column], ids[:, column : column + 1 - length or None], axis=0)
        for column in range(length)
    )


def at_best_place(refusals: Tensor, scores: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
    """Whether each pattern occurs, and its score where it comes nearest: (batch, neurons) each.

    The search runs on integers and outside the gradient, which then needs one window a pattern.
    """
    length, rows, neurons = scores.shape
    refusal = length * _LEVELS  # outweighs the scores of all columns
    penalties = ops.minimum(ops.stop_gradient(scores) * -_STEPS_A_NAT, _LEVELS - 1)
    costs = refusals * refusal + ops.cast(penalties, "int32")
    width = ids.shape[1]
    if isinstance(width, int) and (length + 1) * refusal * width < 2**31:
        # A minimum that carries its place in its low digits is several times faster than argmin.
        places = ops.arange(width - length + 1, dtype="int32")[:, None]
        least = ops.min(at_each_place(costs * width, ids) + places, axis=1)
        occurs, place = least < refusal * width, least % width
    else:
        totals = at_each_place(costs, ids)
        occurs, place = ops.min(totals, axis=1) < refusal, ops.argmin(totals, axis=1)

    columns = ops.arange(length, dtype="int32")[:, None]
    inside = ops.reshape(place[:, None] + columns, (-1, length * neurons))
    window = ops.reshape(ops.take_along_axis(ids, inside, axis=1), (-1, length, neurons))
    cells = (columns * rows + window) * neurons + ops.arange(neurons, dtype="int32")
    return occurs, ops.sum(ops.take(ops.reshape(scores, (-1,)), cells, axis=0), axis=1)
