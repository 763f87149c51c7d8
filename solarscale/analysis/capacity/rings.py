"""The exterior rings of polygons as one dense array, in the frame of each ring's dominant axis.

Points are complex numbers: east + i north, in meters. All rings are resampled to the same number
of points, so that NumPy processes thousands of them per call.
"""

from typing import NamedTuple

import numpy as np
import shapely

from solarscale.geo.crs import compute_meters_per_degree

BATCH_SIZE = 1024
"""The number of rings whose arrays fit in a CPU's cache."""
_POINT_COUNT = 48
_MIN_ELONGATION = 1.25


class AlignedRings(NamedTuple):
    """n counterclockwise rings, centered on their centroids and rotated to their dominant axes.

    Attributes:
        x: (n, k) coordinates along the axis. The last point repeats the first.
        y: (n, k) coordinates across the axis.
        axes: (n,) unit vectors of the x direction.
        centers: (n, 2) longitudes and latitudes of the centroids.
        meters_per_degree: (n, 2) the scale of each local frame.
        perimeters_m: (n,) the lengths of the rings before resampling.
    """

    x: np.ndarray
    y: np.ndarray
    axes: np.ndarray
    centers: np.ndarray
    meters_per_degree: np.ndarray
    perimeters_m: np.ndarray

    def compute_aspect_ratios(self) -> np.ndarray:
        """Return the length along x over that along y of rectangles with equal second moments."""
        x_moments = integrate_along_rings(self.x * self.x * self.x, self.y)
        y_moments = -integrate_along_rings(self.y * self.y * self.y, self.x)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.sqrt(x_moments / y_moments)

    def to_lonlat(self, points: np.ndarray, ring_indices: np.ndarray) -> np.ndarray:
        """Convert (m,) complex points in the frames of `ring_indices` to (m, 2) degrees."""
        offsets_m = (points * self.axes[ring_indices]).view(float).reshape(-1, 2)
        return self.centers[ring_indices] + offsets_m / self.meters_per_degree[ring_indices]


def integrate_along_rings(values: np.ndarray, coordinates: np.ndarray) -> np.ndarray:
    """Integrate `values` over `coordinates` along the last axis. x over y gives a ring's area."""
    return np.vecdot(values[..., 1:] + values[..., :-1], np.diff(coordinates)) / 2


def align_rings(polygons: np.ndarray) -> AlignedRings:
    """Resample and align the exteriors of (n,) nonempty polygons in longitude and latitude."""
    exteriors = polygons.copy()
    has_holes = shapely.get_num_interior_rings(polygons) > 0
    exteriors[has_holes] = shapely.get_exterior_ring(polygons[has_holes])
    counts = shapely.get_num_coordinates(exteriors)
    starts = np.cumsum(counts) - counts
    lonlat = shapely.get_coordinates(exteriors)
    origins = lonlat[starts]
    scales = compute_meters_per_degree(origins[:, 1])
    lonlat -= np.repeat(origins, counts, axis=0)
    lonlat *= np.repeat(scales, counts, axis=0)
    vertices = lonlat.view(complex).ravel()

    # Every ring starts and ends at 0, so one cumulative distance serves them all.
    distances = np.cumulative_sum(np.abs(np.diff(vertices)), include_initial=True)
    perimeters = distances[starts + counts - 1] - distances[starts]
    positions = distances[starts, None] + perimeters[:, None] * np.linspace(0, 1, _POINT_COUNT + 1)
    points = np.interp(positions, distances, vertices).astype(np.complex64)

    crosses = (points[:, :-1].conj() * points[:, 1:]).imag
    double_areas = crosses.sum(axis=1)
    moments = ((points[:, :-1] + points[:, 1:]) * crosses).sum(axis=1)
    centroids = np.divide(
        moments, 3 * double_areas, out=np.zeros_like(moments), where=double_areas != 0
    )
    points -= centroids[:, None]
    points[double_areas < 0] = points[double_areas < 0, ::-1]
    axes = _find_dominant_axes(points)
    points *= axes.conj().astype(np.complex64)[:, None]
    centers = origins + np.column_stack([centroids.real, centroids.imag]) / scales
    return AlignedRings(points.real.copy(), points.imag.copy(), axes, centers, scales, perimeters)


def _find_dominant_axes(points: np.ndarray) -> np.ndarray:
    """Average the directions of chords modulo 90°. Chords, unlike edges, ignore pixel steps."""
    chords = np.roll(points[:, :-1], -2, axis=1) - points[:, :-1]
    squares = chords * chords
    squared_lengths = np.abs(squares) + np.float32(1e-12)
    squares *= 1 / squared_lengths
    directions = squares * squares
    mean_directions = np.exp(1j * np.angle((directions * squared_lengths).sum(axis=1)))
    # A second pass reduces the weight of the chords that cut corners.
    agreements = 1 + (directions * mean_directions.conj().astype(np.complex64)[:, None]).real
    angles = np.angle((directions * (squared_lengths * agreements)).sum(axis=1))
    return np.exp(1j * angles.astype(float) / 4)


def estimate_azimuths(outlines: np.ndarray) -> np.ndarray:
    """Estimate which way modules face from the shape of their outline's largest part.

    Rows run along the eaves, so an elongated outline faces across its long axis. Of the remaining
    two directions, or all four of a compact outline, the one nearest the equator is chosen.

    Args:
        outlines: (n,) polygons or multipolygons in longitude and latitude.

    Returns:
        (n,) degrees clockwise from true north; NaN for an empty outline.
    """
    azimuths = np.full(len(outlines), np.nan)
    for start in range(0, len(outlines), BATCH_SIZE):
        parts, part_owners = shapely.get_parts(
            outlines[start : start + BATCH_SIZE], return_index=True
        )
        areas = shapely.area(parts)
        order = np.argsort(-areas, stable=True)[: np.count_nonzero(areas > 0)]
        if not len(order):
            continue
        indices, first_parts = np.unique(part_owners[order], return_index=True)
        rings = align_rings(parts[order[first_parts]])
        ratios = rings.compute_aspect_ratios()
        # The axes are within 45° of east, so their normals are within 45° of north or south.
        facings = np.where(ratios < 1 / _MIN_ELONGATION, rings.axes, 1j * rings.axes)
        is_poleward = (facings.imag > 0) == (rings.centers[:, 1] >= 0)
        facings[is_poleward] *= -1
        azimuths[start + indices] = np.degrees(np.arctan2(facings.real, facings.imag)) % 360
    return azimuths
