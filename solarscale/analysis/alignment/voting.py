"""Finding the displacement that most pairs of installations agree on.

The true shift receives a vote from each unchanged installation, whereas the votes of false pairs
are scattered.
"""

from itertools import product

import numpy as np

_MAX_AREA_RATIO = 1.5
_BIN_SIZE_M = 0.75
_BINS_PER_AXIS = 1024
WINDOW_AREA_M2 = (2 * _BIN_SIZE_M) ** 2
"""The area of the square of displacements within which votes agree."""


def has_similar_areas(areas_m2: np.ndarray) -> np.ndarray:
    """Return whether each pair may vote, given the (2, m) areas of its installations."""
    return areas_m2.max(axis=0) < _MAX_AREA_RATIO * areas_m2.min(axis=0)


def vote_on_shifts(
    cells: np.ndarray, displacements: np.ndarray, cell_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Compute each cell's median displacement over the inliers of its histogram peak.

    Args:
        cells: (m,) the cell of each vote.
        displacements: (m, 2) the votes, in meters.
        cell_count: The number of cells.

    Returns:
        (cell_count, 2) shifts, which are 0 without votes, and (cell_count,) inlier counts.
    """
    is_inlier = _find_peak_votes(cells, displacements, cell_count)
    cells = cells[is_inlier]
    displacements = displacements[is_inlier]

    vote_counts = np.bincount(cells, minlength=cell_count)
    has_votes = vote_counts > 0
    starts = (vote_counts.cumsum() - vote_counts)[has_votes]
    sizes = vote_counts[has_votes]
    shifts = np.zeros((cell_count, 2))
    for axis, values in enumerate(displacements.T):
        sorted_values = values[np.lexsort((values, cells))]
        lower_medians = sorted_values[starts + (sizes - 1) // 2]
        upper_medians = sorted_values[starts + sizes // 2]
        shifts[has_votes, axis] = (lower_medians + upper_medians) / 2
    return shifts, vote_counts


def _find_peak_votes(cells: np.ndarray, displacements: np.ndarray, cell_count: int) -> np.ndarray:
    """Mark the votes in each cell's fullest window of 2 x 2 bins. The shorter shift wins a tie."""
    zero_bin = _BINS_PER_AXIS // 2
    x_bins, y_bins = (np.floor(displacements / _BIN_SIZE_M).astype(int) + zero_bin).T
    # (4, m): a vote is in four windows, each encoded as a flat index of (cell, x bin, y bin).
    vote_windows = np.stack(
        [
            (cells * _BINS_PER_AXIS + x_bins + x) * _BINS_PER_AXIS + y_bins + y
            for x, y in product((0, 1), (0, 1))
        ]
    )
    windows, vote_counts = np.unique(vote_windows, return_counts=True)
    window_x = windows // _BINS_PER_AXIS % _BINS_PER_AXIS - zero_bin
    window_y = windows % _BINS_PER_AXIS - zero_bin
    worst_to_best = windows[np.lexsort((-np.hypot(window_x, window_y), vote_counts))]
    peak_windows = np.full(cell_count, -1)
    peak_windows[worst_to_best // _BINS_PER_AXIS**2] = worst_to_best  # The last write remains.
    return (vote_windows == peak_windows[cells]).any(axis=0)
