"""Cloud-optimized GeoTIFFs whose overviews are made in a given way."""

from dataclasses import replace

import rasterio
import rasterio.shutil
from affine import Affine

from tests.helpers.synthetic import GRID


def write_cog(
    path, pixels, gsd=0.15, left=0, overview_pixels=None, resampling="average", **options
):
    """Write a COG with two overviews, which are stale if `overview_pixels` is given.

    `left` is in the file's pixels, from the origin of `GRID`.
    """
    height, width, band_count = pixels.shape
    transform = replace(GRID, gsd=gsd).transform @ Affine.translation(left, 0)
    profile = (width, height, band_count, GRID.crs, transform, "uint8")
    with rasterio.open("", "w+", "MEM", *profile) as dataset:
        dataset.write((pixels if overview_pixels is None else overview_pixels).transpose(2, 0, 1))
        dataset.build_overviews([2, 4], rasterio.enums.Resampling[resampling])
        dataset.write(pixels.transpose(2, 0, 1))
        options = {"compress": "deflate", "blocksize": 128} | options
        rasterio.shutil.copy(dataset, path, "COG", **options)
    return path


def corrupt_tile(path, row, column):
    """Overwrite the start of one full-resolution tile."""
    with rasterio.open(path) as dataset:
        offset = int(dataset.get_tag_item(f"BLOCK_OFFSET_{column}_{row}", "TIFF", 1))
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(bytes(64))
