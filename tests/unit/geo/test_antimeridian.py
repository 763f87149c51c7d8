"""Tests of points, polygons, grids and zones at the 180° meridian."""

import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine

from solarscale.geo.antimeridian import separate_hemispheres
from solarscale.geo.crs import LONLAT, reproject_points, unwrap_points
from solarscale.geo.grid import Grid
from solarscale.geo.regions import build_grid_regions
from solarscale.geo.vectors import read_aoi
from solarscale.geo.zones import RasterExtent, assign_zones

UTM = "EPSG:32760"
X, Y = reproject_points((180, -16.8), LONLAT, UTM).tolist()
GRID = Grid(UTM, 1, (X, Y))
RING = shapely.Point(X, Y).buffer(5000) - shapely.Point(X, Y).buffer(100)


def write_aoi(directory, polygon, crs):
    geopandas.GeoSeries([polygon], crs=crs).to_file(directory / "aoi.gpkg")
    return str(directory / "aoi.gpkg")


@pytest.mark.parametrize(
    ("polygon", "crs"),
    [
        (RING, UTM),
        (shapely.box(179.9, -17, 180.1, -16), LONLAT),
        (shapely.box(-180.1, -17, -179.9, -16), LONLAT),
        (shapely.Polygon([(179.9, -17), (-179.9, -17), (-179.9, -16), (179.9, -16)]), LONLAT),
        (shapely.box(20.03e6, -2e6, 20.05e6, -1.8e6), "EPSG:3857"),
    ],
)
def test_polygon_across_meridian_is_cut(tmp_path, polygon, crs):
    aoi = read_aoi(write_aoi(tmp_path, polygon, crs))
    is_inside = shapely.contains_xy(aoi, [179.99, -179.99, 0, 179], -16.8)
    assert is_inside.tolist() == [True, True, False, False]
    assert aoi.is_valid and aoi.bounds[::2] == (-180, 180)
    assert shapely.contains_xy(aoi, 179.9999, -16.8) == (polygon != RING)


@pytest.mark.parametrize(
    "bounds", [(-180, -90, 180, 90), (-180, 10, 180, 20), (-179, -60, 179, 70), (-100, 0, 100, 9)]
)
def test_wide_polygon_is_unchanged(tmp_path, bounds):
    assert read_aoi(write_aoi(tmp_path, shapely.box(*bounds), LONLAT)).equals(shapely.box(*bounds))


def test_polygon_around_pole_contains_all_longitudes(tmp_path):
    aoi = read_aoi(write_aoi(tmp_path, shapely.box(-1e5, -1e5, 1e5, 1e5), "EPSG:3031"))
    assert shapely.contains_xy(aoi, [-179, -90, 1, 91, 179], -89.5).all()


@pytest.mark.parametrize(("crs", "edge_x"), [(LONLAT, 180), ("EPSG:3857", 20037508.34)])
def test_unwrap_points_continues_past_meridian(crs, edge_x):
    points = reproject_points([(179.9, 10), (-179.9, 10)], LONLAT, crs)
    assert unwrap_points(points, crs, edge_x)[:, 0].mean() == pytest.approx(edge_x)


def test_pixel_area_on_meridian():
    assert GRID.compute_pixel_area([(-0.5, 0)]) == pytest.approx(1, rel=0.01)


def test_grid_outline_is_continuous_and_separable():
    outlines = GRID.to_lonlat(shapely.box([-900, -300], 0, [-800, 100], 10))
    assert shapely.length(outlines).max() < 0.01
    cut_parts, indices, fractions = separate_hemispheres(outlines)
    assert indices.tolist() == [0, 1, 1]
    assert fractions == pytest.approx([1, 0.75, 0.25], abs=0.01)
    assert np.sign(shapely.bounds(cut_parts)[:, ::2]).tolist() == [[1, 1], [1, 1], [-1, -1]]


def test_grid_regions_contain_both_sides_once():
    boxes = np.array([(179.99, -16.81, 180, -16.8), (-180, -16.81, -179.99, -16.8)])
    polygons = build_grid_regions(1, UTM, boxes).polygons
    assert shapely.is_valid(polygons).all()
    for longitude, expected in ((179.9999, 1), (-179.9999, 1), (0, 0)):
        assert shapely.contains_xy(polygons, longitude, -16.805).sum() == expected


def test_raster_that_ends_at_meridian_has_one_zone():
    extent = RasterExtent(LONLAT, Affine.scale(1e-6), (179.99, -16.81, 180, -16.8))
    assert list(assign_zones({}, [extent])) == ["epsg32760"]
