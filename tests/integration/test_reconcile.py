import csv
import json
import shutil

import geopandas
import pandas as pd
import pytest
import shapely

import solarscale
from solarscale import InputError
from tests.helpers.synthetic import GRID, read_table
from tests.helpers.years import bind_scan, get_plot_indices, make_panel, scan_panels

COLUMNS = {
    "id_column": "id",
    "lon_column": "lon",
    "lat_column": "lat",
    "kwp_column": "kwp",
    "date_column": "date",
}
PLOTS = (0, 2, 4, 13, 15)


@pytest.fixture(scope="module")
def scanned_atlas(stub_model_path, tmp_path_factory):
    directory = tmp_path_factory.mktemp("reconcile")
    run_scan = bind_scan(stub_model_path, directory / "atlas")
    panels = [make_panel(plot, 20, 30) for plot in PLOTS]
    scan_panels(run_scan, directory, 2024, panels, tags={"ACQUISITION_DATE": "2024-06-15"})
    return directory / "atlas"


@pytest.fixture
def atlas(scanned_atlas, tmp_path):
    return shutil.copytree(scanned_atlas, tmp_path / "atlas")


@pytest.fixture
def panels(atlas):
    frame = read_table(atlas)
    return frame.set_index(get_plot_indices(frame)).sort_index()


def get_pixel_position(x, y):
    return GRID.pixels_to_crs("OGC:CRS84", [[x, y]])[0]


@pytest.fixture
def official_file(panels, tmp_path):
    """Plot 15 is unregistered, plot 2 has two entries, and capacities are 1.25 times the map's."""
    kwp = 1.25 * panels["kwp"][0]
    centers = {plot: shape.centroid.coords[0] for plot, shape in panels.geometry.items()}
    empty_position = get_pixel_position(480, 290)
    rows = [
        ("=007", *centers[0], kwp, "2019"),
        ("split", *centers[2], kwp / 4, "01.02.2020"),
        ("split", *centers[2], 3 * kwp / 4, "01.03.2020"),
        ("c", *centers[4], kwp, ""),
        ("d", *centers[13], kwp, "2020"),
        ("phantom", *empty_position, 5, "01.05.2024"),
        ("new", *empty_position, 5, "01.08.2024"),
        ("outside", *get_pixel_position(5000, 0), 5, "2020"),
        ("unlocated", 0, 0, 5, "2020"),
    ]
    path = tmp_path / "official.csv"
    pd.DataFrame(rows, columns=list(COLUMNS.values())).to_csv(path, sep=";", decimal=",")
    return path


def write_halves(path, ids=("01", "02")):
    boxes = [
        shapely.Polygon([get_pixel_position(*corner) for corner in box.exterior.coords])
        for box in (shapely.box(0, 0, 240, 300), shapely.box(240, 0, 500, 300))
    ]
    columns = {"code": ids, "name": ["West", "East"]}
    geopandas.GeoDataFrame(columns, geometry=boxes, crs=4326).to_file(path)
    return path


@pytest.mark.parametrize("suffix", [".parquet", ".gpkg", ".geojson"])
def test_every_status_is_written(atlas, official_file, panels, tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    result = solarscale.reconcile(atlas, official_file, out=out, **COLUMNS)
    rows = geopandas.read_parquet(out) if suffix == ".parquet" else geopandas.read_file(out)
    expected = ["matched"] * 5 + ["not_found", "too_recent", "unobserved", "unobserved"]
    assert rows["status"].tolist() == [*expected, "unregistered"]
    assert rows["status"].value_counts().to_dict() == result.counts
    assert rows["system_id"][1] == rows["system_id"][2]
    assert rows["commissioned"][:2].tolist() == ["2019", "2020-02-01"]
    assert rows["mapped_kwp"].sum() == pytest.approx(panels["kwp"].sum())
    assert rows.geometry.iloc[-1].intersects(panels.geometry[15])


def test_the_printed_fit_makes_the_capacities_agree(atlas, official_file, tmp_path, run_cli):
    flags = [f"--{keyword.replace('_', '-')}={name}" for keyword, name in COLUMNS.items()]
    arguments = ["reconcile", atlas, official_file, *flags, "--out", tmp_path / "out.csv"]
    summary = run_cli(*arguments, "--review").stdout
    assert "Queued 1 detections of 2024" in summary
    command = summary.partition("To adopt it: solarscale ")[2].splitlines()[0]
    assert run_cli(*command.split()).exit_code == 0
    assert json.loads(run_cli(*arguments, "--json").stdout)["fitted_systems"] == 4
    first_row = next(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert first_row["register_id"] == "'=007"
    assert float(first_row["mapped_kwp"]) == pytest.approx(float(first_row["official_kwp"]), 1e-3)


def test_entries_without_coordinates_are_compared_by_region(atlas, panels, tmp_path):
    path = tmp_path / "official.csv"
    path.write_text("id;town;kwp;date\na;1;4;2020\nb;WEST;3;2020\nc;02;2;2020\nd;02;9;2026\n")
    options = {"id_column": "id", "region_column": "town", "kwp_column": "kwp"}
    with pytest.raises(InputError, match="has no region set"):
        solarscale.reconcile(atlas, path, **options)
    regions = write_halves(tmp_path / "towns.gpkg")
    solarscale.stats(atlas, regions=regions, region_id="code", region_set="towns", ray="off")
    out = tmp_path / "totals.csv"
    result = solarscale.reconcile(atlas, path, date_column="date", regions_out=out, **options)
    totals = pd.read_csv(out, index_col="region")
    west_kwp = panels["kwp"][[0, 2, 13]].sum()
    assert totals["official_kwp"].to_dict() == {"West": 7, "East": 11, "all": 18}
    assert totals["difference_kwp"]["West"] == pytest.approx(west_kwp - 7)
    assert totals["difference_kwp"]["all"] == pytest.approx(panels["kwp"].sum() - 9)
    assert totals["unregistered"].isna().all()
    assert result.counts["unregistered"] == result.counts["not_found"] == 0


def test_a_polygon_matches_all_systems_within_it(atlas, tmp_path):
    path = write_halves(tmp_path / "official.geojson")
    result = solarscale.reconcile(atlas, path, id_column="name", out=tmp_path / "out.parquet")
    rows = pd.read_parquet(tmp_path / "out.parquet")
    assert result.counts["matched"] == len(rows) == 2
    assert rows["other_system_ids"].str.split().map(len).tolist() == [2, 1]


def test_an_entry_matches_the_system_at_the_far_end_of_its_building(atlas, tmp_path):
    corners = shapely.box(0, 0, 500, 60).exterior.coords
    hall = shapely.Polygon([get_pixel_position(*corner) for corner in corners])
    geopandas.GeoSeries([hall], crs=4326).to_file(tmp_path / "buildings.gpkg")
    path = tmp_path / "official.csv"
    path.write_text("id,lon,lat\na,{},{}\n".format(*get_pixel_position(499, 59)))
    options = {"id_column": "id", "lon_column": "lon", "lat_column": "lat"}
    assert solarscale.reconcile(atlas, path, **options).counts["matched"] == 0
    solarscale.register(atlas, buildings=[tmp_path / "buildings.gpkg"], ray="off")
    assert solarscale.reconcile(atlas, path, **options).counts["matched"] == 1


def test_wrong_units_and_outputs_are_refused(atlas, official_file, tmp_path):
    notes = tmp_path / "notes.csv"
    notes.write_text("mine")
    for options, expected in [
        ({"out": notes}, "no record that reconcile wrote it"),
        ({"out": official_file, "overwrite": True}, "would replace the official register"),
        ({"out": atlas / "register" / "out.parquet"}, "among the atlas's own files"),
        ({"out": tmp_path / "out.csv", "kwp_unit": "MW"}, "kwp_unit='kW'"),
    ]:
        with pytest.raises(InputError, match=expected):
            solarscale.reconcile(atlas, official_file, **COLUMNS, **options)
    assert notes.read_text() == "mine"
    assert not (tmp_path / "out.csv").exists()
