"""Estimating the shift between two years' imagery from their installations.

A local search covers the few meters by which rectified imagery usually differs. A wide search
follows among the installations that remain. Where both fail, the years are unaligned.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from solarscale.analysis.alignment.settings import ChangeSettings, Partitioning
from solarscale.analysis.alignment.voting import has_similar_areas, vote_on_shifts
from solarscale.analysis.change_detection.installations import TileInstallations
from solarscale.analysis.change_detection.large_shifts import MAX_RESIDUAL_M, LargeShiftSearch
from solarscale.analysis.change_detection.lookups import CoverageLookup
from solarscale.geo.boxes import compute_box_areas, compute_box_centers, compute_intersection_areas

_MIN_OVERLAP_FRACTION = 0.5
_MIN_MATCHED_FRACTION = 0.25
_MIN_PARTITION_COUNT = 3
_MIN_NEIGHBORHOOD_COUNT = 8
"""The installations that a cell needs in both years before a lack of matches is evidence."""


class SearchRadiusError(Exception):
    """A shift is too long for the candidate pairs, so all tiles must be loaded again.

    Attributes:
        search_radius_m: A radius that is sufficient for the shift.
    """

    def __init__(self, search_radius_m: float) -> None:
        super().__init__(search_radius_m)
        self.search_radius_m = search_radius_m


@dataclass(frozen=True)
class Alignment:
    """How two years relate at each of a tile's n installations.

    Attributes:
        shifts_m: (n, 2) meters east and north, from the earlier year to the later one.
        is_measured: (n,) whether installations voted for the shift. Otherwise it is assumed.
        is_unaligned: (n,) whether an unknown shift may explain the differences between the years.
    """

    shifts_m: np.ndarray
    is_measured: np.ndarray
    is_unaligned: np.ndarray


class Coregistration:
    """The shifts between the years of one tile, each estimated on first use."""

    def __init__(
        self,
        installations: TileInstallations,
        coverage: CoverageLookup,
        settings: ChangeSettings,
        partitioning: Partitioning,
        search_radius_m: float,
    ) -> None:
        self._installations = installations
        self._coverage = coverage
        self._settings = settings
        self._partitioning = partitioning
        self._search_radius_m = search_radius_m
        self._alignments: dict[tuple[int, int], Alignment] = {}

    def get_alignment(self, earlier_year: int, later_year: int) -> Alignment:
        """Return the alignment of two years. Raises SearchRadiusError for a new large shift."""
        years = earlier_year, later_year
        if years not in self._alignments:
            self._alignments[years] = self._estimate_alignment(years)
        return self._alignments[years]

    def get_shifts_to(self, indices: np.ndarray, year: int) -> np.ndarray:
        """Return the shifts that align installations with the imagery of another year.

        Args:
            indices: (m,) installation indices, of any years.
            year: The target year.

        Returns:
            (m, 2) meters east and north. They are 0 for the installations of `year`.
        """
        shifts = np.zeros((len(indices), 2))
        source_years = self._installations.years[indices]
        for source_year in set(np.unique(source_years).tolist()) - {year}:
            in_year = source_years == source_year
            if source_year < year:
                shifts[in_year] = self.get_alignment(source_year, year).shifts_m[indices[in_year]]
            else:
                shifts[in_year] = -self.get_alignment(year, source_year).shifts_m[indices[in_year]]
        return shifts

    def get_degree_shifts_to(self, indices: np.ndarray, year: int) -> np.ndarray:
        """Return `get_shifts_to` in degrees of longitude and latitude."""
        return self.get_shifts_to(indices, year) / self._installations.meters_per_degree[indices]

    def _estimate_alignment(self, years: tuple[int, int]) -> Alignment:
        installations = self._installations
        pair_years = installations.years[installations.candidate_pairs]
        pairs = installations.candidate_pairs[:, np.equal(pair_years.T, years).all(axis=1)]
        earlier_centers, later_centers = map(compute_box_centers, installations.local_bounds[pairs])
        displacements = later_centers - earlier_centers
        is_voting = has_similar_areas(installations.areas_m2[pairs])
        shifts, is_measured = self._estimate_local_shifts(
            pairs[1, is_voting], displacements[is_voting]
        )

        residuals_m = np.hypot(*(displacements - shifts[pairs[0]]).T)
        is_aligned = self._mark_members(pairs[:, is_voting & (residuals_m <= MAX_RESIDUAL_M)])
        searches = list(self._iter_searches(years))
        for partition, search in searches:
            large_shifts = search.estimate_shifts(is_aligned[partition])
            if large_shifts is not None:
                has_large_shift = np.isfinite(large_shifts[:, 0])
                self._check_search_radius(large_shifts[has_large_shift])
                shifts[partition][has_large_shift] = large_shifts[has_large_shift]
                is_measured[partition] |= has_large_shift

        is_matched = self._find_matched(pairs, displacements, shifts[pairs[0]])
        is_unaligned = self._find_unmatched_cells(years, is_matched)
        for partition, search in searches:
            if not is_measured[partition].any():  # Too few installations to vote.
                is_unaligned[partition][search.find_possible_pairs(is_matched[partition])] = True
        return Alignment(shifts, is_measured & ~is_unaligned, is_unaligned)

    def _estimate_local_shifts(
        self, voters: np.ndarray, displacements: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the (n, 2) shifts, and (n,) whether each had enough votes."""
        installations = self._installations
        distances = np.hypot(*displacements.T)

        # Each level overrides the previous one in the cells where it has enough votes.
        max_shift_m = self._settings.max_local_shift_m
        levels = (
            (self._partitioning.partition_bits, 1, min(self._settings.tolerance_m, max_shift_m)),
            (self._partitioning.partition_bits, 3, max_shift_m),
            (self._partitioning.neighborhood_bits, 5, max_shift_m),
        )
        shifts = np.zeros((len(installations), 2))
        is_measured = np.zeros(len(installations), bool)
        for cell_bits, min_votes, max_distance_m in levels:
            is_voting = distances <= max_distance_m
            if not is_voting.any():
                continue
            cell_keys, cells = np.unique(
                installations.cluster_keys >> cell_bits, return_inverse=True
            )
            cell_shifts, vote_counts = vote_on_shifts(
                cells[voters[is_voting]], displacements[is_voting], len(cell_keys)
            )
            has_enough_votes = vote_counts[cells] >= min_votes
            shifts[has_enough_votes] = cell_shifts[cells[has_enough_votes]]
            is_measured |= has_enough_votes
        return shifts, is_measured

    def _iter_searches(self, years: tuple[int, int]) -> Iterator[tuple[slice, LargeShiftSearch]]:
        """Yield the installations and the search of each partition that has both years."""
        installations = self._installations
        partitions = installations.cluster_keys >> self._partitioning.partition_bits
        starts = np.flatnonzero(np.diff(partitions, prepend=-1)).tolist()
        for start, stop in pairwise([*starts, len(installations)]):
            partition = slice(start, stop)
            earlier, later = (
                np.flatnonzero(installations.years[partition] == year) for year in years
            )
            if len(earlier) and len(later):
                centers = compute_box_centers(installations.bounds[partition])
                centers_m = (centers - centers[0]) * installations.meters_per_degree[start]
                areas_m2 = installations.areas_m2[partition]
                max_shift_m = self._settings.max_shift_m
                yield partition, LargeShiftSearch(centers_m, areas_m2, earlier, later, max_shift_m)

    def _check_search_radius(self, shifts_m: np.ndarray) -> None:
        longest_m = float(np.hypot(*shifts_m.T).max())
        if longest_m + self._settings.tolerance_m > self._search_radius_m:
            raise SearchRadiusError(np.ceil(longest_m) + self._settings.search_radius_m)

    def _mark_members(self, pairs: np.ndarray) -> np.ndarray:
        return np.bincount(pairs.ravel(), minlength=len(self._installations)) > 0

    def _find_matched(
        self, pairs: np.ndarray, displacements: np.ndarray, shifts_m: np.ndarray
    ) -> np.ndarray:
        """Return (n,) whether a box of the other year coincides with each, whatever its size."""
        earlier_boxes, later_boxes = self._installations.local_bounds[pairs]
        overlap_areas = compute_intersection_areas(
            earlier_boxes + np.tile(shifts_m, 2), later_boxes
        )
        smaller_areas = np.minimum(compute_box_areas(earlier_boxes), compute_box_areas(later_boxes))
        is_match = overlap_areas >= _MIN_OVERLAP_FRACTION * smaller_areas
        is_match |= np.hypot(*(displacements - shifts_m).T) <= MAX_RESIDUAL_M
        return self._mark_members(pairs[:, is_match])

    def _find_unmatched_cells(self, years: tuple[int, int], is_matched: np.ndarray) -> np.ndarray:
        """Return (n,) whether each is in a cell where both years have mostly unmatched members."""
        installations = self._installations
        is_unaligned = np.zeros(len(installations), bool)
        for cell_bits, min_count in (
            (self._partitioning.partition_bits, _MIN_PARTITION_COUNT),
            (self._partitioning.neighborhood_bits, _MIN_NEIGHBORHOOD_COUNT),
        ):
            cell_keys, cells = np.unique(
                installations.cluster_keys >> cell_bits, return_inverse=True
            )
            is_flagged = np.ones(len(cell_keys), bool)
            members = {year: np.flatnonzero(installations.years == year) for year in years}
            # The first pass limits the cells for which the second one overlays the coverage.
            for checks_coverage in (False, True):
                for year, other_year in (years, years[::-1]):
                    indices = members[year][is_flagged[cells[members[year]]]]
                    if checks_coverage:
                        indices = self._select_observed(indices, other_year)
                    counts = np.bincount(cells[indices], minlength=len(cell_keys))
                    matched_counts = np.bincount(cells[indices], is_matched[indices], len(counts))
                    is_flagged &= counts >= min_count
                    is_flagged &= matched_counts < _MIN_MATCHED_FRACTION * counts
            is_unaligned |= is_flagged[cells]
        return is_unaligned

    def _select_observed(self, indices: np.ndarray, year: int) -> np.ndarray:
        if not len(indices):
            return indices
        boxes = shapely.box(*self._installations.bounds[indices].T)
        fractions = self._coverage.compute_observed_fractions(boxes, [year])
        return indices[fractions >= _MIN_OVERLAP_FRACTION]
