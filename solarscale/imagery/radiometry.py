"""Band names and white levels, from metadata where possible and otherwise from sampled pixels."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import InputError, Parameter
from solarscale.imagery.sampling import PixelSampler
from solarscale.imagery.source import KNOWN_BANDS, ImageryOptions

_BAND_ALIASES = {
    **{name: name for name in KNOWN_BANDS},
    "r": "red",
    "g": "green",
    "b": "blue",
    "nearinfrared": "nir",
    "infrared": "nir",
    "nir08": "nir",
}
_OTHER_BAND = "other"
"""Stands for a band that is known to be none of `KNOWN_BANDS`."""
_DESCRIPTION_PATTERNS = {
    _OTHER_BAND: r"red ?edge|coastal|yellow|thermal|[lms]wir|(long|short) ?wave|pan(chro\w*)?",
    "nir": r"nir|infra ?red|near ?(ir|infrared)",
    "red": "red",
    "green": "green",
    "blue": "blue",
}
_WAVELENGTH_RANGES_NM = {
    "blue": range(450, 515),
    "green": range(520, 590),
    "red": range(620, 690),
    "nir": range(770, 900),
}
_MAX_UNNAMED_BANDS = 4
_BIT_DEPTHS = (8, 10, 12, 14, 16)
_MAX_UNIT_VALUE = 1.5
"""Floats up to this value are in the range from 0 to 1, with some highlights above it."""


class Radiometry(NamedTuple):
    """The fields of `Source` that describe its stored values."""

    bands: tuple[str, ...]
    white_level: float = 255
    is_white_level_estimated: bool = False
    brightness: tuple[float, float] | None = None
    opaque_alpha: float = 255


def parse_band_name(*labels: object) -> str | None:
    """Return the known band that the first recognizable label names, or None."""
    words = (re.sub(r"[^a-z0-9]", "", str(label).lower()) for label in labels)
    return next((_BAND_ALIASES[word] for word in words if word in _BAND_ALIASES), None)


def parse_band_description(*labels: object) -> str | None:
    """Like `parse_band_name`, but also for text such as 'Blue (475 nm)', 'LWIR' or '668 nm'."""
    names = (parse_band_name(label) or _search_band_name(str(label).lower()) for label in labels)
    return next(filter(None, names), None)


def _search_band_name(description: str) -> str | None:
    words = re.sub(r"[^a-z]+", " ", description)
    if {*RGB_BANDS} <= {*words.split()}:  # It describes the image, not one band.
        return None
    for name, pattern in _DESCRIPTION_PATTERNS.items():
        if re.search(rf"\b({pattern})\b", words):
            return name
    if match := re.search(r"(?<![\d.])(\d{3,5})(\.\d+)? ?(nm|nanomet)", description):
        names = (name for name, span in _WAVELENGTH_RANGES_NM.items() if int(match[1]) in span)
        return next(names, _OTHER_BAND)
    return None


def resolve_band_names(
    name: str,
    header_names: Sequence[str | None],
    hinted_names: Sequence[str | None],
    sampler: PixelSampler | None,
    options: ImageryOptions,
) -> tuple[str, ...]:
    """Name every band of a file. Options override hints, and hints override the header.

    Args:
        name: The redacted location, for errors.
        header_names: The name of each band according to the file, or None.
        hinted_names: The same according to a STAC item or a VRT. May be empty.
        sampler: Used to detect near-infrared that is tagged as alpha. None trusts the tag.
        options: The imagery options.

    Returns:
        One name per band: 'band<number>' where nothing else is known.

    Raises:
        InputError: `options.bands` has another length than `header_names`.
    """
    band_count = len(header_names)
    if options.bands:
        if len(options.bands) != band_count:
            raise InputError(
                f"{name} has {band_count} bands, but ",
                Parameter("bands"),
                f" names {len(options.bands)}. Name every band of the file, in order.",
            )
        return tuple(parse_band_name(band) or band for band in options.bands)
    has_hints = len(hinted_names) == band_count and any(hinted_names)
    bands = list(hinted_names if has_hints else header_names)
    if sampler and "alpha" in bands and band_count > 1:
        alpha_index = bands.index("alpha")
        color_indices = _select_color_indices(bands)
        samples = sampler.sample_pixels(color_indices)
        if _is_continuous(samples[alpha_index], samples[color_indices]):
            bands[alpha_index] = None
    # Multispectral sensors store blue first, so only a small number of bands implies an order.
    if 3 <= band_count - bands.count("alpha") <= _MAX_UNNAMED_BANDS and not any(bands[:3]):
        bands[:3] = RGB_BANDS
    if band_count == 4 and bands[3] is None and "nir" not in bands:
        bands[3] = "nir"
    return tuple(
        band if band and band != _OTHER_BAND else f"band{index + 1}"
        for index, band in enumerate(bands)
    )


def _select_color_indices(bands: Sequence[str | None]) -> list[int]:
    """Return the bands that every model reads: red, green and blue, or else all but alpha."""
    if {*RGB_BANDS} <= {*bands}:
        return [index for index, band in enumerate(bands) if band in RGB_BANDS]
    return [index for index, band in enumerate(bands) if band != "alpha"] or [0]


def _is_continuous(values: np.ndarray, colors: np.ndarray) -> bool:
    """A true alpha band is mostly nearly transparent, opaque, or of one value in between."""
    if not values.size:
        return False
    highest = np.quantile(values, 0.99)
    visible_values = values[values > max(highest / 16, np.median(colors[:, ::16]) / 8)]
    if not visible_values.size:
        return False
    is_varying = visible_values != np.median(visible_values)
    return bool(np.mean(is_varying & (visible_values < 0.95 * highest)) > 0.4)


def resolve_radiometry(
    name: str,
    dtype: np.dtype,
    bands: tuple[str, ...],
    sampler: PixelSampler,
    options: ImageryOptions,
    bit_depth: int | None = None,
) -> Radiometry:
    """Determine the stored values of full brightness and full opacity.

    Args:
        name: The redacted location, for errors.
        dtype: The stored sample type.
        bands: The name of each band.
        sampler: Used unless `dtype` is uint8.
        options: The imagery options.
        bit_depth: The significant bits per sample, if the header declares them.

    Returns:
        The radiometry of this file alone. `resolve_white_levels` checks it against the survey.

    Raises:
        InputError: The sampled values fit no known range.
    """
    if dtype == np.uint8:
        is_applicable = options.white_level and _MAX_UNIT_VALUE < options.white_level <= 255
        white_level = options.white_level if options.white_level and is_applicable else 255
        return Radiometry(bands, white_level, opaque_alpha=2 ** (bit_depth or 8) - 1)
    color_indices = _select_color_indices(bands)
    samples = sampler.sample_pixels(color_indices)
    opaque_alpha = 255.0
    if "alpha" in bands:
        alpha = np.nan_to_num(samples[bands.index("alpha")])
        max_alpha = float(alpha.max(initial=0))
        opaque_alpha = _fit_value_range(max_alpha, dtype) or max_alpha
        samples = samples[:, alpha > opaque_alpha / 2]
    brightness = None
    if samples.size:
        # A quantile, so that a few saturated or flagged pixels do not decide the depth.
        median, peak = np.quantile(samples[color_indices], [0.5, 0.999]).tolist()
        brightness = (median, peak)
    if options.white_level:
        return Radiometry(bands, options.white_level, False, brightness, opaque_alpha)
    is_integer = dtype.kind in "ui"
    if bit_depth and bit_depth < 8 * dtype.itemsize and is_integer:
        return Radiometry(bands, 2**bit_depth - 1, False, brightness, opaque_alpha)
    peak = brightness[1] if brightness else 0
    if estimate := _fit_value_range(peak, dtype):
        return Radiometry(bands, estimate, is_integer, brightness, opaque_alpha)
    raise InputError(
        f"{name}: {dtype} values reach {peak:g}, which fits no known brightness range. "
        "Set the value of full brightness with ",
        Parameter("white_level"),
        ".",
    )


def _fit_value_range(peak: float, dtype: np.dtype) -> float | None:
    """Return the maximum of the smallest usual range that contains `peak`, or None."""
    is_float = dtype.kind == "f"
    if is_float and peak <= _MAX_UNIT_VALUE:
        return 1
    depths = _BIT_DEPTHS[:1] if is_float else _BIT_DEPTHS
    return next((2**depth - 1 for depth in depths if peak < 2**depth), None)
