"""Overlapping surveys of several years are never scanned as one, but ordinary archives are."""

import re
import shlex
from typing import NamedTuple

import pytest

import solarscale
from solarscale.core.errors import InputError
from tests.helpers.synthetic import paint_panels, read_table, write_raster

TILE_PX = 64
PANEL_HEIGHT_PX = 10


class TileSpec(NamedTuple):
    """A file with one panel, whose width identifies it in the results. `column` is in tiles."""

    name: str
    column: float
    panel_width: int = 10
    date: str | None = None


@pytest.fixture
def write_archive(tmp_path):
    def write_files(specs):
        directory = tmp_path / "archive"
        for spec in specs:
            panel = (9, 9, 9 + PANEL_HEIGHT_PX, 9 + spec.panel_width)
            pixels = paint_panels((TILE_PX, TILE_PX), [panel])
            tags = {"ACQUISITION_DATE": spec.date} if spec.date else None
            left = round(spec.column * TILE_PX)
            write_raster(directory / spec.name, pixels, left=left, tags=tags)
        return directory

    return write_files


def read_panel_widths(atlas_path):
    return sorted(read_table(atlas_path)["pixels"] // PANEL_HEIGHT_PX)


@pytest.fixture(
    params=[
        ("town_2019_{}.tif", "town_2024_{}.tif", 0),
        ("dop2023-{}.tif", "dop2024-{}.tif", 0),
        ("2019/a{}.tif", "2024/other-{}.tif", 0.3),
        ("m_{}_h_20190620.tif", "m_{}_060_20240712.tif", 0.02),
        ("2019/2019_543{}.tif", "2024/2019_543{}.tif", 0),
    ]
)
def undated_surveys(request, write_archive):
    """Two overlapping surveys whose years appear only in their paths."""
    old_template, new_template, offset = request.param
    old_specs = [TileSpec(old_template.format(index), index, 10) for index in range(3)]
    new_specs = [TileSpec(new_template.format(index), index + offset, 20) for index in range(2)]
    return write_archive(old_specs + new_specs)


def test_scan_rejects_undated_surveys(undated_surveys, run_scan, tmp_path):
    with pytest.raises(InputError, match="same area in different years"):
        run_scan(undated_surveys)
    assert not (tmp_path / "atlas").exists()


def test_inspect_reports_undated_surveys(undated_surveys, stub_model_path):
    result = solarscale.inspect(undated_surveys, model=stub_model_path)
    assert "date_pattern=" in result.problems[0].message


def test_suggested_flags_select_scan_year(undated_surveys, run_cli, stub_model_path, tmp_path):
    atlas_path = tmp_path / "atlas"
    command = ["scan", undated_surveys, "--year=2024", "--out", atlas_path]
    command += ["--model", stub_model_path]
    error_text = run_cli(*command).stderr
    suggestion = re.search(r"(--date-pattern.*) and (--dates.*)\.$", error_text)
    flags = shlex.split(" ".join(suggestion.groups()))
    assert run_cli(*command, *flags).exit_code == 0
    assert read_panel_widths(atlas_path) == [20, 20]


def test_scan_rejects_three_real_years_in_one_directory(run_scan, shared_directory):
    with pytest.raises(InputError, match="date_pattern='_%Y_' and dates='2018'"):
        run_scan(shared_directory / "data" / "naip-3years", year=2018)


def test_gaps_of_dated_year_are_not_filled_from_other_years(write_archive, run_scan, tmp_path):
    directory = write_archive(
        [TileSpec("a.tif", 0, 10, "2020-06-01"), TileSpec("c.tif", 0, 30, "2024-06-01")]
    )
    pixels = paint_panels((TILE_PX, TILE_PX), [(40, 9, 50, 29)])
    pixels[:30] = 0
    write_raster(directory / "b.tif", pixels, nodata=0, tags={"ACQUISITION_DATE": "2022-06-01"})
    assert run_scan(directory, year=2022).pixels == (TILE_PX - 30) * TILE_PX
    assert read_panel_widths(tmp_path / "atlas") == [20]


@pytest.fixture
def dated_surveys(write_archive):
    """Three tiles from 2020, of which one was acquired again in 2024."""
    old_specs = [TileSpec(f"old{index}.tif", index, 10, "2020-06-01") for index in range(3)]
    return write_archive([*old_specs, TileSpec("new.tif", 0, 20, "2024-06-01")])


@pytest.mark.parametrize("year", [2023, 2024])
def test_scan_rejects_visible_survey_of_other_year(dated_surveys, run_scan, year):
    with pytest.raises(InputError, match=f"from 2020, 2024.*dates='{year}' .*dates='2020/2024'"):
        run_scan(dated_surveys, year=year)


def test_dates_option_controls_filling_from_other_years(dated_surveys, run_scan, tmp_path):
    assert run_scan(dated_surveys, dates="2024").installations == 1
    run_scan(dated_surveys, dates="2020/2024")
    assert read_panel_widths(tmp_path / "atlas") == [10, 10, 20]


SINGLE_SURVEY_ARCHIVES = {
    "coordinates": [TileSpec(f"{2022 + index}_5432.tif", 0.9 * index) for index in range(3)],
    "numbered frames": [TileSpec(f"frame_{2022 + index}.tif", 0.45 * index) for index in range(3)],
    "two-year campaign": [
        TileSpec(f"{2023 + index // 2}/{index}.tif", 0.9 * index) for index in range(3)
    ],
    "dated campaign": [
        TileSpec(f"{index}.tif", 0.9 * index, date=f"{2022 + index}-06-01") for index in range(3)
    ],
    "reflight in same year": [TileSpec("a_20240401.tif", 0), TileSpec("a_20240801.tif", 0)],
    "reflight across new year": [
        TileSpec("a.tif", 0, date="2023-11-20"),
        TileSpec("b.tif", 0.3, date="2024-02-01"),
    ],
}


@pytest.mark.parametrize("archive_name", SINGLE_SURVEY_ARCHIVES)
def test_single_survey_is_scanned_entirely(write_archive, run_scan, archive_name):
    specs = SINGLE_SURVEY_ARCHIVES[archive_name]
    width = round(specs[-1].column * TILE_PX) + TILE_PX
    assert run_scan(write_archive(specs)).pixels == TILE_PX * width


@pytest.mark.parametrize("is_dated", [True, False])
def test_partial_reflight_in_scan_year_takes_priority(write_archive, run_scan, tmp_path, is_dated):
    acquisitions = [(2023, 0, 10), (2023, 1, 10), (2023, 2, 10), (2024, 0, 20)]
    specs = [
        TileSpec(f"{column}_{year}.tif", column, width, f"{year}-06-01" if is_dated else None)
        for year, column, width in acquisitions
    ]
    run_scan(write_archive(specs))
    assert read_panel_widths(tmp_path / "atlas") == [10, 10, 20]
