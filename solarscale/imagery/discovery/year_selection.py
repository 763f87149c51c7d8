"""Distinguishing repeat surveys of one area from a single campaign and its reflights."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from solarscale.core.errors import Message, MessagePart, Parameter
from solarscale.core.locations import get_file_name
from solarscale.geo.boxes import compute_box_areas, compute_intersection_areas
from solarscale.geo.crs import LONLAT
from solarscale.imagery.dates import compile_date_pattern, find_date_in_path, find_dates
from solarscale.imagery.footprints import compute_footprints
from solarscale.imagery.source import ImageryOptions, Source

_YEAR_MONTH_DAY = re.compile(r"(?<!\d)(19[3-9]\d|20[0-4]\d)(?:([01]\d)([0-3]\d)?)?(?!\d)")
_SEASON_DAYS = 240
"""Acquisitions less than this far apart belong to one survey, even across a new year."""
_MIN_NESTED_FRACTION = 0.9
"""Consecutively numbered frames of one flight line overlap by less."""

_log = logging.getLogger(__name__)


class YearConflict(NamedTuple):
    """A source from another year's survey, and a message that explains how to exclude it."""

    source: Source
    message: Message


class YearSelection(NamedTuple):
    """The result of `select_year`.

    Attributes:
        sources: The remaining sources, in order of priority.
        conflict: Set if overlapping years are undated or another year's survey would be visible.
            No source is removed then.
        superseded_paths: Undated sources under a reflight whose path has the target year.
    """

    sources: list[Source]
    conflict: YearConflict | None = None
    superseded_paths: frozenset[str] = frozenset()


def select_year(sources: list[Source], options: ImageryOptions) -> YearSelection:
    """Remove the surveys of other years that `options.latest_year` covers.

    Two files show the same area if the centroid of one lies within the other.

    Args:
        sources: Ranked, georeferenced sources.
        options: Provides `latest_year` and `dates`. If `dates` is set, no source is removed.

    Returns:
        The remaining sources, or a conflict.
    """
    candidate_years = [_list_candidate_years(source) for source in sources]
    if len(set(filter(None, candidate_years))) < 2:
        return YearSelection(sources)
    target_year = options.latest_year
    footprints = compute_footprints(sources, LONLAT)
    pairs = shapely.STRtree(footprints).query(shapely.centroid(footprints), "within")
    pairs = pairs[:, pairs[0] != pairs[1]]  # (2, n): the first's centroid is within the second.
    years = _infer_years(sources, candidate_years, pairs, shapely.bounds(footprints))
    pairs = pairs[:, years[pairs].all(axis=0) & (years[pairs[0]] != years[pairs[1]])]
    days = np.array([_get_day_number(source) for source in sources])
    is_undated = np.isnan(days)
    repeat_pairs = _select_repeat_surveys(pairs, years, days)

    has_undated_source = is_undated[repeat_pairs].any(axis=0)
    if has_undated_source.any():
        pair = [sources[index] for index in repeat_pairs[:, has_undated_source.argmax()]]
        source, other = sorted(pair, key=lambda member: member.acquisition_date is not None)
        return YearSelection(sources, _describe_undated_conflict(source, other, target_year))

    is_covered = np.zeros(len(sources), bool)
    is_covered[pairs[0, years[pairs[1]] == target_year]] = True
    is_removed = np.zeros(len(sources), bool)
    is_other_survey = np.isin(years, years[repeat_pairs]) & (years != target_year) & ~is_undated
    if target_year and not options.dates and is_other_survey.any():
        survey_years = np.unique(years[repeat_pairs]).tolist()
        is_visible = is_other_survey & ~is_covered
        if is_visible.any():
            source = sources[is_visible.argmax()]
            conflict = _describe_dated_conflict(source, survey_years, target_year)
            return YearSelection(sources, conflict)
        other_years = ", ".join(str(year) for year in survey_years if year != target_year)
        _log.warning("Imagery of %s is omitted: %d covers the same area.", other_years, target_year)
        is_removed = is_other_survey
    # Of an undated acquisition and its reflight, the one named for the target year is read.
    is_superseded = is_covered & is_undated
    order = np.argsort(is_superseded, stable=True)
    remaining_sources = [sources[index] for index in order[~is_removed[order]]]
    superseded_paths = frozenset(sources[index].path for index in np.flatnonzero(is_superseded))
    return YearSelection(remaining_sources, None, superseded_paths)


def find_ambiguous_date(sources: Sequence[Source], pattern: str) -> YearConflict | None:
    """Find a file name in which `pattern` matches two years, such as acquisition and version."""
    for source in sources:
        name = get_file_name(source.path)
        dates = find_dates(name, pattern)
        if len({day.year for day in dates}) < 2:
            continue
        matches = list(compile_date_pattern(pattern).finditer(name))
        first_pattern = pattern + name[matches[0].end() :][:1].replace("%", "")
        parts: list[MessagePart] = [
            Parameter("date_pattern", pattern),
            f" matches both {matches[0][0]} and {matches[-1][0]} in the name of {source}. Add the "
            "characters around the acquisition date to the pattern",
        ]
        if find_dates(name, first_pattern) == dates[:1]:
            parts += [": ", Parameter("date_pattern", first_pattern), " selects the first"]
        return YearConflict(source, Message(*parts, "."))
    return None


def _get_day_number(source: Source) -> float:
    return source.acquisition_date.toordinal() if source.acquisition_date else np.nan


def _list_candidate_years(source: Source) -> tuple[int, ...]:
    """Return the year of acquisition, or else the numbers in the path that could be years."""
    if source.acquisition_date:
        return (source.acquisition_date.year,)
    if source.precedence:  # A VRT has already chosen the order of its members.
        return ()
    return tuple(int(year) for year, _, _ in _YEAR_MONTH_DAY.findall(str(source)))


def _infer_years(
    sources: Sequence[Source],
    candidate_years: list[tuple[int, ...]],
    pairs: np.ndarray,
    bounds: np.ndarray,
) -> np.ndarray:
    """Return each source's year, or 0. Unlike a coordinate, a year varies at one location."""
    first_bounds, second_bounds = bounds[pairs]
    smaller_areas = np.minimum(compute_box_areas(first_bounds), compute_box_areas(second_bounds))
    intersection_areas = compute_intersection_areas(first_bounds, second_bounds)
    is_nested = intersection_areas > _MIN_NESTED_FRACTION * smaller_areas
    directory_ids = np.array([hash(source.path.rpartition("/")[0]) for source in sources])
    comparable_pairs = pairs[:, is_nested | (directory_ids[pairs[0]] != directory_ids[pairs[1]])]

    inferred_years = {}
    for index, other_index in np.hstack([comparable_pairs, comparable_pairs[::-1]]).T.tolist():
        if candidate_years[index] == candidate_years[other_index]:
            continue
        if year := _find_differing_year(candidate_years[index], candidate_years[other_index]):
            inferred_years[index] = year

    confirmed_years = set(inferred_years.values())
    years = []
    for index, (source, candidates) in enumerate(zip(sources, candidate_years, strict=True)):
        plausible_years = (
            year
            for year in reversed(candidates)
            if source.acquisition_date or year in confirmed_years
        )
        years.append(inferred_years.get(index) or next(plausible_years, 0))
    return np.array(years)


@lru_cache(maxsize=4096)
def _find_differing_year(years: tuple[int, ...], other_years: tuple[int, ...]) -> int:
    """Return the last of `years` that replaces one of `other_years`, or 0 if none does."""
    added_years = list(Counter(years) - Counter(other_years))
    removed_years = Counter(other_years) - Counter(years)
    return added_years[-1] if added_years and removed_years else 0


def _select_repeat_surveys(pairs: np.ndarray, years: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Select the pairs whose first year has most of its files within the second year's.

    Files that cover a minor part of the previous year again are reflights, not a survey.
    """
    is_same_season = abs(days[pairs[0]] - days[pairs[1]]) < _SEASON_DAYS  # False if undated.
    pairs = pairs[:, ~is_same_season]
    inner_years, outer_years = years[pairs]
    is_repeat = np.zeros(pairs.shape[1], bool)
    for inner_year, outer_year in np.unique(years[pairs], axis=1).T.tolist():
        has_these_years = (inner_years == inner_year) & (outer_years == outer_year)
        covered_count = len(np.unique(pairs[0, has_these_years]))
        is_mostly_covered = 2 * covered_count > np.count_nonzero(years == inner_year)
        if inner_year != outer_year + 1 and is_mostly_covered:
            is_repeat |= has_these_years
    return pairs[:, is_repeat]


def _suggest_date_pattern(source: Source, other: Source) -> str:
    """Derive a `date_pattern` from the path of `source` that gives `other` another year."""

    def separates_years(pattern: str) -> bool:
        dates = [
            find_date_in_path(str(member), pattern) or member.acquisition_date
            for member in (source, other)
        ]
        return len({day.year for day in dates if day}) == 2

    path = str(source).replace("%", " ")
    patterns = []
    for match in _YEAR_MONTH_DAY.finditer(path):
        _, month, day = match.groups()
        directives = "%Y%m%d" if day else "%Y%m" if month else "%Y"
        previous_character = path[match.start() - 1]
        next_character = path[match.end() : match.end() + 1]
        patterns.append(previous_character + directives + next_character)
    return next(filter(separates_years, reversed(patterns)), "%Y")


def _describe_undated_conflict(
    source: Source, other: Source, target_year: int | None
) -> YearConflict:
    message = Message(
        f"{source} and {other} appear to show the same area in different years, and no date "
        "determines which to read. List only one year's files, or date them by name with ",
        Parameter("date_pattern", _suggest_date_pattern(source, other)),
        " and ",
        Parameter("dates", str(target_year or "YEAR")),
        ".",
    )
    return YearConflict(source, message)


def _describe_dated_conflict(
    source: Source, survey_years: list[int], target_year: int
) -> YearConflict:
    period = f"{min(survey_years[0], target_year)}/{max(survey_years[-1], target_year)}"
    message = Message(
        f"The imagery has surveys of the same area from {', '.join(map(str, survey_years))}, and "
        f"{source}, dated {source.acquisition_date}, would be used for {target_year}. Set the "
        "period to read: ",
        Parameter("dates", str(target_year)),
        " for that year only, or ",
        Parameter("dates", period),
        " to fill its gaps from other years.",
    )
    return YearConflict(source, message)
