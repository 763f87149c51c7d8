"""Lost and truncated files are errors, a rerun repairs them, and `prune` is safe to interrupt."""

import errno
import itertools
import os
import shutil
from functools import partial

import obstore
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from filelock import FileLock

import solarscale
from solarscale.atlas.layout import TABLE_COMMANDS, get_public_key, get_staged_key
from solarscale.atlas.locks import acquire_lock
from solarscale.atlas.publishing import publish_derived
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, MissingDataError
from solarscale.core.storage import StoragePrefix
from tests.helpers.faults import assert_same_year
from tests.helpers.years import bind_scan, make_panel, read_site_ids, scan_panels, snapshot_files

SHARD = "runs/2024-*/*.zarr/mask/c/0/1"


@pytest.fixture(scope="module")
def template_atlas(tmp_path_factory, stub_model_path):
    """Two years with changes, stats and a review sample. The imagery is beside the atlas."""
    directory = tmp_path_factory.mktemp("integrity")
    atlas = directory / "atlas"
    for year, plot_indices in ((2023, (0, 3)), (2024, (3, 8))):
        panels = list(map(make_panel, plot_indices))
        scan_panels(bind_scan(stub_model_path, atlas), directory, year, panels)
    solarscale.change(atlas, second_look=False)
    solarscale.stats(atlas)
    solarscale.review_sample(atlas, year=2024)
    return atlas


@pytest.fixture
def atlas(template_atlas, tmp_path):
    return shutil.copytree(template_atlas, tmp_path / "atlas")


@pytest.fixture
def rescan_year(template_atlas, run_scan):
    return lambda year: run_scan(template_atlas.parent / f"{year}.tif", year=year)


def delete_files(atlas, *patterns):
    for pattern in patterns:
        (path,) = atlas.glob(pattern)
        path.unlink()


def truncate_file(atlas, pattern, fraction=0.5):
    (path,) = atlas.glob(pattern)
    os.truncate(path, int(path.stat().st_size * fraction))


def delete_block(atlas):
    result_path = min(atlas.glob("runs/2024-*/blocks/*"))
    result_path.unlink()
    (store,) = atlas.glob("runs/2024-*/*.zarr")
    delete_files(store, "mask/c/1/0", "probability/c/1/0")


@pytest.mark.parametrize(
    ("inject_fault", "block_count"),
    [
        (lambda atlas: delete_files(atlas, SHARD), 1),
        (lambda atlas: truncate_file(atlas, SHARD), 1),
        (lambda atlas: truncate_file(atlas, SHARD, 0), 1),
        (delete_block, 1),
        (lambda atlas: delete_files(atlas, "runs/2024-*/*.zarr/x/c/0"), 0),
        (lambda atlas: truncate_file(atlas, "runs/2024-*/*.zarr/zarr.json"), 0),
        (lambda atlas: truncate_file(atlas, "runs/2024-*/coverage.parquet"), 0),
    ],
    ids=["shard", "truncated", "empty", "block", "coordinates", "metadata", "coverage"],
)
def test_unreadable_scan_is_error_until_rescan(
    atlas, template_atlas, rescan_year, tmp_path, inject_fault, block_count
):
    inject_fault(atlas)

    for read_atlas in (
        partial(solarscale.open_rasters, year=2024),
        partial(solarscale.stats, grid_km=1),
        partial(solarscale.change, second_look=False, redo=True),
        partial(solarscale.export, out=tmp_path / "maps"),
    ):
        with pytest.raises(MissingDataError, match="scan of 2024 again"):
            read_atlas(atlas)
    assert not (tmp_path / "maps").exists()

    assert rescan_year(2024).blocks_run == block_count
    assert_same_year(atlas, template_atlas)


@pytest.mark.parametrize("inject_fault", [delete_files, truncate_file])
def test_unreadable_table_is_error_until_rescan(atlas, rescan_year, inject_fault):
    inject_fault(atlas, "runs/2024-*/installations.parquet")
    inject_fault(atlas, "installations/year=2024/part-0.parquet")

    for read_atlas in (partial(solarscale.query, table="installations"), solarscale.report):
        with pytest.raises(MissingDataError, match="scan of 2024 again"):
            read_atlas(atlas)

    assert rescan_year(2024).blocks_run == 0
    assert solarscale.query(atlas, year=2024).count == 2
    assert Atlas.open(atlas).is_year_published(2024)


def test_atlas_without_runs_is_rebuilt(atlas, template_atlas, rescan_year):
    expected_rows = solarscale.query(atlas, table="stats").rows
    shutil.rmtree(atlas / "runs")

    for year in (2023, 2024):
        assert rescan_year(year).blocks_run == 4

    assert solarscale.stats(atlas).recomputed
    assert solarscale.query(atlas, table="stats").rows == expected_rows
    assert read_site_ids(atlas) == read_site_ids(template_atlas)
    assert_same_year(atlas, template_atlas)


def test_site_ids_persist_with_missing_runs_and_changed_imagery(
    atlas, template_atlas, run_scan, tmp_path
):
    shutil.rmtree(atlas / "runs")
    for year, plot_indices in ((2023, (0, 3)), (2024, (1, 3, 8))):
        scan_panels(run_scan, tmp_path, year, list(map(make_panel, plot_indices)))

    solarscale.change(atlas, second_look=False)

    assert read_site_ids(template_atlas).items() < read_site_ids(atlas).items()


@pytest.mark.parametrize("pattern", ["runs/maps-*/*/change/c/0/0", "runs/change-*/changes/*"])
def test_unreadable_changes_are_error_until_change(atlas, tmp_path, pattern):
    export_changes = partial(solarscale.export, atlas, out=tmp_path / "maps", year=2024)
    delete_files(atlas, pattern)
    with pytest.raises(MissingDataError, match="run change again"):
        export_changes()
    assert solarscale.change(atlas, second_look=False).recomputed
    assert export_changes().files["change"] == 4


def test_shard_deleted_during_read_is_error(atlas, tmp_path):
    (rasters,) = solarscale.open_rasters(atlas, 2024).values()

    def delete_shard(event):
        for path in atlas.glob(SHARD):
            path.unlink()

    with pytest.raises(MissingDataError, match="prune"):
        solarscale.export(atlas, out=tmp_path / "maps", what="mask", progress=delete_shard)
    with pytest.raises(MissingDataError, match="prune"):
        rasters["mask"].compute()


@pytest.mark.parametrize("lock_name", ["change", "stats", "year 2024"])
def test_rejected_drop_year_changes_nothing(atlas, lock_name):
    snapshot = snapshot_files(atlas)
    root = StoragePrefix.from_location(atlas)
    with acquire_lock(root, lock_name), pytest.raises(InputError, match="another process"):
        solarscale.prune(atlas, drop_year=2024)
    assert snapshot_files(atlas) == snapshot


def test_drop_year_matches_dry_run_and_sets_reviews_aside(atlas):
    superseded_run = atlas / "runs" / f"stats-{0:016x}"
    superseded_run.mkdir()
    (superseded_run / "stats.parquet").write_bytes(b"rows")
    planned_result = solarscale.prune(atlas, drop_year=2024, dry_run=True)

    result = solarscale.prune(atlas, drop_year=2024)

    assert (result.runs, result.bytes) == (planned_result.runs, planned_result.bytes)
    assert len(result.runs) == 2
    assert not list(atlas.glob("reviews/*/year=2024/*"))
    assert len(list(atlas.glob("reviews/dropped/samples/year=2024/*"))) == 1
    assert not (atlas / "changes").exists()
    with pytest.raises(InputError, match="has no year 2024"):
        solarscale.prune(atlas, drop_year=2024)


def interrupt_at_write(monkeypatch, write_index, operation):
    """Run `operation` up to a write. Return False if it finishes with fewer writes."""
    write_indices = itertools.count()

    def intercept_write(write, *args, **kwargs):
        if next(write_indices) >= write_index:
            raise KeyboardInterrupt
        return write(*args, **kwargs)

    with monkeypatch.context() as patch:
        for name in ("put", "copy", "rename", "delete"):
            patch.setattr(obstore, name, partial(intercept_write, getattr(obstore, name)))
        try:
            operation()
        except KeyboardInterrupt:
            return True
    return False


def read_public_files(atlas):
    return {
        path: path.read_bytes() for name in TABLE_COMMANDS for path in atlas.glob(f"{name}/**/*.*")
    }


def test_interrupted_publication_never_mixes_two_runs(atlas, monkeypatch):
    record = Atlas.open(atlas).manifest.derived["change"]
    old_files = read_public_files(atlas)
    new_record = record.model_copy(update={"run": "change-new"})
    for table in record.tables:
        path = atlas / get_staged_key(new_record.run, table)
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"site_id": [99]}), path)

    def publish_record(record):
        publish_derived(Atlas.open(atlas), "change", record)

    for write_index in itertools.count():
        publish_record(record)
        assert read_public_files(atlas) == old_files
        is_interrupted = interrupt_at_write(
            monkeypatch, write_index, partial(publish_record, new_record)
        )
        files = read_public_files(atlas)
        paths = {atlas / get_public_key(table) for table in record.tables} & files.keys()
        are_old = {files[path] == old_files[path] for path in paths}
        assert len(are_old) <= 1
        if not is_interrupted:
            break
    assert (len(paths), are_old) == (len(record.tables), {False})


@pytest.mark.parametrize("write_index", [1, 2, 4])
def test_interrupted_drop_year_is_completed_by_rerun(atlas, monkeypatch, write_index):
    drop_year = partial(solarscale.prune, atlas, drop_year=2024)
    assert interrupt_at_write(monkeypatch, write_index, drop_year)

    drop_year()

    assert {path.parent.name for path in read_public_files(atlas)} == {"year=2023"}
    assert not [*atlas.glob("runs/2024-*"), *atlas.glob("stac/items/2024*")]


@pytest.mark.parametrize(("code", "exit_code"), [(errno.ENOSPC, 3), (errno.EROFS, 2)])
@pytest.mark.parametrize(
    "command", [["change"], ["stats"], ["prune", "--drop-year=2024"], ["export", "--what=stac"]]
)
def test_full_or_read_only_disk_has_one_exit_code(
    atlas, run_cli, monkeypatch, command, code, exit_code
):
    def raise_os_error(*args, **kwargs):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(FileLock, "acquire", raise_os_error)
    result = run_cli(*command, atlas)
    assert result.exit_code == exit_code
    assert os.strerror(code) in result.stderr
