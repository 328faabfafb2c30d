"""A real scheduler and two real workers on this machine."""

import gzip
import importlib.metadata
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from distributed import Client, get_task_stream

import wordkin
from samples import assert_same_counts, zipf_documents
from wordkin import WordkinError
from wordkin.cluster import connection, executor
from wordkin.runtime import progress

DOCUMENTS = zipf_documents(150_000, words=1500)
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class RealCluster:
    def __init__(self, folder, running):
        self._running, self._contact = running, ["--scheduler-file", folder / "scheduler.json"]
        self.scheduler = self._start("scheduler", "--port", "0")
        self.workers = []
        client = Client(scheduler_file=self._contact[1], timeout=120, set_as_default=False)
        self.client = running.enter_context(client)

    def _start(self, *args):
        command = [sys.executable, "-m", "dask", *args, *LOCAL, *self._contact]
        process = self._running.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        self._running.callback(process.kill)
        return process

    def ensure_workers(self, number):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        for _ in range(number - len(self.workers)):
            self.workers.append(self._start("worker", "--nthreads", "1", "--no-nanny"))
        self.client.wait_for_workers(number, timeout=120)


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with ExitStack() as running:
        yield RealCluster(tmp_path_factory.mktemp("dask"), running)


@pytest.fixture
def cluster(started):
    started.ensure_workers(2)
    return started


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """A file that is read in many byte ranges, most of them inside one long document."""
    monkeypatch.setattr("wordkin.text.batch.BATCH_BYTES", 10_000)
    monkeypatch.setattr("wordkin.counts.tasks._MOST_PLACES", 60_000)
    path = tmp_path / "corpus.txt"
    path.write_text("\n".join([*DOCUMENTS[:500], " ".join(DOCUMENTS[500:-9]), *DOCUMENTS[-9:]]))
    return path


def test_counts_are_identical_use_both_workers_and_outlive_the_client(cluster, corpus, monkeypatch):
    options = {"window": 7, "weighting": "harmonic", "markers": True, "min_count": 3}
    expected = wordkin.count(corpus.read_text().splitlines(), **options)
    monkeypatch.setattr("wordkin.text.sources.prose.Text.batches", None)  # only workers can read
    with get_task_stream(cluster.client) as tasks:
        counts = wordkin.count(corpus, client=cluster.client.scheduler.address, **options)
    assert len({task["worker"] for task in tasks.data}) == 2
    assert_same_counts(counts, expected)


def test_training_gives_the_same_bytes_and_no_block_visits_the_client(
    cluster, corpus, cli, tmp_path, monkeypatch
):
    monkeypatch.setattr(executor._Remote, "get", None)
    local, remote, address = tmp_path / "local.wk", tmp_path / "remote.wk", cluster.client.scheduler
    assert cli("train", corpus, "-o", local, "--dim", 20, "--phrases").status == 0
    on_cluster = "--dim", 20, "--phrases", "--scheduler", address.address
    assert cli("train", corpus, "-o", remote, *on_cluster).status == 0
    assert local.read_bytes() == remote.read_bytes()


def test_tables_lists_and_a_corpus_serve_too(cluster, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text(
        "text,year\n" + "".join(f"{d},{n % 3}\n" for n, d in enumerate(DOCUMENTS[:90]))
    )
    expected = wordkin.count(DOCUMENTS[1:90:3])
    for source, options in [
        (table, {"where": "year=1", "dedupe": True}),
        (DOCUMENTS[1:90:3], {}),
        (DOCUMENTS[1:90:3], {"tokenizer": str.split}),
        (wordkin.read(DOCUMENTS[1:90:3]), {}),
    ]:
        assert_same_counts(wordkin.count(source, client=cluster.client, **options), expected)


@pytest.mark.parametrize("during", ["Counting", "Factorising"])
def test_a_worker_killed_in_mid_run_changes_nothing(cluster, corpus, during):
    killed = []

    @contextmanager
    def killer(label, total):
        def advance(amount):
            if label == during and not killed:
                cluster.workers[0].kill()
                killed.append(cluster.workers[0].wait())

        yield advance

    with progress.watched_by(killer):
        vectors = wordkin.train(corpus, dim=20, client=cluster.client)
    assert killed
    assert (vectors.matrix == wordkin.train(corpus, dim=20).matrix).all()


def test_workers_unpack_a_folder_themselves(cluster, tmp_path, monkeypatch):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress("\n".join(DOCUMENTS[:50]).encode()))
    (tmp_path / "b.txt").write_text("\n".join(DOCUMENTS[50:60]))
    expected = wordkin.count(DOCUMENTS[:60])
    for part in ("Text", "SmallFiles"):
        monkeypatch.setattr(f"wordkin.text.sources.prose.{part}.batches", None)
    assert_same_counts(wordkin.count(tmp_path, client=cluster.client), expected)


def test_bad_text_on_a_worker_is_the_usual_error(cluster, tmp_path):
    (tmp_path / "old.txt").write_bytes("café au lait".encode("cp1252"))
    with pytest.raises(WordkinError, match="not UTF-8 at byte 3"):
        wordkin.count(tmp_path / "old.txt", client=cluster.client)


def test_a_file_that_workers_lack(cluster, corpus):
    with corpus.open() as file, pytest.raises(WordkinError, match="every worker mounts"):
        connection.check_files(cluster.client, [f"/dev/fd/{file.fileno()}"])


def test_another_version_on_the_workers(cluster, corpus, monkeypatch):
    class Newer:
        version = "99.0"

    monkeypatch.setattr(importlib.metadata, "distribution", lambda name: Newer)
    with pytest.raises(WordkinError, match=r"99\.0 here, but .* on tcp://127\.0\.0\.1"):
        wordkin.count(corpus, client=cluster.client)


def test_an_unreachable_scheduler(cli, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        status, _, err = cli("count", corpus, "-o", tmp_path / "c.wk", "--scheduler", address)
    assert status == 2
    assert f"Cannot reach a Dask scheduler at {address}" in err
    assert not (tmp_path / "c.wk").exists()


def test_a_scheduler_that_dies_in_mid_run(tmp_path, corpus):
    @contextmanager
    def killer(label, total):
        yield lambda amount: (doomed.scheduler.kill(), doomed.scheduler.wait())

    with ExitStack() as running:
        doomed = RealCluster(tmp_path, running)
        doomed.ensure_workers(1)
        with progress.watched_by(killer), pytest.raises(WordkinError, match="Dask"):
            wordkin.count(corpus, client=doomed.client.scheduler.address)


def test_a_scheduler_with_no_workers(tmp_path, corpus, monkeypatch):
    monkeypatch.setattr(connection, "WORKER_SECONDS", 0.2)
    with ExitStack() as running, pytest.raises(WordkinError, match="has no workers"):
        wordkin.count(corpus, client=RealCluster(tmp_path, running).client)
