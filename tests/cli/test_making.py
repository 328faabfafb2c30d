import json
import signal
import subprocess
import sys

import pytest

import wordkin
from samples import assert_same_counts, zipf_documents


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_text("\n".join(zipf_documents(6000, words=200)))
    return path


@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
def test_train_saves_what_the_library_gives_and_sums_up(cli, corpus, tmp_path):
    status, out, err = cli("train", corpus, "-o", tmp_path / "v.wk", "--dim", 8, "--window", 3)
    assert (status, out) == (0, "")
    for fact in ("documents", "100", "tokens", "6000", "vocabulary", "window=3", "time"):
        assert fact in err
    expected = wordkin.train(corpus, dim=8, window=3)
    assert (wordkin.load(tmp_path / "v.wk").matrix == expected.matrix).all()


def test_count_takes_every_option_of_the_library(cli, corpus, tmp_path):
    (tmp_path / "stop.txt").write_text("\ufeffW0\r\nw1\r\n")
    flags = (
        "--window document --min-count 2 --weighting harmonic --side left --order alphabetical "
        "--gaps close --markers --no-diagonal --cap-markers --max-words 50 --threads 1 --json"
    )
    output, stop = tmp_path / "c.wk", tmp_path / "stop.txt"
    status, out, _ = cli("count", corpus, "-o", output, "--stop-words", stop, *flags.split())
    assert (status, json.loads(out)["vocabulary"]) == (0, 52)
    expected = wordkin.count(
        corpus, window=None, min_count=2, weighting="harmonic", side="left", order="alphabetical",
        gaps="close", markers=True, diagonal=False, cap_markers=True, max_words=50,
        stop_words=["W0", "w1"],
    )  # fmt: skip
    assert "w0" not in expected
    assert_same_counts(wordkin.load(output), expected)


def test_count_writes_for_other_tools(cli, corpus, tmp_path):
    from scipy.io import mmread

    assert cli("count", corpus, "-o", tmp_path / "c.mtx").status == 0
    assert (mmread(tmp_path / "c.mtx").toarray() == wordkin.count(corpus).matrix.toarray()).all()


def test_merge_adds_saved_counts(cli, corpus, tmp_path):
    wordkin.count(corpus).save(part := tmp_path / "part.wk")
    assert cli("merge", part, part, "-o", tmp_path / "sum.wk", "--min-count", 9).status == 0
    twice = corpus.read_text().splitlines() * 2
    assert_same_counts(wordkin.load(tmp_path / "sum.wk"), wordkin.count(twice, min_count=9))


@pytest.mark.parametrize(
    ("text", "args", "message"),
    [
        (None, [], "in.txt"),
        ("", [], "empty"),
        ("one\nword\neach\n", ["--min-count", 1], "no pairs"),
        ("a b c", ["--min-count", 5], "min_count=5 removes every word"),
        ("a b c d", ["--dim", 5], "dim=5"),
        ("a b c", ["--window", 0], "window must be"),
        ("a b c", ["--window", "wide"], "--window must be"),
        ("a b c", ["--memory", "10MB"], "--memory 300MB"),
    ],
)
def test_bad_input_gives_one_message_and_no_file(cli, tmp_path, text, args, message):
    if text is not None:
        (tmp_path / "in.txt").write_text(text)
    status, out, err = cli("train", tmp_path / "in.txt", "-o", tmp_path / "out.wk", *args)
    assert (status, out) == (2, "")
    assert message in err
    assert err.count("\n") == 1
    assert {path.name for path in tmp_path.iterdir()} <= {"in.txt"}


@pytest.mark.parametrize("command", ["train", "count"])
def test_an_output_never_replaces_an_input(cli, corpus, command):
    before = corpus.read_bytes()
    status, _, err = cli(command, corpus.parent, "-o", corpus)
    assert (status, corpus.read_bytes()) == (2, before)
    assert "also an input" in err


def as_in_a_terminal():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(tmp_path, stop):
    command = [sys.executable, "-m", "wordkin", "train", "-", "-o", tmp_path / "v.wk"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, preexec_fn=as_in_a_terminal, **pipes) as process:
        process.stdin.write(b"some words here\n" * 100_000)  # returns once it is reading
        process.send_signal(stop)
        process.stdin.close()
        assert process.wait(timeout=60) == 130
        assert process.stderr.read().strip() == b"Stopped."
    assert not list(tmp_path.iterdir())


def test_the_demo_finds_neighbours_that_make_sense(cli, tmp_path):
    status, out, err = cli("demo", "-o", tmp_path / "demo.html")
    rows = {line.split()[0]: line for line in out.splitlines() if line.strip()}
    assert status == 0
    assert "month" in rows["year"]
    assert "tuple" in rows["list"]
    assert "wordkin train" in err
    assert (tmp_path / "demo.html").stat().st_size > 1e6
