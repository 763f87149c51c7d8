"""The HTTP routes of details, search, lists and regions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from flask import Blueprint, abort, request

from solarscale.atlas.layout import get_partition_name
from solarscale.outputs.viewer.atlas_state import AtlasState
from solarscale.outputs.viewer.feature_details import Details
from solarscale.outputs.viewer.row_lists import (
    PageRequest,
    RowList,
    load_change_list,
    load_system_list,
)
from solarscale.outputs.viewer.search import search_atlas
from solarscale.outputs.viewer.stored_rows import describe_staleness, find_stored_table

_MAX_SEARCH_RADIUS_M = 200
_MAX_QUERY_LENGTH = 2000
_COMMAND_BY_LIST = {"systems": "register", "changes": "change", "regions": "stats"}
_MISSING_LIST_NOTES = {
    "systems": "Run 'solarscale register' to list the systems.",
    "changes": "Changes need an earlier year, and 'solarscale change'.",
    "regions": "Run 'solarscale stats --regions FILE' to add regions.",
}


def create_browse_blueprint(state: AtlasState) -> Blueprint:
    """Create the routes. The application converts their results and errors to JSON."""
    handlers = _BrowseHandlers(state)
    blueprint = Blueprint("browse", __name__, url_prefix="/<int:year>")
    blueprint.get("/nearest")(handlers.get_nearest_feature)
    blueprint.get("/features/<any(installation, site, system):kind>")(handlers.get_feature)
    blueprint.get("/features/region")(handlers.get_region)
    blueprint.get("/regions")(handlers.get_region_layer)
    blueprint.get("/search")(handlers.get_search_results)
    blueprint.get("/lists/<any(systems, changes, regions, places):name>")(handlers.get_list_page)
    return blueprint


@dataclass(frozen=True)
class _BrowseHandlers:
    state: AtlasState

    def get_nearest_feature(self, year: int) -> Details:
        radius_m = request.args.get("radius_m", np.nan, float)
        if not 0 <= radius_m <= _MAX_SEARCH_RADIUS_M:
            abort(400)
        finder = self.state.get_layers(year).features.finder
        layer = request.args.get("layer")
        details = finder.find_nearest(_parse_point(), radius_m, layer, _parse_hidden_statuses())
        return self._add_annotation(year, details)

    def get_feature(self, year: int, kind: str) -> Details:
        finder = self.state.get_layers(year).features.finder
        near = _parse_bounds().tolist() if "bounds" in request.args else None
        return self._add_annotation(year, finder.find_by_id(kind, request.args["id"], near))

    def get_region(self, year: int) -> dict[str, Any]:
        self.state.get_layers(year)
        layers = self.state.region_layers
        set_name = request.args["set"]
        region_id = request.args.get("id") or layers.find_region_id(set_name, _parse_point())
        region = layers.describe_region(set_name, year, region_id) if region_id else None
        return {"region": region, "note": describe_staleness(self.state.atlas, "stats")}

    def get_region_layer(self, year: int) -> dict[str, Any]:
        self.state.get_layers(year)
        layer = self.state.region_layers.build_layer(request.args["set"], year, _parse_bounds())
        return {**layer, "note": describe_staleness(self.state.atlas, "stats")}

    def get_search_results(self, year: int) -> dict[str, Any]:
        return {"results": search_atlas(self.state, year, request.args["q"][:_MAX_QUERY_LENGTH])}

    def get_list_page(self, year: int, name: str) -> dict[str, Any]:
        command = _COMMAND_BY_LIST.get(name)
        note = describe_staleness(self.state.atlas, command) if command else None
        rows = self._load_list(year, name)
        if rows is None:
            return {"rows": None, "note": note or _MISSING_LIST_NOTES[name]}
        page_request = PageRequest(
            sort=request.args.get("sort", "id"),
            page=request.args.get("page", 0, int),
            hidden=_parse_hidden_statuses(),
            bounds=_parse_bounds() if "bounds" in request.args else None,
        )
        return {**rows.read_page(page_request), "note": note}

    def _load_list(self, year: int, name: str) -> RowList | None:
        atlas = self.state.atlas
        layers = self.state.get_layers(year)
        if name == "places":
            return layers.features.get_place_list(self.state.region_layers)
        if name == "regions":
            set_name = request.args.get("set")
            return self.state.region_layers.get_list(set_name, year) if set_name else None
        if name == "systems":
            table = find_stored_table(atlas, "register", "register")
            return load_system_list(table) if table else None
        table = find_stored_table(atlas, "change", get_partition_name("changes", year))
        return load_change_list(table) if table else None

    def _add_annotation(self, year: int, details: Details) -> Details:
        if installation := details["installations"]:
            review_service = self.state.get_layers(year).review_service
            installation["annotation"] = review_service.find_annotation(installation["geometry"])
        return details


def _parse_point() -> shapely.Point:
    lon = request.args.get("lon", np.nan, float)
    lat = request.args.get("lat", np.nan, float)
    if not (abs(lon) <= 180 and abs(lat) <= 90):
        abort(400)
    return shapely.Point(lon, lat)


def _parse_bounds() -> np.ndarray:
    """Parse `bounds`: west, south, east and north, separated by commas."""
    bounds = request.args.get("bounds", np.empty(0), lambda text: np.array(text.split(","), float))
    if len(bounds) != 4 or not np.isfinite(bounds).all() or (bounds[:2] >= bounds[2:]).any():
        abort(400)
    return bounds


def _parse_hidden_statuses() -> list[str]:
    return list(filter(None, request.args.get("hide", "").split(",")))
