"""Partial sums of the capacity and the sites that a year's `changes` add and remove, by region."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from solarscale.analysis.aggregation.aggregator import GROUP_KEYS, Scope
from solarscale.analysis.aggregation.clipping import clip_to_regions
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import decode_geometries
from solarscale.geo.regions import RegionSubset

COMPARED_COLUMNS = ["compared_area_m2", "net_area_m2", "compared_sites"]
"""The earlier area of the confirmed rows, its change, and the number of rows that have any."""
_COLUMNS = [
    "previous_year",
    "status",
    "confirmed",
    "provisional",
    "area_before_m2",
    "area_after_m2",
    "kwp_before",
    "kwp_after",
]


def sum_changes(
    year: int, table: TableFile, row_groups: range, regions: RegionSubset
) -> pd.DataFrame:
    """Sum a batch of `changes`. An unchanged site adds nothing, although its two areas differ.

    Args:
        year: The year.
        table: Its `changes` table.
        row_groups: The row groups to read.
        regions: The regions near those rows.

    Returns:
        The change columns of `stats` and `COMPARED_COLUMNS`, indexed by GROUP_KEYS.
    """
    rows = pa.concat_tables(table.iter_row_groups(row_groups, [*_COLUMNS, "geometry"]))
    rows = rows.filter(pc.field("status") != "unobserved")
    if not len(rows):
        return pd.DataFrame()
    changes = rows.select(_COLUMNS).to_pandas()
    parts = clip_to_regions(decode_geometries(rows), regions)
    amounts, counts = _measure_changes(changes)
    part_sums = pd.concat(
        [
            amounts.iloc[parts.shape_indices].mul(parts.fractions, axis=0),
            counts.iloc[parts.shape_indices].mul(parts.mark_largest(), axis=0),
        ],
        axis=1,
    )
    part_sums = part_sums.assign(
        scope=Scope.CHANGES.value,
        region=parts.region_indices,
        year=year,
        source_year=changes["previous_year"].fillna(0).to_numpy(int)[parts.shape_indices],
    )
    return part_sums.groupby(GROUP_KEYS).sum()


def _measure_changes(changes: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the amounts and the counts that each row contributes."""
    status = changes["status"]
    is_changed = status != "unchanged"
    is_confirmed = changes["confirmed"]
    is_provisional = is_confirmed & changes["provisional"]
    net_kwp = (changes["kwp_after"] - changes["kwp_before"]).where(is_changed, 0)
    net_area_m2 = (changes["area_after_m2"] - changes["area_before_m2"]).where(is_changed, 0)
    amounts = {
        "net_kwp": net_kwp * is_confirmed,
        "compared_area_m2": changes["area_before_m2"] * is_confirmed,
        "net_area_m2": net_area_m2 * is_confirmed,
    }
    selections = {"": is_confirmed, "provisional_": is_provisional, "unconfirmed_": ~is_confirmed}
    for prefix, is_selected in selections.items():
        amounts[f"{prefix}added_kwp"] = np.maximum(net_kwp, 0) * is_selected
        amounts[f"{prefix}removed_kwp"] = np.maximum(-net_kwp, 0) * is_selected
    counts = {
        "added_count": is_confirmed & (status == "added"),
        "removed_count": is_confirmed & (status == "removed"),
        "compared_sites": is_confirmed & (status != "added"),
    }
    return pd.DataFrame(amounts), pd.DataFrame(counts).astype(int)
