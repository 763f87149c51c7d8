"""A loopback WMS, WMTS and XYZ server that renders rasters with GDAL, with injectable faults."""

import io
import math
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from PIL import Image
from rasterio.coords import disjoint_bounds
from rasterio.transform import array_bounds, from_bounds
from rasterio.warp import Resampling, reproject, transform_bounds

WORLD_WIDTH_M = 2 * math.pi * 6378137
NORTHING_FIRST_CRSS = ("EPSG:4326", "EPSG:3035")
MATRIX_SETS = {"utm": ("EPSG:25832", 200_000, 6_000_000), "laea": ("EPSG:3035", 4e6, 3e6)}
"""The CRS, left and top of each tile matrix set."""
LEVEL_GSDS = (0.8, 0.4, 0.2, 0.1)
FAULTS = ("503", "429", "disconnect", "short body", "truncated", "xml", "html", "empty")

_RENDER_POOL = ThreadPoolExecutor(1)
"""Each request has a new thread, in which PROJ would load its database again."""


class TileServer(ThreadingHTTPServer):
    """Serves `rasters`, a list of ((band, y, x) pixels, transform, CRS).

    Attributes:
        layers: The advertised layers.
        crs_names: The CRSs of the WMS.
        key: If set, the value of the required query parameter `key`.
        path_key: If set, the required first segment of the path.
        max_width: The `MaxWidth` of the WMS's capabilities.
        actual_max_width: A wider GetMap request gets an exception report.
        retry_after: If set, the `Retry-After` header of HTTP 429.
        select_fault: Returns a fault or None, given a tile's path and its number of requests.
        tile_counts: The number of requests for each tile's path.
        request_times: When each request arrived.
    """

    def __init__(self, rasters):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.rasters = rasters
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.layers = ["ortho"]
        self.crs_names = ["EPSG:4326", "EPSG:25832"]
        self.key = None
        self.path_key = None
        self.max_width = 256
        self.actual_max_width = 4096
        self.retry_after = None
        self.select_fault = lambda path, count: None
        self.tile_counts = Counter()
        self.request_times = []

    def render_image(self, crs, bounds, side_px, image_format):
        """Return the encoded image. Without imagery, a PNG is transparent and a JPEG white."""
        bands = np.zeros((3, side_px, side_px), np.uint8)
        target = {"dst_crs": crs, "dst_transform": from_bounds(*bounds, side_px, side_px)}
        for pixels, transform, source_crs in self.rasters:
            source_bounds = array_bounds(*pixels.shape[1:], transform)
            if disjoint_bounds(source_bounds, transform_bounds(crs, source_crs, *bounds)):
                continue
            reproject(
                np.maximum(pixels, 1),
                bands,
                src_transform=transform,
                src_crs=source_crs,
                resampling=Resampling.bilinear,
                init_dest_nodata=False,
                **target,
            )
        is_covered = bands.any(axis=0)
        output = io.BytesIO()
        if image_format.endswith("png"):
            pixels = np.dstack([*bands, is_covered * np.uint8(255)])
            Image.fromarray(pixels).save(output, "PNG", compress_level=1)
        else:
            bands[:, ~is_covered] = 255
            Image.fromarray(np.dstack(bands)).save(output, "JPEG", quality=90)
        return output.getvalue()

    def build_wms_capabilities(self, version):
        """Return a document whose layers inherit their CRSs."""
        root, tag = ("WMS_Capabilities", "CRS")
        if version == "1.1.1":
            root, tag = ("WMT_MS_Capabilities", "SRS")
        crs_elements = "".join(f"<{tag}>{name}</{tag}>" for name in self.crs_names)
        layers = "".join(f"<Layer><Name>{name}</Name></Layer>" for name in self.layers)
        return f"""<{root} version="{version}" xmlns="http://www.opengis.net/wms">
            <Service><MaxWidth>{self.max_width}</MaxWidth></Service><Capability>
            <Request><GetMap><Format>image/jpeg</Format><Format>image/png</Format></GetMap></Request>
            <Layer>{crs_elements}{layers}</Layer></Capability></{root}>"""

    def build_wmts_capabilities(self, *, is_rest):
        """Return a document with a link to each of `MATRIX_SETS`."""
        root = f"{self.url}/{self.path_key}" if self.path_key else self.url
        contents = ""
        links = ""
        for name, (crs, left, top) in MATRIX_SETS.items():
            corner = f"{top} {left}" if crs in NORTHING_FIRST_CRSS else f"{left} {top}"
            matrices = "".join(
                f"""<TileMatrix><ows:Identifier>{level:02}</ows:Identifier>
                <ScaleDenominator>{gsd / 0.00028}</ScaleDenominator>
                <TopLeftCorner>{corner}</TopLeftCorner>
                <TileWidth>256</TileWidth><TileHeight>256</TileHeight>
                <MatrixWidth>50000</MatrixWidth><MatrixHeight>50000</MatrixHeight></TileMatrix>"""
                for level, gsd in enumerate(LEVEL_GSDS)
            )
            contents += f"""<TileMatrixSet><ows:Identifier>{name}</ows:Identifier>
                <ows:SupportedCRS>urn:ogc:def:crs:EPSG:6.3:{crs[5:]}</ows:SupportedCRS>
                {matrices}</TileMatrixSet>"""
            links += f"<TileMatrixSetLink><TileMatrixSet>{name}</TileMatrixSet></TileMatrixSetLink>"
        for name in self.layers:
            path = "{TileMatrixSet}/{TileMatrix}/{TileRow}/{TileCol}.jpg"
            resource = f'<ResourceURL resourceType="tile" template="{root}/rest/{name}/{path}"/>'
            contents += f"""<Layer><ows:Identifier>{name}</ows:Identifier>
                <Format>image/png</Format>{links}{resource if is_rest else ""}</Layer>"""
        return f"""<Capabilities xmlns="http://www.opengis.net/wmts/1.0"
            xmlns:ows="http://www.opengis.net/ows/1.1"><Contents>{contents}</Contents>
            </Capabilities>"""


def _parse_tile_request(path, query):
    """Return the CRS, bounds, size and format of a tile request, or None for other requests."""
    if query.get("request") == "GetMap":
        is_current_version = query["version"] == "1.3.0"
        crs = query["crs" if is_current_version else "srs"]
        bounds = np.array(query["bbox"].split(","), float)
        if is_current_version and crs in NORTHING_FIRST_CRSS:
            bounds = bounds[[1, 0, 3, 2]]
        return crs, bounds, int(query["width"]), query["format"]
    if match := re.fullmatch(r"/(xyz|tms)(\d+)/(\d+)/(\d+)/(\d+)\.(png|jpg)", path):
        side_px, zoom, column, row = map(int, match.groups()[1:5])
        row = 2**zoom - 1 - row if match[1] == "tms" else row
        size = WORLD_WIDTH_M / 2**zoom
        left, top = column * size - WORLD_WIDTH_M / 2, WORLD_WIDTH_M / 2 - row * size
        return "EPSG:3857", (left, top - size, left + size, top), side_px, match[6]
    if match := re.fullmatch(r"/rest/\w+/(\w+)/(\d\d)/(\d+)/(\d+)\.(jpg)", path):
        values = match.groups()
    elif query.get("request") == "GetTile":
        names = ("tilematrixset", "tilematrix", "tilerow", "tilecol", "format")
        values = [query[name] for name in names]
    else:
        return None
    set_name, level, row, column, image_format = values
    crs, left, top = MATRIX_SETS[set_name]
    size = 256 * LEVEL_GSDS[int(level)]
    left, top = left + int(column) * size, top - int(row) * size
    return crs, (left, top - size, left + size, top), 256, image_format


def _build_exception_report(text):
    return f"""<?xml version="1.0"?><ServiceExceptionReport><ServiceException>
        {text}</ServiceException></ServiceExceptionReport>"""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.request_times.append(time.monotonic())
        url = urlsplit(self.path)
        query = {name.lower(): value for name, value in parse_qsl(url.query)}
        prefix = f"/{server.path_key}" if server.path_key else ""
        is_authorized = url.path.startswith(prefix) and query.get("key") == server.key
        url = url._replace(path=url.path.removeprefix(prefix).partition(";")[0])
        if not is_authorized:
            self._send_body(403, b"")
        elif int(query.get("width", 0)) > server.actual_max_width:
            self._send_body(200, _build_exception_report("Image size out of range").encode())
        elif tile := _parse_tile_request(url.path, query):
            self._send_tile(tile)
        elif url.path == "/wms":
            self._send_body(200, server.build_wms_capabilities(query["version"]).encode())
        elif url.path in ("/wmts", "/rest/1.0.0/WMTSCapabilities.xml"):
            document = server.build_wmts_capabilities(is_rest=url.path != "/wmts")
            self._send_body(200, document.encode())
        else:
            self._send_body(404, b"")

    def _send_tile(self, tile):
        server = self.server
        server.tile_counts[self.path] += 1
        fault = server.select_fault(self.path, server.tile_counts[self.path])
        exception = _build_exception_report(f"Quota of {server.key or server.path_key} exceeded")
        bodies = {"xml": exception, "html": f"<html>Error at {self.path}</html>", "empty": ""}
        if fault in bodies:
            self._send_body(200, bodies[fault].encode())
        elif fault and fault.isdecimal():
            self._send_body(int(fault), b"")
        elif fault != "disconnect":
            body = _RENDER_POOL.submit(server.render_image, *tile).result()
            sent_body = body[: len(body) * 2 // 3] if fault else body
            self._send_body(200, sent_body, len(body) if fault == "short body" else None)

    def _send_body(self, status_code, body, content_length=None):
        self.send_response(status_code)
        self.send_header("Content-Length", str(content_length or len(body)))
        if status_code == 429 and self.server.retry_after:
            self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@contextmanager
def serve_tiles(rasters):
    """Yield a running `TileServer`."""
    with TileServer(rasters) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
