"""Detecting fill: large patches of one constant or nearly constant color, in any file.

Real surfaces can be flat too: saturated roofs, clipped shadows, and calm water after JPEG
compression. The more a patch resembles those, the larger it must be to count as fill.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from solarscale.geo.window import Window
from solarscale.imagery.footprints import compute_source_gsds
from solarscale.imagery.readers.collar import (
    SAMPLE_STEP_PX,
    match_color,
    reduce_all_bands,
    refine_patch,
    subsample_pixels,
)
from solarscale.imagery.source import Source

type PixelReader = Callable[[Window], tuple[np.ndarray, np.ndarray | None]]
"""Returns the (y, x, band) uint8 pixels of a window, and the mask of missing ones or None."""

# The minimum area of a patch inside a file, and of one that touches the file's edge.
_MIN_GRAY_AREA_M2 = (4_000, 1_000)
_MIN_COLORED_AREA_M2 = (9_000, 2_250)
_MIN_WHITE_OR_NOISY_AREA_M2 = (15_000, 7_500)
_MIN_FILE_FRACTION = 0.9
"""A patch that covers this much of a small file is fill, whatever its area."""
_MIN_CORE_SAMPLES = 36
"""The samples of a square of 64 px whose neighbors are in it too."""
_DEFAULT_GSD = 0.3
_MIN_WHITE = 248
_MAX_GRAY_SPREAD = 2
_GRAY_TOLERANCE = 4
_COLOR_TOLERANCE = 2
"""Lower than for gray, because calm water has little noise."""
_WATER_LEVELS = range(16, 110)
_MAX_DRIFT = 0.55
"""The standard deviation of local means: under 0.4 for noisy fill, and about 1 for calm water."""
_MIN_MATCH_FRACTION = 0.95
_PROBE_COUNT = 1000
_MAX_CONTEXT_READS = 4
_MAX_CONTEXT_MARGIN_PX = 1024
_NEIGHBORHOOD = np.ones((3, 3), np.uint8)


class _Patch(NamedTuple):
    """A connected region of one color.

    Attributes:
        cells: Its bounding window, in samples.
        mask: (y, x) bool over `cells`.
        color: The value of each band.
        tolerance: How far its pixels are from `color`. 0 if it is exactly constant.
    """

    cells: Window
    mask: np.ndarray
    color: np.ndarray
    tolerance: int


class FillDetector:
    """Finds the fill in windows of one source."""

    def __init__(self, source: Source, read_pixels: PixelReader) -> None:
        """`read_pixels` provides the surroundings of a patch that the window cuts off."""
        self._source = source
        self._read_pixels = read_pixels

    def find_fill(
        self, window: Window, pixels: np.ndarray, samples: np.ndarray, missing: np.ndarray | None
    ) -> np.ndarray | None:
        """Find the fill within one window.

        Args:
            window: The extent of `pixels` in the source's pixels.
            pixels: (y, x, band) uint8.
            samples: The result of `subsample_pixels`.
            missing: (y, x) bool, True where pixels are already known to be missing, or None.

        Returns:
            (y, x) bool, True on the fill. None if there is no fill.
        """
        fill = None
        context_read_count = 0
        for patch in self._iter_patches(window, pixels, samples, missing):
            if fill is not None and _sample_mask(fill)[patch.cells.slices][patch.mask].mean() > 0.9:
                continue  # An exactly constant patch is found again as a nearly constant one.
            is_fill = self._is_large_patch(patch, window)
            may_read = context_read_count < _MAX_CONTEXT_READS
            if not is_fill and may_read and self._is_cut_off(patch.cells, window, missing):
                context_read_count += 1
                is_fill = self._is_large_in_context(patch, window)
            if is_fill:
                fill = np.zeros(window.shape, bool) if fill is None else fill
                self._mark_patch(fill, pixels, patch)
        return fill

    @cached_property
    def _gsd(self) -> float:
        if not self._source.is_georeferenced:
            return _DEFAULT_GSD
        gsd = float(compute_source_gsds([self._source])[0])
        return gsd if 0 < gsd < math.inf else _DEFAULT_GSD

    def _iter_patches(
        self, window: Window, pixels: np.ndarray, samples: np.ndarray, missing: np.ndarray | None
    ) -> Iterator[_Patch]:
        """Yield the patches that may be fill: exactly constant ones, then nearly constant ones."""
        ranges = cv2.morphologyEx(samples, cv2.MORPH_GRADIENT, _NEIGHBORHOOD).reshape(samples.shape)
        is_nearly_flat = reduce_all_bands(ranges <= 2 * _GRAY_TOLERANCE)
        if missing is not None:
            is_nearly_flat &= ~_sample_mask(missing)
        if np.count_nonzero(is_nearly_flat) < _MIN_CORE_SAMPLES:
            return
        is_flat = reduce_all_bands(ranges == 0) & is_nearly_flat
        for is_exact in (True, False):
            min_areas = _MIN_GRAY_AREA_M2 if is_exact else _MIN_WHITE_OR_NOISY_AREA_M2
            for cells, core in _iter_components(is_flat if is_exact else is_nearly_flat):
                is_candidate = self._is_cut_off(cells, window, missing) or self._is_large(
                    core.size, _get_extent(cells, window), min_areas
                )
                if is_candidate and (
                    patch := _verify_patch(pixels, cells, core, is_exact=is_exact)
                ):
                    yield patch

    def _is_large_patch(self, patch: _Patch, window: Window) -> bool:
        extent = _get_extent(patch.cells, window)
        return self._is_large(int(patch.mask.sum()), extent, _get_min_areas(patch))

    def _is_large(self, sample_count: int, extent: Window, min_areas: tuple[int, int]) -> bool:
        pixel_count = sample_count * SAMPLE_STEP_PX**2
        if pixel_count >= _MIN_FILE_FRACTION * self._source.width * self._source.height:
            return True
        edges = zip(extent, self._source.window, strict=True)
        is_at_file_edge = any(edge == file_edge for edge, file_edge in edges)
        return pixel_count * self._gsd**2 >= min_areas[is_at_file_edge]

    def _is_cut_off(self, cells: Window, window: Window, missing: np.ndarray | None) -> bool:
        """Return whether a patch within `cells` may continue into pixels that were not read."""
        if self._source.aoi_px is not None and missing is not None:
            surroundings = _get_extent(cells, window).pad(2 * SAMPLE_STEP_PX) & window
            if missing[surroundings.get_slices_in(window)].any():
                return True
        edges = zip(_get_extent(cells, window), window, self._source.window, strict=True)
        return any(edge == window_edge != file_edge for edge, window_edge, file_edge in edges)

    def _is_large_in_context(self, patch: _Patch, window: Window) -> bool:
        extent = _get_extent(patch.cells, window)
        margin_px = math.ceil(math.sqrt(_get_min_areas(patch)[0]) / self._gsd)
        context = extent.pad(min(margin_px, _MAX_CONTEXT_MARGIN_PX)) & self._source.window
        pixels, missing = self._read_pixels(context)
        return any(
            not (_get_extent(other.cells, context) & extent).is_empty
            and np.abs(other.color - patch.color).max() <= patch.tolerance
            and self._is_large_patch(other, context)
            for other in self._iter_patches(context, pixels, subsample_pixels(pixels), missing)
        )

    def _mark_patch(self, fill: np.ndarray, pixels: np.ndarray, patch: _Patch) -> None:
        all_cells = Window(0, 0, *fill.shape).scale_down(SAMPLE_STEP_PX)
        cells = patch.cells.pad(2) & all_cells
        is_patch_sample = np.zeros(cells.shape, bool)
        is_patch_sample[patch.cells.get_slices_in(cells)] = patch.mask
        slices = cells.scale_up(SAMPLE_STEP_PX).slices
        is_lossy = self._source.is_lossy or patch.tolerance > 0
        mask = refine_patch(pixels[slices], is_patch_sample, patch.color, is_lossy=is_lossy)
        # Opening drops the pixels of real imagery that happen to have the color of the fill.
        fill[slices] |= cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, _NEIGHBORHOOD) > 0


def _sample_mask(mask: np.ndarray) -> np.ndarray:
    return mask[::SAMPLE_STEP_PX, ::SAMPLE_STEP_PX]


def _get_extent(cells: Window, window: Window) -> Window:
    """Convert `cells`, in samples of `window`, to the source's pixels."""
    return cells.scale_up(SAMPLE_STEP_PX).translate(window.top, window.left) & window


def _is_gray(color: np.ndarray) -> bool:
    return bool(np.ptp(color) <= _MAX_GRAY_SPREAD)


def _get_min_areas(patch: _Patch) -> tuple[int, int]:
    if patch.tolerance or patch.color.min() >= _MIN_WHITE:
        return _MIN_WHITE_OR_NOISY_AREA_M2
    return _MIN_GRAY_AREA_M2 if _is_gray(patch.color) else _MIN_COLORED_AREA_M2


def _iter_components(is_flat: np.ndarray) -> Iterator[tuple[Window, np.ndarray]]:
    """Yield the window, with a margin of one sample, and the mask of each large component."""
    if np.count_nonzero(is_flat) < _MIN_CORE_SAMPLES:
        return
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(is_flat.view(np.uint8))
    sizes = statistics[:, cv2.CC_STAT_AREA]
    large_labels = np.flatnonzero(sizes[1:] >= _MIN_CORE_SAMPLES) + 1
    for label in sorted(large_labels.tolist(), key=lambda label: -sizes[label]):
        left, top, width, height, _ = statistics[label].tolist()
        cells = Window(top, left, top + height, left + width).pad(1) & Window(0, 0, *is_flat.shape)
        yield cells, labels[cells.slices] == label


def _verify_patch(
    pixels: np.ndarray, cells: Window, core: np.ndarray, *, is_exact: bool
) -> _Patch | None:
    """Probe random pixels, because a periodic pattern such as panel rows can alias."""
    generator = np.random.default_rng(0)
    core_samples = generator.choice(np.flatnonzero(core), _PROBE_COUNT)
    rows, columns = np.unravel_index(core_samples, core.shape)
    row_offsets, column_offsets = generator.integers(SAMPLE_STEP_PX, size=(2, _PROBE_COUNT))
    patch_pixels = pixels[cells.scale_up(SAMPLE_STEP_PX).slices]
    probes = patch_pixels[
        np.minimum(rows * SAMPLE_STEP_PX + row_offsets, patch_pixels.shape[0] - 1),
        np.minimum(columns * SAMPLE_STEP_PX + column_offsets, patch_pixels.shape[1] - 1),
    ]
    color = np.median(probes, axis=0).round().astype(int)
    tolerance = 0 if is_exact else _GRAY_TOLERANCE if _is_gray(color) else _COLOR_TOLERANCE
    if match_color(probes[None], color, tolerance).mean() < _MIN_MATCH_FRACTION:
        return None
    if not is_exact and _is_water(patch_pixels, rows, columns, color):
        return None
    mask = cv2.dilate(core.view(np.uint8), _NEIGHBORHOOD).view(bool)
    return _Patch(cells, mask, color, tolerance)


def _is_water(pixels: np.ndarray, rows: np.ndarray, columns: np.ndarray, color: np.ndarray) -> bool:
    """Return whether a dark patch drifts between the given samples. Noise alone averages out."""
    if round(color.mean()) not in _WATER_LEVELS:
        return False
    offsets = np.arange(SAMPLE_STEP_PX)
    pixel_rows = np.minimum(rows[:, None] * SAMPLE_STEP_PX + offsets, pixels.shape[0] - 1)
    pixel_columns = np.minimum(columns[:, None] * SAMPLE_STEP_PX + offsets, pixels.shape[1] - 1)
    means = pixels[pixel_rows[:, :, None], pixel_columns[:, None, :]].mean(axis=(1, 2, 3))
    # Clipping removes the cells that reach into the imagery around the patch.
    return bool(np.clip(means, *np.quantile(means, [0.05, 0.95])).std() > _MAX_DRIFT)
