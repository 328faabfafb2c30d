import json
import os
import subprocess
import sys
from collections import Counter
from pydoc_data.topics import topics

import numpy as np
import pytest
from scipy.stats import chisquare

from wordkin import WordkinError, nn

PROSE = " ".join(" ".join(topics.values()).lower().split())[:200_000] + " café"


def decoded(patterns, chars):
    columns = patterns[:, :, 0].T
    return ["".join(chars[c.argmax()] if c.any() else "_" for c in n).rstrip("_") for n in columns]


@pytest.mark.parametrize("least", [1, 5])
def test_the_published_example(least):
    corpus = PROSE.replace("_", "-")
    chars = "".join(char for char, _ in Counter(corpus).most_common()) + "<UNK>"
    init = nn.PatternsInitilizerMaxCover(corpus, chars, filter_over=least)
    patterns = init((len(init.chars), max(init.gram_lens), 1, 200))
    assert patterns.shape == (len(set(corpus)) + 1, 13, 1, 200)
    assert set(np.unique(patterns)) == set(np.unique(patterns.sum(axis=0))) == {0, 1}
    grams = decoded(patterns, init.chars)
    assert len(set(grams)) == 200
    assert set(map(len, grams)) == set(range(5, 14))
    for gram in grams:
        place = -1
        for _ in range(least):
            place = corpus.index(gram, place + 1)


def test_a_first_draw_has_an_even_length_and_follows_frequency():
    text = "aaaabaé" * 30
    draws = Counter(
        decoded(
            nn.PatternsInitializerMaxCover(text, "abé", [1, 3], seed=seed)((3, 3, 1, 1)), "abé"
        )[0]
        for seed in range(300)
    )
    expected = Counter()
    for length in (1, 3):
        for start in range(len(text) - length + 1):
            expected[text[start : start + length]] += 150 / (len(text) - length + 1)
    assert chisquare([draws[gram] for gram in expected], list(expected.values())).pvalue > 0.001


@pytest.mark.parametrize("strategy", ["sample", "frequent", "cover"])
@pytest.mark.parametrize(
    ("chars", "distinct"),
    [("a<UNK>", {"a", "<UNK>", "a<UNK>", "<UNK>a"}), ("a", {"a", "", "_a"})],
)
def test_patterns_repeat_only_when_no_distinct_one_remains(strategy, chars, distinct):
    init = nn.PatternsInitializerMaxCover("axayaz", chars, [1, 2], strategy=strategy)
    for count in (len(distinct), 9):
        assert set(decoded(init((len(init.chars), 2, 1, count)), init.chars)) == distinct


def test_filter_over_is_inclusive_and_a_path_is_a_file(tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("abcab\nxy\n")
    init = nn.PatternsInitializerMaxCover(path, gram_lens=[2], filter_over=2)
    assert decoded(init((len(init.chars), 4, 1, 2)), init.chars) == ["ab", "ab"]


@pytest.mark.parametrize("shape", [(3, 3, 1, 2), (2, 2, 1, 2), (2, 3, 2, 2), (2, 3, 2)])
def test_a_shape_that_disagrees_is_refused(shape):
    with pytest.raises(WordkinError, match=r"must be \(2, 3, 1, num_neurons\)"):
        nn.PatternsInitializerMaxCover("abab", "ab", [2, 3])(shape)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("", "ab"), "empty"),
        (("abab", "aba"), "'a' 2 times"),
        (("abab", "ab"), "no gram of 13"),
        (("AB AB", "ab <UNK>", [2]), "none of the corpus's characters"),
        (("abab", "ab", [2, 3], 2), "no gram of 3"),
        ((__file__, "ab"), "names a file"),
    ],
)
def test_unusable_arguments_are_refused(arguments, message):
    with pytest.raises(WordkinError, match=message):
        nn.PatternsInitializerMaxCover(*arguments)


def test_the_config_holds_what_was_drawn_and_no_corpus():
    init = nn.PatternsInitializerMaxCover(PROSE, gram_lens=[4], strategy="frequent")
    shape = (len(init.chars), 4, 1, 10)
    patterns, config = init(shape), json.dumps(init.get_config())
    assert len(config) < 1000
    restored = nn.PatternsInitializerMaxCover.from_config(json.loads(config))
    np.testing.assert_array_equal(restored(shape), patterns)
    with pytest.raises(WordkinError, match="without its corpus"):
        restored((*shape[:3], 11))


def test_one_hot_str():
    assert nn.one_hot_str("é?a", "a<UNK>é").tolist() == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]
    assert nn.one_hot_str("?a", "a").tolist() == [[0, 1]]


def test_gaussian_patterns():
    values = nn.PatternsInitializerGaussian()((20, 10, 1, 50))
    assert (values.mean(), values.std()) == pytest.approx((0.5, 0.15), abs=0.005)


def test_a_missing_backend_says_what_to_do(tmp_path):
    script = "import sys; sys.modules['tensorflow'] = None; import wordkin.nn"
    settings = os.environ | {"KERAS_BACKEND": "tensorflow", "KERAS_HOME": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", script], env=settings, capture_output=True)
    assert b"Set the environment variable KERAS_BACKEND=" in run.stderr
