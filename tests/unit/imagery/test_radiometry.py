"""Band names and white levels are inferred from the right pixels, inherited, or refused."""

import numpy as np
import pytest
import rasterio

from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import InputError
from solarscale.imagery.catalog import load_sources
from solarscale.imagery.radiometry import parse_band_description
from solarscale.imagery.source import ImageryOptions
from tests.helpers.imagery import (
    IMAGE,
    NIR_BAND,
    RGB_REQUIREMENTS,
    load_rgb_sources,
    read_image,
    write_named_bands,
)
from tests.helpers.synthetic import write_raster


def scale_image(white_level, dtype="uint16"):
    return (IMAGE * (white_level / 255)).astype(dtype)


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Blue (475 nm)", "blue"),
        ("band_3_red", "red"),
        ("Near-IR 842", "nir"),
        ("560 nm", "green"),
        ("Red edge", "other"),
        ("Thermal infrared", "other"),
        ("Red, green and blue", None),
        ("Measured in 2020", None),
    ],
)
def test_parse_band_description(description, expected):
    assert parse_band_description(description) == expected


def test_five_bands_need_names(tmp_path):
    pixels = np.dstack([IMAGE[..., ::-1], NIR_BAND, NIR_BAND])
    with pytest.raises(InputError, match=r"a\.tif.*lacks red, green, blue.*bands"):
        read_image(write_named_bands(tmp_path / "a.tif", pixels, (None,) * 5))
    names = ("Blue (475 nm)", "Green (560 nm)", "Red (668 nm)", "Red edge", "NIR")
    image = read_image(write_named_bands(tmp_path / "b.tif", pixels, names))
    assert np.array_equal(image.pixels, IMAGE)


@pytest.mark.parametrize("fill_value", [255, 254, 128, 1])
def test_fill_does_not_make_infrared_an_alpha_band(tmp_path, fill_value):
    padding = ((0, 0), (0, 1200), (0, 0))
    pixels = np.pad(np.dstack([IMAGE, NIR_BAND]), padding, constant_values=fill_value)
    (source,) = load_rgb_sources(write_raster(tmp_path / "a.tif", pixels))
    assert source.bands == (*RGB_BANDS, "nir")


def test_unread_band_affects_neither_white_level_nor_mask(tmp_path):
    temperature = np.where(NIR_BAND > 20, NIR_BAND, np.nan)
    pixels = np.dstack([temperature, IMAGE / 255]).astype(np.float32)
    image = read_image(write_named_bands(tmp_path / "a.tif", pixels, ("LWIR", *RGB_BANDS)))
    assert np.array_equal(image.pixels, IMAGE)


@pytest.mark.parametrize("kind", ["saturated", "constant", "masked"])
def test_invalid_pixels_do_not_set_white_level(tmp_path, kind):
    pixels = scale_image(4095)
    values = {"saturated": 65535, "constant": 32767, "masked": scale_image(65535)[:, 157:]}
    pixels[:, 157:] = values[kind]
    path = write_raster(tmp_path / "a.tif", pixels)
    if kind == "masked":
        with rasterio.open(path, "r+") as dataset:
            dataset.write_mask(np.indices(dataset.shape)[1] < 157)
    assert load_rgb_sources(path)[0].white_level == 4095


@pytest.mark.parametrize(
    "pixels",
    [
        scale_image(2047),
        scale_image(6000),
        scale_image(10_000),
        ((IMAGE / 255) ** 2.2).astype(np.float32),
        scale_image(0.4, "float32"),
        scale_image(100, "float32"),
    ],
)
def test_dark_estimate_raises_and_suggests_valid_level(tmp_path, pixels):
    pixels = np.maximum(pixels, pixels.max() * (NIR_BAND < 2))  # Scattered highlights.
    path = write_raster(tmp_path / "a.tif", pixels)
    with pytest.raises(InputError, match=r"a\.tif.*too dark.*white_level=") as error:
        read_image(path)
    suggested_level = float(str(error.value).rpartition("=")[2].rstrip("."))
    assert read_image(path, white_level=suggested_level).pixels.max() >= 250


@pytest.mark.parametrize(("white_level", "effect"), [(1023, "saturated"), (65535, "too dark")])
def test_white_level_of_another_depth_raises(tmp_path, white_level, effect):
    with pytest.raises(InputError, match=effect):
        read_image(write_raster(tmp_path / "a.tif", scale_image(4095)), white_level=white_level)


@pytest.mark.parametrize(
    ("white_level", "expected"), [(4095, 4095), (4800, 4095), (1023, 1023), (65535, 65535)]
)
def test_inherited_white_level_applies_where_it_fits(tmp_path, white_level, expected):
    pixels = np.maximum(scale_image(white_level), np.uint16(white_level) * (NIR_BAND < 2))
    options = ImageryOptions().inherit_white_level({"255": 9, "4095": 2})
    (source,) = load_sources([write_raster(tmp_path / "a.tif", pixels)], options, RGB_REQUIREMENTS)
    assert source.white_level == expected


def test_blank_file_gets_white_level_of_other_files(tmp_path):
    write_raster(tmp_path / "a.tif", scale_image(4095))
    write_raster(tmp_path / "b.tif", np.full_like(IMAGE, 65535, np.uint16), left=300)
    assert [source.white_level for source in load_rgb_sources(tmp_path)] == [4095, 4095]
