"""The `inspect` command: describe imagery from its headers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Unpack

import numpy as np
import shapely

from solarscale.core.config import load_settings
from solarscale.core.config_files import ConfigInput
from solarscale.core.errors import Message
from solarscale.core.locations import Location
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.geo.crs import LONLAT, reproject_geometry
from solarscale.geo.overlay import find_overlaps
from solarscale.geo.vectors import read_aoi
from solarscale.imagery.catalog import (
    Catalog,
    ImageryRequirements,
    Problem,
    build_catalog,
    extend_zones,
)
from solarscale.imagery.footprints import compute_footprints, compute_source_gsds
from solarscale.imagery.source import Source
from solarscale.inference.options import ScanKeywords, ScanOptions, list_locations
from solarscale.inference.resolution import check_segment_gsd, select_imagery_gsd
from solarscale.models.artifact import load_model

_EQUAL_AREA_CRS = "EPSG:6933"
_MAX_AOI_SEGMENT_DEGREES = 0.002
_SLIVER_TOLERANCE_M = 0.1
"""Gaps whose ratio of area to perimeter is at most this are ignored."""
_MAX_LISTED_GAPS = 100


@dataclass
class Gap:
    """An area without imagery, and a point inside it."""

    area_km2: float
    longitude: float
    latitude: float


@dataclass
class InspectResult:
    """The result of `inspect`. Areas are measured on footprints, so they include collars.

    Attributes:
        files: The number of files, including those with problems.
        problems: What would prevent a complete scan, sorted by path.
        pixels: The total pixels of all files, at their native resolution.
        grid_pixels: The size of the scan: pixels of `grid_gsd`, without overlaps.
        grid_gsd: The pixel size in meters of a scan into a new atlas, or None without usable files.
        area_km2: The area that has imagery, within the AOI if there is one.
        overlap_km2: The area of all footprints minus `area_km2`.
        gap_km2: The area without imagery inside the AOI or, without an AOI, enclosed by imagery.
        gaps: The largest gaps, in descending order of area.
        bounds: The west, south, east and north bounds in degrees.
        crs: The number of files per CRS.
        zones: The zones that a new atlas would have.
        resolutions_m: The number of files per ground sample distance.
        bands: The number of files per band list.
        white_levels: The number of files per white level.
        years: The number of files per acquisition year.
        first_date: The earliest acquisition date.
        last_date: The latest acquisition date.
        skipped: The files that a scan omits, such as exports and vector GeoPackages, and why.
    """

    files: int
    problems: list[Problem]
    pixels: int = 0
    grid_pixels: int = 0
    grid_gsd: float | None = None
    area_km2: float = 0
    overlap_km2: float = 0
    gap_km2: float = 0
    gaps: list[Gap] = field(default_factory=list)
    bounds: list[float] | None = None
    crs: dict[str, int] = field(default_factory=dict)
    zones: list[str] = field(default_factory=list)
    resolutions_m: dict[str, int] = field(default_factory=dict)
    bands: dict[str, int] = field(default_factory=dict)
    white_levels: dict[str, int] = field(default_factory=dict)
    years: dict[str, int] = field(default_factory=dict)
    first_date: str | None = None
    last_date: str | None = None
    skipped: list[Problem] = field(default_factory=list)


def inspect(
    sources: Location | Sequence[Location],
    *,
    model: Location | None = None,
    config: ConfigInput | None = None,
    progress: ProgressCallback = ignore_progress,
    **options: Unpack[ScanKeywords],
) -> InspectResult:
    """Describe imagery, and list the files that a model could not scan.

    Args:
        sources: Rasters, directories, globs, Zarr stores or STAC catalogs, as paths or URLs.
        model: The model whose bands and resolution are required. The default is the starter model.
        config: A YAML file with the fields of `ScanOptions`, or the name of a packaged config.
        progress: Receives progress events.
        **options: Fields of `ScanOptions`, which override those in `config`.

    Returns:
        File counts, areas and problems.

    Raises:
        InputError: An argument is invalid, or no imagery was found.
    """
    scan_options = load_settings(ScanOptions, config, options, command="inspect")
    spec = load_model(model).spec
    check_segment_gsd(scan_options.segment_gsd, spec)
    aoi = read_aoi(scan_options.aoi, scan_options.crs) if scan_options.aoi else None
    requirements = ImageryRequirements(spec.gsd, spec.bands)
    catalog = build_catalog(
        list_locations(sources), scan_options, requirements, aoi=aoi, progress=progress
    )
    if not catalog.sources and not catalog.problems:
        catalog.validate()  # Raises the error for an empty catalog.
    problems = _list_problems(catalog)
    paths = {str(source) for source in catalog.sources} | {problem.path for problem in problems}
    result = InspectResult(files=len(paths), problems=problems, skipped=catalog.skipped)
    if catalog.sources:
        _add_file_counts(result, catalog.sources)
        _add_areas(result, catalog.sources, aoi)
        area = None if aoi is None else shapely.get_parts(aoi)
        gsd = scan_options.segment_gsd or select_imagery_gsd(catalog.sources, spec, area)
        result.grid_gsd = gsd
        result.grid_pixels = round(result.area_km2 * 1e6 / gsd**2)
    return result


def _list_problems(catalog: Catalog) -> list[Problem]:
    problems = list(catalog.problems)
    for source in catalog.sources:
        if source.is_truncated:
            message = Message(f"{source} is truncated. Copy or download it again.")
            problems.append(Problem(str(source), message, damaged=True))
    if catalog.mixed_years:
        problems.append(catalog.mixed_years)
    return sorted(problems, key=lambda problem: problem.path)


def _count_values(values: Iterable[object]) -> dict[str, int]:
    return dict(Counter(map(str, values)).most_common())


def _add_file_counts(result: InspectResult, sources: Sequence[Source]) -> None:
    result.pixels = sum(source.width * source.height for source in sources)
    result.crs = _count_values(source.crs for source in sources)
    result.zones = sorted(extend_zones(sources, {}))
    result.resolutions_m = _count_values(f"{gsd:.2g}" for gsd in compute_source_gsds(sources))
    result.bands = _count_values(",".join(source.bands) for source in sources)
    result.white_levels = _count_values(f"{source.white_level:g}" for source in sources)
    dates = [source.acquisition_date for source in sources]
    result.years = _count_values(date.year if date else "unknown" for date in dates)
    if known_dates := [date for date in dates if date]:
        result.first_date = str(min(known_dates))
        result.last_date = str(max(known_dates))


def _add_areas(
    result: InspectResult, sources: Sequence[Source], aoi: shapely.Geometry | None
) -> None:
    coverage = _union_footprints(sources)
    footprints = compute_footprints(sources, _EQUAL_AREA_CRS)
    result.bounds = list(reproject_geometry(coverage.envelope, _EQUAL_AREA_CRS, LONLAT).bounds)
    if aoi is None:
        exteriors = shapely.get_exterior_ring(shapely.get_parts(coverage))
        expected_coverage = shapely.union_all(shapely.polygons(exteriors))
    else:
        projected_aoi = reproject_geometry(
            aoi, LONLAT, _EQUAL_AREA_CRS, max_segment_length=_MAX_AOI_SEGMENT_DEGREES
        )
        expected_coverage = shapely.make_valid(projected_aoi)
        footprints = find_overlaps(footprints, np.array([expected_coverage])).intersection
    holes = shapely.get_parts(expected_coverage.difference(coverage))
    area_m2 = max(0, expected_coverage.area - float(shapely.area(holes).sum()))
    result.area_km2 = _to_km2(area_m2)
    result.overlap_km2 = max(0, _to_km2(float(shapely.area(footprints).sum()) - area_m2))

    is_wide = shapely.area(holes) > _SLIVER_TOLERANCE_M * shapely.length(holes)
    gaps = sorted(holes[is_wide], key=shapely.area)
    result.gap_km2 = _to_km2(sum(gap.area for gap in gaps))
    result.gaps = [_describe_gap(gap) for gap in reversed(gaps[-_MAX_LISTED_GAPS:])]


def _union_footprints(sources: Sequence[Source]) -> shapely.Geometry:
    """Footprints are merged in their native CRS first, where neighbors share edges exactly."""
    sources_by_crs = defaultdict(list)
    for source in sources:
        sources_by_crs[str(source.crs)].append(source)
    unions = []
    for crs, crs_sources in sources_by_crs.items():
        footprints = compute_footprints(crs_sources, crs)
        segment_length = np.sqrt(shapely.area(footprints).min()) / 4
        union = shapely.union_all(footprints)
        unions.append(
            reproject_geometry(union, crs, _EQUAL_AREA_CRS, max_segment_length=segment_length)
        )
    return shapely.union_all(shapely.make_valid(unions))


def _describe_gap(polygon: shapely.Geometry) -> Gap:
    point = reproject_geometry(polygon.representative_point(), _EQUAL_AREA_CRS, LONLAT)
    return Gap(_to_km2(polygon.area), round(point.x, 6), round(point.y, 6))


def _to_km2(area_m2: float) -> float:
    return round(area_m2 / 1e6, 6)
