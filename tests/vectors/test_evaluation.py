import gzip

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from scipy import stats

from wordkin import Vectors, WordkinError, evaluate

pytestmark = pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")

WORDS = ["cat", "dog", "car", "bus", "ice tea"]
ANGLES = np.array([0, 0.2, 1.5, 1.9, 2.5])
SMALL = Vectors(WORDS, np.c_[np.cos(ANGLES), np.sin(ANGLES)])
PAIRS = [("Cat", "dog", 9.5), ("car", "bus", 7.5), ("cat", "bus", 2.5), ("dog", "car", 1.5)]
PAIRS += [("cat", "yak", 5.5)]


def lines(pattern):
    return "".join(pattern.format(*pair, n=n) + "\n" for n, pair in enumerate(PAIRS))


@pytest.fixture(scope="module")
def world():
    """Noisy stems and endings, so that analogies often hold; some words come in two cases."""
    random = np.random.default_rng(0)
    stems, endings = random.normal(size=(700, 1, 16)), random.normal(size=(2, 16))
    matrix = (stems + endings + random.normal(size=(700, 2, 16)) * 0.4).reshape(-1, 16)
    words = [f"w{stem}{ending}" for stem in range(700) for ending in "xy"]
    words = words[:600] + [word.upper() for word in words[:100]] + words[600:]
    matrix = np.r_[matrix[:600], matrix[:100] + random.normal(size=(100, 16)) / 4, matrix[600:]]
    keyed = KeyedVectors(16)
    keyed.add_vectors(words, matrix)
    questions = [(f"w{a}x", f"w{a}y", f"W{b}x", f"w{b}y") for a, b in random.choice(750, (400, 2))]
    return Vectors(words, matrix), keyed, questions


def test_analogies_score_as_in_gensim(world, tmp_path):
    vectors, keyed, questions = world
    text = [" ".join(question) for question in questions]
    path = tmp_path / "questions-words.txt"
    path.write_text("\n".join([": family", *text[:150], ": gram1", *text[150:]]))
    _, sections = keyed.evaluate_word_analogies(path, restrict_vocab=1300)
    scores = evaluate(vectors, path, restrict_vocab=1300).set_index(["measure", "category"])
    names = [("family", "semantic"), ("gram1", "syntactic"), ("all",)]
    for section, categories, items in zip(sections, names, (150, 250, 400), strict=True):
        right, covered = len(section["correct"]), len(section["correct"] + section["incorrect"])
        interval = stats.binomtest(right, covered).proportion_ci(method="wilson")
        assert 0 < right < covered < items
        for category in categories:
            row = scores.loc["3cosadd", category]
            assert (row.score, row.covered, row.coverage) == (
                right / covered,
                covered,
                covered / items,
            )
            assert (row.low, row.high) == pytest.approx(interval)


def test_3cosmul_scores_as_gensims_query_does(world):
    _, keyed, questions = world
    lower = [word for word in keyed.index_to_key if word.islower()]
    keyed = keyed.vectors_for_all(lower)
    asked = [q for q in np.strings.lower(questions).tolist() if all(word in keyed for word in q)]
    right = [keyed.most_similar_cosmul([b, c], [a])[0][0] == d for a, b, c, d in asked]
    scores = evaluate(Vectors(lower, keyed.vectors), questions, restrict_vocab=None, threads=3)
    assert scores.set_index("measure").score["3cosmul"] == np.mean(right)


def test_similarity_is_spearmans_and_its_interval_is_a_bootstraps(world):
    vectors, keyed, _ = world
    random = np.random.default_rng(0)
    pairs = random.choice(vectors.words[:600], (400, 2)).tolist()
    cosines = np.array([keyed.similarity(*pair) for pair in pairs])
    ratings = np.round(cosines * 5 + random.normal(size=400))
    rows = [(*pair, rating) for pair, rating in zip(pairs, ratings, strict=True)]
    [row] = evaluate(vectors, rows).itertuples()
    samples = random.integers(400, size=(500, 400))
    spread = [stats.spearmanr(cosines[s], ratings[s]).statistic for s in samples]
    assert row.score == pytest.approx(stats.spearmanr(cosines, ratings).statistic, abs=1e-5)
    assert (row.low, row.high) == pytest.approx(np.quantile(spread, [0.025, 0.975]), abs=0.015)


@pytest.mark.parametrize(
    "text",
    [
        lines("{}\t{}\t{}"),
        lines("{} {} {}").rstrip(),
        lines("{}   {}  {} "),
        "\ufeffWord 1,Word 2,Human (mean)\r\n" + lines("{},{},{}\r"),
        "# A comment\n# Word 1\tWord 2\tMean\n" + lines("{}\t{}\t{}") + "\n\n",
        "word1\tword2\tPOS\tSimLex999\tconc\n" + lines("{}\t{}\tN\t{}\t{n}"),
        "My ratings;;\n" + lines('"{}";"{}";{}').replace(".", ",") + ";;\n",
        ",word1,word2,similarity\n" + lines("{n},{},{},{}"),
        lines("{}-n {}-n {}"),
        "score,word2,word1\n" + lines("{2},{1},{0}"),
        "set\tWord A\tWord B\traters\tMean\n" + lines("s{n}\t{}\t{}\t{n}\t{}"),
        lines("t\t{}\t{}\t{}"),
    ],
)
def test_every_layout_of_pairs_gives_the_same_score(tmp_path, text):
    (tmp_path / "set.txt.gz").write_bytes(gzip.compress(text.encode()))
    [row] = evaluate(SMALL, tmp_path).itertuples()
    assert (row.set, row.score, row.covered, row.items) == ("set", pytest.approx(0.8), 4, 5)


def test_analogy_tables_frames_and_uncovered_sets(tmp_path):
    path = tmp_path / "set.csv"
    path.write_text("word1,word2,word3,word4,kind,\ncat,dog,bus,ice tea,odd,\ncat,dog,x,y,odd,\n")
    for source in (path, [path], pd.read_csv(path).iloc[:, :5]):
        scores = evaluate(SMALL, source)
        assert scores.category.tolist() == ["all", "all", "odd", "odd"]
        assert scores.coverage.tolist() == [0.5] * 4
    nothing = evaluate(SMALL, [("x", "y", 1)], [("w", "x", "y", "z")])
    assert nothing.score.isna().all()
    assert nothing.coverage.tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("row_id,category,word_one,word_two,word_three,word_four", "{n},family,{},{},{},{}"),
        (",type,word1,word2,word3,target", "{n},family,{},{},{},{}"),
        ("category,d,c,b,a,note", "family,{3},{2},{1},{0},checked"),
        ("", "family,{},{},{},{}"),
    ],
)
def test_the_columns_of_analogies_may_come_in_any_order(world, tmp_path, header, row):
    vectors, _, questions = world
    path = tmp_path / "set.csv"
    path.write_text("\n".join([header, *(row.format(*q, n=n) for n, q in enumerate(questions))]))
    expected = evaluate(vectors, [(*question, "family") for question in questions])
    frame = pd.read_csv(path, header=0 if header else None)
    for source in (path, frame, frame.to_dict("records")):
        assert evaluate(vectors, source).iloc[:, 1:].equals(expected.iloc[:, 1:])


def test_every_set_of_a_folder_is_scored_under_its_own_name(tmp_path):
    (tmp_path / "de").mkdir()
    for name in ("de/rg65.txt", "en.men.txt", "en.ws353.txt", "full"):
        (tmp_path / name).write_text(lines("{} {} {}"))
    (tmp_path / "README.md").write_text("Where these sets come from")
    assert evaluate(SMALL, tmp_path).set.tolist() == ["de/rg65", "en.men", "en.ws353", "full"]
    assert evaluate(SMALL, tmp_path / "en.*").set.tolist() == ["en.men", "en.ws353"]


def test_the_most_frequent_words_are_found_in_any_order():
    vectors = Vectors(WORDS, SMALL.matrix, frequencies=[1, 5, 4, 3, 2])
    questions = [("dog", "car", "bus", "ice tea"), ("cat", "dog", "car", "bus")]
    assert evaluate(vectors, questions[:1], questions[1:], restrict_vocab=4).covered.tolist() == [
        1,
        1,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not an evaluation set"),
        (b"Just some prose, as a book has it.\n", "not an evaluation set"),
        (b"a b 1\nc d 2\ne f high\ng h 3\n", "line 3"),
        (b"word1,word2,score\na,b,n/a\nc,d,2\ng,h,3\n", "line 2"),
        (b"word1,word2,word3,word4\n", "not an evaluation set"),
        (b"x,y,n/a\nc,d,2\ng,h,3\n", "line 1"),
        (b"a,b,1\nc,d,2\nTotal,,3\n", "line 3"),
        (b": s\na b c d\na b c\n", "line 3"),
        (b"caf\xe9 b 1\n", "not UTF-8"),
    ],
)
def test_a_bad_set_is_an_error_and_never_a_shorter_set(tmp_path, content, message):
    (tmp_path / "set.txt").write_bytes(content)
    with pytest.raises(WordkinError, match=message):
        evaluate(SMALL, tmp_path / "set.txt")
