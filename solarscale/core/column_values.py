"""Parsing a column of numbers or dates that are written in a local convention.

The unambiguous values of a column determine how its ambiguous ones are read: `1.234` next to `9,9`
is 1234, and `01/02/2024` next to `13/02/2024` is in February. Without such a value, the error
names the option that selects the convention.
"""

import calendar
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solarscale.core.errors import InputError, Message, MessagePart, Parameter

type DecimalSeparator = Literal["point", "comma"]
type DateOrder = Literal["dmy", "mdy", "ymd"]

MISSING_VALUES = frozenset({"", "-", "n/a", "#n/a", "na", "nan", "null", "none", "k.a.", "n.d."})
"""The lowercase spellings of a missing number or date."""

_MAX_QUOTED_CHARACTERS = 60
_DECIMAL_OPTION_HINT = Message(
    "Set ", Parameter("decimal", "point"), " or ", Parameter("decimal", "comma"), "."
)
_GROUP_SEPARATORS = r"\p{Zs}'\x{2019}"
_NUMBER_TEMPLATE = (
    r"^[-+]?((\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+|[1-9]\d?([{group}]\d\d)+[{group}]\d{{3}})"
    r"([{decimal}]\d*)?|[{decimal}]\d+)(e[-+]?\d+)?$"
)
"""Digits are ungrouped, in groups of three, or in Indian grouping."""
_POINT_NUMBER = _NUMBER_TEMPLATE.format(group=f",{_GROUP_SEPARATORS}", decimal=".")
_COMMA_NUMBER = _NUMBER_TEMPLATE.format(group=f".{_GROUP_SEPARATORS}", decimal=",")

_MONTH_PREFIXES = (
    "jan|ene|gen",
    "feb|fev",
    "mar|maer|mrz|mrt|maa",
    "apr|abr|avr",
    "may|mai|mag|mei|maj",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|ago|aou",
    "sep|set",
    "oct|okt|ott|out",
    "nov",
    "dec|dez|dic|des",
)
"""English, German, French, Italian, Spanish, Portuguese, Dutch and Scandinavian, unaccented."""
_TIME_OF_DAY = r"(T|,?\s+)\d{1,2}:\d\d.*"
_DATE_FILLERS = re.compile(r"(?<=\d)(st|nd|rd|th|er)\b|\bde\b|\b(mon|tue|wed|thu|fri|sat|sun)\w*")
_PLACEHOLDER_DATE = re.compile(r"[0\W]+|.*\b(9999|1899|1900|0001)\b.*")
_MIN_YEAR = 1950
_MAX_YEAR = 2069
_SPREADSHEET_EPOCH = date(1899, 12, 30)


class Period(NamedTuple):
    """The first and the last day of a day, a month or a year."""

    first_day: date
    last_day: date


@dataclass(frozen=True)
class TextColumn:
    """The cells of one column.

    Attributes:
        name: The column's name.
        cells: The text of each cell, without padding.
        format_origin: Returns `FILE, line N` for a row index.
    """

    name: str
    cells: pa.ChunkedArray
    format_origin: Callable[[int], str]

    def build_error(self, index: int | np.integer, *parts: MessagePart) -> InputError:
        """Return an error that names the line and the value at `index`, followed by `parts`."""
        text = self.cells[int(index)].as_py()[:_MAX_QUOTED_CHARACTERS]
        return InputError(f"{self.format_origin(int(index))}: {self.name} is {text!r}", *parts)


def parse_numbers(
    column: TextColumn,
    decimal: DecimalSeparator | None = None,
    *,
    default_decimal: DecimalSeparator | None = None,
    unit_pattern: str = "",
    is_grouped: bool = True,
    allow_infinity: bool = False,
    syntax_hint: MessagePart = "Write a decimal number, or nothing.",
    ambiguity_hint: MessagePart = _DECIMAL_OPTION_HINT,
) -> np.ndarray:
    """Parse a column of decimal numbers.

    Args:
        column: The cells.
        decimal: The decimal separator of values that can be read in two ways. By default it is
            that of the column's other values.
        default_decimal: The separator if no value determines it. With `point`, a value such as
            `1,234` remains ambiguous, because a quoted cell may come from any locale.
        unit_pattern: A lowercase regular expression for the units that may follow a number.
        is_grouped: Whether values can reach 1,000. If not, one separator is always decimal.
        allow_infinity: Whether a value beyond the range of float64 is infinite, not an error.
        syntax_hint: The end of the error for a cell that is not a number.
        ambiguity_hint: The end of the error for an ambiguous cell.

    Returns:
        (n,) float64 values; NaN for missing ones.

    Raises:
        InputError: A cell is not a number, or is ambiguous.
    """
    texts = pc.replace_substring(pc.utf8_lower(column.cells), "\N{MINUS SIGN}", "-")
    is_missing = pc.is_in(texts, pa.array(MISSING_VALUES, pa.string())).to_numpy()
    if unit_pattern:
        texts = pc.replace_substring_regex(texts, rf"\p{{Zs}}*({unit_pattern})$", "")
    fits_point = pc.match_substring_regex(texts, _POINT_NUMBER).to_numpy()
    fits_comma = pc.match_substring_regex(texts, _COMMA_NUMBER).to_numpy()
    is_invalid = ~(fits_point | fits_comma | is_missing)
    if is_invalid.any():
        raise column.build_error(is_invalid.argmax(), ". ", syntax_hint)

    has_comma = pc.match_substring(texts, ",").to_numpy()
    has_point = pc.match_substring(texts, ".").to_numpy()
    is_ambiguous = fits_point & fits_comma & (has_comma | has_point)
    uses_comma = fits_comma & ~fits_point
    if not is_grouped:
        uses_comma |= is_ambiguous & has_comma
    elif is_ambiguous.any():
        evidence = (bool((fits_point & ~fits_comma).any()), bool(uses_comma.any()))
        if decimal is None and evidence[0] != evidence[1]:
            decimal = "point" if evidence[0] else "comma"
        if decimal is None and not any(evidence) and not (is_ambiguous & has_comma).any():
            decimal = default_decimal
        if decimal is None:
            raise column.build_error(
                is_ambiguous.argmax(),
                ", whose separator may mark thousands or decimals. ",
                ambiguity_hint,
            )
        uses_comma |= is_ambiguous & (decimal == "comma")

    values = np.full(len(texts), np.nan)
    values[uses_comma] = _convert_to_floats(texts.filter(uses_comma), ",", ".")
    uses_point = ~uses_comma & ~is_missing
    values[uses_point] = _convert_to_floats(texts.filter(uses_point), ".", ",")
    if not allow_infinity and np.isinf(values).any():
        raise column.build_error(np.isinf(values).argmax(), ", which is too large. Correct it.")
    return values


def _convert_to_floats(texts: pa.ChunkedArray, decimal: str, group: str) -> np.ndarray:
    texts = pc.replace_substring_regex(texts, f"[{group}{_GROUP_SEPARATORS}]", "")
    return pc.replace_substring(texts, decimal, ".").cast(pa.float64()).to_numpy()


def parse_dates(column: TextColumn, order: DateOrder | None = None) -> np.ndarray:
    """Parse a column of days, months or years.

    Args:
        column: The cells. A time of day is ignored, and five digits are a spreadsheet's day number.
        order: The order of the fields in dates that can be read in several ways. By default it is
            the only order that fits all dates of the column.

    Returns:
        (n, 2) datetime64[D] first and last days; NaT for missing values and for placeholders such
        as 1900-01-01.

    Raises:
        InputError: A cell is not a date, is ambiguous, or contradicts `order`.
    """
    days = pc.replace_substring_regex(column.cells, _TIME_OF_DAY, "")
    texts = pc.unique(days)
    text_indices = pc.index_in(days, texts).to_numpy()

    def build_error(text_index: int, *parts: MessagePart) -> InputError:
        return column.build_error((text_indices == text_index).argmax(), *parts)

    cells = texts.to_pylist()
    readings = []
    for text_index, text in enumerate(cells):
        readings.append(_list_readings(text))
        if not readings[-1]:
            raise build_error(text_index, ". Write a date such as 2024-03-31, a year, or nothing.")
    orders = {order} if order else {"dmy", "mdy", "ymd"}
    for reading in readings:
        if None not in reading and not order:
            orders &= reading.keys()

    periods = np.full((len(texts), 2), "NaT", "datetime64[D]")
    for text_index, reading in enumerate(readings):
        candidates = {period for key, period in reading.items() if key is None or key in orders}
        if order and not candidates:
            parameter = Parameter("date_order", order)
            raise build_error(text_index, ", which contradicts ", parameter, ". Correct either.")
        candidates = candidates or set(reading.values())
        # No locale writes the month first with periods.
        if "." in cells[text_index] and reading.get("dmy") in candidates - {None}:
            candidates = {reading["dmy"]}
        if len(candidates) > 1:
            first_order, second_order, *_ = reading
            raise build_error(
                text_index,
                ", whose order of day, month and year is ambiguous. Set ",
                Parameter("date_order", first_order),
                " or ",
                Parameter("date_order", second_order),
                ".",
            )
        periods[text_index] = candidates.pop()
    return periods[text_indices]


def _list_readings(cell: str) -> dict[str | None, Period | None]:
    """Return the period by field order. The key None marks a spelling that needs no order."""
    text = cell.lower()
    if text in MISSING_VALUES or _PLACEHOLDER_DATE.fullmatch(text):
        return {None: None}
    text = re.sub(r"^(\d{4,8})[.,]0+$", r"\1", text)  # An integer that was stored as a float.
    text = unicodedata.normalize("NFKD", text)
    text = "".join(character for character in text if not unicodedata.combining(character))
    text = _DATE_FILLERS.sub(" ", text)
    fields = re.findall(r"[0-9]+", text)
    words = re.findall(r"[a-z]+", text)
    if len(fields) == 3 and not words and len(fields[0]) <= 2:
        first, second, third = fields
        periods = {
            "dmy": _build_period(third, second, first),
            "mdy": _build_period(third, first, second),
            "ymd": _build_period(first, second, third) if len(third) <= 2 else None,
        }
        return {order: period for order, period in periods.items() if period}
    period = _parse_month_name(fields, words) if words else _parse_digits(fields)
    return {None: period} if period else {}


def _parse_digits(fields: list[str]) -> Period | None:
    match fields:
        case [digits] if len(digits) == 8:
            return _build_period(digits[:4], digits[4:6], digits[6:])
        case [digits] if len(digits) == 6:
            return _build_period(digits[:4], digits[4:])
        case [digits] if len(digits) == 5:
            day = _SPREADSHEET_EPOCH + timedelta(int(digits))
            return _build_period(str(day.year), str(day.month), str(day.day))
        case [year, *month_and_day] if len(year) == 4 and len(month_and_day) <= 2:
            return _build_period(year, *month_and_day)
        case [month, year] if len(year) == 4:
            return _build_period(year, month)
        case _:
            return None


def _parse_month_name(fields: list[str], words: list[str]) -> Period | None:
    months = [
        str(number)
        for number, prefixes in enumerate(_MONTH_PREFIXES, start=1)
        if re.match(prefixes, words[0])
    ]
    match months, fields, len(words):
        case [month], [year], 1:
            return _build_period(year, month)
        case [month], [year, day], 1 if len(year) == 4:
            return _build_period(year, month, day)
        case [month], [day, year], 1:
            return _build_period(year, month, day)
        case _:
            return None


def _build_period(year_text: str, month_text: str = "", day_text: str = "") -> Period | None:
    """Return None if the fields are not a date from `_MIN_YEAR` to `_MAX_YEAR`."""
    if len(year_text) not in (2, 4) or len(month_text) > 2 or len(day_text) > 2:
        return None
    year = int(year_text)
    if len(year_text) == 2:
        year += 2000 if 2000 + year <= _MAX_YEAR else 1900
    if not _MIN_YEAR <= year <= _MAX_YEAR:
        return None
    with suppress(ValueError):
        first_day = date(year, int(month_text or 1), int(day_text or 1))
        last_month = int(month_text or 12)
        last_day = int(day_text or calendar.monthrange(year, last_month)[1])
        return Period(first_day, date(year, last_month, last_day))
    return None
