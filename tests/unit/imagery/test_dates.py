"""Dates in paths, and the `dates` option."""

from datetime import date

import pytest

from solarscale.imagery.dates import find_date_in_path, parse_date_range


@pytest.mark.parametrize(
    ("path", "pattern", "expected"),
    [
        ("/2019/m_3911901_ne_11_060_20200712.tif", "%Y%m%d", date(2020, 7, 12)),
        ("/dop/2023/32_614_5376.tif", "/%Y/", date(2023, 1, 1)),
        ("/a/03.04.21.tif", "%d.%m.%y", date(2021, 4, 3)),
        ("/a/20241399.tif", "%Y%m%d", None),
    ],
)
def test_find_date_in_path_returns_last_valid_date(path, pattern, expected):
    assert find_date_in_path(path, pattern) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-02", (date(2024, 2, 1), date(2024, 2, 29))),
        ("2023/2024", (date(2023, 1, 1), date(2024, 12, 31))),
        ("2024-04-05/2024-09-06", (date(2024, 4, 5), date(2024, 9, 6))),
    ],
)
def test_parse_date_range_returns_inclusive_bounds(text, expected):
    assert parse_date_range(text) == expected
