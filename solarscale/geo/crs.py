"""Transforms between coordinate reference systems, and geodesic lengths and areas.

Arrays of points have x and y along their last axis. Geographic x is longitude.
"""

from functools import lru_cache, partial

import numpy as np
import shapely
from affine import Affine
from numpy.typing import ArrayLike
from pyproj import CRS, Geod, Transformer
from pyproj.exceptions import CRSError

from solarscale.geo.antimeridian import wrap_longitudes

LONLAT = "OGC:CRS84"
_WGS84 = Geod(ellps="WGS84")


@lru_cache(maxsize=256)
def _get_transformer(source_crs: str, target_crs: str) -> Transformer:
    return Transformer.from_crs(source_crs, target_crs, always_xy=True)


def reproject_points(points: ArrayLike, source_crs: str, target_crs: str) -> np.ndarray:
    """Transform points between two coordinate systems.

    Args:
        points: (..., 2) coordinates in `source_crs`.
        source_crs: Any definition that pyproj accepts.
        target_crs: Any definition that pyproj accepts.

    Returns:
        (..., 2) float64 coordinates in `target_crs`; infinite where the transform is undefined.
    """
    points = np.asarray(points, float)
    if source_crs == target_crs:
        return points
    x, y = points.reshape(-1, 2).T.copy()
    transform = _get_transformer(source_crs, target_crs).transform
    coordinates = transform(x[0], y[0]) if len(x) == 1 else transform(x, y)
    return np.stack(coordinates, axis=-1).reshape(points.shape)


def unwrap_points(points: np.ndarray, crs: str, reference_x: float) -> np.ndarray:
    """Make points continuous across the 180° meridian in a geographic or cylindrical CRS.

    Args:
        points: (..., 2) coordinates in `crs`.
        crs: Any definition that pyproj accepts.
        reference_x: The x of a location near the points, such as a raster's corner.

    Returns:
        The points, moved by whole circumferences to the side of `reference_x`.
    """
    period = _get_x_period(crs)
    if not period:
        return points
    turns = np.nan_to_num(np.round((points[..., :1] - reference_x) / period), posinf=0, neginf=0)
    return points - turns * (period, 0)


@lru_cache(maxsize=256)
def _get_x_period(crs: str) -> float:
    """Return the jump in x at the 180° meridian, or 0 unless it is the same at all latitudes."""
    edges = [[(-180, latitude), (180, latitude)] for latitude in (0, 45)]
    with np.errstate(invalid="ignore"):
        jumps = np.diff(reproject_points(edges, LONLAT, crs)[..., 0]).ravel()
    is_periodic = np.isfinite(jumps).all() and jumps[0] > 1 and np.isclose(*jumps)
    return float(jumps[0]) if is_periodic else 0


def reproject_geometry[G](
    geometry: G, source_crs: str, target_crs: str, *, max_segment_length: float | None = None
) -> G:
    """Transform the vertices of a geometry, or of an array of geometries.

    Args:
        geometry: Geometry in `source_crs`.
        source_crs: Any definition that pyproj accepts.
        target_crs: Any definition that pyproj accepts.
        max_segment_length: If set, edges are first split to this length in `source_crs` units,
            because a straight edge is a curve in another CRS.

    Returns:
        The geometry in `target_crs`. It is not checked for validity.
    """
    if max_segment_length is not None:
        geometry = shapely.segmentize(geometry, max_segment_length)
    return shapely.transform(
        geometry, partial(reproject_points, source_crs=source_crs, target_crs=target_crs)
    )


def georeference_geometry[G](
    geometry: G,
    transform: Affine,
    source_crs: str,
    target_crs: str = LONLAT,
    *,
    max_segment_px: float | None = None,
) -> G:
    """Transform a geometry, or an array of geometries, from a raster's pixels to a CRS.

    Args:
        geometry: Geometry in (column, row) coordinates.
        transform: The raster's transform from pixels to `source_crs`.
        source_crs: The raster's CRS.
        target_crs: The CRS of the result.
        max_segment_px: If set, edges are first split to this length.

    Returns:
        The geometry in `target_crs`.
    """
    if max_segment_px is not None:
        geometry = shapely.segmentize(geometry, max_segment_px)
    georeferenced = shapely.transform(geometry, partial(apply_affine, transform))
    return reproject_geometry(georeferenced, source_crs, target_crs)


def get_affine_coefficients(transform: Affine) -> tuple[float, ...]:
    """Return `transform[:6]` without slicing, which is measurably slow in a large catalog."""
    return transform.a, transform.b, transform.c, transform.d, transform.e, transform.f


def apply_affine(transform: Affine, points: ArrayLike) -> np.ndarray:
    """Return the (..., 2) `points` multiplied by `transform`, as float64."""
    x, y = np.moveaxis(np.asarray(points, float), -1, 0)
    a, b, c, d, e, f = get_affine_coefficients(transform)
    return np.stack([a * x + b * y + c, d * x + e * y + f], axis=-1)


@lru_cache(maxsize=256)
def is_metric_crs(crs: str) -> bool:
    """Return whether `crs` is a valid definition of a projected CRS whose unit is the meter."""
    try:
        parsed_crs = CRS(crs)
    except CRSError:
        return False
    return parsed_crs.is_projected and parsed_crs.axis_info[0].unit_conversion_factor == 1


def get_utm_strip(longitude: ArrayLike) -> np.ndarray:
    """Return the index of the 6° strip of each longitude: 0 at 180° W, and not wrapped at 60."""
    return (np.add(longitude, 180) // 6).astype(int)


def get_utm_crs(strip: int, *, is_northern: bool = True) -> str:
    """Return the EPSG code of the WGS 84 UTM zone of a strip from `get_utm_strip`."""
    first_code = 32601 if is_northern else 32701
    return f"EPSG:{first_code + strip % 60}"


def compute_meters_per_degree(latitude: ArrayLike) -> np.ndarray:
    """Return (..., 2) lengths of a degree eastward and northward on the WGS 84 ellipsoid."""
    phi = np.radians(latitude)
    w_squared = 1 - _WGS84.es * np.sin(phi) ** 2
    parallel_radius = _WGS84.a / np.sqrt(w_squared) * np.cos(phi)
    meridian_radius = _WGS84.a * (1 - _WGS84.es) / w_squared**1.5
    return np.radians(np.stack([parallel_radius, meridian_radius], axis=-1))


def convert_steps_to_meters(crs: str, points: ArrayLike, steps: ArrayLike) -> np.ndarray:
    """Measure short displacements on the ellipsoid.

    Args:
        crs: The CRS of `points` and `steps`.
        points: (..., 2) start points.
        steps: Displacements that broadcast against `points`.

    Returns:
        (..., 2) meters east and north; not finite outside the domain of `crs`.
    """
    start = reproject_points(points, crs, LONLAT)
    end = reproject_points(np.add(points, steps), crs, LONLAT)
    with np.errstate(invalid="ignore"):
        return wrap_longitudes(end - start) * compute_meters_per_degree(start[..., 1])


def compute_geodesic_pixel_area(
    crs: str, points: ArrayLike, column_step: ArrayLike, row_step: ArrayLike
) -> np.ndarray:
    """Measure the area of pixels on the ellipsoid.

    Args:
        crs: The CRS of the other arguments.
        points: (..., 2) pixel locations.
        column_step: The displacement from one column to the next.
        row_step: The displacement from one row to the next.

    Returns:
        The area of each pixel in m².
    """
    u = convert_steps_to_meters(crs, points, column_step)
    v = convert_steps_to_meters(crs, points, row_step)
    return np.abs(u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0])
