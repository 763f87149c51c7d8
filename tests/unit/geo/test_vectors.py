"""Reading vector files."""

import json

import pytest

from solarscale.core.errors import InputError
from solarscale.geo.vectors import read_aoi, read_polygons
from tests.helpers.synthetic import build_panel_frame

PANELS = [(0, 0, 10, 10), (20, 0, 30, 10), (40, 0, 50, 10)]


@pytest.fixture
def collection():
    return json.loads(build_panel_frame(PANELS).to_json())


def write_text(directory, text):
    path = directory / "panels.geojson"
    path.write_text(text)
    return path


def test_read_polygons_accepts_property_named_geometry(collection, tmp_path):
    collection["features"][0]["properties"] = {"source": {"geometry": {"type": "Point"}}}
    assert len(read_polygons(write_text(tmp_path, json.dumps(collection)))) == 3


def test_read_polygons_accepts_json_that_only_gdal_parses(collection, tmp_path):
    lines = "\n".join(map(json.dumps, collection["features"]))
    assert len(read_polygons(write_text(tmp_path, lines))) == 3


def test_read_polygons_rejects_feature_that_gdal_skips(collection, tmp_path):
    collection["features"][1]["type"] = "x"
    with pytest.raises(InputError, match="1 of its features are not valid GeoJSON"):
        read_polygons(write_text(tmp_path, json.dumps(collection)))


def test_read_aoi_returns_union(collection, tmp_path):
    aoi = read_aoi(str(write_text(tmp_path, json.dumps(collection))))
    assert aoi.area == pytest.approx(build_panel_frame(PANELS).union_all().area)


def test_read_aoi_names_parameter_for_empty_file(collection, tmp_path):
    path = write_text(tmp_path, json.dumps(collection | {"features": []}))
    with pytest.raises(InputError, match="contains no polygons") as raised:
        read_aoi(str(path))
    assert raised.value.parameter == "aoi"
