"""`predict` on arrays, DataArrays and files."""

import json
import threading
from pathlib import PurePath
from zipfile import ZipFile

import geopandas
import numpy as np
import pytest
import rioxarray
import shapely
import torch
from PIL import Image, ImageOps

import solarscale
from solarscale import InputError
from solarscale.models.backends.pytorch import TorchBackend
from solarscale.outputs.prediction import loaded_models
from tests.helpers.cloud import run_cloud_server
from tests.helpers.models import build_stub_model
from tests.helpers.synthetic import GRID, paint_panels, read_table, write_raster

PANELS = [(20, 30, 44, 70), (60, 100, 80, 125)]
PIXELS = paint_panels((96, 144), PANELS)
PIXEL_BOUNDS = np.array(PANELS)[:, [1, 0, 3, 2]]
GEOREFERENCING = {"transform": GRID.transform, "crs": GRID.crs}
EXIF_ORIENTATION = 274


@pytest.fixture
def predict(stub_model_path):
    return lambda image, **options: solarscale.predict(image, model=stub_model_path, **options)


def assert_located(frame):
    assert frame.crs == GRID.crs
    to_pixels = (~GRID.transform).to_shapely()
    np.testing.assert_allclose(frame.affine_transform(to_pixels).bounds, PIXEL_BOUNDS, atol=0.01)


@pytest.mark.parametrize("gsd", [0.3, 0.2])
def test_array_gives_rows_of_scan(predict, run_scan, tmp_path, monkeypatch, gsd):
    monkeypatch.setattr("solarscale.outputs.prediction.predict.BLOCK_PX", 256)
    pixels = paint_panels((120, 480), [*PANELS, (90, 230, 110, 400), (0, 450, 20, 480)])
    pixels[100:, :40] = 0
    grid = type(GRID)(GRID.crs, gsd, GRID.origin)
    run_scan(write_raster(tmp_path / "image.tif", pixels, grid=grid))
    expected = read_table(tmp_path / "atlas").sort_values("area_m2")

    frame = predict(pixels, transform=grid.transform, crs=32632).sort_values("area_m2")

    assert len(frame) == 4
    for column in frame.columns.drop("geometry"):
        assert frame[column].tolist() == expected[column].tolist(), column
    geometries = frame.to_crs(expected.crs).normalize().array
    assert shapely.equals_exact(geometries, expected.normalize().array, 1e-9).all()
    observed_m2 = read_table(tmp_path / "atlas", "coverage")["area_m2"].sum()
    assert frame.attrs["observed_m2"] == pytest.approx(observed_m2)


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (PIXELS, {}),
        (np.asfortranarray(PIXELS), {}),
        (PIXELS[::-1, :, ::-1].copy()[::-1, :, ::-1], {}),
        (PIXELS[..., ::-1], {"bands": ["blue", "green", "red"]}),
        (np.dstack([PIXELS, np.full(PIXELS.shape[:2], 255, np.uint8)]), {}),
        (PIXELS / 255, {"white_level": 1}),
        (PIXELS / 255, {}),
        (PIXELS.astype(np.uint16) * 257, {}),
        (PIXELS.transpose(2, 0, 1), {}),
        (Image.fromarray(PIXELS), {}),
        (Image.fromarray(PIXELS).convert("CMYK"), {}),
        (Image.fromarray(PIXELS).quantize(), {}),
    ],
)
def test_array_without_georeferencing_gives_pixel_coordinates(predict, pixels, options):
    original = pixels.copy()
    frame = predict(pixels, gsd=0.3, **options)
    assert frame.crs is None
    np.testing.assert_array_equal(frame.bounds, PIXEL_BOUNDS)
    np.testing.assert_allclose(frame["area_m2"], frame.area * 0.09, rtol=1e-4)
    np.testing.assert_array_equal(pixels, original)


def test_resampled_array_gives_source_pixel_coordinates(predict):
    frame = predict(PIXELS, gsd=0.15)
    np.testing.assert_allclose(frame.bounds, PIXEL_BOUNDS, atol=1)
    assert frame["area_m2"][0] == pytest.approx(24 * 40 * 0.15**2, rel=1e-4)


@pytest.mark.parametrize("kind", ["alpha", "masked"])
def test_hidden_pixels_are_unobserved(predict, kind):
    is_hidden = np.zeros(PIXELS.shape, bool)
    is_hidden[:, 90:] = True
    alpha = np.where(is_hidden[..., 0], 0, 255).astype(np.uint8)
    pixels = np.dstack([PIXELS, alpha]) if kind == "alpha" else np.ma.array(PIXELS, mask=is_hidden)
    frame = predict(pixels, gsd=0.3)
    np.testing.assert_array_equal(frame.bounds, PIXEL_BOUNDS[:1])
    assert frame.attrs["observed_m2"] == pytest.approx(96 * 90 * 0.09)


@pytest.mark.parametrize(
    ("pixels", "observed_pixel_count"),
    [(PIXELS[..., 1], 96 * 144), (np.zeros_like(PIXELS), 0), (PIXELS[:1, :1], 1)],
)
def test_image_without_panels_gives_empty_frame(predict, tmp_path, pixels, observed_pixel_count):
    for name in ("overlay.png", "panels.gpkg", "panels.csv"):
        frame = predict(pixels, gsd=0.3, out=tmp_path / name)
    assert frame.empty and "kwp" in frame
    assert frame.attrs["observed_m2"] == pytest.approx(observed_pixel_count * 0.09)


@pytest.mark.parametrize(
    "convert",
    [
        lambda array: array,
        lambda array: array.transpose("x", "y", "band"),
        lambda array: array.isel(y=slice(None, None, -1)),
        lambda array: array.isel(x=slice(16, None)).chunk(x=50),
        lambda array: array.expand_dims("time").astype("float32"),
    ],
)
def test_data_array_is_located_by_its_coordinates(predict, tmp_path, convert):
    with rioxarray.open_rasterio(write_raster(tmp_path / "image.tif", PIXELS)) as array:
        assert_located(predict(convert(array)))


def test_geotiff_and_array_with_transform_are_located(predict, tmp_path):
    assert_located(predict(PurePath(write_raster(tmp_path / "image.tif", PIXELS)), gsd=0.3))
    assert_located(predict(PIXELS, **GEOREFERENCING))


def test_photo_is_read_from_url(predict, tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "photo.png")
    with run_cloud_server() as server:
        server.objects["/photo.png"] = (tmp_path / "photo.png").read_bytes()
        frame = predict(f"{server.url}/photo.png", gsd=0.3)
    np.testing.assert_array_equal(frame.bounds, PIXEL_BOUNDS)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_photo_coordinates_follow_exif_orientation(predict, tmp_path, orientation):
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = orientation
    path = tmp_path / "photo.jpg"
    Image.fromarray(PIXELS).save(path, exif=exif, quality=95, subsampling=0)
    displayed = ImageOps.exif_transpose(Image.open(path))

    frame = predict(path, gsd=0.3, out=tmp_path / "overlay.png")

    assert len(frame) == len(PANELS)
    np.testing.assert_array_equal(frame.bounds, predict(np.asarray(displayed), gsd=0.3).bounds)
    assert Image.open(tmp_path / "overlay.png").size == displayed.size


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (PIXELS, {}, "pixel size is unknown.*gsd=0.3"),
        (np.tile(PIXELS, 3), {"gsd": 0.3}, "Select the model's bands"),
        (PIXELS[None], {"gsd": 0.3}, "one image at a time"),
        (PIXELS[:0], {"gsd": 0.3}, "no pixels"),
        (PIXELS / 127.5 - 1, {"gsd": 0.3}, "negative values"),
        (PIXELS, {"gsd": float("nan")}, "must be a pixel size"),
        (PIXELS, {"gsd": 30}, "30 m pixels"),
        (PIXELS, {"gsd": 0.1, **GEOREFERENCING}, "contradicts"),
        (PIXELS, {"transform": GRID.transform}, "names no CRS"),
        (PIXELS, {"gsd": 0.3, "crs": GRID.crs}, "without transform"),
        (PIXELS, {"transform": tuple(GRID.transform)}, "must be affine.Affine"),
        (PIXELS, {"gsd": 0.3, "out": "overlay.jpg"}, "must end with one of .png"),
    ],
)
def test_invalid_input_is_rejected(predict, image, options, message):
    with pytest.raises(InputError, match=message):
        predict(image, **options)


def test_masked_values_do_not_decide_white_level(predict):
    pixels = PIXELS.astype(np.uint16) * 16
    pixels[:, 130:] = np.arange(50_000, 50_014)[:, None]
    array = np.ma.masked_greater(pixels, 4095)
    np.testing.assert_array_equal(predict(array, gsd=0.3).bounds, PIXEL_BOUNDS)
    assert array.data.max() == 50_013


def test_wrong_image_type_is_type_error(predict):
    with pytest.raises(TypeError, match="not list"):
        predict(PIXELS.tolist(), gsd=0.3)


def test_batches_run_in_thread_pool_and_torch_threads_are_restored(predict, monkeypatch):
    thread_names = set()
    run_graph = TorchBackend._run_graph

    def record_thread(*args):
        thread_names.add(threading.current_thread().name)
        return run_graph(*args)

    monkeypatch.setattr(TorchBackend, "_run_graph", record_thread)
    original_count = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        predict(PIXELS, gsd=0.3)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(original_count)
    assert all(name.startswith("predict") for name in thread_names)


def test_photo_is_read_from_zip_archive(predict, tmp_path):
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = 3
    with ZipFile(tmp_path / "photo.zip", "w") as archive, archive.open("a.png", "w") as file:
        Image.fromarray(PIXELS[::-1, ::-1]).save(file, "png", exif=exif)
    np.testing.assert_array_equal(predict(tmp_path / "photo.zip", gsd=0.3).bounds, PIXEL_BOUNDS)


def test_model_is_loaded_again_only_if_it_changes(tmp_path, monkeypatch):
    locations = []
    load_model = loaded_models.load_model
    monkeypatch.setattr(
        loaded_models, "load_model", lambda path: locations.append(path) or load_model(path)
    )
    build_stub_model().save(tmp_path)
    assert [len(solarscale.predict(PIXELS, 0.3, model=tmp_path)) for _ in range(2)] == [2, 2]
    assert len(locations) == 1

    build_stub_model(postprocess={"min_area_m2": 60}).save(tmp_path)
    assert len(solarscale.predict(PIXELS, 0.3, model=tmp_path)) == 1


def test_command_writes_guarded_overlay_that_is_not_scanned(
    run_cli, run_scan, stub_model_path, tmp_path
):
    image = write_raster(tmp_path / "imagery" / "image.tif", PIXELS)
    overlay = image.with_name("overlay.png")
    arguments = ("predict", image, "--model", stub_model_path, "--out", overlay)
    assert json.loads(run_cli(*arguments, "--json").stdout)["installations"] == 2
    is_drawn = (np.asarray(Image.open(overlay)) != PIXELS).any(axis=2)
    assert is_drawn[20, 30:70].all() and not is_drawn[25:40, 35:65].any()
    assert run_scan(image.parent).installations == 2

    assert run_cli(*arguments).exit_code == 0
    overlay.write_bytes(b"edited")
    assert "--overwrite" in run_cli(*arguments).stderr
    assert overlay.read_bytes() == b"edited"


@pytest.mark.parametrize("suffix", [".gpkg", ".parquet", ".geojson"])
def test_rows_are_written_with_their_crs(predict, tmp_path, suffix):
    path = tmp_path / f"panels{suffix}"
    read_rows = geopandas.read_parquet if suffix == ".parquet" else geopandas.read_file
    predict(PIXELS, out=path, **GEOREFERENCING)
    assert_located(read_rows(path).to_crs(GRID.crs))
    predict(PIXELS, gsd=0.3, out=path)
    np.testing.assert_array_equal(read_rows(path).bounds, PIXEL_BOUNDS)
