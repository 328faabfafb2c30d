import gc
import os
import resource
import tempfile
from contextlib import contextmanager

import psutil
import pytest

import wordkin
from samples import assert_same_counts, cut_into_blocks, zipf_documents
from wordkin import WordkinError
from wordkin.runtime import memory
from wordkin.runtime.blocks import InMemory
from wordkin.runtime.memory import Budget, memory_budget

DOCUMENTS = zipf_documents(120_000, words=1200)


@pytest.fixture
def starved(monkeypatch, tmp_path):
    """Within it, every block goes to a scratch file and the corpus takes several streams."""

    @contextmanager
    def starve():
        with monkeypatch.context() as patch:
            patch.setattr(tempfile, "tempdir", str(tmp_path))
            patch.setattr(Budget, "blocks", 0)
            patch.setattr(Budget, "tasks", 4e6)
            patch.setattr("wordkin.counts.tasks._MOST_PLACES", 30_000)
            yield

    return starve


@pytest.fixture
def corpus():
    return cut_into_blocks(wordkin.read([*DOCUMENTS[:500], " ".join(DOCUMENTS[500:])]), 7000)


def scratch_files(folder):
    gc.collect()
    files = [f"/proc/self/fd/{fd}" for fd in range(3, 1024)]
    return [f for f in files if os.path.realpath(f).startswith(str(folder))]


@pytest.mark.parametrize(
    ("written", "size"),
    [("2GB", 2e9), ("1.5 g", 1.5e9), ("512MiB", 2**29), ("500mb", 5e8), (10**9, 1e9), (4e9, 4e9)],
)
def test_sizes_as_people_write_them(written, size):
    assert memory_budget(written).total == size


@pytest.mark.parametrize("written", ["lots", "-1GB", "", True])
def test_other_sizes_are_refused(written):
    with pytest.raises(WordkinError, match="a size such as"):
        memory_budget(written)


def test_the_default_follows_the_container(monkeypatch, tmp_path):
    monkeypatch.setattr(memory, "_limits", memory._limits.__wrapped__)
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [tmp_path / "max", tmp_path / "absent"])
    (tmp_path / "max").write_text("1000000000\n")
    assert memory_budget(None).total == 6e8
    (tmp_path / "max").write_text("max\n")
    assert memory_budget(None).total == 0.6 * psutil.virtual_memory().total


@pytest.mark.parametrize("job", [wordkin.count, wordkin.train])
def test_a_refusal_names_a_budget_that_works(job):
    distinct = 400_000 if job is wordkin.count else 70_000
    words = wordkin.read([" ".join(f"w{n} w{n % 50}" for n in range(distinct))])
    options = {} if job is wordkin.count else {"dim": 8, "min_count": 1, "subwords": 0}
    with pytest.raises(WordkinError, match=r"--memory \d+MB") as refusal:
        job(words, memory="300MB", **options)
    enough = str(refusal.value).split("--memory ")[1].split(")")[0]
    assert len(job(words, memory=enough, **options)) > 50


def test_a_budget_changes_neither_counts_nor_vectors(starved, corpus, tmp_path):
    options = {"window": 10, "weighting": "harmonic", "markers": True, "cap_markers": True}
    with starved():
        counts, vectors = wordkin.count(corpus, **options), wordkin.train(corpus, dim=20)
        assert wordkin.read(DOCUMENTS).tokens(7) == DOCUMENTS[7].split()
    assert not any(isinstance(block, InMemory) for block in counts.blocks)
    counts.save(tmp_path / "counts.wk")
    assert_same_counts(wordkin.load(tmp_path / "counts.wk"), wordkin.count(corpus, **options))
    assert (vectors.matrix == wordkin.train(corpus, dim=20).matrix).all()


@pytest.mark.skipif(not psutil.LINUX, reason="reads /proc")
def test_scratch_files_have_no_name_and_go_with_their_blocks(starved, corpus, tmp_path):
    with starved():
        counts = wordkin.count(corpus)
    assert len(scratch_files(tmp_path)) == 1
    assert not list(tmp_path.iterdir())
    del counts
    assert not scratch_files(tmp_path)


def test_many_spilled_blocks_need_few_open_files(starved, corpus, monkeypatch):
    monkeypatch.setattr("wordkin.counts.tasks._MOST_CELLS", 5000)
    expected = wordkin.merge([wordkin.count(corpus)] * 2)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (psutil.Process().num_fds() + 40, limits[1]))
    try:
        with starved():
            counts = wordkin.count(corpus)
            total = counts + counts
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert len(counts.blocks) > 60
    assert_same_counts(total, expected)


def test_a_full_scratch_disk_is_a_clear_error(starved, corpus):
    wordkin.count(corpus)  # the kernels' cache is written before writing is limited
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with starved(), pytest.raises(WordkinError, match=r"scratch files.*TMPDIR"):
            wordkin.count(corpus)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
