import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import wordkin
from wordkin import Vectors, WordkinError
from wordkin.text.tokenizer import Tokenizer
from wordkin.vectors import documents

WORDS, COUNTS = ["the", "oil", "gas", "zero"], np.array([9000, 900, 99, 1])
MATRIX = np.array([[2, 0, 0], [0, 3, 4], [1, 2, 2], [0, 0, 0]])
TEXTS = ["The oil, the GAS!", "", "Unknown zero", "gas gas and oil", None]
TOKENS = [["the", "oil", "the", "gas"], [], ["unknown", "zero"], ["gas", "gas", "and", "oil"], []]


def made(kind="words"):
    return Vectors(WORDS, MATRIX, frequencies=COUNTS, tokenizer=Tokenizer(kind))


def by_hand(weights):
    means = np.zeros((len(TOKENS), 3))
    for mean, tokens in zip(means, TOKENS, strict=True):
        if rows := [WORDS.index(token) for token in tokens if token in WORDS[:3]]:
            units = MATRIX[rows] / np.linalg.norm(MATRIX[rows], axis=1, keepdims=True)
            mean[:] = np.average(units, 0, weights[rows])
    return pytest.approx(means, abs=1e-6)


@pytest.mark.parametrize("task_tokens", [1, 1000])
@pytest.mark.parametrize("shape", [list, iter, pd.Series, pa.array, wordkin.read])
@pytest.mark.parametrize("given", [TEXTS, TOKENS])
def test_every_shape_gives_the_weighted_mean(monkeypatch, given, shape, task_tokens):
    monkeypatch.setattr(documents, "_TASK_TOKENS", task_tokens)
    assert made().document_vectors(shape(given)) == by_hand(0.001 / (0.001 + COUNTS / 10_000))


def test_a_table_gives_a_row_for_each_of_its_rows(tmp_path):
    pd.DataFrame({"n": range(5), "body": TEXTS}).to_csv(tmp_path / "a.csv", index=False)
    means = made().document_vectors(tmp_path / "a.csv", column="body", weighting="flat")
    assert means == by_hand(np.ones(4))


def test_imported_vectors_split_words_and_weigh_them_equally(tmp_path):
    made().export(tmp_path / "a.txt")
    assert wordkin.load(tmp_path / "a.txt").document_vectors(TEXTS) == by_hand(np.ones(4))


def test_without_a_tokenizer_the_words_show_how_to_split():
    assert Vectors(WORDS, MATRIX).document_vectors(TEXTS) == by_hand(np.ones(4))
    for words, text in [(["Oil", "oil"], "(Oil)"), (["SKU-1", "SKU-2"], "SKU-1 SKU-3")]:
        assert Vectors(words, np.eye(2)).document_vectors([text]).tolist() == [[1, 0]]


@pytest.mark.parametrize("given", [[], [""], ["?!", None], [[], []]])
def test_documents_without_words_are_zeros(given):
    assert np.array_equal(made().document_vectors(given), np.zeros((len(given), 3)))


def test_a_lost_tokenizer_is_asked_for_and_not_guessed():
    with pytest.raises(WordkinError, match="give tokenizer"):
        made("custom").document_vectors(["oil|gas"])
    split = made("custom").document_vectors(["oil|gas"], tokenizer=lambda text: text.split("|"))
    assert np.array_equal(split, made("custom").document_vectors([["oil", "gas"]]))
    assert split.all()


@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
@pytest.mark.parametrize("passes", [1, 2])
def test_phrases_are_joined_just_as_training_joined_them(passes, tmp_path):
    random = np.random.default_rng(passes)
    parts = ["i am", "am sure", "i am sure", "any body else", "body else", *"bcdefghjklmn"]
    texts = [" ".join(random.choice(parts, random.integers(8))) for _ in range(400)]
    merged = wordkin.merge_phrases(texts, passes=passes, threshold=0.3)
    assert {"am_sure", "body_else"} & set(merged.words)
    wordkin.train(merged, 5, min_count=1).save(tmp_path / "v.wk")
    vectors = wordkin.load(tmp_path / "v.wk")
    tokens = [merged.tokens(n) for n in range(len(merged))]
    expected = Vectors(vectors.words, vectors.matrix).document_vectors(tokens)
    for source, some in ((texts, ...), (merged, ...), (texts[7:10], slice(7, 10))):
        found = vectors.document_vectors(source, weighting="flat")
        np.testing.assert_array_equal(found, expected[some])
