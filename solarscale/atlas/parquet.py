"""Writing tables as a stream, and reading only the required parts of stored ones."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from solarscale.atlas.integrity import is_table_intact, read_table_metadata, report_missing_data
from solarscale.atlas.layout import get_run_key
from solarscale.atlas.schemas import BBOX_FIELDS, get_row_bounds
from solarscale.core.range_reads import SeekableFile
from solarscale.core.storage import StoragePrefix
from solarscale.geo.boxes import intersects_box

ROW_GROUP_SIZE = 5000
_DATA_PAGE_BYTES = 1 << 17
"""Small pages let a reader skip most of the geometries in a row group."""


def write_table(path: Path, schema: pa.Schema, parts: Iterable[pa.Table]) -> int:
    """Write a Parquet file with row groups of ROW_GROUP_SIZE rows.

    Args:
        path: The local file to create.
        schema: The schema of every part.
        parts: The rows, in spatial order. How they are split does not affect the file's bytes.

    Returns:
        The number of rows written.
    """
    attribute_columns = [field.name for field in schema if field.name != "geometry"]
    options = {
        "compression": "zstd",
        "data_page_size": _DATA_PAGE_BYTES,
        "write_statistics": [*attribute_columns, *(f"bbox.{name}" for name in BBOX_FIELDS)],
        "use_dictionary": [
            field.name for field in schema if field.type == pa.string() and field.name != "id"
        ],
    }
    buffer = schema.empty_table()
    row_count = 0
    with pq.ParquetWriter(path, schema, **options) as writer:
        for part in parts:
            row_count += len(part)
            buffer = pa.concat_tables([buffer, part])
            while len(buffer) >= ROW_GROUP_SIZE:
                # Chunks are combined so that equal rows give equal bytes.
                writer.write_table(buffer[:ROW_GROUP_SIZE].combine_chunks())
                buffer = buffer[ROW_GROUP_SIZE:]
        if len(buffer):
            writer.write_table(buffer.combine_chunks())
    return row_count


@contextmanager
def write_temporary_table(
    schema: pa.Schema, parts: Iterable[pa.Table]
) -> Iterator[tuple[Path, int]]:
    """Call `write_table` on a temporary file, and yield its path and its number of rows."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "table")
        yield path, write_table(path, schema, parts)


def serialize_table(table: pa.Table, compression: str = "zstd") -> bytes:
    """Encode `table` as a compressed Arrow IPC file, the format of internal tables."""
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression=compression)
    with pa.ipc.new_file(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def deserialize_table(data: bytes) -> pa.Table:
    """Decode the result of `serialize_table`."""
    return pa.ipc.open_file(data).read_all()


def open_atlas_file(root: StoragePrefix, key: str) -> SeekableFile:
    """Open a file that the manifest refers to, for range reads.

    Raises:
        MissingDataError: The file does not exist.
    """
    with report_missing_data(root, key):
        return SeekableFile(root, key)


class _Footer(NamedTuple):
    metadata: pq.FileMetaData
    group_bounds: np.ndarray


@lru_cache(maxsize=64)
def _read_footer(root: StoragePrefix, key: str, version: str | None) -> _Footer:
    """`version` is part of the cache key only, so that a replaced file is read again."""
    metadata = read_table_metadata(root, key)
    column_paths = [metadata.schema.column(index).path for index in range(metadata.num_columns)]
    bbox_indices = [column_paths.index(f"bbox.{name}") for name in BBOX_FIELDS]
    bounds = np.full((metadata.num_row_groups, 4), np.nan)
    for group_index in range(metadata.num_row_groups):
        west, south, east, north = map(metadata.row_group(group_index).column, bbox_indices)
        if not west.statistics.has_min_max:  # All geometries of the group are empty.
            continue
        bounds[group_index, :2] = west.statistics.min, south.statistics.min
        bounds[group_index, 2:] = east.statistics.max, north.statistics.max
    return _Footer(metadata, bounds)


@dataclass(frozen=True)
class TableFile:
    """A stored Parquet table that has a `bbox` column and is in spatial order.

    Its methods raise MissingDataError if the file is missing or corrupt.
    """

    root: StoragePrefix
    key: str

    def __str__(self) -> str:
        return f"{self.root}/{self.key}"

    def is_intact(self) -> bool:
        """Return whether the file exists and is not truncated."""
        return is_table_intact(self.root, self.key)

    def read_group_bounds(self) -> np.ndarray:
        """Return the (n, 4) CRS84 box of each row group; NaN if its geometries are all empty."""
        version = open_atlas_file(self.root, self.key).version
        return _read_footer(self.root, self.key, version).group_bounds

    def read_schema(self) -> pa.Schema:
        """Return the schema of the rows."""
        return self._open_file().schema_arrow

    def batch_row_groups(self, size: int) -> list[range]:
        """Split the row group indices into consecutive ranges of at most `size`."""
        indices = range(len(self.read_group_bounds()))
        return [indices[start : start + size] for start in indices[::size]]

    def iter_row_groups(
        self, indices: Iterable[int] | None = None, columns: Sequence[str] | None = None
    ) -> Iterator[pa.Table]:
        """Yield `columns` of the row groups at `indices`. None selects all of either."""
        file = self._open_file()
        for index in range(file.num_row_groups) if indices is None else indices:
            with report_missing_data(self.root, self.key):
                rows = file.read_row_group(index, columns, use_threads=False)
            yield rows

    def read_records(self) -> list[dict[str, Any]]:
        """Return all rows as dictionaries, without `geometry` and `bbox`."""
        file = self._open_file()
        columns = [name for name in file.schema_arrow.names if name not in ("geometry", "bbox")]
        with report_missing_data(self.root, self.key):
            return file.read(columns, use_threads=False).to_pylist()

    def read(
        self, bounds: np.ndarray | None = None, columns: Sequence[str] | None = None
    ) -> pa.Table:
        """Read the rows in an area, fetching only the row groups that intersect it.

        Args:
            bounds: A CRS84 box, or None for all rows.
            columns: The columns to read, or None for all. With `bounds`, it must include `bbox`.

        Returns:
            The rows whose `bbox` overlaps or touches `bounds`.
        """
        empty_table = self.read_schema().empty_table()
        if bounds is None:
            parts = list(self.iter_row_groups(None, columns))
        else:
            indices = np.flatnonzero(intersects_box(self.read_group_bounds(), bounds)).tolist()
            parts = [
                rows.filter(intersects_box(get_row_bounds(rows), bounds))
                for rows in self.iter_row_groups(indices, columns)
            ]
        return pa.concat_tables(parts or [empty_table.select(columns or empty_table.column_names)])

    def _open_file(self) -> pq.ParquetFile:
        file = open_atlas_file(self.root, self.key)
        footer = _read_footer(self.root, self.key, file.version)
        return pq.ParquetFile(file, metadata=footer.metadata, pre_buffer=self.root.is_remote)


@dataclass(frozen=True)
class TableParts:
    """The temporary tables of one run, through which workers and the driver exchange rows."""

    root: StoragePrefix
    run_name: str

    def write_part(self, table: str, index: int, rows: pa.Table) -> None:
        """Store `rows` as part number `index` of `table`."""
        self.root.write(self._get_part_key(table, index), serialize_table(rows, "lz4"))

    def read_parts(self, table: str, indices: Iterable[int]) -> Iterator[pa.Table]:
        """Yield the parts of `table` at `indices`, reading one at a time."""
        for index in indices:
            key = self._get_part_key(table, index)
            with report_missing_data(self.root, key):
                rows = deserialize_table(self.root.read(key))
            yield rows

    def upload_table(self, table: str, path: Path) -> TableFile:
        """Copy a local Parquet file to where all workers can read it, until `delete_all`."""
        key = f"{self._directory_key}/{table}.parquet"
        self.root.write(key, path)
        return TableFile(self.root, key)

    def delete_all(self) -> None:
        """Delete every part and uploaded table of the run."""
        (self.root / self._directory_key).delete_tree()

    @property
    def _directory_key(self) -> str:
        return get_run_key(self.run_name, "parts")

    def _get_part_key(self, table: str, index: int) -> str:
        return f"{self._directory_key}/{table}-{index}.arrow"
