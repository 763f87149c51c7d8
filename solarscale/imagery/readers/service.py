"""Reading the tiles of a WMS, WMTS or XYZ service."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import override

import cv2
import numpy as np

from solarscale.geo.window import Window
from solarscale.imagery.readers.base import RawTile, TileReader
from solarscale.imagery.services.client import ServiceClient
from solarscale.imagery.services.sources import ServiceSource
from solarscale.imagery.source import Source

_MAX_CONCURRENT_REQUESTS = 6
_MIN_OPAQUE_ALPHA = 128
_SAMPLE_STEP_PX = 4
_MAX_NOTICE_CHROMA = 2
_MIN_NOTICE_BACKGROUND_FRACTION = 0.8


@cache
def _get_request_pool() -> ThreadPoolExecutor:
    """The shared I/O pool is not used, because these tasks sleep for the rate limit."""
    return ThreadPoolExecutor(_MAX_CONCURRENT_REQUESTS, "service")


class ServiceReader(TileReader):
    """Reads a `ServiceSource`, and requests a few tiles ahead to hide the latency."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        assert isinstance(source, ServiceSource)
        self._grid = source.grid
        self._extent = source.tiles
        self._client = ServiceClient(source.path, source.request_rate)
        self._lock = threading.Lock()
        self._tiles: Sequence[Window] = ()
        self._indices: dict[Window, int] = {}
        self._futures: dict[Window, Future[RawTile] | None] = {}

    @override
    def prepare_tiles(self, tiles: Sequence[Window]) -> None:
        self._tiles = tiles
        self._indices = {tile: index for index, tile in enumerate(tiles)}

    @override
    def read_tile(self, tile: Window) -> RawTile:
        index = self._indices[tile]
        with self._lock:
            for next_tile in self._tiles[index : index + _MAX_CONCURRENT_REQUESTS]:
                if next_tile not in self._futures:
                    self._futures[next_tile] = _get_request_pool().submit(
                        self._fetch_tile, next_tile
                    )
            future = self._futures[tile]
            self._futures[tile] = None
        assert future
        return future.result()

    def _fetch_tile(self, tile: Window) -> RawTile:
        rows, columns = self.tile_shape
        row, top = divmod(tile.top, rows)
        column, left = divmod(tile.left, columns)
        url = self._grid.format_url(self._extent.top + row, self._extent.left + column)
        is_sparse = self._grid.limits is not None
        bands = self._client.fetch_tile(url, self.tile_shape, is_sparse=is_sparse)
        if bands is None or _is_blank(bands[:3]):
            return RawTile(np.zeros((*tile.shape, 3), np.uint8), np.ones(tile.shape, bool))
        bands = bands[:, top : top + tile.shape[0], left : left + tile.shape[1]]
        return RawTile(cv2.merge(list(bands[:3])), bands[3] < _MIN_OPAQUE_ALPHA)


def _is_blank(bands: np.ndarray) -> bool:
    """Return whether a tile has a single color, or is a gray notice such as "No data"."""
    if all(band.min() == band.max() for band in bands):
        return True
    samples = bands[:, ::_SAMPLE_STEP_PX, ::_SAMPLE_STEP_PX]
    if np.ptp(samples, axis=0).max() > _MAX_NOTICE_CHROMA:
        return False
    counts = np.bincount(samples[0].ravel(), minlength=256)
    is_uniform = counts.max() >= _MIN_NOTICE_BACKGROUND_FRACTION * samples[0].size
    # Black and white are also the fill beside a strip of imagery, which `FillDetector` masks.
    return bool(is_uniform and 0 < counts.argmax() < 255)
