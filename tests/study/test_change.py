import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import wordkin
from wordkin.counts.settings import Window
from wordkin.runtime.executor import Threads
from wordkin.study import shuffling
from wordkin.study.blocks import design_of
from wordkin.study.change import false_discovery_rates, find_changes
from wordkin.study.groups import groups_of
from wordkin.study.usage import DIM, SQUARE, WEIGHT, WIDTH, Sample, sample, usage_of

pytestmark = pytest.mark.filterwarnings("ignore:Each group stands in")

DOCUMENTS = 3000
MIDDLE = np.arange(80, 100)  # one word of each kind


@pytest.fixture(scope="module")
def ids(language):
    return language.ids(DOCUMENTS, np.random.default_rng(1))


@pytest.fixture(scope="module")
def pool():
    with Threads(1) as pool:
        yield pool


def split(random, shares, run=1):
    return random.choice(len(shares), DOCUMENTS, p=shares)[np.arange(DOCUMENTS) // run]


def swapped(ids, where):
    other = np.arange(ids.max() + 1)
    other[MIDDLE] = np.roll(MIDDLE, 1)
    return np.where(where[:, None], other[ids], ids)


def found(table):
    return set(table.word[table.q <= 0.05])


@pytest.mark.parametrize(
    ("shares", "run", "least"),
    [([0.5, 0.5], 1, 16), ([0.5, 0.5], 25, 16), ([0.3, 0.4, 0.3], 1, 12)],
)
def test_swapped_words_are_found(language, ids, shares, run, least):
    groups = split(np.random.default_rng(2), shares, run)
    table = wordkin.change(language.texts(swapped(ids, groups == 1)), groups)
    changed = set(language.names[MIDDLE])
    assert len(found(table) & changed) >= least
    assert len(found(table) - changed) <= 3
    assert set(table.word[:12]) <= changed
    assert ((table.before == 1) | (table.after == 1))[:12].all()
    assert 0.6 < table.score[:12].median() < 1.4
    assert table.score[~table.word.isin(changed)].median() < 0.25


@pytest.mark.parametrize(
    ("shares", "run", "named"),
    [
        ([0.5, 0.5], 1, False),
        ([0.1, 0.9], 1, False),
        ([0.5, 0.5], 25, False),
        ([0.5, 0.5], 25, True),
        ([0.15, 0.2, 0.25, 0.4], 25, True),
    ],
)
def test_random_splits_rarely_find_anything(language, ids, pool, shares, run, named):
    corpus, random = wordkin.read(language.texts(ids)), np.random.default_rng(3)
    usage = usage_of(corpus, Window(5), 20, 0, pool)
    block = np.arange(DOCUMENTS) // run if named else None
    results = []
    for _ in range(40):
        design = design_of(corpus, groups_of(corpus, split(random, shares, run)), block, pool)
        results.append(find_changes(usage, design, 0, pool))
    assert sum((result.q <= 0.05).any() for result in results) <= 5
    assert 0.001 < np.mean([(result.p <= 0.01).mean() for result in results]) < 0.01


def test_related_documents_mislead_a_test_that_ignores_them(language, ids):
    groups = split(np.random.default_rng(3), [0.5, 0.5], 250)
    table = wordkin.change(language.texts(ids), groups, block="document")
    assert found(table)


def test_words_that_only_became_rarer_are_no_change(language, ids):
    random, thinned, alarms = np.random.default_rng(4), MIDDLE[:5], 0
    for _ in range(40):
        groups = split(random, [0.5, 0.5])
        gone = np.isin(ids, thinned) & (groups == 0)[:, None] & (random.random(ids.shape) < 0.8)
        table = wordkin.change(language.texts(np.where(gone, -1, ids)), groups, threads=1)
        alarms += bool(found(table))
    assert alarms <= 5
    rarer = table[table.word.isin(language.names[thinned])]
    assert rarer.count_1.sum() > 3 * rarer.count_0.sum()


def test_half_of_a_set_phrase_does_not_change_when_the_other_is_rarer(language, ids):
    groups, texts = split(np.random.default_rng(5), [0.5, 0.5]), language.texts(ids)
    for place in range(0, DOCUMENTS, 8):
        phrase = " angeles " if groups[place] and place % 5 else " los angeles "
        texts[place] = texts[place].replace(" ", phrase, 1)
    assert not found(wordkin.change(texts, groups))


@pytest.fixture(scope="module")
def banks(language, ids):
    """A table sorted by year, in which "bank" moves from rivers to money in 1990."""
    random, texts = np.random.default_rng(6), language.texts(ids)
    years = 1970 + np.arange(DOCUMENTS) * 40 // DOCUMENTS
    senses = ["river", "water", "fish", "mud"], ["money", "loan", "cash", "debt"]
    for place in range(0, DOCUMENTS, 10):
        left, right = random.choice(senses[int(years[place] >= 1990)], 2, replace=False)
        texts[place] = f"{left} bank {right} {texts[place]}"
    return pd.DataFrame({"text": texts, "year": years})


def test_the_table_describes_the_change(banks):
    table = wordkin.change(banks, "Year", bins=[1990])
    [bank] = table[table.word == "bank"].to_dict("records")
    assert 0 < bank["p"] <= bank["q"] < 0.01
    assert (bank["before"], bank["after"]) == ("1970–1989", "1990–2009")
    assert set(bank["gained"][:4]) == {"money", "loan", "cash", "debt"}
    assert set(bank["lost"][:4]) == {"river", "water", "fish", "mud"}
    assert bank["count_1970–1989"] == 150
    assert bank["per_million_1990–2009"] == pytest.approx(1e6 * 150 / (1500 * 20 + 450))
    assert table.attrs["blocks"] == [20, 20]
    assert "river" not in set(table.word)  # it has no later use to compare


def test_results_depend_on_the_seed_alone(banks):
    one, two = (wordkin.change(banks, "year", period=10, threads=n) for n in (1, 3))
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert not one.p.equals(wordkin.change(banks, "year", period=10, seed=1).p)
    assert "bank" in found(one)


@pytest.mark.filterwarnings("error")
def test_toy_corpora(either_engine):
    groups = np.arange(40) % 2
    same = wordkin.change(["one two three"] * 40, groups)
    assert same[["score", "p", "q"]].to_numpy().tolist() == [[0, 1, 1]] * 3
    table = wordkin.change(["river bank mud", "cash bank loan"] * 20, groups)
    assert found(table) == {"bank"}


def test_too_few_documents(language, ids):
    with pytest.raises(wordkin.WordkinError, match=r"Too few documents.*fewer in 0, 1"):
        wordkin.change(language.texts(ids[:6]), [0, 0, 0, 1, 1, 1])
    with pytest.raises(wordkin.WordkinError, match=r"Too few documents.*lower min_count"):
        wordkin.change(language.texts(ids[:12]), [0, 1] * 6)
    with pytest.raises(wordkin.WordkinError, match="no frequent word is in 3"):
        wordkin.change(["a b", "c d"] * 30, [0, 1] * 30)


def test_few_blocks_bound_p_and_say_so(banks):
    with pytest.warns(wordkin.WordkinWarning, match="no p can be below 0.0079"):
        table = wordkin.change(banks, "year", bins=2, block=banks.year.sub(1970) // 4)
    assert table.p.min() >= 1 / 252


def test_a_block_in_some_of_the_groups_speaks_once(language, ids, pool):
    corpus, authors = wordkin.read(language.texts(ids)), np.arange(DOCUMENTS) // 100
    usage, turns = usage_of(corpus, Window(5), 20, 0, pool), np.arange(DOCUMENTS)
    for groups, rows in (((authors + turns % 2) % 3, 30), (turns % 3, 90)):
        design = design_of(corpus, groups_of(corpus, groups), authors, pool)
        assert len(sample(np.array([0]), usage, design, 0).rows) == rows


@pytest.mark.parametrize("groups", [[0] * 4 + [1] * 6, [2, 2, 0, 0, 0, 1, 1, 1]])
def test_shuffles_agree_with_every_arrangement(groups, pool):
    random, groups, words = np.random.default_rng(7), np.array(groups, np.int32), 300
    rows = np.zeros((len(groups), WIDTH), np.float32)
    rows[:, WEIGHT] = random.uniform(1, 3, len(groups))
    vectors = random.normal(size=(len(groups), DIM)) + 0.35 * (groups == 0)[:, None]
    vectors -= np.average(vectors, axis=0, weights=rows[:, WEIGHT])
    rows[:, :DIM] = vectors * rows[:, WEIGHT, None]
    rows[:, SQUARE] = np.square(rows[:, :DIM]).sum(axis=1)

    def statistic(labels):
        total = 0
        for group in set(labels):
            own, rest = (rows[(labels == group) == side].sum(axis=0) for side in (True, False))
            share = own[WEIGHT] / (own[WEIGHT] + rest[WEIGHT])
            chance = (1 - share) ** 2 * own[SQUARE] + share**2 * rest[SQUARE]
            total += (1 - share) * own[:DIM] @ own[:DIM] / chance
        return total

    labels = map(np.array, itertools.product(set(groups), repeat=len(groups)))
    every = np.array([statistic(a) for a in labels if sorted(a) == sorted(groups)])
    exact = np.mean(every >= statistic(groups) * 0.9999)
    offsets = np.arange(words + 1) * len(groups)
    copies = Sample(offsets, np.tile(groups, words), np.tile(rows, (words, 1)), None)
    trials = shuffling.first_trials(copies, np.arange(words), 0)
    np.testing.assert_allclose(trials.observed, statistic(groups), rtol=1e-4)
    np.testing.assert_allclose(trials.floor, 1 / len(every))
    matched = (trials.highest >= 0.9999 * trials.observed[:, None]).sum()
    assert matched / trials.shuffles.sum() == pytest.approx(exact, rel=0.1)


def test_q_agrees_with_scipy():
    p = np.random.default_rng(8).random(500).round(2) ** 3
    np.testing.assert_allclose(false_discovery_rates(p), stats.false_discovery_control(p))
