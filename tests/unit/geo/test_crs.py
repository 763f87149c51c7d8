"""Coordinate transforms."""

import subprocess
import sys

import numpy as np
import pytest
import shapely

from solarscale.geo.crs import (
    LONLAT,
    georeference_geometry,
    get_utm_crs,
    get_utm_strip,
    is_metric_crs,
    reproject_geometry,
)
from tests.helpers.synthetic import GRID


@pytest.mark.parametrize(
    ("longitude", "is_northern", "expected"),
    [
        (10.5, True, "EPSG:32632"),
        (-180, True, "EPSG:32601"),
        (180.1, True, "EPSG:32601"),
        (151, False, "EPSG:32756"),
    ],
)
def test_get_utm_crs_returns_zone_of_longitude(longitude, is_northern, expected):
    assert get_utm_crs(int(get_utm_strip(longitude)), is_northern=is_northern) == expected


def test_get_utm_strip_does_not_wrap():
    assert get_utm_strip(np.array([-180, 0, 181])).tolist() == [0, 30, 60]


@pytest.mark.parametrize(
    ("crs", "expected"),
    [("EPSG:32632", True), ("EPSG:4326", False), ("EPSG:2263", False), ("invalid", False)],
)
def test_is_metric_crs_requires_projection_in_meters(crs, expected):
    assert is_metric_crs(crs) is expected


def test_reproject_geometry_splits_edges_only_on_request():
    box = shapely.box(9, 46, 10, 47)
    unsplit = reproject_geometry(box, LONLAT, GRID.crs)
    split = reproject_geometry(box, LONLAT, GRID.crs, max_segment_length=0.25)
    assert shapely.get_num_coordinates([unsplit, split]).tolist() == [5, 17]


def test_georeference_geometry_agrees_with_grid():
    box = shapely.box(0, 0, 100, 50)
    polygon = georeference_geometry(box, GRID.transform, GRID.crs, max_segment_px=10)
    assert polygon == GRID.to_lonlat(box.segmentize(10))


def test_geometry_modules_import_without_rasterio_or_pandas():
    modules = ("boxes", "crs", "grid", "overlay", "regions", "vectors", "window", "zones")
    imports = ", ".join(f"solarscale.geo.{module}" for module in modules)
    code = f"import sys, {imports}; print(*sys.modules)"
    loaded_modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"rasterio", "geopandas", "pandas"} & set(loaded_modules)
