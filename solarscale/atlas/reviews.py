"""Stored review samples and annotations. Files are only added, so concurrent writers are safe."""

import json
import secrets
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import pyarrow as pa
import pyarrow.parquet as pq

from solarscale.atlas.layout import REVIEWS_DIRECTORY, RUNS_DIRECTORY, get_partition_name
from solarscale.atlas.schemas import build_geo_schema
from solarscale.core.errors import InputError
from solarscale.core.storage import StoragePrefix

_DESIGN_FIELDS = (
    ("kind", pa.string()),
    ("stratum", pa.string()),
    ("population", pa.int64()),
    ("unseen_m2", pa.float64()),
)
_DETECTION_FIELDS = (
    ("id", pa.string()),
    ("class", pa.string()),
    ("area_m2", pa.float64()),
    ("confidence", pa.float64()),
)
SAMPLE_SCHEMA = build_geo_schema(*_DESIGN_FIELDS, *_DETECTION_FIELDS)
"""Rows are in review order. `kind` is `detection`, `ground`, or `context` for nearby detections."""

QUEUE_SCHEMA = build_geo_schema(*_DETECTION_FIELDS, ("kwp", pa.float64()))
"""Scanned installations in review order, with the capacity at stake."""

CHANGE_SAMPLE_SCHEMA = build_geo_schema(
    *_DESIGN_FIELDS,
    ("area_m2", pa.float64()),
    ("previous_year", pa.int32()),
    ("shift_east_m", pa.float64()),
    ("shift_north_m", pa.float64()),
)
"""Every addition of a year, in review order. `kind` is `change` if it is sampled, else `reserve`.

`area_m2` is the area gained.
"""

type ItemCollection = Literal["samples", "queues", "changes"]
"""The directories of SAMPLE_SCHEMA, QUEUE_SCHEMA and CHANGE_SAMPLE_SCHEMA files."""

ITEM_COLLECTIONS: tuple[ItemCollection, ...] = ("samples", "queues", "changes")

ANNOTATIONS_SCHEMA = build_geo_schema(
    ("kind", pa.string()),
    ("verdict", pa.string()),
    ("class", pa.string()),
    ("origin", pa.string()),
    ("time", pa.timestamp("us", "UTC")),
)

_READER_THREADS = 8
_IMAGERY_KEY = b"imagery"


class ReviewFiles:
    """The review files of one year. Reading methods raise InputError for a corrupt file.

    Each sample and annotation file has an imagery digest, which names a stored table of the IDs
    of the reviewed imagery. The digest is empty in files that predate it.
    """

    def __init__(self, root: StoragePrefix, year: int) -> None:
        self._root = root
        self._year = year
        self._annotations_directory = get_partition_name(f"{REVIEWS_DIRECTORY}/verdicts", year)
        self._imagery_directory = get_partition_name(f"{REVIEWS_DIRECTORY}/imagery", year)
        self._annotation_cache: dict[str, pa.Table] = {}
        empty_history = _append_imagery_column(ANNOTATIONS_SCHEMA.empty_table())
        self._history: tuple[list[str], pa.Table] = ([], empty_history)
        self._sample_cache: dict[str, pa.Table] = {}

    def list_samples(self, collection: ItemCollection = "samples") -> list[str]:
        """Return the keys of the files of `collection`, oldest first."""
        return self._list_files(self._get_directory(collection))

    def read_sample(self, key: str) -> tuple[pa.Table, dict[str, Any], str]:
        """Return a sample's rows, the description of its sampling frame and its imagery digest."""
        if key not in self._sample_cache:
            self._sample_cache[key] = self._read_file(key)
        table = self._sample_cache[key]
        return table, json.loads(table.schema.metadata[b"frame"]), _get_imagery_digest(table)

    def add_sample(
        self,
        rows: pa.Table,
        frame: Mapping[str, Any],
        imagery_digest: str,
        collection: ItemCollection = "samples",
    ) -> None:
        """Store `rows` in `collection`, with the JSON description of their sampling `frame`."""
        metadata = {**rows.schema.metadata, "frame": json.dumps(frame)}
        rows = rows.replace_schema_metadata(metadata)
        self._add_file(self._get_directory(collection), rows, imagery_digest)

    def read_annotations(self) -> pa.Table:
        """Return all annotations, oldest first, with the imagery digest in the column `imagery`."""
        keys = self._list_files(self._annotations_directory)
        if new_keys := [key for key in keys if key not in self._annotation_cache]:
            with ThreadPoolExecutor(_READER_THREADS) as pool:
                new_tables = pool.map(self._read_annotation_file, new_keys)
                self._annotation_cache.update(zip(new_keys, new_tables, strict=True))
        # Extending the previous result avoids a table with one chunk per file.
        old_keys, history = self._history
        if keys[: len(old_keys)] != old_keys:
            old_keys = []
            history = history[:0]
        tables = [self._annotation_cache[key] for key in keys[len(old_keys) :]]
        history = pa.concat_tables([history, *tables]).combine_chunks()
        self._history = (keys, history)
        return history

    def add_annotations(self, rows: pa.Table, imagery_digest: str) -> None:
        """Store ANNOTATIONS_SCHEMA `rows` as a new file."""
        self._add_file(self._annotations_directory, rows, imagery_digest)

    def read_imagery_ids(self, imagery_digest: str) -> pa.Table:
        """Return the table that `add_imagery_ids` stored."""
        return self._read_file(f"{self._imagery_directory}/{imagery_digest}.parquet")

    def add_imagery_ids(self, rows: pa.Table, imagery_digest: str) -> None:
        """Store a run's table of imagery IDs, so that it outlives the run."""
        key = f"{self._imagery_directory}/{imagery_digest}.parquet"
        if not self._root.exists(key):
            self._write_file(key, rows)

    def _get_directory(self, collection: ItemCollection) -> str:
        return get_partition_name(f"{REVIEWS_DIRECTORY}/{collection}", self._year)

    def _list_files(self, directory: str) -> list[str]:
        return [key for key in self._root.list_keys(directory) if key.endswith(".parquet")]

    def _read_file(self, key: str) -> pa.Table:
        try:
            data = self._root.read(key)
        except FileNotFoundError:
            raise self._build_corruption_error(key) from None
        try:
            return pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
        except pa.ArrowException, OSError:
            raise self._build_corruption_error(key) from None

    def _read_annotation_file(self, key: str) -> pa.Table:
        table = self._read_file(key)
        if not table.schema.equals(ANNOTATIONS_SCHEMA) or not table.schema.metadata:
            raise self._build_corruption_error(key)
        return _append_imagery_column(table)

    def _build_corruption_error(self, key: str) -> InputError:
        remedy = "Restore it from a backup"
        if key.startswith(self._annotations_directory):
            remedy += ", or delete it to discard its annotations"
        return InputError(f"{self._root}/{key} is corrupt or missing. {remedy}.")

    def _add_file(self, directory: str, rows: pa.Table, imagery_digest: str) -> None:
        file_name = f"{time.time_ns():020d}-{secrets.token_hex(4)}.parquet"
        metadata = {**rows.schema.metadata, _IMAGERY_KEY: imagery_digest}
        self._write_file(f"{directory}/{file_name}", rows.replace_schema_metadata(metadata))

    def _write_file(self, key: str, rows: pa.Table) -> None:
        sink = pa.BufferOutputStream()
        pq.write_table(rows, sink, compression="zstd")
        # Writing elsewhere first keeps temporary files out of the public directory.
        temporary_key = f"{RUNS_DIRECTORY}/reviews/{secrets.token_hex(8)}.parquet"
        self._root.write(temporary_key, sink.getvalue().to_pybytes())
        self._root.move(temporary_key, key)


def _get_imagery_digest(table: pa.Table) -> str:
    return table.schema.metadata.get(_IMAGERY_KEY, b"").decode()


def _append_imagery_column(table: pa.Table) -> pa.Table:
    return table.append_column("imagery", pa.repeat(_get_imagery_digest(table), len(table)))
