"""Tests of polygon labels, their file formats, and mosaic chips."""

import json
import logging
import shutil

import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine

from solarscale.core.constants import IGNORE_LABEL, RGB_BANDS
from solarscale.core.errors import InputError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.datasets.polygons import MosaicChip, parse_class_names
from solarscale.geo.vectors import read_polygons
from solarscale.geo.window import Window
from solarscale.imagery.source import Source
from tests.helpers.labels import load_samples, write_polygons
from tests.helpers.synthetic import GRID, build_panel_frame, paint_panels, write_raster

PANELS = [(10, 20, 30, 50), (60, 70, 90, 80)]


@pytest.fixture
def image_path(tmp_path):
    return write_raster(tmp_path / "a.tif", paint_panels((100, 120), PANELS))


@pytest.fixture
def projected_geojson_path(tmp_path):
    """A GeoJSON file in meters that declares no CRS."""
    collection = json.loads(build_panel_frame(PANELS).to_crs(GRID.crs).to_json())
    del collection["crs"]
    path = tmp_path / "a.geojson"
    path.write_text(json.dumps(collection))
    return path


@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg", "A.SHP", "a.parquet", "a.fgb"])
@pytest.mark.parametrize("crs", ["OGC:CRS84", "EPSG:3035"])
def test_mosaic_chip_labels_same_pixels_for_any_format_and_crs(image_path, tmp_path, name, crs):
    frame = build_panel_frame(PANELS).to_crs(crs)
    path = tmp_path / name
    if name.endswith("parquet"):
        frame.to_parquet(path)
    else:
        lowercase_path = path.with_suffix(path.suffix.lower())
        frame.to_file(lowercase_path)
        lowercase_path.rename(path)
    (sample,) = load_samples(image_path, path)
    assert np.array_equal(sample.labels == 1, sample.pixels[..., 2] > 200)


def test_mosaic_chip_ignores_unlabeled_area_and_nodata(tmp_path):
    pixels = paint_panels((100, 120), PANELS)
    pixels[:, :10] = 0
    image_path = write_raster(tmp_path / "a.tif", pixels, nodata=0)
    labels_path = write_polygons(tmp_path / "a.gpkg", PANELS)
    area_path = write_polygons(tmp_path / "area.gpkg", [(0, 0, 50, 120)])
    (sample,) = load_samples(image_path, labels_path, labelled_area=str(area_path))
    assert (sample.labels[50:] == IGNORE_LABEL).all()
    assert (sample.labels[:, :10] == IGNORE_LABEL).all()
    assert np.bincount(sample.labels[:50, 10:].ravel()).tolist() == [50 * 110 - 600, 600]


def test_mosaic_chip_identity_is_stable():
    transform = Affine(0.3, 0, 614400, 0, -0.3, 5376000)
    source = Source("/data/a.tif", "v1", "tiff", 120, 100, "EPSG:32632", transform, RGB_BANDS)
    chip = MosaicChip(
        name="zone@0,0",
        sources=(source,),
        grid=GRID,
        window=Window(0, 0, 100, 120),
        bands=RGB_BANDS,
        shapes=((shapely.box(1, 2, 3, 4), 1),),
        valid_region=shapely.box(0, 0, 120, 100),
    )
    assert compute_fingerprint(chip.identity) == "70f83724a1f3eb19"


def test_build_mosaic_chips_rejects_labels_outside_imagery(image_path, tmp_path):
    labels_path = write_polygons(tmp_path / "far.geojson", [(9000, 0, 9010, 10)])
    with pytest.raises(InputError, match=r"far\.geojson overlaps .*a\.tif"):
        load_samples(image_path, labels_path)


def test_read_labels_rejects_projected_geojson_without_crs(image_path, projected_geojson_path):
    with pytest.raises(InputError, match="names no CRS"):
        load_samples(image_path, projected_geojson_path)


def test_read_labels_uses_crs_of_dataset(image_path, projected_geojson_path):
    assert load_samples(image_path, projected_geojson_path, crs=GRID.crs)[0].labels.sum() == 900


def test_parse_class_names_normalizes_case_whitespace_and_floats():
    frame = build_panel_frame([*PANELS, PANELS[0]], Kind=[" Roof ", 1.0, 2])
    assert parse_class_names(frame, "Kind", "a.gpkg") == ["roof", "1", "2"]


def test_read_polygons_repairs_or_drops_invalid_geometry(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("solarscale"), "propagate", True)
    self_intersecting = shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])
    shapes = [self_intersecting, None, shapely.Point(1, 1), shapely.box(5, 5, 6, 6)]
    geopandas.GeoSeries(shapes, crs=4326).to_file(tmp_path / "a.geojson")
    assert shapely.area(read_polygons(tmp_path / "a.geojson").geometry.array).tolist() == [2, 1]
    assert "repaired 1 polygons, dropped 2 rows" in caplog.text


def test_read_polygons_requires_layer_name_for_several_layers(tmp_path):
    for layer, panels in (("roofs", PANELS), ("panels", PANELS[:1])):
        build_panel_frame(panels).to_file(tmp_path / "a.gpkg", layer=layer)
    with pytest.raises(InputError, match="roofs, panels"):
        read_polygons(tmp_path / "a.gpkg")
    assert len(read_polygons(f"{tmp_path}/a.gpkg::panels")) == 1


def test_read_polygons_rejects_feature_with_invalid_type(tmp_path):
    path = tmp_path / "a.geojson"
    path.write_text(build_panel_frame(PANELS).to_json().replace('"Feature"', '"x"', 1))
    with pytest.raises(InputError, match="1 of its features"):
        read_polygons(path)


def test_read_polygons_finds_shapefile_in_zipped_directory(tmp_path):
    (tmp_path / "export").mkdir()
    write_polygons(tmp_path / "export" / "a.shp", PANELS)
    archive_path = shutil.make_archive(tmp_path / "a", "zip", tmp_path, "export")
    assert len(read_polygons(archive_path)) == 2
