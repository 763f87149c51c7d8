"""Members of ZIP archives, which have paths such as `delivery.zip!/tiles/a.tif`."""

import io
import lzma
import re
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from solarscale.core.errors import Parameter
from solarscale.core.locations import HTTP_SCHEMES, redact_url, split_query
from solarscale.core.range_reads import MAX_REQUEST_BYTES, SeekableFile
from solarscale.core.storage import split_location
from solarscale.imagery.source import CorruptFileError

MEMBER_SEPARATOR = "!/"

_MEMBER_PATH = re.compile(r"(.*?\.zip)!/(.*)", re.IGNORECASE | re.DOTALL)
_GDAL_MEMBER_PATH = re.compile(r"/vsizip/\{?(.*?\.zip)\}?(?:/(.*))?", re.IGNORECASE)
_GDAL_COMPRESSION_METHODS = (0, 8, 9)
"""Stored, Deflate and Deflate64."""
_ENCRYPTED_FLAG = 1
_MAX_VERIFIED_BYTES = 512 << 20
"""Each process that reads a part of a member verifies all of it."""
_MAX_NESTED_ZIP_BYTES = 64 << 20
_DECODING_ERRORS = (
    *(BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError),
)


class ArchiveMember(NamedTuple):
    """The location of a ZIP archive, and the name of a file in it."""

    archive: str
    name: str

    @property
    def path(self) -> str:
        """The member's path. The query of an HTTP URL stays at the end."""
        base, query = split_query(self.archive)
        return base + MEMBER_SEPARATOR + self.name + query


def split_archive_path(path: str) -> ArchiveMember | None:
    """Reverse `ArchiveMember.path`. Return None if `path` is not inside an archive."""
    if MEMBER_SEPARATOR not in path:
        return None
    base, query = split_query(path)
    match = _MEMBER_PATH.fullmatch(base)
    return ArchiveMember(match[1] + query, match[2]) if match else None


def convert_vsizip_path(path: str) -> str:
    """Convert GDAL's `/vsizip/` syntax to that of `ArchiveMember`. Other paths are unchanged."""
    match = _GDAL_MEMBER_PATH.fullmatch(path)
    if not match:
        return path
    archive = f"/{match[1]}" if match[1].startswith("vsi") else match[1]
    return ArchiveMember(archive, match[2]).path if match[2] else archive


def is_readable_by_gdal(entry: ZipInfo) -> bool:
    """Return whether `entry` is unencrypted, and GDAL supports its compression method."""
    is_encrypted = entry.flag_bits & _ENCRYPTED_FLAG
    return not is_encrypted and entry.compress_type in _GDAL_COMPRESSION_METHODS


def list_zip_entries(archive: str, version: object) -> dict[str, ZipInfo]:
    """Return the files of a ZIP archive by name, reading only its central directory.

    Args:
        archive: An absolute path or a URL.
        version: A hashable value that changes with the archive, as the key of a cache.

    Raises:
        CorruptFileError: `archive` is not a complete ZIP archive.
    """
    return _open_zip(archive, version)[1]


def read_zip_member(member: ArchiveMember, version: object, max_bytes: int) -> bytes:
    """Return up to `max_bytes` of an entry of `list_zip_entries`, which documents `version`."""
    zip_file, entries = _open_zip(member.archive, version)
    with _convert_decoding_errors(member.archive), zip_file.open(entries[member.name]) as file:
        return file.read(max_bytes)


def has_valid_crc(member: ArchiveMember, version: object) -> bool:
    """Return False if `member` is corrupt. Large and Deflate64 members are not verified."""
    zip_file, entries = _open_zip(member.archive, version)
    entry = entries[member.name]
    is_decodable = entry.compress_type in (ZIP_STORED, ZIP_DEFLATED)
    if not is_decodable or entry.file_size > _MAX_VERIFIED_BYTES:
        return True
    try:
        with zip_file.open(entry) as file:
            while file.read(MAX_REQUEST_BYTES):
                pass
    except BadZipFile, zlib.error, EOFError:
        return False
    return True


def list_nested_names(member: ArchiveMember, version: object) -> set[str] | None:
    """Return the names in a ZIP archive inside another, or None if it is large or unreadable."""
    zip_file, entries = _open_zip(member.archive, version)
    entry = entries[member.name]
    if entry.file_size > _MAX_NESTED_ZIP_BYTES:
        return None
    try:
        return set(ZipFile(io.BytesIO(zip_file.read(entry))).namelist())
    except _DECODING_ERRORS:
        return None


def iter_tar_names(archive: str) -> Iterator[str]:
    """Yield the member names of a tar archive, which is read only as far as needed."""
    with (
        _convert_decoding_errors(archive),
        io.BufferedReader(_open_file(archive), MAX_REQUEST_BYTES) as file,
        tarfile.open(fileobj=file) as tar_file,
    ):
        yield from (entry.name for entry in tar_file)


@lru_cache(maxsize=8)
def _open_zip(archive: str, version: object) -> tuple[ZipFile, dict[str, ZipInfo]]:
    """Return the archive and its entries, named as in GDAL. It holds no file descriptor."""
    with _convert_decoding_errors(archive):
        zip_file = ZipFile(_open_file(archive))
    entries = {
        entry.filename.replace("\\", "/").removeprefix("./"): entry for entry in zip_file.infolist()
    }
    return zip_file, {name: entry for name, entry in entries.items() if not name.endswith("/")}


def _open_file(path: str) -> SeekableFile:
    # With `read_ahead` no HEAD request is sent, which a signed URL does not allow.
    return SeekableFile(*split_location(path), read_ahead=path.startswith(HTTP_SCHEMES))


@contextmanager
def _convert_decoding_errors(archive: str) -> Iterator[None]:
    try:
        yield
    except _DECODING_ERRORS as error:
        cause = redact_url(error).partition("\n")[0]
        raise CorruptFileError(
            f"{redact_url(archive)}: not a readable archive ({cause}). Copy or download it "
            "again, or omit it with ",
            Parameter("exclude"),
            ".",
        ) from None
