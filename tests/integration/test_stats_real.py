"""On South Tyrol, the register, `stats`, `query` and the report agree with the labels."""

import csv
import shutil
from pathlib import Path

import geopandas
import pytest
import shapely

import solarscale
from benchmarks.repeatability import write_perturbed_copy
from tests.helpers.label_review import annotate_from_labels

VILLAGES = ["antholz-niedertal", "neumarkt-untere-inselstrasse"]


@pytest.fixture(scope="module")
def data_directory(shared_directory):
    return shared_directory / "data" / "south-tyrol"


@pytest.fixture(scope="module")
def image_paths(data_directory):
    directories = [data_directory / "images" / village for village in VILLAGES]
    return [path for directory in directories for path in sorted(directory.glob("*.jpg"))]


@pytest.fixture(scope="module")
def scanned_atlas(image_paths, tmp_path_factory):
    atlas = tmp_path_factory.mktemp("tyrol") / "atlas"
    solarscale.scan(image_paths, year=2023, out=atlas, ray="off")
    return atlas


@pytest.fixture
def atlas(scanned_atlas, tmp_path):
    return shutil.copytree(scanned_atlas, tmp_path / "atlas")


def test_reviewed_totals_agree_with_labels_and_each_other(atlas, data_directory, tmp_path):
    labels = geopandas.read_file(data_directory / "labels.geojson").query("block in @VILLAGES")
    outlines = labels.geometry.make_valid()
    labeled_area_m2 = outlines.to_crs("EPSG:3035").union_all().area
    annotate_from_labels(atlas, shapely.get_parts(outlines.union_all()))
    villages = labels.dissolve("block").envelope.rename("geometry").reset_index()
    villages.to_file(tmp_path / "villages.gpkg")

    result = solarscale.stats(
        atlas, regions=tmp_path / "villages.gpkg", region_id="block", region_set="villages"
    )
    total, *village_rows = result.rows
    assert total["area_m2"] == pytest.approx(labeled_area_m2, rel=0.03)

    page = Path(solarscale.report(atlas).page)
    with page.with_name("totals.csv").open(newline="") as file:
        report_total = next(csv.DictReader(file))
    register = geopandas.read_parquet(atlas / "register")
    assert set(register["state"]) == {"present"}
    assert total["systems"] == int(report_total["systems"]) == len(register)
    for column in ("area_m2", "kwp"):
        (query_row,) = solarscale.query(atlas, sql=f"SELECT sum({column}) s FROM detections").rows
        values = [
            register[column].sum(),
            query_row["s"],
            float(report_total[column]),
            sum(row[column] for row in village_rows),
        ]
        assert values == pytest.approx([total[column]] * 4, rel=1e-9)
    assert f"<td>{total['kwp']:,.1f}" in page.read_text()


def test_repeated_photographs_add_no_capacity(atlas, image_paths, tmp_path):
    copy_paths = [tmp_path / f"{path.stem}.tif" for path in image_paths]
    for path, copy_path in zip(image_paths, copy_paths, strict=True):
        write_perturbed_copy(path, copy_path)
    solarscale.scan(copy_paths, year=2024, out=atlas, ray="off")
    first_row, second_row = solarscale.stats(atlas).rows
    assert second_row["common_installations"] >= 10
    assert abs(second_row["net_kwp"]) <= 0.01 * first_row["kwp"]
    assert abs(second_row["common_growth"]) <= 0.01
