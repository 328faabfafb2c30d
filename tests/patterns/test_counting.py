from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin import WordkinError
from wordkin.patterns import Alphabet, count_ngrams

TEXTS = st.text("ab \n\0é\ud800𝄞", max_size=60) | st.text(max_size=40)


def plain_count(documents, lengths, least=1):
    grams = (d[i : i + n] for d in documents for n in lengths for i in range(len(d) - n + 1))
    return Counter({gram: count for gram, count in Counter(grams).items() if count >= least})


@given(
    st.lists(TEXTS, min_size=1, max_size=5).filter(any),
    st.sets(st.integers(1, 30), min_size=1, max_size=6),
    st.integers(1, 3),
)
def test_counts_equal_counter(either_engine, documents, lengths, least):
    counts = count_ngrams(iter(documents), lengths, min_count=least)
    assert counts == plain_count(documents, lengths, least)


@pytest.mark.parametrize("kinds", [3, 300, 70_000])
def test_counts_are_exact_across_shards_and_code_widths(kinds):
    rng = np.random.default_rng(kinds)
    points = np.concatenate([rng.zipf(1.5, 200_000) % kinds, np.arange(kinds)])
    text = "".join(map(chr, points))
    documents = [text[:150_000], "", text[150_000:]]
    counts = count_ngrams(documents, [2, 5, 13], min_count=2, threads=2)
    assert dict(counts.most_common()) == plain_count(documents, [2, 5, 13], 2)
    assert list(counts) == list(count_ngrams(documents, [2, 5, 13], min_count=2, threads=1))


def test_counts_read_like_a_counter():
    counts = count_ngrams("banana", [1, 3])
    assert counts.most_common(1) == [("a", 3)]
    assert (counts["ana"], counts["xyz"], "xyz" in counts, "nan" in counts) == (2, 0, False, True)


def test_every_kind_of_source_gives_the_same_counts(tmp_path):
    documents = ["Café crème", "?! ...", "crème brûlée"]
    path = tmp_path / "text.txt"
    path.write_text("\n".join(documents), encoding="utf-8")
    frame = pd.DataFrame({"text": documents})
    tokens = [document.split() for document in documents]
    for source in (path, [path], frame, frame["text"], tokens, wordkin.read(path)):
        assert count_ngrams(source, [2, 4]) == plain_count(documents, [2, 4])
    assert count_ngrams(documents * 2, [2], dedupe=True) == plain_count(documents, [2])
    with pytest.raises(WordkinError, match="names a file"):
        count_ngrams(str(path), [2])


@pytest.mark.parametrize("options", [{}, {"dedupe": True}])
def test_line_ends_do_not_change_the_counts(tmp_path, options):
    path = tmp_path / "text.txt"
    path.write_bytes(b"one\r\ntwo\r\n\r\nthree\r\n")
    counts = count_ngrams(path, [2], unit="paragraph", **options)
    assert counts == plain_count(["one\ntwo", "three"], [2])


@pytest.mark.parametrize("source", ["", [], ["", ""], iter([])])
def test_an_empty_corpus_is_refused(source):
    with pytest.raises(WordkinError, match="empty"):
        count_ngrams(source, [2])


def test_unknown_is_one_category_in_its_place():
    alphabet = Alphabet("a<UNK>é")
    assert alphabet.categories == ("a", "<UNK>", "é")
    assert alphabet.encode(["aé<𝄞", ""]).tolist() == [[0, 2, 1, 1], [-1] * 4]
    assert Alphabet("aé").encode(["xéa"], length=2).tolist() == [[-1, 1]]


def test_an_alphabet_from_text_is_in_order_of_frequency():
    assert Alphabet.from_text(["banana", "nab"]) == Alphabet("anb<UNK>")
    assert Alphabet.from_text("banana", size=2) == Alphabet("a<UNK>")


@pytest.mark.parametrize("chars", ["aba", "<UNK>a<UNK>", "", ["ab"], None])
def test_unusable_chars_are_refused(chars):
    with pytest.raises(WordkinError, match="chars"):
        Alphabet(chars)


def test_a_set_of_characters_has_the_same_ids_in_every_process():
    assert Alphabet(set("hgfedcba")) == Alphabet("abcdefgh")


@pytest.mark.parametrize("token", [None, 3, b"ab", ("the", "DT")])
def test_tokens_that_are_not_strings_are_refused(token):
    with pytest.raises(WordkinError, match="Tokens must be strings"):
        count_ngrams([["a", token]], [2])


def test_errors_name_the_empty_file_and_the_bad_budget(tmp_path):
    (path := tmp_path / "blank.txt").write_text(" \n")
    with pytest.raises(WordkinError, match=r"blank\.txt holds no words"):
        count_ngrams(path, [2])
    with pytest.raises(WordkinError, match="memory must be"):
        count_ngrams(path, [2], memory="lots")
