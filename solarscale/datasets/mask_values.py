"""Decoding mask files, and mapping their pixel values to class labels."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.io import DatasetReader

from solarscale.core.constants import IGNORE_LABEL
from solarscale.core.errors import InputError, Parameter
from solarscale.geo.window import Window

NODATA_VALUE = 1 << 26
"""Replaces NaN and a mask's declared nodata."""
OUTSIDE_VALUE = NODATA_VALUE + 1
"""The value of image pixels that the mask does not cover."""

_COLOR_FLAG = 1 << 24
"""Added to 0xRRGGBB, so that no color collides with a gray value."""
_WHITE = 255
_INVERTED_PALETTE = ((_WHITE, _WHITE, _WHITE), (0, 0, 0))
_JPEG_CHROMA_TOLERANCE = 40


def read_mask_values(dataset: DatasetReader, window: Window, nodata: float | None) -> np.ndarray:
    """Read a window of a mask as one value per pixel.

    Args:
        dataset: The open mask.
        window: The pixels to read.
        nodata: The value to replace with `NODATA_VALUE`. A nodata of 0 remains background.

    Returns:
        (y, x) gray values, palette indices or encoded colors. Transparent pixels are 0.
    """
    bands = dataset.read(window=window.slices)
    has_alpha = dataset.colorinterp[-1] == ColorInterp.alpha
    if has_alpha and not dataset.read(1).any():
        # Only the alpha band can hold the mask. If it is fully opaque, the mask is empty.
        has_transparency = dataset.read(dataset.count).min() == 0
        return np.where((bands[-1] > 0) & has_transparency, _WHITE, 0)
    palette = dataset.colormap(1) if dataset.colorinterp[0] == ColorInterp.palette else {}
    values = _decode_bands(bands, palette, is_lossy=dataset.driver == "JPEG")
    if has_alpha:
        values = values * (bands[-1] > 0)

    is_nodata = np.isnan(bands[0])
    if nodata:
        is_nodata |= (bands == nodata).all(axis=0)
    if dataset.mask_flag_enums[0] == [MaskFlags.per_dataset]:
        is_nodata |= dataset.read_masks(1, window=window.slices) == 0
    return np.where(is_nodata, np.int64(NODATA_VALUE), values) if is_nodata.any() else values


def _decode_bands(
    bands: np.ndarray, palette: Mapping[int, tuple[int, ...]], is_lossy: bool
) -> np.ndarray:
    values = bands[0]
    if palette and (palette[0][:3], palette.get(1, ())[:3]) == _INVERTED_PALETTE:
        return np.where(values == 0, _WHITE, np.where(values == 1, 0, values))
    if len(bands) >= 3:
        is_colored = np.ptp(bands[:3], axis=0) > (_JPEG_CHROMA_TOLERANCE if is_lossy else 0)
        if is_colored.any():
            red, green, blue = bands[:3].astype(np.int32)
            return np.where(is_colored, _COLOR_FLAG | red << 16 | green << 8 | blue, red)
    if is_lossy and np.mean((values > 48) & (values < 208)) < 0.01:
        # A binary mask with JPEG ringing.
        return np.where(values > 127, _WHITE, 0)
    return values


def infer_label_mapping(
    values_by_mask: Mapping[str, set[int]],
    mask_values: Mapping[int | str, str] | None,
    classes: Sequence[str],
) -> dict[int, int]:
    """Choose one mapping from mask values to labels for a whole dataset.

    Args:
        values_by_mask: The distinct values of each mask, by path.
        mask_values: The user's mapping from values or `#rrggbb` colors to class names, if any.
        classes: Class names by label.

    Returns:
        The label of each value.

    Raises:
        InputError: `mask_values` is invalid, the masks use different encodings, or a value
            has no class.
    """
    labels_by_name = {name: label for label, name in enumerate(classes)} | {"ignore": IGNORE_LABEL}
    first_mask_by_value: dict[int, str] = {}
    for path, values in values_by_mask.items():
        for value in values:
            first_mask_by_value.setdefault(value, path)
    foreground = set(first_mask_by_value) - {0, NODATA_VALUE, OUTSIDE_VALUE}

    if mask_values:
        mapping = _parse_mask_values(mask_values, labels_by_name)
    elif len(foreground) == 1 and (len(classes) == 2 or foreground == {_WHITE}):
        mapping = {0: 0} | dict.fromkeys(foreground, 1)
    elif foreground == {1, _WHITE} and not any(map(foreground.issubset, values_by_mask.values())):
        raise InputError(
            f"{first_mask_by_value[1]} marks panels with 1, and {first_mask_by_value[_WHITE]} "
            "with 255. Use one encoding for all masks, or map 255 to a class or to 'ignore' with ",
            Parameter("mask_values"),
            ".",
        )
    else:
        mapping = {label: label for label in labels_by_name.values()}

    if unmapped_values := foreground - set(mapping):
        value = min(unmapped_values)
        raise InputError(
            f"{first_mask_by_value[value]} contains the {_describe_value(value)}, which is none of "
            f"the classes {', '.join(classes)}. Save masks losslessly as 0/255 or as class "
            "indices, or map the value with ",
            Parameter("mask_values"),
            ".",
        )
    if OUTSIDE_VALUE in first_mask_by_value:
        mapping[OUTSIDE_VALUE] = IGNORE_LABEL
    if NODATA_VALUE in first_mask_by_value and NODATA_VALUE not in mapping:
        mapping[NODATA_VALUE] = _infer_nodata_label(values_by_mask.values(), mapping)
    labels = {mapping[value] for value in first_mask_by_value}
    if (
        not mask_values
        and _WHITE in foreground
        and mapping[_WHITE] == IGNORE_LABEL
        and 0 not in labels
    ):
        raise InputError(
            f"{first_mask_by_value[_WHITE]} contains 255, which means 'ignore', and no mask has "
            "background. Map the value that marks the background with ",
            Parameter("mask_values"),
            ".",
        )
    return mapping


def _infer_nodata_label(value_sets: Collection[set[int]], mapping: Mapping[int, int]) -> int:
    """Nodata is unlabeled, except in masks that have only panels rasterized onto it."""
    labels_beside_nodata = {
        mapping[value]
        for values in value_sets
        if NODATA_VALUE in values
        for value in values - {NODATA_VALUE}
    }
    is_background = bool(labels_beside_nodata - {IGNORE_LABEL}) and 0 not in labels_beside_nodata
    return 0 if is_background else IGNORE_LABEL


def _parse_mask_values(
    mask_values: Mapping[int | str, str], labels_by_name: Mapping[str, int]
) -> dict[int, int]:
    if unknown_names := set(mask_values.values()) - set(labels_by_name):
        raise InputError(
            Parameter("mask_values"),
            f": unknown class '{min(unknown_names)}'. Use {', '.join(labels_by_name)}.",
        )
    return {0: 0} | {
        parse_mask_value(key): labels_by_name[name] for key, name in mask_values.items()
    }


def parse_mask_value(key: int | str) -> int:
    """Convert a key of `mask_values` to the value that `read_mask_values` returns for it.

    Raises:
        InputError: `key` is not a number, a `#rrggbb` color, `nodata` or `nan`.
    """
    if str(key).casefold() in ("nodata", "nan"):
        return NODATA_VALUE
    try:
        if not str(key).startswith("#"):
            return int(key)
        red, green, blue = bytes.fromhex(str(key)[1:])
    except ValueError:
        raise InputError(
            Parameter("mask_values"), f": '{key}' is neither a number nor a color such as #ff0000."
        ) from None
    return red if red == green == blue else _COLOR_FLAG | red << 16 | green << 8 | blue


def _describe_value(value: int) -> str:
    return f"color #{int(value) - _COLOR_FLAG:06x}" if value >= _COLOR_FLAG else f"value {value:g}"
