"""Files written by earlier releases remain fully readable.

Never rebuild an archive; add another. `tests/stored/format-1.zip` contains a tiny model trained on
synthetic imagery, and an atlas of two years that it scanned, after `change`, `stats` and a
generated review.
"""

import json
import shutil

import pandas as pd
import pytest

import solarscale
from solarscale.atlas.runs import BlockResult
from solarscale.atlas.stac import write_stac_catalog
from solarscale.atlas.store import Atlas
from tests.helpers.paths import REPOSITORY_ROOT
from tests.helpers.synthetic import paint_panels, read_table, write_raster

PANELS_BY_YEAR = {
    2023: [(20, 30, 36, 50), (120, 118, 136, 136)],
    2024: [(20, 30, 36, 50), (60, 9, 75, 25)],
}


@pytest.fixture
def archive_directory(tmp_path):
    shutil.unpack_archive(REPOSITORY_ROOT / "tests" / "stored" / "format-1.zip", tmp_path)
    return tmp_path


@pytest.fixture
def atlas(archive_directory):
    return archive_directory / "atlas"


def write_year_image(directory, year):
    return write_raster(directory / "a.tif", paint_panels((200, 200), PANELS_BY_YEAR[year]))


def count_mask_pixels(atlas, year):
    (rasters,) = solarscale.open_rasters(atlas, year).values()
    return int((rasters["mask"] == 1).sum())


def read_site_links(atlas):
    return pd.read_parquet(atlas / "site_links").set_index("id")["site_id"].to_dict()


def read_stac_documents(atlas):
    return {path: json.loads(path.read_text()) for path in (atlas / "stac").rglob("*.json")}


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_stored_model_scans(archive_directory, run_scan, precision):
    result = run_scan(
        write_year_image(archive_directory, 2023),
        model=archive_directory / "model",
        out=archive_directory / "new",
        precision=precision,
    )
    assert result.installations == 2
    assert result.area_m2 == pytest.approx((320 + 288) * 0.09, rel=0.1)


def test_stored_manifest_round_trips_byte_for_byte(atlas):
    text = Atlas.open(atlas).manifest.model_dump_json(indent=2) + "\n"
    assert text == (atlas / "atlas.json").read_text()


def test_stored_stac_catalog_is_reproduced(atlas):
    expected = read_stac_documents(atlas)
    shutil.rmtree(atlas / "stac")
    write_stac_catalog(Atlas.open(atlas))
    assert read_stac_documents(atlas) == expected


def test_stored_derived_tables_are_readable(atlas):
    assert sorted(read_table(atlas, "changes")["status"]) == ["added", "removed", "unchanged"]
    assert read_table(atlas, "stats")["installations"].tolist() == [2, 2]


@pytest.mark.parametrize("year", PANELS_BY_YEAR)
def test_stored_mask_matches_installations(atlas, year):
    rows = read_table(atlas)
    assert count_mask_pixels(atlas, year) == rows["pixels"][rows["year"] == year].sum() > 0


@pytest.mark.parametrize("year", PANELS_BY_YEAR)
def test_stored_block_results_are_readable(atlas, year):
    paths = atlas.glob(f"runs/{year}-*/blocks/*")
    results = [BlockResult.from_bytes(path.read_bytes()) for path in paths]
    pixel_count = sum(
        result.installations["pixels"].sum() + result.fragments["pixels"].sum()
        for result in results
    )
    assert pixel_count >= count_mask_pixels(atlas, year)
    assert sum(result.coverage.area for result in results) == 200 * 200


def test_stored_review_is_readable(atlas):
    assert solarscale.review_estimate(atlas).precision.estimate == 0.5


def test_stored_atlas_is_readable_by_every_command(archive_directory, atlas):
    assert [year.installations for year in solarscale.status(atlas).years] == [2, 2]
    export_result = solarscale.export(atlas, out=archive_directory / "maps", what=["mask"])
    assert export_result.files == {"mask": 8}
    # The stored review rejects one of the two installations.
    assert [row["installations"] for row in solarscale.stats(atlas).rows] == [1, 1]
    solarscale.query(atlas, year=2024, out=archive_directory / "panels.parquet")
    assert len(pd.read_parquet(archive_directory / "panels.parquet")) == 1
    solarscale.report(atlas)
    assert (atlas / "report/index.html").is_file()


def test_stored_atlas_accepts_new_year_and_keeps_site_ids(archive_directory, atlas):
    site_ids = set(read_table(atlas, "sites")["site_id"])
    links = read_site_links(atlas)
    records = Atlas.open(atlas).manifest.years
    image = write_year_image(archive_directory, 2024)

    assert solarscale.scan(image, year=2025, out=atlas).installations == 2
    solarscale.change(atlas)

    manifest = Atlas.open(atlas).manifest
    assert {year: manifest.years[year] for year in records} == records
    assert manifest.years[2025].totals.precision == "int8"
    assert set(read_table(atlas, "sites")["site_id"]) == site_ids
    # The stored review rejects site 2, whose installations are no longer linked.
    kept_links = {key: site_id for key, site_id in links.items() if site_id != 2}
    assert read_site_links(atlas).items() > kept_links.items()
    assert [row["installations"] for row in solarscale.stats(atlas).rows] == [1, 1, 1]
