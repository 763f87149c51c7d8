"""CRS definitions: their canonical spelling, and whether they locate coordinates on Earth."""

import re
from contextlib import suppress
from functools import lru_cache

import numpy as np
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from solarscale.core.errors import InputError, Message, MessagePart, Parameter
from solarscale.geo.antimeridian import wrap_longitudes
from solarscale.geo.crs import LONLAT, compute_meters_per_degree, reproject_points

MAX_DISTANCE_OUTSIDE_KM = 600
"""Agencies extend one CRS over a country: Norway uses UTM zone 33 up to 500 km outside it."""

_SAME_POSITION_M = 0.1
_MAX_BALLPARK_ERROR_M = 2
_UNKNOWN_DATUM_PATTERN = re.compile(r"unknown|unnamed|undefined|not.specified", re.IGNORECASE)
_WGS84_AXES_M = 6378137, 6356752.3


@lru_cache(maxsize=256)
def normalize_crs(definition: str) -> str:
    """Convert a CRS to its canonical spelling, without any vertical component.

    Args:
        definition: Any CRS definition that GDAL accepts.

    Returns:
        'EPSG:<code>' if a code has the same datum and gives the same positions, otherwise WKT.

    Raises:
        ValueError: `definition` is not a CRS.
    """
    import rasterio

    from solarscale.geo.gdal_env import create_gdal_env

    with create_gdal_env():
        crs = rasterio.CRS.from_user_input(definition)
        if crs.to_wkt().startswith("COMP"):
            crs = rasterio.CRS.from_wkt(CRS(crs.to_wkt()).sub_crs_list[0].to_wkt())
        wkt = crs.to_wkt()
        code = crs.to_epsg()
    # GDAL also suggests codes that share only the projection and the ellipsoid.
    if code and not _has_unknown_datum(wkt) and _gives_same_position(wkt, f"EPSG:{code}"):
        return f"EPSG:{code}"
    return wkt


def parse_crs(definition: str | None, origin: MessagePart) -> str | None:
    """Normalize a CRS from user input.

    Args:
        definition: Any CRS definition that GDAL accepts, or None.
        origin: The parameter or file to name in an error.

    Returns:
        The result of `normalize_crs`, or None if `definition` is empty.

    Raises:
        InputError: `definition` is not a CRS.
    """
    if not definition:
        return None
    try:
        return normalize_crs(definition)
    except ValueError:
        raise InputError(
            origin, f": the CRS {definition[:80]} is unknown. Use a code such as EPSG:25832."
        ) from None


@lru_cache(maxsize=256)
def resolve_crs(declared_crs: str | None, default_crs: str | None) -> str | None:
    """Select the CRS of a raster or vector file.

    Args:
        declared_crs: The file's own CRS, if it has one.
        default_crs: The `crs` option, if it is set.

    Returns:
        `default_crs` if `declared_crs` is missing, has a defect, or is the same projection
        without a datum. Otherwise `declared_crs`.
    """
    if not declared_crs or not default_crs:
        return declared_crs or default_crs
    if find_crs_defect(declared_crs):
        return default_crs
    lacks_datum = _has_unknown_datum(declared_crs) and not _load_crs(declared_crs).is_bound
    if lacks_datum and _has_same_projection(declared_crs, default_crs):
        return default_crs
    return declared_crs


@lru_cache(maxsize=256)
def find_crs_defect(crs: str) -> str | None:
    """Return why `crs` cannot locate any coordinates, as a clause about a file, or None."""
    if not _is_terrestrial(crs):
        return "its CRS is local, and cannot be transformed to longitude and latitude"
    if _needs_datum_shift(crs) and _get_exact_transformer(crs) is None:
        return (
            "its CRS has no known datum shift to WGS 84, so positions could be wrong by hundreds "
            "of meters"
        )
    return None


def find_position_errors(crs: str, lonlat: np.ndarray) -> dict[int, Message]:
    """Find the points that `crs` locates implausibly or only approximately.

    Args:
        crs: A CRS without a defect.
        lonlat: (n, 2) finite points that were transformed from `crs` to CRS84.

    Returns:
        The cause and the remedy by point index, to follow a file name and a colon.
    """
    distances_km = _measure_distance_outside_km(crs, lonlat)
    is_far = distances_km > MAX_DISTANCE_OUTSIDE_KM
    errors = {}
    for index in np.flatnonzero(is_far | _is_ballpark(crs, lonlat)).tolist():
        location = f"its CRS, {_load_crs(crs).name}, locates it at {format_lonlat(lonlat[index])}"
        if is_far[index]:
            errors[index] = Message(
                f"{location}, {distances_km[index]:,.0f} km outside the CRS's area of use. "
                "Correct the CRS in the file or, if the file has none, in ",
                Parameter("crs"),
                ".",
            )
        else:
            errors[index] = Message(
                f"{location}, where no datum shift to WGS 84 is known, so positions could be wrong "
                "by hundreds of meters. Reproject the file with the survey's datum shift."
            )
    return errors


def format_lonlat(lonlat: np.ndarray, decimals: int = 2) -> str:
    """Format a (2,) point as text such as `49.35°N 8.14°E`."""
    longitude, latitude = lonlat
    north_south = "N" if latitude >= 0 else "S"
    east_west = "E" if longitude >= 0 else "W"
    return f"{abs(latitude):.{decimals}f}°{north_south} {abs(longitude):.{decimals}f}°{east_west}"


@lru_cache(maxsize=256)
def _load_crs(crs: str) -> CRS:
    return CRS(crs)


def _load_unbound_crs(crs: str) -> CRS:
    """Return `crs` without its own datum shift (TOWGS84)."""
    parsed_crs = _load_crs(crs)
    return parsed_crs.source_crs if parsed_crs.is_bound and parsed_crs.source_crs else parsed_crs


def _is_terrestrial(crs: str) -> bool:
    try:
        reproject_points((0, 0), crs, LONLAT)
    except ProjError:
        return False
    return _load_crs(crs).is_projected or _load_crs(crs).is_geographic


def _has_unknown_datum(crs: str) -> bool:
    datum = _load_unbound_crs(crs).datum
    return datum is None or bool(_UNKNOWN_DATUM_PATTERN.search(datum.name))


def _has_same_projection(first_crs: str, second_crs: str) -> bool:
    if not _is_terrestrial(second_crs):
        return False
    center = _get_area_center(second_crs)
    points = []
    for crs in map(_load_unbound_crs, (first_crs, second_crs)):
        projection = Transformer.from_crs(crs.geodetic_crs, crs, always_xy=True)
        points.append(projection.transform(*center))
    return bool(np.allclose(points[0], points[1], rtol=0, atol=1))


def _gives_same_position(crs: str, candidate_crs: str) -> bool:
    if _load_crs(crs) == _load_crs(candidate_crs):
        return True
    if not _is_terrestrial(crs):
        return False
    center = _get_area_center(candidate_crs)
    point = reproject_points(center, LONLAT, candidate_crs)
    first, second = (reproject_points(point, name, LONLAT) for name in (crs, candidate_crs))
    return bool(_measure_distance_m(first, second) <= _SAME_POSITION_M)


def _measure_distance_m(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the distances between nearby (..., 2) CRS84 points; NaN if one is not finite."""
    with np.errstate(invalid="ignore"):
        offsets_m = wrap_longitudes(second - first) * compute_meters_per_degree(first[..., 1])
    return np.linalg.norm(offsets_m, axis=-1)


@lru_cache(maxsize=256)
def _needs_datum_shift(crs: str) -> bool:
    """Return whether latitudes and longitudes on the datum of `crs` may be far from WGS 84's.

    Datums on the GRS 80 or WGS 84 ellipsoid agree within about 2 m, and spheres by convention.
    The exceptions, such as the Greek Grid, are recognized by their projection.
    """
    parsed_crs = _load_unbound_crs(crs)
    ellipsoid = parsed_crs.ellipsoid
    assert ellipsoid
    axes_m = ellipsoid.semi_major_metre, ellipsoid.semi_minor_metre
    if axes_m[0] == axes_m[1]:
        return False
    if not np.allclose(axes_m, _WGS84_AXES_M, rtol=0, atol=0.5):
        return True
    if not _has_unknown_datum(crs) or parsed_crs.is_geographic or parsed_crs.utm_zone:
        return False
    candidates = [f"EPSG:{match.code}" for match in parsed_crs.list_authority("EPSG", 60)]
    return bool(candidates) and not any(_gives_same_position(crs, code) for code in candidates)


@lru_cache(maxsize=256)
def _get_exact_transformer(crs: str) -> Transformer | None:
    try:
        return Transformer.from_crs(crs, LONLAT, always_xy=True, allow_ballpark=False)
    except ProjError:
        return None


def _is_ballpark(crs: str, lonlat: np.ndarray) -> np.ndarray:
    """PROJ omits the datum shift at points outside the areas of all shifts that it knows."""
    transformer = _get_exact_transformer(crs) if _needs_datum_shift(crs) else None
    if transformer is None:
        return np.zeros(len(lonlat), bool)
    points = reproject_points(lonlat, LONLAT, crs)
    exact = np.column_stack(transformer.transform(*points.T.tolist()))
    selected = reproject_points(points, crs, LONLAT)
    return ~(_measure_distance_m(selected, exact) <= _MAX_BALLPARK_ERROR_M)


@lru_cache(maxsize=256)
def _get_area_of_use(crs: str) -> tuple[float, float, float, float]:
    """Return west, south, east and north. East exceeds 180 if the area crosses that meridian."""
    parsed_crs = _load_unbound_crs(crs)
    identifier = parsed_crs.to_json_dict().get("id")
    if identifier and not parsed_crs.area_of_use:  # WKT 1 has a code, but no area of use.
        with suppress(ProjError):
            parsed_crs = CRS.from_authority(identifier["authority"], identifier["code"])
    if parsed_crs.area_of_use:
        west, south, east, north = parsed_crs.area_of_use.bounds
        if parsed_crs.utm_zone and south == 0:
            south = -90  # Some providers use northern zones, with negative northings, everywhere.
        return west, south, east + 360 * (east < west), north
    if parsed_crs.utm_zone:
        west = 6 * int(parsed_crs.utm_zone[:-1]) - 186
        return west, -90, west + 6, 90
    return -180, -90, 180, 90


def _get_area_center(crs: str) -> np.ndarray:
    return wrap_longitudes(np.reshape(_get_area_of_use(crs), (2, 2)).mean(axis=0))


def _measure_distance_outside_km(crs: str, lonlat: np.ndarray) -> np.ndarray:
    west, south, east, north = _get_area_of_use(crs)
    offsets = np.abs(wrap_longitudes(lonlat - _get_area_center(crs)))
    excess_degrees = (offsets - np.array([east - west, north - south]) / 2).clip(0)
    return np.linalg.norm(excess_degrees * compute_meters_per_degree(lonlat[:, 1]), axis=1) / 1000
