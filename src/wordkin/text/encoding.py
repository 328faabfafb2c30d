"""From batches of documents to blocks of word ids."""

from collections.abc import Iterable
from typing import NamedTuple

from wordkin.runtime.arrays import Array
from wordkin.runtime.blocks import Held
from wordkin.runtime.executor import Executor
from wordkin.text.batch import Batch, TokenBatch
from wordkin.text.corpus import Extent, TokenBlock
from wordkin.text.lexicon import Lexicon, spell_out
from wordkin.text.scanning import Scan, Types, is_threadsafe, scan
from wordkin.text.tokenizer import Tokenizer


class Encoded(NamedTuple):
    words: list[str]
    frequencies: Array
    blocks: list[Held[TokenBlock]]
    extents: list[Extent]


def encode(
    batches: Iterable[Batch | TokenBatch], tokenizer: Tokenizer, executor: Executor
) -> Encoded:
    """Scan each batch alone, unite their vocabularies, then rewrite them in the common ids."""
    if is_threadsafe(tokenizer):
        scanned = executor.keep(scan, batches, tokenizer)
    else:
        scanned = executor.keep(_as_given, (scan(batch, tokenizer) for batch in batches))
    lexicon = Lexicon(tokenizer)
    scans = [(held, lexicon.add(types)) for held, types in scanned]
    words, frequencies, spellings = lexicon.finish()
    released = (scans.pop(0) for _ in range(len(scans)))
    kept = list(executor.keep(spell_out, released, spellings))
    return Encoded(words, frequencies, [block for block, _ in kept], [size for _, size in kept])


def _as_given(scanned: tuple[Scan, Types]) -> tuple[Scan, Types]:
    return scanned
