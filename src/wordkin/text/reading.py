"""`read`: from a source to a `Corpus`."""

import difflib
import inspect
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Executor, Threads
from wordkin.runtime.memory import Memory
from wordkin.text.batch import unix_line_ends
from wordkin.text.conditions import Where, parse_conditions, passing
from wordkin.text.corpus import Corpus
from wordkin.text.encoding import encode
from wordkin.text.selection import deduplicated, selected
from wordkin.text.sources import Plan, Source, SourceOptions, plan
from wordkin.text.tokenizer import Segmenter, Tokenizer, make_tokenizer

TOKENIZER_OPTIONS = ("tokenizer", "keep_case", "token_pattern", "sentences")


def read(
    source: Source | Corpus,
    *,
    column: str | None = None,
    header: bool = True,
    unit: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    tokenizer: str | Segmenter = "words",
    keep_case: bool = False,
    token_pattern: str | None = None,
    sentences: bool = False,
    dedupe: bool = False,
    where: Where | None = None,
    threads: int | None = None,
    memory: Memory = None,
) -> Corpus:
    """Read documents and turn their words into ids.

    Args:
        source: A file, folder or glob (a `str` or `Path`), several `Path`s, or a binary stream;
            a pandas or Polars frame; or an iterable of documents, each a string, a list of
            ready tokens or a record. Files may be packed with gzip, bzip2, xz or zstd.
        column: The column of a table that holds the text, in any letter case. It is needed only
            if several could be meant. The other columns become `Corpus.metadata`.
        header: False for a CSV, TSV or xlsx file that does not name its columns; they are then
            "1", "2" and so on.
        unit: What a document is in plain text: "line", "paragraph" or "file". By default it is
            a line, or a paragraph in a file of hard-wrapped prose.
        encoding: The encoding of files that are not UTF-8.
        format: "text", "csv", "tsv", "jsonl", "parquet" or "xlsx", if a file's name does not say.
            For an iterable, "text" or "tokens" confirms a shape that looks like a mistake.
        tokenizer: "words" for Unicode words, "whitespace" to split and change nothing, or a
            function from a document to its tokens.
        keep_case: Do not lower-case words.
        token_pattern: A regular expression whose matches are the tokens.
        sentences: Stop windows at the ends of sentences.
        dedupe: Drop each document that has the same tokens as an earlier one.
        where: Keep the documents whose metadata passes these tests; see `Corpus.where`.
        threads: How many threads to use; by default, one for each core.
        memory: A budget such as "2GB"; by default, a share of the machine's.
    """
    given = locals()
    options = {name: given[name] for name in READING_OPTIONS}
    with Threads(threads, memory) as executor:
        return as_corpus(source, executor, **options)


READING_OPTIONS = {
    name: parameter.default
    for name, parameter in inspect.signature(read).parameters.items()
    if name not in ("source", "threads", "memory")
}
"""What every function that takes a source passes on to `as_corpus`, with the defaults."""


def as_corpus(
    source: Source | Corpus, executor: Executor, *, keep_text: bool = True, **options: Any
) -> Corpus:
    """``source`` itself if it is a corpus, or else what `read` makes of it.

    Without ``keep_text`` the corpus holds neither the original text nor the metadata.
    """
    options = _given(options)
    dedupe = options.pop("dedupe", False)
    conditions = parse_conditions(options.pop("where", ()))
    if not isinstance(source, Corpus):
        corpus = _read(source, executor, keep_text, keep_text or bool(conditions), options)
    elif options:
        raise WordkinError(
            f"{next(iter(options))} cannot change a corpus that is already read. "
            "Give it to wordkin.read, or give the source in place of the corpus."
        )
    else:
        corpus = source
    if conditions:
        corpus = selected(corpus, np.flatnonzero(passing(corpus.metadata, conditions)), executor)
    return deduplicated(corpus, executor) if dedupe else corpus


def read_texts(
    source: Source | Corpus, *, threads: int | None, memory: Memory = None, **options: Any
) -> Iterator[str]:
    """The text of each document, which is split into tokens only if an option calls for that."""
    given, executor = _given(options), Threads(threads, memory)
    if isinstance(source, Corpus) or given.keys() & {*TOKENIZER_OPTIONS, "dedupe", "where"}:
        options = options if isinstance(source, Corpus) else {"tokenizer": "whitespace", **options}
        with executor:
            corpus = as_corpus(source, executor, **options)
        yield from map(unix_line_ends, corpus.texts())
        return
    planned = plan(source, SourceOptions(**given, keep_metadata=False, divisible=False))
    has_text = False
    for batch in chain.from_iterable(part.batches() for part in planned.parts):
        texts = [unix_line_ends(text.strip()) for text in batch.texts()]
        has_text = has_text or any(texts)
        yield from texts
    if not has_text:
        raise _empty(source, planned)


def _empty(source: Source, planned: Plan) -> WordkinError:
    holder = planned.inputs[0] if len(planned.inputs) == 1 else "the source"
    used_up = " An iterator can be read only once." if isinstance(source, Iterator) else ""
    return WordkinError(f"The corpus is empty: {holder} holds no words.{used_up}")


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that differ from their defaults, if all are known."""
    for name, value in options.items():
        if name not in READING_OPTIONS:
            near = difflib.get_close_matches(name, READING_OPTIONS, n=1, cutoff=0.7)
            known = f"The options of reading are {', '.join(READING_OPTIONS)}."
            raise WordkinError(
                f"There is no option {name!r}. {f'Did you mean {near[0]!r}?' if near else known}"
            )
        if isinstance(READING_OPTIONS[name], bool) and not isinstance(value, bool | np.bool_):
            raise WordkinError(f"{name} must be True or False; got {value!r}.")
    return {
        name: value
        for name, value in options.items()
        if value is not None and not (np.isscalar(value) and value == READING_OPTIONS[name])
    }


def _read(
    source: Source,
    executor: Executor,
    keep_text: bool,
    keep_metadata: bool,
    options: dict[str, Any],
) -> Corpus:
    splitting = {name: options.pop(name) for name in TOKENIZER_OPTIONS if name in options}
    rules = make_tokenizer(**splitting)
    divisible = rules.kind in ("words", "whitespace")
    planned = plan(
        source, SourceOptions(**options, keep_metadata=keep_metadata, divisible=divisible)
    )
    if planned.are_tokens:
        is_inherited = rules is splitting.get("tokenizer")  # from vectors, and not the user's
        if (rules.sentences or rules.pattern or rules.segmenter) and not is_inherited:
            raise WordkinError(
                "Lists of tokens are used as they are, so tokenizer, token_pattern and sentences "
                "do not apply. Give each document as one string to use them."
            )
        rules = Tokenizer("custom", keep_case=True)
    elif rules.kind == "custom" and rules.segmenter is None:
        raise WordkinError(
            "These vectors come from ready tokens or from a tokenizer function, which is never "
            'saved. Give lists of tokens, or give tokenizer: that function, or "whitespace".'
        )
    words, frequencies, blocks, extents, ledger = encode(planned, rules, keep_text, executor)
    if not words:
        raise _empty(source, planned)
    facts = ledger.facts()
    if len(planned.inputs) > 1:
        facts["files"] = len(planned.inputs)
    if planned.skipped:
        facts["skipped_files"] = list(planned.skipped)
    return Corpus(
        words=words,
        frequencies=frequencies,
        tokenizer=replace(rules, phrases=()),
        blocks=blocks,
        extents=extents,
        originals=ledger.originals,
        facts=facts,
        inputs=tuple(planned.inputs),
        rows=ledger.metadata() if keep_metadata else None,
    )
