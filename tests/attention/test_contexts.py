from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

import wordkin
from wordkin import UnknownWordError, WordkinError
from wordkin.attention import context_keys, probe


@pytest.fixture(scope="module")
def vectors(lines):
    return wordkin.train(lines, dim=3)


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize("window", [1, 3, 50])
def test_against_a_plain_loop(lines, vectors, window):
    lines = [*lines[:90], "bank", "unseen bank unseen", "", "bank unseen unseen cash"]
    documents = [line.split() for line in lines]
    counts = Counter(word for words in documents for word in words)
    expected = []
    for words in documents:
        for i in (i for i, word in enumerate(words) if word == "bank"):
            near = words[max(i - window, 0) : i] + words[i + 1 : i + window + 1]
            parts = [
                unit(vectors[word]) * 1e-3 / (1e-3 + counts[word] / counts.total())
                for word in near
                if word != "unseen"
            ]
            expected += [unit(sum(parts))] if parts else []
    keys = context_keys(lines, vectors, "Bank", rivals="the", window=window)
    assert keys.names == ("Bank", "the")
    assert_allclose(np.sort(keys.samples[0], axis=0), np.sort(expected, axis=0), atol=1e-5)


def test_an_ambiguous_word_has_a_wide_key_and_is_hard_to_select(lines, vectors):
    keys = context_keys(lines, vectors, ["bank", "drum"], rivals=["fish", "loan"])
    assert keys.variance[0] > 2 * keys.variance[1:].max()
    bank, drum = (probe(keys, word, draws=300).best.error.value for word in ("bank", "drum"))
    assert drum < 0.05 < 0.3 < bank


def test_text_is_split_as_the_vectors_own_was(lines, vectors):
    shouted = [line.upper() for line in lines]
    exact = wordkin.train(shouted, dim=3, tokenizer="whitespace")
    assert context_keys(shouted, exact, "DRUM", rivals=1).names == ("DRUM", "THE")
    imported = wordkin.Vectors(vectors.words, vectors.matrix)
    assert context_keys(shouted, imported, "DRUM", rivals=1).names == ("DRUM", "the")


def test_a_lost_tokenizer_is_asked_for(lines):
    tokens = [line.split() for line in lines]
    ready = wordkin.train(tokens, dim=3)
    assert context_keys(tokens, ready, "drum", rivals=1).names == ("drum", "the")
    with pytest.raises(WordkinError, match="give tokenizer"):
        context_keys(lines, ready, "drum")


def test_the_commonest_words_are_the_rivals(lines, vectors):
    keys = context_keys(wordkin.read(lines), vectors, ["drum", "the"], rivals=1, max_count=40)
    assert keys.names == ("drum", "the", "bank")
    assert keys.occurrences == [40, 40, 40]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"targets": "bannk"}, UnknownWordError, "Did you mean 'bank'"),
        ({"min_count": 1_000}, WordkinError, "'bank' is too rare"),
        ({"targets": ["bank", "BANK"]}, WordkinError, "one token"),
        ({"targets": [3]}, WordkinError, "list of words"),
        ({"targets": "the", "min_count": 600}, WordkinError, "no rival"),
        ({"rivals": 10**9}, WordkinError, "at most 1,000"),
        ({"vectors": "file.wk"}, WordkinError, "wordkin.load"),
    ],
)
def test_bad_input(lines, vectors, options, error, message):
    with pytest.raises(error, match=message):
        context_keys(**{"source": lines, "vectors": vectors, "targets": "bank"} | options)
