"""Polygons as flat arrays of rings, and rounding them to valid polygons on an integer grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import shapely

from solarscale.geo.overlay import keep_polygonal
from solarscale.outputs.exporters.protobuf import compute_offsets

_CLEANING_PASSES = 2


def expand_ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the concatenation of `arange(start, start + size)` for (n,) `starts` and `sizes`."""
    offsets = compute_offsets(sizes)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)


@dataclass(frozen=True)
class Rings:
    """The rings of some features. A feature's rings are consecutive, and holes follow their shell.

    Attributes:
        points: (n, 2) vertices. A ring does not repeat its first one. Shells have a positive
            signed area, and holes a negative one.
        sizes: (r,) the number of vertices of each ring.
        features: (r,) the index of each ring's feature.
        is_shell: (r,) whether each ring is a shell.
    """

    points: np.ndarray
    sizes: np.ndarray
    features: np.ndarray
    is_shell: np.ndarray

    @classmethod
    def from_geometries(cls, geometries: np.ndarray, features: np.ndarray) -> Self:
        """Return the rings of (n,) polygonal `geometries`, which have the indices `features`."""
        polygons, geometry_indices = shapely.get_parts(geometries, return_index=True)
        rings, polygon_indices = shapely.get_rings(polygons, return_index=True)
        is_shell = np.diff(polygon_indices, prepend=-1) > 0
        is_reversed = shapely.is_ccw(rings) != is_shell
        rings[is_reversed] = shapely.reverse(rings[is_reversed])
        sizes = shapely.get_num_coordinates(rings).astype(np.int64)
        points = np.delete(shapely.get_coordinates(rings), sizes.cumsum() - 1, axis=0)
        return cls(points, sizes - 1, features[geometry_indices[polygon_indices]], is_shell)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Combine the rings of distinct features, in ascending order of feature."""
        columns = ((part.points, part.sizes, part.features, part.is_shell) for part in parts)
        rings = cls(*map(np.concatenate, zip(*columns, strict=True)))
        return rings.select(np.argsort(rings.features, stable=True))

    @cached_property
    def offsets(self) -> np.ndarray:
        """The (r + 1,) boundaries of the rings in `points`."""
        return compute_offsets(self.sizes)

    def select(self, selection: np.ndarray) -> Self:
        """Return the rings that an index array or a boolean mask selects."""
        sizes = self.sizes[selection]
        points = self.points.take(expand_ranges(self.offsets[:-1][selection], sizes), axis=0)
        return type(self)(points, sizes, self.features[selection], self.is_shell[selection])

    def copy_features(self, sources: np.ndarray, targets: np.ndarray) -> Self:
        """Return the features `sources`, renumbered as `targets`. `features` must be sorted."""
        starts = self.features.searchsorted(sources)
        counts = self.features.searchsorted(sources, "right") - starts
        return replace(self.select(expand_ranges(starts, counts)), features=targets.repeat(counts))


def round_rings(rings: Rings, get_geometries: Callable[[np.ndarray], np.ndarray]) -> Rings:
    """Round features to valid polygons with integer coordinates. Collapsed rings are dropped.

    Args:
        rings: The features.
        get_geometries: Returns the unrounded geometries of the features with some indices. It is
            called for those that rounding makes invalid, which GEOS then snaps to the grid.

    Returns:
        Rings with int64 points, in ascending order of feature.
    """
    rings = replace(rings, points=np.rint(rings.points).astype(np.int64))
    for _ in range(_CLEANING_PASSES):
        rings = _keep_points(rings, _mark_distinct_points(rings))
        rings = _keep_points(rings, _compute_turns(rings) != 0)
    invalid_features = _find_invalid_features(rings)
    geometries = keep_polygonal(get_geometries(invalid_features), repair=True)
    repaired = Rings.from_geometries(shapely.set_precision(geometries, 1), invalid_features)
    repaired = replace(repaired, points=repaired.points.astype(np.int64))
    return Rings.concatenate([rings.select(~np.isin(rings.features, invalid_features)), repaired])


def _roll_points(rings: Rings, values: np.ndarray) -> np.ndarray:
    """Return, for each vertex, the value of the next vertex of its ring."""
    rolled = np.roll(values, -1, axis=0)
    rolled[rings.offsets[1:] - 1] = values[rings.offsets[:-1]]
    return rolled


def _compute_edges(rings: Rings) -> np.ndarray:
    """Return the (n, 2) vector from each vertex to the next."""
    return _roll_points(rings, rings.points) - rings.points


def _mark_distinct_points(rings: Rings) -> np.ndarray:
    x, y = _compute_edges(rings).T
    return (x | y) != 0


def _compute_turns(rings: Rings) -> np.ndarray:
    """Return the cross product of the edges at each vertex: 0 on a straight line or a spike."""
    outgoing = _compute_edges(rings)
    incoming = np.roll(outgoing, 1, axis=0)
    incoming[rings.offsets[:-1]] = outgoing[rings.offsets[1:] - 1]
    return incoming[:, 0] * outgoing[:, 1] - incoming[:, 1] * outgoing[:, 0]


def _keep_points(rings: Rings, is_kept: np.ndarray) -> Rings:
    """Also drop the rings that are left with fewer than three vertices, and their holes."""
    sizes = np.diff(compute_offsets(is_kept)[rings.offsets])
    has_area = sizes >= 3
    has_area &= has_area[rings.is_shell][rings.is_shell.cumsum() - 1]
    points = rings.points.compress(is_kept & has_area.repeat(rings.sizes), axis=0)
    return Rings(points, sizes[has_area], rings.features[has_area], rings.is_shell[has_area])


def _find_invalid_features(rings: Rings) -> np.ndarray:
    """Return the features that are not valid polygons, or that have an inverted ring."""
    if not len(rings.sizes):
        return rings.features
    starts = rings.offsets[:-1]
    x, y = rings.points.T
    areas = np.add.reduceat(x * _roll_points(rings, y) - y * _roll_points(rings, x), starts)
    is_inverted = (areas > 0) != rings.is_shell

    closed_indices = np.insert(np.arange(len(x)), rings.offsets[1:], starts)
    shell_features = rings.features[rings.is_shell]
    first_shells = np.flatnonzero(np.diff(shell_features, prepend=-1))
    offsets = (
        compute_offsets(rings.sizes + 1),
        np.append(np.flatnonzero(rings.is_shell), len(starts)),
        np.append(first_shells, len(shell_features)),
    )
    points = rings.points.take(closed_indices, axis=0).astype(float)
    geometries = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, points, offsets)
    is_invalid = ~shapely.is_valid(geometries)
    return np.union1d(shell_features[first_shells[is_invalid]], rings.features[is_inverted])
