"""Finding and measuring the systems near each entry, reading only the row groups near a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from solarscale.analysis.reconciliation.matching import Pairs, find_group_starts
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import decode_geometries, get_row_bounds
from solarscale.geo.boxes import (
    compute_box_centers,
    compute_group_bounds,
    pad_lonlat_boxes,
)
from solarscale.geo.crs import compute_meters_per_degree

_MAX_CANDIDATES = 6
_BUILDING_RADIUS_M = 12
_MAX_CENTER_EXCESS_M = 8
"""A large roof or plant is entered anywhere, so the distance from its center is capped."""
_MIN_PLANT_KWP = 100
_MIN_FIELD_KWP = 30
"""A plant's entry may belong to any system of this size within the plant's probable extent."""
_PLANT_M2_PER_KWP = 20
"""The land that a ground-mounted plant occupies."""
_MAX_PLANT_RADIUS_M = 1000
_MAX_FIELD_OFFSET_M = 6


class _Measurements(NamedTuple):
    distances_m: np.ndarray
    offsets_m: np.ndarray


class _NearbyBuildings(NamedTuple):
    """Pairs of an entry and a footprint, as (p,) arrays."""

    entry_indices: np.ndarray
    building_ids: pa.ChunkedArray
    boxes: np.ndarray
    measurements: _Measurements


@dataclass(frozen=True)
class CandidateFinder:
    """Pairs entries with the systems of a register.

    Attributes:
        register: The atlas's register.
        system_ids: The sorted ids of the systems to consider. Pairs hold indices into it.
        system_kwp: The capacity of each of these.
        footprints: The atlas's building footprints, if it has any.
        radius_m: The maximum distance from an entry to a system or to its building.
    """

    register: TableFile
    system_ids: np.ndarray
    system_kwp: np.ndarray
    footprints: TableFile | None
    radius_m: float

    def find_pairs(
        self, points: np.ndarray, polygons: np.ndarray | None, kwp: np.ndarray
    ) -> tuple[Pairs, np.ndarray]:
        """Find the candidates of a spatially compact batch of entries.

        Args:
            points: (n, 2) positions in CRS84.
            polygons: (n,) outlines or None, if any entry has one.
            kwp: (n,) official capacities, or NaN.

        Returns:
            The pairs, sorted by entry and offset, and the (n,) mask of entries on any footprint.
        """
        entry_count = len(points)
        boxes = np.hstack([points, points])
        if polygons is not None:
            boxes = np.where(shapely.is_missing(polygons)[:, None], boxes, shapely.bounds(polygons))
        plant_radii_m = np.sqrt(_PLANT_M2_PER_KWP * np.where(kwp >= _MIN_PLANT_KWP, kwp, 0))
        plant_radii_m = np.minimum(plant_radii_m, _MAX_PLANT_RADIUS_M)
        search_boxes = pad_lonlat_boxes(boxes, np.maximum(plant_radii_m, self.radius_m)[:, None])
        is_on_building = np.zeros(entry_count, bool)
        buildings = None
        if self.footprints:
            buildings = _find_buildings(self.footprints, points)
            is_on_building[buildings.entry_indices[buildings.measurements.distances_m == 0]] = True
            search_boxes = compute_group_bounds(
                np.vstack([search_boxes, buildings.boxes]),
                np.append(np.arange(entry_count), buildings.entry_indices),
                entry_count,
            )

        columns = ["system_id", "building_id"]
        rows, entry_indices, row_indices = read_rows_near(self.register, search_boxes, columns)
        system_ids = rows["system_id"].to_numpy()
        system_indices = np.searchsorted(self.system_ids, system_ids)
        is_considered = np.append(self.system_ids, -1)[system_indices] == system_ids
        entry_indices = entry_indices[is_considered[row_indices]]
        row_indices = row_indices[is_considered[row_indices]]
        distances_m, offsets_m = _measure_points(rows, row_indices, points[entry_indices])
        nearest_m = distances_m.copy()
        if buildings is not None:
            on_building = _join_buildings(
                buildings, entry_indices, rows["building_id"], row_indices
            )
            nearest_m = np.minimum(nearest_m, on_building.distances_m)
            offsets_m = np.minimum(offsets_m, on_building.offsets_m)
        is_inside = nearest_m == 0
        if polygons is not None:
            indices = np.flatnonzero(~shapely.is_missing(polygons[entry_indices]))
            outlines = decode_geometries(rows)[row_indices[indices]]
            measured = _measure_polygons(outlines, polygons[entry_indices[indices]])
            distances_m[indices] = measured.distances_m
            offsets_m[indices] = np.minimum(offsets_m[indices], measured.offsets_m)
            is_inside[indices] |= measured.offsets_m == 0

        system_indices = system_indices[row_indices]
        radii_m = plant_radii_m[entry_indices]
        is_field = (distances_m < radii_m) & (self.system_kwp[system_indices] >= _MIN_FIELD_KWP)
        field_offsets_m = _MAX_FIELD_OFFSET_M * distances_m[is_field] / radii_m[is_field]
        offsets_m[is_field] = np.minimum(offsets_m[is_field], field_offsets_m)
        pairs = Pairs(
            entry_indices.astype(np.int32),
            system_indices.astype(np.int32),
            distances_m.astype(np.float32),
            offsets_m.astype(np.float32),
            is_inside,
        )
        pairs = pairs.select(is_field | (np.minimum(nearest_m, distances_m) <= self.radius_m))
        return _keep_nearest(pairs), is_on_building


def read_rows_near(
    table: TableFile, boxes: np.ndarray, columns: Sequence[str]
) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    """Read the rows whose `bbox` intersects any of the (n, 4) CRS84 `boxes`.

    Returns:
        The rows with `columns`, `geometry` and `bbox`, and the box index and the row index of each
        intersecting pair.
    """
    columns = [*columns, "geometry", "bbox"]
    tree = shapely.STRtree(shapely.box(*boxes.T))
    group_boxes = shapely.box(*table.read_group_bounds().T)
    group_indices = [index for index, box in enumerate(group_boxes) if len(tree.query(box))]
    parts = [table.read(np.full(4, np.nan), columns)]
    pairs = [np.empty((2, 0), int)]
    row_count = 0
    for rows in table.iter_row_groups(group_indices, columns):
        row_indices, box_indices = tree.query(shapely.box(*get_row_bounds(rows).T))
        used_indices, row_indices = np.unique(row_indices, return_inverse=True)
        parts.append(rows.take(used_indices))
        pairs.append(np.stack([box_indices, row_count + row_indices]))
        row_count += len(used_indices)
    box_indices, row_indices = np.hstack(pairs)
    return pa.concat_tables(parts), box_indices, row_indices


def _find_buildings(footprints: TableFile, points: np.ndarray) -> _NearbyBuildings:
    boxes = pad_lonlat_boxes(np.hstack([points, points]), _BUILDING_RADIUS_M)
    rows, entry_indices, row_indices = read_rows_near(footprints, boxes, ["building_id"])
    return _NearbyBuildings(
        entry_indices,
        rows["building_id"].take(row_indices),
        get_row_bounds(rows)[row_indices],
        _measure_points(rows, row_indices, points[entry_indices]),
    )


def _join_buildings(
    buildings: _NearbyBuildings,
    entry_indices: np.ndarray,
    building_ids: pa.ChunkedArray,
    row_indices: np.ndarray,
) -> _Measurements:
    """Measure each pair against its system's building; infinite if that is not near the entry."""
    known_ids = pc.unique(buildings.building_ids)
    code_count = len(known_ids) + 1
    codes = pc.index_in(buildings.building_ids, known_ids).to_numpy()
    system_codes = pc.index_in(building_ids, known_ids).fill_null(code_count - 1).to_numpy()
    keys = buildings.entry_indices * code_count + codes
    system_keys = entry_indices * code_count + system_codes[row_indices]
    # A building may have several footprints. The search finds the first, which is the nearest.
    order = np.lexsort((buildings.measurements.distances_m, keys))
    positions = np.searchsorted(keys[order], system_keys)
    is_found = np.append(keys[order], -1)[positions] == system_keys
    positions[~is_found] = len(keys)
    return _Measurements(
        *(np.append(values[order], np.inf)[positions] for values in buildings.measurements)
    )


def _convert_to_meters(geometries: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """Return each of the (n,) CRS84 geometries in meters east and north of its own origin."""
    coordinates, indices = shapely.get_coordinates(geometries, return_index=True)
    scales = compute_meters_per_degree(origins[:, 1])
    local_coordinates = (coordinates - origins[indices]) * scales[indices]
    return shapely.set_coordinates(geometries.copy(), local_coordinates)


def _measure_points(rows: pa.Table, row_indices: np.ndarray, points: np.ndarray) -> _Measurements:
    centers = compute_box_centers(get_row_bounds(rows))
    outlines = _convert_to_meters(decode_geometries(rows), centers)
    scales = compute_meters_per_degree(centers[:, 1])
    local_points = (points - centers[row_indices]) * scales[row_indices]
    distances_m = shapely.distance(outlines[row_indices], shapely.points(local_points))
    center_distances_m = np.minimum(np.hypot(*local_points.T), distances_m + _MAX_CENTER_EXCESS_M)
    return _Measurements(distances_m, (distances_m + center_distances_m) / 2)


def _measure_polygons(outlines: np.ndarray, polygons: np.ndarray) -> _Measurements:
    origins = shapely.bounds(shapely.point_on_surface(outlines))[:, :2]
    local_polygons = _convert_to_meters(polygons, origins)
    return _Measurements(
        shapely.distance(local_polygons, _convert_to_meters(outlines, origins)),
        shapely.distance(local_polygons, shapely.Point(0, 0)),
    )


def _keep_nearest(pairs: Pairs) -> Pairs:
    pairs = pairs.select(np.lexsort((pairs.system_indices, pairs.offsets_m, pairs.entry_indices)))
    starts = find_group_starts(pairs.entry_indices)
    pair_count = len(pairs.entry_indices)
    ranks = np.arange(pair_count) - np.repeat(starts, np.diff(starts, append=pair_count))
    return pairs.select((ranks < _MAX_CANDIDATES) | (pairs.offsets_m <= _MAX_FIELD_OFFSET_M))
