"""The floating-point backends: eager torch on a CPU, and CUDA graphs on a GPU."""

from collections.abc import Sequence
from threading import RLock
from typing import Any, NamedTuple, override

import numpy as np
import torch
from torch import Tensor

from solarscale.models.artifact import Model
from solarscale.models.backends.base import Backend, Batching, GpuBatching, GraphName
from solarscale.models.backends.graphs import build_graphs
from solarscale.models.device import resolve_dtype
from solarscale.models.spec import Precision


class TorchBackend(Backend):
    """Runs channels-last graphs, in half precision where the hardware supports it."""

    is_cpu = True
    out_of_memory_error: type[Exception] = torch.OutOfMemoryError

    def __init__(
        self, model: Model, device: torch.device, precision: Precision, thread_count: int | None
    ) -> None:
        if precision == "auto" and device.type == "cuda":
            precision = "float16"  # bfloat16, with 8 bits of precision, changes the outlines.
        dtype = resolve_dtype(device, precision)
        self.precision = str(dtype).removeprefix("torch.")
        self.batching = Batching()
        self._device = device
        self._thread_count = thread_count
        self._original_thread_count = torch.get_num_threads()
        self._graphs = build_graphs(model)
        self._graphs.to(device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @override
    def upload_array(self, array: np.ndarray) -> Tensor:
        self._apply_thread_count()
        return torch.from_numpy(array).to(self._device)

    @override
    @torch.inference_mode()
    def score_cells(self, graph_name: GraphName, batch: Tensor) -> np.ndarray:
        return self._run_graph(graph_name, batch)

    @override
    @torch.inference_mode()
    def segment_batch(self, batch: Tensor, outputs: Sequence[str]) -> np.ndarray:
        return self._run_graph("ensemble", batch, tuple(outputs))

    @override
    def close(self) -> None:
        torch.set_num_threads(self._original_thread_count)

    def _run_graph(self, graph_name: GraphName, batch: Tensor, *args: Any) -> np.ndarray:
        self._apply_thread_count()
        return self._graphs[graph_name](batch, *args).numpy()

    def _apply_thread_count(self) -> None:
        """torch's thread count is thread-local, so every calling thread must set it."""
        if self._thread_count and torch.get_num_threads() != self._thread_count:
            torch.set_num_threads(self._thread_count)


class _Capture(NamedTuple):
    """A CUDA graph with the static tensors that it reads and writes."""

    cuda_graph: torch.cuda.CUDAGraph
    batch: Tensor
    result: Tensor


class CudaBackend(TorchBackend):
    """Captures one CUDA graph per batch shape and replays it.

    This minimizes kernel launches, which leaves the CPU cores free for image decoding.
    """

    is_cpu = False
    device_lock = RLock()
    """Shared by all instances: PyTorch allows no other CUDA work in a process during a capture."""

    def __init__(
        self, model: Model, device: torch.device, precision: Precision, thread_count: int | None
    ) -> None:
        super().__init__(model, device, precision, thread_count)
        self.batching = GpuBatching()
        self._upload_stream = torch.cuda.Stream(device)
        self._capture_stream = torch.cuda.Stream(device)
        self._captures: dict[tuple[Any, ...], _Capture] = {}

    @override
    def upload_array(self, array: np.ndarray) -> Tensor:
        with self.device_lock, torch.cuda.device(self._device):
            with torch.cuda.stream(self._upload_stream):
                tensor = super().upload_array(array)
            tensor.record_stream(torch.cuda.current_stream())
        return tensor

    @override
    def close(self) -> None:
        with self.device_lock:
            self._captures.clear()
        super().close()

    @override
    def _run_graph(self, graph_name: GraphName, batch: Tensor, *args: Any) -> np.ndarray:
        completion = torch.cuda.Event(blocking=True)  # By default, a waiting thread spins.
        with self.device_lock, torch.cuda.device(self._device):
            try:
                if graph_name == "screen":  # Its tiles are few, large and of arbitrary shape.
                    result = self._graphs[graph_name](batch)
                else:
                    result = self._replay_graph(graph_name, batch, *args)
            except torch.OutOfMemoryError:
                torch.cuda.current_stream().synchronize()
                self._captures.clear()  # Frees their memory for the retry with smaller batches.
                raise
            host_result = result.to("cpu", non_blocking=True)
            completion.record()
        completion.synchronize()
        return host_result.numpy().copy()  # The copy frees the pinned memory for the next result.

    def _replay_graph(self, graph_name: GraphName, batch: Tensor, *args: Any) -> Tensor:
        key = (graph_name, batch.shape, *args)
        if key not in self._captures:
            self._captures[key] = self._capture_graph(graph_name, batch.clone(), *args)
        capture = self._captures[key]
        capture.batch.copy_(batch)
        capture.cuda_graph.replay()
        return capture.result

    def _capture_graph(self, graph_name: GraphName, batch: Tensor, *args: Any) -> _Capture:
        graph = self._graphs[graph_name]
        self._capture_stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._capture_stream):
            graph(batch, *args)  # Warm-up, because cuDNN's initialization cannot be captured.
        torch.cuda.synchronize()
        torch.cuda.empty_cache()  # The allocator cannot do this on demand during a capture.
        cuda_graph = torch.cuda.CUDAGraph()
        memory_pool = next((capture.cuda_graph.pool() for capture in self._captures.values()), None)
        with torch.cuda.stream(self._capture_stream):
            cuda_graph.capture_begin(memory_pool, capture_error_mode="thread_local")
            try:
                result = graph(batch, *args)
            finally:
                cuda_graph.capture_end()
        return _Capture(cuda_graph, batch, result)
