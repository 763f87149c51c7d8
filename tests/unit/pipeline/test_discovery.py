"""Finding the years that match a source pattern."""

import pytest

from solarscale.core.errors import InputError
from solarscale.pipeline.discovery import find_years


@pytest.mark.parametrize(
    ("pattern", "expected_years"),
    [("dop_{year}_*.tif", [2021, 2023]), ("{year}-{year}/rgb", [2020])],
)
def test_find_years_matches_file_and_directory_names(tmp_path, pattern, expected_years):
    for name in ("dop_2021_a.tif", "dop_2023_b.tif", "dop_20245_c.tif", "2020-2020", "2019-2020"):
        (tmp_path / name).touch()
    assert find_years(f"{tmp_path}/{pattern}") == expected_years


@pytest.mark.parametrize(
    "pattern", ["imagery/*/{year}", "https://example.com/{year}.tif", "s3://b-{year}/x"]
)
def test_find_years_rejects_pattern_that_cannot_be_listed(pattern):
    with pytest.raises(InputError, match="cannot be listed"):
        find_years(pattern)
