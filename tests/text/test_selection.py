import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordkin
from wordkin import WordkinError

texts = st.lists(st.sampled_from(["a", "b", "c", "dd.", "ee"]), max_size=12).map(" ".join)

TABLE = """text,Year,author,day,open
oil rose,900,Austen,1990-05-01,true
gas fell,1990,Brontë,1991-05-01,false
coal held,1991,Austen,1992-05-01,true
peat sank,,,1993-05-01,false
"""


def parts(corpus):
    arrays = corpus.frequencies, corpus.ids, corpus.offsets, np.unique(corpus.breaks)
    return list(corpus.words), [array.tolist() for array in arrays], list(corpus.texts())


@settings(max_examples=25)
@given(st.lists(texts, max_size=8), st.data(), st.sampled_from([2, 9, 1000]), st.booleans())
def test_a_selection_is_what_reading_it_would_give(
    batches_of, monkeypatch, documents, data, size, sentences
):
    batches_of(size)
    monkeypatch.setattr("wordkin.text.selection._BLOCK_TOKENS", size)
    documents = ["a b", *documents]
    numbers = data.draw(
        st.permutations([0, *data.draw(st.lists(st.integers(0, len(documents) - 1)))])
    )
    corpus = wordkin.read(pd.DataFrame({"text": documents}).reset_index(), sentences=sentences)
    for chosen in (numbers, sorted(numbers)):
        expected = wordkin.read([documents[n] for n in chosen], sentences=sentences)
        assert parts(corpus.select(chosen)) == parts(expected)
        twice = corpus.select(chosen[::-1]).select(slice(None, None, -1))
        assert parts(twice) == parts(expected)
        assert twice.metadata["index"].tolist() == chosen


@settings(max_examples=25)
@given(st.lists(texts, max_size=8), st.sampled_from([2, 9, 1000]))
def test_duplicates_are_counted_and_dropped(either_engine, batches_of, documents, size):
    batches_of(size)
    documents = ["a b", *documents, "b a", *documents[::2]]
    kept = [text for n, text in enumerate(documents) if not text or text not in documents[:n]]
    assert wordkin.read(documents).summary()["duplicates"] == len(documents) - len(kept)
    corpus = wordkin.read(documents, dedupe=True)
    assert parts(corpus) == parts(wordkin.read(kept))
    assert corpus.summary()["duplicates_dropped"] == len(documents) - len(kept)


@pytest.mark.parametrize(
    ("where", "first_words"),
    [
        ("year>=1990", "gas coal"),
        (" YEAR < 1990 ", "oil"),
        ("year!=1990", "oil coal"),
        ("year=", "peat"),
        ("author=Austen", "oil coal"),
        ("author == 'Brontë'", "gas"),
        ({"author": ["Bronte\u0308"]}, "gas"),
        (["author=Austen", "year>1000"], "coal"),
        ("day>=1992-01-01", "coal peat"),
        ("day<=1991", "oil gas"),
        ("open=True", "oil coal"),
        ({"year": 1990}, "gas"),
        ({"year": "1990"}, "gas"),
        ({"year": range(1990, 2000), "author": ["Austen"]}, "coal"),
    ],
)
def test_where(write, either_size, where, first_words):
    path = write("a.csv", TABLE)
    for corpus in (wordkin.read(path, where=where), wordkin.read(path).where(where)):
        assert " ".join(text.split()[0] for text in corpus.texts()) == first_words
    assert set(wordkin.count(path, where=where).words) == set(corpus.words)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("author=Austin", "No document passes author=Austin.*'Austen', 'Brontë'"),
        ("yaer=1", "no column 'yaer'.*'Year'"),
        ("year>soon", "Cannot test year>soon"),
        ("author>5", "Cannot test author>5"),
        ("year>1 and year<5", "Cannot test"),
        ("__import__('os')", "where takes tests such as"),
        (len, "where takes tests such as"),
    ],
)
def test_a_wrong_test_is_explained(write, where, message):
    with pytest.raises(WordkinError, match=message):
        wordkin.read(write("a.csv", TABLE), where=where)


def test_where_on_a_frames_own_types():
    days = pd.to_datetime(["1990-05-01", "1991-05-01"])
    frame = pd.DataFrame({"text": ["oil", "gas"], "day": days, "kind": pd.Categorical([1, 2])})
    assert list(wordkin.read(frame).where("day>1991-01-01").words) == ["gas"]
    assert list(wordkin.read(frame).where("day<=1990").words) == ["oil"]
    assert list(wordkin.read(frame).where("kind<2", kind=1).words) == ["oil"]


@pytest.mark.parametrize("typed", [list, pd.to_datetime, lambda days: pd.to_datetime(days).date])
def test_a_year_month_or_day_stands_for_all_of_itself(typed):
    days = typed(["2019-12-31 18:00", "2020-01-05 09:00", None])
    corpus = wordkin.read(pd.DataFrame({"text": ["oil", "gas", "coal"], "day": days}))
    for test in ("day<=2019-12-31", "day=2019-12-31", "day!=2020", "day<2020-01", {"day": 2019}):
        assert list(corpus.where(test).words) == ["oil"]
    assert list(corpus.where("day>2019-12-31").words) == ["gas"]
    with pytest.raises(WordkinError, match="written as 1999-12-31"):
        corpus.where("day<01/02/2020")


@pytest.mark.parametrize("test", ["day>=01/01/2010", "day<2010-01-01"])
def test_dates_in_another_order_are_never_compared_as_text(test):
    frame = pd.DataFrame({"text": ["oil", "gas"], "day": ["12/01/1999", "01/05/2020"]})
    with pytest.raises(WordkinError, match="written as 1999-12-31"):
        wordkin.read(frame, where=test)


def test_split_loses_no_document_and_sees_added_columns(write):
    corpus = wordkin.read(write("a.csv", TABLE))
    groups = {key: list(part.texts()) for key, part in corpus.split("AUTHOR").items()}
    assert groups == {
        "Austen": ["oil rose", "coal held"],
        "Brontë": ["gas fell"],
        None: ["peat sank"],
    }
    corpus.metadata["half"] = [1, 1, 0, 0]
    assert corpus.split("half")[0].metadata["half"].tolist() == [0, 0]


def test_select_takes_masks_and_refuses_nonsense():
    corpus = wordkin.read(["oil", "gas", ""])
    assert list(corpus.select(pd.Series([False, True, False])).words) == ["gas"]
    assert len(corpus.select([])) == 0
    assert list(corpus.select((2,)).texts()) == [""]
    for wrong in ([3], [True], "oil", 1, [0.5]):
        with pytest.raises(WordkinError, match="Select by"):
            corpus.select(wrong)
