"""Combining the ensemble's results for overlapping crops without discontinuities.

A result is (output, 2, y, x) uint8, as from `CascadeRunner.segment_crops`.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from solarscale.geo.window import Window
from solarscale.models.spec import CELL_PX

NO_CORE = -1


class CoreMosaic:
    """The first pass's results by cell. Where cores overlap, the later one is used.

    Attributes:
        cell_window: All cells of the image.
        core_indices: (row, column) index into `cores` of each cell's result, or `NO_CORE`.
        cores: Each core in cells, with its result.
    """

    def __init__(self, cell_shape: tuple[int, ...], output_count: int) -> None:
        self.cell_window = Window(0, 0, *cell_shape)
        self.core_indices = np.full(cell_shape, NO_CORE, np.int32)
        self.cores: list[tuple[Window, np.ndarray]] = []
        self._output_count = output_count

    def add_core(self, core: Window, result: np.ndarray) -> None:
        """Store the result of `core`, which is in cells and inside `cell_window`."""
        self.core_indices[core.slices] = len(self.cores)
        self.cores.append((core, result))

    def read_cells(self, cell_window: Window) -> np.ndarray:
        """Return the result for a window of cells; 0 in cells without a core."""
        window = cell_window.scale_up(CELL_PX)
        result = np.zeros((self._output_count, 2, *window.shape), np.uint8)
        indices = set(self.core_indices[cell_window.slices].ravel().tolist()) - {NO_CORE}
        for index in sorted(indices):
            core, core_result = self.cores[index]
            core_window = core.scale_up(CELL_PX)
            overlap = core_window & window
            source_slices = overlap.get_slices_in(core_window)
            result[..., *overlap.get_slices_in(window)] = core_result[..., *source_slices]
        return result


class BlendedCrop(NamedTuple):
    """A result whose weight is 1 in its core, and falls linearly to 0 around it.

    Attributes:
        core: In cells. It may extend past the image.
        overlap_px: The distance from the core at which the weight reaches 0.
        result: The result over `window`.
    """

    core: Window
    overlap_px: int
    result: np.ndarray

    @property
    def window(self) -> Window:
        """The pixels of the core and its overlap."""
        return self.core.scale_up(CELL_PX).pad(self.overlap_px)


def blend_crops(
    crops: Sequence[BlendedCrop], first_pass: CoreMosaic
) -> Iterator[tuple[Window, np.ndarray]]:
    """Compute the weighted mean of `crops`. Where their weights sum to under 1, add `first_pass`.

    Args:
        crops: The crops, which may overlap.
        first_pass: The results around the crops.

    Yields:
        For each crop, the window of the cells that it overlaps and their result. A pixel's class
        is that of the largest term of its mean.
    """
    tops, lefts, bottoms, rights = np.reshape([crop.window for crop in crops], (-1, 4)).T
    for crop in crops:
        cell_window = crop.window.scale_down(CELL_PX) & first_pass.cell_window
        window = cell_window.scale_up(CELL_PX)
        overlaps_rows = (tops < window.bottom) & (bottoms > window.top)
        overlaps_columns = (lefts < window.right) & (rights > window.left)
        indices = np.flatnonzero(overlaps_rows & overlaps_columns).tolist()
        neighbors = [crops[index] for index in indices]
        yield cell_window, _blend_window(window, neighbors, first_pass.read_cells(cell_window))


def _blend_window(window: Window, crops: list[BlendedCrop], background: np.ndarray) -> np.ndarray:
    """Blend `crops`, which all overlap `window`, into its `background` result."""
    weight_sum = np.zeros(window.shape, np.float32)
    contributions = []
    for crop in crops:
        overlap = crop.window & window
        source_slices = overlap.get_slices_in(crop.window)
        slices = overlap.get_slices_in(window)
        weights = _compute_weights(crop.window.shape, crop.overlap_px)[source_slices]
        weight_sum[slices] += weights
        contributions.append((slices, weights, crop.result[..., *source_slices]))

    weighted_sum = background[:, 0] * np.maximum(1 - weight_sum, 0)
    max_term = weighted_sum.copy()
    classes = background[:, 1].copy()
    for slices, weights, result in contributions:
        term = result[:, 0] * weights
        weighted_sum[:, *slices] += term
        np.copyto(classes[:, *slices], result[:, 1], where=term >= max_term[:, *slices])
        max_term[:, *slices] = np.maximum(max_term[:, *slices], term)
    probability = (weighted_sum / np.maximum(weight_sum, 1)).round().astype(np.uint8)
    return np.stack([probability, classes], axis=1)


@cache
def _compute_weights(shape: tuple[int, int], overlap_px: int) -> np.ndarray:
    """Return (y, x) float32 weights that rise from the border to 1 over `overlap_px`."""

    def compute_ramp(length: int) -> np.ndarray:
        distances = np.minimum(np.arange(length), np.arange(length)[::-1]) + 1
        return np.minimum(distances / (overlap_px + 1), 1).astype(np.float32)

    return np.outer(*map(compute_ramp, shape))
