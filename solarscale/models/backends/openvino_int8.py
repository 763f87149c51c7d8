"""The int8 CPU backend. It does not import torch, so it starts in a fraction of a second."""

import sys
from collections.abc import Sequence
from functools import cache
from threading import Lock
from typing import Any, override

import numpy as np

from solarscale.core.errors import InputError, Parameter
from solarscale.core.system import get_cpu_count
from solarscale.models.artifact import Model
from solarscale.models.backends.base import SCREEN_HALO_CELLS, Backend, Batching, GraphName
from solarscale.models.spec import CELL_PX

_CONVERTER_MODULE = "openvino.tools.ovc"
_INITIALIZATION_LOCK = Lock()
_STATIC_SCREEN = "static screen"
"""The screen for full tiles. Only a static shape spares OpenVINO two transposes of the input."""


def import_openvino() -> Any:
    """Import and return `openvino` without its model converter, whose import sends telemetry."""
    if "openvino" not in sys.modules:
        sys.modules[_CONVERTER_MODULE] = None  # type: ignore[assignment]
    try:
        import openvino
    finally:
        if sys.modules.get(_CONVERTER_MODULE) is None:
            sys.modules.pop(_CONVERTER_MODULE, None)
    return openvino


def compile_graph(graph: Any, thread_count: int) -> Any:
    """Compile an `openvino.Model` for the CPU.

    Layers that are not quantized stay in float32, so that every CPU gives the same result.

    Args:
        graph: The model to compile.
        thread_count: The threads of one inference request.

    Returns:
        An `openvino.CompiledModel`.
    """
    properties = {
        "INFERENCE_NUM_THREADS": thread_count,
        "NUM_STREAMS": 1,
        "ENABLE_CPU_PINNING": False,
        "INFERENCE_PRECISION_HINT": "f32",
    }
    return import_openvino().Core().compile_model(graph, "CPU", properties)


@cache
def _initialize_bindings() -> None:
    """The bindings initialize on their first inference, and deadlock if two threads do so."""
    openvino = import_openvino()
    parameter = openvino.opset13.parameter([1], np.uint8)
    graph = openvino.Model([openvino.opset13.convert(parameter, "f32")], [parameter])
    request = compile_graph(graph, thread_count=1).create_infer_request()
    request.infer([np.zeros(1, np.uint8)], share_inputs=True)


class RequestPool:
    """Runs an `openvino.Model`, with one compiled copy for each concurrent call."""

    def __init__(self, graph: Any, thread_count: int) -> None:
        self._graph = graph
        self._thread_count = thread_count
        # Not thread-local: a forked child frees thread-locals, and OpenVINO then deadlocks.
        self._idle_requests: list[Any] = []
        with _INITIALIZATION_LOCK:
            _initialize_bindings()

    def run_request(self, batch: np.ndarray) -> np.ndarray:
        """Return the graph's first output."""
        try:  # `pop` is atomic, whereas testing for emptiness first would race.
            request = self._idle_requests.pop()
        except IndexError:
            request = compile_graph(self._graph, self._thread_count).create_infer_request()
        result = request.infer([batch], share_inputs=True)[0]
        self._idle_requests.append(request)
        return result

    def close(self) -> None:
        """Release the compiled copies."""
        self._idle_requests.clear()


def _read_graphs(model: Model) -> dict[str, Any]:
    core = import_openvino().Core()
    files = model.int8_files
    try:
        return {
            name: core.read_model(files[f"{name}.xml"], files[f"{name}.bin"])
            for name in ("ensemble", "screen", "verifier")
            if getattr(model.spec, name)
        }
    except (KeyError, RuntimeError) as error:
        raise InputError(
            f"{model.origin}: its int8 networks cannot be read. Upgrade openvino, or use ",
            Parameter("precision", "float32"),
            ".",
        ) from error


class OpenVinoBackend(Backend):
    """Runs a model's int8 networks."""

    is_cpu = True
    precision = "int8"
    out_of_memory_error: type[Exception] = MemoryError

    def __init__(self, model: Model, thread_count: int | None) -> None:
        self.batching = Batching()
        self._outputs = model.spec.ensemble.outputs
        with _INITIALIZATION_LOCK:
            _initialize_bindings()
        graphs = _read_graphs(model)
        tile_px = self.batching.screen_tile_px + 2 * SCREEN_HALO_CELLS * CELL_PX
        self._tile_shape = (1, tile_px, tile_px, len(model.spec.bands))
        if "screen" in graphs:
            graphs[_STATIC_SCREEN] = graphs["screen"].clone()
            graphs[_STATIC_SCREEN].reshape(list(self._tile_shape))
        self._pools = {
            name: RequestPool(graph, thread_count or get_cpu_count())
            for name, graph in graphs.items()
        }

    @override
    def upload_array(self, array: np.ndarray) -> np.ndarray:
        return array

    @override
    def score_cells(self, graph_name: GraphName, batch: np.ndarray) -> np.ndarray:
        is_full_tile = graph_name == "screen" and batch.shape == self._tile_shape
        pool = self._pools[_STATIC_SCREEN if is_full_tile else graph_name]
        return pool.run_request(np.ascontiguousarray(batch))

    @override
    def segment_batch(self, batch: np.ndarray, outputs: Sequence[str]) -> np.ndarray:
        output_indices = [self._outputs.index(name) for name in outputs]
        return self._pools["ensemble"].run_request(batch)[:, output_indices]

    @override
    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()
