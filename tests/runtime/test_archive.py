import json

import numpy as np
import pytest
import xxhash
from safetensors.numpy import load_file, save_file

from wordkin import WordkinError
from wordkin.runtime import archive
from wordkin.runtime.archive import Pieces, read_archive, write_archive

ARRAYS = {
    "bytes": np.arange(3, dtype=np.uint8),
    "transposed": np.arange(6, dtype=np.float32).reshape(2, 3).T,
    "strided": np.arange(10)[::3],
    "empty": np.empty((0, 4)),
}


@pytest.fixture
def path(tmp_path):
    write_archive(tmp_path / "a.wk", "things", {"size": 3}, ARRAYS)
    return tmp_path / "a.wk"


def test_we_and_safetensors_read_the_same_arrays(path):
    ours, theirs = read_archive(path, "things"), load_file(path)
    assert ours.record == {"size": 3}
    assert ours.arrays.keys() == ARRAYS.keys()
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(ours.arrays[name], array, strict=True)
        np.testing.assert_array_equal(theirs[name], array, strict=True)
        assert ours.arrays[name].flags.aligned


def test_pieces_give_the_same_bytes_as_a_whole_array(path, tmp_path):
    pieces = Pieces(np.dtype(np.int64), (4,), [np.array([0, 3], np.int32), np.array([6, 9])])
    write_archive(tmp_path / "b.wk", "things", {"size": 3}, ARRAYS | {"strided": pieces})
    assert (tmp_path / "b.wk").read_bytes() == path.read_bytes()


def test_a_map_and_its_file_never_change_each_other(path):
    content, opened = path.read_bytes(), read_archive(path)
    opened.arrays["bytes"][0] = 9
    assert path.read_bytes() == content
    write_archive(path, "things", {}, {"strided": np.zeros(99)})
    assert opened.arrays["strided"].tolist() == [0, 3, 6, 9]


def test_every_cut_and_every_changed_byte_is_refused(path):
    content = path.read_bytes()
    changed = (content[:n] + bytes([byte ^ 1]) + content[n + 1 :] for n, byte in enumerate(content))
    for mutant in [*changed, *(content[:n] for n in range(len(content))), content + b"\0"]:
        path.write_bytes(mutant)
        with pytest.raises(WordkinError, match=r"a\.wk"):
            read_archive(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda header: header["bytes"].update(shape=[10**15]),
        lambda header: header["bytes"].update(shape=[10**15], data_offsets=[0, 10**15]),
        lambda header: header["bytes"].update(dtype="I8"),
        lambda header: header["__metadata__"].update(wordkin='{"format": 1}'),
        lambda header: header["__metadata__"].update(wordkin='{"format": 1'),
    ],
)
def test_a_false_header_with_a_true_checksum_is_refused(path, change):
    content = path.read_bytes()
    end = 8 + int.from_bytes(content[:8], "little")
    change(header := json.loads(content[8:end]))
    text = json.dumps(header, separators=(",", ":")).encode()
    content = len(text).to_bytes(8, "little") + text + content[end:-8]
    path.write_bytes(content + xxhash.xxh3_64_digest(content))
    with pytest.raises(WordkinError, match=r"damaged|inconsistent"):
        read_archive(path)


def test_another_kind_a_newer_version_and_a_foreign_file_are_named(path, monkeypatch):
    with pytest.raises(WordkinError, match="holds things, but vectors"):
        read_archive(path, "vectors")
    with monkeypatch.context() as later:
        later.setattr(archive, "FORMAT_VERSION", 12)
        write_archive(path, "things", {}, {})
    with pytest.raises(WordkinError, match=r"format 12, newer .* Upgrade"):
        read_archive(path)
    save_file({"a": np.ones(2)}, path)
    with pytest.raises(WordkinError, match="not a file that wordkin saved"):
        read_archive(path)


def test_a_record_that_json_cannot_hold_is_refused(tmp_path):
    with pytest.raises(WordkinError, match=r"Cannot save \{1\}"):
        write_archive(tmp_path / "a.wk", "things", {"set": {1}}, {})
