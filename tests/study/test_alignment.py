import numpy as np
import pytest
from scipy.stats import ortho_group

import wordkin

WORDS = [f"w{n}" for n in range(60)]


@pytest.fixture
def reference():
    return wordkin.Vectors(WORDS, np.random.default_rng(0).normal(size=(60, 8)))


def test_a_rotation_is_undone(reference):
    turned = np.vstack([reference.matrix[:9:-1], np.ones(8)]) @ ortho_group.rvs(8, random_state=0)
    aligned = wordkin.align(wordkin.Vectors([*WORDS[:9:-1], "new"], turned), reference)
    np.testing.assert_allclose(aligned[WORDS[10:]], reference[WORDS[10:]], atol=1e-5)
    np.testing.assert_allclose(aligned["new"], 1, atol=1e-5)


def test_only_the_anchors_decide(reference):
    mixed = wordkin.Vectors(WORDS, np.vstack([-reference.matrix[:10], reference.matrix[10:]]))
    aligned = wordkin.align(mixed, reference, anchors=WORDS[:10])
    np.testing.assert_allclose(aligned.matrix, -mixed.matrix, atol=1e-5)


def test_vectors_that_cannot_be_aligned(reference):
    with pytest.raises(wordkin.WordkinError, match="4 and 8 dimensions"):
        wordkin.align(wordkin.Vectors(WORDS, reference.matrix[:, :4]), reference)
    with pytest.raises(wordkin.WordkinError, match="5 shared words"):
        wordkin.align(wordkin.Vectors(WORDS[:5], reference.matrix[:5]), reference)


@pytest.mark.filterwarnings("error")
def test_a_trajectory_shows_when_a_word_moved(language):
    ids, years = language.ids(4000, np.random.default_rng(0)), np.arange(4000) // 1000
    late = (years >= 2)[:, None]
    ids = np.select([late & (ids == 1), late & (ids == 2)], [2, 1], ids)
    ids[(years == 0)[:, None] & (ids == 4)] = -1
    table = wordkin.trajectory(language.texts(ids), ["w1", "w3", "w4"], years)
    moved, still, absent = (table[table.word == word] for word in ("w1", "w3", "w4"))
    assert list(moved.group) == [0, 1, 2, 3]
    assert list(moved["count"]) == [(ids[years == year] == 1).sum() for year in range(4)]
    assert moved.similarity.iloc[1] > 0.8
    assert (moved.similarity < moved.low).tolist()[2:] == [True, True]
    assert (still.similarity > 0.8).all()
    kinds = [{int(word[1:]) % language.KINDS for word in near} for near in moved.neighbours]
    assert (kinds[0], kinds[3]) == ({1}, {2})
    assert np.isnan(absent.similarity.iloc[0])
    assert absent.similarity.iloc[1] == pytest.approx(1)


def test_too_little_text_for_a_trajectory():
    with pytest.raises(wordkin.WordkinError, match="too little text for vectors in 0, 1"):
        wordkin.trajectory(["a b", "a c"], "a", [0, 1])
