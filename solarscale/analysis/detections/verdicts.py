"""Resolving which verdict applies to each installation, from the annotations of all years."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import shapely

from solarscale.analysis.annotation.annotations import AnnotationsByKind, YearReview, get_geometries
from solarscale.analysis.annotation.geometry import (
    find_intersections,
    find_joined_pairs,
    find_last_matches,
    read_intersecting_rows,
)
from solarscale.analysis.detections.counterparts import (
    CONTEXT_RADIUS_M,
    estimate_shifts,
    find_counterparts,
)
from solarscale.analysis.detections.index import InstallationIndex
from solarscale.atlas.schemas import COVERAGE_SCHEMA, decode_geometries
from solarscale.atlas.store import Atlas
from solarscale.geo.boxes import pad_lonlat_boxes
from solarscale.geo.overlay import compute_fraction_inside, keep_polygonal, translate_and_scale

_VALUES = ("", "accept", "reject", "unsure")
UNDECIDED, ACCEPT, REJECT, UNSURE = range(len(_VALUES))

_MIN_FRAGMENT_FRACTION = 0.8
"""A rescan may split an object. A fragment with this much inside it takes its verdict."""
_MIN_SAME_FRACTION = 0.99
_MIN_COVERED_FRACTION = 0.5
_MIN_DETECTED_FRACTION = 0.67
_MIN_OVERLAP_FRACTION = 0.1
_MAX_REJECTED_RATIO = 2
"""A rejected installation this many times the size of a drawn outline is a different object."""


class DrawnOutlines(NamedTuple):
    """Parallel arrays of drawn polygons and their classes, which may be None."""

    geometries: np.ndarray
    classes: np.ndarray

    def select_outlines(self, selection: np.ndarray) -> DrawnOutlines:
        """Return the outlines at an index array or a mask."""
        return DrawnOutlines(self.geometries[selection], self.classes[selection])

    def translate_outlines(self, shifts: np.ndarray) -> DrawnOutlines:
        """Return the outlines moved by (n, 2) degrees."""
        return DrawnOutlines(translate_and_scale(self.geometries, shifts), self.classes)

    def append_outlines(self, other: DrawnOutlines) -> DrawnOutlines:
        """Return these outlines followed by `other`."""
        return DrawnOutlines(*map(np.concatenate, zip(self, other, strict=True)))


_NO_OUTLINES = DrawnOutlines(np.empty(0, object), np.empty(0, object))


@dataclass
class ReviewedYear:
    """One year's current annotations, and its installations near the annotations of any year."""

    atlas: Atlas
    year: int
    annotations: AnnotationsByKind
    context_boxes: np.ndarray

    @classmethod
    def open_all(cls, atlas: Atlas) -> dict[int, Self]:
        """Read the annotations of every published year, in ascending order."""
        annotations = {
            year: YearReview.open(atlas, year).read_current_annotations()
            for year in atlas.get_published_years()
        }
        geometries = [
            get_geometries(year_annotations[kind])
            for year_annotations in annotations.values()
            for kind in ("detection", "outline")
        ]
        boxes = pad_lonlat_boxes(shapely.bounds(np.concatenate(geometries)), CONTEXT_RADIUS_M)
        return {year: cls(atlas, year, annotations[year], boxes) for year in annotations}

    @property
    def has_verdicts(self) -> bool:
        """Whether any annotation can correct a detection."""
        return not (self.annotations["detection"].empty and self.annotations["outline"].empty)

    @property
    def join_m(self) -> float:
        """The largest gap within one installation."""
        return self.atlas.get_year(self.year).settings.postprocess.join_m

    @cached_property
    def index(self) -> InstallationIndex:
        """The installations within `context_boxes`."""
        table = self.atlas.get_scan_table("installations", self.year)
        return InstallationIndex(table, self.context_boxes)

    @cached_property
    def drawn(self) -> DrawnOutlines:
        """The outlines that were drawn in this year, and not rejected afterward."""
        rows = self.annotations["outline"]
        geometries = keep_polygonal(get_geometries(rows), repair=True)
        classes = rows["class"].to_numpy(object, na_value=None)
        is_retained = shapely.area(geometries) > 0
        rejections = self.annotations["detection"].query("verdict == 'reject'")
        rejected = get_geometries(rejections)
        # Rejecting a detection leaves the outlines over it. Only one of a drawn shape removes them.
        is_drawn_shape = (
            compute_fraction_inside(rejected, geometries[is_retained]) > _MIN_SAME_FRACTION
        )
        left, right, areas = find_intersections(geometries, rejected[is_drawn_shape])
        is_later = (
            rejections["time"].to_numpy()[is_drawn_shape][right] > rows["time"].to_numpy()[left]
        )
        is_covered = areas > _MIN_SAME_FRACTION * shapely.area(geometries[left])
        is_retained[left[is_later & is_covered]] = False
        return DrawnOutlines(geometries, classes).select_outlines(is_retained)

    @cached_property
    def own_verdicts(self) -> np.ndarray:
        """The verdict that this year's annotations give each row of `index`."""
        rows = self.annotations["detection"]
        annotated = get_geometries(rows)
        indices = self.index.find_candidates(annotated)
        outlines = self.index.decode_outlines(indices)
        matches = find_last_matches(outlines, annotated)
        unmatched = np.flatnonzero(matches < 0)
        left, right, areas = find_intersections(outlines[unmatched], annotated)
        is_fragment = areas >= _MIN_FRAGMENT_FRACTION * shapely.area(outlines[unmatched[left]])
        np.maximum.at(matches, unmatched[left[is_fragment]], right[is_fragment])
        verdicts = np.full(len(self.index), UNDECIDED, np.int8)
        verdicts[indices] = np.array([*map(_VALUES.index, rows["verdict"]), UNDECIDED])[matches]
        return verdicts

    def find_installations(self, outlines: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return `find_intersections` of `outlines` and the rows of `index`."""
        indices = self.index.find_candidates(outlines)
        left, right, areas = find_intersections(outlines, self.index.decode_outlines(indices))
        return left, indices[right], areas

    def find_joined_installations(self, outlines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the pairs of an outline and a row of `index` that the scan would have joined."""
        boxes = pad_lonlat_boxes(shapely.bounds(outlines), self.join_m)
        indices = self.index.find_candidates(shapely.box(*boxes.T))
        left, right = find_joined_pairs(outlines, self.index.decode_outlines(indices), self.join_m)
        return left, indices[right]

    def find_searched(self, outlines: np.ndarray) -> np.ndarray:
        """Return whether most of each outline is in a checked square."""
        squares = get_geometries(self.annotations["ground"])
        return compute_fraction_inside(outlines, squares) > _MIN_COVERED_FRACTION

    def find_observed(self, outlines: np.ndarray) -> np.ndarray:
        """Return whether this year has imagery of most of each outline."""
        return self.compute_observed_fractions(outlines) > _MIN_COVERED_FRACTION

    def compute_observed_fractions(self, outlines: np.ndarray) -> np.ndarray:
        """Return the fraction of each outline that this year has imagery of."""
        table = self.atlas.get_scan_table("coverage", self.year)
        rows = read_intersecting_rows(table, shapely.bounds(outlines), COVERAGE_SCHEMA)
        return compute_fraction_inside(outlines, decode_geometries(rows))

    def match_parts(self, outlines: np.ndarray, requires_truncation: np.ndarray) -> np.ndarray:
        """Find the installations that lie within an outline, and fill most of its observed part.

        Args:
            outlines: (n,) polygons on this year's imagery.
            requires_truncation: (n,) whether only truncated installations can be its parts.

        Returns:
            (2, m) the index of an outline, and that of a row of `index`.
        """
        left, right, common_areas = self.find_installations(outlines)
        row_areas = shapely.area(self.index.decode_outlines(right))
        is_part = self.index.read_rows(right)["truncated"].to_numpy() | ~requires_truncation[left]
        is_part &= common_areas >= _MIN_FRAGMENT_FRACTION * row_areas
        pairs = np.stack([left, right])[:, is_part]
        if not is_part.any():
            return pairs
        detected_areas = np.bincount(pairs[0], row_areas[is_part])[pairs[0]]
        paired_outlines = outlines[pairs[0]]
        observed_fractions = self.compute_observed_fractions(paired_outlines)
        observed_areas = observed_fractions * shapely.area(paired_outlines)
        return pairs[:, detected_areas > _MIN_COVERED_FRACTION * observed_areas]

    def find_superseded(self, outlines: np.ndarray, drawn: DrawnOutlines) -> np.ndarray:
        """Return whether a checked square, a rejection or `drawn` overrides each outline."""
        rows = self.annotations["detection"]
        rejected = get_geometries(rows[rows["verdict"] == "reject"])
        is_superseded = self.find_searched(outlines) | (find_last_matches(outlines, rejected) >= 0)
        overlap_fractions = compute_fraction_inside(outlines, drawn.geometries)
        return is_superseded | (overlap_fractions > _MIN_OVERLAP_FRACTION)


def resolve_verdicts(years: dict[int, ReviewedYear], year: int) -> tuple[np.ndarray, DrawnOutlines]:
    """Combine a year's own annotations with those that carry over from other years.

    Args:
        years: The result of `ReviewedYear.open_all`.
        year: The year to resolve.

    Returns:
        The verdict of each row of the year's `index`, and all outlines that are drawn on it.
    """
    verdicts, drawn = _carry_detection_verdicts(years, year)
    missed = _NO_OUTLINES
    previous = None
    for current in (years[other] for other in years if other <= year):
        if previous and len(missed.geometries):
            missed, is_present = _carry_missed_outlines(years, missed, previous, current)
            if current.year == year:
                drawn = drawn.append_outlines(missed.select_outlines(is_present))
        if current.year < year and len(current.drawn.geometries):
            missed = missed.append_outlines(current.drawn)
        previous = current
    return verdicts, drawn


def _carry_detection_verdicts(
    years: dict[int, ReviewedYear], year: int
) -> tuple[np.ndarray, DrawnOutlines]:
    """Carry verdicts, and outlines drawn over detections. The nearest reviewed year decides."""
    target = years[year]
    verdicts = target.own_verdicts.copy()
    drawn = target.drawn
    for source_year in sorted(years, key=lambda other: abs(other - year))[1:]:
        source = years[source_year]
        if not source.has_verdicts:
            continue
        outline_indices, anchors = source.find_joined_installations(source.drawn.geometries)
        is_decided = np.isin(source.own_verdicts, (ACCEPT, REJECT))
        indices = np.union1d(np.flatnonzero(is_decided), anchors)
        source_verdicts = np.where(is_decided, source.own_verdicts, UNDECIDED)[indices]
        pairs, shifts = find_counterparts(indices, source_verdicts, source.index, target.index)

        # A correction applies only where the target has no verdict that contradicts it.
        pair_verdicts = source_verdicts[pairs[0]]
        is_open = verdicts[pairs[1]] == UNDECIDED
        is_extensible = (verdicts[pairs[1]] == ACCEPT) & (pair_verdicts != REJECT)
        verdicts[pairs[1, is_open]] = pair_verdicts[is_open]

        # The edge of the target's imagery may cut an object, which changes its center and area.
        # An earlier year may also have detected less of a false positive.
        is_unmatched = ~np.isin(np.arange(len(indices)), pairs[0]) & ~np.isin(indices, anchors)
        unmatched = np.flatnonzero(is_unmatched)
        outlines = source.index.decode_outlines(indices[unmatched])
        is_later_rejection = (source_verdicts[unmatched] == REJECT) & (source_year > year)
        parts = target.match_parts(
            translate_and_scale(outlines, shifts[unmatched]), ~is_later_rejection
        )
        parts = parts[:, verdicts[parts[1]] == UNDECIDED]
        verdicts[parts[1]] = source_verdicts[unmatched[parts[0]]]

        anchor_indices = np.searchsorted(indices, anchors)
        is_carried = np.isin(anchor_indices, pairs[0, is_open | is_extensible])
        carried_indices, first_indices = np.unique(outline_indices[is_carried], return_index=True)
        carried_shifts = shifts[anchor_indices[is_carried][first_indices]]
        carried = source.drawn.select_outlines(carried_indices).translate_outlines(carried_shifts)
        overlap_fractions = compute_fraction_inside(carried.geometries, drawn.geometries)
        drawn = drawn.append_outlines(
            carried.select_outlines(overlap_fractions <= _MIN_OVERLAP_FRACTION)
        )
    return verdicts, drawn


def _carry_missed_outlines(
    years: dict[int, ReviewedYear],
    missed: DrawnOutlines,
    previous: ReviewedYear,
    current: ReviewedYear,
) -> tuple[DrawnOutlines, np.ndarray]:
    """Move outlines to the next year, since the model's silence is no evidence of a removal.

    Returns:
        The outlines that the model still misses, and whether `current` has imagery of each.
    """
    # If the model saw most of an array, its absence from the next scan is evidence.
    missed = missed.select_outlines(~_find_detected(previous, missed.geometries))
    missed = missed.translate_outlines(
        estimate_shifts(missed.geometries, previous.index, current.index)
    )
    _, drawn = _carry_detection_verdicts(years, current.year)
    missed = missed.select_outlines(~current.find_superseded(missed.geometries, drawn))
    missed = missed.select_outlines(~_find_detected(current, missed.geometries))
    return missed, current.find_observed(missed.geometries)


def _find_detected(year: ReviewedYear, outlines: np.ndarray) -> np.ndarray:
    """Return whether the installations that overlap each outline account for most of its area."""
    outline_indices, row_indices, _ = year.find_installations(outlines)
    detected_areas = shapely.area(year.index.decode_outlines(row_indices))
    is_oversized = detected_areas > _MAX_REJECTED_RATIO * shapely.area(outlines[outline_indices])
    detected_areas[is_oversized & (year.own_verdicts[row_indices] == REJECT)] = 0
    summed_areas = np.bincount(outline_indices, detected_areas, len(outlines))
    return summed_areas >= _MIN_DETECTED_FRACTION * shapely.area(outlines)
