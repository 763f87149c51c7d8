"""The guard against replacing a user's file."""

import pytest

from solarscale.core.errors import InputError
from solarscale.core.output_files import OutputFile
from solarscale.core.storage import StoragePrefix


@pytest.fixture
def path(tmp_path):
    """An output of `query`."""
    path = tmp_path / "new" / "panels.csv"
    OutputFile.prepare(path, "query").write(b"first")
    return path


def test_unmodified_output_is_replaced_also_in_moved_directory(path, tmp_path):
    moved_path = path.parent.rename(tmp_path / "moved") / path.name
    for data in (b"second", b"third"):
        OutputFile.prepare(moved_path, "query").write(data)
    assert moved_path.read_bytes() == b"third"


def test_empty_file_is_replaced(tmp_path):
    (tmp_path / "a.csv").touch()
    OutputFile.prepare(tmp_path / "a.csv", "query").write(b"rows")
    assert (tmp_path / "a.csv").read_bytes() == b"rows"


def test_modified_output_requires_overwrite(path):
    path.write_bytes(b"First")
    with pytest.raises(InputError, match=r"modified.*overwrite"):
        OutputFile.prepare(path, "query")
    OutputFile.prepare(path, "query", overwrite=True).write(b"second")
    assert path.read_bytes() == b"second"


def test_output_of_other_command_is_rejected(path):
    with pytest.raises(InputError, match="no record that report wrote it"):
        OutputFile.prepare(path, "report")


def test_file_modified_during_command_is_kept(path):
    output = OutputFile.prepare(path, "query")
    path.write_bytes(b"edited")
    with pytest.raises(InputError, match="modified"):
        output.write(b"second")
    assert path.read_bytes() == b"edited"


def test_output_is_replaceable_after_interrupted_write(path, monkeypatch):
    original_write = StoragePrefix.write

    def write_record_only(prefix, key, data):
        if key == path.name:
            raise KeyboardInterrupt
        original_write(prefix, key, data)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(StoragePrefix, "write", write_record_only)
        OutputFile.prepare(path, "query").write(b"second")

    OutputFile.prepare(path, "query").write(b"third")
    assert path.read_bytes() == b"third"
