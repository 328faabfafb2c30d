import csv
import gzip
import json

import pytest
from scipy.io import mmread

import wordkin
from wordkin.counts.export import export_counts
from wordkin.counts.rows import RowBlock
from wordkin.runtime.blocks import InMemory

FORMULAS = ["=cmd|' /C calc'!A0", "+1", "-x", "@a", "\t=1", "'tis"]
WORDS = [*FORMULAS, 'say "hi"', "a,b", "a\nb", "a\tb", "茶", "nan", "007"]


@pytest.fixture(params=["flat", "harmonic"])
def counts(request):
    counts = wordkin.count(
        [WORDS * 2], window=3, weighting=request.param, side="right", format="tokens"
    )
    counts.blocks = [InMemory(block) for block in RowBlock.of(counts.matrix).split(10)]
    return counts


def test_scipy_reads_matrix_market_and_the_comments_hold_the_words(counts, tmp_path):
    export_counts(counts, tmp_path / "a.mtx.gz")
    matrix = mmread(tmp_path / "a.mtx.gz")
    assert matrix.dtype == counts.matrix.dtype
    assert (matrix.toarray() == counts.matrix.toarray()).all()
    with gzip.open(tmp_path / "a.mtx.gz", "rt") as lines:
        assert [json.loads(line[2:]) for line in lines if line.startswith('% "')] == list(
            counts.words
        )


@pytest.mark.parametrize(("format", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_a_table_has_every_cell_and_no_formula(counts, tmp_path, format, delimiter):
    export_counts(counts, tmp_path / "pairs", format)
    with (tmp_path / "pairs").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file, delimiter=delimiter)
    assert header == ["word", "context", "count"]
    assert len(rows) == counts.n_cells
    assert {row[0] for row in rows} == {"'" * (word in FORMULAS) + word for word in WORDS}
    for word, context, count in rows:
        assert counts[word.removeprefix("'"), context.removeprefix("'")] == float(count)
