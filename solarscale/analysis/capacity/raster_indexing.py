"""Listing the rasters of a surface model or a yield map, and reading their headers."""

import glob
import os
from contextlib import suppress
from functools import partial

import numpy as np
from pyproj import CRS
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader

from solarscale.analysis.capacity.rasters import (
    IndexedRaster,
    call_with_dataset,
    report_raster_errors,
)
from solarscale.core.errors import InputError, Parameter, SourceNotFoundError
from solarscale.core.locations import HTTP_SCHEMES, format_recorded_location, is_url, redact_url
from solarscale.core.range_reads import map_requests
from solarscale.core.storage import StoragePrefix
from solarscale.geo.antimeridian import wrap_longitudes
from solarscale.geo.crs import LONLAT, apply_affine, reproject_points
from solarscale.geo.crs_definitions import find_crs_defect, resolve_crs
from solarscale.imagery.discovery.files import RasterFile
from solarscale.imagery.discovery.formats import get_suffix
from solarscale.imagery.discovery.listing import find_rasters
from solarscale.imagery.readers.gdal import read_declared_crs

_ELEVATION_SUFFIXES = {".asc", ".xyz", ".flt", ".dem", ".hgt"}
"""Formats that a listing of imagery omits."""
_METERS_PER_FOOT = 0.3048
_METERS_PER_UNIT = {
    **dict.fromkeys(("m", "meter", "meters", "metre", "metres"), 1.0),
    **dict.fromkeys(("cm", "centimeter", "centimeters", "centimetre", "centimetres"), 0.01),
    **dict.fromkeys(("mm", "millimeter", "millimeters", "millimetre", "millimetres"), 0.001),
    **dict.fromkeys(("ft", "foot", "feet", "international foot"), _METERS_PER_FOOT),
    **dict.fromkeys(("ftus", "us-ft", "foot_us", "us survey foot", "us survey feet"), 1200 / 3937),
}
_BOUNDS_STEP_COUNT = 9


def index_rasters(
    location: str, parameter: str, crs: str | None, unit: str | None
) -> tuple[list[IndexedRaster], dict[str, str]]:
    """Describe the single-band rasters at a location. Previews and hillshades are skipped.

    Args:
        location: An absolute path, a glob or a URL.
        parameter: The option to name in an error.
        crs: The normalized CRS of rasters whose own is missing, local or incomplete.
        unit: The unit of heights, or None for that of each file.

    Returns:
        The rasters, and the complete URL for each recorded location that was redacted.

    Raises:
        InputError: There is no such raster, or one is unreadable or lacks georeferencing.
    """
    files = list_raster_files(location, parameter)
    describe_file = partial(_describe_file, parameter=parameter, crs=crs, unit=unit)
    map_files = map_requests if is_url(location) else map
    rasters = [raster for raster in map_files(describe_file, files) if raster]
    if not rasters:
        raise InputError(
            Parameter(parameter, redact_url(location)),
            " contains only images. Use a single-band raster of more than 8 bits.",
        )
    paths = (path for file in files for path in (file.path, *file.remote_dependencies))
    signed_urls = {
        format_recorded_location(path): path for path in paths if redact_url(path) != path
    }
    return rasters, signed_urls


def list_raster_files(location: str, parameter: str) -> list[RasterFile]:
    """List the rasters at `location` without opening them. An error names `parameter`."""
    files = []
    with suppress(SourceNotFoundError):
        files += find_rasters([location])
    is_bucket = is_url(location) and not location.startswith(HTTP_SCHEMES)
    if os.path.isdir(location) or (is_bucket and not get_suffix(location)):
        directory = StoragePrefix(location)
        keys = [key for key in directory.list_keys() if get_suffix(key) in _ELEVATION_SUFFIXES]
        visible_keys = [key for key in keys if "/." not in f"/{key}"]
        files += find_rasters(map(directory.get_location, visible_keys))
    elif not is_url(location) and not os.path.exists(location):
        paths = sorted(glob.glob(location, recursive=True))
        files += find_rasters(path for path in paths if get_suffix(path) in _ELEVATION_SUFFIXES)
    # Beside tiles of another format, a GeoPackage is their vector index.
    files = [file for file in files if get_suffix(file.path) != ".gpkg"] or files
    if not files:
        raise SourceNotFoundError(
            Parameter(parameter, redact_url(location)),
            " does not exist, or contains no raster. Use a raster such as a GeoTIFF, or a "
            "directory of them.",
        )
    return files


def _describe_file(
    file: RasterFile, *, parameter: str, crs: str | None, unit: str | None
) -> IndexedRaster | None:
    def describe_dataset(dataset: DatasetReader) -> IndexedRaster | None:
        band_count = sum(band != ColorInterp.alpha for band in dataset.colorinterp)
        if band_count != 1 or (dataset.dtypes[0] == "uint8" and dataset.scales[0] == 1):
            return None
        horizontal_crs = _resolve_horizontal_crs(dataset, file, crs)
        return IndexedRaster(
            path=format_recorded_location(file.path),
            dependencies=list(map(format_recorded_location, file.remote_dependencies)),
            version=f"{file.version}{file.companion_version}",
            crs=horizontal_crs,
            transform=list(dataset.transform)[:6],
            width=dataset.width,
            height=dataset.height,
            meters_per_unit=_find_meters_per_unit(dataset, horizontal_crs, unit),
            bounds=_compute_lonlat_bounds(dataset, horizontal_crs, file),
        )

    if file.error:
        raise file.error
    with report_raster_errors(file.path, parameter):
        return call_with_dataset(file.path, list(file.remote_dependencies), describe_dataset)


def _resolve_horizontal_crs(dataset: DatasetReader, file: RasterFile, crs: str | None) -> str:
    name = redact_url(file.path)
    if dataset.transform.is_identity:
        raise InputError(f"{name} has no georeferencing. Add its world file, or remove it.")
    resolved_crs = resolve_crs(read_declared_crs(dataset, file), crs)
    defect = find_crs_defect(resolved_crs) if resolved_crs else "it has no CRS"
    if defect or not resolved_crs:
        raise InputError(f"{name}: {defect}. Set ", Parameter("crs"), ".")
    return resolved_crs


def _find_meters_per_unit(dataset: DatasetReader, horizontal_crs: str, unit: str | None) -> float:
    """Use `unit`, the band's unit, the vertical CRS or the horizontal CRS, in this order."""
    unit_name = (unit or dataset.units[0] or "").strip().lower()
    if unit_name in _METERS_PER_UNIT:
        return _METERS_PER_UNIT[unit_name]
    for axis in CRS(dataset.crs.to_wkt()).axis_info if dataset.crs else []:
        if axis.direction == "up":
            return axis.unit_conversion_factor
    parsed_crs = CRS(horizontal_crs)
    return parsed_crs.axis_info[0].unit_conversion_factor if parsed_crs.is_projected else 1.0


def _compute_lonlat_bounds(dataset: DatasetReader, crs: str, file: RasterFile) -> list[float]:
    steps = np.linspace(0, 1, _BOUNDS_STEP_COUNT)
    pixels = np.stack(np.meshgrid(steps * dataset.width, steps * dataset.height), axis=-1)
    lonlat = reproject_points(apply_affine(dataset.transform, pixels), crs, LONLAT)
    is_valid = np.isfinite(lonlat).all(axis=-1) & (np.abs(lonlat[..., 1]) < 91)
    if not is_valid.any():
        raise InputError(
            f"{redact_url(file.path)}: its coordinates are outside the range of its CRS. "
            "Correct the CRS."
        )
    longitudes, latitudes = lonlat[is_valid].T
    longitudes = np.unwrap(longitudes, period=360)
    west = float(wrap_longitudes([longitudes.min(), 0])[0])
    east = west + float(np.ptp(longitudes))
    # An edge can curve beyond its sample points.
    margin = 0.01 * float(np.ptp(latitudes))
    south = float(latitudes.min())
    north = float(latitudes.max())
    return [west - margin, south - margin, east + margin, north + margin]
