"""Headers and tiles of any raster that GDAL reads."""

import atexit
from collections.abc import Callable
from datetime import date
from functools import lru_cache, partial
from typing import override

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.io import DatasetReader

from solarscale.core.constants import RGB_BANDS
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import is_url, redact_url
from solarscale.geo.crs_definitions import normalize_crs
from solarscale.geo.window import Window
from solarscale.imagery.dates import parse_date
from solarscale.imagery.discovery.files import (
    SELF_CONTAINED_SUFFIXES,
    RasterFile,
    get_suffix,
    read_document,
)
from solarscale.imagery.discovery.outputs import check_is_imagery
from solarscale.imagery.gdal_config import create_file_env, to_gdal_path
from solarscale.imagery.integrity import check_integrity
from solarscale.imagery.limits import check_raster_limits
from solarscale.imagery.radiometry import (
    Radiometry,
    parse_band_description,
    resolve_band_names,
    resolve_radiometry,
)
from solarscale.imagery.readers.base import HandleCache, RawTile, TileReader, call_with_reopening
from solarscale.imagery.readers.openjpeg import WindowDecoder, can_decode_windows
from solarscale.imagery.sampling import PixelSampler
from solarscale.imagery.source import CorruptFileError, ImageryOptions, Source

# TIFFTAG_DATETIME is omitted, because it records when the file was written.
_DATE_TAGS = ("ACQUISITIONDATETIME", "ACQUISITION_DATE", "ACQUISITIONDATE", "DATE_ACQUIRED")
_SEQUENTIAL_DRIVERS = ("JPEG", "PNG", "WEBP")
"""Formats without random access, which are decoded as a single tile."""
_OVERVIEW_SUFFIXES = (".ovr", ".aux")
_LOSSY_CODECS = ("JPEG", "JP2", "WEBP", "JXL")
_TARGET_TILE_PX = 512
_JPEG2000_DRIVER = "JP2OpenJPEG"
_JPEG2000_BLOCK_PX = 1024
"""GDAL divides a single-tile file into blocks of this size."""

_handles: HandleCache[DatasetReader] = HandleCache(
    lambda source: rasterio.open(to_gdal_path(source.path))
)
_decoders: HandleCache[WindowDecoder] = HandleCache(
    lambda source: WindowDecoder(to_gdal_path(source.path))
)
# A dataset that is finalized during interpreter shutdown prints "Error in sys.excepthook".
atexit.register(_handles.close_all)


def read_gdal_header(file: RasterFile, options: ImageryOptions) -> Source:
    """Describe a raster, sampling its pixels only if the header is insufficient.

    Args:
        file: The raster. Its band and nodata hints are applied.
        options: Provides `bands`, `white_level` and `nodata`.

    Returns:
        The source, which may lack georeferencing.

    Raises:
        CorruptFileError: GDAL cannot read the file.
        InputError: The file exceeds a limit, or its bands or value range are unusable.
    """

    def open_and_describe() -> Source:
        with (
            create_file_env(file.path, file.remote_dependencies),
            rasterio.open(to_gdal_path(file.path)) as dataset,
        ):
            return _describe_dataset(dataset, file, options)

    try:
        return call_with_reopening(open_and_describe, is_remote=is_url(file.path) and file.size > 0)
    except InputError:
        raise
    except Exception as error:  # Not all GDAL errors derive from RasterioError.
        cause = redact_url(error.__cause__ or error).rstrip(".")
        raise CorruptFileError(
            f"{redact_url(file.path)}: not a readable raster ({cause}). Replace the file, "
            "convert it to GeoTIFF, or omit it with ",
            Parameter("exclude"),
            ".",
        ) from None


def _describe_dataset(dataset: DatasetReader, file: RasterFile, options: ImageryOptions) -> Source:
    name = redact_url(file.path)
    check_is_imagery(dataset, name)
    if not dataset.count:
        raise InputError(f"{name} has no raster bands. Use an image file.")
    is_sequential = dataset.driver in _SEQUENTIAL_DRIVERS
    rows, columns = dataset.shape if is_sequential else dataset.block_shapes[0]
    file_size = file.size if get_suffix(file.path) in SELF_CONTAINED_SUFFIXES else None
    shape = (*dataset.shape, dataset.count)
    check_raster_limits(name, shape, dataset.dtypes[0], (rows, columns), file_size)

    has_palette = _has_palette(dataset)
    nodata_overrides = (options.nodata, file.hints.nodata)
    nodata = next((value for value in nodata_overrides if value is not None), dataset.nodata)
    radiometry = _resolve_radiometry(dataset, file, options, nodata)
    is_tiff = dataset.driver == "GTiff"
    codec = f"{dataset.tags(ns='IMAGE_STRUCTURE').get('COMPRESSION')} {dataset.driver}"
    return Source(
        path=file.path,
        version=file.version,
        reader="tiff" if is_tiff and not has_palette else "gdal",
        width=dataset.width,
        height=dataset.height,
        crs=read_declared_crs(dataset, file),
        transform=None if dataset.transform.is_identity else dataset.transform,
        **radiometry._asdict(),
        nodata=None if has_palette else nodata,
        has_mask_band=_has_mask_band(dataset),
        is_lossy=any(lossy_codec in codec for lossy_codec in _LOSSY_CODECS),
        acquisition_date=_read_acquisition_date(dataset),
        tile_shape=(
            rows * max(1, _TARGET_TILE_PX // rows),
            columns * max(1, _TARGET_TILE_PX // columns),
        ),
        is_truncated=is_tiff and _get_last_block_end(dataset) > file.size,
        remote_dependencies=file.remote_dependencies,
    )


def _resolve_radiometry(
    dataset: DatasetReader, file: RasterFile, options: ImageryOptions, nodata: float | None
) -> Radiometry:
    if _has_palette(dataset):
        return Radiometry((*RGB_BANDS, "alpha"), 255.0)
    name = redact_url(file.path)
    extent = Window(0, 0, *dataset.shape)
    sampler = PixelSampler(partial(_read_unmasked_pixels, dataset), extent, nodata)
    header_names = [
        parse_band_description(description, color.name)
        for description, color in zip(dataset.descriptions, dataset.colorinterp, strict=True)
    ]
    bands = resolve_band_names(name, header_names, file.hints.bands, sampler, options)
    bit_depth = int(dataset.tags(1, ns="IMAGE_STRUCTURE").get("NBITS", 0))
    return resolve_radiometry(name, np.dtype(dataset.dtypes[0]), bands, sampler, options, bit_depth)


def _read_unmasked_pixels(dataset: DatasetReader, window: Window) -> np.ndarray:
    pixels = _read_pixels(dataset, window)
    if _has_mask_band(dataset):
        pixels[dataset.read_masks(1, window=window.slices) == 0] = 0
    return pixels


def _has_mask_band(dataset: DatasetReader) -> bool:
    return dataset.mask_flag_enums[0] == [MaskFlags.per_dataset]


def _has_palette(dataset: DatasetReader) -> bool:
    return dataset.colorinterp[0] == ColorInterp.palette


def read_declared_crs(dataset: DatasetReader, file: RasterFile) -> str | None:
    """Return the CRS in the raster's header, or else in its .prj sidecar, which GDAL ignores."""
    if dataset.crs:
        return normalize_crs(dataset.crs.to_wkt())
    if not (path := file.prj_path):
        return None
    try:
        return normalize_crs(read_document(path).decode("utf-8-sig").strip())
    except ValueError:
        raise InputError(
            f"{redact_url(path)} contains no valid CRS. Correct or remove it."
        ) from None


def _get_last_block_end(dataset: DatasetReader) -> int:
    """Return the byte offset at which the last block of a TIFF's last band ends."""
    rows, columns = dataset.block_shapes[0]
    block = f"{(dataset.width - 1) // columns}_{(dataset.height - 1) // rows}"
    offset = dataset.get_tag_item(f"BLOCK_OFFSET_{block}", "TIFF", dataset.count)
    size = dataset.get_tag_item(f"BLOCK_SIZE_{block}", "TIFF", dataset.count)
    return int(offset or 0) + int(size or 0)


def _read_acquisition_date(dataset: DatasetReader) -> date | None:
    all_tags = dataset.tags() | dataset.tags(ns="IMAGERY")
    tags = {key.upper(): value for key, value in all_tags.items()}
    return next((parse_date(tags[name]) for name in _DATE_TAGS if name in tags), None)


def _read_pixels(dataset: DatasetReader, window: Window) -> np.ndarray:
    """Return the (y, x, band) values of `window`, expanding a palette to RGBA."""
    if _has_palette(dataset):
        palette = np.array(list(dataset.colormap(1).values()), np.uint8)
        return palette[dataset.read(1, window=window.slices)]
    buffer = np.zeros((dataset.count, *window.shape), dataset.dtypes[0])
    pixels = dataset.read(window=window.slices, out=buffer)
    if dataset.driver == "VRT":
        _check_vrt_members(dataset, window, pixels)
    return pixels.transpose(1, 2, 0)


def _check_vrt_members(dataset: DatasetReader, window: Window, pixels: np.ndarray) -> None:
    """Once a member fails to open, GDAL leaves it blank and rasterio raises no further error."""
    for number, (band, nodata) in enumerate(zip(pixels, dataset.nodatavals, strict=True), start=1):
        has_blank_pixels = not band.all() or (nodata and ((band == nodata) | (band != band)).any())
        if has_blank_pixels and not _can_compute_checksum(dataset, number, window):
            raise OSError("one of the files that it names cannot be opened")


def _can_compute_checksum(dataset: DatasetReader, band_number: int, window: Window) -> bool:
    try:
        return dataset.checksum(band_number, window.slices) >= 0
    except Exception:  # Not all GDAL errors derive from RasterioError.
        return False


class GdalReader(TileReader):
    """Reads tiles through rasterio, from one file or from one file per band."""

    @override
    def get_tile_shape_for_reduction(self) -> tuple[int, int]:
        """Each window of a single-tile JPEG 2000 file parses all packet headers of the file."""
        source = self.source
        rows, columns = self.tile_shape
        if get_suffix(source.path) == ".jp2" and max(rows, columns) == _JPEG2000_BLOCK_PX:
            with create_file_env(source.path, source.remote_dependencies):
                if _can_decode_windows(source.path, source.version):
                    return 2 * rows, 2 * columns
        return rows, columns

    @override
    def read_tile(self, tile: Window) -> RawTile:
        if not self.source.band_sources:
            return _read_file_tile(self.source, tile)
        bands = []
        for band_source in self.source.band_sources:
            try:
                bands.append(_read_file_tile(band_source, tile))
            except Exception as error:  # Not all GDAL errors derive from RasterioError.
                raise OSError(f"its band {band_source}: {error.__cause__ or error}") from None
        masks = [band.missing for band in bands if band.missing is not None]
        pixels = np.stack([band.pixels[..., 0] for band in bands]).transpose(1, 2, 0)
        return RawTile(pixels, np.any(masks, axis=0) if masks else None)

    @override
    def read_reduced_tile(self, tile: Window, reduction: int) -> RawTile:
        def read_level(dataset: DatasetReader) -> RawTile | None:
            if self.source.has_mask_band or not _has_resolution_level(dataset, reduction):
                return None
            if _is_single_tile_jpeg2000(self.source, dataset):
                return _decode_jpeg2000(self.source, dataset, tile, reduction)
            shape = (dataset.count, *tile.scale_down(reduction).shape)
            pixels = dataset.read(window=tile.slices, out_shape=shape)
            return RawTile(pixels.transpose(1, 2, 0))

        level = _read_dataset(self.source, tile, read_level)
        return super().read_reduced_tile(tile, reduction) if level is None else level


def _has_resolution_level(dataset: DatasetReader, reduction: int) -> bool:
    """Return whether GDAL reads a wavelet level of JPEG 2000. It prefers an overview file."""
    return (
        dataset.driver == _JPEG2000_DRIVER
        and reduction in dataset.overviews(1)
        and not any(name.lower().endswith(_OVERVIEW_SUFFIXES) for name in dataset.files)
    )


def _is_single_tile_jpeg2000(source: Source, dataset: DatasetReader) -> bool:
    return (
        dataset.driver == _JPEG2000_DRIVER
        and max(dataset.block_shapes[0]) == _JPEG2000_BLOCK_PX < max(dataset.shape)
        and not source.has_mask_band
        and not _has_palette(dataset)
        and _can_decode_windows(source.path, source.version)
    )


@lru_cache(maxsize=512)
def _can_decode_windows(path: str, version: str) -> bool:
    """`version` is used only as a part of the cache key."""
    return can_decode_windows(to_gdal_path(path))


def _decode_jpeg2000(
    source: Source, dataset: DatasetReader, tile: Window, reduction: int = 1
) -> RawTile:
    return RawTile(_decoders.get_handle(source).decode_window(tile, dataset.dtypes[0], reduction))


def _read_file_tile(source: Source, tile: Window) -> RawTile:
    def read_tile(dataset: DatasetReader) -> RawTile:
        if _is_single_tile_jpeg2000(source, dataset):
            return _decode_jpeg2000(source, dataset, tile)
        if not source.has_mask_band:
            return RawTile(_read_pixels(dataset, tile))
        if MaskFlags.per_dataset not in dataset.mask_flag_enums[0]:
            raise OSError("its mask cannot be read")
        pixels = _read_pixels(dataset, tile)
        return RawTile(pixels, dataset.read_masks(1, window=tile.slices) == 0)

    return _read_dataset(source, tile, read_tile)


def _read_dataset[T](source: Source, tile: Window, read: Callable[[DatasetReader], T]) -> T:
    def open_and_read() -> T:
        with create_file_env(source.path, source.remote_dependencies):
            dataset = _handles.get_handle(source)
            check_integrity(source, dataset, tile)
            return read(dataset)

    def close_handles() -> None:
        _handles.close_handle(source)
        _decoders.close_handle(source)

    return call_with_reopening(
        open_and_read,
        is_remote=is_url(source.path) or bool(source.remote_dependencies),
        close=close_handles,
    )
