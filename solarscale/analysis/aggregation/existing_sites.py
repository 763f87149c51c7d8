"""Partial sums of the sites that exist according to the register: the amounts of `latest`."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from solarscale.analysis.aggregation.aggregator import GROUP_KEYS, Scope, add_mounting_amounts
from solarscale.analysis.aggregation.clipping import clip_to_regions
from solarscale.analysis.change_detection.site_history import PRESENT
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import decode_geometries
from solarscale.geo.regions import RegionSubset

_COLUMNS = ["presence", "area_m2", "kwp_per_m2", "mounting", "last_year", "detection_count"]


def sum_existing_sites(table: TableFile, row_groups: range, regions: RegionSubset) -> pd.DataFrame:
    """Sum a batch of sites, including those that their last observation detected only weakly.

    Args:
        table: The `site_history` table of the `change` run that the register is built from.
        row_groups: The row groups to read.
        regions: The regions near those rows.

    Returns:
        `area_m2`, `kwp`, `installations` and the mounting columns, indexed by GROUP_KEYS.
    """
    rows = pa.concat_tables(table.iter_row_groups(row_groups, [*_COLUMNS, "geometry"]))
    rows = rows.filter(pc.field("presence") == PRESENT)
    if not len(rows):
        return pd.DataFrame()
    parts = clip_to_regions(decode_geometries(rows), regions)
    sites = rows.select(_COLUMNS).to_pandas().iloc[parts.shape_indices].reset_index(drop=True)
    areas_m2 = sites["area_m2"] * parts.fractions
    amounts = pd.DataFrame({"area_m2": areas_m2, "kwp": areas_m2 * sites["kwp_per_m2"]})
    add_mounting_amounts(amounts, sites["mounting"].to_numpy())
    amounts = amounts.assign(
        installations=sites["detection_count"] * parts.mark_largest(),
        scope=Scope.LATEST.value,
        region=parts.region_indices,
        year=sites["last_year"],
        source_year=sites["last_year"],
    )
    return amounts.groupby(GROUP_KEYS).sum()
