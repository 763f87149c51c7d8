"""Crawling static STAC catalogs and paged STAC APIs for the raster of each item."""

import codecs
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import parse_qs, unquote, urlencode, urlsplit

import shapely

from solarscale.core.buckets.planetary_computer import convert_asset_url
from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import InputError, Parameter, RequestRejectedError
from solarscale.core.http_session import READ_TIMEOUT_S, get_http_session
from solarscale.core.locations import HTTP_SCHEMES, redact_url
from solarscale.core.range_reads import map_requests
from solarscale.imagery.dates import parse_date_range
from solarscale.imagery.discovery.band_stack import stack_band_files
from solarscale.imagery.discovery.files import (
    RASTER_SUFFIXES,
    RasterFile,
    RasterHints,
    get_suffix,
    probe_raster_files,
    read_document,
    read_file_version,
    resolve_reference,
)
from solarscale.imagery.discovery.stac_filters import JsonObject, StacFilter
from solarscale.imagery.limits import MAX_DOCUMENT_BYTES, check_file_count
from solarscale.imagery.radiometry import parse_band_name
from solarscale.imagery.source import ImageryOptions

if TYPE_CHECKING:
    import requests

type _ItemFiles = dict[str, RasterHints]
"""The hints for one item's imagery, by path: a single file, or one file per band."""

_NON_IMAGERY_ROLES = {
    "thumbnail",
    "overview",
    "preview",
    "rendered_preview",
    "metadata",
    "data-mask",
}
_PAGE_SIZE = 250
_CHUNK_BYTES = 1 << 16


class _StacLink(NamedTuple):
    """A request for a document. With a JSON `body`, it is a POST request."""

    url: str
    body: str | None = None
    headers: tuple[tuple[str, str], ...] = ()
    is_next_page: bool = False


def is_stac_location(location: str) -> bool:
    """Return whether `location` is JSON. An HTTP URL with an unknown suffix is requested."""
    suffix = get_suffix(location)
    if suffix in (".json", ".geojson"):
        return not os.path.isdir(location)
    if not location.startswith(HTTP_SCHEMES) or suffix in (*RASTER_SUFFIXES, ".zarr"):
        return False
    with _open_response(_StacLink(location)) as response:
        first_chunk = next(response.iter_content(_CHUNK_BYTES), b"")
    return first_chunk.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")


def find_stac_rasters(
    location: str, options: ImageryOptions, aoi: shapely.Geometry | None
) -> list[RasterFile]:
    """Crawl a STAC document breadth-first.

    Args:
        location: A catalog, collection, item, item collection or search endpoint.
        options: Provides `asset` and `dates`.
        aoi: A geometry in CRS84 that an item's bounding box must intersect, or None.

    Returns:
        One raster with hints for each matching item.

    Raises:
        InputError: A document is unreadable or not STAC, or an item's asset is ambiguous.
    """
    # A date pattern overrides the items' dates, so they cannot be filtered here.
    period = parse_date_range(options.dates) if options.dates and not options.date_pattern else None
    visit_link = partial(
        _visit_link, stac_filter=StacFilter(aoi, period), asset_option=options.asset
    )
    frontier = [_StacLink(location)]
    seen_links = set(frontier)
    items: dict[tuple[str, ...], _ItemFiles] = {}
    while frontier:
        pages = map_requests(visit_link, frontier)
        frontier = []
        for links, page_items in pages:
            items.update({tuple(item): item for item in page_items})
            frontier += [link for link in dict.fromkeys(links) if link not in seen_links]
            seen_links.update(links)
            check_file_count(redact_url(location), max(len(seen_links), len(items)))
    paths = [path for item_paths in items for path in item_paths]
    files = {file.path: file for file in probe_raster_files(paths)}
    return [
        stack_band_files([files[path]._replace(hints=hints) for path, hints in item.items()])
        for item in items.values()
    ]


def _visit_link(
    link: _StacLink, stac_filter: StacFilter, asset_option: str | None
) -> tuple[list[_StacLink], list[_ItemFiles]]:
    """Return the links to follow from one document, and the files of its matching items."""
    try:
        link, document = _load_page(link, stac_filter)
        items = [document] if document["type"] == "Feature" else document.get("features", [])
        item_files = [
            _get_item_files(link.url, item, asset_option, stac_filter.get_acquisition_date(item))
            for item in filter(stac_filter.matches_item, items)
        ]
        relations = _select_relations(document)
        # An API filters its items itself, and may not update its extents.
        is_skipped = "items" not in relations and not stac_filter.matches_extent(document)
        links = [] if is_skipped else list(_iter_links(link, document, relations))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else redact_url(error)
        raise InputError(
            f"{redact_url(link.url)} is not a STAC catalog, collection or item ({cause}). "
            "Correct the file."
        ) from None
    return links, item_files


@contextmanager
def _open_response(link: _StacLink) -> Iterator[requests.Response]:
    headers = {"Content-Type": "application/json"} if link.body else {}
    try:
        with get_http_session().request(
            "POST" if link.body else "GET",
            link.url,
            data=link.body,
            headers=headers | dict(link.headers),
            timeout=READ_TIMEOUT_S,
            stream=True,
        ) as response:
            if not response.ok:
                raise RequestRejectedError(
                    f"{redact_url(link.url)}: cannot be fetched ({response.status_code} "
                    f"{response.reason}). Check the URL, and any signature in it."
                )
            yield response
    except OSError as error:
        raise InputError(
            f"{redact_url(link.url)}: cannot be fetched (", error, "). Check the URL."
        ) from None


def _load_page(link: _StacLink, stac_filter: StacFilter) -> tuple[_StacLink, JsonObject]:
    """Load a document. The first page of a search is filtered and enlarged on the server."""
    is_search = urlsplit(link.url).path.rstrip("/").endswith(("/search", "/items"))
    if not (link.url.startswith(HTTP_SCHEMES) and is_search) or link.is_next_page:
        return _load_document(link)
    parameters = stac_filter.build_search_parameters()
    try:
        return _load_document(_add_parameters(link, parameters | {"limit": _PAGE_SIZE}))
    except RequestRejectedError:  # Some servers reject a `limit` above their maximum.
        return _load_document(_add_parameters(link, parameters))


def _load_document(link: _StacLink) -> tuple[_StacLink, JsonObject]:
    """Return `link` with its URL after any redirects, and the document."""
    if not link.url.startswith(HTTP_SCHEMES):
        return link, json.loads(read_document(link.url))
    data = bytearray()
    with _open_response(link) as response:
        for chunk in response.iter_content(_CHUNK_BYTES):
            data += chunk
            if len(data) > MAX_DOCUMENT_BYTES:
                raise ValueError(f"it is over {MAX_DOCUMENT_BYTES >> 20} MiB")
    return link._replace(url=response.url) if response.history else link, json.loads(data)


def _select_relations(document: JsonObject) -> set[str]:
    """Return the link relations to follow. Pages of `items` are faster than single items."""
    if document["type"] in ("Feature", "FeatureCollection"):
        return {"next"} if document.get("features") else set()
    if document["type"] in ("Catalog", "Collection"):
        available = {link["rel"] for link in document.get("links", [])}
        preferences = ({"items"}, {"child", "item"}, {"search"})
        return next((relations for relations in preferences if relations & available), set())
    raise ValueError(f"its type is {document['type']}")


def _iter_links(
    parent: _StacLink, document: JsonObject, relations: set[str]
) -> Iterator[_StacLink]:
    links = [
        link
        for link in document.get("links", [])
        if link["rel"] in relations and "html" not in (link.get("type") or "")
    ]
    if relations & {"items", "search"}:  # They are listed once for each format and method.
        geojson_links = [link for link in links if "geo+json" in (link.get("type") or "")]
        links = geojson_links or links
    for link in links[:1] if relations == {"search"} else links:
        body = None
        if link.get("method") == "POST":
            parent_body = json.loads(parent.body or "{}") if link.get("merge") else {}
            body = json.dumps(parent_body | link.get("body", {}))
        headers = tuple(
            (name, ", ".join(value) if isinstance(value, list) else value)
            for name, value in link.get("headers", {}).items()
        )
        url = _resolve_href(parent.url, link["href"])
        yield _StacLink(url, body, headers, is_next_page=link["rel"] == "next")


def _resolve_href(document_url: str, href: str) -> str:
    """An href is percent-encoded, but many catalogs on disk or in a bucket write plain paths."""
    path = resolve_reference(document_url, href, is_url_encoded=True)
    if path.startswith(HTTP_SCHEMES) or unquote(href) == href:
        return path
    with suppress(RequestRejectedError):
        if read_file_version(path):
            return path
    return resolve_reference(document_url, unquote(href), is_url_encoded=True)


def _add_parameters(link: _StacLink, parameters: JsonObject) -> _StacLink:
    """Add the search parameters that `link` does not set itself."""
    url = urlsplit(link.url)
    existing = json.loads(link.body) if link.body else parse_qs(url.query)
    excluded_names = {*existing, "bbox"} if "intersects" in existing else set(existing)
    added = {name: value for name, value in parameters.items() if name not in excluded_names}
    if link.body:
        return link._replace(body=json.dumps(existing | added))
    if "bbox" in added:
        added["bbox"] = ",".join(map(str, added["bbox"]))
    query = "&".join(filter(None, [url.query, urlencode(added)]))
    return link._replace(url=url._replace(query=query).geturl())


def _is_imagery(key: str, asset: JsonObject) -> bool:
    has_image_type = str(asset.get("type")).startswith("image/")
    has_raster_suffix = get_suffix(asset["href"].partition("?")[0]) in RASTER_SUFFIXES
    roles = {key, *asset.get("roles", [])}
    has_imagery_role = "data" in roles or not _NON_IMAGERY_ROLES & roles
    return (has_image_type or has_raster_suffix) and has_imagery_role


def _is_visual(key: str, asset: JsonObject) -> bool:
    return bool({"visual", "image"} & {key, *asset.get("roles", [])})


def _get_band_names(metadata: JsonObject) -> tuple[str | None, ...]:
    bands = metadata.get("eo:bands") or metadata.get("bands") or []
    return tuple(
        parse_band_name(band.get("common_name"), band.get("eo:common_name"), band.get("name"))
        for band in bands
    )


def _get_single_band_name(key: str, asset: JsonObject) -> str | None:
    names = _get_band_names(asset)
    return parse_band_name(*names, key) if len(names) <= 1 else None


def _select_default_assets(assets: JsonObject) -> list[str]:
    """Prefer the visual asset, then one asset per color, then the finest. Empty in a tie."""

    def get_rank(key: str) -> tuple[bool, float]:
        asset = assets[key]
        return not _is_visual(key, asset), asset.get("gsd", asset.get("eo:gsd", 0))

    keys = [key for key in assets if _is_imagery(key, assets[key])]
    # If a band has two assets, the one named after the band sorts last and wins.
    sorted_keys = sorted(keys, key=lambda key: parse_band_name(key) is not None)
    keys_by_band = {_get_single_band_name(key, assets[key]): key for key in sorted_keys}
    if set(RGB_BANDS) <= set(keys_by_band):
        keys = [
            key
            for key in keys
            if _is_visual(key, assets[key]) or set(RGB_BANDS) <= set(_get_band_names(assets[key]))
        ]
        if not keys:
            return [keys_by_band[band] for band in (*RGB_BANDS, "nir") if band in keys_by_band]
    best_rank = min(map(get_rank, keys), default=None)
    best_keys = [key for key in keys if get_rank(key) == best_rank]
    return best_keys if len(best_keys) == 1 else []


def _get_item_files(
    document_url: str, item: JsonObject, asset_option: str | None, acquisition_date: date | None
) -> _ItemFiles:
    assets = item["assets"]
    if not asset_option:
        keys = _select_default_assets(assets)
    elif asset_option in assets:
        keys = [asset_option]
    else:
        keys = [key.strip() for key in asset_option.split(",")]
    if not keys or set(keys) - set(assets):
        raise InputError(
            f"{redact_url(document_url)}: item {item.get('id')} has the assets "
            f"{', '.join(assets)}. With ",
            Parameter("asset"),
            ", name the one that holds the imagery, or one for each band: RED,GREEN,BLUE.",
        )
    links = item.get("links") or []
    root_urls = [link.get("href", "") for link in links if link.get("rel") in ("root", "self")]
    files = {}
    for key in keys:
        metadata = item["properties"] | assets[key]
        epsg_crs = f"EPSG:{metadata['proj:epsg']}" if metadata.get("proj:epsg") else None
        coefficients = tuple(map(float, metadata.get("proj:transform") or ()))
        if len(keys) == 1:
            bands = _get_band_names(metadata)
        else:
            bands = (_get_single_band_name(key, assets[key]),)
        path = _resolve_href(document_url, metadata["href"])
        path = convert_asset_url(path, [document_url, *root_urls])
        files[path] = RasterHints(
            crs=metadata.get("proj:code") or epsg_crs or metadata.get("proj:wkt2"),
            transform=coefficients[:6] or None,
            bands=bands,
            acquisition_date=acquisition_date,
        )
    return files
