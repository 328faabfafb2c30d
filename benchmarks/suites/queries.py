"""Loading, exporting, querying and scoring 300-dimensional vectors, beside gensim."""

import re
from pathlib import Path

from benchmarks import peers
from benchmarks.data import Data
from benchmarks.harness import THREADS, clock, measure, measure_python, report

QUERIES = 1000


def _saved(data: Data, suffix: str = "wk") -> Path:
    """The default vectors of the corpus, in wordkin's format, word2vec's or gensim's."""
    import wordkin

    def make(to: Path) -> None:
        if suffix == "wk":
            wordkin.train(data.raw(), dim=300, min_count=5, threads=THREADS).save(to)
        elif suffix == "kv":
            peers.loaded(_saved(data, "bin")).save(str(to), separately=["vectors"])
            Path(f"{to}.vectors.npy").replace(data.work / f"{name}.vectors.npy")
        else:
            wordkin.load(_saved(data)).export(to)

    name = f"{data.corpus}.queries.{suffix}"
    return data.prepared(name, make)


def _vectors(path: Path):
    import wordkin

    return wordkin.load(path, threads=THREADS)


def _asked(words):
    return words[:: len(words) // QUERIES][:QUERIES]


def _agreement(answers):
    return {"mean cosine": sum(c for near in answers for _, c in near) / (10 * len(answers))}


def _load(library, loader, path):
    __import__(library)
    with clock():
        vectors = loader(path)
    return {"words": len(vectors)}


def _gensim_export(path, to):
    keyed = peers.loaded(path)
    with clock():
        keyed.save_word2vec_format(to, binary=to.suffix == ".bin")
    return {"MB": round(to.stat().st_size / 1e6)}


def _wordkin_export(path, to):
    vectors = _vectors(path)
    with clock():
        vectors.export(to, threads=THREADS)
    return {"MB": round(to.stat().st_size / 1e6)}


def _one_by_one(loader, path, earlier_rounds):
    vectors = loader(path)
    words = _asked(getattr(vectors, "index_to_key", None) or vectors.words)
    for word in words * earlier_rounds:
        vectors.most_similar(word)
    with clock():
        answers = [vectors.most_similar(word) for word in words]
    return _agreement(answers)


def _batched(path):
    vectors = _vectors(path)
    for _ in range(3):
        with clock():
            answers = vectors.most_similar_batch(_asked(vectors.words), threads=THREADS)
    return _agreement(answers)


def _gensim_scores(path, pairs, questions):
    keyed = peers.loaded(path)
    with clock():
        rhos = [keyed.evaluate_word_pairs(file)[1].statistic for file in pairs]
        accuracy, _ = keyed.evaluate_word_analogies(questions, restrict_vocab=30_000)
    return {"similarity": sum(rhos) / len(rhos), "3CosAdd": accuracy}


def _wordkin_scores(path, pairs, questions):
    from wordkin import evaluate

    vectors = _vectors(path)
    with clock():
        scores = evaluate(vectors, pairs, questions, threads=THREADS)
    means = scores[scores.category == "all"].groupby("measure").score.mean()
    return {"similarity": means["spearman"], "3CosAdd": means["3cosadd"]}


def files(data: Data) -> None:
    for suffix, kind in (("txt", "text"), ("bin", "binary")):
        path, to = _saved(data, suffix), data.work / f"exported.{suffix}"
        loads = {
            "gensim": measure(_load, "gensim.models", peers.loaded, path),
            "wordkin": measure(_load, "wordkin.vectors.loading", _vectors, path),
        }
        report(f"Load word2vec {kind}", loads)
        exports = {
            "gensim": measure(_gensim_export, _saved(data, "bin"), to),
            "wordkin": measure(_wordkin_export, _saved(data), to),
        }
        report(f"Export word2vec {kind}", exports)
        to.unlink()


def neighbours(data: Data) -> None:
    theirs, ours = _saved(data, "bin"), _saved(data)
    results = {
        "gensim": measure(_one_by_one, peers.loaded, theirs, 0),
        "wordkin, one by one": measure(_one_by_one, _vectors, ours, 0),
        "wordkin, one by one after 3,000 others": measure(_one_by_one, _vectors, ours, 3),
        "wordkin, as a batch": measure(_batched, ours),
    }
    report(f"{QUERIES:,} neighbour queries", results)


def command(data: Data) -> None:
    script = (
        "import sys; from gensim.models import KeyedVectors;"
        "print(KeyedVectors.load(sys.argv[1], mmap='r').most_similar('oil'))"
    )
    results = {
        "gensim, mapped": measure_python("-c", script, _saved(data, "kv"), repeat=5),
        "wordkin similar": measure_python(
            "-m", "wordkin", "similar", _saved(data), "oil", repeat=5
        ),
    }
    report("One word's neighbours, whole process", results)


def scoring(data: Data) -> None:
    def with_sections(to: Path) -> None:
        table = (data.folder / "eval" / "analogy_google.tsv").read_text(encoding="utf-8")
        to.write_text(": all\n" + re.sub(r"\t\S+\n", "\n", table).replace("\t", " "), "utf-8")

    sets = sorted(data.folder.glob("eval/sim_*")), data.prepared("questions.txt", with_sections)
    results = {
        "gensim": measure(_gensim_scores, _saved(data, "bin"), *sets),
        "wordkin": measure(_wordkin_scores, _saved(data), *sets),
    }
    report("Four similarity sets and Google's analogies", results)


PARTS = [files, neighbours, command, scoring]
