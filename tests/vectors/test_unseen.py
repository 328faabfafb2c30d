import numpy as np
import pytest

import wordkin
from wordkin import UnknownWordError, WordkinError
from wordkin.text.tokenizer import Tokenizer
from wordkin.vectors.unseen import infer


def make_vectors(meaningful=True):
    """Eighty stems in four forms each, less the very first form."""
    random = np.random.default_rng(0)
    stems = ["".join(random.choice(list("bcdfghklmaeiou"), 7)) for _ in range(80)]
    words = [stem + end for stem in stems for end in ("ing", "", "s", "ed")]
    matrix = random.normal(size=(80, 1, 50)) * meaningful + 0.3 * random.normal(size=(80, 4, 50))
    matrix = matrix.reshape(-1, 50) + 0.3
    return words, wordkin.Vectors(words[1:], matrix[1:], tokenizer=Tokenizer())


def nearest(vectors, vector, topn=3):
    return {word for word, _ in vectors.most_similar(vector, topn=topn)}


def test_spelling_finds_the_family_also_after_loading(tmp_path):
    words, vectors = make_vectors()
    guess = infer(vectors, words[0].upper())
    assert nearest(vectors, guess) == set(words[1:4])
    assert np.linalg.norm(guess) == pytest.approx(1, abs=1e-5)
    assert words[0] not in vectors
    vectors.save(tmp_path / "v.wk")
    assert np.array_equal(infer(wordkin.load(tmp_path / "v.wk"), words[0]), guess)


def test_a_known_word_keeps_its_own_direction():
    words, vectors = make_vectors()
    np.testing.assert_allclose(
        infer(vectors, words[5]), vectors[words[5]] / np.linalg.norm(vectors[words[5]]), atol=1e-6
    )


def test_spelling_is_refused_where_it_would_give_noise():
    words, vectors = make_vectors(meaningful=False)
    with pytest.raises(UnknownWordError, match="does not predict"):
        infer(vectors, words[0])
    with pytest.raises(UnknownWordError, match="anything like"):
        infer(vectors, "茶茶")


def test_examples_count_the_words_nearby():
    words, vectors = make_vectors()
    far = " ".join(words[40:44] * 5) + " unknown" * 10
    examples = [f"{far} {words[8]} Wug {words[9]}.", ["wug", words[10]]]
    assert nearest(vectors, infer(vectors, "wug", examples), 4) == set(words[8:12])
    assert nearest(vectors, infer(vectors, "wug", far), 4) == set(words[40:44])


@pytest.mark.parametrize(
    ("word", "examples", "message"),
    [
        ("", None, "must be a string"),
        (3, None, "must be a string"),
        ("wug", [], "no known word"),
        ("wug", ["", "wug zzz"], "no known word"),
        ("wug", [3], "An example"),
    ],
)
def test_bad_input(word, examples, message):
    with pytest.raises(WordkinError, match=message):
        infer(make_vectors()[1], word, examples)
