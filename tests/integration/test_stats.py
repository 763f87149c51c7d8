"""`stats` counts every pixel and installation once, and never counts unobserved area as empty."""

import json
from functools import partial

import geopandas
import pandas as pd
import pytest

import solarscale
from solarscale.analysis.review_commands import review_sample
from solarscale.core.errors import InputError
from solarscale.geo.grid import Grid
from tests.helpers.reviewer import (
    DETECTED_PANELS,
    MISSED_PANELS,
    annotate_sample,
    compute_true_area_m2,
    write_image_with_errors,
)
from tests.helpers.synthetic import build_panel_frame, paint_panels, read_table, write_raster
from tests.helpers.years import bind_scan, make_panel, scan_panels, snapshot_files

AMOUNT_COLUMNS = ["observed_km2", "panel_pixels", "area_m2", "installations", "kwp"]
FARM = (230, 150, 290, 350)
PIXEL_M2 = pytest.approx(0.09, rel=1e-3)


@pytest.fixture
def scan_year(run_scan, tmp_path):
    return partial(scan_panels, run_scan, tmp_path)


@pytest.fixture
def atlas(tmp_path):
    return tmp_path / "atlas"


@pytest.fixture(scope="module")
def one_year_atlas(stub_model_path, tmp_path_factory):
    """Twelve panels and a farm, with `regions.geojson` in the parent directory."""
    directory = tmp_path_factory.mktemp("stats")
    run_scan = bind_scan(stub_model_path, directory / "atlas")
    scan_panels(run_scan, directory, 2020, [*map(make_panel, range(12)), FARM])
    build_panel_frame([make_panel(0)], name=["a"]).to_file(directory / "regions.geojson")
    return directory / "atlas"


@pytest.fixture
def atlas_totals(one_year_atlas, run_cli):
    (row,) = json.loads(run_cli("stats", one_year_atlas, "--reset", "--json").stdout)["rows"]
    return row


def assert_rows_add_up(rows, totals):
    expected = [totals[name] for name in AMOUNT_COLUMNS]
    assert rows[AMOUNT_COLUMNS].sum().tolist() == pytest.approx(expected, 1e-5)
    pixel_areas_m2 = rows["panel_pixels"] * 0.09
    assert rows["area_m2"].to_numpy() == pytest.approx(pixel_areas_m2, rel=0.005, abs=0.01)


def test_stats_counts_entire_atlas(atlas_totals):
    assert atlas_totals["panel_pixels"] == 12 * 240 + 12_000
    assert atlas_totals["installations"] == 13
    assert atlas_totals["observed_km2"] * 1e6 / (300 * 500) == PIXEL_M2


def test_stats_regions_add_up_to_totals(one_year_atlas, atlas_totals, tmp_path, run_cli):
    boxes = [(-9, -9, 150, 200), (150, -9, 309, 200), (-9, 200, 309, 400), (900, 0, 999, 99)]
    frame = build_panel_frame(boxes, District=["west", "west", "middle", "far"])
    path = tmp_path / "regions.gpkg"
    frame.to_crs("EPSG:3035").to_file(path)
    result = run_cli("stats", one_year_atlas, "--regions", path, "--region-name", "district")
    assert "middle" in result.stdout

    rows = read_table(one_year_atlas, "stats").set_index("region")
    assert rows["observed_km2"]["far"] == 0
    assert rows.loc["far", AMOUNT_COLUMNS[1:]].isna().all()
    rows = rows.drop("far")
    assert rows["installations"].to_dict() == {"west": 6, "middle": 5, "(outside)": 2}
    assert rows["panel_pixels"].tolist() == [6 * 240 + 3000, 4 * 240 + 9000, 2 * 240]
    assert_rows_add_up(rows, atlas_totals)


def test_stats_grid_adds_up_to_totals(one_year_atlas, atlas_totals):
    rows = pd.DataFrame(solarscale.stats(one_year_atlas, grid_km=0.03).rows).set_index("region")
    assert len(rows) == 15
    assert "E614.4N5375.97" in rows.index
    assert_rows_add_up(rows, atlas_totals)


@pytest.fixture(scope="module")
def partial_years_atlas(stub_model_path, tmp_path_factory):
    """A complete year, followed by one year of the west and one of the east."""
    directory = tmp_path_factory.mktemp("partial")
    scan_year = partial(scan_panels, bind_scan(stub_model_path, directory / "atlas"), directory)
    scan_year(2020, [make_panel(0), make_panel(4), make_panel(5), FARM])
    scan_year(2021, [make_panel(0), make_panel(1), FARM], slice(0, 200))
    scan_year(2022, [make_panel(4), FARM], slice(300, 500))
    return directory / "atlas"


def test_stats_common_growth_uses_area_observed_twice(partial_years_atlas):
    rows = pd.DataFrame(solarscale.stats(partial_years_atlas).rows).set_index("year")
    assert rows["growth"].isna().all()
    assert rows.loc[2020, ["common_growth", "common_area_m2", "common_installations"]].isna().all()
    expected_growth = pytest.approx([240 / 3240, -240 / 3480], 1e-3)
    assert rows["common_growth"][[2021, 2022]].tolist() == expected_growth
    assert rows["common_km2"][2022] * 1e6 / (300 * 200) == PIXEL_M2
    assert rows["common_installations"][2022] == 2


def test_stats_latest_uses_newest_observations(partial_years_atlas):
    result = solarscale.stats(partial_years_atlas)
    rows = pd.DataFrame(result.rows).set_index("year")
    (latest,) = result.latest
    assert latest["observed_km2"] == pytest.approx(rows["observed_km2"][2020])
    assert latest["area_m2"] / (3 * 240 + 12_000) == PIXEL_M2
    assert (latest["first_year"], latest["last_year"]) == (2020, 2022)


def test_stats_rerun_writes_nothing(partial_years_atlas):
    rows = solarscale.stats(partial_years_atlas).rows
    files = snapshot_files(partial_years_atlas)
    assert solarscale.stats(partial_years_atlas).rows == rows
    assert snapshot_files(partial_years_atlas) == files


def test_stats_sums_all_zones(scan_year, run_scan, atlas, tmp_path):
    scan_year(2020, [make_panel(0)])
    other_grid = Grid("EPSG:32611", 0.3, (300_000.0, 4_080_000.0))
    pixels = paint_panels((100, 100), [make_panel(0)])
    other_image = write_raster(tmp_path / "other.tif", pixels, grid=other_grid)
    run_scan([tmp_path / "2020.tif", other_image], year=2020, member_counts=True)
    result = solarscale.stats(atlas)
    assert [(row["panel_pixels"], row["installations"]) for row in result.rows] == [(480, 2)]
    assert result.member_pixels == {2020: {"ensemble": 480, "unet": 480}}


@pytest.fixture
def result_with_buildings(scan_year, atlas, tmp_path):
    scan_year(2020, [make_panel(0), make_panel(1), FARM])
    buildings = [
        make_panel(0, 30, 30, -5, -5),
        make_panel(1, 30, 30, -5, 8),
        make_panel(1, 30, 8, -5),
        (228, 148, 234, 154),
    ]
    path = tmp_path / "buildings.fgb"
    build_panel_frame(buildings, osm_id=[11, 12, 13, 14]).to_file(path)
    return solarscale.stats(atlas, buildings=path, tilt_degrees=0, module_m2_per_kwp=5)


def test_stats_classifies_mounting_only_with_buildings(result_with_buildings, atlas):
    mounting = geopandas.read_parquet(atlas / "mounting").fillna({"building_id": ""})
    assignments = sorted(zip(mounting["mounting"], mounting["building_id"], strict=True))
    assert assignments == [("ground", ""), ("rooftop", "11"), ("rooftop", "12")]
    (row,) = result_with_buildings.rows
    assert row["rooftop_m2"] / 480 == PIXEL_M2
    assert row["ground_m2"] / 12_000 == PIXEL_M2

    assert solarscale.stats(atlas, reset=True).rows[0]["rooftop_m2"] is None
    assert not list((atlas / "mounting").rglob("*.parquet"))


def test_stats_keeps_omitted_options(result_with_buildings, atlas):
    assert not solarscale.stats(atlas).recomputed
    grid_rows = solarscale.stats(atlas, grid_km=0.1).rows
    assert sum(row["rooftop_m2"] for row in grid_rows) / 480 == PIXEL_M2
    result = solarscale.stats(atlas, tilt_degrees=10)
    assert [row["region"] for row in result.rows] == [row["region"] for row in grid_rows]
    assert result.capacity[2020] == {"tilt_degrees": 10, "module_m2_per_kwp": 5}


def test_stats_does_not_need_stored_file(result_with_buildings, atlas, tmp_path):
    (tmp_path / "buildings.fgb").unlink()
    assert solarscale.stats(atlas).rows == result_with_buildings.rows


@pytest.mark.parametrize("option", ["regions", "buildings"])
def test_stats_rejects_file_outside_observed_area(one_year_atlas, tmp_path, option):
    path = tmp_path / "far.gpkg"
    build_panel_frame([(90_000, 0, 90_099, 99)], name=["far"]).to_file(path)
    files = snapshot_files(one_year_atlas)
    with pytest.raises(InputError, match=r"far\.gpkg.*observed area"):
        solarscale.stats(one_year_atlas, **{option: path})
    assert snapshot_files(one_year_atlas) == files


@pytest.mark.parametrize("options", [{"postprocess": {"threshold": 0.6}}, {"screen": False}])
def test_stats_change_is_null_between_incomparable_years(scan_year, atlas, options):
    scan_year(2020, [make_panel(0)])
    scan_year(2021, [make_panel(0), make_panel(1)], **options)
    scan_year(2022, [make_panel(0), make_panel(1), make_panel(2)])
    expected_growth = [None, None, pytest.approx(0.5, 1e-3)]
    result = solarscale.stats(atlas)
    assert [row["growth"] for row in result.rows] == expected_growth
    assert [row["installations"] for row in result.rows] == [1, 2, 3]
    assert {row[column] for row in result.rows for column in ("added_kwp", "systems")} == {None}
    assert "2020 to 2021 is null" in result.warnings[0]

    solarscale.change(atlas, allow_mixed=True)
    rows = solarscale.stats(atlas).rows
    assert [row["common_growth"] for row in rows] == expected_growth
    assert [row["added_count"] for row in rows] == [None, None, 1]


def test_stats_growth_is_null_for_different_coverage_of_equal_area(scan_year, atlas):
    scan_year(2020, [make_panel(2)], slice(0, 400))
    scan_year(2021, [make_panel(2), make_panel(3)], slice(100, 500))
    row = solarscale.stats(atlas).rows[1]
    assert (row["growth"], row["common_growth"]) == (None, pytest.approx(1, 1e-3))


def test_stats_divides_complex_outline_without_changing_totals(scan_year, atlas, monkeypatch):
    racks = [(top, left, top + 17, left + 67) for top in (100, 120) for left in (100, 170, 240)]
    racks += [(100, 100, 137, 104), (100, 163, 137, 167)]  # These enclose a hole.
    scan_year(2020, racks)
    scan_year(2021, racks, slice(0, 200))
    expected = pd.DataFrame(solarscale.stats(atlas, grid_km=0.05).rows)
    assert expected["installations"].sum() == 2
    solarscale.stats(atlas, reset=True)
    monkeypatch.setattr("solarscale.analysis.aggregation.clipping._MAX_UNDIVIDED_VERTICES", 5)
    result = solarscale.stats(atlas, grid_km=0.05)
    assert result.recomputed
    pd.testing.assert_frame_equal(pd.DataFrame(result.rows), expected, atol=1e-5)


def test_stats_applies_and_stores_capacity_options(result_with_buildings, atlas):
    (row,) = result_with_buildings.rows
    assert row["kwp"] == pytest.approx(row["area_m2"] / 5)
    expected = {"tilt_degrees": 0, "module_m2_per_kwp": 5}
    assert (
        solarscale.stats(atlas).capacity[2020] == result_with_buildings.capacity[2020] == expected
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--regions", "regions.geojson", "--region-name", "nom"], "no column 'nom'"),
        (["--regions", "none.gpkg"], "none.gpkg"),
        (["--region-name", "name"], "requires --regions"),
        (["--regions", "regions.geojson", "--grid-km", 1], "mutually exclusive"),
        (["--grid-km", 0], "--grid-km"),
        (["--grid-km", 1, "--grid-crs", "EPSG:4326"], "in meters"),
        (["--tilt-degrees", 90], "--tilt-degrees 90"),
    ],
)
def test_stats_rejects_invalid_options(one_year_atlas, run_cli, monkeypatch, arguments, message):
    monkeypatch.chdir(one_year_atlas.parent)
    files = snapshot_files(one_year_atlas)
    result = run_cli("stats", one_year_atlas, *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert snapshot_files(one_year_atlas) == files


def test_stats_rejects_directory_that_is_no_atlas(one_year_atlas, run_cli):
    files = snapshot_files(one_year_atlas)
    assert run_cli("stats", one_year_atlas.parent).exit_code == 2
    assert snapshot_files(one_year_atlas) == files


def test_stats_adds_corrected_totals_after_review(run_scan, atlas, tmp_path, run_cli):
    true_panels = DETECTED_PANELS + MISSED_PANELS
    count = len(true_panels)
    run_scan(write_image_with_errors(tmp_path), block_px=None)
    assert solarscale.stats(atlas).corrected == []

    review_sample(atlas)
    annotate_sample(atlas)
    assert f"Installations: {count} ({count} to {count})" in run_cli("stats", atlas).stdout
    (estimate,) = solarscale.stats(atlas, tilt_degrees=0, module_m2_per_kwp=5).corrected
    assert estimate.kwp.estimate == pytest.approx(compute_true_area_m2(true_panels) / 5, rel=1e-4)
