"""Describing the part of a service around the area of interest as one source."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import shapely
from affine import Affine

from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import InputError, Parameter
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import redact_url, split_query
from solarscale.core.service_urls import detect_protocol
from solarscale.geo.crs import LONLAT, apply_affine, reproject_geometry
from solarscale.geo.window import Window
from solarscale.imagery.dates import find_date_in_path
from solarscale.imagery.services.client import ServiceClient
from solarscale.imagery.services.responses import MAX_TILE_PX
from solarscale.imagery.services.tiling import ServiceRequest, TileGrid
from solarscale.imagery.services.urls import register_service_url
from solarscale.imagery.services.wms import build_wms_grid, limit_image_size
from solarscale.imagery.services.wmts import build_wmts_grid
from solarscale.imagery.services.xyz import build_xyz_grid, find_tile_size
from solarscale.imagery.source import ImageryOptions, Source

MAX_TILE_COUNT = 2_000_000

_MAX_SIDE_PX = 1 << 24
_MARGIN_PX = 256
"""Context for the installations at the border of the area of interest."""
_MAX_AOI_SEGMENT_DEGREES = 0.01
_ORTHOPHOTO_GSD = 0.2
"""The usual pixel size of agencies' orthophotos. A WMS does not state its own."""
_MAX_ROOFTOP_MODEL_GSD = 0.3


@dataclass(frozen=True, slots=True)
class ServiceSource(Source):
    """A source with the reader `service`.

    Attributes:
        grid: The service's tiles.
        tiles: The rows and columns of `grid` that the source spans.
        request_rate: The maximum requests per second, or None for the default.
    """

    grid: TileGrid = field(kw_only=True)
    tiles: Window = field(kw_only=True)
    request_rate: float | None = field(kw_only=True)


def describe_services(
    urls: Sequence[str],
    options: ImageryOptions,
    aoi: shapely.Geometry | None,
    model_gsd: float | None,
) -> list[ServiceSource]:
    """Describe services from their capabilities. Where they overlap, the first takes precedence.

    Args:
        urls: Locations for which `detect_protocol` returns a protocol.
        options: The imagery options.
        aoi: The area of interest in CRS84.
        model_gsd: Determines the default of `options.service_gsd`.

    Returns:
        One source for each of `urls`.

    Raises:
        InputError: `aoi` is None, too large or outside a service, or a service cannot be read.
    """
    if model_gsd and model_gsd <= _MAX_ROOFTOP_MODEL_GSD:
        model_gsd = min(model_gsd, _ORTHOPHOTO_GSD)
    sources = []
    for index, url in enumerate(urls):
        gsd = options.service_gsd or model_gsd
        if aoi is None or gsd is None:
            raise InputError(
                f"{redact_url(url)} is an imagery service, which only a scan within "
                "an area of interest can read. Set ",
                Parameter("aoi"),
                ".",
            )
        request = ServiceRequest(ServiceClient(url, options.request_rate), options, aoi, gsd)
        source = _build_source(request, _build_grid(request))
        sources.append(replace(source, precedence=-index))
        register_service_url(url)
    return sources


def _build_grid(request: ServiceRequest) -> TileGrid:
    protocol = detect_protocol(request.client.url)
    if protocol == "WMS":
        grid = build_wms_grid(request)
        _select_tiles(request, grid)
        return limit_image_size(request, grid)
    if protocol == "WMTS":
        return build_wmts_grid(request)
    grid = build_xyz_grid(request)
    _select_tiles(request, grid)  # Rejects too large an area before any request.
    return build_xyz_grid(request, find_tile_size(request, grid))


def _select_tiles(request: ServiceRequest, grid: TileGrid) -> Window:
    """Return the rows and columns of the tiles around the area of interest."""
    if not all(0 < side <= MAX_TILE_PX for side in grid.tile_shape):
        raise InputError(f"{request.name}: its tiles must have 1 to {MAX_TILE_PX:,} px per side.")
    area = reproject_geometry(
        request.aoi, LONLAT, grid.crs, max_segment_length=_MAX_AOI_SEGMENT_DEGREES
    )
    area = shapely.transform(area, partial(apply_affine, ~grid.tile_transform))
    tiles = Window(0, 0, 0, 0)
    if math.isfinite(sum(area.bounds)):
        margin = _MARGIN_PX / min(grid.tile_shape)
        tiles = Window.from_bounds(*area.envelope.buffer(margin).bounds)
    if grid.limits is not None:
        tiles &= grid.limits
    if tiles.is_empty:
        raise InputError(Parameter("aoi"), f" is outside the tiles of {request.name}. Check both.")
    tile_count = min(math.prod(tiles.shape), math.ceil(area.area + area.length / 2))
    side_px = max(tiles.shape) * max(grid.tile_shape)
    if tile_count > MAX_TILE_COUNT or side_px > _MAX_SIDE_PX:
        raise InputError(
            Parameter("aoi"),
            f" covers about {tile_count:,} tiles of {request.name} and spans {side_px:,} px. The "
            f"limits are {MAX_TILE_COUNT:,} tiles and {_MAX_SIDE_PX:,} px. Reduce the area or the "
            "resolution, or download the imagery as files.",
        )
    return tiles


def _build_source(request: ServiceRequest, grid: TileGrid) -> ServiceSource:
    tiles = _select_tiles(request, grid)
    tile_rows, tile_columns = grid.tile_shape
    offset = Affine.translation(tiles.left * tile_columns, tiles.top * tile_rows)
    pattern = request.options.date_pattern
    dated_url = split_query(request.client.url)[0] + split_query(request.name)[1]
    return ServiceSource(
        path=request.client.url,
        version=compute_fingerprint(request.name, grid.layer),
        reader="service",
        width=tiles.shape[1] * tile_columns,
        height=tiles.shape[0] * tile_rows,
        crs=grid.crs,
        transform=grid.transform @ offset,
        bands=request.options.bands or RGB_BANDS,
        is_lossy=True,
        acquisition_date=find_date_in_path(dated_url, pattern) if pattern else None,
        tile_shape=grid.tile_shape,
        grid=grid,
        tiles=tiles,
        request_rate=request.options.request_rate,
    )
