"""From the parts of a source to blocks of word ids."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from wordkin.runtime.arrays import Array
from wordkin.runtime.blocks import Held
from wordkin.runtime.executor import Executor
from wordkin.runtime.progress import stage
from wordkin.text.batch import Batch, Part, TokenBatch
from wordkin.text.corpus import Extent, TokenBlock
from wordkin.text.ledger import Entry, Ledger, entry_of
from wordkin.text.lexicon import Lexicon, spell_out
from wordkin.text.scanning import Scan, Types, is_threadsafe, scan
from wordkin.text.sources import Plan
from wordkin.text.tokenizer import Tokenizer

_Scanned = tuple[Scan, tuple[Types, Entry]]


class Encoded(NamedTuple):
    words: list[str]
    frequencies: Array
    blocks: list[Held[TokenBlock]]
    extents: list[Extent]
    ledger: Ledger


def encode(plan: Plan, tokenizer: Tokenizer, keep_text: bool, executor: Executor) -> Encoded:
    """Scan each batch alone, unite their vocabularies, then rewrite them in the common ids."""
    if is_threadsafe(tokenizer):
        files = plan.inputs if plan.on_disk else ()
        scanned = executor.keep_from(_batches, plan.parts, files, _scan, tokenizer, keep_text)
    else:
        batches = chain.from_iterable(map(_batches, plan.parts))
        scanned = executor.keep(_as_given, (_scan(b, tokenizer, keep_text) for b in batches))

    lexicon, ledger, scans = Lexicon(tokenizer), Ledger(), []
    sizes = [part.size for part in plan.parts]
    with stage("Reading", None if None in sizes else sum(filter(None, sizes))) as advance:
        for held, (types, entry) in scanned:
            scans.append((held, lexicon.add(types)))
            ledger.add(entry)
            advance(entry.size)
    words, frequencies, spellings = lexicon.finish()
    del lexicon
    released = (scans.pop(0) for _ in range(len(scans)))
    kept = list(executor.keep(spell_out, released, spellings))
    return Encoded(words, frequencies, [held for held, _ in kept], [n for _, n in kept], ledger)


def _batches(part: Part) -> Iterator[Batch | TokenBatch]:
    return part.batches()


def _scan(batch: Batch | TokenBatch, tokenizer: Tokenizer, keep_text: bool) -> _Scanned:
    scanned, types = scan(batch, tokenizer)
    return scanned, (types, entry_of(batch, keep_text))


def _as_given(scanned: _Scanned) -> _Scanned:
    return scanned
