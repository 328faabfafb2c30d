import csv
import json

import numpy as np
import pandas as pd
import pytest

from samples import zipf_documents


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    texts = zipf_documents(24_000, words=200, length=20)
    years = 1980 + np.arange(len(texts)) * 20 // len(texts)
    for place in range(0, len(texts), 6):
        sense = "Muddy river bank, fish" if years[place] < 1990 else "=cash() loan Bank [red]debt"
        texts[place] = f"{sense} {texts[place]}"
    path = tmp_path_factory.mktemp("study") / "texts.csv"
    pd.DataFrame({"text": texts, "year": years, "=who": "@me"}).to_csv(path, index=False)
    return path


COMMANDS = {
    "collocates": ["bank"],
    "kwic": ["bank"],
    "why": ["river", "loan"],
    "stability": ["bank", "--resamples", 3, "--dim", 10],
    "change": ["--by", "year", "--period", 10],
}


@pytest.mark.parametrize("command", COMMANDS)
def test_json_and_csv_hold_the_same_table(cli, table, tmp_path, command):
    arguments = command, table, *COMMANDS[command]
    shown = cli(*arguments)
    assert shown.status == 0
    assert "bank" in shown.out
    records = json.loads(cli(*arguments, "--json").out)
    written = cli(*arguments, "-o", tmp_path / "out.csv")
    assert (written.status, written.out) == (0, "")
    frame = pd.read_csv(tmp_path / "out.csv")
    assert frame.shape == (len(records), len(records[0]))
    numbers = frame.select_dtypes("number").columns
    np.testing.assert_allclose(frame[numbers], pd.DataFrame(records)[numbers])


def test_collocates_of_several_words_where(cli, table):
    out = cli(
        "collocates", table, "bank", "fish", "--where", "year<1990", "--side", "left", "--json"
    )
    pairs = {(row["node"], row["word"]) for row in json.loads(out.out)}
    assert pairs == {("bank", "muddy"), ("bank", "river")} | {
        ("fish", word) for word in ("muddy", "river", "bank")
    }


def test_kwic_lines_up_and_is_no_markup(cli, table):
    title, *lines = cli("kwic", table, "bank", "-n", 2).out.splitlines()
    assert title == "bank: 2 of 200 lines"
    assert lines[0].index("bank, fish") == lines[1].index("Bank [red]debt")
    assert lines[1].endswith("[600, 1990]")


def test_text_stays_text_in_a_spreadsheet(cli, table, tmp_path):
    out = tmp_path / "out.csv"
    for arguments in (["kwic", table, "loan"], ["change", table, *COMMANDS["change"]]):
        cli(*arguments, "--tokenizer", "whitespace", "-o", out)
        with out.open(encoding="utf-8", newline="") as file:
            cells = [c for row in csv.reader(file, quoting=csv.QUOTE_NONNUMERIC) for c in row]
        assert not [c for c in cells if isinstance(c, str) and c.startswith(("=", "@"))]
    cli("kwic", table, "loan", "-n", 1, "-o", out)
    [row] = pd.read_csv(out).to_dict("records")
    assert (row["left"], row["'=who"]) == ("'=cash() ", "'@me")


def test_change_gives_its_verdict(cli, table):
    found = cli("change", table, "--by", "year", "--bins", 1990)
    assert "loan" in next(line for line in found.out.splitlines() if line.startswith("bank"))
    assert "1980–1989 (20), 1990–1999 (20)" in found.err
    nothing = cli("change", table, "--by", "year", "--bins", 2, "--where", "year<1990")
    assert nothing.status == 0
    assert nothing.out.startswith("Nothing significant")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["collocates", "bnak"], "Did you mean 'bank'"),
        (["kwic", "bank", "-n", 0], "topn"),
        (["kwic", "bank", "-o", "out.xlsx"], "must end in .csv"),
        (["change", "--by", "yaer"], "no column 'yaer'"),
        (["change", "--by", "year", "--bins", "x"], "got 'x'"),
        (["change", "--by", "year", "--block", "=who"], "Too few documents"),
    ],
)
def test_bad_input_is_one_message(cli, table, arguments, message):
    result = cli(arguments[0], table, *arguments[1:])
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_the_input_is_never_overwritten(cli, table):
    before = table.read_bytes()
    assert "also an input" in cli("kwic", table, "bank", "-o", table).err
    assert table.read_bytes() == before


def test_kwic_shows_an_empty_cell_as_a_dash(cli, tmp_path):
    (tmp_path / "t.csv").write_text("text,year\ncrude oil,1990\nmore oil,\noil again,1991\n")
    lines = cli("kwic", tmp_path / "t.csv", "oil").out.splitlines()[1:]
    assert [line[line.index("[") :] for line in lines] == ["[0, 1990]", "[1, –]", "[2, 1991]"]


@pytest.mark.parametrize("command", ["collocates", "kwic", "why", "stability"])
def test_a_window_may_be_the_whole_document(cli, table, command):
    near = ["--near", "muddy"] * (command == "kwic")
    runs = [
        cli(command, table, *COMMANDS[command], *near, "--window", size, "--json").out
        for size in ("document", 1)
    ]
    assert json.loads(runs[0])
    assert runs[0] != runs[1]
