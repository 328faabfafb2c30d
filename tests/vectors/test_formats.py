import bz2
import gzip
import lzma
import pickle
import struct
import tracemalloc
import warnings

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from wordkin import Vectors, WordkinError, WordkinWarning, load
from wordkin.vectors.formats import layout, reading, rows, writing

FORMATS = ["word2vec-text", "word2vec-binary", "glove"]
ODD_WORDS = ["2", "\xa0", "a\u2009b", "a\tb", "a\rb", "\u2028", "\x85", "", "茶", "1e5", '"']


def floats(*numbers):
    return struct.pack(f"<{len(numbers)}f", *numbers)


@pytest.fixture
def opened(tmp_path):
    def open_bytes(content, **options):
        (tmp_path / "vectors").write_bytes(content)
        return load(tmp_path / "vectors", **options)

    return open_bytes


@pytest.fixture
def vectors(monkeypatch):
    """Enough rows to cross many batches, once those are made small."""
    monkeypatch.setattr(rows, "BATCH_BYTES", 700)
    monkeypatch.setattr(reading, "MAX_LINE_BYTES", 1000)
    monkeypatch.setattr(writing, "_BATCH_NUMBERS", 200)
    words = ODD_WORDS + [f"w{n}" for n in range(200)]
    return Vectors(words, np.random.default_rng(0).normal(size=(len(words), 7)))


def assert_same(found, words, matrix):
    assert list(found.words) == list(words)
    assert found.matrix.tobytes() == np.asarray(matrix, np.float32).tobytes()


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz"])
@pytest.mark.parametrize("format", FORMATS)
def test_gensim_reads_ours_and_we_read_gensims(vectors, tmp_path, format, suffix):
    ours, theirs = tmp_path / f"ours{suffix}", tmp_path / f"theirs{suffix}"
    binary, headless = format == "word2vec-binary", format == "glove"
    vectors.export(ours, format)
    keyed = KeyedVectors.load_word2vec_format(ours, binary=binary, no_header=headless)
    assert_same(vectors, keyed.index_to_key, keyed.vectors)
    assert dict(keyed.most_similar("w1")) == pytest.approx(dict(vectors.most_similar("w1")))
    keyed.save_word2vec_format(str(theirs), binary=binary, write_header=not headless)
    assert_same(load(theirs), vectors.words, vectors.matrix)
    assert_same(load(ours, format=format, limit=150), vectors.words[:150], vectors.matrix[:150])


def test_both_binary_dialects_byte_for_byte(tmp_path):
    for newlines, end in [(True, b"\n"), (False, b"")]:
        Vectors(["a", "b"], [[1], [2]]).export(tmp_path / "a.bin", newlines=newlines)
        assert (tmp_path / "a.bin").read_bytes() == b"2 1\na %b%bb %b%b" % (
            floats(1),
            end,
            floats(2),
            end,
        )


@pytest.mark.parametrize("name", ["a.vec.gz", "a.bin.zst"])
def test_exports_repeat_at_any_thread_count_and_a_cut_one_is_refused(
    vectors, tmp_path, opened, name
):
    contents = []
    for threads in (1, 3):
        vectors.export(tmp_path / name, threads=threads)
        contents.append((tmp_path / name).read_bytes())
    assert contents[0] == contents[1]
    assert_same(opened(contents[0]), vectors.words, vectors.matrix)
    with pytest.raises(WordkinError, match="cut short"):
        opened(contents[0][:-9])


@pytest.mark.parametrize("format", FORMATS)
@given(
    words=st.lists(
        st.text(st.characters(codec="utf-8", exclude_characters=" \n\ufeff")),
        min_size=1,
        max_size=4,
        unique=True,
    ),
    data=st.data(),
)
def test_whatever_is_exported_loads_bit_for_bit(tmp_path, format, words, data):
    numbers = st.floats(width=32, allow_nan=False, allow_infinity=False)
    matrix = data.draw(
        arrays(np.float32, (len(words), data.draw(st.integers(1, 3))), elements=numbers)
    )
    Vectors(words, matrix).export(tmp_path / "a", format)
    assert_same(load(tmp_path / "a"), words, matrix)


def test_tiny_binary_files_are_not_taken_for_text():
    for matrix in np.random.default_rng(0).normal(size=(3000, 2, 1)):
        content = b"2 1\na %b\nb %b\n" % (floats(*matrix[0]), floats(*matrix[1]))
        assert layout.layout_of(content, "a", None).format == "word2vec-binary"


@pytest.mark.parametrize("format", FORMATS)
def test_a_word_that_the_format_cannot_hold_is_named_and_nothing_is_written(tmp_path, format):
    for word in ("ice tea", "a\nb", "a\ud800"):
        with pytest.raises(WordkinError) as error:
            Vectors(["fig", word], np.eye(2)).export(tmp_path / "a", format)
        assert repr(word) in str(error.value)
    with pytest.raises(WordkinError, match="'ice_tea' and 'ice tea'"):
        Vectors(["ice_tea", "ice tea"], np.eye(2)).export(tmp_path / "a", format, spaces="_")
    assert not list(tmp_path.iterdir())
    Vectors(["ice tea", "fig"], np.eye(2)).export(tmp_path / "a", format, spaces="_")
    assert load(tmp_path / "a").words == ["ice_tea", "fig"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("\xa0 1 2\na\u2009b 3 4\n".encode(), ["\xa0", "a\u2009b"]),
        (b"\xef\xbb\xbf2 2\r\na 1.000000 2.000000 \r\nb 3e0 +4 \r\n\r\n", ["a", "b"]),
        (b"\xef\xbb\xbfa 1 2\nb 3 4\n\n", ["a", "b"]),
        (b". . . 1 2\nat name@domain.com 3 4\n", [". . .", "at name@domain.com"]),
        (b"1 2\na 1 2\n<unk> 3 4\n", ["a", "<unk>"]),
        (b"1990 1 2\nnan 3 4\n", ["1990", "nan"]),
        (lzma.compress(b"a 1 2\nb 3 4\n"), ["a", "b"]),
        (bz2.compress(b"2 2\na " + floats(1, 2) + b"b " + floats(3, 4)), ["a", "b"]),
    ],
)
def test_files_as_other_tools_write_them(opened, content, words):
    assert_same(opened(content), words, [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"0 5\n", "no vectors"),
        (b"1 2\na 1 2\nb 3 4\n", "2 rows, but its header says 1"),
        (b"3 2\na 1 2\nb 3 4\n", "2 rows, but its header says 3"),
        (b"2 2\na 1 2\nb 3\n", r"row 2 \('b'\) ends in 1 numbers, not 2"),
        (b"2 2\na 1 2\nb 3 4 5\n", r"row 2 \('b'\) ends in 3 numbers, not 2"),
        (b"2 2\na 0.5 0.2x\nb 1.5 0.75\n", r"row 1 \('a'\) has '0.2x'"),
        (b"a 1 2\nb 3,5 4\nc 5\n", "row 2 .* '3,5'"),
        (b"a 1 2\nb 3 4\r5 6\n", "row 2"),
        (b"a 1 2\nb 3 4c 5 6\n", "row 2 .* two rows may be joined"),
        (b"a 1 2\nb nan 4\n", r"'b' \(row 2\) holds NaN"),
        (b"a 1 2\nb 1e99 4\n", r"'b' \(row 2\) holds NaN or infinity"),
        (b"a 1 2\nb 3 4\na 5 6\n", "'a' in row 1 and again in row 3"),
        (b"2 2\na " + floats(1, 2) + b"b " + floats(3), "row 2 .* cut short"),
        (b"1 2\na " + floats(1, 2) + b"b " + floats(3, 4), "header says 1"),
        (b"2 1\na " + floats(1, 2) + b"\nb " + floats(3, 4) + b"\n", "row 2"),
        (b"1 1\n\xd0\xb4\xd0 " + floats(1), 'row 1: .* encoding="escape"'),
        (b"a\t1\t2\n", "between single spaces"),
        (b"Emma Woodhouse, handsome, clever\n", "wordkin train"),
        (pickle.dumps({"a": 1}), "a Python pickle"),
        (gzip.compress(pickle.dumps(KeyedVectors(2))), "a Python pickle"),
        (struct.pack("<ii", 793712314, 12), "a fastText model"),
        ("a 1 2\n".encode("utf-16"), "UTF-16"),
        (b"a 1\n" + b"x" * 3 * layout.MAX_LINE_BYTES, "has a line of over"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_an_error_that_names_the_cause(opened, content, message):
    with pytest.raises(WordkinError, match=message):
        opened(content)


def test_an_error_far_into_a_file_names_its_row(vectors, tmp_path, opened):
    vectors.export(tmp_path / "a.txt")
    with pytest.raises(WordkinError, match=r"row 162 \('w150'\)"):
        opened((tmp_path / "a.txt").read_bytes().replace(b"\nw150 ", b"\nw150 1 "))


def test_a_mislabelled_file_is_refused(opened):
    with pytest.raises(WordkinError, match="word2vec-text format, not word2vec-binary"):
        opened(b"2 2\na 0.5 0.25\nb 1.5 0.75\n", format="word2vec-binary")
    with pytest.raises(WordkinError, match="word2vec-binary format, not word2vec-text"):
        opened(b"1 2\na " + floats(1, 2), format="word2vec-text")


def test_each_way_out_works(opened, tmp_path):
    broken = b"2 1\n\xd0\xb4\xd0 " + floats(1) + b"\xd0\xb4 " + floats(2)
    assert opened(broken, encoding="escape").words == ["д\\xd0", "д"]
    assert opened(b"caf\xe9 1\n", encoding="latin-1").words == ["café"]
    assert_same(opened(b"a 1\na 2\nb 3\n", duplicates="first"), "ab", [[1], [3]])
    assert_same(opened(b"2 1\na 3\n", format="glove"), "2a", [[1], [3]])
    Vectors(["1", "a"], [[1], [3]]).export(tmp_path / "a", "glove")
    assert load(tmp_path / "a").words == ["1", "a"]
    with pytest.warns(WordkinWarning, match="last number may be cut"):
        opened(b"a 1 2\nb 3 4.2")


@pytest.mark.parametrize("header", [b"999999999999 300", b"2 999999999", b"100000 1000"])
def test_a_huge_header_allocates_nothing(opened, header):
    opened(b"a 1\n")
    tracemalloc.start()
    try:
        with pytest.raises(WordkinError):
            opened(header + b"\na " + floats(1, 2))
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("format", FORMATS)
def test_a_mutated_file_loads_whole_or_is_refused(tmp_path, opened, format):
    random = np.random.default_rng(0)
    Vectors(["ab", "cd", "éf", "gh"], random.normal(size=(4, 3))).export(tmp_path / "a", format)
    content, refused = (tmp_path / "a").read_bytes(), 0
    for _ in range(150):
        start, removed = random.integers(len(content)), random.integers(3)
        added = (
            random.choice(list(b" \n\r\t\0\xff-.e07x"), random.integers(2)).astype("u1").tobytes()
        )
        try:
            with warnings.catch_warnings(action="ignore", category=WordkinWarning):
                found = opened(content[:start] + added + content[start + removed :])
        except WordkinError:
            refused += 1
        else:
            assert found.matrix.shape == (4, 3)
    assert 15 < refused < 135
