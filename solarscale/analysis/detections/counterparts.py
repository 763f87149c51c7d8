"""Finding the installations of another year that are the same objects as reviewed ones."""

from typing import NamedTuple

import numpy as np
import shapely

from solarscale.analysis.alignment.settings import ChangeSettings
from solarscale.analysis.alignment.voting import has_similar_areas, vote_on_shifts
from solarscale.analysis.annotation.geometry import find_intersections
from solarscale.analysis.detections.index import InstallationIndex
from solarscale.geo.boxes import compute_geometry_centers
from solarscale.geo.crs import compute_meters_per_degree
from solarscale.geo.overlay import translate_and_scale
from solarscale.postprocessing.joining import label_connected_nodes

_SETTINGS = ChangeSettings()
_NEIGHBOR_RADIUS_M = 150
CONTEXT_RADIUS_M = _NEIGHBOR_RADIUS_M + _SETTINGS.max_shift_m
"""The distance from a reviewed outline within which both years' installations are required."""

_NEIGHBOR_COUNT = 12
_LOCAL_CANDIDATE_COUNT = 4
_WIDE_CANDIDATE_COUNT = 48
_MIN_VOTE_FRACTION = 0.3
_MIN_WIDE_VOTE_FRACTION = 0.6
_MIN_WIDE_VOTES = 4
_MIN_IOU = 0.5
_MIN_PART_FRACTION = 0.5


class Counterparts(NamedTuple):
    """The result of `find_counterparts`.

    Attributes:
        pairs: (2, m) the index of a source outline, and that of a row of the target year.
        shifts: (n, 2) degrees that move each source outline onto the target year's imagery.
    """

    pairs: np.ndarray
    shifts: np.ndarray


def estimate_shifts(
    outlines: np.ndarray, source: InstallationIndex, target: InstallationIndex
) -> np.ndarray:
    """Estimate the shift between two years from the installations around each outline.

    Args:
        outlines: (n,) polygons on the imagery of the source year.
        source: The installations of that year.
        target: Those of the other year.

    Returns:
        (n, 2) degrees of longitude and latitude; 0 where the installations do not agree on one.
    """
    centers = compute_geometry_centers(outlines)
    neighbors = source.find_nearest(centers, _NEIGHBOR_COUNT, _NEIGHBOR_RADIUS_M)
    neighbor_counts = np.bincount(neighbors[0], minlength=len(outlines))

    def collect_votes(voters: np.ndarray, count: int, radius_m: float) -> tuple[np.ndarray, ...]:
        voter_indices, target_indices = target.find_nearest(
            source.centers[voters[1]], count, radius_m
        )
        cells, source_indices = voters[:, voter_indices]
        areas_m2 = np.stack([source.areas_m2[source_indices], target.areas_m2[target_indices]])
        offsets = target.centers[target_indices] - source.centers[source_indices]
        offsets_m = _wrap_longitudes(offsets) * compute_meters_per_degree(centers[cells, 1])
        is_voting = has_similar_areas(areas_m2)
        return vote_on_shifts(cells[is_voting], offsets_m[is_voting], len(outlines))

    shifts_m, votes = collect_votes(neighbors, _LOCAL_CANDIDATE_COUNT, _SETTINGS.max_local_shift_m)
    is_measured = votes >= np.maximum(1, _MIN_VOTE_FRACTION * neighbor_counts)
    shifts_m[~is_measured] = 0
    wide_shifts_m, wide_votes = collect_votes(
        neighbors[:, ~is_measured[neighbors[0]]], _WIDE_CANDIDATE_COUNT, _SETTINGS.max_shift_m
    )
    is_wide = wide_votes >= np.maximum(_MIN_WIDE_VOTES, _MIN_WIDE_VOTE_FRACTION * neighbor_counts)
    shifts_m[is_wide] = wide_shifts_m[is_wide]
    return shifts_m / compute_meters_per_degree(centers[:, 1])


def find_counterparts(
    indices: np.ndarray, labels: np.ndarray, source: InstallationIndex, target: InstallationIndex
) -> Counterparts:
    """Match installations that have a similar location, area and shape in both years.

    This is stricter than the matching of `change`, in which a site may grow or be rebuilt.

    Args:
        indices: (n,) rows of `source`.
        labels: (n,) integers. Only rows with equal labels can match one target row together.
        source: The installations of the reviewed year.
        target: Those of the other year.

    Returns:
        The matches, whose source indices refer to `indices`.
    """
    outlines = source.decode_outlines(indices)
    shifts = estimate_shifts(outlines, source, target)
    single_pairs, residuals = _match_individually(indices, outlines, shifts, source, target)
    shifts[single_pairs[0]] += residuals

    unmatched = np.setdiff1d(np.arange(len(indices)), single_pairs[0])
    shifted_outlines = translate_and_scale(outlines[unmatched], shifts[unmatched])
    candidates = np.setdiff1d(target.find_candidates(shifted_outlines), single_pairs[1])
    left, right = _match_parts(
        shifted_outlines, labels[unmatched], target.decode_outlines(candidates)
    )
    return Counterparts(np.hstack([single_pairs, [unmatched[left], candidates[right]]]), shifts)


def _match_individually(
    indices: np.ndarray,
    outlines: np.ndarray,
    shifts: np.ndarray,
    source: InstallationIndex,
    target: InstallationIndex,
) -> tuple[np.ndarray, np.ndarray]:
    """Match mutually nearest centers. Return the pairs, and their offsets after `shifts`."""
    centers = source.centers[indices] + shifts
    pairs = target.find_nearest(centers, 1, _SETTINGS.tolerance_m)
    pair_indices, nearest_sources = source.find_nearest(
        target.centers[pairs[1]] - shifts[pairs[0]], 1, _SETTINGS.tolerance_m
    )
    pairs = pairs[:, pair_indices[nearest_sources == indices[pairs[0, pair_indices]]]]
    areas_m2 = np.stack([source.areas_m2[indices[pairs[0]]], target.areas_m2[pairs[1]]])
    is_within_noise = np.ptp(areas_m2, axis=0) <= _SETTINGS.compute_area_tolerance(
        areas_m2.min(axis=0)
    )
    pairs = pairs[:, has_similar_areas(areas_m2) | is_within_noise]

    residuals = target.centers[pairs[1]] - centers[pairs[0]]
    aligned_outlines = translate_and_scale(outlines[pairs[0]], shifts[pairs[0]] + residuals)
    target_outlines = target.decode_outlines(pairs[1])
    common_areas = shapely.area(shapely.intersection(aligned_outlines, target_outlines))
    union_areas = shapely.area(aligned_outlines) + shapely.area(target_outlines) - common_areas
    is_match = common_areas >= _MIN_IOU * union_areas
    return pairs[:, is_match], _wrap_longitudes(residuals[is_match])


def _match_parts(left: np.ndarray, labels: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return the (2, m) overlapping pairs of groups that cover about the same area as a whole."""
    left_indices, right_indices, common_areas = find_intersections(left, right)
    areas = shapely.area(np.concatenate([left, right]))
    edges = np.stack([left_indices, right_indices + len(left)])
    is_part = common_areas >= _MIN_PART_FRACTION * areas[edges].min(axis=0)
    edges = edges[:, is_part]
    groups = label_connected_nodes(len(areas), edges)
    edge_groups = groups[edges[0]]
    left_areas = np.bincount(groups[: len(left)], areas[: len(left)], len(areas))
    right_areas = np.bincount(groups[len(left) :], areas[len(left) :], len(areas))
    group_common_areas = np.bincount(edge_groups, common_areas[is_part], len(areas))
    is_match = has_similar_areas(np.stack([left_areas, right_areas]))
    is_match &= group_common_areas >= _MIN_IOU * (left_areas + right_areas - group_common_areas)
    # A group's label is its lowest node index, which is that of a left outline.
    is_match[edge_groups[labels[edges[0]] != labels[edge_groups]]] = False
    return edges[:, is_match[edge_groups]] - [[0], [len(left)]]


def _wrap_longitudes(offsets: np.ndarray) -> np.ndarray:
    return offsets - 360 * np.round(offsets / 360)
