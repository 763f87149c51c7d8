"""Windows of single-tile JPEG 2000 files equal GDAL's, and are decoded by one codec."""

import zipfile
from dataclasses import replace
from unittest.mock import Mock, create_autospec

import cv2
import numpy as np
import pytest
import rasterio
import rasterio.shutil
from rasterio.enums import ColorInterp

from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import ReadError
from solarscale.geo.window import Window
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.readers import openjpeg
from solarscale.imagery.readers.gdal import GdalReader
from solarscale.imagery.readers.openjpeg import WindowDecoder
from tests.helpers.imagery import load_rgb_sources, read_image
from tests.helpers.synthetic import GRID

SHAPE = (72, 2104)
WINDOWS = [Window(8, 1032, 72, 2048), Window(0, 0, 40, 1024), Window(16, 2048, 72, 2104)]


def write_jpeg2000(path, band_count=3, dtype="uint8", colors=None, **options):
    values = np.random.default_rng(0).integers(60, 250, (8, 200, band_count), np.uint8)
    pixels = cv2.resize(values, SHAPE[::-1]).astype(dtype) * (1 if dtype == "uint8" else 16)
    profile = (*SHAPE[::-1], band_count, GRID.crs, GRID.transform, dtype)
    options = {"blockxsize": 4096, "blockysize": 4096, "resolutions": 3} | options
    with rasterio.open("", "w+", "MEM", *profile) as dataset:
        dataset.write(pixels.transpose(2, 0, 1))
        if colors:
            dataset.colorinterp = [ColorInterp[name] for name in colors.split()]
        rasterio.shutil.copy(dataset, path, "JP2OpenJPEG", **options)
    return path


@pytest.mark.parametrize(
    ("options", "is_supported"),
    [
        ({}, True),
        ({"band_count": 4, "reversible": True, "quality": 100}, True),
        ({"band_count": 4, "colors": "red green blue alpha"}, True),
        ({"colors": "blue green red"}, True),
        ({"dtype": "uint16", "nbits": 12, "quality": "5,20", "tileparts": "resolutions"}, True),
        ({"geoboxes_after_jp2c": True}, True),
        ({"blockxsize": 1024, "blockysize": 1024}, False),
        ({"colors": "red green blue", "ycbcr420": True}, False),
        ({"band_count": 4, "colors": "red green blue alpha", "1bit_alpha": True}, False),
        ({"codec": "j2k"}, False),
    ],
)
def test_read_tile_matches_gdal(tmp_path, options, is_supported):
    path = write_jpeg2000(tmp_path / "a.jp2", **options)
    assert openjpeg.can_decode_windows(str(path)) == is_supported
    reader = GdalReader(*load_rgb_sources(path))
    with rasterio.open(path) as dataset:
        expected = dataset.read().transpose(1, 2, 0)
    for window in WINDOWS:
        pixels = reader.read_tile(window).pixels
        assert pixels.dtype == expected.dtype
        assert np.array_equal(pixels, expected[window.slices])


def test_read_reduced_tile_matches_gdal(tmp_path):
    path = write_jpeg2000(tmp_path / "a.jp2")
    reader = GdalReader(*load_rgb_sources(path))
    for reduction in (2, 4):
        with rasterio.open(path, overview_level=reduction // 2 - 1) as dataset:
            expected = dataset.read().transpose(1, 2, 0)
        for window in WINDOWS:
            pixels = reader.read_reduced_tile(window, reduction).pixels
            assert np.array_equal(pixels, expected[window.scale_down(reduction).slices])


def test_read_mosaic_decodes_reduced_level_in_larger_windows(tmp_path, monkeypatch):
    path = write_jpeg2000(tmp_path / "a.jp2")
    decode_window = create_autospec(WindowDecoder.decode_window)
    decode_window.side_effect = WindowDecoder.decode_window
    monkeypatch.setattr(WindowDecoder, "decode_window", decode_window)
    window = Window(0, 0, *SHAPE).scale_down(2)
    image = read_mosaic(load_rgb_sources(path), replace(GRID, gsd=0.6), window, RGB_BANDS)
    with rasterio.open(path, overview_level=0) as dataset:
        assert np.array_equal(image.pixels, dataset.read().transpose(1, 2, 0))
    assert decode_window.call_count == 2


def test_read_mosaic_reuses_codec_of_zip_member(tmp_path, monkeypatch):
    path = write_jpeg2000(tmp_path / "a.jp2")
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, "ü.jp2")
    open_stream = Mock(wraps=openjpeg._open_stream)
    monkeypatch.setattr(openjpeg, "_open_stream", open_stream)
    image = read_image(tmp_path / "a.zip", Window(0, 0, *SHAPE))
    with rasterio.open(path) as dataset:
        assert np.array_equal(image.pixels, dataset.read().transpose(1, 2, 0))
    assert open_stream.call_count == 2  # One for the header, and one for all three blocks.


def test_read_mosaic_accepts_tile_part_without_length_before_box(tmp_path):
    path = write_jpeg2000(tmp_path / "a.jp2", geoboxes_after_jp2c=True)
    expected = read_image(path, Window(0, 0, *SHAPE)).pixels
    content = bytearray(path.read_bytes())
    length_offset = content.index(b"\xff\x90\x00\x0a") + 6
    content[length_offset : length_offset + 4] = bytes(4)
    (tmp_path / "b.jp2").write_bytes(content)
    assert np.array_equal(read_image(tmp_path / "b.jp2", Window(0, 0, *SHAPE)).pixels, expected)


@pytest.mark.parametrize("zero_count", [0, 2000])
def test_read_mosaic_reports_truncated_file(tmp_path, zero_count):
    path = write_jpeg2000(tmp_path / "a.jp2")
    path.write_bytes(path.read_bytes()[:-2000] + bytes(zero_count))
    for _ in range(2):
        with pytest.raises(ReadError, match=r"a\.jp2: cannot read its pixels"):
            read_image(path, Window(0, 0, *SHAPE))
