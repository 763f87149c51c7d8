"""Search by coordinate, by the ID of an installation, site or system, or by region."""

import re
from typing import Any

import numpy as np

from solarscale.geo.boxes import compute_box_distances
from solarscale.outputs.viewer.atlas_state import AtlasState
from solarscale.outputs.viewer.coordinate_text import LonLat, parse_coordinates

type SearchResult = dict[str, Any]
"""A `label` and a `kind`, with the `lon` and `lat` of a point, or else an `id` and its `year`.

A point outside the year's coverage also has a `note`.
"""

_NUMBER_PATTERN = re.compile(r"(?:(site|system)(?:[\s_]?id)?)?[\s:=#]*0*(\d+)", re.I)
_MAX_REGION_RESULTS = 10
# A reading other than the conventional one must be this close to the coverage.
_MAX_DISTANCE_DEGREES = 0.5


def search_atlas(state: AtlasState, year: int, text: str) -> list[SearchResult]:
    """Return everything that `text` can mean. Sites and systems are looked up in `year`."""
    text = text.strip()
    results = []
    if match := _NUMBER_PATTERN.fullmatch(text):
        for kind in [match[1].lower()] if match[1] else ["system", "site"]:
            if state.get_layers(year).features.finder.find_by_id(kind, match[2], None)[kind]:
                results.append(_build_result(kind, match[2], year))
    installation_id = text.split()[-1].strip("'\"") if text else ""
    for other_year, layers in state.layers_by_year.items():
        if f"_{other_year}_" not in installation_id:
            continue
        details = layers.features.finder.find_by_id("installation", installation_id, None)
        if details["installations"]:
            results.append(_build_result("installation", installation_id, other_year))
    results += state.region_layers.search_regions(text, _MAX_REGION_RESULTS)
    if position := _find_position(state, text):
        results.append(_build_point_result(state, year, position))
    return results


def _build_point_result(state: AtlasState, year: int, position: LonLat) -> SearchResult:
    lon, lat = position
    label = f"{lat:.6f}, {lon:.6f}"
    is_covered = _compute_distance(state.get_layers(year).coverage_renderer.boxes, position) == 0
    note = None if is_covered else f"{label} is outside the imagery of {year}."
    return {"kind": "point", "lon": lon, "lat": lat, "label": label, "note": note}


def _compute_distance(boxes: np.ndarray, position: LonLat) -> float:
    """Return the distance in degrees to the nearest of `boxes`."""
    return np.nanmin(compute_box_distances(boxes, np.array([position * 2])), initial=np.inf)


def _build_result(kind: str, feature_id: str, year: int) -> SearchResult:
    return {"kind": kind, "id": feature_id, "year": year, "label": f"{kind.title()} {feature_id}"}


def _find_position(state: AtlasState, text: str) -> LonLat | None:
    """Return the reading that is closest to the coverage, or else the conventional one."""
    zone_crss = {zone.crs for zone in state.atlas.manifest.zones.values()}
    positions = parse_coordinates(text, sorted(zone_crss))
    if len(positions) < 2:
        return positions[0] if positions else None
    boxes = np.vstack([layers.coverage_renderer.boxes for layers in state.layers_by_year.values()])
    distances = [_compute_distance(boxes, position) for position in positions]
    return positions[int(np.argmin(distances)) if min(distances) < _MAX_DISTANCE_DEGREES else 0]
