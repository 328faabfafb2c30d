import json
import re
import subprocess
import sys

import numpy as np
import pytest

import wordkin
from wordkin import WordkinError
from wordkin.report import page


def embedded(path, name="entries"):
    return json.loads(re.search(f'id="{name}">(.*?)</script>', path.read_text("utf-8"))[1])


def entries_of(path):
    return {entry["word"]: entry for entry in embedded(path)}


@pytest.fixture
def write(corpus, vectors, tmp_path):
    def run(**options):
        return wordkin.write_report(corpus, tmp_path / "r.html", **{"vectors": vectors} | options)

    return run


def test_the_page_says_what_the_functions_say(report, corpus, vectors):
    entries = entries_of(report)
    assert set(entries) == set(corpus.words)
    for word in [*corpus.words[::15], "café", "<b>bold</b>"]:
        entry = entries[word]
        assert entry["count"] == corpus.frequencies[corpus.index[word]]
        table = wordkin.collocates(corpus, word, topn=12)[["word", "count", "logdice"]]
        assert entry["collocates"] == table.round(2).to_numpy().tolist()
        nearest = vectors.most_similar(word, topn=12) if word in vectors else []
        cosines = [cosine for _, cosine in entry["neighbours"]]
        assert cosines == pytest.approx([cosine for _, cosine in nearest], abs=1e-3)
        for other, cosine in entry["neighbours"]:
            assert vectors.similarity(word, other) == pytest.approx(cosine, abs=1e-3)


def test_lines_are_true_quotations_from_different_documents(report, corpus):
    for word, entry in entries_of(report).items():
        assert len({line[3] for line in entry["lines"]}) == 5
        for left, found, right, document, year in entry["lines"]:
            assert found == word
            assert left + found + right in corpus.text(document)
            assert year == corpus.metadata["year"][document]


def test_lines_come_from_all_over_the_corpus(report, corpus):
    documents = [line[3] for entry in embedded(report) for line in entry["lines"]]
    assert np.histogram(documents, 4, (0, len(corpus)))[0].min() > len(documents) / 6


def test_a_changed_word_has_its_test_and_lines_that_show_it(report, corpus):
    table = wordkin.change(corpus, "year", block="document").set_index("word")
    entries = entries_of(report)
    changed = {word for word, entry in entries.items() if "evidence" in entry}
    assert {"w45", "w46"} <= changed == set(table.index[table["q"] <= 0.05])
    change, evidence = entries["w45"]["change"], entries["w45"]["evidence"]
    assert change["q"] == pytest.approx(table["q"]["w45"], rel=0.01)
    for lines, group, contexts in zip(
        evidence, ["before", "after"], ["lost", "gained"], strict=True
    ):
        assert len(lines) == 3
        for left, _, right, _, year in lines:
            assert year == change[group]
            assert set(change[contexts]) & {*left.split()[-5:], *right.split()[:5]}
    assert "gained" not in entries["w0"]["change"]


def test_nothing_significant_is_an_answer(write, corpus):
    groups = iter(np.random.default_rng(1).integers(2, size=len(corpus)).tolist())
    assert "Nothing significant" in write(by=groups, block="document").read_text("utf-8")


def test_metadata_and_folders_stay_out_unless_asked_for(report, write, tmp_path):
    assert b"ann@example.org" not in report.read_bytes()
    assert entries_of(write(label="EMAIL"))["w1"]["lines"][0][4] == "ann@example.org"
    source = tmp_path / "private" / "notes.txt"
    source.parent.mkdir()
    source.write_text("the cat sat on the mat\nthe dog sat on the log\n")
    with pytest.warns(wordkin.WordkinWarning, match="too little text"):
        written = wordkin.write_report(source, tmp_path / "small.html")
    assert "<bdi>notes.txt</bdi>" in written.read_text("utf-8")
    assert "too little text" in written.read_text("utf-8")
    assert tmp_path.name not in written.read_text("utf-8")
    assert len(entries_of(written)["sat"]["lines"]) == 2


def test_without_lines_nothing_is_quoted(write):
    text = write(lines=0, by="year", block="document").read_text("utf-8")
    assert "quotes no lines" in text
    assert not re.search(r"w\d+ w\d+", text)


def test_the_page_keeps_to_its_limit_and_says_what_it_dropped(write, monkeypatch):
    whole = write()
    limit, words = whole.stat().st_size - 100_000, len(embedded(whole))
    monkeypatch.setattr(page, "MOST_BYTES", limit)
    cut = write(words="café")
    kept = list(entries_of(cut))
    assert limit - 5000 < cut.stat().st_size <= limit
    assert kept[:2] == ["café", "w0"]
    assert f"{words - len(kept)} of them were dropped" in cut.read_text("utf-8")


def test_enormous_words_do_not_fill_the_page(tmp_path):
    giants = [letter * 50_000 for letter in "xyz"]
    vectors = wordkin.Vectors(["aa", "bb", *giants], np.random.default_rng(0).random((5, 3)))
    source = [f"aa {' '.join(giants)} bb"] * 5
    entries = embedded(wordkin.write_report(source, tmp_path / "r.html", vectors=vectors))
    assert [entry["word"] for entry in entries] == ["aa", "bb"]
    assert len(json.dumps(entries)) < 10_000


def test_the_same_seed_gives_the_same_bytes_at_any_thread_count(write):
    one = write(threads=1).read_bytes()
    assert write(threads=3).read_bytes() == one
    assert entries_of(write(seed=1))["w9"]["lines"] != entries_of(write())["w9"]["lines"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "yaer"}, "no column 'yaer'"),
        ({"period": 10}, "Give by as well"),
        ({"words": ["cafe"]}, "Did you mean 'café'"),
        ({"label": "name"}, "no column 'name'"),
        ({"lines": -1}, "lines must be"),
        ({"vectors": wordkin.Vectors(["x", "y"], np.eye(2))}, "Fewer than two"),
    ],
)
def test_bad_input_writes_nothing(write, tmp_path, options, message):
    with pytest.raises(WordkinError, match=message):
        write(**options)
    assert not list(tmp_path.iterdir())


def test_no_input_is_overwritten(tmp_path, vectors):
    text, saved = tmp_path / "a.txt", tmp_path / "a.wk"
    text.write_text("w1 w2 w3\n")
    vectors.save(saved)
    for output in (text, saved):
        before = output.read_bytes()
        with pytest.raises(WordkinError, match="also an input"):
            wordkin.write_report(text, output, vectors=saved)
        assert output.read_bytes() == before


def test_a_report_needs_no_extra(tmp_path):
    code = (
        "import sys; sys.modules.update(matplotlib=None, textalloc=None, sklearn=None);"
        "import wordkin; v = wordkin.Vectors(['aa', 'bb'], [[1, 0], [1, 1]]);"
        "wordkin.write_report(['aa bb'], sys.argv[1], vectors=v)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "r.html"], check=True)
    assert list(entries_of(tmp_path / "r.html")) == ["aa", "bb"]
