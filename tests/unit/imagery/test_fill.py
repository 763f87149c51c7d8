"""Blank fill and transparency are unobserved, and flat surfaces of ordinary size are not."""

import numpy as np
import pytest
from affine import Affine

from solarscale.core.constants import RGB_BANDS
from solarscale.geo.window import Window
from solarscale.imagery.readers.pixels import read_window_into
from tests.helpers.imagery import load_rgb_sources
from tests.helpers.synthetic import GRID, PANEL_COLOR, paint_panels, write_raster

SHAPE = (640, 640)
HOLE = np.s_[60:560, 70:570]
HALF = np.s_[:, 301:]


def paint_patch(region, color, noise=0):
    pixels = paint_panels(SHAPE)
    offsets = np.random.default_rng(1).integers(-noise, noise + 1, pixels[region].shape)
    pixels[region] = np.clip(offsets + color, 0, 255)
    return pixels


def read_missing(path, window=None):
    (source,) = load_rgb_sources(path)
    window = window or source.window
    missing = read_window_into(np.zeros((*window.shape, 3), np.uint8), source, window, RGB_BANDS)
    return np.zeros(window.shape, bool) if missing is None else missing


@pytest.mark.parametrize(
    ("region", "color", "noise", "options"),
    [
        (HALF, 1, 0, {}),
        (HALF, 254, 0, {"nodata": 0}),
        (HALF, 128, 0, {"compress": "jpeg", "photometric": "ycbcr"}),
        (HALF, 252, 3, {}),
        (HOLE, 255, 0, {}),
        (HOLE, 128, 2, {"compress": "jpeg"}),
        (HOLE, (255, 0, 255), 0, {}),
        (HOLE, (20, 60, 90), 1, {}),
        (np.s_[200:440, 200:440], 128, 0, {}),
    ],
)
def test_fill_is_missing(tmp_path, region, color, noise, options):
    path = write_raster(tmp_path / "a.tif", paint_patch(region, color, noise), **options)
    missing = read_missing(path)
    assert missing[region].mean() > 0.999
    is_lossless = not noise and "compress" not in options
    missing[region] = False
    assert missing.mean() < (0.001 if is_lossless else 0.12)


@pytest.mark.parametrize(
    ("region", "color", "noise", "gsd"),
    [
        pytest.param(np.s_[100:430, 100:430], 255, 0, 0.3, id="saturated roof of 1 ha"),
        pytest.param(HOLE, 255, 0, 0.1, id="saturated roof in fine imagery"),
        pytest.param(np.s_[100:260, 100:260], 0, 0, 0.3, id="clipped shadow"),
        pytest.param(np.s_[100:400, 100:400], (20, 60, 70), 0, 0.3, id="compressed pond"),
        pytest.param(HOLE, (20, 60, 70), 3, 0.3, id="lake"),
        pytest.param(HOLE, 240, 6, 0.3, id="snow"),
    ],
)
def test_flat_surface_is_observed(tmp_path, region, color, noise, gsd):
    transform = GRID.transform @ Affine.scale(gsd / GRID.gsd)
    path = write_raster(tmp_path / "a.tif", paint_patch(region, color, noise), transform=transform)
    assert not read_missing(path).any()


@pytest.mark.parametrize(
    ("color", "drift", "is_fill"),
    [((44, 46, 45), 2, False), ((86, 82, 78), 1, False), (44, 0, True), (250, 2, True)],
)
def test_dark_patch_with_drift_is_observed_as_water(tmp_path, color, drift, is_fill):
    pixels = paint_patch(HOLE, color, noise=1)
    offsets = np.linspace(-drift - 0.49, drift + 0.49, 500).round()
    pixels[HOLE] = pixels[HOLE] + offsets[:, None]
    missing = read_missing(write_raster(tmp_path / "a.tif", pixels))
    assert missing[HOLE].mean() == pytest.approx(float(is_fill), abs=0.001)


def test_panel_rows_that_alias_to_one_color_are_observed(tmp_path):
    pixels = paint_panels(SHAPE)
    pixels[np.arange(SHAPE[0]) % 16 < 13] = PANEL_COLOR
    assert not read_missing(write_raster(tmp_path / "a.tif", pixels)).any()


@pytest.mark.parametrize(("region", "expected"), [(HOLE, True), (np.s_[60:260, 70:270], False)])
def test_patch_is_measured_beyond_window(tmp_path, region, expected):
    path = write_raster(tmp_path / "a.tif", paint_patch(region, 255))
    assert (read_missing(path, Window(0, 0, 200, 200))[60:, 70:] == expected).all()


def test_small_blank_file_is_missing(tmp_path):
    path = write_raster(tmp_path / "a.tif", np.full((100, 100, 3), 254, np.uint8))
    assert read_missing(path).all()


@pytest.mark.parametrize(
    ("dtype", "white_level", "opaque"),
    [("uint8", 255, 255), ("uint16", 4095, 65535), ("uint16", 4095, 255), ("float32", 1, 1)],
)
def test_nearly_transparent_pixels_are_missing(tmp_path, dtype, white_level, opaque):
    opacity = np.ones((256, 256))
    opacity[:, 64:] = np.random.default_rng(0).uniform(0.004, 0.04, (256, 192))
    opacity[:8, :64] = 0.6
    colors = paint_panels((256, 256)) * (white_level / 255)
    pixels = np.dstack([colors, opacity * opaque]).astype(dtype)
    path = write_raster(tmp_path / "a.tif", pixels, photometric="rgb", alpha="yes")
    assert np.array_equal(read_missing(path), opacity < 0.5)
