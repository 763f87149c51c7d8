"""Resolving the white level of a whole survey, and rejecting one that does not fit its pixels."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from solarscale.core.errors import Message, Parameter
from solarscale.imagery.source import ImageryOptions, Source
from solarscale.imagery.validation import Violation

# Medians and peaks as fractions of the white level. Aerial surveys with a display gamma have a
# median of 0.24 to 0.61, and a peak over 0.7.
_MIN_MEDIAN = 0.23
_MIN_UNIT_RANGE_MEDIAN = 0.27
"""Floats from 0 to 1 are usually linear reflectance, so they need more evidence of a gamma."""
_MIN_PEAK = 0.55
_MIN_LOW_CONTRAST_MEDIAN = 0.3
"""With at least this median, a peak under `_MIN_PEAK` means low contrast, not darkness."""
_MAX_INHERITED_MEDIAN = 0.7
_MIN_EXPLICIT_PEAK = 0.25
_FILE_QUANTILE = 0.75
"""A survey is judged by its brighter files, because forest and water are dark at any level."""


def resolve_white_levels(
    sources: Sequence[Source], options: ImageryOptions
) -> tuple[list[Source], list[Violation]]:
    """Give all files with an estimated white level the same one, and check every level.

    Args:
        sources: The sources of one survey.
        options: Provides `white_level` and `inherited_white_level`.

    Returns:
        The sources in their original order, and the violations: estimates that differ, and
        levels that leave the imagery implausibly dark or mostly saturated.
    """
    estimated = [
        source for source in sources if source.is_white_level_estimated and source.brightness
    ]
    levels = {source.white_level for source in estimated}
    inherited_level = options.inherited_white_level
    if inherited_level and _is_inheritable(inherited_level, estimated):
        levels = {inherited_level}
    if len(levels) > 1:
        return list(sources), [_describe_conflict(estimated)]
    resolved = list(sources)
    if levels:
        (level,) = levels
        resolved = [
            replace(source, white_level=level)
            if source.is_white_level_estimated and source.white_level != level
            else source
            for source in sources
        ]
    return resolved, list(_find_implausible_levels(resolved, is_explicit=bool(options.white_level)))


def _aggregate_brightness(sources: Sequence[Source]) -> list[float]:
    """Return the median and the peak of the stored values."""
    brightness = [source.brightness for source in sources if source.brightness]
    return np.quantile(brightness, _FILE_QUANTILE, axis=0, method="higher").tolist()


def _is_dark(level: float, median: float, peak: float) -> bool:
    if peak < _MIN_PEAK * level:
        return median < _MIN_LOW_CONTRAST_MEDIAN * level
    return median < (_MIN_UNIT_RANGE_MEDIAN if level == 1 else _MIN_MEDIAN) * level


def _is_inheritable(level: float, sources: Sequence[Source]) -> bool:
    if not sources:
        return False
    median, peak = _aggregate_brightness(sources)
    is_clipped = peak > level and median > _MAX_INHERITED_MEDIAN * level
    has_deeper_file = any(source.brightness[0] > level for source in sources if source.brightness)
    return not (is_clipped or has_deeper_file or _is_dark(level, median, peak))


def _describe_conflict(sources: Sequence[Source]) -> Violation:
    """A dark file appears to have fewer bits than the rest, and would be scaled far too bright."""
    darkest = min(sources, key=lambda source: source.white_level)
    brightest = max(sources, key=lambda source: source.white_level)
    return darkest, Message(
        f"The estimated white level is {darkest.white_level:g} in {darkest}, but "
        f"{brightest.white_level:g} in {brightest}. Set the survey's value with ",
        Parameter("white_level"),
        ".",
    )


def _find_implausible_levels(
    sources: Sequence[Source], *, is_explicit: bool
) -> Iterator[Violation]:
    sources_by_level: dict[float, list[Source]] = defaultdict(list)
    for source in sources:
        if source.brightness:
            sources_by_level[source.white_level].append(source)
    for level, level_sources in sources_by_level.items():
        median, peak = _aggregate_brightness(level_sources)
        if is_explicit:
            is_plausible = median < level and peak >= _MIN_EXPLICIT_PEAK * level
        else:
            is_plausible = not _is_dark(level, median, peak)
        if not is_plausible:
            source = level_sources[0]
            yield source, _describe_implausible_level(source, median, peak)


def _describe_implausible_level(source: Source, median: float, peak: float) -> Message:
    effect = "mostly saturated" if median >= source.white_level else "too dark"
    rounded_peak = float(f"{peak:.3g}")
    suggestion = math.ceil(rounded_peak) if peak >= 100 else rounded_peak
    return Message(
        f"{source}: with a white level of {source.white_level:g} the imagery is {effect} (its "
        f"median is {median:.4g}, and its highlights reach {peak:.5g}), so panels would be "
        "missed. If the values are linear, such as reflectance, apply a gamma first: "
        f"gdal_translate -ot Byte -scale 0 {suggestion:g} 0 255 -exponent 0.45. Otherwise set "
        "the value of full brightness, such as ",
        Parameter("white_level", suggestion),
        ".",
    )
