"""`cost compute`, and the usage that scans record for it."""

import json
from functools import partial

import pytest

import solarscale
from solarscale.atlas.usage import read_usage
from solarscale.core.errors import IncompleteError
from solarscale.core.storage import StoragePrefix
from tests.helpers.synthetic import paint_panels, write_raster


def snapshot_modification_times(directory):
    return {path: path.stat().st_mtime_ns for path in [directory, *directory.rglob("*")]}


def write_corrupt_raster(path, pixels, top):
    """Write a raster with a valid header and one corrupt tile."""
    data = write_raster(path, pixels, compress="deflate", top=top).read_bytes()
    path.write_bytes(data[:2000] + bytes(500) + data[2500:])


@pytest.fixture
def image_path(tmp_path):
    """Eight by four full blocks, and thirteen narrow edge blocks."""
    return write_raster(tmp_path / "in" / "a.tif", paint_panels((1040, 2060), [(20, 30, 40, 60)]))


@pytest.fixture
def compute_cost(stub_model_path):
    return partial(solarscale.cost_compute, model=stub_model_path, block_px=256, ray="off")


@pytest.fixture
def resumed_scan(run_scan, image_path):
    """The result of a scan that resumed after one failed block. A third scan runs no block."""
    second_path = image_path.with_name("b.tif")
    write_corrupt_raster(second_path, paint_panels((256, 256)), top=2048)
    with pytest.raises(IncompleteError):
        run_scan(image_path.parent)
    write_raster(second_path, paint_panels((256, 256)), top=2048)
    result = run_scan(image_path.parent)
    run_scan(image_path.parent)
    return result


def test_cost_compute_counts_pixels_of_scattered_files(compute_cost, tmp_path):
    for index in range(12):
        for offset in (0, 224) if index < 2 else (0,):
            path = tmp_path / "in" / f"{index}-{offset}.tif"
            write_raster(path, paint_panels((32, 32)), top=offset, left=1024 * index + offset)
    workload = compute_cost(tmp_path / "in").forecast.workload
    assert (workload.sampled_blocks, workload.pixels) == (6, 14 * 32 * 32)


def test_cost_compute_excludes_finished_blocks_and_writes_nothing(
    compute_cost, run_scan, image_path, tmp_path
):
    run_scan(image_path)
    new_path = write_raster(image_path.with_name("b.tif"), paint_panels((512, 512)), top=2048)
    initial_snapshot = snapshot_modification_times(tmp_path)
    atlas = tmp_path / "atlas"
    result = compute_cost(image_path.parent, atlas=atlas, year=2024, model=None)
    assert result.blocks_left == result.forecast.workload.blocks == 4
    assert compute_cost(image_path, atlas=atlas, year=2024).forecast is None
    assert compute_cost(new_path, atlas=atlas, year=2024).blocks_left == 4
    assert compute_cost(image_path, atlas=tmp_path / "new").forecast
    assert snapshot_modification_times(tmp_path) == initial_snapshot


def test_cost_compute_scales_forecast_to_area(compute_cost, image_path):
    small = compute_cost(image_path, area_km2=1e3, sample=2).forecast
    large = compute_cost(image_path, area_km2=1e5, sample=2).forecast
    assert large.workload.pixels == pytest.approx(1e5 * 1e6 / 0.09)
    assert large.workload.bytes_read == pytest.approx(100 * small.workload.bytes_read, rel=1e-3)
    assert not large.warnings


def test_cost_compute_warns_when_scaling_mostly_empty_blocks(compute_cost, tmp_path):
    path = write_raster(tmp_path / "a.tif", paint_panels((64, 64)))
    assert "fills only 6.2%" in compute_cost(path, area_km2=1000).forecast.warnings[0]


def test_cost_compute_forecasts_from_rate_without_imagery(run_cli):
    arguments = ["cost", "compute", "--area-km2", 90_000, "--rate", 25, "--machines", 2]
    forecast = json.loads(run_cli(*arguments, "--json").stdout)["forecast"]
    assert forecast["hours"] == pytest.approx(1e6 / 25 / 32 / 3600)
    assert forecast["usd"]["compute"] == pytest.approx(1e6 / 25 / 16 / 3600 * 0.68)
    assert "requests unknown" in run_cli(*arguments).stdout


def test_scan_records_usage_of_every_attempt(resumed_scan, tmp_path):
    atlas = tmp_path / "atlas"
    attempts = read_usage(StoragePrefix.from_location(atlas), 2024)
    assert [(usage.blocks, usage.finished) for usage in attempts] == [(45, False), (1, True)]
    for usage in attempts:
        assert usage.core_seconds == pytest.approx(usage.seconds * usage.cores)
    (year_record,) = json.loads((atlas / "atlas.json").read_text())["years"].values()
    paths = (atlas / "runs" / year_record["run"]).rglob("*")
    assert attempts[1].bytes_stored == sum(path.stat().st_size for path in paths if path.is_file())


def test_cost_compute_lists_saved_forecast_with_actual_cost(
    run_cli, resumed_scan, stub_model_path, image_path, tmp_path
):
    config = tmp_path / "scan.yaml"
    config.write_text("block_px: 256")
    options = ["--model", stub_model_path, "--config", config, "--json"]
    saved_result = tmp_path / "forecast.json"
    saved_result.write_text(run_cli("cost", "compute", image_path, *options).stdout)
    solarscale.prune(tmp_path / "atlas")

    arguments = ["cost", "compute", "--atlas", tmp_path / "atlas", "--against", saved_result]
    (year,) = json.loads(run_cli(*arguments, "--json").stdout)["years"]
    assert (year["actual"]["blocks"], year["actual"]["pixels"]) == (46, resumed_scan.pixels)
    assert year["forecast"] == json.loads(saved_result.read_text())["forecast"]
    assert "forecast time" in run_cli(*arguments).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Give SOURCE"),
        (("--area-km2", 5), "requires a throughput"),
        (("--rate", 5), "--area-km2"),
        (("--rate", 0, "--area-km2", 5), "--rate"),
        (("--rate", 5, "--area-km2", 5, "--machine", "tpu"), "cpu, gpu"),
        (("--rate", 5, "--area-km2", 5, "--machines", 0), "machines"),
        (("--atlas", "nowhere"), "not an atlas"),
        (("nowhere",), "no such file"),
    ],
)
def test_cost_compute_rejects_invalid_arguments(run_cli, stub_model_path, arguments, message):
    result = run_cli("cost", "compute", *arguments, "--model", stub_model_path)
    assert result.exit_code == 2
    assert message in result.stderr
