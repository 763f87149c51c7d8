"""Tests of the locations, formats and CRSs of vector files, and of the regions in them."""

import json
import warnings
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import numpy as np
import pytest
import shapely
from pyogrio import raw
from pyproj import CRS

from solarscale.core.errors import InputError
from solarscale.geo.crs import LONLAT, reproject_points
from solarscale.geo.regions import read_regions
from solarscale.geo.vectors import read_polygons

UTM = "EPSG:25832"
SQUARES = [shapely.box(x, 5_400_000, x + 1000, 5_401_000) for x in (500_000, 600_000)]


def write_frame(path, polygons=SQUARES, crs=UTM, **columns):
    """GeoPandas would replace `crs` with the most similar EPSG code."""
    values = [np.array(column, object) for column in columns.values()]
    wkt = crs and CRS(crs).to_wkt()
    with warnings.catch_warnings(action="ignore"):
        raw.write(
            path, shapely.to_wkb(polygons), values, list(columns), geometry_type="Polygon", crs=wkt
        )
    return path


@pytest.mark.parametrize("suffix", [".shp", ".gpkg", ".geojson", ".shp.zip"])
def test_path_may_contain_uri_delimiters(tmp_path, suffix):
    write_frame(tmp_path / f"a{suffix}", name=["x", "y"])
    files = list(tmp_path.iterdir())
    (tmp_path / "new!").mkdir()
    for file in files:
        file.rename(tmp_path / "new!" / f"b!;{file.name}")
    assert read_polygons(tmp_path / "new!" / f"b!;a{suffix}")["name"].tolist() == ["x", "y"]


@pytest.mark.parametrize(
    "declared_crs", [None, 'LOCAL_CS["site",UNIT["metre",1]]', "+proj=utm +zone=32 +ellps=intl"]
)
@pytest.mark.parametrize("name", ["a.gpkg", "a.shp"])
def test_crs_option_replaces_unusable_crs(tmp_path, name, declared_crs):
    path = write_frame(tmp_path / name, crs=declared_crs)
    with pytest.raises(InputError, match=name) as error_info:
        read_polygons(path, None)
    assert error_info.value.parameter == "crs"
    assert read_polygons(path, UTM).total_bounds[0] == pytest.approx(9)


def test_datum_shift_is_applied(tmp_path):
    crs = "+proj=utm +zone=32 +ellps=intl +towgs84=-104,-49,-10"
    (polygon, _) = read_polygons(write_frame(tmp_path / "a.gpkg", crs=crs)).geometry
    expected = reproject_points(SQUARES[0].exterior.coords[0], crs, LONLAT)
    assert polygon.exterior.coords[0] == pytest.approx(expected, abs=1e-8)


def test_remote_shapefile_is_read_with_its_sidecars(tmp_path):
    write_frame(tmp_path / "a.shp", name=["x", "y"])
    (tmp_path / "a.cpg").unlink()
    (tmp_path / "a.prj").rename(tmp_path / "a.PRJ")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        frame = read_polygons(f"http://127.0.0.1:{server.server_port}/a.shp?token=1")
        server.shutdown()
    assert frame["name"].tolist() == ["x", "y"]


def test_crs_option_keeps_complete_crs(tmp_path):
    path = write_frame(tmp_path / "a.gpkg")
    assert read_polygons(path, "EPSG:25833").total_bounds[0] == pytest.approx(9)


def test_only_a_minority_of_rows_may_be_outside_area_of_use(tmp_path):
    remote_square = shapely.box(4_468_000, 5_333_000, 4_469_000, 5_334_000)
    assert len(read_polygons(write_frame(tmp_path / "a.gpkg", [*SQUARES, remote_square]))) == 3
    with pytest.raises(InputError, match=r"b\.gpkg.*°E.*area of use"):
        read_polygons(write_frame(tmp_path / "b.gpkg", [remote_square]))


def test_geojson_property_may_be_named_geometry(tmp_path):
    geometry = shapely.box(9, 48, 10, 49).__geo_interface__
    feature = {"type": "Feature", "geometry": geometry, "properties": {"a": {"geometry": geometry}}}
    path = tmp_path / "a.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    assert len(read_polygons(path)) == 1


def test_coco_file_is_identified(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"images": [], "annotations": []}))
    with pytest.raises(InputError, match=r"^[^(]*a\.json has annotations in pixels"):
        read_polygons(tmp_path / "a.json")


def test_repeated_region_name_is_extended_by_code(tmp_path):
    path = write_frame(tmp_path / "a.gpkg", name=["Au", "Au"], code=["01", "02"])
    regions = read_regions(path, None)
    assert (regions.names, regions.ids) == (["Au (01)", "Au (02)"], ["01", "02"])
    assert read_regions(path, "name").names == ["Au"]


def test_region_ids_without_code_do_not_depend_on_row_order(tmp_path):
    forward = read_regions(write_frame(tmp_path / "a.gpkg", name=["Au", "Au"]), None)
    backward = read_regions(write_frame(tmp_path / "b.gpkg", SQUARES[::-1], name=["Au"] * 2), None)
    assert len(set(forward.names)) == 2
    assert forward.ids == backward.ids[::-1]


def test_rows_with_one_code_form_one_region(tmp_path):
    path = write_frame(tmp_path / "a.gpkg", name=["Au", "Au"], code=["01", "01"])
    assert read_regions(path, None).names == ["Au"]


def test_regions_may_overlap_only_by_slivers(tmp_path):
    def write_neighbors(name, overlap_m):
        neighbor = shapely.box(501_000 - overlap_m, 5_400_000, 502_000, 5_401_000)
        return write_frame(tmp_path / name, [SQUARES[0], neighbor], name=["A", "B"])

    first, second = read_regions(write_neighbors("a.gpkg", 5), None).polygons
    assert first.intersection(second).area < 1e-6 * first.area
    with pytest.raises(InputError, match="20% of the region 'B' lies in others, such as 'A'"):
        read_regions(write_neighbors("b.gpkg", 250), None)
