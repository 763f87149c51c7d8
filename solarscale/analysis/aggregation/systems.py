"""Partial counts of the register's systems by region, year and size class."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from solarscale.analysis.aggregation.aggregator import GROUP_KEYS, Scope
from solarscale.analysis.aggregation.clipping import clip_to_regions
from solarscale.analysis.aggregation.schemas import SIZE_CLASSES
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import decode_geometries, get_row_bounds
from solarscale.geo.boxes import compute_total_bounds
from solarscale.geo.regions import RegionSubset

_COLUMNS = ["system_id", "state", "provisional_reason", "kwp", "last_year"]


def count_systems(
    register: TableFile,
    links: TableFile,
    detections: Mapping[int, TableFile],
    row_groups: range,
    regions: RegionSubset,
) -> pd.DataFrame:
    """Count a batch of systems, each in the region that contains most of its outline.

    A year counts the systems that it detects, by their capacity in that year. `Scope.LATEST` counts
    those that still exist, by their capacity in the register.

    Args:
        register: The `register` table.
        links: The `system_links` table.
        detections: Each year's `detections` table.
        row_groups: The row groups of `register` to read.
        regions: The regions near those rows.

    Returns:
        The system columns of `stats`, indexed by GROUP_KEYS.
    """
    rows = pa.concat_tables(register.iter_row_groups(row_groups, [*_COLUMNS, "geometry", "bbox"]))
    parts = clip_to_regions(decode_geometries(rows), regions)
    is_largest = parts.mark_largest()
    systems = rows.select(_COLUMNS).to_pandas().iloc[parts.shape_indices[is_largest]]
    systems = systems.assign(region=parts.region_indices[is_largest]).set_index("system_id")
    is_missing = systems["provisional_reason"] == "missing"
    systems["is_provisional"] = (systems["state"] == "provisional") & ~is_missing
    existing = systems[(systems["state"] != "removed") & ~is_missing]
    sums = [_count_by_size(existing.assign(year=existing["last_year"]), Scope.LATEST)]

    link_columns = ["site_id", "system_id", "bbox"]
    link_rows = links.read(compute_total_bounds(get_row_bounds(rows)), link_columns)
    link_rows = link_rows.filter(pc.is_in(link_rows["system_id"], rows["system_id"]))
    bounds = compute_total_bounds(get_row_bounds(link_rows))
    sites = link_rows.drop_columns("bbox").to_pandas()
    for year, table in detections.items():
        year_rows = table.read(bounds, ["site_id", "kwp", "bbox"]).drop_columns("bbox").to_pandas()
        kwp = year_rows.merge(sites, on="site_id").groupby("system_id")["kwp"].sum()
        detected = systems.drop(columns="kwp").join(kwp, how="inner")
        sums.append(_count_by_size(detected.assign(year=year), Scope.SCANNED))
    return pd.concat(sums)


def _count_by_size(systems: pd.DataFrame, scope: Scope) -> pd.DataFrame:
    is_provisional = systems["is_provisional"]
    class_indices = np.digitize(systems["kwp"], list(SIZE_CLASSES.values())) - 1
    counts = systems[["region", "year"]].assign(
        scope=scope.value,
        source_year=systems["year"],
        systems=~is_provisional,
        provisional_systems=is_provisional,
    )
    for index, name in enumerate(SIZE_CLASSES):
        counts[name] = ~is_provisional & (class_indices == index)
    return counts.groupby(GROUP_KEYS).sum()
