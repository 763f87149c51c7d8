"""Joining components into installations, and dropping small or low-confidence ones.

Joining by distance is equivalent to dilating by half the distance and labeling, but it adds no
area and needs no raster. The same code therefore runs within a block, across blocks and on labels.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from solarscale.models.spec import Postprocess
from solarscale.postprocessing.confidence import meets_min_confidence

MAX_EXACT_VERTICES = 100_000
"""An installation with more vertices, which is a solar park, gets a simplified outline."""

_MAX_SIMPLIFIED_VERTICES = 2_000_000
_TOLERANCES_PX = (1.5, 3, 6)
"""The first removes the steps of pixel edges. The others apply only above the limit on vertices."""
_TOUCHING_PX = 1e-6
_CANDIDATE_DTYPE = np.dtype(
    [("geometry", object), ("label", np.uint8), ("pixels", np.int64), ("index", np.intp)]
)


class Assembly(NamedTuple):
    """The result of `assemble_installations`.

    Attributes:
        installations: COMPONENT_DTYPE records.
        is_kept: For each input component, whether it is part of an installation.
    """

    installations: np.ndarray
    is_kept: np.ndarray


def label_connected_nodes(node_count: int, edges: np.ndarray) -> np.ndarray:
    """Find the connected components of an undirected graph.

    `scipy.sparse.csgraph.connected_components` gives the same groups at a similar speed
    (`benchmarks.fast_paths`), but importing it adds over 0.1 s to every scan and worker.

    Args:
        node_count: The number of nodes.
        edges: (2, n) node indices.

    Returns:
        For each node, the lowest node index in its component.
    """
    roots = np.arange(node_count)
    while (roots[edges[0]] != roots[edges[1]]).any():
        edge_roots = roots[edges]
        np.minimum.at(roots, edge_roots.max(axis=0), edge_roots.min(axis=0))
        while (roots != roots[roots]).any():
            roots = roots[roots]
    return roots


def compute_join_distance_px(settings: Postprocess, gsd: float) -> float:
    """Return the widest gap that is joined, in pixels of `gsd` meters."""
    return max(settings.join_m / gsd - _TOUCHING_PX, _TOUCHING_PX)


def meets_min_area(area_px: np.ndarray, min_area_m2: float, gsd: float) -> np.ndarray:
    """Return whether each area, in pixels of `gsd` meters, is at least `min_area_m2`."""
    return area_px * gsd**2 >= min_area_m2 * (1 - 1e-9)


def group_by_distance(components: np.ndarray, distance_px: float) -> np.ndarray:
    """Group components of one class that a chain of short gaps connects.

    Args:
        components: Records with the fields `geometry`, in pixel coordinates, and `label`.
        distance_px: The widest gap within a group.

    Returns:
        For each component, the index of the first component of its group.
    """
    geometries = components["geometry"]
    labels = components["label"]
    pairs = shapely.STRtree(geometries).query(geometries, "dwithin", distance_px)
    is_same_class = labels[pairs[0]] == labels[pairs[1]]
    return label_connected_nodes(len(components), pairs[:, is_same_class])


def group_components(
    components: np.ndarray,
    settings: Postprocess,
    gsd: float,
    drop_small_groups: Callable[[np.ndarray, np.ndarray], np.ndarray],
    tolerance_px: float = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Decide which components form one object, for masks and for label polygons alike.

    Touching components under `settings.min_piece_m2` are dropped first, so that they cannot
    bridge a gap. The others are grouped within `settings.join_m`.

    Args:
        components: Records with the fields `geometry`, in pixel coordinates, and `label`.
        settings: The thresholds.
        gsd: The pixel size in meters.
        drop_small_groups: Takes the components and their groups of touching components, and
            returns the records of the groups that reach `settings.min_piece_m2`. Mask components
            are measured by a sum of pixels, but polygons may overlap and need a union.
        tolerance_px: A gap that counts as touching, such as the seam between two zones.

    Returns:
        The remaining records, and for each the index of the first record of its group.
    """
    if settings.min_piece_m2:
        touching_groups = group_by_distance(components, max(tolerance_px, _TOUCHING_PX))
        components = drop_small_groups(components, touching_groups)
    distance_px = max(tolerance_px, compute_join_distance_px(settings, gsd))
    return components, group_by_distance(components, distance_px)


def assemble_installations(
    components: np.ndarray, settings: Postprocess, gsd: float, tolerance_px: float = 0
) -> Assembly:
    """Join mask components, and keep the results that reach the minimum area and confidence.

    Args:
        components: COMPONENT_DTYPE records on one grid.
        settings: The thresholds.
        gsd: The pixel size in meters.
        tolerance_px: A gap that counts as touching, for components from different zones.

    Returns:
        The installations, and which components they contain.
    """
    candidates = np.empty(len(components), _CANDIDATE_DTYPE)
    for field in ("geometry", "label", "pixels"):
        candidates[field] = components[field]
    candidates["index"] = np.arange(len(components))
    drop_small_groups = partial(_drop_small_groups, min_area_m2=settings.min_piece_m2, gsd=gsd)
    candidates, groups = group_components(
        candidates, settings, gsd, drop_small_groups, tolerance_px
    )

    group_pixels = _sum_by_group(candidates["pixels"], groups)
    group_scores = _sum_by_group(components["score"][candidates["index"]], groups)
    is_accepted = meets_min_area(group_pixels, settings.min_area_m2, gsd)
    is_accepted &= meets_min_confidence(group_scores, group_pixels, settings, gsd)

    accepted_indices = candidates["index"][is_accepted]
    is_kept = np.zeros(len(components), bool)
    is_kept[accepted_indices] = True
    return Assembly(_merge_groups(components[accepted_indices], groups[is_accepted]), is_kept)


def _sum_by_group(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return, for each value, the sum over its group."""
    return np.bincount(groups, values)[groups]


def _drop_small_groups(
    components: np.ndarray, groups: np.ndarray, *, min_area_m2: float, gsd: float
) -> np.ndarray:
    return components[meets_min_area(_sum_by_group(components["pixels"], groups), min_area_m2, gsd)]


def _merge_groups(components: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return one record per group, with the position and date of its first pixel's component."""
    if not len(components):
        return components
    order = np.lexsort((components["column"], components["row"], groups))
    components = components[order]
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    installations = components[starts]
    for field in ("pixels", "score", "truncated"):
        installations[field] = np.add.reduceat(components[field].astype(np.int64), starts)
    for index in np.flatnonzero(sizes > 1):
        parts = components["geometry"][starts[index] : starts[index] + sizes[index]]
        installations["geometry"][index] = _merge_outlines(parts)
    return installations


def _merge_outlines(parts: np.ndarray) -> shapely.Geometry:
    if shapely.get_num_coordinates(parts).sum() <= MAX_EXACT_VERTICES:
        return shapely.union_all(parts).simplify(0)
    parts = _union_intersecting(parts)
    for tolerance_px in _TOLERANCES_PX:
        simplified_parts = shapely.simplify(parts, tolerance_px)
        if shapely.get_num_coordinates(simplified_parts).sum() <= _MAX_SIMPLIFIED_VERTICES:
            break
    return shapely.multipolygons(shapely.get_parts(_union_intersecting(simplified_parts)))


def _union_intersecting(polygons: np.ndarray) -> np.ndarray:
    """Return disjoint geometries. Unlike one union of all, this does not copy isolated polygons."""
    pairs = shapely.STRtree(polygons).query(polygons)
    pairs = pairs[:, pairs[0] < pairs[1]]
    pairs = pairs[:, shapely.intersects(*polygons[pairs])]
    groups = label_connected_nodes(len(polygons), pairs)
    order = np.argsort(groups, stable=True)
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    unions = polygons[order[starts]]
    for index in np.flatnonzero(sizes > 1):
        members = order[starts[index] : starts[index] + sizes[index]]
        unions[index] = shapely.union_all(polygons[members])
    return unions
