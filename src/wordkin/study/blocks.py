"""Blocks: the sets of related documents that are shuffled and resampled whole."""

from typing import NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array
from wordkin.runtime.errors import WordkinError, warn
from wordkin.runtime.executor import Executor
from wordkin.study.groups import Groups, Labels, codes_of, column_of
from wordkin.text.corpus import Corpus
from wordkin.text.metadata import folded, listed
from wordkin.text.selection import repeated, selected

LEAST_BLOCKS = 5

# If groups stand in fewer runs than this, as in a sorted table, they are cut into stretches: so
# many in all, and at least so many each. The longer they are, the fewer books they cut.
_LEAST_RUNS, _STRETCHES, _LEAST_STRETCHES = 3, 40, 6
# Resampling has no groups to make runs of. Intervals hardly gain from more stretches than this.
_RESAMPLED_STRETCHES = 200
# Two documents of this length are not the same by chance: one is a copy.
_COPY_TOKENS = 15
_STRETCHED = "stretches of documents"


class Blocks(NamedTuple):
    codes: Array
    """Each document's block."""
    kind: str
    """What a block is, in words."""


class Design(NamedTuple):
    """What a test of change shuffles. A unit is the part of a block that lies in one group."""

    groups: Groups
    units: Array
    """Each document's unit, or -1 if it takes no part."""
    group_of_unit: Array
    family_of_unit: Array
    """Units of one family are related, so only one of them may speak for a word."""
    kind: str

    @property
    def sizes(self) -> Array:
        """How many units each group has."""
        return np.bincount(self.group_of_unit, minlength=len(self.groups.names))


def resampling_blocks(corpus: Corpus, block: Labels | None) -> Blocks:
    """The blocks that ``block`` names; else the files, if many; else stretches of documents."""
    lengths = np.diff(corpus.offsets)
    blocks = _files(corpus) if block is None else _named(corpus, block)
    if blocks is None or (block is None and len(np.unique(blocks.codes)) < 2 * LEAST_BLOCKS):
        blocks = Blocks(_stretches(lengths, _RESAMPLED_STRETCHES), _STRETCHED)
    codes = np.unique(blocks.codes, return_inverse=True)[1]
    if (count := len(np.unique(codes[lengths > 0]))) < LEAST_BLOCKS:
        raise WordkinError(
            f"Too few documents to resample: {count} {blocks.kind}, where at least {LEAST_BLOCKS} "
            "are needed. Give more, or choose a smaller block or unit."
        )
    return blocks._replace(codes=codes)


def design_of(corpus: Corpus, groups: Groups, block: Labels | None, executor: Executor) -> Design:
    """The blocks that ``block`` names; else the files, if each group has many; else runs."""
    lengths = np.diff(corpus.offsets)
    taking_part = (groups.codes >= 0) & (lengths > 0) & ~_copies(corpus, groups, executor)
    if block is None:
        design = _default_design(corpus, groups, taking_part)
    else:
        design = _design(groups, _named(corpus, block), taking_part)
    enough = design.sizes >= LEAST_BLOCKS
    if enough.all():
        return design
    small = listed(groups.keeping(~enough).names)
    rule = f"a group needs {LEAST_BLOCKS} {design.kind}, and there are fewer in {small}"
    if enough.sum() < 2:
        raise WordkinError(
            f"Too few documents to test for change: {rule}. Give more text, join groups with "
            "bins or period, or choose a smaller block or unit."
        )
    warn(f"Some groups are left out: {rule}. Join them with bins or period.")
    groups = groups.keeping(enough)
    families = Blocks(design.family_of_unit[design.units], design.kind)
    return _design(groups, families, taking_part & (groups.codes >= 0))


def _default_design(corpus: Corpus, groups: Groups, taking_part: Array) -> Design:
    if files := _files(corpus):
        design = _design(groups, files, taking_part)
        # Files that mix the groups are often only the parts of one table.
        are_works = len(design.group_of_unit) == len(np.unique(files.codes[taking_part]))
        many = design.sizes >= LEAST_BLOCKS * (1 if are_works else 4)
        if many.sum() >= max(2, len(many) / 2):
            return design
    runs = _runs(groups, np.diff(corpus.offsets) * taking_part)
    design = _design(groups, runs, taking_part)
    if runs.kind == _STRETCHED and (design.sizes >= LEAST_BLOCKS).sum() > 1:
        warn(
            "Each group stands in one or two long runs, so stretches of them are compared. If a "
            "book or an author fills more than a stretch, the findings describe these texts, not "
            "others of their kind: name that column with block."
        )
    return design


def _design(groups: Groups, blocks: Blocks, taking_part: Array) -> Design:
    count, units = len(groups.names), np.full(len(groups.codes), -1, np.int32)
    keys, units[taking_part] = np.unique(
        (blocks.codes * count + groups.codes)[taking_part], return_inverse=True
    )
    _, family, members = np.unique(keys // count, return_inverse=True, return_counts=True)
    # A block that is in every group pulls all of them the same way, which can hide a difference
    # but not make one. A block that is in some groups only would count several times over.
    family = np.where(members[family] == count, len(members) + np.arange(len(keys)), family)
    return Design(groups, units, keys % count, family, blocks.kind)


def _named(corpus: Corpus, block: Labels) -> Blocks:
    is_name = isinstance(block, str)
    if is_name and block == "document" and block not in map(folded, corpus.metadata.columns):
        return Blocks(np.arange(len(corpus)), "documents")
    codes, names = codes_of(column_of(corpus, block, "block"), "block", sort=False)
    # Documents of unknown origin may all have the same one.
    codes = np.where(codes < 0, len(names), codes)
    return Blocks(codes, f"values of {block}" if is_name else "blocks")


def _files(corpus: Corpus) -> Blocks | None:
    if len(corpus.inputs) < 2:
        return None
    name = "source_file" if "source_file" in corpus.metadata else "file"
    return Blocks(corpus.metadata[name].factorize()[0], "files")


def _runs(groups: Groups, lengths: Array) -> Blocks:
    """Runs of neighbouring documents of one group, cut shorter only if most groups have few."""
    present = np.flatnonzero(lengths)
    codes, lengths = groups.codes[present], lengths[present]
    starts = np.diff(codes, prepend=-1) != 0
    sizes, owners = np.bincount(np.cumsum(starts) - 1, lengths), codes[starts]
    totals, squares = (np.bincount(owners, sizes**power)[np.unique(owners)] for power in (1, 2))
    kind = "runs of documents"
    if len(totals) and np.median(totals**2 / squares) < _LEAST_RUNS:  # short runs count for little
        kind, count = _STRETCHED, max(_STRETCHES // len(totals), _LEAST_STRETCHES)
        for own in np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1]):
            starts[own[1:]] |= np.diff(_stretches(lengths[own], count)) != 0
    blocks = np.zeros(len(groups.codes), np.int64)
    blocks[present] = np.cumsum(starts)
    return Blocks(blocks, kind)


def _stretches(lengths: Array, count: int) -> Array:
    """Which of ``count`` stretches of equal length each document starts in."""
    return (np.cumsum(lengths) - lengths) * count // lengths.sum()


def _copies(corpus: Corpus, groups: Groups, executor: Executor) -> Array:
    """Which documents are long and repeat an earlier one of their group."""
    long = np.diff(corpus.offsets) >= _COPY_TOKENS
    copies = np.zeros(len(corpus), bool)
    for group in np.unique(groups.codes[long & repeated(corpus, executor)]):
        own = np.flatnonzero(long & (groups.codes == group))
        copies[own] = repeated(selected(corpus, own, executor), executor)
    return copies
