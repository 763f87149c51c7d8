"""Overlays with a polygon of many vertices, against overlays with the whole polygon."""

import numpy as np
import pytest
import rasterio.features
import shapely

from solarscale.geo.overlay import crop_to_boxes, find_overlaps, find_remainders
from solarscale.geo.rasterization import rasterize_shapes
from solarscale.geo.window import Window

SIDE = 200


def make_coastline():
    """An irregular border, with lakes and an island in one of them."""
    angles = np.linspace(0, 2 * np.pi, 4000, endpoint=False)
    radii = 80 + 9 * np.sin(37 * angles) + np.random.default_rng(0).random(len(angles))
    land = shapely.Polygon(100 + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))
    lakes = shapely.MultiPoint([(100, 100), (60, 90)]).buffer(17, quad_segs=100)
    return (land - lakes) | shapely.Point(100, 100).buffer(5)


def make_pixel_outline():
    """Integer coordinates, with rings that touch at corners."""
    x, y = 5 * np.argwhere(np.random.default_rng(0).random((30, 30)) < 0.7).T + 20
    return shapely.union_all(shapely.box(x, y, x + 5, y + 5))


@pytest.fixture(scope="module", params=[make_coastline, make_pixel_outline])
def polygon(request):
    return request.param()


@pytest.fixture(scope="module")
def squares():
    x, y = np.mgrid[0:SIDE:20, 0:SIDE:20].reshape(2, -1)
    return shapely.box(x, y, x + 20, y + 20)


def test_overlaps_and_remainders_match_uncropped_polygon(polygon, squares):
    polygons = np.array([shapely.box(-9, -9, -1, -1), polygon])
    overlaps = find_overlaps(squares, polygons)
    remainders = find_remainders(squares, overlaps, polygons)
    for result, operation in ((overlaps, shapely.intersection), (remainders, shapely.difference)):
        areas = np.bincount(result.shape_index, shapely.area(result.intersection), len(squares))
        assert areas == pytest.approx(shapely.area(operation(squares, polygon)), abs=1e-9)


def test_crops_have_few_vertices(squares):
    coastline = make_coastline()
    crops = crop_to_boxes(coastline, shapely.bounds(squares))
    assert shapely.get_num_coordinates(crops).max() < shapely.get_num_coordinates(coastline) / 5


@pytest.mark.parametrize("corner", [(0, 0), (90, 90), (96, 20), (130, 110), (500, 500)])
def test_rasterized_window_matches_uncropped_polygon(polygon, corner):
    window = Window(0, 0, 16, 16).translate(*corner)
    expected = rasterio.features.rasterize([polygon], (520, 520))[window.slices]
    assert np.array_equal(rasterize_shapes([polygon], window), expected)
