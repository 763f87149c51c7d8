"""Dividing an atlas into tiles with a bounded number of rows, however the rows are distributed."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solarscale.analysis.alignment.settings import Partitioning
from solarscale.atlas.derived import DerivedRun
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import get_row_bounds
from solarscale.core.executor import compute_tasks
from solarscale.core.progress import ProgressCallback
from solarscale.core.system import get_cpu_count
from solarscale.geo.boxes import compute_group_bounds, compute_hilbert_keys, compute_total_bounds

_HILBERT_KEY_COUNT = 1 << 52
_ROW_GROUPS_PER_TASK = 50


class HilbertTile(NamedTuple):
    """The unit of work of a comparison.

    Attributes:
        number: The tile's index in Hilbert order.
        keys: The range of Hilbert keys that the tile owns.
        bounds: (4,) the longitude and latitude bounds of its rows.
    """

    number: int
    keys: range
    bounds: np.ndarray

    def contains_keys(self, keys: np.ndarray) -> np.ndarray:
        """Return whether the tile owns each Hilbert key."""
        return (keys >= self.keys.start) & (keys < self.keys.stop)


class _Partitions(NamedTuple):
    """Parallel arrays: (n,) partition indices, (n,) row counts and (n, 4) bounds."""

    indices: np.ndarray
    row_counts: np.ndarray
    bounds: np.ndarray

    def merge_duplicates(self) -> _Partitions:
        """Return one entry per partition, in ascending order."""
        indices, groups = np.unique(self.indices, return_inverse=True)
        bounds = compute_group_bounds(self.bounds, groups, len(indices))
        return _Partitions(indices, np.bincount(groups, self.row_counts), bounds)


def plan_tiles(
    tables: Sequence[TableFile],
    partitioning: Partitioning,
    executor: Executor,
    progress: ProgressCallback,
) -> list[HilbertTile]:
    """Divide the rows of `tables` into tiles, reading only their `bbox` columns.

    Args:
        tables: Every table that the comparison will read by tile.
        partitioning: The partition size and the row limit.
        executor: Runs the reads.
        progress: Receives the "Planning" events.

    Returns:
        The tiles that contain rows, in Hilbert order.
    """
    tasks = [
        partial(_count_partition_rows, table, row_groups, partitioning.partition_bits)
        for table in tables
        for row_groups in table.batch_row_groups(_ROW_GROUPS_PER_TASK)
    ]
    if not tasks:
        return []
    results = compute_tasks(
        executor, tasks, task_count=len(tasks), label="Planning", progress=progress
    )
    fields = map(np.concatenate, zip(*results, strict=True))
    partitions = _Partitions(*fields).merge_duplicates()
    partition_count = _HILBERT_KEY_COUNT >> partitioning.partition_bits
    extents = _bisect_partitions(partitions, 0, partition_count, partitioning)
    return [HilbertTile(number, keys, bounds) for number, (keys, bounds) in enumerate(extents)]


def stage_tile_parts(
    run: DerivedRun,
    schemas: Mapping[str, pa.Schema],
    first_ids: Sequence[int],
    id_columns: Sequence[str],
) -> None:
    """Concatenate the parts that the tiles wrote into the run's tables, and delete the parts.

    Args:
        run: The run.
        schemas: The schema of each table.
        first_ids: For each tile, the ID that replaces its local ID -1. The next one replaces -2.
        id_columns: The columns that have local IDs, in the tables that contain them.
    """

    def renumber_part(table: pa.Table, first_id: int) -> pa.Table:
        for name in set(id_columns) & set(table.column_names):
            column = table[name]
            ids = pc.if_else(pc.less(column, 0), pc.subtract(first_id - 1, column), column)
            table = table.set_column(table.column_names.index(name), name, ids)
        return table

    def stage_table(name: str) -> None:
        parts = run.parts.read_parts(name, range(len(first_ids)))
        run.stage_table(name, schemas[name], map(renumber_part, parts, first_ids, strict=True))

    with ThreadPoolExecutor(get_cpu_count()) as pool:
        list(pool.map(stage_table, schemas))
    run.parts.delete_all()


def _count_partition_rows(table: TableFile, row_groups: range, partition_bits: int) -> _Partitions:
    bounds = get_row_bounds(pa.concat_tables(table.iter_row_groups(row_groups, ["bbox"])))
    indices = compute_hilbert_keys(bounds) >> partition_bits
    return _Partitions(indices, np.ones(len(bounds)), bounds).merge_duplicates()


def _bisect_partitions(
    partitions: _Partitions, start: int, stop: int, partitioning: Partitioning
) -> Iterator[tuple[range, np.ndarray]]:
    """Yield the key range and bounds of each tile in the partitions from `start` to `stop`.

    Bisecting the curve gives rectangles, so a tile's bounds contain few rows of other tiles.
    """
    in_range = slice(*np.searchsorted(partitions.indices, [start, stop]))
    row_count = partitions.row_counts[in_range].sum()
    if row_count > partitioning.max_tile_rows and stop - start > 1:
        midpoint = (start + stop) // 2
        yield from _bisect_partitions(partitions, start, midpoint, partitioning)
        yield from _bisect_partitions(partitions, midpoint, stop, partitioning)
    elif row_count:
        keys = range(start << partitioning.partition_bits, stop << partitioning.partition_bits)
        yield keys, compute_total_bounds(partitions.bounds[in_range])
