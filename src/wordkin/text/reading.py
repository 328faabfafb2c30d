"""`read`: from a source to a `Corpus`."""

from collections.abc import Iterator
from typing import Any

from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Executor, Threads
from wordkin.runtime.memory import Memory
from wordkin.runtime.progress import stage
from wordkin.text.batch import Batch, TokenBatch
from wordkin.text.corpus import Corpus
from wordkin.text.encoding import encode
from wordkin.text.originals import Originals
from wordkin.text.sources import Source, plan
from wordkin.text.tokenizer import Segmenter, Tokenizer, make_tokenizer


def read(
    source: Source, *, threads: int | None = None, memory: Memory = None, **options: Any
) -> Corpus:
    """Read documents and turn their words into ids."""
    with Threads(threads, memory) as executor:
        return as_corpus(source, executor, **options)


def as_corpus(
    source: Source | Corpus,
    executor: Executor,
    *,
    keep_text: bool = True,
    tokenizer: str | Segmenter = "words",
    keep_case: bool = False,
    token_pattern: str | None = None,
    sentences: bool = False,
) -> Corpus:
    """``source`` itself if it is a corpus, or else what `read` makes of it."""
    if isinstance(source, Corpus):
        return source
    rules = make_tokenizer(
        tokenizer, keep_case=keep_case, token_pattern=token_pattern, sentences=sentences
    )
    parts, originals, ready_tokens = plan(source), Originals(), False

    def batches() -> Iterator[Batch | TokenBatch]:
        nonlocal ready_tokens
        with stage("Reading", sum(part.size or 0 for part in parts) or None) as advance:
            for part in parts:
                for batch in part.batches():
                    ready_tokens = isinstance(batch, TokenBatch)
                    if keep_text:
                        originals.add(batch)
                    yield batch
                    advance(0 if isinstance(batch, TokenBatch) else len(batch.data))

    words, frequencies, blocks, extents = encode(batches(), rules, executor)
    if not words:
        raise WordkinError("The corpus is empty: it holds no words. Check the input.")
    rules = Tokenizer("custom", keep_case=True) if ready_tokens else rules
    return Corpus(words, frequencies, rules, blocks, extents, originals)
