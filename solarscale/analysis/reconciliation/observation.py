"""When each location and each region was last observed."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow.compute as pc
import shapely

from solarscale.atlas.schemas import decode_geometries, get_row_bounds
from solarscale.atlas.store import Atlas
from solarscale.geo.boxes import compute_box_centers, compute_total_bounds
from solarscale.geo.crs import compute_meters_per_degree
from solarscale.geo.overlay import find_overlaps, union_by_group

_BATCH_POINTS = 50_000
_MAX_DATE_DISTANCE_M = 500
"""Coverage has no dates, so a location takes that of an installation within this distance."""


class RegionCoverage(NamedTuple):
    """The (r,) fraction of each region that any year observed, and its last such year or 0."""

    fractions: np.ndarray
    last_years: np.ndarray


@dataclass(frozen=True)
class ObservationHistory:
    """The coverage and the imagery dates of an atlas.

    Attributes:
        atlas: The atlas.
        date_ranges: The first and the last day on which each year's imagery may have been taken.
    """

    atlas: Atlas
    date_ranges: dict[int, np.ndarray]

    @classmethod
    def from_atlas(cls, atlas: Atlas) -> Self:
        """Read the date range of each published year."""
        years = atlas.get_published_years()
        return cls(atlas, {year: _read_date_range(atlas, year) for year in years})

    def read_boxes(self) -> np.ndarray:
        """Return one CRS84 box around the coverage of each year that has any, shape (k, 4)."""
        boxes = []
        for year in self.date_ranges:
            group_bounds = self.atlas.get_scan_table("coverage", year).read_group_bounds()
            group_bounds = group_bounds[np.isfinite(group_bounds[:, 0])]
            if len(group_bounds):
                boxes.append(compute_total_bounds(group_bounds))
        return np.reshape(boxes, (-1, 4))

    def find_last_years(self, points: np.ndarray) -> np.ndarray:
        """Return the last year that observed each of (n, 2) points in spatial order, or 0."""
        last_years = np.zeros(len(points), np.int16)
        for year in sorted(self.date_ranges, reverse=True):
            coverage = self.atlas.get_scan_table("coverage", year)
            open_indices = np.flatnonzero(last_years == 0)
            for start in range(0, len(open_indices), _BATCH_POINTS):
                indices = open_indices[start : start + _BATCH_POINTS]
                bounds = compute_total_bounds(np.tile(points[indices], 2))
                polygons = decode_geometries(coverage.read(bounds))
                tree = shapely.STRtree(shapely.points(points[indices]))
                last_years[indices[tree.query(polygons, "intersects")[1]]] = year
        return last_years

    def measure_regions(self, polygons: np.ndarray) -> RegionCoverage:
        """Intersect (r,) CRS84 region polygons with the coverage of all years."""
        observed_areas = np.full(len(polygons), shapely.Polygon())
        last_years = np.zeros(len(polygons), np.int16)
        for year in sorted(self.date_ranges):
            coverage = decode_geometries(self.atlas.get_scan_table("coverage", year).read())
            overlaps = find_overlaps(coverage, polygons)
            _, region_indices, intersections, _ = overlaps
            last_years[region_indices] = year
            year_areas = union_by_group(intersections, region_indices, len(polygons))
            observed_areas = shapely.union(observed_areas, year_areas)
        return RegionCoverage(shapely.area(observed_areas) / shapely.area(polygons), last_years)

    def find_recent(
        self, last_days: np.ndarray, last_years: np.ndarray, points: np.ndarray
    ) -> np.ndarray:
        """Find the entries that may have been commissioned after their location's last imagery.

        Args:
            last_days: (n,) the last possible day of commissioning, or NaT.
            last_years: (n,) the last year that observed each entry, or 0.
            points: (n, 2) the positions, or NaN.

        Returns:
            An (n,) mask.
        """
        is_recent = np.zeros(len(points), bool)
        for year, (first_day, last_day) in self.date_ranges.items():
            is_later = (last_years == year) & (last_days > first_day)
            is_recent |= is_later
            indices = np.flatnonzero(is_later & (last_days <= last_day) & ~np.isnan(points[:, 0]))
            if len(indices):
                imagery_days = self._find_imagery_days(year, points[indices])
                is_recent[indices] = ~(last_days[indices] <= imagery_days)
        return is_recent

    def _find_imagery_days(self, year: int, points: np.ndarray) -> np.ndarray:
        """Return the `acquired` date of the installation nearest to each point, or NaT."""
        from scipy.spatial import KDTree  # A slow import, which most jobs do not need.

        scale = compute_meters_per_degree(np.median(points[:, 1]))
        centers = [np.empty((0, 2))]
        days = []
        table = self.atlas.get_scan_table("installations", year)
        for rows in table.iter_row_groups(columns=["acquired", "bbox"]):
            rows = rows.filter(pc.is_valid(rows["acquired"]))
            centers.append(compute_box_centers(get_row_bounds(rows)) * scale)
            days.append(rows["acquired"].to_numpy())
        tree = KDTree(np.vstack(centers), balanced_tree=False)
        _, indices = tree.query(points * scale, distance_upper_bound=_MAX_DATE_DISTANCE_M)
        return np.concatenate([*days, [np.datetime64("NaT", "D")]])[indices]


def _read_date_range(atlas: Atlas, year: int) -> np.ndarray:
    days = atlas.get_scan_table("installations", year).read(columns=["acquired"])["acquired"]
    if days.null_count < len(days):
        return np.array(list(pc.min_max(days).as_py().values()), "datetime64[D]")
    years = atlas.get_year(year).sources.acquisition_years or [year]
    return np.array([f"{min(years)}-01-01", f"{max(years)}-12-31"], "datetime64[D]")
