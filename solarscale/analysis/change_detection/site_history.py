"""The internal table through which `change` passes each site's history to `register`."""

import numpy as np
import pyarrow as pa
import shapely

from solarscale.analysis.capacity.model import SITE_CAPACITY_SCHEMA
from solarscale.analysis.change_detection.classification import ChangeHistory
from solarscale.analysis.change_detection.installations import TileInstallations
from solarscale.analysis.change_detection.lineages import (
    Lineages,
    decode_latest_outlines,
    get_year_starts,
    reduce_by_group,
)
from solarscale.analysis.change_detection.site_ids import SiteIds
from solarscale.analysis.change_detection.tables import build_geometry_columns
from solarscale.atlas.schemas import build_bbox_column, build_geo_schema
from solarscale.geo.boxes import compute_group_bounds
from solarscale.geo.overlay import union_distinct_groups

SITE_HISTORY_TABLE = "site_history"
PRESENT, MISSING, REMOVED, MERGED = range(4)
"""The values of `presence`. MISSING is a removal that is not final."""
SITE_HISTORY_SCHEMA = build_geo_schema(
    ("site_id", pa.int64()),
    ("merged_into", pa.int64()),
    ("presence", pa.int8()),
    ("is_weak", pa.bool_()),
    ("is_off_building", pa.bool_()),
    ("review_code", pa.int8()),
    ("confidence", pa.float64()),
    ("area_m2", pa.float64()),
    ("detection_count", pa.int32()),
    ("previous_year", pa.int32()),
    ("first_year", pa.int32()),
    ("last_year", pa.int32()),
    ("commissioned_by", pa.date32()),
    ("observed_by", pa.date32()),
    *((field.name, field.type) for field in SITE_CAPACITY_SCHEMA),
)
"""One row per site with installations. `bbox` contains those of all years.

`merged_into` is the site's own ID unless it is MERGED, in which case only `bbox` is also
meaningful. `previous_year` is 0 if it is unknown.
"""


def build_site_history_table(
    installations: TileInstallations, site_ids: SiteIds, history: ChangeHistory, lineages: Lineages
) -> pa.Table:
    """Build a tile's rows of SITE_HISTORY_SCHEMA.

    Args:
        installations: The tile's installations.
        site_ids: Their finalized IDs.
        history: Their change history.
        lineages: Their lineages.

    Returns:
        The rows, in the spatial order of the installations.
    """
    unique_ids, representatives, assigned_sites = np.unique(
        site_ids.assigned, return_index=True, return_inverse=True
    )
    count = len(unique_ids)
    latest = np.flatnonzero(history.is_latest)
    sites = np.searchsorted(unique_ids, site_ids.current[latest])
    representatives[sites] = latest
    labels = lineages.labels[representatives]

    presence = reduce_by_group(
        np.minimum, np.where(history.is_present[latest], PRESENT, REMOVED), sites, count, MERGED
    )
    is_final = reduce_by_group(np.minimum, lineages.is_removal_final[latest], sites, count, True)
    presence[(presence == REMOVED) & ~is_final] = MISSING
    merged_into = unique_ids.copy()
    merged_into[presence == MERGED] = [
        site_ids.find_surviving_id(site_id) or site_id
        for site_id in unique_ids[presence == MERGED].tolist()
    ]

    has_remainder = ~shapely.is_missing(history.remainders[latest])
    needs_union = (np.bincount(sites)[sites] > 1) | has_remainder
    outlines = decode_latest_outlines(installations, history, latest[needs_union])
    union_sites, unions = union_distinct_groups(outlines, sites[needs_union])
    geometries = np.full(count, None)
    geometries[union_sites] = unions
    bounds = compute_group_bounds(
        np.vstack([installations.bounds, installations.bounds[latest]]),
        np.concatenate([assigned_sites, sites]),
        count,
    )

    first_dates, observed_dates = _compute_dates(installations, history, lineages)
    capacity = lineages.capacity.take(labels)
    columns = {
        "site_id": unique_ids,
        "merged_into": merged_into,
        "presence": presence,
        "is_weak": lineages.is_weak[labels],
        "is_off_building": lineages.is_off_building[labels],
        "review_code": lineages.review_codes[labels],
        "confidence": lineages.confidences[labels],
        "area_m2": np.bincount(sites, history.areas_m2[latest], count),
        # A remainder is part of an installation that a later year also detected.
        "detection_count": np.maximum(np.bincount(sites[~has_remainder], minlength=count), 1),
        "previous_year": lineages.previous_years[labels],
        "first_year": lineages.first_years[labels],
        "last_year": reduce_by_group(np.maximum, installations.years[latest], sites, count, 0),
        "commissioned_by": first_dates[labels],
        "observed_by": reduce_by_group(np.maximum, observed_dates[latest], sites, count, 0),
        **{name: capacity[name] for name in capacity.column_names},
        **build_geometry_columns(installations, representatives, geometries),
        "bbox": build_bbox_column(bounds),
    }
    return pa.table(columns, schema=SITE_HISTORY_SCHEMA).take(np.argsort(representatives))


def _compute_dates(
    installations: TileInstallations, history: ChangeHistory, lineages: Lineages
) -> tuple[np.ndarray, np.ndarray]:
    """Return each lineage's first date, and each installation's last date of observation.

    An observation without a dated detection counts as the last day of its year.
    """
    years = installations.years
    dates = installations.acquisition_dates
    labels = lineages.labels
    is_first = years == lineages.first_years[labels]
    first_dates = reduce_by_group(
        np.fmin, dates[is_first], labels[is_first], len(lineages.first_years), "NaT"
    )
    first_dates = np.where(np.isnat(first_dates), _get_year_ends(lineages.first_years), first_dates)
    is_dated = (years == history.last_observed_years) & ~np.isnat(dates)
    return first_dates, np.where(is_dated, dates, _get_year_ends(history.last_observed_years))


def _get_year_ends(years: np.ndarray) -> np.ndarray:
    return get_year_starts(years + 1) - np.timedelta64(1, "D")
