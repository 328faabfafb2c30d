"""One text of one size, in each form that some job starts from. Forms are made on first use."""

import csv
import re
import warnings
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

import wordkin
from benchmarks import peers
from benchmarks.data import Data

PAGE, USUAL, TENFOLD = SIZES = ("page", "usual", "tenfold")
_PAGE_CHARACTERS = 4000
_DOCUMENTS_OF_AN_AUTHOR = 50


@dataclass(frozen=True)
class Inputs:
    """A page, the first tenth of the corpus, or all of it."""

    data: Data
    size: str

    def file(self, suffix: str, make: Any) -> Path:
        with warnings.catch_warnings(action="ignore", category=wordkin.WordkinWarning):
            return self.data.prepared(f"{self.data.corpus}.{self.size}.{suffix}", make)

    def scaled(self, page: int, usual: int) -> int:
        return {PAGE: page, USUAL: usual, TENFOLD: 10 * usual}[self.size]

    @property
    def out(self) -> Path:
        """A stem for what a job writes."""
        return self.data.work / "output"

    @property
    def least(self) -> int:
        return 1 if self.size == PAGE else 5

    @property
    def dim(self) -> int:
        return 50 if self.size == PAGE else 300

    @cached_property
    def text(self) -> Path:
        def make(to: Path) -> None:
            whole = self.data.raw().read_text("utf-8")
            if self.size == PAGE:
                whole = whole[:_PAGE_CHARACTERS].replace(". ", ".\n")
            elif self.size == USUAL:
                whole = whole[: whole.index("\n", len(whole) // 10)]
            to.write_text(re.sub(r"\n\s*\n", "\n", whole), "utf-8")

        return self.file("txt", make)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.read_text("utf-8").splitlines()

    @cached_property
    def tokenised(self) -> Path:
        """As the peers need it: wordkin's tokens between single spaces."""

        def make(to: Path) -> None:
            lines = (" ".join(self.corpus.tokens(n)) for n in range(len(self.corpus)))
            to.write_text("\n".join(lines), "utf-8")

        return self.file("tokens.txt", make)

    @cached_property
    def tokens(self) -> list[list[str]]:
        return [line.split() for line in self.tokenised.read_text("utf-8").splitlines()]

    @cached_property
    def table(self) -> Path:
        """A CSV file whose authors write runs of documents, in four years."""

        def make(to: Path) -> None:
            run = 1 if self.size == PAGE else _DOCUMENTS_OF_AN_AUTHOR
            rows = ((text, 2000 + n // run % 4, n // run) for n, text in enumerate(self.lines))
            with to.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("text", "year", "author"), *rows])

        return self.file("csv", make)

    @cached_property
    def labelled(self) -> Path:
        """Sentences, labelled by whether they hold a year."""

        def make(to: Path) -> None:
            sentences = (part for line in self.lines for part in line.split(". "))
            chosen = islice(sentences, self.scaled(30, 5000))
            rows = ((text, bool(re.search(r"\b[12]\d{3}\b", text))) for text in chosen)
            with to.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("text", "label"), *rows])

        return self.file("labelled.csv", make)

    @cached_property
    def examples(self) -> Any:
        return wordkin.patterns.read_examples(self.labelled, "label")

    @cached_property
    def corpus(self) -> Any:
        return wordkin.read(self.text)

    @cached_property
    def rows(self) -> Any:
        return wordkin.read(self.table)

    @cached_property
    def intervals(self) -> Any:
        return wordkin.stability(self.corpus, self.word, resamples=3, dim=20)

    @cached_property
    def path(self) -> Any:
        return wordkin.trajectory(self.rows, self.word, "year")

    @cached_property
    def classifier(self) -> Any:
        return wordkin.patterns.learn(*self.examples)

    @cached_property
    def gram_classifier(self) -> Any:
        from benchmarks.surface.others import gram_classifier

        return gram_classifier(self)

    @cached_property
    def counts_file(self) -> Path:
        return self.file("counts.wk", lambda to: self._count(slice(None), self.least).save(to))

    @cached_property
    def counts(self) -> Any:
        return wordkin.load(self.counts_file)

    @cached_property
    def even_file(self) -> Path:
        return self.file("even.wk", lambda to: self._count(slice(0, None, 2), 1).save(to))

    @cached_property
    def odd_file(self) -> Path:
        return self.file("odd.wk", lambda to: self._count(slice(1, None, 2), 1).save(to))

    @cached_property
    def halves(self) -> list[Any]:
        return [wordkin.load(self.even_file), wordkin.load(self.odd_file)]

    @cached_property
    def vectors_file(self) -> Path:
        return self.file("vectors.wk", lambda to: wordkin.train(self.text, self.dim).save(to))

    @cached_property
    def vectors(self) -> Any:
        return wordkin.load(self.vectors_file)

    @cached_property
    def word2vec_text(self) -> Path:
        return self.file("vectors.txt", lambda to: self.vectors.export(to))

    @cached_property
    def word2vec_binary(self) -> Path:
        return self.file("vectors.bin", lambda to: self.vectors.export(to))

    @cached_property
    def keyed(self) -> Any:
        return peers.loaded(self.word2vec_binary)

    @cached_property
    def keyed_file(self) -> str:
        """gensim's own file, whose array has a name that depends on it."""
        path = str(self.out.with_suffix(".mapped.kv"))
        self.keyed.save(path, separately=["vectors"])
        return path

    @cached_property
    def words(self) -> list[str]:
        """A hundred words of middling frequency."""
        return self.vectors.words[0 if self.size == PAGE else 500 :][:100]

    @property
    def word(self) -> str:
        return self.words[0]

    @property
    def other(self) -> str:
        return self.words[1]

    @cached_property
    def thousand(self) -> list[str]:
        return list(islice(cycle(self.vectors.words), 1000))

    @cached_property
    def pairs(self) -> Path:
        return self.data.folder / "eval" / "sim_men3000.tsv"

    @cached_property
    def patterns(self) -> Any:
        return wordkin.patterns.mine(self.lines[:5000], 500)

    @cached_property
    def course(self) -> list[list[str]]:
        """As many documents as a dense matrix allows."""
        return self.tokens[: self.scaled(30, 100)]

    @cached_property
    def course_matrix(self) -> Any:
        return wordkin.cs224n.compute_co_occurrence_matrix(self.course)[0]

    @cached_property
    def arrays(self) -> list[np.ndarray]:
        """Queries, keys and values, each (batch, length, dim)."""
        shape = self.scaled(1, 12), 16 if self.size == PAGE else 512, 64
        return list(np.random.default_rng(0).standard_normal((3, *shape)))

    @cached_property
    def keys(self) -> Any:
        targets = [self.word, self.other]
        return wordkin.attention.context_keys(self.corpus, self.vectors, targets, min_count=3)

    @cached_property
    def probe(self) -> Any:
        return wordkin.attention.probe(self.keys, [self.word, self.other])

    @cached_property
    def gaussian(self) -> Any:
        means = np.random.default_rng(0).standard_normal((self.scaled(10, 50), 768))
        return wordkin.attention.gaussian_keys(means, 0.01)

    def _count(self, documents: slice, least: int) -> Any:
        return wordkin.count(self.corpus.select(documents), min_count=least)
