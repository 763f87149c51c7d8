"""The `export` command and the STAC catalog, read back with other tools."""

import json
import shutil
from types import SimpleNamespace

import geopandas
import numpy as np
import pystac
import pytest
import rasterio
import rasterio.merge
import rasterio.shutil
import shapely
import xarray
from pmtiles.reader import MmapSource, Reader
from pystac.validation import validate_dict

import solarscale
from tests.helpers.synthetic import build_panel_frame, paint_panels, read_table, write_raster
from tests.helpers.years import IMAGE_SHAPE, make_panel, snapshot_files


@pytest.fixture(scope="module")
def template_atlas(tmp_path_factory, stub_model_path):
    directory = tmp_path_factory.mktemp("export")
    path = directory / "atlas"
    for year, plot_indices, tags in (
        (2023, (0, 3), {}),
        (2024, (3, 8), {"ACQUISITIONDATETIME": "2024-06-15"}),
    ):
        pixels = paint_panels(IMAGE_SHAPE, map(make_panel, plot_indices))
        image = write_raster(directory / f"{year}.tif", pixels, tags=tags)
        solarscale.scan(image, year=year, out=path, model=stub_model_path, ray="off", block_px=256)
    solarscale.change(path, second_look=False)
    return path


@pytest.fixture
def atlas(template_atlas, tmp_path):
    return shutil.copytree(template_atlas, tmp_path / "atlas")


@pytest.fixture(scope="module")
def export_directory(template_atlas, tmp_path_factory):
    """The default products of 2024."""
    directory = tmp_path_factory.mktemp("exported")
    solarscale.export(template_atlas, out=directory, year=2024)
    return directory


@pytest.fixture(scope="module")
def moved_catalog(template_atlas, tmp_path_factory):
    """The `root` and the STAC `items`, by ID, of an atlas that was moved after its export."""
    directory = tmp_path_factory.mktemp("catalog")
    original_root = shutil.copytree(template_atlas, directory / "atlas")
    solarscale.export(original_root, what="stac")
    root = original_root.rename(directory / "moved")
    catalog = pystac.read_file(root / "stac" / "catalog.json")
    return SimpleNamespace(root=root, items={item.id: item for item in catalog.get_items()})


def test_export_command_writes_every_product_and_year(atlas, tmp_path, run_cli):
    output = json.loads(run_cli("export", atlas, "--out", tmp_path / "out", "--json").stdout)
    assert output["files"] == {"probability": 8, "mask": 8, "change": 4, "pmtiles": 3}


@pytest.mark.parametrize("variable", ["probability", "mask", "change"])
def test_cogs_match_atlas_rasters(template_atlas, export_directory, variable):
    (expected,) = solarscale.open_rasters(template_atlas, 2024).values()
    paths = sorted((export_directory / f"{variable}_2024").iterdir())
    values, transform = rasterio.merge.merge(paths)
    assert np.array_equal(values[0], expected[variable])
    assert values.max() > 0
    assert transform.almost_equals(expected.rio.transform())
    with rasterio.open(paths[0]) as dataset:
        assert dataset.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
        assert dataset.nodata == 255
        assert dataset.tags()["TIFFTAG_SOFTWARE"] == "solarscale"


def test_pmtiles_declare_zooms_and_fields(export_directory):
    with open(export_directory / "changes_2024.pmtiles", "rb") as file:
        reader = Reader(MmapSource(file))
        assert (reader.header()["min_zoom"], reader.header()["max_zoom"]) == (12, 16)
        assert "status" in reader.metadata()["vector_layers"][0]["fields"]


def test_pmtiles_match_atlas_table(template_atlas, export_directory):
    features = geopandas.read_file(export_directory / "installations_2024.pmtiles")
    features = features.dissolve("id").to_crs("EPSG:4326")
    expected = read_table(template_atlas).query("year == 2024").set_index("id").loc[features.index]
    assert len(features) == 2
    assert features["area_m2"].tolist() == pytest.approx(expected["area_m2"].tolist())
    assert shapely.hausdorff_distance(features.geometry.array, expected.geometry.array).max() < 2e-6


def reduce_probability(values, shape):
    """Return each 2 x 2 square's highest probability, else 254 if it has one, else 255."""
    height, width = shape
    ranks = np.select([values == 255, values == 254], [-2, -1], values.astype(int))
    ranks = ranks[: 2 * height, : 2 * width].reshape(height, 2, width, 2).max(axis=(1, 3))
    return np.select([ranks == -2, ranks == -1], [255, 254], ranks)


@pytest.mark.parametrize("block_px", [1152, 2048])
def test_cog_overviews_keep_highest_probability(run_scan, tmp_path, block_px):
    """The images produce mixed, constant, unobserved and partial tiles."""
    panels = [(10, 11, 41, 50), (500, 501, 531, 540), (1070, 1, 1099, 40)]
    images = [
        write_raster(tmp_path / "a.tif", paint_panels((1100, 1100), panels)),
        write_raster(tmp_path / "b.tif", paint_panels((128, 1600)), top=1100),
    ]
    run_scan(images, block_px=block_px)
    solarscale.export(tmp_path / "atlas", out=tmp_path / "out", what="probability")
    (rasters,) = solarscale.open_rasters(tmp_path / "atlas", 2024).values()
    paths = sorted((tmp_path / "out").rglob("*.tif"))
    values, _ = rasterio.merge.merge(paths, rasters.rio.bounds())
    assert np.array_equal(values[0], rasters.probability)

    compared_level_count = 0
    for path in paths:
        with rasterio.open(path) as dataset:
            level_count = len(dataset.overviews(1))
            expected = dataset.read(1)
        for level in range(level_count):
            with rasterio.open(path, overview_level=level) as overview:
                expected = reduce_probability(expected, overview.shape)
                assert np.array_equal(overview.read(1), expected)
        compared_level_count += level_count
    assert compared_level_count >= 2


@pytest.mark.parametrize(
    ("command", "out"),
    [
        (["report"], "installations"),
        (["export"], "runs/maps"),
        (["query"], "reviews/verdicts/year=2024/a.parquet"),
        (["review", "export"], "installations/a.gpkg"),
        (["review", "labels"], "changes"),
    ],
)
def test_commands_reject_output_among_atlas_files(atlas, run_cli, command, out):
    solarscale.review_sample(atlas)
    snapshot = snapshot_files(atlas)
    result = run_cli(*command, atlas, "--out", atlas / out)
    assert result.exit_code == 2
    assert "own files" in result.stderr
    assert snapshot_files(atlas) == snapshot


def test_export_rejects_foreign_pmtiles_before_writing(atlas, tmp_path, run_cli):
    out = tmp_path / "out"
    out.mkdir()
    (out / "changes_2024.pmtiles").write_text("the user's tiles")
    snapshot = snapshot_files(out)
    assert run_cli("export", atlas, "--out", out).exit_code == 2
    assert snapshot_files(out) == snapshot
    assert run_cli("export", atlas, "--out", out, "--what=pmtiles", "--overwrite").exit_code == 0


def test_export_deletes_stale_exports_only(atlas, run_scan, tmp_path):
    out = tmp_path / "out"
    solarscale.export(atlas, out=out, year=2024, what=["mask", "pmtiles"])
    (out / "mask_2024" / "notes.txt").touch()
    run_scan(write_raster(tmp_path / "smaller.tif", paint_panels((200, 200))), replace=True)
    solarscale.export(atlas, out=out, year=2024, what=["mask", "pmtiles"])
    assert sorted(path.suffix for path in out.rglob("*.*")) == [".tif", ".txt"]


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--out", "atlas/installations"],
        ["--out", "out", "--what", "masks"],
        ["--out", "out", "--year", 1999],
        ["--out", "out", "--what", "mask,change", "--year", 2023],
    ],
)
def test_export_writes_nothing_for_invalid_options(atlas, tmp_path, run_cli, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    snapshot = snapshot_files(atlas)
    assert run_cli("export", atlas, *options).exit_code == 2
    assert not (tmp_path / "out").exists()
    assert snapshot_files(atlas) == snapshot


def test_catalog_matches_stac_schemas(moved_catalog):
    for path in (moved_catalog.root / "stac").rglob("*.json"):
        # The schemas of extensions are not available offline.
        validate_dict(json.loads(path.read_text()), extensions=[])


def test_catalog_asset_links_survive_move(moved_catalog):
    for item in moved_catalog.items.values():
        for asset in item.assets.values():
            assert moved_catalog.root.joinpath(asset.get_absolute_href()).exists()


def test_catalog_items_have_footprint_and_dates(moved_catalog):
    items = moved_catalog.items
    image_interior = build_panel_frame([(1, 1, 299, 499)]).geometry[0]
    assert shapely.geometry.shape(items["2024"].geometry).covers(image_interior)
    start_dates = [items[year].properties["start_datetime"][:10] for year in ("2023", "2024")]
    assert start_dates == ["2023-01-01", "2024-06-15"]


def test_catalog_assets_are_readable(moved_catalog):
    assets = moved_catalog.items["2024"].assets
    assert len(geopandas.read_parquet(assets["changes"].get_absolute_href())) == 3
    assert "mask" in xarray.open_zarr(assets["rasters-epsg32632"].get_absolute_href())
    assert "sites" in moved_catalog.items["all-years"].assets


def test_catalog_links_year_to_mlm_model(moved_catalog):
    link = moved_catalog.items["2024"].get_single_link("derived_from")
    model = link.resolve_stac_object().target
    required_keys = {f"mlm:{key}" for key in ("name", "architecture", "tasks", "input", "output")}
    assert required_keys <= set(model.properties)
    assert model.properties["mlm:input"][0]["bands"] == ["red", "green", "blue"]
    assert model.assets["weights"].roles == ["mlm:model"]


def test_catalog_is_not_rewritten_when_current(atlas):
    solarscale.export(atlas, what="stac")
    snapshot = snapshot_files(atlas)
    solarscale.export(atlas, what="stac")
    assert snapshot_files(atlas) == snapshot


def test_catalog_drops_results_invalidated_by_rescan(atlas, run_scan, tmp_path):
    solarscale.export(atlas, what="stac")
    run_scan(
        write_raster(tmp_path / "rescan.tif", paint_panels(IMAGE_SHAPE)), year=2023, replace=True
    )
    solarscale.export(atlas, what="stac")
    assert not (atlas / "stac/items/all-years.json").exists()
    assert "changes" not in json.loads((atlas / "stac/items/2024.json").read_text())["assets"]
