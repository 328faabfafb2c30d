"""Character patterns: the initializer, counting, cover, the layer and the classifier.

``initializer`` needs tokenization-layer and tensorflow-cpu, and ``cover`` needs tokenizers.
"""

import os
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.data import Data
from benchmarks.harness import THREADS, Result, clock, measure, peak_mb, report

os.environ.setdefault("KERAS_BACKEND", "jax")

SEEDS = range(3)
LABELLED = ("trec", "mr")


def ten_million(data: Data) -> Path:
    """10M characters as in the initializer's published example: lower case, single spaces."""

    def make(to: Path) -> None:
        text = " ".join(data.raw("wiki-2m").read_text("utf-8").lower().split())
        to.write_text(text[:10_000_000], "utf-8")

    return data.prepared("ten-million.txt", make)


def draw(peer: bool, path: Path, least: int):
    os.environ["KERAS_BACKEND"] = "tensorflow"
    if peer:
        from tokenization_layer import PatternsInitilizerMaxCover
    else:
        from wordkin.nn import PatternsInitilizerMaxCover
    imports = peak_mb()
    text = path.read_text("utf-8")
    # The peer works on bytes, so both get the ASCII characters.
    listed = [char for char, _ in Counter(text[:1_000_000]).most_common() if char.isascii()]
    with clock():
        init = PatternsInitilizerMaxCover(text, "".join(listed) + "<UNK>", filter_over=least)
        init((len(listed) + 1, 13, 1, 200))
    return {"MB above the imports": round(peak_mb() - imports)}


def initializer(data: Data) -> None:
    for least in (1, 5):
        contenders = {"tokenization-layer": True, "wordkin": False}
        results = {
            n: measure(draw, peer, ten_million(data), least) for n, peer in contenders.items()
        }
        report(f"Construct and draw 200 patterns, 10M characters, filter_over={least}", results)


def draw_from_file(path: Path, least: int, strategy: str):
    from wordkin.nn import PatternsInitializerMaxCover

    with clock():
        init = PatternsInitializerMaxCover(
            path, filter_over=least, strategy=strategy, threads=THREADS
        )
        init((len(init.chars), 13, 1, 200))


def large(data: Data) -> None:
    settings = [(1, "sample"), (5, "sample"), (1, "frequent"), (1, "cover")]
    results = {
        f"{s}, filter_over={n}": measure(draw_from_file, data.raw(), n, s) for n, s in settings
    }
    report(f"Construct and draw 200 patterns from {data.corpus}", results)


def count(peer: bool, path: Path):
    from wordkin.patterns import count_ngrams

    text, lengths = path.read_text("utf-8")[:2_000_000], range(3, 9)
    with clock():
        if peer:
            counts = Counter(text[i : i + n] for n in lengths for i in range(len(text) - n + 1))
        else:
            counts = count_ngrams(text, lengths, threads=THREADS)
    return {"grams": len(counts)}


def counting(data: Data) -> None:
    contenders = {"collections.Counter": True, "wordkin": False}
    results = {name: measure(count, peer, ten_million(data)) for name, peer in contenders.items()}
    report("Count the 3- to 8-grams of 2M characters", results)


def choose(strategy: str, path: Path, lengths: range, size: int):
    from wordkin.patterns import Patterns, mine

    lines = path.read_text("utf-8").lower().splitlines()
    train, held = lines[: len(lines) // 4], lines[-len(lines) // 4 :]
    with clock():
        if strategy == "BPE":
            patterns = Patterns(bpe_tokens(train, lengths)[:size])
        else:
            patterns = mine(train, size, lengths=lengths, strategy=strategy, threads=THREADS)
    return {"patterns": len(patterns), "held-out coverage": round(patterns.coverage(held), 3)}


def bpe_tokens(lines: list[str], lengths: range) -> list[str]:
    """BPE's tokens of these lengths, in the order of their merges. They may span words."""
    from tokenizers import Tokenizer, models, trainers

    tokenizer = Tokenizer(models.BPE())
    options = {"vocab_size": 3000, "max_token_length": lengths[-1] + 1, "show_progress": False}
    tokenizer.train_from_iterator(lines, trainers.BpeTrainer(**options))
    ids = tokenizer.get_vocab()
    return [token for token in sorted(ids, key=ids.get) if len(token) in lengths]


def cover(data: Data) -> None:
    for lengths in (range(3, 9), range(5, 14)):
        names = ("BPE", "sample", "frequent", "cover")
        results = {name: measure(choose, name, data.raw("wiki-2m"), lengths, 500) for name in names}
        report(f"Patterns of {lengths[0]} to {lengths[-1]} characters", results)


def train_steps(kind: str):
    import keras

    from wordkin import nn

    batch, length, chars, neurons, width, steps = 64, 128, 64, 500, 8, 60
    rng = np.random.default_rng(0)
    inputs = rng.integers(chars, size=(steps * batch, length), dtype=np.int32)
    labels = rng.integers(2, size=len(inputs))
    if kind == "Conv1D":
        inputs = np.eye(chars, dtype=np.float32)[inputs]
        layers = [keras.layers.Conv1D(neurons, width), keras.layers.GlobalMaxPooling1D()]
    else:
        alphabet, init = list(map(chr, range(chars))), nn.PatternsInitializerGaussian()
        options, pooling = {
            "default": ({}, [keras.layers.GlobalMaxPooling2D("channels_first")]),
            "channels_last": ({kind: True}, [keras.layers.GlobalMaxPooling1D()]),
            "pool": ({kind: True}, []),
        }[kind]
        layers = [nn.TokenizationLayer(neurons, init, width, chars=alphabet, **options), *pooling]
    model = keras.Sequential([*layers, keras.layers.Dense(1, "sigmoid")])
    model.compile("adam", "binary_crossentropy")
    model.fit(inputs, labels, batch, verbose=0)
    for start in range(0, len(inputs), batch):
        with clock():
            model.train_on_batch(inputs[start : start + batch], labels[start : start + batch])


def step(data: Data) -> None:
    results = {
        "Conv1D on one-hot text, max pooled": measure(train_steps, "Conv1D"),
        "TokenizationLayer on ids, max pooled": measure(train_steps, "default"),
        "The same with channels_last=True": measure(train_steps, "channels_last"),
        "The same with pool=True": measure(train_steps, "pool"),
    }
    title = "A training step: 64 texts of 128 characters, 500 patterns of 8, 64 categories"
    report(f"{title}, on {os.environ['KERAS_BACKEND']}", results)


def examples(folder: Path, name: str):
    from wordkin.patterns import read_examples

    return [
        read_examples(folder / "classify" / f"{name}_{p}.csv", "label") for p in ("train", "test")
    ]


def fit_layer(folder: Path, name: str):
    """The recipe of docs/keras.md: sampled patterns and plain `fit`."""
    import keras

    from wordkin import nn

    (texts, labels), (test, answers) = examples(folder, name)
    texts, test = ([text.lower() for text in part] for part in (texts, test))
    labels, answers = np.array(labels, int), np.array(answers, int)
    accuracies = []
    for seed in SEEDS:
        keras.utils.set_random_seed(seed)
        with clock():
            alphabet = nn.Alphabet.from_text(texts, size=50)
            init = nn.PatternsInitializerMaxCover(texts, alphabet, [3, 4, 5], seed=seed)
            layer = nn.TokenizationLayer(
                500, init, 6, pool=True, anneal_steps=10 * len(texts) // 64
            )
            head = keras.layers.Dense(int(labels.max()) + 1, "softmax")
            model = keras.Sequential([layer, keras.layers.Dropout(0.2), head])
            model.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy")
            model.fit(alphabet.encode(texts), labels, batch_size=64, epochs=10, verbose=0)
        predicted = model.predict(alphabet.encode(test), verbose=0).argmax(axis=1)
        accuracies.append(np.mean(predicted == answers))
    return summary(accuracies)


def layer(data: Data) -> None:
    for name in LABELLED:
        report(name, {"500 sampled patterns, trained": measure(fit_layer, data.folder, name)})


def fit_classifier(folder: Path, name: str, size: int, trained: bool):
    from wordkin import nn, patterns

    train, test = examples(folder, name)
    accuracies = []
    for seed in SEEDS:
        with clock():
            model = (nn if trained else patterns).learn(*train, size, seed=seed, threads=THREADS)
        accuracies.append(model.accuracy(*test))
    return summary(accuracies)


def fit_tf_idf(folder: Path, name: str):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    train, test = examples(folder, name)
    grams = TfidfVectorizer(analyzer="char", ngram_range=(3, 8), sublinear_tf=True)
    with clock():
        model = make_pipeline(grams, LinearSVC()).fit(*train)
    return {"accuracy": round(model.score(*test), 3), "features": len(grams.vocabulary_)}


def classifier(data: Data) -> None:
    for name in LABELLED:
        results: dict[str, Result] = {
            "TF-IDF and LinearSVC": measure(fit_tf_idf, data.folder, name)
        }
        for size in (500, 2000):
            for title, trained in (("learn", True), ("learn --steps 0", False)):
                results[f"{title}, {size}"] = measure(
                    fit_classifier, data.folder, name, size, trained
                )
        report(name, results)


def summary(accuracies: list[float]):
    return {
        "accuracy": round(float(np.mean(accuracies)), 3),
        "by seed": " ".join(f"{accuracy:.3f}" for accuracy in accuracies),
    }


PARTS = [initializer, large, counting, cover, step, layer, classifier]
