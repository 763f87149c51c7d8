"""Number formatting in the HTML report."""

import pytest

from solarscale.outputs.html_report.report import format_number, format_percent


@pytest.mark.parametrize(
    ("value", "unit", "expected"),
    [
        (None, "m²", "\N{EN DASH}"),
        (0, "m²", "0 m²"),
        (12.345, "", "12.3"),
        (999_999, "m²", "999,999 m²"),
        (1_234_567, "m²", "1.23 km²"),
        (2000, "m", "2 km"),
        (9999, "kWp", "9,999 kWp"),
        (10_000, "kWp", "10 MWp"),
        (25e6, "kWp", "25 GWp"),
    ],
)
def test_format_number_rounds_and_converts_unit(value, unit, expected):
    assert format_number(value, unit) == expected


@pytest.mark.parametrize(
    ("fraction", "signed", "expected"),
    [
        (None, False, "\N{EN DASH}"),
        (0.1234, False, "12.3%"),
        (2, True, "+200.0%"),
        (-1e-9, True, "+0.0%"),
    ],
)
def test_format_percent_rounds_and_signs(fraction, signed, expected):
    assert format_percent(fraction, signed) == expected
