"""The capacity added, the systems and the buildings of `stats`, in several region sets."""

import shutil
from functools import partial

import numpy as np
import pytest

import solarscale
from solarscale.analysis.aggregation.region_sets import read_region_set
from solarscale.analysis.annotation.annotations import Annotation, YearReview
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from solarscale.geo.crs import LONLAT
from tests.helpers.reviewer import build_outlines
from tests.helpers.synthetic import GRID, build_panel_frame, read_table
from tests.helpers.years import bind_scan, make_panel, scan_panels, snapshot_files

KWP_PER_PIXEL = 0.09 / 5
CHANGE_COLUMNS = ["added_kwp", "removed_kwp", "net_kwp", "added_count", "removed_count"]
WEST_BOX = (-9, -9, 309, 240)
MIDDLE_BOX = (-9, 240, 309, 390)
EAST_BOX = (-9, 390, 309, 509)


def write_regions(path, boxes, **columns):
    build_panel_frame(boxes, **columns).to_file(path)
    return path


@pytest.fixture(scope="module")
def base_atlas(stub_model_path, tmp_path_factory):
    """Two years, of which 2021 does not observe the east, with two region sets and buildings.

    In 2021 plot 0 is one pixel wider, 1 is new, 2 is expanded, 3 is removed, and 4 is reduced.
    """
    directory = tmp_path_factory.mktemp("additions")
    atlas = directory / "atlas"
    scan_year = partial(scan_panels, bind_scan(stub_model_path, atlas), directory)
    stable_panels = [make_panel(index) for index in (6, 7, 8, 9)]
    panels_before = [*map(make_panel, (0, 2, 3, 5)), make_panel(4, 30, 40)]
    panels_after = [make_panel(0, 12, 21), make_panel(1), make_panel(2, 24, 30), make_panel(4)]
    scan_year(2020, stable_panels + panels_before)
    scan_year(2021, stable_panels + panels_after, slice(0, 390))
    towns = write_regions(
        directory / "towns.gpkg",
        [WEST_BOX, MIDDLE_BOX, EAST_BOX],
        key=["01", "02", "03"],
        label=["Neustadt", "Neustadt", "Altdorf"],
    )
    building_boxes = [make_panel(index, 40, 50, -4, -4) for index in (0, 1, 2, 12, 17)]
    solarscale.stats(
        atlas,
        regions=towns,
        region_id="key",
        region_name="label",
        region_set="towns",
        buildings=write_regions(directory / "buildings.gpkg", building_boxes),
        tilt_degrees=0,
        module_m2_per_kwp=5,
    )
    towns.unlink()
    # The border between these two crosses the new panel.
    feeder_boxes = [(-9, -9, 309, 93), (-9, 93, 309, 300)]
    feeders = write_regions(directory / "feeders.gpkg", feeder_boxes, code=[1, 2])
    solarscale.stats(atlas, regions=feeders, region_id="code", region_set="feeders")
    return atlas


@pytest.fixture
def atlas(base_atlas, tmp_path):
    return shutil.copytree(base_atlas, tmp_path / "atlas")


@pytest.fixture(scope="module")
def rows(base_atlas):
    return read_table(base_atlas, "stats").set_index(["region_set", "region_id", "year"])


def list_region_sets(result):
    return list(dict.fromkeys(row["region_set"] for row in result.rows))


@pytest.mark.parametrize(
    ("key", "added_px", "removed_px", "counts"),
    [
        (("all", "all"), 720, 1200, [1, 1]),
        (("towns", "01"), 720, 0, [1, 0]),
        (("towns", "02"), 0, 1200, [0, 1]),
        (("feeders", "1"), 60, 0, [0, 0]),
        (("feeders", "2"), 660, 240, [1, 1]),
    ],
)
def test_changes_come_from_matched_sites(rows, key, added_px, removed_px, counts):
    kwp = [pixels * KWP_PER_PIXEL for pixels in (added_px, removed_px, added_px - removed_px)]
    row = rows.loc[*key, 2021]
    assert row[CHANGE_COLUMNS].tolist() == pytest.approx([*kwp, *counts], rel=2e-3)
    assert (row["first_compared_year"], row["last_compared_year"]) == (2020, 2020)


def test_outline_noise_adds_no_growth(rows):
    assert rows["common_growth"]["towns", "01", 2021] == pytest.approx(720 / 1200, rel=1e-4)


def test_removal_seen_once_is_reported_as_provisional(rows):
    assert rows["provisional_removed_kwp"]["all", "all", 2021] >= 0.99 * 240 * KWP_PER_PIXEL


def test_unknown_changes_are_null(rows):
    assert rows.xs(2020, level="year")[CHANGE_COLUMNS].isna().all(axis=None)
    assert rows.loc["towns", "03", 2021][[*CHANGE_COLUMNS, "systems", "buildings"]].isna().all()


@pytest.mark.parametrize("table", ["stats", "latest"])
def test_every_region_set_adds_up_to_total(base_atlas, table):
    frame = read_table(base_atlas, table)
    columns = frame.filter(regex=r"kwp$|count$|systems|^buildings|^area_m2$|^installations$")
    sums = columns.groupby(frame["region_set"]).sum()
    for set_name in ("towns", "feeders"):
        assert sums.loc[set_name].tolist() == pytest.approx(sums.loc["all"].tolist(), rel=1e-9)


def test_regions_are_keyed_by_id(rows):
    names = rows.xs(2020, level="year")["region"]
    assert names["towns"].tolist() == ["Neustadt (01)", "Neustadt (02)", "Altdorf"]
    assert names["feeders"].tolist() == ["1", "2", "(outside)"]


def test_systems_are_counted_by_their_size_in_each_year(rows, base_atlas):
    totals = rows.loc["all", "all"]
    assert (totals["systems"] + totals["provisional_systems"]).tolist() == [9, 8]
    assert rows.loc["towns", "01"]["systems_10_to_30_kwp"].tolist() == [0, 1]
    assert totals.filter(like="systems_").sum(axis=1).tolist() == totals["systems"].tolist()
    latest = read_table(base_atlas, "latest").iloc[0]
    assert latest["systems"] == (read_table(base_atlas, "register")["state"] == "present").sum()


def test_building_share_counts_only_observed_buildings(rows, base_atlas):
    totals = rows.loc["all", "all"]
    assert totals["buildings"].tolist() == [5, 4]
    assert totals["pv_building_share"].tolist() == [2 / 5, 3 / 4]
    assert read_table(base_atlas, "latest")["pv_building_share"][0] == 3 / 5
    assert totals["rooftop_kwp"][2020] == pytest.approx(480 * KWP_PER_PIXEL, rel=2e-3)
    assert (totals["rooftop_kwp"] + totals["ground_kwp"]).tolist() == pytest.approx(totals["kwp"])


def test_plain_stats_keeps_sets_and_writes_nothing(atlas):
    files = snapshot_files(atlas)
    assert list_region_sets(solarscale.stats(atlas)) == ["all", "feeders", "towns"]
    assert snapshot_files(atlas) == files


def test_sets_are_replaced_and_removed(atlas):
    result = solarscale.stats(atlas, grid_km=1, remove_region_set="feeders")
    assert list_region_sets(result) == ["default", "towns"]
    result = solarscale.stats(atlas, remove_region_set=["default"])
    assert list_region_sets(result) == ["all", "towns"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"remove_region_set": "town"}, "it has: feeders, towns"),
        ({"region_set": "towns"}, "requires regions"),
        ({"region_id": "key"}, "requires regions"),
        ({"region_set": "all", "grid_km": 1}, "reserved"),
    ],
)
def test_invalid_set_options_change_nothing(base_atlas, options, message):
    files = snapshot_files(base_atlas)
    with pytest.raises(InputError, match=message):
        solarscale.stats(base_atlas, tilt_degrees=20, **options)
    assert snapshot_files(base_atlas) == files


def test_lost_copy_of_set_is_explained(atlas):
    run = Atlas.open(atlas).manifest.derived["stats"].run
    (atlas / "runs" / run / "latest.parquet").unlink()
    with pytest.raises(InputError, match=r"towns\.gpkg.*remove_region_set='towns'"):
        solarscale.stats(atlas)


def test_stored_set_locates_points_and_keys(base_atlas):
    _, regions = read_region_set(Atlas.open(base_atlas), "towns")
    points = GRID.pixels_to_crs(LONLAT, np.array([[450, 9], [9, 9], [900, 9]], float))
    assert regions.locate_points(points).tolist() == [2, 0, 3]
    assert regions.find_indices(["2", "ALTDORF", "Neustadt"]).tolist() == [1, 2, -1]
    with pytest.raises(InputError, match="feeders, towns"):
        read_region_set(Atlas.open(base_atlas))


def test_rejected_addition_leaves_all_totals(atlas, rows):
    (outline,) = build_outlines([make_panel(1)])
    review = YearReview.open(Atlas.open(atlas))
    review.add_annotations([Annotation("detection", "reject", outline, "panel")], "test")
    total = solarscale.stats(atlas).rows[1]
    differences = {"kwp": 240 * KWP_PER_PIXEL, "added_kwp": 240 * KWP_PER_PIXEL}
    differences |= {"panel_pixels": 240, "added_count": 1, "buildings_with_pv": 1}
    for column, difference in differences.items():
        assert rows[column]["all", "all", 2021] - total[column] == pytest.approx(difference, 2e-3)
