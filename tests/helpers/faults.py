"""Tiled synthetic imagery, a way to corrupt it, and a comparison of atlases."""

from io import BytesIO

import geopandas
import numpy as np
import tifffile

import solarscale
from solarscale.core.storage import StoragePrefix
from solarscale.geo.window import Window
from tests.helpers.synthetic import paint_panels, write_raster

PANELS = [(20, 30, 32, 50), (100, 250, 110, 270), (120, 700, 140, 730), (200, 500, 215, 530)]
SHAPE = (256, 768)


def write_tiles(directory, panels=PANELS, shape=SHAPE, **options):
    """Write one file per block of 256 px, named `ROW-COLUMN.tif`, and return `directory`."""
    pixels = paint_panels(shape, panels)
    for tile in Window(0, 0, *shape).iter_tiles(256):
        path = directory / f"{tile.top // 256}-{tile.left // 256}.tif"
        write_raster(path, pixels[tile.slices], tile.top, tile.left, compress="deflate", **options)
    return directory


def corrupt_tile(path, tile_index):
    """Overwrite the data of one tile of a TIFF, leaving its header valid."""
    with tifffile.TiffFile(path) as tiff:
        offset = tiff.pages[0].dataoffsets[tile_index]
        byte_count = tiff.pages[0].databytecounts[tile_index]
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(b"\xaa" * byte_count)


def read_public_table(atlas, table="installations", year=2024):
    """Read one year of a public table from a local or remote atlas."""
    data = StoragePrefix.from_location(atlas).read(f"{table}/year={year}/part-0.parquet")
    return geopandas.read_parquet(BytesIO(data))


def assert_same_year(atlas, expected_atlas, year=2024):
    """Assert that two atlases have identical tables and rasters for `year`."""
    for table in ("installations", "coverage"):
        expected_rows = read_public_table(expected_atlas, table, year)
        assert read_public_table(atlas, table, year).equals(expected_rows)
    rasters = solarscale.open_rasters(atlas, year)
    expected_rasters = solarscale.open_rasters(expected_atlas, year)
    assert rasters.keys() == expected_rasters.keys()
    for zone in rasters:
        for variable in ("mask", "probability"):
            values = rasters[zone][variable].compute(scheduler="synchronous")
            expected_values = expected_rasters[zone][variable].compute(scheduler="synchronous")
            assert np.array_equal(values, expected_values)
