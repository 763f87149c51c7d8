"""The cache of raster headers: an SQLite file in the user's cache directory, or in an atlas."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from affine import Affine

from solarscale.core.errors import InputError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.storage import StoragePrefix
from solarscale.core.system import get_cache_directory
from solarscale.core.version import __version__
from solarscale.geo.crs import get_affine_coefficients
from solarscale.imagery.discovery.files import RasterFile
from solarscale.imagery.source import ImageryOptions, Source

_FILE_NAME = "headers.sqlite"
_STORED_KEY = f"cache/{_FILE_NAME}"
_COMMON_FIELDS = (
    "reader",
    "width",
    "height",
    "crs",
    "bands",
    "white_level",
    "is_white_level_estimated",
    "nodata",
    "opaque_alpha",
    "has_mask_band",
    "is_lossy",
    "tile_shape",
    "is_truncated",
)
"""The cached fields of `Source` that most files of a survey have in common."""

_directory_override: ContextVar[Path | None] = ContextVar("cache_directory", default=None)


@dataclass
class StoredHeaderCache:
    """The working copy of an atlas's header cache.

    Attributes:
        root: The atlas.
        path: The local copy, which may not exist yet.
        checksum: The CRC of the cache in `root`, or None if there is none.
    """

    root: StoragePrefix
    path: Path
    checksum: int | None = None

    def save(self) -> None:
        """Upload the working copy if it has changed."""
        if not self.path.exists():
            return
        data = self.path.read_bytes()
        checksum = zlib.crc32(data)
        if checksum != self.checksum:
            self.root.write(_STORED_KEY, data)
            self.checksum = checksum


@contextmanager
def use_stored_header_cache(root: StoragePrefix) -> Iterator[StoredHeaderCache]:
    """Make the calling thread use the header cache of the atlas at `root` instead of the user's.

    A scheduled job usually starts on a new machine, whose own cache is empty.

    Yields:
        The working copy. Changes are discarded unless its `save` is called.
    """
    with TemporaryDirectory() as directory:
        cache = StoredHeaderCache(root, Path(directory, _FILE_NAME))
        with suppress(FileNotFoundError):
            data = root.read(_STORED_KEY)
            cache.path.write_bytes(data)
            cache.checksum = zlib.crc32(data)
        token = _directory_override.set(Path(directory))
        try:
            yield cache
        finally:
            _directory_override.reset(token)


class HeaderCache:
    """An SQLite table with one row per file. If it fails, headers are simply read again.

    Keys include the package version and the names of the cached fields in their stored order,
    so a row written in another format is never found.
    """

    def __init__(self, options: ImageryOptions, connection: sqlite3.Connection | None) -> None:
        """Wrap `connection`. With None, the cache stores nothing."""
        self._connection = connection
        self._key_salt = compute_fingerprint(
            __version__, _COMMON_FIELDS, options.bands, options.white_level, options.nodata
        )

    @classmethod
    def open(cls, options: ImageryOptions) -> HeaderCache:
        """Open or create the cache of headers that were read with `options`."""
        directory = _directory_override.get() or get_cache_directory()
        connection = None
        with suppress(OSError, sqlite3.Error):
            directory.mkdir(parents=True, exist_ok=True)
            connection = sqlite3.connect(directory / _FILE_NAME)
            connection.execute(
                "create table if not exists headers (key primary key, version, json)"
            )
        return cls(options, connection)

    def read_source(self, file: RasterFile) -> Source | None:
        """Return the cached source for the current version of `file`, or None."""
        if not self._connection or file.error:
            return None
        query = "select json from headers where key = ? and version = ?"
        try:
            cursor = self._connection.execute(query, (self._compute_key(file), _get_version(file)))
            row = cursor.fetchone()
        except sqlite3.Error:
            return None
        return _decode_source(file, row[0]) if row else None

    def write_sources(
        self, files: Sequence[RasterFile], results: Sequence[Source | InputError]
    ) -> None:
        """Store the result for each file in one transaction. Errors are not cached."""
        if not self._connection or not files:
            return
        rows = (
            (self._compute_key(file), _get_version(file), _encode_source(result))
            for file, result in zip(files, results, strict=True)
            if isinstance(result, Source)
        )
        with suppress(sqlite3.Error), self._connection:
            self._connection.executemany("replace into headers values (?, ?, ?)", rows)

    def close(self) -> None:
        """Close the database."""
        if self._connection:
            self._connection.close()

    def _compute_key(self, file: RasterFile) -> str:
        """Hash the path, because a URL may hold a signature."""
        return compute_fingerprint(self._key_salt, file.path, file.hints.bands, file.hints.nodata)


def _get_version(file: RasterFile) -> str:
    """Include ctime, because a replaced file can have the same size and modification time."""
    return f"{file.version} {file.companion_version} {file.read_change_times()}"


def _encode_source(source: Source) -> str:
    coefficients = get_affine_coefficients(source.transform) if source.transform else None
    iso_date = source.acquisition_date.isoformat() if source.acquisition_date else None
    common_json = json.dumps([getattr(source, name) for name in _COMMON_FIELDS])
    return json.dumps([coefficients, iso_date, source.brightness, common_json])


def _decode_source(file: RasterFile, text: str) -> Source:
    coefficients, iso_date, brightness, common_json = json.loads(text)
    return Source(
        file.path,
        file.version,
        transform=Affine(*coefficients) if coefficients else None,
        acquisition_date=date.fromisoformat(iso_date) if iso_date else None,
        brightness=tuple(brightness) if brightness else None,
        remote_dependencies=file.remote_dependencies,
        **_decode_common_fields(common_json),
    )


@lru_cache(maxsize=1024)
def _decode_common_fields(text: str) -> dict[str, Any]:
    """The cache makes sources with equal fields refer to the same objects, which saves memory."""
    values = (tuple(value) if isinstance(value, list) else value for value in json.loads(text))
    return dict(zip(_COMMON_FIELDS, values, strict=True))
