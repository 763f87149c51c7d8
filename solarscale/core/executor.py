"""Where work runs: the parsed `ray` option, and executors for threads and Ray tasks."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import batched, islice
from typing import Any, override

from solarscale.core.errors import InputError, Parameter, SolarscaleError
from solarscale.core.progress import ProgressCallback, ProgressEvent
from solarscale.core.ray_session import open_ray_session
from solarscale.core.system import get_cpu_count

_MAX_PENDING_RAY_TASKS = 512
_GRAPH_TASKS_PER_CPU = 16


@dataclass(frozen=True)
class ExecutionMode:
    """The `ray` option of a command.

    Attributes:
        ray: None lets the command decide, `off` runs in-process, `local` starts a private Ray,
            and any other value is the address of a cluster.
    """

    ray: str | None = None

    @property
    def is_automatic(self) -> bool:
        """Whether the command decides. Until `resolve_default` is called, it runs in-process."""
        return not self.ray

    @property
    def uses_ray(self) -> bool:
        """Whether work runs on a private Ray or on a cluster."""
        return not self.is_automatic and self.ray != "off"

    @property
    def is_local_ray(self) -> bool:
        """Whether work runs on a private Ray on this machine."""
        return self.ray == "local"

    @property
    def is_cluster(self) -> bool:
        """Whether work runs on a cluster, whose hardware may differ from this machine's."""
        return self.uses_ray and not self.is_local_ray

    def resolve_default(self, *, prefer_ray: bool) -> ExecutionMode:
        """Return an explicit mode unchanged; otherwise local Ray if `prefer_ray`, or in-process."""
        if not self.is_automatic:
            return self
        return LOCAL_RAY if prefer_ray else IN_PROCESS


IN_PROCESS = ExecutionMode("off")
LOCAL_RAY = ExecutionMode("local")


def check_worker_count(workers: int | None) -> None:
    """Raise InputError if `workers` is set and below 1."""
    if workers is not None and workers < 1:
        raise InputError(Parameter("workers", workers), " must be 1 or more, or omitted.")


class SerialExecutor(Executor):
    """Runs every call in the calling thread. `map` is lazy, like the built-in."""

    @override
    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future

    @override
    def map(self, fn: Callable[..., Any], *iterables: Any, **_: Any) -> Iterator[Any]:
        return map(fn, *iterables, strict=False)


SERIAL_EXECUTOR = SerialExecutor()


class RayExecutor(Executor):
    """Runs every call as a Ray task. Requires an open Ray session."""

    def __init__(self, device: str = "cpu") -> None:
        """Reserve one GPU per task if `device` is `cuda`, or `auto` on a cluster with GPUs."""
        import ray

        uses_gpu = device.startswith("cuda") or (
            device == "auto" and "GPU" in ray.cluster_resources()
        )
        # By default Ray restarts a GPU worker after each task.
        self._remote_call = ray.remote(num_gpus=int(uses_gpu), max_calls=0)(_call_function)

    @override
    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._remote_call.remote(partial(function, *args, **kwargs)).future()

    @override
    def map(self, fn: Callable[..., Any], *iterables: Any, **_: Any) -> Iterator[Any]:
        import ray

        function_ref = ray.put(fn)  # It may hold a model, so it is serialized once.
        tasks = (
            self._remote_call.remote(function_ref, *args) for args in zip(*iterables, strict=False)
        )
        pending = deque(islice(tasks, _MAX_PENDING_RAY_TASKS))
        while pending:
            try:
                result = ray.get(pending.popleft())
            except ray.exceptions.RayTaskError as error:
                if isinstance(error.cause, SolarscaleError):  # Ray adds a traceback to its text.
                    raise error.cause from None
                raise
            yield result
            pending.extend(islice(tasks, 1))


def _call_function(function: Callable[..., Any], *args: Any) -> Any:
    return function(*args)


@contextmanager
def open_executor(
    mode: ExecutionMode, *, device: str = "cpu", cpu_count: int | None = None
) -> Iterator[Executor]:
    """Open the executor for `mode`, and its Ray session if it needs one.

    Args:
        mode: Where to run. An automatic mode runs in-process.
        device: The device that Ray tasks need; see `RayExecutor`.
        cpu_count: The number of threads, or the CPUs of a private Ray. The default is all CPUs.

    Yields:
        A `RayExecutor` or a thread pool.

    Raises:
        InputError: The cluster cannot be joined.
    """
    if mode.uses_ray:
        with open_ray_session(str(mode.ray), cpu_count):
            yield RayExecutor(device)
        return
    pool = ThreadPoolExecutor(cpu_count or get_cpu_count())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def compute_tasks[R](
    executor: Executor,
    tasks: Iterable[Callable[[], R]],
    *,
    task_count: int,
    label: str,
    progress: ProgressCallback,
) -> Iterator[R]:
    """Compute independent tasks as dask graphs on `executor`.

    Each graph holds a bounded number of tasks, which bounds the results in memory.

    Args:
        executor: Runs the tasks.
        tasks: Calls without arguments. They are consumed lazily.
        task_count: The number of `tasks`.
        label: The task name of the progress events.
        progress: Called at the start and after each graph.

    Yields:
        The result of each task, in order.

    Raises:
        SolarscaleError: A task raised it. The other tasks of its graph have finished by then.
    """
    import dask
    from dask.local import get_async

    graph_size = _GRAPH_TASKS_PER_CPU * _count_executor_cpus(executor)
    scheduler = partial(get_async, executor.submit, graph_size)
    completed_count = 0
    for batch in batched(tasks, graph_size, strict=False):
        if not completed_count:
            progress(ProgressEvent(label, 0, task_count))
        graph = [
            dask.delayed(partial(_capture_error, task), name=f"task-{index}", traverse=False)()
            for index, task in enumerate(batch)
        ]
        for result in dask.compute(*graph, scheduler=scheduler):
            if isinstance(result, SolarscaleError):
                raise result
            yield result
        completed_count += len(batch)
        progress(ProgressEvent(label, completed_count, task_count))


def _count_executor_cpus(executor: Executor) -> int:
    if not isinstance(executor, RayExecutor):
        return get_cpu_count()
    import ray

    return max(1, int(ray.cluster_resources().get("CPU", 0)))


def _capture_error[R](task: Callable[[], R]) -> R | SolarscaleError:
    try:
        return task()
    except SolarscaleError as error:
        return error
