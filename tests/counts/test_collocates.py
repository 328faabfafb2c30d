import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

import wordkin
from samples import cut_into_blocks, zipf_documents

documents = st.lists(st.lists(st.sampled_from("abcde"), max_size=12), max_size=6)


@given(documents, st.sampled_from([1, 2, 5, None]), st.sampled_from(["both", "left", "right"]))
def test_counts_and_margins_are_those_of_the_whole_matrix(texts, window, side):
    corpus = wordkin.read(["b a c", *map(" ".join, texts)])
    table = wordkin.collocates(
        cut_into_blocks(corpus, 7), "a", window=window, side=side, min_count=1, topn=None
    )
    matrix = wordkin.count(corpus, window=window, side=side).to_frame()
    row, total = matrix.loc["a"], matrix.to_numpy().sum()
    assert dict(zip(table.word, table["count"], strict=True)) == row[row > 0].to_dict()
    np.testing.assert_allclose(table.expected, row.sum() * matrix.sum()[table.word] / total)
    assert (table.attrs["row"], table.attrs["total"]) == (row.sum(), total)


def test_adjacent_pairs_score_as_in_nltks_finder():
    [text] = zipf_documents(20_000, length=20_000, words=200)
    tokens = text.split()
    finder = BigramCollocationFinder.from_words(tokens)
    table = wordkin.collocates([text], "w5", window=1, side="right", topn=None)
    assert len(table) > 10
    for row in table.itertuples():
        assert row.count == finder.ngram_fd["w5", row.word]
        # NLTK's margins count tokens, which are one more than pairs.
        assert row.pmi == pytest.approx(
            finder.score_ngram(BigramAssocMeasures.pmi, "w5", row.word), abs=0.02
        )


@pytest.fixture(scope="module")
def oil():
    texts = ["the crude oil of the sea"] * 20 + ["the oil zyzzyva"] + ["the end of the road"] * 500
    return wordkin.read(texts)


def test_the_default_ranking_skips_one_off_pairs_and_mere_frequency(oil):
    words = list(wordkin.collocates(oil, "OIL").word)
    assert set(words[:2]) == {"crude", "sea"}
    assert "zyzzyva" not in words
    assert "zyzzyva" in set(wordkin.collocates(oil, "oil", min_count=1).word)


@pytest.mark.parametrize("measure", ["log_likelihood", "chi_squared"])
def test_repelled_words_rank_last(measure):
    texts = ["a b"] * 8 + ["a c"] * 3 + ["c d"] * 1000 + ["b d"] * 600 + ["a e"] * 900
    table = wordkin.collocates(texts, "a", measure=measure)
    assert list(table.word) == ["e", "b", "c"]
    assert table[measure][2] > table[measure][1]


def test_windows_stop_at_sentences_and_where_restricts():
    frame = pd.DataFrame({"text": ["Crude oil. Next one.", "Olive oil"], "year": [1, 2]})
    options = {"column": "text", "min_count": 1, "sentences": True}
    assert set(wordkin.collocates(frame, "oil", **options).word) == {"crude", "olive"}
    assert set(wordkin.collocates(frame, "oil", where="year>1", **options).word) == {"olive"}


def test_an_empty_answer_says_why():
    with pytest.warns(wordkin.WordkinWarning, match="Lower min_count"):
        assert wordkin.collocates(["crude oil"], "oil").empty
    assert wordkin.collocates(["oil"], "oil").empty


@pytest.mark.parametrize(
    ("word", "options", "message"),
    [
        ("oill", {}, "Did you mean 'oil'"),
        ("crude oil", {}, "read as 2 words"),
        (3, {}, "must be a string"),
        ("oil", {"measure": "dice"}, "'logdice'"),
        ("oil", {"topn": 0}, "topn"),
        ("oil", {"side": "up"}, "side"),
    ],
)
def test_bad_input(oil, word, options, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        wordkin.collocates(oil, word, **options)


def test_ranking_by_count_and_by_a_measure_as_papers_spell_it():
    texts = ["oil the"] * 5 + ["oil rig"] * 3 + ["the end"] * 50
    assert list(wordkin.collocates(texts, "oil").word) == ["rig", "the"]
    assert list(wordkin.collocates(texts, "oil", measure="count").word) == ["the", "rig"]
    assert list(wordkin.collocates(texts, "oil", measure="Log-Likelihood").word) == ["rig", "the"]
