"""Synthetic imagery, with blue rectangles as panels on gray noise, and its labels."""

import geopandas
import numpy as np
import rasterio
import shapely
from affine import Affine

from solarscale.geo.grid import Grid

PANEL_COLOR = (30, 40, 220)
GRID = Grid("EPSG:32632", 0.3, (614_400.0, 5_376_000.0))
"""Its origin is a block corner of an atlas, for any block size up to 8192 px."""


def paint_panels(shape, panels=(), seed=0):
    """Return (height, width, 3) uint8 pixels. Each panel is (top, left, bottom, right)."""
    gray = np.random.default_rng(seed).integers(100, 140, (*shape, 1), np.uint8)
    pixels = gray.repeat(3, axis=2)
    for top, left, bottom, right in panels:
        pixels[top:bottom, left:right] = PANEL_COLOR
    return pixels


def write_raster(path, pixels, top=0, left=0, grid=GRID, tags=None, **options):
    """Write a tiled GeoTIFF whose corner is at row `top` and column `left` of `grid`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    height, width, band_count = pixels.shape
    profile = {
        "driver": "GTiff",
        "crs": grid.crs,
        "transform": grid.transform @ Affine.translation(left, top),
        "tiled": True,
        "blockxsize": 128,
        "blockysize": 128,
        **options,
    }
    with rasterio.open(
        path, "w", height=height, width=width, count=band_count, dtype=pixels.dtype, **profile
    ) as file:
        file.write(pixels.transpose(2, 0, 1))
        file.update_tags(**tags or {})
    return path


def build_panel_frame(panels, grid=GRID, **columns):
    """Return (top, left, bottom, right) pixel rectangles as a GeoDataFrame in CRS84."""
    boxes = np.array([shapely.box(left, top, right, bottom) for top, left, bottom, right in panels])
    return geopandas.GeoDataFrame(columns, geometry=grid.to_lonlat(boxes), crs="OGC:CRS84")


def read_table(atlas, table="installations"):
    """Read a public table of the atlas at a local path, as a user of GeoPandas would."""
    return geopandas.read_parquet(atlas / table)
