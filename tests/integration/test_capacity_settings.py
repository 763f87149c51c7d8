"""The capacity settings that an atlas stores, and their effect on every table and page."""

import json

import numpy as np
import pytest
import shapely

import solarscale
from solarscale.analysis.capacity.options import CapacityOptions
from solarscale.analysis.capacity.planning import open_capacity, plan_capacity, store_capacity
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from solarscale.outputs.viewer.year_layers import YearLayers
from tests.helpers.cloud import run_cloud_server
from tests.helpers.roofs import write_band
from tests.helpers.synthetic import GRID, build_panel_frame, read_table
from tests.helpers.years import IMAGE_SHAPE, make_panel, scan_panels

YEAR = 2024
PANELS = [make_panel(0), make_panel(8)]


@pytest.fixture
def atlas_path(run_scan, tmp_path):
    scan_panels(run_scan, tmp_path, YEAR, PANELS)
    return tmp_path / "atlas"


@pytest.fixture
def dsm_path(tmp_path):
    """One plane that faces grid south at 40°."""
    rows, _ = np.indices(IMAGE_SHAPE)
    heights = 500 - rows * GRID.transform.a * np.tan(np.radians(40))
    return write_band(tmp_path / "dsm.tif", heights, GRID.transform, GRID.crs)


@pytest.fixture
def buildings_path(tmp_path):
    build_panel_frame(PANELS[:1], id=["house"]).to_parquet(tmp_path / "buildings.parquet")
    return tmp_path / "buildings.parquet"


def update_settings(atlas_path, **options):
    atlas = Atlas.open(atlas_path)
    model = plan_capacity(atlas, CapacityOptions(**options))
    store_capacity(atlas, model)
    return model


def describe_panels(model):
    return model.describe_sites(build_panel_frame(PANELS).geometry.to_numpy(), YEAR).to_pandas()


def test_omitted_options_keep_their_stored_values(atlas_path, dsm_path, buildings_path):
    original_manifest = (atlas_path / "atlas.json").read_text()
    update_settings(atlas_path, buildings=buildings_path, specific_yield=1100)
    buildings_path.unlink()
    update_settings(atlas_path, dsm=dsm_path)
    update_settings(atlas_path, module_m2_per_kwp=5)
    assert solarscale.prune(atlas_path).runs == []

    model = open_capacity(Atlas.open(atlas_path))
    sites = describe_panels(model)
    assert sites.mounting.tolist() == ["rooftop", "ground"]
    assert sites.kwp_per_m2.tolist() == pytest.approx([0.2 / np.cos(np.radians(40))] * 2, rel=1e-3)
    assert set(sites.specific_yield) == {1100}
    assert len(model.settings.describe()) == 4
    assert not any("/" in phrase for phrase in model.settings.describe())

    update_settings(atlas_path, reset=True)
    assert (atlas_path / "atlas.json").read_text() == original_manifest
    assert sorted(solarscale.prune(atlas_path).runs) == sorted(model.settings.list_runs())


def test_signed_url_is_used_but_not_stored(atlas_path, dsm_path):
    with run_cloud_server() as server:
        server.objects["/dsm.tif"] = dsm_path.read_bytes()
        model = update_settings(atlas_path, dsm=f"{server.url}/dsm.tif?sig=SECRET")
        assert describe_panels(model).tilt_degrees.tolist() == pytest.approx([40, 40], abs=0.1)
        assert {request.query for request in server.requests} == {"sig=SECRET"}
    files = [path for path in atlas_path.rglob("*") if path.is_file()]
    assert not any(b"SECRET" in path.read_bytes() for path in files)
    assert "SECRET" not in repr(model)
    with pytest.raises(InputError, match="needs a signed URL"):
        describe_panels(open_capacity(Atlas.open(atlas_path)))


def test_settings_in_a_format_1_stats_record_are_adopted(atlas_path, buildings_path):
    manifest = json.loads((atlas_path / "atlas.json").read_text())
    capacity = {"tilt_degrees": 0, "module_m2_per_kwp": 5}
    manifest["derived"]["stats"] = {
        "run": "stats-0000000000000000",
        "scans": {YEAR: manifest["years"][str(YEAR)]["run"]},
        "settings": {"capacity": capacity, "buildings": [str(buildings_path)]},
        "tables": [],
    }
    (atlas_path / "atlas.json").write_text(json.dumps(manifest))
    sites = describe_panels(update_settings(atlas_path))
    assert set(sites.kwp_per_m2) == {0.2}
    assert sites.mounting.tolist() == ["rooftop", "ground"]
    update_settings(atlas_path, reset=True)
    assert set(describe_panels(update_settings(atlas_path)).tilt_degrees) == {30}


@pytest.mark.parametrize("has_dsm", [False, True])
def test_tables_map_and_review_show_one_capacity(atlas_path, dsm_path, has_dsm):
    if has_dsm:
        solarscale.register(atlas_path, dsm=dsm_path)
    solarscale.review_sample(atlas_path, detections=2, ground=2)
    result = solarscale.stats(atlas_path, tilt_degrees=0, module_m2_per_kwp=5)
    (row,) = result.rows
    tilt_degrees = 40 if has_dsm else 0
    assert row["kwp"] == pytest.approx(row["area_m2"] / 5 / np.cos(np.radians(tilt_degrees)), 1e-3)

    solarscale.register(atlas_path)
    register = read_table(atlas_path, "register")
    assert register.kwp.sum() == pytest.approx(row["kwp"])
    assert shapely.get_num_coordinates(register.geometry).tolist() == [5, 5]
    map_summary = YearLayers(Atlas.open(atlas_path), YEAR, []).build_summary()
    assert map_summary["kwp"] == pytest.approx(row["kwp"])
