"""Polygon overlay."""

import numpy as np
import shapely

from solarscale.geo.overlay import (
    clip_to_box,
    keep_polygonal,
    union_by_group,
    union_distinct_groups,
)

SQUARES = shapely.box(np.arange(5), 0, np.arange(5) + 1, 1)
GROUPS = np.array([3, 3, 0, 4, 4])


def test_union_distinct_groups_returns_sorted_labels():
    labels, unions = union_distinct_groups(SQUARES, GROUPS)
    assert labels.tolist() == [0, 3, 4]
    assert shapely.bounds(unions).tolist() == [[2, 0, 3, 1], [0, 0, 2, 1], [3, 0, 5, 1]]


def test_union_by_group_returns_empty_polygon_for_empty_group():
    assert shapely.area(union_by_group(SQUARES, GROUPS, 6)).tolist() == [1, 0, 0, 2, 2, 0]


def test_keep_polygonal_removes_lines_and_points():
    line = shapely.LineString([(5, 5), (6, 6)])
    collection = shapely.GeometryCollection([shapely.MultiPolygon([SQUARES[0]]), line])
    result = keep_polygonal(np.array([collection, shapely.Point(0, 0), SQUARES[1]]))
    expected = [shapely.MultiPolygon([SQUARES[0]]), shapely.MultiPolygon(), SQUARES[1]]
    assert result.tolist() == expected


def test_keep_polygonal_repairs_only_on_request():
    self_intersecting = np.array([shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])])
    assert not keep_polygonal(self_intersecting)[0].is_valid
    assert keep_polygonal(self_intersecting, repair=True)[0].area == 2


def test_clip_to_box_returns_multipolygon():
    assert clip_to_box(SQUARES[0], (0.5, 0, 2, 1)).geom_type == "MultiPolygon"
    assert clip_to_box(SQUARES[0], (1, 0, 2, 1)) == shapely.MultiPolygon()
