"""Operations on arrays of boxes, which have xmin, ymin, xmax and ymax along their last axis."""

import numpy as np
import shapely

from solarscale.geo.crs import compute_meters_per_degree

_HILBERT_LEVELS = 26
"""Gives cells of under a meter over the whole globe."""


def intersects_box(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Return whether each of the (n, 4) `boxes` overlaps or touches `box`."""
    xmin, ymin, xmax, ymax = boxes.T
    return (xmin <= box[2]) & (xmax >= box[0]) & (ymin <= box[3]) & (ymax >= box[1])


def compute_total_bounds(boxes: np.ndarray) -> np.ndarray:
    """Return the (4,) bounding box of one or more (n, 4) `boxes`."""
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def compute_group_bounds(boxes: np.ndarray, groups: np.ndarray, group_count: int) -> np.ndarray:
    """Compute the bounding box of each group of boxes.

    Args:
        boxes: (n, 4) boxes.
        groups: (n,) group indices below `group_count`.
        group_count: The number of groups.

    Returns:
        (group_count, 4) boxes; (inf, inf, -inf, -inf) for an empty group.
    """
    edges = np.repeat([[np.inf], [np.inf], [-np.inf], [-np.inf]], group_count, axis=1)
    for edge_index, reducer in enumerate((np.minimum, np.minimum, np.maximum, np.maximum)):
        reducer.at(edges[edge_index], groups, boxes[:, edge_index])
    return edges.T


def get_box_corners(boxes: np.ndarray) -> np.ndarray:
    """Return the (n, 4, 2) corners of (n, 4) `boxes`, starting at (xmin, ymin), (xmax, ymin)."""
    return boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)


def compute_point_bounds(points: np.ndarray) -> np.ndarray:
    """Return the (n, 4) bounding boxes of the rows of (n, k, 2) `points`."""
    return np.hstack([points.min(axis=1), points.max(axis=1)])


def compute_box_centers(boxes: np.ndarray) -> np.ndarray:
    """Return the (..., 2) centers of (..., 4) `boxes`."""
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def compute_geometry_centers(geometries: np.ndarray) -> np.ndarray:
    """Return the (n, 2) centers of the bounding boxes of `geometries`."""
    return compute_box_centers(shapely.bounds(geometries))


def pad_lonlat_boxes(boxes: np.ndarray, meters: float | np.ndarray) -> np.ndarray:
    """Return (..., 4) CRS84 `boxes` extended by `meters`, measured at their poleward edge."""
    poleward_latitude = np.maximum(np.abs(boxes[..., 1]), np.abs(boxes[..., 3]))
    padding = meters / compute_meters_per_degree(np.minimum(poleward_latitude, 89.9))
    return boxes + np.concatenate([-padding, padding], axis=-1)


def compute_box_areas(boxes: np.ndarray) -> np.ndarray:
    """Return the planar area of each of the (n, 4) `boxes`."""
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def _compute_overlap_lengths(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return (n, 2) overlaps along x and y. A negative value is a gap."""
    return np.minimum(first[:, 2:], second[:, 2:]) - np.maximum(first[:, :2], second[:, :2])


def compute_intersection_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the intersection area of each pair of rows of two (n, 4) arrays."""
    widths, heights = _compute_overlap_lengths(first, second).clip(0).T
    return widths * heights


def compute_box_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the intersection over union of each pair of rows of two (n, 4) arrays."""
    intersection = compute_intersection_areas(first, second)
    return intersection / (compute_box_areas(first) + compute_box_areas(second) - intersection)


def compute_box_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the shortest distance between each pair of rows of two (n, 4) arrays."""
    return np.hypot(*_compute_overlap_lengths(first, second).clip(None, 0).T)


def compute_hilbert_keys(lonlat_bounds: np.ndarray) -> np.ndarray:
    """Compute sort keys that keep nearby boxes mostly adjacent.

    GeoPandas' `hilbert_distance` is limited to 16 levels, which over the globe are cells of
    600 m, so it cannot order installations. `benchmarks.fast_paths` compares the two.

    Args:
        lonlat_bounds: (n, 4) boxes in CRS84.

    Returns:
        (n,) int64 positions of the box centers along one global Hilbert curve.
    """
    centers = compute_box_centers(lonlat_bounds)
    x, y = ((centers + 180) / 360 * (2**_HILBERT_LEVELS - 1)).astype(np.int64).T
    keys = np.zeros(len(x), np.int64)
    for bit in reversed(range(_HILBERT_LEVELS)):
        is_east = (x >> bit) & 1
        is_north = (y >> bit) & 1
        keys = keys << 2 | (3 * is_east ^ is_north)
        # Southern quadrants are transposed, and the south-eastern one is also reflected.
        reflection_mask = -(is_east & ~is_north)
        next_x = np.where(is_north, x, y ^ reflection_mask)
        y = np.where(is_north, y, x ^ reflection_mask)
        x = next_x
    return keys
