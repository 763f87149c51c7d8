"""Tilt and azimuth from the heights of a surface model inside each outline."""

import numpy as np
import shapely

from solarscale.analysis.capacity.planes import fit_planes
from solarscale.analysis.capacity.rasters import IndexedRaster, RasterSet
from solarscale.geo.boxes import compute_box_centers
from solarscale.geo.crs import compute_meters_per_degree

_BATCH_SIZE = 256
_TARGET_SAMPLE_COUNT = 256
"""Pixels are skipped evenly in an outline that has more than four times as many."""
_MAX_CANDIDATE_COUNT = 4096
_MIN_INTERIOR_PIXELS = 10
"""A smaller outline also uses the pixels within half a pixel of it."""
_HEIGHT_RANGE_M = (-500, 8900)
"""Other values are undeclared nodata, such as -9999."""
_MIN_FACING_GRADIENT = np.tan(np.radians(2))


def measure_orientations(dsm: RasterSet, outlines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Measure the dominant plane under each outline.

    Args:
        dsm: The surface model.
        outlines: (n,) polygons in longitude and latitude, in spatial order.

    Returns:
        (n,) tilts and (n,) azimuths clockwise from true north, in degrees. Both are NaN without a
        reliable plane, and the azimuth of a level plane is NaN.
    """
    tilts, azimuths = np.full((2, len(outlines)), np.nan)
    for start in range(0, len(outlines), _BATCH_SIZE):
        batch = slice(start, start + _BATCH_SIZE)
        points, outline_indices = _sample_heights(dsm, outlines[batch])
        fits = fit_planes(points, outline_indices, len(outlines[batch]))
        east, north = fits.gradients.T
        slopes = np.hypot(east, north)
        is_sloped = slopes > np.maximum(_MIN_FACING_GRADIENT, 2 * fits.gradient_errors)
        tilts[batch] = np.degrees(np.arctan(slopes))
        azimuths[batch] = np.where(is_sloped, np.degrees(np.arctan2(-east, -north)) % 360, np.nan)
    return tilts, azimuths


def _sample_heights(dsm: RasterSet, outlines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (m, 3) meters east, north and up, and the outline that each point belongs to.

    East and north are true directions from the outline's center. That removes the convergence and
    the scale of the raster's grid, and lets an outline span tiles in different CRSs.
    """
    bounds = shapely.bounds(outlines)
    all_points = [np.empty((0, 3))]
    all_indices = [np.empty(0, int)]
    for raster, indices in dsm.iter_rasters(bounds):
        pixel_outlines = shapely.transform(outlines[indices], raster.locate_pixels)
        pixels, local_indices = _select_pixels(pixel_outlines, raster)
        if not len(pixels):
            continue
        heights = dsm.read_pixels(raster, pixels) * raster.meters_per_unit
        origins, to_meters = _compute_local_frames(raster, compute_box_centers(bounds[indices]))
        offsets = pixels + 0.5 - origins[local_indices]
        positions = np.einsum("mij,mj->mi", to_meters[local_indices], offsets)
        is_valid = (heights > _HEIGHT_RANGE_M[0]) & (heights < _HEIGHT_RANGE_M[1])
        all_points.append(np.column_stack([positions, heights])[is_valid])
        all_indices.append(indices[local_indices[is_valid]])
    return np.concatenate(all_points), np.concatenate(all_indices)


def _compute_local_frames(
    raster: IndexedRaster, centers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (n, 2) pixels of `centers`, and (n, 2, 2) matrices from pixels to meters there."""
    degrees_per_meter = 1 / compute_meters_per_degree(centers[:, 1])
    origins = raster.locate_pixels(centers)
    steps = [raster.locate_pixels(centers + degrees_per_meter * axis) for axis in np.eye(2)]
    return origins, np.linalg.inv(np.stack(steps, axis=-1) - origins[..., None])


def _select_pixels(outlines: np.ndarray, raster: IndexedRaster) -> tuple[np.ndarray, np.ndarray]:
    """Return the (m, 2) pixels whose centers are in `outlines`, and the outline of each."""
    areas = shapely.area(outlines)
    is_small = areas < _MIN_INTERIOR_PIXELS
    outlines[is_small] = shapely.buffer(outlines[is_small], 0.5, quad_segs=1)
    bounds = np.nan_to_num(shapely.bounds(outlines))
    size = (raster.width, raster.height)
    corners = np.ceil(bounds[:, :2] - 0.5).clip(0, size).astype(int)
    shapes = np.ceil(bounds[:, 2:] - 0.5).clip(0, size).astype(int) - corners
    excess = np.fmax(areas / _TARGET_SAMPLE_COUNT, shapes.prod(axis=1) / _MAX_CANDIDATE_COUNT)
    strides = np.sqrt(excess).astype(int).clip(1)[:, None]
    grid_shapes = -(-shapes // strides)

    counts = grid_shapes.prod(axis=1)
    indices = np.repeat(np.arange(len(outlines)), counts)
    cell_numbers = np.arange(len(indices)) - (np.cumsum(counts) - counts)[indices]
    rows, columns = np.divmod(cell_numbers, grid_shapes[indices, 0])
    pixels = corners[indices] + np.column_stack([columns, rows]) * strides[indices]
    shapely.prepare(outlines)
    is_inside = shapely.intersects_xy(outlines[indices], pixels + 0.5)
    return pixels[is_inside], indices[is_inside]
