import numpy as np
import pandas as pd
import pytest

import wordkin
from samples import zipf_documents

MARKUP = [
    "</script><script>window.ran=1</script>",
    "<img/src=x/onerror=window.ran=1>",
    "<b>bold</b>",
    "<!--<script>",
    "&amp;%{x}{{7*7}}#word=a",
    "__proto__",
]
OTHER_SCRIPTS = ["Python היא שפה טובה מאוד לכל דבר", "un bon café noir", "هذا كتاب جميل جدا"]


@pytest.fixture(scope="session")
def markup():
    """Words that a page would run or render if it did not keep them as text."""
    return MARKUP


@pytest.fixture(scope="session")
def corpus():
    """Two years in which w45 and w46 swap their uses, with markup in the text and the metadata."""
    texts = [f" {text} " for text in zipf_documents(60_000, words=200, length=30)]
    years = np.random.default_rng(0).choice(["1990", "<i>2000</script>"], len(texts))
    swap = {"w45": "w46", "w46": "w45"}
    for place in np.flatnonzero(years != "1990"):
        texts[place] = " ".join(swap.get(word, word) for word in texts[place].split())
    extra = [f"w1 {' '.join(MARKUP)} w2"] * 30 + OTHER_SCRIPTS * 6
    table = {"text": [*texts, *extra], "year": [*years, *years[: len(extra)]]}
    frame = pd.DataFrame(table).assign(email="ann@example.org")
    return wordkin.read(frame, column="text", tokenizer="whitespace")


@pytest.fixture(scope="session")
def vectors(corpus):
    return wordkin.train(corpus, 20)


@pytest.fixture(scope="session")
def report(corpus, vectors, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    options = {"by": "year", "block": "document", "title": MARKUP[0]}
    return wordkin.write_report(corpus, path, vectors=vectors, **options)
