"""What a scan stores, as other programs read it."""

import json
from functools import partial

import duckdb
import jsonschema
import numpy as np
import pyarrow.parquet as pq
import pytest
import shapely
import xarray as xr
from referencing import Registry, Resource

import solarscale
from solarscale.atlas.schemas import INSTALLATIONS_SCHEMA
from solarscale.core.errors import InputError
from tests.helpers.models import build_stub_model
from tests.helpers.synthetic import GRID, build_panel_frame, paint_panels, read_table, write_raster
from tests.helpers.years import make_panel, scan_panels

SHAPE = (300, 400)
PANELS = [(20, 30, 32, 50), (250, 248, 264, 262)]


@pytest.fixture
def image(tmp_path):
    return write_raster(tmp_path / "a.tif", paint_panels(SHAPE, PANELS), top=16)


@pytest.fixture
def atlas(tmp_path):
    """The directory that `run_scan` writes."""
    return tmp_path / "atlas"


@pytest.fixture(scope="module")
def scanned_atlas(tmp_path_factory, stub_model_path):
    """A read-only atlas of an image whose first 16 rows on the grid are unobserved."""
    directory = tmp_path_factory.mktemp("scanned")
    image = write_raster(directory / "a.tif", paint_panels(SHAPE, PANELS), top=16)
    out = directory / "atlas"
    solarscale.scan(image, year=2024, out=out, model=stub_model_path, block_px=256, ray="off")
    return out


@pytest.fixture(scope="module")
def rasters(scanned_atlas):
    (dataset,) = solarscale.open_rasters(scanned_atlas, 2024).values()
    return dataset


def read_manifest_json(atlas):
    return json.loads((atlas / "atlas.json").read_text())


def read_modification_times(atlas):
    paths = (path for path in atlas.rglob("*") if "locks" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in paths if path.is_file()}


def read_stac_asset_names(atlas):
    """Return the asset names of the items of the years, and of `all-years`."""
    paths = (atlas / "stac" / "items").glob("[0-9a]*.json")
    return {path.stem: set(json.loads(path.read_text())["assets"]) for path in paths}


@pytest.mark.parametrize("panels", [PANELS, []])
def test_scan_writes_valid_geoparquet(run_scan, shared_directory, tmp_path, atlas, panels):
    run_scan(write_raster(tmp_path / "a.tif", paint_panels(SHAPE, panels)))
    schema = json.loads((shared_directory / "schemas" / "geoparquet" / "schema.json").read_text())
    any_crs = Resource.from_contents({"$schema": schema["$schema"], "type": "object"})
    validator = jsonschema.Draft7Validator(schema, registry=Registry(retrieve=lambda _: any_crs))
    for table in ("coverage", "installations"):
        (path,) = (atlas / table / "year=2024").iterdir()
        validator.validate(json.loads(pq.read_schema(path).metadata[b"geo"]))
        assert read_table(atlas, table).crs == "OGC:CRS84"
    (installations_path,) = (atlas / "installations" / "year=2024").iterdir()
    assert pq.read_schema(installations_path).equals(INSTALLATIONS_SCHEMA)
    assert pq.read_metadata(installations_path).num_rows == len(panels)


def test_duckdb_reads_year_partitions(run_scan, image, tmp_path, atlas):
    run_scan(image, year=2023)
    run_scan(write_raster(tmp_path / "b.tif", paint_panels(SHAPE, PANELS[:1]), top=16), year=2024)
    rows = duckdb.execute(
        "SELECT year, sum(pixels), bool_and(bbox.xmin < bbox.xmax) FROM read_parquet(?) "
        "GROUP BY year ORDER BY year",
        [f"{atlas}/installations/*/*.parquet"],
    ).fetchall()
    assert rows == [(2023, 436, True), (2024, 240, True)]


def test_open_rasters_returns_lazy_georeferenced_dataset(rasters):
    assert rasters.rio.crs == GRID.crs
    assert rasters.rio.transform().almost_equals(GRID.transform)
    assert rasters["mask"].chunks
    assert rasters["mask"].dtype == np.uint8


def test_rasters_distinguish_unobserved_screened_and_predicted_pixels(rasters):
    mask = rasters["mask"].to_numpy()
    probability = rasters["probability"].to_numpy()
    assert np.array_equal(mask[16:316], paint_panels(SHAPE, PANELS)[..., 2] > 200)
    assert (mask[:16] == 255).all()
    assert np.array_equal(mask == 255, probability == 255)
    assert (probability[mask == 1] == 250).all()
    assert set(probability[mask == 0]) == {0, 254}


def test_xarray_opens_raster_store_directly(scanned_atlas):
    ((zone, rasters),) = solarscale.open_rasters(scanned_atlas, 2024).items()
    store_key = read_manifest_json(scanned_atlas)["years"]["2024"]["rasters"][zone]
    assert np.array_equal(xr.open_zarr(scanned_atlas / store_key)["mask"], rasters["mask"])


def test_coverage_equals_observed_area(scanned_atlas):
    coverage = read_table(scanned_atlas, "coverage")
    expected = build_panel_frame([(16, 0, 316, 400)])
    assert coverage["area_m2"].sum() == pytest.approx(expected.to_crs(3035).area.sum(), rel=1e-5)
    assert shapely.hausdorff_distance(coverage.union_all(), expected.union_all()) < 1e-7


def test_repeated_scan_rewrites_nothing(run_scan, image, atlas):
    first_result = run_scan(image)
    modification_times = read_modification_times(atlas)
    second_result = run_scan(image)
    assert second_result.blocks_run == 0
    assert second_result.blocks_skipped == first_result.blocks_run
    assert second_result.pixels == first_result.pixels
    assert second_result.installations == 2
    assert read_modification_times(atlas) == modification_times


def test_scan_defaults_to_model_stored_in_atlas(run_scan, image, tmp_path):
    build_stub_model(postprocess={"min_area_m2": 20}).save(tmp_path / "strict")
    assert run_scan(image, year=2023, model=tmp_path / "strict").installations == 1
    (tmp_path / "strict" / "model.json").unlink()
    assert run_scan(image, year=2024, model=None).installations == 1


def test_scan_stores_member_pixel_counts_on_request(run_scan, image, tmp_path, atlas):
    build_stub_model(members=("a", "b")).save(tmp_path / "pair")
    run_scan(image, model=tmp_path / "pair", member_counts=True)
    totals = read_manifest_json(atlas)["years"]["2024"]["totals"]
    assert [totals[f"member_pixels_{name}"] for name in ("a", "b", "ensemble")] == [436] * 3


def test_open_rasters_rejects_newer_format(run_scan, image, atlas):
    run_scan(image)
    manifest = read_manifest_json(atlas) | {"format_version": 99}
    (atlas / "atlas.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="Upgrade solarscale"):
        solarscale.open_rasters(atlas, 2024)


def test_stac_catalog_follows_scans_derived_results_and_rescans(run_scan, tmp_path, atlas):
    scan_year = partial(scan_panels, run_scan, tmp_path)
    for year in (2023, 2024):
        scan_year(year, [make_panel(0)])
    scan_assets = read_stac_asset_names(atlas)
    assert set(scan_assets) == {"2023", "2024"}
    assert "installations" in scan_assets["2024"]

    solarscale.change(atlas)
    solarscale.stats(atlas)
    derived_assets = read_stac_asset_names(atlas)
    assert "changes" in derived_assets["2024"]
    assert {"sites", "stats"} <= derived_assets["all-years"]

    scan_year(2023, [make_panel(1)])
    assert read_stac_asset_names(atlas) == scan_assets
