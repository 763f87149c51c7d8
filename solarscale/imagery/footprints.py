"""Footprints and resolutions of georeferenced sources, vectorized over entire catalogs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from solarscale.geo.crs import (
    LONLAT,
    compute_geodesic_pixel_area,
    get_affine_coefficients,
    reproject_points,
)
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.imagery.source import Source

_UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_MAX_SEGMENT_PX = 4096
"""Edges curve in other projections, but by less than a pixel over this length."""
_BATCH_SIZE = 20_000
_ANTIMERIDIAN_TOLERANCE_DEGREES = 1e-5


class _SourceBatch(NamedTuple):
    """Sources in one CRS: their indices, (n, 2, 3) transforms, and (n, 2) widths and heights."""

    crs: str
    indices: list[int]
    transforms: np.ndarray
    sizes: np.ndarray


def compute_footprints(sources: Sequence[Source], crs: str) -> np.ndarray:
    """Return an (n,) array with the outline of each source as a polygon in `crs`."""
    footprints = np.empty(len(sources), object)
    for batch in _batch_by_crs(sources):
        footprints[batch.indices] = _build_polygons(batch, crs)
    return footprints


def compute_source_bounds(sources: Sequence[Source], crs: str) -> np.ndarray:
    """Return an (n, 4) array with the xmin, ymin, xmax and ymax of each source in `crs`."""
    bounds = np.empty((len(sources), 4))
    for batch in _batch_by_crs(sources):
        bounds[batch.indices] = shapely.bounds(_build_polygons(batch, crs))
    return bounds


def compute_grid_windows(sources: Sequence[Source], grid: Grid) -> list[Window]:
    """Return the bounding window of each source in the pixels of `grid`."""
    bounds = compute_source_bounds(sources, grid.crs)
    corners = bounds[:, [0, 3, 2, 1]].reshape(-1, 2, 2)  # Top left and bottom right.
    pixel_bounds = grid.crs_to_pixels(grid.crs, corners).reshape(-1, 4)
    return [Window.from_bounds(*box) for box in pixel_bounds.tolist()]


def compute_source_gsds(sources: Sequence[Source]) -> np.ndarray:
    """Measure the ground sample distance of each source.

    Args:
        sources: Georeferenced sources.

    Returns:
        (n,) side lengths in meters of squares with the geodesic area of each center pixel.
    """
    gsds = np.empty(len(sources))
    for crs, indices, transforms, sizes in _batch_by_crs(sources):
        centers = _apply_transforms(transforms, sizes[:, None] / 2)[:, 0]
        areas = compute_geodesic_pixel_area(crs, centers, transforms[..., 0], transforms[..., 1])
        gsds[indices] = np.sqrt(areas)
    return gsds


def _batch_by_crs(sources: Sequence[Source]) -> Iterator[_SourceBatch]:
    indices_by_crs: dict[str, list[int]] = defaultdict(list)
    for index, source in enumerate(sources):
        assert source.crs
        indices_by_crs[source.crs].append(index)
    for crs, crs_indices in indices_by_crs.items():
        for start in range(0, len(crs_indices), _BATCH_SIZE):
            indices = crs_indices[start : start + _BATCH_SIZE]
            batch = [sources[index] for index in indices]
            transforms = np.array(
                [get_affine_coefficients(source.transform) for source in batch if source.transform]
            )
            sizes = np.array([(source.width, source.height) for source in batch])
            yield _SourceBatch(crs, indices, transforms.reshape(-1, 2, 3), sizes)


def _apply_transforms(transforms: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Apply (n, 2, 3) transforms to (n, k, 2) points."""
    return np.einsum("nij,nkj->nki", transforms[..., :2], pixels) + transforms[:, None, :, 2]


def _build_polygons(batch: _SourceBatch, crs: str) -> np.ndarray:
    corners = _apply_transforms(batch.transforms, _UNIT_SQUARE * batch.sizes[:, None])
    polygons = shapely.polygons(corners)
    if batch.crs == crs:
        return polygons
    max_segment_length = np.abs(batch.transforms[..., :2]).max(axis=(1, 2)) * _MAX_SEGMENT_PX
    polygons = shapely.segmentize(polygons, max_segment_length)
    points, polygon_indices = shapely.get_coordinates(polygons, return_index=True)
    points = reproject_points(points, batch.crs, crs)
    if crs == LONLAT:
        _snap_to_antimeridian(points[:, 0], polygon_indices, corners, batch.crs)
    # NaN never equals itself, so a ring with a point outside the projection would not close.
    return shapely.set_coordinates(polygons, np.nan_to_num(points, nan=np.inf, posinf=np.inf))


def _snap_to_antimeridian(
    longitudes: np.ndarray, polygon_indices: np.ndarray, corners: np.ndarray, crs: str
) -> None:
    """Keep an edge at 180° on its polygon's side, although rounding may have moved it across."""
    is_on_edge = np.abs(np.abs(longitudes) - 180) < _ANTIMERIDIAN_TOLERANCE_DEGREES
    if is_on_edge.any():
        centers = reproject_points(corners.mean(axis=1), crs, LONLAT)[polygon_indices, 0]
        is_snapped = is_on_edge & (np.abs(centers) > 90)  # A global file has both edges.
        longitudes[is_snapped] = np.copysign(180, centers[is_snapped])
