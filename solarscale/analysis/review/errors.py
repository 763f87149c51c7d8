"""The errors of reviewed items: their true minus their mapped count and area.

A true installation within the scan's `join_m` of a detection is counted through that detection.
Any other is a false negative, and is counted through the search units that it lies in.

Arrays of shape (3, ...) hold the values for the estimate, the lower bound and the upper bound.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import shapely

from solarscale.analysis.annotation.annotations import (
    UNANNOTATED,
    AnnotationsByKind,
    get_geometries,
    match_annotations,
)
from solarscale.analysis.annotation.design import MIN_UNITS_PER_STRATUM, SizeTail
from solarscale.analysis.annotation.geometry import (
    compute_areas_m2,
    find_intersections,
    find_joined_pairs,
)
from solarscale.analysis.review.intervals import Stratum
from solarscale.geo.overlay import union_by_group
from solarscale.geo.regions import Regions
from solarscale.postprocessing.joining import label_connected_nodes

_UNSURE_PROBABILITIES = np.array([0.5, 0, 1])
_CENSUS_STRATUM = "census"


class LinkedOutlines(NamedTuple):
    """The n installations that drawn outlines form, and their m links to detections.

    Attributes:
        polygons: (n,) the unions of outlines that are within `join_m` of each other.
        detected_areas: (n,) their overlap with all detections, in square degrees.
        detection_ids: (m,) the detection of each link.
        polygon_indices: (m,) the polygon of each link.
        overlap_areas: (m,) the overlap of the two, in square degrees.
        fractions: (m,) the fraction of the polygon that is attributed to the detection.
    """

    polygons: np.ndarray
    detected_areas: np.ndarray
    detection_ids: np.ndarray
    polygon_indices: np.ndarray
    overlap_areas: np.ndarray
    fractions: np.ndarray

    @classmethod
    def from_outlines(cls, outlines: np.ndarray, detections: pd.DataFrame, join_m: float) -> Self:
        """Divide outlines among distinct `detections`: by overlap, or equally if there is none."""
        edges = np.array(find_joined_pairs(outlines, outlines, join_m))
        labels, groups = np.unique(label_connected_nodes(len(outlines), edges), return_inverse=True)
        polygons = union_by_group(outlines, groups, len(labels))
        geometries = get_geometries(detections)
        polygon_indices, row_indices = find_joined_pairs(polygons, geometries, join_m)
        overlaps = shapely.intersection(polygons[polygon_indices], geometries[row_indices])
        overlap_areas = shapely.area(overlaps)
        detected_areas = np.bincount(polygon_indices, overlap_areas, len(polygons))
        weights = np.where(detected_areas[polygon_indices] > 0, overlap_areas, 1)
        fractions = weights / np.bincount(polygon_indices, weights)[polygon_indices]
        detection_ids = detections["id"].to_numpy()[row_indices]
        return cls(
            polygons, detected_areas, detection_ids, polygon_indices, overlap_areas, fractions
        )

    @property
    def is_false_negative(self) -> np.ndarray:
        """The (n,) mask of the polygons without a link."""
        return ~np.isin(np.arange(len(self.polygons)), self.polygon_indices)


@dataclass(frozen=True)
class ItemErrors:
    """The n items of one kind, and their errors.

    Attributes:
        items: Rows with the columns of `annotate_items`, indexed from 0.
        count_errors: (3, n) in installations.
        area_errors: (3, n) in m².
        panel_probabilities: (3, n) the probability that an item contains a panel.
        locations: (n,) the geometries that determine the region of each error.
        typical_sign: -1 if a typical error is a false positive, or 1 for a false negative.
        imputed_area_errors: `area_errors` with the size tail imputed, for search units.
    """

    items: pd.DataFrame
    count_errors: np.ndarray
    area_errors: np.ndarray
    panel_probabilities: np.ndarray
    locations: np.ndarray
    typical_sign: int
    imputed_area_errors: np.ndarray | None = None

    @property
    def missing_count(self) -> int:
        """The number of annotations needed before every stratum has a variance."""
        required_items = self.items.groupby("stratum").head(MIN_UNITS_PER_STRATUM)
        return int((~required_items["is_annotated"]).sum())

    @property
    def is_census(self) -> bool:
        """Whether every unit of the population is counted."""
        counted = self.items.groupby("stratum")["is_counted"].transform("sum")
        return bool((counted == self.items["population"]).all())

    def build_strata(
        self, errors: np.ndarray, regions: Regions | None = None, *, is_area: bool = False
    ) -> list[Stratum]:
        """Group the (3, n) `errors` of the counted items by stratum."""
        region_indices = locate_geometries(self.locations, regions)
        strata = []
        for _, rows in self.items.groupby("stratum"):
            indices = rows.index[rows["is_counted"]]
            first_row = rows.iloc[0]
            imputed_errors = None
            if is_area and self.imputed_area_errors is not None:
                imputed_errors = self.imputed_area_errors[:, indices]
            stratum = Stratum(
                population=int(first_row["population"]),
                errors=errors[:, indices],
                typical_error=self.typical_sign * (first_row["unseen_m2"] if is_area else 1),
                imputed_errors=imputed_errors,
                regions=region_indices[indices],
            )
            strata.append(stratum)
        return strata


def locate_geometries(geometries: np.ndarray, regions: Regions | None) -> np.ndarray:
    """Return the index of the region of each geometry's centroid, or `len(regions)` if none."""
    indices = np.full(len(geometries), len(regions) if regions else 0)
    if regions:
        has_area = ~shapely.is_empty(geometries)
        centroids = shapely.get_coordinates(shapely.centroid(geometries[has_area]))
        indices[has_area] = regions.locate_points(centroids)
    return indices


def annotate_items(items: pd.DataFrame, kind: str, annotations: AnnotationsByKind) -> pd.DataFrame:
    """Add `annotation`, `is_annotated` and `is_counted` to sampled rows in order of review.

    A stratum counts only up to its first gap, since skipping hard items would bias it.
    """
    items = items.assign(annotation=match_annotations(items, kind, annotations))
    items["is_annotated"] = items["annotation"] != UNANNOTATED
    items["is_counted"] = (~items["is_annotated"]).groupby(items["stratum"]).cumsum() == 0
    return items


def build_census_items(rows: pd.DataFrame) -> pd.DataFrame:
    """Return reviewed `rows` as a stratum of their own, in which each has a weight of 1."""
    return rows.reset_index(drop=True).assign(
        stratum=_CENSUS_STRATUM,
        population=len(rows),
        unseen_m2=0.0,
        is_annotated=True,
        is_counted=True,
    )


def compute_probabilities(is_true: np.ndarray, is_unsure: np.ndarray) -> np.ndarray:
    """Return (3, n) probabilities: an unsure item is false in the lower bound, and true above."""
    return np.where(is_unsure, _UNSURE_PROBABILITIES[:, None], is_true)


def compute_detection_errors(items: pd.DataFrame, outlines: LinkedOutlines) -> ItemErrors:
    """Compute the errors of detections, from their `annotation` and the outlines linked to them."""
    links = pd.DataFrame({"id": outlines.detection_ids, "count": outlines.fractions})
    polygon_areas = shapely.area(outlines.polygons)
    scales = (compute_areas_m2(outlines.polygons) / polygon_areas)[outlines.polygon_indices]
    outside_areas = (polygon_areas - outlines.detected_areas)[outlines.polygon_indices]
    links["inside_m2"] = outlines.overlap_areas * scales
    links["outside_m2"] = outlines.fractions * outside_areas * scales
    sums = links.groupby("id").sum().reindex(items["id"], fill_value=0)
    drawn_counts, drawn_inside_m2, drawn_outside_m2 = sums.to_numpy(float).T

    values = items["annotation"].to_numpy()
    acceptance = compute_probabilities(values == "accept", values == "unsure")
    mapped_m2 = items["area_m2"].to_numpy(float)
    accepted_counts = np.where(drawn_counts > 0, drawn_counts.clip(0, 1), 1)
    true_counts = acceptance * accepted_counts + (1 - acceptance) * drawn_counts
    true_m2 = acceptance * mapped_m2 + (1 - acceptance) * drawn_inside_m2 + drawn_outside_m2
    return ItemErrors(
        items,
        count_errors=true_counts - 1,
        area_errors=true_m2 - mapped_m2,
        panel_probabilities=np.maximum(acceptance, drawn_inside_m2 > 0),
        locations=get_geometries(items),
        typical_sign=-1,
    )


def compute_search_errors(
    items: pd.DataFrame,
    false_negatives: np.ndarray,
    size_tail: SizeTail,
    probabilities: np.ndarray | None = None,
) -> ItemErrors:
    """Count each false negative by the fraction of it that lies inside a unit.

    Args:
        items: The search units.
        false_negatives: Polygons, shape (m,).
        size_tail: That of the detections.
        probabilities: (3, m) the weight of each false negative. The default is 1.

    Returns:
        The errors of the units.
    """
    locations = get_geometries(items)
    item_index, panel_index, overlap_areas = find_intersections(locations, false_negatives)
    locations[item_index] = false_negatives[panel_index]
    if probabilities is None:
        probabilities = np.ones((3, len(false_negatives)))
    fractions = overlap_areas / shapely.area(false_negatives[panel_index])
    weights = probabilities[:, panel_index] * fractions
    area_m2 = compute_areas_m2(false_negatives)[panel_index]

    def sum_by_item(values: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(item_index, row, len(items)) for row in values], float)

    counts = sum_by_item(weights)
    return ItemErrors(
        items,
        count_errors=counts,
        area_errors=sum_by_item(weights * area_m2),
        panel_probabilities=counts > 0,
        locations=locations,
        typical_sign=1,
        imputed_area_errors=sum_by_item(weights * size_tail.impute_areas(area_m2)),
    )
