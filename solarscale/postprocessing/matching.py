"""Greedy one-to-one matching, of detections with ground truth or of two years' installations."""

import numpy as np
import shapely

from solarscale.postprocessing.confidence import compute_mean_probability

MATCH_IOU = 0.2
"""The default minimum intersection over union of a match."""


def select_greedy_pairs(pairs: np.ndarray, costs: np.ndarray, is_allowed: np.ndarray) -> np.ndarray:
    """Select pairs by ascending cost, using each left and each right index at most once.

    Args:
        pairs: (2, n) left and right indices.
        costs: (n,) costs. Equal costs are resolved in favor of the earlier pair.
        is_allowed: (n,) booleans that mark the eligible pairs.

    Returns:
        (n,) booleans that mark the selected pairs.
    """
    is_selected = np.zeros(len(costs), bool)
    candidates = np.flatnonzero(is_allowed)
    candidates = candidates[np.argsort(costs[candidates], stable=True)]
    # A sequential search selects every pair that is the cheapest for both of its ends, so each
    # iteration selects all of those at once.
    while len(candidates):
        left, right = pairs[:, candidates]
        _, cheapest_for_left = np.unique(left, return_index=True)
        _, cheapest_for_right = np.unique(right, return_index=True)
        mutual = np.intersect1d(cheapest_for_left, cheapest_for_right)
        is_selected[candidates[mutual]] = True
        candidates = candidates[~np.isin(left, left[mutual]) & ~np.isin(right, right[mutual])]
    return is_selected


def match_detections(
    detections: np.ndarray, truths: np.ndarray, min_iou: float = MATCH_IOU
) -> np.ndarray:
    """Match detections with ground-truth objects of the same class.

    Detections are matched by descending `score` per pixel, each with the unmatched object of
    highest IoU.

    Args:
        detections: Records with the fields `geometry`, `label`, `score` and `pixels`.
        truths: Records with the fields `geometry` and `label`, in the same coordinates.
        min_iou: The minimum intersection over union of a match.

    Returns:
        For each detection, the index of its ground-truth object, or -1.
    """
    pairs = shapely.STRtree(truths["geometry"]).query(detections["geometry"], "intersects")
    detection_indices, truth_indices = pairs
    detected_shapes = detections["geometry"][detection_indices]
    true_shapes = truths["geometry"][truth_indices]
    intersection = shapely.area(shapely.intersection(detected_shapes, true_shapes))
    iou = intersection / (shapely.area(detected_shapes) + shapely.area(true_shapes) - intersection)
    is_same_class = detections["label"][detection_indices] == truths["label"][truth_indices]
    is_allowed = (iou >= min_iou - 1e-12) & is_same_class

    order = np.lexsort((-iou, -compute_mean_probability(detections)[detection_indices]))
    is_selected = select_greedy_pairs(pairs, np.argsort(order), is_allowed)
    matches = np.full(len(detections), -1)
    matches[detection_indices[is_selected]] = truth_indices[is_selected]
    return matches
