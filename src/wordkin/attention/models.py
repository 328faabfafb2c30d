"""Keys from one head of a Hugging Face model, grouped by token."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.attention.keys import Keys, observed_keys
from wordkin.attention.occurrences import Choice, Words
from wordkin.runtime.arrays import Array, Floats, Ints, balanced_slices, offsets_of
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import UnknownWordError
from wordkin.runtime.executor import Threads
from wordkin.runtime.outputs import PathLike
from wordkin.runtime.progress import track
from wordkin.text.corpus import Corpus
from wordkin.text.reading import as_corpus
from wordkin.text.selection import selected
from wordkin.text.sources import Source

if TYPE_CHECKING:
    from wordkin.attention.capture import Head

# A tokenizer needs many times a text's size, so a long text is cut, before a space if possible.
_PIECE = re.compile(r".{1,10000}(?=\s|\Z)|.{1,10000}", re.DOTALL)
_BATCH_PIECES = 128
_BATCH_TOKENS = 1024
_FIRST_SAMPLE = 500_000  # words


def model_keys(
    source: Source | Corpus,
    model: PathLike,
    targets: Words,
    *,
    layer: int,
    head: int,
    rivals: int | Words = 14,
    length: int = 64,
    min_count: int = 30,
    max_count: int = 300,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> Keys:
    """Up to ``max_count`` keys for each target and rival, as one head computes them in ``source``.

    ``model`` is a name on the Hugging Face Hub or a folder; layers and heads count from 0. It
    reads passages of at most ``length`` tokens. Special tokens are left out, and so is position
    0, which many heads use as a place to rest. ``rivals`` are the other tokens to attend over,
    or how many of the commonest to take. The model is refused unless the queries and keys that
    were captured give its own attention weights. Of a large corpus, it reads random documents
    until every token has ``max_count`` occurrences, and the commonest are those of that sample.
    """
    choice = Choice(targets, rivals, min_count, max_count, seed)
    from wordkin.attention.capture import Head, quietly

    with Threads(threads) as pool:
        corpus = as_corpus(source, pool, **reading)
    with quietly(pool.threads):
        reader = Head(Path(model).expanduser().as_posix(), layer, head)
        tokenizer = reader.tokenizer
        length = check_integer("length", length, least=8, most=reader.max_length)
        spellings = [_single_tokens(word, tokenizer) for word in choice.named]
        ids, starts = np.empty(0, np.int32), np.zeros(1, np.int64)
        for sample in _samples(corpus, choice.seed, threads):
            more, edges = _passages(sample, tokenizer, length)
            ids, starts = np.append(ids, more), np.append(starts, len(ids) + edges[1:])
            usable = ~np.isin(ids, tokenizer.all_special_ids)
            usable[starts[:-1]] = False
            counts = np.bincount(ids[usable], minlength=len(tokenizer))
            named = [max(tokens, key=counts.__getitem__) for tokens in spellings]
            if choice.has_enough(counts, named):
                break
        places = choice.places(ids, usable, starts, named, lambda token: _name(token, tokenizer))
        keys = _keys_at(np.concatenate(list(places.values())), ids, starts, reader)
    ends = offsets_of(list(map(len, places.values())))[1:-1]
    return observed_keys(dict(zip(places, np.split(keys, ends), strict=True)))


def _single_tokens(word: str, tokenizer: Any) -> list[int]:
    """The tokens that ``word`` can mean: after a space, without one, or in the vocabulary."""
    word = word.encode(errors="replace").decode()  # a tokenizer cannot take a lone surrogate
    encodings = tokenizer([f" {word}", word], add_special_tokens=False)["input_ids"]
    encodings.append([tokenizer.convert_tokens_to_ids(word)])
    unknown = ([None], [tokenizer.unk_token_id])
    if tokens := [ids[0] for ids in encodings if len(ids) == 1 and ids not in unknown]:
        return tokens
    pieces = ", ".join(repr(_name(token, tokenizer)) for token in encodings[0]) or "nothing"
    raise UnknownWordError(
        f"{word!r} is not one token of this model, which reads it as {pieces}. "
        "Give a word that is one token, or one of its pieces."
    )


def _name(token: int, tokenizer: Any) -> str:
    text = tokenizer.decode([token])
    return text.strip() or text


def _samples(corpus: Corpus, seed: int, threads: int | None) -> Iterator[Corpus]:
    """All the documents, in random samples that double in size. The model's tokenizer is slow."""
    order = np.random.default_rng(seed).permutation(len(corpus))
    tokens = np.cumsum(np.diff(corpus.offsets)[order])
    rounds = np.log2(np.maximum(tokens - 1, 0) // _FIRST_SAMPLE + 1).astype(int)
    for number in np.unique(rounds):
        with Threads(threads) as pool:
            sample = selected(corpus, np.sort(order[rounds == number]), pool)
        yield sample


def _passages(corpus: Corpus, tokenizer: Any, length: int) -> tuple[Array, Array]:
    """Every document cut into passages: their token ids, and where each starts."""
    ids = [np.empty(0, np.int32)]
    lengths: list[int] = []
    for texts in _batches(track(corpus.texts(), "Tokenising", len(corpus))):
        encoded = tokenizer(
            texts,
            truncation=True,
            max_length=length,
            return_overflowing_tokens=True,
            return_attention_mask=False,
            return_token_type_ids=False,
        )["input_ids"]
        ids.append(np.fromiter(itertools.chain.from_iterable(encoded), np.int32))
        lengths += filter(None, map(len, encoded))
    return np.concatenate(ids), offsets_of(lengths)


def _batches(texts: Iterator[str]) -> Iterator[list[str]]:
    pieces = (piece[0] for text in texts for piece in _PIECE.finditer(text))
    return iter(lambda: list(itertools.islice(pieces, _BATCH_PIECES)), [])


def _keys_at(places: Ints, ids: Ints, starts: Ints, reader: "Head") -> Floats:
    """The key at each place, from one pass over only the passages that hold one."""
    passage_of = np.searchsorted(starts, places, "right") - 1
    columns, lengths = places - starts[passage_of], np.diff(starts)
    needed = np.unique(passage_of)
    extremes = needed[[lengths[needed].argmax(), lengths[needed].argmin()]]
    reader.verify([ids[starts[i] : starts[i + 1]] for i in extremes])
    if not reader.looks_ahead:  # then a passage can end at its last wanted token
        lengths[:] = 0
        np.maximum.at(lengths, passage_of, columns + 1)

    needed = needed[np.argsort(-lengths[needed], kind="stable")]  # for little padding
    passages = [ids[starts[passage] :][: lengths[passage]] for passage in needed]
    row_of = np.empty(len(starts), np.int64)
    row_of[needed] = np.arange(len(needed))
    rows = row_of[passage_of]
    found, keys = [], []
    batches = balanced_slices(lengths[needed], _BATCH_TOKENS)
    for batch in track(batches, "Running the model", len(batches)):
        found.append(here := np.flatnonzero((batch.start <= rows) & (rows < batch.stop)))
        keys.append(reader.inputs(passages[batch]).keys[rows[here] - batch.start, columns[here]])
    return np.concatenate(keys)[np.argsort(np.concatenate(found))]
