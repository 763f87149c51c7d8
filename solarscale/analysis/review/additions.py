"""The capacity added in a year: its sampled additions, plus the new panels that the scan missed."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from solarscale.analysis.annotation.annotations import (
    UNANNOTATED,
    AnnotationsByKind,
    YearReview,
    get_geometries,
    match_annotations,
)
from solarscale.analysis.annotation.geometry import (
    compute_areas_m2,
    find_intersections,
    find_joined_pairs,
)
from solarscale.analysis.review.changes import (
    ChangeSample,
    find_change_sample,
    list_change_items,
    list_missed_additions,
    read_additions,
)
from solarscale.analysis.review.errors import (
    ItemErrors,
    annotate_items,
    compute_probabilities,
    compute_search_errors,
)
from solarscale.analysis.review.estimator_inputs import YearEstimatorInputs
from solarscale.analysis.review.totals import (
    convert_to_kwp,
    find_supported_regions,
    sum_region_errors,
)
from solarscale.atlas.derived import get_changes_table
from solarscale.atlas.schemas import get_row_bounds
from solarscale.geo.boxes import compute_box_centers
from solarscale.geo.overlay import union_by_group
from solarscale.geo.regions import Regions


@dataclass(frozen=True)
class ChangeEstimatorInputs:
    """What the verdicts of a year say about its additions.

    Attributes:
        inputs: The inputs for the year's totals.
        sample: The sample of additions.
        items: The result of `list_change_items`, with the `annotation` of each.
        additions: The errors of the sampled additions.
        search_units: The errors of the search units, counting only false negatives that are new.
    """

    inputs: YearEstimatorInputs
    sample: ChangeSample
    items: pd.DataFrame
    additions: ItemErrors
    search_units: ItemErrors

    @classmethod
    def read(cls, inputs: YearEstimatorInputs) -> Self | None:
        """Read the inputs, or return None without a sample of the published scans' additions."""
        review = inputs.review
        sample = None if inputs.is_rescanned else find_change_sample(review)
        if sample is None:
            return None
        annotations = inputs.annotations
        units = inputs.search_units.items
        missed = list_missed_additions(review, inputs.false_negatives, units)
        values = match_annotations(missed, "change", annotations)
        is_unsure = np.isin(values, ("unsure", UNANNOTATED))
        search_units = compute_search_errors(
            units,
            get_geometries(missed),
            inputs.frame.large,
            compute_probabilities(values == "accept", is_unsure),
        )
        items = list_change_items(sample, missed)
        items["annotation"] = match_annotations(items, "change", annotations)
        additions = _compute_addition_errors(
            annotate_items(sample.items, "change", annotations), annotations, inputs.frame.join_m
        )
        return cls(inputs, sample, items, additions, search_units)

    def estimate_added_kwp(self, regions: Regions) -> np.ndarray:
        """Estimate the kWp added in each region, and then outside all of them.

        Returns:
            The estimate and its bounds, shape (3, regions + 1). They are NaN without enough
            verdicts, and while `changes` is outdated.
        """
        review = self.inputs.review
        changes_file = get_changes_table(review.atlas, review.year)
        if not changes_file or self.additions.missing_count or self.search_units.missing_count:
            return np.full((3, len(regions) + 1), np.nan)
        strata = [
            stratum
            for errors in (self.additions, self.search_units)
            for stratum in errors.build_strata(errors.area_errors, regions, is_area=True)
        ]
        population = self.sample.population
        (mapped_m2,) = _sum_by_region(population, regions, population["area_m2"].to_numpy())
        area_m2 = (mapped_m2 + sum_region_errors(strata, len(regions) + 1)).clip(0)
        area_m2[:, ~find_supported_regions(self.search_units, regions)] = np.nan

        rows = read_additions(changes_file, ["kwp_before", "kwp_after"])
        gained_kwp = rows["kwp_after"].to_numpy() - rows["kwp_before"].fill_null(0).to_numpy()
        table_m2, table_kwp = _sum_by_region(
            rows, regions, rows["gained_m2"].to_numpy(), gained_kwp
        )
        return convert_to_kwp(review, area_m2, table_m2, table_kwp)


def read_change_items(review: YearReview) -> pd.DataFrame | None:
    """Return `ChangeEstimatorInputs.items`, or None without a current sample of additions."""
    if not (find_change_sample(review) and review.find_current_sample()):
        return None
    changes = ChangeEstimatorInputs.read(YearEstimatorInputs.read(review))
    return changes.items if changes else None


def _sum_by_region(rows: pa.Table, regions: Regions, *columns: np.ndarray) -> list[np.ndarray]:
    indices = np.zeros(len(rows), int)
    if regions:
        indices = regions.locate_points(compute_box_centers(get_row_bounds(rows)))
    return [np.bincount(indices, values, len(regions) + 1) for values in columns]


def _compute_addition_errors(
    items: pd.DataFrame, annotations: AnnotationsByKind, join_m: float
) -> ItemErrors:
    """A true addition gains its mapped area, changed by any correction of its outline."""
    geometries = get_geometries(items)
    detections = annotations["detection"]
    rejected = get_geometries(detections[detections["verdict"] == "reject"])
    item_indices, indices, _ = find_intersections(geometries, rejected)
    removed = union_by_group(rejected[indices], item_indices, len(items))
    outlines = get_geometries(annotations["outline"])
    item_indices, indices = find_joined_pairs(geometries, outlines, join_m)
    drawn = union_by_group(outlines[indices], item_indices, len(items))
    corrected = shapely.union(shapely.difference(geometries, removed), drawn)

    mapped_m2 = items["area_m2"].to_numpy()
    gained_m2 = mapped_m2 + compute_areas_m2(corrected) - compute_areas_m2(geometries)
    values = items["annotation"].to_numpy()
    probabilities = compute_probabilities(values == "accept", values == "unsure")
    return ItemErrors(
        items,
        count_errors=probabilities - 1,
        area_errors=probabilities * gained_m2.clip(0) - mapped_m2,
        panel_probabilities=probabilities,
        locations=geometries,
        typical_sign=-1,
    )
