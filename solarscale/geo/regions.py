"""Named regions for aggregation. They never overlap, so nothing is counted twice."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import shapely

from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location, redact_url
from solarscale.geo.antimeridian import split_at_antimeridian
from solarscale.geo.boxes import compute_point_bounds, get_box_corners, pad_lonlat_boxes
from solarscale.geo.crs import LONLAT, is_metric_crs, reproject_geometry, reproject_points
from solarscale.geo.crs_definitions import format_lonlat
from solarscale.geo.overlay import (
    crop_to_boxes,
    keep_polygonal,
    union_by_group,
    union_distinct_groups,
)
from solarscale.geo.vectors import CrsOption, get_row_names, read_polygons

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

ALL_REGIONS = "all"
"""The name of the row that totals all regions."""
OUTSIDE_REGION = "(outside)"
"""The name of the area that lies in no region."""
MAX_CELLS = 1_000_000
MAX_OVERLAP_FRACTION = 0.01
"""The part of a region that others may overlap, as imprecise borders do."""

_NAME_COLUMNS = ("name", "region")
_ID_COLUMNS = ("region_id", "code", "geoid", "nuts_id", "ags", "id")
_MAX_SEGMENT_M = 500
_MAX_UNCLIPPED_VERTICES = 1000
_POINTS_PER_BATCH = 500_000
_SUBSET_MARGIN_M = 10
_INTERIORS_OVERLAP = "2********"
"""The DE-9IM pattern of two geometries that have common area."""


@dataclass(frozen=True)
class RegionSubset:
    """The regions that one task needs, as WKB, so that tasks share no geometry objects.

    Attributes:
        indices: The index of each region in the full `Regions`.
        wkb: The polygon of each region.
        bounds: The task's box in CRS84.
        outside_index: The region index that represents area outside all regions.
    """

    indices: np.ndarray
    wkb: np.ndarray
    bounds: np.ndarray
    outside_index: int

    def load_polygons(self) -> np.ndarray:
        """Decode the polygons. Complex ones are cropped near `bounds`: some have 10⁶ vertices."""
        polygons = shapely.from_wkb(self.wkb)
        is_complex = shapely.get_num_coordinates(polygons) > _MAX_UNCLIPPED_VERTICES
        is_inside = shapely.contains(shapely.box(*self.bounds), polygons)
        for index in np.flatnonzero(is_complex & ~is_inside):
            (polygons[index],) = crop_to_boxes(polygons[index], self.bounds[None])
        return polygons

    def to_region_indices(self, subset_indices: np.ndarray) -> np.ndarray:
        """Convert subset indices to region indices; `len(indices)` becomes `outside_index`."""
        return np.append(self.indices, self.outside_index)[subset_indices]


class Regions:
    """Regions with a spatial index.

    Attributes:
        names: The unique name of each region.
        polygons: The geometry of each region, in CRS84.
        ids: The unique id of each region, which does not depend on the order of the file's rows.
            By default it is the name.
    """

    def __init__(
        self, names: list[str], polygons: np.ndarray, ids: list[str] | None = None
    ) -> None:
        self.names = names
        self.ids = ids or names
        self.polygons = polygons
        self._wkb = shapely.to_wkb(polygons)
        self._tree = shapely.STRtree(polygons)

    @classmethod
    def create_empty(cls) -> Regions:
        """Return a collection without regions."""
        return cls([], np.empty(0, object))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def digest(self) -> str:
        """The SHA-256 of the names, ids and polygons. The names of `stats` runs depend on it."""
        digest = hashlib.sha256(repr(self.names).encode())
        if self.ids != self.names:
            digest.update(repr(self.ids).encode())
        for wkb in self._wkb:
            digest.update(wkb)
        return digest.hexdigest()

    def locate_points(self, points: np.ndarray) -> np.ndarray:
        """Return the index of the region of each of (n, 2) CRS84 `points`, or `len(self)`."""
        return locate_points(points, self.polygons)

    def find_indices(self, values: Sequence[str]) -> np.ndarray:
        """Return the index of the region that each value identifies, or -1.

        A value is an id or, failing that, a name. Case and leading zeros, which spreadsheets drop,
        are ignored unless that is ambiguous.
        """
        index_by_key: dict[str, int] = {}
        for keys in (self.names, self.ids):
            normalized_keys = list(map(_normalize_key, keys))
            key_counts = Counter(normalized_keys)
            for index, key in enumerate(normalized_keys):
                index_by_key[key] = index if key_counts[key] == 1 else -1
        exact_indices = {
            key: index for keys in (self.names, self.ids) for index, key in enumerate(keys)
        }
        indices = [
            exact_indices.get(value, index_by_key.get(_normalize_key(value), -1))
            for value in values
        ]
        return np.array(indices, int)

    def select_near(self, bounds: np.ndarray) -> RegionSubset:
        """Return the regions whose boxes lie within 10 m of the CRS84 box `bounds`."""
        padded_bounds = pad_lonlat_boxes(bounds, _SUBSET_MARGIN_M)
        indices = np.sort(self._tree.query(shapely.box(*padded_bounds)))
        return RegionSubset(indices, self._wkb[indices], padded_bounds, len(self))


def locate_points(points: np.ndarray, polygons: np.ndarray) -> np.ndarray:
    """Return the first polygon that covers each of (n, 2) `points`, or `len(polygons)` if none."""
    indices = np.full(len(points), len(polygons))
    for start in range(0, len(points), _POINTS_PER_BATCH):
        tree = shapely.STRtree(shapely.points(points[start : start + _POINTS_PER_BATCH]))
        polygon_indices, point_indices = tree.query(polygons, "intersects")
        np.minimum.at(indices, start + point_indices, polygon_indices)
    return indices


def _normalize_key(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().casefold().lstrip("0") or text


def read_regions(
    location: Location, column: str | None, *, id_column: str | None = None, crs: CrsOption = ...
) -> Regions:
    """Read regions from a vector file.

    Rows form one region if they share a value of `id_column`, or else of `column`. If neither is
    set, they must share a value of a common id column, such as `code`; a name is not sufficient.

    Args:
        location: A vector file.
        column: The column of names; by default `name` or `region`.
        id_column: The column of ids.
        crs: As for `read_polygons`.

    Returns:
        The regions, in file order. A repeated name is extended by the region's id or position.
        Slivers that lie in several regions belong to the first.

    Raises:
        InputError: The file is unreadable or empty, lacks a column, uses a reserved name, or has
            regions that overlap by more than `MAX_OVERLAP_FRACTION`.
    """
    file_name = redact_url(location)
    frame = read_polygons(location, crs)
    if frame.empty:
        raise InputError(f"{file_name} contains no regions. Use a file with polygons.")
    row_names = get_row_names(frame, column, location, _NAME_COLUMNS)
    if OUTSIDE_REGION in row_names:
        raise InputError(f"{file_name}: the name {OUTSIDE_REGION} is reserved. Rename that region.")
    if id_column:
        row_ids = _read_row_ids(frame, id_column, location)
        if not column and not {name.casefold() for name in frame.columns} & {*_NAME_COLUMNS}:
            row_names = row_ids
    elif column:
        row_ids = row_names
    else:
        row_ids = _find_row_ids(frame, row_names, location)

    ids = list(dict.fromkeys(row_ids))
    index_by_id = {region_id: index for index, region_id in enumerate(ids)}
    groups = np.array([index_by_id[region_id] for region_id in row_ids])
    outlines = union_by_group(frame.geometry.to_numpy(), groups, len(ids))
    _, first_rows = np.unique(groups, return_index=True)
    names = _make_names_unique([row_names[row] for row in first_rows], ids)
    polygons = _subtract_earlier_polygons(outlines)
    _check_overlaps(outlines, polygons, names, file_name)
    return Regions(names, polygons, ids)


def _read_row_ids(frame: GeoDataFrame, id_column: str, location: Location) -> list[str]:
    row_ids = get_row_names(frame, id_column, location, ())
    if OUTSIDE_REGION in row_ids:
        raise InputError(
            f"{redact_url(location)}: the id {OUTSIDE_REGION} is reserved. Use another id."
        )
    return row_ids


def _find_row_ids(frame: GeoDataFrame, row_names: list[str], location: Location) -> list[str]:
    """Use the first id column that determines the name, or else the name and the position."""
    columns = {name.casefold(): name for name in frame.columns}
    for column in filter(None, map(columns.get, _ID_COLUMNS)):
        row_ids = get_row_names(frame, column, location, ())
        pair_count = len(set(zip(row_ids, row_names, strict=True)))
        if frame[column].notna().all() and pair_count == len(set(row_ids)):
            return row_ids

    row_ids = row_names.copy()
    name_counts = Counter(row_names)
    for row, (name, polygon) in enumerate(zip(row_names, frame.geometry, strict=True)):
        if name_counts[name] > 1:
            position = shapely.get_coordinates(polygon.point_on_surface())[0]
            row_ids[row] = f"{name} ({format_lonlat(position, decimals=4)})"
    return row_ids


def _make_names_unique(names: list[str], ids: list[str]) -> list[str]:
    name_counts = Counter(names)
    unique_names = []
    for name, region_id in zip(names, ids, strict=True):
        extended_name = region_id if region_id.startswith(f"{name} (") else f"{name} ({region_id})"
        unique_names.append(extended_name if name_counts[name] > 1 else name)
    return unique_names


def _check_overlaps(
    outlines: np.ndarray, polygons: np.ndarray, names: list[str], file_name: str
) -> None:
    """Reject a region that loses over `MAX_OVERLAP_FRACTION` of its outline to earlier ones."""
    lost_fractions = 1 - shapely.area(polygons) / shapely.area(outlines)
    index = int(lost_fractions.argmax())
    if lost_fractions[index] <= MAX_OVERLAP_FRACTION:
        return
    other_index = shapely.area(shapely.intersection(outlines[:index], outlines[index])).argmax()
    raise InputError(
        f"{file_name}: {lost_fractions[index]:.0%} of the region '{names[index]}' lies in others, "
        f"such as '{names[other_index]}'. Remove the overlap, or use one file for each "
        "administrative level."
    )


def _subtract_earlier_polygons(polygons: np.ndarray) -> np.ndarray:
    pairs = shapely.STRtree(polygons).query(polygons)
    pairs = pairs[:, pairs[0] > pairs[1]]
    overlaps = shapely.relate_pattern(polygons[pairs[0]], polygons[pairs[1]], _INTERIORS_OVERLAP)
    later_indices, earlier_indices = pairs[:, overlaps]
    indices, earlier_areas = union_distinct_groups(polygons[earlier_indices], later_indices)
    result = polygons.copy()
    result[indices] = keep_polygonal(shapely.difference(polygons[indices], earlier_areas))
    return result


def build_grid_regions(side_km: float, crs: str, coverage_bounds: np.ndarray) -> Regions:
    """Build the cells of a square grid that an atlas's coverage touches.

    Args:
        side_km: The side of a cell.
        crs: The grid's CRS, in meters.
        coverage_bounds: (n, 4) boxes in CRS84.

    Returns:
        The cells, named by their south-west corner in km, such as `E614N5375`.

    Raises:
        InputError: `crs` or `side_km` is invalid, or there are over `MAX_CELLS` cells.
    """
    projected_bounds = None
    if is_metric_crs(crs):
        projected_corners = reproject_points(get_box_corners(coverage_bounds), LONLAT, crs)
        projected_bounds = compute_point_bounds(projected_corners)
    if projected_bounds is None or not np.isfinite(projected_bounds).all():
        raise InputError(
            Parameter("grid_crs", crs),
            " is not a CRS in meters that covers the atlas. Use one such as the local UTM zone.",
        )
    if not 0.001 <= side_km <= 1000:
        raise InputError(
            Parameter("grid_km", side_km), " is out of range. Use a side from 0.001 to 1000."
        )
    cells = _list_grid_cells(projected_bounds, side_km)
    side_m = 1000 * side_km
    squares = shapely.box(*(cells * side_m).T, *((cells + 1) * side_m).T)
    polygons = reproject_geometry(squares, crs, LONLAT, max_segment_length=_MAX_SEGMENT_M)
    names = [f"E{x:.10g}N{y:.10g}" for x, y in (cells * side_km).tolist()]
    return Regions(names, split_at_antimeridian(polygons))


def _list_grid_cells(bounds_m: np.ndarray, side_km: float) -> np.ndarray:
    """Return the sorted (n, 2) x and y indices of the cells within 1 m of any of the boxes."""
    cell_ranges = ((bounds_m + np.array([-1, -1, 1, 1])) // (1000 * side_km)).astype(int)
    cells: set[tuple[int, int]] = set()
    for west, south, east, north in cell_ranges.tolist():
        if len(cells) + (east - west + 1) * (north - south + 1) > MAX_CELLS:
            raise InputError(
                Parameter("grid_km", side_km), f" gives over {MAX_CELLS:,} cells. Increase it."
            )
        cells.update(product(range(west, east + 1), range(south, north + 1)))
    return np.array(sorted(cells)).reshape(-1, 2)
