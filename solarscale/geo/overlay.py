"""Polygon overlay: clipping, grouped unions, and many small shapes over a few large polygons.

Geometries are passed as one-dimensional object arrays, all in one coordinate system.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

_SLIVER_FRACTION = 1e-6
_MAX_UNCROPPED_VERTICES = 500
_CROP_MARGIN = 0.013
"""A fraction of a box's longer side. Vertices with round coordinates do not fall on such edges."""
_POLYGONAL_TYPES = shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON


class Overlaps(NamedTuple):
    """Parallel arrays with one entry per pair of a shape and a polygon that have common area.

    Attributes:
        shape_index: The index of the shape.
        polygon_index: The index of the polygon.
        intersection: The part of the shape inside the polygon.
        fraction: The area of `intersection` divided by that of the shape.
    """

    shape_index: np.ndarray
    polygon_index: np.ndarray
    intersection: np.ndarray
    fraction: np.ndarray


def get_polygon_parts(geometry: shapely.Geometry) -> np.ndarray:
    """Return the polygons of `geometry` that have area, as an array. Collections are flattened."""
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return parts[shapely.area(parts) > 0]


def keep_polygonal(geometries: np.ndarray, *, repair: bool = False) -> np.ndarray:
    """Remove the lines and points that clipping and repairing leave where edges touch.

    Args:
        geometries: Geometries of any type.
        repair: Whether to apply `make_valid` to invalid geometries first.

    Returns:
        A new array of polygons and multipolygons, which may be empty geometries.
    """
    geometries = geometries.copy()
    if repair:
        is_invalid = ~shapely.is_valid(geometries)
        geometries[is_invalid] = shapely.make_valid(geometries[is_invalid])
    for index in np.flatnonzero(~np.isin(shapely.get_type_id(geometries), _POLYGONAL_TYPES)):
        geometries[index] = shapely.MultiPolygon(get_polygon_parts(geometries[index]).tolist())
    return geometries


def clip_to_box(geometry: shapely.Geometry, bounds: Sequence[float]) -> shapely.MultiPolygon:
    """Return the area of `geometry` inside the box (xmin, ymin, xmax, ymax); it may be empty."""
    parts = get_polygon_parts(shapely.intersection(geometry, shapely.box(*bounds)))
    return shapely.multipolygons(parts) if len(parts) else shapely.MultiPolygon()


def crop_to_boxes(polygon: shapely.Geometry, boxes: np.ndarray) -> np.ndarray:
    """Reduce a polygon with many vertices, so that an overlay costs only those that are nearby.

    The boxes are bisected recursively, so the time grows with the logarithm of their number.

    Args:
        polygon: A valid polygonal geometry.
        boxes: (n, 4) boxes with area.

    Returns:
        (n,) valid geometries. Each equals `polygon` within its box, and is arbitrary outside it.
    """
    crops = np.full(len(boxes), polygon)
    if shapely.get_num_coordinates(polygon) <= _MAX_UNCROPPED_VERTICES or not len(boxes):
        return crops
    pending = [(polygon, np.arange(len(boxes)), _CROP_MARGIN)]
    while pending:
        parent, indices, margin = pending.pop()
        corners = boxes[indices].reshape(-1, 2)
        sides = np.ptp(corners, axis=0)
        padding = margin * sides.max()
        # Unlike `intersection`, this builds no graph of the whole polygon.
        crop = shapely.clip_by_rect(parent, *corners.min(0) - padding, *corners.max(0) + padding)
        if len(indices) > 1 and shapely.get_num_coordinates(crop) > _MAX_UNCROPPED_VERTICES:
            order = np.argsort(boxes[indices, sides.argmax()], stable=True)
            # A smaller margin keeps the next cuts off the edges that this one has created.
            pending += [(crop, half, 0.9 * margin) for half in np.array_split(indices[order], 2)]
        elif crop.is_empty:
            crops[indices] = shapely.Polygon()
        elif crop.is_valid:
            crops[indices] = crop
    return crops


def _crop_to_shapes(polygons: np.ndarray, indices: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Return `polygons[indices]`, each cropped to the corresponding one of `shapes`."""
    crops = polygons[indices]
    is_complex = shapely.get_num_coordinates(crops) > _MAX_UNCROPPED_VERTICES
    pairs = np.flatnonzero(is_complex)
    pairs = pairs[np.argsort(indices[pairs], stable=True)]
    complex_indices, starts = np.unique(indices[pairs], return_index=True)
    for index, group in zip(complex_indices, np.split(pairs, starts)[1:], strict=True):
        crops[group] = crop_to_boxes(polygons[index], shapely.bounds(shapes[group]))
    return crops


def union_distinct_groups(
    geometries: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Compute the union of each group that has members.

    Args:
        geometries: (n,) geometries.
        groups: (n,) integer group labels.

    Returns:
        The distinct labels in ascending order, and the union of each. A group's only member is
        returned unchanged.
    """
    order = np.argsort(groups, stable=True)
    labels, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    unions = geometries[order[starts]]
    # Groups of equal size form a matrix, which shapely reduces in one call.
    for size in np.unique(sizes[sizes > 1]).tolist():
        has_size = sizes == size
        member_indices = order[starts[has_size, None] + np.arange(size)]
        unions[has_size] = shapely.union_all(geometries[member_indices], axis=1)
    return labels, unions


def union_by_group(geometries: np.ndarray, groups: np.ndarray, group_count: int) -> np.ndarray:
    """Compute the union of every group.

    Args:
        geometries: (n,) geometries.
        groups: (n,) group indices below `group_count`.
        group_count: The number of groups.

    Returns:
        (group_count,) geometries; an empty polygon for a group without members.
    """
    result = np.full(group_count, shapely.Polygon())
    labels, unions = union_distinct_groups(geometries, groups)
    result[labels] = unions
    return result


def find_overlaps(shapes: np.ndarray, polygons: np.ndarray) -> Overlaps:
    """Intersect many small shapes with polygons, clipping only shapes that cross a boundary.

    Args:
        shapes: Polygonal geometries with area.
        polygons: Polygonal geometries. They are prepared in place, after which threads must not
            share them.

    Returns:
        Every pair that has common area.
    """
    shapely.prepare(polygons)
    polygon_index, shape_index = shapely.STRtree(shapes).query(polygons)
    intersections = shapes[shape_index]
    fractions = np.ones(len(shape_index))

    is_covered = shapely.covers(polygons[polygon_index], shapely.envelope(intersections))
    candidates = np.flatnonzero(~is_covered)
    fractions[candidates] = 0
    intersects = shapely.intersects(polygons[polygon_index[candidates]], intersections[candidates])
    crossing = candidates[intersects]
    shape_areas = shapely.area(intersections[crossing])
    crops = _crop_to_shapes(polygons, polygon_index[crossing], intersections[crossing])
    intersections[crossing] = keep_polygonal(shapely.intersection(intersections[crossing], crops))
    fractions[crossing] = shapely.area(intersections[crossing]) / shape_areas

    has_area = fractions > 0
    return Overlaps(
        shape_index[has_area], polygon_index[has_area], intersections[has_area], fractions[has_area]
    )


def compute_fraction_inside(shapes: np.ndarray, polygons: np.ndarray) -> np.ndarray:
    """Compute how much of each shape lies in the union of `polygons`.

    Args:
        shapes: (n,) polygonal geometries with area.
        polygons: Polygonal geometries, which may overlap each other. They are prepared in place.

    Returns:
        (n,) fractions of the shapes' areas; exactly 1 if only a sliver is outside.
    """
    overlaps = find_overlaps(shapes, polygons)
    fractions = np.zeros(len(shapes))
    np.maximum.at(fractions, overlaps.shape_index, overlaps.fraction)
    overlap_counts = np.bincount(overlaps.shape_index, minlength=len(shapes))
    is_split = (fractions < 1) & (overlap_counts > 1)
    needs_union = is_split[overlaps.shape_index]
    unions = union_by_group(
        overlaps.intersection[needs_union], overlaps.shape_index[needs_union], len(shapes)
    )
    fractions[is_split] = shapely.area(unions[is_split]) / shapely.area(shapes[is_split])
    return np.where(fractions > 1 - _SLIVER_FRACTION, 1, fractions)


def find_remainders(shapes: np.ndarray, overlaps: Overlaps, polygons: np.ndarray) -> Overlaps:
    """Find the parts of shapes that lie outside all polygons.

    Args:
        shapes: Polygonal geometries with area.
        overlaps: The result of `find_overlaps(shapes, polygons)`.
        polygons: Polygonal geometries that do not overlap each other.

    Returns:
        The remainders other than slivers, with `len(polygons)` as their polygon index.
    """
    fractions = 1 - np.bincount(overlaps.shape_index, overlaps.fraction, len(shapes))
    remainders = shapes.copy()
    needs_clipping = fractions[overlaps.shape_index] > _SLIVER_FRACTION
    shape_indices = overlaps.shape_index[needs_clipping]
    crops = _crop_to_shapes(polygons, overlaps.polygon_index[needs_clipping], shapes[shape_indices])
    for shape_index, crop in zip(shape_indices, crops, strict=True):
        remainders[shape_index] = remainders[shape_index].difference(crop)
    indices = np.flatnonzero(fractions > _SLIVER_FRACTION)
    indices = indices[~shapely.is_empty(remainders[indices])]
    return Overlaps(
        indices, np.full(len(indices), len(polygons)), remainders[indices], fractions[indices]
    )


def translate_and_scale(
    shapes: np.ndarray, offsets: np.ndarray, scales: np.ndarray | None = None
) -> np.ndarray:
    """Apply a separate translation, and then a separate scaling about (0, 0), to each shape.

    Args:
        shapes: (n,) geometries.
        offsets: (n, 2) x and y offsets.
        scales: (n, 2) x and y factors, or None to only translate.

    Returns:
        A new array of geometries.
    """
    points, shape_index = shapely.get_coordinates(shapes, return_index=True)
    points += offsets[shape_index]
    if scales is not None:
        points *= scales[shape_index]
    return shapely.set_coordinates(shapes.copy(), points)
