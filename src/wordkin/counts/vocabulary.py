"""Choosing the words that get a row, and their order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.counts.settings import END, START, Rules
from wordkin.runtime.arrays import Array
from wordkin.runtime.errors import WordkinError
from wordkin.text.corpus import Corpus


class Vocabulary(NamedTuple):
    words: list[str]
    frequencies: Array
    rows: Array
    """The row of each of the corpus's words; ``len(words)`` for a word that has none."""


def choose_vocabulary(corpus: Corpus, rules: Rules) -> Vocabulary:
    """The rows that ``rules`` give to a corpus's words."""
    words, frequencies = corpus.words, corpus.frequencies
    if rules.markers and (taken := {START, END}.intersection(words)):
        raise WordkinError(
            f"The corpus already holds {min(taken)}, which markers would add. Turn markers off."
        )
    spell = corpus.tokenizer.spelling
    allowed = frequencies >= rules.min_count
    if rules.stop_words:
        allowed[_ids(corpus, [spell(word) for word in rules.stop_words])] = False
    if rules.vocabulary is not None:
        fixed = list(dict.fromkeys(map(spell, rules.vocabulary)))
        allowed &= np.isin(np.arange(len(words)), _ids(corpus, fixed))
    kept = np.flatnonzero(allowed)
    if not len(kept):
        raise WordkinError(_why_no_word_is_left(corpus, rules))
    if rules.max_words is not None:
        kept = kept[
            _by_frequency([words[i] for i in kept.tolist()], frequencies[kept])[: rules.max_words]
        ]

    chosen, counted = [words[i] for i in kept.tolist()], frequencies[kept]
    extra: dict[str, int] = {}
    if rules.vocabulary is not None:
        extra = dict.fromkeys(sorted(set(fixed).difference(chosen)), 0)
    if rules.markers:
        extra |= dict.fromkeys([END, START], sum(extent.breaks for extent in corpus.extents))
    chosen += extra
    counted = np.concatenate([counted, np.fromiter(extra.values(), np.int64)])

    order = row_order(chosen, counted, rules)
    if rules.vocabulary is not None:
        given = {word: place for place, word in enumerate(fixed)}
        order = np.argsort([given.get(word, -1) for word in chosen], kind="stable")
    rows = np.full(len(words), len(chosen), np.int32)
    rows[kept] = np.argsort(order)[: len(kept)]
    return Vocabulary([chosen[i] for i in order.tolist()], counted[order], rows)


def row_order(words: Sequence[str], frequencies: Array, rules: Rules) -> Array:
    """The indices of ``words`` in the order of their rows."""
    if rules.order == "frequency":
        return _by_frequency(words, frequencies)
    first = np.array([rules.markers and word in (END, START) for word in words], np.int64)
    return _by_frequency(words, first)


def _by_frequency(words: Sequence[str], frequencies: Array) -> Array:
    """Most frequent first; ties in code-point order."""
    alphabetical = np.array(sorted(range(len(words)), key=words.__getitem__), np.int64)
    return alphabetical[np.argsort(-frequencies[alphabetical], kind="stable")]


def _ids(corpus: Corpus, words: list[str]) -> list[int]:
    return [corpus.index[word] for word in words if word in corpus.index]


def _why_no_word_is_left(corpus: Corpus, rules: Rules) -> str:
    most = int(corpus.frequencies.max(initial=0))
    if most == 0:
        return "The corpus is empty: it holds no words. Check the input."
    if rules.min_count > most:
        word = corpus.words[int(corpus.frequencies.argmax())]
        return (
            f"min_count={rules.min_count} removes every word: the most frequent, {word!r}, "
            f"occurs {most:,} time{'s' * (most != 1)}. Lower min_count, or give more text."
        )
    return (
        f"No word of the corpus is left by min_count={rules.min_count} together with the stop "
        "words or the fixed vocabulary. Check their spelling, or leave them out."
    )
