"""Detecting missing and corrupt files of a run, which must never be read as empty."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, Self

import imagecodecs
import pyarrow as pa
import pyarrow.parquet as pq

from solarscale.atlas.layout import get_run_key, get_run_name
from solarscale.atlas.shards import Shard
from solarscale.core.errors import MissingDataError
from solarscale.core.range_reads import SeekableFile
from solarscale.core.storage import StoragePrefix
from solarscale.geo.window import Window

type _State = Literal["missing", "corrupt", "incomplete"]

_DECODING_ERRORS = (ValueError, OSError, imagecodecs.ZstdError)
"""What decoding a corrupt file raises. Arrow and JSON errors derive from the first two."""

_VERSIONS_FILE = "versions.json"
_MAX_CACHED_VERIFICATIONS = 1 << 18


def build_missing_data_error(
    root: StoragePrefix, key: str, state: _State = "missing"
) -> MissingDataError:
    """Return the error for the file or directory at `key`, with the command that recreates it."""
    kind = get_run_name(key).partition("-")[0]
    if kind.isdigit():
        hint = f"run the scan of {kind} again, which recomputes only what is lost"
    elif key.endswith(("/sites.parquet", "/sightings.parquet")):
        hint = "run 'solarscale change --redo', which assigns new site IDs if theirs are lost"
    else:
        hint = f"run {'stats' if kind == 'stats' else 'change'} again"
    action = "Restore"
    if state != "corrupt":
        action = "If prune ran during this command, repeat the command. Otherwise restore"
    return MissingDataError(f"{root}/{key} is {state}. {action} it from a backup, or {hint}.")


@contextmanager
def report_missing_data(root: StoragePrefix, key: str) -> Iterator[None]:
    """Raise MissingDataError if the `with` block fails to find or to decode the file at `key`."""
    try:
        yield
    except FileNotFoundError:
        raise build_missing_data_error(root, key) from None
    except _DECODING_ERRORS:
        raise build_missing_data_error(root, key, "corrupt") from None


def read_table_metadata(root: StoragePrefix, key: str) -> pq.FileMetaData:
    """Return the footer of the Parquet file at `key`, or raise MissingDataError."""
    with report_missing_data(root, key):
        return pq.read_metadata(SeekableFile(root, key))


def is_table_intact(root: StoragePrefix, key: str) -> bool:
    """Return whether the Parquet file at `key` exists and has a valid footer."""
    try:
        read_table_metadata(root, key)
    except MissingDataError:
        return False
    return True


@dataclass(frozen=True)
class RunInventory:
    """The files of one run, from one listing.

    Publishing records each file's ETag. Only files whose ETag differs are read to verify them.

    Attributes:
        root: The atlas's directory.
        run_name: The run.
        versions: The ETag of each existing key.
        recorded_versions: The ETag of each key when the run was published.
    """

    root: StoragePrefix
    run_name: str
    versions: Mapping[str, str | None]
    recorded_versions: Mapping[str, str]

    @classmethod
    def read(cls, root: StoragePrefix, run_name: str) -> Self:
        """List the run's directory, which need not exist."""
        objects = root.list_objects(get_run_key(run_name))
        versions = {metadata["path"]: metadata["e_tag"] for metadata in objects}
        recorded_versions = {}
        if (versions_key := get_run_key(run_name, _VERSIONS_FILE)) in versions:
            with suppress(FileNotFoundError, ValueError):  # The record is only a cache.
                recorded_versions = json.loads(root.read(versions_key))
        return cls(root, run_name, versions, recorded_versions)

    def record_versions(self) -> None:
        """Store the ETags. The caller has written or verified every file that the run needs."""
        versions_key = get_run_key(self.run_name, _VERSIONS_FILE)
        versions = {key: tag for key, tag in self.versions.items() if tag and key != versions_key}
        if versions != self.recorded_versions:
            self.root.write(versions_key, json.dumps(versions).encode())

    def verify_keys(self, keys: Iterable[str], block_px: int) -> None:
        """Raise MissingDataError for the first of `keys` that is missing or corrupt."""
        if key := min(self.find_unreadable_keys(keys, block_px), default=None):
            state: _State = "corrupt" if key in self.versions else "missing"
            raise build_missing_data_error(self.root, key, state)

    def find_unreadable_keys(self, keys: Iterable[str], block_px: int) -> set[str]:
        """Return those of `keys` that are missing or corrupt. Shards have sides of `block_px`."""
        required_keys = set(keys)
        unverified_keys = [
            key
            for key in required_keys & self.versions.keys()
            if self.versions[key] != self.recorded_versions.get(key, "")
        ]

        def verify_key(key: str) -> bool:
            return _is_file_intact(self.root, key, self.versions[key], block_px)

        results = zip(
            unverified_keys, self.root.map_concurrently(verify_key, unverified_keys), strict=True
        )
        corrupt_keys = {key for key, is_intact in results if not is_intact}
        return corrupt_keys | (required_keys - self.versions.keys())


@lru_cache(maxsize=_MAX_CACHED_VERIFICATIONS)
def _is_file_intact(root: StoragePrefix, key: str, version: str | None, block_px: int) -> bool:
    """`version` is part of the cache key only, so that a replaced file is read again."""
    try:
        if key.endswith(".parquet"):
            for _ in pq.ParquetFile(SeekableFile(root, key)).iter_batches(use_threads=False):
                pass
        elif key.endswith(".json"):
            json.loads(root.read(key))
        elif key.endswith(".arrow"):
            pa.ipc.open_file(root.read(key)).read_all()
        elif key.endswith(("/x/c/0", "/y/c/0")):
            return len(imagecodecs.zstd_decode(root.read(key))) > 0
        else:
            Shard(Window(0, 0, block_px, block_px), root.read(key)).validate_chunks()
    except _DECODING_ERRORS:
        return False
    return True
