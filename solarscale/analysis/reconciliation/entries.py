"""The entries of an official register: parsed values, and positions that are safe to match."""

import logging
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from pyproj import CRS

from solarscale.analysis.reconciliation.files import RegisterRows, read_register_rows
from solarscale.analysis.reconciliation.options import RegisterLayout
from solarscale.core.column_values import TextColumn, parse_dates, parse_numbers
from solarscale.core.errors import InputError, Message, Parameter
from solarscale.core.locations import Location
from solarscale.geo.boxes import pad_lonlat_boxes
from solarscale.geo.crs import LONLAT, reproject_geometry, reproject_points
from solarscale.geo.crs_definitions import parse_crs

_KILOWATTS = {"W": 0.001, "kW": 1, "MW": 1000}
_TOTAL_LABEL = (
    r"(?i)^(grand |sub-?|zwischen)?(total[es]?|totaal|sum|summe|somma|gesamt\w*|insgesamt)\b"
)
_ROUNDED_ID = r"^\d[.,]\d+E\+\d+$"
_NEAR_ATLAS_M = 300_000
"""Less than the width of a UTM zone, so that coordinates in the wrong zone are not near."""
_MIN_PLACEHOLDER_ENTRIES = 25
_MAX_PLACEHOLDER_KWP = 100
"""Many entries at one point are the units of a plant if they are larger than this on average."""

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entries:
    """The entries of an official register, in the file's order.

    Attributes:
        ids: The id of each entry, as written. It may be empty or repeated.
        line_numbers: (n,) its line or feature number.
        points: (n, 2) longitude and latitude; NaN without usable coordinates.
        polygons: (n,) outlines in CRS84 or None, or None if no entry has one.
        kwp: (n,) the capacity, or NaN.
        periods: (n, 2) the first and last possible day of commissioning, or NaT.
        regions: The region column, if there is one.
    """

    ids: pa.ChunkedArray
    line_numbers: np.ndarray
    points: np.ndarray
    polygons: np.ndarray | None
    kwp: np.ndarray
    periods: np.ndarray
    regions: TextColumn | None

    def __len__(self) -> int:
        return len(self.kwp)

    @property
    def is_located(self) -> np.ndarray:
        """The (n,) mask of the entries that have a position."""
        return ~np.isnan(self.points[:, 0])


def read_entries(location: Location, layout: RegisterLayout, atlas_boxes: np.ndarray) -> Entries:
    """Read an official register. Rows that are skipped or corrected are counted in warnings.

    Args:
        location: A CSV or vector file.
        layout: Its columns and conventions.
        atlas_boxes: (k, 4) CRS84 boxes that contain the atlas's coverage. They reveal swapped
            coordinates and a wrong CRS.

    Returns:
        At least one entry.

    Raises:
        InputError: The file is unreadable or empty, a value is invalid or ambiguous, or all
            coordinates are far from the atlas.
    """
    rows = read_register_rows(location, layout)
    _check_position_options(rows)
    rows = _drop_repeated_rows(_drop_summary_rows(rows))
    entry_count = len(rows.line_numbers)
    if not entry_count:
        raise InputError(f"{rows.file_name} contains no entries. Check the file.")
    _check_ids(rows)
    kwp = _parse_kwp(rows) if layout.kwp_column else np.full(entry_count, np.nan)
    periods = np.full((entry_count, 2), "NaT", "datetime64[D]")
    if layout.date_column:
        periods = parse_dates(rows.get_column("date_column"), layout.date_order)
    points, polygons = _locate_rows(rows, atlas_boxes)
    if polygons is None:
        _clear_placeholder_points(rows, points, kwp)
    regions = None
    if layout.region_column:
        regions = rows.get_column("region_column")
    return Entries(
        rows.cells["id_column"], rows.line_numbers, points, polygons, kwp, periods, regions
    )


def _warn_about_rows(rows: RegisterRows, mask: np.ndarray, description: str) -> None:
    if mask.any():
        origin = rows.format_origin(int(mask.argmax()))
        _logger.warning("%s: %s (rows like this: %d).", origin, description, mask.sum())


def _check_position_options(rows: RegisterRows) -> None:
    layout = rows.layout
    pair = Message(Parameter("lon_column"), " and ", Parameter("lat_column"))
    if bool(layout.lon_column) != bool(layout.lat_column):
        raise InputError(pair, " require each other. Set both.")
    if layout.lon_column and layout.lon_column == layout.lat_column:
        raise InputError(pair, " name the same column. Use one column for each coordinate.")
    if rows.geometries is None and not layout.lon_column and not layout.region_column:
        raise InputError("A CSV file requires ", pair, ", or ", Parameter("region_column"), ".")


def _drop_summary_rows(rows: RegisterRows) -> RegisterRows:
    """Drop totals and footnotes, which have no position and no proper id."""
    if rows.geometries is not None:
        return rows
    is_empty = {
        key: pc.match_substring_regex(rows.cells[key], r"^[^\pL\pN]*$").to_numpy()
        for key in rows.cells.column_names
    }
    has_no_id = is_empty.pop("id_column")
    has_no_coordinates = is_empty.get("lon_column", True) & is_empty.get("lat_column", True)
    is_label = pc.match_substring_regex(rows.cells["id_column"], _TOTAL_LABEL).to_numpy()
    is_sentence = pc.match_substring_regex(rows.cells["id_column"], r"\pL.* .*\pL|^#|:").to_numpy()
    is_footnote = (is_sentence | has_no_id) & np.all(list(is_empty.values()), axis=0)
    is_summary = has_no_coordinates & (is_label | has_no_id & is_empty.get("region_column", True))
    if rows.layout.region_column:
        has_label = pc.match_substring_regex(rows.cells["region_column"], _TOTAL_LABEL).to_numpy()
        is_summary |= has_no_coordinates & has_no_id & has_label
    # A row of totals may also sum the coordinates.
    is_total = pc.match_substring_regex(rows.cells["id_column"], f"{_TOTAL_LABEL}:?$").to_numpy()
    is_summary |= is_footnote | is_total
    _warn_about_rows(rows, is_summary, "skipped as a total or a note")
    return rows.select(~is_summary) if is_summary.any() else rows


def _drop_repeated_rows(rows: RegisterRows) -> RegisterRows:
    is_first = np.zeros(len(rows.row_hashes), bool)
    is_first[np.unique(rows.row_hashes, return_index=True)[1]] = True
    is_first |= pc.equal(rows.cells["id_column"], "").to_numpy()
    _warn_about_rows(rows, ~is_first, "skipped as an exact copy of an earlier row")
    return rows if is_first.all() else rows.select(is_first)


def _check_ids(rows: RegisterRows) -> None:
    column = rows.get_column("id_column")
    is_rounded = pc.match_substring_regex(column.cells, _ROUNDED_ID).to_numpy()
    if is_rounded.any():
        raise column.build_error(
            is_rounded.argmax(),
            ", a number that a spreadsheet has rounded. Export it again with the column as text.",
        )
    is_empty = pc.equal(column.cells, "").to_numpy()
    _warn_about_rows(rows, is_empty, f"{column.name} is empty; the entry is kept")
    ranks = pc.rank(column.cells, tiebreaker="first").to_numpy()
    is_repeated = ranks != pc.rank(column.cells, tiebreaker="min").to_numpy()
    description = f"{column.name} is repeated with other values; each row counts as an entry"
    _warn_about_rows(rows, is_repeated & ~is_empty, description)


def _parse_column(
    rows: RegisterRows, keyword: str, unit_pattern: str, *, is_grouped: bool = True
) -> np.ndarray:
    return parse_numbers(
        rows.get_column(keyword),
        "point" if keyword in rows.numeric_keywords else rows.layout.decimal,
        default_decimal=rows.default_decimal,
        unit_pattern=unit_pattern,
        is_grouped=is_grouped,
    )


def _parse_kwp(rows: RegisterRows) -> np.ndarray:
    unit = rows.layout.kwp_unit
    values = _parse_column(rows, "kwp_column", f"{unit.lower()}[pc]?")
    if (values < 0).any():
        column = rows.get_column("kwp_column")
        raise column.build_error((values < 0).argmax(), ", which is negative. Correct it.")
    return np.where(values > 0, values * _KILOWATTS[unit], np.nan)


def _locate_rows(
    rows: RegisterRows, atlas_boxes: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the `points` and the `polygons` of `Entries`."""
    polygons: np.ndarray | None = None
    if rows.layout.lon_column:
        crs = parse_crs(rows.layout.crs, Parameter("crs")) or LONLAT
        coordinates = _parse_coordinates(rows, crs)
    elif rows.geometries is not None and rows.crs:
        crs = rows.crs
        geometries = shapely.force_2d(rows.geometries)
        is_polygon = shapely.get_dimensions(geometries) == 2
        geometries[is_polygon] = shapely.make_valid(geometries[is_polygon])
        coordinates = shapely.bounds(shapely.point_on_surface(geometries))[:, :2]
        if is_polygon.any():
            polygons = np.where(is_polygon, geometries, np.array(None))
    else:
        return np.full((len(rows.line_numbers), 2), np.nan), None

    boxes = pad_lonlat_boxes(atlas_boxes, _NEAR_ATLAS_M)
    points = reproject_points(coordinates, crs, LONLAT).copy()
    is_near = _is_within_boxes(points, boxes)
    is_zero = coordinates == 0
    is_missing = np.isnan(coordinates).any(axis=1) | is_zero.all(axis=1)
    is_missing |= is_zero.any(axis=1) & ~is_near
    is_swapped = ~is_near & ~is_missing
    swapped_points = reproject_points(coordinates[is_swapped, ::-1], crs, LONLAT)
    is_swapped_near = _is_within_boxes(swapped_points, boxes)
    is_swapped[is_swapped] = is_swapped_near
    points[is_swapped] = swapped_points[is_swapped_near]
    points[is_missing] = np.nan
    _check_points(rows, points, is_missing, is_near | is_swapped)
    _warn_about_rows(rows, is_swapped, "the two coordinates are swapped, and were exchanged")
    if not rows.layout.region_column:
        _warn_about_rows(rows, is_missing, "the coordinates are missing or zero")

    if polygons is not None:
        polygons[is_missing] = None
        polygons[is_swapped] = shapely.transform(polygons[is_swapped], np.fliplr)
        polygons = reproject_geometry(polygons, crs, LONLAT)
    return points, polygons


def _parse_coordinates(rows: RegisterRows, crs: str) -> np.ndarray:
    is_grouped = not CRS(crs).is_geographic
    x = _parse_column(rows, "lon_column", r"°?\p{Zs}*e|°|m", is_grouped=is_grouped)
    y = _parse_column(rows, "lat_column", r"°?\p{Zs}*n|°|m", is_grouped=is_grouped)
    return np.column_stack([x, y])


def _is_within_boxes(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    is_within = np.zeros(len(points), bool)
    x, y = points.T
    for west, south, east, north in boxes:
        is_within |= (x >= west) & (x <= east) & (y >= south) & (y <= north)
    return is_within


def _check_points(
    rows: RegisterRows, points: np.ndarray, is_missing: np.ndarray, is_near: np.ndarray
) -> None:
    is_invalid = ~(np.abs(points) <= (180, 90))
    is_invalid[is_missing] = False
    remedy = Message(" Correct it, or set the file's CRS, such as ", Parameter("crs", "EPSG:25832"))
    if is_invalid.any():
        index, axis = np.argwhere(is_invalid)[0]
        if not rows.layout.lon_column:
            raise InputError(rows.format_origin(index), " lies outside its CRS.", remedy, ".")
        column = rows.get_column(("lon_column", "lat_column")[axis])
        crs_name = rows.layout.crs or "degrees"
        raise column.build_error(index, f", which is out of range for {crs_name}.", remedy, ".")
    if not is_missing.all() and not (is_near & ~is_missing).any():
        index = int(is_missing.argmin())
        longitude, latitude = points[index]
        raise InputError(
            f"{rows.format_origin(index)} lies at longitude {longitude:.4f}, latitude "
            f"{latitude:.4f}, and no entry is within {_NEAR_ATLAS_M // 1000} km of the atlas.",
            remedy,
            ".",
        )


def _clear_placeholder_points(rows: RegisterRows, points: np.ndarray, kwp: np.ndarray) -> None:
    """Registers put the entries whose address is unknown or private at the center of their town."""
    indices = np.flatnonzero(~np.isnan(points[:, 0]))
    keys = points[indices].view(np.complex128)[:, 0]
    _, groups, counts = np.unique(keys, return_inverse=True, return_counts=True, equal_nan=False)
    mean_kwp = np.bincount(groups, np.nan_to_num(kwp[indices])) / counts
    is_shared = (counts >= _MIN_PLACEHOLDER_ENTRIES) & (mean_kwp < _MAX_PLACEHOLDER_KWP)
    is_placeholder = np.zeros(len(points), bool)
    is_placeholder[indices] = is_shared[groups]
    description = f"{_MIN_PLACEHOLDER_ENTRIES} or more entries share this point, so it is ignored"
    _warn_about_rows(rows, is_placeholder, description)
    points[is_placeholder] = np.nan
