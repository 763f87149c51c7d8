"""Reading a year's detections: its installations, less those rejected, plus those drawn.

The scan's table is never rewritten. A small table of corrections is applied to each row group as
it is read.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, override

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from solarscale.analysis.capacity.stored_settings import get_year_capacity
from solarscale.atlas.derived import DerivedRun, get_derived_table
from solarscale.atlas.layout import get_partition_name
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import (
    CORRECTIONS_SCHEMA,
    DETECTIONS_SCHEMA,
    decode_geometries,
    get_row_bounds,
)
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, MissingDataError
from solarscale.geo.boxes import (
    compute_box_centers,
    compute_group_bounds,
    compute_hilbert_keys,
    intersects_box,
)
from solarscale.postprocessing.attributes import Capacity

_DEFAULT_VALUES = {"review_state": "unreviewed", "may_predate": False}


class _Overlay(NamedTuple):
    """Corrections, indexed by the row groups of the scan's table.

    Attributes:
        rows: The corrections.
        bounds: (n, 4) their bounds.
        added_rows: The accepted and drawn rows among them.
        added_groups: The index of the row group that each of `added_rows` is appended to.
        group_bounds: The bounds of each row group, including its added rows.
    """

    rows: pa.Table
    bounds: np.ndarray
    added_rows: pa.Table
    added_groups: np.ndarray
    group_bounds: np.ndarray


@dataclass(frozen=True)
class DetectionsTable(TableFile):
    """Rows of DETECTIONS_SCHEMA. `key` is that of the uncorrected `installations` table.

    Attributes:
        scan_totals: The count and the area in square meters of the installations.
        capacity: Replaces the conversion to `kwp` of the scan, unless it is None.
        corrections_file: The cached corrections, if any.
        uncached_overlay: The corrections, if they are not cached.
    """

    scan_totals: tuple[int, float]
    capacity: Capacity | None = None
    corrections_file: TableFile | None = None
    uncached_overlay: _Overlay | None = field(default=None, compare=False)

    @property
    def corrections(self) -> pa.Table:
        """Rows of CORRECTIONS_SCHEMA. They replace the installations that have their IDs."""
        overlay = self._load_overlay()
        return self._convert_capacity(overlay.rows if overlay else CORRECTIONS_SCHEMA.empty_table())

    def compute_totals(self) -> tuple[int, float]:
        """Return the count and the area in square meters of the detections."""
        count, area_m2 = self.scan_totals
        if overlay := self._load_overlay():
            states = overlay.rows["review_state"].to_numpy()
            signs = (states == "drawn").astype(int) - np.isin(states, ("rejected", "replaced"))
            count += int(signs.sum())
            area_m2 += float(signs @ overlay.rows["area_m2"].to_numpy())
        return count, area_m2 if count else 0.0

    def read_rejected(self, bounds: np.ndarray) -> np.ndarray:
        """Return the outlines of the rejected installations that intersect a CRS84 box."""
        return decode_geometries(self.read_rejected_rows(bounds))

    def read_rejected_rows(self, bounds: np.ndarray) -> pa.Table:
        """Return the rows of the rejected installations that intersect a CRS84 box."""
        rows = self.read_corrections(bounds)
        return rows.filter(pc.equal(rows["review_state"], "rejected"))

    def read_corrections(self, bounds: np.ndarray) -> pa.Table:
        """Return the `corrections` whose bounding box intersects a CRS84 box."""
        overlay = self._load_overlay()
        if overlay is None:
            return CORRECTIONS_SCHEMA.empty_table()
        indices = np.flatnonzero(intersects_box(overlay.bounds, bounds))
        return self._convert_capacity(overlay.rows.take(indices))

    @override
    def read_group_bounds(self) -> np.ndarray:
        overlay = self._load_overlay()
        return overlay.group_bounds if overlay else self._scan_table.read_group_bounds()

    @override
    def iter_row_groups(
        self, indices: Iterable[int] | None = None, columns: Sequence[str] | None = None
    ) -> Iterator[pa.Table]:
        names = list(DETECTIONS_SCHEMA.names if columns is None else columns)
        overlay = self._load_overlay()
        required_names = {*names, "area_m2", *(("id", "bbox") if overlay else ())}
        schema = pa.schema(
            [column for column in DETECTIONS_SCHEMA if column.name in required_names],
            DETECTIONS_SCHEMA.metadata,
        )
        stored_names = [name for name in schema.names if name not in _DEFAULT_VALUES]
        scan_indices = range(len(self._scan_table.read_group_bounds()))
        group_indices = list(range(len(self.read_group_bounds())) if indices is None else indices)
        scan_groups = self._scan_table.iter_row_groups(
            [index for index in group_indices if index in scan_indices], stored_names
        )
        for index in group_indices:
            rows = schema.empty_table()
            if index in scan_indices:
                rows = _append_defaults(next(scan_groups), schema)
            if overlay:
                rows = _apply_overlay(rows, overlay, index)
            yield self._convert_capacity(rows).select(names)

    @override
    def read_records(self) -> list[dict[str, Any]]:
        return self.read(None, DETECTIONS_SCHEMA.names[:-2]).to_pylist()

    @override
    def read_schema(self) -> pa.Schema:
        return DETECTIONS_SCHEMA

    @property
    def _scan_table(self) -> TableFile:
        return TableFile(self.root, self.key)

    def _load_overlay(self) -> _Overlay | None:
        if self.corrections_file:
            return _read_overlay(self._scan_table, self.corrections_file)
        return self.uncached_overlay

    def _convert_capacity(self, rows: pa.Table) -> pa.Table:
        if self.capacity is None or "kwp" not in rows.column_names:
            return rows
        kwp = pa.array(self.capacity.estimate_kwp(rows["area_m2"].to_numpy()), pa.float64())
        return rows.set_column(rows.column_names.index("kwp"), "kwp", kwp)


def open_detections(atlas: Atlas, year: int, *, write_cache: bool = True) -> DetectionsTable:
    """Open the detections of a year. The first call after a new verdict computes its corrections.

    Args:
        atlas: The atlas, which may be read-only.
        year: A published year.
        write_cache: Whether to store new corrections under `runs/`, if the atlas is writable.

    Returns:
        The table, whose `kwp` does not depend on mounting or age.

    Raises:
        InputError: `year` is not published, or an annotation file is corrupt.
    """
    record = atlas.get_year(year)
    capacity = get_year_capacity(atlas, year)
    scan_table = atlas.get_scan_table("installations", year)
    corrections_file, uncached_overlay = _prepare_corrections(atlas, year, scan_table, write_cache)
    return DetectionsTable(
        root=scan_table.root,
        key=scan_table.key,
        scan_totals=(int(record.totals.installations), record.totals.area_m2),
        capacity=None if capacity == record.settings.capacity else capacity,
        corrections_file=corrections_file,
        uncached_overlay=uncached_overlay,
    )


def find_valued_detections(atlas: Atlas, year: int) -> TableFile | None:
    """Return the `detections` of `year` that `change` wrote, or None unless they are valid."""
    return get_derived_table(atlas, "change", get_partition_name("detections", year))


def open_valued_detections(atlas: Atlas, year: int) -> TableFile:
    """Open the detections of `year`, with the `kwp` of their sites if `change` is valid."""
    return find_valued_detections(atlas, year) or open_detections(atlas, year)


def _prepare_corrections(
    atlas: Atlas, year: int, scan_table: TableFile, write_cache: bool
) -> tuple[TableFile | None, _Overlay | None]:
    """Return the cached corrections, or else an overlay in memory; neither without verdicts."""
    if not atlas.verdict_keys:
        return None, None
    run = DerivedRun(atlas.root, atlas.corrections_run)
    table_name = get_partition_name("corrections", year)
    corrections_file = run.get_table(table_name)
    if corrections_file.is_intact():
        with suppress(MissingDataError):  # A corrupt cache is recomputed.
            _read_overlay(scan_table, corrections_file)
            return corrections_file, None

    rows = _compute_corrections(_CorrectionsKey(corrections_file, atlas, year))
    if write_cache:
        with suppress(InputError, OSError):  # Reading must not require write access.
            atlas.root.check_writable()
            run.stage_table(table_name, CORRECTIONS_SCHEMA, [rows])
            return corrections_file, None
    return None, _build_overlay(scan_table, rows)


@dataclass(frozen=True)
class _CorrectionsKey:
    """The inputs of a year's corrections, compared by the cache file that they determine."""

    file: TableFile
    atlas: Atlas = field(compare=False)
    year: int = field(compare=False)


@lru_cache(maxsize=2)
def _compute_corrections(key: _CorrectionsKey) -> pa.Table:
    # This imports pandas and SciPy, which an atlas without reviews does not need.
    from solarscale.analysis.detections.corrections import compute_corrections

    return compute_corrections(key.atlas, key.year)


@lru_cache(maxsize=16)
def _read_overlay(scan_table: TableFile, corrections_file: TableFile) -> _Overlay:
    return _build_overlay(scan_table, corrections_file.read())


def _build_overlay(scan_table: TableFile, rows: pa.Table) -> _Overlay:
    rows = rows.combine_chunks()
    added_rows = rows.filter(pc.is_in(rows["review_state"], pa.array(["accepted", "drawn"])))
    added_bounds = get_row_bounds(added_rows)
    scan_bounds = scan_table.read_group_bounds()
    added_groups = np.zeros(len(added_rows), int)
    if len(scan_bounds):
        centers = shapely.points(compute_box_centers(added_bounds))
        tree = shapely.STRtree(shapely.box(*scan_bounds.T))
        row_indices, group_indices = tree.query_nearest(centers, all_matches=False)
        added_groups[row_indices] = group_indices
    group_bounds = compute_group_bounds(
        np.vstack([scan_bounds, added_bounds]),
        np.concatenate([np.arange(len(scan_bounds)), added_groups]),
        max(len(scan_bounds), min(len(added_rows), 1)),
    )
    return _Overlay(rows, get_row_bounds(rows), added_rows, added_groups, group_bounds)


def _append_defaults(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    columns = [
        pa.repeat(_DEFAULT_VALUES[name], len(rows)) if name in _DEFAULT_VALUES else rows[name]
        for name in schema.names
    ]
    return pa.table(columns, schema=schema)


def _apply_overlay(rows: pa.Table, overlay: _Overlay, group_index: int) -> pa.Table:
    nearby_indices = np.flatnonzero(
        intersects_box(overlay.bounds, overlay.group_bounds[group_index])
    )
    if not len(nearby_indices):
        return rows
    corrected_ids = overlay.rows["id"].take(nearby_indices).combine_chunks()
    retained_rows = rows.filter(pc.invert(pc.is_in(rows["id"], corrected_ids)))
    added_rows = overlay.added_rows.take(np.flatnonzero(overlay.added_groups == group_index))
    rows = pa.concat_tables([retained_rows, added_rows.select(rows.column_names)])
    return rows.take(np.argsort(compute_hilbert_keys(get_row_bounds(rows)), stable=True))
