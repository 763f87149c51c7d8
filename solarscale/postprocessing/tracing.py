"""Polygons along the pixel edges of 4-connected regions.

`rasterio.features.shapes` returns the same polygons, but tracing with OpenCV and building all
polygons in one shapely call is faster. `benchmarks.fast_paths` measures the ratio.
"""

from collections.abc import Iterator

import cv2
import numpy as np
import shapely

from solarscale.geo.window import Window


def trace_outlines(values: np.ndarray, window: Window) -> Iterator[tuple[int, shapely.Geometry]]:
    """Trace every 4-connected region of equal, positive value.

    Args:
        values: An integer array of `window.shape`.
        window: The array's position in pixel coordinates.

    Yields:
        The value and the polygon of each region, by ascending value.
    """
    for value in np.flatnonzero(np.bincount(values[values > 0])).tolist():
        mask = (values == value).view(np.uint8)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
        for polygon in trace_labels(labels, stats, window):
            yield value, polygon


def trace_labels(labels: np.ndarray, stats: np.ndarray, window: Window) -> np.ndarray:
    """Trace the regions that `cv2.connectedComponentsWithStats` found with connectivity 4.

    Args:
        labels: Its label image, of `window.shape`.
        stats: Its statistics, one row per label.
        window: The image's position in pixel coordinates.

    Returns:
        One valid polygon for each label from 1 upward.
    """
    if len(stats) == 1:
        return np.empty(0, object)
    contours = _find_region_contours(labels, stats)
    x, y = np.array([contour[0, 0] for contour in contours]).T // 2
    contour_labels = labels[y, x]
    # A polygon's shell must precede its holes, and it is the largest of its contours.
    order = np.lexsort(([-cv2.contourArea(contour) for contour in contours], contour_labels))
    sorted_contours = [contours[index] for index in order]

    ring_indices = np.repeat(np.arange(len(order)), [len(contour) for contour in sorted_contours])
    corners = (np.concatenate(sorted_contours)[:, 0] + 1) // 2
    is_new_corner = (corners[1:] != corners[:-1]).any(axis=1)
    is_new_ring = ring_indices[1:] != ring_indices[:-1]
    is_distinct = np.append(True, is_new_corner | is_new_ring)
    vertices = corners[is_distinct] + np.array([window.left, window.top])
    rings = shapely.linearrings(vertices, indices=ring_indices[is_distinct])
    return shapely.polygons(rings, indices=contour_labels[order] - 1)


def _find_region_contours(labels: np.ndarray, stats: np.ndarray) -> list[np.ndarray]:
    """OpenCV follows diagonals, so a region that touches another at a corner is traced apart."""
    separate_labels = _find_diagonal_neighbors(labels) if len(stats) > 2 else []
    is_traced_together = labels > 0
    contours = []
    for label in separate_labels:
        left, top, width, height, _ = stats[label].tolist()
        slices = np.s_[top : top + height, left : left + width]
        mask = labels[slices] == label
        is_traced_together[slices][mask] = False
        contours += _find_doubled_contours(mask.view(np.uint8), left, top)
    return _find_doubled_contours(is_traced_together.view(np.uint8), 0, 0) + contours


def _find_doubled_contours(mask: np.ndarray, left: int, top: int) -> list[np.ndarray]:
    """OpenCV traces pixel centers. At twice the size, each center is nearest to one corner."""
    doubled_mask = cv2.resize(mask, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    contours, _ = cv2.findContours(
        doubled_mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(2 * left, 2 * top)
    )
    return list(contours)


def _find_diagonal_neighbors(labels: np.ndarray) -> list[int]:
    """Return the larger label of every two regions that touch at a corner."""
    diagonals = (labels[:-1, :-1], labels[1:, 1:]), (labels[:-1, 1:], labels[1:, :-1])
    larger_labels = []
    for upper, lower in diagonals:
        is_touching = (upper != lower) & (upper > 0) & (lower > 0)
        larger_labels += np.maximum(upper[is_touching], lower[is_touching]).tolist()
    return sorted(set(larger_labels))
