"""A scan, its regions and its evaluation on both sides of the 180° meridian."""

import pytest

import solarscale
from solarscale.geo.crs import LONLAT, reproject_points
from solarscale.geo.grid import Grid
from tests.helpers.synthetic import build_panel_frame, paint_panels, read_table, write_raster

UTM = "EPSG:32760"
GRID = Grid(UTM, 0.3, tuple(reproject_points((180, -16.8), LONLAT, UTM).round().tolist()))
TILE_OFFSETS = (-110, 10)


def test_imagery_on_both_sides_is_counted_once(tmp_path, run_scan, stub_model_path):
    for left in TILE_OFFSETS:
        pixels = paint_panels((100, 100), [(40, 40, 60, 60)])
        write_raster(tmp_path / "images" / f"{left}.tif", pixels, left=left, grid=GRID)
    panels = [(40, left + 40, 60, left + 60) for left in TILE_OFFSETS]
    build_panel_frame(panels, GRID).to_file(tmp_path / "labels.gpkg")
    island = build_panel_frame([(-900, -900, 900, 900)], GRID, name=["island"])
    island.to_crs(UTM).to_file(tmp_path / "island.gpkg")

    result = run_scan(tmp_path / "images", aoi=tmp_path / "island.gpkg", block_px=1024)
    assert result.installations == 2
    coverage = read_table(tmp_path / "atlas", "coverage")
    assert coverage["area_m2"].sum() == pytest.approx(2 * 30**2, rel=0.01)
    assert (coverage.bounds["maxx"] - coverage.bounds["minx"]).max() < 0.01

    row = solarscale.stats(tmp_path / "atlas", regions=tmp_path / "island.gpkg").rows[0]
    assert (row["region"], row["installations"]) == ("island", 2)
    assert row["observed_km2"] == pytest.approx(2 * 0.03**2, rel=0.01)

    for options in (
        {"predictions": tmp_path / "atlas"},
        {"images": tmp_path / "images", "model": stub_model_path},
    ):
        scores = solarscale.evaluate(
            tmp_path / "labels.gpkg", labelled_area=tmp_path / "island.gpkg", **options
        ).object
        assert (scores["truths"], scores["hits"], scores["detections"]) == (2, 2, 2)
