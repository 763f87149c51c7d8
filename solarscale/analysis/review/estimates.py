"""The corrected totals, precision and recall of a whole year, and the progress of its review."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from solarscale.analysis.annotation.annotations import (
    UNANNOTATED,
    AnnotationsByKind,
    YearReview,
    get_geometries,
    match_annotations,
)
from solarscale.analysis.detections.reader import find_valued_detections, open_detections
from solarscale.analysis.review.additions import ChangeEstimatorInputs
from solarscale.analysis.review.errors import ItemErrors
from solarscale.analysis.review.estimator_inputs import YearEstimatorInputs
from solarscale.analysis.review.queue import find_current_queue
from solarscale.analysis.review.totals import estimate_totals, sum_region_errors
from solarscale.atlas.store import Atlas
from solarscale.geo.regions import Regions


@dataclass
class Interval:
    """An estimate with its 95% confidence interval."""

    estimate: float
    low: float
    high: float

    def format_range(self, format_spec: str = ",.0f") -> str:
        """Return `estimate (low to high)`, with each number formatted by `format_spec`."""
        low = format(self.low, format_spec)
        high = format(self.high, format_spec)
        return f"{self.estimate:{format_spec}} ({low} to {high})"


@dataclass
class ReviewCounts:
    """The progress of the review of one kind of item.

    Attributes:
        sampled: The number of items to review.
        reviewed: The number that have an annotation.
        counted: The number that precede the first unannotated item of their stratum.
    """

    sampled: int
    reviewed: int
    counted: int


@dataclass
class Estimate:
    """The corrected totals of a year. A metric is None until it has enough annotations.

    Attributes:
        year: The reviewed year.
        detections: The progress on the sampled detections.
        ground: The progress on the sampled search units.
        notes: Why metrics are missing, and caveats about them.
        installations: The true number of installations.
        area_m2: Their area.
        kwp: Their capacity.
        missed: The number of false negatives.
        precision: The fraction of detections that are panels.
        recall: The fraction of installations that were detected.
        added_kwp: The capacity added since each location's previous observation.
        changes: The progress on the sampled additions, or None without a sample of them.
        queue: The progress on the queue, or None without one.
    """

    year: int
    detections: ReviewCounts
    ground: ReviewCounts
    notes: list[str]
    installations: Interval | None = None
    area_m2: Interval | None = None
    kwp: Interval | None = None
    missed: Interval | None = None
    precision: Interval | None = None
    recall: Interval | None = None
    added_kwp: Interval | None = None
    changes: ReviewCounts | None = None
    queue: ReviewCounts | None = None

    def format_metrics(self) -> dict[str, str]:
        """Return the text of each available metric, keyed by its display name."""
        metrics = [
            ("Installations", self.installations, ",.0f"),
            ("Area, m²", self.area_m2, ",.0f"),
            ("Capacity, kWp", self.kwp, ",.0f"),
            ("Added, kWp", self.added_kwp, ",.0f"),
            ("Missed", self.missed, ",.0f"),
            ("Precision", self.precision, ".1%"),
            ("Recall", self.recall, ".1%"),
        ]
        return {name: interval.format_range(spec) for name, interval, spec in metrics if interval}


def estimate_reviewed_years(atlas: Atlas) -> list[Estimate]:
    """Estimate the corrected totals of every year that has a sample, oldest first."""
    reviews = (YearReview.open(atlas, year) for year in sorted(atlas.manifest.years))
    return [estimate_year(review) for review in reviews if review.files.list_samples()]


def estimate_year(review: YearReview) -> Estimate:
    """Estimate the corrected totals of a year from the newest sample of its imagery.

    Args:
        review: The year's review.

    Returns:
        The metrics that the current annotations support.

    Raises:
        InputError: The year has no sample.
    """
    if review.files.list_samples() and not review.find_current_sample():
        note = "The imagery of the year has changed since it was reviewed. Draw a new sample."
        return Estimate(review.year, ReviewCounts(0, 0, 0), ReviewCounts(0, 0, 0), [note])
    inputs = YearEstimatorInputs.read(review)
    result = Estimate(
        review.year,
        _count_sample_progress(inputs.sampled_detections),
        _count_sample_progress(inputs.sampled_units),
        notes=[],
        queue=count_queue_progress(review, inputs.annotations),
    )
    uncounted = sum(
        counts.reviewed - counts.counted for counts in (result.detections, result.ground)
    )
    if uncounted:
        result.notes.append(f"Verdicts that await earlier open items: {uncounted}.")
    if not inputs.is_coverage_unchanged():
        result.notes.append("The coverage of the year has changed. Draw a new sample.")
        return result
    if inputs.is_rescanned:
        result.notes.append(
            "The same imagery has been scanned again. Precision, recall and misses are those of "
            "the earlier scan."
        )
    _set_additions(result, inputs)
    if not inputs.detections.missing_count and inputs.frame.installations:
        result.precision = _build_interval(_estimate_precision(inputs))
    if inputs.has_enough_verdicts:
        _set_totals(result, inputs)
    else:
        result.notes.append(
            f"Totals need verdicts on the first open items: {inputs.detections.missing_count} "
            f"of the detections, and {inputs.search_units.missing_count} of the background "
            "squares."
        )
    return result


def count_queue_progress(review: YearReview, annotations: AnnotationsByKind) -> ReviewCounts | None:
    """Count the items of the year's queue, or return None if it has none."""
    queue = find_current_queue(review)
    if queue is None:
        return None
    is_annotated = match_annotations(queue.rows, "detection", annotations) != UNANNOTATED
    counted = np.logical_and.accumulate(is_annotated).sum()
    return ReviewCounts(len(is_annotated), int(is_annotated.sum()), int(counted))


def _count_sample_progress(items: pd.DataFrame) -> ReviewCounts:
    items = items[~shapely.is_empty(get_geometries(items))]
    return ReviewCounts(
        sampled=len(items),
        reviewed=int(items["is_annotated"].sum()),
        counted=int(items["is_counted"].sum()),
    )


def _estimate_precision(inputs: YearEstimatorInputs) -> np.ndarray:
    detections = inputs.detections
    population = inputs.frame.installations
    panel_count = population + _sum_errors(detections, detections.panel_probabilities - 1)
    known_probabilities = inputs.reviewed.panel_probabilities
    min_count = known_probabilities.sum(1)
    max_count = population - (1 - known_probabilities).sum(1)
    return panel_count.clip(min_count, max_count) / population


def _set_totals(result: Estimate, inputs: YearEstimatorInputs) -> None:
    review = inputs.review
    detections_file = open_detections(review.atlas, review.year, write_cache=False)
    count, area_m2 = detections_file.compute_totals()
    valued_file = find_valued_detections(review.atlas, review.year) or detections_file
    kwp = valued_file.read(None, ["kwp"])["kwp"].to_numpy()
    table = {"installations": count, "area_m2": area_m2, "kwp": kwp.sum()}
    columns = {name: np.array([value], float) for name, value in table.items()}
    totals = estimate_totals(inputs, Regions.create_empty(), columns)
    result.installations = _build_interval(totals["installations"])
    result.area_m2 = _build_interval(totals["area_m2"])
    result.kwp = _build_interval(totals["kwp"])

    detections = inputs.detections
    true_positives = inputs.frame.installations + _sum_errors(detections, detections.count_errors)
    true_positives = true_positives.clip((inputs.reviewed.count_errors + 1).sum(1))
    false_negatives = _sum_errors(inputs.search_units, inputs.search_units.count_errors)
    if not inputs.search_units.is_census:
        false_negatives = false_negatives.clip(inputs.count_known_false_negatives())
    result.missed = _build_interval(false_negatives)
    if true_positives[0] + false_negatives[0]:
        # Each bound of recall uses the opposite bound of the false negatives.
        positives = true_positives + false_negatives[[0, 2, 1]]
        result.recall = _build_interval(true_positives / np.maximum(positives, 1e-9))


def _set_additions(result: Estimate, inputs: YearEstimatorInputs) -> None:
    changes = ChangeEstimatorInputs.read(inputs)
    if changes is None:
        if inputs.review.files.list_samples("changes"):
            result.notes.append("A year has been scanned again. Draw a new sample of changes.")
        return
    sampled = _count_sample_progress(changes.additions.items)
    reviewed = int((changes.items["annotation"] != UNANNOTATED).sum())
    counted = reviewed - sampled.reviewed + sampled.counted
    result.changes = ReviewCounts(len(changes.items), reviewed, counted)
    added_kwp = changes.estimate_added_kwp(Regions.create_empty())
    if not np.isnan(added_kwp).any():
        result.added_kwp = _build_interval(added_kwp)
    elif missing_count := changes.additions.missing_count:
        result.notes.append(f"Added capacity needs the first {missing_count} open changes.")
    elif not changes.search_units.missing_count:
        result.notes.append("For the added capacity, run 'solarscale review estimate'.")


def _build_interval(values: np.ndarray) -> Interval:
    return Interval(*values.ravel().tolist())


def _sum_errors(item_errors: ItemErrors, errors: np.ndarray) -> np.ndarray:
    return sum_region_errors(item_errors.build_strata(errors))[:, 0]
