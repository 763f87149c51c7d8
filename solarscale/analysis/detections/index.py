"""A spatial index of a year's installations that reads only the geometries that are requested."""

from itertools import chain

import numpy as np
import pyarrow as pa
import shapely
from scipy.spatial import KDTree

from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import INSTALLATIONS_SCHEMA, decode_geometries, get_row_bounds
from solarscale.geo.boxes import compute_box_centers

_EARTH_RADIUS_M = 6_371_000
_MAX_SMALL_RADIUS_M = 15
"""Larger installations are rare, and are searched by bounding box instead of by center."""


class InstallationIndex:
    """The n installations of the row groups that intersect some boxes.

    Attributes:
        centers: (n, 2) the longitude and latitude of each bounding box's center.
        areas_m2: (n,) the stored areas.
    """

    def __init__(self, table: TableFile, boxes: np.ndarray) -> None:
        """Index the row groups of `table` that intersect any of the (m, 4) CRS84 `boxes`."""
        group_tree = shapely.STRtree(shapely.box(*table.read_group_bounds().T))
        self._table = table
        self._groups = np.unique(group_tree.query(shapely.box(*boxes.T))[1])
        columns = ["area_m2", "bbox"]
        parts = list(table.iter_row_groups(self._groups.tolist(), columns))
        self._group_starts = np.cumsum([0, *map(len, parts)])
        rows = pa.concat_tables(parts or [INSTALLATIONS_SCHEMA.empty_table().select(columns)])
        bounds = get_row_bounds(rows)
        self.centers = compute_box_centers(bounds)
        self.areas_m2 = rows["area_m2"].to_numpy()
        self._tree = KDTree(_to_cartesian(self.centers), leafsize=32, balanced_tree=False)
        self._large_indices = np.flatnonzero(_compute_radii_m(bounds) > _MAX_SMALL_RADIUS_M)
        self._large_tree = shapely.STRtree(shapely.box(*bounds[self._large_indices].T))
        self._cached_rows = INSTALLATIONS_SCHEMA.empty_table()
        self._cached_indices = np.empty(0, int)

    def __len__(self) -> int:
        return len(self.areas_m2)

    def find_nearest(self, points: np.ndarray, count: int, radius_m: float) -> np.ndarray:
        """Return (2, m) point and row indices: up to `count` rows per point, nearest first."""
        ranks = np.arange(1, count + 1)
        _, indices = self._tree.query(_to_cartesian(points), ranks, distance_upper_bound=radius_m)
        is_found = indices < len(self)
        return np.stack([np.nonzero(is_found)[0], indices[is_found]])

    def find_candidates(self, outlines: np.ndarray) -> np.ndarray:
        """Return the sorted indices of a superset of the rows that intersect any of `outlines`."""
        bounds = shapely.bounds(outlines)
        radii_m = _compute_radii_m(bounds) + _MAX_SMALL_RADIUS_M
        neighbors = self._tree.query_ball_point(_to_cartesian(compute_box_centers(bounds)), radii_m)
        large_indices = self._large_indices[self._large_tree.query(outlines)[1]]
        return np.union1d(np.fromiter(chain.from_iterable(neighbors), int), large_indices)

    def read_rows(self, indices: np.ndarray) -> pa.Table:
        """Return all columns of the rows at `indices`. Each row is read from storage only once."""
        missing = np.setdiff1d(indices, self._cached_indices)
        if len(missing):
            group_indices = np.searchsorted(self._group_starts, missing, "right") - 1
            selected, splits = np.unique(group_indices, return_index=True)
            offsets = np.split(missing - self._group_starts[group_indices], splits[1:])
            groups = self._table.iter_row_groups(self._groups[selected].tolist())
            parts = [rows.take(offset) for rows, offset in zip(groups, offsets, strict=True)]
            self._cached_rows = pa.concat_tables([self._cached_rows, *parts]).combine_chunks()
            self._cached_indices = np.concatenate([self._cached_indices, missing])
        order = np.argsort(self._cached_indices)
        return self._cached_rows.take(order[np.searchsorted(self._cached_indices[order], indices)])

    def decode_outlines(self, indices: np.ndarray) -> np.ndarray:
        """Decode the geometries of the rows at `indices`."""
        return decode_geometries(self.read_rows(indices))


def _compute_radii_m(bounds: np.ndarray) -> np.ndarray:
    """Return half the diagonal of each of the (n, 4) CRS84 `bounds`."""
    widths, heights = np.radians(bounds[:, 2:] - bounds[:, :2]).T
    return _EARTH_RADIUS_M * np.hypot(widths * np.cos(np.radians(bounds[:, 1])), heights) / 2


def _to_cartesian(points: np.ndarray) -> np.ndarray:
    """Convert (n, 2) longitudes and latitudes to (n, 3) meters."""
    longitudes, latitudes = np.radians(points).T
    radii = np.cos(latitudes)
    directions = [radii * np.cos(longitudes), radii * np.sin(longitudes), np.sin(latitudes)]
    return _EARTH_RADIUS_M * np.column_stack(directions)
