"""The main job: text to counts, counts to factors, and the whole run."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks import peers
from benchmarks.data import Data
from benchmarks.harness import THREADS, clock, measure, measure_python, report

RANK = 300
SKIP_GRAM = (
    "import sys; from gensim.models import Word2Vec;"
    f"Word2Vec(corpus_file=sys.argv[1], sg=1, vector_size={RANK}, workers={THREADS})"
    ".wv.save(sys.argv[2])"
)


def counting(data: Data) -> None:
    tokens, small = data.tokenised(), data.tokenised("wiki-2m")
    report(
        "File to sparse matrix: window 5, min count 5",
        {
            "`vectorizers`, tokenised, one direction": measure(count_by_vectorizers, tokens, small),
            "wordkin, tokenised": measure(count_by_wordkin, tokens, small),
            "wordkin, raw text": measure(count_by_wordkin, data.raw(), small),
        },
    )


def svd(data: Data) -> None:
    path = data.prepared(f"{data.corpus}.ppmi.npz", lambda to: save_ppmi(data.tokenised(), to))
    results = {"SciPy `svds`, PROPACK": measure(svd_by_propack, path)}
    results["wordkin"] = measure(svd_by_wordkin, path)
    exact = next(iter(results.values())).quality
    for name, result in results.items():
        energy, values = result.quality["energy"], result.quality["values"]
        quality = {
            "energy": energy / exact["energy"],
            "worst singular value off by": f"{np.abs(values / exact['values'] - 1).max():.1%}",
        }
        results[name] = result._replace(quality=quality)
    report(f"Rank-{RANK} SVD of the PPMI matrix", results)


def training(data: Data) -> None:
    output = data.work / "vectors.wk"
    train = "-m", "wordkin", "train", data.raw(), "-o", output, "--dim", RANK, "--threads", THREADS
    ours = measure_python(*train, repeat=3)
    peer = measure_python("-c", SKIP_GRAM, data.tokenised(), data.work / "vectors.kv")
    report(
        f"Text to saved {RANK}-d vectors, whole process",
        {"gensim skip-gram, tokenised": peer, "`wordkin train`, raw text": ours},
    )


def count_by_wordkin(path: Path, small: Path) -> dict[str, Any]:
    import wordkin

    def matrix_of(file: Path) -> sparse.csr_array:
        return wordkin.count(file, window=5, min_count=5, threads=THREADS).matrix

    matrix_of(small)
    for _ in range(5):
        with clock():
            matrix = matrix_of(path)
        quality = {"words": matrix.shape[0], "cells": matrix.nnz}
        del matrix
    return quality


def count_by_vectorizers(path: Path, small: Path) -> dict[str, Any]:
    vectorised(small.read_text("utf-8").splitlines()[:1000])
    with clock():
        matrix = vectorised(path.read_text("utf-8").splitlines())
    return {"words": matrix.shape[0], "cells": matrix.nnz}


def vectorised(lines: list[str]) -> Any:
    from vectorizers import TokenCooccurrenceVectorizer

    return TokenCooccurrenceVectorizer(
        window_radii=5,
        min_occurrences=5,
        window_orientations="after",
        normalize_windows=False,
        n_threads=THREADS,
        coo_initial_memory="2 GiB",
    ).fit_transform([line.split() for line in lines])


def save_ppmi(corpus: Path, to: Path) -> None:
    import wordkin

    matrix = peers.ppmi(wordkin.count(corpus, window=5, min_count=5).matrix)
    with to.open("wb") as file:
        sparse.save_npz(file, matrix, compressed=False)


def svd_by_wordkin(path: Path) -> dict[str, Any]:
    import wordkin

    matrix = sparse.load_npz(path)
    wordkin.truncated_svd(matrix[:3000], 100, tolerance=1e-3)
    for _ in range(3):
        with clock():
            u, s, _ = wordkin.truncated_svd(matrix, RANK, threads=THREADS)
    return quality_of(matrix, u, s)


def svd_by_propack(path: Path) -> dict[str, Any]:
    from scipy.sparse.linalg import svds

    matrix = sparse.load_npz(path)
    with clock():
        u, s, _ = svds(matrix, RANK, solver="propack", rng=0)
    return quality_of(matrix, u, s)


def quality_of(matrix: sparse.csr_array, u: np.ndarray, s: np.ndarray) -> dict[str, Any]:
    """The energy ‖MᵀU‖² of U once it is orthonormal to float64's precision."""
    u = u.astype(np.float64)
    orthonormal = u @ np.linalg.inv(np.linalg.cholesky(u.T @ u)).T
    energy = np.square(matrix.T @ orthonormal.astype(np.float32), dtype=np.float64).sum()
    return {"energy": energy, "values": np.sort(s)}


PARTS = [counting, svd, training]
