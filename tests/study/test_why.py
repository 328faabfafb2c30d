import numpy as np
import pytest

import wordkin

TEXTS = [
    "Crude oil prices rose.",
    "The oil pipeline leaked.",
    "The gas pipeline burst!",
    "Natural gas prices fell.",
    "The cat sat on the mat.",
]


def test_shares_add_up_to_the_cosine_of_unreduced_vectors(language):
    corpus = wordkin.read(language.texts(language.ids(150, np.random.default_rng(0))))
    table = wordkin.why(corpus, "w1", "w21", topn=1000, min_count=1)
    counts = wordkin.count(corpus)
    vectors = wordkin.embed(counts, len(counts), power=1)
    assert table.attrs["similarity"] == pytest.approx(vectors.similarity("w1", "w21"), abs=1e-5)
    shared = table[table.kind == "shared"]
    assert shared.share.is_monotonic_decreasing
    products = shared.ppmi_first * shared.ppmi_second
    np.testing.assert_allclose(shared.share, products / products.sum())
    assert table.share[table.kind != "shared"].sum() == pytest.approx(1)
    for row in table.itertuples():
        assert row.count_first == counts["w1", row.context]
        assert row.count_second == counts["w21", row.context]
        assert ({"w1", row.context} <= set(row.example_first.split())) == (row.count_first > 0)


def test_contexts_come_with_examples():
    table = wordkin.why(TEXTS, "Oil", "gas").set_index(["kind", "context"])
    assert {"pipeline", "prices"} <= set(table.loc["shared"].index)
    examples = table[["example_first", "example_second"]]
    assert list(examples.loc["shared", "pipeline"]) == [TEXTS[1], TEXTS[2]]
    assert list(examples.loc["first", "crude"]) == [TEXTS[0], ""]
    assert list(examples.loc["second", "natural"]) == ["", TEXTS[3]]


@pytest.mark.filterwarnings("error")
def test_words_with_nothing_or_everything_in_common():
    table = wordkin.why(TEXTS, "crude", "cat")
    assert (table.attrs["similarity"], set(table.kind)) == (0, {"first", "second"})
    assert set(wordkin.why(TEXTS, "oil", "oil").kind) == {"shared"}


def test_a_word_without_contexts():
    with pytest.raises(wordkin.WordkinError, match="'alone' meets no context"):
        wordkin.why([*TEXTS, "Alone."], "oil", "alone")
