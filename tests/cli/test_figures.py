import pandas as pd
import pytest

import wordkin
from samples import zipf_documents
from wordkin import plot


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    table = pd.DataFrame({"text": zipf_documents(60_000, words=200, length=30)})
    table.assign(year=1990 + table.index % 20).to_csv(folder / "t.csv", index=False)
    wordkin.train(folder / "t.csv", 20).save(folder / "vectors.wk")
    wordkin.count(folder / "t.csv", window=2).save(folder / "counts.wk")
    return folder


@pytest.fixture(autouse=True)
def _in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("vectors.wk w41 w42 -n 2", "principal components"),
        ("vectors.wk w41 --method tsne", "t-SNE"),
        ("counts.wk", "within 2 words"),
        ("t.csv w41 w42 --kind heat --window 3 --measure ppmi --where year=1990", "PPMI"),
        ("t.csv w41 --kind neighbours --resamples 5 -n 4", "stays in the top 4"),
        ("t.csv w41 --by year --period 10", "2000–2009"),
    ],
)
def test_every_kind_of_plot(cli, tmp_path, line, shown):
    status, out, err = cli("plot", *line.split(), "-o", tmp_path / "p.svg")
    assert (status, out) == (0, ""), err
    assert shown in (tmp_path / "p.svg").read_text("utf-8")


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_the_command_draws_what_the_function_does(cli, tmp_path, suffix, start):
    one, other = tmp_path / f"one.{suffix}", tmp_path / f"other.{suffix}"
    assert cli("plot", "vectors.wk", "w41", "w42", "w43", "-o", one).status == 0
    plot.save_picture(plot.word_map(wordkin.load("vectors.wk"), ["w41", "w42", "w43"]), other)
    assert one.read_bytes() == other.read_bytes()
    assert one.read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("plot vectors.wk w41 -o p.jpg", ".png, .svg or .pdf"),
        ("plot vectors.wk w41 zebra -o p.png", "'zebra' is not in the vocabulary"),
        ("plot vectors.wk w41 --measure ppmi -o p.png", "--measure is for --kind heat"),
        ("plot vectors.wk w41 --where year=1990 -o p.png", "where applies to text"),
        ("plot counts.wk --window 3 -o p.png", "window applies to text"),
        ("plot vectors.wk --kind heat -o p.png", "takes Counts"),
        ("plot counts.wk --kind map -o p.png", "holds counts"),
        ("plot t.csv w41 -o p.png", "wordkin train"),
        ("plot vectors.wk w41 --by year -o p.png", "needs the text itself"),
        ("plot t.csv w41 w42 --kind neighbours -o p.png", "one word; got 2"),
        ("plot t.csv w41 --kind change -o p.png", "--by"),
        ("report t.csv -o t.csv", "also an input"),
        ("report t.csv --vectors vectors.wk -o vectors.wk", "also an input"),
        ("report t.csv --by decade -o r.html", "no column 'decade'"),
    ],
)
def test_a_mistake_gives_one_message_and_no_file(cli, folder, line, message):
    before = {path: path.stat().st_mtime_ns for path in folder.iterdir()}
    status, _, err = cli(*line.split())
    assert status == 2
    assert message in err
    assert {path: path.stat().st_mtime_ns for path in folder.iterdir()} == before


def test_the_report_command_writes_what_the_function_does(cli, tmp_path):
    line = "t.csv --vectors vectors.wk --by year --bins 2 --block document --where year>1991"
    line += " -w w150 --title Notes --label year --lines 2 --max-words 50 --seed 3"
    status, out, err = cli("report", *line.split(), "-o", tmp_path / "one.html")
    assert (status, out) == (0, "")
    assert "quotes the corpus" in err
    options = {"by": "year", "bins": 2, "block": "document", "where": "year>1991", "seed": 3}
    options |= {"words": "w150", "title": "Notes", "label": "year", "lines": 2, "max_words": 50}
    other = wordkin.write_report("t.csv", tmp_path / "other.html", vectors="vectors.wk", **options)
    assert (tmp_path / "one.html").read_bytes() == other.read_bytes()
