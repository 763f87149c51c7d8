"""An AOI limits what a scan reads and publishes, and only `replace` removes published coverage."""

import re

import geopandas
import numpy as np
import pytest
import shapely
from affine import Affine

import solarscale
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from tests.helpers.faults import PANELS, assert_same_year, corrupt_tile, write_tiles
from tests.helpers.synthetic import GRID, build_panel_frame, paint_panels, read_table, write_raster

COVERAGE_LOSS = "coverage for 2024 that this scan lacks"


def write_vector_file(frame, path):
    if path.suffix == ".parquet":
        frame.to_parquet(path)
    else:
        frame.to_file(path)
    return path


def write_aoi(directory, *boxes):
    return write_vector_file(build_panel_frame(boxes), directory / "a.geojson")


@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg", "a.shp", "a.parquet"])
def test_aoi_limits_observed_pixels(run_scan, tmp_path, name):
    polygon = shapely.Polygon([(10, 10), (260, 10), (260, 200), (130, 240), (10, 100)])
    polygon = polygon.difference(shapely.box(100, 50, 150, 90))
    frame = geopandas.GeoDataFrame(geometry=[GRID.to_lonlat(polygon)], crs="OGC:CRS84")
    if name != "a.geojson":
        frame = frame.to_crs("EPSG:3035")

    result = run_scan(
        write_tiles(tmp_path / "tiles"), aoi=write_vector_file(frame, tmp_path / name)
    )

    assert result.pixels == pytest.approx(polygon.area, rel=0.002)
    assert result.blocks_run == 2
    rows = read_table(tmp_path / "atlas")
    assert dict(zip(rows["pixels"], rows["truncated"], strict=True)) == {240: False, 100: True}
    (rasters,) = solarscale.open_rasters(tmp_path / "atlas", 2024).values()
    assert int((rasters["mask"] != 255).sum()) == result.pixels


@pytest.mark.parametrize("scale", [1, 2])
def test_aoi_skips_tiles_beyond_halo_within_block(run_scan, tmp_path, scale):
    pixels = paint_panels((640, 640), [(20, 30, 32, 50), (600, 600, 620, 620)])
    path = write_raster(
        tmp_path / "tiles/a.tif",
        pixels.repeat(scale, 0).repeat(scale, 1),
        transform=GRID.transform @ Affine.scale(1 / scale),
        blockxsize=128 * scale,
        blockysize=128 * scale,
        compress="deflate",
    )
    for tile_index in range(1, 24):  # All but the first and last of 5 x 5 tiles.
        corrupt_tile(path, tile_index)
    write_raster(tmp_path / "tiles/gray.tif", paint_panels((9, 9))[..., :1], top=9000)
    aoi = write_aoi(tmp_path, (0, 0, 64, 64), (576, 576, 640, 640))

    result = run_scan(tmp_path / "tiles", aoi=aoi, block_px=1024)

    assert (result.blocks_run, result.pixels, result.installations) == (1, 2 * 64 * 64, 2)


def test_scan_without_aoi_reuses_blocks_inside_previous_aoi(run_scan, tmp_path):
    tiles = write_tiles(tmp_path / "tiles")
    run_scan(tiles, aoi=write_aoi(tmp_path, (-99, -99, 400, 400)))

    assert run_scan(tiles).blocks_skipped == 1

    run_scan(tiles, out=tmp_path / "expected")
    assert_same_year(tmp_path / "atlas", tmp_path / "expected")


def test_scan_rejects_sources_or_aoi_that_lose_coverage(run_scan, tmp_path):
    tiles = sorted(write_tiles(tmp_path / "tiles").iterdir())
    run_scan(tiles[:2])
    aoi = write_aoi(tmp_path, (0, 0, 256, 480))
    manifest = (tmp_path / "atlas/atlas.json").read_bytes()

    cases = [(tiles[2:], {}), (tiles[1:], {}), (tiles[:1], {}), (tiles, {"aoi": aoi})]
    for sources, options in cases:
        with pytest.raises(InputError, match=rf"{COVERAGE_LOSS}.*0-0\.tif.*replace=True"):
            run_scan(sources, **options)

    assert (tmp_path / "atlas/atlas.json").read_bytes() == manifest
    assert run_scan(tiles).installations == len(PANELS)


def test_replace_allows_smaller_coverage_which_later_scans_may_keep(run_scan, tmp_path):
    tiles = write_tiles(tmp_path / "tiles")
    run_scan(tiles)
    aoi = write_aoi(tmp_path, (0, 0, 256, 480))

    assert run_scan(tiles, aoi=aoi, replace=True).pixels == 256 * 480
    assert run_scan(tiles, aoi=aoi, screen=False).pixels == 256 * 480


@pytest.mark.parametrize("options", [{"nodata": 0}, {}])
def test_scan_rejects_collar_over_published_coverage(run_scan, tmp_path, options):
    west_pixels = paint_panels((256, 768))
    west_pixels[:, 384:] = 0
    west_path = write_raster(tmp_path / "the west.tif", west_pixels, **options)
    east_pixels = paint_panels((256, 768))
    east_pixels[:, :384] = 0
    east_path = write_raster(tmp_path / "east-2024.tif", east_pixels, **options)
    run_scan(west_path)

    with pytest.raises(InputError, match=rf"{COVERAGE_LOSS}.*'.*the west\.tif'.*replace=True"):
        run_scan(east_path)
    assert run_scan([west_path, east_path]).pixels == 256 * 768


@pytest.mark.parametrize("hole", [(100, 300, 108, 308), (40, 530, 200, 534), (0, 740, 20, 768)])
def test_scan_rejects_new_hole_in_published_coverage(run_scan, tmp_path, hole):
    atlas = tmp_path / "atlas"
    pixels = paint_panels((256, 768), PANELS)
    run_scan(write_raster(tmp_path / "a.tif", pixels, nodata=0))
    public_files = {path: path.read_bytes() for path in atlas.glob("[aci]*/**/*.*")}
    manifest = (atlas / "atlas.json").read_bytes()
    top, left, bottom, right = hole
    pixels[top:bottom, left:right] = 0
    image_path = write_raster(tmp_path / "a.tif", pixels, nodata=0)

    with pytest.raises(InputError, match=rf"{COVERAGE_LOSS}.*replace=True") as error_info:
        run_scan(image_path)

    coordinates = re.search(r"at ([\d.]+), ([\d.]+),", str(error_info.value)).groups()
    reported_point = shapely.Point(*map(float, coordinates))
    assert build_panel_frame([hole]).geometry[0].dwithin(reported_point, 1e-5)
    assert len(public_files) == 2
    assert all(path.read_bytes() == data for path, data in public_files.items())
    assert (atlas / "atlas.json").read_bytes() == manifest

    result = run_scan(image_path, replace=True)
    assert (result.blocks_run, result.pixels) == (0, 256 * 768 - (bottom - top) * (right - left))


def test_coverage_check_reads_every_row_group(run_scan, tmp_path, monkeypatch):
    monkeypatch.setattr("solarscale.atlas.parquet.ROW_GROUP_SIZE", 2)
    path = tmp_path / "a.tif"
    run_scan(write_raster(path, paint_panels((512, 768)), nodata=0))

    for top, left in [(100, 100), (400, 400), (100, 700), (400, 700)]:
        pixels = paint_panels((512, 768))
        pixels[top : top + 9, left : left + 9] = 0
        with pytest.raises(InputError, match=COVERAGE_LOSS):
            run_scan(write_raster(path, pixels, nodata=0))

    write_raster(path, paint_panels((600, 1100)), top=-20, left=-300, nodata=0)
    assert run_scan(path).pixels == 600 * 1100


def test_accept_gaps_does_not_remove_published_coverage(run_scan, tmp_path):
    tiles = write_tiles(tmp_path / "tiles")
    corrupt_tile(tiles / "0-2.tif", 1)
    run_scan(tiles, accept_gaps=True)
    assert run_scan(tiles, accept_gaps=True, screen=False).pixels == 256 * 768 - 128**2

    corrupt_tile(tiles / "0-0.tif", 0)
    expected_message = rf"{COVERAGE_LOSS}.*replace=True.*accepted gap: .*0-0\.tif"
    with pytest.raises(InputError, match=expected_message):
        run_scan(tiles, accept_gaps=True)
    assert len(read_table(tmp_path / "atlas")) == len(PANELS)

    assert run_scan(tiles, accept_gaps=True, replace=True).pixels == 256 * 768 - 2 * 128**2


@pytest.fixture(params=[{"nodata": 0}, {}])
def blank_image_path(request, tmp_path):
    return write_raster(tmp_path / "blank.tif", np.zeros((256, 768, 3), np.uint8), **request.param)


def test_blank_scan_publishes_nothing(run_scan, blank_image_path, tmp_path):
    with pytest.raises(InputError, match=r"No pixel was observed.*blank\.tif.*nodata"):
        run_scan(blank_image_path)

    status = solarscale.status(tmp_path / "atlas")
    assert not status.years
    assert not status.scans
    assert not list((tmp_path / "atlas").glob("*/year=*"))


def test_blank_scan_does_not_replace_published_year(run_scan, blank_image_path, tmp_path):
    run_scan(write_tiles(tmp_path / "tiles"))

    with pytest.raises(InputError, match="No pixel was observed"):
        run_scan(blank_image_path, replace=True)

    assert len(read_table(tmp_path / "atlas")) == len(PANELS)


@pytest.mark.parametrize("suffix", ["geojson", "gpkg", "shp", "fgb", "parquet", "shp.zip"])
def test_scan_accepts_url_characters_in_local_paths(run_scan, tmp_path, suffix):
    directory = tmp_path / "inputs"
    write_tiles(directory / "tiles")
    write_vector_file(build_panel_frame([(0, 0, 100, 100)]), directory / f"a.{suffix}")
    for path in directory.glob("a.*"):
        path.rename(directory / f"now!;{path.name}")
    directory = directory.rename(tmp_path / "new! ones?x=y")
    aoi = directory / f"now!;a.{suffix}"
    atlas = directory / "atlas"

    result = run_scan(directory / "tiles", aoi=aoi, out=atlas)

    assert (result.pixels, result.atlas) == (100 * 100, str(atlas))
    sources = Atlas.open(atlas).get_year(2024).sources
    assert (sources.locations, sources.aoi) == ([str(directory / "tiles")], str(aoi))


def test_scan_of_same_area_at_other_resolution_replaces_year(run_scan, tmp_path):
    run_scan(write_tiles(tmp_path / "tiles"))
    transform = GRID.transform @ Affine.translation(1.3, 0.4) @ Affine.scale(2)

    result = run_scan(
        write_raster(tmp_path / "2024.tif", paint_panels((127, 383)), transform=transform)
    )

    assert result.pixels == pytest.approx(256 * 768, rel=0.02)


@pytest.mark.parametrize("top", [300, 90_000])
def test_scan_rejects_aoi_outside_imagery(run_scan, tmp_path, top):
    aoi = write_aoi(tmp_path, (top, 0, top + 50, 50))

    with pytest.raises(InputError) as error_info:
        run_scan(write_tiles(tmp_path / "tiles"), aoi=aoi)

    assert "<aoi>" in error_info.value.message.render(lambda parameter: f"<{parameter.name}>")
    assert not (tmp_path / "atlas").exists()


@pytest.mark.parametrize(
    "limit",
    ["geo.vectors.MAX_AOI_VERTICES", "imagery.limits.MAX_FILES", "inference.layout.MAX_BLOCKS"],
)
def test_scan_enforces_size_limit(run_scan, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(f"solarscale.{limit}", 2)

    with pytest.raises(InputError, match=r"(over|past|more than) 2 "):
        run_scan(write_tiles(tmp_path / "tiles"), aoi=write_aoi(tmp_path, (0, 0, 256, 700)))
