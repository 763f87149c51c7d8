"""Replacing traced outlines with rectangles and right-angled shapes of the same area."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import shapely

from solarscale.analysis.capacity.rings import (
    BATCH_SIZE,
    AlignedRings,
    align_rings,
    integrate_along_rings,
)
from solarscale.geo.boxes import compute_geometry_centers
from solarscale.geo.crs import compute_meters_per_degree

_MIN_IOU = 0.8
"""The simplest shape that reaches this estimated IoU with a part replaces it."""
_MIN_IOU_LAST_SHAPE = 0.75
_MAX_UNCHANGED_COORDINATES = 7
_MAX_HOLE_FRACTION = 0.05
_MIN_PART_M2 = 1.0
_MIN_PART_FRACTION = 0.05
"""A part is dropped if it is under both minimums."""
_SLICE_COUNT = 16
_MIN_STEP_FRACTION = 0.12
"""A step in a side is leveled if it is a smaller fraction of the shape's width."""
_TOLERANCE_FRACTION = 0.08
_TOLERANCE_RANGE_M = (0.25, 1.0)
_MAX_SCALING_SHIFT_DEGREES = 3e-6
"""About 0.3 m."""


class _Bands(NamedTuple):
    """n shapes, each a row of k adjacent boxes along x.

    Attributes:
        edges: (n, k + 1) x coordinates.
        lows: (n, k) lower y coordinates.
        highs: (n, k) upper y coordinates.
    """

    edges: np.ndarray
    lows: np.ndarray
    highs: np.ndarray

    def compute_areas(self) -> np.ndarray:
        return np.vecdot(np.diff(self.edges), self.highs - self.lows)


def regularize_outlines(outlines: np.ndarray, areas_m2: np.ndarray | None = None) -> np.ndarray:
    """Simplify outlines to few vertices, keeping their area.

    Each part becomes a rectangle along its dominant axis, or else a right-angled shape of up to 12
    corners, or else a Douglas-Peucker simplification.

    Args:
        outlines: (n,) valid polygons or multipolygons in longitude and latitude.
        areas_m2: (n,) positive areas for the results. The default is those of `outlines`.

    Returns:
        (n,) valid polygons, or multipolygons where there are several parts. An outline that has no
        area, or touches the antimeridian, is returned unchanged.
    """
    results = np.array(outlines, object)
    bounds = shapely.bounds(results)
    is_eligible = (shapely.area(results) > 0) & (np.abs(bounds[:, ::2]) < 179.9999).all(axis=1)
    eligible_indices = np.flatnonzero(is_eligible)
    for start in range(0, len(eligible_indices), BATCH_SIZE):
        indices = eligible_indices[start : start + BATCH_SIZE]
        targets_m2 = None if areas_m2 is None else np.asarray(areas_m2)[indices]
        results[indices] = _regularize_batch(results[indices], targets_m2)
    return results


def _regularize_batch(outlines: np.ndarray, targets_m2: np.ndarray | None) -> np.ndarray:
    parts, owners = shapely.get_parts(outlines, return_index=True)
    m2_per_square_degree = compute_meters_per_degree(compute_geometry_centers(outlines)[:, 1]).prod(
        1
    )
    part_areas_m2 = shapely.area(parts) * m2_per_square_degree[owners]
    totals_m2 = np.bincount(owners, part_areas_m2)
    largest_m2 = np.maximum.reduceat(part_areas_m2, np.searchsorted(owners, range(len(outlines))))
    is_significant = (
        part_areas_m2 >= np.minimum(_MIN_PART_M2, _MIN_PART_FRACTION * largest_m2)[owners]
    )
    parts = parts[is_significant]
    owners = owners[is_significant]
    part_areas_m2 = part_areas_m2[is_significant]
    if targets_m2 is None:
        targets_m2 = totals_m2
    area_factors = targets_m2 / np.bincount(owners, part_areas_m2)
    shapes = _regularize_parts(parts, part_areas_m2, area_factors[owners])

    results = np.empty(len(outlines), object)
    results[owners] = shapes
    is_multipart = np.bincount(owners) > 1
    has_siblings = is_multipart[owners]
    if has_siblings.any():
        shapely.multipolygons(shapes[has_siblings], indices=owners[has_siblings], out=results)
        indices = np.flatnonzero(is_multipart)
        indices = indices[~shapely.is_valid(results[indices])]
        merged = shapely.make_valid(results[indices], method="structure", keep_collapsed=False)
        results[indices] = _scale_to_areas(merged, (targets_m2 / m2_per_square_degree)[indices])
    return results


def _regularize_parts(
    parts: np.ndarray, areas_m2: np.ndarray, area_factors: np.ndarray
) -> np.ndarray:
    """Return a polygon for each part, with its area multiplied by `area_factors`."""
    rings = align_rings(parts)
    results = np.empty(len(parts), object)
    is_simple = shapely.get_num_coordinates(parts) <= _MAX_UNCHANGED_COORDINATES
    is_resolved = _is_described_by_ring(rings, areas_m2)
    pending = np.flatnonzero(is_resolved & ~is_simple)
    for band_count, min_iou in ((1, _MIN_IOU), (2, _MIN_IOU), (3, _MIN_IOU_LAST_SHAPE)):
        x = rings.x[pending]
        y = rings.y[pending]
        with np.errstate(divide="ignore", invalid="ignore"):
            if band_count == 1:
                bands = _fit_rectangles(rings.compute_aspect_ratios()[pending], areas_m2[pending])
                ious = _estimate_ious(bands, x, y)
                rotations = np.ones(len(pending))
            else:
                bands, ious, rotations = _fit_bands_on_best_axis(x, y, band_count)
        is_accepted = ious >= min_iou
        indices = pending[is_accepted]
        pending = pending[~is_accepted]
        bands = _Bands(*(values[is_accepted] for values in bands))
        scales = np.sqrt((areas_m2 * area_factors)[indices] / bands.compute_areas())
        results[indices] = _build_polygons(bands, scales * rotations[is_accepted], rings, indices)

    is_irregular = shapely.is_missing(results)
    tolerances_m = np.clip(_TOLERANCE_FRACTION * np.sqrt(areas_m2), *_TOLERANCE_RANGE_M)
    tolerances = np.where(is_simple, 0, tolerances_m / rings.meters_per_degree[:, 1])
    irregular_parts = parts[is_irregular]
    simplified = shapely.simplify(irregular_parts, tolerances[is_irregular])
    target_areas = shapely.area(irregular_parts) * area_factors[is_irregular]
    # A row that is narrower than the tolerance can lose much of its area.
    is_distorted = np.abs(shapely.area(simplified) / shapely.area(irregular_parts) - 1) > 0.1
    simplified[is_distorted] = shapely.simplify(
        irregular_parts[is_distorted], tolerances[is_irregular][is_distorted] / 4
    )
    scaled = _scale_to_areas(simplified, target_areas)
    results[is_irregular] = np.where(shapely.is_valid(scaled), scaled, irregular_parts)
    return results


def _is_described_by_ring(rings: AlignedRings, areas_m2: np.ndarray) -> np.ndarray:
    """Exclude the parts with large holes, and those too intricate for their resampled ring."""
    ring_areas = integrate_along_rings(rings.x, rings.y)
    x_steps = np.diff(rings.x)
    y_steps = np.diff(rings.y)
    ring_perimeters = np.sqrt(x_steps * x_steps + y_steps * y_steps).sum(axis=1)
    return (
        (ring_areas <= (1 + _MAX_HOLE_FRACTION) * areas_m2)
        & (ring_areas >= 0.85 * areas_m2)
        & (ring_perimeters >= 0.55 * rings.perimeters_m)
    )


def _fit_rectangles(aspect_ratios: np.ndarray, areas_m2: np.ndarray) -> _Bands:
    half_lengths = np.sqrt(areas_m2 * aspect_ratios)[:, None] / 2
    half_widths = np.sqrt(areas_m2 / aspect_ratios)[:, None] / 2
    return _Bands(half_lengths * (-1, 1), -half_widths, half_widths)


def _fit_bands_on_best_axis(
    x: np.ndarray, y: np.ndarray, band_count: int
) -> tuple[_Bands, np.ndarray, np.ndarray]:
    """Return the better fit along x or y, its IoU, and the rotation into the rings' frames."""
    count = len(x)
    both_x = np.vstack([x, y])
    both_y = np.vstack([y, -x])
    bands = _fit_bands(both_x, both_y, band_count)
    ious = np.nan_to_num(_estimate_ious(bands, both_x, both_y))
    is_rotated = ious[count:] > ious[:count]
    best = np.arange(count) + count * is_rotated
    return _Bands(*(values[best] for values in bands)), ious[best], np.where(is_rotated, 1j, 1)


def _fit_bands(x: np.ndarray, y: np.ndarray, band_count: int) -> _Bands:
    """Cut each ring along x where piecewise constant sides have the least squared error."""
    fractions = np.linspace(0, 1, _SLICE_COUNT + 1, dtype=np.float32)
    cuts = x.min(axis=1, keepdims=True) + np.ptp(x, axis=1, keepdims=True) * fractions
    # By Green's theorem, these are the area and the first moment left of each cut.
    clamped_steps = np.diff(np.minimum(x[:, None], cuts[..., None]))
    midpoints = (y[:, 1:] + y[:, :-1]) / 2
    integrals = clamped_steps @ np.stack([-midpoints, -midpoints * midpoints / 2], axis=-1)
    cumulative_areas, cumulative_moments = np.moveaxis(integrals, -1, 0)

    inner_cuts = combinations(range(1, _SLICE_COUNT), band_count - 1)
    candidates = np.array([(0, *indices, _SLICE_COUNT) for indices in inner_cuts]).T
    lengths, areas, moments = (
        np.diff(values[:, candidates], axis=1)
        for values in (cuts, cumulative_areas, cumulative_moments)
    )
    half_widths = areas / lengths / 2
    centers = moments / areas
    scores = (lengths * (half_widths**2 + centers**2)).sum(axis=1)
    rows = np.arange(len(x))
    best = np.nan_to_num(scores, posinf=0).argmax(axis=1)
    edges = np.take_along_axis(cuts, candidates.T[best], axis=1).astype(float)
    half_widths = half_widths[rows, :, best]
    centers = centers[rows, :, best].astype(float)
    min_steps = _MIN_STEP_FRACTION * 2 * half_widths.max(axis=1)
    lows = _level_steps(centers - half_widths, np.diff(edges), min_steps)
    highs = _level_steps(centers + half_widths, np.diff(edges), min_steps)
    return _Bands(edges, lows, highs)


def _level_steps(levels: np.ndarray, lengths: np.ndarray, min_steps: np.ndarray) -> np.ndarray:
    """Replace each run of (n, k) nearly equal levels with its mean, which keeps the area."""
    is_step = np.abs(np.diff(levels)) >= min_steps[:, None]
    run_numbers = np.cumulative_sum(is_step, axis=1, include_initial=True)
    weights = (run_numbers[:, :, None] == run_numbers[:, None]) * lengths[:, None]
    return (weights * levels[:, None]).sum(axis=-1) / weights.sum(axis=-1)


def _estimate_ious(bands: _Bands, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the IoU of shapes and rings, or 0 for a shape that is not one valid polygon."""
    edges, lows, highs = (values[..., None].astype(np.float32) for values in bands)
    # A ring that is clamped to a box encloses its intersection with the box.
    clamped_x = np.minimum(np.maximum(x[:, None], edges[:, :-1]), edges[:, 1:])
    clamped_y = np.minimum(np.maximum(y[:, None], lows), highs)
    intersections = integrate_along_rings(clamped_x, clamped_y).sum(axis=1)
    unions = integrate_along_rings(x, y) + bands.compute_areas() - intersections
    contacts = np.minimum(highs[:, 1:], highs[:, :-1]) - np.maximum(lows[:, 1:], lows[:, :-1])
    is_valid = (contacts > 0.01).all(axis=(1, 2)) & (highs > lows).all(axis=(1, 2))
    return np.where(is_valid, intersections / unions, 0)


def _build_polygons(
    bands: _Bands, factors: np.ndarray, rings: AlignedRings, ring_indices: np.ndarray
) -> np.ndarray:
    """Trace the shapes, multiplied by complex `factors`, in longitude and latitude."""
    x = np.repeat(bands.edges, 2, axis=1)[:, 1:-1]
    lower_side = x + 1j * np.repeat(bands.lows, 2, axis=1)
    upper_side = x + 1j * np.repeat(bands.highs, 2, axis=1)
    points = np.hstack([lower_side, upper_side[:, ::-1]])
    # A leveled step is a pair of equal points on a straight side.
    is_corner = (points != np.roll(points, 1, axis=1)) & (points != np.roll(points, -1, axis=1))
    shape_indices = np.nonzero(is_corner)[0]
    corners = points[is_corner] * factors[shape_indices]
    lonlat = rings.to_lonlat(corners, ring_indices[shape_indices])
    return shapely.polygons(shapely.linearrings(lonlat, indices=shape_indices))


def _scale_to_areas(shapes: np.ndarray, target_areas: np.ndarray) -> np.ndarray:
    """Scale each shape about the center of its bounds to an area in square degrees."""
    # Scaling would displace the rows of a large plant, so its edges are first offset instead.
    bounds = shapely.bounds(shapes)
    radii = (bounds[:, 2:] - bounds[:, :2]).max(axis=1) / 2
    areas = shapely.area(shapes)
    shifts = radii * np.abs(np.sqrt(target_areas / areas) - 1)
    is_large = shifts > _MAX_SCALING_SHIFT_DEGREES
    large_shapes = shapes[is_large]
    distances = (target_areas - areas)[is_large] / shapely.length(large_shapes)
    offset_shapes = shapely.buffer(large_shapes, distances, join_style="mitre")
    has_same_parts = shapely.get_num_geometries(offset_shapes) == shapely.get_num_geometries(
        large_shapes
    )
    shapes = shapes.copy()
    shapes[is_large] = np.where(
        has_same_parts & ~shapely.is_empty(offset_shapes), offset_shapes, large_shapes
    )

    counts = shapely.get_num_coordinates(shapes)
    centers = np.repeat(compute_geometry_centers(shapes), counts, axis=0)
    scales = np.repeat(np.sqrt(target_areas / shapely.area(shapes)), counts)[:, None]
    return shapely.transform(shapes, lambda points: centers + (points - centers) * scales)
