"""Recording which imagery a year was scanned from, and reopening that imagery later."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import shapely

from solarscale.atlas.layout import AREAS_DIRECTORY
from solarscale.atlas.manifest import MAX_GSD_RATIO
from solarscale.atlas.records import YearSources
from solarscale.atlas.store import Atlas
from solarscale.core.config import validate_config
from solarscale.core.errors import InputError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import (
    Location,
    format_recorded_location,
    get_file_name,
    is_redacted,
    make_absolute,
    redact_url,
)
from solarscale.core.service_urls import detect_protocol
from solarscale.core.storage import split_location
from solarscale.geo.crs import LONLAT
from solarscale.geo.overlay import compute_fraction_inside
from solarscale.geo.staged_frames import is_staged_frame
from solarscale.geo.vectors import read_aoi
from solarscale.imagery.catalog import Catalog, ImageryRequirements, build_catalog
from solarscale.imagery.discovery.files import normalize_location
from solarscale.imagery.footprints import compute_footprints, compute_source_gsds
from solarscale.imagery.services.urls import SERVICE_URLS_VARIABLE, find_complete_url
from solarscale.imagery.source import ImageryOptions, Source
from solarscale.inference.options import ScanOptions

_GSD_QUANTILES = (0.5, 0.9)


def describe_sources(
    locations: Sequence[Location],
    catalog: Catalog,
    options: ScanOptions,
    aoi: shapely.Geometry | None = None,
) -> YearSources:
    """Build the record from which `reopen_imagery` reads the same imagery again.

    Args:
        locations: The `sources` argument of the scan.
        catalog: The catalog that was built from `locations`.
        options: The options of the scan.
        aoi: The AOI of the scan in longitude and latitude.

    Returns:
        A record with absolute, redacted locations and no gaps.
    """
    dates = [date for source in catalog.sources if (date := source.acquisition_date)]
    return YearSources(
        locations=list_recorded_locations(locations),
        aoi=format_recorded_location(make_absolute(options.aoi)) if options.aoi else None,
        files=len(catalog.sources),
        options=options.model_dump(mode="json", include=set(ImageryOptions.model_fields)),
        white_levels=dict(Counter(f"{source.white_level:g}" for source in catalog.sources)),
        band_layouts=dict(Counter(",".join(source.bands) for source in catalog.sources)),
        gaps=[],
        gsds=_compute_gsd_quantiles(catalog.sources, aoi),
        acquisition_years=sorted({date.year for date in dates}),
        first_acquired=min(dates, default=None) if len(dates) == len(catalog.sources) else None,
        digest=compute_sources_digest(catalog.sources),
    )


def point_to_aoi_copy(sources: YearSources, atlas: Atlas) -> YearSources:
    """Record an AOI that was a GeoDataFrame by its copy in `atlas`, which outlasts the cache."""
    if not sources.aoi or not is_staged_frame(sources.aoi):
        return sources
    location = atlas.root.get_location(_get_aoi_key(sources.aoi))
    return sources.model_copy(update={"aoi": format_recorded_location(location)})


def save_aoi_copy(aoi: str | None, atlas: Atlas) -> None:
    """Write the copy that `point_to_aoi_copy` refers to, if there is one and it is missing."""
    if aoi and is_staged_frame(aoi) and not atlas.root.exists(_get_aoi_key(aoi)):
        prefix, key = split_location(make_absolute(aoi))
        atlas.root.write(_get_aoi_key(aoi), prefix.read(key))


def _get_aoi_key(aoi: str) -> str:
    return f"{AREAS_DIRECTORY}/{get_file_name(aoi)}"


def list_recorded_locations(locations: Sequence[Location]) -> list[str]:
    """Return the `sources` argument of a scan as the manifest stores it."""
    return [format_recorded_location(normalize_location(location)) for location in locations]


def compute_sources_digest(sources: Sequence[Source]) -> str:
    """Return the `YearSources.digest` of `sources`, which does not depend on their order."""
    return compute_fingerprint(sorted(source.identity for source in sources))


def _compute_gsd_quantiles(sources: Sequence[Source], aoi: shapely.Geometry | None) -> list[float]:
    """Weight by area, except that outside `aoi` and that which a finer file also covers."""
    gsds = compute_source_gsds(sources)
    areas_m2 = np.array([source.width * source.height for source in sources], float) * gsds**2
    is_coarse = gsds > MAX_GSD_RATIO * gsds.min()
    if is_coarse.any():
        footprints = compute_footprints(sources, LONLAT)
        fractions = np.ones(len(sources))
        if aoi is not None:
            fractions = compute_fraction_inside(footprints, shapely.get_parts(aoi))
        hidden_fractions = compute_fraction_inside(footprints[is_coarse], footprints[~is_coarse])
        fractions[is_coarse] *= 1 - hidden_fractions
        if fractions.any():
            areas_m2 *= fractions
    quantiles = np.quantile(gsds, _GSD_QUANTILES, weights=areas_m2, method="inverted_cdf")
    return quantiles.round(3).tolist()


def get_recorded_locations(atlas: Atlas, year: int) -> list[str]:
    """Return the locations from which the imagery of a published year can be read again.

    Raises:
        InputError: A location was a URL whose secret is not recorded.
    """
    locations = list(map(find_complete_url, atlas.get_year(year).sources.locations))
    for location in locations:
        _validate_recorded_location(location, year)
    return locations


def _validate_recorded_location(location: str, year: int) -> None:
    if is_redacted(location) and detect_protocol(location):
        raise InputError(
            f"{year} was scanned with {redact_url(location)}, whose possible keys are not stored "
            f"in the atlas. Set the environment variable {SERVICE_URLS_VARIABLE} to the complete "
            "URL."
        )
    if is_redacted(location):
        raise InputError(
            f"{year} was scanned with {redact_url(location)}, whose secret parameters are not "
            "stored in the atlas. Specify the complete URL again."
        )


def get_recorded_options(atlas: Atlas, year: int) -> ImageryOptions:
    """Return the imagery options of a published year. Raises InputError if they are invalid."""
    sources = atlas.get_year(year).sources
    options = validate_config(ImageryOptions, sources.options, f"the sources of {year}")
    return options.inherit_white_level(sources.white_levels)


def reopen_imagery(
    atlas: Atlas,
    year: int,
    *,
    bands: tuple[str, ...] | None = None,
    locations: Sequence[Location] | None = None,
    for_display: bool = False,
) -> list[Source]:
    """Open the current state of the imagery that a published year was scanned from.

    Args:
        atlas: The atlas that contains `year`.
        year: A published year.
        bands: The bands that the sources must have. The default is those of the year's model.
        locations: Replaces the recorded locations, for imagery that has moved.
        for_display: Ignore the recorded AOI, and accept coarse imagery and gaps.

    Returns:
        Georeferenced sources, best first. Files with corrupt headers are omitted.

    Raises:
        InputError: The imagery or the AOI is missing or invalid.
        ReadError: A file cannot be read.
    """
    record = atlas.get_year(year)
    spec = atlas.load_model(record.model).spec
    options = get_recorded_options(atlas, year)
    aoi = None
    if for_display:
        options = options.model_copy(update={"allow_coarse": True, "accept_gaps": True})
    aoi_location = point_to_aoi_copy(record.sources, atlas).aoi  # The atlas may have moved.
    locations = locations or get_recorded_locations(atlas, year)
    # A service has no extent other than the AOI.
    has_service = any(map(detect_protocol, locations))
    if aoi_location and (has_service or not for_display):
        _validate_recorded_location(aoi_location, year)
        aoi = read_aoi(aoi_location, options.crs)
    requirements = ImageryRequirements(spec.gsd, bands or spec.bands)
    catalog = build_catalog(locations, options, requirements, aoi=aoi)
    catalog.validate()
    return catalog.sources
