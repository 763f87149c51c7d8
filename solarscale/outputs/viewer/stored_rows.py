"""Finding rows by ID or position, in results that new verdicts may have outdated."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from solarscale.atlas.derived import get_freshness
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import decode_geometries
from solarscale.atlas.store import Atlas
from solarscale.geo.boxes import compute_box_distances, pad_lonlat_boxes
from solarscale.geo.crs import compute_meters_per_degree

type Row = dict[str, Any]
"""The columns of a row without `bbox`. Its `geometry`, if it has one, is a shapely geometry."""


def find_stored_table(atlas: Atlas, command: str, table: str) -> TableFile | None:
    """Return a table of `command`, unless it is missing or a scan that it used was replaced.

    One verdict outdates every derived table. Show such rows with `describe_staleness`.
    """
    record = atlas.manifest.derived.get(command)
    if record and table in record.tables and record.scans.items() <= atlas.manifest.scans.items():
        return atlas.get_staged_table(record.run, table)
    return None


def describe_staleness(atlas: Atlas, command: str) -> str | None:
    """Return a note for the page if the result of `command` exists but is not current."""
    if get_freshness(atlas, command) in ("current", "missing"):
        return None
    return f"Out of date. Run 'solarscale {command}' to include new verdicts, scans or settings."


def convert_row(rows: pa.Table, index: int) -> Row:
    """Return one row as a dictionary."""
    rows = rows.slice(index, 1)
    names = [name for name in rows.column_names if name not in ("geometry", "bbox")]
    row: Row = rows.select(names).to_pylist()[0]
    if "geometry" in rows.column_names:
        row["geometry"] = decode_geometries(rows)[0]
    return row


def find_row(
    table: TableFile | None, column: str, value: object, near: Sequence[float] | None = None
) -> Row | None:
    """Find a row by the value of a column.

    Args:
        table: The table, or None if there is none.
        column: The column to compare.
        value: Its expected value. None matches no row.
        near: A box in degrees. The row groups are searched in order of their distance to it.

    Returns:
        The first match, or None.
    """
    if table is None or value is None:
        return None
    group_bounds = table.read_group_bounds()
    indices = np.arange(len(group_bounds))
    if near is not None:
        indices = np.argsort(compute_box_distances(group_bounds, np.array([near])))
    groups = table.iter_row_groups(indices.tolist(), [column])
    for group_index, rows in zip(indices.tolist(), groups, strict=True):
        row_index = pc.index(rows[column], value).as_py()
        if row_index >= 0:
            return convert_row(next(table.iter_row_groups([group_index])), row_index)
    return None


def find_nearest_row(rows: pa.Table, point: shapely.Point, radius_m: float) -> Row | None:
    """Return the row nearest to `point`, and of several the smallest, if within `radius_m`."""
    if not len(rows):
        return None
    meters_per_degree = compute_meters_per_degree(point.y)
    geometries = shapely.transform(
        decode_geometries(rows), lambda lonlat: (lonlat - point.coords[0]) * meters_per_degree
    )
    distances_m = shapely.distance(geometries, shapely.Point(0, 0))
    index = int(np.lexsort([shapely.area(geometries), distances_m])[0])
    return convert_row(rows, index) if distances_m[index] <= radius_m else None


def pad_bounds(geometry: shapely.Geometry, meters: float) -> np.ndarray:
    """Return the bounds of a geometry in degrees, extended by `meters`."""
    return pad_lonlat_boxes(np.array(geometry.bounds), meters)
