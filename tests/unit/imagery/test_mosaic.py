"""Mosaics of imagery in different formats, scales and overlaps."""

import os
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import numpy as np
import psutil
import pytest
import rasterio
from affine import Affine

from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import InputError
from solarscale.geo.gdal_env import CACHE_BYTES
from solarscale.geo.window import Window
from solarscale.imagery.mosaic import MosaicImage, read_mosaic
from tests.helpers.imagery import (
    FORMAT_WRITERS,
    IMAGE,
    IMAGE_SHAPE,
    IMAGE_WINDOW,
    NIR_BAND,
    load_rgb_sources,
    read_image,
    write_png_with_world_file,
    write_with_driver,
)
from tests.helpers.synthetic import GRID, paint_panels, write_raster

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata", "ignore:Dataset has no geo")


@pytest.mark.parametrize("format_name", FORMAT_WRITERS)
def test_read_mosaic_returns_same_pixels_for_every_format(tmp_path, format_name):
    path = FORMAT_WRITERS[format_name](tmp_path / "a.tif")
    image = read_image(path, IMAGE_WINDOW.pad(2))
    assert np.array_equal(image.pixels[2:-2, 2:-2], IMAGE)
    assert np.count_nonzero(image.acquisition_index) == np.prod(IMAGE_SHAPE)


@pytest.mark.parametrize("color", [0, 255])
def test_read_mosaic_masks_jpeg_collar_but_not_roofs(tmp_path, color):
    lower_pixels = paint_panels((600, 600), [(300, 400, 330, 440)])
    upper_pixels = paint_panels((600, 600), seed=1)
    rows, columns = np.indices((600, 600))
    is_collar = columns > 300 + rows // 9
    upper_pixels[is_collar] = color
    upper_pixels[100:140, 100:140] = color
    jpeg_options = {"compress": "jpeg", "photometric": "ycbcr"}
    write_raster(
        tmp_path / "a.tif", upper_pixels, tags={"ACQUISITION_DATE": "2024-06-02"}, **jpeg_options
    )
    write_raster(tmp_path / "b.tif", lower_pixels, tags={"ACQUISITION_DATE": "2024-06-01"})
    image = read_image(tmp_path, Window(0, 0, 600, 600))
    assert image.acquisition_index.all()
    assert (image.pixels == lower_pixels).all(axis=2)[is_collar].mean() > 0.999
    assert np.abs(image.pixels[105:135, 105:135].astype(int) - color).max() < 12


def test_read_mosaic_treats_sparse_tiles_as_unobserved(tmp_path):
    pixels = paint_panels((384, 384))
    pixels[128:256, 128:256] = 0
    path = write_raster(tmp_path / "a.tif", pixels, sparse_ok=True)
    image = read_image(path, Window(0, 0, 384, 384))
    assert np.count_nonzero(image.acquisition_index) == 8 * 128 * 128


def test_read_mosaic_uses_one_white_level_for_mostly_empty_file(tmp_path):
    pixels = np.zeros((3000, 300, 3), np.uint16)
    pixels[:240] = IMAGE * np.uint16(16)
    pixels[:40] //= 4
    image = read_image(write_raster(tmp_path / "a.tif", pixels, nodata=0, compress="deflate"))
    assert np.array_equal(image.pixels[:40], IMAGE[:40] // 4)
    assert np.array_equal(image.pixels[40:], IMAGE[40:])


def test_white_level_option_scales_unknown_range(tmp_path):
    path = write_raster(tmp_path / "a.tif", IMAGE[..., ::-1].astype(np.float32) * 40)
    with pytest.raises(InputError, match=r"a\.tif.*white_level"):
        read_image(path)
    image = read_image(path, white_level=255 * 40, bands=RGB_BANDS[::-1])
    assert np.array_equal(image.pixels, IMAGE)


def test_bands_option_declares_alpha_band(tmp_path):
    path = write_raster(tmp_path / "a.tif", np.dstack([IMAGE, NIR_BAND]))
    image = read_image(path, bands=(*RGB_BANDS, "alpha"))
    assert np.array_equal(image.acquisition_index > 0, NIR_BAND[..., 0] >= 64)


def test_crs_option_supplies_missing_crs(tmp_path):
    path = write_png_with_world_file(tmp_path / "a.png", has_prj=False)
    with pytest.raises(InputError, match=r"a\.png names no CRS.*crs="):
        read_image(path)
    assert np.array_equal(read_image(path, crs=GRID.crs).pixels, IMAGE)


def test_read_mosaic_prefers_finer_source_and_fills_from_coarser(tmp_path):
    coarse_pixels = paint_panels((120, 150)) // 2
    write_raster(tmp_path / "a.tif", coarse_pixels, transform=GRID.transform @ Affine.scale(2))
    write_raster(tmp_path / "b.tif", IMAGE[:, :100])
    pixels = read_image(tmp_path).pixels
    assert np.array_equal(pixels[:, :100], IMAGE[:, :100])
    assert ((pixels[:, 100:] >= 50) & (pixels[:, 100:] < 70)).all()


@pytest.mark.parametrize(("suffix", "driver"), [(".tif", "GTiff"), (".png", "PNG")])
def test_read_mosaic_is_thread_safe_and_limits_open_files(tmp_path, suffix, driver):
    for tile in IMAGE_WINDOW.iter_tiles(24, 30):
        path = tmp_path / f"{tile.top}-{tile.left}{suffix}"
        transform = GRID.transform @ Affine.translation(tile.left, tile.top)
        write_with_driver(path, IMAGE[tile.slices], driver, crs=GRID.crs, transform=transform)
    sources = load_rgb_sources(tmp_path)
    with ThreadPoolExecutor(4) as block_pool, ThreadPoolExecutor(4) as tile_pool:
        futures = [
            block_pool.submit(read_mosaic, sources, GRID, IMAGE_WINDOW, RGB_BANDS, tile_pool)
            for _ in range(4)
        ]
        assert all(np.array_equal(future.result().pixels, IMAGE) for future in futures)
        assert sum(str(tmp_path) in file.path for file in psutil.Process().open_files()) <= 16
    if "GDAL_CACHEMAX" not in os.environ:
        assert rasterio.env.get_gdal_config("GDAL_CACHEMAX") == CACHE_BYTES


def test_register_date_reuses_indices_and_saturates():
    image = MosaicImage.create_empty(Window(0, 0, 1, 1), 3)
    dates = [None, *(date(2024, 1, 1) + timedelta(days) for days in range(256))]
    assert [image.register_date(day) for day in dates] == [*range(1, 256), 255, 255]
    assert image.register_date(None) == 1
