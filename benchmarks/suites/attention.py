"""Simulating attention over Gaussian keys, against sampling whole key matrices."""

from collections.abc import Callable

import numpy as np

from benchmarks.data import Data
from benchmarks.harness import THREADS, clock, measure, report

DRAWS, N, DIM = 100_000, 10, 64
BETA, ALPHA, STRETCH = 10.0, 1e-4, 0.5
WANTED = np.repeat([0.5, 0.0], [2, N - 2])


def whole_keys(heads: int, dim: int) -> np.ndarray:
    """Vectorised NumPy at its best: in place, and in batches that stay in cache."""
    random, means = np.random.default_rng(0), np.eye(N, dim)
    queries = BETA * (means[:2] if heads == 2 else means[:2].sum(axis=0, keepdims=True))
    batches = []
    for _ in range(DRAWS // 500):
        keys = random.standard_normal((500, N, dim))
        keys *= np.sqrt(ALPHA)
        keys += means
        keys[:, 0] += np.sqrt(STRETCH) * random.standard_normal((500, 1)) * means[0]
        scores = (keys.reshape(-1, dim) @ queries.T).reshape(500, N, heads)
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        batches.append((weights / weights.sum(axis=1, keepdims=True)).mean(axis=2))
    return np.concatenate(batches)


def scores_only(heads: int, dim: int, threads: int = THREADS) -> np.ndarray:
    from wordkin.attention import simulate

    settings = {"beta": BETA, "alpha": ALPHA, "stretch": STRETCH}
    return simulate(N, heads=heads, dim=dim, draws=DRAWS, threads=threads, **settings).weights


def timed(contender: Callable[..., np.ndarray], *args: int) -> dict[str, float]:
    for _ in range(3):
        with clock():
            weights = contender(*args)
    return {
        "error": np.square(weights - WANTED).sum(axis=1).mean(),
        "failure": (weights < WANTED / 2).any(axis=1).mean(),
    }


def simulation(data: Data) -> None:
    for heads in (1, 2):
        results = {
            "NumPy, whole keys": measure(timed, whole_keys, heads, DIM),
            "wordkin, one thread": measure(timed, scores_only, heads, DIM, 1),
            "wordkin": measure(timed, scores_only, heads, DIM),
            "wordkin, 4,096 dimensions": measure(timed, scores_only, heads, 4096),
        }
        report(f"{DRAWS:,} draws of {N} keys in {DIM} dimensions, heads={heads}", results)


PARTS = [simulation]
