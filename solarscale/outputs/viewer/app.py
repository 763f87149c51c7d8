"""The viewer's HTTP routes. None takes a file path: assets are listed, and the rest is computed."""

import logging
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, override
from urllib.parse import urlsplit

import cv2
import numpy as np
from flask import Flask, Response, abort, request, send_file
from flask.json.provider import DefaultJSONProvider
from flask.typing import ResponseReturnValue

from solarscale.analysis.aggregation.region_sets import get_region_sources
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, MissingDataError, ReadError, SolarscaleError
from solarscale.core.plotting import PALETTE
from solarscale.outputs.viewer.atlas_state import AtlasState
from solarscale.outputs.viewer.browse_routes import create_browse_blueprint
from solarscale.outputs.viewer.feature_layers import compute_manifest_version
from solarscale.outputs.viewer.mercator import MAX_ZOOM, TILE_PX, MercatorTile
from solarscale.outputs.viewer.review_routes import create_review_blueprint
from solarscale.outputs.viewer.year_layers import redact_error, render_for_page

_PAGE_DIRECTORY = Path(__file__).parent / "page"
# Unmodified files of the npm package leaflet 1.9.4.
_LEAFLET_DIRECTORY = Path(__file__).parent / "vendor" / "leaflet"
_ASSET_PATHS = {
    **{path.name: path for path in _PAGE_DIRECTORY.iterdir()},
    **{name: _LEAFLET_DIRECTORY / name for name in ("leaflet.js", "leaflet.css")},
}
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
# Unobserved and observed BGRA colors, each packed into one uint32 for a fast lookup.
_COVERAGE_COLORS = np.array([(0, 0, 0, 0), (74, 60, 50, 255)], np.uint8).view(np.uint32)
_TILE_RULE = "<int:z>/<int:x>/<int:y>"
_MAX_BODY_BYTES = 32 << 20
_JPEG_QUALITY = 90
_logger = logging.getLogger(__name__)


class _JsonProvider(DefaultJSONProvider):
    """Writes dates in ISO format, and keeps the order of keys."""

    default = staticmethod(str)
    sort_keys = False


class _ViewerApp(Flask):
    json_provider_class = _JsonProvider

    def __init__(self, state: AtlasState) -> None:
        super().__init__(__name__, static_folder=None)
        self._state = state

    @override
    def dispatch_request(self) -> ResponseReturnValue:
        try:
            return super().dispatch_request()
        except MissingDataError:
            # `prune` deletes the files of a snapshot that newer results have replaced.
            self._state.reload_atlas()
            return super().dispatch_request()


def create_app(state: AtlasState, basemap: str | None) -> Flask:
    """Create the WSGI application. It does no authentication; see `AuthMiddleware`.

    Args:
        state: The atlas to serve.
        basemap: The URL template of remote tiles that the page may load.

    Returns:
        The Flask application.
    """
    app = _ViewerApp(state)
    app.config["MAX_CONTENT_LENGTH"] = _MAX_BODY_BYTES
    handlers = _RequestHandlers(state, basemap)
    app.after_request(handlers.add_response_headers)
    app.register_error_handler(InputError, handlers.handle_error)
    app.register_error_handler(ReadError, handlers.handle_error)

    app.get("/")(_get_asset)
    app.get("/page/<name>")(_get_asset)
    app.get("/atlas")(handlers.get_atlas_summary)
    app.get("/version")(handlers.get_manifest_version)
    app.get(f"/<int:year>/<any(installations, changes):layer>/{_TILE_RULE}")(
        handlers.get_feature_tile
    )
    app.get(f"/<int:year>/coverage/{_TILE_RULE}")(handlers.get_coverage_tile)
    app.get("/<int:year>/imagery")(handlers.get_imagery_status)
    app.get(f"/<int:year>/imagery/{_TILE_RULE}")(handlers.get_imagery_tile)
    app.register_blueprint(create_browse_blueprint(state))
    app.register_blueprint(create_review_blueprint(state))
    return app


@dataclass(frozen=True)
class _RequestHandlers:
    state: AtlasState
    basemap: str | None
    # Lets the page detect a restart between two polls.
    server_id: str = field(default_factory=lambda: secrets.token_hex(8))

    def add_response_headers(self, response: Response) -> Response:
        basemap_origin = ""
        if self.basemap:
            url = urlsplit(self.basemap)
            basemap_origin = f"{url.scheme}://{url.netloc}"
        response.headers["Content-Security-Policy"] = (
            f"default-src 'self'; img-src 'self' data: {basemap_origin}; frame-ancestors 'none'"
        )
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["Referrer-Policy"] = "origin"  # The path contains the token.
        response.headers["X-Content-Type-Options"] = "nosniff"
        # A tile's URL has the layer's version, so its content never changes.
        is_cacheable = "z" in (request.view_args or {}) and response.status_code == 200
        response.headers["Cache-Control"] = "private, max-age=3600" if is_cacheable else "no-store"
        return response

    def handle_error(self, error: SolarscaleError) -> tuple[dict[str, str], int]:
        message = redact_error(error)
        _logger.warning("warning: %s", message)
        return {"error": render_for_page(message, self.state.atlas)}, 400

    def get_atlas_summary(self) -> dict[str, Any]:
        self.state.reload_atlas()
        atlas = self.state.atlas
        return {
            "name": str(atlas.root).rpartition("/")[2],
            "version": compute_manifest_version(atlas.manifest),
            "server_id": self.server_id,
            "years": [layers.build_summary() for layers in self.state.layers_by_year.values()],
            "region_sets": list(get_region_sources(atlas)),
            "colors": PALETTE,
            "basemap": self.basemap,
        }

    def get_manifest_version(self) -> dict[str, str]:
        manifest = Atlas.open(self.state.atlas.root.location).manifest
        return {"version": compute_manifest_version(manifest), "server_id": self.server_id}

    def get_feature_tile(self, year: int, layer: str, z: int, x: int, y: int) -> dict[str, Any]:
        tiler = self.state.get_layers(year).features.tilers.get(layer)
        if tiler is None:
            abort(404)
        return tiler.build_tile(_parse_tile(z, x, y))

    def get_coverage_tile(self, year: int, z: int, x: int, y: int) -> Response:
        tile = _parse_tile(z, x, y)
        renderer = self.state.get_layers(year).coverage_renderer
        mask = renderer.render_mask(
            tile.compute_bounds(), tile.lonlat_to_pixels, (TILE_PX, TILE_PX)
        )
        return _build_image_response(_COVERAGE_COLORS[mask.view(np.uint8)].view(np.uint8))

    def get_imagery_status(self, year: int) -> dict[str, Any]:
        return self.state.get_layers(year).poll_imagery()

    def get_imagery_tile(self, year: int, z: int, x: int, y: int) -> Response:
        layers = self.state.get_layers(year)
        if layers.imagery_tiler is None:
            layers.poll_imagery()  # A page that predates this server requests tiles directly.
        tiler = layers.imagery_tiler
        if tiler is None:
            abort(404)
        pixels = tiler.render_tile(_parse_tile(z, x, y))
        return Response(status=204) if pixels is None else _build_image_response(pixels)


def _get_asset(name: str = "index.html") -> Response:
    if name not in _ASSET_PATHS:
        abort(404)
    path = _ASSET_PATHS[name]
    return send_file(path, _MEDIA_TYPES[path.suffix])


def _parse_tile(z: int, x: int, y: int) -> MercatorTile:
    if z > MAX_ZOOM or max(x, y) >= 2**z:
        abort(404)
    return MercatorTile(z, x, y)


def _build_image_response(bgra_pixels: np.ndarray) -> Response:
    """Encode as JPEG, or as PNG if any pixel is transparent."""
    if bgra_pixels[..., 3].all():
        options = [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY]
        _, jpeg = cv2.imencode(".jpg", bgra_pixels[..., :3], options)
        return Response(jpeg.tobytes(), mimetype="image/jpeg")
    _, png = cv2.imencode(".png", bgra_pixels)
    return Response(png.tobytes(), mimetype="image/png")
