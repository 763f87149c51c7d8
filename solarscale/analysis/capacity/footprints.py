"""Building footprints, sorted spatially so that each task reads only those that it needs."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import shapely

from solarscale.atlas.parquet import TableFile, write_table
from solarscale.atlas.schemas import (
    BUILDINGS_SCHEMA,
    build_geo_table,
    decode_geometries,
    get_row_bounds,
)
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location
from solarscale.geo.boxes import (
    compute_hilbert_keys,
    compute_total_bounds,
    intersects_box,
    pad_lonlat_boxes,
)
from solarscale.geo.vectors import get_row_names, read_polygons
from solarscale.postprocessing.attributes import assign_buildings

_DEFAULT_ID_COLUMNS = ("building_id", "id", "osm_id")
_EXTENT_MARGIN_M = 2000
"""Beyond this distance from every file's extent, the absence of a footprint is uninformative."""


@dataclass(frozen=True)
class SortedFootprints:
    """A local Parquet file of footprints.

    Attributes:
        path: The file.
        digest: Its SHA-256, in hexadecimal.
        extents: (files, 4) the longitude and latitude bounds that each input file covers.
    """

    path: Path
    digest: str
    extents: np.ndarray


@dataclass(frozen=True)
class FootprintIndex:
    """Sorted footprints that every worker can read.

    Attributes:
        table: The footprints.
        extents: See `SortedFootprints`.
    """

    table: TableFile
    extents: np.ndarray

    def classify_mounting(self, outlines: np.ndarray) -> tuple[np.ndarray, pa.Array]:
        """Determine which installations are on buildings.

        Args:
            outlines: (n,) installations in longitude and latitude.

        Returns:
            (n,) `rooftop`, `ground` or `unknown`, and (n,) building IDs, null unless `rooftop`.
        """
        bounds = shapely.bounds(outlines)
        buildings = self.table.read(compute_total_bounds(bounds))
        building_boxes = shapely.box(*get_row_bounds(buildings).T)
        candidate_indices, _ = shapely.STRtree(outlines).query(building_boxes)
        buildings = buildings.take(np.unique(candidate_indices))

        building_indices = assign_buildings(outlines, decode_geometries(buildings))
        is_rooftop = building_indices >= 0
        is_covered = np.any([intersects_box(bounds, extent) for extent in self.extents], axis=0)
        mounting = np.select([is_rooftop, is_covered], ["rooftop", "ground"], "unknown")
        return mounting, buildings["building_id"].take(pa.array(building_indices, mask=~is_rooftop))


def sort_footprints(
    locations: Sequence[Location], id_column: str | None, crs: str | None, path: Path
) -> SortedFootprints:
    """Convert vector files to one table, holding one file in memory at a time.

    Args:
        locations: One or more polygon files.
        id_column: The column of building IDs. By default a common name, or the row number.
        crs: The CRS of files whose own is missing, local or incomplete.
        path: The Parquet file to write. Each input's rows are in Hilbert order.

    Returns:
        The written file.

    Raises:
        InputError: A file is unreadable, is empty, or lacks `id_column`.
    """
    extents = []

    def iter_tables() -> Iterator[pa.Table]:
        for file_number, location in enumerate(locations, start=1):
            row_number_prefix = str(file_number) if len(locations) > 1 else ""
            table = _read_footprints(location, id_column, crs, row_number_prefix)
            bounds = get_row_bounds(table)
            extents.append(compute_total_bounds(bounds))
            yield table.take(np.argsort(compute_hilbert_keys(bounds), stable=True))

    write_table(path, BUILDINGS_SCHEMA, iter_tables())
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return SortedFootprints(path, digest, pad_lonlat_boxes(np.array(extents), _EXTENT_MARGIN_M))


def _read_footprints(
    location: Location, id_column: str | None, crs: str | None, row_number_prefix: str
) -> pa.Table:
    frame = read_polygons(location, crs)
    if frame.empty:
        raise InputError(Parameter("buildings", location), " contains no polygons. Check the file.")
    # A row without an ID is named "#<row number>", which is unique only within its file.
    building_ids = [
        row_number_prefix + name if name.startswith("#") else name
        for name in get_row_names(frame, id_column, location, _DEFAULT_ID_COLUMNS)
    ]
    columns = {"building_id": building_ids}
    return build_geo_table(BUILDINGS_SCHEMA, frame.geometry.to_numpy(), columns)
