"""Data-parallel training on Ray Train."""

import logging
import math
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, override

import ray
import ray.train
import ray.train.torch
import torch
import torch.distributed
from ray.train.backend import Backend
from ray.train.v2.api.config import FailureConfig
from ray.util.queue import Queue
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
from torch import Tensor, nn

from solarscale.core.arrow_file_system import create_arrow_file_system
from solarscale.core.errors import IncompleteError, InputError, Parameter
from solarscale.core.executor import ExecutionMode
from solarscale.core.progress import ProgressCallback, ProgressEvent
from solarscale.core.storage import StoragePrefix, split_location
from solarscale.training.workers.base import STATE_FILE, TrainingState, Worker, deserialize_state

_MAX_FAILURES = 3
_PROGRESS_INTERVAL_S = 1


def run_on_ray_workers(
    train_fn: Callable[[Worker], object],
    checkpoint_directory: StoragePrefix,
    *,
    mode: ExecutionMode,
    device: str,
    worker_count: int | None,
    progress: ProgressCallback,
) -> TrainingState:
    """Run a training loop on a group of workers, and restart them if one fails.

    Args:
        train_fn: The loop. It must save at least one checkpoint through its worker.
        checkpoint_directory: Storage that all nodes can reach. An earlier run in it is resumed.
        mode: The mode of the Ray session, which must be open.
        device: `auto`, `cpu` or `cuda`.
        worker_count: The number of workers. The default is one per GPU, or else one per node.
        progress: Receives the events of rank 0, on another thread.

    Returns:
        The last checkpoint.

    Raises:
        InputError: A local Ray has fewer GPUs than `worker_count`.
        IncompleteError: The workers failed more than three times.
    """
    resources = _plan_resources(mode, device, worker_count)
    torch_config = None
    if mode.is_local_ray or _is_loopback_cluster():
        torch_config = _FileRendezvousConfig(backend="nccl" if resources.use_gpu else "gloo")
    logging.getLogger("ray.train").setLevel(logging.ERROR)
    with _relay_progress(progress) as event_queue:
        trainer = ray.train.torch.TorchTrainer(
            _run_worker,
            train_loop_config={
                "train_fn": ray.put(train_fn),  # It holds the model and the list of chips.
                "event_queue": event_queue,
                "cpu_count": resources.cpus_per_worker,
            },
            torch_config=torch_config,
            scaling_config=ray.train.ScalingConfig(
                num_workers=resources.worker_count,
                use_gpu=resources.use_gpu,
                resources_per_worker={"CPU": resources.cpus_per_worker},
            ),
            run_config=_build_run_config(checkpoint_directory),
        )
        try:
            checkpoint = trainer.fit().checkpoint
        except ray.train.TrainingFailedError as error:
            cause = str(error).strip().splitlines()[-1]
            raise IncompleteError(f"Training stopped: {cause} Run it again to resume.") from error
    assert checkpoint is not None
    return _read_checkpoint(checkpoint)


class RayWorker(Worker):
    """A worker inside a Ray Train function. Rank 0 writes checkpoints and reports progress."""

    def __init__(self, event_queue: Queue) -> None:
        context = ray.train.get_context()
        self.rank = context.get_world_rank()
        self.world_size = context.get_world_size()
        self.device = ray.train.torch.get_device()
        self._event_queue = event_queue
        self._last_report_time = 0.0

    @override
    def wrap_module(self, module: nn.Module) -> nn.Module:
        # Some encoders have layers that a shallow decoder never uses.
        options = {"find_unused_parameters": True}
        return ray.train.torch.prepare_model(module, parallel_strategy_kwargs=options)

    @override
    def sum_across_workers(self, values: Tensor) -> Tensor:
        if self.world_size > 1:
            torch.distributed.all_reduce(values)
        return values

    @override
    def load_checkpoint(self) -> TrainingState | None:
        checkpoint = ray.train.get_checkpoint()
        return _read_checkpoint(checkpoint) if checkpoint else None

    @override
    def save_checkpoint(self, state: TrainingState) -> None:
        with tempfile.TemporaryDirectory() as directory:
            checkpoint = None
            if self.rank == 0:
                torch.save(state, Path(directory, STATE_FILE))
                checkpoint = ray.train.Checkpoint.from_directory(directory)
            ray.train.report({"epochs": len(state["history"])}, checkpoint)

    @override
    def report_progress(self, event: ProgressEvent) -> None:
        is_due = time.time() > self._last_report_time + _PROGRESS_INTERVAL_S
        if self.rank == 0 and (is_due or event.done == event.total):
            self._last_report_time = time.time()
            self._event_queue.put(event)


def _run_worker(config: dict[str, Any]) -> None:
    torch.set_num_threads(config["cpu_count"])
    train_fn = ray.get(config["train_fn"])
    train_fn(RayWorker(config["event_queue"]))


def _read_checkpoint(checkpoint: ray.train.Checkpoint) -> TrainingState:
    with checkpoint.as_directory() as directory:
        return deserialize_state(Path(directory, STATE_FILE).read_bytes())


class _WorkerResources(NamedTuple):
    worker_count: int
    cpus_per_worker: int
    use_gpu: bool


def _plan_resources(mode: ExecutionMode, device: str, worker_count: int | None) -> _WorkerResources:
    nodes = [
        node["Resources"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")
    ]
    gpu_count = int(sum(node.get("GPU", 0) for node in nodes))
    use_gpu = device.startswith("cuda") or (device == "auto" and gpu_count > 0)
    worker_count = worker_count or max(1, gpu_count if use_gpu else len(nodes))
    if mode.is_local_ray and use_gpu and worker_count > gpu_count:
        raise InputError(
            Parameter("workers", worker_count),
            f" exceeds the {gpu_count} GPUs of this machine. Lower it.",
        )
    node_cpus = [node["CPU"] for node in nodes if node.get("GPU") or not use_gpu] or [1]
    workers_per_node = math.ceil(worker_count / len(node_cpus))
    cpus_per_worker = max(1, int(min(node_cpus) // workers_per_node))
    return _WorkerResources(worker_count, cpus_per_worker, use_gpu)


def _is_loopback_cluster() -> bool:
    return {node["NodeManagerAddress"] for node in ray.nodes()} == {"127.0.0.1"}


def _build_run_config(checkpoint_directory: StoragePrefix) -> ray.train.RunConfig:
    storage_path, _, name = checkpoint_directory.location.rpartition("/")
    filesystem = None
    if checkpoint_directory.is_remote:
        # pyarrow's own file systems know other schemes and find other credentials.
        bucket, key = split_location(checkpoint_directory.location)
        filesystem = create_arrow_file_system(bucket)
        storage_path = key.rpartition("/")[0] or "."
    return ray.train.RunConfig(
        name=name,
        storage_path=storage_path,
        storage_filesystem=filesystem,
        checkpoint_config=ray.train.CheckpointConfig(num_to_keep=2),
        failure_config=FailureConfig(
            max_failures=_MAX_FAILURES, controller_failure_limit=_MAX_FAILURES
        ),
    )


@contextmanager
def _relay_progress(progress: ProgressCallback) -> Iterator[Queue]:
    """Yield a Ray queue whose events a thread passes to `progress`."""
    # On a worker's node, the queue would be lost with that node and fail every later attempt.
    driver_node = NodeAffinitySchedulingStrategy(
        ray.get_runtime_context().get_node_id(), soft=False
    )
    event_queue = Queue(actor_options={"num_cpus": 0, "scheduling_strategy": driver_node})

    def forward_events() -> None:
        while event := event_queue.get():
            progress(event)

    thread = threading.Thread(target=forward_events, daemon=True)
    thread.start()
    try:
        yield event_queue
    finally:
        event_queue.put(None)
        thread.join()


@dataclass
class _FileRendezvousConfig(ray.train.torch.TorchConfig):
    """For workers on one machine: torch's default TCP store listens on every interface."""

    @property
    @override
    def backend_cls(self) -> type[Backend]:
        return _FileRendezvousBackend


class _FileRendezvousBackend(ray.train.torch.TorchConfig().backend_cls):  # type: ignore[misc]
    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        rendezvous_url = Path(tempfile.mkdtemp(), "workers").as_uri()
        ray.get(start_process_group(worker_group, backend_config, rendezvous_url))


def start_process_group(worker_group: Any, torch_config: Any, init_method: str) -> list[Any]:
    """Initialize `torch.distributed` on every worker. Adapts Ray Train's private API.

    Args:
        worker_group: Ray Train's worker group.
        torch_config: Its `TorchConfig`, which itself supports only TCP rendezvous.
        init_method: The rendezvous URL.

    Returns:
        One Ray object reference per worker, which resolves when the group is complete.
    """
    from ray.train.torch.config import _setup_torch_process_group

    return [
        worker_group.execute_single_async(
            rank,
            _setup_torch_process_group,
            backend=torch_config.backend,
            world_rank=rank,
            world_size=len(worker_group),
            init_method=init_method,
            timeout_s=torch_config.timeout_s,
        )
        for rank in range(len(worker_group))
    ]
