"""Sampling the model's input in a block, for comparing the radiometry of years."""

import math
import zlib

import numpy as np

from solarscale.atlas.imagery_samples import MAX_SAMPLE_CELLS, SAMPLE_DTYPE, encode_sample
from solarscale.geo.window import Window
from solarscale.inference.observation import Observation
from solarscale.models.cascade import DeferredPixels
from solarscale.models.spec import CELL_PX

_BRIGHTNESS_STEP_PX = 4 * CELL_PX
_SAMPLE_CELL_PX = 32
_LOADED_CELLS_PER_SCAN = 64
_EXTRA_LOADED_CELLS_PER_BLOCK = 2
_DETAIL_STEPS_PX = {"fine_detail": 2, "coarse_detail": 8}
_HASH_MULTIPLIERS = (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)


def sample_brightness(
    pixels: np.ndarray, observation: Observation, deferred: DeferredPixels | None = None
) -> dict[str, int]:
    """Sum the observed pixels at a fixed stride on the grid, independent of the block size."""
    core = observation.block.core
    step = _BRIGHTNESS_STEP_PX
    slices = np.s_[-core.top % step :: step, -core.left % step :: step]
    is_observed = observation.crop_to_core(observation.acquisition_index)[slices] > 0
    if deferred:
        rows = np.arange(core.top, core.bottom)[slices[0]]
        columns = np.arange(core.left, core.right)[slices[1]]
        samples = deferred.screen_grid.sample_pixels(deferred.screen_pixels, rows, columns)
    else:
        samples = observation.crop_to_core(pixels)[slices]
    values = samples[is_observed]
    return {"brightness_sum": int(values.sum()), "brightness_samples": values.size}


def sample_cells(
    pixels: np.ndarray,
    observation: Observation,
    deferred: DeferredPixels | None = None,
    scan_fraction: float = 1,
) -> str:
    """Return the imagery sample of a block.

    Args:
        pixels: The (y, x, band) uint8 pixels of the core and its margin.
        observation: The block's observation. Only fully observed cells are sampled.
        deferred: Loads the sampled cells, because overviews lack their finest detail. A cell then
            costs a full-resolution tile, so the block provides only its share of a sample.
        scan_fraction: The block's fraction of the scan's area, which determines that share.

    Returns:
        The result of `encode_sample`.
    """
    observed_cells = _split_into_cells(observation.acquisition_index, observation)
    rows, columns = np.nonzero(observed_cells[..., 0, 0])
    core = observation.block.core
    first_row, first_column = (-(-edge // _SAMPLE_CELL_PX) for edge in (core.top, core.left))
    keys = _hash_positions(observation.block.id.zone, rows + first_row, columns + first_column)
    indices = np.arange(len(keys))
    max_count = MAX_SAMPLE_CELLS
    if deferred:
        max_count = (
            math.ceil(_LOADED_CELLS_PER_SCAN * scan_fraction) + _EXTRA_LOADED_CELLS_PER_BLOCK
        )
    if len(keys) > max_count:
        indices = np.argpartition(keys, max_count)[:max_count]
    indices = indices[observed_cells[rows[indices], columns[indices]].all(axis=(1, 2))]
    if deferred:
        positions = np.column_stack([rows[indices] + first_row, columns[indices] + first_column])
        windows = [_get_cell_window(row, column, observation) for row, column in positions.tolist()]
        deferred.load_crops(windows)

    cell_pixels = _split_into_cells(pixels, observation)[rows[indices], columns[indices]]
    band_indices = np.minimum(range(3), pixels.shape[2] - 1)
    values = np.stack([cell_pixels[..., index] for index in band_indices]).astype(np.float32)
    cells = np.zeros(len(indices), SAMPLE_DTYPE)
    cells["key"] = keys[indices]
    cells["color"] = values.mean(axis=(2, 3)).round().T
    luminances = values.mean(axis=0)
    for name, step in _DETAIL_STEPS_PX.items():
        cells[name] = _compute_detail(luminances, step)
    return encode_sample(cells)


def _get_cell_window(row: int, column: int, observation: Observation) -> Window:
    """Return the extent of a cell of the grid, relative to the block's padded window."""
    window = Window(row, column, row + 1, column + 1).scale_up(_SAMPLE_CELL_PX)
    return window.translate(-observation.padded_window.top, -observation.padded_window.left)


def _split_into_cells(values: np.ndarray, observation: Observation) -> np.ndarray:
    """Return a (row, column, y, x, ...) view of the grid's cells that lie within the core."""
    core = observation.block.core
    size = _SAMPLE_CELL_PX
    values = observation.crop_to_core(values)[-core.top % size :, -core.left % size :]
    row_count, column_count = (side // size for side in values.shape[:2])
    values = values[: row_count * size, : column_count * size]
    return values.reshape(row_count, size, column_count, size, *values.shape[2:]).swapaxes(1, 2)


def _hash_positions(zone: str, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Stored samples depend on these uint64 values."""
    keys = np.full(len(rows), zlib.crc32(zone.encode()), np.uint64)
    for values, multiplier in zip((rows, columns, rows), _HASH_MULTIPLIERS, strict=True):
        keys = (keys ^ values.astype(np.uint64)) * np.uint64(multiplier)
        keys ^= keys >> np.uint64(31)
    return keys


def _compute_detail(luminances: np.ndarray, step: int) -> np.ndarray:
    """Return the mean absolute second difference of each (cell, y, x), along both axes."""
    lines = np.concatenate([luminances, luminances.swapaxes(1, 2)], axis=1)
    differences = lines[..., 2 * step :] - 2 * lines[..., step:-step] + lines[..., : -2 * step]
    return np.abs(differences).mean(axis=(1, 2))
