"""A small sample of a year's imagery, which shows whether two years have the same radiometry.

A sample has the grid cells with the lowest hashes of their position. Two years therefore sample
the same cells wherever both have imagery, whatever their extents and block sizes.
"""

import base64
from collections.abc import Iterable

import numpy as np

MAX_SAMPLE_CELLS = 256
SAMPLE_DTYPE = np.dtype(
    [("key", "<u8"), ("color", "u1", 3), ("fine_detail", "<f2"), ("coarse_detail", "<f2")]
)
"""A cell's hash, its mean in three bands, and its mean absolute second differences at two steps."""

_MIN_CELL_COUNT = 32
# Real aerial surveys of the same 2 ha in different years stay within these limits.
_MAX_BRIGHTNESS_RATIO = 1.5
_MAX_CONTRAST_RATIO = 1.7
_MAX_SHARPNESS_RATIO = 2
_MIN_COLOR_CORRELATIONS = {(0, 1): -0.5, (0, 2): -0.35, (1, 2): -0.5}
"""For the difference of each pair of bands. Red minus green varies most with the season."""

_MIN_TONE_CORRELATION = 0.7
"""Below it, the contrast may differ because the land cover does."""
_MAX_GRAY_CHROMA = 1
_MIN_COLOR_CHROMA = 4
_MIN_GREEN_CELL_COUNT = 8
_MIN_INFRARED_EXCESS = 20
_MIN_SPREAD = 2
"""The standard deviation, in 8-bit levels, below which a correlation is noise."""
_MIN_COARSE_DETAIL = 4


def encode_sample(cells: np.ndarray) -> str:
    """Encode the `MAX_SAMPLE_CELLS` records of `SAMPLE_DTYPE` that have the lowest keys."""
    lowest_cells = np.sort(cells, order="key")[:MAX_SAMPLE_CELLS]
    return base64.b64encode(lowest_cells.tobytes()).decode()


def merge_samples(samples: Iterable[str]) -> str:
    """Return the sample of the union of disjoint areas, given at least one of their samples."""
    return encode_sample(np.concatenate([_decode_sample(sample) for sample in samples]))


def compare_samples(first: str, second: str) -> str | None:
    """Describe how two years' imagery differs in the cells that both samples have.

    Args:
        first: The result of `encode_sample`, or an empty string.
        second: The same for another year on the same grids.

    Returns:
        A phrase such as "brightness (60 and 120 of 255)". None if the imagery is alike, or the
        samples share too few cells to tell.
    """
    first_cells = _decode_sample(first)
    second_cells = _decode_sample(second)
    keys, first_indices, second_indices = np.intersect1d(
        first_cells["key"], second_cells["key"], return_indices=True
    )
    if len(keys) < _MIN_CELL_COUNT:
        return None
    pairs = np.stack([first_cells[first_indices], second_cells[second_indices]])
    colors = pairs["color"].astype(float)
    luminances = np.maximum(colors.mean(axis=2), 1)
    coarse_details = pairs["coarse_detail"].astype(float)
    return (
        _compare_brightness(luminances)
        or _compare_contrast(luminances, coarse_details)
        or _compare_colors(colors)
        or _compare_sharpness(pairs["fine_detail"].astype(float), coarse_details)
    )


def find_peak_value(sample: str) -> int | None:
    """Return the highest mean of any band in any cell, or None if there are too few cells."""
    cells = _decode_sample(sample)
    return int(cells["color"].max()) if len(cells) >= _MIN_CELL_COUNT else None


def _decode_sample(sample: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(sample), SAMPLE_DTYPE)


def _compare_brightness(luminances: np.ndarray) -> str | None:
    """Three quarters of the (year, cell) pairs must differ, so that shadows and crops do not."""
    lower_ratio, upper_ratio = np.quantile(luminances[0] / luminances[1], [0.25, 0.75])
    if max(lower_ratio, 1 / upper_ratio) <= _MAX_BRIGHTNESS_RATIO:
        return None
    first, second = np.median(luminances, axis=1)
    return f"brightness ({first:.0f} and {second:.0f} of 255)"


def _compare_contrast(luminances: np.ndarray, details: np.ndarray) -> str | None:
    """Haze or another gamma changes the relative contrast both within and between cells."""
    if _compute_correlation(luminances) < _MIN_TONE_CORRELATION:
        return None
    within_cells = np.median((details + 1) / luminances, axis=1)
    between_cells = np.log(luminances).std(axis=1)
    ratios = np.array([within_cells[0] / within_cells[1], between_cells[0] / between_cells[1]])
    if max(ratios.min(), 1 / ratios.max()) <= _MAX_CONTRAST_RATIO:
        return None
    return f"contrast or gamma ({_format_pair('higher', 'lower', ratios[0] > 1)})"


def _compare_colors(colors: np.ndarray) -> str | None:
    """Exchanging two bands reverses the sign of their difference in every cell."""
    chromas = np.ptp(colors, axis=2)
    is_gray = chromas.max(axis=1) <= _MAX_GRAY_CHROMA
    if is_gray.any() and np.median(chromas, axis=1).max() >= _MIN_COLOR_CHROMA:
        return f"bands ({_format_pair('gray', 'color', is_gray[0])})"
    is_second_infrared = _is_color_infrared(colors[1], colors[0])
    if is_second_infrared or _is_color_infrared(colors[0], colors[1]):
        return f"bands ({_format_pair('color', 'color infrared', is_second_infrared)})"
    for (band, other_band), min_correlation in _MIN_COLOR_CORRELATIONS.items():
        differences = colors[..., band] - colors[..., other_band]
        if _compute_correlation(differences) < min_correlation:
            return "band order"
    return None


def _is_color_infrared(colors: np.ndarray, reference_colors: np.ndarray) -> bool:
    """Green vegetation is magenta in color infrared, whereas dry vegetation is brown."""
    is_green = reference_colors[:, 1] > reference_colors[:, ::2].max(axis=1)
    if is_green.sum() < _MIN_GREEN_CELL_COUNT:
        return False
    red, green, blue = colors[is_green].T
    return bool(np.mean((red > green + _MIN_INFRARED_EXCESS) & (blue >= green)) > 0.5)


def _compare_sharpness(fine_details: np.ndarray, coarse_details: np.ndarray) -> str | None:
    """Upsampled imagery has a fine pixel size in its header, but no detail at that scale."""
    if np.median(coarse_details, axis=1).min() < _MIN_COARSE_DETAIL:
        return None
    first, second = np.median(fine_details / (coarse_details + 1), axis=1)
    if max(first, second) <= _MAX_SHARPNESS_RATIO * min(first, second):
        return None
    return f"sharpness ({_format_pair('sharp', 'blurred or upsampled', first > second)})"


def _compute_correlation(values: np.ndarray) -> float:
    """Correlate the two rows of `values`. Returns 0 if one of them is nearly constant."""
    if values.std(axis=1).min() < _MIN_SPREAD:
        return 0
    return float(np.corrcoef(values)[0, 1])


def _format_pair(first: str, second: str, is_in_order: bool) -> str:
    return f"{first} and {second}" if is_in_order else f"{second} and {first}"
