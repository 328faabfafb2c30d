import io
import sys
from pathlib import Path
from typing import Any

import pytest
from typer import Typer

import wordkin
from wordkin import WordkinError
from wordkin.cli.options import Inputs
from wordkin.cli.reading import checked_output, source_of, with_reading_options
from wordkin.text.reading import READING_OPTIONS


@pytest.fixture(autouse=True)
def folder(write, tmp_path, monkeypatch):
    write("a.txt", "oil and gas")
    write("notes.md", "coal")
    write("blank/a.txt", "\n...\n")
    write("table/a.csv", "text\noil\n")
    (tmp_path / "nothing").mkdir()
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("The cat sat on the mat.", {}, r"put it in a list: \[text\]"),
        ("A long text.\n" * 1000, {}, "put it in a list"),
        ("oil and/or gas " * 30, {}, "put it in a list"),
        ("my corpus.txt", {}, "no file or folder my corpus.txt"),
        ("https://example.org/a.txt", {}, "an address"),
        ("", {}, "name of the input is empty"),
        ("nothing", {}, "no text file"),
        ("blank", {}, "a.txt holds no words"),
        ([], {}, "corpus is empty"),
        (iter([]), {}, "read only once"),
        (["a.txt", "notes.md"], {}, "looks like a file name"),
        (["gone.txt", "lost.csv"], {}, "looks like a file name"),
        ([["the cat sat", "a dog ran far"]], {}, "looks like a sentence"),
        ([["cats sit"], ["dogs run"]], {}, "looks like a sentence"),
        ([("the cat sat on it", "pos"), ("a dog ran far away", "neg")], {}, "like a sentence"),
        (["table/", "*.md"], {}, "looks like a file name"),
        ([[["oil", "gas"]]], {}, "one flat list"),
        ([[1, 2]], {}, "must be strings"),
        (["oil", ["gas"]], {}, "all strings or all lists"),
        ([["oil"], "gas"], {}, "all strings or all lists"),
        (["oil", Path("a.txt")], {}, "all strings or all lists"),
        ([1, 2], {}, "all strings or all lists"),
        ([b"oil"], {}, "Decode it"),
        ({"id": "oil"}, {}, r"values\(\)"),
        (None, {}, "A source is"),
        ("a.txt", {"column": "text"}, "read as plain text"),
        ("table", {"unit": "line"}, "a row is a document"),
        (["oil"], {"unit": "line"}, "does not apply"),
        ([["oil"]], {"sentences": True}, "used as they are"),
        ("a.txt", {"unit": "page"}, "unit must be one of"),
        ("a.txt", {"format": "xml"}, "format must be one of"),
        ("a.txt", {"format": "parquet"}, "in another format"),
        ("a.txt", {"encoding": "ansi?"}, "no encoding"),
        ("a.txt", {"token_pattern": "("}, "not a valid pattern"),
        ("a.txt", {"tokenizer": str.lower}, "must return a list"),
        ("a.txt", {"dedupe": "no"}, "True or False"),
        ("a.txt", {"colum": "text"}, "Did you mean 'column'"),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str) else "",
)
def test_a_mistake_is_named(source, options, message):
    with pytest.raises(WordkinError, match=message):
        wordkin.count(source, **options)


def test_shapes_that_only_look_mistaken_can_be_read():
    assert wordkin.read([["ice tea", "fig"], ["rye bread", "ice tea"]]).n_tokens == 4
    assert wordkin.read([["the cat sat"]], format="tokens").tokens(0) == ["the cat sat"]
    assert wordkin.read(["a.txt"], format="text").tokens(0) == ["a", "txt"]
    assert wordkin.read(["table", "nothing"]).tokens(0) == ["table"]


def test_the_lines_of_an_open_table_are_not_taken_for_documents():
    with Path("table/a.csv").open() as file, pytest.raises(WordkinError, match="Give its name"):
        wordkin.read(file)


def test_a_corpus_can_be_filtered_but_not_read_again():
    corpus = wordkin.read(["oil gas", "oil gas"])
    assert wordkin.read(corpus) is corpus
    assert wordkin.count(corpus, dedupe=True)["oil", "gas"] == 1
    with pytest.raises(WordkinError, match="keep_case cannot change a corpus"):
        wordkin.count(corpus, keep_case=True)


def options_given(*arguments):
    app = Typer()

    @app.command()
    @with_reading_options
    def command(inputs: Inputs, reading: dict[str, Any], window: int = 5):
        return reading

    return app(["a.txt", *arguments], standalone_mode=False)


def test_a_command_gets_just_the_options_that_were_given():
    assert options_given("--window", "2") == {}
    valued = "--column --unit --encoding --input-format --tokenizer --token-pattern --where --where"
    arguments = [word for flag in valued.split() for word in (flag, "x")]
    given = options_given(*arguments, "--no-header", "--keep-case", "--sentences", "--dedupe")
    assert given.keys() == READING_OPTIONS.keys()
    assert (given["header"], given["dedupe"], given["where"]) == (False, True, ["x", "x"])


def test_standard_input_can_stand_among_files(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("Café".encode()), "ascii"))
    corpus = wordkin.read(source_of(["a.txt", "-", "*.md"]))
    assert list(corpus.texts()) == ["oil and gas", "Café", "coal"]


@pytest.mark.parametrize("inputs", [["a.txt"], ["."], ["table", "*.txt"]])
def test_an_output_may_not_be_an_input(inputs):
    Path("link").symlink_to("a.txt")
    for name in ("a.txt", "link"):
        with pytest.raises(WordkinError, match="also an input"):
            checked_output(Path(name), inputs)
    assert checked_output(Path("new.wk"), inputs) == Path("new.wk")
