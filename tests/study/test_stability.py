import numpy as np
import pandas as pd
import pytest

import wordkin

pytestmark = pytest.mark.filterwarnings("ignore:.*too little text")


@pytest.fixture(scope="module")
def texts(language):
    return language.texts(language.ids(2000, np.random.default_rng(0)))


def test_the_neighbours_are_those_of_train(texts):
    options = {"dim": 16, "window": 3, "min_count": 10, "seed": 2}
    table = wordkin.stability(texts, ["W1", "w2", "w1"], topn=5, resamples=4, **options)
    vectors = wordkin.train(texts, **options)
    assert list(table.word) == ["w1"] * 5 + ["w2"] * 5
    expected = vectors.most_similar("w1", topn=5) + vectors.most_similar("w2", topn=5)
    assert list(table.neighbour) == [word for word, _ in expected]
    np.testing.assert_allclose(table.similarity, [cosine for _, cosine in expected], atol=1e-6)
    assert ((table.low < table.high) & table.similarity.between(table.low, table.high)).all()
    again = wordkin.stability(texts, ["w1", "w2"], topn=5, resamples=4, threads=1, **options)
    pd.testing.assert_frame_equal(table, again, check_exact=True)


def test_intervals_hold_the_cosines_of_new_text(language, texts):
    table = wordkin.stability(texts, list(language.names[20:60]), dim=20)
    new = wordkin.train(language.texts(language.ids(2000, np.random.default_rng(1))), 20)
    table = table[[word in new for word in table.neighbour]]
    cosines = pd.Series(map(new.similarity, table.word, table.neighbour), table.index)
    assert 0.8 < cosines.between(table.low, table.high).mean() < 0.995
    back = np.array(
        [row.neighbour in dict(new.most_similar(row.word)) for row in table.itertuples()]
    )
    assert back[table.in_top >= 0.8].mean() > back[table.in_top <= 0.4].mean() + 0.2


def test_a_neighbour_that_one_block_supplies_is_unsteady(texts):
    frame = pd.DataFrame({"text": texts[:300], "book": np.arange(300) // 30})
    frame.loc[:29, "text"] = [f"aa bb {word} cc dd" for word in ["tweedle", "dum"] * 15]

    def steadiness(block):
        table = wordkin.stability(frame, "tweedle", topn=5, dim=30, min_count=12, block=block)
        return table.set_index("neighbour").in_top["dum"]

    assert steadiness("document") == 1
    assert 0.3 < steadiness("book") < 0.9


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        ("w1", {"resamples": 1}, "at least 2"),
        ("w1", {"block": [0, 1] * 1000}, "Too few documents to resample: 2 blocks"),
        ("w1", {"colum": "text"}, "Did you mean 'column'"),
        ("nothing", {}, "not in the vocabulary"),
        ([], {}, "at least one word"),
    ],
)
def test_bad_input(texts, words, options, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        wordkin.stability(texts, words, **options)
