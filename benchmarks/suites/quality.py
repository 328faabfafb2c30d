"""How good the vectors are: against gensim's word2vec, and with each ingredient in turn."""

from collections.abc import Iterable, Mapping
from functools import cache, partial
from pathlib import Path

import wordkin
from benchmarks.data import Data
from benchmarks.harness import THREADS

DIM, MIN_COUNT = 300, 5
COLUMNS = ["Similarity", "WS353", "MEN", "SimLex", "Rare", "Analogies", "Semantic", "Syntactic"]

PEERS = {
    "CBOW": {},
    "skip-gram": {"sg": 1},
    "skip-gram, tuned": {"sg": 1, "window": 10, "epochs": 10, "negative": 10},
}
PLAIN = {"subwords": 0, "power": 0.5, "damp_first": False}
STEPS = {
    "Wide, subsampled window": PLAIN | {"word_order": 0},
    "+ left and right neighbours": PLAIN,
    "+ damped first value, power 0.6": {"subwords": 0},
    "+ relatives: the default": {},
    "`subwords=2`": {"subwords": 2},
}


def peers(data: Data) -> None:
    """gensim's vectors take up to a quarter of an hour each, and are kept in the work folder."""
    rows = ((f"gensim {name}", _peer(data, name)) for name in PEERS)
    print_scores("Quality against word2vec", data, [*rows, ("wordkin", _train(data))])


def ingredients(data: Data) -> None:
    def rows() -> Iterable[tuple[str, wordkin.Vectors]]:
        counts = wordkin.count(data.raw(), window=5, min_count=MIN_COUNT, threads=THREADS)
        yield "Textbook PPMI and SVD, window 5", wordkin.embed(counts, DIM, threads=THREADS)
        for name, options in STEPS.items():
            yield name, _train(data, **options)

    print_scores("What each ingredient adds", data, rows())


def print_scores(title: str, data: Data, rows: Iterable[tuple[str, wordkin.Vectors]]) -> None:
    print(f"\n### {title}: {data.corpus}\n\n| | {' | '.join(COLUMNS)} |")
    print("|---" + "|--:" * len(COLUMNS) + "|")
    for name, vectors in rows:
        scores = " | ".join(f"{score:.3f}" for score in _scores(data, vectors))
        print(f"| {name} | {scores} |", flush=True)


def _train(data: Data, **options: object) -> wordkin.Vectors:
    return wordkin.train(data.raw(), DIM, threads=THREADS, **options)


def _peer(data: Data, name: str) -> wordkin.Vectors:
    def make(options: Mapping[str, float], to: Path) -> None:
        from gensim.models import Word2Vec

        text = data.tokenised()
        if "tuned" in name:
            options = {**options, "sample": 1e-5 if text.stat().st_size > 5e7 else 1e-4}
        model = Word2Vec(corpus_file=str(text), vector_size=DIM, workers=THREADS, **options)
        model.wv.save_word2vec_format(str(to), binary=True)

    file = f"{data.corpus}.{name.replace(', ', '-')}.bin"
    return wordkin.load(data.prepared(file, partial(make, PEERS[name])))


@cache
def _shared_words(data: Data) -> list[str]:
    """The words that the peers' tokens and wordkin's both keep, most frequent first."""
    theirs = wordkin.read(data.tokenised(), tokenizer="whitespace")
    ours = wordkin.read(data.raw())
    kept = {word for word, n in zip(ours.words, ours.frequencies, strict=True) if n >= MIN_COUNT}
    ranked = sorted(zip((-theirs.frequencies).tolist(), theirs.words, strict=True))
    return [word for minus, word in ranked if -minus >= MIN_COUNT and word in kept]


def _scores(data: Data, vectors: wordkin.Vectors) -> list[float]:
    words = [word for word in _shared_words(data) if word in vectors.index]
    table = wordkin.evaluate(wordkin.Vectors(words, vectors[words]), data.folder / "eval")
    pairs = table[table["measure"] == "spearman"].set_index("set")["score"]
    similarities = [pairs.filter(like=name).item() for name in ("ws353", "men", "simlex", "rare")]
    asked = table[(table["measure"] == "3cosadd") & (table["covered"] > 0)].set_index("category")
    return [
        sum(similarities) / len(similarities),
        *similarities,
        *asked.loc[["all", "semantic", "syntactic"], "score"],
    ]


PARTS = [peers, ingredients]
