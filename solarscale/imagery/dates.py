"""Acquisition dates from metadata, file names and options."""

import calendar
import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

_DIRECTIVE_REGEXES = {
    "Y": r"(?:19|20)\d\d",
    "y": r"\d\d",
    "m": r"\d\d",
    "d": r"\d\d",
    "j": r"\d{3}",
}
_LEADING_DATE = re.compile(r"\s*(\d{4})[-:/]?(\d\d)[-:/]?(\d\d)")
_MIN_DATE = date(1900, 1, 1)


def parse_date(timestamp: object) -> date | None:
    """Return the date at the start of a year-first `timestamp`, or None if there is none."""
    match = _LEADING_DATE.match(str(timestamp))
    if not match:
        return None
    try:
        return date(*map(int, match.groups()))
    except ValueError:
        return None


@lru_cache
def parse_date_range(text: str) -> tuple[date, date]:
    """Parse the `dates` option.

    Args:
        text: One period or 'FIRST/LAST'. A period is a year, a month or a day in ISO format.

    Returns:
        The first and the last day, both inclusive.

    Raises:
        ValueError: `text` is malformed, reversed, or starts before 1900.
    """
    first_period, _, last_period = text.partition("/")
    with suppress(ValueError, TypeError, OverflowError):
        first_day = _parse_first_day(first_period)
        last_day = _parse_last_day(last_period or first_period)
        if _MIN_DATE <= first_day <= last_day:
            return first_day, last_day
    raise ValueError("give a period such as 2024, 2023/2024 or 2024-04-01/2024-09-30")


def _parse_first_day(period: str) -> date:
    fields = [int(field) for field in period.split("-")]
    fields += [1] * (3 - len(fields))
    return date(*fields)


def _parse_last_day(period: str) -> date:
    year, *fields = (int(field) for field in period.split("-"))
    if len(fields) > 1:
        return date(year, *fields)
    month = fields[0] if fields else 12
    return date(year, month, calendar.monthrange(year, month)[1])


@lru_cache
def compile_date_pattern(pattern: str) -> re.Pattern[str]:
    """Translate the `date_pattern` option into a regular expression.

    Args:
        pattern: A `strptime` format with %Y or %y, and optionally %m, %d and %j.

    Returns:
        An expression that matches no part of a longer run of digits.

    Raises:
        ValueError: The year is missing, or a directive is unsupported or repeated.
    """
    directives = re.findall("%(.?)", pattern)
    supported_directives = set(directives) & set(_DIRECTIVE_REGEXES)
    if not supported_directives & {"Y", "y"} or len(supported_directives) < len(directives):
        raise ValueError("use %Y or %y, and any of %m, %d and %j, once each, as in _%Y%m%d")
    body = re.sub("%(.)", lambda match: _DIRECTIVE_REGEXES[match[1]], re.escape(pattern))
    lookbehind = r"(?<!\d)" if pattern.startswith("%") else ""
    lookahead = r"(?!\d)" if pattern[-2] == "%" else ""
    return re.compile(lookbehind + body + lookahead)


def find_dates(text: str, pattern: str) -> list[date]:
    """Return the valid dates that `pattern` matches in `text`, in order."""
    dates = []
    for match in compile_date_pattern(pattern).findall(text):
        with suppress(ValueError):
            dates.append(datetime.strptime(match, pattern).date())
    return dates


def find_date_in_path(path: str, pattern: str) -> date | None:
    """Return the last valid date in `path`, so that a file name overrides its directories."""
    dates = find_dates(path, pattern)
    return dates[-1] if dates else None
