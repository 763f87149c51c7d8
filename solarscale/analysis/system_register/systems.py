"""Combining the sites of each system into one row of the register."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solarscale.analysis.capacity.regularization import regularize_outlines
from solarscale.analysis.change_detection.lineages import REVIEW_STATES, reduce_by_group
from solarscale.analysis.change_detection.site_history import MERGED, MISSING, REMOVED
from solarscale.atlas.schemas import REGISTER_SCHEMA, build_geo_table
from solarscale.geo.overlay import union_by_group

SYSTEM_STATES = ("present", "provisional", "removed")
_PROVISIONAL_REASONS = (None, "weak", "off_building", "missing")
_LARGEST_SITE_COLUMNS = ["building_id", "tilt_degrees", "azimuth_degrees", "orientation_source"]


def build_register_table(
    sites: pa.Table,
    outlines: np.ndarray,
    systems: np.ndarray,
    system_ids: np.ndarray,
    start_dates: Mapping[int, date],
) -> pa.Table:
    """Build one row of REGISTER_SCHEMA per system.

    A row describes the system's standing sites. If it has none, it describes the missing ones, and
    failing those the removed ones that were detected last.

    Args:
        sites: n rows of SITE_HISTORY_SCHEMA.
        outlines: (n,) their geometries.
        systems: (n,) the index of each site's system.
        system_ids: The ID of each system.
        start_dates: The earliest date that each year's imagery can have.

    Returns:
        The rows, in the order of `system_ids`.
    """
    count = len(system_ids)
    presence = reduce_by_group(np.minimum, sites["presence"].to_numpy(), systems, count, MERGED)
    is_described = sites["presence"].to_numpy() == presence[systems]
    last_years = sites["last_year"].to_numpy() * is_described
    newest_years = reduce_by_group(np.maximum, last_years, systems, count, 0)
    is_described &= (presence[systems] != REMOVED) | (last_years == newest_years[systems])
    sites = sites.drop_columns(["geometry", "bbox"]).filter(is_described)
    systems = systems[is_described]

    def reduce_column(reducer: np.ufunc, name: str) -> np.ndarray:
        values = sites[name].to_numpy()
        result = values[largest]
        reducer.at(result, systems, values)
        return result

    site_areas_m2 = sites["area_m2"].to_numpy()
    order = np.argsort(site_areas_m2, stable=True)
    largest = np.zeros(count, int)
    largest[systems[order]] = order  # Of repeated indices, the last write remains.
    site_kwp = site_areas_m2 * sites["kwp_per_m2"].to_numpy()
    areas_m2 = np.bincount(systems, site_areas_m2, count)
    kwp = np.bincount(systems, site_kwp, count)
    errors_kwp = np.bincount(systems, site_kwp * sites["kwp_error"].to_numpy(), count)
    yields_kwh = np.bincount(systems, site_kwp * sites["specific_yield"].to_numpy(), count)
    mounting = sites["mounting"].take(largest)

    first_years = reduce_column(np.minimum, "first_year")
    is_first = sites["first_year"].to_numpy() == first_years[systems]
    previous_years = first_years.copy()
    np.minimum.at(previous_years, systems[is_first], sites["previous_year"].to_numpy()[is_first])
    commissioned_by = reduce_column(np.minimum, "commissioned_by")
    commissioned_after = np.full(count, "NaT", "datetime64[D]")
    for year, start_date in start_dates.items():
        commissioned_after[previous_years == year] = start_date

    columns = {
        "system_id": system_ids,
        **_decide_states(sites, systems, presence),
        "review_state": pa.array(REVIEW_STATES).take(reduce_column(np.maximum, "review_code")),
        "area_m2": areas_m2,
        "kwp": kwp,
        "kwp_error": pa.array(errors_kwp / kwp, pa.float64(), from_pandas=True),
        "yield_kwh": pa.array(yields_kwh, pa.float64(), from_pandas=True),
        "mounting": pc.if_else(pc.equal(mounting, "unknown"), None, mounting),
        **{name: sites[name].take(largest) for name in _LARGEST_SITE_COLUMNS},
        "commissioned_after": np.minimum(commissioned_after, commissioned_by),
        "commissioned_by": commissioned_by,
        "observed_by": reduce_column(np.maximum, "observed_by"),
        "previous_year": pa.array(previous_years, mask=previous_years == 0),
        "first_year": first_years,
        "last_year": newest_years,
        "confidence": reduce_column(np.maximum, "confidence"),
        "site_count": np.bincount(systems, minlength=count),
    }
    unions = union_by_group(outlines[is_described], systems, count)
    return build_geo_table(REGISTER_SCHEMA, regularize_outlines(unions, areas_m2), columns)


def _decide_states(
    sites: pa.Table, systems: np.ndarray, presence: np.ndarray
) -> dict[str, pa.Array]:
    """Return `state` and `provisional_reason`. One certain site makes its system present."""
    count = len(presence)
    is_off_building = sites["is_off_building"].to_numpy()
    is_certain = ~sites["is_weak"].to_numpy() & ~is_off_building
    is_removed = presence == REMOVED
    reason_codes = np.select(
        [
            is_removed,
            presence == MISSING,
            np.bincount(systems, is_certain, count) > 0,
            np.bincount(systems, is_off_building, count) > 0,
        ],
        list(map(_PROVISIONAL_REASONS.index, (None, "missing", None, "off_building"))),
        _PROVISIONAL_REASONS.index("weak"),
    )
    state_codes = np.select(
        [is_removed, reason_codes > 0],
        list(map(SYSTEM_STATES.index, ("removed", "provisional"))),
        SYSTEM_STATES.index("present"),
    )
    return {
        "state": pa.array(SYSTEM_STATES).take(state_codes),
        "provisional_reason": pa.array(_PROVISIONAL_REASONS).take(reason_codes),
    }
