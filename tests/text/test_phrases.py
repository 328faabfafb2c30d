import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from samples import zipf_documents
from wordkin import WordkinError
from wordkin.runtime.blocks import InMemory
from wordkin.text import phrases
from wordkin.text.corpus import TokenBlock

TRIPS = [f"Word{n} New York Times word{n + 100}. Other{n}" for n in range(20)]


def tokens_of(corpus):
    return [corpus.tokens(document) for document in range(len(corpus))]


def plain_merge(documents, min_count, threshold):
    words = Counter(word for document in documents for word in document)
    total, scores = words.total(), {}
    for (a, b), n in Counter(p for document in documents for p in pairwise(document)).items():
        npmi = round(math.log(n * total / (words[a] * words[b])) / math.log(total / n), 9)
        if n >= min_count and a != b and npmi >= threshold:
            scores[a, b] = npmi
    merged = []
    for document in documents:
        strength = [-1, *(scores.get(pair, -1) for pair in pairwise(document)), -1]
        merged.append(document[:1])
        for place, word in enumerate(document[1:], 1):
            if strength[place - 1] < strength[place] >= strength[place + 1]:
                merged[-1][-1] += f"_{word}"
            else:
                merged[-1].append(word)
    return merged


def cut_into_blocks(corpus, cuts):
    edges = [0, *sorted(min(cut, corpus.n_tokens) for cut in cuts), corpus.n_tokens]
    starts = np.split(corpus.offsets[:-1], np.searchsorted(corpus.offsets[:-1], edges[1:-1]))
    blocks = [
        TokenBlock(corpus.ids[a:b], own - a, own - a).with_extent()
        for (a, b), own in zip(pairwise(edges), starts, strict=True)
    ]
    return replace(corpus, blocks=[InMemory(b) for b, _ in blocks], extents=[e for _, e in blocks])


@given(
    st.lists(st.lists(st.sampled_from(["aa", "bb", "cc", "aa_bb"]), max_size=12), max_size=6),
    st.lists(st.integers(0, 30), max_size=8),
    st.integers(1, 2),
    st.sampled_from([0.0123, 0.3123]),
)
def test_equals_a_plain_merge_wherever_blocks_end(documents, cuts, min_count, threshold):
    documents = [["aa", "bb"], *documents]
    corpus = cut_into_blocks(wordkin.read(documents, format="tokens"), cuts)
    merged = wordkin.merge_phrases(corpus, min_count=min_count, threshold=threshold)
    expected = plain_merge(documents, min_count, threshold)
    assert tokens_of(merged) == expected
    counted = Counter(word for document in expected for word in document)
    assert list(zip(merged.words, merged.frequencies, strict=True)) == list(counted.items())
    assert tokens_of(corpus) == documents


def test_passes_make_longer_phrases_and_the_text_is_kept():
    assert wordkin.merge_phrases(TRIPS).tokens(0)[1:3] == ["new_york", "times"]
    merged = wordkin.merge_phrases(TRIPS, passes=2)
    assert merged.tokens(0) == ["word0", "new_york_times", "word100", "other0"]
    assert merged.text(0) == TRIPS[0]
    assert merged.summary()["phrases"] == 1


def test_stop_words_and_sentence_ends_keep_words_apart():
    assert wordkin.merge_phrases(TRIPS, stop_words=["New"]).tokens(0)[1:3] == ["new", "york_times"]
    documents = [f"word{n} ends. Starts other{n}" for n in range(20)]
    assert "ends_starts" in wordkin.merge_phrases(documents).words
    assert "ends_starts" not in wordkin.merge_phrases(documents, sentences=True).words


def test_counting_in_rounds_gives_the_same(monkeypatch):
    expected = tokens_of(wordkin.merge_phrases(TRIPS, passes=2))
    monkeypatch.setattr(phrases, "_BYTES_PER_TOKEN", 20_000_000)
    assert tokens_of(wordkin.merge_phrases(TRIPS, passes=2, memory="1GB")) == expected


@pytest.mark.parametrize(
    "options", [{"threshold": 10}, {"min_count": 0}, {"passes": 0}, {"stop_words": "the"}], ids=str
)
def test_bad_options(options):
    with pytest.raises(WordkinError, match=next(iter(options))):
        wordkin.merge_phrases(TRIPS, **options)


@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
def test_a_phrase_is_found_as_typed_and_in_examples():
    text = zipf_documents(20_000, words=200)
    vectors = wordkin.train([f"{line} Los Angeles" for line in text], phrases=True, dim=10)
    assert vectors.row("Los Angeles") == vectors.index["los_angeles"]
    assert vectors.infer("wug", ["wug los angeles"]).any()


def test_an_empty_selection_has_no_phrases():
    assert len(wordkin.merge_phrases(wordkin.read(["a b"]).select([]))) == 0
