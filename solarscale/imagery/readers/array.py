"""Images in memory, which are read like files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, override

import numpy as np

from solarscale.core.errors import InputError
from solarscale.geo.window import Window
from solarscale.imagery.limits import check_raster_limits
from solarscale.imagery.radiometry import resolve_band_names, resolve_radiometry
from solarscale.imagery.readers.base import RawTile, TileReader
from solarscale.imagery.sampling import PixelSampler
from solarscale.imagery.source import ImageryOptions, Source

_TILE_SHAPE = (1024, 1024)


@dataclass(frozen=True, slots=True)
class ArraySource(Source):
    """A source with the reader `array`. Its `path` is only a name for messages.

    Attributes:
        pixels: (y, x, band) values: a NumPy array, which may be masked, or a lazy xarray variable.
    """

    pixels: Any = field(compare=False, repr=False, kw_only=True)


def describe_array(
    pixels: Any,
    name: str,
    band_names: Sequence[str | None],
    nodata: float | None,
    options: ImageryOptions,
) -> ArraySource:
    """Describe pixels as the header of a file would be described.

    Args:
        pixels: See `ArraySource`.
        name: The name in errors.
        band_names: The name of each band, or None if it is unknown.
        nodata: The value of unobserved pixels.
        options: Provides `bands` and `white_level`.

    Returns:
        A source without georeferencing.

    Raises:
        InputError: `pixels` is empty or exceeds a limit, or its bands or values are unusable.
    """
    height, width, _ = pixels.shape
    if not pixels.size:
        raise InputError(f"{name} has the shape {pixels.shape}, and so contains no pixels.")
    check_raster_limits(name, pixels.shape, str(pixels.dtype), _TILE_SHAPE, file_size=None)
    extent = Window(0, 0, height, width)
    sampler = PixelSampler(lambda window: _read_tile(pixels, window).pixels, extent, nodata)
    bands = resolve_band_names(name, band_names, (), sampler, options)
    radiometry = resolve_radiometry(name, pixels.dtype, bands, sampler, options)
    return ArraySource(
        path=name,
        version="",
        reader="array",
        width=width,
        height=height,
        crs=None,
        transform=None,
        **radiometry._asdict(),
        nodata=nodata,
        tile_shape=_TILE_SHAPE,
        pixels=pixels,
    )


def _read_tile(pixels: Any, tile: Window) -> RawTile:
    values = pixels[tile.slices]
    missing = np.ma.getmaskarray(values).all(axis=2) if np.ma.isMaskedArray(values) else None
    return RawTile(np.ascontiguousarray(values), missing)


class ArrayReader(TileReader):
    """Reads tiles from an `ArraySource`."""

    @override
    def read_tile(self, tile: Window) -> RawTile:
        assert isinstance(self.source, ArraySource)
        return _read_tile(self.source.pixels, tile)
