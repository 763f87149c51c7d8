"""Reading and validating the inputs of `stats`, without writing to the atlas."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import shapely

from solarscale.analysis.aggregation.options import AggregationOptions
from solarscale.analysis.aggregation.region_sets import (
    RegionSource,
    get_region_sources,
    read_region_sets,
)
from solarscale.analysis.capacity.planning import read_coverage_boxes
from solarscale.atlas.schemas import decode_geometries
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, MissingDataError, Parameter, ReadError
from solarscale.core.locations import (
    format_recorded_location,
    is_redacted,
    make_absolute,
    redact_url,
)
from solarscale.geo.boxes import compute_total_bounds
from solarscale.geo.overlay import find_overlaps
from solarscale.geo.regions import Regions, build_grid_regions, read_regions


@dataclass(frozen=True)
class RegionSet:
    """A region set to aggregate by.

    Attributes:
        source: Its origin, as it is stored in the manifest.
        regions: Its regions.
    """

    source: RegionSource
    regions: Regions


@dataclass(frozen=True)
class StatsPlan:
    """The validated inputs of a `stats` run.

    Attributes:
        region_sets: The sets by name, in sorted order. There may be none.
        coverage_extent: A polygon around all observed area.
        year_differences: For an earlier and a later year that are not comparable, the reasons.
    """

    region_sets: Mapping[str, RegionSet]
    coverage_extent: shapely.Geometry
    year_differences: Mapping[tuple[int, int], list[str]]


def plan_stats(atlas: Atlas, options: AggregationOptions) -> StatsPlan:
    """Combine the stored region sets with `options`, and read their regions.

    Raises:
        InputError: An option is invalid, or a file is unreadable or lies outside the observed area.
    """
    new_sources = options.collect_new_sources()
    kept_sources = options.select_kept_sources(get_region_sources(atlas))
    coverage_boxes = read_coverage_boxes(atlas)
    stored_regions = {}
    if any(source.regions for source in kept_sources.values()):
        with suppress(MissingDataError):
            stored_regions = read_region_sets(atlas)

    region_sets = {}
    for name, source in sorted((kept_sources | new_sources).items()):
        if source.grid_km is not None:
            grid_crs = source.grid_crs or next(iter(atlas.manifest.zones.values())).crs
            regions = build_grid_regions(source.grid_km, grid_crs, coverage_boxes)
            grid_source = RegionSource(grid_km=source.grid_km, grid_crs=grid_crs)
            region_sets[name] = RegionSet(grid_source, regions)
        elif name in new_sources:
            region_sets[name] = _read_region_file(atlas, source)
        elif name in stored_regions:
            region_sets[name] = RegionSet(source, stored_regions[name])
        else:
            region_sets[name] = _restore_region_set(atlas, name, source)
    coverage_extent = _build_coverage_extent(coverage_boxes)
    return StatsPlan(region_sets, coverage_extent, _find_year_differences(atlas))


def _read_region_file(atlas: Atlas, source: RegionSource) -> RegionSet:
    location = str(source.regions)
    regions = read_regions(location, source.region_name, id_column=source.region_id, crs=source.crs)
    _check_regions_observed(atlas, regions, redact_url(location))
    recorded_location = format_recorded_location(make_absolute(location))
    # The stored copy is oriented, and must have the same digest.
    oriented = Regions(regions.names, shapely.orient_polygons(regions.polygons), regions.ids)
    return RegionSet(source.model_copy(update={"regions": recorded_location}), oriented)


def _restore_region_set(atlas: Atlas, name: str, source: RegionSource) -> RegionSet:
    """Read a set from its original file, after the atlas has lost its copy."""
    try:
        if is_redacted(str(source.regions)):
            raise InputError(f"{redact_url(str(source.regions))} needs a signed URL.")
        return _read_region_file(atlas, source)
    except (InputError, ReadError) as error:
        raise InputError(
            error.message,
            f" The atlas has lost its copy of the region set '{name}'. Add the set again, or set ",
            Parameter("remove_region_set", name),
            ".",
        ) from error


def _build_coverage_extent(boxes: np.ndarray) -> shapely.Geometry:
    """Return the bounding box, or one for each side of the antimeridian if those are narrower."""
    bounds = compute_total_bounds(boxes)
    is_east = boxes[:, 0] >= 0
    if is_east.any() and not is_east.all():
        west, east = compute_total_bounds(boxes[~is_east]), compute_total_bounds(boxes[is_east])
        if east[0] - west[2] > 180:
            return shapely.MultiPolygon([shapely.box(*west), shapely.box(*east)])
    return shapely.box(*bounds)


def _check_regions_observed(atlas: Atlas, regions: Regions, file_name: str) -> None:
    for year in atlas.get_published_years():
        table = atlas.get_scan_table("coverage", year)
        for index, bounds in enumerate(table.read_group_bounds()):
            polygons = regions.select_near(bounds).load_polygons()
            if len(polygons):
                (rows,) = table.iter_row_groups(range(index, index + 1))
                if len(find_overlaps(decode_geometries(rows), polygons).fraction):
                    return
    raise InputError(
        f"{file_name}: no region intersects the observed area of {atlas.root}. "
        "Check the file and its CRS."
    )


def _find_year_differences(atlas: Atlas) -> dict[tuple[int, int], list[str]]:
    year_differences = {}
    for earlier_year, later_year in combinations(atlas.get_published_years(), 2):
        earlier, later = atlas.get_year(earlier_year), atlas.get_year(later_year)
        if differences := earlier.list_differences(later):
            year_differences[earlier_year, later_year] = differences
    return year_differences
