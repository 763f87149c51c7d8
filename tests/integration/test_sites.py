"""Site IDs are stable as an atlas changes, and outdated tables are never served."""

from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
import pytest

import solarscale
from solarscale.analysis.alignment.settings import ChangeSettings, Partitioning
from solarscale.analysis.change_detection.change import update_changes
from solarscale.atlas import publishing
from solarscale.atlas.locks import acquire_lock
from solarscale.atlas.store import Atlas
from solarscale.core.errors import IncompleteError, InputError
from solarscale.core.storage import StoragePrefix
from tests.helpers.synthetic import read_table
from tests.helpers.years import (
    make_panel,
    read_changes,
    read_site_ids,
    read_statuses,
    scan_panels,
    snapshot_files,
)


@pytest.fixture
def scan_year(run_scan, tmp_path):
    return partial(scan_panels, run_scan, tmp_path)


@pytest.fixture
def atlas(tmp_path):
    return tmp_path / "atlas"


def update_site_ids(atlas):
    solarscale.change(atlas)
    assert read_table(atlas, "sites")["site_id"].is_unique
    return read_site_ids(atlas)


def list_run_names(atlas):
    return {path.name for path in (atlas / "runs").iterdir()}


def raise_interruption(*_):
    raise IncompleteError("interrupted")


def test_site_ids_survive_later_years_backfills_and_rescans(scan_year, atlas):
    halves = [make_panel(7, columns=22), make_panel(7, columns=22, east=27)]
    scan_year(2020, [make_panel(0), make_panel(1), *halves])
    initial_ids = update_site_ids(atlas)
    linked_ids = set(pd.read_parquet(atlas / "site_links")["site_id"])
    half_ids = linked_ids - {initial_ids[2020, 0], initial_ids[2020, 1]}
    assert len(half_ids) == 2

    scan_year(2022, [make_panel(0), make_panel(2), *halves])
    extended_ids = update_site_ids(atlas)
    assert extended_ids.items() >= initial_ids.items()
    assert extended_ids[2022, 0] == initial_ids[2020, 0]

    scan_year(2018, [make_panel(0), make_panel(3), make_panel(7, columns=49)])
    backfilled_ids = update_site_ids(atlas)
    assert backfilled_ids.items() >= extended_ids.items()
    assert backfilled_ids[2018, 0] == initial_ids[2020, 0]
    assert read_statuses(atlas, 2020) == {0: "unchanged", 1: "added", 3: "removed", 7: "unchanged"}
    assert half_ids <= set(read_changes(atlas, 2022)["site_id"])

    scan_year(2022, [make_panel(0, 13, 22, -1, -1), make_panel(2, 13, 22, -1, -1)])
    scan_year(2020, [make_panel(0, 11, 19, 1, 1), make_panel(4)])
    rescanned_ids = update_site_ids(atlas)
    assert rescanned_ids[2020, 0] == backfilled_ids[2020, 0]
    assert rescanned_ids[2022, 2] == backfilled_ids[2022, 2]
    assert rescanned_ids[2020, 4] > max(backfilled_ids.values()), "a retired ID was reused"
    states = read_table(atlas, "sites").set_index("site_id")["state"]
    assert states[initial_ids[2020, 1]] == "retired"

    solarscale.prune(atlas)
    scan_year(2020, [make_panel(0), make_panel(1, down=14)])
    assert update_site_ids(atlas)[2020, 1] == initial_ids[2020, 1]


def test_sites_use_acquisition_dates_where_known(scan_year, atlas):
    scan_year(2020, [make_panel(0), make_panel(1)], tags={"ACQUISITION_DATE": "2020-06-15"})
    scan_year(2021, [make_panel(0), make_panel(1)], tags={"ACQUISITION_DATE": "2021-08-02"})
    scan_year(2022, [make_panel(0)])
    solarscale.change(atlas)
    sites = read_table(atlas, "sites").set_index("state")[["first_seen", "last_seen", "dated"]]
    assert sites.loc[["removed", "present"]].values.tolist() == [
        [date(2020, 6, 15), date(2021, 8, 2), True],
        [date(2020, 6, 15), date(2022, 1, 1), False],
    ]


def test_change_result_is_independent_of_tiling(scan_year, tmp_path):
    """Uses random panels, and a cluster of panels that spans many tiles."""
    rng = np.random.default_rng(0)
    for year in (2020, 2021, 2022):
        panels = [
            make_panel(index, *rng.integers(8, 30, 2)) for index in range(18) if rng.random() < 0.7
        ]
        chain = [(250, left, 260, left + 10) for left in range(10, 480, 16) if rng.random() < 0.9]
        for name in ("one", "many"):
            scan_year(year, panels + chain, out=tmp_path / name, screen=False)

    one_tile = Partitioning(partition_bits=10, neighborhood_bits=10)  # Squares of about 20 m.
    many_tiles = replace(one_tile, max_tile_rows=20, read_margin_m=1)
    events = []
    update_changes(tmp_path / "one", ChangeSettings(), partitioning=one_tile)
    update_changes(
        tmp_path / "many", ChangeSettings(), partitioning=many_tiles, progress=events.append
    )
    assert max(event.total for event in events if event.task == "Comparing") > 5
    for table in ("changes", "sites"):
        assert read_table(tmp_path / "one", table).equals(read_table(tmp_path / "many", table))


@pytest.fixture
def atlas_with_later_year(scan_year, atlas):
    """`change` and `stats` ran on 2020 and 2021, and 2022 was scanned afterwards."""
    scan_year(2020, [make_panel(0)])
    scan_year(2021, [make_panel(0)])
    solarscale.change(atlas)
    solarscale.stats(atlas)
    scan_year(2022, [make_panel(0)])
    return atlas


def test_query_warns_about_year_missing_from_derived_table(atlas_with_later_year, run_cli):
    arguments = ["query", atlas_with_later_year, "--table", "changes"]
    result = run_cli(*arguments)
    assert result.exit_code == 0
    assert "does not include 2022" in result.stderr
    assert run_cli(*arguments, "--year", 2022).exit_code == 2


def test_backfill_unpublishes_derived_tables(atlas_with_later_year, scan_year):
    atlas = atlas_with_later_year
    scan_year(2019, [make_panel(0)])
    for view, command in (("changes", "change"), ("sites", "change"), ("stats", "stats")):
        with pytest.raises(InputError, match=f"out of date.*solarscale {command}"):
            solarscale.query(atlas, sql=f"select count(*) from {view}")
        assert not list((atlas / view).rglob("*.parquet"))
    assert all("change" not in zone for zone in solarscale.open_rasters(atlas, 2021).values())
    result = solarscale.query(atlas, sql="select count(*) as sites from installations")
    assert result.rows == [{"sites": 4}]


def test_change_rerun_completes_interrupted_publication(scan_year, atlas, monkeypatch):
    scan_year(2020, [make_panel(0)])
    scan_year(2021, [make_panel(0)])
    solarscale.change(atlas)
    scan_year(2021, [make_panel(0), make_panel(1)])
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(publishing, "_publish_file", lambda *_: 1 / 0)
        solarscale.change(atlas)
    assert not solarscale.change(atlas).recomputed
    assert read_statuses(atlas, 2021) == {0: "unchanged", 1: "added"}


def test_prune_deletes_only_superseded_runs(scan_year, atlas, run_cli, monkeypatch):
    for panels in ([make_panel(0)], [make_panel(0), make_panel(4)]):
        for year in (2020, 2021):
            scan_year(year, panels)
        solarscale.change(atlas)
        solarscale.stats(atlas)
    with monkeypatch.context() as patch, pytest.raises(IncompleteError):
        patch.setattr(Atlas, "stage_table", raise_interruption)
        scan_year(2021, [make_panel(5)])
    (atlas / "runs" / "2020-my-notes").mkdir()
    run_names = list_run_names(atlas)
    files = snapshot_files(atlas)

    superseded = solarscale.prune(atlas, dry_run=True).runs
    kinds = sorted(name.split("-")[0] for name in superseded)
    assert kinds == ["2020", "change", "maps", "register", "stats"]
    for lock_name in ("year 2020", "change", "register"):
        with acquire_lock(StoragePrefix.from_location(atlas), lock_name):
            assert run_cli("prune", atlas).exit_code == 2
    assert snapshot_files(atlas) == files

    assert "Deleted" in run_cli("prune", atlas).stdout
    assert list_run_names(atlas) == run_names - set(superseded)
    assert snapshot_files(atlas) == {
        path: version for path, version in files.items() if set(path.parts).isdisjoint(superseded)
    }
    assert not solarscale.change(atlas).recomputed
    assert not solarscale.prune(atlas).runs
    (rasters,) = solarscale.open_rasters(atlas, 2021).values()
    assert int((rasters["change"] == 3).sum()) == int((rasters["mask"] == 1).sum()) == 480
