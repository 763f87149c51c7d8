"""Partial counts of the observed buildings, and of those with panels, by region."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from solarscale.analysis.aggregation.aggregator import GROUP_KEYS, Scope
from solarscale.analysis.change_detection.site_history import PRESENT
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import decode_geometries, get_row_bounds
from solarscale.geo.boxes import compute_box_centers, compute_total_bounds
from solarscale.geo.regions import RegionSubset, locate_points


def count_buildings(
    footprints: TableFile,
    coverage: Mapping[int, TableFile],
    mounting: Mapping[int, TableFile],
    sites: TableFile | None,
    row_groups: range,
    regions: RegionSubset,
) -> pd.DataFrame:
    """Count a batch of footprints, each in the region that contains the center of its box.

    A year observed a footprint if it observed that center, or has panels on the building.

    Args:
        footprints: The buildings.
        coverage: Each year's `coverage` table, in ascending order of year.
        mounting: Each year's `mounting` table.
        sites: The `site_history` table, whose existing sites replace `mounting` in `Scope.LATEST`.
        row_groups: The row groups of `footprints` to read.
        regions: The regions near those rows.

    Returns:
        `buildings` and `buildings_with_pv`, indexed by GROUP_KEYS.
    """
    rows = pa.concat_tables(footprints.iter_row_groups(row_groups, ["building_id", "bbox"]))
    boxes = get_row_bounds(rows)
    bounds = compute_total_bounds(boxes)
    centers = compute_box_centers(boxes)
    region_indices = regions.to_region_indices(locate_points(centers, regions.load_polygons()))

    has_existing_site = None
    if sites:
        site_rows = sites.read(bounds, ["building_id", "presence", "bbox"])
        building_ids = site_rows.filter(pc.field("presence") == PRESENT)["building_id"]
        has_existing_site = pc.is_in(rows["building_id"], building_ids, skip_nulls=True).to_numpy()

    frames = []
    is_superseded = np.zeros(len(rows), bool)
    for year in reversed(list(coverage)):
        observed_polygons = decode_geometries(coverage[year].read(bounds))
        rooftop_ids = mounting[year].read(bounds, ["building_id", "bbox"])["building_id"]
        has_pv = pc.is_in(rows["building_id"], rooftop_ids, skip_nulls=True).to_numpy()
        is_observed = has_pv | (locate_points(centers, observed_polygons) < len(observed_polygons))
        counts = pd.DataFrame({"region": region_indices, "buildings_with_pv": has_pv})
        counts = counts.assign(buildings=1, year=year, source_year=year)
        frames.append(counts[is_observed].assign(scope=Scope.SCANNED.value))
        if has_existing_site is not None:
            counts["buildings_with_pv"] = has_existing_site
        frames.append(counts[is_observed & ~is_superseded].assign(scope=Scope.LATEST.value))
        is_superseded |= is_observed
    return pd.concat(frames).groupby(GROUP_KEYS).sum()
