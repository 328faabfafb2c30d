from itertools import combinations

import numpy as np
import pytest
from matplotlib import pyplot

from wordkin import WordkinError, WordkinWarning
from wordkin.plot import labelled_scatter, save_picture


def boxes(ax):
    ax.figure.draw_without_rendering()
    return [text.get_window_extent() for text in ax.texts]


def overlaps(ax):
    return sum(a.overlaps(b) for a, b in combinations(boxes(ax), 2))


@pytest.mark.parametrize(("count", "spread"), [(1, 1), (12, 0), (60, 1)])
def test_labels_keep_clear_of_each_other_and_points_stay_put(count, spread):
    points = spread * np.random.default_rng(0).standard_t(3, (count, 2))
    labels = [f"word{number}" for number in range(count)]
    ax = labelled_scatter(points, labels)
    (dots,) = ax.collections
    np.testing.assert_array_equal(dots.get_offsets(), points)
    assert [text.get_text() for text in ax.texts] == labels
    assert not overlaps(ax)
    assert all(ax.bbox.contains(*corner) for box in boxes(ax) for corner in box.corners())


def test_labels_land_in_the_same_places_every_time():
    points = np.random.default_rng(1).normal(size=(15, 2))
    first, second = (labelled_scatter(points, range(15)) for _ in range(2))
    assert [t.get_position() for t in first.texts] == [t.get_position() for t in second.texts]


def test_labels_with_no_room_are_left_out_and_reported(capsys):
    _, ax = pyplot.subplots(figsize=(1.5, 1))
    with pytest.warns(WordkinWarning, match="found no free place"):
        labelled_scatter(np.zeros((25, 2)), ["overcrowded"] * 25, ax)
    assert 0 < len(ax.texts) < 25
    assert not overlaps(ax)
    assert not capsys.readouterr().out


def test_a_label_is_short_plain_text():
    ax = labelled_scatter([[0, 0], [1, 1]], ["$a_$", "x" * 5000])
    assert len(boxes(ax)) == 2
    assert [text.get_text() for text in ax.texts] == ["$a_$", "x" * 39 + "…"]


@pytest.mark.parametrize(
    ("points", "count"),
    [([[0, np.nan]], 1), ([[0, 1, 2]], 1), ([[0, 1]], 2), (np.zeros((501, 2)), 501)],
)
def test_points_that_cannot_be_drawn_are_refused(points, count):
    with pytest.raises(WordkinError, match="labels"):
        labelled_scatter(points, range(count))


def test_named_axes_save_their_figure_and_a_table_is_refused(tmp_path):
    ax = labelled_scatter([[0, 0]], ["word"])
    with pytest.raises(WordkinError, match="figure or its axes"):
        save_picture([[0, 0]], tmp_path / "map.png")
    save_picture({"map": ax}, tmp_path / "map.png")
    assert pyplot.imread(tmp_path / "map.png").std() > 0
