"""Argument checks, GeoDataFrames, mappings and query frames of the public functions."""

import inspect
import os
import pickle
import re
import shutil
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pyproj
import pytest
import rasterio
import shapely

import solarscale
from examples import records
from examples.town import generate_town
from solarscale import InputError
from solarscale.analysis.cost.prices import Drone, PriceEntry
from solarscale.analysis.cost.survey import DroneKeywords
from solarscale.atlas.store import Atlas
from solarscale.core.system import get_cache_directory
from solarscale.geo.staged_frames import stage_frame
from solarscale.geo.vectors import read_polygons
from solarscale.inference.provenance import reopen_imagery
from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.synthetic import GRID, build_panel_frame, paint_panels, write_raster

PANELS = [(20, 30, 44, 70), (60, 100, 80, 125)]
HALVES = [(0, 0, 96, 80), (0, 80, 96, 144)]
FUNCTION_NAMES = [name for name in solarscale.__all__ if name.islower()]


@pytest.fixture
def image(tmp_path):
    return write_raster(tmp_path / "imagery" / "image.tif", paint_panels((96, 144), PANELS))


def test_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for year, panel_fraction in ((2022, 0.3), (2024, 0.6)):
        town = generate_town(seed=2, side_px=256, panel_fraction=panel_fraction)
        town.write_files(Path(f"imagery/{year}/town.tif"), Path(f"imagery/{year}.geojson"))
    town.write_polygons(town.buildings, Path("imagery/buildings.geojson"))
    records.main(Path("imagery"))
    page = (REPOSITORY_ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    namespace = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, namespace)
    assert len(namespace["panels"]) > 0
    assert len(namespace["systems"]) > 0
    assert "Southwest" in namespace["totals"]._repr_html_()


@pytest.mark.parametrize("name", FUNCTION_NAMES)
def test_every_parameter_is_named_and_checked(name):
    function = getattr(solarscale, name)
    parameters = inspect.signature(function).parameters.values()
    assert all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters)
    arguments = {parameter.name: object() for parameter in parameters}
    with pytest.raises(InputError, match=r"must be .*, not a value of type object"):
        function(**arguments)
    assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"year": "2024"}, "year must be an integer, not the string '2024'"),
        ({"year": True}, "year must be an integer, not True"),
        ({"replace": "no"}, "replace must be True or False"),
        ({"exclude": "*.tif"}, "exclude must be a list"),
        ({"exclude": ["*.tif", 3]}, r"each item a string\), not 3"),
        ({"aoi": pd.DataFrame()}, "a path or a GeoDataFrame, not a value of type DataFrame"),
        ({"config": ["screen"]}, "config must be a path or a mapping"),
        ({"workers": "https://host/a?sig=secret"}, "not the string 'https://host/a'"),
        ({"segment_gds": 0.3}, "unknown keyword 'segment_gds'. Did you mean 'segment_gsd'"),
    ],
)
def test_invalid_argument_is_rejected_before_any_write(run_scan, tmp_path, options, message):
    with pytest.raises(InputError, match=message) as error:
        run_scan("imagery", **options)
    assert isinstance(error.value, TypeError)
    assert not (tmp_path / "atlas").exists()


def test_drone_keywords_match_prices():
    expected = Drone.model_fields.keys() - PriceEntry.model_fields.keys()
    assert DroneKeywords.__optional_keys__ == expected


def test_prices_may_be_a_mapping():
    prices = {"drone": {"wage_usd_per_hour": np.float32(500)}}
    expected_usd = solarscale.cost_survey(100, 0.05, wage_usd_per_hour=500).total_usd
    assert solarscale.cost_survey(100, 0.05, prices=prices).total_usd == expected_usd
    with pytest.raises(InputError, match=r"prices: unknown key 'drone\.wage'"):
        solarscale.cost_survey(100, 0.05, prices={"drone": {"wage": 1}})


def test_stage_frame_depends_only_on_content():
    frame = build_panel_frame(HALVES, name=["a", "b"], mixed=[1, "x"]).set_index("name")
    frame = frame.assign(center=frame.representative_point()).rename_geometry("outline")
    path = stage_frame(frame, "regions")
    modification_time = path.stat().st_mtime_ns
    rows = read_polygons(path)
    assert rows[["name", "mixed"]].to_numpy().tolist() == [["a", "1"], ["b", "x"]]
    assert rows.geometry.geom_equals(frame.geometry, align=False).all()

    unused_path = stage_frame(frame.head(1), "regions")
    os.utime(unused_path, (0, 0))
    assert stage_frame(frame.copy(), "regions") == path
    assert path.stat().st_mtime_ns == modification_time
    assert not unused_path.exists()
    with pytest.raises(InputError, match="set_crs"):
        read_polygons(stage_frame(geopandas.GeoSeries(list(frame.geometry)), "regions"))


def test_atlas_keeps_frames_without_the_cache(run_scan, image, tmp_path):
    regions = build_panel_frame(HALVES, name=["West", "East"]).to_crs(GRID.crs)
    sources = image.parent.glob("*.tif")
    assert run_scan(sources, year=np.int64(2024), aoi=regions.head(1)).installations == 1
    assert run_scan(image, config={"aoi": regions.head(1)}).blocks_run == 0
    assert run_scan(image, aoi=regions).installations == 2
    buildings = build_panel_frame(PANELS[:1], id=["hall"])
    solarscale.stats(tmp_path / "atlas", regions=regions, buildings=buildings)

    shutil.rmtree(get_cache_directory() / "frames")
    atlas = (tmp_path / "atlas").rename(tmp_path / "moved")
    solarscale.prune(atlas)

    assert len(reopen_imagery(Atlas.open(atlas), 2024)) == 1
    assert {"West", "East"} <= {
        row["region"] for row in solarscale.stats(atlas, tilt_degrees=5).rows
    }
    systems = solarscale.query(atlas, table="register", region=regions.geometry[:1]).to_geopandas()
    assert systems["building_id"].tolist() == ["hall"]
    entries = buildings.set_geometry(buildings.representative_point())
    solarscale.reconcile(atlas, entries, id_column="id", out=tmp_path / "matches.csv")
    statuses = pd.read_csv(tmp_path / "matches.csv")["status"]
    assert sorted(statuses) == ["matched", "unregistered"]


def test_run_accepts_a_mapping(stub_model_path, image, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = {
        "out": "atlas",
        "years": {2024: Path("imagery")},
        "model": stub_model_path,
        "regions": build_panel_frame(HALVES, name=["West", "East"]),
        "scan": {"block_px": 256},
        "report": False,
        "ray": "off",
    }
    assert solarscale.run(config).changed
    assert not solarscale.run(config).changed
    config["regions"].loc[0, "name"] = "North"
    assert solarscale.run(config).changed
    with pytest.raises(InputError, match=r"^config: unknown key 'regoins'"):
        solarscale.run(config | {"regoins": "https://host/a?sig=secret"})


def test_evaluate_accepts_frames(stub_model_path, image):
    labels = build_panel_frame(PANELS)
    path = image.parent.with_name("labels.geojson")
    labels.to_file(path)
    options = {"images": image, "model": stub_model_path, "ray": "off"}
    assert (
        solarscale.evaluate(labels, **options).object == solarscale.evaluate(path, **options).object
    )


def test_query_returns_every_row(run_scan, image, tmp_path):
    run_scan(image)
    atlas = tmp_path / "atlas"
    sql = "SELECT geometry, nullif(range, 0) + (1::BIGINT << 60) AS id FROM detections, range(6000)"
    result = solarscale.query(atlas, sql=sql)
    frame = pickle.loads(pickle.dumps(result)).to_geopandas()
    assert len(result.rows) < len(frame) == result.to_arrow().num_rows == 12_000
    assert frame["id"].max() == (1 << 60) + 5999
    assert len(repr(result)) < 300

    for options in ({}, {"show": 0}, {"out": tmp_path / "rows.csv"}):
        frame = solarscale.query(atlas, **options).to_geopandas().to_crs(GRID.crs)
        np.testing.assert_allclose(sorted(frame.area), [45, 86.4], rtol=1e-4)
    empty_frame = solarscale.query(atlas, bbox=np.array([0, 0, 1, 1])).to_geopandas()
    assert empty_frame.empty and empty_frame.crs == "EPSG:4326"
    assert solarscale.query(atlas, sql="SELECT 1 AS one").to_geopandas()["one"].tolist() == [1]


@pytest.mark.parametrize(
    "crs", [32632, np.int64(32632), pyproj.CRS(32632), rasterio.CRS.from_epsg(32632)]
)
def test_crs_may_be_code_or_object(crs):
    square = geopandas.GeoSeries([shapely.box(500_000, 5_000_000, 502_000, 5_001_000)])
    (review,) = solarscale.cost_compare(aoi=square, crs=crs).reviews
    assert review.area_km2 == pytest.approx(2, rel=0.01)
