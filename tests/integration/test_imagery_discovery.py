"""Scanning and inspecting directories, VRTs and STAC catalogs."""

import json
from datetime import date

import pytest

import solarscale
from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import IncompleteError, InputError
from solarscale.geo.grid import Grid
from solarscale.imagery.discovery.listing import find_rasters
from tests.helpers.faults import PANELS, SHAPE, assert_same_year, corrupt_tile, write_tiles
from tests.helpers.imagery import get_file_names
from tests.helpers.stac import write_band_item, write_catalog, write_vrt
from tests.helpers.synthetic import GRID, build_panel_frame, paint_panels, read_table, write_raster

VRT_MEMBERS = {f"0-{column}.tif": 256 * column for column in range(3)}
PIXEL_AREA_KM2 = 0.09e-6


@pytest.fixture
def tiles(tmp_path):
    return write_tiles(tmp_path / "tiles")


def test_listing_skips_duplicates_hidden_files_links_and_atlas(run_scan, tiles):
    (tiles / "._0-0.tif").write_text("resource fork")
    (tiles / "notes.txt").symlink_to("nowhere")
    (tiles / "loop").symlink_to(tiles)
    write_raster(tiles / "sub dir [1]/Ü.TIF", paint_panels((8, 8)))
    run_scan(tiles, out=tiles / "atlas")
    rasters = find_rasters([tiles, tiles / "0-1.tif", f"file://{tiles}"])
    assert get_file_names(rasters) == ["0-0.tif", "0-1.tif", "0-2.tif", "Ü.TIF"]
    rasters = find_rasters([tiles / "0-[01].*", tiles / "sub dir [1]"])
    assert get_file_names(rasters) == ["0-0.tif", "0-1.tif", "Ü.TIF"]


def test_simple_vrt_is_scanned_and_versioned_by_member(run_scan, tiles, tmp_path):
    vrt_path = write_vrt(tiles / "all.vrt", VRT_MEMBERS)
    run_scan(vrt_path)
    run_scan(tiles / "*.tif", out=tmp_path / "expected")
    assert_same_year(tmp_path / "atlas", tmp_path / "expected")
    write_raster(tiles / "0-2.tif", paint_panels((256, 256)), left=512)
    assert run_scan(vrt_path).blocks_skipped == 1


def test_vrt_overrides_position_and_order_of_members(run_scan, tiles, tmp_path):
    result = run_scan(write_vrt(tiles / "all.vrt", {"0-0.tif": 0, "0-2.tif": 0}))
    assert result.pixels == 256 * 256
    assert sorted(read_table(tmp_path / "atlas")["pixels"]) == [270, 600]


def test_band_swapping_vrt_is_read_by_gdal_and_tracks_members(run_scan, tiles):
    vrt_path = write_vrt(tiles / "bgr.vrt", VRT_MEMBERS, bands=(3, 2, 1))
    assert run_scan(vrt_path).installations == 0
    assert run_scan(vrt_path, bands=RGB_BANDS[::-1]).installations == len(PANELS)
    write_raster(tiles / "0-0.tif", paint_panels((256, 256)))
    assert run_scan(vrt_path, bands=RGB_BANDS[::-1]).installations == len(PANELS) - 1


@pytest.mark.parametrize(("bands", "failed_block_count"), [((1, 2, 3), 0), ((3, 2, 1), 3)])
def test_missing_vrt_member_makes_scan_incomplete(run_scan, tiles, bands, failed_block_count):
    members = {"0-0.tif": 0, "missing.tif": 256, "0-2.tif": 512}
    vrt_path = write_vrt(tiles / "all.vrt", members, bands)
    for _ in range(2):  # GDAL reports the missing member only once.
        with pytest.raises(IncompleteError, match=r"missing\.tif|files that it names") as error:
            run_scan(vrt_path)
        assert error.value.result.blocks_failed == failed_block_count


def test_static_catalog_supplies_assets_and_dates(run_scan, tiles, tmp_path):
    catalog_path = write_catalog(tmp_path / "stac", f"../../{tiles.name}")
    assert run_scan(catalog_path).installations == len(PANELS)
    dates = sorted(map(str, read_table(tmp_path / "atlas")["acquired"]))
    assert dates == ["2024-06-01", "2024-06-01", "2024-06-02", "2024-06-03"]


def test_missing_stac_asset_makes_scan_incomplete(run_scan, tiles, tmp_path):
    catalog_path = write_catalog(tmp_path / "stac", f"../../{tiles.name}")
    (tiles / "0-1.tif").unlink()
    with pytest.raises(IncompleteError, match=r"0-1\.tif"):
        run_scan(catalog_path)


def test_band_files_give_same_rows_as_single_file(run_scan, tiles, tmp_path):
    run_scan(tiles, out=tmp_path / "expected")
    item_path = write_band_item(tmp_path / "bands", paint_panels(SHAPE, PANELS))
    assert run_scan(item_path).installations == len(PANELS)
    actual = read_table(tmp_path / "atlas")
    expected = read_table(tmp_path / "expected")
    assert actual.drop(columns="acquired").equals(expected.drop(columns="acquired"))
    assert set(actual["acquired"]) == {date(2024, 6, 1)}
    assert solarscale.inspect(item_path).bands == {"red,green,blue,nir": 1}


def test_band_files_are_rescanned_when_one_changes(run_scan, tmp_path):
    pixels = paint_panels(SHAPE, PANELS)
    item_path = write_band_item(tmp_path / "bands", pixels)
    run_scan(item_path)
    assert run_scan(item_path).blocks_run == 0
    write_raster(tmp_path / "bands/B2.tif", pixels[..., :1])  # Blue now equals red.
    assert run_scan(item_path).installations == 0


def test_mismatched_nir_band_file_is_omitted(tmp_path):
    pixels = paint_panels(SHAPE, PANELS)
    item_path = write_band_item(tmp_path, pixels)
    write_raster(tmp_path / "B8.tif", pixels[::2, ::2, :1])
    assert solarscale.inspect(item_path).bands == {"red,green,blue": 1}


def test_corrupt_band_file_is_named(run_scan, tmp_path):
    item_path = write_band_item(tmp_path / "bands", paint_panels(SHAPE, PANELS), compress="deflate")
    corrupt_tile(tmp_path / "bands/B3.tif", 0)
    with pytest.raises(IncompleteError, match=r"its band .*B3\.tif"):
        run_scan(item_path)


def test_misaligned_band_file_is_named(run_scan, tmp_path):
    pixels = paint_panels(SHAPE, PANELS)
    item_path = write_band_item(tmp_path / "bands", pixels)
    write_raster(tmp_path / "bands/B3.tif", pixels[..., 1:2], left=5)
    with pytest.raises(InputError, match=r"B3\.tif cannot be a band of the same image"):
        run_scan(item_path)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("dates", "2025/2024"),
        ("dates", "1/2/2024"),
        ("date_pattern", "%H"),
        ("date_pattern", "%Y"),
    ],
)
def test_scan_rejects_invalid_date_option(run_scan, tiles, option, value):
    with pytest.raises(InputError, match=f"{option}[:=]"):
        run_scan(tiles / "0-0.tif", **{option: value})


def test_imagery_after_scan_year_only_fills_gaps(run_scan, tmp_path):
    for year, width in ((2020, 100), (2022, 100), (2024, 200)):
        pixels = paint_panels((64, width), [(9, 9, 20, 20), (9, 150, 20, 170)])
        write_raster(tmp_path / f"tiles/ortho_{year}.tif", pixels)
    run_scan(tmp_path / "tiles", year=2022, date_pattern="ortho_%Y", dates="2020/2024")
    assert sorted(day.year for day in read_table(tmp_path / "atlas")["acquired"]) == [2022, 2024]


def test_inspect_rejects_aoi_without_imagery(stub_model_path, tiles, tmp_path):
    build_panel_frame([(90_000, 0, 90_100, 100)]).to_file(tmp_path / "far.gpkg")
    with pytest.raises(InputError, match="No imagery is left"):
        solarscale.inspect(tiles, model=stub_model_path, aoi=tmp_path / "far.gpkg")


@pytest.fixture(scope="module")
def faulty_tiles(tmp_path_factory):
    """3 x 3 tiles without the center one, plus a finer overlapping file and three faulty files."""
    directory = tmp_path_factory.mktemp("faulty") / "tiles"
    write_tiles(directory, shape=(768, 768), tags={"ACQUISITION_DATE": "2023-04-05"})
    (directory / "1-1.tif").unlink()
    fine_grid = Grid(GRID.crs, 0.15, GRID.origin)
    write_raster(directory / "fine.tif", paint_panels((200, 200)), grid=fine_grid)
    write_raster(directory / "no-crs.tif", paint_panels((8, 8)), crs=None)
    (directory / "corrupt.tif").write_text("?")
    truncated_path = directory / "0-1.tif"
    write_raster(truncated_path, paint_panels((256, 256)), left=256, driver="COG")
    truncated_path.write_bytes(truncated_path.read_bytes()[:9000])
    return directory


@pytest.fixture(scope="module")
def inspect_result(faulty_tiles, stub_model_path):
    return solarscale.inspect(faulty_tiles, model=stub_model_path)


def test_inspect_measures_coverage_gaps_and_overlap(inspect_result):
    assert inspect_result.area_km2 == pytest.approx(8 * 256**2 * PIXEL_AREA_KM2, rel=0.005)
    assert inspect_result.gap_km2 == pytest.approx(256**2 * PIXEL_AREA_KM2, rel=0.005)
    assert inspect_result.overlap_km2 == pytest.approx(100**2 * PIXEL_AREA_KM2, rel=0.005)
    gap = inspect_result.gaps[0]
    assert build_panel_frame([(256, 256, 512, 512)]).cx[gap.longitude, gap.latitude].size


def test_inspect_summarizes_headers(inspect_result):
    assert inspect_result.files == 11
    assert inspect_result.pixels == 8 * 256**2 + 200**2
    assert inspect_result.crs == {GRID.crs: 9}
    assert inspect_result.resolutions_m == {"0.3": 8, "0.15": 1}
    assert inspect_result.years == {"2023": 7, "unknown": 2}
    assert inspect_result.last_date == "2023-04-05"


def test_inspect_lists_every_problem(inspect_result):
    assert get_file_names(inspect_result.problems) == ["0-1.tif", "corrupt.tif", "no-crs.tif"]


def test_inspect_limits_measurements_to_aoi(faulty_tiles, stub_model_path, tmp_path):
    build_panel_frame([(0, 700, 100, 868)]).to_file(tmp_path / "aoi.gpkg")
    result = solarscale.inspect(faulty_tiles, model=stub_model_path, aoi=tmp_path / "aoi.gpkg")
    assert result.area_km2 == pytest.approx(6800 * PIXEL_AREA_KM2, rel=0.01)
    assert result.gap_km2 == pytest.approx(9e-4, rel=0.01)


def test_inspect_command_prints_area_and_flags(run_cli, faulty_tiles, stub_model_path):
    result = run_cli("inspect", faulty_tiles, "--model", stub_model_path)
    assert result.exit_code == 0
    assert "0.047 km²" in result.stdout
    assert "--crs" in result.stdout


def test_inspect_command_reports_corrupt_file_in_json(run_cli, faulty_tiles, stub_model_path):
    result = run_cli("inspect", faulty_tiles / "corrupt.tif", "--model", stub_model_path, "--json")
    assert json.loads(result.stdout)["problems"][0]["damaged"]
