"""CRS84 points and polygons at the 180° meridian, where longitude is discontinuous."""

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.affinity import translate

from solarscale.geo.overlay import clip_to_box, get_polygon_parts

_TOLERANCE_DEGREES = 1e-9


def wrap_longitudes(points: ArrayLike) -> np.ndarray:
    """Return a copy of (..., 2) points or offsets with x from -180 to 180."""
    wrapped = np.array(points, float)
    wrapped[..., 0] -= 360 * np.round(wrapped[..., 0] / 360)
    return wrapped


def unwrap_geometries(geometries: np.ndarray) -> np.ndarray:
    """Make small geometries continuous across the meridian.

    Args:
        geometries: (n,) geometries that each span under 180° on the ground.

    Returns:
        A new array. A geometry that crosses the meridian has its center from -180 to 180, and
        extends past one of those limits.
    """
    geometries = geometries.copy()
    west, _, east, _ = shapely.bounds(geometries).T
    for index in np.flatnonzero((east > west + 180) & np.isfinite(east)):
        points = shapely.get_coordinates(geometries[index])
        points[points[:, 0] < 0, 0] += 360
        if points[:, 0].min() + points[:, 0].max() > 360:
            points[:, 0] -= 360
        geometries[index] = shapely.set_coordinates(geometries[index], points)
    return geometries


def split_at_antimeridian(geometries: np.ndarray, *, min_jump: float = 180) -> np.ndarray:
    """Cut polygons at the meridian, as RFC 7946 recommends.

    Args:
        geometries: (n,) geometries with finite coordinates. Longitudes may exceed ±180.
        min_jump: An edge whose longitudes differ by more than this crosses the meridian, unless
            it runs from one limit to the other, as in a box around the globe.

    Returns:
        A new array with longitudes from -180 to 180. Other geometries are unchanged.
    """
    geometries = geometries.copy()
    west, _, east, _ = shapely.bounds(geometries).T
    exceeds_limits = np.maximum(-west, east) > 180 + _TOLERANCE_DEGREES
    for index in np.flatnonzero(exceeds_limits | (east - west > min_jump)):
        parts = shapely.get_parts(shapely.get_parts(geometries[index]))
        rings = map(shapely.get_coordinates, shapely.get_rings(parts))
        if exceeds_limits[index] or any(_count_turns(ring, min_jump).any() for ring in rings):
            polygons = parts[shapely.get_type_id(parts) == shapely.GeometryType.POLYGON]
            cut_parts = [_split_polygon(polygon, min_jump) for polygon in polygons]
            geometries[index] = shapely.union_all(cut_parts)
    return geometries


def separate_hemispheres(polygons: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Replace each polygon that extends past ±180 by one for each side of the meridian.

    Args:
        polygons: (n,) results of `unwrap_geometries`.

    Returns:
        (m,) polygons, the index of the original of each, and its fraction of the original's area.
    """
    is_crossing = (np.abs(shapely.bounds(polygons)[:, ::2]) > 180).any(axis=1)
    indices = np.repeat(np.arange(len(polygons)), 1 + is_crossing)
    cut_parts = polygons[indices]
    cut_parts[is_crossing[indices]] = [
        clip_to_box(polygon, hemisphere)
        for polygon in split_at_antimeridian(polygons[is_crossing])
        for hemisphere in ((0, -90, 181, 90), (-181, -90, 0, 90))
    ]
    fractions = shapely.area(cut_parts) / shapely.area(polygons)[indices]
    return cut_parts[fractions > 0], indices[fractions > 0], fractions[fractions > 0]


def _count_turns(ring: np.ndarray, min_jump: float) -> np.ndarray:
    """Return for each vertex the multiple of 360° that makes the (n, 2) `ring` continuous."""
    steps = np.diff(ring[:, 0])
    is_jump = np.abs(steps) > min_jump
    is_full_circle = np.abs(steps) > 360 - _TOLERANCE_DEGREES
    if not (is_jump & ~is_full_circle).any():
        is_jump[:] = False
    return np.concatenate([[0], np.cumsum(-np.sign(steps) * is_jump)])


def _split_polygon(polygon: shapely.Geometry, min_jump: float) -> shapely.Geometry:
    rings = map(shapely.get_coordinates, shapely.get_rings(polygon))
    areas = [_split_ring(ring, min_jump) for ring in rings]
    if not areas:
        return polygon
    return areas[0] - shapely.union_all(areas[1:])


def _split_ring(ring: np.ndarray, min_jump: float) -> shapely.Geometry:
    turns = _count_turns(ring, min_jump)
    ring[:, 0] += 360 * turns
    if turns[-1]:  # The ring encloses a pole.
        pole_latitude = np.copysign(90, ring[:, 1].mean())
        ring = np.vstack([ring, (ring[-1, 0], pole_latitude), (ring[0, 0], pole_latitude)])
    area = shapely.make_valid(shapely.Polygon(ring), method="structure")
    first_turn, last_turn = (round(x / 360) for x in (ring[:, 0].min(), ring[:, 0].max()))
    cut_parts = [
        clip_to_box(translate(area, -360 * turn), (-180, -90, 180, 90))
        for turn in range(first_turn, last_turn + 1)
    ]
    return shapely.union_all(np.concatenate([get_polygon_parts(piece) for piece in cut_parts]))
