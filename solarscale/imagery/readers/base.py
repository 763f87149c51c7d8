"""The interface of all tile readers, their retry policy, and their cache of open files."""

import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from solarscale.core.errors import InputError
from solarscale.core.object_stores import call_with_retries, get_max_retries
from solarscale.geo.window import Window
from solarscale.imagery.source import Source

MAX_OPEN_FILES_PER_THREAD = 4

_MAX_REOPEN_COUNT = 3

type MissingRegion = tuple[Window, np.ndarray | bool]
"""A window, and its (y, x) mask of missing pixels, or True if all of them are missing."""


class RawTile(NamedTuple):
    """A decoded tile.

    Attributes:
        pixels: (y, x, band) values in the stored data type.
        missing: (y, x) bool, True where the format marks no data. None if there is no mask.
    """

    pixels: np.ndarray
    missing: np.ndarray | None = None


class TileReader(ABC):
    """Reads the tiles of one window of a source. Tiles are in the source's pixels.

    Attributes:
        source: The raster to read.
        tile_shape: The rows and columns at whose multiples the window must be split.
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        self.tile_shape = source.tile_shape

    def get_tile_shape_for_reduction(self) -> tuple[int, int]:
        """Return the multiple of `tile_shape` that is best for `read_reduced_tile`."""
        return self.tile_shape

    def has_tile(self, tile: Window) -> bool:
        """Return False if the format shows, without any read, that `tile` was never written."""
        return True

    def prepare_tiles(self, tiles: Sequence[Window]) -> None:  # noqa: B027
        """Announce the tiles that will be read, once each. Called before any `read_tile`."""

    @abstractmethod
    def read_tile(self, tile: Window) -> RawTile:
        """Decode `tile`. May be called from several threads at once."""

    def read_reduced_tile(self, tile: Window, reduction: int) -> RawTile:
        """Decode `tile`, whose edges are multiples of `reduction`, at 1 / `reduction` of its size.

        This averages the full pixels. A subclass overrides it if its codec is faster than that.
        """
        pixels, missing = self.read_tile(tile)
        return RawTile(_average_boxes(pixels, reduction), reduce_mask(missing, reduction))


def reduce_mask(mask: np.ndarray | None, reduction: int) -> np.ndarray | None:
    """Keep one pixel of each box, so that complementary masks of two files leave no gap."""
    center = reduction // 2
    return None if mask is None else mask[center::reduction, center::reduction]


def _average_boxes(pixels: np.ndarray, box_px: int) -> np.ndarray:
    rows, columns, band_count = pixels.shape
    shape = (rows // box_px, columns // box_px)
    if pixels.dtype != np.uint8:  # OpenCV does not resize every type.
        means = pixels.reshape(shape[0], box_px, shape[1], box_px, band_count).mean(axis=(1, 3))
        return np.asarray(means, pixels.dtype)
    if pixels.strides[2] > pixels.strides[1]:
        pixels = cv2.merge([pixels[..., index] for index in range(band_count)])
    reduced = cv2.resize(pixels, shape[::-1], interpolation=cv2.INTER_AREA)
    return reduced.reshape(*shape, band_count)


def call_with_reopening[T](
    operation: Callable[[], T], *, is_remote: bool, close: Callable[[], None] | None = None
) -> T:
    """Run a GDAL or Zarr operation, retrying it on a reopened file if the file is remote.

    Both libraries retry requests themselves, but an open file retains its failures and its
    expired credentials.

    Args:
        operation: Opens the file if necessary, and reads from it.
        is_remote: Whether to retry. An `InputError` is never retried.
        close: Discards the open file. Called after every failure.

    Returns:
        The result of `operation`.

    Raises:
        Exception: The error of the last attempt.
    """

    def run_attempt() -> T:
        try:
            return operation()
        except Exception:  # The libraries' errors have no common base class.
            if close:
                close()
            raise

    def get_retry_limit(error: Exception) -> int:
        if not is_remote or isinstance(error, InputError):
            return 0
        return min(get_max_retries(), _MAX_REOPEN_COUNT)

    return call_with_retries(run_attempt, get_retry_limit)


class _Closable(Protocol):
    def close(self) -> None: ...


class HandleCache[H: _Closable](threading.local):
    """An LRU cache of open files. Each thread has its own, because decoders are not thread-safe."""

    def __init__(self, open_file: Callable[[Source], H]) -> None:
        self._open_file = open_file
        self._handles: OrderedDict[tuple[str, str], H] = OrderedDict()

    def get_handle(self, source: Source) -> H:
        """Return the calling thread's handle for `source`, opening it if necessary."""
        key = (source.path, source.version)
        if key not in self._handles:
            self._handles[key] = self._open_file(source)
            if len(self._handles) > MAX_OPEN_FILES_PER_THREAD:
                _, oldest_handle = self._handles.popitem(last=False)
                oldest_handle.close()
        self._handles.move_to_end(key)
        return self._handles[key]

    def close_handle(self, source: Source) -> None:
        """Close the calling thread's handle for `source`, if it has one."""
        handle = self._handles.pop((source.path, source.version), None)
        if handle is not None:
            handle.close()

    def close_all(self) -> None:
        """Close the calling thread's handles."""
        while self._handles:
            _, handle = self._handles.popitem()
            handle.close()
