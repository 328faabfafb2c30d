import pytest

from wordkin.text import batch
from wordkin.text.sources import delimited, records


@pytest.fixture
def write(tmp_path):
    """Make a file of exactly these bytes, or of this text in UTF-8."""

    def make(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return make


@pytest.fixture
def batches_of(monkeypatch):
    """Make batches this many bytes long, so that small inputs are cut as large ones are."""

    def use(size):
        monkeypatch.setattr(batch, "BATCH_BYTES", size)
        monkeypatch.setattr(delimited, "_SAMPLE_BYTES", size)
        monkeypatch.setattr(records, "_SAMPLE_BYTES", size)

    return use


@pytest.fixture(params=[16, 4 << 20], ids=["cut", "whole"])
def either_size(request, batches_of):
    """Run a test twice: with the input in many batches, and in one."""
    batches_of(request.param)
