"""Input limits. They exceed any real survey, and are checked before any pixel is decoded."""

import numpy as np

from solarscale.core.errors import InputError

MAX_SIDE_PX = 1 << 24
MAX_BANDS = 64
MAX_DECODE_BYTES = 1 << 30
MAX_FILES = 2_000_000
MAX_VRT_DEPTH = 16
MAX_DOCUMENT_BYTES = 512 << 20
"""The size limit of one VRT or STAC file."""

# A raster above both limits is too large for its file size, so its header is implausible.
_MAX_UNCHECKED_PX = 1e11
_MAX_PX_PER_BYTE = 1000


def check_raster_limits(
    name: str,
    shape: tuple[int, int, int],
    dtype: str,
    tile_shape: tuple[int, int],
    file_size: int | None,
) -> None:
    """Check a raster's header against the limits.

    Args:
        name: The redacted location, for errors.
        shape: Rows, columns and bands.
        dtype: The name of the sample type.
        tile_shape: The rows and columns that must be decoded at once.
        file_size: The size in bytes, or None if other files hold the pixels.

    Raises:
        InputError: A limit is exceeded, or `dtype` is not a real number type.
    """
    rows, columns, band_count = shape
    prefix = f"{name}: its header declares {columns:,} x {rows:,} pixels"
    if max(rows, columns) > MAX_SIDE_PX:
        raise InputError(
            f"{prefix}; the limit per side is {MAX_SIDE_PX:,}. Repair or split the file."
        )
    if file_size:
        check_pixel_density(name, (rows, columns), file_size)
    if band_count > MAX_BANDS:
        raise InputError(
            f"{name} has {band_count} bands; the limit is {MAX_BANDS}. Save it with fewer bands."
        )
    if dtype.startswith("complex") or np.dtype(dtype).kind not in "uif":
        raise InputError(
            f"{name} has the unsupported data type {dtype}. Use integer or floating-point imagery."
        )
    tile_rows, tile_columns = tile_shape
    if tile_rows * tile_columns * band_count * np.dtype(dtype).itemsize > MAX_DECODE_BYTES:
        raise InputError(
            f"{name} is decoded in blocks of {tile_columns:,} x {tile_rows:,} pixels, which "
            f"exceeds the limit of {MAX_DECODE_BYTES >> 30} GiB. Save it in tiles "
            "(gdal_translate -of COG)."
        )


def check_pixel_density(name: str, shape: tuple[int, int], byte_count: int) -> None:
    """Raise InputError if `byte_count` bytes cannot plausibly hold `shape` rows and columns."""
    rows, columns = shape
    if rows * columns > max(_MAX_UNCHECKED_PX, byte_count * _MAX_PX_PER_BYTE):
        raise InputError(
            f"{name}: its header declares {columns:,} x {rows:,} pixels in only {byte_count:,} "
            "bytes. Repair or crop the file."
        )


def check_file_count(name: str, file_count: int) -> None:
    """Raise InputError if the location `name` has more than `MAX_FILES` entries."""
    if file_count > MAX_FILES:
        raise InputError(f"{name} has over {MAX_FILES:,} entries. Use a subset of it.")
