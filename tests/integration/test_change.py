"""`change` reports real changes only: not shifts, coverage gaps or noise around the threshold."""

import json
import shlex
import subprocess
import sys
from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest
import rasterio

import solarscale
from solarscale.atlas.rasters import GAINED, KEPT, LOST
from solarscale.core.errors import InputError
from solarscale.core.executor import SERIAL_EXECUTOR
from solarscale.geo.grid import Grid
from solarscale.models.artifact import Model
from solarscale.models.networks.container import Networks
from tests.helpers.models import build_stub_model
from tests.helpers.synthetic import GRID, paint_panels, read_table, write_raster
from tests.helpers.years import (
    IMAGE_SHAPE,
    bind_scan,
    make_panel,
    read_changes,
    read_statuses,
    scan_panels,
    snapshot_files,
)

WEAK_PANEL_COLOR = (100, 100, 172)
"""The stub model gives this color a probability of 0.31."""
SCREENED_PANEL_COLOR = (80, 80, 200)
UNCHANGED_PLOTS = [0, 3, 7, 8, 9, 12]


@pytest.fixture
def scan_year(run_scan, tmp_path):
    return partial(scan_panels, run_scan, tmp_path)


@pytest.fixture
def atlas(tmp_path):
    return tmp_path / "atlas"


def paint_with_weak_panels(panels, weak_panels, color=WEAK_PANEL_COLOR):
    pixels = paint_panels(IMAGE_SHAPE, panels)
    for top, left, bottom, right in weak_panels:
        pixels[top:bottom, left:right] = color
    return pixels


def read_change_map(atlas, year):
    (rasters,) = solarscale.open_rasters(atlas, year).values()
    return rasters["change"].to_numpy()[: IMAGE_SHAPE[0], : IMAGE_SHAPE[1]]


def count_change_codes(codes):
    return [np.count_nonzero(codes == code) for code in (GAINED, LOST, KEPT)]


@pytest.fixture(scope="module")
def shifted_atlas(stub_model_path, tmp_path_factory):
    """Two compared years with every status. The second is shifted and lacks its eastern strip."""
    directory = tmp_path_factory.mktemp("shifted")
    scan_year = partial(scan_panels, bind_scan(stub_model_path, directory / "atlas"), directory)
    scan_year(2020, [*map(make_panel, [*UNCHANGED_PLOTS, 1, 2, 5]), make_panel(6, 24, 40)])
    make_shifted_panel = partial(make_panel, down=3, east=4)
    later_panels = [
        *map(make_shifted_panel, [*UNCHANGED_PLOTS, 4, 6]),
        make_shifted_panel(2, 24, 40),
    ]
    scan_year(2022, later_panels, slice(0, 400))
    solarscale.change(directory / "atlas")
    return directory / "atlas"


def test_change_assigns_every_status_despite_shift(shifted_atlas):
    changed_plots = {1: "removed", 2: "expanded", 4: "added", 5: "unobserved", 6: "reduced"}
    expected = dict.fromkeys(UNCHANGED_PLOTS, "unchanged") | changed_plots
    assert read_statuses(shifted_atlas, 2022) == expected
    rows = read_changes(shifted_atlas, 2022)
    assert rows["confirmed"].all()
    assert not rows["inferred"].any()
    assert set(rows["previous_year"]) == {2020}


def test_change_reports_compared_areas(shifted_atlas):
    rows = read_changes(shifted_atlas, 2022)
    assert np.isnan(rows["area_after_m2"][5])
    areas = rows.loc[2, ["area_before_m2", "area_after_m2"]].tolist()
    assert areas == pytest.approx([21.6, 86.4], 1e-3)
    assert rows["area_before_m2"][4] == 0
    assert rows["area_after_m2"][1] == 0


def test_change_reports_shift_and_counts(shifted_atlas):
    shift = read_changes(shifted_atlas, 2022).loc[0, ["shift_east_m", "shift_north_m"]].tolist()
    assert shift == pytest.approx([1.2, -0.9], abs=0.05)
    (summary,) = solarscale.change(shifted_atlas).years
    assert (summary["shift_m"], summary["added"], summary["unchanged"]) == (1.5, 1, 6)


def test_change_map_is_aligned_with_later_year(shifted_atlas):
    codes = read_change_map(shifted_atlas, 2022)
    assert count_change_codes(codes) == [240 + 720, 240 + 720, 8 * 240]
    assert (codes[:, 400:] == 255).all()


def test_change_map_exports_as_cog(shifted_atlas, tmp_path):
    solarscale.export(shifted_atlas, out=tmp_path / "cogs", what="change")
    with rasterio.open(sorted((tmp_path / "cogs/change_2022").iterdir())[1]) as cog:
        assert cog.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
        assert cog.transform.almost_equals(GRID.transform)
        assert cog.nodata == 255
        assert (cog.read(1) == read_change_map(shifted_atlas, 2022)[:256, :256]).all()


def test_change_rerun_writes_nothing(shifted_atlas):
    files = snapshot_files(shifted_atlas)
    assert not solarscale.change(shifted_atlas).recomputed
    assert snapshot_files(shifted_atlas) == files


def test_change_finds_no_change_in_identical_imagery(scan_year, atlas):
    overlapping_boxes = [(200, 20, 204, 80), (200, 20, 240, 24), (210, 30, 220, 50)]
    for year in (2020, 2021):
        scan_year(year, [*map(make_panel, range(12)), *overlapping_boxes])
    assert solarscale.change(atlas).recomputed
    rows = read_table(atlas, "changes")
    assert len(rows) == 14
    assert set(rows["status"]) == {"unchanged"}
    assert not rows["inferred"].any()
    assert set(np.unique(read_change_map(atlas, 2021))) == {0, KEPT}


def test_change_matches_neighbors_when_shift_exceeds_half_their_spacing(scan_year, atlas):
    row_houses = [(50, left, 60, left + 8) for left in range(20, 300, 20)]  # 6 m apart.
    panels = [*row_houses, *map(make_panel, range(12, 16))]
    scan_year(2020, panels)
    scan_year(2021, [(top, left + 14, bottom, right + 14) for top, left, bottom, right in panels])
    (summary,) = solarscale.change(atlas).years
    assert (summary["unchanged"], summary["added"], summary["removed"]) == (18, 0, 0)
    assert summary["shift_m"] == 4.2


def test_change_finds_large_shift(scan_year, atlas):
    plots = [0, 1, 2, 6, 8, 12, 13]
    scan_year(2020, [make_panel(plot, 8 + plot) for plot in [*plots, 7]])
    scan_year(2021, [make_panel(plot, 8 + plot, down=45, east=130) for plot in plots])
    result = solarscale.change(atlas, max_shift_m=10)
    (summary,) = result.years
    assert (summary["added"], summary["removed"], summary["shift_m"]) == (0, 0, None)
    rows = read_table(atlas, "changes")
    assert summary["unconfirmed"] == (rows["status"] != "unobserved").sum() > 0
    assert rows["shift_east_m"].isna().all()
    assert "georeferencing" in result.warnings[0]
    assert count_change_codes(read_change_map(atlas, 2021))[:2] == [0, 0]
    assert not solarscale.change(atlas).recomputed

    result = solarscale.change(atlas, max_shift_m=100)
    (summary,) = result.years
    assert (summary["unchanged"], summary["removed"], summary["shift_m"]) == (7, 1, 41.3)
    assert not result.warnings
    gained_count, lost_count, _ = count_change_codes(read_change_map(atlas, 2021))
    assert (gained_count, lost_count) == (0, 15 * 20)


def test_change_map_masks_outline_noise_but_not_neighboring_addition(scan_year, atlas):
    scan_year(2020, [make_panel(0, 40, 40), make_panel(2), make_panel(4)])
    neighbor = make_panel(0, east=51)
    scan_year(2021, [make_panel(0, 38, 42), neighbor, make_panel(2), make_panel(4)])
    (summary,) = solarscale.change(atlas).years
    assert (summary["unchanged"], summary["added"]) == (3, 1)
    assert count_change_codes(read_change_map(atlas, 2021))[:2] == [240, 0]


def test_change_treats_splits_and_merges_as_unchanged(scan_year, atlas):
    def make_halves(plot_index):
        return [make_panel(plot_index, columns=22), make_panel(plot_index, columns=22, east=27)]

    scan_year(2020, [make_panel(0, columns=49), *make_halves(1)])
    scan_year(2021, [*make_halves(0), make_panel(1, columns=49)])
    solarscale.change(atlas)
    assert read_statuses(atlas, 2021) == {0: "unchanged", 1: "unchanged"}
    sites = read_table(atlas, "sites")
    assert sorted(sites["state"]) == ["merged", "present", "present"]
    assert sites["merged_into"].dropna().tolist() == [read_changes(atlas, 2021)["site_id"][1]]


def test_change_compares_each_location_with_its_last_observation(scan_year, atlas):
    west = slice(0, 260)
    east = slice(230, 500)
    farm = (230, 150, 290, 350)
    scan_year(2020, [make_panel(0), make_panel(1), farm], west)
    scan_year(2021, [make_panel(4), farm], east)
    scan_year(2022, [make_panel(0), make_panel(2), farm], west)
    scan_year(2023, [*map(make_panel, (0, 2, 4, 5)), farm])
    solarscale.change(atlas)

    assert set(read_statuses(atlas, 2021).values()) == {"unobserved"}
    expected = {0: "unchanged", 1: "removed", 2: "added", 4: "unobserved", 19: "unchanged"}
    assert read_statuses(atlas, 2022) == expected
    previous_years = read_changes(atlas, 2022)["previous_year"]
    assert previous_years[[0, 1, 2, 4]].tolist() == [2020, 2020, 2020, 2021]
    rows = read_changes(atlas, 2023)
    assert rows["status"].tolist() == ["unchanged"] * 3 + ["added", "unchanged"]
    assert rows["previous_year"][[0, 4, 5]].tolist() == [2022, 2021, 2021]
    assert rows["area_before_m2"][19] == pytest.approx(rows["area_after_m2"][19], rel=1e-3)
    assert np.count_nonzero(read_change_map(atlas, 2023) == GAINED) == 240


def test_change_infers_weak_detections_as_unchanged(scan_year, atlas):
    weak_panels = [make_panel(1), make_panel(2, columns=60, east=20)]
    scan_year(2020, [], pixels=paint_with_weak_panels([make_panel(0), make_panel(2)], weak_panels))
    later_panels = [make_panel(1), make_panel(2, columns=80)]
    scan_year(2021, [], pixels=paint_with_weak_panels(later_panels, [make_panel(0)]))
    solarscale.change(atlas)
    rows = read_changes(atlas, 2021)
    assert rows["status"].tolist() == ["unchanged"] * 3
    assert rows["inferred"].all()
    assert not np.isin(read_change_map(atlas, 2021), (GAINED, LOST)).any()

    solarscale.change(atlas, faint=0.9)
    assert read_statuses(atlas, 2021) == {0: "removed", 1: "added", 2: "expanded"}


def test_change_revises_one_missed_year_but_not_two(scan_year, atlas):
    scan_year(2020, [make_panel(0), make_panel(1)])
    scan_year(2021, [], pixels=paint_with_weak_panels([], [make_panel(2)]))
    solarscale.change(atlas)
    assert read_statuses(atlas, 2021) == {0: "removed", 1: "removed"}

    scan_year(2022, [make_panel(0), make_panel(2)])
    scan_year(2023, [make_panel(0), make_panel(1), make_panel(2)])
    solarscale.change(atlas)
    assert read_statuses(atlas, 2021) == {0: "unchanged", 1: "removed", 2: "added"}
    assert read_changes(atlas, 2021)["inferred"].tolist() == [True, False, True]
    assert read_statuses(atlas, 2022) == {0: "unchanged", 2: "unchanged"}
    assert read_statuses(atlas, 2023) == {0: "unchanged", 1: "added", 2: "unchanged"}
    assert len(read_table(atlas, "sites")) == 3


@pytest.fixture
def screened_atlas(scan_year, atlas, tmp_path):
    """Two years in which the screen skipped plot 0 of 2020, although the ensemble detects it."""
    model = build_stub_model(screen_threshold=0.5)
    networks = Networks.from_model(model)
    networks.screen.layers[0].bias.data[0] = -150
    model_path = tmp_path / "strict-screen"
    Model(model.spec, networks.serialize_weights()).save(model_path)
    pixels = paint_with_weak_panels([make_panel(7)], [make_panel(0)], SCREENED_PANEL_COLOR)
    assert scan_year(2020, [], pixels=pixels, model=model_path).installations == 1
    scan_year(2021, [make_panel(0), make_panel(4), make_panel(7)], model=model_path)
    return atlas


def test_reinference_finds_skipped_panels_and_is_cached(screened_atlas, tmp_path):
    assert not solarscale.change(screened_atlas).warnings
    assert read_statuses(screened_atlas, 2021) == {0: "unchanged", 4: "added", 7: "unchanged"}

    (tmp_path / "2020.tif").unlink()
    assert not solarscale.change(screened_atlas, redo=True).warnings
    assert read_changes(screened_atlas, 2021)["inferred"].tolist() == [True, False, False]


@pytest.mark.parametrize("fault", ["moved", "overwritten", "without panels"])
def test_change_is_unconfirmed_until_imagery_is_restored(screened_atlas, tmp_path, run_cli, fault):
    backup = (tmp_path / "2020.tif").rename(tmp_path / "backup")
    if fault == "overwritten":
        (tmp_path / "2020.tif").write_bytes((tmp_path / "2021.tif").read_bytes())
    elif fault == "without panels":
        write_raster(tmp_path / "2020.tif", paint_panels(IMAGE_SHAPE, []))
    for expected_recomputed in (True, False):
        result = run_cli("change", screened_atlas, "--json")
        assert "confirmed = false: 2." in result.stderr
        assert "2020" in result.stderr
        assert json.loads(result.stdout)["recomputed"] == expected_recomputed
    rows = read_changes(screened_atlas, 2021)
    assert rows["status"][~rows["confirmed"]].to_dict() == {0: "added", 4: "added"}

    backup.replace(tmp_path / "2020.tif")
    assert not solarscale.change(screened_atlas).warnings
    assert read_statuses(screened_atlas, 2021)[0] == "unchanged"


def test_change_without_reinference_compares_each_tile_once(screened_atlas):
    events = []
    result = solarscale.change(screened_atlas, second_look=False, progress=events.append)
    assert (result.years[0]["added"], result.years[0]["unconfirmed"]) == (0, 2)
    assert "turned off" in result.warnings[0]
    assert [event.done for event in events if event.task == "Comparing"] == [0, 1]
    assert not solarscale.change(screened_atlas, second_look=False).recomputed


@pytest.mark.parametrize(
    ("earlier_options", "later_options"),
    [
        ({}, {"postprocess": {"threshold": 0.6}}),
        ({"postprocess": {"threshold": 0.6}}, {"postprocess": {"threshold": 0.5}}),
        ({"screen": False}, {"screen": True}),
    ],
)
def test_change_rejects_mixed_settings_with_working_rescan_command(
    scan_year, atlas, run_cli, tmp_path, monkeypatch, earlier_options, later_options
):
    scan_year(2020, [make_panel(0)], **earlier_options)
    scan_year(2021, [make_panel(0)], **later_options)
    files = snapshot_files(atlas)
    result = run_cli("change", atlas)
    assert result.exit_code == 2
    assert "--allow-mixed" in result.stderr
    assert snapshot_files(atlas) == files

    monkeypatch.chdir(tmp_path)
    config_command, _, scan_command = result.stderr.splitlines()[-1].rpartition(" && ")
    subprocess.run(config_command, shell=True, check=True)
    assert run_cli(*shlex.split(scan_command)[1:], "--ray", "off").exit_code == 0
    assert "unchanged" in run_cli("change", atlas).stdout


def test_change_compares_mixed_resolutions_with_allow_mixed(scan_year, atlas, tmp_path):
    build_stub_model(gsd=0.6).save(tmp_path / "coarse")
    scan_year(2020, list(map(make_panel, (0, 3, 1))), model=tmp_path / "coarse")
    scan_year(2021, list(map(make_panel, (0, 3, 4))))
    with pytest.raises(InputError, match=r"(?s)differ in model.*solarscale scan .* --year 2020"):
        solarscale.change(atlas)

    solarscale.change(atlas, allow_mixed=True)
    assert read_statuses(atlas, 2021) == {0: "unchanged", 1: "removed", 3: "unchanged", 4: "added"}
    assert count_change_codes(read_change_map(atlas, 2021)) == [240, 240, 480]


@pytest.mark.parametrize(("device", "expected"), [("cuda", "cuda"), ("auto", "cpu")])
def test_change_reserves_cluster_gpus_only_for_cuda(
    scan_year, atlas, monkeypatch, device, expected
):
    task_devices = []

    def open_stub_executor(mode, *, device):
        task_devices.append(device)
        return nullcontext(SERIAL_EXECUTOR)

    monkeypatch.setattr(
        "solarscale.analysis.change_detection.change.open_executor", open_stub_executor
    )
    scan_year(2020, [make_panel(0)])
    assert solarscale.change(atlas, ray="stub-cluster", device=device).sites == 1
    assert task_devices == [expected]


def test_commands_accept_single_year_without_panels(scan_year, atlas):
    scan_year(2019, [])
    assert solarscale.change(atlas).sites == 0
    assert solarscale.stats(atlas).rows[0]["installations"] == 0
    assert solarscale.query(atlas, table="sites").count == 0


def test_change_reports_new_zone_as_unobserved(scan_year, run_scan, atlas, tmp_path):
    scan_year(2019, [])
    solarscale.change(atlas)
    scan_year(2020, [make_panel(0)])
    other_grid = Grid("EPSG:32611", 0.3, (300_000.0, 4_080_000.0))
    pixels = paint_panels((100, 100), [make_panel(0)])
    run_scan(write_raster(tmp_path / "other.tif", pixels, grid=other_grid), year=2021)

    first, second = solarscale.change(atlas).years
    assert first["added"] == 1
    assert (second["unobserved"], second["removed"], second["added"]) == (2, 0, 0)
    assert (read_change_map(atlas, 2021) == 255).all()
    assert [row["installations"] for row in solarscale.stats(atlas).latest] == [2]


def test_commands_import_no_torch_without_reinference(scan_year, atlas):
    scan_year(2020, [make_panel(0)])
    scan_year(2021, [make_panel(0)])
    script = (
        "import sys, solarscale\n"
        "for name in ('change', 'stats', 'query', 'prune'):\n"
        "    getattr(solarscale, name)(sys.argv[1])\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, atlas], check=True)
