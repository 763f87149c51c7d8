"""The `*_low` and `*_high` columns of `stats`."""

import numpy as np
import pandas as pd

from solarscale.analysis.annotation.annotations import YearReview
from solarscale.analysis.review.additions import ChangeEstimatorInputs
from solarscale.analysis.review.estimator_inputs import YearEstimatorInputs
from solarscale.analysis.review.totals import estimate_totals
from solarscale.atlas.reviews import ITEM_COLLECTIONS, ReviewFiles
from solarscale.atlas.store import Atlas
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.geo.regions import Regions

_QUANTITIES = ("area_m2", "installations", "kwp", "added_kwp")

BOUND_COLUMNS = tuple(f"{name}_{side}" for name in _QUANTITIES for side in ("low", "high"))
"""The bounds of 95% intervals."""


def compute_review_digest(atlas: Atlas) -> str:
    """Return a fingerprint of the samples, queues and verdicts, or "" if nothing is sampled."""
    keys = [
        key
        for year in sorted(atlas.manifest.years)
        for collection in ITEM_COLLECTIONS
        for key in ReviewFiles(atlas.root, year).list_samples(collection)
    ]
    return compute_fingerprint(keys, atlas.verdicts_digest) if keys else ""


def compute_region_bounds(atlas: Atlas, regions: Regions, totals: pd.DataFrame) -> pd.DataFrame:
    """Compute 95% bounds of the true values of one region set.

    Args:
        atlas: The atlas, with a current `change`.
        regions: The regions. Without any, index 0 is the whole atlas.
        totals: The `area_m2`, `installations`, `kwp` and `added_kwp` with the verdicts applied,
            indexed by region index and year. `len(regions)` is the area outside all regions.

    Returns:
        `BOUND_COLUMNS` with the same index. A bound is NaN if its value is, or if the review does
        not support it.
    """
    bounds = np.full((len(totals), len(BOUND_COLUMNS)), np.nan)
    region_indices = totals.index.get_level_values(0).to_numpy(int)
    years = totals.index.get_level_values(1).to_numpy(int)
    values = totals[list(_QUANTITIES)].to_numpy(float, na_value=np.nan)
    for year in np.unique(years).tolist():
        is_in_year = years == year
        table = np.zeros((len(regions) + 1, len(_QUANTITIES)))
        table[region_indices[is_in_year]] = np.nan_to_num(values[is_in_year])
        year_bounds = _compute_year_bounds(YearReview.open(atlas, year), regions, table)
        bounds[is_in_year] = year_bounds[region_indices[is_in_year]]
    bounds[np.isnan(values).repeat(2, axis=1)] = np.nan
    return pd.DataFrame(bounds, totals.index, list(BOUND_COLUMNS))


def _compute_year_bounds(review: YearReview, regions: Regions, table: np.ndarray) -> np.ndarray:
    """Return the (r, 8) bounds of the (r, 4) values of `_QUANTITIES`."""
    intervals = dict.fromkeys(_QUANTITIES, np.full((3, len(table)), np.nan))
    if review.files.list_samples() and review.find_current_sample():
        inputs = YearEstimatorInputs.read(review)
        if inputs.has_enough_verdicts and inputs.is_coverage_unchanged():
            columns = dict(zip(_QUANTITIES, table.T, strict=True))
            intervals |= estimate_totals(inputs, regions, columns)
        if changes := ChangeEstimatorInputs.read(inputs):
            intervals["added_kwp"] = changes.estimate_added_kwp(regions)
    return np.concatenate([intervals[name][1:] for name in _QUANTITIES]).T
