"""Checks for corruption that GDAL reads without an error."""

import threading
from functools import lru_cache

from rasterio.io import DatasetReader

from solarscale.geo.gdal_env import collect_gdal_errors
from solarscale.geo.window import Window
from solarscale.imagery.discovery.archives import ArchiveMember, has_valid_crc, split_archive_path
from solarscale.imagery.discovery.files import read_archive_version
from solarscale.imagery.source import Source

_TILE_DATABASE_DRIVERS = ("GPKG", "MBTiles")
_MAX_CACHED_MEMBERS = 4096

_lock_table_lock = threading.Lock()
_has_valid_crc = lru_cache(maxsize=_MAX_CACHED_MEMBERS)(has_valid_crc)


def check_integrity(source: Source, dataset: DatasetReader, window: Window) -> None:
    """Check `source` before `window` is read from its open `dataset`.

    Args:
        source: A raster that GDAL reads.
        dataset: It must be closed after an error, because GDAL caches the invalid pixels.
        window: The pixels that will be read.

    Raises:
        OSError: A ZIP member's CRC differs, or a tile of a GeoPackage or MBTiles is undecodable.
    """
    if member := split_archive_path(source.path):
        with _lock_table_lock:
            lock = _get_member_lock(member)
        with lock:
            _check_member(member, source.version)
    if dataset.driver in _TILE_DATABASE_DRIVERS:
        # These drivers signal an error but return zeros, and rasterio's `read` discards the error.
        with collect_gdal_errors() as messages:
            dataset.checksum(1, window.slices)
        if messages:
            raise OSError(f"a tile is corrupt: {messages[0]}")


@lru_cache(maxsize=_MAX_CACHED_MEMBERS)
def _get_member_lock(member: ArchiveMember) -> threading.Lock:
    return threading.Lock()


@lru_cache(maxsize=_MAX_CACHED_MEMBERS)
def _check_member(member: ArchiveMember, version: str) -> None:
    """A success is cached by the member's `version`, and a failure by the archive's."""
    if not _has_valid_crc(member, read_archive_version(member.archive)):
        raise OSError("its CRC differs from the one in the ZIP archive")
