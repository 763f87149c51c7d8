"""Failures during a scan lose no finished work, and never publish an incorrect year."""

import json
import subprocess
import sys
import tracemalloc
from pathlib import Path

import geopandas
import pyarrow.parquet as pq
import pytest

import solarscale
from solarscale.atlas.locks import acquire_lock, get_year_lock_name
from solarscale.atlas.schemas import INSTALLATIONS_SCHEMA
from solarscale.core.errors import IncompleteError, InputError, StorageError
from solarscale.core.storage import StoragePrefix
from tests.helpers.faults import PANELS, SHAPE, assert_same_year, corrupt_tile, write_tiles
from tests.helpers.kills import SCENARIOS
from tests.helpers.models import build_stub_model
from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.synthetic import paint_panels, read_table, write_raster

PIXEL_COUNT = SHAPE[0] * SHAPE[1]


@pytest.fixture
def tiles(tmp_path):
    return write_tiles(tmp_path / "tiles")


@pytest.fixture
def incomplete_atlas(run_scan, tiles, tmp_path):
    """An atlas whose scan failed on the corrupt file `0-2.tif`."""
    corrupt_tile(tiles / "0-2.tif", 1)
    with pytest.raises(IncompleteError):
        run_scan(tiles)
    return tmp_path / "atlas"


def test_corrupt_source_fails_only_its_blocks(run_cli, stub_model_path, tiles, incomplete_atlas):
    result = run_cli(
        "scan",
        tiles,
        "--year=2024",
        "--out",
        incomplete_atlas,
        "--model",
        stub_model_path,
        "--json",
    )

    counts = json.loads(result.stdout)
    assert (result.exit_code, counts["blocks_failed"], counts["blocks_skipped"]) == (3, 1, 2)
    assert "0-2.tif: cannot read" in result.stderr
    assert not (incomplete_atlas / "installations").exists()
    assert "2024: scan failed, 2/3 blocks, 1 failed" in run_cli("status", incomplete_atlas).stdout


def test_scan_resumes_after_corrupt_source_is_restored(run_scan, tiles, incomplete_atlas, tmp_path):
    intact_tiles = write_tiles(tmp_path / "intact")
    run_scan(intact_tiles, out=tmp_path / "expected")
    (intact_tiles / "0-2.tif").replace(tiles / "0-2.tif")

    result = run_scan(tiles)

    assert (result.blocks_run, result.blocks_skipped) == (2, 1)
    assert_same_year(incomplete_atlas, tmp_path / "expected")


def test_accepted_gaps_are_unobserved_and_retried_by_later_scan(run_scan, tiles, tmp_path):
    corrupt_tile(tiles / "0-2.tif", 1)

    for _ in range(2):
        result = run_scan(tiles, accept_gaps=True)
        assert (result.pixels, result.blocks_failed) == (PIXEL_COUNT - 128 * 128, 0)

    rows = read_table(tmp_path / "atlas")
    assert rows.loc[rows["truncated"], "pixels"].tolist() == [12 * 30]
    status = solarscale.status(tmp_path / "atlas")
    assert "0-2.tif" in status.years[0].gaps[0]
    assert not status.scans
    with pytest.raises(IncompleteError, match=r"0-2\.tif"):
        run_scan(tiles)


def test_accepted_gaps_list_every_corrupt_file_of_block(run_scan, tiles, tmp_path):
    names = ["0-0.tif", "0-1.tif", "0-2.tif"]
    for name in names:
        corrupt_tile(tiles / name, 1)

    for _ in range(2):
        result = run_scan(tiles, accept_gaps=True, block_px=2048)
        gaps = solarscale.status(tmp_path / "atlas").years[0].gaps
        assert [Path(gap.partition(":")[0]).name for gap in gaps] == names
        assert result.errors == gaps


def test_corrupt_header_blocks_publishing_but_not_scanning(run_scan, tiles, tmp_path):
    (tiles / "0-2.tif").write_bytes(b"")

    with pytest.raises(IncompleteError, match=r"0-2\.tif: not a readable") as error_info:
        run_scan(tiles)
    assert error_info.value.result.blocks_run == 2
    assert not solarscale.status(tmp_path / "atlas").years

    result = run_scan(tiles, accept_gaps=True)
    assert (result.blocks_run, result.pixels) == (0, PIXEL_COUNT * 2 // 3)
    with pytest.raises(IncompleteError):
        run_scan(tiles)

    run_scan(tiles, exclude=["0-2.*"])
    assert solarscale.status(tmp_path / "atlas").years[0].gaps == []


def test_scan_recomputes_only_blocks_of_added_or_replaced_files(run_scan, tmp_path):
    tiles = write_tiles(tmp_path / "tiles", shape=(256, 1280))
    run_scan(tiles)
    assert run_scan(tiles).blocks_run == 0

    write_raster(tiles / "0-0.tif", paint_panels((256, 256), [(50, 50, 70, 70)]))
    assert run_scan(tiles).blocks_run == 2, "the file's block, and the block whose margin it is in"

    write_raster(tiles / "far.tif", paint_panels((64, 64), [(9, 9, 30, 30)]), top=600)
    assert run_scan(tiles).blocks_run == 1

    run_scan(tiles, out=tmp_path / "expected")
    assert_same_year(tmp_path / "atlas", tmp_path / "expected")


@pytest.mark.parametrize("setting", ["model", "postprocess", "screen", "white_level"])
def test_changed_setting_reuses_no_block_and_keeps_year_readable(
    run_scan, tiles, tmp_path, setting
):
    atlas = tmp_path / "atlas"
    run_scan(tiles)
    published_rows = read_table(atlas)
    build_stub_model(members=("a", "b")).save(tmp_path / "other")
    new_values = {
        "model": tmp_path / "other",
        "postprocess": {"threshold": 0.9},
        "screen": False,
        "white_level": 250,
    }
    observed_states = set()

    def record_state(event):
        state = solarscale.status(atlas).years[0].state
        observed_states.add((read_table(atlas).equals(published_rows), state))

    result = run_scan(tiles, progress=record_state, **{setting: new_values[setting]})

    assert result.blocks_run == 3
    assert observed_states == {(True, "published")}


def test_year_lock_rejects_same_year_but_not_other_years(run_scan, tiles, tmp_path):
    with acquire_lock(StoragePrefix.from_location(tmp_path / "atlas"), get_year_lock_name(2024)):
        with pytest.raises(InputError, match="another process is writing year 2024"):
            run_scan(tiles)
        assert run_scan(tiles, year=2025).installations == len(PANELS)


def test_status_follows_interrupted_scan(run_cli, run_scan, tmp_path, monkeypatch):
    monkeypatch.setattr("solarscale.inference.runner._PROGRESS_SAVE_INTERVAL_S", 0)
    atlas = tmp_path / "atlas"
    tiles = write_tiles(tmp_path / "tiles", shape=(256, 4096))
    running_scans = []

    def interrupt_scan(event):
        if event.done == 2:
            running_scans.extend(solarscale.status(atlas).scans)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_scan(tiles, progress=interrupt_scan)

    assert (running_scans[0].state, running_scans[0].blocks) == ("running", 16)
    assert running_scans[0].seconds_left > 0
    (stopped_scan,) = json.loads(run_cli("status", atlas, "--json").stdout)["scans"]
    assert stopped_scan["state"] == "stopped"
    assert stopped_scan["blocks_done"] >= 2
    assert run_scan(tiles).blocks_skipped == stopped_scan["blocks_done"]
    assert "2024: published, 4 installations" in run_cli("status", atlas).stdout


def test_status_rejects_directory_that_is_not_atlas(run_cli, tiles):
    assert run_cli("status", tiles).exit_code == 2


def test_failed_write_leaves_scan_incomplete(run_scan, tiles, monkeypatch):
    original_write = StoragePrefix.write

    def write_or_fail(prefix, key, data):
        if "installations.parquet" in key:
            raise StorageError(f"{key}: No space left on device")
        original_write(prefix, key, data)

    with monkeypatch.context() as patch:
        patch.setattr(StoragePrefix, "write", write_or_fail)
        with pytest.raises(IncompleteError, match="No space left"):
            run_scan(tiles)

    assert run_scan(tiles).blocks_skipped == 3


def test_commands_resume_to_same_atlas_after_kills_and_full_disk():
    command = [sys.executable, "-m", "tests.helpers.kills", "--kills=6", "--seed=1"]

    process = subprocess.run(command, cwd=REPOSITORY_ROOT, capture_output=True, text=True)

    assert process.returncode == 0, process.stderr
    outcomes = json.loads(process.stdout)
    assert all(outcomes[name] for name in (*SCENARIOS, "full disk", "while publishing"))


def test_scan_memory_does_not_grow_with_area(run_scan, tmp_path):
    peak_bytes = []
    for index, block_count in enumerate([4, 4, 24]):  # The first scan fills the caches.
        pixels = paint_panels((512, 512 * block_count), PANELS)
        path = write_raster(tmp_path / f"{index}.tif", pixels)
        tracemalloc.start()
        run_scan(path, out=tmp_path / f"atlas{index}", block_px=512)
        peak_bytes.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()

    assert peak_bytes[2] - peak_bytes[1] < 20 * 512 * 512, "less than one byte per added pixel"


def test_scan_writes_each_shard_once_after_metadata(run_scan, tmp_path, monkeypatch):
    original_write = StoragePrefix.write
    keys = []

    def record_write(prefix, key, data):
        keys.append(key)
        original_write(prefix, key, data)

    monkeypatch.setattr(StoragePrefix, "write", record_write)

    run_scan(write_tiles(tmp_path / "tiles", [(20, 30, 32, 50)]))

    shard_keys = [key for key in keys if "/probability/c/" in key or "/mask/c/" in key]
    assert len(shard_keys) == len(set(shard_keys)) == 6
    last_metadata_index = max(index for index, key in enumerate(keys) if key.endswith("zarr.json"))
    assert last_metadata_index < keys.index(shard_keys[0])


def test_year_without_panels_has_standard_schema(run_scan, tiles, tmp_path):
    run_scan(tiles)
    run_scan(write_raster(tmp_path / "empty.tif", paint_panels((64, 64))), year=2025)

    paths = sorted((tmp_path / "atlas/installations").glob("*/*.parquet"))
    assert [pq.read_schema(path).equals(INSTALLATIONS_SCHEMA) for path in paths] == [True, True]
    rows = geopandas.read_parquet(paths[1])
    assert rows.empty
    assert rows.crs == "OGC:CRS84"
    geo_metadata = json.loads(pq.read_schema(paths[1]).metadata[b"geo"])
    assert "bbox" not in geo_metadata["columns"]["geometry"]
    assert len(read_table(tmp_path / "atlas")) == len(PANELS)
