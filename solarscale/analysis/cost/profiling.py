"""The profiling run: timing a sample of a plan's blocks with the scan's own code and workers.

Each worker writes to a private temporary directory, so the atlas is never modified.
"""

import tempfile
import time
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from solarscale.analysis.cost.forecast import Workload
from solarscale.analysis.cost.sampling import (
    count_covered_pixels,
    draw_sample,
    estimate_block_sizes,
    group_by_size,
)
from solarscale.atlas.manifest import Manifest
from solarscale.atlas.runs import Run
from solarscale.atlas.store import Atlas
from solarscale.atlas.usage import measure_run_bytes
from solarscale.core.errors import InputError
from solarscale.core.executor import SERIAL_EXECUTOR, ExecutionMode, open_executor
from solarscale.core.progress import ProgressCallback, ProgressEvent, ignore_progress
from solarscale.core.storage import StoragePrefix
from solarscale.core.system import get_cpu_count
from solarscale.inference.block import BLOCKS_IN_FLIGHT, BlockScanner, ScanJob
from solarscale.inference.layout import Block
from solarscale.inference.planning import ScanPlan
from solarscale.inference.ray_actors import ActorShape, query_actor_shape, resolve_scan_mode
from solarscale.inference.stitching import Stitcher
from solarscale.inference.usage import WRITES_PER_BLOCK, estimate_source_io, has_used_gpu

# By default a quarter of the blocks are timed, within these limits.
_MIN_SAMPLE_SIZE = 6
_MAX_SAMPLE_SIZE = 32
_MIN_BLOCKS_PER_WORKER = 2 * BLOCKS_IN_FLIGHT
_MAX_CLUSTER_WORKERS = 4
_PROGRESS_LABEL = "Timing a sample"

type _BlockGroups = Sequence[dict[int, Block]]
"""Groups of blocks of similar size, each keyed by block index."""


@dataclass(frozen=True)
class ProfilingEnvironment:
    """The components that a profiling run times with.

    Attributes:
        clock: Returns monotonic seconds.
        create_scanner: Builds a worker's scanner from the job and a thread count.
        blocks_in_flight: The number of blocks that a worker scans concurrently.
    """

    clock: Callable[[], float] = time.perf_counter
    create_scanner: Callable[[ScanJob, int], BlockScanner] = BlockScanner
    blocks_in_flight: int = BLOCKS_IN_FLIGHT


_DEFAULT_ENVIRONMENT = ProfilingEnvironment()


@dataclass(frozen=True)
class _WorkerProfile:
    """One worker's measurements.

    Attributes:
        block_seconds: Steady-state time by block index. Blocks run concurrently, so each value is
            a part of its group's wall time.
        pixel_counts: Observed pixels by block index.
    """

    startup_seconds: float
    block_seconds: dict[int, float]
    pixel_counts: dict[int, int]
    total_seconds: float
    bytes_stored: int
    used_gpu: bool


@dataclass(frozen=True)
class _SampleProfile:
    """The measurements of all workers, and the sampling weight of each block index."""

    shape: ActorShape
    weights: dict[int, float]
    workers: list[_WorkerProfile]


def profile_scan(
    plan: ScanPlan,
    blocks: Sequence[Block],
    mode: ExecutionMode,
    workers: int | None,
    *,
    sample_size: int | None = None,
    progress: ProgressCallback = ignore_progress,
    environment: ProfilingEnvironment = _DEFAULT_ENVIRONMENT,
) -> Workload:
    """Estimate the work of scanning `blocks` by timing a sample of them.

    Args:
        plan: The scan.
        blocks: A non-empty subset of `plan.blocks`.
        mode: Where the scan would run. The sample runs there too.
        workers: The number of Ray workers, or None for as many as fit.
        sample_size: The number of blocks to time. Ray may raise it to occupy every worker.
        progress: Receives the progress of the sample.
        environment: The clock and the scanner to use.

    Returns:
        The workload, extrapolated to all of `blocks`.

    Raises:
        InputError: A sampled block cannot be read, or a worker fails.
    """
    default_size = max(_MIN_SAMPLE_SIZE, min(_MAX_SAMPLE_SIZE, len(blocks) // 4))
    sample_size = sample_size or default_size
    covered_pixels = count_covered_pixels(blocks)
    sizes = estimate_block_sizes(blocks, covered_pixels)
    profiler = _SampleProfiler(plan, blocks, sizes, progress, environment)
    start_time = environment.clock()
    mode = resolve_scan_mode(mode, len(blocks), workers, plan.device)
    with open_executor(mode):
        session_seconds = environment.clock() - start_time
        if mode.uses_ray:
            profile = profiler.run_on_ray(sample_size, workers, is_local=mode.is_local_ray)
        else:
            profile = profiler.run_in_process(sample_size)
    workload = _extrapolate_workload(plan, blocks, covered_pixels, sizes, profile)
    return replace(workload, startup_s=session_seconds + workload.startup_s)


def _extrapolate_workload(
    plan: ScanPlan,
    blocks: Sequence[Block],
    covered_pixels: np.ndarray,
    sizes: np.ndarray,
    profile: _SampleProfile,
) -> Workload:
    indices = list(profile.weights)
    weights = np.array(list(profile.weights.values()))
    seconds_by_index = ChainMap(*(worker.block_seconds for worker in profile.workers))
    pixels_by_index = ChainMap(*(worker.pixel_counts for worker in profile.workers))
    sample_seconds = np.array([seconds_by_index[index] for index in indices])
    sample_pixels = np.array([pixels_by_index[index] for index in indices])
    observed_pixels = float(
        covered_pixels.sum() * (weights @ sample_pixels) / max(weights @ covered_pixels[indices], 1)
    )
    rates = sample_seconds / sizes[indices]
    sample_bytes = sum(worker.bytes_stored for worker in profile.workers)
    source_io = estimate_source_io(blocks)
    return Workload(
        blocks=len(blocks),
        pixels=round(observed_pixels),
        area_km2=observed_pixels * plan.settings.gsd**2 / 1e6,
        planning_s=plan.planning_seconds,
        startup_s=max(worker.startup_seconds for worker in profile.workers),
        worker_s=_extrapolate_seconds(seconds_by_index, profile.weights, sizes),
        longest_block_s=float(sample_seconds.max()),
        variation=float(rates.std(ddof=1) / rates.mean()) if len(rates) > 1 else 1,
        sampled_blocks=len(indices),
        workers=profile.shape.actor_count,
        worker_cores=profile.shape.cpus,
        worker_gpus=profile.shape.gpus,
        bytes_read=source_io.byte_count if source_io else None,
        bytes_stored=round(sample_bytes * observed_pixels / max(sample_pixels.sum(), 1)),
        reads=source_io.read_count if source_io else None,
        writes=WRITES_PER_BLOCK * len(blocks),
    )


def _extrapolate_seconds(
    seconds_by_index: Mapping[int, float], weights: dict[int, float], sizes: np.ndarray
) -> float:
    """A block's time includes waiting for concurrent blocks, so only group totals are reliable."""
    total_seconds = 0.0
    for group in group_by_size(sizes, weights):
        seconds_per_size = sum(seconds_by_index[index] for index in group) / sizes[group].sum()
        total_seconds += seconds_per_size * sum(weights[index] * sizes[index] for index in group)
    return float(total_seconds)


@dataclass(frozen=True)
class _SampleProfiler:
    """Draws the sample and distributes it to workers."""

    plan: ScanPlan
    blocks: Sequence[Block]
    sizes: np.ndarray
    progress: ProgressCallback
    environment: ProfilingEnvironment

    def run_in_process(self, sample_size: int) -> _SampleProfile:
        weights = draw_sample(self.sizes, sample_size)
        worker = self._create_worker(self.plan.device, get_cpu_count())
        profile = worker.time_blocks(self._group_blocks(weights), self.progress)
        shape = ActorShape(1, get_cpu_count(), int(profile.used_gpu))
        return _SampleProfile(shape, weights, [profile])

    def run_on_ray(
        self, sample_size: int, workers: int | None, *, is_local: bool
    ) -> _SampleProfile:
        """On a single machine every worker takes part, because they slow each other down."""
        import ray

        shape = query_actor_shape(self.plan.device, workers, is_local=is_local)
        task_count = shape.actor_count if is_local else min(shape.actor_count, _MAX_CLUSTER_WORKERS)
        weights = draw_sample(self.sizes, max(sample_size, _MIN_BLOCKS_PER_WORKER * task_count))
        indices = list(weights)
        worker_ref = ray.put(self._create_worker(shape.select_device(self.plan.device), shape.cpus))
        # A task reserves the resources of one scan actor, which `RayExecutor` cannot express.
        task = ray.remote(_run_worker_task).options(num_cpus=shape.cpus, num_gpus=shape.gpus)
        start_time = self.environment.clock()
        result_refs = [
            task.remote(worker_ref, self._group_blocks(indices[offset::task_count]))
            for offset in range(min(task_count, len(indices)))
        ]
        profiles = []
        for completed_count, result_ref in enumerate(result_refs):
            self.progress(ProgressEvent(_PROGRESS_LABEL, completed_count, len(result_refs)))
            profiles.append(_get_task_result(result_ref))
        # The time to launch a process, or even a machine, is startup too.
        elapsed_seconds = self.environment.clock() - start_time
        launch_seconds = elapsed_seconds - max(profile.total_seconds for profile in profiles)
        profiles = [
            replace(profile, startup_seconds=profile.startup_seconds + launch_seconds)
            for profile in profiles
        ]
        return _SampleProfile(shape, weights, profiles)

    def _create_worker(self, device: str, thread_count: int) -> _ProfilingWorker:
        job = replace(self.plan.create_job(self.plan.run), device=device)
        stitcher = self.plan.create_stitcher(self.plan.run)
        return _ProfilingWorker(job, stitcher, thread_count, self.environment)

    def _group_blocks(self, indices: Iterable[int]) -> _BlockGroups:
        """Group blocks so that each is timed together with others of its size.

        Next to a full block, a narrow one waits for the same threads and appears almost as slow.
        Its large sampling weight would multiply that error.
        """
        return [
            {index: self._get_block(index) for index in group}
            for group in group_by_size(self.sizes, indices)
        ]

    def _get_block(self, index: int) -> Block:
        block = self.blocks[index]
        return block.with_gaps_accepted() if self.plan.options.accept_gaps else block


def _run_worker_task(worker: _ProfilingWorker, groups: _BlockGroups) -> _WorkerProfile | InputError:
    try:
        return worker.time_blocks(groups, ignore_progress)
    except InputError as error:  # If it were raised, Ray would add a traceback to its message.
        return error


def _get_task_result(result_ref: Any) -> _WorkerProfile:
    import ray

    try:
        result = ray.get(result_ref)
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise InputError(f"A profiling worker failed: {cause} Run the command again.") from None
    if isinstance(result, InputError):
        raise result
    return result


@dataclass(frozen=True)
class _ProfilingWorker:
    """Scans and stitches blocks in a temporary directory, and times them."""

    job: ScanJob
    stitcher: Stitcher
    thread_count: int
    environment: ProfilingEnvironment

    def time_blocks(self, groups: _BlockGroups, progress: ProgressCallback) -> _WorkerProfile:
        """Time `groups` one after another.

        The first block runs twice. Its extra time on the first run counts as startup, as does
        everything else that a scan does only once.
        """
        clock = self.environment.clock
        blocks = {index: block for group in groups for index, block in group.items()}
        first_index = next(iter(blocks))
        with tempfile.TemporaryDirectory() as directory:
            run = replace(self.job.run, root=StoragePrefix(directory))
            start_time = clock()
            run.create_stores(self.stitcher.grids)
            metadata_bytes = measure_run_bytes(run.root, run.name)
            job = replace(self.job, run=run)
            with closing(self.environment.create_scanner(job, self.thread_count)) as scanner:
                progress(ProgressEvent(_PROGRESS_LABEL, 0, len(blocks)))
                if not scanner(blocks[first_index]).error:
                    self._stitch_blocks(run, [blocks[first_index]])
                scan_seconds, pixel_counts = self._time_groups(scanner, groups, progress)
            stitch_start_time = clock()
            self._stitch_blocks(run, [blocks[index] for index in sorted(blocks)])
            end_time = clock()
            bytes_stored = measure_run_bytes(run.root, run.name) - metadata_bytes

        steady_seconds = sum(scan_seconds.values()) + end_time - stitch_start_time
        block_seconds = _apportion_seconds(steady_seconds, scan_seconds)
        total_seconds = end_time - start_time
        return _WorkerProfile(
            startup_seconds=max(0, total_seconds - steady_seconds - block_seconds[first_index]),
            block_seconds=block_seconds,
            pixel_counts=pixel_counts,
            total_seconds=total_seconds,
            bytes_stored=bytes_stored,
            used_gpu=self.job.device != "cpu" and has_used_gpu(),
        )

    def _time_groups(
        self, scanner: BlockScanner, groups: _BlockGroups, progress: ProgressCallback
    ) -> tuple[dict[int, float], dict[int, int]]:
        """Return the seconds and the observed pixels of each block index."""
        block_count = sum(map(len, groups))
        block_seconds: dict[int, float] = {}
        pixel_counts: dict[int, int] = {}
        with ThreadPoolExecutor(self.environment.blocks_in_flight) as pool:
            for group in groups:
                start_time = self.environment.clock()
                active_seconds = {}
                for index, report in zip(group, pool.map(scanner, group.values()), strict=True):
                    if report.error:
                        pool.shutdown(cancel_futures=True)
                        raise InputError(report.error)
                    active_seconds[index] = sum(report.stage_seconds.values())
                    pixel_counts[index] = report.pixel_count
                    progress(ProgressEvent(_PROGRESS_LABEL, len(pixel_counts), block_count))
                wall_seconds = self.environment.clock() - start_time
                block_seconds |= _apportion_seconds(wall_seconds, active_seconds)
        return block_seconds, pixel_counts

    def _stitch_blocks(self, run: Run, blocks: Sequence[Block]) -> None:
        atlas = Atlas(run.root, Manifest())
        stitcher = replace(self.stitcher, run=run)
        stitcher.stage_tables(atlas, [block.id for block in blocks], SERIAL_EXECUTOR)


def _apportion_seconds(seconds: float, weights: dict[int, float]) -> dict[int, float]:
    total_weight = sum(weights.values())
    return {index: seconds * weight / total_weight for index, weight in weights.items()}
