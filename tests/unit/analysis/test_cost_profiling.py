"""Sampling blocks, and timing them on a simulated clock."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solarscale.analysis.cost.forecast import ClusterOptions, compute_forecast
from solarscale.analysis.cost.prices import load_prices
from solarscale.analysis.cost.profiling import ProfilingEnvironment, profile_scan
from solarscale.analysis.cost.sampling import count_covered_pixels, draw_sample
from solarscale.core.executor import IN_PROCESS
from solarscale.inference.block import BlockScanner
from solarscale.inference.planning import plan_scan
from solarscale.inference.usage import estimate_source_io
from tests.helpers.synthetic import paint_panels, write_raster

BLOCK_PX = 256


@dataclass
class FakeClock:
    seconds: float = 0

    def __call__(self):
        return self.seconds


class VariableCostScanner(BlockScanner):
    """Takes 50 s to start, 1 s per western block, 3 s per eastern block, and 10 s to close."""

    def __init__(self, clock, job, thread_count):
        super().__init__(job, thread_count)
        self.clock = clock
        self.pending_startup_seconds = 50

    def __call__(self, block):
        report = super().__call__(block)
        seconds = block.pixel_count / BLOCK_PX**2
        if block.core.left % 4096 >= 1024:
            seconds *= 3
        self.clock.seconds += seconds + self.pending_startup_seconds
        self.pending_startup_seconds = 0
        return replace(report, stage_seconds={"all": seconds})

    def close(self):
        super().close()
        self.clock.seconds += 10


class EqualLatencyScanner(BlockScanner):
    """Takes 1 s per full block of pixels, but reports one latency for all, as if concurrent."""

    def __init__(self, clock, job, thread_count):
        super().__init__(job, thread_count)
        self.clock = clock

    def __call__(self, block):
        report = super().__call__(block)
        self.clock.seconds += block.pixel_count / BLOCK_PX**2
        return replace(report, stage_seconds={"all": 2})


def profile_with_fake_clock(plan, scanner_type):
    clock = FakeClock()
    environment = ProfilingEnvironment(clock, partial(scanner_type, clock), blocks_in_flight=1)
    plan = replace(plan, planning_seconds=0)
    return profile_scan(plan, plan.blocks, IN_PROCESS, None, environment=environment)


@pytest.fixture
def image_path(tmp_path):
    """Eight by four full blocks, and thirteen narrow edge blocks."""
    return write_raster(tmp_path / "in" / "a.tif", paint_panels((1040, 2060), [(20, 30, 40, 60)]))


@pytest.fixture
def build_plan(stub_model_path, tmp_path):
    return partial(
        plan_scan,
        year=2024,
        out=tmp_path / "atlas",
        model=stub_model_path,
        mode=IN_PROCESS,
        block_px=BLOCK_PX,
    )


def test_draw_sample_covers_all_quadrants_and_represents_all_pixels(build_plan, image_path):
    blocks = build_plan(image_path).blocks
    sizes = count_covered_pixels(blocks)
    weights = draw_sample(sizes, 8)
    total_pixels = sum(weight * sizes[index] for index, weight in weights.items())
    assert total_pixels == pytest.approx(1040 * 2060)
    cores = [blocks[index].core for index in weights]
    assert len({(core.top % 4096 >= 512, core.left % 4096 >= 1024) for core in cores}) == 4


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=60), st.integers(1, 12))
def test_draw_sample_has_requested_size_for_any_block_sizes(sizes, sample_size):
    weights = draw_sample(np.array(sizes), sample_size)
    assert len(weights) == min(sample_size, len(sizes))
    total_size = sum(weight * sizes[index] for index, weight in weights.items())
    assert total_size == pytest.approx(sum(sizes))


def test_estimate_source_io_matches_file_size(build_plan, image_path):
    source_io = estimate_source_io(build_plan(image_path).blocks)
    assert source_io.byte_count == pytest.approx(image_path.stat().st_size, rel=0.01)


def test_profile_scan_separates_startup_from_variable_block_time(build_plan, image_path):
    workload = profile_with_fake_clock(build_plan(image_path), VariableCostScanner)
    forecast = compute_forecast(workload, ClusterOptions(), load_prices())
    expected_seconds = 60 + (16 + 3 * 16) * 1.05
    assert forecast.startup_seconds == pytest.approx(60)
    assert workload.sampled_blocks < 12
    assert forecast.hours * 3600 == pytest.approx(expected_seconds, rel=0.1)
    assert forecast.hours_low * 3600 < expected_seconds < forecast.hours_high * 3600
    assert workload.pixels == pytest.approx(1040 * 2060, rel=0.1)


def test_profile_scan_does_not_charge_small_blocks_for_waiting(build_plan, tmp_path):
    directory = tmp_path / "in"
    write_raster(directory / "full.tif", paint_panels((512, 1024)))
    for index in range(30):
        write_raster(directory / f"{index}.tif", paint_panels((64, 96)), top=1024 + 256 * index)
    workload = profile_with_fake_clock(build_plan(directory), EqualLatencyScanner)
    assert workload.worker_s == pytest.approx(8 + 30 * 64 * 96 / BLOCK_PX**2, rel=0.05)
