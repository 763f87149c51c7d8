"""The direct TIFF reader returns GDAL's pixels, and detects corrupt data."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import rasterio
import rasterio.shutil
import tifffile

from solarscale.core.errors import ReadError
from solarscale.geo.window import Window
from solarscale.imagery.catalog import load_sources
from solarscale.imagery.readers.gdal import GdalReader
from solarscale.imagery.readers.pixels import read_window_into
from solarscale.imagery.readers.tiff import open_tiff_reader
from solarscale.imagery.source import ImageryOptions
from tests.helpers.synthetic import write_raster

WINDOW = Window(5, 7, 300, 270)
STRIPED = {"tiled": False, "blockysize": 16}
PLANAR = {"interleave": "band"}
JPEG = {"compress": "jpeg"}
WEBP = {"compress": "webp"}
LOSSLESS_CODECS = ("none", "deflate", "lzw", "zstd", "packbits", "lzma")


def generate_gradients(band_count=3, dtype="uint8"):
    coarse = np.random.default_rng(0).uniform(0.2, 0.8, (band_count, 10, 9))
    smooth = np.dstack([cv2.resize(band, (270, 300)) for band in coarse])
    white_level = {"uint8": 255, "uint16": 4095, "float32": 1}[dtype]
    return (smooth * white_level).astype(dtype)


def load_source(path):
    (source,) = load_sources([path], ImageryOptions())
    return source


def read_window(source, reader):
    """Return the pixels and the missing mask of `WINDOW`, as decoded by `reader`."""
    pixels = np.zeros((*WINDOW.shape, len(source.bands)), np.uint8)
    missing = read_window_into(pixels, replace(source, reader=reader), WINDOW, source.bands)
    return pixels, missing


def is_read_directly(source):
    return not isinstance(open_tiff_reader(source), GdalReader)


@pytest.mark.parametrize(
    ("band_count", "dtype", "options"),
    [
        *((3, "uint8", {"compress": codec}) for codec in LOSSLESS_CODECS),
        (3, "uint8", {"compress": "deflate", "predictor": 2, **STRIPED}),
        (4, "uint8", {"compress": "lzw", "predictor": 2, **PLANAR}),
        (6, "uint16", {"compress": "zstd", "predictor": 2, "endianness": "big"}),
        (3, "uint16", {"bigtiff": "yes", **STRIPED, **PLANAR}),
        (3, "float32", {"compress": "deflate", "predictor": 3}),
        *((band_count, "uint8", JPEG) for band_count in (1, 3, 4)),
        (3, "uint8", JPEG | {"photometric": "minisblack"}),
        (3, "uint8", JPEG | PLANAR),
        *((band_count, "uint8", WEBP) for band_count in (3, 4)),
        (3, "uint8", WEBP | {"webp_lossless": True}),
        (3, "uint8", JPEG | {"photometric": "ycbcr"}),
        (3, "uint8", JPEG | STRIPED | {"photometric": "ycbcr", "jpegtablesmode": 0}),
    ],
    ids=str,
)
def test_tiff_reader_matches_gdal_pixels(tmp_path, band_count, dtype, options):
    pixels = generate_gradients(band_count, dtype)
    source = load_source(write_raster(tmp_path / "a.tif", pixels, **options))
    actual, _ = read_window(source, "tiff")
    expected, _ = read_window(source, "gdal")
    assert is_read_directly(source)
    assert np.array_equal(actual, expected)


@pytest.mark.parametrize("options", [WEBP | STRIPED, {"nbits": 7}, {"compress": "lerc"}])
def test_tiff_reader_falls_back_to_gdal_for_unsupported_encoding(tmp_path, options):
    source = load_source(write_raster(tmp_path / "a.tif", generate_gradients() // 2, **options))
    actual, _ = read_window(source, "tiff")
    expected, _ = read_window(source, "gdal")
    assert not is_read_directly(source)
    assert np.array_equal(actual, expected)
    assert actual.any()


@pytest.mark.parametrize("layout", ["tiled", "striped", "cog"])
def test_tiff_reader_matches_gdal_internal_mask(tmp_path, layout):
    options = STRIPED if layout == "striped" else {}
    path = write_raster(tmp_path / "a.tif", generate_gradients(), **options)
    is_valid = np.add(*np.indices((300, 270))) < 400
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True), rasterio.open(path, "r+") as dataset:
        dataset.write_mask(is_valid)
    if layout == "cog":
        rasterio.shutil.copy(path, tmp_path / "cog.tif", "COG", blocksize=128)
        path = tmp_path / "cog.tif"
    source = load_source(path)
    _, actual = read_window(source, "tiff")
    _, expected = read_window(source, "gdal")
    assert is_read_directly(source)
    assert np.array_equal(actual, expected)
    assert np.array_equal(actual, ~is_valid[WINDOW.slices])


@pytest.mark.parametrize("codec", ["jpeg", "deflate"])
@pytest.mark.parametrize("corruption", ["zeroed", "truncated"])
def test_tiff_reader_raises_on_corrupt_tile(tmp_path, codec, corruption):
    path = tmp_path / "a.tif"
    original_path = write_raster(tmp_path / "b.tif", generate_gradients())
    options = {"compress": codec, "blocksize": 128, "overviews": "none"}
    rasterio.shutil.copy(original_path, path, "COG", **options)
    with tifffile.TiffFile(path) as tiff:
        start = tiff.pages[0].dataoffsets[4] + tiff.pages[0].databytecounts[4] // 2
    stop = None if corruption == "truncated" else start + 300
    data = bytearray(path.read_bytes())
    data[start:stop] = bytes(300)
    path.write_bytes(data)
    with pytest.raises(ReadError, match=r"a\.tif: cannot read"):
        read_window(load_source(path), "tiff")
