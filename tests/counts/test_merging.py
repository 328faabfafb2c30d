import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordkin
from samples import assert_same_counts, zipf_documents
from wordkin import WordkinError

part = st.lists(st.lists(st.sampled_from("abcdefg"), max_size=9), max_size=4).map(
    lambda docs: [["a", "b", "a"], *docs]
)
mergeable = st.fixed_dictionaries(
    {
        "window": st.sampled_from([1, 3, 20]),
        "weighting": st.sampled_from(["flat", "harmonic", "linear"]),
        "side": st.sampled_from(["both", "left"]),
        "order": st.sampled_from(["frequency", "alphabetical"]),
        "diagonal": st.booleans(),
    }
)
more = st.sampled_from(
    [
        {},
        {"markers": True, "cap_markers": True},
        {"stop_words": ["c"], "gaps": "close"},
        {"vocabulary": list("gbaz"), "markers": True},
    ]
)


@settings(max_examples=120)
@given(st.lists(part, min_size=1, max_size=3), mergeable, more)
def test_merged_counts_are_those_of_the_joined_corpus(parts, options, extra):
    merged = wordkin.merge(wordkin.count(docs, **options, **extra) for docs in parts)
    joined = wordkin.count([doc for docs in parts for doc in docs], **options, **extra)
    assert_same_counts(merged, joined)
    assert merged.facts["tokens"] == joined.facts["tokens"]


def test_saved_counts_take_new_documents_and_are_pruned_afterwards(tmp_path):
    old, new = zipf_documents(200_000, seed=1), zipf_documents(20_000, words=5000, seed=2)
    wordkin.count(old, weighting="harmonic").save(tmp_path / "old.wk")
    total = wordkin.load(tmp_path / "old.wk") + wordkin.count(new, weighting="harmonic")
    expected = wordkin.count(old + new, weighting="harmonic", min_count=5)
    assert_same_counts(wordkin.merge([total], min_count=5), expected)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ({"window": 2}, {"window": 3}, "window is 2 in one and 3 in another"),
        ({}, {"keep_case": True}, "keep_case is False in one"),
        ({"min_count": 2}, {"min_count": 2}, "give min_count to merge"),
        ({"max_words": 2}, {"max_words": 2}, "max_words"),
        ({"dedupe": True}, {"dedupe": True}, "dedupe"),
        ({"window": 30, "weighting": "harmonic"},) * 2 + ("20 or less",),
    ],
)
def test_counts_that_would_not_add_up_are_refused(first, second, message):
    with pytest.raises(WordkinError, match=message):
        wordkin.merge([wordkin.count(["a b a b c"], **options) for options in (first, second)])


def test_counts_with_the_same_phrases_add_up_after_loading(tmp_path):
    counts = wordkin.count(wordkin.merge_phrases([f"new york w{n}" for n in range(10)]))
    counts.save(tmp_path / "counts.wk")
    assert wordkin.merge([counts, wordkin.load(tmp_path / "counts.wk")])["new_york", "w3"] == 2


@pytest.mark.parametrize("step", [1, -1])
def test_counts_with_and_without_phrases_do_not_add_up(step):
    texts = [f"new york w{n}" for n in range(10)]
    parts = [wordkin.count(texts), wordkin.count(wordkin.merge_phrases(texts))]
    with pytest.raises(wordkin.WordkinError, match="phrases is"):
        wordkin.merge(parts[::step])
