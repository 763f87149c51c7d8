"""Plausibility checks that a staged year must pass before it is published."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from pydantic import Field

from solarscale.atlas.manifest import YearRecord
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import decode_geometries, get_row_bounds
from solarscale.atlas.store import Atlas
from solarscale.core.config import Settings
from solarscale.geo.boxes import compute_box_centers, compute_total_bounds, pad_lonlat_boxes

_MIN_COUNT_FOR_DEFAULT_REMOVALS = 3
"""With fewer earlier installations, the removal of all of them is plausible."""


class Checks(Settings):
    """Limits for a new year, which remains staged if it fails one. A fraction of 0.5 is 50%."""

    min_coverage: float | None = Field(
        0.8,
        ge=0,
        le=1,
        description="The observed area as a fraction of the aoi or, without one, of the "
        "previous year's observed area. The default limit refers to the smaller of the two.",
    )
    min_observed_km2: float | None = Field(None, ge=0, description="The observed area.")
    max_growth: float | None = Field(
        None,
        ge=0,
        le=20,
        description="The relative increase in installations within previously observed areas.",
    )
    max_removals: float | None = Field(
        0.6,
        ge=0,
        le=1,
        description="The missing fraction of earlier installations whose area is observed again.",
    )


@dataclass
class Finding:
    """The result of one check.

    Attributes:
        check: A field name of `Checks`.
        limit: The configured limit.
        value: The measured value, or None if there is nothing to compare with.
        passed: Whether `value` is None, within `limit`, or no worse than the published year's.
    """

    check: str
    limit: float
    value: float | None
    passed: bool

    def __str__(self) -> str:
        return f"{self.check} is {self.limit:g}, and the scan has {self.value:.3g}"


class _Turnover(NamedTuple):
    """Counts of installations in the area that both the staged year and an earlier one observed."""

    previous_count: int
    current_count: int
    removed_count: int


def check_year(
    atlas: Atlas,
    year: int,
    record: YearRecord,
    checks: Checks,
    aoi_km2: float | None,
    search_radius_m: float,
) -> list[Finding]:
    """Compare a staged year with the limits and with the earlier published years.

    Args:
        atlas: The atlas that contains the staged tables.
        year: The year to check.
        record: The year's staged or published record.
        checks: The limits.
        aoi_km2: The area of the AOI, or None if the year has none.
        search_radius_m: An installation counts as removed if no new one is within this distance.

    Returns:
        A finding for each limit that is set.
    """
    published = atlas.manifest.years
    earlier_years = sorted((other for other in published if other < year), reverse=True)
    observed_km2 = _get_observed_km2(record)
    values = {"min_observed_km2": observed_km2}

    expected_km2 = aoi_km2
    if not aoi_km2 or "min_coverage" not in checks.model_fields_set:
        expected_km2 = None
        if earlier_years:
            previous_km2 = _get_observed_km2(published[earlier_years[0]])
            expected_km2 = min(previous_km2, aoi_km2 or previous_km2)
    if expected_km2:
        values["min_coverage"] = min(1, observed_km2 / expected_km2)

    if earlier_years and (checks.max_growth is not None or checks.max_removals is not None):
        previous_count, current_count, removed_count = _count_turnover(
            atlas, record.run, earlier_years, search_radius_m
        )
        if previous_count or current_count:
            values["max_growth"] = (current_count - previous_count) / max(previous_count, 1)
            is_explicit = "max_removals" in checks.model_fields_set
            if is_explicit or previous_count >= _MIN_COUNT_FOR_DEFAULT_REMOVALS:
                values["max_removals"] = removed_count / max(previous_count, 1)

    limits = checks.model_dump(exclude_none=True)
    return [_evaluate_check(name, limit, values.get(name)) for name, limit in limits.items()]


def waive_published_failures(findings: list[Finding], published_findings: list[Finding]) -> None:
    """Pass each of `findings` that is no worse than the same check of the published year.

    That value was accepted, and holding the new scan would keep a result that is no better.
    """
    for finding, published in zip(findings, published_findings, strict=True):
        if published.value is not None:
            finding.passed |= _evaluate_check(finding.check, published.value, finding.value).passed


def _get_observed_km2(record: YearRecord) -> float:
    return record.totals.observed_m2 / 1e6


def _evaluate_check(name: str, limit: float, value: float | None) -> Finding:
    if value is None:
        return Finding(name, limit, None, passed=True)
    value = round(value, 6)
    is_within_limit = value >= limit if name.startswith("min_") else value <= limit
    return Finding(name, limit, value, is_within_limit)


def _count_turnover(
    atlas: Atlas, run_name: str, earlier_years: Sequence[int], search_radius_m: float
) -> _Turnover:
    """Compare each location with its latest observation. `earlier_years` is newest first."""
    installations = atlas.get_staged_table(run_name, "installations")
    coverage = _index_coverage(atlas.get_staged_table(run_name, "coverage"))
    earlier_coverages: list[shapely.STRtree] = []
    previous_count = 0
    removed_count = 0
    for year in earlier_years:
        for boxes in _iter_boxes(atlas.get_scan_table("installations", year)):
            is_superseded = _is_observed(boxes, earlier_coverages)
            comparable_boxes = boxes[_is_observed(boxes, [coverage]) & ~is_superseded]
            if len(comparable_boxes):
                previous_count += len(comparable_boxes)
                removed_count += _count_unmatched(comparable_boxes, installations, search_radius_m)
        earlier_coverages.append(_index_coverage(atlas.get_scan_table("coverage", year)))
    current_count = sum(
        int(_is_observed(boxes, earlier_coverages).sum()) for boxes in _iter_boxes(installations)
    )
    return _Turnover(previous_count, current_count, removed_count)


def _count_unmatched(boxes: np.ndarray, installations: TableFile, search_radius_m: float) -> int:
    search_boxes = pad_lonlat_boxes(boxes, search_radius_m)
    nearby_rows = installations.read(compute_total_bounds(search_boxes), ["bbox"])
    tree = shapely.STRtree(shapely.box(*get_row_bounds(nearby_rows).T))
    matched_indices = np.unique(tree.query(shapely.box(*search_boxes.T))[0])
    return len(boxes) - len(matched_indices)


def _iter_boxes(table: TableFile) -> Iterator[np.ndarray]:
    return map(get_row_bounds, table.iter_row_groups(columns=["bbox"]))


def _index_coverage(table: TableFile) -> shapely.STRtree:
    tree = shapely.STRtree(decode_geometries(table.read(columns=["geometry"])))
    shapely.prepare(tree.geometries)
    return tree


def _is_observed(boxes: np.ndarray, coverages: Sequence[shapely.STRtree]) -> np.ndarray:
    """Return a mask of the (n, 4) `boxes` whose center is in any of `coverages`."""
    centers = compute_box_centers(boxes)
    points = shapely.points(centers)
    is_observed = np.zeros(len(boxes), bool)
    for coverage in coverages:
        point_indices, polygon_indices = coverage.query(points)
        polygons = coverage.geometries[polygon_indices]
        is_inside = shapely.intersects_xy(polygons, centers[point_indices])
        is_observed[point_indices[is_inside]] = True
    return is_observed
