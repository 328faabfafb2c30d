"""The same documents give the same corpus, whatever holds them and however it is cut."""

import bz2
import csv
import gzip
import io
import json
import lzma
import multiprocessing
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordkin
from wordkin.text.sources import SourceOptions, plan
from wordkin.text.sources.streams import zstd
from wordkin.text.tokenizer import Tokenizer

PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}
WORDS = [
    "oil",
    "Gas",
    "café",
    "don’t",
    "किताब",
    "石油",
    "nan",
    "007",
    '"so"',
    "a,b",
    "x;y",
    "'",
    "\\",
]
SPACES = [" ", " ", " ", "  ", "\u00a0", "\u2028", "\x85"]

pieces = st.tuples(st.sampled_from(SPACES), st.sampled_from(WORDS)).map("".join)
documents = st.lists(st.lists(pieces, max_size=25).map(lambda p: "a b" + "".join(p)), min_size=1)


def delimited(texts, **dialect):
    file = io.StringIO(newline="")
    csv.writer(file, **dialect).writerows([("id", "text"), *enumerate(texts)])
    return file.getvalue()


def jsonl(texts, **style):
    return "\n".join(json.dumps({"id": n, "text": t}, **style) for n, t in enumerate(texts))


def frame(texts):
    return pd.DataFrame({"id": range(len(texts)), "text": texts})


def saved(method, path, **options):
    method(path, **options)
    return path


def containers(texts, write):
    """Each as a source and the options that it needs."""
    lines = "\n".join(texts).encode()
    yield write("lf.txt", lines), {"unit": "line"}
    yield write("crlf.txt", "\ufeff\r\n" + "\r\n \r\n".join(texts) + "\r\n"), {}
    yield write("cr.txt", "\r".join(texts)), {"unit": "line"}
    wrapped = "\n\n\n".join(text.replace(" ", " \n", 1) for text in texts)
    yield write("wrapped.txt", wrapped), {"unit": "paragraph"}
    yield write("wide.txt", lines.decode().encode("utf-16")), {"unit": "line", "encoding": "utf-16"}
    for suffix, pack in PACKERS.items():
        yield write(f"two.txt.{suffix}", pack(lines[:7]) + pack(lines[7:])), {"unit": "line"}
    yield io.BytesIO(gzip.compress(lines)), {"unit": "line"}
    yield [write(f"many/{n}.txt", text) for n, text in enumerate(texts)], {"unit": "file"}
    yield write("plain.csv", delimited(texts)), {}
    yield write("semi.csv", delimited(texts, delimiter=";", quoting=csv.QUOTE_ALL)), {}
    yield write("cr.csv", delimited(texts, lineterminator="\r")), {}
    yield write("broken.csv", delimited([text.replace(" ", "\n") for text in texts])), {}
    yield write("quoted.tsv", delimited(texts, delimiter="\t")), {}
    yield write("packed.csv.gz", gzip.compress(delimited(texts).encode())), {}
    yield write("escaped.jsonl", jsonl(texts)), {}
    yield write("raw.jsonl", jsonl(texts, ensure_ascii=False)), {}
    yield write("list.json", json.dumps([{"text": text} for text in texts], indent=1)), {}
    yield saved(frame(texts).to_parquet, write("a.parquet", ""), row_group_size=3), {}
    yield saved(frame(texts).to_excel, write("a.xlsx", ""), index=False), {}
    yield frame(texts), {}
    yield frame(texts)["text"], {}
    yield pl.DataFrame({"text": texts}), {}
    yield pl.Series(texts), {}
    yield pa.table({"text": pa.array(texts).dictionary_encode()}), {}
    yield pa.array(texts), {}
    yield np.array(texts), {}
    yield (text for text in texts), {}
    yield ({"text": text} for text in texts), {}
    yield map(Tokenizer(), texts), {}


@settings(max_examples=10)
@given(documents, st.sampled_from([5, 24, 100, 4 << 20]))
def test_every_container_gives_the_same_corpus(write, batches_of, texts, size):
    expected = [Tokenizer()(text) for text in texts]
    counts = wordkin.count(expected)
    batches_of(size)
    for source, options in containers(texts, write):
        corpus = wordkin.read(source, threads=1, **options)
        assert [corpus.tokens(n) for n in range(len(corpus))] == expected, source
        assert [Tokenizer()(text) for text in corpus.texts()] == expected, source
        assert [corpus.text(n) for n in range(len(corpus))] == list(corpus.texts()), source
        assert len(corpus.metadata) == len(texts), source
    for source, options in containers(texts, write):
        found = wordkin.count(source, threads=1, **options)
        assert list(found.words) == list(counts.words), source
        assert (found.matrix != counts.matrix).nnz == 0, source


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("name", ["cut.txt", "cut.csv", "cut.jsonl"])
def test_a_cut_archive_is_an_error(write, suffix, name):
    rng = random.Random(0)
    texts = [f"word {rng.random()}" for _ in range(3000)]
    packed = PACKERS[suffix]((jsonl if name.endswith("l") else delimited)(texts).encode())
    for length in (0, 1, 12, len(packed) // 2, len(packed) - 1):
        with pytest.raises(wordkin.WordkinError, match=f"{name}.{suffix} is cut short"):
            wordkin.read(write(f"{name}.{suffix}", packed[:length]))


@pytest.mark.parametrize("name", ["cut.parquet", "cut.xlsx"])
def test_a_cut_binary_table_is_an_error(write, name):
    path, table = write(name, ""), frame(["oil and gas"] * 50)
    table.to_parquet(path) if name.endswith("t") else table.to_excel(path)
    with pytest.raises(wordkin.WordkinError, match=f"{name} is cut short"):
        wordkin.read(write(name, path.read_bytes()[:-40]))


def test_parts_are_small_and_can_be_read_elsewhere(write, batches_of, tmp_path, monkeypatch):
    batches_of(1000)
    text = "one long line of words " * 2000
    write("long.txt", text)
    monkeypatch.chdir(tmp_path)
    packed = [pickle.dumps(part) for part in plan("long.txt", SourceOptions()).parts]
    monkeypatch.chdir(tmp_path.parent)
    assert len(packed) > 3
    assert max(map(len, packed)) < 2000
    batches = [list(pickle.loads(part).batches()) for part in reversed(packed)][::-1]
    batches = [batch for some in batches for batch in some]
    assert b"".join(batch.data.tobytes() for batch in batches) == text.encode()
    assert [batch.continued for batch in batches] == [False] + [True] * (len(batches) - 1)
    assert max(len(batch.data) for batch in batches) <= 2000


def summed(path):
    corpus = wordkin.read(path)
    return corpus.n_tokens, corpus.text(1)


def check_in_child(corpus, path, expected):
    assert (corpus.n_tokens, corpus.text(1)) == summed(path) == expected


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forked_children_read_rightly(write, monkeypatch):
    monkeypatch.setattr("wordkin.text.originals._SPOOL_IN_MEMORY", 0)
    paths = [write(f"{n}.csv", delimited([f"oil gas {n}"] * 100 * n)) for n in range(1, 7)]
    expected = [(300 * n, f"oil gas {n}") for n in range(1, 7)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(summed, paths)) == expected
    arguments = wordkin.read(paths[0]), paths[0], expected[0]
    child = multiprocessing.get_context("fork").Process(target=check_in_child, args=arguments)
    child.start()
    child.join(60)
    assert child.exitcode == 0
