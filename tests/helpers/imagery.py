"""One synthetic image in many raster formats, and shortcuts for reading imagery."""

import logging
from contextlib import contextmanager
from unittest import mock

import numpy as np
import rasterio
import rioxarray
from affine import Affine

from solarscale.core.constants import RGB_BANDS
from solarscale.geo.window import Window
from solarscale.imagery.catalog import ImageryRequirements, load_sources
from solarscale.imagery.mosaic import read_mosaic
from solarscale.imagery.source import ImageryOptions
from tests.helpers.synthetic import GRID, paint_panels, write_raster

RGB_REQUIREMENTS = ImageryRequirements(GRID.gsd, RGB_BANDS)
GEOREFERENCING = {"crs": GRID.crs, "transform": GRID.transform}

IMAGE_SHAPE = (240, 300)
IMAGE_WINDOW = Window(0, 0, *IMAGE_SHAPE)
IMAGE_PANELS = [(20, 30, 44, 70), (100, 240, 130, 275), (180, 90, 200, 120)]
IMAGE = paint_panels(IMAGE_SHAPE, IMAGE_PANELS)
NIR_BAND = np.random.default_rng(1).integers(0, 200, (*IMAGE_SHAPE, 1), np.uint8)


def load_rgb_sources(location, **options):
    """Return the ranked sources at `location` for an RGB model on `GRID`."""
    return load_sources([location], ImageryOptions(**options), RGB_REQUIREMENTS)


def read_image(location, window=IMAGE_WINDOW, **options):
    """Return the RGB mosaic of `location` on `GRID`."""
    return read_mosaic(load_rgb_sources(location, **options), GRID, window, RGB_BANDS)


def get_file_names(files):
    """Return the last path component of each raster file, source or problem."""
    return [file.path.rpartition("/")[2] for file in files]


@contextmanager
def capture_package_log(caplog):
    """Send the package's log to `caplog`, even after the CLI has disabled its propagation."""
    with mock.patch.object(logging.getLogger("solarscale"), "handlers", [caplog.handler]):
        yield caplog


def write_with_driver(path, pixels, driver, **options):
    """Write uint8 pixels in any format, with only the georeferencing in `options`."""
    rows, columns, band_count = pixels.shape
    with rasterio.open(
        path, "w", driver, columns, rows, band_count, dtype="uint8", **options
    ) as dataset:
        dataset.write(pixels.transpose(2, 0, 1))
    return path


def write_png_with_world_file(path, *, has_prj=True):
    """Write `IMAGE` as a PNG with a world file and, optionally, a .prj file."""
    write_with_driver(path, IMAGE, "PNG")
    center = GRID.transform @ Affine.translation(0.5, 0.5)
    coefficients = (center.a, center.d, center.b, center.e, center.c, center.f)
    path.with_suffix(".pgw").write_text("\n".join(map(str, coefficients)))
    if has_prj:
        wkt = rasterio.CRS.from_string(GRID.crs).to_wkt(version="WKT1_ESRI")
        path.with_suffix(".prj").write_text(wkt)
    return path


def write_zarr(path, to_dataset=lambda image: image.to_dataset(name="image"), **options):
    """Write `IMAGE` as a Zarr store with 64 px chunks, converting it with `to_dataset`."""
    image = rioxarray.open_rasterio(write_raster(path.with_suffix(".tif"), IMAGE), chunks=64)
    store_path = path.with_suffix(".zarr")
    to_dataset(image).to_zarr(store_path, **options)
    return store_path


def write_named_bands(path, pixels, names):
    """Write a GeoTIFF whose bands have descriptions but no color interpretation."""
    with rasterio.open(write_raster(path, pixels, photometric="minisblack"), "r+") as dataset:
        dataset.descriptions = names
    return path


def _write_with_palette(path):
    colors, indices = np.unique(IMAGE.reshape(-1, 3), axis=0, return_inverse=True)
    write_raster(path, indices.reshape(*IMAGE_SHAPE, 1).astype(np.uint8), photometric="palette")
    with rasterio.open(path, "r+") as dataset:
        dataset.write_colormap(1, dict(enumerate(map(tuple, colors))))
    return path


def _to_flipped_dated_dataset(image):
    flipped = image.transpose("y", "x", "band")[::-1].chunk(y=64)
    return flipped.expand_dims(time=[np.datetime64("2024-05-06", "ns")]).to_dataset(name="image")


_SOUTH_UP = GRID.transform @ Affine(1, 0, 0, 0, -1, IMAGE_SHAPE[0])
_TRANSPOSED = GRID.transform @ Affine(0, 1, 0, 1, 0, 0)

FORMAT_WRITERS = {
    "south-up": lambda path: write_raster(path, IMAGE[::-1], transform=_SOUTH_UP),
    "transposed": lambda path: write_raster(path, IMAGE.swapaxes(0, 1), transform=_TRANSPOSED),
    "striped": lambda path: write_raster(path, IMAGE, tiled=False, blockysize=3, compress="lzw"),
    "12-bit": lambda path: write_raster(path, IMAGE.astype(np.uint16) * 16),
    "16-bit": lambda path: write_raster(path, IMAGE.astype(np.uint16) * 257),
    "signed": lambda path: write_raster(path, IMAGE.astype(np.int16) * 16, nodata=-9999),
    "float to 1": lambda path: write_raster(path, IMAGE.astype(np.float32) / 255),
    "float to 255": lambda path: write_raster(path, IMAGE.astype(np.float64)),
    "infrared as alpha": lambda path: write_raster(path, np.dstack([IMAGE, NIR_BAND])),
    "named bands": lambda path: write_named_bands(
        path, np.dstack([NIR_BAND, IMAGE[..., ::-1]]), ("NIR", "B", "G", "R")
    ),
    "palette": _write_with_palette,
    "double resolution": lambda path: write_raster(
        path, IMAGE.repeat(2, 0).repeat(2, 1), transform=GRID.transform @ Affine.scale(0.5)
    ),
    "compound crs": lambda path: write_raster(path, IMAGE, crs="EPSG:32632+5773"),
    "jpeg2000": lambda path: write_with_driver(
        path.with_suffix(".jp2"),
        IMAGE,
        "JP2OpenJPEG",
        quality=100,
        reversible=True,
        **GEOREFERENCING,
    ),
    "world file": lambda path: write_png_with_world_file(path.with_suffix(".png")),
    "aux.xml": lambda path: write_with_driver(
        path.with_suffix(".png"), IMAGE, "PNG", **GEOREFERENCING
    ),
    "zarr 2": lambda path: write_zarr(path, zarr_format=2),
    "zarr 3, bands last, south-up, dated": lambda path: write_zarr(path, _to_flipped_dated_dataset),
    "zarr 3, one variable per band": lambda path: write_zarr(
        path, lambda image: image.assign_coords(band=list(RGB_BANDS)).to_dataset("band")
    ),
}
"""Functions that write `IMAGE` losslessly near a .tif path, and return the location to read."""
