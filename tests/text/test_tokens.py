import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordkin
from wordkin.text.batch import Batch
from wordkin.text.sources import SourceOptions, plan
from wordkin.text.tokenizer import SENTENCE_END, Tokenizer, make_tokenizer

MODES = [
    {},
    {"keep_case": True},
    {"sentences": True},
    {"tokenizer": "whitespace"},
    {"tokenizer": "whitespace", "sentences": True},
    {"token_pattern": r"\w+ \w+|\d"},
    {"tokenizer": lambda text: [text[:3], text[-2:]]},
]
AWKWARD = [
    *" \n\r\t\0\x0b\x1c\x85\u00a0\u2028\u3000\u00ad\u200d\u200c\ufeff\u0301\u0338\u0345",
    *"aAbZ09'’_.!?\"),-<=Σσİıßǅ中文。かก्ि한\u1100\u1161\u212a😀",
    *("Mr.", "a. ", "it's", "x" * 15, "x" * 17),
]
texts = st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=40).map("".join)


def stretches(corpus):
    words = [corpus.words[word] for word in corpus.ids]
    edges = sorted(set(corpus.breaks.tolist()))
    return [words[start:stop] for start, stop in pairwise(edges)]


def sentences_of(tokens):
    found = [[]]
    for token in tokens:
        found.append([]) if token == SENTENCE_END else found[-1].append(token)
    return list(filter(None, found))


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: "+".join(mode))
@settings(max_examples=30)
@given(documents=st.lists(texts, max_size=5), size=st.sampled_from([1, 3, 11, 40, 1 << 20]))
def test_reading_gives_what_the_tokenizer_gives(either_engine, batches_of, mode, documents, size):
    batches_of(size)
    documents, tokenizer = ["a b", *documents], make_tokenizer(**mode)
    corpus = wordkin.read(documents, threads=1, **mode)
    expected = list(map(tokenizer, documents))
    assert [corpus.tokens(n) for n in range(len(corpus))] == expected
    assert stretches(corpus) == [s for d in documents for s in sentences_of(tokenizer.split(d))]
    every = [token for tokens in expected for token in tokens]
    assert list(corpus.words) == list(dict.fromkeys(every))
    assert corpus.frequencies.tolist() == list(map(every.count, corpus.words))
    assert list(corpus.texts()) == [document.strip() for document in documents]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Caf\u00e9 cafe\u0301", ["café", "café"]),
        ("don't don’t ‘quoted’ 'tis", ["don't", "don't", "quoted", "tis"]),
        ("co\u00adoperate oil\u00a0price", ["cooperate", "oil", "price"]),
        ("I saw 3 a-b", ["i", "saw", "3", "a", "b"]),
        ("किताब पानी", ["किताब", "पानी"]),
        ("می\u200cخواهم", ["می\u200cخواهم"]),
        ("İnsan ΟΔΟΣ", ["insan", "οδος"]),
        ("石油とgas", ["石", "油", "と", "gas"]),
        ("<START> <unk>", ["start", "unk"]),
    ],
)
def test_words(text, tokens):
    assert wordkin.read([text]).tokens(0) == tokens
    assert wordkin.read([unicodedata.normalize("NFD", text)]).tokens(0) == tokens


def test_sentences_end_at_stops_but_not_at_titles():
    corpus = wordkin.read(['Mr. J. Li paid 3.5 "Why?" No. Fine'], sentences=True)
    assert stretches(corpus) == [["mr", "j", "li", "paid", "3", "5", "why"], ["no"], ["fine"]]


def test_the_summary_says_how_unspaced_scripts_were_split():
    def by_pairs(text):
        return [text[:2], text[2:]]

    assert "single characters" in wordkin.read(["石油价格"]).summary()["tokenizer"]
    assert wordkin.read(["café"]).summary()["tokenizer"] == "words"
    assert wordkin.read(["石油价格"], tokenizer=by_pairs).summary()["tokenizer"] == "by_pairs"


@pytest.mark.parametrize("piece", ["石油价格。", "oil,gas;", "oil\u00a0gas\u3000", "น้ำมัน"])
def test_a_line_without_spaces_is_read_in_batches(write, batches_of, monkeypatch, piece):
    monkeypatch.setattr("wordkin.text.sources.cutting.LONG_RUN", 100)
    monkeypatch.setattr("wordkin.text.sources.cutting._MARGIN", 20)
    batches_of(251)
    path = write("line.txt", piece * 2000)
    batches = [batch for part in plan(path, SourceOptions()).parts for batch in part.batches()]
    assert max(len(batch.data) for batch in batches) < 1000
    corpus = wordkin.read(path)
    assert len(corpus) == 1
    assert corpus.tokens(0) == Tokenizer()(piece * 2000)


def test_a_token_past_the_limit_is_refused(batches_of):
    assert wordkin.read(["a " + "x" * 20_000]).words[1] == "x" * 20_000
    batches_of(1000)
    with pytest.raises(wordkin.WordkinError, match="the limit is 100,000"):
        wordkin.read(["a " + "é" * 1_000_000])


def test_a_lone_surrogate_does_not_reach_the_words():
    assert Batch.of(["oil\ud800gas"]).texts() == ["oil?gas"]
    assert wordkin.read(["oil\ud800gas"]).tokens(0) == ["oil", "gas"]
