"""The area to acquire imagery for: an area of interest, regions, or their intersection."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pyarrow as pa
import shapely

from solarscale.analysis.cost.acquisition import AcquisitionOption
from solarscale.analysis.cost.prices import Platform
from solarscale.atlas.parquet import write_table
from solarscale.atlas.schemas import build_geo_schema, build_geo_table
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location
from solarscale.geo.crs import LONLAT, reproject_geometry
from solarscale.geo.overlay import find_overlaps
from solarscale.geo.regions import ALL_REGIONS, read_regions
from solarscale.geo.vectors import read_polygons

_EQUAL_AREA_CRS = "EPSG:6933"
_MAX_SEGMENT_DEGREES = 0.05
_RANGE_POSITIONS = {"usd": 0.5, "usd_low": 0, "usd_high": 1}
_NUMERIC_COLUMNS = (
    "gsd_m",
    *_RANGE_POSITIONS,
    *(f"{platform}_usd" for platform in get_args(Platform)),
)
_REGION_COST_SCHEMA = build_geo_schema(
    ("region", pa.string()),
    ("area_km2", pa.float64()),
    ("option", pa.string()),
    *((name, pa.float64()) for name in _NUMERIC_COLUMNS),
)


@dataclass(frozen=True)
class StudyArea:
    """Named regions that do not overlap.

    Attributes:
        names: One name per region.
        polygons: (region,) geometries in longitude and latitude.
        areas_km2: (region,) positive areas.
    """

    names: list[str]
    polygons: np.ndarray
    areas_km2: np.ndarray

    @property
    def total_km2(self) -> float:
        """The area of all regions."""
        return float(self.areas_km2.sum())

    def compute_region_costs(self, options: Sequence[AcquisitionOption]) -> list[dict[str, Any]]:
        """Price each region as a separate order.

        Args:
            options: The options to choose from. It may be empty.

        Returns:
            One row per region, with its cheapest option and the lowest cost on each platform.
            Values for which there is no option are None.
        """
        columns: dict[str, Any] = {"region": self.names, "area_km2": self.areas_km2.tolist()}
        for name in ("option", *_NUMERIC_COLUMNS):
            columns[name] = [None] * len(self.names)
        if options:
            columns |= self._compute_cost_columns(options)
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _compute_cost_columns(self, options: Sequence[AcquisitionOption]) -> dict[str, list[Any]]:
        costs = {  # Each is (option, region).
            name: np.round([option.compute_usd(self.areas_km2, position) for option in options], 2)
            for name, position in _RANGE_POSITIONS.items()
        }
        cheapest_indices = costs["usd"].argmin(axis=0)
        columns: dict[str, list[Any]] = {
            "option": [options[index].name for index in cheapest_indices],
            "gsd_m": [options[index].gsd_m for index in cheapest_indices],
        }
        for name, usd in costs.items():
            columns[name] = usd[cheapest_indices, np.arange(len(self.names))].tolist()
        for platform in {option.platform for option in options}:
            is_on_platform = [option.platform == platform for option in options]
            columns[f"{platform}_usd"] = costs["usd"][is_on_platform].min(axis=0).tolist()
        return columns

    def encode_geoparquet(self, rows: list[dict[str, Any]]) -> bytes:
        """Encode the rows of `compute_region_costs`, with the polygons, as a GeoParquet file."""
        columns = {name: [row[name] for row in rows] for name in rows[0]}
        table = build_geo_table(_REGION_COST_SCHEMA, self.polygons, columns)
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "regions")
            write_table(path, _REGION_COST_SCHEMA, [table])
            return path.read_bytes()


def read_study_area(
    aoi: Location | None,
    regions: Location | None = None,
    region_name: str | None = None,
    crs: str | None = None,
) -> StudyArea:
    """Read polygons and measure them in an equal-area projection.

    Args:
        aoi: A polygon file. Its union is the only region, or clips `regions`.
        regions: A polygon file with one region per row.
        region_name: The column of `regions` that names them.
        crs: Replaces a missing, local or incomplete CRS of either file.

    Returns:
        The regions that have an area.

    Raises:
        InputError: A file is unreadable or has no polygons, or the two do not intersect.
    """
    aoi_polygons = _read_aoi_union(aoi, crs) if aoi else np.empty(0, object)
    names = [ALL_REGIONS]
    polygons = aoi_polygons
    if regions:
        all_regions = read_regions(regions, region_name, crs=crs)
        names = all_regions.names
        polygons = all_regions.polygons
    if regions and aoi:
        overlaps = find_overlaps(polygons, aoi_polygons)
        if not len(overlaps.shape_index):
            raise InputError(
                "No region of ",
                Parameter("regions", regions),
                " intersects ",
                Parameter("aoi", aoi),
                ". Check both files.",
            )
        order = np.argsort(overlaps.shape_index)
        names = [names[index] for index in overlaps.shape_index[order]]
        polygons = overlaps.intersection[order]
    areas_km2 = compute_areas_km2(polygons)
    indices = np.flatnonzero(areas_km2)
    return StudyArea([names[index] for index in indices], polygons[indices], areas_km2[indices])


def compute_areas_km2(polygons: np.ndarray) -> np.ndarray:
    """Measure polygons of any size, given in longitude and latitude."""
    projected_polygons = reproject_geometry(
        polygons, LONLAT, _EQUAL_AREA_CRS, max_segment_length=_MAX_SEGMENT_DEGREES
    )
    return shapely.area(projected_polygons) / 1e6


def _read_aoi_union(aoi: Location, crs: str | None) -> np.ndarray:
    union = shapely.union_all(read_polygons(aoi, crs).geometry.to_numpy())
    if union.is_empty:
        raise InputError(Parameter("aoi", aoi), " contains no polygons. Add the area to the file.")
    return np.array([union])
