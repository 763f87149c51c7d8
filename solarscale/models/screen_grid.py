"""The screen's own grid, for scans whose grid is finer than the model's `gsd`.

The ratio of the two pixel sizes is a fraction of small integers, so the cells of both grids have
common corners at a fixed period from the origin. Resampling whole periods makes the result
independent of the window.
"""

from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction

import cv2
import numpy as np

from solarscale.geo.window import Window
from solarscale.models.spec import CELL_PX, ModelSpec

_MAX_DENOMINATOR = 5
_MAX_TILE_CELLS = 64
"""In wider tiles, rounding makes OpenCV's interpolation weights depend on the position."""
_MAX_BILINEAR_SCALE = 2
"""Up to this scale, bilinear interpolation uses every pixel. It is faster than area averaging."""


def compute_screen_scale(spec: ModelSpec) -> Fraction:
    """Return the side of the screen's pixels in pixels of `spec.gsd`. It is at least 1."""
    return Fraction(spec.screen_gsd / spec.gsd).limit_denominator(_MAX_DENOMINATOR)


@dataclass(frozen=True)
class ScreenGrid:
    """Converts between one window of the scan's grid and the screen's cells that cover it.

    Attributes:
        window: The extent on the scan's grid, in pixels that form whole cells.
        scale: The result of `compute_screen_scale`.
    """

    window: Window
    scale: Fraction

    @property
    def screen_window(self) -> Window:
        """The extent of the result of `resample_pixels`, in the screen's pixels."""
        periods = self.window.scale_down(CELL_PX * self.scale.numerator)
        return periods.scale_up(CELL_PX * self.scale.denominator)

    def resample_pixels(self, pixels: np.ndarray, executor: Executor) -> np.ndarray:
        """Convert the (y, x, band) uint8 `pixels` of `window` to the screen's grid."""
        scan_period_px, screen_period_px = (CELL_PX * n for n in self.scale.as_integer_ratio())
        periods = self.window.scale_down(scan_period_px)
        screen_window = self.screen_window
        result = np.empty((*screen_window.shape, pixels.shape[2]), np.uint8)
        interpolation = cv2.INTER_AREA if self.scale > _MAX_BILINEAR_SCALE else cv2.INTER_LINEAR

        def resample_tile(tile: Window) -> None:
            values = self._read_padded(pixels, tile.scale_up(scan_period_px))
            target = result[tile.scale_up(screen_period_px).get_slices_in(screen_window)]
            resized = cv2.resize(values, target.shape[1::-1], interpolation=interpolation)
            target[...] = resized.reshape(target.shape)

        tile_side = max(1, _MAX_TILE_CELLS // self.scale.numerator)
        list(executor.map(resample_tile, periods.iter_tiles(tile_side)))
        return result

    def sample_pixels(
        self, screen_pixels: np.ndarray, rows: np.ndarray, columns: np.ndarray
    ) -> np.ndarray:
        """Return the (row, column, band) `screen_pixels` at rows and columns of the scan's grid."""
        top, left, _, _ = self.screen_window
        scale = float(self.scale)
        screen_rows, screen_columns = (
            ((axis + 0.5) // scale).astype(int) for axis in (rows, columns)
        )
        return screen_pixels[np.ix_(screen_rows - top, screen_columns - left)]

    def convert_to_screen_cells(self, cells: np.ndarray) -> np.ndarray:
        """Return which cells of the screen overlap the (row, column) bool `cells` of `window`."""
        padded_cells = np.zeros(self._padded_cell_window.shape, bool)
        padded_cells[self._cell_slices] = cells
        return _compute_overlap_max(padded_cells, self.scale)

    def convert_to_scan_cells(self, scores: np.ndarray) -> np.ndarray:
        """Return for each cell of `window` the highest of the screen's overlapping `scores`."""
        return _compute_overlap_max(scores, 1 / self.scale)[self._cell_slices]

    @property
    def _padded_cell_window(self) -> Window:
        return self.window.scale_down(CELL_PX).snap_outward(self.scale.numerator)

    @property
    def _cell_slices(self) -> tuple[slice, slice]:
        return self.window.scale_down(CELL_PX).get_slices_in(self._padded_cell_window)

    def _read_padded(self, pixels: np.ndarray, window: Window) -> np.ndarray:
        """Return the pixels of `window`; black outside `self.window`."""
        overlap = window & self.window
        values = pixels[overlap.get_slices_in(self.window)]
        if overlap == window:
            return values
        padded_values = np.zeros((*window.shape, pixels.shape[2]), np.uint8)
        padded_values[overlap.get_slices_in(window)] = values
        return padded_values


def _compute_overlap_max(values: np.ndarray, scale: Fraction) -> np.ndarray:
    """Resample (row, column) `values` to cells that are `scale` times as wide, by their maximum."""
    for _ in range(2):
        parts = values.repeat(scale.denominator, axis=0)
        values = parts.reshape(-1, scale.numerator, values.shape[1]).max(axis=1).T
    return np.ascontiguousarray(values)
