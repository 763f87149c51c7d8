"""Images whose bands are separate files, as in many STAC items."""

from collections.abc import Sequence
from dataclasses import replace

from solarscale.core.errors import InputError, Parameter
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import redact_url
from solarscale.imagery.discovery.files import RasterFile
from solarscale.imagery.radiometry import resolve_band_names
from solarscale.imagery.source import ImageryOptions, Source


def stack_band_files(files: Sequence[RasterFile]) -> RasterFile:
    """Combine the files of one image into a raster that has the path of the first."""
    if len(files) == 1:
        return files[0]
    version = compute_fingerprint([(redact_url(file.path), file.version) for file in files])
    return files[0]._replace(version=version, band_files=tuple(files))


def stack_band_sources(
    raster: RasterFile, band_results: Sequence[Source | InputError], options: ImageryOptions
) -> Source | InputError:
    """Combine the headers of an image's band files into one source.

    A near-infrared band that does not match the others is omitted, because few models need it.

    Args:
        raster: A result of `stack_band_files`.
        band_results: The source or the error for each of its `band_files`.
        options: Provides `bands`.

    Returns:
        The source, or the error that makes the image unusable.
    """
    sources: list[Source] = []
    for result in band_results:
        if isinstance(result, InputError):
            return result
        reference = sources[0] if sources else result
        if len(result.bands) == 1 and _get_layout(result) == _get_layout(reference):
            sources.append(result)
        elif result.bands != ("nir",):
            return InputError(
                f"{result} cannot be a band of the same image as {redact_url(raster.path)}: each "
                "file needs one band, and the same grid, bit depth and nodata. Merge them, or set ",
                Parameter("asset"),
                ".",
            )
    header_names = [None if source.bands == ("band1",) else source.bands[0] for source in sources]
    try:
        bands = resolve_band_names(str(sources[0]), header_names, (), None, options)
    except InputError as error:
        return error
    visible_sources = [source for source in sources if source.bands != ("nir",)] or sources
    brightest = max(visible_sources, key=lambda source: source.white_level)
    return replace(
        sources[0],
        version=raster.version,
        reader="gdal",
        bands=bands,
        white_level=brightest.white_level,
        is_white_level_estimated=brightest.is_white_level_estimated,
        brightness=brightest.brightness,
        has_mask_band=any(source.has_mask_band for source in sources),
        is_lossy=any(source.is_lossy for source in sources),
        is_truncated=any(source.is_truncated for source in sources),
        band_sources=tuple(sources),
    )


def _get_layout(source: Source) -> tuple[object, ...]:
    """Return what all bands of an image must agree on. Estimated white levels may differ."""
    white_level = source.is_white_level_estimated or source.white_level
    nodata_text = repr(source.nodata)  # As text, NaN equals itself.
    return source.crs, source.transform, source.window, nodata_text, white_level
