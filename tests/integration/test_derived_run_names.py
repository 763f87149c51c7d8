"""`change` and `stats` recompute a released atlas once, and their run names are pinned."""

import zipfile

import pytest

import solarscale
from solarscale.atlas.store import Atlas
from tests.helpers.paths import REPOSITORY_ROOT


@pytest.fixture
def released_atlas(tmp_path):
    with zipfile.ZipFile(REPOSITORY_ROOT / "tests" / "stored" / "format-1.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path / "atlas"


def read_record(atlas, command):
    return Atlas.open(atlas).manifest.derived[command]


@pytest.mark.parametrize("command", ["change", "stats"])
def test_released_run_is_recomputed_once(released_atlas, command):
    assert getattr(solarscale, command)(released_atlas).recomputed
    assert not getattr(solarscale, command)(released_atlas).recomputed


def test_change_run_name_is_stable(released_atlas):
    solarscale.change(released_atlas, redo=True, second_look=False)
    record = read_record(released_atlas, "change")
    assert record.run == "change-d9b203acf1eb54ec"
    assert record.rasters == {2024: {"epsg32632": "runs/maps-5e43ca77e519c484/epsg32632.zarr"}}


def test_stats_run_name_is_stable(released_atlas):
    solarscale.stats(released_atlas, grid_km=0.05, tilt_degrees=10)
    assert read_record(released_atlas, "stats").run == "stats-ea53b73125185a60"
