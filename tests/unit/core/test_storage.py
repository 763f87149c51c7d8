"""Output directory checks, path resolution and seekable files."""

import io

import pytest

from solarscale.core.errors import InputError
from solarscale.core.locations import resolve_path
from solarscale.core.range_reads import SeekableFile
from solarscale.core.storage import StoragePrefix, check_output_directory


@pytest.mark.parametrize(
    ("file_names", "conflict"), [(None, "other files"), (["a.csv", "b.csv"], "b.csv")]
)
def test_check_output_directory_protects_unrelated_files(tmp_path, file_names, conflict):
    directory = StoragePrefix.from_location(tmp_path)
    check_output_directory(directory, lambda: False, file_names)
    directory.write("b.csv", b"")
    check_output_directory(directory, lambda: True, file_names)
    with pytest.raises(InputError, match=f"already contains {conflict}") as raised:
        check_output_directory(directory, lambda: False, file_names)
    assert raised.value.parameter == "out"


@pytest.mark.parametrize(
    ("path", "base_directory", "expected"),
    [
        ("a/b", "/configs", "/configs/a/b"),
        ("/a", "s3://bucket/configs", "/a"),
        ("s3://other/a", "/configs", "s3://other/a"),
        ("../a", "s3://bucket/jobs/configs", "s3://bucket/jobs/a"),
        ("~/a", "/configs", "/home/user/a"),
    ],
)
def test_resolve_path(monkeypatch, path, base_directory, expected):
    monkeypatch.setenv("HOME", "/home/user")
    assert resolve_path(path, base_directory) == expected


@pytest.mark.parametrize("read_ahead", [False, True])
def test_seekable_file_reads_requested_ranges(tmp_path, read_ahead):
    data = bytes(range(251)) * 4000
    prefix = StoragePrefix.from_location(tmp_path)
    prefix.write("file", data)
    file = SeekableFile(prefix, "file", read_ahead=read_ahead)
    assert file.read(10) == data[:10]
    file.seek(500_000)
    buffer = bytearray(8)
    assert (file.readinto(buffer), buffer) == (8, data[500_000:500_008])
    file.seek(-5, io.SEEK_END)
    assert (file.read(100), file.read(1)) == (data[-5:], b"")
    assert file.bytes_fetched == (2 * 65_536 + 13 if read_ahead else 23)
