"""Each job: the call, the command that does the same, and the fastest peer or a baseline."""

from collections.abc import Callable
from typing import Any, NamedTuple

import wordkin as wk
from benchmarks import peers
from benchmarks.surface import others
from benchmarks.surface.inputs import Inputs

Call = Callable[[Inputs], Any]


class Job(NamedTuple):
    call: Call | None
    command: str | None = None
    """Arguments, in which ``x`` is the `Inputs`."""
    peer: str | None = None
    """A key of `PEERS`."""


def _each(ask: Callable[[Inputs, str], Any]) -> Call:
    return lambda x: [ask(x, word) for word in x.words]


def _saved(draw: Call) -> Call:
    return lambda x: wk.plot.save_picture(draw(x), x.out.with_suffix(".png"))


PEERS: dict[str, Call] = {
    "scikit-learn `CountVectorizer`": others.bags,
    "`hyperhyper`": lambda x: peers.pair_counts(x.tokenised, 5, x.least),
    "SciPy sum": others.summed,
    "scikit-learn `TruncatedSVD`": lambda x: others.randomised_svd(x.counts.matrix, x.dim),
    "PPMI and `TruncatedSVD`": lambda x: others.randomised_svd(peers.ppmi(x.counts.matrix), x.dim),
    "gensim CBOW": lambda x: peers.cbow(x.tokenised, x.dim, x.least),
    "gensim `Phrases`": others.phrases,
    "gensim `save`": lambda x: x.keyed.save(str(x.out.with_suffix(".kv"))),
    "gensim `save`, then `fsync`": others.saved_durably,
    "gensim, mapped": others.mapped,
    "gensim, mapped and asked": lambda x: others.mapped(x).most_similar(x.word),
    "a Python set": lambda x: sorted({word for words in x.tokens for word in words}),
    "gensim, reading text": lambda x: peers.loaded(x.word2vec_text),
    "gensim, reading binary": lambda x: peers.loaded(x.word2vec_binary),
    "gensim, writing text": lambda x: x.keyed.save_word2vec_format(x.out.with_suffix(".txt")),
    "gensim, writing binary": lambda x: x.keyed.save_word2vec_format(
        x.out.with_suffix(".bin"), binary=True
    ),
    "SciPy `mmwrite`": others.matrix_market,
    "pandas `to_csv`": others.pair_table,
    "gensim `most_similar`": _each(lambda x, word: x.keyed.most_similar(word)),
    "gensim, in a loop": lambda x: [x.keyed.most_similar(word) for word in x.thousand],
    "gensim, 3CosAdd": _each(lambda x, word: x.keyed.most_similar([x.other, word], [x.word])),
    "gensim, 3CosMul": _each(
        lambda x, word: x.keyed.most_similar_cosmul([x.other, word], [x.word])
    ),
    "gensim `similarity`": _each(lambda x, word: x.keyed.similarity(x.word, word)),
    "gensim `doesnt_match`": _each(lambda x, word: x.keyed.doesnt_match([word, *x.words[-3:]])),
    "gensim `evaluate_word_pairs`": lambda x: x.keyed.evaluate_word_pairs(x.pairs),
    "`CountVectorizer` times vectors": others.mean_vectors,
    "TF-IDF and `TruncatedSVD`": others.latent_semantics,
    "NLTK's finder": lambda x: peers.collocations(x.tokenised, x.word),
    "NLTK `ConcordanceIndex`": others.concordance,
    "SciPy's Procrustes": others.rotated,
    "scikit-learn `TSNE`, labels that overlap": others.word_map,
    "`collections.Counter`": others.grams,
    "`tokenizers` BPE": others.byte_pairs,
    "`re`": others.longest_matches,
    "TF-IDF and `LinearSVC`": others.gram_classifier,
    "the same, predicting": lambda x: x.gram_classifier.predict(x.examples[0]),
    "scikit-learn's words, `pad_sequences`": others.word_ids,
    "PyTorch": others.torch_attention,
    "a Python loop": others.course_matrix,
    "`TruncatedSVD`, 10 passes": lambda x: others.randomised_svd(x.course_matrix, 2, 10),
}

MAKING = {
    "read": Job(lambda x: wk.read(x.text), None, "scikit-learn `CountVectorizer`"),
    "count": Job(
        lambda x: wk.count(x.text, min_count=x.least).matrix,
        "count {x.text} --min-count {x.least} -o {x.out}.wk",
        "`hyperhyper`",
    ),
    "merge": Job(
        lambda x: wk.merge(x.halves), "merge {x.even_file} {x.odd_file} -o {x.out}.wk", "SciPy sum"
    ),
    "truncated_svd": Job(
        lambda x: wk.truncated_svd(x.counts.matrix, x.dim), None, "scikit-learn `TruncatedSVD`"
    ),
    "embed": Job(lambda x: wk.embed(x.counts, x.dim), None, "PPMI and `TruncatedSVD`"),
    "train": Job(
        lambda x: wk.train(x.text, x.dim),
        "train {x.text} --dim {x.dim} -o {x.out}.wk",
        "gensim CBOW",
    ),
    "Corpus.select": Job(lambda x: x.corpus.select(slice(None, None, 2))),
    "Corpus.where": Job(lambda x: x.rows.where("year>=2002")),
    "Corpus.split": Job(lambda x: x.rows.split("year")),
    "Corpus.texts": Job(lambda x: list(x.corpus.texts())),
    "read, dedupe": Job(lambda x: wk.read(x.text, dedupe=True)),
    "Counts.to_frame": Job(lambda x: x.counts.to_frame(x.words)),
    "merge_phrases": Job(lambda x: wk.merge_phrases(x.text), None, "gensim `Phrases`"),
    "DocumentVectorizer": Job(
        lambda x: wk.sklearn.DocumentVectorizer(x.dim).fit_transform(x.lines),
        None,
        "TF-IDF and `TruncatedSVD`",
    ),
    "cs224n words": Job(lambda x: wk.cs224n.distinct_words(x.tokens), None, "a Python set"),
    "cs224n matrix": Job(
        lambda x: wk.cs224n.compute_co_occurrence_matrix(x.course), None, "a Python loop"
    ),
    "cs224n reduction": Job(
        lambda x: wk.cs224n.reduce_to_k_dim(x.course_matrix), None, "`TruncatedSVD`, 10 passes"
    ),
    "demo": Job(None, "demo -o {x.out}.html"),
    "--help": Job(None, "--help"),
}

FILES = {
    "save": Job(lambda x: x.vectors.save(x.out.with_suffix(".wk")), None, "gensim `save`"),
    "save, beside a durable one": Job(
        lambda x: x.vectors.save(x.out.with_suffix(".wk")), None, "gensim `save`, then `fsync`"
    ),
    "load": Job(lambda x: wk.load(x.vectors_file), "info {x.vectors_file}", "gensim, mapped"),
    "load and one query": Job(
        lambda x: wk.load(x.vectors_file).most_similar(x.word), None, "gensim, mapped and asked"
    ),
    "save counts": Job(lambda x: x.counts.save(x.out.with_suffix(".wk"))),
    "load counts": Job(lambda x: wk.load(x.counts_file).matrix, "info {x.counts_file}"),
    "load text": Job(
        lambda x: wk.load(x.word2vec_text),
        "convert {x.word2vec_text} -o {x.out}.wk",
        "gensim, reading text",
    ),
    "load binary": Job(
        lambda x: wk.load(x.word2vec_binary),
        "convert {x.word2vec_binary} -o {x.out}.wk",
        "gensim, reading binary",
    ),
    "export text": Job(
        lambda x: x.vectors.export(x.out.with_suffix(".txt")),
        "convert {x.vectors_file} -o {x.out}.txt",
        "gensim, writing text",
    ),
    "export binary": Job(
        lambda x: x.vectors.export(x.out.with_suffix(".bin")),
        "convert {x.vectors_file} -o {x.out}.bin",
        "gensim, writing binary",
    ),
    "export Matrix Market": Job(
        lambda x: x.counts.export(x.out.with_suffix(".mtx")),
        "convert {x.counts_file} -o {x.out}.mtx",
        "SciPy `mmwrite`",
    ),
    "export pairs": Job(
        lambda x: x.counts.export(x.out.with_suffix(".csv")),
        "convert {x.counts_file} -o {x.out}.csv",
        "pandas `to_csv`",
    ),
}

QUERIES = {
    "most_similar × 100": Job(
        _each(lambda x, word: x.vectors.most_similar(word)),
        "similar {x.vectors_file} {x.word}",
        "gensim `most_similar`",
    ),
    "most_similar_batch": Job(
        lambda x: x.vectors.most_similar_batch(x.thousand), None, "gensim, in a loop"
    ),
    "analogy × 100": Job(
        _each(lambda x, word: x.vectors.analogy(x.word, x.other, word)),
        "analogy {x.vectors_file} {x.word} {x.other} {x.words[2]}",
        "gensim, 3CosAdd",
    ),
    "most_similar_cosmul × 100": Job(
        _each(lambda x, word: x.vectors.most_similar_cosmul([x.other, word], [x.word])),
        None,
        "gensim, 3CosMul",
    ),
    "similarity × 100": Job(
        _each(lambda x, word: x.vectors.similarity(x.word, word)), None, "gensim `similarity`"
    ),
    "doesnt_match × 100": Job(
        _each(lambda x, word: x.vectors.doesnt_match([word, *x.words[-3:]])),
        None,
        "gensim `doesnt_match`",
    ),
    "infer": Job(lambda x: x.vectors.infer("internationalisers")),
    "document_vectors": Job(
        lambda x: x.vectors.document_vectors(x.lines), None, "`CountVectorizer` times vectors"
    ),
    "evaluate": Job(
        lambda x: wk.evaluate(x.vectors, x.pairs),
        "evaluate {x.vectors_file} {x.pairs}",
        "gensim `evaluate_word_pairs`",
    ),
    "align": Job(lambda x: wk.align(x.vectors, x.vectors), None, "SciPy's Procrustes"),
}

EVIDENCE = {
    "collocates": Job(
        lambda x: wk.collocates(x.text, x.word), "collocates {x.text} {x.word}", "NLTK's finder"
    ),
    "concordance": Job(
        lambda x: wk.concordance(x.text, x.word),
        "kwic {x.text} {x.word}",
        "NLTK `ConcordanceIndex`",
    ),
    "why": Job(
        lambda x: wk.why(x.text, x.word, x.other),
        "why {x.text} {x.word} {x.other}",
        "scikit-learn `CountVectorizer`",
    ),
    "stability, 5 resamples": Job(
        lambda x: wk.stability(x.text, x.word, resamples=5),
        "stability {x.text} {x.word} --resamples 5",
        "gensim CBOW",
    ),
    "change": Job(
        lambda x: wk.change(x.table, "year", block="author"),
        "change {x.table} --by year --block author",
        "gensim CBOW",
    ),
    "trajectory": Job(
        lambda x: wk.trajectory(x.table, x.word, "year"),
        "plot {x.table} {x.word} --by year -o {x.out}.png",
        "gensim CBOW",
    ),
    "write_report": Job(
        lambda x: wk.write_report(x.text, x.out.with_suffix(".html")),
        "report {x.text} -o {x.out}.html",
        "gensim CBOW",
    ),
    "plot.word_map": Job(
        _saved(lambda x: wk.plot.word_map(x.vectors, x.words)),
        "plot {x.vectors_file} -o {x.out}.png",
        "scikit-learn `TSNE`, labels that overlap",
    ),
    "plot.heat_map": Job(
        _saved(lambda x: wk.plot.heat_map(wk.load(x.counts_file), measure="ppmi")),
        "plot {x.counts_file} --measure ppmi -o {x.out}.png",
    ),
    "plot.labelled_scatter": Job(
        _saved(lambda x: wk.plot.labelled_scatter(x.vectors[x.words][:, 1:3], x.words))
    ),
    "plot.neighbour_intervals": Job(_saved(lambda x: wk.plot.neighbour_intervals(x.intervals))),
    "plot.change_over_time": Job(_saved(lambda x: wk.plot.change_over_time(x.path))),
}

PATTERNS = {
    "count_ngrams": Job(
        lambda x: wk.patterns.count_ngrams(x.lines, [5]), None, "`collections.Counter`"
    ),
    "patterns.mine": Job(
        lambda x: wk.patterns.mine(x.text, 500),
        "patterns mine {x.text} --size 500",
        "`tokenizers` BPE",
    ),
    "Patterns.coverage": Job(lambda x: x.patterns.coverage(x.lines), None, "`re`"),
    "read by patterns": Job(lambda x: wk.read(x.text, tokenizer=x.patterns), None, "`re`"),
    "patterns.learn": Job(
        lambda x: wk.patterns.learn(*x.examples),
        "patterns learn {x.labelled} --steps 0",
        "TF-IDF and `LinearSVC`",
    ),
    "read_examples": Job(lambda x: wk.patterns.read_examples(x.labelled, "label")),
    "PatternClassifier.predict": Job(
        lambda x: x.classifier.predict(x.examples[0]), None, "the same, predicting"
    ),
    "nn.learn": Job(lambda x: wk.nn.learn(*x.examples), "patterns learn {x.labelled}"),
    "PatternsInitializerMaxCover": Job(
        lambda x: (init := wk.nn.PatternsInitializerMaxCover(x.text))((len(init.chars), 13, 1, 200))
    ),
    "Alphabet.encode": Job(lambda x: wk.nn.Alphabet("abc<UNK>").encode(x.lines, length=128)),
    "one_hot_str": Job(lambda x: wk.nn.one_hot_str(" ".join(x.lines[::100]), "abc<UNK>")),
    "TextEncoder": Job(
        lambda x: wk.nn.TextEncoder(x.vectors)(x.lines, length=128),
        None,
        "scikit-learn's words, `pad_sequences`",
    ),
    "embedding_from": Job(lambda x: wk.nn.embedding_from(x.vectors)),
}

ATTENTION = {
    "attend": Job(lambda x: wk.attention.attend(*x.arrays), None, "PyTorch"),
    "attend_heads": Job(lambda x: wk.attention.attend_heads(*x.arrays)),
    "design_queries": Job(lambda x: wk.attention.design_queries(x.gaussian, [0, 1], beta=10)),
    "beta_for": Job(lambda x: wk.attention.beta_for(x.gaussian, [0, 1], error=0.01)),
    "recover": Job(lambda x: wk.attention.recover(x.arrays[0], x.arrays[1][0, :8])),
    "observed_keys": Job(lambda x: wk.attention.observed_keys(dict(enumerate(x.arrays[1])))),
    "simulate_keys": Job(lambda x: wk.attention.simulate_keys(x.gaussian, [0, 1], beta=10).table()),
    "simulate": Job(
        lambda x: wk.attention.simulate(draws=x.scaled(1000, 100_000)).table(),
        "attention simulate",
    ),
    "context_keys": Job(
        lambda x: wk.attention.context_keys(x.text, x.vectors, [x.word, x.other], min_count=3),
        "attention probe {x.text} {x.word} {x.other} --vectors {x.vectors_file} --min-count 3",
        "scikit-learn `CountVectorizer`",
    ),
    "model_keys, distilgpt2": Job(
        lambda x: wk.attention.model_keys(
            x.text, "distilbert/distilgpt2", ["the", "of"], layer=1, head=0, min_count=3
        ),
        "attention probe {x.text} the of --min-count 3"
        " --model distilbert/distilgpt2 --layer 1 --head 0",
    ),
    "probe": Job(lambda x: wk.attention.probe(x.keys, [x.word, x.other])),
    "plot.attention_overview": Job(_saved(lambda x: wk.plot.attention_overview(x.probe))),
}

JOBS = MAKING | FILES | QUERIES | EVIDENCE | PATTERNS | ATTENTION
