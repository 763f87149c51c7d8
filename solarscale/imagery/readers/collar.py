"""Detecting collars: the black or white borders of files that have no mask.

Panels are dark too, so darkness alone never masks a pixel. A black collar reaches the file's edge
or is larger than any shadow. Roofs can be pure white, so a white collar must be larger still.
"""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from solarscale.geo.window import Window
from solarscale.imagery.source import Source

_BLACK = 0
_WHITE = 255
SAMPLE_STEP_PX = 8
_REFINE_TILE_PX = 512
_LOSSY_TOLERANCE = 3
"""How far lossy compression moves the values inside a collar."""
_RINGING_TOLERANCE = 24
"""How far lossy compression moves the values at a collar's boundary."""
# The minimum number of samples in a collar that reaches the file's edge, and in one that does not.
_MIN_BLACK_SAMPLES = (8, 1024)
_MIN_WHITE_SAMPLES = (1024, 16384)
_KERNEL = np.ones((5, 5), np.uint8)


def find_collar(
    source: Source, window: Window, pixels: np.ndarray, samples: np.ndarray
) -> np.ndarray | None:
    """Find the collar within one window of a source.

    Args:
        source: The raster.
        window: The extent of `pixels` in the source's pixels.
        pixels: (y, x, band) uint8.
        samples: The result of `subsample_pixels`.

    Returns:
        (y, x) bool, True on the collar. None if there is no collar.
    """
    collar = None
    for color in (_BLACK, _WHITE):
        is_collar_sample = _find_collar_samples(source, window, samples, color)
        if is_collar_sample is not None:
            mask = refine_patch(pixels, is_collar_sample, color, is_lossy=source.is_lossy)
            collar = mask if collar is None else collar | mask
    return collar


def subsample_pixels(pixels: np.ndarray) -> np.ndarray:
    """Return a contiguous copy of every `SAMPLE_STEP_PX`-th row and column of uint8 `pixels`."""
    packed_pixels = pixels.view(f"V{pixels.shape[2]}")  # NumPy copies these faster than bytes.
    return packed_pixels[::SAMPLE_STEP_PX, ::SAMPLE_STEP_PX].copy().view(np.uint8)


def _find_collar_samples(
    source: Source, window: Window, samples: np.ndarray, color: int
) -> np.ndarray | None:
    """Mark the samples in connected components of `color` that are large enough, if any."""
    is_nodata_color = color in (_BLACK, source.nodata)
    min_sizes = _MIN_BLACK_SAMPLES if is_nodata_color else _MIN_WHITE_SAMPLES
    file_px = source.reduction * source.overview_factor
    min_edge_size, min_interior_size = (
        max(size // file_px**2, min(_MIN_BLACK_SAMPLES)) for size in min_sizes
    )
    matches = match_color(samples, color, _LOSSY_TOLERANCE if source.is_lossy else 0)
    if cv2.countNonZero(matches) < min_edge_size:
        return None
    _, label_image, statistics, _ = cv2.connectedComponentsWithStats(matches)
    labels = np.asarray(label_image, np.intp)
    sizes = statistics[:, cv2.CC_STAT_AREA]
    is_collar = sizes >= min_interior_size
    borders = (labels[0], labels[:, 0], labels[-1], labels[:, -1])  # In the order of a Window.
    for border_labels, edge, file_edge in zip(borders, window, source.window, strict=True):
        if edge == file_edge:
            is_collar[border_labels] |= sizes[border_labels] >= min_edge_size
    is_collar[0] = False  # The background label.
    return is_collar[labels] if is_collar.any() else None


def refine_patch(
    pixels: np.ndarray, is_patch_sample: np.ndarray, color: ArrayLike, *, is_lossy: bool
) -> np.ndarray:
    """Mark the full-resolution pixels of `color` that are near a sample of the patch."""
    tolerance = _RINGING_TOLERANCE if is_lossy else 0
    dilated_samples = cv2.dilate(is_patch_sample.view(np.uint8), _KERNEL)
    collar = np.zeros(pixels.shape[:2], bool)
    for tile in Window(0, 0, *collar.shape).iter_tiles(_REFINE_TILE_PX):
        tile_samples = dilated_samples[tile.scale_down(SAMPLE_STEP_PX).slices]
        if not tile_samples.any():
            continue
        rows, columns = tile.shape
        candidates = tile_samples.repeat(SAMPLE_STEP_PX, 0).repeat(SAMPLE_STEP_PX, 1)
        mask = candidates[:rows, :columns] & match_color(pixels[tile.slices], color, tolerance)
        if is_lossy:  # Closing includes the ringing artifacts that exceed the tolerance.
            mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _KERNEL)
        collar[tile.slices] = mask
    return collar


def match_color(pixels: np.ndarray, color: ArrayLike, tolerance: int) -> np.ndarray:
    """Return (y, x) uint8: 1 where every band is within `tolerance` of `color`."""
    matches = np.ones(pixels.shape[:2], np.uint8)
    for band, value in enumerate(np.broadcast_to(color, pixels.shape[2]).tolist()):
        lowest = max(value - tolerance, _BLACK)
        # Values under `lowest` wrap around, so one comparison tests both bounds.
        matches &= pixels[..., band] - lowest <= min(value + tolerance, _WHITE) - lowest
    return matches


def reduce_all_bands(mask: np.ndarray) -> np.ndarray:
    """Return `mask.all(axis=2)` for a (y, x, band) mask, faster than NumPy's own reduction."""
    result = mask[..., 0].copy()
    for band in range(1, mask.shape[2]):
        result &= mask[..., band]
    return result
