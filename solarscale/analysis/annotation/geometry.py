"""Measuring, matching and reading small polygons in longitude and latitude."""

import hashlib

import numpy as np
import pyarrow as pa
import shapely

from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import get_row_bounds
from solarscale.geo.boxes import compute_box_centers, intersects_box, pad_lonlat_boxes
from solarscale.geo.crs import compute_meters_per_degree
from solarscale.geo.overlay import translate_and_scale

DEGREES_PER_METER = 1 / 111_000
"""Of latitude. The same angle of longitude is a shorter distance."""

_MIN_MATCH_IOU = 0.5


def compute_areas_m2(geometries: np.ndarray) -> np.ndarray:
    """Return the area of each polygon, using the scale at its center. Empty polygons give 0."""
    latitudes = np.nan_to_num(compute_box_centers(shapely.bounds(geometries))[:, 1])
    return shapely.area(geometries) * compute_meters_per_degree(latitudes).prod(axis=-1)


def find_intersections(
    left: np.ndarray, right: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find the pairs of polygons whose intersection has a positive area.

    Args:
        left: Polygons, shape (n,).
        right: Polygons, shape (m,).

    Returns:
        For each pair: the index into `left`, the index into `right`, and the area of the
        intersection in square degrees.
    """
    left_index, right_index = shapely.STRtree(right).query(left, "intersects")
    areas = shapely.area(shapely.intersection(left[left_index], right[right_index]))
    has_area = areas > 0
    return left_index[has_area], right_index[has_area], areas[has_area]


def find_joined_pairs(
    left: np.ndarray, right: np.ndarray, join_m: float
) -> tuple[np.ndarray, np.ndarray]:
    """Find the pairs of polygons that are at most `join_m` apart, and so form one installation.

    Args:
        left: Polygons, shape (n,).
        right: Polygons, shape (m,).
        join_m: The largest gap, in meters.

    Returns:
        For each pair, the index into `left` and the index into `right`.
    """
    boxes = shapely.bounds(left)
    search_boxes = shapely.box(*pad_lonlat_boxes(boxes, join_m).T)
    left_index, right_index = shapely.STRtree(right).query(search_boxes)
    centers = compute_box_centers(boxes[left_index])
    scales = compute_meters_per_degree(centers[:, 1])
    is_joined = shapely.dwithin(
        translate_and_scale(left[left_index], -centers, scales),
        translate_and_scale(right[right_index], -centers, scales),
        join_m,
    )
    return left_index[is_joined], right_index[is_joined]


def find_last_matches(queries: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Match polygons at an IoU of 0.5 or more.

    Args:
        queries: Polygons, shape (n,).
        candidates: Polygons, shape (m,).

    Returns:
        For each query, the highest index of a matching candidate, or -1.
    """
    query_index, candidate_index, intersection_areas = find_intersections(queries, candidates)
    summed_areas = shapely.area(queries[query_index]) + shapely.area(candidates[candidate_index])
    is_match = intersection_areas >= _MIN_MATCH_IOU * (summed_areas - intersection_areas)
    matches = np.full(len(queries), -1)
    np.maximum.at(matches, query_index[is_match], candidate_index[is_match])
    return matches


def compute_geometry_keys(geometries: np.ndarray) -> list[str]:
    """Hash each polygon into 16 hexadecimal digits, ignoring vertex order and rounding error."""
    keys = []
    for geometry in shapely.normalize(geometries):
        coordinates = shapely.get_coordinates(geometry).round(9)
        keys.append(hashlib.sha256(coordinates.tobytes()).hexdigest()[:16])
    return keys


def read_intersecting_rows(table_file: TableFile, boxes: np.ndarray, schema: pa.Schema) -> pa.Table:
    """Read the rows whose bounding box intersects any of `boxes`, skipping other row groups.

    Args:
        table_file: A GeoParquet table.
        boxes: West, south, east and north in degrees, shape (n, 4).
        schema: The schema of the table.

    Returns:
        The rows, in the order of the file.
    """
    boxes_by_group = [
        boxes[intersects_box(boxes, group_bounds)]
        for group_bounds in table_file.read_group_bounds()
    ]
    group_indices = [index for index, group_boxes in enumerate(boxes_by_group) if len(group_boxes)]
    tables = [schema.empty_table()]
    for index, rows in zip(group_indices, table_file.iter_row_groups(group_indices), strict=True):
        row_bounds = get_row_bounds(rows)
        is_selected = np.zeros(len(rows), bool)
        for box in boxes_by_group[index]:
            is_selected |= intersects_box(row_bounds, box)
        tables.append(rows.filter(is_selected))
    return pa.concat_tables(tables)
