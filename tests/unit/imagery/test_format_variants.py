"""Zarr stores, JPEG TIFFs and footprints as other software writes them."""

import numpy as np
import pytest
import rasterio
import simplejpeg
import tifffile
import xarray as xr
import zarr
from affine import Affine

from solarscale.core.constants import RGB_BANDS
from solarscale.geo.crs import LONLAT, reproject_points
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.imagery.catalog import load_sources
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.readers.pixels import read_window_into
from solarscale.imagery.source import ImageryOptions
from tests.helpers.imagery import (
    GEOREFERENCING,
    IMAGE,
    load_rgb_sources,
    read_image,
    write_with_driver,
    write_zarr,
)
from tests.helpers.synthetic import GRID, write_raster

pytestmark = pytest.mark.filterwarnings(
    "ignore:Consolidated metadata", "ignore:Dataset has no geo", "ignore:Object at"
)

WKT = rasterio.CRS.from_string(GRID.crs).to_wkt(version="WKT2_2019")
SPATIAL_ATTRIBUTES = {"spatial:transform": GRID.transform[:6], "spatial:dimensions": ["v", "u"]}


def write_level(path, pixels, attributes, group=None):
    image = xr.DataArray(pixels, dims=("v", "u", "band"), attrs=attributes)
    image.to_dataset(name="image").to_zarr(path, group=group, mode="a")
    return path


def write_multiscale(path):
    write_level(path, IMAGE[::2, ::2], {}, "coarse")
    write_level(path, IMAGE, {}, "fine")
    multiscales = {"layout": [{"asset": "coarse"}, {"asset": "fine", **SPATIAL_ATTRIBUTES}]}
    zarr.open_group(path).attrs.update({"multiscales": multiscales, "proj:code": GRID.crs})
    return path


def write_with_foreign_file(path):
    (write_zarr(path) / ".DS_Store").write_bytes(b"\0")
    return path


ZARR_WRITERS = {
    "wkt2": lambda path: write_level(path, IMAGE, {"proj:wkt2": WKT, **SPATIAL_ATTRIBUTES}),
    "projjson": lambda path: write_level(
        path,
        IMAGE,
        {"proj:projjson": rasterio.CRS.from_wkt(WKT).to_dict(projjson=True), **SPATIAL_ATTRIBUTES},
    ),
    "multiscale": write_multiscale,
    "foreign file": write_with_foreign_file,
}


@pytest.mark.parametrize("variant", ZARR_WRITERS)
def test_zarr_variant_is_read(tmp_path, variant):
    assert np.array_equal(read_image(ZARR_WRITERS[variant](tmp_path / "a.zarr")).pixels, IMAGE)


def test_zarr_written_by_gdal_is_read(tmp_path):
    path = write_with_driver(tmp_path / "a.zarr", IMAGE, "Zarr", **GEOREFERENCING)
    assert np.array_equal(read_image(path, crs=GRID.crs).pixels, IMAGE)


@pytest.mark.parametrize("variant", ["padded tables", "tall strip", "JFIF in RGB"])
def test_jpeg_tiff_variant_matches_gdal(tmp_path, variant):
    path = tmp_path / "a.tif"
    if variant == "padded tables":
        write_raster(path, IMAGE, compress="jpeg")
        with tifffile.TiffFile(path, mode="r+") as tiff:
            tables = tiff.pages.first.tags["JPEGTables"]
            tables.overwrite(tables.value + bytes(3))
    else:
        shape = (200, 300, 3) if variant == "tall strip" else IMAGE.shape
        strips = iter([simplejpeg.encode_jpeg(IMAGE, colorsubsampling="444")])
        options = {"compression": "jpeg", "subsampling": (1, 1), "rowsperstrip": shape[0]}
        tifffile.imwrite(path, strips, shape=shape, dtype="uint8", photometric="ycbcr", **options)
        if variant == "JFIF in RGB":
            with tifffile.TiffFile(path, mode="r+") as tiff:
                tiff.pages.first.tags["PhotometricInterpretation"].overwrite(2)
    (source,) = load_sources([path], ImageryOptions())
    pixels = np.zeros((*source.window.shape, 3), np.uint8)
    read_window_into(pixels, source, source.window, RGB_BANDS)
    with rasterio.open(path) as dataset:
        assert np.abs(pixels.astype(int) - dataset.read().transpose(1, 2, 0)).max() <= 2


def test_tiff_is_read_without_pread(tmp_path, monkeypatch):
    monkeypatch.delattr("os.pread")
    assert np.array_equal(read_image(write_raster(tmp_path / "a.tif", IMAGE)).pixels, IMAGE)


@pytest.mark.parametrize(
    ("crs", "edge", "step"), [("EPSG:4326", 180, 180 / 2**26), ("EPSG:3857", 20037508.343, 0.31)]
)
def test_tiles_that_end_at_antimeridian_are_read(tmp_path, crs, edge, step):
    top = reproject_points((180, -16.8), LONLAT, crs)[1]
    for name, left in {"west.tif": edge - IMAGE.shape[1] * step, "east.tif": -edge}.items():
        write_raster(
            tmp_path / name, IMAGE, crs=crs, transform=Affine(step, 0, left, 0, -step, top)
        )
    grid = Grid("EPSG:32760", 0.3, tuple(reproject_points((180, -16.8), LONLAT, "EPSG:32760")))
    image = read_mosaic(load_rgb_sources(tmp_path), grid, Window(-20, -320, 280, 320), RGB_BANDS)
    panel_px = np.count_nonzero(image.pixels[..., 2] > 170)
    assert panel_px == pytest.approx(2 * np.count_nonzero(IMAGE[..., 2] > 170), rel=0.1)
