"""Cutting rows into the Web Mercator vector tiles of every exported zoom."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, Self

import imagecodecs
import numpy as np
import pyarrow as pa
import shapely
from pmtiles.tile import zxy_to_tileid

from solarscale.atlas.schemas import decode_geometries
from solarscale.geo.boxes import compute_box_centers
from solarscale.geo.overlay import translate_and_scale
from solarscale.outputs.exporters.rings import Rings, expand_ranges, round_rings
from solarscale.outputs.exporters.vector_tiles import TILE_EXTENT, LayerEncoder
from solarscale.outputs.viewer.mercator import lonlat_to_world

ZOOMS = range(12, 17)
"""Below zoom 12 a roof is smaller than one unit of a tile's grid. At 16 a unit is under 0.15 m."""

_BUFFER = 80 / TILE_EXTENT
"""A tile also has the features within this fraction of its side, whose strokes may reach it."""
_MAX_UNCLIPPED_SIZE = 0.25 / 2 ** ZOOMS[-1]
"""In world coordinates. Renderers clip to the tile, so smaller features are stored whole."""
_GZIP_LEVEL = 4


def find_tiles(bounds: np.ndarray, zoom: int) -> tuple[np.ndarray, np.ndarray]:
    """Find the tiles whose buffered square intersects boxes.

    Args:
        bounds: (n, 4) boxes in world coordinates. A box of NaN has no tiles.
        zoom: The zoom of the tiles.

    Returns:
        For m pairs, the (m,) ascending box indices and the (m, 2) x and y of the tiles. Past the
        180° meridian, x is not wrapped.
    """
    indices = np.flatnonzero(~np.isnan(bounds[:, 0]))
    first = np.floor(bounds[indices, :2] * 2**zoom - _BUFFER).astype(np.int64)
    last = np.floor(bounds[indices, 2:] * 2**zoom + _BUFFER).astype(np.int64)
    widths, heights = (last - first + 1).T
    counts = widths * heights
    y, x = np.divmod(expand_ranges(np.zeros_like(counts), counts), widths.repeat(counts))
    return indices.repeat(counts), first.repeat(counts, axis=0) + np.column_stack([x, y])


def compute_tile_ids(tiles: np.ndarray, zoom: int) -> np.ndarray:
    """Return the PMTiles ID of each of the (n, 2) `tiles`, whose x is wrapped around the globe."""
    x, y = tiles.T.astype(np.int64)
    keys, key_indices = np.unique(x % 2**zoom << zoom | y, return_inverse=True)
    tile_ids = [zxy_to_tileid(zoom, *divmod(key, 2**zoom)) for key in keys.tolist()]
    return np.array(tile_ids, np.int64)[key_indices]


class _Pieces(NamedTuple):
    """The n pairs of a row and a tile at one zoom. Geometries are in world coordinates."""

    rows: np.ndarray
    tiles: np.ndarray
    geometries: np.ndarray
    bounds: np.ndarray
    is_clipped: np.ndarray

    def select(self, selection: np.ndarray) -> Self:
        return type(self)(*(values[selection] for values in self))

    def subdivide(self, zoom: int) -> Self:
        """Return the pieces at `zoom`, given those at the previous zoom."""
        indices, tiles = find_tiles(self.bounds, zoom)
        is_child = (tiles >> 1 == self.tiles[indices]).all(axis=1)
        return self.select(indices[is_child])._replace(tiles=tiles[is_child])

    def clip_in_place(self, zoom: int) -> None:
        """Later zooms clip these results, so a solar park is not clipped whole for each tile."""
        for index in np.flatnonzero(self.is_clipped):
            x, y = self.tiles[index]
            box = np.array([x - _BUFFER, y - _BUFFER, x + 1 + _BUFFER, y + 1 + _BUFFER]) / 2**zoom
            self.geometries[index] = shapely.clip_by_rect(self.geometries[index], *box)
        self.bounds[self.is_clipped] = shapely.bounds(self.geometries[self.is_clipped])


def iter_tiles(rows: pa.Table, root_tiles: np.ndarray, layer: str) -> Iterator[tuple[int, bytes]]:
    """Encode some tiles of the first zoom, and their descendants.

    Args:
        rows: Attributes and a `geometry`: one row for each pair of a feature and a root tile.
        root_tiles: The (n, 2) tile of each row at the first zoom.
        layer: The name of the tiles' layer.

    Yields:
        The PMTiles ID and the gzipped data of each tile that has features.
    """
    encoder = LayerEncoder.from_table(layer, rows.drop_columns("geometry"))
    geometries = shapely.transform(decode_geometries(rows), lonlat_to_world)
    bounds = shapely.bounds(geometries)
    is_large = (bounds[:, 2:] - bounds[:, :2]).max(axis=1) > _MAX_UNCLIPPED_SIZE
    whole_rings = Rings.from_geometries(geometries[~is_large], np.flatnonzero(~is_large))
    pieces = _Pieces(np.arange(len(rows)), root_tiles, geometries, bounds, is_large)
    for zoom in ZOOMS:
        if zoom > ZOOMS[0]:
            pieces = pieces.subdivide(zoom)
        pieces.clip_in_place(zoom)
        tile_ids = compute_tile_ids(pieces.tiles, zoom)
        order = np.argsort(tile_ids, stable=True)
        pieces = pieces.select(order)
        rings = _build_tile_rings(pieces, whole_rings, zoom)
        features = np.unique(rings.features)
        tile_ids, tile_sizes = np.unique(tile_ids[order[features]], return_counts=True)
        tiles = encoder.encode_tiles(rings, pieces.rows[features], tile_sizes)
        for tile_id, tile in zip(tile_ids.tolist(), tiles, strict=True):
            yield tile_id, bytes(imagecodecs.gzip_encode(tile, _GZIP_LEVEL))


def _build_tile_rings(pieces: _Pieces, whole_rings: Rings, zoom: int) -> Rings:
    """Return the pieces in tile coordinates. A whole feature that collapses becomes one unit."""
    origins = pieces.tiles / 2**zoom
    scale = TILE_EXTENT * 2**zoom

    def get_geometries(indices: np.ndarray) -> np.ndarray:
        scales = np.full((len(indices), 2), scale)
        return translate_and_scale(pieces.geometries[indices], -origins[indices], scales)

    whole = np.flatnonzero(~pieces.is_clipped)
    clipped = np.flatnonzero(pieces.is_clipped)
    rings = Rings.concatenate(
        [
            whole_rings.copy_features(pieces.rows[whole], whole),
            Rings.from_geometries(pieces.geometries[clipped], clipped),
        ]
    )
    points = (rings.points - origins[rings.features].repeat(rings.sizes, axis=0)) * scale
    rings = round_rings(replace(rings, points=points), get_geometries)

    collapsed = whole[~np.isin(whole, rings.features)]
    centers = compute_box_centers(pieces.bounds[collapsed])
    x, y = np.floor((centers - origins[collapsed]) * scale).T
    squares = Rings.from_geometries(shapely.box(x, y, x + 1, y + 1), collapsed)
    return Rings.concatenate([rings, replace(squares, points=squares.points.astype(np.int64))])
