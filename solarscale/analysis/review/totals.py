"""The corrected count, area and capacity of a year, by region.

The tables already apply the verdicts. An estimate is therefore the table's value, less those
corrections, plus the estimated errors of the scan. Arrays of shape (3, r) hold the estimate and
both bounds for each region, and last for the area outside all regions.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import shapely

from solarscale.analysis.annotation.annotations import YearReview, get_geometries
from solarscale.analysis.annotation.design import MIN_UNITS_PER_STRATUM
from solarscale.analysis.capacity.stored_settings import get_year_capacity
from solarscale.analysis.capacity.uncertainty import get_conversion_error, widen_interval
from solarscale.analysis.detections.reader import find_valued_detections
from solarscale.analysis.review.errors import ItemErrors, locate_geometries
from solarscale.analysis.review.estimator_inputs import YearEstimatorInputs
from solarscale.analysis.review.intervals import Stratum, estimate_region_errors
from solarscale.geo.regions import Regions


def estimate_totals(
    inputs: YearEstimatorInputs, regions: Regions, table: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """Estimate the true totals of each region.

    Args:
        inputs: The year's inputs, with enough verdicts.
        regions: The regions. Without any, the only row is the whole year.
        table: The `installations`, `area_m2` and `kwp` of the year's detections, each shape (r,).

    Returns:
        Arrays of shape (3, r) under the same keys, with NaN where the sample is too small.
    """
    totals = {
        name: _estimate_quantity(inputs, regions, table[name], is_area=name == "area_m2")
        for name in ("installations", "area_m2")
    }
    kwp = convert_to_kwp(inputs.review, totals["area_m2"], table["area_m2"], table["kwp"])
    return {**totals, "kwp": kwp}


def _estimate_quantity(
    inputs: YearEstimatorInputs, regions: Regions, table_values: np.ndarray, *, is_area: bool
) -> np.ndarray:
    region_count = len(regions) + 1
    strata = [
        stratum
        for errors in (inputs.detections, inputs.search_units)
        for stratum in errors.build_strata(
            errors.area_errors if is_area else errors.count_errors, regions, is_area=is_area
        )
    ]
    errors = sum_region_errors(strata, region_count)
    if inputs.is_rescanned:
        # Of the sampled scan, only the totals of the whole year are stored.
        scanned = inputs.frame.area_m2 if is_area else inputs.frame.installations
        return np.full_like(errors, np.nan) if regions else (scanned + errors).clip(0)
    if inputs.detections.is_census and inputs.search_units.is_census:
        # The tables keep unsure detections, like the upper bound.
        return (table_values + (errors - errors[2])).clip(0)

    corrections = inputs.corrections
    region_indices = locate_geometries(get_geometries(corrections), regions)
    sizes = corrections["area_m2"].to_numpy() if is_area else np.ones(len(corrections))

    def sum_corrections(*states: str) -> np.ndarray:
        is_selected = corrections["review_state"].isin(states).to_numpy()
        return np.bincount(region_indices, sizes * is_selected, region_count)

    scanned = table_values - sum_corrections("drawn") + sum_corrections("rejected", "replaced")
    confirmed = np.minimum(sum_corrections("accepted", "drawn"), table_values)
    values = np.maximum(scanned + errors, confirmed)
    values[:, ~find_supported_regions(inputs.search_units, regions)] = np.nan
    return values


def sum_region_errors(strata: Sequence[Stratum], region_count: int = 1) -> np.ndarray:
    """Return the (3, r) estimate and bounds, each with its own probability for unsure items."""
    if not strata:
        return np.zeros((3, region_count))
    return estimate_region_errors(strata, region_count).diagonal().T


def find_supported_regions(search_units: ItemErrors, regions: Regions) -> np.ndarray:
    """Return the (r,) mask of the regions that have enough checked squares for a variance."""
    if not regions or search_units.is_census:
        return np.ones(len(regions) + 1, bool)
    geometries = get_geometries(search_units.items[search_units.items["is_counted"]])
    indices = locate_geometries(geometries[~shapely.is_empty(geometries)], regions)
    return np.bincount(indices, minlength=len(regions) + 1) >= MIN_UNITS_PER_STRATUM


def convert_to_kwp(
    review: YearReview, area_m2: np.ndarray, table_m2: np.ndarray, table_kwp: np.ndarray
) -> np.ndarray:
    """Convert (3, r) areas at each region's kWp per m², and add the conversion's uncertainty.

    Args:
        review: The year's review.
        area_m2: The estimated areas and their bounds.
        table_m2: (r,) the areas in the table. Where one is 0, the year's default factor applies.
        table_kwp: (r,) the capacity of those areas.

    Returns:
        The estimated kWp and its bounds.
    """
    factors = get_year_capacity(review.atlas, review.year).estimate_kwp(np.ones(len(table_m2)))
    np.divide(table_kwp, table_m2, out=factors, where=table_m2 > 0)
    estimate, low, high = table_kwp + (area_m2 - table_m2) * factors
    relative_error = _read_conversion_error(review)
    return np.stack([estimate, *widen_interval(estimate, low, high, relative_error)]).clip(0)


def _read_conversion_error(review: YearReview) -> float:
    """Return the kWp-weighted mean of the sites' relative errors, which are systematic."""
    if detections_file := find_valued_detections(review.atlas, review.year):
        rows = detections_file.read(None, ["kwp", "kwp_error"])
        if len(rows):
            return float(np.average(rows["kwp_error"].to_numpy(), weights=rows["kwp"].to_numpy()))
    return get_conversion_error(review.atlas, review.year)
