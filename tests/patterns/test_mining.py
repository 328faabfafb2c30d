import json
import re
from collections import Counter
from itertools import islice, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import wordkin
from wordkin import WordkinError, WordkinWarning
from wordkin.patterns import Patterns, cover, mine
from wordkin.patterns.coded import CodedText
from wordkin.patterns.sampling import _rare, sampled
from wordkin.runtime.executor import Threads

WORDS = st.text("abé𝄞", min_size=1, max_size=30)
DOCUMENTS = st.lists(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=3)
PATTERN = st.text("abé𝄞 ", min_size=1, max_size=4).filter(lambda text: "  " not in text)
PATTERNS = st.lists(PATTERN, min_size=1, max_size=12, unique=True)


def covered(pattern, text):
    starts = [i for i in range(len(text)) if text.startswith(pattern, i)]
    return {start + step for start in starts for step in range(len(pattern))}


def grams_of(text, lengths):
    return Counter(text[i : i + n] for n in lengths for i in range(len(text) - n + 1))


def random_words(seed, count):
    rng = np.random.default_rng(seed)
    words = ["".join(rng.choice(list("etaoinsh"), rng.integers(2, 8))) for _ in range(200)]
    return " ".join(words[rank % 200] for rank in rng.zipf(1.3, count))


@pytest.mark.filterwarnings("ignore:The text has only")
@given(DOCUMENTS, st.sets(st.integers(2, 6)), st.sampled_from([1, 256]))
def test_each_pattern_of_a_cover_has_the_greatest_gain(
    either_engine, monkeypatch, documents, lengths, shortlist
):
    monkeypatch.setattr(cover, "_SHORTLIST", shortlist)
    lengths, text = lengths | {1}, "\n".join(documents)
    places = {gram: covered(gram, text) for gram in grams_of(text, lengths) if "\n" not in gram}
    done = set()
    for pattern in mine(documents, 6, lengths=lengths):
        assert len(places[pattern] - done) == max(len(p - done) for p in places.values())
        done |= places.pop(pattern)


def test_a_cover_of_long_overlapping_grams_has_the_greatest_gains(either_engine):
    text = "a" * 150 + random_words(2, 30) + "ab" * 90 + random_words(2, 30)
    places = {gram: covered(gram, text) for gram in grams_of(text, [57, 120])}
    done = set()
    for pattern in mine(text, 8, lengths=[57, 120]):
        assert len(places[pattern] - done) == max(len(p - done) for p in places.values())
        done |= places.pop(pattern)


def test_a_cover_does_not_depend_on_the_shortlist_or_the_threads(monkeypatch):
    text = random_words(3, 90_000)
    expected = mine(text, 300, threads=1)
    monkeypatch.setattr(cover, "_SHORTLIST", 1)
    assert mine(text, 300, threads=2) == expected
    assert mine(text, 20) == expected[:20]


def test_cover_beats_the_other_strategies_on_held_out_text():
    text = random_words(0, 8000)
    train, held = text[:30_000], text[30_000:]
    shares = {
        strategy: mine(train, 30, lengths=range(4, 9), strategy=strategy).coverage(held)
        for strategy in ("cover", "frequent", "sample")
    }
    assert shares["cover"] > max(shares["frequent"], shares["sample"]) + 0.05


@pytest.mark.parametrize("length", [1, 3, 8, 9, 40, 256])
@pytest.mark.parametrize("kinds", [0, 300, 70_000])
def test_rare_grams_are_those_that_a_plain_count_finds(length, kinds):
    documents = [random_words(4, 20_000), "".join(map(chr, range(kinds))), *["to be " * 50] * 2]
    text, counts = CodedText.of(documents), Counter()
    for document in documents:
        counts.update(grams_of(document, [length]))
    starts = [np.arange(a, b - length)[::-37] for a, b in pairwise(text.offsets)]
    places = np.concatenate(starts)
    with Threads(2) as executor:
        for least in (2, 16):
            expected = {gram for gram in text.strings(places, length) if counts[gram] < least}
            assert _rare(text, places, length, least, executor) == expected


def test_frequent_takes_the_greatest_counts():
    text = random_words(1, 60_000)
    counts = grams_of(text, [3, 5])
    patterns = mine(text, 40, lengths=[3, 5], strategy="frequent")
    assert [counts[p] for p in patterns] == [count for _, count in counts.most_common(40)]


@pytest.mark.parametrize(("repeats", "least"), [(1, 1), (20, 1), (20, 30)])
def test_two_draws_follow_frequency_without_replacement(repeats, least):
    documents = ["aaaaaab", "abcab", "c"] * repeats
    text = CodedText.of(documents)
    counts = sum((grams_of(document, [2]) for document in documents), Counter())
    counts = Counter({gram: count for gram, count in counts.items() if count >= least})
    with Threads(1) as executor:
        draws = Counter(
            tuple(islice(sampled(text, [2], least, 2, seed, executor), 2)) for seed in range(500)
        )
    total = counts.total()
    expected = {
        (a, b): 500 * counts[a] / total * counts[b] / (total - counts[a])
        for a in counts
        for b in counts
        if a != b
    }
    assert set(draws) <= set(expected)
    assert chisquare([draws[pair] for pair in expected], list(expected.values())).pvalue > 0.001


@pytest.mark.parametrize("strategy", ["cover", "frequent", "sample"])
def test_every_gram_that_passes_is_reached_and_no_other(strategy):
    text = "ab" * 5000 + "xyz xyz q"
    with pytest.warns(WordkinWarning, match="only 4"):
        patterns = mine(text, 5, lengths=[3], min_count=2, strategy=strategy)
    assert set(patterns) == {"aba", "bab", "xyz", "yz "}


@given(PATTERNS, DOCUMENTS)
def test_coverage_and_tokens_equal_plain_searches(either_engine, strings, documents):
    patterns = Patterns(strings)
    inside = sum(len(set().union(*(covered(s, text) for s in strings))) for text in documents)
    assert patterns.coverage(documents) == pytest.approx(inside / sum(map(len, documents)))
    longest_first = "|".join([*sorted(strings, key=len, reverse=True), "."])
    for text in documents:
        assert patterns(text) == re.findall(longest_first, text)


def test_text_is_matched_in_one_case_form_and_spacing():
    assert Patterns(["é x"])(" E\u0301\u00a0\n X ") == ["é x"]
    assert Patterns(["Ab"], keep_case=True)("Abab") == ["Ab", "a", "b"]


def test_patterns_serve_as_a_tokenizer():
    documents = ["The cat sat", "", "on  the mat ☃"]
    patterns = Patterns(["the ", "at", "cat"])
    corpus = wordkin.read(documents, tokenizer=patterns)
    assert [corpus.tokens(i) for i in range(len(corpus))] == list(map(patterns, documents))


def test_patterns_save_and_load(tmp_path):
    patterns = Patterns(["É\0", " 𝄞"], keep_case=True)
    patterns.save(tmp_path / "p.wk")
    assert Patterns.load(tmp_path / "p.wk") == patterns


@pytest.mark.parametrize(
    "strings", [[], [""], ["a", "a"], ["A"], "abc", [3], ["a  b"], ["a\tb"], ["e\u0301"]]
)
def test_unusable_patterns_are_refused(strings):
    with pytest.raises(WordkinError):
        Patterns(strings)


def test_text_shorter_than_every_pattern_is_refused():
    with pytest.raises(WordkinError, match="no gram"):
        mine("ab", lengths=[3])


def test_mine_command(cli, tmp_path):
    path, saved = tmp_path / "text.txt", tmp_path / "p.wk"
    path.write_text("The cat sat\nthe cat ran\n")
    run = cli("patterns", "mine", path, "--size", 1, "--lengths", "3,7-8", "-o", saved, "--json")
    assert json.loads(run.out) == {"coverage": 16 / 22, "patterns": ["the cat "]}
    assert list(Patterns.load(saved)) == ["the cat "]
    assert " he␣cat␣" in cli("patterns", "mine", path, "--size", 1, "--keep-case").out
    assert cli("patterns", "mine", path, "-o", path).status == 2
    assert cli("patterns", "mine", path, "--lengths", "3..8").status == 2
