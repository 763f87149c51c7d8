"""Detections and true objects as polygon records: joining, clipping and counting their pixels."""

import numpy as np
import shapely
from numpy.typing import ArrayLike

from solarscale.geo.overlay import keep_polygonal, union_distinct_groups
from solarscale.models.spec import Postprocess
from solarscale.postprocessing.confidence import compute_confidence
from solarscale.postprocessing.joining import group_components, meets_min_area

OBJECT_DTYPE = np.dtype(
    [
        ("geometry", object),
        ("label", np.uint8),
        ("confidence", float),  # For a true object: that of its detection, or -inf.
        ("area_m2", float),
        ("scene", np.int64),
        ("matched", bool),
    ]
)

_BATCH_PERIMETER_PX = 1 << 20


def create_objects(
    geometry: ArrayLike, labels: ArrayLike = 1, confidences: ArrayLike = 1
) -> np.ndarray:
    """Create one `OBJECT_DTYPE` record per polygon. The remaining fields are zero."""
    objects = np.zeros(np.size(geometry), OBJECT_DTYPE)
    objects["geometry"] = geometry
    objects["label"] = labels
    objects["confidence"] = confidences
    return objects


def convert_installations(
    installations: np.ndarray, settings: Postprocess, gsd: float
) -> np.ndarray:
    """Convert `COMPONENT_DTYPE` records to `OBJECT_DTYPE` records in the same coordinates."""
    confidences = compute_confidence(installations, settings.confidence_model, gsd)
    return create_objects(installations["geometry"], installations["label"], confidences)


def join_objects(objects: np.ndarray, settings: Postprocess, gsd: float) -> np.ndarray:
    """Apply a scan's joining and area rules to polygons, which may overlap.

    Args:
        objects: Records in pixel coordinates.
        settings: The join distance and the minimum areas.
        gsd: Pixel size in meters.

    Returns:
        Disjoint records. The confidence of a joined object is its parts' area-weighted mean.
    """

    def drop_small_groups(parts: np.ndarray, touching_groups: np.ndarray) -> np.ndarray:
        return filter_by_area(_merge_groups(parts, touching_groups), settings.min_piece_m2, gsd)

    objects, groups = group_components(objects, settings, gsd, drop_small_groups)
    objects = _resolve_class_overlaps(_merge_groups(objects, groups))
    return filter_by_area(objects, settings.min_area_m2, gsd)


def convert_to_boxes(objects: np.ndarray, settings: Postprocess, gsd: float) -> np.ndarray:
    """Replace objects with their bounding boxes, and join boxes until none is near another.

    Args:
        objects: Records in pixel coordinates.
        settings: The join distance.
        gsd: Pixel size in meters.

    Returns:
        Records whose `geometry` is a box, and whose `area_m2` is the box's.
    """
    while True:
        boxes = _replace_geometry(objects, shapely.envelope(objects["geometry"]))
        objects = _merge_groups(*group_components(boxes, settings, gsd, lambda parts, _: parts))
        if len(objects) == len(boxes):
            boxes["area_m2"] = shapely.area(boxes["geometry"]) * gsd**2
            return boxes


def filter_by_area(objects: np.ndarray, min_area_m2: float, gsd: float) -> np.ndarray:
    """Return the non-empty records of at least `min_area_m2`, given pixels of `gsd` meters."""
    area_px = shapely.area(objects["geometry"])
    return objects[meets_min_area(area_px, min_area_m2, gsd) & (area_px > 0)]


def clip_to_region(objects: np.ndarray, region: np.ndarray) -> np.ndarray:
    """Return the parts of `objects` inside the polygons of `region`, which are prepared."""
    geometry = objects["geometry"].copy()
    region_indices, object_indices = shapely.STRtree(geometry).query(region, "intersects")
    shapely.prepare(region)
    is_kept = np.zeros(len(objects), bool)
    is_kept[object_indices[shapely.covers(region[region_indices], geometry[object_indices])]] = True

    crosses_boundary = ~is_kept[object_indices]
    object_indices = object_indices[crosses_boundary]
    region_indices = region_indices[crosses_boundary]
    intersections = shapely.intersection(geometry[object_indices], region[region_indices])
    clipped_indices, clipped = union_distinct_groups(
        keep_polygonal(intersections, repair=True), object_indices
    )
    geometry[clipped_indices] = clipped
    is_kept[clipped_indices] = shapely.area(clipped) > 0
    return _replace_geometry(objects, geometry)[is_kept]


def subtract_region(objects: np.ndarray, region: np.ndarray) -> np.ndarray:
    """Return the parts of `objects` outside the polygons of `region`."""
    if not len(region):
        return objects
    tree = shapely.STRtree(region)
    object_indices, region_indices = tree.query(objects["geometry"], "intersects")
    return _subtract_pairs(objects, object_indices, region[region_indices])


def count_pixel_centers(geometry: np.ndarray) -> np.ndarray:
    """Count the pixels that rasterizing each polygon would set, without rasterizing.

    Args:
        geometry: Polygons in pixel coordinates.

    Returns:
        The number of pixel centers in each polygon.
    """
    batch_indices = np.cumsum(shapely.length(geometry)) // _BATCH_PERIMETER_PX
    batches = np.split(geometry, np.flatnonzero(np.diff(batch_indices)) + 1)
    return np.concatenate([_count_batch_pixel_centers(batch) for batch in batches])


def _count_batch_pixel_centers(geometry: np.ndarray) -> np.ndarray:
    """On every row that it crosses, an edge adds or subtracts the pixel centers to its left."""
    parts, part_to_polygon = shapely.get_parts(shapely.orient_polygons(geometry), return_index=True)
    rings, ring_to_part = shapely.get_rings(parts, return_index=True)
    points, point_to_ring = shapely.get_coordinates(rings, return_index=True)
    x, y = points.T
    rows = np.ceil(y - 0.5).astype(np.int64)
    signed_row_counts = np.diff(rows) * (np.diff(point_to_ring) == 0)
    # A vertical edge has the same x on all its rows, so one step represents them.
    step_counts = np.where(np.diff(x) == 0, signed_row_counts != 0, np.abs(signed_row_counts))
    edges = np.repeat(np.arange(len(step_counts)), step_counts)
    steps = np.arange(len(edges)) - (np.cumsum(step_counts) - step_counts)[edges]
    center_y = np.minimum(rows[edges], rows[edges + 1]) + steps + 0.5
    crossing_x = x[edges] + (center_y - y[edges]) / np.diff(y)[edges] * np.diff(x)[edges]
    left_counts = signed_row_counts[edges] / step_counts[edges] * np.ceil(crossing_x - 0.5)
    polygon_indices = part_to_polygon[ring_to_part[point_to_ring[edges]]]
    return np.bincount(polygon_indices, left_counts, len(geometry))


def _merge_groups(objects: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Union each group. `groups` holds the index of each object's first group member."""
    areas = shapely.area(objects["geometry"])
    first_indices, unions = union_distinct_groups(objects["geometry"], groups)
    merged = _replace_geometry(objects[first_indices], unions)
    is_multipart = np.bincount(groups)[first_indices] > 1
    multipart_groups = first_indices[is_multipart]
    weighted_sums = np.bincount(groups, areas * objects["confidence"])[multipart_groups]
    total_areas = np.bincount(groups, areas)[multipart_groups]
    # Rounding keeps equal confidences equal.
    merged["confidence"][is_multipart] = (weighted_sums / total_areas).round(9)
    return merged


def _resolve_class_overlaps(objects: np.ndarray) -> np.ndarray:
    """Where objects of different classes overlap, the smaller one keeps the overlap."""
    if len(np.unique(objects["label"])) < 2:
        return objects
    geometry = objects["geometry"]
    area_ranks = np.argsort(np.argsort(shapely.area(geometry), stable=True))
    left_indices, right_indices = shapely.STRtree(geometry).query(geometry, "intersects")
    is_larger = area_ranks[left_indices] > area_ranks[right_indices]
    return _subtract_pairs(objects, left_indices[is_larger], geometry[right_indices[is_larger]])


def _subtract_pairs(objects: np.ndarray, indices: np.ndarray, holes: np.ndarray) -> np.ndarray:
    """Subtract `holes[i]` from object `indices[i]`, and drop the objects that become empty."""
    geometry = objects["geometry"].copy()
    distinct_indices, merged_holes = union_distinct_groups(holes, indices)
    geometry[distinct_indices] = shapely.difference(geometry[distinct_indices], merged_holes)
    return _replace_geometry(objects, geometry)[shapely.area(geometry) > 0]


def _replace_geometry(objects: np.ndarray, geometry: np.ndarray) -> np.ndarray:
    objects = objects.copy()
    objects["geometry"] = geometry
    return objects
