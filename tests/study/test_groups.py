import numpy as np
import pandas as pd
import pytest

import wordkin
from wordkin.runtime.executor import Threads
from wordkin.study.blocks import design_of, resampling_blocks
from wordkin.study.groups import groups_of, parse_bins

YEARS = [1948, 1951, 1959, 1960, 1975, 1999]


def corpus_of(count):
    return wordkin.read([f"w{n} and more" for n in range(count)])


def design(corpus, by, block=None):
    with Threads(1) as pool:
        return design_of(corpus, groups_of(corpus, by), block, pool)


@pytest.mark.parametrize(
    "values",
    [YEARS, [f"{year}-03-01" for year in YEARS], pd.to_datetime([str(year) for year in YEARS])],
)
@pytest.mark.parametrize(
    ("options", "names", "codes"),
    [
        ({"period": 20}, ["1948–1959", "1960–1975", "1999"], [0, 0, 0, 1, 1, 2]),
        ({"bins": 3}, ["1948–1951", "1959–1960", "1975–1999"], [0, 0, 1, 1, 2, 2]),
        ({"bins": [1900, 1951, 1975]}, ["1948", "1951–1960", "1975–1999"], [0, 1, 1, 1, 2, 2]),
        ({"bins": 1960}, ["1948–1959", "1960–1999"], [0, 0, 0, 1, 1, 1]),
    ],
)
def test_bins(values, options, names, codes):
    groups = groups_of(corpus_of(6), values, **options)
    assert (groups.names, groups.codes.tolist()) == (names, codes)


def test_groups_keep_their_order_and_empty_cells_are_left_out():
    with pytest.warns(wordkin.WordkinWarning, match="1 of 3 documents have no group"):
        groups = groups_of(corpus_of(3), [2000.0, None, 999.0])
    assert (list(map(str, groups.names)), groups.codes.tolist()) == (["999", "2000"], [1, -1, 0])
    with pytest.warns(wordkin.WordkinWarning, match="2 of 4 documents have no group"):
        groups = groups_of(corpus_of(4), ["1990", "", "2001", " "], period=10)
    assert (groups.names, groups.codes.tolist()) == (["1990", "2001"], [0, -1, 1, -1])
    eras = pd.Categorical(["old", "new", "old"], ["old", "new"], ordered=True)
    assert groups_of(corpus_of(3), eras).names == ["old", "new"]


@pytest.mark.parametrize(
    ("by", "options", "message"),
    [
        ("year", {}, "no column 'year'"),
        ([1, 2], {}, "each of the 3 documents; got 2"),
        ([1, 1, 1], {}, "two groups or more; found only 1"),
        ([[1], [2, 3], [4]], {}, "plain values"),
        (["a", "b", "c"], {"bins": 2}, "need numbers.*got 'a'"),
        ([1, 2, 3], {"bins": [3, 2]}, "rising"),
        ([1, 2, 3], {"bins": "two"}, "rising"),
        ([1, 2, 3], {"bins": 2, "period": 2}, "not both"),
        ([1, 2, 3], {"period": 0}, "period"),
    ],
)
def test_bad_groups(by, options, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        groups_of(corpus_of(3), by, **options)


def test_too_many_groups():
    with pytest.raises(wordkin.WordkinError, match="600 groups; the limit is 500"):
        groups_of(corpus_of(600), range(600))


def test_typed_bins():
    assert list(map(parse_bins, [None, "4", "1950, 1980", "7,"])) == [None, 4, [1950, 1980], [7]]
    with pytest.raises(wordkin.WordkinError, match="got 'decade'"):
        parse_bins("decade")


def test_runs_are_blocks_unless_they_are_few():
    runs = np.arange(400) // 20
    assert design(corpus_of(400), runs % 2).units.tolist() == runs.tolist()
    with pytest.warns(wordkin.WordkinWarning, match="name that column with block"):
        halves, tenths = (design(corpus_of(400), runs // size) for size in (10, 2))
    assert halves.units.tolist() == (np.arange(400) // 10).tolist()
    assert tenths.sizes.tolist() == [6] * 10


def test_a_group_of_few_runs_among_others_is_not_cut_into_related_blocks():
    runs = np.array([*"abc" * 4, *"ab", *"ab" * 3])
    with pytest.warns(wordkin.WordkinWarning, match="fewer in 'c'"):
        kept = design(corpus_of(400), runs.repeat(20))
    assert (kept.kind, kept.sizes.tolist()) == ("runs of documents", [8, 8])
    assert design(corpus_of(200), np.arange(200) // 20 % 2).sizes.tolist() == [5, 5]


def test_files_are_blocks_if_each_group_has_many(tmp_path):
    for number in range(12):
        rows = {"text": [f"w{n} and more" for n in range(30)], "era": number % 2}
        pd.DataFrame(rows).to_csv(tmp_path / f"{number:02}.csv", index=False)
    corpus = wordkin.read(tmp_path)
    by_file = design(corpus, "era")
    assert (by_file.kind, by_file.sizes.tolist()) == ("files", [6, 6])
    assert resampling_blocks(corpus, None).kind == "files"
    assert design(corpus, np.arange(360) % 2).kind == "runs of documents"
    assert design(corpus, "era", "document").sizes.tolist() == [180, 180]
    with pytest.warns(wordkin.WordkinWarning, match="describe these texts"):
        assert design(corpus.select(slice(120)), "era").kind == "stretches of documents"


def test_a_small_group_is_left_out():
    with pytest.warns(wordkin.WordkinWarning, match="fewer in 'b'"):
        kept = design(corpus_of(41), ["b", *"ac" * 20])
    assert (kept.groups.names, kept.sizes.tolist(), kept.units[0]) == (["a", "c"], [20, 20], -1)


def test_a_copied_document_counts_once_in_its_group():
    long = " ".join(f"w{n}" for n in range(20))
    corpus = wordkin.read([long] * 4 + ["a short one"] * 20)
    assert (design(corpus, [0, 1] * 12).units < 0).tolist() == [False] * 2 + [True] * 2 + [
        False
    ] * 20
