"""Web Mercator tiles. World coordinates span the unit square, with y increasing southward."""

import math
from typing import NamedTuple

import numpy as np

from solarscale.geo.grid import Grid
from solarscale.geo.window import Window

TILE_PX = 512
MAX_ZOOM = 23
_MAX_LATITUDE = 85.05
_EQUATOR_M = 2 * math.pi * 6_378_137


def lonlat_to_world(lonlat: np.ndarray) -> np.ndarray:
    """Project (..., 2) longitudes and latitudes in degrees to world x and y, from 0 to 1."""
    latitude = np.radians(lonlat[..., 1].clip(-_MAX_LATITUDE, _MAX_LATITUDE))
    x = lonlat[..., 0] / 360 + 0.5
    y = 0.5 - np.arcsinh(np.tan(latitude)) / (2 * np.pi)
    return np.stack([x, y], axis=-1)


class MercatorTile(NamedTuple):
    """The zoom, column and row of a tile of `TILE_PX` pixels."""

    z: int
    x: int
    y: int

    @property
    def grid(self) -> Grid:
        """The pixel grid of the entire world at this zoom."""
        pixel_size_m = _EQUATOR_M / 2**self.z / TILE_PX
        return Grid("EPSG:3857", pixel_size_m, (-_EQUATOR_M / 2, _EQUATOR_M / 2))

    @property
    def window(self) -> Window:
        """The tile's pixels in `grid`."""
        return Window(self.y, self.x, self.y + 1, self.x + 1).scale_up(TILE_PX)

    def compute_bounds(self, padding_px: float = 0) -> np.ndarray:
        """Return west, south, east and north in degrees, with `padding_px` on every side."""
        edges = np.array([-padding_px, TILE_PX + padding_px]) / TILE_PX
        world_x = (self.x + edges) / 2**self.z
        world_y = (self.y + edges) / 2**self.z
        west, east = world_x * 360 - 180
        north, south = np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * world_y))))
        return np.array([west, south, east, north])

    def lonlat_to_pixels(self, lonlat: np.ndarray) -> np.ndarray:
        """Project (..., 2) longitudes and latitudes to x and y from the tile's top-left corner."""
        return (lonlat_to_world(lonlat) * 2**self.z - (self.x, self.y)) * TILE_PX
