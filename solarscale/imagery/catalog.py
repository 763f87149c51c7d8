"""The catalog of a command's imagery: sources that are listed, described, checked and ranked."""

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely

from solarscale.core.errors import InputError, Message, Parameter
from solarscale.core.locations import Location, redact_url
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.core.service_urls import detect_protocol
from solarscale.geo.crs import LONLAT
from solarscale.geo.zones import RasterExtent, Zone, assign_zones
from solarscale.imagery.dates import parse_date_range
from solarscale.imagery.discovery.duplicates import find_extracted_members, find_unordered_overlap
from solarscale.imagery.discovery.files import RasterFile
from solarscale.imagery.discovery.listing import list_rasters
from solarscale.imagery.discovery.outputs import NotImageryError
from solarscale.imagery.discovery.previews import find_previews
from solarscale.imagery.discovery.year_selection import (
    YearConflict,
    find_ambiguous_date,
    select_year,
)
from solarscale.imagery.footprints import compute_source_bounds, compute_source_gsds
from solarscale.imagery.headers import read_headers
from solarscale.imagery.services.sources import describe_services
from solarscale.imagery.source import CorruptFileError, ImageryOptions, Source
from solarscale.imagery.validation import (
    MAX_GSD_RATIO,
    find_coarse_sources,
    find_missing_bands,
    select_georeferenced,
)
from solarscale.imagery.white_levels import resolve_white_levels

_AOI_MARGIN_DEGREES = 0.005
"""Wider than any halo: sources this close to the area of interest may provide its context."""
_MAX_EFFICIENT_STRIP_PX = 25_000
"""The width of three blocks, each of which decodes such a strip entirely."""
_MAX_ROOFTOP_GSD_RATIO = 2.1
_GSD_RANK_STEP = 0.05
"""Resolutions within about 5% tie, so that map scale does not reorder one survey's tiles."""

_log = logging.getLogger(__name__)


class ImageryRequirements(NamedTuple):
    """What a model needs of its input: its ground sample distance in meters, and its bands."""

    gsd: float
    bands: tuple[str, ...]


@dataclass(frozen=True)
class Problem:
    """A reason why a file cannot be scanned.

    Attributes:
        path: The file's redacted location.
        message: Names the file, the cause and the fix.
        damaged: Whether the file is corrupt. A scan continues without a corrupt file, but does
            not start until all other problems are fixed.
    """

    path: str
    message: str
    damaged: bool = False


@dataclass
class Catalog:
    """The result of `build_catalog`.

    Attributes:
        sources: The usable sources. `problems` may name some of them.
        problems: The problems of individual files.
        mixed_years: Why the sources cannot be scanned as one year, or None if they can: they
            contain several years, or two flights of one area whose order would be a guess.
        skipped: The files that hold no imagery, are dated after the year or are redundant.
        unused_exclusions: The patterns in the `exclude` option that match nothing.
        files: The listing that the sources were described from.
    """

    sources: list[Source]
    problems: list[Problem]
    mixed_years: Problem | None = None
    skipped: list[Problem] = field(default_factory=list)
    unused_exclusions: Collection[str] = ()
    files: Sequence[RasterFile] = field(default=(), compare=False, repr=False)

    @property
    def corrupt_file_messages(self) -> list[str]:
        """The message of each file whose header cannot be read."""
        return [problem.message for problem in self.problems if problem.damaged]

    def validate(self, *, allow_corrupt: bool = True) -> None:
        """Check that the catalog is usable. `mixed_years` is left to the caller.

        Args:
            allow_corrupt: Whether to tolerate corrupt files, provided that any source remains.

        Raises:
            InputError: A file has a problem, or there are no sources.
        """
        _raise_first_problem(
            [problem for problem in self.problems if not problem.damaged or not self.sources]
        )
        if not self.sources and self.mixed_years:
            raise InputError(self.mixed_years.message)
        if not self.sources and self.skipped:
            raise InputError("No imagery is left to scan. ", self.skipped[-1].message)
        if not self.sources:
            raise InputError(
                "No imagery is left to scan. Check the sources, ",
                Parameter("aoi"),
                ", ",
                Parameter("dates"),
                " and ",
                Parameter("exclude"),
                ".",
            )
        if not allow_corrupt:
            _raise_first_problem(self.problems)

    def check_exclusions(self, patterns: Iterable[str]) -> None:
        """Raise InputError if one of `patterns`, from the `exclude` option, matches nothing."""
        for pattern in patterns:
            if pattern in self.unused_exclusions:
                raise InputError(_describe_unused_exclusion(pattern), " Correct or remove it.")


def build_catalog(
    locations: Iterable[Location],
    options: ImageryOptions,
    requirements: ImageryRequirements | None = None,
    *,
    aoi: shapely.Geometry | None = None,
    path_filter: Callable[[str], bool] | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Catalog:
    """List imagery and describe it from its headers. Every command finds its sources here.

    Args:
        locations: Files, directories, globs, URLs, Zarr stores, STAC catalogs and services.
        options: The imagery options.
        requirements: What the model needs. If set, the catalog has only georeferenced sources,
            which are checked, ranked and limited to one survey as by `rank_sources`. If None, it
            has every readable source in order of path, with or without georeferencing.
        aoi: A geometry in CRS84. STAC items that are not near it are omitted, and with
            `requirements` so are all other sources. A service requires both.
        path_filter: Returns whether to include a file, given its unredacted path.
        progress: Receives events while headers are read.

    Returns:
        The sources and the problems of individual files. Call `validate` before reading pixels.

    Raises:
        SourceNotFoundError: A location does not exist or contains no imagery.
        InputError: A location cannot be listed, or an option does not fit the imagery.
    """
    search_area = None if aoi is None else _add_margin(aoi)
    all_locations = list(locations)
    service_urls = list(dict.fromkeys(map(str, filter(detect_protocol, all_locations))))
    services = describe_services(service_urls, options, aoi, requirements and requirements.gsd)
    file_locations = [location for location in all_locations if location not in service_urls]
    rasters, unused_exclusions = list_rasters(file_locations, options, search_area)
    for pattern in sorted(unused_exclusions):
        _log.warning("warning: %s", _describe_unused_exclusion(pattern))
    if path_filter:
        rasters = [raster for raster in rasters if path_filter(raster.path)]
    catalog = _describe_rasters(rasters, options, progress)
    catalog.sources += services
    catalog.unused_exclusions = unused_exclusions
    if options.date_pattern and (requirements or options.dates):
        _set_conflict(catalog, find_ambiguous_date(catalog.sources, options.date_pattern))
    catalog.sources = _filter_by_date(catalog, options)
    if requirements:
        _select_sources(catalog, requirements, options, search_area)
        _warn_about_wide_strips(catalog.sources)
    elif catalog.mixed_years:
        catalog.problems.append(catalog.mixed_years)
    return catalog


def load_sources(
    locations: Iterable[Location],
    options: ImageryOptions,
    requirements: ImageryRequirements | None = None,
    *,
    path_filter: Callable[[str], bool] | None = None,
) -> list[Source]:
    """Return the validated sources of `build_catalog`, which documents the arguments.

    Raises:
        InputError: There are no sources, they are not one survey, or a file has a problem.
            Corrupt files are omitted instead if `options.accept_gaps` is set.
    """
    catalog = build_catalog(locations, options, requirements, path_filter=path_filter)
    catalog.validate(allow_corrupt=options.accept_gaps)
    if catalog.mixed_years:
        raise InputError(catalog.mixed_years.message)
    return catalog.sources


def rank_sources(
    sources: Sequence[Source], requirements: ImageryRequirements, options: ImageryOptions
) -> list[Source]:
    """Check sources against a model's requirements, and sort them by priority in a mosaic.

    Args:
        sources: Any sources.
        requirements: What the model needs.
        options: Provides `allow_coarse`, `dates` and `latest_year`.

    Returns:
        The sources: newest first, then finest, then by precedence and path. Undated sources
        follow dated ones. Other years' surveys that `options.latest_year` covers are omitted. So
        is imagery dated after that year, unless `options.dates` is set: then it comes last.

    Raises:
        InputError: The model cannot scan one of the sources, or they are not one survey.
    """
    catalog = Catalog(list(sources), [])
    _select_sources(catalog, requirements, options, search_area=None)
    _raise_first_problem(catalog.problems)
    if catalog.mixed_years:
        raise InputError(catalog.mixed_years.message)
    return catalog.sources


def extend_zones(sources: Sequence[Source], zones: dict[str, Zone]) -> dict[str, Zone]:
    """Return `zones`, enlarged or supplemented so that they cover the ranked `sources`."""
    all_bounds = compute_source_bounds(sources, LONLAT).tolist()
    extents = (
        RasterExtent(source.crs, source.transform, bounds)
        for source, bounds in zip(sources, all_bounds, strict=True)
        if source.crs and source.transform
    )
    return assign_zones(zones, extents)


def _add_margin(aoi: shapely.Geometry) -> shapely.Geometry:
    return shapely.buffer(aoi.simplify(_AOI_MARGIN_DEGREES / 4), _AOI_MARGIN_DEGREES, quad_segs=2)


def _describe_unused_exclusion(pattern: str) -> Message:
    return Message(Parameter("exclude", pattern), " matches no file or directory.")


def _describe_rasters(
    rasters: Sequence[RasterFile], options: ImageryOptions, progress: ProgressCallback
) -> Catalog:
    catalog = Catalog([], [], files=rasters)
    for raster, result in zip(rasters, read_headers(rasters, options, progress), strict=True):
        if isinstance(result, Source):
            catalog.sources.append(result)
            continue
        is_corrupt = isinstance(result, CorruptFileError)
        problem = Problem(redact_url(raster.path), result.message, damaged=is_corrupt)
        problems = catalog.skipped if isinstance(result, NotImageryError) else catalog.problems
        problems.append(problem)
    return catalog


def _set_conflict(catalog: Catalog, conflict: YearConflict | None) -> None:
    if conflict and not catalog.mixed_years:
        catalog.mixed_years = Problem(str(conflict.source), conflict.message)


def _filter_by_date(catalog: Catalog, options: ImageryOptions) -> list[Source]:
    """Return the sources that are undated, or dated within `options.dates`."""
    sources = catalog.sources
    if options.date_pattern and sources and not any(source.acquisition_date for source in sources):
        raise InputError(
            Parameter("date_pattern", options.date_pattern),
            f" matches no file name, such as {sources[0]}. Correct the pattern.",
        )
    if not options.dates:
        return sources
    first_day, last_day = parse_date_range(options.dates)
    # A STAC item was selected by its whole time range, of which its date is only one day.
    stac_dates = {file.path: file.hints.acquisition_date for file in catalog.files}
    return [
        source
        for source in sources
        if not source.acquisition_date
        or source.acquisition_date == stac_dates.get(source.path)
        or first_day <= source.acquisition_date <= last_day
    ]


def _select_sources(
    catalog: Catalog,
    requirements: ImageryRequirements,
    options: ImageryOptions,
    search_area: shapely.Geometry | None,
) -> None:
    """Check and rank the sources of `catalog`, and reduce them to one survey or set a conflict."""
    _skip_sources(catalog, find_previews(catalog.sources), "is a preview, not imagery")
    sources, problems = _check_and_rank(catalog.sources, requirements, options, search_area)
    catalog.problems += problems
    catalog.sources, conflict, superseded_paths = select_year(sources, options)
    _set_conflict(catalog, conflict)
    if catalog.mixed_years:
        return
    if options.latest_year and not options.dates:
        _omit_later_sources(catalog, options.latest_year)
    if problems:
        return  # Pixels cannot be compared until these are fixed.
    members = find_extracted_members(catalog.sources, requirements.bands)
    _skip_sources(catalog, members, "is read from its extracted copy")
    mosaics = {file.path: file.hints.mosaic for file in catalog.files if file.hints.mosaic}
    conflict = find_unordered_overlap(
        catalog.sources, options, requirements.bands, mosaics, superseded_paths
    )
    _set_conflict(catalog, conflict)


def _skip_sources(catalog: Catalog, sources: Sequence[Source], reason: str) -> None:
    """Move `sources` to `skipped`. In each message, `reason` follows the source's name."""
    catalog.skipped += [Problem(str(source), f"{source} {reason}.") for source in sources]
    skipped_paths = {source.path for source in sources}
    catalog.sources = [source for source in catalog.sources if source.path not in skipped_paths]


def _omit_later_sources(catalog: Catalog, year: int) -> None:
    """Move the sources dated after `year` to `skipped`: their panels may not have existed yet."""
    days = [source.acquisition_date for source in catalog.sources]
    years = {day.year for day in days if day}
    if max(years, default=year) <= year:
        return
    period = Parameter("dates", f"{min(*years, year)}/{max(years)}")
    remaining_sources = []
    for source, day in zip(catalog.sources, days, strict=True):
        if day and day.year > year:
            text = f"{source} is dated {day}, after {year}. Correct the year, or include it with "
            catalog.skipped.append(Problem(str(source), Message(text, period, ".")))
        else:
            remaining_sources.append(source)
    if remaining_sources:
        omitted_count = len(catalog.sources) - len(remaining_sources)
        text = f"Imagery dated after {year} is omitted (files: {omitted_count:,}). To read it, set "
        _log.warning("%s", Message(text, period, "."))
    catalog.sources = remaining_sources


def _check_and_rank(
    sources: Sequence[Source],
    requirements: ImageryRequirements,
    options: ImageryOptions,
    search_area: shapely.Geometry | None,
) -> tuple[list[Source], list[Problem]]:
    sources, violations = select_georeferenced(sources, search_area)
    gsds = compute_source_gsds(sources)
    violations += find_missing_bands(sources, requirements.bands)
    if not options.allow_coarse:
        violations += find_coarse_sources(sources, gsds, requirements.gsd)
        _warn_about_coarse_sources(sources, gsds / requirements.gsd)
    sources, level_violations = resolve_white_levels(sources, options)
    violations += level_violations
    gsd_ranks = np.round(np.log(gsds / requirements.gsd) / _GSD_RANK_STEP).tolist()

    def get_sort_key(index: int) -> tuple[int, float, int, str]:
        source = sources[index]
        date_rank = _get_date_rank(source, options.latest_year)
        return date_rank, gsd_ranks[index], -source.precedence, source.path

    order = sorted(range(len(sources)), key=get_sort_key)
    problems = [Problem(str(source), message) for source, message in violations]
    return [sources[index] for index in order], problems


def _get_date_rank(source: Source, latest_year: int | None) -> int:
    if not source.acquisition_date:
        return 0
    ordinal = source.acquisition_date.toordinal()
    if latest_year and source.acquisition_date.year > latest_year:
        return ordinal
    return -ordinal


def _raise_first_problem(problems: Sequence[Problem]) -> None:
    if not problems:
        return
    other_file_count = len({problem.path for problem in problems}) - 1
    suffix = ""
    if other_file_count:
        suffix = f" {other_file_count:,} more files have problems: see solarscale inspect."
    raise InputError(problems[0].message, suffix)


def _warn_about_coarse_sources(sources: Sequence[Source], gsd_ratios: np.ndarray) -> None:
    """Such imagery is valid for solar farms. `find_coarse_sources` rejects coarser imagery."""
    if len(sources) and _MAX_ROOFTOP_GSD_RATIO < gsd_ratios.max() <= MAX_GSD_RATIO * 1.01:
        _log.warning(
            "warning: %s is %.1f times coarser than the model, which suits solar farms but not "
            "rooftop panels.",
            sources[int(gsd_ratios.argmax())],
            gsd_ratios.max(),
        )


def _warn_about_wide_strips(sources: Sequence[Source]) -> None:
    wide_sources = (source for source in sources if source.tile_shape[1] > _MAX_EFFICIENT_STRIP_PX)
    if wide_source := next(wide_sources, None):
        _log.warning(
            "warning: %s is stored in strips %d px wide, which a scan decodes many times. A tiled "
            "copy is faster: gdal_translate -of COG.",
            wide_source,
            wide_source.tile_shape[1],
        )
