"""Regularizing traced outlines, and the azimuth that an outline suggests."""

import numpy as np
import pytest
import shapely
from pyproj import Geod
from shapely import affinity, box

from benchmarks.capacity import measure_regularization, trace_polygon
from solarscale.analysis.capacity.regularization import regularize_outlines
from solarscale.analysis.capacity.rings import estimate_azimuths
from solarscale.geo.crs import LONLAT, reproject_geometry

L_SHAPE = box(0, 0, 12, 4) | box(0, 0, 4, 10)
U_SHAPE = box(0, 0, 16, 12) - box(4, 4, 12, 12)


def to_lonlat(shape, angle=0, latitude=47, longitude=11, *, is_traced=True):
    """Rotate a shape in meters counterclockwise, and optionally trace its pixels."""
    rotated = affinity.rotate(shape, angle, origin=(0, 0))
    local_crs = f"+proj=aeqd +lon_0={longitude} +lat_0={latitude} +datum=WGS84"
    return reproject_geometry(trace_polygon(rotated) if is_traced else rotated, local_crs, LONLAT)


def measure_area_m2(shape):
    return Geod(ellps="WGS84").geometry_area_perimeter(shapely.orient_polygons(shape))[0]


def compute_iou(first, second):
    return (first & second).area / (first | second).area


@pytest.mark.parametrize("latitude", [69, -34])
@pytest.mark.parametrize(
    ("shape", "coordinate_count"),
    [
        (box(0, 0, 8, 3), 5),
        (box(0, 0, 5, 5), 5),
        (box(0, 0, 90, 2.5), 5),
        (L_SHAPE, 7),
        (U_SHAPE, 9),
        (box(0, 0, 8, 3) | box(0, 4, 8, 7), 10),
    ],
)
def test_right_angled_shapes_are_recovered(shape, coordinate_count, latitude):
    angles = [3, 20, 45, 71, 160]
    outlines = np.array([to_lonlat(shape, angle, latitude) for angle in angles])
    for angle, outline, result in zip(angles, outlines, regularize_outlines(outlines), strict=True):
        assert result.is_valid
        assert shapely.get_num_coordinates(result) == coordinate_count
        assert measure_area_m2(result) == pytest.approx(measure_area_m2(outline), rel=1e-4)
        assert compute_iou(result, to_lonlat(shape, angle, latitude, is_traced=False)) > 0.85


@pytest.mark.parametrize(
    "shape",
    [
        box(0, 0, 20, 20) - box(5, 5, 15, 15),
        shapely.Polygon([(0, 0), (20, 0), (0, 9)]),
        shapely.union_all([box(0, 0, 2, 98), *(box(0, y, 80, y + 2) for y in range(0, 100, 4))]),
        shapely.Point(0, 0).buffer(10) - shapely.Point(4, 0).buffer(9),
        box(0, 0, 8, 3) | box(0, 3.25, 7, 6) | box(9, 0, 9.4, 0.4),
    ],
    ids=["courtyard", "triangle", "joined_rows", "crescent", "near_parts"],
)
def test_other_shapes_stay_valid_and_similar(shape):
    outline = to_lonlat(shape, 25)
    (result,) = regularize_outlines(np.array([outline]))
    assert result.is_valid
    assert shapely.get_num_coordinates(result) < shapely.get_num_coordinates(outline) / 4
    assert result.area == pytest.approx(outline.area, rel=1e-5)
    assert compute_iou(result, outline) > 0.75


def test_areas_can_be_prescribed_even_if_parts_then_overlap():
    shapes = [box(0, 0, 8, 3), box(0, 0, 8, 3) | box(0, 3.5, 8, 6.5)]
    results = regularize_outlines(np.array([to_lonlat(shape, 30) for shape in shapes]), [30, 90])
    assert shapely.is_valid(results).all()
    assert list(map(measure_area_m2, results)) == pytest.approx([30, 90], rel=1e-4)


def test_degenerate_and_regular_outlines_are_unchanged():
    drawn = to_lonlat(shapely.Polygon([(0, 0), (9, 0), (7, 4), (1, 4)]), is_traced=False)
    outlines = np.array([shapely.Polygon(), box(179.9999, 0, 180, 0.0001), drawn])
    assert shapely.equals_exact(regularize_outlines(outlines), outlines, 1e-12).all()
    assert regularize_outlines(outlines[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("shape", "angle", "latitude", "expected"),
    [
        (box(0, 0, 9, 3), 20, 47, 160),
        (box(0, 0, 9, 3), -70, 47, 250),
        (box(0, 0, 9, 3), 20, -34, 340),
        (box(0, 0, 9, 3), 70, -34, 290),
        (box(0, 0, 5, 5), 70, 47, 200),
        (box(0, 0, 9, 3) | box(12, 0, 13, 4), 10, 47, 170),
    ],
)
@pytest.mark.parametrize("is_traced", [True, False])
def test_azimuth_is_across_the_long_axis_toward_the_equator(
    shape, angle, latitude, expected, is_traced
):
    outline = to_lonlat(shape, angle, latitude, is_traced=is_traced)
    assert estimate_azimuths(np.array([outline])) == pytest.approx([expected], abs=2)


def test_traced_real_labels_get_five_vertices(shared_directory, monkeypatch):
    monkeypatch.setattr("benchmarks.capacity.TIMED_OUTLINE_COUNT", 1)
    path = shared_directory / "data/south-tyrol/labels.geojson"
    report = measure_regularization(path, rasterize=True)
    assert report["median_vertices_before"] > 50
    assert report["median_vertices"] == 5
    assert report["median_iou"] > 0.88
    assert report["max_area_error"] < 1e-4
    assert report["valid_fraction"] == 1
