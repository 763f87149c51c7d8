"""The tile grid of an XYZ template, in Web Mercator."""

import math
from functools import partial

import numpy as np
import shapely
from affine import Affine

from solarscale.core.errors import InputError, Parameter
from solarscale.core.service_urls import list_placeholders
from solarscale.geo.crs import LONLAT, apply_affine, reproject_points
from solarscale.geo.window import Window
from solarscale.imagery.services.tile_sizes import find_cached_size
from solarscale.imagery.services.tiling import WEB_MERCATOR, ServiceRequest, TileGrid
from solarscale.imagery.services.urls import fill_placeholders

_WORLD_WIDTH_M = 2 * math.pi * 6378137
_DEFAULT_TILE_PX = 256
_PROBE_GRID_SIDE = 8


def build_xyz_grid(request: ServiceRequest, tile_px: int = _DEFAULT_TILE_PX) -> TileGrid:
    """Describe an XYZ service whose tiles have `tile_px` pixels per side, without a request.

    Raises:
        InputError: `zoom` is not set, or the template has an unknown placeholder.
    """
    zoom = request.options.zoom
    if zoom is None:
        width_m = _WORLD_WIDTH_M * math.cos(math.radians(request.center[1]))
        suggested_zoom = math.ceil(math.log2(width_m / _DEFAULT_TILE_PX / request.gsd))
        raise InputError(
            f"{request.name} needs a zoom level. With 256 px tiles, ",
            Parameter("zoom", suggested_zoom),
            f" is the first that is as fine as {request.gsd:g} m.",
        )
    template = fill_placeholders(request.client.url, {"z": zoom})
    if unknown_names := list_placeholders(template) - {"x", "y", "-y"}:
        raise InputError(f"{request.name}: replace {{{min(unknown_names)}}} with its value.")
    pixel_size = _WORLD_WIDTH_M / 2**zoom / tile_px
    transform = Affine(pixel_size, 0, -_WORLD_WIDTH_M / 2, 0, -pixel_size, _WORLD_WIDTH_M / 2)
    limits = Window(0, 0, 2**zoom, 2**zoom)
    return TileGrid(template, WEB_MERCATOR, transform, (tile_px, tile_px), limits)


def find_tile_size(request: ServiceRequest, grid: TileGrid) -> int:
    """Return the side of a tile in pixels. It is cached, so that a resumed scan requests none.

    Raises:
        InputError: The sampled tiles are all missing, or a request fails.
    """
    key = (request.name, request.options.zoom)
    return find_cached_size(key, partial(_probe_tile_size, request, grid))


def _probe_tile_size(request: ServiceRequest, grid: TileGrid) -> int:
    west, south, east, north = request.aoi.bounds
    x, y = np.meshgrid(*np.linspace((west, south), (east, north), _PROBE_GRID_SIDE).T)
    links = shapely.shortest_line(request.aoi, shapely.points(x.ravel(), y.ravel()))
    lonlat = [request.center, *shapely.get_coordinates(links)[::2]]
    indices = apply_affine(~grid.tile_transform, reproject_points(lonlat, LONLAT, grid.crs))
    for column, row in dict.fromkeys(map(tuple, indices.astype(int).tolist())):
        bands = request.client.fetch_tile(grid.format_url(row, column), None, is_sparse=True)
        # A transparent placeholder may have any size.
        if bands is not None and bands.shape[2] > 1 and bands[3].any():
            return int(bands.shape[2])
    raise InputError(
        f"{request.name} has only missing or blank tiles at the sampled points of the area. Check ",
        Parameter("zoom", request.options.zoom),
        ", ",
        Parameter("aoi"),
        " and the order of {x} and {y}, or use {-y} for a TMS.",
    )
