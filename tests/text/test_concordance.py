import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordkin


def parts(table):
    return list(zip(table.left, table.word, table.right, strict=True))


def test_lines_keep_spelling_punctuation_and_metadata():
    frame = pd.DataFrame(
        {"text": ["Boil it.", '"OIL!" she said;\n(soil, Oil).'], "year": [1, 2], "left": ["x", "y"]}
    )
    table = wordkin.concordance(frame, "oil", column="text")
    assert parts(table) == [
        ('"', "OIL", '!" she said; (soil, Oil).'),
        ('"OIL!" she said; (soil, ', "Oil", ")."),
    ]
    assert table[["document", "year", "left_metadata"]].to_numpy().tolist() == [[1, 2, "y"]] * 2


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("Un CAFE\u0301, noir", "café", ("Un ", "CAFE\u0301", ", noir")),
        ("Straße İSTANBUL ß", "istanbul", ("Straße ", "İSTANBUL", " ß")),
        ("a co\u00adop don’t go", "don't", ("a co\u00adop ", "don’t", " go")),
        ("ΟΔΟΣ και", "οδος", ("", "ΟΔΟΣ", " και")),
        ("人人生而自由。", "自由", ("人人生而", "自由", "。")),
        ("सभी मनुष्यों को", "मनुष्यों", ("सभी ", "मनुष्यों", " को")),
        ("한국어 문장 끝", "문장", ("한국어 ", "문장", " 끝")),
        ("call __set_name__ now", "set_name", ("call __", "set_name", "__ now")),
    ],
)
def test_the_word_is_found_in_the_original(text, word, expected):
    assert parts(wordkin.concordance([text, "x y"], word)) == [expected]


@given(st.text("aAbß İi'’\u0301\u00ad_-.中\nﬁ", max_size=30))
def test_every_token_is_quoted_where_it_stands(either_engine, text):
    corpus = wordkin.read([text, "two words"])
    for token in set(corpus.tokens(0)):
        table = wordkin.concordance(corpus, token, width=100)
        assert len(table) == corpus.tokens(0).count(token)
        for left, word, right in parts(table):
            assert left + word + right == " ".join(text.split())
            assert corpus.tokenizer(word) == [token]


def test_other_tokenizers():
    def lemmas(text):
        return [{"was": "be"}.get(word, word) for word in text.lower().split()]

    def doubled(text):
        return [f"<{word}>" for word in text.split() for _ in range(2)]

    texts = ["It was oil, Oil because", "x y"]
    found = wordkin.concordance(texts, "oil,", tokenizer="whitespace")
    assert parts(found) == [("It was ", "oil,", " Oil because")]
    found = wordkin.concordance(texts, "be", tokenizer=lemmas)
    assert parts(found) == [("It ", "was", " oil, Oil because")]
    assert parts(wordkin.concordance(texts, "<x>", tokenizer=doubled))[1][0] == "<x> "
    assert parts(wordkin.concordance([["New York", "is"]], "New York")) == [("", "New York", " is")]


def test_a_merged_phrase_is_quoted_as_written():
    texts = [f"w{n} in New-York x{n}" if n % 9 == 0 else f"in w{n} in x{n}" for n in range(900)]
    table = wordkin.concordance(wordkin.merge_phrases(texts), "new_york", limit=1)
    assert parts(table) == [("w0 in ", "New-York", " x0")]


def test_phrases_and_near_stay_within_a_document():
    texts = ["crude oil a b gas", "very crude", "oil here", "gas and oil oil", "ends crude"]
    corpus = wordkin.read(texts)

    def documents(word, **options):
        return list(wordkin.concordance(corpus, word, **options).document)

    assert documents("Crude oil") == [0]
    assert documents("oil", near="gas") == [0, 3, 3]
    assert documents("oil", near="gas", window=2) == [3]
    assert documents("oil", near="oil", window=None) == [3, 3]
    assert documents("crude oil", near="gas", window=3) == [0]
    assert documents("oil", near="very") == []


def test_limit_spreads_over_the_corpus_and_width_cuts_between_words():
    table = wordkin.concordance(["alpha beta oil gamma delta"] * 100, "oil", limit=4, width=8)
    assert list(table.document) == [0, 25, 50, 75]
    assert table.attrs["matches"] == 100
    assert parts(table)[0] == ("beta ", "oil", " gamma")


def test_an_unknown_word_is_an_error():
    with pytest.raises(KeyError, match=r"'gass' is not in the vocabulary\. Did you mean 'gas'"):
        wordkin.concordance(["oil and gas"], "oil", near="gass")


@pytest.mark.parametrize(
    ("tokens", "word", "expected"),
    [
        (["other", "runs"], "other", ("Another others, ", "OTHER", " runs")),
        (["other", "other", "run"], "run", ("Another others, OTHER ", "run", "s")),
    ],
)
def test_a_dropped_word_does_not_stand_in_for_one_inside_it(tokens, word, expected):
    table = wordkin.concordance(["Another others, OTHER runs"], word, tokenizer=lambda _: tokens)
    assert parts(table) == [expected]


def test_one_long_document_is_quoted_like_many_short_ones():
    lines = [
        f"Zoë’s ΟΔΟΣ, 中文 and\t{n} Oil—so{' ' * (n % 90)} e\u0301{n} ends" for n in range(6000)
    ]
    whole, apart = (wordkin.concordance(s, "oil", width=14) for s in (["\n".join(lines)], lines))
    assert len(whole) == 6000
    assert parts(whole)[1000:] == parts(apart)[1000:]
    assert parts(whole)[-1] == ("中文 and 5999 ", "Oil", "—so e\u03015999")


def test_a_word_that_the_tokenizer_shortens_says_so():
    with pytest.raises(KeyError, match="reads it as 'c'"):
        wordkin.concordance(["C++ and C"], "C++")
