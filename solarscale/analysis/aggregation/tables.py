"""Building the `stats` and `latest` tables from the sums of all tasks."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from solarscale.analysis.aggregation.additions import COMPARED_COLUMNS
from solarscale.analysis.aggregation.aggregator import Scope
from solarscale.analysis.aggregation.schemas import (
    BUILDING_COLUMNS,
    CHANGE_COUNT_COLUMNS,
    CHANGE_KWP_COLUMNS,
    MOUNTING_COLUMNS,
    SYSTEM_COLUMNS,
)
from solarscale.atlas.schemas import build_geo_table
from solarscale.geo.regions import Regions

_AMOUNT_COLUMNS = ["observed_km2", "panel_pixels", "area_m2", "installations", "kwp"]
_CHANGE_COLUMNS = [*CHANGE_KWP_COLUMNS, *CHANGE_COUNT_COLUMNS]
_MIN_OBSERVED_KM2 = 1e-7
"""About one pixel."""
_SLIVER_FRACTION = 1e-5
"""The fraction of a region's observed area that rounding can leave between two years' edges."""
_MAX_UNSHARED_FRACTION = 0.005
"""Two years have the same coverage if each has at most this much ground and panel area alone."""


class KnownQuantities(NamedTuple):
    """Which of the optional quantities were summed. The others are null.

    Attributes:
        has_footprints: Whether mounting and buildings are known.
        has_register: Whether systems are known.
        change_years: The years that `change` has processed.
        incomparable_years: The pairs of an earlier and a later year between which change is null.
    """

    has_footprints: bool
    has_register: bool
    change_years: Collection[int]
    incomparable_years: Collection[tuple[int, int]]


def build_region_frames(
    sums: pd.DataFrame, years: list[int], listed_region_count: int, known: KnownQuantities
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Compute the numeric columns of one region set, other than the bounds.

    Args:
        sums: The totals, indexed by `GROUP_KEYS`.
        years: All years in ascending order.
        listed_region_count: The regions below this index get rows even if no year observed them.
        known: Which columns have values.

    Returns:
        `stats` indexed by region index and year, and `latest` indexed by region index.
    """
    total_columns = _AMOUNT_COLUMNS.copy()
    if known.has_footprints:
        total_columns += [*MOUNTING_COLUMNS, *BUILDING_COLUMNS]
    if known.has_register:
        total_columns += SYSTEM_COLUMNS
    change_columns = [*_CHANGE_COLUMNS, *COMPARED_COLUMNS]
    sums = sums.reindex(columns=[*total_columns, *change_columns]).fillna(0).reset_index()
    region_indices = _find_observed_regions(sums).union(range(listed_region_count))
    index = pd.MultiIndex.from_product(
        [region_indices.astype(int), years], names=["region", "year"]
    )
    total_scopes = (Scope.SCANNED, Scope.COMMON_AFTER, Scope.LATEST)
    frames = {scope: _select_scope(sums, scope, index)[total_columns] for scope in total_scopes}
    frames[Scope.CHANGES] = _select_scope(sums, Scope.CHANGES, index)[change_columns]
    stats = _build_stats_frame(frames, sums, known)
    latest = _build_latest_frame(frames[Scope.LATEST])
    return _add_building_share(stats), _add_building_share(latest)


def convert_to_table(
    frame: pd.DataFrame, schema: pa.Schema, set_name: str, regions: Regions
) -> pa.Table:
    """Convert a result of `build_region_frames` to rows of `schema`.

    Args:
        frame: The numeric columns. Those that it lacks become null.
        schema: That of `stats` or `latest`.
        set_name: The value of `region_set`.
        regions: The region of every index in `frame`, including the area outside the set.
    """
    frame = frame.reset_index()
    region_indices = frame["region"].to_numpy()
    columns = {
        "region_set": pa.repeat(set_name, len(frame)),
        "region_id": pa.array(regions.ids, pa.string()).take(region_indices),
        "region": pa.array(regions.names, pa.string()).take(region_indices),
    }
    numeric_columns = [name for name in schema.names if name not in (*columns, "geometry", "bbox")]
    for name, values in frame.reindex(columns=numeric_columns).astype(float).items():
        columns[name] = pa.array(values + 0.0, from_pandas=True)  # Converts -0.0 to 0.0.
    return build_geo_table(schema, regions.polygons[region_indices], columns)


def _find_observed_regions(sums: pd.DataFrame) -> pd.Index:
    totals = sums[sums["scope"] == Scope.SCANNED.value].groupby("region").sum(numeric_only=True)
    changes = sums[sums["scope"] == Scope.CHANGES.value]
    changed_regions = changes["region"][changes[_CHANGE_COLUMNS].any(axis=1)]
    return totals.index[_is_observed(totals)].union(changed_regions.unique())


def _is_observed(frame: pd.DataFrame) -> pd.Series:
    has_panels = frame[["panel_pixels", "installations"]].any(axis=1)
    return has_panels | (frame["observed_km2"] > _MIN_OBSERVED_KM2)


def _select_scope(sums: pd.DataFrame, scope: Scope, index: pd.MultiIndex) -> pd.DataFrame:
    frame = sums[sums["scope"] == scope.value].drop(columns=["scope", "source_year"])
    return frame.groupby(["region", "year"]).sum().reindex(index, fill_value=0)


def _build_stats_frame(
    frames: dict[Scope, pd.DataFrame], sums: pd.DataFrame, known: KnownQuantities
) -> pd.DataFrame:
    scanned = _mask_unknown_amounts(frames[Scope.SCANNED])
    after = _mask_unknown_amounts(frames[Scope.COMMON_AFTER])

    # The earlier side of the common area, by the year that observed it last.
    sources = sums[sums["scope"] == Scope.COMMON_BEFORE.value]
    year_pairs = pd.MultiIndex.from_frame(sources[["source_year", "year"]])
    is_comparable = ~year_pairs.isin(list(known.incomparable_years))
    incomparable = _select_scope(sources[~is_comparable], Scope.COMMON_BEFORE, scanned.index)
    is_mixed = incomparable["observed_km2"] > _SLIVER_FRACTION * after["observed_km2"]
    has_same_coverage = _compare_coverage(scanned, after, sources[is_comparable])

    # A changed site can extend into a region that has no common area.
    is_compared = (after["observed_km2"] > 0) | frames[Scope.CHANGES][_CHANGE_COLUMNS].any(axis=1)
    has_changes = scanned.index.isin(known.change_years, level="year")
    changes = frames[Scope.CHANGES][is_compared & ~is_mixed & has_changes].reindex(scanned.index)
    common_area_m2 = (changes["compared_area_m2"] + changes["net_area_m2"]).clip(lower=0)
    net_count = changes["added_count"] - changes["removed_count"]
    compared_years = _group_compared_years(sources)
    previous_areas_m2 = _select_previous_observation(scanned["area_m2"])
    return scanned.join(changes[_CHANGE_COLUMNS]).assign(
        growth=_compute_growth(previous_areas_m2, scanned["area_m2"]).where(has_same_coverage),
        common_km2=after["observed_km2"],
        common_area_before_m2=changes["compared_area_m2"],
        common_area_m2=common_area_m2,
        common_installations_before=changes["compared_sites"],
        common_installations=changes["compared_sites"] + net_count,
        common_growth=_compute_growth(changes["compared_area_m2"], common_area_m2),
        first_compared_year=compared_years["min"],
        last_compared_year=compared_years["max"],
    )


def _group_compared_years(sources: pd.DataFrame) -> pd.DataFrame:
    """Return the `min` and `max` earlier year of each region and year, ignoring slivers."""
    observed_km2 = sources["observed_km2"]
    total_km2 = sources.groupby(["region", "year"])["observed_km2"].transform("sum")
    contributes = (observed_km2 > _MIN_OBSERVED_KM2) & (observed_km2 > _SLIVER_FRACTION * total_km2)
    return sources[contributes].groupby(["region", "year"])["source_year"].agg(["min", "max"])


def _mask_unknown_amounts(frame: pd.DataFrame) -> pd.DataFrame:
    """Replace the zeros that mean unknown with NaN."""
    masked = frame[_is_observed(frame)].reindex(frame.index).fillna({"observed_km2": 0})
    mounting = frame.filter(MOUNTING_COLUMNS)
    lacks_footprints = (frame["area_m2"] > 0) & (mounting.sum(axis=1) == 0)
    masked.loc[lacks_footprints, frame.filter(MOUNTING_COLUMNS + BUILDING_COLUMNS).columns] = np.nan
    return masked


def _add_building_share(frame: pd.DataFrame) -> pd.DataFrame:
    counts = frame.reindex(columns=BUILDING_COLUMNS)
    building_counts = counts["buildings"].where(counts["buildings"] > 0)
    return frame.assign(pv_building_share=counts["buildings_with_pv"] / building_counts)


def _select_previous_observation(values: pd.Series) -> pd.Series:
    """Return each region's last earlier value that is not NaN."""
    return values.groupby("region").ffill().groupby("region").shift()


def _compare_coverage(
    scanned: pd.DataFrame, after: pd.DataFrame, sources: pd.DataFrame
) -> pd.Series:
    """Return whether each year observed the same ground as its region's previous observed year.

    Args:
        scanned: The totals of `Scope.SCANNED`.
        after: The totals of `Scope.COMMON_AFTER`.
        sources: The sums of `Scope.COMMON_BEFORE`. The result is false for a pair that they lack.
    """
    is_observed = scanned["observed_km2"] > 0
    years = scanned.index.to_frame()["year"].where(is_observed)
    previous_years = _select_previous_observation(years).fillna(0).astype(int)
    keys = previous_years.rename("source_year").reset_index()
    shared = keys.merge(sources, "left", on=list(keys)).set_index(scanned.index)
    amounts = scanned[["observed_km2", "area_m2"]].where(is_observed)
    previous = amounts.apply(_select_previous_observation)
    # Panel area is checked too, because a narrow strip can contain a solar park.
    shared_and_totals = [
        (shared["observed_km2"], scanned["observed_km2"]),
        (shared["observed_km2"], previous["observed_km2"]),
        (shared["area_m2"], previous["area_m2"]),
        (after["area_m2"], scanned["area_m2"]),
    ]
    checks = [part >= (1 - _MAX_UNSHARED_FRACTION) * total for part, total in shared_and_totals]
    return pd.concat(checks, axis=1).all(axis=1)


def _build_latest_frame(latest_by_year: pd.DataFrame) -> pd.DataFrame:
    observed_km2 = latest_by_year["observed_km2"]
    contributes = observed_km2 > _SLIVER_FRACTION * observed_km2.groupby("region").transform("sum")
    years = latest_by_year[contributes].reset_index().groupby("region")["year"]
    totals = _mask_unknown_amounts(latest_by_year.groupby("region").sum())
    return totals.assign(first_year=years.min(), last_year=years.max())


def _compute_growth(before: pd.Series, after: pd.Series) -> pd.Series:
    return after / before.where(before > 0) - 1
