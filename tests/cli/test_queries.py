import json

import numpy as np
import pytest
from scipy.io import mmread

import wordkin
from wordkin.runtime.archive import write_archive

WORDS = ["man", "king", "woman", "queen", "[red]\x1b[2J"]
MATRIX = [[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 1], [0, -1, 0]]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wordkin.Vectors(WORDS, MATRIX, facts={"tokens": 12_345}).save("v.wk")
    wordkin.count([["a", "b", "a"]], window=1).save("c.wk")
    (tmp_path / "pairs.tsv").write_text("man\tking\t9\nking\tqueen\t7\nman\tqueen\t1\nman\tx\t1\n")
    (tmp_path / "questions.txt").write_text(": royal\nman king woman queen\n")


def test_similar_prints_a_table_in_which_words_stay_text(cli):
    status, out, err = cli("similar", "v.wk", "man", "queen")
    assert (status, err) == (0, "")
    assert out.splitlines()[3].split() == ["king", "0.707"]
    assert out.count("[red]\\x1b[2J") == 2
    assert json.loads(cli("similar", "v.wk", "man", "-n", 1, "--json").out) == {
        "man": [{"word": "king", "cosine": pytest.approx(0.5**0.5)}]
    }


@pytest.mark.parametrize("method", ["3cosadd", "3cosmul"])
def test_analogy(cli, method):
    args = ("analogy", "v.wk", "man", "king", "woman", "--method", method)
    assert cli(*args).out.splitlines()[3].split()[0] == "queen"
    expected = wordkin.load("v.wk").analogy("man", "king", "woman", method=method)
    assert [tuple(one.values()) for one in json.loads(cli(*args, "--json").out)] == expected


def test_evaluate(cli):
    rows = json.loads(cli("evaluate", "v.wk", "pairs.tsv", "questions.txt", "--json").out)
    assert [(row["score"], row["coverage"]) for row in rows] == [(1, 0.75)] + [(1, 1)] * 4
    assert rows[0]["low"] is None
    assert "royal" in cli("evaluate", "v.wk", "questions.txt", "--restrict-vocab", 0).out


def test_convert_goes_round_every_format(cli):
    steps = [("a.bin.gz",), ("a.vec",), ("a.txt", "--format", "glove"), ("a.wk", "--limit", 4)]
    source, formats = "v.wk", []
    for output, *options in steps:
        assert cli("convert", source, "-o", output, *options)[:2] == (0, "")
        formats.append(json.loads(cli("info", source := output, "--json").out)["imported_from"])
    assert formats == ["word2vec-binary", "word2vec-text", "glove", "glove"]
    assert wordkin.load("a.wk").matrix.tolist() == MATRIX[:4]
    cli("convert", "c.wk", "-o", "c.mtx")
    assert mmread("c.mtx").toarray().tolist() == [[0, 2], [2, 0]]


def test_info_describes_any_saved_file(cli):
    assert cli("info", "v.wk").out.split() == [
        "kind",
        "vectors",
        "vocabulary",
        "5",
        "dimensions",
        "3",
        "tokens",
        "12,345",
    ]
    assert json.loads(cli("info", "c.wk", "--json").out).items() >= {
        ("kind", "counts"),
        ("cells", 2),
    }
    write_archive("o.wk", "recipes", {"size": 2}, {"table": np.ones((2, 3))})
    assert "holds recipes" in cli("info", "o.wk").err
    wordkin.patterns.Patterns(["the ", "ing"]).save("p.wk")
    assert json.loads(cli("info", "p.wk", "--json").out)["patterns"] == 2
    assert list(wordkin.load("p.wk")) == ["the ", "ing"]
    for command in (["similar", "p.wk", "a"], ["convert", "p.wk", "-o", "p.txt"]):
        assert "holds patterns, but vectors are needed" in cli(*command).err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("similar v.wk man quen", "Did you mean 'queen'?"),
        ("similar c.wk a", "holds counts"),
        ("similar none.wk a", "Cannot read none.wk"),
        ("similar v.wk man -n 0", "topn"),
        ("evaluate v.wk none.tsv", "no file or folder none.tsv"),
        ("info pairs.tsv", "not a vector file"),
        ("convert v.wk -o v.wk", "also an input"),
        ("convert v.wk -o out", "--format"),
        ("convert v.wk -o out.wk.gz", "never compressed"),
        ("convert c.wk -o out --format glove", "'matrix-market'"),
    ],
)
def test_bad_input_gives_one_message_and_writes_nothing(cli, tmp_path, command, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, err = cli(*command.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
