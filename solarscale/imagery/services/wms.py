"""The tile grid of a WMS 1.1.1 or 1.3.0."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element

from affine import Affine

from solarscale.core.errors import InputError, StorageError
from solarscale.core.service_urls import parse_query
from solarscale.geo.crs import LONLAT, apply_affine, get_utm_crs, get_utm_strip, reproject_points
from solarscale.imagery.services.client import TileSizeError
from solarscale.imagery.services.tile_sizes import find_cached_size
from solarscale.imagery.services.tiling import (
    WEB_MERCATOR,
    ServiceRequest,
    TileGrid,
    format_choices,
    parse_service_crs,
    select_layer,
)
from solarscale.imagery.services.urls import update_query

_TILE_PX = 1024
_MIN_PROBED_TILE_PX = 256
_MAX_PROBE_RETRIES = 3
_PREFERRED_FORMATS = ("image/png", "image/jpeg", "image/tiff")
_MAX_CRS_CANDIDATES = 64
"""GeoServer lists every CRS that it knows."""
_MAP_PARAMETERS = ("LAYERS", "STYLES", "CRS", "SRS", "BBOX", "WIDTH", "HEIGHT", "FORMAT")


class _MapSettings(NamedTuple):
    version: str
    layer: str
    crs_name: str
    image_format: str
    tile_px: int = _TILE_PX


def build_wms_grid(request: ServiceRequest) -> TileGrid:
    """Describe a WMS. A GetMap URL with a layer, a CRS and a format works without capabilities.

    Raises:
        InputError: The capabilities cannot be read, or the layer or CRS cannot be selected.
    """
    parameters = parse_query(request.client.url)
    settings = _MapSettings(
        version=parameters.get("version", "1.1.1" if "srs" in parameters else "1.3.0"),
        layer=request.options.layer or parameters.get("layers") or parameters.get("layer", ""),
        crs_name=parameters.get("crs") or parameters.get("srs", ""),
        image_format=parameters.get("format", ""),
    )
    if not settings.image_format.startswith("image/"):
        settings = settings._replace(image_format="")
    try:
        settings = _apply_capabilities(request, settings)
    except InputError as error:
        # A transient failure must not change the grid, and with it the blocks' fingerprints.
        is_transient = type(error) is StorageError
        if is_transient or error.parameter == "layer" or not all(settings):
            raise
    crs = parse_service_crs(settings.crs_name)
    if crs is None:
        raise InputError(f"{request.name}: the CRS {settings.crs_name} is not an EPSG code.")
    pixel_sizes = [request.gsd] * 2
    if not crs.is_true_to_scale(request.center):
        exact_sizes = request.gsd / crs.measure_unit_m(request.center)
        pixel_sizes = [float(f"{size:.3g}") for size in exact_sizes]
    is_current_version = settings.version.startswith("1.3")
    query: dict[str, str | None] = {
        "SERVICE": "WMS",
        "REQUEST": "GetMap",
        "VERSION": settings.version,
        "LAYER": None,
        "LAYERS": settings.layer,
        "STYLES": parameters.get("styles", ""),
        "CRS": settings.crs_name if is_current_version else None,
        "SRS": None if is_current_version else settings.crs_name,
        "BBOX": "{bbox}",
        "WIDTH": str(settings.tile_px),
        "HEIGHT": str(settings.tile_px),
        "FORMAT": settings.image_format,
        "TRANSPARENT": "FALSE" if settings.image_format == "image/jpeg" else "TRUE",
        "EXCEPTIONS": None,  # The default is XML. An error drawn into the image would be scanned.
    }
    return TileGrid(
        template=update_query(request.client.url, query),
        crs=crs.definition,
        transform=Affine.scale(pixel_sizes[0], -pixel_sizes[1]),
        tile_shape=(settings.tile_px, settings.tile_px),
        layer=settings.layer,
        is_northing_first=is_current_version and crs.is_northing_first,
    )


def limit_image_size(request: ServiceRequest, grid: TileGrid) -> TileGrid:
    """Halve the tiles of `grid` until the service returns one. WMS 1.1.1 cannot state a limit.

    Raises:
        TileSizeError: The service rejects every size.
    """
    tile_px = grid.tile_shape[0]
    if tile_px // 2 < _MIN_PROBED_TILE_PX:
        return grid
    key = (request.name, grid.layer, tile_px)
    try:
        return _resize_tiles(grid, find_cached_size(key, partial(_probe_size, request, grid)))
    except TileSizeError:
        raise
    except StorageError:  # The scan reports it, if it persists, or accepts it as a gap.
        return grid


def _probe_size(request: ServiceRequest, grid: TileGrid) -> int:
    def get_retry_limit(error: Exception) -> int:
        return 0 if isinstance(error, TileSizeError) else _MAX_PROBE_RETRIES

    center = reproject_points([request.center], LONLAT, grid.crs)
    column, row = (apply_affine(~grid.tile_transform, center)[0] // 1).tolist()
    url = grid.format_url(int(row), int(column))
    tile_px = grid.tile_shape[0]
    try:
        request.client.fetch_tile(
            url, grid.tile_shape, is_sparse=False, get_retry_limit=get_retry_limit
        )
    except TileSizeError:
        if tile_px // 2 < _MIN_PROBED_TILE_PX:
            raise
        return _probe_size(request, _resize_tiles(grid, tile_px // 2))
    return tile_px


def _resize_tiles(grid: TileGrid, tile_px: int) -> TileGrid:
    template = update_query(grid.template, {"WIDTH": str(tile_px), "HEIGHT": str(tile_px)})
    return replace(grid, template=template, tile_shape=(tile_px, tile_px))


def _apply_capabilities(request: ServiceRequest, settings: _MapSettings) -> _MapSettings:
    """Check the layer, and fill in the settings that the URL omits."""
    query: dict[str, str | None] = dict.fromkeys(_MAP_PARAMETERS)
    query |= {"SERVICE": "WMS", "REQUEST": "GetCapabilities", "VERSION": settings.version}
    url = update_query(request.client.url, query)
    root = request.client.fetch_capabilities(url, ("WMS_Capabilities", "WMT_MS_Capabilities"))
    crs_names_by_layer: dict[str, list[str]] = {}
    leaf_names = []
    for element, crs_names in _iter_layers(root):
        if name := element.findtext("Name", "").strip():
            crs_names_by_layer[name] = crs_names
            if element.find("Layer") is None:
                leaf_names.append(name)
    layer = settings.layer
    if not set(layer.split(",")) <= crs_names_by_layer.keys():
        layer = select_layer(request, leaf_names or [*crs_names_by_layer], layer)
    first_names, *other_names = (crs_names_by_layer.get(name, []) for name in layer.split(","))
    shared_names = set(first_names).intersection(*other_names)
    crs_names = [name for name in first_names if name in shared_names]
    format_elements = root.iterfind("Capability/Request/GetMap/Format")
    formats = [(element.text or "").strip() for element in format_elements]
    default_format = next((name for name in _PREFERRED_FORMATS if name in formats), "image/png")
    size_limits = (root.findtext(f"Service/{tag}", "").strip() for tag in ("MaxWidth", "MaxHeight"))
    return _MapSettings(
        version=root.get("version", settings.version),
        layer=layer,
        crs_name=settings.crs_name or _select_crs(request, crs_names),
        image_format=settings.image_format or default_format,
        tile_px=min([_TILE_PX, *(int(text) for text in size_limits if text.isdecimal())])
        or _TILE_PX,
    )


def _iter_layers(root: Element) -> Iterator[tuple[Element, list[str]]]:
    """Yield each layer with its CRSs. Those with a bounding box, usually native, come first."""
    stack: list[tuple[Element, list[str]]] = [(e, []) for e in root.findall("Capability/Layer")]
    while stack:
        element, inherited_names = stack.pop()
        names = [box.get("CRS") or box.get("SRS", "") for box in element.iterfind("BoundingBox")]
        for child in element:
            if child.tag in ("CRS", "SRS"):
                names += (child.text or "").split()
        names = names + inherited_names if names else inherited_names
        yield element, names
        stack += [(child, names) for child in reversed(element.findall("Layer"))]


def _select_crs(request: ServiceRequest, names: list[str]) -> str:
    center = request.center
    utm_name = get_utm_crs(int(get_utm_strip(center[0])), is_northern=center[1] >= 0)
    candidates = names[:_MAX_CRS_CANDIDATES] + ([utm_name] if utm_name in names else [])
    for name in candidates:
        crs = parse_service_crs(name)
        if crs and crs.is_true_to_scale(center):
            return name
    for name in (WEB_MERCATOR, "EPSG:900913", "CRS:84", "EPSG:4326", *candidates):
        if name in names and parse_service_crs(name):
            return name
    raise InputError(
        f"{request.name} offers no known CRS ({format_choices(names)}). Set CRS= in the URL."
    )
