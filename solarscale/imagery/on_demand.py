"""A mosaic whose tiles are fetched and decoded only under requested windows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from itertools import batched, chain
from typing import NamedTuple

import cv2
import numpy as np
from affine import Affine

from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.imagery.mosaic import (
    MosaicImage,
    MosaicLayer,
    WarpTile,
    group_into_layers,
    iter_warp_swaths,
    plan_warp_tile,
    warp_tile,
)
from solarscale.imagery.overviews import may_have_overview
from solarscale.imagery.readers.base import RawTile
from solarscale.imagery.readers.pixels import open_reader, raise_as_read_error, read_tiles
from solarscale.imagery.reduction import reduce_sources
from solarscale.imagery.resampling import resample_index
from solarscale.imagery.source import Source

_SQUARE_PX = 8
"""Requested windows are extended to multiples of this."""
_TASK_TILE_PX = 1024
_TASKS_PER_BATCH = 32
_MAX_CACHED_PIXELS = 1 << 26
_MAX_REQUESTED_FRACTION = 0.9
"""If one request needs more of the tiles, the entire image is loaded."""

type _TileKey = tuple[int, Window]
"""An index into the layer's members, and a tile in that member's pixels."""


class _Part(NamedTuple):
    """A window to load, and the tiles that it needs, highest priority first."""

    warp: WarpTile
    keys: list[_TileKey]


def find_on_demand_layer(sources: Sequence[Source], grid: Grid) -> MosaicLayer | None:
    """Return the only layer of `sources` if they are large TIFFs, without reading them.

    With `skip_errors` or `aoi_px`, the coverage depends on the full-resolution tiles.
    """
    are_eligible = all(
        may_have_overview(source) and not source.skip_errors and source.aoi_px is None
        for source in sources
    )
    if not are_eligible:
        return None
    layers = group_into_layers(reduce_sources(sources, grid.gsd), grid)
    return layers[0] if len(layers) == 1 else None


class OnDemandMosaic:
    """The result of `read_mosaic` for sources without gaps, decoded only where it is requested.

    Attributes:
        image: Its `pixels` are black until they are loaded. Every pixel of a source is observed.
    """

    def __init__(
        self,
        layer: MosaicLayer,
        grid: Grid,
        window: Window,
        bands: tuple[str, ...],
        executor: Executor,
    ) -> None:
        """Take the result of `find_on_demand_layer`, and the other arguments of `read_mosaic`."""
        self.image = MosaicImage.create_empty(window, len(bands))
        self._layer = layer
        self._grid = grid
        self._bands = bands
        self._executor = executor
        self._is_aligned = layer.matches_grid(grid)
        self._extent = Window.from_windows(extent for _, extent in layer.members)
        self._warp_tiles = self._plan_warp_tiles()
        self._is_loaded = np.zeros(window.scale_down(_SQUARE_PX).shape, bool)
        self._decoded_tiles: dict[_TileKey, RawTile] = {}
        self._tile_shapes = []
        for source, _ in layer.members:
            with raise_as_read_error(source):
                self._tile_shapes.append(open_reader(source).tile_shape)
        self._tile_count = len({key for tile in self._warp_tiles for key in self._iter_keys(tile)})
        self._date_indices = [
            self.image.register_date(source.acquisition_date) for source, _ in layer.members
        ]
        list(executor.map(self._write_acquisition_index, self._warp_tiles))

    def load_windows(self, windows: Sequence[Window]) -> None:
        """Fill windows of `image.pixels`.

        Args:
            windows: Relative to the first pixel of `image`. They may extend beyond it.

        Raises:
            ReadError: A tile under one of `windows` cannot be read.
        """
        is_pending = np.zeros_like(self._is_loaded)
        all_squares = Window(0, 0, *is_pending.shape)
        for window in windows:
            squares = self._get_squares(window.translate(*self.image.window[:2])) & all_squares
            if not squares.is_empty:
                is_pending[squares.slices] = True
        is_pending &= ~self._is_loaded
        if not is_pending.any():
            return
        tasks = self._plan_tasks(is_pending)
        max_cached_pixels = _MAX_CACHED_PIXELS
        if len(_collect_keys(tasks)) > _MAX_REQUESTED_FRACTION * self._tile_count:
            is_pending = ~self._is_loaded
            tasks = self._plan_tasks(is_pending)
            max_cached_pixels = 0
        batches = list(batched(tasks, _TASKS_PER_BATCH, strict=False))
        batch_keys = list(map(_collect_keys, batches))
        for index, batch in enumerate(batches):
            self._decode_tiles(batch_keys[index])
            list(self._executor.map(self._write_parts, batch))
            self._evict_tiles(max_cached_pixels, set().union(*batch_keys[index + 1 :]))
        self._is_loaded |= is_pending

    def _get_squares(self, window: Window) -> Window:
        """Convert grid pixels to indices of `_is_loaded`."""
        top, left, _, _ = self.image.window.scale_down(_SQUARE_PX)
        return window.scale_down(_SQUARE_PX).translate(-top, -left)

    def _plan_warp_tiles(self) -> list[WarpTile]:
        window = self.image.window
        if self._is_aligned:
            tiles = (window & self._extent).iter_tiles(_TASK_TILE_PX)
            return [WarpTile(tile, Affine.identity(), tile, 1) for tile in tiles]
        swaths = iter_warp_swaths(self._layer, self._grid, window)
        return [tile for swath in swaths for tile in swath]

    def _write_acquisition_index(self, tile: WarpTile) -> None:
        target = self.image.acquisition_index[tile.window.get_slices_in(self.image.window)]
        window = tile.layer_window.pad(1)
        members = zip(self._layer.members, self._date_indices, strict=True)
        overlaps = [(extent & window, date_index) for (_, extent), date_index in members]
        overlaps = [(overlap, index) for overlap, index in overlaps if not overlap.is_empty]
        if overlaps and overlaps[0][0] == window:
            target[...] = overlaps[0][1]
            return
        indices = np.zeros(window.shape, np.uint8)
        for overlap, date_index in reversed(overlaps):
            indices[overlap.get_slices_in(window)] = date_index
        indices = indices[tile.layer_window.get_slices_in(window)]
        if not self._is_aligned:
            top, left, _, _ = tile.layer_window
            to_input = Affine.translation(-left, -top) @ tile.to_layer
            indices = resample_index(indices, to_input, tile.window.shape)
        target[...] = indices

    def _plan_tasks(self, is_pending: np.ndarray) -> list[list[_Part]]:
        """Return the pending parts of each warp tile that has any."""
        tasks = (
            [
                _Part(warp, list(self._iter_keys(warp)))
                for warp in self._iter_warps(tile, is_pending)
            ]
            for tile in self._warp_tiles
        )
        return list(filter(None, tasks))

    def _iter_warps(self, tile: WarpTile, is_pending: np.ndarray) -> Iterator[WarpTile]:
        """Yield the bounding window of each connected component of pending squares in `tile`."""
        mask = is_pending[self._get_squares(tile.window).slices]
        if not mask.any():
            return
        _, _, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
        first_square = tile.window.scale_down(_SQUARE_PX)[:2]
        for left, top, width, height, _ in stats[1:].tolist():
            squares = Window(top, left, top + height, left + width).translate(*first_square)
            window = squares.scale_up(_SQUARE_PX) & tile.window
            if self._is_aligned:
                yield WarpTile(window, tile.to_layer, window, 1)
                continue
            offset = Affine.translation(
                window.left - tile.window.left, window.top - tile.window.top
            )
            if warp := plan_warp_tile(window, tile.to_layer @ offset, self._extent, tile.box_px):
                yield warp

    def _iter_keys(self, warp: WarpTile) -> Iterator[_TileKey]:
        """Yield the tiles that `warp` needs, highest priority first."""
        for index, (source, extent) in enumerate(self._layer.members):
            window = warp.layer_window & extent
            if window.is_empty:
                continue
            window = window.translate(-extent.top, -extent.left)
            rows, columns = self._tile_shapes[index]
            for overlap in window.iter_tiles(rows, columns):
                top = overlap.top // rows * rows
                left = overlap.left // columns * columns
                yield index, Window(top, left, top + rows, left + columns) & source.window

    def _evict_tiles(self, max_pixel_count: int, required_keys: set[_TileKey]) -> None:
        """Drop the oldest decoded tiles, except `required_keys`, down to `max_pixel_count`."""
        pixel_count = sum(math.prod(tile.shape) for _, tile in self._decoded_tiles)
        for index, tile in list(self._decoded_tiles):
            if pixel_count <= max_pixel_count:
                return
            if (index, tile) not in required_keys:
                del self._decoded_tiles[index, tile]
                pixel_count -= math.prod(tile.shape)

    def _decode_tiles(self, keys: set[_TileKey]) -> None:
        tiles_by_member = defaultdict(list)
        for index, tile in sorted(keys - self._decoded_tiles.keys()):
            tiles_by_member[index].append(tile)
        results = {
            index: read_tiles(self._layer.members[index][0], tiles, self._bands, self._executor)
            for index, tiles in tiles_by_member.items()
        }
        for index, tiles in tiles_by_member.items():
            for tile, decoded_tile in zip(tiles, results[index], strict=True):
                self._decoded_tiles[index, tile] = decoded_tile

    def _write_parts(self, parts: list[_Part]) -> None:
        for warp, keys in parts:
            pixels = self.image.pixels[warp.window.get_slices_in(self.image.window)]
            target = MosaicImage(warp.window, pixels, np.zeros(warp.window.shape, np.uint8))
            if self._is_aligned:
                self._paste_tiles(target, keys)
            else:
                layer_image = MosaicImage.create_empty(warp.layer_window, len(self._bands))
                self._paste_tiles(layer_image, keys)
                warp_tile(target, layer_image, warp)

    def _paste_tiles(self, target: MosaicImage, keys: list[_TileKey]) -> None:
        """Copy the observed pixels of tiles into `target`, with an acquisition index of 1."""
        for index, tile in reversed(keys):
            _, extent = self._layer.members[index]
            pixels, missing = self._decoded_tiles[index, tile]
            tile_extent = tile.translate(extent.top, extent.left)
            overlap = tile_extent & target.window
            slices = overlap.get_slices_in(tile_extent)
            target_slices = overlap.get_slices_in(target.window)
            if missing is None:
                target.pixels[target_slices] = pixels[slices]
                target.acquisition_index[target_slices] = 1
            else:
                is_observed = ~missing[slices]
                target.pixels[target_slices][is_observed] = pixels[slices][is_observed]
                target.acquisition_index[target_slices] |= is_observed


def _collect_keys(tasks: Iterable[list[_Part]]) -> set[_TileKey]:
    return {key for part in chain.from_iterable(tasks) for key in part.keys}
