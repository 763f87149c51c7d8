"""`query` returns exactly the requested rows, reads few bytes, and accesses only the atlas."""

import csv
import json
import os
import re
import shutil
from pathlib import Path

import geopandas
import numpy as np
import pyogrio
import pytest
import shapely

import solarscale
from solarscale.atlas.schemas import COVERAGE_SCHEMA, build_geo_table
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.synthetic import build_panel_frame, read_table
from tests.helpers.years import bind_scan, make_panel, scan_panels

REGION_NAME = "=1+1'; DROP VIEW stats; --\""
"""A name that needs escaping in both SQL and CSV."""


@pytest.fixture(scope="module")
def atlas(stub_model_path, tmp_path_factory):
    atlas = tmp_path_factory.mktemp("it's [odd]*") / "atlas"
    directory = tmp_path_factory.mktemp("images")
    run_scan = bind_scan(stub_model_path, atlas)
    scan_panels(run_scan, directory, 2022, list(map(make_panel, (0, 1, 7))), screen=False)
    scan_panels(run_scan, directory, 2024, list(map(make_panel, (0, 1, 4, 5))), screen=False)
    build_panel_frame([(0, 0, 300, 240)], name=[REGION_NAME]).to_file(directory / "regions.gpkg")
    solarscale.change(atlas)
    solarscale.stats(atlas, regions=directory / "regions.gpkg")
    return atlas


@pytest.fixture
def atlas_copy(atlas, tmp_path):
    return shutil.copytree(atlas, tmp_path / "atlas")


def get_coverage_path(atlas, year):
    store = Atlas.open(atlas)
    return Path(store.root.get_location(store.get_table_key("coverage", year)))


def test_query_filters_by_year_and_bbox(atlas, run_cli):
    bbox = ",".join(map(str, build_panel_frame([(0, 0, 60, 240)]).total_bounds))
    assert solarscale.query(atlas).count == 7
    result = run_cli("query", atlas, "--year", 2024, "--bbox", bbox, "--json")
    assert json.loads(result.stdout)["count"] == 2
    assert solarscale.query(atlas, bbox=bbox, table="site_links").count == 4


def test_query_filters_every_view_by_region_name(atlas):
    assert solarscale.query(atlas, region=REGION_NAME, year=2022).count == 3
    sql = "select status, count(*) n from changes join Sites using (site_id) group by 1 order by 1"
    expected = [{"status": "removed", "n": 1}, {"status": "unchanged", "n": 2}]
    assert solarscale.query(atlas, sql=sql, region=REGION_NAME).rows == expected


def test_query_excludes_holes_of_region_file(atlas, tmp_path):
    ring = build_panel_frame([(0, 0, 300, 500)]).difference(build_panel_frame([(5, 5, 60, 490)]))
    ring.to_file(tmp_path / "ring.geojson")
    assert solarscale.query(atlas, region=tmp_path / "ring.geojson").count == 1


def test_query_limits_printed_rows(atlas, run_cli):
    assert "7 rows, of which 2 are shown" in run_cli("query", atlas, "--show", 2).stdout


@pytest.mark.parametrize("table", ["stats", "latest"])
def test_query_by_region_name_excludes_neighbor_totals(atlas, table):
    rows = solarscale.query(atlas, table=table, region=REGION_NAME).rows
    assert {row["region"] for row in rows} == {REGION_NAME}


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".parquet"])
def test_query_writes_rows_with_geometry(atlas, tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    read_frame = geopandas.read_parquet if suffix == ".parquet" else geopandas.read_file
    assert solarscale.query(atlas, bbox=(0, 0, 1, 1), out=out).count == 0
    assert read_frame(out).empty

    assert solarscale.query(atlas, out=out).count == 7
    written = read_frame(out)
    # The atlas's path contains glob characters, which GeoPandas would expand.
    stored = geopandas.read_parquet(shutil.copytree(atlas / "installations", tmp_path / "stored"))
    assert written["id"].tolist() == stored["id"].tolist()
    assert set(written["year"]) == {2022, 2024}
    assert written.crs.is_geographic
    assert shapely.hausdorff_distance(written.geometry.array, stored.geometry.array).max() < 1e-8


def test_query_writes_geopackage_with_exclamation_mark_in_name(atlas, tmp_path):
    assert solarscale.query(atlas, out=tmp_path / "new!.gpkg").count == 7
    assert solarscale.query(atlas, out=tmp_path / "new!" / "a!b.gpkg").count == 7
    assert sorted(path.name for path in tmp_path.rglob("*.gpkg")) == ["a!b.gpkg", "new!.gpkg"]


@pytest.mark.parametrize("suffix", [".csv", ".geojson", ".gpkg", ".parquet"])
def test_query_replaces_user_file_only_with_overwrite(atlas, tmp_path, run_cli, suffix):
    out = tmp_path / f"panels{suffix}"
    build_panel_frame([make_panel(0)]).to_file(tmp_path / "panels.gpkg")
    labels = (tmp_path / "panels.gpkg").rename(out).read_bytes()

    result = run_cli("query", atlas, "--out", out)

    assert (result.exit_code, out.read_bytes()) == (2, labels)
    assert "--overwrite" in result.stderr
    assert run_cli("query", atlas, "--out", out, "--overwrite").exit_code == 0
    assert out.read_bytes() != labels


@pytest.mark.parametrize("column", ["interval 1 day AS wait", "id AS fid"])
def test_query_rejects_column_unsupported_by_geopackage(atlas, tmp_path, column):
    sql = f"select {column}, geometry from installations"
    with pytest.raises(InputError, match=r"cannot store.*(wait|fid)"):
        solarscale.query(atlas, sql=sql, out=tmp_path / "bad.gpkg")
    assert not list(tmp_path.iterdir())


def test_query_does_not_publish_truncated_geojson(atlas, tmp_path, run_cli, monkeypatch):
    original_write = pyogrio.write_arrow

    def write_truncated_file(reader, path, **options):
        original_write(reader, path, **options)
        os.truncate(path, 500)

    monkeypatch.setattr(pyogrio, "write_arrow", write_truncated_file)
    assert run_cli("query", atlas, "--out", tmp_path / "a.geojson").exit_code == 3
    assert not list(tmp_path.iterdir())


def test_query_escapes_formulas_in_csv(atlas, tmp_path):
    sql = (
        'select region, -1.5 as "@sum", sum(installations) n from stats '
        "where year = 2022 group by 1 order by n desc"
    )
    solarscale.query(atlas, sql=sql, out=tmp_path / "out.csv")
    with open(tmp_path / "out.csv", newline="") as file:
        header, first_row, *_ = csv.reader(file)
    assert header == ["region", "'@sum", "n"]
    assert first_row == [f"'{REGION_NAME}", "-1.5", "3"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--sql", "select * from '{tmp}/private.csv'"], "disabled"),
        (["--sql", "copy (select 1) to '{tmp}/x.csv'"], "one SELECT"),
        (["--sql", "select 1; select 2"], "one SELECT"),
        (["--sql", "select nothing from installations"], "nothing"),
        (["--sql", "select * from panels"], "The views"),
        (
            ["--sql", "select id::int, geometry from installations", "--out", "{tmp}/x.gpkg"],
            "failed",
        ),
        (["--sql", "select 1", "--out", "{tmp}/x.gpkg"], "requires the geometry column"),
        (["--table", "mounting"], "--buildings"),
        (["--table", "changes", "--year", "2022"], "first year"),
        (["--year", "2023"], "2022, 2024"),
        (["--bbox", "1,2,3"], "four numbers"),
        (["--bbox", "614400,5375000,615000,5376000"], "degrees"),
        (["--region", "Atlantis"], "Atlantis"),
        (["--out", "{tmp}/x.xlsx"], ".csv"),
        (["--out", "{tmp}/project.gpkg"], "user_layer"),
        (["--out", "{atlas}/sites/x.parquet"], "own files"),
    ],
)
def test_query_rejects_invalid_input_and_writes_nothing(
    atlas, tmp_path, run_cli, arguments, message
):
    (tmp_path / "private.csv").write_text("a\n1\n")
    build_panel_frame([make_panel(0)]).to_file(tmp_path / "project.gpkg", layer="user_layer")
    arguments = [argument.format(tmp=tmp_path, atlas=atlas) for argument in arguments]
    result = run_cli("query", atlas, *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["private.csv", "project.gpkg"]


def test_query_disables_extensions_and_external_access(atlas):
    expected = {
        "autoinstall_known_extensions": "false",
        "autoload_known_extensions": "false",
        "enable_external_access": "false",
        "lock_configuration": "true",
    }
    sql = f"select name, value from duckdb_settings() where name in {tuple(expected)}"
    assert {row["name"]: row["value"] for row in solarscale.query(atlas, sql=sql).rows} == expected


def test_query_reads_only_row_groups_that_intersect_bbox(atlas_copy):
    store = Atlas.open(atlas_copy)
    x = np.sort(np.random.default_rng(0).random(100_000))
    rows = build_geo_table(COVERAGE_SCHEMA, shapely.box(x, 0, x + 1e-6, 1e-6), {"area_m2": x})
    store.stage_table(store.get_year(2024).run, "coverage", [rows])
    result = solarscale.query(atlas_copy, year=2024, table="coverage", bbox=(0.52, 0, 0.521, 1))
    assert result.count == np.count_nonzero((x + 1e-6 >= 0.52) & (x <= 0.521)) > 0
    assert 0 < result.bytes_read < 0.1 * get_coverage_path(atlas_copy, 2024).stat().st_size


def test_query_names_missing_table_file(atlas_copy):
    get_coverage_path(atlas_copy, 2024).unlink()
    with pytest.raises(InputError, match=r"coverage\.parquet is missing"):
        solarscale.query(atlas_copy, table="coverage")


def test_querying_docs_examples_run(atlas_copy, monkeypatch):
    monkeypatch.chdir(atlas_copy.parent)
    page = (REPOSITORY_ROOT / "docs" / "querying.md").read_text()
    namespace = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, namespace)
    assert [row[:2] for row in namespace["by_year"]] == [(2022, 3), (2024, 4)]
    assert len(namespace["added"]) == len(namespace["history"]) - 5 == 2
    assert len(namespace["town"]) == len(read_table(atlas_copy))
    assert namespace["gained"] == 2 * 240
