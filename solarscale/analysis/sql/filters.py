"""Resolving the `bbox`, `region` and `region_set` of a query."""

import difflib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import shapely

from solarscale.analysis.aggregation.region_sets import get_set_name
from solarscale.analysis.sql.database import RowFilter
from solarscale.atlas.parquet import TableFile
from solarscale.core.errors import InputError, Parameter
from solarscale.geo.vector_files import is_vector_file
from solarscale.geo.vectors import read_polygons

_MAX_SUGGESTION_CANDIDATES = 20_000


def build_area_filter(
    regions_table: TableFile | None,
    bbox: str | Sequence[float] | None,
    region: str | Path | None,
    region_set: str | None,
    crs: str | None,
) -> RowFilter:
    """Return the filter of the intersection of `bbox` and `region`.

    Args:
        regions_table: The `latest` table, whose outlines are valid even if its totals are outdated.
        bbox: West, south, east and north in degrees.
        region: A polygon file, or the name or ID of a region in `regions_table`.
        region_set: A region set in `regions_table`.
        crs: Replaces a missing, local or incomplete CRS of a `region` file.

    Raises:
        InputError: An argument is invalid or ambiguous, or the intersection is empty.
    """
    box = None if bbox is None else _parse_bbox(bbox)
    if region_set is not None:
        _validate_region_set(regions_table, region_set)
    row_filter = RowFilter(region_set=region_set)
    if region is not None and is_vector_file(region):
        row_filter = replace(row_filter, area=_read_region_file(region, crs))
    elif region is not None:
        row_filter = _find_stats_region(regions_table, str(region), region_set)
    areas = [area for area in (box, row_filter.area) if area is not None]
    if not areas:
        return row_filter
    area = shapely.intersection_all(areas)
    if area.is_empty:
        raise InputError(
            Parameter("region", region), " is empty or does not intersect ", Parameter("bbox"), "."
        )
    return replace(row_filter, area=area)


def _parse_bbox(bbox: str | Sequence[float]) -> shapely.Geometry:
    try:
        west, south, east, north = map(float, bbox.split(",") if isinstance(bbox, str) else bbox)
    except ValueError, TypeError:
        raise InputError(
            Parameter("bbox", bbox), " must be four numbers, W,S,E,N, such as 11.3,46.4,11.4,46.5."
        ) from None
    if not (-180 <= west <= east <= 180 and -90 <= south <= north <= 90):
        raise InputError(
            Parameter("bbox", bbox),
            " must be degrees of longitude and latitude as W,S,E,N, with W <= E and S <= N.",
        )
    return shapely.make_valid(shapely.box(west, south, east, north))


def _read_region_file(location: str | Path, crs: str | None) -> shapely.Geometry:
    frame = read_polygons(location, crs)
    if frame.empty:
        raise InputError(Parameter("region", location), " contains no polygons. Check the file.")
    return shapely.union_all(frame.geometry.to_numpy())


def _read_region_keys(table: TableFile | None) -> list[dict[str, Any]]:
    """Return the name, and where the table has them the set and the ID, of each region."""
    if table is None:
        return []
    columns = [name for name in table.read_schema().names if name.startswith("region")]
    return table.read(None, columns).to_pylist()


def _validate_region_set(table: TableFile | None, region_set: str) -> None:
    set_names = sorted(set(map(get_set_name, _read_region_keys(table))))
    if region_set not in set_names:
        raise InputError(
            Parameter("region_set", region_set),
            f" is not a region set of the last stats (it has: {', '.join(set_names) or 'none'}).",
        )


def _find_stats_region(table: TableFile | None, name: str, region_set: str | None) -> RowFilter:
    """Look up a region by its name, or else by its ID."""
    rows = dict(enumerate(_read_region_keys(table)))
    rows = {index: row for index, row in rows.items() if region_set in (None, get_set_name(row))}
    indices = [index for index, row in rows.items() if row["region"] == name]
    indices = indices or [index for index, row in rows.items() if row.get("region_id") == name]
    if table is None or not indices:
        names = [row["region"] for row in rows.values()][:_MAX_SUGGESTION_CANDIDATES]
        suggestions = difflib.get_close_matches(name, names, n=1)
        raise InputError(
            Parameter("region", name),
            " is neither a polygon file nor a region of the last stats. ",
            f"Did you mean '{suggestions[0]}'?"
            if suggestions
            else "Use a file, or run stats with a regions file.",
        )
    set_names = sorted({get_set_name(rows[index]) for index in indices})
    if len(set_names) > 1:
        raise InputError(
            Parameter("region", name),
            f" is in the region sets {', '.join(set_names)}. Select one with ",
            Parameter("region_set"),
            ".",
        )
    outline = shapely.from_wkb(table.read(None, ["geometry"])["geometry"][indices[0]].as_py())
    return RowFilter(area=outline, region_name=rows[indices[0]]["region"], region_set=set_names[0])
