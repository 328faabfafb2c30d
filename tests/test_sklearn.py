import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import wordkin
from wordkin.sklearn import DocumentVectorizer

pytestmark = pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")

TOPICS = [
    ["oil", "gas", "coal", "barrel", "price", "well", "the", "of"],
    ["cat", "dog", "pet", "fur", "paw", "vet", "the", "of"],
]
LABELS = np.arange(120) % 2
_random = np.random.default_rng(0)
TEXTS = [" ".join(_random.choice(TOPICS[label], 6)).title() + "." for label in LABELS]


def test_a_grid_search_over_a_pipeline_learns_the_topics():
    pipeline = make_pipeline(DocumentVectorizer(window=3), LogisticRegression())
    search = GridSearchCV(pipeline, {"documentvectorizer__dim": [3, 4]}, cv=2, error_score="raise")
    search.fit(np.array(TEXTS), LABELS)
    assert search.best_score_ > 0.95
    restored = pickle.loads(pickle.dumps(search))
    assert restored.predict(["Coal and gas", "My dog"]).tolist() == [0, 1]


def test_it_is_train_and_then_document_vectors():
    options = {"dim": 4, "window": 2, "min_count": 2, "seed": 3}
    vectorizer = DocumentVectorizer(**options, options={"keep_case": True}, normalize=False)
    expected = wordkin.train(TEXTS, **options, keep_case=True).document_vectors(TEXTS)
    assert np.array_equal(vectorizer.fit_transform(iter(TEXTS)), expected)
    assert np.array_equal(clone(vectorizer).fit(TEXTS).transform(TEXTS), expected)
    assert "Oil" in vectorizer.vectors_.words


def test_given_vectors_survive_a_clone_and_every_sample_gets_a_row(tmp_path):
    vectors = wordkin.Vectors(["oil", "notes.txt"], [[3, 4], [0, 2]])
    vectors.save(tmp_path / "a.wk")
    for given in (vectors, tmp_path / "a.wk"):
        vectorizer = clone(DocumentVectorizer(vectors=given)).fit([])
        for sample, row in [
            ("", [0, 0]),
            (None, [0, 0]),
            ("notes.txt", [0, 1]),
            (["oil"], [0.6, 0.8]),
        ]:
            assert vectorizer.transform([sample]).tolist() == [pytest.approx(row)]


@pytest.mark.parametrize("column", ["text", ["text"]])
def test_a_column_of_a_frame_gives_named_columns(column):
    frame = pd.DataFrame({"text": TEXTS, "n": 1}, index=np.arange(120) + 7)
    transformer = make_column_transformer((DocumentVectorizer(3), column))
    result = transformer.set_output(transform="pandas").fit_transform(frame)
    assert result.index.equals(frame.index)
    assert result.columns[-1] == "documentvectorizer__documentvectorizer2"
    assert np.linalg.norm(result, axis=1) == pytest.approx(1)


def test_mistakes_are_named():
    with pytest.raises(NotFittedError):
        DocumentVectorizer().transform(TEXTS)
    for given, message in [
        ("one text", "each sample"),
        ({"text": TEXTS}, "each sample"),
        (np.c_[TEXTS, TEXTS], "2 columns"),
    ]:
        with pytest.raises(wordkin.WordkinError, match=message):
            DocumentVectorizer().fit(given)
    with pytest.raises(wordkin.WordkinError, match="dim is for training"):
        DocumentVectorizer(5, vectors="a.wk").fit(TEXTS)
