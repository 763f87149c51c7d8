"""Finding shifts beyond the local search among the installations that it left unaligned.

A wide search meets many false pairs. Its peak is accepted only if chance is unlikely to produce it,
and if its voters form a contiguous area, as the installations of a displaced image do.
"""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from solarscale.analysis.alignment.voting import (
    WINDOW_AREA_M2,
    has_similar_areas,
    vote_on_shifts,
)

MAX_RESIDUAL_M = 2.0
"""The maximum distance between the centers of an aligned pair."""
_MIN_VOTES = 3
_MAX_SAMPLE_SIZE = 256
_MAX_SHIFTS_PER_PARTITION = 32
_MAX_CHANCE_PROBABILITY = 1e-3
_CLUSTERING_FACTOR = 4
"""Short displacements are more frequent than a uniform distribution predicts."""
_NEIGHBOR_COUNT = 4
_MIN_VOTING_NEIGHBOR_FRACTION = 0.7


@dataclass(frozen=True)
class LargeShiftSearch:
    """Two years in one partition. All indices refer to its n installations.

    Attributes:
        centers_m: (n, 2) meters east and north.
        areas_m2: (n,) areas.
        earlier: The indices of the earlier year.
        later: The indices of the later year.
        max_shift_m: The maximum length of a shift.
    """

    centers_m: np.ndarray
    areas_m2: np.ndarray
    earlier: np.ndarray
    later: np.ndarray
    max_shift_m: float

    def estimate_shifts(self, is_aligned: np.ndarray) -> np.ndarray | None:
        """Search for shifts, one after another, since each source image can have its own.

        Args:
            is_aligned: (n,) whether the local search found the installation's counterpart.

        Returns:
            (n, 2) meters east and north, with NaN where the local shift applies; or None if no
            large shift was found.
        """
        shifts = np.full(self.centers_m.shape, np.nan)
        is_resolved = is_aligned.copy()
        for _ in range(_MAX_SHIFTS_PER_PARTITION):
            shift = self._find_significant_peak(is_resolved)
            if shift is None:
                break
            pairs = self._find_pairs(self.earlier, self.later, MAX_RESIDUAL_M, shift)
            new_pairs = pairs[:, ~is_resolved[pairs].any(axis=0)]
            if not self._is_contiguous(np.unique(new_pairs[0]), is_resolved):
                break
            shifts[new_pairs] = shift
            # A locally aligned installation that also fits this shift is evidence for neither.
            is_resolved[pairs] = np.isfinite(shifts[pairs, 0])
        if np.isnan(shifts).all():
            return None
        anchors = np.flatnonzero(is_resolved)
        return shifts[self._find_nearest(anchors, self.centers_m, [1])[:, 0]]

    def find_possible_pairs(self, is_excluded: np.ndarray) -> np.ndarray:
        """Return (2, m) pairs within `max_shift_m`, except installations with `is_excluded`."""
        earlier = self.earlier[~is_excluded[self.earlier]]
        later = self.later[~is_excluded[self.later]]
        stride = max(1, math.ceil(len(earlier) / _MAX_SAMPLE_SIZE))
        return self._find_pairs(earlier[::stride], later, self.max_shift_m, np.zeros(2))

    def _find_pairs(
        self, earlier: np.ndarray, later: np.ndarray, max_distance_m: float, shift: np.ndarray
    ) -> np.ndarray:
        """Return the (2, m) pairs of similar area that are within a distance after `shift`."""
        earlier_points = shapely.points(self.centers_m[earlier] + shift)
        tree = shapely.STRtree(shapely.points(self.centers_m[later]))
        earlier_indices, later_indices = tree.query(earlier_points, "dwithin", max_distance_m)
        pairs = np.stack([earlier[earlier_indices], later[later_indices]])
        return pairs[:, has_similar_areas(self.areas_m2[pairs])]

    def _find_significant_peak(self, is_resolved: np.ndarray) -> np.ndarray | None:
        earlier, later = self.find_possible_pairs(is_resolved)
        if len(earlier) < _MIN_VOTES or not self.max_shift_m:
            return None
        displacements = self.centers_m[later] - self.centers_m[earlier]
        shifts, vote_counts = vote_on_shifts(np.zeros(len(earlier), int), displacements, 1)
        vote_count = int(vote_counts[0])
        window_count = math.pi * self.max_shift_m**2 / WINDOW_AREA_M2 / _CLUSTERING_FACTOR
        # The union bound over all sets of `vote_count` pairs that could share a window.
        log_set_count = math.log(math.comb(len(earlier), vote_count))
        log_probability = log_set_count - (vote_count - 1) * math.log(window_count)
        is_significant = log_probability < math.log(_MAX_CHANCE_PROBABILITY)
        return shifts[0] if is_significant and vote_count >= _MIN_VOTES else None

    def _is_contiguous(self, voters: np.ndarray, is_resolved: np.ndarray) -> bool:
        """Return whether the neighbors of `voters` are mostly voters, not resolved otherwise."""
        if len(voters) < _MIN_VOTES:
            return False
        anchors = np.concatenate([voters, self.earlier[is_resolved[self.earlier]]])
        ranks = list(range(2, min(_NEIGHBOR_COUNT + 1, len(anchors)) + 1))  # Rank 1 is the voter.
        neighbors = self._find_nearest(anchors, self.centers_m[voters], ranks)
        return bool(np.isin(neighbors, voters).mean() >= _MIN_VOTING_NEIGHBOR_FRACTION)

    def _find_nearest(
        self, candidates: np.ndarray, points_m: np.ndarray, ranks: list[int]
    ) -> np.ndarray:
        """Return (points, ranks) members of `candidates`, where rank 1 is the nearest."""
        from scipy.spatial import KDTree  # A slow import that aligned years do not need.

        _, indices = KDTree(self.centers_m[candidates]).query(points_m, ranks)
        return candidates[indices]
