"""Only faithful overviews are read, and loaded windows equal those of a full read."""

from dataclasses import replace
from datetime import date
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import ReadError
from solarscale.core.executor import SERIAL_EXECUTOR
from solarscale.geo.window import Window
from solarscale.imagery import on_demand, overviews
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.on_demand import OnDemandMosaic, find_on_demand_layer
from tests.helpers.imagery import load_rgb_sources
from tests.helpers.overviews import corrupt_tile, write_cog
from tests.helpers.synthetic import GRID

FINE_GRID = replace(GRID, gsd=0.2)
WINDOW = Window(-32, -32, 640, 1280)


@pytest.fixture(autouse=True)
def accept_small_files(monkeypatch):
    monkeypatch.setattr(overviews, "_MIN_FILE_PIXELS", 0)


def generate_texture(shape=(600, 600), seed=0):
    generator = np.random.default_rng(seed)
    coarse = cv2.resize(generator.integers(50, 200, (40, 40, 1), np.uint8), shape[::-1])
    return np.dstack([coarse + generator.integers(0, 30, shape, np.uint8)] * 3)


def read_overviews(path):
    sources = load_rgb_sources(path)
    return overviews.read_overviews(sources, GRID, WINDOW, RGB_BANDS, SERIAL_EXECUTOR)


def create_mosaic(sources, window=WINDOW):
    layer = find_on_demand_layer(sources, FINE_GRID)
    return OnDemandMosaic(layer, FINE_GRID, window, RGB_BANDS, SERIAL_EXECUTOR)


@pytest.mark.parametrize("resampling", ["average", "cubic", "nearest"])
@pytest.mark.parametrize(
    ("gsd", "shape", "compress"), [(0.1, (600, 600), "webp"), (0.15, (601, 597), "deflate")]
)
def test_read_overviews_rejects_only_aliased_overview(tmp_path, gsd, shape, compress, resampling):
    pixels = generate_texture(shape)
    path = write_cog(tmp_path / "a.tif", pixels, gsd, resampling=resampling, compress=compress)
    assert (read_overviews(path) is None) == (resampling == "nearest")


def test_read_overviews_rejects_stale_overview(tmp_path):
    old_pixels = generate_texture(seed=1)
    path = write_cog(tmp_path / "a.tif", generate_texture(), overview_pixels=old_pixels)
    assert read_overviews(path) is None


def test_read_overviews_rejects_edited_cog(tmp_path):
    path = write_cog(tmp_path / "a.tif", generate_texture())
    path.write_bytes(path.read_bytes().replace(b"EDITION=NO\n ", b"EDITION=YES\n"))
    assert read_overviews(path) is None


@pytest.mark.parametrize("options", [{"compress": "none"}, {"gsd": 0.2, "blocksize": 512}])
def test_read_overviews_skips_uncompressed_file_and_large_tiles(tmp_path, options):
    assert read_overviews(write_cog(tmp_path / "a.tif", generate_texture(), **options)) is None


def test_read_overviews_rejects_collar(tmp_path):
    pixels = generate_texture()
    pixels[:, :40] = 0
    assert read_overviews(write_cog(tmp_path / "a.tif", pixels)) is None


@pytest.mark.parametrize(
    ("gsd", "compress"), [(0.1, "jpeg"), (0.125, "deflate"), (0.15, "webp"), (0.2, "deflate")]
)
@pytest.mark.parametrize("crop", [Window(70, 250, 130, 490), Window(-50, -50, 900, 1400)])
@pytest.mark.parametrize("warp_tile_px", [200, 1024])
def test_load_windows_matches_read_mosaic(tmp_path, monkeypatch, gsd, compress, crop, warp_tile_px):
    monkeypatch.setattr(on_demand, "_TASK_TILE_PX", warp_tile_px)
    monkeypatch.setattr("solarscale.imagery.mosaic._MAX_WARP_TILE_PX", warp_tile_px)
    monkeypatch.setattr(on_demand, "_TASKS_PER_BATCH", 2)
    write_cog(tmp_path / "a.tif", generate_texture(), gsd, compress=compress)
    write_cog(tmp_path / "b.tif", generate_texture(seed=1), gsd, left=560, compress=compress)
    sources = [
        replace(source, acquisition_date=date(2024, 6, day))
        for day, source in enumerate(load_rgb_sources(tmp_path), start=1)
    ]
    expected = read_mosaic(sources, FINE_GRID, WINDOW, RGB_BANDS)
    mosaic = create_mosaic(sources)
    mosaic.load_windows([crop])
    slices = (crop & Window(0, 0, *WINDOW.shape)).slices
    # OpenCV's rounding depends on the origin of the warped window.
    assert cv2.absdiff(mosaic.image.pixels[slices], expected.pixels[slices]).max() <= 1
    assert np.array_equal(mosaic.image.acquisition_index, expected.acquisition_index)


def test_load_windows_decodes_only_requested_tiles(tmp_path):
    path = write_cog(tmp_path / "a.tif", generate_texture(), 0.2)
    corrupt_tile(path, 3, 3)
    mosaic = create_mosaic(load_rgb_sources(path), Window(0, 0, 640, 640))
    mosaic.load_windows([Window(300, 300, 384, 384)])
    with pytest.raises(ReadError, match=r"a\.tif: cannot read its pixels"):
        mosaic.load_windows([Window(380, 380, 390, 390)])


@pytest.mark.parametrize(("max_cached_pixels", "repeat_count"), [(1 << 26, 0), (0, 4)])
def test_load_windows_decodes_tile_again_only_after_eviction(
    tmp_path, monkeypatch, max_cached_pixels, repeat_count
):
    monkeypatch.setattr("solarscale.imagery.mosaic._MAX_WARP_TILE_PX", 200)
    monkeypatch.setattr(on_demand, "_TASKS_PER_BATCH", 2)
    monkeypatch.setattr(on_demand, "_MAX_CACHED_PIXELS", max_cached_pixels)
    read_tiles = Mock(wraps=on_demand.read_tiles)
    monkeypatch.setattr(on_demand, "read_tiles", read_tiles)
    path = write_cog(tmp_path / "a.tif", generate_texture())
    mosaic = create_mosaic(load_rgb_sources(path), Window(0, 0, 448, 448))
    mosaic.load_windows([Window(176, 176, 208, 208)])
    mosaic.load_windows([Window(0, 0, 448, 448)])
    tiles = [tile for call in read_tiles.call_args_list for tile in call.args[1]]
    assert len(set(tiles)) == 25
    assert len(tiles) == 25 + repeat_count


def test_find_on_demand_layer_rejects_different_pixel_grids(tmp_path):
    write_cog(tmp_path / "a.tif", generate_texture())
    write_cog(tmp_path / "b.tif", generate_texture(), left=600.5)
    assert find_on_demand_layer(load_rgb_sources(tmp_path), FINE_GRID) is None
