from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import wordkin
from samples import zipf_documents
from wordkin import WordkinError, plot


@pytest.fixture(scope="module")
def vectors():
    random = np.random.default_rng(0)
    matrix = np.repeat(random.normal(size=(10, 20)), 10, 0) + 0.4 * random.normal(size=(100, 20))
    words = [f"{topic}-{number}" for topic in "abcdefghij" for number in range(10)]
    return wordkin.Vectors([*words, "zero"], np.vstack([matrix, np.zeros(20)]))


@pytest.fixture(scope="module")
def corpus():
    return wordkin.read(zipf_documents(6000, words=60))


def written(texts):
    return [text.get_text() for text in texts]


def test_a_map_shows_each_word_with_its_neighbours_in_its_colour(vectors, caplog):
    ax = plot.word_map(vectors, ["a-0", "b-0", "c-0"], topn=8)
    near = {w for word in ("a-0", "b-0", "c-0") for w, _ in vectors.most_similar(word, topn=8)}
    words = written(ax.texts)
    assert words[:3] == ["a-0", "b-0", "c-0"]
    assert set(words[3:]) == near
    assert [text.get_fontweight() for text in ax.texts] == ["bold"] * 3 + ["normal"] * 24
    colours = list(map(tuple, ax.collections[0].get_facecolors()))
    assert len(set(colours)) == len({(w[0], c) for w, c in zip(words, colours, strict=True)}) == 3
    assert "nearest" in ax.get_xlabel()
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert not caplog.records


def test_a_map_chooses_words_when_few_are_given(vectors):
    _, ax = pyplot.subplots()
    assert plot.word_map(vectors, "a-0", ax=ax) is ax
    assert len(ax.texts) == 16
    assert len(plot.word_map(vectors).texts) == 80


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        (["a-0", "a-00"], {}, "Did you mean 'a-0'"),
        (["a-0"], {"topn": 0}, "2 to 500 words"),
        ([], {}, "2 to 500 words"),
        (["a-0", "zero"], {}, "'zero' is zero"),
        (["a-0"], {"method": "umap"}, "'pca', 'tsne'"),
    ],
)
def test_a_map_refuses(vectors, words, options, message):
    with pytest.raises(WordkinError, match=message):
        plot.word_map(vectors, words, **options)
    assert not pyplot.get_fignums()


def test_a_heat_map_has_a_row_for_each_centre():
    counts = wordkin.count(["a b c", "a b", "c a"], window=1, side="right")
    ax = plot.heat_map(counts, ["c", "A", "b"])
    assert ax.images[0].get_array().tolist() == [[0, 1, 0], [0, 0, 2], [1, 0, 0]]
    assert written(ax.get_xticklabels()) == written(ax.get_yticklabels()) == ["c", "a", "b"]
    assert written(ax.texts) == ["1", "2", "1"]
    assert "within 1 word to the right" in ax.get_title("left")


def test_a_heat_map_of_ppmi_agrees_with_collocates(corpus):
    words = ["w3", "w20", "w41", "w7"]
    ax = plot.heat_map(wordkin.count(corpus, side="left"), words, measure="ppmi")
    for word, row in zip(words, ax.images[0].get_array(), strict=True):
        table = wordkin.collocates(corpus, word, side="left", min_count=1, topn=None)
        expected = table.set_index("word")["ppmi"].reindex(words, fill_value=0)
        np.testing.assert_allclose(row, expected)
    assert ax.images[0].get_array().any()


def test_each_figure_names_what_it_takes(vectors, corpus):
    with pytest.raises(WordkinError, match="takes Counts"):
        plot.heat_map(vectors)
    with pytest.raises(WordkinError, match="takes Vectors"):
        plot.word_map(corpus)
    with pytest.raises(WordkinError, match=r"wordkin\.stability"):
        plot.neighbour_intervals(wordkin.collocates(corpus, "w3"))
    with pytest.raises(WordkinError, match=r"wordkin\.trajectory"):
        plot.change_over_time(corpus)


def test_neighbours_are_drawn_with_their_intervals():
    rows = [("oil", "gas", 0.8, 0.7, 0.9, 1), ("oil", "$a_$", 0.5, 0.2, 0.6, 0.35)]
    columns = ["word", "neighbour", "similarity", "low", "high", "in_top"]
    table = pd.DataFrame([*rows, ("tea", "cup", 0.1, 0, 0.2, 1)], columns=columns)
    ax = plot.neighbour_intervals(table, "oil")
    ax.figure.draw_without_rendering()
    bars, dots = ax.collections
    assert [bar[:, 0].tolist() for bar in bars.get_segments()] == [[0.7, 0.9], [0.2, 0.6]]
    assert dots.get_offsets().tolist() == [[0.8, 0], [0.5, 1]]
    assert [(fill == 1).all() for fill in dots.get_facecolors()] == [False, True]
    assert written(ax.get_yticklabels()) == ["gas", "$a_$"]
    assert written(ax.child_axes[0].get_yticklabels()) == ["100%", "35%"]
    with pytest.raises(WordkinError, match="'oil', 'tea'; got None"):
        plot.neighbour_intervals(table)


@pytest.mark.parametrize("groups", [3, 40])
def test_change_is_drawn_with_neighbours_that_do_not_collide(groups):
    cosines = np.linspace(1, 0.2, groups)
    cosines[1] = np.nan
    table = pd.DataFrame({"word": "gay", "group": range(1900, 1900 + groups), "count": 1200})
    table = table.assign(similarity=cosines, typical=0.8, low=0.7, high=0.9)
    table["neighbours"] = [["$a_$", "lighthearted"]] * groups
    ax = plot.change_over_time(table)
    ax.figure.draw_without_rendering()
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), cosines)
    assert written(ax.get_xticklabels())[0] == "1900"
    assert set(written(ax.texts)) == {"1,200 uses\n$a_$\nlighthearted"}
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(box.y0 >= 0 for box in boxes)
