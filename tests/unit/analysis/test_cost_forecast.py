"""The arithmetic of forecasts."""

from dataclasses import replace

import pytest

from solarscale.analysis.cost.forecast import ClusterOptions, Workload, compute_forecast
from solarscale.analysis.cost.prices import load_prices
from solarscale.core.errors import InputError

WORKLOAD = Workload(
    blocks=10_000,
    pixels=10**11,
    area_km2=9000,
    planning_s=100,
    startup_s=80,
    worker_s=72_000,
    longest_block_s=20,
    variation=0,
    sampled_blocks=25,
    workers=1,
    worker_cores=4,
    worker_gpus=0,
    bytes_read=10**12,
    bytes_stored=10**10,
    reads=10**6,
    writes=30_000,
)
GPU_WORKLOAD = replace(WORKLOAD, worker_gpus=0.5)


def forecast_workload(workload, **cluster_options):
    return compute_forecast(workload, ClusterOptions(**cluster_options), load_prices())


def compute_range_ratio(**workload_fields):
    forecast = forecast_workload(replace(WORKLOAD, **workload_fields))
    return forecast.hours_high / forecast.hours_low


def test_compute_forecast_derives_hours_and_cost_from_cluster():
    forecast = forecast_workload(WORKLOAD, machines=5, egress=True)
    assert forecast.hours == pytest.approx((180 + 72_000 / 20) / 3600)
    assert forecast.cores == 80
    expected = {"compute": 1.05 * 5 * 0.68, "requests": 0.55, "egress": 90, "storage": 2.76}
    assert vars(forecast.usd) == pytest.approx(expected)
    assert forecast.total_usd == pytest.approx(sum(expected.values()))
    assert forecast.total_usd_low < forecast.total_usd < forecast.total_usd_high


def test_compute_forecast_omits_egress_by_default():
    assert forecast_workload(WORKLOAD).usd.egress == 0


def test_compute_forecast_parallelizes_only_steady_state_work():
    assert forecast_workload(WORKLOAD, machines=100_000).hours * 3600 == pytest.approx(180 + 20)


def test_compute_forecast_range_grows_with_variation_and_shrinks_with_sample_size():
    base_ratio = compute_range_ratio()
    large_sample_ratio = compute_range_ratio(variation=1, sampled_blocks=400)
    assert 1 < base_ratio < large_sample_ratio < compute_range_ratio(variation=1)
    assert compute_range_ratio(variation=1, sampled_blocks=WORKLOAD.blocks) == base_ratio


def test_compute_forecast_warns_if_gpu_was_not_profiled():
    forecast = forecast_workload(WORKLOAD, machine="gpu", machines=2)
    assert "No GPU was timed" in forecast.warnings[0]


def test_compute_forecast_limits_workers_by_gpu_count():
    forecast = forecast_workload(GPU_WORKLOAD, machine="gpu", machines=2)
    assert forecast.hours == pytest.approx((180 + 72_000 / 4) / 3600)
    assert not forecast.warnings
    assert forecast.usd.compute == pytest.approx(forecast.hours * 2 * 1.624)


def test_compute_forecast_rejects_cpu_machine_for_gpu_workload():
    with pytest.raises(InputError, match="has no GPU"):
        forecast_workload(GPU_WORKLOAD, machine="cpu")


def test_scale_to_area_keeps_startup_time():
    scaled_workload = WORKLOAD.scale_to_area(100 * WORKLOAD.area_km2)
    assert forecast_workload(scaled_workload).startup_seconds == 180
    assert scaled_workload.worker_s == 100 * WORKLOAD.worker_s
