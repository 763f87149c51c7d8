"""The named region sets with their figures, as a map layer and a list."""

import threading
import unicodedata
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from shapely.geometry import mapping
from werkzeug.exceptions import NotFound

from solarscale.analysis.aggregation.region_sets import get_region_sources, read_region_sets
from solarscale.atlas.schemas import build_bbox_column
from solarscale.atlas.store import Atlas
from solarscale.geo.boxes import intersects_box
from solarscale.geo.regions import Regions
from solarscale.outputs.viewer.row_lists import RowList
from solarscale.outputs.viewer.stored_rows import convert_row, find_stored_table

_FIGURE_COLUMNS = [
    *("installations", "systems", "area_m2", "observed_km2", "kwp", "kwp_low", "kwp_high"),
    *("added_kwp", "added_kwp_low", "added_kwp_high", "removed_kwp", "net_kwp"),
    *("first_compared_year", "last_compared_year", "pv_building_share"),
]
_SHADING_COLUMNS = ("kwp", "added_kwp")
_MAX_DRAWN_REGIONS = 3000
# Outlines are simplified to the diagonal of the view divided by this.
_VIEW_RESOLUTION = 3000


class RegionLayers:
    """The region sets of one result of `stats`. They are read on first use."""

    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self._lock = threading.Lock()
        self._lists: dict[tuple[str, int], RowList] = {}

    @cached_property
    def _regions_by_set(self) -> dict[str, Regions]:
        return read_region_sets(self._atlas)

    @cached_property
    def _search_keys(self) -> dict[str, list[str]]:
        sets = self._regions_by_set.items()
        return {name: list(map(_normalize_name, regions.names)) for name, regions in sets}

    def select_finest_named_set(self) -> Regions:
        """Return the set with the most regions that is not a grid, or else no regions."""
        sources = get_region_sources(self._atlas).items()
        sets = [self._regions_by_set[name] for name, source in sources if source.regions]
        return max(sets, key=len, default=Regions.create_empty())

    def get_list(self, set_name: str, year: int) -> RowList:
        """Return each region's `id`, `name` and figures, which are null without current scans."""
        with self._lock:
            if (set_name, year) not in self._lists:
                self._lists[set_name, year] = self._build_list(set_name, year)
            return self._lists[set_name, year]

    def build_layer(self, set_name: str, year: int, bounds: np.ndarray) -> dict[str, Any]:
        """Return the GeoJSON `features` in `bounds`, or None if they are too many to draw.

        `maxima` has the highest `kwp` and `added_kwp` of the whole set.
        """
        regions = self.get_list(set_name, year)
        maxima = {name: pc.max(regions.rows[name]).as_py() for name in _SHADING_COLUMNS}
        indices = np.flatnonzero(intersects_box(regions.boxes, bounds))
        if len(indices) > _MAX_DRAWN_REGIONS:
            return {"features": None, "maxima": maxima}
        polygons = shapely.clip_by_rect(self._get_regions(set_name).polygons[indices], *bounds)
        properties = regions.rows.select(["id", "name", *_SHADING_COLUMNS]).take(indices)
        pairs = zip(_simplify_for_view(polygons, bounds), properties.to_pylist(), strict=True)
        features = [
            {"type": "Feature", "geometry": mapping(polygon), "properties": values}
            for polygon, values in pairs
            if not polygon.is_empty
        ]
        return {"features": features, "maxima": maxima}

    def describe_region(self, set_name: str, year: int, region_id: str) -> dict[str, Any] | None:
        """Return the figures, `bounds` and `geometry` of a region, or None if it does not exist."""
        regions = self.get_list(set_name, year)
        index = pc.index(regions.rows["id"], region_id).as_py()
        if index < 0:
            return None
        bounds = regions.boxes[index]
        polygon = _simplify_for_view(self._get_regions(set_name).polygons[index], bounds)
        row = convert_row(regions.rows, index)
        return {**row, "set": set_name, "bounds": bounds.tolist(), "geometry": mapping(polygon)}

    def find_region_id(self, set_name: str, point: shapely.Point) -> str | None:
        """Return the ID of the region that contains `point`, or None."""
        regions = self._get_regions(set_name)
        index = regions.locate_points(np.array(point.coords))[0]
        return regions.ids[index] if index < len(regions) else None

    def search_regions(self, text: str, limit: int) -> list[dict[str, Any]]:
        """Return the regions with the ID or name `text`, or else those whose name contains it."""
        key = _normalize_name(text)
        matches = []
        for set_name, regions in self._regions_by_set.items():
            exact_index = regions.find_indices([text])[0]
            for index, name in enumerate(self._search_keys[set_name]):
                is_exact = index == exact_index or name == key
                if is_exact or (key and key in name):
                    matches.append((not is_exact, not name.startswith(key), name, set_name, index))
        matches = [match for match in matches if not match[0]] or matches
        return [self._build_result(*match[-2:]) for match in sorted(matches)[:limit]]

    def _build_result(self, set_name: str, index: int) -> dict[str, Any]:
        regions = self._regions_by_set[set_name]
        return {
            "kind": "region",
            "id": regions.ids[index],
            "set": set_name,
            "label": f"{regions.names[index]} ({set_name})",
        }

    def _get_regions(self, set_name: str) -> Regions:
        if set_name not in self._regions_by_set:
            raise NotFound
        return self._regions_by_set[set_name]

    def _build_list(self, set_name: str, year: int) -> RowList:
        regions = self._get_regions(set_name)
        ids = pa.array(regions.ids, pa.string())
        columns = {
            "id": ids,
            "name": pa.array(regions.names, pa.string()),
            "bbox": build_bbox_column(shapely.bounds(regions.polygons)),
            **dict.fromkeys(_FIGURE_COLUMNS, pa.nulls(len(ids), pa.float64())),
        }
        if table := find_stored_table(self._atlas, "stats", "stats"):
            stored_names = table.read_schema().names
            figure_names = [name for name in _FIGURE_COLUMNS if name in stored_names]
            has_sets = "region_set" in stored_names
            key_names = ["region_id", "region_set"] if has_sets else ["region"]
            rows = table.read(None, ["year", *key_names, *figure_names])
            rows = rows.filter(pc.field("year") == year)
            if has_sets:
                rows = rows.filter(pc.field("region_set") == set_name)
            indices = pc.index_in(ids, rows[key_names[0]].combine_chunks())
            columns |= {name: rows[name].take(indices) for name in figure_names}
        return RowList(pa.table(columns))


def _simplify_for_view(polygons: Any, bounds: np.ndarray) -> Any:
    tolerance = np.hypot(*(bounds[2:] - bounds[:2])) / _VIEW_RESOLUTION
    return shapely.simplify(polygons, tolerance)


def _normalize_name(name: str) -> str:
    """Remove case, accents, punctuation and spaces."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
