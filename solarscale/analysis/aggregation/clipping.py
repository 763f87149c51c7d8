"""Clipping shapes to regions, in time and memory proportional to their number of vertices."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from solarscale.geo.overlay import find_overlaps, find_remainders, keep_polygonal
from solarscale.geo.regions import RegionSubset

_MAX_UNDIVIDED_VERTICES = 10_000


class RegionParts(NamedTuple):
    """The n parts of shapes in each region. They consist of m pieces, usually one each.

    Attributes:
        shape_indices: (n,) the shape of each part.
        region_indices: (n,) the region of each part.
        fractions: (n,) each part's fraction of the area of its shape.
        pieces: (m,) geometries.
        piece_parts: (m,) the part of each piece.
        piece_fractions: (m,) each piece's fraction of the area of its shape.
    """

    shape_indices: np.ndarray
    region_indices: np.ndarray
    fractions: np.ndarray
    pieces: np.ndarray
    piece_parts: np.ndarray
    piece_fractions: np.ndarray

    def average_by_part(self, values: np.ndarray) -> np.ndarray:
        """Return the (n,) means of the pieces' (m,) `values`, weighted by area."""
        return np.bincount(self.piece_parts, values * self.piece_fractions) / self.fractions

    def mark_largest(self) -> np.ndarray:
        """Return an (n,) mask of one part of each shape: the one with the largest fraction."""
        order = np.argsort(-self.fractions, stable=True)
        _, first_parts = np.unique(self.shape_indices[order], return_index=True)
        is_largest = np.zeros(len(self.shape_indices), bool)
        is_largest[order[first_parts]] = True
        return is_largest


def clip_to_regions(shapes: np.ndarray, regions: RegionSubset) -> RegionParts:
    """Divide (n,) `shapes` among `regions` and the area outside them."""
    components, component_shapes, component_fractions = _divide_complex_shapes(shapes)
    polygons = regions.load_polygons()
    inside = find_overlaps(components, polygons)
    outside = find_remainders(components, inside, polygons)
    component_indices, polygon_indices, pieces, fractions = map(
        np.concatenate, zip(inside, outside, strict=True)
    )
    piece_fractions = fractions * component_fractions[component_indices]
    piece_keys = component_shapes[component_indices] * (len(polygons) + 1) + polygon_indices
    part_keys, piece_parts = np.unique(piece_keys, return_inverse=True)
    shape_indices, part_polygons = np.divmod(part_keys, len(polygons) + 1)
    return RegionParts(
        shape_indices=shape_indices,
        region_indices=regions.to_region_indices(part_polygons),
        fractions=np.bincount(piece_parts, piece_fractions),
        pieces=pieces,
        piece_parts=piece_parts,
        piece_fractions=piece_fractions,
    )


def _divide_complex_shapes(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Divide solar parks into their polygons, so that only those on a boundary are clipped.

    Returns:
        The components, the index of the shape of each, and its fraction of that shape's area.
    """
    is_complex = shapely.get_num_coordinates(shapes) > _MAX_UNDIVIDED_VERTICES
    simple_indices = np.flatnonzero(~is_complex)
    polygons, groups = shapely.get_parts(shapes[is_complex], return_index=True)
    is_large = shapely.get_num_coordinates(polygons) > _MAX_UNDIVIDED_VERTICES
    cells = list(map(_divide_polygon, polygons[is_large]))
    cell_groups = np.repeat(groups[is_large], list(map(len, cells)))
    polygons = np.concatenate([polygons[~is_large], *cells])
    groups = np.concatenate([groups[~is_large], cell_groups])
    areas = shapely.area(polygons)
    has_area = areas > 0
    polygon_fractions = areas / np.bincount(groups, areas)[groups]
    return (
        np.concatenate([shapes[simple_indices], polygons[has_area]]),
        np.concatenate([simple_indices, np.flatnonzero(is_complex)[groups[has_area]]]),
        np.concatenate([np.ones(len(simple_indices)), polygon_fractions[has_area]]),
    )


def _divide_polygon(polygon: shapely.Geometry) -> np.ndarray:
    """Cut a polygon with many holes along a grid, giving cells of a bounded average complexity."""
    cell_count = shapely.get_num_coordinates(polygon) / _MAX_UNDIVIDED_VERTICES
    edge_count = math.ceil(math.sqrt(cell_count)) + 1
    xmin, ymin, xmax, ymax = polygon.bounds
    # Unlike `intersection`, this builds no graph of the whole polygon. Its result can be invalid.
    cells = [
        shapely.clip_by_rect(polygon, left, bottom, right, top)
        for left, right in pairwise(np.linspace(xmin, xmax, edge_count))
        for bottom, top in pairwise(np.linspace(ymin, ymax, edge_count))
    ]
    return keep_polygonal(np.array(cells), repair=True)
