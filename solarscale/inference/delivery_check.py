"""Detecting a scan that would replace a published year with another survey, as a typo does.

Adding, correcting or removing files of the published delivery is not a replacement.
"""

import math
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

from solarscale.atlas.manifest import YearRecord
from solarscale.atlas.records import YearSources, YearTotals
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, Message, Parameter, SourceNotFoundError
from solarscale.core.locations import redact_url
from solarscale.core.service_urls import detect_protocol
from solarscale.imagery.discovery.listing import find_rasters
from solarscale.imagery.source import Source

_YEAR_IN_PATH = re.compile(r"(?<!\d)(19[3-9]\d|20[0-4]\d)(?:[01]\d(?:[0-3]\d)?)?(?!\d)")


def has_shared_location(sources: YearSources, locations: Iterable[str]) -> bool:
    """Return whether a scan was given one of the absolute `locations`."""
    return not set(_normalize_locations(locations)).isdisjoint(
        _normalize_locations(sources.locations)
    )


def describe_other_survey(
    atlas: Atlas, year: int, provenance: YearSources, sources: Sequence[Source]
) -> Message | None:
    """Explain why imagery appears not to be the survey that is published as `year`.

    Args:
        atlas: The atlas that contains `year`.
        year: A published year.
        provenance: The record of the new imagery.
        sources: The new imagery.

    Returns:
        An error message, or None if the imagery is of the same delivery, or is dated or named for
        `year`.
    """
    cause = _find_cause(atlas, year, provenance, sources)
    if cause is None:
        return None
    return Message(
        f"{atlas.root} already has {year}, scanned from {atlas.get_year(year).sources.locations[0]}"
        f", and {provenance.locations[0]} {cause}. Correct ",
        Parameter("year", year),
        f". To add imagery, list it with the previous sources. To discard the result of {year}, "
        "pass ",
        Parameter("replace", True),
        ".",
    )


def is_possible_move(published: YearSources, provenance: YearSources) -> bool:
    """Return whether the published imagery is gone, and the new has as many files and its dates."""
    has_other_dates = published.gsds and published.acquisition_years != provenance.acquisition_years
    is_service = any(map(detect_protocol, published.locations))
    if published.files != provenance.files or has_other_dates or is_service:
        return False
    try:
        find_rasters(published.locations[:1])
    except InputError as error:
        return isinstance(error, SourceNotFoundError)
    return False


def has_same_result(record: YearRecord, totals: YearTotals) -> bool:
    """Return whether `totals` reproduces the installations of `record`, as moved imagery does."""
    is_same_area = math.isclose(totals.area_m2, record.totals.area_m2)
    return is_same_area and totals.installations == record.totals.installations


def _find_cause(
    atlas: Atlas, year: int, provenance: YearSources, sources: Sequence[Source]
) -> str | None:
    published = atlas.get_year(year).sources
    is_shared = has_shared_location(published, provenance.locations)
    known_years = {year, *published.acquisition_years}
    is_dated = bool(provenance.acquisition_years)
    # A record without `gsds` predates `acquisition_years`, so its files may have had any date.
    are_dates_known = bool(published.gsds) or not is_shared
    if is_dated and are_dates_known and known_years.isdisjoint(provenance.acquisition_years):
        return f"is dated {', '.join(map(str, provenance.acquisition_years))}"
    if is_shared or year in provenance.acquisition_years:
        return None
    for other_year, record in atlas.manifest.years.items():
        if has_shared_location(record.sources, provenance.locations):
            return f"is the imagery of {other_year}"

    old_locations = _normalize_locations(published.locations)
    new_locations = _normalize_locations(provenance.locations)
    if any(_is_within(location, new_locations) for location in old_locations):
        return None
    # A year in a shared directory, such as a project's, does not describe either delivery.
    components = zip(*(path.split("/") for path in (*old_locations, *new_locations)), strict=False)
    shared_count = len(list(takewhile(lambda names: len(set(names)) == 1, components)))
    named_years = _find_years("/".join(path.split("/")[shared_count:]) for path in new_locations)
    if named_years and year not in named_years:
        return f"is named for {max(named_years)}"
    if named_years == {year} or any(_is_within(str(source), old_locations) for source in sources):
        return None
    return "is another delivery"


def _normalize_locations(locations: Iterable[str]) -> list[str]:
    return [redact_url(location).rstrip("/") for location in locations]


def _is_within(path: str, locations: Iterable[str]) -> bool:
    """`locations` are files, directories or globs."""
    return any(
        f"{path}/".startswith(f"{location}/") or ("*" in location and fnmatchcase(path, location))
        for location in locations
    )


def _find_years(locations: Iterable[str]) -> set[int]:
    """Return the last year in each location, so that a file name overrides its directories."""
    matches = (_YEAR_IN_PATH.findall(location) for location in locations)
    return {int(years[-1]) for years in matches if years}
