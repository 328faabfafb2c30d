import copy
import gzip
import os
import random
import textwrap
import threading
from pydoc_data.topics import topics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin import WordkinError, WordkinWarning
from wordkin.text.sources import marks

PARAGRAPHS = [
    " ".join(paragraph.split())
    for paragraph in (topics["execmodel"] + topics["objects"]).split("\n\n")
    if len(paragraph) > 200 and not paragraph.startswith(" ")
]
SENTENCES = [s + "." for paragraph in PARAGRAPHS for s in paragraph.rstrip(".").split(". ")]


def wrapped(width, paragraphs=PARAGRAPHS):
    return "\n\n".join(textwrap.fill(text, width, break_on_hyphens=False) for text in paragraphs)


def random_lines(words_in_a_line):
    rng = random.Random(0)
    return [
        " ".join(f"w{rng.randrange(100, 999)}" for _ in range(words_in_a_line)) for _ in "x" * 99
    ]


@pytest.mark.parametrize("width", [40, 72, 120])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_wrapped_prose_is_read_by_paragraphs(write, width, ending):
    corpus = wordkin.read(write("book.txt", wrapped(width).replace("\n", ending)))
    assert corpus.summary()["unit"] == "paragraph"
    assert [" ".join(text.split()) for text in corpus.texts()] == PARAGRAPHS


@pytest.mark.parametrize(
    "lines",
    [
        PARAGRAPHS,
        SENTENCES,
        [
            line
            for n, sentence in enumerate(SENTENCES)
            for line in [sentence, ""][: 1 + (n % 4 == 0)]
        ],
        [sentence.lower().strip(".") for sentence in SENTENCES],
        random_lines(12),
        [*random_lines(12), "", *random_lines(12)],
        ["a b", "c d", "", "e f", "g h"],
    ],
)
def test_other_text_is_read_by_lines(write, lines):
    corpus = wordkin.read(write("lines.txt", "\n".join(lines)))
    assert corpus.summary()["unit"] == "line"
    assert list(corpus.texts()) == list(filter(None, lines))


@pytest.mark.parametrize(("unit", "expected"), [("line", 0), ("paragraph", 1), ("file", 1)])
def test_windows_stay_within_the_unit_and_the_file(write, either_size, unit, expected):
    paths = [write("one.txt", "a b\nc d\n\ne f"), write("two.txt", "g h")]
    counts = wordkin.count(paths, unit=unit)
    assert (counts["b", "c"], counts["d", "e"], counts["f", "g"]) == (expected, unit == "file", 0)


def test_a_tokenizer_sees_whole_documents_without_their_line_ends(write, either_size):
    texts = ["oil and gas " * 9 + "rose", "coal fell"]
    corpus = wordkin.read(
        write("a.txt", "\r\n\r\n".join([*texts, ""])), tokenizer=lambda text: [text]
    )
    assert list(corpus.words) == texts


def test_the_end_of_a_long_line_is_counted(write, batches_of):
    batches_of(1000)
    path = write("long.txt", "filler " * 10_000 + "tail end " * 50)
    assert wordkin.count(path, window=1)["tail", "end"] == 99


def test_each_file_of_a_folder_has_its_own_unit_and_name(write, either_size, tmp_path):
    write("b/book.txt", wrapped(70, PARAGRAPHS[:3]))
    write("a.txt", "one line\nanother line")
    write("empty.txt", " \n")
    corpus = wordkin.read(tmp_path)
    assert corpus.metadata["file"].tolist() == ["a.txt"] * 2 + ["b/book.txt"] * 3
    assert corpus.summary()["unit"] == "line, paragraph"
    assert len(corpus.inputs) == 3


def test_hidden_and_binary_files_are_skipped_and_reported(write, tmp_path):
    skipped = [
        write(".DS_Store", "hidden words"),
        write(".git/config", "hidden words").parent,
        write("cover.jpg", b"\xff\xd8\xff\xe0"),
        write("model", b"ab\0\0cd"),
        write("paper", b"%PDF-1.4 words"),
    ]
    write("notes", "oil gas")
    (tmp_path / "loop").symlink_to(tmp_path)
    with pytest.warns(WordkinWarning, match="cover.jpg"):
        corpus = wordkin.read(tmp_path)
    assert list(corpus.texts()) == ["oil gas"]
    assert corpus.summary()["skipped_files"] == list(map(str, skipped))
    with pytest.raises(WordkinError, match="model is not text"):
        wordkin.read(tmp_path / "model")


def test_globs_and_names_that_look_like_them(write, tmp_path):
    first = write("a[1].txt", "oil")
    write("deep/er/b.txt", "gas")
    write("c.md", "coal")
    assert list(wordkin.read(str(first)).words) == ["oil"]
    assert list(wordkin.read([first, tmp_path / "**/*.txt"]).texts()) == ["oil", "gas"]
    with pytest.raises(WordkinError, match="no file that matches"):
        wordkin.read(tmp_path / "*.csv")


@given(st.lists(st.sampled_from([0, 9, 10, 11, 13, 0x8A, 0x8D, 255])).map(bytes))
def test_line_ends_are_found_eight_bytes_at_a_time(monkeypatch, data):
    monkeypatch.setattr(marks, "_KERNEL_FROM", 0)
    found = marks.places_of(np.frombuffer(data, np.uint8), 10, 13)
    assert found.tolist() == [place for place, byte in enumerate(data) if byte in (10, 13)]


def test_a_pipe_is_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_text, args=["oil gas\ncoal"], daemon=True)
    writer.start()
    assert list(wordkin.read(pipe).texts()) == ["oil gas", "coal"]


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz", "a.csv", "a.jsonl"])
def test_undecodable_bytes_name_the_file_the_place_and_the_option(write, either_size, name):
    line = '{"text": "%s"}\n' if name.endswith("l") else "%s\n"
    data = "".join(line % text for text in ["text", *["oil"] * 99, "un café"]).encode("cp1252")
    path = write(name, gzip.compress(data) if name.endswith("gz") else data)
    with pytest.raises(WordkinError, match=f"{name} .* byte {data.index(0xE9):,}\\b.*encoding="):
        wordkin.read(path)
    assert "café" in wordkin.read(path, encoding="cp1252").words


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl"])
def test_utf16_is_neither_skipped_nor_misread(write, tmp_path, encoding, name):
    write(name, '{"text": "oil"}\n"gas"'.encode(encoding))
    with pytest.raises(WordkinError, match='encoding="utf-16"'):
        wordkin.read(tmp_path)


def test_bytes_outside_the_given_encoding_are_placed(write, either_size):
    with pytest.raises(WordkinError, match="not ASCII at byte 100,"):
        wordkin.read(write("a.txt", b"oil\n" * 25 + b"\xe9"), encoding="ascii")


def test_text_comes_back_from_the_file_until_that_changes(write, batches_of):
    batches_of(16)
    path = write("a.txt", "Oil, and Gas.\n  Coal!\n" * 5)
    corpus = wordkin.read(path)
    assert corpus.text(-1) == "Coal!"
    path.write_text("something else")
    with pytest.raises(WordkinError, match="has changed"):
        corpus.text(0)
    path.unlink()
    with pytest.raises(WordkinError, match="can no longer be read"):
        corpus.text(0)


def test_text_comes_back_from_both_halves_of_the_spool(batches_of, monkeypatch):
    batches_of(300)
    monkeypatch.setattr("wordkin.text.originals._SPOOL_IN_MEMORY", 1000)
    corpus = wordkin.read(iter(PARAGRAPHS))
    assert list(corpus.texts()) == list(copy.deepcopy(corpus).texts()) == PARAGRAPHS
