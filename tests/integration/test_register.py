"""`register` groups sites into systems with stable IDs, and decides their state from all years."""

import json
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

import solarscale
from solarscale.analysis.alignment.settings import Partitioning
from solarscale.analysis.annotation.annotations import Annotation, YearReview
from solarscale.analysis.capacity.options import CapacityOptions
from solarscale.analysis.system_register.register import update_register
from solarscale.atlas.locks import acquire_lock
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from tests.helpers.reviewer import build_outlines
from tests.helpers.synthetic import build_panel_frame, paint_panels, read_table
from tests.helpers.years import (
    IMAGE_SHAPE,
    get_plot_indices,
    make_panel,
    read_changes,
    scan_panels,
    snapshot_files,
)

LOW_CONFIDENCE_COLOR = (100, 100, 186)
"""The stub model's probability is 0.65."""
SUBTHRESHOLD_COLOR = (100, 100, 172)
"""The stub model's probability is 0.31."""
STABLE_PANELS = [make_panel(index) for index in (18, 19, 20, 22)]
"""They let `change` align the years."""


@pytest.fixture
def atlas(tmp_path):
    return tmp_path / "atlas"


@pytest.fixture
def scan_year(run_scan, tmp_path):
    def scan(year, panels, low_confidence=(), subthreshold=(), **options):
        pixels = paint_panels(IMAGE_SHAPE, panels + STABLE_PANELS)
        colors = {LOW_CONFIDENCE_COLOR: low_confidence, SUBTHRESHOLD_COLOR: subthreshold}
        for color, boxes in colors.items():
            for top, left, bottom, right in boxes:
                pixels[top:bottom, left:right] = color
        scan_panels(run_scan, tmp_path, year, [], pixels=pixels, screen=False, **options)

    return scan


def make_panels(*plot_indices):
    return [make_panel(index) for index in plot_indices]


def read_register(atlas):
    """Read the register, indexed by plot, without STABLE_PANELS."""
    frame = read_table(atlas, "register")
    assert frame["system_id"].is_unique
    plot_indices = get_plot_indices(frame)
    return frame.set_index(plot_indices)[plot_indices < 18].sort_index()


def update_system_ids(atlas, **options):
    solarscale.register(atlas, **options)
    return read_register(atlas)["system_id"].to_dict()


def annotate_panels(atlas, year, kind, value, panels):
    annotations = [Annotation(kind, value, outline, "panel") for outline in build_outlines(panels)]
    YearReview.open(Atlas.open(atlas), year).add_annotations(annotations, "test")


def write_buildings(path, boxes):
    building_ids = [f"building-{index}" for index in range(len(boxes))]
    build_panel_frame(boxes, building_id=building_ids).to_parquet(path)
    return path


def test_one_year_register_sums_to_installations(scan_year, atlas, run_cli):
    halves = [make_panel(1), make_panel(1, east=28)]  # 2.4 m apart.
    scan_year(2024, [make_panel(0), *halves], low_confidence=make_panels(2))
    result = json.loads(run_cli("register", atlas, "--json").stdout)
    assert result["systems"] == 7
    assert result["states"]["provisional"]["systems"] == 1

    register = read_register(atlas)
    assert register["site_count"].to_dict() == {0: 1, 1: 2, 2: 1}
    assert register["provisional_reason"].dropna().to_dict() == {2: "weak"}
    assert register[["commissioned_after", "mounting", "yield_kwh"]].isna().all(axis=None)
    assert set(register["commissioned_by"]) == {date(2024, 12, 31)}
    assert register.to_crs("EPSG:3035").area.tolist() == pytest.approx(register["area_m2"], 1e-3)
    totals = read_table(atlas)[["area_m2", "kwp"]].sum().tolist()
    for table in ("register", "detections"):
        assert read_table(atlas, table)[["area_m2", "kwp"]].sum().tolist() == pytest.approx(totals)
    assert solarscale.query(atlas, table="register").count == 7

    files = snapshot_files(atlas)
    assert "already up to date" in run_cli("register", atlas).stdout
    assert snapshot_files(atlas) == files
    for lock_name in ("change", "register"):
        with acquire_lock(Atlas.open(atlas).root, lock_name), pytest.raises(InputError):
            solarscale.register(atlas, redo=True)


def test_state_and_commissioning_window_use_all_years(scan_year, atlas):
    scan_year(
        2020,
        make_panels(0, 1, 2, 5, 8, 9),
        low_confidence=make_panels(6),
        subthreshold=make_panels(12),
        tags={"ACQUISITION_DATE": "2020-06-15"},
    )
    scan_year(
        2021,
        [*make_panels(2, 5, 7, 12), make_panel(9, rows=13)],
        low_confidence=make_panels(6),
        tags={"ACQUISITION_DATE": "2021-08-02"},
    )
    scan_year(
        2022,
        make_panels(1, 7, 9, 12),
        low_confidence=make_panels(6, 13),
        columns=slice(0, 390),  # Plot 5 is unobserved.
    )
    scan_year(2023, make_panels(1, 2, 7, 8, 9, 12), make_panels(6), columns=slice(0, 160))
    solarscale.register(atlas)
    register = read_register(atlas)
    assert register["state"].to_dict() == {
        **dict.fromkeys((1, 5, 6, 7, 9, 12), "present"),
        **dict.fromkeys((2, 13), "provisional"),
        **dict.fromkeys((0, 8), "removed"),
    }
    assert register["provisional_reason"].dropna().to_dict() == {2: "missing", 13: "missing"}
    assert register["previous_year"].dropna().to_dict() == {7: 2020, 13: 2021}
    window = register.loc[7, ["commissioned_after", "commissioned_by"]].tolist()
    assert window == [date(2020, 6, 15), date(2021, 8, 2)]
    assert register.loc[12, "first_year"] == 2020
    assert register.loc[5, "observed_by"] == date(2021, 8, 2)

    changes = read_changes(atlas, 2021)
    assert changes.loc[[0, 7], "status"].tolist() == ["removed", "added"]
    assert not changes["provisional"].any()
    assert changes.loc[7, ["kwp_before", "kwp_after"]].tolist() == [0, register.loc[7, "kwp"]]
    assert changes.loc[9, "area_after_m2"] > changes.loc[9, "area_before_m2"]
    assert changes.loc[9, "kwp_after"] == changes.loc[9, "kwp_before"]
    assert read_changes(atlas, 2022).query("provisional").index.tolist() == [2, 13]


def test_rebuilt_system_keeps_its_id_and_has_a_new_window(scan_year, atlas):
    scan_year(2020, make_panels(0))
    system_ids = update_system_ids(atlas)
    for year in (2021, 2022):
        scan_year(year, [])
    scan_year(2023, make_panels(0))
    assert update_system_ids(atlas) == system_ids
    row = read_register(atlas).loc[0]
    assert row[["state", "previous_year", "first_year"]].tolist() == ["present", 2022, 2023]


def test_system_ids_survive_backfills_rescans_and_footprints(scan_year, atlas, tmp_path):
    large_panel = make_panel(1, rows=20)
    scan_year(2022, [*make_panels(0, 2, 6), large_panel])
    initial_ids = update_system_ids(atlas)
    scan_year(2020, make_panels(0, 7))
    scan_year(2022, [make_panel(0, 13, 22, -1, -1), make_panel(2), large_panel, make_panel(8)])
    system_ids = update_system_ids(atlas)
    assert 6 not in system_ids
    assert all(system_ids[plot] == initial_ids[plot] for plot in (0, 1, 2))
    assert min(system_ids[7], system_ids[8]) > max(initial_ids.values())

    buildings = write_buildings(tmp_path / "buildings.parquet", [(10, 0, 50, 120)])
    merged_ids = update_system_ids(atlas, buildings=buildings)
    assert merged_ids == {0: system_ids[1]} | {plot: system_ids[plot] for plot in (2, 7, 8)}
    register = read_register(atlas)
    assert register.loc[0, ["state", "building_id"]].tolist() == ["present", "building-0"]
    assert register.loc[2, ["mounting", "provisional_reason"]].tolist() == [
        "ground",
        "off_building",
    ]
    links = pd.read_parquet(atlas / "system_links").dropna(subset="former_system_id")
    assert links[["former_system_id", "system_id"]].values.tolist() == [
        [system_ids[0], system_ids[1]]
    ]

    solarscale.prune(atlas)
    scan_year(2022, [*make_panels(0, 2, 6), large_panel])
    split_ids = update_system_ids(atlas, reset=True)
    assert all(split_ids[plot] == initial_ids[plot] for plot in (1, 2, 6))
    assert split_ids[0] > max(system_ids.values())


def test_changes_and_register_apply_verdicts(scan_year, atlas):
    halves = [make_panel(1), make_panel(1, east=28)]
    scan_year(2020, [make_panel(0), *halves])
    scan_year(2022, [*halves, make_panel(0), make_panel(6)], low_confidence=make_panels(2))
    system_ids = update_system_ids(atlas)
    annotate_panels(atlas, 2022, "detection", "reject", [halves[0], make_panel(6)])
    annotate_panels(atlas, 2022, "detection", "accept", make_panels(2))
    annotate_panels(atlas, 2022, "outline", "added", make_panels(7))
    assert solarscale.query(atlas, sql="FROM register WHERE review_state = 'drawn'").count == 1

    reviewed_ids = update_system_ids(atlas)
    assert reviewed_ids.pop(7) > max(system_ids.values())
    assert reviewed_ids == {plot: system_ids[plot] for plot in (0, 1, 2)}
    register = read_register(atlas)
    assert set(register["state"]) == {"present"}
    assert register["review_state"].tolist() == ["unreviewed", "unreviewed", "accepted", "drawn"]
    assert register["previous_year"].dropna().to_dict() == {2: 2020}
    additions = read_changes(atlas, 2022).query("status != 'unchanged'")
    assert additions["confirmed"].to_dict() == {2: True, 7: False}
    change_map = next(iter(solarscale.open_rasters(atlas, 2022).values()))["change"]
    top, left, bottom, right = make_panel(6)
    assert not change_map[top:bottom, left:right].any()

    annotate_panels(atlas, 2022, "detection", "accept", make_panels(6))
    assert update_system_ids(atlas)[6] == system_ids[6]


def test_rows_of_a_ground_mounted_plant_are_one_present_system(scan_year, atlas, tmp_path):
    rows = [make_panel(0, rows=6, columns=40, down=down) for down in (0, 26, 52)]  # 6 m apart.
    scan_year(2024, rows)
    buildings = write_buildings(tmp_path / "buildings.parquet", STABLE_PANELS)
    solarscale.register(atlas, buildings=buildings)
    register = read_register(atlas)[["state", "mounting", "site_count"]]
    assert register.values.tolist() == [["present", "ground", 3]]


def test_register_is_independent_of_tiling(scan_year, tmp_path):
    """One building spans many tiles, and is split again in the last run."""
    rng = np.random.default_rng(0)
    buildings = write_buildings(tmp_path / "buildings.parquet", [(80, 0, 130, 500)])
    one_tile = Partitioning(partition_bits=10, neighborhood_bits=10)  # Squares of about 20 m.
    partitionings = {"one": one_tile, "many": replace(one_tile, max_tile_rows=12)}
    for year, options in ((2020, {"buildings": buildings}), (2021, {"reset": True})):
        panels = [make_panel(index) for index in range(18) if rng.random() < 0.8]
        events = []
        for name, partitioning in partitionings.items():
            scan_year(year, panels, out=tmp_path / name)
            update_register(
                tmp_path / name,
                options=CapacityOptions(**options),
                partitioning=partitioning,
                progress=events.append,
            )
        assert max(event.total for event in events if event.task == "Registering") > 1
        first, second = (read_table(tmp_path / name, "register") for name in partitionings)
        assert first["system_id"].is_unique
        pd.testing.assert_frame_equal(first, second)


def test_deleted_links_are_restored_or_refused(scan_year, atlas):
    scan_year(2024, [])
    solarscale.register(atlas)
    system_ids = read_table(atlas, "register")["system_id"].tolist()
    next(atlas.glob("runs/register-*/system_links.parquet")).unlink()
    solarscale.register(atlas, tilt_degrees=10)
    assert read_table(atlas, "register")["system_id"].tolist() == system_ids

    for path in [*atlas.glob("runs/register-*/system_links.*"), *atlas.glob("system_links/*")]:
        path.unlink()
    with pytest.raises(InputError, match="system IDs cannot be kept"):
        solarscale.register(atlas)
    solarscale.register(atlas, redo=True)
    assert read_table(atlas, "register")["system_id"].min() > max(system_ids)


def test_register_of_a_year_without_detections_is_empty(run_scan, tmp_path, atlas):
    scan_panels(run_scan, tmp_path, 2024, [])
    assert solarscale.register(atlas).systems == 0
    assert read_table(atlas, "register").empty


def test_years_that_are_not_comparable_need_consent_once(run_scan, scan_year, tmp_path, atlas):
    scan_year(2020, [])
    scan_panels(run_scan, tmp_path, 2021, STABLE_PANELS, screen=True)
    with pytest.raises(InputError, match="differ in screen"):
        solarscale.register(atlas)
    solarscale.change(atlas, allow_mixed=True)
    assert solarscale.register(atlas, tilt_degrees=10).systems == len(STABLE_PANELS)
    solarscale.change(atlas, allow_mixed=True, tolerance_m=3)
    assert not (atlas / "register").exists()
