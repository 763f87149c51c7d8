"""Measuring the compute, and estimating the storage requests, that a scan uses."""

import math
import sys
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np

from solarscale.atlas.usage import Usage, measure_run_bytes
from solarscale.core.executor import ExecutionMode
from solarscale.core.range_reads import MAX_REQUEST_BYTES, map_requests
from solarscale.core.system import get_cpu_count
from solarscale.imagery.discovery.files import read_file_version
from solarscale.imagery.footprints import compute_grid_windows
from solarscale.imagery.source import Source
from solarscale.inference.layout import Block
from solarscale.inference.planning import ScanPlan

WRITES_PER_BLOCK = 3
"""Two shards and a block result."""

_STITCH_READS_PER_BLOCK = 4
_SAMPLED_BLOCK_COUNT = 16
_SAMPLED_FILES_PER_BLOCK = 4
_SAMPLE_INTERVAL_S = 10


class IoEstimate(NamedTuple):
    """The bytes of imagery read, and the number of read requests, including stitching."""

    byte_count: int
    read_count: int


def estimate_source_io(blocks: Sequence[Block]) -> IoEstimate | None:
    """Estimate the reads that scanning from an object store needs, from a sample of file sizes.

    Args:
        blocks: The blocks to scan.

    Returns:
        The estimate, or None if a sampled source is not one file of known size, such as Zarr.
    """
    sampled_blocks = _sample_evenly(blocks, _SAMPLED_BLOCK_COUNT)
    block_samples = [
        _sample_evenly(block.sources, _SAMPLED_FILES_PER_BLOCK) for block in sampled_blocks
    ]
    sampled_sources = [source for sources in block_samples for source in sources]
    if any(source.reader in ("service", "zarr") for source in sampled_sources):
        return None
    paths = sorted({source.path for source in sampled_sources})
    versions = zip(paths, map_requests(read_file_version, paths), strict=True)
    file_sizes = {path: version.size for path, version in versions if version}
    if len(file_sizes) < len(paths):
        return None

    sample_totals = np.zeros(2)
    for block, sources in zip(sampled_blocks, block_samples, strict=True):
        sample_totals += _estimate_block_io(block, sources, file_sizes)
    pixel_count = sum(block.pixel_count for block in blocks)
    sampled_pixel_count = sum(block.pixel_count for block in sampled_blocks)
    byte_count, read_count = sample_totals * pixel_count / max(1, sampled_pixel_count)
    return IoEstimate(round(byte_count), round(read_count) + _STITCH_READS_PER_BLOCK * len(blocks))


def _sample_evenly[T](items: Sequence[T], count: int) -> Sequence[T]:
    return items[:: max(1, len(items) // count)]


def _estimate_block_io(
    block: Block, sampled_sources: Sequence[Source], file_sizes: Mapping[str, int]
) -> tuple[float, int]:
    """The sampled files give the bytes per pixel, and all files give the number of pixels."""
    grid_windows = compute_grid_windows(block.sources, block.grid)
    windows = dict(zip(block.sources, grid_windows, strict=True))
    sampled_bytes = sum(file_sizes[source.path] for source in sampled_sources)
    sampled_pixels = sum(math.prod(windows[source].shape) for source in sampled_sources)
    bytes_per_pixel = sampled_bytes / sampled_pixels
    total_bytes = 0.0
    total_reads = 0
    for source, window in windows.items():
        read_window = window & block.core
        if read_window.is_empty:
            continue
        byte_count = bytes_per_pixel * math.prod(read_window.shape)
        # Rows of tiles form one contiguous range only if the full width is read.
        tile_rows = source.height * read_window.shape[0] / window.shape[0] / source.tile_shape[0]
        range_count = math.ceil(tile_rows) if read_window.shape[1] < window.shape[1] else 1
        total_bytes += byte_count
        total_reads += 1 + range_count * math.ceil(byte_count / range_count / MAX_REQUEST_BYTES)
    return total_bytes, total_reads


def has_used_gpu() -> bool:
    """Return whether this process has initialized CUDA, without importing torch."""
    return "torch" in sys.modules and sys.modules["torch"].cuda.is_initialized()


class _ResourceSample(NamedTuple):
    interval_s: float
    cpus: float
    gpus: float


class UsageMeter:
    """Samples the available CPUs and GPUs during a scan, since a cluster grows and shrinks."""

    def __init__(self, plan: ScanPlan, mode: ExecutionMode, start_time: float) -> None:
        """Measure `plan` in the resolved `mode`. `start_time` is a `time.perf_counter` value."""
        self._plan = plan
        self._mode = mode
        self._start_time = start_time
        self._last_sample_time = time.perf_counter()
        self._samples: list[_ResourceSample] = []

    @property
    def has_samples(self) -> bool:
        """Whether `build_usage` can be called."""
        return bool(self._samples)

    def sample_resources(self) -> None:
        """Take a sample, unless the previous one is recent. Call it when a block finishes."""
        interval_s = time.perf_counter() - self._last_sample_time
        if self._samples and interval_s <= _SAMPLE_INTERVAL_S:
            return
        if self._mode.uses_ray:
            import ray

            resources = ray.cluster_resources()
        else:
            resources = {"CPU": get_cpu_count(), "GPU": int(has_used_gpu())}
        gpus = 0 if self._plan.device == "cpu" else resources.get("GPU", 0)
        self._samples.append(_ResourceSample(interval_s, resources.get("CPU", 0), gpus))
        self._last_sample_time += interval_s

    def build_usage(self, block_count: int, pixel_count: int, *, is_finished: bool) -> Usage:
        """Summarize one attempt at the scan.

        Args:
            block_count: The blocks that this attempt scanned.
            pixel_count: The observed pixels of those blocks.
            is_finished: Whether the attempt completed the scan.

        Returns:
            The entry for the atlas's usage log.
        """
        plan = self._plan
        seconds = time.perf_counter() - self._start_time
        manifest = plan.atlas.manifest
        record = manifest.pending.get(plan.year) or manifest.years[plan.year]
        io_estimate = estimate_source_io(plan.blocks)
        scanned_fraction = block_count / len(plan.blocks)
        samples = np.array(self._samples)
        max_cpus, max_gpus = samples[:, 1:].max(axis=0)
        mean_cpus, mean_gpus = np.average(samples[:, 1:], axis=0, weights=samples[:, 0])
        start_datetime = datetime.now(UTC) - timedelta(seconds=seconds)
        return Usage(
            year=plan.year,
            run=record.run,
            started=start_datetime.isoformat(timespec="milliseconds"),
            finished=is_finished,
            seconds=seconds,
            cores=max_cpus,
            gpus=max_gpus,
            core_seconds=mean_cpus * seconds,
            gpu_seconds=mean_gpus * seconds,
            blocks=block_count,
            pixels=pixel_count,
            bytes_read=round(io_estimate.byte_count * scanned_fraction) if io_estimate else None,
            bytes_stored=measure_run_bytes(plan.atlas.root, record.run),
            reads=round(io_estimate.read_count * scanned_fraction) if io_estimate else None,
            writes=WRITES_PER_BLOCK * block_count,
        )
