"""A scan detects each installation once and completely, wherever files and blocks end."""

import weakref

import numpy as np
import pytest
import rioxarray
import shapely
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import ndimage

import solarscale
from solarscale.atlas.store import Atlas
from solarscale.geo.grid import Grid
from solarscale.imagery.mosaic import read_mosaic
from solarscale.models.runner import load_runner
from tests.helpers.models import build_stub_model
from tests.helpers.synthetic import (
    GRID,
    PANEL_COLOR,
    build_panel_frame,
    paint_panels,
    read_table,
    write_raster,
)

INTERIOR_PANEL = (20, 30, 32, 50)
BORDER_PANEL = (100, 250, 110, 270)
CORNER_PANEL = (250, 248, 264, 262)
PANELS = [INTERIOR_PANEL, BORDER_PANEL, CORNER_PANEL]


@pytest.fixture
def image_path(tmp_path):
    return write_raster(tmp_path / "a.tif", paint_panels((400, 500), PANELS))


def test_scan_gives_true_outlines_and_areas(run_scan, image_path, tmp_path):
    result = run_scan(image_path)

    rows = read_table(tmp_path / "atlas").sort_values("pixels", ascending=False)
    assert (result.pixels, result.installations, result.blocks_run) == (400 * 500, 3, 4)
    assert sorted(rows["pixels"]) == [196, 200, 240]
    for polygon, expected in zip(rows.geometry, build_panel_frame(PANELS).geometry, strict=True):
        assert shapely.hausdorff_distance(polygon, expected) < 1e-8
    expected_m2 = rows.to_crs("EPSG:3035").area
    assert rows["area_m2"].to_numpy() == pytest.approx(expected_m2, rel=1e-4)
    assert rows["kwp"].to_numpy() == pytest.approx(expected_m2 / np.cos(np.pi / 6) / 6.5, rel=1e-4)
    assert rows["id"].is_unique
    assert not rows["truncated"].any()


def test_scan_of_overlapping_files_matches_single_file(run_scan, image_path, tmp_path):
    pixels = paint_panels((400, 500), PANELS)
    for top, left in [(0, 0), (0, 240), (105, 0), (190, 255)]:
        tile = pixels[top : top + 295, left : left + 260]
        write_raster(tmp_path / "tiles" / f"{top}-{left}.tif", tile, top, left)

    single_result = run_scan(image_path, out=tmp_path / "single")
    tiled_result = run_scan(tmp_path / "tiles", out=tmp_path / "tiled")

    assert tiled_result.pixels == single_result.pixels
    assert read_table(tmp_path / "tiled").equals(read_table(tmp_path / "single"))


@pytest.mark.parametrize("zarr_format", [2, 3])
@pytest.mark.filterwarnings("ignore:Consolidated metadata")
def test_scan_of_zarr_matches_geotiff(run_scan, image_path, tmp_path, zarr_format):
    mosaic = rioxarray.open_rasterio(image_path, chunks=128).to_dataset(name="image")
    mosaic.to_zarr(tmp_path / "a.zarr", zarr_format=zarr_format)

    run_scan(image_path, out=tmp_path / "tiff")
    run_scan(tmp_path / "a.zarr", out=tmp_path / "zarr")

    assert read_table(tmp_path / "zarr").equals(read_table(tmp_path / "tiff"))


def test_scan_joins_installation_across_blocks_and_parts(run_scan, tmp_path, monkeypatch):
    monkeypatch.setattr("solarscale.inference.stitching.BLOCKS_PER_PART", 3)
    panels = [(top, 40, top + 10, 600) for top in range(40, 600, 12)]

    run_scan(write_raster(tmp_path / "a.tif", paint_panels((640, 640), panels)), block_px=128)

    assert read_table(tmp_path / "atlas")["pixels"].tolist() == [len(panels) * 10 * 560]


def test_screen_reduces_work_without_changing_result(run_scan, image_path, tmp_path):
    screened_result = run_scan(image_path, out=tmp_path / "screened")
    dense_result = run_scan(image_path, out=tmp_path / "dense", screen=False)

    assert screened_result.segmented_share < 0.3
    assert dense_result.segmented_share > 1
    assert read_table(tmp_path / "screened").equals(read_table(tmp_path / "dense"))


@pytest.mark.parametrize("screen", [True, False])
@pytest.mark.parametrize("block_px", [128, 512])
def test_scan_with_refinement_gives_exact_rows(run_scan, tmp_path, block_px, screen):
    model_path = tmp_path / "model"
    build_stub_model(refinement={"doubtful_range": (0, 1)}).save(model_path)
    panels = [(0, 0, 10, 10), (120, 250, 134, 262), (170, 30, 190, 380)]
    path = write_raster(tmp_path / "a.tif", paint_panels((200, 400), panels))

    run_scan(path, model=model_path, block_px=block_px, screen=screen)

    assert sorted(read_table(tmp_path / "atlas")["pixels"]) == [100, 14 * 12, 20 * 350]


def test_scan_applies_min_area_after_joining_across_blocks(run_scan, tmp_path):
    halves = [(100, 252, 102, 255), (100, 257, 102, 260)]  # 0.54 m² each, 0.6 m apart
    small_border_panel = (30, 255, 33, 258)
    separate_panels = [(9, 9, 15, 15), (9, 19, 15, 25)]
    pixels = paint_panels((200, 400), [*halves, small_border_panel, *separate_panels])

    run_scan(write_raster(tmp_path / "a.tif", pixels))

    assert sorted(read_table(tmp_path / "atlas")["pixels"]) == [12, 36, 36]
    (rasters,) = solarscale.open_rasters(tmp_path / "atlas", 2024).values()
    assert int((rasters["mask"] == 1).sum()) == 12 + 36 + 36


@given(
    seed=st.integers(0, 10_000), corner=st.tuples(st.integers(-130, 130), st.integers(-130, 130))
)
@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_scan_components_do_not_depend_on_block_borders(run_scan, tmp_path_factory, seed, corner):
    directory = tmp_path_factory.mktemp("blobs")
    noise = np.random.default_rng(seed).normal(size=(200, 260))
    mask = ndimage.gaussian_filter(noise, 3) > 0.08
    pixels = paint_panels(mask.shape)
    pixels[mask] = PANEL_COLOR
    path = write_raster(directory / "a.tif", pixels, *corner)
    postprocess = {"join_m": 0, "min_area_m2": 0}

    run_scan(path, out=directory / "atlas", block_px=128, screen=False, postprocess=postprocess)

    rows = read_table(directory / "atlas")
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    assert sorted(rows["pixels"]) == sorted(np.bincount(labels[mask])[1:])
    assert rows.is_valid.all()
    areas_px = shapely.area(GRID.from_lonlat(rows.geometry.to_numpy()))
    assert areas_px == pytest.approx(rows["pixels"], abs=0.01)


@pytest.mark.parametrize("shape", [(1, 1), (5, 300), (17, 15)])
def test_scan_observes_every_pixel_of_tiny_raster(run_scan, tmp_path, shape):
    path = write_raster(tmp_path / "a.tif", paint_panels(shape), 3, 7)
    assert run_scan(path).pixels == np.prod(shape)


def test_scan_marks_installation_at_imagery_edge_as_truncated(run_scan, tmp_path):
    pixels = paint_panels((200, 200), [INTERIOR_PANEL, (190, 50, 200, 60)])

    run_scan(write_raster(tmp_path / "a.tif", pixels))

    rows = read_table(tmp_path / "atlas")
    assert dict(zip(rows["pixels"], rows["truncated"], strict=True)) == {240: False, 100: True}


@pytest.mark.parametrize(
    ("grid", "pixel_size_m"),
    [
        (Grid("EPSG:3857", 0.2, (1_250_000, 5_860_000)), 0.1377),
        (Grid("EPSG:2227", 1, (6_000_000, 2_100_000)), 0.3048),
        (Grid("EPSG:25832", 0.1, (600_000, 5_400_000)), 0.1),
    ],
)
def test_scan_measures_true_area_in_any_crs(run_scan, tmp_path, grid, pixel_size_m):
    pixels = paint_panels((500, 500), [(100, 100, 400, 400)])

    run_scan(write_raster(tmp_path / "a.tif", pixels, grid=grid))

    (area_m2,) = read_table(tmp_path / "atlas")["area_m2"]
    assert area_m2 == pytest.approx((300 * pixel_size_m) ** 2, rel=0.015)


def test_scan_uses_newest_of_overlapping_sources(run_scan, tmp_path):
    files = [("a", "2024-03-01", INTERIOR_PANEL), ("b", "2024-09-01", BORDER_PANEL)]
    for name, date, panel in files:
        pixels = paint_panels((200, 300), [panel])
        write_raster(tmp_path / "tiles" / f"{name}.tif", pixels, tags={"ACQUISITION_DATE": date})

    run_scan(tmp_path / "tiles")

    rows = read_table(tmp_path / "atlas")
    assert rows["pixels"].tolist() == [200]
    assert str(rows["acquired"][0]) == "2024-09-01"


def test_local_scan_creates_no_aws_session(run_scan, tmp_path, monkeypatch):
    pixels = paint_panels((128, 128), [(32, 32, 64, 64)])
    path = write_raster(
        tmp_path / "a.tif", pixels, compress="jpeg", photometric="ycbcr", jpeg_quality=95
    )
    session_calls = []
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    monkeypatch.setattr("boto3.Session", lambda *args, **_: session_calls.append(args))

    assert run_scan(path).installations == 1
    assert not session_calls


def test_scan_records_resolved_precision(run_scan, image_path, tmp_path):
    result = run_scan(image_path, device="cpu")

    precision = load_runner(build_stub_model(), "cpu").backend.precision
    totals = Atlas.open(tmp_path / "atlas").get_year(2024).totals.model_dump()
    assert totals[f"pixels_in_{precision}"] == result.pixels


@pytest.mark.parametrize("is_tiled", [True, False])
def test_inspect_warns_about_wide_strips(tmp_path, caplog, is_tiled):
    layout = {} if is_tiled else {"tiled": False, "blockysize": 1}

    solarscale.inspect(write_raster(tmp_path / "a.tif", paint_panels((16, 30_000)), **layout))

    assert ("a.tif is stored in strips 30000 px wide" in caplog.text) != is_tiled


def test_local_cpu_scan_holds_one_image_at_a_time(run_scan, tmp_path, monkeypatch):
    pixel_refs = []
    live_counts = []

    def read_and_count(*args):
        image = read_mosaic(*args)
        pixel_refs.append(weakref.ref(image.pixels))
        live_counts.append(sum(ref() is not None for ref in pixel_refs))
        return image

    monkeypatch.setattr("solarscale.inference.block.read_mosaic", read_and_count)

    run_scan(write_raster(tmp_path / "a.tif", paint_panels((768, 768), PANELS)), device="cpu")

    assert live_counts == [1] * 9
