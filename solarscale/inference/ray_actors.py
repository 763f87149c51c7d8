"""Scanning blocks with Ray Data actors: when to use them, their size, and their stream.

Ray is imported only inside the functions that need a Ray session.
"""

import logging
import math
import pickle
import warnings
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from solarscale.core.errors import InputError, Parameter
from solarscale.core.executor import ExecutionMode, check_worker_count
from solarscale.core.system import get_cpu_count
from solarscale.inference.block import BLOCKS_IN_FLIGHT, BlockReport, BlockScanner, ScanJob
from solarscale.inference.layout import Block
from solarscale.models.runner import check_device

CPUS_PER_ACTOR = 4
"""With more CPUs, the threads of one process contend for the GIL."""

_MAX_DEFAULT_ACTORS_PER_GPU = 4
"""Each actor takes gigabytes of GPU memory."""
_MIN_BLOCKS_PER_ACTOR = 8
"""With fewer blocks, starting Ray takes longer than it saves."""
_MAX_CLUSTER_RETRIES = 5
_MAX_DATASET_BLOCKS = 10_000
_GPU_UNITS = 1e4
"""Ray represents fractional resources in steps of 1 / 10,000."""


class ActorShape(NamedTuple):
    """The number of actors, and the CPUs and the fraction of a GPU that each one reserves."""

    actor_count: int
    cpus: int
    gpus: float

    def select_device(self, requested_device: str) -> str:
        """Return `requested_device`, or `cpu` if the actors reserve no GPU."""
        return requested_device if self.gpus else "cpu"


def resolve_scan_mode(
    mode: ExecutionMode, block_count: int, workers: int | None, device: str
) -> ExecutionMode:
    """Decide where a scan runs.

    An automatic mode becomes local Ray only if there are enough CPUs and blocks for several
    actors. If `device` names one GPU, the default is one process.

    Args:
        mode: The requested mode.
        block_count: The number of blocks that remain to be scanned.
        workers: The requested number of actors, or None.
        device: The requested device.

    Returns:
        A mode that is not automatic.

    Raises:
        InputError: `workers` is below 1, or exceeds the CPUs of a local Ray, or needs Ray
            although `device` names one GPU.
    """
    check_worker_count(workers)
    cpu_count = get_cpu_count()
    default_actor_count = 1 if ":" in device else cpu_count // CPUS_PER_ACTOR
    actor_count = workers or default_actor_count
    prefer_ray = actor_count > 1 and block_count >= _MIN_BLOCKS_PER_ACTOR * actor_count
    mode = mode.resolve_default(prefer_ray=prefer_ray)
    if ":" in device and mode.uses_ray:
        check_device(device, mode)
    if mode.is_local_ray and workers is not None and workers > cpu_count:
        raise InputError(
            Parameter("workers", workers),
            f" exceeds the {cpu_count} cores of this machine. Use a lower value.",
        )
    return mode


def compute_actor_shape(
    nodes: Sequence[dict[str, float]], device: str, workers: int | None
) -> ActorShape:
    """Fit actors to the resources of Ray nodes.

    Args:
        nodes: The resources of each node, such as `{"CPU": 16, "GPU": 1}`.
        device: The requested device.
        workers: The number of actors, or None to fill the nodes.

    Returns:
        The actors' shape.
    """
    gpu_nodes = [node for node in nodes if node.get("GPU") and node.get("CPU")]
    if device != "cpu" and gpu_nodes:
        return _compute_gpu_actor_shape(gpu_nodes, workers)
    if device.startswith("cuda"):  # An autoscaler may still start GPU nodes.
        return ActorShape(workers or 1, CPUS_PER_ACTOR // 2, 0.5)

    cpu_counts = [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1] or [1]
    actors_on_smallest_node = max(1, min(cpu_counts) // CPUS_PER_ACTOR)
    cpus = min(cpu_counts) // actors_on_smallest_node
    if workers:
        return ActorShape(workers, max(1, min(cpus, sum(cpu_counts) // workers)), 0)
    return ActorShape(sum(cpu_count // cpus for cpu_count in cpu_counts), cpus, 0)


def _compute_gpu_actor_shape(nodes: Sequence[dict[str, float]], workers: int | None) -> ActorShape:
    """Several actors share a GPU, so that decoding keeps up with it."""
    cpus_per_gpu = max(1, int(min(node["CPU"] / node["GPU"] for node in nodes)))
    gpu_count = int(sum(node["GPU"] for node in nodes))
    if workers:
        actors_per_gpu = math.ceil(workers / gpu_count)
    else:
        actors_per_gpu = min(cpus_per_gpu // CPUS_PER_ACTOR, _MAX_DEFAULT_ACTORS_PER_GPU)
    actors_per_gpu = max(1, min(actors_per_gpu, cpus_per_gpu))
    return ActorShape(
        actor_count=workers or actors_per_gpu * gpu_count,
        cpus=cpus_per_gpu // actors_per_gpu,
        gpus=_GPU_UNITS // actors_per_gpu / _GPU_UNITS,
    )


def query_actor_shape(device: str, workers: int | None, *, is_local: bool) -> ActorShape:
    """Fit actors to the live nodes of the current Ray session.

    Args:
        device: The requested device.
        workers: The number of actors, or None to fill the nodes.
        is_local: Whether Ray is private to this machine. On a cluster, `workers` does not shrink
            the actors, so that the autoscaler adds nodes for them.

    Returns:
        The actors' shape.
    """
    import ray

    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    if is_local:
        return compute_actor_shape(nodes, device, workers)
    shape = compute_actor_shape(nodes, device, None)
    if not shape.gpus and not any(node.get("CPU") for node in nodes):
        shape = shape._replace(cpus=CPUS_PER_ACTOR)
    return shape._replace(actor_count=workers or shape.actor_count)


def scan_blocks_on_ray(
    job: ScanJob, blocks: Sequence[Block], workers: int | None, *, is_local: bool
) -> Generator[BlockReport]:
    """Stream blocks through a pool of actors. Requires an open Ray session.

    Args:
        job: The job that every actor runs.
        blocks: The blocks to scan.
        workers: The number of actors, or None to fill the nodes.
        is_local: Whether Ray is private to this machine.

    Yields:
        A report for each block, in order of completion.

    Raises:
        TimeoutError: No block finished within Ray Data's timeout.
    """
    from ray.data import DataContext
    from ray.data.exceptions import ExecutionTimeoutError

    shape = query_actor_shape(job.device, workers, is_local=is_local)
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)  # Its errors are also raised.
    context = DataContext.get_current()
    context.enable_progress_bars = False
    context.enable_operator_progress_bars = False
    context.print_on_execution_start = False
    # Restartable actors make Ray log a spurious error. On one machine the caller's retry suffices.
    max_retries = 0 if is_local else _MAX_CLUSTER_RETRIES
    reports = _build_report_dataset(job, blocks, shape, max_retries)
    try:
        for batch in reports.iter_batches(batch_size=None, prefetch_batches=0):
            yield from map(pickle.loads, batch["report"])
    except ExecutionTimeoutError:
        gpu_text = " and a GPU" if shape.gpus else ""
        raise TimeoutError(
            f"no block finished in {context.execution_no_progress_timeout_s:g} s. A worker needs "
            f"a node with {shape.cpus} free CPUs{gpu_text}."
        ) from None


def _build_report_dataset(
    job: ScanJob, blocks: Sequence[Block], shape: ActorShape, max_retries: int
) -> Any:
    import ray
    import ray.data

    actor_count = min(shape.actor_count, len(blocks))
    pool = ray.data.ActorPoolStrategy(
        min_size=1,  # Work continues while lost or new nodes start.
        initial_size=actor_count,
        max_size=actor_count,
        max_concurrent_calls_per_actor=BLOCKS_IN_FLIGHT,
        max_tasks_in_flight_per_actor=BLOCKS_IN_FLIGHT,
        enable_true_multi_threading=True,
    )
    job_ref = ray.put(replace(job, device=shape.select_device(job.device)))
    rows = [{"block": pickle.dumps(block)} for block in blocks]
    # Ray deprecates `max_restarts` and `max_task_retries` here, but offers no replacement.
    with warnings.catch_warnings(action="ignore"):
        dataset = ray.data.from_items(rows, override_num_blocks=min(len(rows), _MAX_DATASET_BLOCKS))
        return dataset.map_batches(
            _BlockActor,
            fn_constructor_args=([job_ref], shape.cpus),
            batch_size=1,  # Ray requires a batch size when GPUs are reserved.
            compute=pool,
            num_cpus=shape.cpus,
            num_gpus=shape.gpus,
            max_restarts=max_retries,
            max_task_retries=max_retries,
        )


class _BlockActor:
    def __init__(self, job_refs: list[Any], thread_count: int) -> None:
        """`job_refs` has one element. The list keeps Ray from resolving the reference itself."""
        import ray

        self._scanner = BlockScanner(ray.get(job_refs[0]), thread_count)

    def __call__(self, batch: dict[str, np.ndarray]) -> dict[str, list[bytes]]:
        blocks = map(pickle.loads, batch["block"])
        return {"report": [pickle.dumps(self._scanner(block)) for block in blocks]}
