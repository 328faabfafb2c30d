import json
import re
import subprocess
import sys
import zipfile

import keras
import numpy as np
import pandas as pd
import pytest
from keras import ops

import wordkin
from wordkin import WordkinError, nn
from wordkin.nn import matching
from wordkin.patterns import Patterns
from wordkin.text.tokenizer import Tokenizer

ALPHABET = nn.Alphabet("abcdefgh")
numpy = ops.convert_to_numpy


def one_hot(texts, alphabet=ALPHABET):
    return np.stack([nn.one_hot_str(text, alphabet) for text in texts])[..., None]


def random_texts(seed, count, length, characters="abcdefgh"):
    rng = np.random.default_rng(seed)
    return ["".join(row) for row in rng.choice(list(characters), (count, length))]


def planted(seed, count):
    """Texts of which every other one holds "ab?de"; the rest hold its halves apart."""
    rng, texts = np.random.default_rng(seed), random_texts(seed, count, 12)
    for number, text in enumerate(texts):
        at, gap = rng.integers(6), 1 if number % 2 else rng.choice([0, 2])
        texts[number] = f"{text[:at]}ab{text[at : at + gap]}de{text[at + gap :]}"
    return texts, np.array([bool(re.search("ab.de", text)) for text in texts], np.float32)


@pytest.mark.parametrize("chars", ["a]é", "a<UNK>]"])
@pytest.mark.parametrize("length", [2, 11])
def test_the_layer_matches_where_its_regexes_do(chars, length):
    alphabet, texts = nn.Alphabet(chars), random_texts(0, 20, length, "a]é?")
    init = nn.PatternsInitializer(["a", "a?]", "?é", "]é", "aaaa", "a]?"], alphabet)
    layer, pooled = (nn.TokenizationLayer(6, init, 4, pool=pool) for pool in (False, True))
    found = numpy(layer(one_hot(texts, alphabet)))
    expected = np.array(
        [
            [[re.match(r, t[i:]) is not None for i in range(length)] for r in layer.regexes()]
            for t in texts
        ]
    )
    np.testing.assert_array_equal(found, expected[..., None])
    np.testing.assert_array_equal(numpy(layer(alphabet.encode(texts))), found)
    padded = alphabet.encode(texts, length=13)
    np.testing.assert_array_equal(numpy(pooled(padded)), expected.any(axis=2))
    assert layer.decode()[1] == ("a\ufffd]" if "<UNK>" in chars else "a·]")


def test_a_column_is_its_largest_entry():
    init = nn.PatternsInitializerGaussian()
    layer = nn.TokenizationLayer(5, init, 3)
    layer.build((None, 8, 10, 1))
    np.testing.assert_array_equal(layer.pattern_ids(), init((8, 3, 1, 5)).argmax(axis=0)[:, 0].T)


@pytest.mark.parametrize("pool", [False, True])
def test_training_is_soft_at_first_and_then_exact(pool):
    init = nn.PatternsInitializer(["abc", "d?e"], ALPHABET)
    layer = nn.TokenizationLayer(2, init, 3, pool=pool, anneal_steps=2)
    ids = ALPHABET.encode(random_texts(0, 20, 30, "abcde"))
    exact, first, second = (numpy(layer(ids, training=mode)) for mode in (False, True, True))
    assert 0 < first.min() < first.max() < 1
    np.testing.assert_array_equal(second, exact)


@pytest.mark.parametrize("levels", [128, 2**24])
def test_the_best_place_has_fewest_refusals(monkeypatch, levels):
    monkeypatch.setattr(matching, "_LEVELS", levels)  # too many leave no digits for the place
    rng = np.random.default_rng(0)
    refusals, ids = rng.integers(0, 2, (3, 5, 7), np.int32), rng.integers(0, 5, (4, 16), np.int32)
    scores = (rng.integers(0, 100, (3, 5, 7)) / -8).astype(np.float32)
    found = matching.at_best_place(*map(ops.convert_to_tensor, (refusals, scores, ids)))
    missed, score = (sum(t[k][ids[:, k : 14 + k]] for k in range(3)) for t in (refusals, scores))
    nearest = np.where(missed == missed.min(axis=1, keepdims=True), score, -np.inf)
    np.testing.assert_array_equal(numpy(found[0]), missed.min(axis=1) == 0)
    np.testing.assert_allclose(numpy(found[1]), nearest.max(axis=1), rtol=1e-6)


@pytest.mark.parametrize("pool", [True, False])
def test_fit_learns_a_pattern_with_a_wildcard(pool):
    texts, labels = planted(0, 1600)
    init = nn.PatternsInitializerMaxCover(random_texts(1, 1, 500), ALPHABET, [3, 4, 5])
    layer = nn.TokenizationLayer(64, init, 5, pool=pool, anneal_steps=250)
    pooling = [keras.layers.GlobalMaxPooling2D("channels_first")] * (not pool)
    same_everywhere = nn.PatternsInitializerGaussian(0, 0.3)
    head = keras.layers.Dense(1, "sigmoid", kernel_initializer=same_everywhere)
    model = keras.Sequential([layer, *pooling, head])
    model.compile(keras.optimizers.Adam(0.02), "binary_crossentropy", metrics=["accuracy"])
    encode = ALPHABET.encode if pool else one_hot
    model.fit(encode(texts), labels, epochs=6, shuffle=False, verbose=0)
    assert "ab·de" in layer.decode()
    texts, labels = planted(1, 320)
    assert model.evaluate(encode(texts), labels, verbose=0)[1] > 0.97


@pytest.mark.parametrize(
    ("init", "shape", "message"),
    [
        (nn.PatternsInitializer(["ab"], "ab"), (None, 3, 9, 1), "one-hot text"),
        (nn.PatternsInitializer(["ab"], "ab"), (None, 9, 2), "one-hot text"),
        (nn.PatternsInitializer(["a", "b"], "ab"), (None, 9), "2 patterns for 1 neurons"),
        (nn.PatternsInitializerGaussian(), (None, 9), "Give it chars"),
        (lambda shape, dtype: np.ones((7, 7)), (None, 3, 9, 1), "must give the shape"),
    ],
)
def test_shapes_that_disagree_are_refused(init, shape, message):
    with pytest.raises(WordkinError, match=message):
        nn.TokenizationLayer(1, init, 2).build(shape)


def test_the_encoder_and_the_embedding_agree(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(2, 500)).astype(np.float32)
    vectors = wordkin.Vectors(["oil", "café"], matrix, tokenizer=wordkin.read(["a"]).tokenizer)
    ids = nn.TextEncoder(vectors)(["CAFÉ, gas oil", "oil"])
    assert ids.tolist() == [[3, 1, 2], [2, 0, 0]]
    assert nn.TextEncoder(vectors)([["oil", "x"], []], length=1).tolist() == [[2], [1]]
    assert nn.TextEncoder(vectors)(["", "?"]).tolist() == [[1], [1]]
    assert nn.TextEncoder(vectors)(["oil.txt"]).tolist() == [[2, 1]]
    layers = [nn.embedding_from(vectors), keras.layers.GlobalAveragePooling1D()]
    keras.Sequential([keras.Input((3,), dtype="int32"), *layers]).save(tmp_path / "m.keras")
    model = keras.saving.load_model(tmp_path / "m.keras")
    np.testing.assert_allclose(numpy(model(ids)), [matrix.mean(axis=0), matrix[0]], atol=1e-6)
    assert len(zipfile.ZipFile(tmp_path / "m.keras").read("config.json")) < matrix.nbytes


def test_the_encoder_joins_the_phrases_that_training_joined():
    tokenizer = Tokenizer(phrases=[[("new", "york", 0.9), ("york", "is", 0.6)]])
    vectors = wordkin.Vectors(["new", "new_york"], np.eye(2), tokenizer=tokenizer)
    assert nn.TextEncoder(vectors)(["New York is new"]).tolist() == [[3, 1, 2]]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (pd.DataFrame({"text": ["oil"]}), "not a whole table"),
        (np.array([["oil is a liquid"], ["gas is not one"]]), "looks like a sentence"),
        ([["oil"], "oil"], "all strings or all lists"),
    ],
)
def test_the_encoder_refuses_what_it_would_misread(texts, message):
    with pytest.raises(WordkinError, match=message):
        nn.TextEncoder(wordkin.Vectors(["oil"], [[1.0]]))(texts)


def test_an_encoder_asks_for_a_tokenizer_that_was_not_saved():
    vectors = wordkin.Vectors(["ab"], [[1.0]], tokenizer=wordkin.read([["ab"]]).tokenizer)
    with pytest.raises(WordkinError, match="give tokenizer"):
        nn.TextEncoder(vectors)(["abc"])
    assert nn.TextEncoder(vectors, tokenizer=Patterns(["ab"]))(["abc"]).tolist() == [[2, 1]]


def test_pattern_embeddings_start_as_the_patterns_vectors():
    vectors = wordkin.Vectors(["x", "ab"], [[1.0, 2.0], [3.0, 4.0]])
    layer = nn.EmbeddingLayer.from_vectors(vectors, ["ab", "cd"])
    assert numpy(layer(np.eye(2)[None])).tolist() == [[[3, 4], [0, 0]]]


def test_a_trained_model_reloads_in_a_new_process(tmp_path):
    texts, labels = planted(0, 64)
    init = nn.PatternsInitializerMaxCover(texts, ALPHABET, [2])
    layer = nn.TokenizationLayer(6, init, 3, channels_last=True)
    above = [nn.EmbeddingLayer(2), keras.layers.Flatten(), keras.layers.Dense(1)]
    model = keras.Sequential([layer, *above])
    model.compile(keras.optimizers.Adam(0.1), "mse")
    ids = ALPHABET.encode(texts)
    model.build(ids.shape)
    first = layer.decode()
    model.fit(ids, labels, epochs=4, verbose=0)
    assert layer.decode() != first
    model.save(tmp_path / "m.keras")
    script = (
        "import json, numpy, wordkin.nn, keras; model = keras.saving.load_model('m.keras');"
        f"scores = keras.ops.convert_to_numpy(model(numpy.array({ids[:8].tolist()})));"
        "print(json.dumps([model.layers[0].decode(), scores.tolist()]))"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    patterns, scores = json.loads(run.stdout)
    assert patterns == layer.decode()
    np.testing.assert_allclose(scores, numpy(model(ids[:8])), atol=1e-5)


def test_learn_trains_patterns_that_no_n_gram_matches(cli, tmp_path):
    path = tmp_path / "planted.csv"
    rows = (f"{text},{int(label)}" for text, label in zip(*planted(0, 1500), strict=True))
    path.write_text("\n".join(["text,label", *rows]))
    run = cli("patterns", "learn", path, "--size", 3, "--width", 5, "--steps", 100, "--json")
    result = json.loads(run.out)
    assert "ab·de" in [pattern["pattern"] for pattern in result["patterns"]]
    assert result["accuracy"] > 0.97
