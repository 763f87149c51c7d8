"""Headers and tiles of Zarr 2 and 3 mosaics, as xarray, rioxarray and GDAL write them."""

import json
from collections.abc import Hashable
from dataclasses import replace
from datetime import date
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, override

import numpy as np
from affine import Affine

from solarscale.core.errors import InputError
from solarscale.core.locations import HTTP_SCHEMES, is_url, redact_url
from solarscale.core.storage import StoragePrefix
from solarscale.geo.crs_definitions import normalize_crs
from solarscale.geo.window import Window
from solarscale.imagery.dates import parse_date
from solarscale.imagery.discovery.files import RasterFile
from solarscale.imagery.limits import check_raster_limits
from solarscale.imagery.radiometry import (
    parse_band_description,
    resolve_band_names,
    resolve_radiometry,
)
from solarscale.imagery.readers.array import ArraySource, describe_array
from solarscale.imagery.readers.base import RawTile, TileReader, call_with_reopening
from solarscale.imagery.sampling import PixelSampler
from solarscale.imagery.source import CorruptFileError, ImageryOptions, Source

if TYPE_CHECKING:
    import xarray as xr
    import zarr

_SPATIAL_DIMS = (("y", "x"), ("Y", "X"), ("lat", "lon"), ("latitude", "longitude"))
_CRS_ATTRIBUTES = (
    "crs_wkt",
    "spatial_ref",
    "crs",
    "proj:wkt2",
    "proj:code",
    "proj:projjson",
    "_CRS",
)
_TARGET_TILE_PX = 1024


class _ZarrImage(NamedTuple):
    """The image in an open store.

    Attributes:
        dataset: The entire store.
        variables: One variable with a band dimension, or one per band. Non-spatial dimensions of
            length 1 are squeezed.
        y_dim: The name of the row dimension.
        x_dim: The name of the column dimension.
        arrays: The `zarr.Array` behind each variable, with all its dimensions.
    """

    dataset: xr.Dataset
    variables: list[xr.DataArray]
    y_dim: str
    x_dim: str
    arrays: list[Any]

    @property
    def chunk_shape(self) -> tuple[int, int]:
        stored_dims = self.dataset[self.variables[0].name].dims
        chunk_sizes = dict(zip(stored_dims, self.arrays[0].chunks, strict=True))
        return chunk_sizes[self.y_dim], chunk_sizes[self.x_dim]


@lru_cache(maxsize=16)
def _open_image(path: str, version: str) -> _ZarrImage:
    """Open a store. `version` is used only as a part of the cache key."""
    import xarray as xr
    import zarr
    from zarr.storage import LocalStore, ObjectStore

    store: Any
    if is_url(path):
        store = ObjectStore(StoragePrefix.from_location(path).get_store(), read_only=True)
    else:  # obstore fails on a file that is not part of the store, such as .DS_Store.
        store = LocalStore(path, read_only=True)
    use_consolidated = path.startswith(HTTP_SCHEMES)  # A web server cannot be listed.
    root = zarr.open_group(store, mode="r", use_consolidated=use_consolidated)
    group = _select_finest_level(root)
    dataset = xr.open_zarr(
        store,
        group=group.path or None,
        chunks=None,
        mask_and_scale=False,
        consolidated=use_consolidated,
        create_default_indexes=False,
    )
    dataset.attrs = _get_level_attributes(root, group.path) | dataset.attrs
    declared_dims = [
        item.attrs["spatial:dimensions"][-2:]
        for item in (*dataset.data_vars.values(), dataset)
        if "spatial:dimensions" in item.attrs
    ]
    for y_dim, x_dim in (*declared_dims, *_SPATIAL_DIMS):
        if variables := _select_variables(dataset, {y_dim, x_dim}, redact_url(path)):
            arrays = [group[str(variable.name)] for variable in variables]
            return _ZarrImage(dataset, variables, y_dim, x_dim, arrays)
    raise InputError(f"{redact_url(path)} has no variable with the dimensions y and x. Add them.")


def _select_finest_level(root: zarr.Group) -> zarr.Group:
    """Return the group with the largest array in a multiscale store, otherwise `root`."""
    if "multiscales" not in root.attrs:
        return root
    groups = [root, *root.group_values()]
    return max(
        groups, key=lambda group: max((array.size for array in group.array_values()), default=0)
    )


def _get_level_attributes(root: zarr.Group, level_path: str) -> dict[str, Any]:
    """Return the attributes of `root`, updated with its multiscale entry for one level."""
    attributes: dict[str, Any] = root.attrs.asdict()
    multiscales = attributes.get("multiscales")
    layout = multiscales.get("layout", []) if isinstance(multiscales, dict) else []
    return attributes | next((entry for entry in layout if entry.get("asset") == level_path), {})


def _select_variables(dataset: xr.Dataset, spatial_dims: set[str], name: str) -> list[xr.DataArray]:
    variables = []
    for variable in dataset.data_vars.values():
        if spatial_dims <= set(variable.dims):
            singleton_dims = [
                dim for dim, size in variable.sizes.items() if size == 1 and dim not in spatial_dims
            ]
            variables.append(variable.squeeze(singleton_dims))
    multiband_variables = [variable for variable in variables if variable.ndim > 2]
    if len(multiband_variables) > 1 or any(
        variable.ndim > 3 or "time" in variable.dims for variable in multiband_variables
    ):
        raise InputError(f"{name} holds several images or dates. Save each as a separate store.")
    return multiband_variables or sorted(variables, key=lambda variable: str(variable.name))


def _read_pixels(image: _ZarrImage, window: Window) -> np.ndarray:
    """Return the (y, x, band) values of `window`."""
    parts = []
    for variable, array in zip(image.variables, image.arrays, strict=True):
        slices = dict.fromkeys(variable.dims, slice(None))
        slices[image.y_dim], slices[image.x_dim] = window.slices
        stored_dims = image.dataset.variables[variable.name].dims
        values = array[tuple(slices.get(dim, 0) for dim in stored_dims)]
        spatial_axes = [variable.dims.index(image.y_dim), variable.dims.index(image.x_dim)]
        parts.append(np.moveaxis(values, spatial_axes, [0, 1]))
    return parts[0] if parts[0].ndim == 3 else np.stack(parts).transpose(1, 2, 0)


def read_zarr_header(file: RasterFile, options: ImageryOptions) -> Source:
    """Describe a Zarr store, sampling its pixels only if the metadata is insufficient.

    Args:
        file: The store. Its band hints are applied.
        options: Provides `bands`, `white_level` and `nodata`.

    Returns:
        The source, which may lack georeferencing.

    Raises:
        CorruptFileError: xarray cannot read the store.
        InputError: The store exceeds a limit, or does not hold one evenly spaced image.
    """
    try:
        return _describe_image(_open_image(file.path, file.version), file, options)
    except InputError:
        raise
    except Exception as error:  # The codecs' errors have no common base class.
        cause = redact_url(error).partition("\n")[0]
        raise CorruptFileError(
            f"{redact_url(file.path)}: not a Zarr mosaic that xarray reads ({cause}). "
            "Write it with xarray's to_zarr."
        ) from None


def _describe_image(image: _ZarrImage, file: RasterFile, options: ImageryOptions) -> Source:
    name = redact_url(file.path)
    variable = image.variables[0]
    header_names = _read_band_names(image)
    height = variable.sizes[image.y_dim]
    width = variable.sizes[image.x_dim]
    shape = (height, width, len(header_names))
    check_raster_limits(name, shape, str(variable.dtype), image.chunk_shape, file_size=None)

    nodata = _select_nodata(variable, options)
    extent = Window(0, 0, height, width)
    sampler = PixelSampler(partial(_read_pixels, image), extent, nodata)
    bands = resolve_band_names(name, header_names, file.hints.bands, sampler, options)
    radiometry = resolve_radiometry(name, variable.dtype, bands, sampler, options)
    attributes = _merge_attributes(image)
    tile_rows, tile_columns = (side * max(1, _TARGET_TILE_PX // side) for side in image.chunk_shape)
    return Source(
        path=file.path,
        version=file.version,
        reader="zarr",
        width=width,
        height=height,
        crs=_read_crs(attributes),
        transform=_read_transform(name, image, _read_stored_transform(attributes)),
        **radiometry._asdict(),
        nodata=nodata,
        acquisition_date=_read_acquisition_date(variable, attributes),
        tile_shape=(tile_rows, tile_columns),
    )


def describe_data_array(array: xr.DataArray, name: str, options: ImageryOptions) -> ArraySource:
    """Describe a DataArray by the conventions of a Zarr store. A lazy one is only sampled.

    Args:
        array: The image.
        name: Its name in errors.
        options: Provides `bands`, `white_level` and `nodata`.

    Returns:
        The source, which may lack georeferencing.

    Raises:
        InputError: `array` exceeds a limit, or is not one evenly spaced image.
    """
    y_dim, x_dim = next((dims for dims in _SPATIAL_DIMS if {*dims} <= {*array.dims}), ("", ""))
    if not y_dim:
        raise InputError(f"{name} has the dimensions {array.dims}. Rename two of them to y and x.")
    if grid_mapping := array.encoding.get("grid_mapping"):
        array = array.assign_attrs(grid_mapping=grid_mapping)
    dataset = array.to_dataset(name="image")
    (variable,) = _select_variables(dataset, {y_dim, x_dim}, name)
    image = _ZarrImage(dataset, [variable], y_dim, x_dim, arrays=[])
    stacked = variable if variable.ndim == 3 else variable.variable.set_dims([*variable.dims, "_"])
    pixels = stacked.transpose(y_dim, x_dim, ...)
    nodata = _select_nodata(variable, options)
    source = describe_array(pixels, name, _read_band_names(image), nodata, options)
    attributes = _merge_attributes(image)
    return replace(
        source,
        crs=_read_crs(attributes),
        transform=_read_transform(name, image, _read_stored_transform(attributes)),
        acquisition_date=_read_acquisition_date(variable, attributes),
    )


def _select_nodata(variable: xr.DataArray, options: ImageryOptions) -> float | None:
    stored_nodata = variable.attrs.get("_FillValue", variable.attrs.get("nodata"))
    if options.nodata is None and stored_nodata is not None:
        return float(stored_nodata)
    return options.nodata


def _merge_attributes(image: _ZarrImage) -> dict[Hashable, Any]:
    """Merge the attributes of the dataset, the variable and its grid mapping, in that order."""
    variable = image.variables[0]
    grid_mapping = image.dataset.variables.get(variable.attrs.get("grid_mapping", "spatial_ref"))
    mapping_attributes = {} if grid_mapping is None else grid_mapping.attrs
    return image.dataset.attrs | variable.attrs | mapping_attributes


def _read_crs(attributes: dict[Hashable, Any]) -> str | None:
    definition = next(filter(None, map(attributes.get, _CRS_ATTRIBUTES)), None)
    if isinstance(definition, dict):  # PROJJSON, or GDAL's collection of several spellings.
        definition = definition.get("wkt") or definition.get("url") or json.dumps(definition)
    return normalize_crs(str(definition)) if definition else None


def _read_acquisition_date(variable: xr.DataArray, attributes: dict[Hashable, Any]) -> date | None:
    if "time" in variable.coords:
        return parse_date(variable["time"].values)
    return parse_date(attributes.get("ACQUISITION_DATE"))


def _read_stored_transform(attributes: dict[Hashable, Any]) -> Affine | None:
    if geotransform := attributes.get("GeoTransform"):
        return Affine.from_gdal(*map(float, geotransform.split()))
    if coefficients := attributes.get("spatial:transform"):
        offset = -0.5 if attributes.get("spatial:registration") == "node" else 0
        return Affine(*coefficients[:6]) @ Affine.translation(offset, offset)
    return None


def _read_transform(name: str, image: _ZarrImage, stored: Affine | None) -> Affine | None:
    """The stored geotransform is exact, but becomes stale when an image is cropped or flipped."""
    if image.x_dim not in image.dataset.variables or image.y_dim not in image.dataset.variables:
        return stored  # A rotated image has no coordinate axes.
    stored_x = (stored.a, stored.c) if stored else None
    stored_y = (stored.e, stored.f) if stored else None
    x_step, x_origin = _fit_axis(name, image.dataset[image.x_dim], stored_x)
    y_step, y_origin = _fit_axis(name, image.dataset[image.y_dim], stored_y)
    return Affine(x_step, 0, x_origin, 0, y_step, y_origin)


def _fit_axis(
    name: str, coordinates: xr.DataArray, stored: tuple[float, float] | None
) -> tuple[float, float]:
    """Return the step and the outer edge of an axis: `stored` if it fits the pixel centers."""
    centers = coordinates.values.astype(float)
    center_offsets = np.arange(len(centers)) + 0.5
    mean_step = (centers[-1] - centers[0]) / (len(centers) - 1 or np.nan)
    # Without rounding, a step of 0.3 m would be derived as 0.299999999999.
    derived = (float(f"{mean_step:.10g}"), float(f"{centers[0] - mean_step / 2:.13g}"))
    float_precision = abs(float(np.spacing(np.abs(coordinates.values).max())))
    for step, origin in filter(None, (stored, derived)):
        max_error = np.abs(origin + step * center_offsets - centers).max()
        if max_error <= max(abs(step) / 100, float_precision):
            return step, origin
    raise InputError(f"{name}: its {coordinates.name} values are not evenly spaced. Resample it.")


def _read_band_names(image: _ZarrImage) -> list[str | None]:
    if image.variables[0].ndim == 2:
        return [parse_band_description(variable.name) for variable in image.variables]
    (variable,) = image.variables
    band_dim = next(dim for dim in variable.dims if dim not in (image.y_dim, image.x_dim))
    labels = variable[band_dim].values
    long_names = variable.attrs.get("long_name") or variable.attrs.get("COLOR_INTERPRETATION")
    if not isinstance(long_names, list | tuple) or len(long_names) != len(labels):
        long_names = labels
    return [parse_band_description(*pair) for pair in zip(labels, long_names, strict=True)]


class ZarrReader(TileReader):
    """Reads tiles from a Zarr store. Chunks that were never written are missing."""

    @override
    def read_tile(self, tile: Window) -> RawTile:
        return call_with_reopening(
            partial(self._open_and_read, tile),
            is_remote=is_url(self.source.path),
            close=_open_image.cache_clear,
        )

    def _open_and_read(self, tile: Window) -> RawTile:
        image = _open_image(self.source.path, self.source.version)
        pixels = _read_pixels(image, tile)
        missing = None
        fill_value = image.arrays[0].fill_value or 0  # An unwritten chunk reads as this value.
        for chunk in tile.iter_tiles(*image.chunk_shape):
            slices = chunk.get_slices_in(tile)
            values = pixels[slices]
            if values[0, 0, 0] == fill_value and (values == fill_value).all():
                if missing is None:
                    missing = np.zeros(tile.shape, bool)
                missing[slices] = True
        return RawTile(pixels, missing)
