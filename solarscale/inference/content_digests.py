"""Detecting sources whose contents changed although their version did not.

The version of a local file is its size and modification time, which a replacement can preserve.
That of a Zarr store on a web server covers only its metadata. An atlas therefore stores the first
content digest that it saw for each version, and a source with another digest gets a new version.
Copying a file over itself or changing its mode leaves the version, and so the blocks, as they are.
"""

import json
import math
import os
import zlib
from dataclasses import dataclass, replace
from typing import NamedTuple
from uuid import uuid4

import numpy as np

from solarscale.core.errors import InputError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import HTTP_SCHEMES, redact_url
from solarscale.core.range_reads import map_requests
from solarscale.core.storage import StoragePrefix
from solarscale.imagery.catalog import Catalog
from solarscale.imagery.discovery.files import RasterFile, read_file_version

_TOTAL_READ_BYTES = 256 << 20
"""It is divided among the files, so a small job hashes them entirely and a large one samples."""
_MIN_READ_BYTES = 64 << 10
_SAMPLE_COUNT = 16
_MAX_PROBED_CHUNKS = 100_000


class _DigestRecord(NamedTuple):
    """What is known about one version of a source.

    Attributes:
        first_digest: The digest when the version was first scanned.
        digest: The latest digest.
        state: A hash of the ctimes for which `digest` was computed.
        read_bytes: The maximum number of bytes of each file that the digests cover.
    """

    first_digest: str
    digest: str
    state: str
    read_bytes: int


@dataclass(frozen=True)
class ContentDigests:
    """The result of `compare_content_digests`.

    Attributes:
        catalog: The catalog, with a new version for each source whose contents changed.
        root: The atlas.
        key: The key of the year's records in `root`.
        data: The new contents of `key`, or None if it is up to date.
    """

    catalog: Catalog
    root: StoragePrefix
    key: str
    data: bytes | None

    def save(self) -> None:
        """Store the records. Call it with the year's lock held, before any block is written."""
        if self.data:
            self.root.write(self.key, self.data)


def compare_content_digests(root: StoragePrefix, year: int, catalog: Catalog) -> ContentDigests:
    """Compare the sources of `catalog` with the records of `year` in the atlas at `root`.

    A local file is read only if it is new or its ctime has changed. Nothing is written.

    Raises:
        InputError: The stored records are corrupt, or a source cannot be read.
    """
    key = f"digests/{year}.json"
    source_paths = {source.path for source in catalog.sources}
    files = [file for file in catalog.files if file.path in source_paths and _needs_digest(file)]
    if not files:
        return ContentDigests(catalog, root, key, None)
    stored_records = _read_records(root, key)
    records = dict(stored_records)
    path_count = sum(len(file.local_paths) or 1 for file in files)
    read_bytes = max(_MIN_READ_BYTES, _TOTAL_READ_BYTES // path_count)
    changed_digests = {}
    for file in files:
        name = compute_fingerprint(redact_url(file.path), file.version)
        record = _update_record(file, records.get(name), read_bytes)
        records[name] = record
        if record.digest != record.first_digest:
            changed_digests[file.path] = record.digest
    sources = [
        replace(source, version=compute_fingerprint(source.version, changed_digests[source.path]))
        if source.path in changed_digests
        else source
        for source in catalog.sources
    ]
    data = None if records == stored_records else json.dumps(records).encode()
    return ContentDigests(replace(catalog, sources=sources), root, key, data)


def _needs_digest(file: RasterFile) -> bool:
    return bool(file.local_paths or file.companion_version or _is_web_zarr(file))


def _is_web_zarr(file: RasterFile) -> bool:
    return file.is_zarr and file.path.startswith(HTTP_SCHEMES)


def _read_records(root: StoragePrefix, key: str) -> dict[str, _DigestRecord]:
    try:
        return {name: _DigestRecord(*values) for name, values in json.loads(root.read(key)).items()}
    except FileNotFoundError:
        return {}
    except ValueError, TypeError, AttributeError:
        raise InputError(f"{root}/{key} is corrupt. Restore it, or delete it.") from None


def _update_record(
    file: RasterFile, record: _DigestRecord | None, read_bytes: int
) -> _DigestRecord:
    read_bytes = record.read_bytes if record else read_bytes
    if _is_web_zarr(file):
        digest = _compute_chunk_digest(file.path)
        state = digest
    else:
        state = compute_fingerprint(file.read_change_times(), file.companion_version)
        if record and record.state == state:
            return record
        # Local companions are identified by their contents, so that a copy changes nothing.
        checksums = [_compute_checksum(path, read_bytes) for path in file.local_paths]
        digest = compute_fingerprint(checksums or file.companion_version)
    return _DigestRecord(record.first_digest if record else digest, digest, state, read_bytes)


def _compute_checksum(path: str, read_bytes: int) -> int | None:
    """Return the CRC of a file, or of evenly spaced samples if it exceeds `read_bytes`."""
    try:
        with open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            sample_bytes = math.ceil(min(size, read_bytes) / _SAMPLE_COUNT)
            checksum = 0
            for index in range(_SAMPLE_COUNT):
                file.seek((size - sample_bytes) * index // (_SAMPLE_COUNT - 1))
                checksum = zlib.crc32(file.read(sample_bytes), checksum)
            return checksum
    except OSError:  # Reading the pixels reports the error.
        return None


def _compute_chunk_digest(url: str) -> str:
    """Hash the ETag of every chunk. With too many chunks, return a value that is never reused."""
    import zarr
    from zarr.storage import ObjectStore

    root = StoragePrefix.from_location(url)
    store = ObjectStore(root.get_store(), read_only=True)
    members = zarr.open_group(store, mode="r", use_consolidated=True).members(max_depth=None)
    arrays = sorted(
        (member for _, member in members if isinstance(member, zarr.Array)),
        key=lambda array: array.path,
    )
    grid_shapes = [
        [
            -(-side // step)
            for side, step in zip(array.shape, array.shards or array.chunks, strict=True)
        ]
        for array in arrays
    ]
    if sum(map(math.prod, grid_shapes)) > _MAX_PROBED_CHUNKS:
        return uuid4().hex
    chunk_urls = (
        root.get_location(f"{array.path}/{array.metadata.encode_chunk_key(index)}")
        for array, grid_shape in zip(arrays, grid_shapes, strict=True)
        for index in np.ndindex(*grid_shape)
    )
    return compute_fingerprint(list(map_requests(read_file_version, chunk_urls)))
