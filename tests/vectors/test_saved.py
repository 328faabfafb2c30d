import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.linalg import svds

import wordkin
from wordkin import Vectors, WordkinError, load
from wordkin.runtime.archive import read_archive, write_archive
from wordkin.text.tokenizer import Tokenizer

SAVED = Path(__file__).parent / "saved"

any_text = st.text(st.characters() | st.sampled_from("\ud800\udc00\0\n "))


@given(st.lists(any_text, min_size=1, unique=True), st.lists(any_text), st.text())
def test_save_then_load_is_the_identity(tmp_path, words, unusable, note):
    before = Vectors(
        words,
        np.random.default_rng(0).normal(size=(len(words), 3)),
        frequencies=np.arange(len(words)) + 2**40,
        tokenizer=Tokenizer("pattern", True, r"\w+"),
        unusable=unusable,
        facts={"note": note, "tokens": np.int64(7)},
    )
    before.save(tmp_path / "a.wk")
    after = load(tmp_path / "a.wk")
    for name in ("words", "tokenizer", "unusable", "facts"):
        assert getattr(after, name) == getattr(before, name)
    assert after.matrix.tobytes() == before.matrix.tobytes()
    assert after.frequencies.tolist() == before.frequencies.tolist()


def test_column_major_vectors_are_not_scrambled(tmp_path):
    u = svds(np.random.default_rng(0).normal(size=(3, 8)), k=2)[0][:, ::-1].astype(np.float32)
    for matrix in (u, np.arange(6, dtype=np.float32).reshape(2, 3).T):
        Vectors(["a", "b", "c"], matrix).save(tmp_path / "a.wk")
        assert np.array_equal(load(tmp_path / "a.wk").matrix, matrix)


def test_format_1_still_loads():
    vectors, counts = load(SAVED / "vectors-1.wk"), load(SAVED / "counts-1.wk")
    assert vectors.words == ["oil", "ice tea", "茶"]
    assert vectors.matrix.tolist() == [[3, 4], [0, -1], [0.5, 0.25]]
    assert (vectors.frequencies.tolist(), vectors.unusable) == ([5, 3, 2], ["hermit"])
    assert vectors.similarity("OIL", "ice tea") == pytest.approx(-0.8)
    assert vectors.facts == {"tokens": 11}
    assert list(counts.words) == ["oil", "crude", "茶"]
    assert counts.matrix.toarray().tolist() == [[0, 2, 1], [2, 0, 0], [1, 0, 0]]
    assert counts["Crude", "oil"] == 2


@pytest.mark.parametrize(
    ("name", "array"),
    [
        ("matrix", np.ones((2, 2), np.float32)),
        ("matrix", np.full((3, 2), np.nan, np.float32)),
        ("matrix", None),
        ("words.offsets", np.array([0, 5, 3, 11])),
        ("words.offsets", np.array([0, 3, 5, 7])),
        ("words.offsets", np.array([0.0, 3, 10, 11])),
        ("words.text", np.full(13, 255, np.uint8)),
        ("frequencies", np.array([1])),
    ],
)
def test_a_whole_file_whose_parts_disagree_is_refused(tmp_path, name, array):
    good = read_archive(SAVED / "vectors-1.wk")
    arrays = {n: a for n, a in (good.arrays | {name: array}).items() if a is not None}
    write_archive(tmp_path / "a.wk", "vectors", good.record, arrays)
    with pytest.raises(WordkinError, match=r"a\.wk is inconsistent"):
        load(tmp_path / "a.wk")


def test_what_cannot_be_loaded_is_named(tmp_path):
    write_archive(tmp_path / "other.wk", "recipes", {}, {})
    for path, message in [("none", "Cannot read"), (".", "Cannot read"), ("other.wk", "recipes")]:
        with pytest.raises(WordkinError, match=message):
            load(tmp_path / path)


def test_help_load_and_similar_import_nothing_heavy(tmp_path):
    vectors = wordkin.load(SAVED / "vectors-1.wk")
    names = [str(SAVED / "vectors-1.wk"), str(tmp_path / "a.txt.gz"), str(tmp_path / "a.bin")]
    for name in names[1:]:
        vectors.export(name, spaces="_")
    script = """if True:
        import json, sys, wordkin
        from wordkin.cli.app import main
        for args in [["--help"], *(["similar", name, "oil"] for name in sys.argv[1:])]:
            try:
                main(args)
            except SystemExit as end:
                assert not end.code
        wordkin.load(sys.argv[1]).most_similar("oil")
        print(json.dumps(sorted({"numba", "scipy", "pandas"} & set(sys.modules))))
    """
    done = subprocess.run([sys.executable, "-c", script, *names], capture_output=True, check=True)
    assert json.loads(done.stdout.splitlines()[-1]) == []
