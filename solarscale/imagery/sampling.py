"""Sampling the valid pixels of a raster, for what its header does not say."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import cv2
import numpy as np

from solarscale.geo.window import Window

_WINDOW_PX = 128
_PASSES = ((3, 50_000), (12, 5_000), (48, 0))
"""The windows per side of each pass, and the number of valid pixels that makes it the last."""
_CELL_PX = 8
_FLAT_RELATIVE_RANGE = 0.03
_FLAT_INTEGER_RANGE = 4
_NEIGHBORHOOD = np.ones((3, 3), np.uint8)


class PixelSampler:
    """Reads a few windows from across a raster, and more only if those are blank."""

    def __init__(
        self, read_window: Callable[[Window], np.ndarray], extent: Window, nodata: float | None
    ) -> None:
        """Create a sampler. Nothing is read until `sample_pixels` is called.

        Args:
            read_window: Returns the stored (y, x, band) pixels of a window, 0 where masked.
            extent: The entire raster.
            nodata: The raster's nodata value.
        """
        self._read_window = read_window
        self._extent = extent
        self._nodata = nodata
        self._samples: dict[tuple[int, ...], np.ndarray] = {}

    def sample_pixels(self, color_indices: Sequence[int]) -> np.ndarray:
        """Return (band, n) pixels that are not nodata, saturated or fill in the given bands.

        Raises:
            OSError: No window can be read.
        """
        key = tuple(color_indices)
        if key not in self._samples:
            self._samples[key] = self._read_samples(list(color_indices))
        return self._samples[key]

    def _read_samples(self, color_indices: list[int]) -> np.ndarray:
        samples = []
        last_error = None
        visited_windows = set()
        for windows_per_side, min_pixel_count in _PASSES:
            for window in _iter_sample_windows(self._extent, windows_per_side):
                if window in visited_windows:
                    continue
                visited_windows.add(window)
                try:
                    pixels = self._read_window(window & self._extent)
                except OSError as error:  # A corrupt tile must fail only the blocks that read it.
                    last_error = error
                    continue
                values = np.moveaxis(pixels, 2, 0)
                is_valid = _find_valid_pixels(values[color_indices], self._nodata)
                samples.append(np.compress(is_valid.ravel(), values.reshape(len(values), -1), 1))
            if not samples and last_error:
                raise last_error
            if sum(sample.shape[1] for sample in samples) >= min_pixel_count:
                break
        return np.hstack(samples)


def _iter_sample_windows(extent: Window, windows_per_side: int) -> Iterator[Window]:
    fractions = (np.arange(windows_per_side) + 0.5) / windows_per_side
    rows, columns = ((fractions * side // _WINDOW_PX).astype(int).tolist() for side in extent.shape)
    for row, column in product(rows, columns):
        yield Window(row, column, row + 1, column + 1).scale_up(_WINDOW_PX)


def _find_valid_pixels(colors: np.ndarray, nodata: float | None) -> np.ndarray:
    """Return a (y, x) mask for (band, y, x) `colors`."""
    is_blank = colors == 0
    if nodata is not None:
        is_blank |= colors == nodata
    if colors.dtype.kind in "ui":
        is_blank |= colors == np.iinfo(colors.dtype).max
    is_valid = ~is_blank.all(axis=0) & np.isfinite(colors).all(axis=0)
    return is_valid & ~_find_flat_pixels(colors) if is_valid.any() else is_valid


def _find_flat_pixels(colors: np.ndarray) -> np.ndarray:
    """Mark nearly constant cells, and their neighbors, which contain the boundary of a fill."""
    band_count, rows, columns = colors.shape
    padding = ((0, 0), (0, -rows % _CELL_PX), (0, -columns % _CELL_PX))
    padded = np.pad(colors, padding, "reflect")
    cells = padded.reshape(band_count, -1, _CELL_PX, padded.shape[2] // _CELL_PX, _CELL_PX)
    cells = cells.transpose(2, 4, 0, 1, 3).reshape(_CELL_PX**2, band_count, cells.shape[1], -1)
    highest = cells.max(axis=0).astype(float)
    min_tolerance = _FLAT_INTEGER_RANGE if colors.dtype.kind in "ui" else 0
    tolerance = np.maximum(_FLAT_RELATIVE_RANGE * np.abs(highest).max(axis=0), min_tolerance)
    with np.errstate(invalid="ignore"):
        is_flat = (highest - cells.min(axis=0) <= tolerance).all(axis=0)
    is_near_flat = cv2.dilate(is_flat.view(np.uint8), _NEIGHBORHOOD).view(bool)
    return is_near_flat.repeat(_CELL_PX, 0).repeat(_CELL_PX, 1)[:rows, :columns]
