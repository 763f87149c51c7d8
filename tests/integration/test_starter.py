"""The packaged model, on real imagery that it was not trained on."""

import json

import rasterio

import solarscale
from benchmarks.mosaics import GRID, write_validation_mosaic
from tests.helpers.synthetic import read_table, write_raster


def split_into_overlapping_tiles(image_path, directory):
    with rasterio.open(image_path) as file:
        pixels = file.read().transpose(1, 2, 0)
    for top, left in [(0, 0), (0, 1700), (1500, 0), (1584, 1601)]:
        tile = pixels[top : top + 2100, left : left + 2000]
        write_raster(directory / f"{top}-{left}.tif", tile, top, left, GRID)
    return directory


def test_starter_is_accurate_and_independent_of_tiling(shared_directory, run_cli, tmp_path):
    mosaic = write_validation_mosaic(tmp_path / "mosaic", shared_directory / "data")
    single_atlas = tmp_path / "single"
    result = run_cli("scan", mosaic / "images", "--year", 2024, "--out", single_atlas, "--json")
    scores = solarscale.evaluate(mosaic / "truth.geojson", predictions=single_atlas).object
    assert scores["f1"] >= 0.75
    assert scores["detections"] == json.loads(result.stdout)["installations"]

    tiles = split_into_overlapping_tiles(mosaic / "images" / "tile-000.tif", tmp_path / "tiles")
    solarscale.scan(tiles, year=2024, out=tmp_path / "tiled")
    expected = read_table(single_atlas)
    actual = read_table(tmp_path / "tiled")
    assert abs(actual["area_m2"].sum() / expected["area_m2"].sum() - 1) < 0.005
    assert len(actual) == len(expected)
