"""Zones: the areas of an atlas that share one CRS and pixel grid.

The globe is divided into quarter-degree cells. The first raster to touch a cell assigns it to a
zone permanently, so no location is ever on two grids.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely
from affine import Affine

from solarscale.core.config import Settings
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.geo.crs import (
    LONLAT,
    convert_steps_to_meters,
    get_utm_crs,
    get_utm_strip,
    is_metric_crs,
    reproject_points,
)
from solarscale.geo.grid import Grid

CELL_DEGREES = 0.25
MAX_SCALE_ERROR = 0.01

_HALF_COLUMN_COUNT = round(180 / CELL_DEGREES)

type _Cell = tuple[int, int]


class Zone(Settings):
    """One zone, as stored in the manifest.

    Attributes:
        crs: A projected CRS in meters.
        origin: The corner of pixel (0, 0) in `crs`.
        ownership: The WKT of the zone's cells, in CRS84.
    """

    crs: str
    origin: tuple[float, float]
    ownership: str

    @property
    def polygon(self) -> shapely.Geometry:
        """`ownership` as a cached, prepared geometry."""
        return _load_prepared_polygon(self.ownership)

    def create_grid(self, gsd: float) -> Grid:
        """Return the zone's grid with pixels of `gsd` meters."""
        return Grid(self.crs, gsd, self.origin)


class RasterExtent(NamedTuple):
    """The georeferencing of a raster that needs a zone.

    Attributes:
        crs: The raster's CRS.
        transform: The transform from the raster's pixels to `crs`.
        bounds: (west, south, east, north) in CRS84.
    """

    crs: str
    transform: Affine
    bounds: Sequence[float]


@lru_cache(maxsize=256)
def _load_prepared_polygon(wkt: str) -> shapely.Geometry:
    polygon = shapely.from_wkt(wkt)
    shapely.prepare(polygon)
    return polygon


def assign_zones(zones: dict[str, Zone], extents: Iterable[RasterExtent]) -> dict[str, Zone]:
    """Extend and add zones until they contain every cell that a raster touches.

    Args:
        zones: The existing zones by name. Their cells are never reassigned.
        extents: The rasters. The first one to touch a cell determines its zone.

    Returns:
        A new mapping of all zones by name.
    """
    zones = dict(zones)
    existing_polygons = [zone.polygon for zone in zones.values()]
    visited_cells: set[_Cell] = set()
    new_cells: dict[str, list[_Cell]] = defaultdict(list)
    for extent in extents:
        west, south, east, north = (int(edge // CELL_DEGREES) for edge in extent.bounds)
        columns = range(max(west, -_HALF_COLUMN_COUNT), min(east + 1, _HALF_COLUMN_COUNT))
        for cell in product(columns, range(south, north + 1)):
            if cell in visited_cells:
                continue
            visited_cells.add(cell)
            center = (cell[0] + 0.5) * CELL_DEGREES, (cell[1] + 0.5) * CELL_DEGREES
            if any(shapely.contains_xy(polygon, *center) for polygon in existing_polygons):
                continue
            # A raster that must be warped anyway joins an existing zone, which avoids a seam.
            crs = _select_crs([extent.crs, *(zone.crs for zone in zones.values())], center)
            name = _get_zone_name(crs)
            if name not in zones:
                origin = _compute_origin(extent.transform) if crs == extent.crs else (0.0, 0.0)
                zones[name] = Zone(crs=crs, origin=origin, ownership="POLYGON EMPTY")
            new_cells[name].append(cell)
    for name, cells in new_cells.items():
        zones[name] = _add_cells(zones[name], cells)
    return zones


def _select_crs(candidates: Iterable[str], lonlat: tuple[float, float]) -> str:
    """Return the first candidate that is true to scale at `lonlat`, or else the UTM zone."""
    for crs in candidates:
        if _is_true_to_scale(crs, lonlat):
            return crs
    longitude, latitude = lonlat
    return get_utm_crs(int(get_utm_strip(longitude)), is_northern=latitude >= 0)


def _is_true_to_scale(crs: str, lonlat: tuple[float, float]) -> bool:
    if not is_metric_crs(crs):
        return False
    point = reproject_points(lonlat, LONLAT, crs)
    unit_steps_m = convert_steps_to_meters(crs, [point, point], np.eye(2))
    lengths_m = np.hypot(*unit_steps_m.T)
    return bool(np.all(np.abs(lengths_m - 1) < MAX_SCALE_ERROR))


def _get_zone_name(crs: str) -> str:
    is_authority_code = len(crs) < 20
    if is_authority_code:
        return crs.lower().replace(":", "")
    return f"crs{compute_fingerprint(crs)[:8]}"


def _compute_origin(transform: Affine) -> tuple[float, float]:
    """Return the raster's pixel corner nearest to (0, 0), so that its pixels need no shifting."""
    if transform.b or transform.d:
        return 0.0, 0.0
    x, y = (
        round(corner - round(corner / size) * size, 6) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
        for corner, size in ((transform.c, transform.a), (transform.f, transform.e))
    )
    return x, y


def _add_cells(zone: Zone, cells: list[_Cell]) -> Zone:
    corners = np.array(cells) * CELL_DEGREES
    boxes = shapely.box(*corners.T, *(corners + CELL_DEGREES).T)
    ownership = shapely.union_all([zone.polygon, *boxes]).simplify(0).normalize()
    return zone.model_copy(update={"ownership": ownership.wkt})
