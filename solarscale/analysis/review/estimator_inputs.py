"""Combining a year's random sample with the verdicts outside it, without biasing the estimate.

Only verdicts on units that were chosen regardless of the sample and of their outcome replace the
extrapolation: the reviewed prefix of the queue of the largest detections, a stratum that is
reviewed completely, and an area that is searched completely. Other verdicts, such as clicks on
conspicuous errors, only limit the bounds.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import shapely

from solarscale.analysis.annotation.annotations import (
    UNANNOTATED,
    AnnotationsByKind,
    ReviewSample,
    YearReview,
    convert_to_dataframe,
    get_geometries,
    match_annotations,
)
from solarscale.analysis.annotation.design import (
    MIN_UNITS_PER_STRATUM,
    assign_detection_strata,
    format_stratum_name,
)
from solarscale.analysis.annotation.geometry import (
    DEGREES_PER_METER,
    compute_areas_m2,
    find_intersections,
)
from solarscale.analysis.annotation.sampling import SamplingFrame, read_coverage
from solarscale.analysis.detections.reader import open_detections
from solarscale.analysis.review.errors import (
    ItemErrors,
    LinkedOutlines,
    annotate_items,
    build_census_items,
    compute_detection_errors,
    compute_search_errors,
)
from solarscale.analysis.review.queue import read_largest_queues
from solarscale.atlas.schemas import CORRECTIONS_SCHEMA, decode_geometries
from solarscale.geo.boxes import compute_total_bounds
from solarscale.geo.overlay import get_polygon_parts

_COVERAGE_BOUNDS_TOLERANCE_M = 20
_COVERAGE_AREA_TOLERANCE = 0.005
_MAX_UNSEARCHED_M2 = 1
_DETECTION_COLUMNS = ["id", "area_m2", "confidence", "geometry"]


@dataclass(frozen=True)
class YearEstimatorInputs:
    """What the verdicts of a year say about the scan that was sampled.

    Attributes:
        review: The year's review.
        frame: The sample's frame.
        annotations: The current annotations.
        sampled_detections: The sample's detections, from `annotate_items`.
        sampled_units: The sample's search units, likewise.
        corrections: The rows that verdicts change in the tables; none after a rescan.
        false_negatives: Every drawn installation that is apart from all detections.
        reviewed: Every detection with a verdict, each with a weight of 1.
        detections: The detections from which to extrapolate.
        search_units: The search units from which to extrapolate.
    """

    review: YearReview
    frame: SamplingFrame
    annotations: AnnotationsByKind
    sampled_detections: pd.DataFrame
    sampled_units: pd.DataFrame
    corrections: pd.DataFrame
    false_negatives: np.ndarray
    reviewed: ItemErrors
    detections: ItemErrors
    search_units: ItemErrors

    @classmethod
    def read(cls, review: YearReview) -> Self:
        """Read the inputs for the newest sample of the year's imagery.

        Raises:
            InputError: There is no such sample, or a review file is corrupt.
        """
        sample = review.load_sample()
        frame = sample.frame
        annotations = review.read_current_annotations()
        is_rescanned = frame.run != review.record.run
        corrections = convert_to_dataframe(
            CORRECTIONS_SCHEMA.empty_table()
            if is_rescanned
            else open_detections(review.atlas, review.year, write_cache=False).corrections
        )
        sampled = annotate_items(sample.select_rows("detection"), "detection", annotations)
        sampled_units = annotate_items(sample.select_rows("ground"), "ground", annotations)
        queued = _read_queue_prefixes(review, frame, annotations)
        reviewed = _collect_reviewed_rows(sampled, queued, corrections, annotations)
        outlines = _link_outlines(sample, reviewed, annotations)
        false_negatives = outlines.polygons[outlines.is_false_negative]

        items = sampled
        if not is_rescanned and (len(queued) or not reviewed["id"].isin(sampled["id"]).all()):
            reviewed["stratum"] = _name_strata(review, reviewed)
            items = separate_known_items(sampled, reviewed, reviewed["id"].isin(queued["id"]))
        search_units = compute_search_errors(sampled_units, false_negatives, frame.large)
        if not (is_rescanned or search_units.is_census) and _is_searched(review, annotations):
            units = build_census_items(pd.DataFrame({"geometry": false_negatives}))
            search_units = compute_search_errors(units, false_negatives, frame.large)
        return cls(
            review,
            frame,
            annotations,
            sampled,
            sampled_units,
            corrections,
            false_negatives,
            reviewed=compute_detection_errors(build_census_items(reviewed), outlines),
            detections=compute_detection_errors(items, outlines),
            search_units=search_units,
        )

    @property
    def is_rescanned(self) -> bool:
        """Whether the sample is of an earlier scan of the same imagery."""
        return self.frame.run != self.review.record.run

    @property
    def has_enough_verdicts(self) -> bool:
        """Whether every stratum has a variance."""
        return not (self.detections.missing_count or self.search_units.missing_count)

    def count_known_false_negatives(self) -> int:
        """Count the drawn false negatives that are certain to be apart from all detections."""
        if not self.is_rescanned:
            return len(self.false_negatives)
        # Of the sampled scan, only the detections around the sampled items are stored.
        units = get_geometries(self.sampled_units)
        return len(set(find_intersections(self.false_negatives, units)[0]))

    def is_coverage_unchanged(self) -> bool:
        """Return whether the published scan observed the area that was sampled."""
        if not self.is_rescanned:
            return True
        observed_m2, boxes = read_coverage(self.review.atlas, self.review.year)
        tolerance = _COVERAGE_BOUNDS_TOLERANCE_M * DEGREES_PER_METER
        bounds = compute_total_bounds(boxes)
        has_same_area = abs(observed_m2 / self.frame.observed_m2 - 1) < _COVERAGE_AREA_TOLERANCE
        return has_same_area and np.allclose(bounds, self.frame.bounds, rtol=0, atol=tolerance)


def _link_outlines(
    sample: ReviewSample, detections: pd.DataFrame, annotations: AnnotationsByKind
) -> LinkedOutlines:
    """Link the drawn outlines to `detections` and to those around the sampled items."""
    context = pd.concat([sample.select_rows("context")[_DETECTION_COLUMNS], detections])
    outlines = get_geometries(annotations["outline"])
    return LinkedOutlines.from_outlines(
        outlines, context.drop_duplicates("id"), sample.frame.join_m
    )


def separate_known_items(
    sampled: pd.DataFrame, reviewed: pd.DataFrame, is_queued: pd.Series
) -> pd.DataFrame:
    """Move queued units and completely reviewed strata into a census, and sample only the rest.

    Args:
        sampled: The sampled detections, from `annotate_items`.
        reviewed: All detections with a verdict, with their `id`, `stratum` and `annotation`.
        is_queued: Whether each of `reviewed` is in the reviewed prefix of a queue.

    Returns:
        The remaining sample with its reduced populations, followed by the census.
    """
    populations = sampled.groupby("stratum")["population"].first()

    def count_by_stratum(rows: pd.DataFrame) -> pd.Series:
        return rows["stratum"].value_counts().reindex(populations.index, fill_value=0)

    is_complete = count_by_stratum(reviewed) == populations
    known = reviewed[is_queued | reviewed["stratum"].isin(populations.index[is_complete])]
    remaining_populations = populations - count_by_stratum(known)
    is_known = sampled["id"].isin(known["id"])
    required_counts = remaining_populations.clip(upper=MIN_UNITS_PER_STRATUM)
    has_variance = count_by_stratum(sampled[~is_known]) >= required_counts

    # A stratum that would be left without a variance keeps its known units. They become
    # placeholders without an error, since the census has it.
    is_reduced = sampled["stratum"].map(has_variance).astype(bool)
    remaining = sampled.copy()
    remaining.loc[is_reduced, "population"] = sampled["stratum"].map(remaining_populations)
    remaining.loc[is_known, ["id", "annotation", "is_annotated"]] = ["", "accept", True]
    remaining = remaining[~(is_known & is_reduced)]
    remaining["is_counted"] = remaining.groupby("stratum")["is_annotated"].cummin()
    return pd.concat([remaining, build_census_items(known)], ignore_index=True)


def _read_queue_prefixes(
    review: YearReview, frame: SamplingFrame, annotations: AnnotationsByKind
) -> pd.DataFrame:
    """Return the rows of each queue up to its first one without a verdict."""
    prefixes = [review.load_sample().select_rows("detection")[_DETECTION_COLUMNS].iloc[:0]]
    for queue in read_largest_queues(review, frame.run):
        is_annotated = match_annotations(queue.rows, "detection", annotations) != UNANNOTATED
        prefixes.append(queue.rows[np.logical_and.accumulate(is_annotated)][_DETECTION_COLUMNS])
    return pd.concat(prefixes)


def _collect_reviewed_rows(
    sampled: pd.DataFrame,
    queued: pd.DataFrame,
    corrections: pd.DataFrame,
    annotations: AnnotationsByKind,
) -> pd.DataFrame:
    """Return the scanned detections that have a verdict, which may be that of another year."""
    corrected = corrections[corrections["review_state"] != "drawn"]
    tables = [corrected, sampled[sampled["is_annotated"]], queued]
    rows = pd.concat([table[_DETECTION_COLUMNS] for table in tables])
    rows = rows.drop_duplicates("id", ignore_index=True)
    is_rejected = rows["id"].isin(corrected["id"][corrected["review_state"] == "rejected"])
    values = match_annotations(rows, "detection", annotations)
    carried_values = np.where(is_rejected, "reject", "accept")
    return rows.assign(annotation=np.where(values == UNANNOTATED, carried_values, values))


def _name_strata(review: YearReview, rows: pd.DataFrame) -> list[str]:
    table = review.atlas.get_scan_table("installations", review.year).read(None, ["confidence"])
    strata = assign_detection_strata(
        rows["area_m2"].to_numpy(), rows["confidence"].to_numpy(), table["confidence"].to_numpy()
    )
    return list(map(format_stratum_name, strata.tolist()))


def _is_searched(review: YearReview, annotations: AnnotationsByKind) -> bool:
    """Return whether checked squares and detections cover the whole observed area."""
    checked = get_geometries(annotations["ground"])
    totals = review.record.totals
    covered_m2 = compute_areas_m2(checked).sum() + totals.area_m2
    if covered_m2 < (1 - _COVERAGE_AREA_TOLERANCE) * totals.observed_m2:
        return False
    coverage = decode_geometries(review.atlas.get_scan_table("coverage", review.year).read())
    gaps = get_polygon_parts(shapely.union_all(coverage).difference(shapely.union_all(checked)))
    detections = get_geometries(review.read_scan_rows("installations", gaps))
    gaps = get_polygon_parts(shapely.union_all(gaps).difference(shapely.union_all(detections)))
    return bool((compute_areas_m2(gaps) < _MAX_UNSEARCHED_M2).all())
