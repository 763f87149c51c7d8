"""Reduced decoding gives the average of the full pixels, whatever the file's overviews contain."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import rasterio
import shapely
from rasterio.enums import Resampling

from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import ReadError
from solarscale.geo.window import Window
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.reduction import reduce_sources
from tests.helpers.imagery import load_rgb_sources, read_image, write_with_driver
from tests.helpers.synthetic import GRID, write_raster

SHAPE = (272, 400)
JPEG = {"compress": "jpeg", "photometric": "ycbcr"}
FORMATS = {
    "tiled.tif": JPEG,
    "striped.tif": JPEG | {"tiled": False, "blockysize": 16},
    "planar.tif": {"compress": "jpeg", "interleave": "band"},
    "webp.tif": {"compress": "webp"},
    "striped-webp.tif": {"compress": "webp", "tiled": False, "blockysize": 7},
    "levels.jp2": {"resolutions": 4, "blockxsize": 128, "blockysize": 128, "quality": 50},
    "one-level.jp2": {"resolutions": 1, "quality": 50},
}


def generate_texture(shape=SHAPE, seed=0):
    coarse = np.random.default_rng(seed).integers(40, 220, (shape[0] // 32, shape[1] // 32, 3))
    return cv2.resize(coarse.astype(np.uint8), shape[::-1])


def write_fine_raster(path, pixels, scale=2, **options):
    grid = replace(GRID, gsd=GRID.gsd / scale)
    if path.suffix == ".jp2":
        georeferencing = {"crs": grid.crs, "transform": grid.transform}
        return write_with_driver(path, pixels, "JP2OpenJPEG", **georeferencing, **options)
    return write_raster(path, pixels, grid=grid, **options)


def get_reduction(path):
    (source,) = reduce_sources(load_rgb_sources(path), GRID.gsd)
    return source.reduction


@pytest.mark.parametrize("scale", [2, 4, 8])
@pytest.mark.parametrize("name", FORMATS)
def test_read_mosaic_averages_reduced_source(tmp_path, name, scale):
    path = write_fine_raster(tmp_path / name, generate_texture(), scale, **FORMATS[name])
    extent = Window(0, 0, *SHAPE).scale_down(scale)
    window = Window(3, 5, extent.bottom + 2, extent.right + 2)
    image = read_image(path, window)
    with rasterio.open(path) as dataset:
        full_pixels = dataset.read().transpose(1, 2, 0)
    expected = full_pixels.reshape(extent.bottom, scale, -1, scale, 3).mean(axis=(1, 3))[3:, 5:]
    # A wavelet level is centered on the first pixel of each box.
    tolerance = scale if name == "levels.jp2" else 1
    assert get_reduction(path) == scale
    assert np.abs(image.pixels[:-2, :-2] - expected).mean() < tolerance
    assert image.acquisition_index[:-2, :-2].all()
    assert np.count_nonzero(image.acquisition_index) == expected[..., 0].size


@pytest.mark.parametrize("name", ["tiled.tif", "webp.tif", "levels.jp2"])
def test_read_mosaic_ignores_stale_overview_file(tmp_path, name):
    old_path = write_fine_raster(tmp_path / "old.tif", generate_texture(seed=1))
    with rasterio.Env(TIFF_USE_OVR=True), rasterio.open(old_path, "r+") as dataset:
        dataset.build_overviews([2], Resampling.nearest)
    (tmp_path / "old.tif.ovr").rename(tmp_path / f"{name}.ovr")
    path = write_fine_raster(tmp_path / name, generate_texture(), **FORMATS[name])
    image = read_image(path, Window(0, 0, *SHAPE).scale_down(2))
    assert np.abs(image.pixels - generate_texture()[::2, ::2].astype(int)).mean() < 4


@pytest.mark.parametrize(
    ("shape", "scale", "options", "expected_reduction"),
    [
        (SHAPE, 1, JPEG, 1),
        (SHAPE, 3, JPEG, 1),
        (SHAPE, 6, JPEG, 2),
        (SHAPE, 16, JPEG, 8),
        ((271, 400), 2, JPEG, 1),
        ((270, 400), 4, JPEG, 2),
        (SHAPE, 2, JPEG | {"left": 1}, 1),
        (SHAPE, 2, JPEG | {"nodata": 7}, 1),
        (SHAPE, 2, {"compress": "deflate"}, 1),
    ],
    ids=str,
)
def test_reduction_divides_boxes_and_file(tmp_path, shape, scale, options, expected_reduction):
    path = write_fine_raster(tmp_path / "a.tif", generate_texture(shape), scale, **options)
    assert get_reduction(path) == expected_reduction


def test_complementary_masks_of_reduced_sources_leave_no_gap(tmp_path):
    rows, columns = np.indices(SHAPE)
    is_left = columns < 100 + rows // 3
    for name, is_valid in {"a.tif": is_left, "b.tif": ~is_left}.items():
        path = write_fine_raster(tmp_path / name, generate_texture(), **JPEG)
        with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True), rasterio.open(path, "r+") as dataset:
            dataset.write_mask(is_valid)
    window = Window(0, 0, *SHAPE).scale_down(2)
    is_observed = read_image(tmp_path / "a.tif", window).acquisition_index > 0
    assert np.array_equal(is_observed, is_left[1::2, 1::2])
    assert read_image(tmp_path, window).acquisition_index.all()


def test_collar_sizes_of_reduced_source_are_in_file_pixels(tmp_path):
    pixels = generate_texture((640, 640))
    pixels[160:448, 160:448] = 0
    pixels[512:576, 512:576] = 0
    image = read_image(
        write_fine_raster(tmp_path / "a.tif", pixels, **JPEG), Window(0, 0, 320, 320)
    )
    assert not image.acquisition_index[82:222, 82:222].any()
    assert image.acquisition_index[240:].all()


def test_reduced_source_reads_only_tiles_in_aoi(tmp_path):
    (source,) = load_rgb_sources(write_fine_raster(tmp_path / "a.tif", generate_texture(), **JPEG))
    source = replace(source, aoi_px=shapely.box(260, 130, 380, 250))
    image = read_mosaic([source], GRID, Window(0, 0, 136, 200), RGB_BANDS)
    assert image.acquisition_index[64:128, 128:192].all()
    assert np.count_nonzero(image.acquisition_index) == 64 * 64


@pytest.mark.parametrize("name", ["tiled.tif", "webp.tif"])
def test_corrupt_tile_of_reduced_source_raises(tmp_path, name):
    path = write_fine_raster(tmp_path / name, generate_texture(), **FORMATS[name])
    with rasterio.open(path) as dataset:
        offset = int(dataset.get_tag_item("BLOCK_OFFSET_1_1", "TIFF", 1))
    with path.open("r+b") as file:
        file.seek(offset + 2)
        file.write(bytes(64))
    with pytest.raises(ReadError, match="cannot read its pixels"):
        read_image(path)
