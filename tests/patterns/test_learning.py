import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from wordkin import WordkinError
from wordkin.patterns import Alphabet, PatternClassifier, learn
from wordkin.patterns.examples import held_out
from wordkin.patterns.regression import forward_selection
from wordkin.patterns.templates import left_aligned

CUES = {"cold": ["snow", "glacé"], "hot": ["c++", "太陽"], "wet": ["rain", "(fog)"]}


def weather(seed, count, classes=tuple(CUES)):
    rng = np.random.default_rng(seed)
    labels, texts = rng.choice(classes, count).tolist(), []
    for label in labels:
        words = ["".join(rng.choice(list("aeioustnr"), 4)) for _ in range(6)]
        words[rng.integers(6)] = rng.choice(CUES[label])
        texts.append(" ".join(words).capitalize())
    return texts, labels


@pytest.mark.parametrize("classes", [("cold", "hot"), tuple(CUES)])
def test_the_cues_of_each_class_are_found(classes):
    classifier = learn(*weather(0, 400, classes), 2 * len(classes))
    assert classifier.accuracy(*weather(1, 200, classes)) > 0.97
    for row in classifier.table().itertuples():
        assert any(row.pattern in f" {cue} " for cue in CUES[row.label])


def test_a_seed_gives_one_result_at_any_thread_count():
    first, second = (learn(*weather(0, 200), 20, threads=threads) for threads in (1, 3))
    assert first.patterns == second.patterns
    np.testing.assert_array_equal(first.weights, second.weights)


def test_a_proposed_pattern_is_kept_only_if_it_fits_better():
    rng = np.random.default_rng(0)
    middles = rng.choice(list("abcdefgh"), 300)
    texts = [f"x{c}y" if i % 2 else rng.choice([f"y{c}x"]) for i, c in enumerate(middles)]
    texts = [f"z{text}z" if i % 3 else f"x{text}y" for i, text in enumerate(texts)]

    def propose(lesson):
        return lesson.alphabet.encode(["?x?y", "hhhh", "????"], length=4)

    classifier = learn(texts, np.arange(300) % 2, 2, width=4, refine=propose)
    assert "x·y" in classifier.patterns
    assert not {"hhhh", ""} & set(classifier.patterns)


@given(
    st.lists(st.lists(st.integers(-1, 4), min_size=4, max_size=4), min_size=1, max_size=70),
    st.lists(st.text("aA.]é \n\tz", max_size=9), max_size=6),
)
def test_regexes_find_what_the_classifier_finds(rows, texts):
    rows = left_aligned(np.array(rows, np.int32))
    count = len(rows)
    ones = np.eye(count)
    classifier = PatternClassifier([], Alphabet(" a.]é"), rows, ones, ones[0] * 0, ones[0])
    expected = [[bool(re.search(r, text.lower())) for r in classifier.regexes] for text in texts]
    assert classifier.scores(texts).astype(bool).tolist() == expected
    # A reader strips each text, and may change its line ends.
    spaced = [f" {text}\n".replace("\n", "\r\n") for text in texts]
    assert classifier.scores(spaced).astype(bool).tolist() == expected


def test_a_pattern_is_found_anywhere_in_a_long_text():
    alphabet = Alphabet("ab")
    rows = alphabet.encode(["b?b"])
    classifier = PatternClassifier([], alphabet, rows, np.ones((1, 1)), np.zeros(1), np.zeros(1))
    texts = ["a" * size + "bab" + "a" * 70_000 for size in range(65_533, 65_538)]
    assert classifier.scores(["ab", "b", *texts]).ravel().tolist() == [0, 0] + [1] * 5


def test_forward_selection_equals_trying_every_column():
    rng = np.random.default_rng(0)
    features = (rng.random((80, 30)) < 0.3).astype(np.float32)
    targets = rng.normal(size=(80, 2))
    x, y = features - features.mean(axis=0), targets - targets.mean(axis=0)

    def fit(columns):
        some = x[:, columns]
        weights = np.linalg.solve(some.T @ some + 2 * np.eye(len(columns)), some.T @ y)
        return ((y - some @ weights) ** 2).sum() + 2 * (weights**2).sum(), weights

    best = []
    for _ in range(20):
        best.append(min(set(range(30)) - set(best), key=lambda column: fit([*best, column])[0]))
    chosen, weights = forward_selection(csr_array(features), targets, 20, 2.0)
    assert chosen.tolist() == best
    np.testing.assert_allclose(weights, fit(best)[1], atol=1e-4)


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (["a", "b"], [1], "2 texts and 1 labels"),
        (["a", "b"], [1, 1], "distinct labels"),
        (["a", "b"], [1, None], "Text 2"),
        (["a", None], [1, 2], "must be a string"),
        ("ab", [1, 2], "list of texts"),
    ],
)
def test_unusable_examples_are_refused(texts, labels, message):
    with pytest.raises(WordkinError, match=message):
        learn(texts, labels)


def test_copies_of_a_text_are_held_out_together():
    texts = [str(number % 20) for number in range(100)]
    train, test = held_out(texts, list(range(100)), seed=0)
    assert (len(train[0]), len(test[0])) == (80, 20)
    assert not set(train[0]) & set(test[0])


def test_the_json_of_the_learn_command_is_the_whole_model(cli, tmp_path):
    train, test = tmp_path / "train.csv", tmp_path / "test.csv"
    texts, labels = weather(1, 100)
    labels[:10] = labels[10:20]
    pd.DataFrame(zip(*weather(0, 300), strict=True), columns=["said", "kind"]).to_csv(train)
    pd.DataFrame({"said": texts, "kind": labels}).to_csv(test)
    command = ["patterns", "learn", train, "--column", "said", "--size", 30, "--steps", 0]
    model = json.loads(cli(*command, "--label", "kind", "--test", test, "--json").out)

    def predicted(text):
        found = [p["weights"] for p in model["patterns"] if re.search(p["regex"], text.lower())]
        return model["classes"][np.sum([model["bias"], *found], axis=0).argmax()]

    assert len(model["patterns"]) == 30
    assert 0.85 < model["accuracy"] == np.mean(np.array(list(map(predicted, texts))) == labels) < 1
    assert re.search(r"test texts +60", cli(*command, "--label", "kind").out)
    assert "no column 'label'" in cli(*command).err
