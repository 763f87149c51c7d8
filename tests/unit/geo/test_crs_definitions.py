"""Tests of CRS normalization, replacement and plausibility."""

import numpy as np
import pytest
from pyproj import CRS

from solarscale.geo.crs import LONLAT, reproject_points
from solarscale.geo.crs_definitions import (
    find_crs_defect,
    find_position_errors,
    normalize_crs,
    resolve_crs,
)

LOCAL_CRS = 'LOCAL_CS["site",UNIT["metre",1]]'
HAYFORD_UTM = "+proj=utm +zone=32 +ellps=intl"
GRS80_UTM = "+proj=utm +zone=32 +ellps=GRS80"
GREEK_PROJECTION = "+proj=tmerc +lon_0=24 +k=0.9996 +x_0=500000 +ellps=GRS80"


@pytest.mark.parametrize(
    ("definition", "point"),
    [
        ("+proj=utm +zone=48 +ellps=WGS84 +towgs84=-192,-39,-111", (585_000, 2_325_000)),
        (f"{HAYFORD_UTM} +towgs84=-104,-49,-10,0.97,-2.9,0.71,-11.7", (500_000, 5_000_000)),
        (f"{GREEK_PROJECTION} +towgs84=-200,75,247", (476_000, 4_203_000)),
    ],
)
def test_normalize_crs_keeps_datum_shift(definition, point):
    crs = normalize_crs(definition)
    expected = reproject_points(point, definition, LONLAT)
    assert reproject_points(point, crs, LONLAT) == pytest.approx(expected, abs=1e-8)
    assert find_crs_defect(crs) is None
    assert not find_position_errors(crs, expected[None])


@pytest.mark.parametrize("wkt_version", ["WKT1_ESRI", "WKT1_GDAL", "WKT2_2019"])
@pytest.mark.parametrize("code", ["EPSG:25832", "EPSG:27700", "EPSG:2227", "EPSG:3857"])
def test_normalize_crs_recognizes_code(code, wkt_version):
    assert normalize_crs(CRS(code).to_wkt(wkt_version)) == code


@pytest.mark.parametrize(
    ("definition", "cause"),
    [(LOCAL_CRS, "local"), (HAYFORD_UTM, "datum shift"), (GREEK_PROJECTION, "datum shift")],
)
def test_defective_crs_is_reported_and_replaced(definition, cause):
    crs = normalize_crs(definition)
    assert cause in find_crs_defect(crs)
    assert resolve_crs(crs, "EPSG:2154") == "EPSG:2154"


@pytest.mark.parametrize(
    ("definition", "default_crs", "is_replaced"),
    [
        ("EPSG:32632", "EPSG:25832", False),
        (GRS80_UTM, "EPSG:25832", True),
        (GRS80_UTM, "EPSG:25833", False),
        (f"{HAYFORD_UTM} +towgs84=-87,-98,-121", "EPSG:23032", False),
    ],
)
def test_usable_crs_gains_only_a_missing_datum(definition, default_crs, is_replaced):
    crs = normalize_crs(definition)
    assert find_crs_defect(crs) is None
    assert resolve_crs(crs, default_crs) == (default_crs if is_replaced else crs)


@pytest.mark.parametrize(
    ("crs", "lonlat", "cause"),
    [
        ("EPSG:25833", (31.1, 70.4), None),
        ("EPSG:32633", (15, -20), None),
        ("EPSG:3460", (-179.9, -16.8), None),
        ("EPSG:27700", (-1.5, 53), None),
        ("EPSG:21781", (37, 52), "area of use"),
        ("EPSG:25832", (9, 4.8), "area of use"),
        (CRS(31468).to_wkt("WKT1_GDAL"), (-2, 48), "area of use"),
        (GRS80_UTM, (54, 38), "area of use"),
        ("EPSG:21413", (75, 38), "no datum shift"),
    ],
)
def test_find_position_errors(crs, lonlat, cause):
    errors = find_position_errors(normalize_crs(crs), np.array([lonlat], float))
    assert cause in errors[0] if cause else not errors
