import numpy as np
import pytest


class Language:
    """Text in which each word has its own company, and neighbouring documents share a topic."""

    WORDS, KINDS, TOPICS, LENGTH, RUN = 400, 20, 12, 20, 25

    def __init__(self):
        random = np.random.default_rng(0)
        self.names = np.array([f"w{n}" for n in range(self.WORDS)], object)
        self.successors = random.integers(self.KINDS, size=(self.KINDS, 2))
        members = self.WORDS // self.KINDS
        weights = random.lognormal(0, 0.8, (self.TOPICS, self.KINDS, members))
        weights /= np.arange(1, members + 1)
        self.shares = np.cumsum(weights / weights.sum(axis=2, keepdims=True), axis=2)

    def ids(self, documents, random):
        """(documents, LENGTH). Word n is of kind n % KINDS, and a kind is followed by two."""
        topics = random.integers(self.TOPICS, size=documents)[np.arange(documents) // self.RUN]
        kinds, columns = random.integers(self.KINDS, size=documents), []
        for _ in range(self.LENGTH):
            member = (self.shares[topics, kinds, :-1] < random.random((documents, 1))).sum(axis=1)
            columns.append(member * self.KINDS + kinds)
            kinds = self.successors[kinds, random.integers(2, size=documents)]
            anew = random.random(documents) < 0.3
            kinds[anew] = random.integers(self.KINDS, size=anew.sum())
        return np.column_stack(columns)

    def texts(self, ids):
        """Ids below zero are left out."""
        return [" ".join(self.names[row[row >= 0]]) for row in ids]


@pytest.fixture(scope="session")
def language():
    return Language()
