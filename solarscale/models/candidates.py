"""Selecting the objects of the first pass that refinement segments again."""

import cv2
import numpy as np

from solarscale.geo.window import Window
from solarscale.models.blending import BlendedCrop, CoreMosaic
from solarscale.models.prediction import compute_cell_max
from solarscale.models.spec import CELL_PX, PROBABILITY_STEPS, RefinementSpec

_SEAM_DIFFERENCE_STEPS = PROBABILITY_STEPS // 2
"""Adjacent pixels from two cores are a seam if their probabilities differ by this much."""
_MIN_SEAM_PX = 8
"""An outline that crosses a core's border leaves fewer seam pixels than this."""
_MIN_OBJECT_PIXELS = 8
_MIN_CONFLICT_PIXELS = 8


def compute_view_counts(first_pass: CoreMosaic, settings: RefinementSpec) -> np.ndarray:
    """Decide how many views each cell needs.

    An object is a connected component of candidate pixels in the first output. A doubtful object
    needs `settings.views`, another object with a seam needs one, and the remainder need none.

    Args:
        first_pass: The first pass's results.
        settings: The thresholds.

    Returns:
        (row, column) uint8: the largest view count of the objects in each cell.
    """
    candidate_cells = np.zeros(first_pass.cell_window.shape, bool)
    for core, result in first_pass.cores:
        is_candidate = result[0, 0] >= settings.candidate_steps
        if is_candidate.any():
            candidate_cells[core.slices] |= compute_cell_max(is_candidate)

    view_counts = np.zeros(candidate_cells.shape, np.uint8)
    _, cluster_ids, stats, _ = cv2.connectedComponentsWithStats(candidate_cells.view(np.uint8))
    for cluster_id, (left, top, width, height, _) in enumerate(stats[1:].tolist(), start=1):
        # Seams on the cluster's border need the adjacent cells.
        cell_window = Window(top, left, top + height, left + width).pad(1) & first_pass.cell_window
        probability = first_pass.read_cells(cell_window)[0, 0]
        is_seam = _find_seams(probability, first_pass.core_indices[cell_window.slices])
        window_counts = compute_cell_max(_compute_pixel_view_counts(probability, is_seam, settings))
        is_in_cluster = cluster_ids[cell_window.slices] == cluster_id
        np.copyto(view_counts[cell_window.slices], window_counts, where=is_in_cluster)
    return view_counts


def find_conflicting_cells(crops: list[BlendedCrop], first_pass: CoreMosaic) -> np.ndarray:
    """Find the cells in which a crop contradicts the first pass, so that blending leaves a seam.

    Args:
        crops: Results of refinement. Only their first output is compared.
        first_pass: The first pass's results. A cell without one has probability 0.

    Returns:
        (row, column) bool.
    """
    cells = np.zeros(first_pass.cell_window.shape, bool)
    for crop in crops:
        cell_window = crop.window.scale_down(CELL_PX) & first_pass.cell_window
        window = cell_window.scale_up(CELL_PX)
        overlap = crop.window & window
        slices = overlap.get_slices_in(window)
        is_conflict = np.zeros(window.shape, bool)
        is_conflict[slices] = _compare_probabilities(
            crop.result[0, 0][overlap.get_slices_in(crop.window)],
            first_pass.read_cells(cell_window)[0, 0][slices],
        )
        row_count, column_count = cell_window.shape
        counts = is_conflict.reshape(row_count, CELL_PX, column_count, CELL_PX).sum(axis=(1, 3))
        cells[cell_window.slices] |= counts >= _MIN_CONFLICT_PIXELS
    return cells


def _compare_probabilities(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return where two uint8 probabilities differ by at least `_SEAM_DIFFERENCE_STEPS`."""
    return np.asarray(np.abs(first.astype(np.int16) - second) >= _SEAM_DIFFERENCE_STEPS)


def _find_seams(probability: np.ndarray, core_indices: np.ndarray) -> np.ndarray:
    """Return the (y, x) mask of the pixels on both sides of a discontinuity between two cores."""
    is_seam = np.zeros(probability.shape, bool)
    last_rows = slice(CELL_PX - 1, -1, CELL_PX)
    first_rows = slice(CELL_PX, None, CELL_PX)
    for values, indices, mask in (
        (probability, core_indices, is_seam),
        (probability.T, core_indices.T, is_seam.T),
    ):
        is_core_border = (indices[:-1] != indices[1:]).repeat(CELL_PX, axis=1)
        is_different = _compare_probabilities(values[last_rows], values[first_rows])
        is_discontinuity = is_core_border & is_different
        mask[last_rows] |= is_discontinuity
        mask[first_rows] |= is_discontinuity
    return is_seam


def _compute_pixel_view_counts(
    probability: np.ndarray, is_seam: np.ndarray, settings: RefinementSpec
) -> np.ndarray:
    """Return the (y, x) uint8 view count of each pixel's object; 0 outside the objects."""
    is_candidate = probability >= settings.candidate_steps
    label_count, label_matrix = cv2.connectedComponents(is_candidate.view(np.uint8))
    labels = np.asarray(label_matrix, np.int32)
    candidate_labels = labels[is_candidate]
    pixel_counts = np.bincount(candidate_labels, minlength=label_count)
    has_seam = np.bincount(labels[is_seam], minlength=label_count) >= _MIN_SEAM_PX
    view_counts = has_seam.astype(np.uint8)
    if settings.doubtful_range:
        probability_sums = np.bincount(candidate_labels, probability[is_candidate], label_count)
        mean_probability = probability_sums / np.maximum(pixel_counts, 1) / PROBABILITY_STEPS
        min_mean, max_mean = settings.doubtful_range
        is_doubtful = (min_mean <= mean_probability) & (mean_probability <= max_mean)
        view_counts[is_doubtful] = settings.views
    view_counts[pixel_counts < _MIN_OBJECT_PIXELS] = 0
    return view_counts[labels]
