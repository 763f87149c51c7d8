"""Reading features in any format and CRS: labels, regions, areas of interest and registers."""

import logging
from types import EllipsisType
from typing import TYPE_CHECKING

import numpy as np
import shapely
from pyproj import CRS

from solarscale.core.errors import InputError, Message, Parameter
from solarscale.core.locations import Location, redact_url
from solarscale.geo.antimeridian import split_at_antimeridian
from solarscale.geo.crs import LONLAT, reproject_geometry
from solarscale.geo.crs_definitions import (
    find_crs_defect,
    find_position_errors,
    parse_crs,
    resolve_crs,
)
from solarscale.geo.overlay import get_polygon_parts
from solarscale.geo.staged_frames import is_staged_frame
from solarscale.geo.vector_files import read_frame

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

type CrsOption = str | EllipsisType | None
"""The `crs` option: None if it is unset, and `...` if the command has no such option."""

MAX_VERTICES = 200_000_000
MAX_AOI_VERTICES = 10_000_000

_MAX_SEGMENT_M = 500
_MAX_DEGREES = (360, 90.000001, 360, 90.000001)
_MIN_JUMP_DEGREES = 270
_MIN_GLOBAL_HEIGHT = 60
_MAX_CHECKED_ROWS = 100

_logger = logging.getLogger(__name__)


def read_polygons(location: Location, crs: CrsOption = ...) -> GeoDataFrame:
    """Read a vector file, repairing invalid polygons and dropping rows that have no area.

    Repaired and dropped rows are counted in a logged warning.

    Args:
        location: A path or URL. `FILE::LAYER` selects one of several layers.
        crs: Replaces a CRS that is missing, local or incomplete, or degrees that are out of range.

    Returns:
        Valid two-dimensional polygons in CRS84, cut at the 180° meridian, with the file's columns.
        It is empty only if the file has no rows.

    Raises:
        InputError: The file is unreadable or too large, its CRS is unknown or incorrect, or none
            of its rows has area.
    """
    name = redact_url(location)
    frame = read_frame(str(location))
    if frame.empty:
        return frame.set_crs(LONLAT, allow_override=True)
    if shapely.get_num_coordinates(frame.geometry.array).sum() > MAX_VERTICES:
        raise InputError(f"{name} has over {MAX_VERTICES:,} vertices. Simplify or split it.")
    shapes = _reproject_to_lonlat(frame.geometry.to_numpy(), _select_crs(frame, crs, name), name)
    return _repair_polygons(frame.set_crs(LONLAT, allow_override=True), shapes, name)


def read_features(location: Location, crs: CrsOption = ...) -> GeoDataFrame:
    """Read every row of a vector file, whatever its geometry type.

    Args:
        location: As for `read_polygons`.
        crs: As for `read_polygons`.

    Returns:
        The rows in their own CRS, which is validated. Geometries may be missing or invalid.

    Raises:
        InputError: The file is unreadable, or its CRS is unknown.
    """
    frame = read_frame(str(location))
    if frame.empty:
        return frame
    return frame.set_crs(_select_crs(frame, crs, redact_url(location)), allow_override=True)


def read_aoi(location: str, crs: CrsOption = ...) -> shapely.Geometry:
    """Read an area of interest.

    Args:
        location: A vector file, as for `read_polygons`.
        crs: As for `read_polygons`.

    Returns:
        The union of its polygons in CRS84.

    Raises:
        InputError: The file is unreadable, is empty or has over `MAX_AOI_VERTICES` vertices.
    """
    polygons = read_polygons(location, crs).geometry.to_numpy()
    if not len(polygons):
        raise InputError(
            Parameter("aoi", location), " contains no polygons. Add the area to scan to it."
        )
    if shapely.get_num_coordinates(polygons).sum() > MAX_AOI_VERTICES:
        raise InputError(
            Parameter("aoi", location), f" has over {MAX_AOI_VERTICES:,} vertices. Simplify it."
        )
    return shapely.union_all(polygons)


def find_column(frame: GeoDataFrame, column: str, location: Location) -> str:
    """Find an attribute column by name, ignoring case and padding if there is no exact match.

    Args:
        frame: The file's rows.
        column: The requested name.
        location: The file, for the error message.

    Returns:
        The name as `frame` spells it.

    Raises:
        InputError: No column matches exactly, and none or several match otherwise.
    """
    columns = [name for name in frame.columns if name != frame.geometry.name]
    matches = [name for name in columns if name.strip().casefold() == column.strip().casefold()]
    if column in columns:
        return column
    if len(matches) != 1:
        available = ", ".join(columns) or "none"
        raise InputError(
            f"{redact_url(location)} has no column '{column}'. Its columns: {available}."
        )
    return matches[0]


def get_row_names(
    frame: GeoDataFrame, column: str | None, location: Location, default_columns: tuple[str, ...]
) -> list[str]:
    """Get a name or id for every row of a polygon file.

    Args:
        frame: The file's rows.
        column: The column of names, or None for the first of `default_columns` that exists.
        location: The file, for the error message.
        default_columns: Lowercase column names, in order of preference.

    Returns:
        One string per row. A row without a value is named by its 1-based number, such as `#7`.

    Raises:
        InputError: `column` does not exist.
    """
    if not column:
        columns = {name.casefold(): name for name in frame.columns}
        column = next((columns[name] for name in default_columns if name in columns), None)
    if column is None:
        return [f"#{number}" for number in range(1, len(frame) + 1)]
    # An integer column with missing values is read as float; this restores 7.0 to 7.
    values = frame[find_column(frame, column, location)].convert_dtypes()
    texts = values.astype("string").fillna("").str.strip().tolist()
    return [text or f"#{number}" for number, text in enumerate(texts, start=1)]


def _select_crs(frame: GeoDataFrame, crs_option: CrsOption, name: str) -> str:
    declared_crs = frame.crs.to_2d().srs if frame.crs else None
    # GeoJSON without a CRS is read as degrees, whatever its coordinates are.
    if declared_crs and frame.crs.is_geographic and (abs(frame.total_bounds) > _MAX_DEGREES).any():
        declared_crs = None
    default_crs = None if crs_option is ... else parse_crs(crs_option, Parameter("crs"))
    crs = resolve_crs(declared_crs, default_crs)
    defect = find_crs_defect(crs) if crs else "it names no CRS that fits its coordinates"
    if crs and not defect:
        return crs
    remedy = Message("Save it again with its CRS (for a Shapefile, keep the .prj file beside it)")
    if is_staged_frame(name):
        remedy = Message("Call set_crs on the GeoDataFrame")
    if crs_option is not ...:
        remedy = Message(remedy, ", or set one such as ", Parameter("crs", "EPSG:25832"))
    raise InputError(f"{name}: {defect}. ", remedy, ".")


def _reproject_to_lonlat(shapes: np.ndarray, crs: str, name: str) -> np.ndarray:
    parsed_crs = CRS(crs)
    shapes = shapely.force_2d(shapes)
    if parsed_crs.is_projected:  # A long straight edge is a curve in longitude and latitude.
        max_length = _MAX_SEGMENT_M / parsed_crs.axis_info[0].unit_conversion_factor
        lengths = shapely.length(shapes)
        is_long = (lengths >= 2 * max_length) & (lengths <= 1e6 * max_length)
        shapes[is_long] = shapely.segmentize(shapes[is_long], max_length)
    shapes = reproject_geometry(shapes, crs, LONLAT)
    if not (np.abs(shapely.get_coordinates(shapes)) <= _MAX_DEGREES[:2]).all():
        raise InputError(f"{name}: its coordinates lie outside its CRS. Correct the CRS.")

    bounds = shapely.bounds(shapes)
    # A polygon in degrees that is both wide and tall, such as a box around the continents, is
    # taken literally. Any other edge from near 180 to near -180 crosses the meridian.
    is_global = parsed_crs.is_geographic & (bounds[:, 3] - bounds[:, 1] > _MIN_GLOBAL_HEIGHT)
    min_jump = _MIN_JUMP_DEGREES if parsed_crs.is_geographic else 180
    shapes[is_global] = split_at_antimeridian(shapes[is_global], min_jump=np.inf)
    shapes[~is_global] = split_at_antimeridian(shapes[~is_global], min_jump=min_jump)
    _check_position(shapes, crs, name)
    return shapes


def _check_position(shapes: np.ndarray, crs: str, name: str) -> None:
    """Most rows must be plausible. National files include remote territories in the same CRS."""
    shapes = shapes[shapely.get_num_coordinates(shapes) > 0]
    sample = shapes[:: len(shapes) // _MAX_CHECKED_ROWS + 1]
    points = shapely.get_coordinates(shapely.point_on_surface(shapely.make_valid(sample)))
    errors = find_position_errors(crs, points) if len(points) else {}
    if len(errors) > len(points) / 2:
        raise InputError(f"{name}: ", next(iter(errors.values())))


def _repair_polygons(frame: GeoDataFrame, shapes: np.ndarray, name: str) -> GeoDataFrame:
    is_invalid = ~shapely.is_valid(shapes) & ~shapely.is_missing(shapes)
    is_collection = shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION
    shapes[is_invalid] = shapely.make_valid(shapes[is_invalid])
    needs_union = is_invalid | is_collection
    shapes[needs_union] = [
        shapely.union_all(get_polygon_parts(shape)) for shape in shapes[needs_union]
    ]
    has_area = shapely.area(shapes) > 0
    if not has_area.any():
        raise InputError(
            f"{name} contains no polygons. Points and lines have no area: replace them with "
            "outlines."
        )
    if is_invalid.any() or not has_area.all():
        _logger.warning(
            "%s: repaired %d polygons, dropped %d rows without one.",
            name,
            np.count_nonzero(is_invalid & has_area),
            np.count_nonzero(~has_area),
        )
    frame[frame.geometry.name] = shapes
    return frame[has_area].reset_index(drop=True)
