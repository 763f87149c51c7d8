"""The conversion from sites to their mounting, orientation, kWp per m² and specific yield."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from solarscale.analysis.capacity.conversion import estimate_ground_tilt, estimate_module_m2_per_kwp
from solarscale.analysis.capacity.footprints import FootprintIndex
from solarscale.analysis.capacity.rasters import RasterSet
from solarscale.analysis.capacity.rings import estimate_azimuths
from solarscale.analysis.capacity.specific_yield import sample_specific_yield
from solarscale.analysis.capacity.surface import measure_orientations
from solarscale.analysis.capacity.uncertainty import compute_conversion_error
from solarscale.atlas.capacity_settings import CapacitySettings
from solarscale.geo.boxes import compute_geometry_centers
from solarscale.postprocessing.attributes import Capacity, compute_module_area

SITE_CAPACITY_SCHEMA = pa.schema(
    [
        ("mounting", pa.string()),
        ("building_id", pa.string()),
        ("tilt_degrees", pa.float64()),
        ("azimuth_degrees", pa.float64()),
        ("orientation_source", pa.string()),
        ("kwp_per_m2", pa.float64()),
        ("kwp_error", pa.float64()),
        ("specific_yield", pa.float64()),
    ]
)
_MIN_GROUND_TILT_DEGREES = 10
"""A flatter plane under a ground-mounted plant is the terrain, or the mean of many rows."""


@dataclass(frozen=True)
class CapacityModel:
    """An atlas's capacity settings with the data that they refer to. It is pickled for Ray tasks.

    Attributes:
        settings: The settings.
        scan_capacities: The assumptions stored with each year's scan.
        footprints: The buildings, or None.
        dsm: The surface model, or None.
        yield_rasters: The map of specific yield, or None.
    """

    settings: CapacitySettings
    scan_capacities: Mapping[int, Capacity]
    footprints: FootprintIndex | None = None
    dsm: RasterSet | None = None
    yield_rasters: RasterSet | None = None

    def describe_sites(
        self,
        outlines: np.ndarray,
        scan_years: ArrayLike,
        commissioning_years: ArrayLike | None = None,
    ) -> pa.Table:
        """Derive the attributes of a batch of sites.

        Args:
            outlines: (n,) polygons in longitude and latitude, near each other.
            scan_years: (n,) years of the outlines, or one for all.
            commissioning_years: (n,) the middle of each commissioning window, or NaN if its start
                is unknown. None is NaN for all.

        Returns:
            n rows of SITE_CAPACITY_SCHEMA. A site's kWp is its area times `kwp_per_m2`.

        Raises:
            InputError: A raster is unreadable.
        """
        count = len(outlines)
        if not count:
            return SITE_CAPACITY_SCHEMA.empty_table()
        mounting = np.full(count, "unknown")
        building_ids = pa.nulls(count, pa.string())
        if self.footprints:
            mounting, building_ids = self.footprints.classify_mounting(outlines)
        is_ground = mounting == "ground"
        scan_years = np.broadcast_to(scan_years, count)

        tilts, is_tilt_explicit = self._get_assumption("tilt_degrees", scan_years)
        has_ground_tilt = is_ground & ~is_tilt_explicit
        latitudes = compute_geometry_centers(outlines[has_ground_tilt])[:, 1]
        tilts[has_ground_tilt] = estimate_ground_tilt(latitudes)
        measured_tilts, azimuths = self._measure_orientations(outlines, is_ground)
        is_measured = np.isfinite(measured_tilts)
        tilts[is_measured] = measured_tilts[is_measured]
        lacks_azimuth = np.isnan(azimuths)
        azimuths[lacks_azimuth] = estimate_azimuths(outlines[lacks_azimuth])

        m2_per_kwp, is_density_known = self._get_assumption("module_m2_per_kwp", scan_years)
        commissioning = np.broadcast_to(np.asarray(commissioning_years, float), count)
        is_dated = np.isfinite(commissioning) & ~is_density_known
        m2_per_kwp[is_dated] = estimate_module_m2_per_kwp(commissioning[is_dated])
        kwp_per_m2 = compute_module_area(1, tilts) / m2_per_kwp
        is_density_known |= is_dated
        if self.settings.ground_m2_per_kwp:
            kwp_per_m2[is_ground] = 1 / self.settings.ground_m2_per_kwp
            is_density_known |= is_ground

        columns = [
            mounting,
            building_ids,
            tilts,
            pa.array(azimuths, from_pandas=True),
            pa.array(["outline", "surface"]).take(is_measured.astype(np.int8)),
            kwp_per_m2,
            compute_conversion_error(is_measured, is_density_known),
            pa.array(self._get_specific_yields(outlines), from_pandas=True),
        ]
        return pa.table(columns, schema=SITE_CAPACITY_SCHEMA)

    def _get_assumption(self, name: str, scan_years: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the field `name` of `Capacity` for each site, and whether it is explicit."""
        years, year_indices = np.unique(scan_years, return_inverse=True)
        capacities = [self.scan_capacities[year] for year in years.tolist()]
        values = [getattr(self.settings.apply_overrides(scan), name) for scan in capacities]
        is_explicit = [self.settings.is_explicit(name, scan) for scan in capacities]
        return np.array(values, float)[year_indices], np.array(is_explicit)[year_indices]

    def _measure_orientations(
        self, outlines: np.ndarray, is_ground: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return tilts and azimuths from the surface model, or NaN."""
        if not self.dsm:
            return np.full(len(outlines), np.nan), np.full(len(outlines), np.nan)
        tilts, azimuths = measure_orientations(self.dsm, outlines)
        is_terrain = is_ground & (tilts < _MIN_GROUND_TILT_DEGREES)
        return np.where(is_terrain, np.nan, tilts), np.where(is_terrain, np.nan, azimuths)

    def _get_specific_yields(self, outlines: np.ndarray) -> np.ndarray:
        if self.yield_rasters:
            return sample_specific_yield(self.yield_rasters, outlines)
        return np.full(len(outlines), self.settings.specific_yield or np.nan)
