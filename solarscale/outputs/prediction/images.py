"""Converting the `image` argument of `predict` to sources that a scan can read."""

import math
import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from affine import Affine
from PIL import Image

from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import ArgumentError, InputError, Message, Parameter
from solarscale.core.locations import Location
from solarscale.datasets.orientation import compute_display_size, read_display_transform
from solarscale.geo.crs import apply_affine, unwrap_points
from solarscale.geo.crs_definitions import find_crs_defect, normalize_crs, parse_crs, resolve_crs
from solarscale.geo.grid import Grid
from solarscale.imagery.catalog import ImageryRequirements, load_sources, rank_sources
from solarscale.imagery.footprints import compute_source_gsds
from solarscale.imagery.readers.array import ArraySource, describe_array
from solarscale.imagery.readers.zarr import describe_data_array
from solarscale.imagery.source import ImageryOptions, Source
from solarscale.models.spec import ModelSpec

if TYPE_CHECKING:
    from xarray import DataArray

type ImageInput = Location | np.ndarray | Image.Image | DataArray

_ARRAY_NAME = "image"
_MIN_GSD = 0.001
_MAX_GSD = 100
_GSD_TOLERANCE = 0.1
_PIL_ARRAY_MODES = ("L", "LA", "RGB", "RGBA", "I", "I;16", "I;16B", "F")
_STANDARDIZED_RANGE = (-10, -0.1)
"""Values that mean subtraction produces. Nodata is lower, and resampling undershoots less."""
_MAX_STANDARDIZED_FRACTION = 0.05
_SAMPLES_PER_SIDE = 256
_GRAY_BANDS = ("band1",) * len(RGB_BANDS)
_ARRAY_BANDS = {1: (None,), 2: (None, "alpha"), 3: RGB_BANDS, 4: (*RGB_BANDS, "alpha")}


@dataclass(frozen=True)
class InputImage:
    """An image that is ready to scan.

    Attributes:
        sources: Ranked sources. An image without georeferencing is given a nominal location.
        bands: The names of the bands to read for the model.
        pixel_grid: That image's own pixels at the nominal location. None if it is georeferenced.
        size: That image's width and height as displayed.
    """

    sources: list[Source]
    bands: tuple[str, ...]
    pixel_grid: Grid | None = None
    size: tuple[int, int] | None = None

    @property
    def crs(self) -> str | None:
        """The CRS of the results, or None for pixel coordinates."""
        return None if self.pixel_grid else self.sources[0].crs

    def transform_points(self, grid: Grid, pixels: np.ndarray) -> np.ndarray:
        """Transform (n, 2) pixel coordinates of `grid` to the coordinates of the results."""
        source = self.sources[0]
        assert source.crs and source.transform
        points = grid.pixels_to_crs(source.crs, pixels)
        if self.pixel_grid is None:
            return unwrap_points(points, source.crs, source.transform.c)
        image_pixels = apply_affine(~self.pixel_grid.transform, points)
        return image_pixels.round(6).clip(0, self.size)


def open_image(
    image: ImageInput,
    gsd: float | None,
    transform: Affine | None,
    spec: ModelSpec,
    options: ImageryOptions,
) -> InputImage:
    """Describe and validate an image. See `predict` for the arguments.

    Raises:
        InputError: The model cannot scan `image`, or its pixel size is unknown or contradictory.
    """
    if gsd is not None and not _MIN_GSD <= gsd <= _MAX_GSD:
        raise InputError(
            Parameter("gsd", gsd), f" must be a pixel size from {_MIN_GSD} to {_MAX_GSD} meters."
        )
    sources = _describe_image(image, spec, options)
    if len(sources) > 1 and (transform or not all(source.is_georeferenced for source in sources)):
        raise InputError(
            Parameter("image", image),
            f" contains {len(sources):,} images, which their georeferencing does not join into "
            "one. Predict each file separately.",
        )
    if transform:
        sources = [replace(sources[0], transform=transform)]
    source = sources[0]
    color_bands = tuple(band for band in source.bands if band != "alpha")
    is_gray = color_bands == _GRAY_BANDS[:1] and spec.bands == RGB_BANDS
    opened = InputImage(sources, _GRAY_BANDS if is_gray else spec.bands)
    if not transform and not (source.transform and source.crs and not find_crs_defect(source.crs)):
        opened = _assign_nominal_location(opened, gsd, options)
    requirements = ImageryRequirements(spec.gsd, opened.bands)
    opened = replace(opened, sources=rank_sources(opened.sources, requirements, options))
    if gsd is not None:
        _check_gsd(opened.sources[0], gsd)
    return opened


def _describe_image(image: ImageInput, spec: ModelSpec, options: ImageryOptions) -> list[Source]:
    if isinstance(image, str | Path):
        return load_sources([image], options)
    xarray = sys.modules.get("xarray")  # Without that module, no DataArray can exist.
    if xarray and isinstance(image, xarray.DataArray):
        source = describe_data_array(image, _ARRAY_NAME, options)
    elif isinstance(image, np.ndarray):
        source = _describe_numpy_array(image, spec, options)
    elif isinstance(image, Image.Image):
        source = _describe_numpy_array(_convert_pil_image(image), spec, options)
    else:
        raise ArgumentError(
            Parameter("image"),
            " must be a path, a NumPy array, a PIL image or a DataArray, "
            f"not {type(image).__name__}.",
        )
    crs = resolve_crs(source.crs, parse_crs(options.crs, Parameter("crs")))
    return [replace(source, crs=crs)]


def _convert_pil_image(image: Image.Image) -> np.ndarray:
    """Return the pixels as stored, with a palette or another color space converted to RGB."""
    if image.mode in _PIL_ARRAY_MODES:
        return np.asarray(image)
    return np.asarray(image.convert("RGBA" if image.has_transparency_data else "RGB"))


def _describe_numpy_array(
    array: np.ndarray, spec: ModelSpec, options: ImageryOptions
) -> ArraySource:
    pixels = array[..., None] if array.ndim == 2 else array
    max_band_count = max(*_ARRAY_BANDS, len(spec.bands), len(options.bands or ()))
    if pixels.ndim == 3 and pixels.shape[0] <= max_band_count < pixels.shape[2]:
        pixels = pixels.transpose(1, 2, 0)  # The layout of rasterio and torch.
    if pixels.ndim != 3 or pixels.shape[2] > max_band_count:
        if pixels.ndim != 3:
            hint = Message("Pass one image at a time.")
        else:
            hint = Message("Select the model's bands, or name all with ", Parameter("bands"), ".")
        raise InputError(
            Parameter("image"), f" has the shape {array.shape}, not (y, x, band). ", hint
        )
    if np.ma.is_masked(pixels) and pixels.dtype != np.uint8:
        # The values under the mask would otherwise decide the white level.
        pixels = pixels.copy()
        np.ma.getdata(pixels)[np.ma.getmaskarray(pixels).all(axis=2)] = 0
    if pixels.dtype.kind == "f":
        _check_not_standardized(pixels, options.nodata)
    band_count = pixels.shape[2]
    band_names = spec.bands if band_count == len(spec.bands) else _ARRAY_BANDS.get(band_count)
    return describe_array(
        pixels, _ARRAY_NAME, band_names or (None,) * band_count, options.nodata, options
    )


def _check_not_standardized(pixels: np.ndarray, nodata: float | None) -> None:
    row_step, column_step = (1 + side // _SAMPLES_PER_SIDE for side in pixels.shape[:2])
    values = np.ma.compressed(pixels[::row_step, ::column_step])
    low, high = _STANDARDIZED_RANGE
    is_negative = (low < values) & (values < high) & (values != nodata)
    if is_negative.sum() > _MAX_STANDARDIZED_FRACTION * values.size:
        raise InputError(
            Parameter("image"),
            " has negative values, as after normalization for a network. Pass the original "
            "pixels, or set ",
            Parameter("nodata"),
            " if they are unobserved.",
        )


def _assign_nominal_location(
    image: InputImage, gsd: float | None, options: ImageryOptions
) -> InputImage:
    source = image.sources[0]
    if options.crs and not source.transform:
        raise InputError(
            Parameter("crs"),
            f" does not locate {source} without ",
            Parameter("transform"),
            " or a world file. Add one, or set only ",
            Parameter("gsd"),
            ".",
        )
    if gsd is None:
        raise InputError(
            f"{source} has no {'usable CRS' if source.transform else 'georeferencing'}, so its "
            "pixel size is unknown. Set it in meters, such as ",
            Parameter("gsd", 0.3),
            Message(", or set ", Parameter("crs"), ".") if source.transform else ".",
        )
    shape = (source.height, source.width)
    to_display = Affine.identity()
    if not isinstance(source, ArraySource):
        to_display = read_display_transform(source.path, shape, has_transform=False)
    grid = Grid(_get_nominal_crs(), gsd)
    located_source = replace(source, crs=grid.crs, transform=grid.transform @ to_display)
    return InputImage([located_source], image.bands, grid, compute_display_size(to_display, shape))


@cache
def _get_nominal_crs() -> str:
    """Return a CRS whose scale is exactly 1 near its origin."""
    return normalize_crs("+proj=tmerc +lat_0=0 +lon_0=0 +k=1 +datum=WGS84 +units=m")


def _check_gsd(source: Source, gsd: float) -> None:
    (source_gsd,) = compute_source_gsds([source])
    if not math.isclose(source_gsd, gsd, rel_tol=_GSD_TOLERANCE):
        raise InputError(
            Parameter("gsd", gsd),
            f" contradicts the georeferencing of {source}, whose pixels measure "
            f"{source_gsd:.3g} m. Omit it, or correct the georeferencing.",
        )
