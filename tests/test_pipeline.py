import subprocess
import sys

import numpy as np
import pytest

import wordkin
from wordkin import WordkinError, WordkinWarning
from wordkin.text.stdlib import stdlib_prose

TOY = ["the cat sat on the mat", "the dog sat on the rug"]


@pytest.fixture(scope="module")
def prose():
    return wordkin.read([text for text, _ in stdlib_prose()])


@pytest.fixture(scope="module")
def vectors(prose):
    return wordkin.train(prose, threads=2)


def baskets(aisles=20, count=10_000):
    """Baskets from one aisle each, and each product's aisle, which its code does not reveal."""
    random = np.random.default_rng(0)
    codes = np.array([f"sku{n:04}" for n in random.permutation(aisles * 20)]).reshape(aisles, 20)
    drawn = [random.choice(codes[n % aisles], 5, replace=False).tolist() for n in range(count)]
    return drawn, {code: aisle for aisle, own in enumerate(codes.tolist()) for code in own}


def test_neighbours_in_real_prose_make_sense(vectors):
    expected = {"file": "files", "true": "false", "read": "write", "stdout": "stderr"}
    for word, relative in expected.items():
        assert relative in dict(vectors.most_similar(word, topn=10))


def test_what_was_chosen_is_reported_and_can_be_given_back(prose, vectors, tmp_path):
    facts = vectors.summary()
    assert (facts["tokens"], facts["documents"]) == (prose.n_tokens, len(prose))
    assert (facts["settings"]["dim"], facts["settings"]["min_count"]) == (100, 5)
    assert facts["spelling_skill"] > 0.5
    vectors.save(tmp_path / "two.wk")
    wordkin.train(prose, threads=1, **facts["settings"]).save(tmp_path / "one.wk")
    assert (tmp_path / "one.wk").read_bytes() == (tmp_path / "two.wk").read_bytes()


def test_train_is_count_and_embed(prose, vectors):
    counts = [
        wordkin.count(prose, min_count=5, window=15, weighting="linear"),
        wordkin.count(prose, min_count=5, window=1, side="left"),
        wordkin.count(prose, min_count=5, window=1, side="right"),
    ]
    options = {"power": 0.6, "damp_first": True, "subwords": 1}
    same = wordkin.embed(counts, weights=[1, 1.4, 1.4], subsample=[1e-5, 0, 0], **options)
    assert np.array_equal(same.matrix, vectors.matrix)


@pytest.mark.parametrize(("window", "aisles"), [(None, 20), (15, 20), (None, 2)])
def test_products_find_their_aisle_and_their_codes_do_not_leak(window, aisles):
    drawn, aisle = baskets(aisles)
    trained = wordkin.train(drawn, window=window)
    assert len(trained) == len(aisle)
    for code in trained.words[::7]:
        assert {aisle[near] for near, _ in trained.most_similar(code, topn=10)} == {aisle[code]}
    assert trained.facts["spelling_skill"] == 0
    assert np.array_equal(trained.matrix, wordkin.train(drawn, window=window, subwords=0).matrix)


def test_baskets_have_no_order():
    drawn, _ = baskets()
    forward, backward = (wordkin.train([b[::s] for b in drawn], window=None) for s in (1, -1))
    assert np.array_equal(forward.matrix, backward.matrix)


def test_a_toy_works_with_a_warning_and_without_numba():
    with pytest.warns(WordkinWarning, match="12 tokens are too little text"):
        assert wordkin.train(TOY).most_similar("cat")[0][0] == "dog"
    script = f"import sys, wordkin; wordkin.train({TOY}); assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], check=True)


@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
def test_the_vocabulary_can_be_shaped():
    assert wordkin.train(TOY, max_words=3).words == ["the", "on", "sat"]
    assert "the" not in wordkin.train(TOY, stop_words=["The"])
    fixed = wordkin.train(TOY, vocabulary=iter(["sat", "cat", "emu", "dog"]))
    assert (fixed.words, fixed.unusable) == (["sat", "cat", "dog"], ["emu"])
    trips = [f"go{n % 7} new york{'' if n % 9 else ' now'} see{n % 5}" for n in range(60)]
    assert "new_york" in wordkin.train(trips, phrases=True)
    assert "new_york" not in wordkin.train(trips)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (TOY, {"dim": 8}, "more dimensions than"),
        (TOY, {"min_count": 9}, "removes every word"),
        (["one", "two"], {"format": "text"}, "no pairs"),
        (TOY, {"windows": 3}, "no option 'windows'"),
    ],
)
def test_bad_input(source, options, message):
    with pytest.raises(WordkinError, match=message):
        wordkin.train(source, **options)


@pytest.mark.parametrize(
    "options",
    [{"window": 0}, {"dim": 1.5}, {"subwords": -1}, {"word_order": "x"}, {"phrases": "no"}],
    ids=str,
)
def test_options_are_checked_before_the_source_is_read(options):
    documents = iter(TOY)
    with pytest.raises(WordkinError, match=next(iter(options))):
        wordkin.train(documents, **options)
    assert list(documents) == TOY
