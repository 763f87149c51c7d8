"""Detecting published coverage that a new scan of the same year would remove.

A scan replaces its entire year. Planning compares the files' footprints, which needs no pixels.
Footprints hide collars, holes and corrupt tiles, so the staged coverage is also compared before
it is published.
"""

import shlex
from collections.abc import Sequence

import numpy as np
import shapely

from solarscale.atlas.schemas import decode_geometries, get_row_bounds
from solarscale.atlas.store import Atlas
from solarscale.core.errors import Message, Parameter
from solarscale.geo.boxes import compute_total_bounds
from solarscale.geo.crs import LONLAT
from solarscale.imagery.footprints import compute_footprints
from solarscale.imagery.source import Source

_EDGE_TOLERANCE_DEGREES = 1.5e-5
"""About 1.7 m, which a different resolution or projection can remove from the edges."""
_SLIVER_TOLERANCE_DEGREES = 3e-6
"""Half the width of the slivers between adjacent footprints."""
_MAX_LISTED_LOCATIONS = 10


def find_loss_by_footprints(
    atlas: Atlas, year: int, sources: Sequence[Source], aoi: shapely.Geometry | None
) -> shapely.Point | None:
    """Find published coverage that is outside the footprints of `sources` or outside `aoi`.

    Args:
        atlas: The atlas that contains `year`.
        year: A published year.
        sources: The imagery of the new scan.
        aoi: The AOI of the new scan in longitude and latitude, if it has one.

    Returns:
        A point of that coverage in longitude and latitude, or None if there is none.
    """
    published_table = atlas.find_published_coverage(year)
    if published_table is None:
        return None
    footprints = shapely.STRtree(compute_footprints(sources, LONLAT))
    shapely.prepare(aoi)
    for rows in published_table.iter_row_groups(columns=["geometry"]):
        if point := _find_uncovered_point(decode_geometries(rows), footprints, aoi):
            return point
    return None


def find_loss_by_coverage(atlas: Atlas, year: int, run_name: str) -> shapely.Point | None:
    """Find published coverage that a staged run did not observe.

    Only one row group and its neighbors are in memory at a time. Most blocks have byte-identical
    outlines in both tables, and need no geometric operation.

    Args:
        atlas: The atlas that contains `year` and the run.
        year: A published year.
        run_name: A run whose tables are staged.

    Returns:
        A point of that coverage in longitude and latitude, or None if there is none.
    """
    published_table = atlas.find_published_coverage(year)
    if published_table is None:
        return None
    staged_table = atlas.get_staged_table(run_name, "coverage")
    columns = ["geometry", "bbox"]
    for published_rows in published_table.iter_row_groups(columns=columns):
        bounds = compute_total_bounds(get_row_bounds(published_rows))
        staged_rows = staged_table.read(bounds, columns)
        staged_wkb = set(staged_rows["geometry"].to_pylist())
        changed_wkb = [
            wkb for wkb in published_rows["geometry"].to_pylist() if wkb not in staged_wkb
        ]
        if not changed_wkb:
            continue
        staged_coverage = shapely.STRtree(decode_geometries(staged_rows))
        if point := _find_uncovered_point(shapely.from_wkb(changed_wkb), staged_coverage):
            return point
    return None


def describe_coverage_loss(atlas: Atlas, year: int, point: shapely.Point) -> Message:
    """Return the error message for a scan that would remove the coverage of `year` at `point`."""
    sources = atlas.get_year(year).sources
    locations = shlex.join(sources.locations[:_MAX_LISTED_LOCATIONS])
    if len(sources.locations) > _MAX_LISTED_LOCATIONS:
        locations += " ..."
    aoi_hint = Message()
    if sources.aoi:
        aoi_hint = Message(
            ", and one ", Parameter("aoi"), f" file that also has the polygons of {sources.aoi}"
        )
    return Message(
        f"{atlas.root} has coverage for {year} that this scan lacks, for example at "
        f"{point.x:.5f}, {point.y:.5f}, and a scan replaces the entire year. To keep that "
        f"coverage, include readable imagery of it (previous sources: {locations}",
        aoi_hint,
        "). To remove it, pass ",
        Parameter("replace", True),
        ". Finished blocks are reused in both cases. If the imagery is of another year, correct ",
        Parameter("year", year),
        ".",
    )


def _find_uncovered_point(
    polygons: np.ndarray, new_coverage: shapely.STRtree, aoi: shapely.Geometry | None = None
) -> shapely.Point | None:
    for polygon in polygons:
        interior = polygon.buffer(-_EDGE_TOLERANCE_DEGREES, join_style="mitre")
        neighbors = new_coverage.geometries[new_coverage.query(interior)]
        remainders = [interior.difference(shapely.union_all(shapely.make_valid(neighbors)))]
        if aoi is not None and not aoi.covers(interior):
            remainders.append(interior.difference(aoi))
        for remainder in remainders:
            eroded_remainder = remainder.buffer(-_SLIVER_TOLERANCE_DEGREES)
            if not eroded_remainder.is_empty:
                return eroded_remainder.representative_point()
    return None
