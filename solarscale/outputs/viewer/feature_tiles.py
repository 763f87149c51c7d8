"""Vector tiles computed on request: outlines at high zooms, and counts per cell at low zooms."""

import threading
from collections import defaultdict
from typing import Any

import numpy as np
import pyarrow.compute as pc
import shapely

from solarscale.analysis.detections.reader import DetectionsTable
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import decode_geometries, get_row_bounds
from solarscale.geo.boxes import compute_box_centers
from solarscale.outputs.statuses import STATUS_COLUMNS, compute_display_statuses
from solarscale.outputs.viewer.mercator import TILE_PX, MercatorTile, lonlat_to_world

type _Rings = list[list[float]]
"""The rings of one feature, each a flat list of x, y pairs in tile pixels."""

# The group of rows that have no status.
_DEFAULT_GROUP = "installation"
_REJECTED_GROUP = "rejected"
# Between these zooms, a tile has outlines if it has at most _MAX_OUTLINES rows.
_MIN_OUTLINE_ZOOM = 12
_ALWAYS_OUTLINE_ZOOM = 16
_MAX_OUTLINES = 2000
# A tile has 2**_CELL_BITS cells along each side.
_CELL_BITS = 6
_KEY_BITS = _ALWAYS_OUTLINE_ZOOM + _CELL_BITS
_PADDING_PX = 6
_MIN_OUTLINE_LENGTH_PX = 4 * _PADDING_PX
_SIMPLIFY_TOLERANCE_PX = 0.3


def _compute_morton_keys(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Interleave the bits of `x` and `y`, so that every tile and cell is one range of keys."""
    bits = np.stack([x, y]).astype(np.int64)
    for shift in (16, 8, 4, 2, 1):
        mask = (2**64 - 1) // (2**shift + 1)
        bits = (bits | bits << shift) & mask
    return bits[0] | bits[1] << 1


def _compute_cell_centers() -> np.ndarray:
    """Return the (n, 2) centers of a tile's cells in pixels, in Morton order."""
    cells = np.indices((1 << _CELL_BITS, 1 << _CELL_BITS)).reshape(2, -1)
    cells = cells[:, np.argsort(_compute_morton_keys(*cells))].T
    cell_px = TILE_PX >> _CELL_BITS
    return cells * cell_px + cell_px // 2


_CELL_CENTERS_PX = _compute_cell_centers()


class FeatureTiler:
    """Serves a table as tiles.

    Its index takes 8 bytes per row, and the cost of a tile does not depend on the table's size.
    """

    def __init__(
        self,
        table_file: TableFile,
        *,
        by_status: bool = False,
        detections: DetectionsTable | None = None,
    ) -> None:
        """Create a tiler.

        Args:
            table_file: The features.
            by_status: Whether to group them by `compute_display_statuses`.
            detections: Its rejected installations are added to the outlines, but not counted.
        """
        self._detections = detections
        self._table_file = table_file
        self._by_status = by_status
        self._group_columns = STATUS_COLUMNS if by_status else []
        self._index_lock = threading.Lock()
        self._index: dict[str, np.ndarray] | None = None
        self._reference_counts: dict[int, float] = {}

    def build_tile(self, tile: MercatorTile) -> dict[str, Any]:
        """Compute the JSON body of a tile.

        Args:
            tile: The requested tile.

        Returns:
            Either `shapes`, the rings of each feature, or `dots`, the x, y and count of each
            cell, with the `reference_count` that scales them. Both are by group, in tile pixels.
        """
        if tile.z < _ALWAYS_OUTLINE_ZOOM:
            cell_shift = 2 * (_KEY_BITS - tile.z - _CELL_BITS)
            counts_by_group = self._count_rows_by_cell(tile, cell_shift)
            row_count = sum(counts.sum() for counts in counts_by_group.values())
            if tile.z < _MIN_OUTLINE_ZOOM or row_count > _MAX_OUTLINES:
                dots = {
                    group: np.column_stack([_CELL_CENTERS_PX, counts])[counts > 0].tolist()
                    for group, counts in counts_by_group.items()
                }
                return {"dots": dots, "reference_count": self._get_reference_count(cell_shift)}
        return {"shapes": self._read_outlines(tile)}

    def _get_index(self) -> dict[str, np.ndarray]:
        with self._index_lock:
            if self._index is None:
                self._index = self._build_index()
            return self._index

    def _build_index(self) -> dict[str, np.ndarray]:
        """Return the sorted Morton keys of the rows' centers, by group."""
        key_arrays = defaultdict(list)
        for rows in self._table_file.iter_row_groups(None, ["bbox", *self._group_columns]):
            centers = lonlat_to_world(compute_box_centers(get_row_bounds(rows)))
            keys = _compute_morton_keys(*(centers * 2**_KEY_BITS).T)
            if self._by_status:
                statuses = compute_display_statuses(rows)
                for status in statuses.unique().to_pylist():
                    key_arrays[status].append(keys[pc.equal(statuses, status).to_numpy()])
            else:
                key_arrays[_DEFAULT_GROUP].append(keys)
        return {group: np.sort(np.concatenate(arrays)) for group, arrays in key_arrays.items()}

    def _count_rows_by_cell(self, tile: MercatorTile, cell_shift: int) -> dict[str, np.ndarray]:
        cell_count = len(_CELL_CENTERS_PX)
        first_cell = _compute_morton_keys(np.array(tile.x), np.array(tile.y)) * cell_count
        edges = (first_cell + np.arange(cell_count + 1)) << cell_shift
        index = self._get_index()
        return {group: np.diff(keys.searchsorted(edges)) for group, keys in index.items()}

    def _get_reference_count(self, cell_shift: int) -> float:
        """Return the 99th percentile of the cell counts, a common scale for all tiles of a zoom."""
        if cell_shift not in self._reference_counts:
            percentiles = [1.0]
            for keys in self._get_index().values():
                cell_starts = np.flatnonzero(np.diff(keys >> cell_shift, prepend=-1, append=-1))
                percentiles.append(float(np.quantile(np.diff(cell_starts), 0.99)))
            self._reference_counts[cell_shift] = max(percentiles)
        return self._reference_counts[cell_shift]

    def _read_outlines(self, tile: MercatorTile) -> dict[str, list[_Rings]]:
        columns = ["geometry", "bbox", *self._group_columns]
        bounds = tile.compute_bounds(_PADDING_PX)
        rows = self._table_file.read(bounds, columns)
        geometries = decode_geometries(rows)
        groups = [_DEFAULT_GROUP] * len(rows)
        if self._by_status:
            groups = compute_display_statuses(rows).to_pylist()
        if self._detections:
            rejected_outlines = self._detections.read_rejected(bounds)
            geometries = np.concatenate([geometries, rejected_outlines])
            groups += [_REJECTED_GROUP] * len(rejected_outlines)
        geometries = _simplify_for_tile(geometries, tile)
        features_by_group: dict[str, list[_Rings]] = {}
        for row_index, rings in _extract_rings(geometries).items():
            features_by_group.setdefault(groups[row_index], []).append(rings)
        return features_by_group


def _simplify_for_tile(geometries: np.ndarray, tile: MercatorTile) -> np.ndarray:
    """Project, clip and simplify geometries. Small ones become their bounding rectangle."""
    low = -2 * _PADDING_PX
    high = TILE_PX + 2 * _PADDING_PX
    geometries = shapely.transform(geometries, tile.lonlat_to_pixels)
    geometries = shapely.clip_by_rect(geometries, low, low, high, high)
    is_large = shapely.length(geometries) > _MIN_OUTLINE_LENGTH_PX
    geometries[is_large] = shapely.simplify(geometries[is_large], _SIMPLIFY_TOLERANCE_PX)
    geometries[~is_large] = shapely.envelope(geometries[~is_large])
    return geometries


def _extract_rings(geometries: np.ndarray) -> dict[int, _Rings]:
    """Return the rings of each non-empty geometry, by its index."""
    polygons, geometry_indices = shapely.get_parts(geometries, return_index=True)
    rings, polygon_indices = shapely.get_rings(polygons, return_index=True)
    coordinates = shapely.get_coordinates(rings).round(1).ravel().tolist()
    ring_ends = (2 * shapely.get_num_coordinates(rings).cumsum()).tolist()
    rings_by_index: dict[int, _Rings] = {}
    start = 0
    for index, end in zip(geometry_indices[polygon_indices].tolist(), ring_ends, strict=True):
        rings_by_index.setdefault(index, []).append(coordinates[start:end])
        start = end
    return rings_by_index
