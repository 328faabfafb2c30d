from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkin import WordkinError
from wordkin.patterns.ngrams import word_ngrams

BOUNDARY = -1


def reference(words, lengths):
    bags = []
    for word in words:
        marked = (BOUNDARY, *map(ord, word), BOUNDARY)
        bags.append(Counter(marked[i : i + n] for n in lengths for i in range(len(marked) - n + 1)))
    grams = set().union(*bags)
    return np.array([[bag[gram] for gram in grams] for bag in bags]).reshape(len(bags), len(grams))


@given(
    st.lists(st.text("ab<>\0é\ud800𝄞", max_size=30) | st.text(max_size=12), max_size=12),
    st.sets(st.integers(1, 24), min_size=1, max_size=5),
)
def test_word_ngrams_equal_a_plain_count(words, lengths):
    matrix = word_ngrams(words, lengths)
    assert matrix.has_canonical_format
    assert sorted(matrix.T.toarray().tolist()) == sorted(reference(words, lengths).T.tolist())


@pytest.mark.parametrize("lengths", [[], [0], [2.5], 3, [1000]])
def test_unusable_lengths_are_refused(lengths):
    with pytest.raises(WordkinError, match="lengths"):
        word_ngrams(["word"], lengths)
