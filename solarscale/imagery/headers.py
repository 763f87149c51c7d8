"""Reading the headers of many rasters in parallel."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import islice

from affine import Affine

from solarscale.core.errors import AccessDeniedError, InputError, Parameter
from solarscale.core.locations import is_url
from solarscale.core.progress import ProgressCallback, ProgressEvent, ignore_progress
from solarscale.core.system import get_cpu_count
from solarscale.geo.crs_definitions import parse_crs, resolve_crs
from solarscale.imagery.dates import find_date_in_path
from solarscale.imagery.discovery.archives import split_archive_path
from solarscale.imagery.discovery.band_stack import stack_band_sources
from solarscale.imagery.discovery.files import RasterFile, RasterHints
from solarscale.imagery.discovery.formats import find_format_error
from solarscale.imagery.discovery.outputs import classify_open_error
from solarscale.imagery.header_cache import HeaderCache
from solarscale.imagery.readers.gdal import read_gdal_header
from solarscale.imagery.readers.zarr import read_zarr_header
from solarscale.imagery.source import CorruptFileError, ImageryOptions, Source
from solarscale.imagery.tab_sidecars import apply_tab_sidecar

_MAX_UNCACHED_FILES = 16
_BATCH_SIZE = 500
_REMOTE_THREAD_COUNT = 64
_MAX_LOCAL_THREAD_COUNT = 8


def read_headers(
    rasters: Sequence[RasterFile],
    options: ImageryOptions,
    progress: ProgressCallback = ignore_progress,
) -> Iterator[Source | InputError]:
    """Describe rasters from their headers, their hints and `options`.

    Args:
        rasters: The files to describe.
        options: The imagery options.
        progress: Receives events if there are enough files to use the cache.

    Yields:
        For each raster in order, its source or the error that makes it unusable.

    Raises:
        InputError: `options.crs` or a hinted CRS is unknown.
    """
    files = [file for raster in rasters for file in raster.band_files or [raster]]
    band_paths = {file.path for raster in rasters for file in raster.band_files}
    with closing(_read_file_headers(files, band_paths, options, progress)) as results:
        for raster in rasters:
            if raster.band_files:
                band_results = list(islice(results, len(raster.band_files)))
                yield stack_band_sources(raster, band_results, options)
            else:
                yield next(results)


def _read_file_headers(
    files: Sequence[RasterFile],
    band_paths: set[str],
    options: ImageryOptions,
    progress: ProgressCallback,
) -> Generator[Source | InputError]:
    # `options.bands` describes an entire image, so it does not apply to the file of one band.
    band_options = options.model_copy(update={"bands": None})

    def read_header(file: RasterFile) -> Source | InputError:
        return _read_file_header(file, band_options if file.path in band_paths else options)

    default_crs = parse_crs(options.crs, Parameter("crs"))
    is_large = len(files) > _MAX_UNCACHED_FILES
    thread_count = _select_thread_count(files)
    cache = HeaderCache.open(options) if is_large else HeaderCache(options, connection=None)
    with ThreadPoolExecutor(thread_count) as pool, closing(cache):
        for start in range(0, len(files), _BATCH_SIZE):
            batch = files[start : start + _BATCH_SIZE]
            cached_sources = list(map(cache.read_source, batch))
            uncached_files = [
                file for file, source in zip(batch, cached_sources, strict=True) if not source
            ]
            new_results = list(pool.map(read_header, uncached_files, buffersize=4 * thread_count))
            cache.write_sources(uncached_files, new_results)
            if is_large:
                progress(ProgressEvent("Reading headers", start + len(batch), len(files)))
            for file, source in zip(batch, cached_sources, strict=True):
                result = source or new_results.pop(0)
                if isinstance(result, Source):
                    result = _apply_hints(result, file.hints, options, default_crs)
                yield result


def _read_file_header(file: RasterFile, options: ImageryOptions) -> Source | InputError:
    if isinstance(file.error, AccessDeniedError) and options.accept_gaps:
        # Without list permission, a bucket answers 403 for a missing key.
        return CorruptFileError(file.error)
    if listing_error := file.error or find_format_error(file.path):
        return listing_error
    read_format_header = read_zarr_header if file.is_zarr else read_gdal_header
    try:
        source = apply_tab_sidecar(read_format_header(file, options), file)
    except InputError as error:
        return classify_open_error(file, error)
    return replace(source, reader="gdal") if split_archive_path(file.path) else source


def _select_thread_count(files: Sequence[RasterFile]) -> int:
    if any(is_url(file.path) for file in files):
        return _REMOTE_THREAD_COUNT
    return min(get_cpu_count(), _MAX_LOCAL_THREAD_COUNT)


def _apply_hints(
    source: Source, hints: RasterHints, options: ImageryOptions, default_crs: str | None
) -> Source:
    """Add what a STAC item, a VRT and the options say. Only a VRT overrides the header."""
    if not (any(hints) or default_crs or options.date_pattern):
        return source
    hinted_crs = parse_crs(hints.crs, str(source))
    hinted_transform = Affine(*hints.transform) if hints.transform else None
    if hints.precedence:
        crs = hinted_crs or source.crs
        transform = hinted_transform or source.transform
    else:
        crs = resolve_crs(source.crs, hinted_crs)
        transform = source.transform or hinted_transform
    date_in_path = None
    if options.date_pattern:
        date_in_path = find_date_in_path(str(source), options.date_pattern)
    return replace(
        source,
        crs=resolve_crs(crs, default_crs),
        transform=transform,
        acquisition_date=date_in_path or hints.acquisition_date or source.acquisition_date,
        precedence=hints.precedence,
    )
