"""Classifying changes, by comparing each location with its own last observation, year by year.

A year's comparison produces change rows. A row groups the installations that form one site: those
of earlier years that are still the latest detection there (`before`), and those of the compared
year (`after`). Either side can be empty.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import shapely

from solarscale.analysis.alignment.settings import ChangeSettings
from solarscale.analysis.change_detection.coregistration import Coregistration
from solarscale.analysis.change_detection.installations import TileInstallations
from solarscale.analysis.change_detection.lookups import CoverageLookup, ProbabilityLookup
from solarscale.analysis.change_detection.matching import match_installations
from solarscale.analysis.change_detection.site_ids import RowMembers, SiteIds
from solarscale.atlas.schemas import CHANGE_STATUSES
from solarscale.geo.overlay import (
    find_overlaps,
    keep_polygonal,
    translate_and_scale,
    union_by_group,
)
from solarscale.postprocessing.joining import label_connected_nodes

_UNCHANGED, _ADDED, _REMOVED, _EXPANDED, _REDUCED, _UNOBSERVED = range(len(CHANGE_STATUSES))
_CHANGE_DTYPE = np.dtype(
    [
        ("site_id", np.int64),
        ("previous_year", np.int32),  # 0 if there is none.
        ("status", np.uint8),  # An index into CHANGE_STATUSES.
        ("inferred", bool),
        ("unconfirmed_year", np.int32),  # The year in which reinference was impossible, or 0.
        ("unaligned", bool),  # An unknown shift since previous_year may explain the row.
        ("may_predate", bool),  # The gain is a drawn outline that previous_year may also have.
        ("truncated", bool),
        ("area_before_m2", float),
        ("area_after_m2", float),
        ("confidence", float),
        ("shift_m", float, 2),  # East and north, since previous_year.
        ("installation", np.int64),  # The index of a representative member.
        ("geometry", object),  # None if it is the outline of that member.
    ]
)
_OMITTED = -1
"""The `installation` of a row that is not reported."""
_FULLY_OBSERVED_FRACTION = 0.9
_MOSTLY_OBSERVED_FRACTION = 0.5
_LARGE_AREA_M2 = 250
_MIN_PREDATING_FRACTION = 0.5


@dataclass(frozen=True)
class ChangeHistory:
    """The changes of a tile's n installations.

    Attributes:
        changes: For each year after the first, a structured array of change rows.
        is_latest: (n,) whether the installation is the latest detection at its location.
        is_present: (n,) whether it is the latest detection and has not been removed since.
        successors: (n,) the installation that continues it in a later year, or else itself.
        miss_counts: (n,) the consecutive observations that did not detect it, up to 2.
        last_observed_years: (n,) the newest year that observed its location.
        areas_m2: (n,) its area, less any part that a later detection has replaced.
        remainders: (n,) the outline of that area, or None if no part was replaced.
    """

    changes: dict[int, np.ndarray]
    is_latest: np.ndarray
    is_present: np.ndarray
    successors: np.ndarray
    miss_counts: np.ndarray
    last_observed_years: np.ndarray
    areas_m2: np.ndarray
    remainders: np.ndarray


@dataclass(frozen=True)
class ClassificationInputs:
    """What the classification reads about one tile.

    Attributes:
        years: The atlas's years in ascending order.
        installations: The installations of all years.
        coregistration: The shifts between years.
        coverage: The observed area of each year.
        probability: The stored probabilities of each year.
        settings: The tolerances.
    """

    years: list[int]
    installations: TileInstallations
    coregistration: Coregistration
    coverage: CoverageLookup
    probability: ProbabilityLookup
    settings: ChangeSettings


def classify_changes(inputs: ClassificationInputs, site_ids: SiteIds) -> ChangeHistory | None:
    """Compare every year after the first with the years before it.

    Args:
        inputs: The tile's data.
        site_ids: The restored site IDs. They are updated in place.

    Returns:
        The history, or None if reinference needs imagery that is not open. In that case
        `inputs.probability.missing_imagery_year` is the year to open before trying again.

    Raises:
        SearchRadiusError: A shift is too long for the candidate pairs of `inputs.installations`.
    """
    classifier = _ChangeClassifier(inputs, site_ids)
    for year in inputs.years[1:]:
        classifier.compare_year(year)
        if inputs.probability.missing_imagery_year is not None:
            return None
    return classifier.build_history()


def find_confirmed_rows(changes: np.ndarray) -> np.ndarray:
    """Return the `confirmed` column for one year of `ChangeHistory.changes`."""
    return (changes["unconfirmed_year"] == 0) & ~changes["unaligned"] & ~changes["may_predate"]


class _ChangeClassifier:
    """The state that is carried from one year's comparison to the next."""

    def __init__(self, inputs: ClassificationInputs, site_ids: SiteIds) -> None:
        self._years = inputs.years
        self._installations = inputs.installations
        self._coregistration = inputs.coregistration
        self._coverage = inputs.coverage
        self._probability = inputs.probability
        self._settings = inputs.settings
        self._site_ids = site_ids
        # Each year's rows. Later years revise them, and append rows for weak detections.
        self._changes: dict[int, np.ndarray] = {}
        self._backdated_changes: dict[int, list[np.ndarray]] = defaultdict(list)

        # The remaining arrays have one entry per installation.
        installations = inputs.installations
        self._is_latest = installations.years == inputs.years[0]
        self._successors = np.arange(len(installations))
        self._last_observed_years = installations.years.copy()
        # The number of consecutive observations that did not detect the installation.
        self._miss_counts = np.zeros(len(installations), int)
        # After a miss, its row among the changes of its last observed year.
        self._removal_rows = np.zeros(len(installations), int)
        # After a partial observation, these three describe the part that was not observed.
        self._remainders = np.full(len(installations), None)
        self._areas_m2 = installations.areas_m2.copy()
        self._is_truncated = np.array(installations.table["truncated"].to_numpy())

    def compare_year(self, year: int) -> None:
        """Classify the changes of `year`. All earlier years must have been compared."""
        before, after, is_matched = self._group_into_rows(year)
        changes = _allocate_changes(before.row_count)
        changes["site_id"] = self._site_ids.assign_row_ids(before, after)

        is_detected = after.count_by_row() > 0
        is_superseded = is_detected[before.rows]
        miss_counts = self._miss_counts[before.indices]
        is_dropout = (miss_counts == 1) & is_superseded
        self._revise_dropouts(changes, before.select_members(is_dropout))
        existing = before.select_members((miss_counts == 0) | is_dropout)
        did_exist = existing.count_by_row() > 0

        # A row shows its later side, if it has one.
        absent = existing.select_members(~is_detected[existing.rows])
        self._describe_rows(changes, absent)
        self._describe_rows(changes, after)
        self._is_latest[before.indices[is_superseded]] = False
        self._is_latest[after.indices] = True

        persisting_before = existing.select_members(is_detected[existing.rows])
        self._successors[persisting_before.indices] = changes["installation"][
            persisting_before.rows
        ]
        persisting_after = after.select_members(did_exist[after.rows])
        self._classify_persisting(year, changes, persisting_before, persisting_after, is_matched)
        self._classify_absent(year, changes, absent)
        self._count_second_misses(year, before.indices[(miss_counts == 1) & ~is_superseded])

        is_new = is_detected & ~did_exist
        changes["area_after_m2"][is_new] = self._sum_areas(after)[is_new]
        new = after.select_members(is_new[after.rows])
        self._classify_new(year, changes, new, is_first_detection=before.count_by_row() == 0)

        self._mark_predating(changes, after)
        changes["installation"][~is_detected & ~did_exist] = _OMITTED  # Removed in an earlier year.
        self._changes[year] = changes

    def build_history(self) -> ChangeHistory:
        """Return the result of the years compared so far."""
        reported_changes = {}
        for year, changes in self._changes.items():
            all_changes = np.concatenate([changes, *self._backdated_changes[year]])
            all_changes["may_predate"] &= np.isin(all_changes["status"], (_ADDED, _EXPANDED))
            all_changes["unaligned"] &= all_changes["status"] != _UNOBSERVED
            reported_changes[year] = all_changes[all_changes["installation"] != _OMITTED]
        return ChangeHistory(
            changes=reported_changes,
            is_latest=self._is_latest,
            is_present=self._is_latest & (self._miss_counts == 0),
            successors=self._successors,
            miss_counts=self._miss_counts,
            last_observed_years=self._last_observed_years,
            areas_m2=self._areas_m2,
            remainders=self._remainders,
        )

    def _group_into_rows(self, year: int) -> tuple[RowMembers, RowMembers, np.ndarray]:
        """Group installations that match or already have the same site.

        Returns:
            The earlier side, the later side, and whether each installation of the tile has a match.
        """
        installations = self._installations
        earlier, later = installations.candidate_pairs
        is_candidate = self._is_latest[earlier] & (installations.years[later] == year)
        pairs = installations.candidate_pairs[:, is_candidate]
        shifts_m = self._coregistration.get_shifts_to(pairs[0], year)
        matches = match_installations(installations, pairs, shifts_m, self._settings.tolerance_m)

        before_indices = np.flatnonzero(self._is_latest)
        after_indices = np.flatnonzero(installations.years == year)
        members = np.concatenate([before_indices, after_indices])
        _, first_members, sites = np.unique(
            self._site_ids.current[members], return_index=True, return_inverse=True
        )
        same_site_edges = np.stack([members, members[first_members][sites]])
        labels = label_connected_nodes(len(installations), np.hstack([matches, same_site_edges]))
        row_labels, rows = np.unique(labels[members], return_inverse=True)

        before = RowMembers(before_indices, rows[: len(before_indices)], len(row_labels))
        after = RowMembers(after_indices, rows[len(before_indices) :], len(row_labels))
        is_matched = np.bincount(matches.ravel(), minlength=len(installations)) > 0
        return before, after, is_matched

    def _describe_rows(self, changes: np.ndarray, members: RowMembers) -> None:
        """Set the installation, confidence, geometry and truncation of the rows of `members`."""
        changes["installation"][members.rows] = members.indices
        confidence = self._installations.table["confidence"].to_numpy()
        np.maximum.at(changes["confidence"], members.rows, confidence[members.indices])
        multipart = members.select_members(members.count_by_row()[members.rows] > 1)
        outlines = self._installations.decode_outlines(multipart.indices)
        unions = union_by_group(outlines, multipart.rows, len(changes))
        changes["geometry"][multipart.rows] = unions[multipart.rows]
        self._mark_truncated(changes, members)

    def _mark_truncated(self, changes: np.ndarray, members: RowMembers) -> None:
        changes["truncated"][members.rows[self._is_truncated[members.indices]]] = True

    def _mark_predating(self, changes: np.ndarray, after: RowMembers) -> None:
        """Mark the rows whose gain is mostly drawn outlines that the model missed."""
        may_predate = self._installations.table["may_predate"].to_numpy()
        drawn_m2 = self._sum_areas(after.select_members(may_predate[after.indices]))
        gained_m2 = changes["area_after_m2"] - changes["area_before_m2"]
        changes["may_predate"] = drawn_m2 >= _MIN_PREDATING_FRACTION * gained_m2

    def _revise_dropouts(self, changes: np.ndarray, dropouts: RowMembers) -> None:
        """Undo the removal of installations that are detected again after a single miss."""
        changes["inferred"][dropouts.rows] = True
        removal_years = self._last_observed_years[dropouts.indices]
        for year in np.unique(removal_years).tolist():
            removal_rows = self._removal_rows[dropouts.indices[removal_years == year]]
            _infer_unchanged(self._changes[year], removal_rows, "area_before_m2")
        self._miss_counts[dropouts.indices] = 0

    def _classify_persisting(
        self,
        year: int,
        changes: np.ndarray,
        before: RowMembers,
        after: RowMembers,
        is_matched: np.ndarray,
    ) -> None:
        """Classify rows with both sides, comparing only the area that both sides observed."""
        self._mark_truncated(changes, before)
        self._mark_truncated(changes, after)
        before_fractions = self._compute_common_fractions(changes, before, is_matched, [year])
        after_fractions = self._compute_common_fractions(
            changes, after, is_matched, self._get_years_before(year)
        )
        member_areas_before = self._areas_m2[before.indices] * before_fractions
        common_before = before.sum_by_row(member_areas_before)
        common_after = after.sum_by_row(self._areas_m2[after.indices] * after_fractions)
        total_before = self._sum_areas(before)
        total_after = self._sum_areas(after)

        # The last write remains, so a row takes the previous year of its largest member.
        order = np.argsort(member_areas_before, stable=True)
        previous_years = self._last_observed_years[before.indices[order]]
        self._set_previous_years(year, changes, before.rows[order], previous_years)

        is_persisting = total_before > 0
        is_comparable = is_persisting & (
            (common_before >= _MOSTLY_OBSERVED_FRACTION * total_before)
            | (common_after >= _MOSTLY_OBSERVED_FRACTION * total_after)
        )
        areas_after = np.where(is_comparable, common_after, total_after)
        changes["area_after_m2"][is_persisting] = areas_after[is_persisting]
        changes["area_before_m2"][is_comparable] = common_before[is_comparable]
        changes["status"][is_comparable] = _UNCHANGED

        tolerance = self._settings.compute_area_tolerance(np.minimum(common_before, common_after))
        expanded_rows = np.flatnonzero(is_comparable & (common_after - common_before > tolerance))
        reduced_rows = np.flatnonzero(is_comparable & (common_before - common_after > tolerance))
        changes["status"][expanded_rows] = _EXPANDED
        changes["status"][reduced_rows] = _REDUCED
        self._revise_area_changes(
            year, changes, before.select_rows(reduced_rows), after.select_rows(expanded_rows)
        )
        self._retain_remainders(year, before.indices[before_fractions < _FULLY_OBSERVED_FRACTION])

    def _compute_common_fractions(
        self, changes: np.ndarray, members: RowMembers, is_matched: np.ndarray, years: list[int]
    ) -> np.ndarray:
        """Return the fraction of each member that `years` observed.

        A matched member of a row that is not truncated is fully observed, and is not decoded.
        """
        fractions = np.ones(len(members.indices))
        needs_overlay = changes["truncated"][members.rows] | ~is_matched[members.indices]
        outlines = self._align_outlines(members.indices[needs_overlay], years[-1])
        fractions[needs_overlay] = self._coverage.compute_observed_fractions(outlines, years)
        return fractions

    def _revise_area_changes(
        self, year: int, changes: np.ndarray, reduced: RowMembers, expanded: RowMembers
    ) -> None:
        """Undo area changes whose larger side is a weak detection in the other year."""
        weak_rows = [self._find_weak_detections(year, changes, reduced)]
        previous_years = changes["previous_year"][expanded.rows]
        for previous_year in np.unique(previous_years).tolist():
            members = expanded.select_members(previous_years == previous_year)
            weak_rows.append(self._find_weak_detections(previous_year, changes, members))
        rows = np.concatenate(weak_rows)
        changes["status"][rows] = _UNCHANGED
        changes["inferred"][rows] = True

    def _classify_absent(self, year: int, changes: np.ndarray, before: RowMembers) -> None:
        """Classify rows without a later side as removed, unchanged or unobserved."""
        changes["area_before_m2"][before.rows] = self._sum_areas(before)[before.rows]
        previous_years = self._last_observed_years[before.indices]
        self._set_previous_years(year, changes, before.rows, previous_years)

        observed = self._select_observed(year, before)
        changes["shift_m"][np.setdiff1d(before.rows, observed.rows)] = np.nan
        changes["status"][observed.rows] = _REMOVED
        changes["area_after_m2"][observed.rows] = 0
        weak_rows = self._find_weak_detections(year, changes, observed)
        _infer_unchanged(changes, weak_rows, "area_before_m2")

        self._last_observed_years[observed.indices] = year
        self._removal_rows[observed.indices] = observed.rows
        self._miss_counts[observed.indices] = changes["status"][observed.rows] == _REMOVED

    def _count_second_misses(self, year: int, missed_once: np.ndarray) -> None:
        """Make the removal of the installations `missed_once` final where `year` observed them."""
        outlines = self._align_outlines(missed_once, year)
        fractions = self._coverage.compute_observed_fractions(outlines, [year])
        missed_twice = missed_once[fractions >= _MOSTLY_OBSERVED_FRACTION]
        self._miss_counts[missed_twice] += 1
        self._last_observed_years[missed_twice] = year

    def _classify_new(
        self, year: int, changes: np.ndarray, after: RowMembers, is_first_detection: np.ndarray
    ) -> None:
        """Classify rows without an earlier side, against the last year that observed each.

        If that year has a weak detection, a site for which `is_first_detection` (one value per row)
        is true gets a row in that year too, which is classified recursively.
        """
        for earlier_year in reversed(self._get_years_before(year)):
            observed = self._select_observed(earlier_year, after)
            after = after.select_members(~np.isin(after.rows, observed.rows))
            previous_years = np.full(len(observed.rows), earlier_year)
            self._set_previous_years(year, changes, observed.rows, previous_years)
            changes["status"][observed.rows] = _ADDED
            changes["area_before_m2"][observed.rows] = 0
            weak_rows = self._find_weak_detections(earlier_year, changes, observed)
            _infer_unchanged(changes, weak_rows, "area_after_m2")

            backdated_rows = weak_rows[is_first_detection[weak_rows]]
            if len(backdated_rows):
                self._backdate_rows(earlier_year, changes, observed, backdated_rows)

    def _backdate_rows(
        self, year: int, later_changes: np.ndarray, members: RowMembers, rows: np.ndarray
    ) -> None:
        """Copy the sorted `rows` of `later_changes` into `year`, and classify them there."""
        changes = later_changes[rows]
        changes["status"] = _UNOBSERVED
        members = members.select_rows(rows)
        renumbered = RowMembers(members.indices, np.searchsorted(rows, members.rows), len(rows))
        self._classify_new(year, changes, renumbered, is_first_detection=np.ones(len(rows), bool))
        self._mark_predating(changes, renumbered)
        self._backdated_changes[year].append(changes[changes["status"] != _UNOBSERVED])

    def _select_observed(self, year: int, members: RowMembers) -> RowMembers:
        """Select the rows of which `year` observed enough to rule out an installation."""
        outlines = self._align_outlines(members.indices, year)
        fractions = self._coverage.compute_observed_fractions(outlines, [year])
        observed_m2 = members.sum_by_row(self._areas_m2[members.indices] * fractions)
        total_m2 = self._sum_areas(members)
        is_fully_observed = observed_m2 >= _FULLY_OBSERVED_FRACTION * total_m2
        is_mostly_observed = observed_m2 >= _MOSTLY_OBSERVED_FRACTION * total_m2
        is_observed = is_fully_observed | (is_mostly_observed & (observed_m2 >= _LARGE_AREA_M2))
        return members.select_members(is_observed[members.rows])

    def _find_weak_detections(
        self, year: int, changes: np.ndarray, members: RowMembers
    ) -> np.ndarray:
        """Return the sorted rows whose outline has a weak detection in `year`.

        Rows for which `year` has no result from the ensemble are marked as unconfirmed.
        """
        if not len(members.indices):
            return members.rows
        rows, first_members, groups = np.unique(
            members.rows, return_index=True, return_inverse=True
        )
        outlines = union_by_group(self._align_outlines(members.indices, year), groups, len(rows))
        representatives = members.indices[first_members]
        source_years = self._installations.years[representatives].tolist()
        source_ids = self._installations.table["id"].take(representatives).to_pylist()
        is_weak_detection, is_confirmed = self._probability.find_weak_detections(
            year,
            outlines,
            list(zip(source_years, source_ids, strict=True)),
            self._settings.weak_detection_ratio,
        )
        changes["unconfirmed_year"][rows[~is_confirmed]] = year
        return rows[is_weak_detection]

    def _retain_remainders(self, year: int, indices: np.ndarray) -> None:
        """Keep the part of each installation that `year` did not observe as the latest there."""
        outlines = self._align_outlines(indices, year)
        coverage = self._coverage.read_polygons([year])
        overlaps = find_overlaps(outlines, coverage)
        observed_areas = union_by_group(
            coverage[overlaps.polygon_index], overlaps.shape_index, len(indices)
        )
        remainders = keep_polygonal(shapely.difference(outlines, observed_areas))
        shifts = self._coregistration.get_degree_shifts_to(indices, year)
        self._remainders[indices] = translate_and_scale(remainders, -shifts)
        self._areas_m2[indices] *= shapely.area(remainders) / shapely.area(outlines)
        self._is_truncated[indices] = True
        self._is_latest[indices] = True

    def _set_previous_years(
        self, year: int, changes: np.ndarray, rows: np.ndarray, previous_years: np.ndarray
    ) -> None:
        """Set `previous_year` of `rows`, and the shift from that year to `year`."""
        changes["previous_year"][rows] = previous_years
        for previous_year in np.unique(previous_years).tolist():
            year_rows = rows[changes["previous_year"][rows] == previous_year]
            alignment = self._coregistration.get_alignment(previous_year, year)
            indices = changes["installation"][year_rows]
            changes["shift_m"][year_rows] = alignment.shifts_m[indices]
            changes["shift_m"][year_rows[~alignment.is_measured[indices]]] = np.nan
            changes["unaligned"][year_rows] = alignment.is_unaligned[indices]

    def _align_outlines(self, indices: np.ndarray, year: int) -> np.ndarray:
        """Return outlines, or their remainders, shifted onto the imagery of `year`."""
        remainders = self._remainders[indices]
        outlines = self._installations.decode_outlines(indices)
        outlines = np.where(shapely.is_missing(remainders), outlines, remainders)
        shifts = self._coregistration.get_degree_shifts_to(indices, year)
        return translate_and_scale(outlines, shifts)

    def _sum_areas(self, members: RowMembers) -> np.ndarray:
        return members.sum_by_row(self._areas_m2[members.indices])

    def _get_years_before(self, year: int) -> list[int]:
        return [other_year for other_year in self._years if other_year < year]


def _allocate_changes(row_count: int) -> np.ndarray:
    changes = np.zeros(row_count, _CHANGE_DTYPE)
    changes["status"] = _UNOBSERVED
    changes["geometry"] = None
    for field in ("area_before_m2", "area_after_m2", "shift_m"):
        changes[field] = np.nan
    return changes


def _infer_unchanged(changes: np.ndarray, rows: np.ndarray, known_area_field: str) -> None:
    """Mark `rows` as inferred to be unchanged, with the detected side's area on both sides."""
    changes["status"][rows] = _UNCHANGED
    changes["inferred"][rows] = True
    changes["unconfirmed_year"][rows] = 0
    areas_m2 = changes[known_area_field][rows]
    changes["area_before_m2"][rows] = areas_m2
    changes["area_after_m2"][rows] = areas_m2
