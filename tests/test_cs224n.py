import numpy as np
import pytest
from sklearn.decomposition import TruncatedSVD

from samples import zipf_documents
from wordkin import WordkinError, cs224n

TOY = [
    f"{cs224n.START_TOKEN} {text} {cs224n.END_TOKEN}".split(" ")
    for text in ("All that glitters isn't gold", "All's well that ends well")
]


def test_the_courses_own_check():
    words, number = cs224n.distinct_words(TOY)
    assert words == "<END> <START> All All's ends glitters gold isn't that well".split()  # noqa: SIM905
    assert number == 10
    matrix, rows = cs224n.compute_co_occurrence_matrix(TOY, window_size=1)
    assert rows == {word: row for row, word in enumerate(words)}
    assert matrix[rows["that"]].tolist() == [0, 0, 1, 0, 1, 1, 0, 0, 0, 1]
    reduced = cs224n.reduce_to_k_dim(matrix, k=2)
    assert np.linalg.norm(reduced, axis=0) == pytest.approx([2.71298, 2.19353], abs=1e-5)
    assert np.abs(reduced[rows["<END>"]]) == pytest.approx([0.6548, 0.7832], abs=1e-4)


def test_a_corpus_with_large_counts_matches_a_loop_and_scikit_learn():
    corpus = [["<START>", "!", *d.split(), "<END>"] for d in zipf_documents(12_000, words=900)]
    matrix, rows = cs224n.compute_co_occurrence_matrix(corpus)
    assert list(rows)[:3] == ["!", "<END>", "<START>"]
    expected = np.zeros_like(matrix)
    for document in corpus:
        for place, word in enumerate(document):
            for other in document[max(place - 4, 0) : place] + document[place + 1 : place + 5]:
                expected[rows[word], rows[other]] += 1
    np.testing.assert_array_equal(matrix, expected)
    reference = TruncatedSVD(3, algorithm="arpack", random_state=0).fit_transform(matrix)
    np.testing.assert_allclose(abs(cs224n.reduce_to_k_dim(matrix, 3)), abs(reference), atol=1e-5)


def test_the_plot_shows_the_chosen_words_where_they_are():
    points, rows = np.array([[1.0, 2], [3, 4], [5, 6]]), {"a": 0, "$$": 1, "c": 2}
    ax = cs224n.plot_embeddings(points, rows, ["c", "$$"])
    ax.figure.canvas.draw()
    assert ax.collections[0].get_offsets().tolist() == [[5, 6], [3, 4]]
    assert [text.get_text() for text in ax.texts] == ["c", "$$"]
    with pytest.raises(KeyError, match="'z' is not in the vocabulary"):
        cs224n.plot_embeddings(points, rows, ["z"])


def test_reuters_is_read_through_nltk(tmp_path, monkeypatch):
    import nltk

    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    with pytest.raises(WordkinError, match=r"nltk\.downloader reuters"):
        cs224n.read_corpus()
    folder = tmp_path / "corpora" / "reuters"
    (folder / "test").mkdir(parents=True)
    (folder / "cats.txt").write_text("test/1 crude ship\ntest/2 grain\n")
    (folder / "test" / "1").write_text("OIL rose, Ecuador said.")
    (folder / "test" / "2").write_text("Wheat fell.")
    assert cs224n.read_corpus() == [
        ["<START>", "oil", "rose", ",", "ecuador", "said", ".", "<END>"]
    ]
    with pytest.raises(WordkinError, match="crude, grain, ship"):
        cs224n.read_corpus("oil")


def test_documents_that_are_not_token_lists_are_refused():
    with pytest.raises(WordkinError, match="list of tokens"):
        cs224n.distinct_words(["all that glitters"])
