"""The output table: one row per official entry, and then one per unregistered system."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from solarscale.analysis.reconciliation.comparison import Status
from solarscale.analysis.reconciliation.totals import RegionalComparison
from solarscale.atlas.parquet import ROW_GROUP_SIZE, TableFile
from solarscale.atlas.schemas import build_geo_schema

_FIELDS = (
    ("status", pa.string()),
    ("register_id", pa.string()),
    ("system_id", pa.int64()),
    ("distance_m", pa.float64()),
    ("official_kwp", pa.float64()),
    ("mapped_kwp", pa.float64()),
    ("system_kwp", pa.float64()),
    ("system_state", pa.string()),
    ("other_system_ids", pa.string()),
    ("commissioned", pa.string()),
    ("region_id", pa.string()),
    ("region", pa.string()),
    ("line", pa.int64()),
)
_STATUS_NAMES = pa.array([status.name.lower() for status in Status])
_STATE_NAMES = pa.array(["present", "provisional"])
_DISTANCE_DECIMALS = 2


def _build_schema() -> pa.Schema:
    schema = build_geo_schema(*_FIELDS)
    metadata = json.loads(schema.metadata[b"geo"])
    metadata["columns"]["geometry"]["geometry_types"] = []  # In GeoParquet, this means any type.
    return schema.remove(len(schema) - 1).with_metadata({"geo": json.dumps(metadata)})


ROWS_SCHEMA = _build_schema()


def iter_system_rows(
    register: TableFile, system_ids: np.ndarray, mask: np.ndarray
) -> Iterator[tuple[np.ndarray, pa.Table]]:
    """Read the systems that `mask` selects from the sorted `system_ids`, by row group.

    Yields:
        Their indices in `system_ids`, and their `last_year` and `geometry`.
    """
    if not mask.any():
        return
    for rows in register.iter_row_groups(columns=["system_id", "last_year", "geometry"]):
        row_ids = rows["system_id"].to_numpy()
        indices = np.searchsorted(system_ids, row_ids).clip(max=len(system_ids) - 1)
        is_selected = (system_ids[indices] == row_ids) & mask[indices]
        yield indices[is_selected], rows.filter(is_selected)


class RowBuilder:
    """Builds the rows of `ROWS_SCHEMA` in batches."""

    def __init__(self, result: RegionalComparison) -> None:
        """Precompute the sums over each system's entries and parts."""
        self._result = result
        self._entries = result.comparison.entries
        self._systems = result.comparison.systems
        self._matches = matches = result.comparison.matches
        self._whole_kwp = matches.sum_by_main_system(self._systems.kwp)
        self._official_kwp = matches.sum_by_system(self._entries.kwp)
        self._entry_counts = matches.sum_by_system(np.ones(len(self._entries)))
        has_regions = result.region_set.name is not None
        region_ids, region_names = result.region_set.ids, result.region_set.names
        self._region_ids = pa.array(region_ids if has_regions else [None] * 2, pa.string())
        self._region_names = pa.array(region_names if has_regions else [None] * 2, pa.string())
        part_ids = defaultdict(list)
        for index in np.flatnonzero((matches.main_indices >= 0) & (self._entry_counts == 0)):
            part_ids[int(matches.main_indices[index])].append(str(self._systems.ids[index]))
        self._part_ids = {index: " ".join(ids) for index, ids in part_ids.items()}

    def iter_rows(self, register: TableFile) -> Iterator[pa.Table]:
        """Yield the entries in the file's order, and then the unregistered systems."""
        for start in range(0, len(self._entries), ROW_GROUP_SIZE):
            yield self._build_entry_rows(slice(start, start + ROW_GROUP_SIZE))
        mask = self._result.is_unregistered
        for indices, rows in iter_system_rows(register, self._systems.ids, mask):
            yield self._build_system_rows(indices, rows["geometry"])

    def _build_entry_rows(self, batch: slice) -> pa.Table:
        entries = self._entries
        system_indices = self._matches.system_indices[batch]
        is_matched = system_indices >= 0
        indices = system_indices[is_matched]
        shares = entries.kwp[batch][is_matched] / self._official_kwp[indices]
        shares = np.where(np.isnan(shares), 1 / self._entry_counts[indices], shares)
        match_columns = {
            **self._describe_systems(indices),
            "mapped_kwp": shares * self._whole_kwp[indices],
            "system_kwp": self._whole_kwp[indices],
            "other_system_ids": list(map(self._part_ids.get, indices.tolist())),
        }
        positions = pa.array(np.cumsum(is_matched) - 1, mask=~is_matched)
        columns = {
            name: pa.array(values, ROWS_SCHEMA.field(name).type).take(positions)
            for name, values in match_columns.items()
        }
        points = entries.points[batch]
        geometries = shapely.points(points)
        geometries[np.isnan(points[:, 0])] = None
        if entries.polygons is not None:
            polygons = shapely.orient_polygons(entries.polygons[batch])
            geometries = np.where(shapely.is_missing(polygons), geometries, polygons)
        ids = entries.ids[batch]
        distances_m = self._matches.distances_m[batch].astype(float)
        columns |= {
            **self._describe_regions(self._result.entry_regions[batch]),
            "status": _STATUS_NAMES.take(self._result.statuses[batch]),
            "register_id": pc.if_else(pc.equal(ids, ""), None, ids),
            "distance_m": pa.array(distances_m.round(_DISTANCE_DECIMALS), from_pandas=True),
            "official_kwp": pa.array(entries.kwp[batch], from_pandas=True),
            "commissioned": _format_periods(entries.periods[batch]),
            "line": entries.line_numbers[batch],
            "geometry": shapely.to_wkb(geometries),
        }
        return pa.table(columns, schema=ROWS_SCHEMA)

    def _build_system_rows(self, indices: np.ndarray, outlines: pa.ChunkedArray) -> pa.Table:
        columns = {field.name: pa.nulls(len(indices), field.type) for field in ROWS_SCHEMA}
        columns |= {
            **self._describe_systems(indices),
            **self._describe_regions(self._result.system_regions[indices]),
            "status": _STATUS_NAMES.take(np.full(len(indices), Status.UNREGISTERED)),
            "mapped_kwp": self._systems.kwp[indices],
            "system_kwp": self._systems.kwp[indices],
            "geometry": outlines,
        }
        return pa.table(columns, schema=ROWS_SCHEMA)

    def _describe_systems(self, indices: np.ndarray) -> dict[str, Any]:
        states = _STATE_NAMES.take(self._systems.is_provisional[indices].astype(np.int8))
        return {"system_id": self._systems.ids[indices], "system_state": states}

    def _describe_regions(self, indices: np.ndarray) -> dict[str, pa.Array]:
        return {
            "region_id": self._region_ids.take(indices),
            "region": self._region_names.take(indices),
        }


def _format_periods(periods: np.ndarray) -> pa.Array:
    """Format (n, 2) periods as ISO days, months or years, according to their length."""
    days = pa.array(periods[:, 0], pa.date32(), from_pandas=True).cast(pa.string())
    lengths = periods[:, 1] - periods[:, 0]
    years = pc.utf8_slice_codeunits(days, 0, len("YYYY"))
    months = pc.utf8_slice_codeunits(days, 0, len("YYYY-MM"))
    texts = pc.if_else(lengths > np.timedelta64(0, "D"), months, days)
    return pc.if_else(lengths > np.timedelta64(31, "D"), years, texts)
