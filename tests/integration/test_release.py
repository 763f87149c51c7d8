"""Releases are immutable and atomic, and `release_diff` attributes each revision to its cause."""

import shutil
from unittest.mock import Mock

import geopandas
import pandas as pd
import pytest

import solarscale
from solarscale.analysis.annotation.annotations import Annotation, YearReview
from solarscale.analysis.releases import snapshot
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from solarscale.core.storage import StoragePrefix
from tests.helpers.models import build_stub_model
from tests.helpers.reviewer import build_outlines
from tests.helpers.s3 import run_s3_server
from tests.helpers.synthetic import build_panel_frame
from tests.helpers.years import bind_scan, get_plot_indices, make_panel, scan_panels

PANELS = [make_panel(index) for index in (0, 1, 4, 5)]


@pytest.fixture(scope="module")
def released_atlas(tmp_path_factory, stub_model_path):
    """An atlas of 2023 with the regions `west` (plots 0 to 2) and `east`, released as `first`."""
    directory = tmp_path_factory.mktemp("released")
    atlas = directory / "atlas"
    scan_panels(bind_scan(stub_model_path, atlas), directory, 2023, PANELS)
    regions = build_panel_frame([(0, 0, 300, 240), (0, 240, 300, 500)], name=["west", "east"])
    regions.to_file(directory / "regions.gpkg")
    solarscale.stats(atlas, regions=directory / "regions.gpkg", region_set="halves")
    solarscale.release_create(atlas, "first")
    return atlas


@pytest.fixture
def atlas(released_atlas, tmp_path):
    return shutil.copytree(released_atlas, tmp_path / "atlas")


def add_verdict(atlas, verdict, panel, kind="detection"):
    (outline,) = build_outlines([panel])
    review = YearReview.open(Atlas.open(atlas), 2023)
    review.add_annotations([Annotation(kind, verdict, outline, "panel")], "test")


def list_names(atlas):
    return [release.name for release in solarscale.release_list(atlas).releases]


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def compare_with_first(atlas):
    """Release the atlas, and return the (revision, cause) by plot, and the revised totals."""
    solarscale.release_create(atlas, "second")
    out = atlas.parent / "revised.parquet"
    result = solarscale.release_diff(atlas, "first", "second", out=out)
    rows = geopandas.read_parquet(out)
    assert result.system_count == len(result.systems) == len(rows)
    # A regularized outline may extend beyond its plot.
    plots = get_plot_indices(rows.set_geometry(rows.representative_point()))
    revisions = dict(zip(plots, zip(rows["revision"], rows["cause"], strict=True), strict=True))
    totals = {(row["region"], row["year"], row["column"]): row["cause"] for row in result.totals}
    return revisions, totals


def test_release_survives_edits_verdicts_and_dropped_year(atlas, run_scan, tmp_path):
    expected_files = read_files(atlas / "releases/first")
    scan_panels(run_scan, tmp_path, 2024, PANELS[:2])
    add_verdict(atlas, "reject", PANELS[0])
    solarscale.release_create(atlas, "second")
    (atlas / "register/part-0.parquet").write_bytes(b"edited in place")

    solarscale.prune(atlas, drop_year=2023)

    assert read_files(atlas / "releases/first") == expected_files
    assert solarscale.query(atlas, release="first", year=2023).count == 4
    assert solarscale.query(atlas, release="second", year=2023).count == 3
    assert len(pd.read_parquet(atlas / "releases/second/register")) == 3


@pytest.mark.parametrize("name", ["first", "FIRST", "", "..", "a/b", "a b", "a.", "x" * 65, "a\n"])
def test_used_or_invalid_name_is_rejected(released_atlas, name):
    with pytest.raises(InputError, match=r"already has the release|not a valid release name"):
        solarscale.release_create(released_atlas, name)
    assert [path.name for path in (released_atlas / "releases").iterdir()] == ["first"]


def test_directory_with_unrelated_files_is_kept(atlas):
    StoragePrefix.from_location(atlas).write("releases/notes/a.txt", b"text")
    with pytest.raises(InputError, match="contains files but no"):
        solarscale.release_create(atlas, "notes")
    assert list_names(atlas) == ["first"]


def check_interrupted_create(location, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(snapshot, "_commit_directory", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            snapshot.write_snapshot(location, "a")
    assert list_names(location) == ["first"]
    with pytest.raises(InputError, match=r"no release 'a' \(it has: first\)"):
        solarscale.release_diff(location, "first", "a")

    snapshot.write_snapshot(location, "a")

    assert list_names(location) == ["first", "a"]
    result = solarscale.release_diff(location, "first", "a")
    assert (result.system_count, result.total_count) == (0, 0)


def test_interrupted_create_can_be_repeated_on_disk(atlas, monkeypatch):
    check_interrupted_create(atlas, monkeypatch)


def test_interrupted_create_can_be_repeated_in_bucket(released_atlas, monkeypatch):
    with run_s3_server() as s3:
        check_interrupted_create(s3.upload(released_atlas, "solar/atlas"), monkeypatch)


def test_concurrent_verdict_creates_no_release(atlas, monkeypatch):
    monkeypatch.setattr(
        snapshot, "_write_corrections", lambda *_: add_verdict(atlas, "reject", PANELS[0])
    )
    with pytest.raises(InputError, match="changed while the release was created"):
        solarscale.release_create(atlas, "second")
    assert not (atlas / "releases/second").exists()


def test_diff_separates_verdicts_from_replaced_imagery(atlas, run_scan, tmp_path):
    scan_panels(run_scan, tmp_path, 2023, [*PANELS[:3], make_panel(5, columns=30), make_panel(10)])
    add_verdict(atlas, "reject", PANELS[0])
    add_verdict(atlas, "accept", PANELS[1])
    add_verdict(atlas, "added", make_panel(6), "outline")

    revisions, totals = compare_with_first(atlas)

    assert revisions == {
        0: ("withdrawn", "verdict"),
        1: ("revised", "verdict"),
        6: ("new", "verdict"),
        5: ("revised", "imagery"),
        10: ("new", "imagery"),
    }
    assert totals["east", 2023, "kwp"] == "imagery"
    assert totals["all", 2023, "kwp"] == "imagery, verdict"


def test_diff_separates_new_year_from_verdict_and_settings(atlas, run_scan, tmp_path):
    scan_panels(run_scan, tmp_path, 2024, [*PANELS[:3], make_panel(10)])
    add_verdict(atlas, "reject", PANELS[0])
    solarscale.register(atlas, module_m2_per_kwp=4)

    revisions, totals = compare_with_first(atlas)

    assert revisions == {
        0: ("withdrawn", "verdict"),
        1: ("revised", "settings"),
        4: ("revised", "settings"),
        5: ("revised", "imagery, settings"),
        10: ("new", "imagery"),
    }
    assert totals["west", 2023, "area_m2"] == "verdict"
    assert totals["east", 2023, "kwp"] == "settings"
    assert totals["east", 2024, "kwp"] == "imagery"
    assert ("east", 2023, "area_m2") not in totals


def test_diff_separates_model_from_verdict(atlas, released_atlas, tmp_path):
    build_stub_model(postprocess={"min_area_m2": 30}).save(tmp_path / "model")
    bind_scan(tmp_path / "model", atlas)(released_atlas.parent / "2023.tif", year=2023)
    add_verdict(atlas, "added", make_panel(6), "outline")

    revisions, totals = compare_with_first(atlas)

    assert revisions.pop(6) == ("new", "verdict")
    assert revisions == dict.fromkeys((0, 1, 4, 5), ("withdrawn", "model"))
    assert totals["east", 2023, "kwp"] == "model"
