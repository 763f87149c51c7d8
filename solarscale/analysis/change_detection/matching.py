"""Matching the installations of two years that are the same physical object."""

import numpy as np
import shapely

from solarscale.analysis.change_detection.installations import TileInstallations
from solarscale.geo.boxes import compute_box_centers, compute_box_distances, compute_box_iou
from solarscale.postprocessing.matching import select_greedy_pairs

_MIN_BOX_IOU = 0.5
_MAX_AREA_RATIO = 1.5
_MIN_OVERLAP_FRACTION = 0.3
_MAX_ADJACENT_DISTANCE_M = 0.5


def match_installations(
    installations: TileInstallations, pairs: np.ndarray, shifts_m: np.ndarray, tolerance_m: float
) -> np.ndarray:
    """Select the candidate pairs that match. An installation can be in several matches.

    Four rules apply in order:

    1. Similar boxes match one to one, as do nearby boxes without other candidates. This resolves
       most installations without decoding their outlines.
    2. Overlapping outlines match, which covers splits and merges.
    3. The nearest unmatched outlines within `tolerance_m` match one to one.
    4. An unmatched outline matches those that are adjacent to it.

    Args:
        installations: The tile's installations.
        pairs: (2, n) candidate pairs, the earlier installation first.
        shifts_m: (n, 2) meters east and north that align each earlier installation with the later.
        tolerance_m: The maximum distance between two aligned outlines.

    Returns:
        (2, m) the matching columns of `pairs`.
    """
    earlier_boxes = installations.local_bounds[pairs[0]] + np.tile(shifts_m, 2)
    later_boxes = installations.local_bounds[pairs[1]]
    is_near = compute_box_distances(earlier_boxes, later_boxes) <= tolerance_m
    pairs = pairs[:, is_near]
    shifts_m = shifts_m[is_near]
    earlier_boxes = earlier_boxes[is_near]
    later_boxes = later_boxes[is_near]

    box_iou = compute_box_iou(earlier_boxes, later_boxes)
    areas = installations.areas_m2[pairs]
    smaller_areas = areas.min(axis=0)
    center_offsets = compute_box_centers(earlier_boxes) - compute_box_centers(later_boxes)
    center_distances = np.hypot(*center_offsets.T)

    is_similar = (box_iou >= _MIN_BOX_IOU) & (areas.max(axis=0) < _MAX_AREA_RATIO * smaller_areas)
    is_only_candidate = (np.bincount(pairs.ravel())[pairs] == 1).all(axis=0)
    is_match = select_greedy_pairs(pairs, -box_iou, is_similar)
    is_match |= is_only_candidate & (center_distances <= tolerance_m)

    unresolved = np.flatnonzero(_find_unmatched(pairs, is_match).any(axis=0))
    distances, overlap_areas = _compare_outlines(installations, pairs, shifts_m, unresolved)
    is_match |= overlap_areas >= _MIN_OVERLAP_FRACTION * smaller_areas

    both_unmatched = _find_unmatched(pairs, is_match).all(axis=0)
    is_allowed = both_unmatched & (distances <= tolerance_m)
    is_match |= select_greedy_pairs(pairs, center_distances, is_allowed)

    is_adjacent = distances <= min(_MAX_ADJACENT_DISTANCE_M, tolerance_m)
    is_match |= _find_unmatched(pairs, is_match).any(axis=0) & is_adjacent
    return pairs[:, is_match]


def _find_unmatched(pairs: np.ndarray, is_match: np.ndarray) -> np.ndarray:
    """Return (2, n) booleans: whether each installation of each pair is in no match."""
    return ~np.isin(pairs, pairs[:, is_match])


def _compare_outlines(
    installations: TileInstallations, pairs: np.ndarray, shifts_m: np.ndarray, selected: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each pair's distance and intersection area; infinity and 0 if it is not `selected`."""
    earlier_outlines = installations.decode_local_outlines(pairs[0, selected], shifts_m[selected])
    later_outlines = installations.decode_local_outlines(pairs[1, selected])
    distances = np.full(pairs.shape[1], np.inf)
    distances[selected] = shapely.distance(earlier_outlines, later_outlines)
    intersects = distances[selected] == 0
    intersections = shapely.intersection(earlier_outlines[intersects], later_outlines[intersects])
    overlap_areas = np.zeros(pairs.shape[1])
    overlap_areas[selected[intersects]] = shapely.area(intersections)
    return distances, overlap_areas
