"""The tile grid of a WMTS 1.0.0, with key-value or REST requests."""

import math
from contextlib import suppress
from urllib.parse import unquote, urljoin, urlsplit
from xml.etree.ElementTree import Element

from affine import Affine
from pyproj import CRS

from solarscale.core.errors import InputError, Parameter, StorageError
from solarscale.core.locations import HTTP_SCHEMES
from solarscale.core.service_urls import list_placeholders, parse_query
from solarscale.geo.window import Window
from solarscale.imagery.services.tiling import (
    ServiceCrs,
    ServiceRequest,
    TileGrid,
    format_choices,
    parse_service_crs,
    select_layer,
)
from solarscale.imagery.services.urls import copy_credentials, fill_placeholders, update_query

_STANDARD_PIXEL_M = 0.00028
_METERS_PER_DEGREE = 2 * math.pi * 6378137 / 360
_MAX_GSD_EXCESS = 1.05
_TILE_PARAMETERS = ("LAYER", "STYLE", "FORMAT", "TILEMATRIXSET", "TILEMATRIX", "TILEROW", "TILECOL")
_HREF_ATTRIBUTE = "{http://www.w3.org/1999/xlink}href"


def build_wmts_grid(request: ServiceRequest) -> TileGrid:
    """Describe a WMTS from its capabilities.

    Raises:
        InputError: The capabilities cannot be read, or the layer or level cannot be selected.
    """
    url = request.client.url
    root = _fetch_capabilities(request)
    parameters = parse_query(url)
    path_segments = unquote(urlsplit(url).path).split("/") if _is_rest_template(url) else []
    layers = _index_by_identifier(root, "Contents/Layer")
    url_layer = next((name for name in layers if name in path_segments), parameters.get("layer"))
    layer_name = select_layer(request, list(layers), url_layer)
    layer = layers[layer_name]
    links = {_get_text(link, "TileMatrixSet"): link for link in layer.iterfind("TileMatrixSetLink")}
    url_set = next((name for name in links if name in path_segments), None)
    matrix_sets = _index_by_identifier(root, "Contents/TileMatrixSet")
    set_name, crs = _select_matrix_set(
        request,
        {name: matrix_sets[name] for name in links if name in matrix_sets},
        url_set or parameters.get("tilematrixset"),
    )
    try:
        matrices = _index_by_identifier(matrix_sets[set_name], "TileMatrix")
        limits = {_get_text(e, "TileMatrix"): e for e in links[set_name].iter("TileMatrixLimits")}
        matrices = {name: matrices[name] for name in matrices if name in limits} or matrices
        transforms = {name: _read_transform(matrix, crs) for name, matrix in matrices.items()}
        level = _find_url_level(request, transforms) or _select_level(request, transforms, crs)
        tile_rows, tile_columns = _read_integers(matrices[level], "TileHeight", "TileWidth")
        extent = Window(0, 0, *_read_integers(matrices[level], "MatrixHeight", "MatrixWidth"))
        if level in limits:
            tags = ("MinTileRow", "MinTileCol", "MaxTileRow", "MaxTileCol")
            top, left, last_row, last_column = _read_integers(limits[level], *tags)
            extent &= Window(top, left, last_row + 1, last_column + 1)
    except ValueError:
        raise InputError(f"{request.name}: the tile matrix set {set_name} is invalid.") from None
    values = _read_dimensions(layer, parameters)
    values |= {"layer": layer_name, "tilematrixset": set_name, "tilematrix": level}
    template = _build_template(url, root, layer, values)
    return TileGrid(
        template=template,
        crs=crs.definition,
        transform=transforms[level],
        tile_shape=(tile_rows, tile_columns),
        limits=extent,
        layer="/".join(values.values()),
    )


def _is_rest_template(url: str) -> bool:
    return "tilerow" in list_placeholders(url.partition("?")[0])


def _fetch_capabilities(request: ServiceRequest) -> Element:
    url = request.client.url
    query: dict[str, str | None] = dict.fromkeys(_TILE_PARAMETERS)
    if not _is_rest_template(url):
        if not urlsplit(url).path.lower().endswith(".xml"):
            query |= {"SERVICE": "WMTS", "REQUEST": "GetCapabilities"}
        return request.client.fetch_capabilities(update_query(url, query), ("Capabilities",))

    # A template does not state its grid. The standard puts the document in an ancestor directory.
    parts = urlsplit(url)
    segments = unquote(parts.path).partition("{")[0].split("/")[:-1]
    for count in range(len(segments), 0, -1):
        for name in ("WMTSCapabilities.xml", "1.0.0/WMTSCapabilities.xml"):
            candidate = parts._replace(path="/".join([*segments[:count], name])).geturl()
            try:
                return request.client.fetch_capabilities(candidate, ("Capabilities",))
            except InputError as error:
                if type(error) is StorageError:
                    raise
    raise InputError(
        f"{request.name}: no WMTSCapabilities.xml was found above this template. Specify the URL "
        "of the capabilities or, for Web Mercator tiles, a template with {z}, {x} and {y}."
    )


def _get_text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _read_integers(element: Element, *tags: str) -> list[int]:
    return [int(_get_text(element, tag)) for tag in tags]


def _index_by_identifier(parent: Element, path: str) -> dict[str, Element]:
    return {_get_text(element, "Identifier"): element for element in parent.iterfind(path)}


def _select_matrix_set(
    request: ServiceRequest, matrix_sets: dict[str, Element], url_set: str | None
) -> tuple[str, ServiceCrs]:
    """Prefer a set that is true to scale, which is usually the imagery's native CRS."""
    candidates = [
        (name, crs)
        for name, element in matrix_sets.items()
        if url_set in (None, name)
        and (crs := parse_service_crs(_get_text(element, "SupportedCRS")))
    ]
    if not candidates:
        raise InputError(
            f"{request.name}: the layer has no tile matrix set {url_set or 'in a known CRS'}. "
            f"It has: {format_choices(list(matrix_sets))}."
        )
    return max(candidates, key=lambda candidate: candidate[1].is_true_to_scale(request.center))


def _read_transform(matrix: Element, crs: ServiceCrs) -> Affine:
    definition = CRS(crs.definition)
    unit_m = definition.axis_info[0].unit_conversion_factor
    if definition.is_geographic:
        unit_m = _METERS_PER_DEGREE
    pixel_size = float(_get_text(matrix, "ScaleDenominator")) * _STANDARD_PIXEL_M / unit_m
    if not 0 < pixel_size < math.inf:
        raise ValueError("ScaleDenominator must be positive")
    left, top = map(float, _get_text(matrix, "TopLeftCorner").split())
    # Some servers put the longitude first regardless of the CRS's axis order.
    is_longitude_first = definition.is_geographic and abs(left) > 90
    if crs.is_northing_first and not is_longitude_first:
        left, top = top, left
    return Affine(pixel_size, 0, left, 0, -pixel_size, top)


def _find_url_level(request: ServiceRequest, transforms: dict[str, Affine]) -> str | None:
    """Return the level that a REST template has in place of `{TileMatrix}`."""
    url = request.client.url
    if not _is_rest_template(url) or "tilematrix" in list_placeholders(url):
        return None
    segments = unquote(urlsplit(url).path).split("/")
    levels = [segment for segment in segments if segment in transforms]
    if not levels or request.options.zoom is not None:
        raise InputError(f"{request.name}: replace the level in this template by {{TileMatrix}}.")
    return levels[-1]


def _select_level(request: ServiceRequest, transforms: dict[str, Affine], crs: ServiceCrs) -> str:
    """Return the level that `zoom` names, or else the coarsest that is as fine as `request.gsd`."""
    unit_m = float(crs.measure_unit_m(request.center).max())
    gsds = {name: transform.a * unit_m for name, transform in transforms.items()}
    zoom = request.options.zoom
    if zoom is None:
        sufficient_levels = [name for name in gsds if gsds[name] <= request.gsd * _MAX_GSD_EXCESS]
        return max(sufficient_levels, key=gsds.__getitem__, default=min(gsds, key=gsds.__getitem__))
    for name in gsds:
        with suppress(ValueError):
            if int(name.rpartition(":")[2]) == zoom:
                return name
    choices = format_choices([f"{name} ({gsd:.2g} m)" for name, gsd in gsds.items()])
    raise InputError(Parameter("zoom", zoom), f" is not a level of {request.name}: {choices}.")


def _read_dimensions(layer: Element, parameters: dict[str, str]) -> dict[str, str]:
    """Return the style and the dimensions, such as `time`: the URL's, or else the defaults."""
    styles = _index_by_identifier(layer, "Style")
    default_styles = [name for name, style in styles.items() if style.get("isDefault") == "true"]
    values = {"style": next(iter([*default_styles, *styles]), "default")}
    for name, dimension in _index_by_identifier(layer, "Dimension").items():
        values[name.lower()] = _get_text(dimension, "Default") or _get_text(dimension, "Value")
    return {name: parameters.get(name, value) for name, value in values.items()}


def _build_template(url: str, root: Element, layer: Element, values: dict[str, str]) -> str:
    """Return the URL of a tile, with placeholders for its row and column."""
    url_format = parse_query(url).get("format")
    resources = layer.findall("ResourceURL[@resourceType='tile']")
    # Behind a proxy, links often have an internal host name, whereas the user's URL is reachable.
    encodings = root.iterfind("OperationsMetadata/Operation[@name='GetTile']//Value")
    is_document = urlsplit(url).path.lower().endswith(".xml")
    if not is_document and any(encoding.text == "KVP" for encoding in encodings):
        resources = []
    resources.sort(key=lambda resource: resource.get("format") != url_format)
    template = url
    if resources and not _is_rest_template(url):
        template = _resolve_link(url, resources[0].get("template", ""))
    if "tilerow" in list_placeholders(template) and (resources or _is_rest_template(url)):
        return fill_placeholders(template, dict(values))

    endpoint = root.find("OperationsMetadata/Operation[@name='GetTile']//Get")
    if endpoint is not None and is_document:
        template = _resolve_link(url, endpoint.get(_HREF_ATTRIBUTE, ""))
    query: dict[str, str | None] = {"SERVICE": "WMTS", "REQUEST": "GetTile", "VERSION": "1.0.0"}
    query |= {name.upper(): value for name, value in values.items()}
    query |= {
        "FORMAT": url_format or _get_text(layer, "Format"),
        "TILEROW": "{y}",
        "TILECOL": "{x}",
    }
    return update_query(template, query)


def _resolve_link(url: str, link: str) -> str:
    target = urljoin(url, link)
    if not target.startswith(HTTP_SCHEMES):
        raise InputError("The capabilities link to tiles that are not at an HTTP or HTTPS URL.")
    return copy_credentials(url, target)
