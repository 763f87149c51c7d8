"""Building the table rows of one tile from its change history."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from solarscale.analysis.change_detection.classification import ChangeHistory, find_confirmed_rows
from solarscale.analysis.change_detection.installations import TileInstallations
from solarscale.analysis.change_detection.lineages import Lineages, get_year_starts
from solarscale.analysis.change_detection.site_ids import SiteIds
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import (
    CHANGE_STATUSES,
    CHANGES_SCHEMA,
    PUBLIC_DETECTIONS_SCHEMA,
    SITE_LINKS_SCHEMA,
    SITE_OBSERVATIONS_SCHEMA,
    SITES_SCHEMA,
    build_bbox_column,
    get_row_bounds,
)
from solarscale.geo.boxes import compute_group_bounds, compute_total_bounds
from solarscale.geo.overlay import union_by_group


def build_changes_table(
    installations: TileInstallations, site_ids: SiteIds, changes: np.ndarray, lineages: Lineages
) -> pa.Table:
    """Build a year's `changes` rows.

    Args:
        installations: The tile's installations.
        site_ids: Their finalized IDs.
        changes: One year of `ChangeHistory.changes`.
        lineages: The capacity and the evidence of the installations.

    Returns:
        The rows, in the spatial order of the installations.
    """
    changes = changes[np.argsort(changes["installation"], stable=True)]
    shift_east_m, shift_north_m = changes["shift_m"].round(2).T + 0.0  # Converts -0.0 to 0.0.
    copied_fields = ("inferred", "truncated", "area_before_m2", "area_after_m2", "confidence")
    kwp_per_m2 = lineages.get_kwp_per_m2(changes["installation"])
    is_unchanged = changes["status"] == CHANGE_STATUSES.index("unchanged")
    # Two outlines of an unchanged site differ by noise, which is not capacity.
    rated_before_m2 = np.where(is_unchanged, changes["area_after_m2"], changes["area_before_m2"])
    arrays = {
        "kwp_before": rated_before_m2 * kwp_per_m2,
        "kwp_after": changes["area_after_m2"] * kwp_per_m2,
        "provisional": lineages.find_provisional_rows(changes),
        **{name: changes[name] for name in copied_fields},
        "site_id": site_ids.resolve_ids(changes["site_id"]),
        "confirmed": find_confirmed_rows(changes),
        "shift_east_m": shift_east_m,
        "shift_north_m": shift_north_m,
    }
    # Arrow needs contiguous arrays, and `from_pandas` converts NaN to null.
    columns = {name: pa.array(values.copy(), from_pandas=True) for name, values in arrays.items()}
    columns["status"] = pa.array(CHANGE_STATUSES).take(changes["status"].copy())
    columns["previous_year"] = _convert_zeros_to_nulls(changes["previous_year"])
    columns |= build_geometry_columns(installations, changes["installation"], changes["geometry"])
    return pa.table(columns, schema=CHANGES_SCHEMA)


def build_detections_table(
    installations: TileInstallations, site_ids: SiteIds, lineages: Lineages, year: int
) -> pa.Table:
    """Build the `detections` rows of `year`, with the ID and the capacity of their sites."""
    indices = np.flatnonzero(installations.years == year)
    rows = installations.table.take(indices)
    capacity = lineages.capacity.take(lineages.labels[indices])
    columns = {name: table[name] for table in (rows, capacity) for name in table.column_names}
    columns["site_id"] = site_ids.assigned[indices]
    columns["kwp"] = installations.areas_m2[indices] * lineages.get_kwp_per_m2(indices)
    return pa.table(columns, schema=PUBLIC_DETECTIONS_SCHEMA)


def build_site_links_table(installations: TileInstallations, site_ids: SiteIds) -> pa.Table:
    """Build the `site_links` rows: the year, `id` and site of each installation."""
    columns = [installations.years, installations.table["id"], site_ids.assigned]
    return pa.table(columns, schema=SITE_LINKS_SCHEMA)


def build_site_observations_table(installations: TileInstallations, site_ids: SiteIds) -> pa.Table:
    """Build the rows from which the next run restores IDs. Orphaned sites keep their old rows."""
    unique_ids, sites = np.unique(site_ids.assigned, return_inverse=True)
    site_bounds = compute_group_bounds(installations.bounds, sites, len(unique_ids))
    columns = [
        site_ids.assigned,
        installations.years,
        installations.table["bbox"],
        build_bbox_column(site_bounds[sites]),
    ]
    table = pa.table(columns, schema=SITE_OBSERVATIONS_SCHEMA)
    return pa.concat_tables([table, _select_orphaned_observations(installations, site_ids)])


def build_sites_table(
    installations: TileInstallations,
    site_ids: SiteIds,
    history: ChangeHistory,
    previous_sites: TableFile | None,
) -> pa.Table:
    """Build the `sites` rows.

    Args:
        installations: The tile's installations.
        site_ids: Their finalized IDs.
        history: Their change history.
        previous_sites: The previous run's `sites` table, or None on the first run.

    Returns:
        The sites that have installations, in spatial order, followed by the orphaned sites. Those
        lost all their installations in a rescan, and stay listed so that their IDs still resolve.
    """
    table = _build_detected_sites(installations, site_ids, history)
    orphaned = _select_orphaned_observations(installations, site_ids)
    if previous_sites is None or not len(orphaned):
        return table
    return pa.concat_tables([table, _build_orphaned_sites(orphaned, site_ids, previous_sites)])


def _build_detected_sites(
    installations: TileInstallations, site_ids: SiteIds, history: ChangeHistory
) -> pa.Table:
    years = installations.years
    unique_ids, sites = np.unique(site_ids.assigned, return_inverse=True)
    site_count = len(unique_ids)
    acquired = installations.acquisition_dates
    is_dated = ~np.isnat(acquired)
    dates = np.where(is_dated, acquired, get_year_starts(years))

    # Each site's first and last installation: of repeated indices, the last write remains.
    chronological = np.lexsort((dates, years))
    first = np.zeros(site_count, int)
    first[sites[chronological[::-1]]] = chronological[::-1]
    last = np.zeros(site_count, int)
    last[sites[chronological]] = chronological

    # A site's area and geometry are those of its installations in its last year.
    newest = np.flatnonzero(years == years[last][sites])
    multipart = newest[np.bincount(sites[newest])[sites[newest]] > 1]
    unions = union_by_group(installations.decode_outlines(multipart), sites[multipart], site_count)
    geometries = np.full(site_count, None)
    geometries[sites[multipart]] = unions[sites[multipart]]

    is_merged = ~np.isin(unique_ids, site_ids.current[history.is_latest])
    is_present = np.isin(unique_ids, site_ids.current[history.is_present])
    merged_into = np.zeros(site_count, np.int64)
    merged_into[is_merged] = [
        site_ids.find_surviving_id(site_id) or 0 for site_id in unique_ids[is_merged].tolist()
    ]
    columns = {
        "site_id": unique_ids,
        "state": np.select([is_present, is_merged], ["present", "merged"], "removed"),
        "merged_into": _convert_zeros_to_nulls(merged_into),
        "first_seen": dates[first],
        "last_seen": dates[last],
        "dated": is_dated[first] & is_dated[last],
        "first_year": years[first],
        "last_year": years[last],
        "area_m2": np.bincount(sites[newest], installations.areas_m2[newest], site_count),
        **build_geometry_columns(installations, last, geometries),
    }
    return pa.table(columns, schema=SITES_SCHEMA).take(np.argsort(last))


def _select_orphaned_observations(installations: TileInstallations, site_ids: SiteIds) -> pa.Table:
    is_orphaned = ~np.isin(installations.observed_site_ids, site_ids.assigned)
    return installations.site_observations.filter(is_orphaned)


def _build_orphaned_sites(
    observations: pa.Table, site_ids: SiteIds, previous_sites: TableFile
) -> pa.Table:
    """Copy the previous rows of the sites in `observations`, as merged or retired."""
    table = previous_sites.read(compute_total_bounds(get_row_bounds(observations)))
    table = table.filter(pc.is_in(table["site_id"], observations["site_id"]))
    merged_into = []
    for site_id, previous_target in zip(
        table["site_id"].to_pylist(), table["merged_into"].to_pylist(), strict=True
    ):
        target = site_ids.find_surviving_id(site_id)
        if target is None and previous_target is not None:
            target = site_ids.find_surviving_id(previous_target) or previous_target
        merged_into.append(target)
    columns = dict(zip(table.column_names, table.columns, strict=True))
    columns["merged_into"] = merged_into
    columns["state"] = ["retired" if target is None else "merged" for target in merged_into]
    return pa.table(columns, schema=SITES_SCHEMA)


def _convert_zeros_to_nulls(values: np.ndarray) -> pa.Array:
    return pa.array(values.copy(), mask=values == 0)


def build_geometry_columns(
    installations: TileInstallations, indices: np.ndarray, overrides: np.ndarray
) -> dict[str, pa.Array]:
    """Build `geometry` and `bbox`, copying stored WKB without decoding it.

    Args:
        installations: The tile's installations.
        indices: (n,) the installation whose outline each row has by default.
        overrides: (n,) the geometry that a row has instead, or None.
    """
    has_override = ~shapely.is_missing(overrides)
    geometries = overrides[has_override]
    override_wkb = pa.array(shapely.to_wkb(shapely.orient_polygons(geometries)), pa.binary())
    all_wkb = pa.chunked_array([*installations.table["geometry"].chunks, override_wkb])
    wkb_indices = indices.copy()
    wkb_indices[has_override] = len(installations) + np.arange(len(geometries))
    bounds = installations.bounds[indices]
    bounds[has_override] = shapely.bounds(geometries)
    return {"geometry": all_wkb.take(wkb_indices), "bbox": build_bbox_column(bounds)}
