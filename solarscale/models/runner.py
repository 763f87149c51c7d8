"""Running a model's networks on crops of an image, on the fastest backend for the device."""

import os
import platform
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from solarscale.core.errors import InputError, Parameter
from solarscale.core.executor import ExecutionMode
from solarscale.geo.window import Window
from solarscale.models.artifact import Model
from solarscale.models.backends.base import Backend, GraphName
from solarscale.models.backends.openvino_int8 import OpenVinoBackend
from solarscale.models.crops import Shape
from solarscale.models.spec import (
    CELL_PX,
    DEVICE_PATTERN,
    VERIFIER_CROP_PX,
    VERIFIER_HALO_PX,
    ModelSpec,
    Precision,
)

_GPU_DEVICE_FILES = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd")
_GATHER_PX = CELL_PX // 2
"""Crops are gathered in squares of this side, so their edges must be multiples of it."""


class Runner:
    """The `CascadeRunner` for a backend. It is thread-safe. Create one with `load_runner`.

    Attributes:
        spec: The model's spec.
        backend: Executes the networks. Close it to release the device.
        batching: The backend's batch and tile sizes.
        out_of_memory_error: The exception that the backend raises when memory is exhausted.
    """

    def __init__(self, spec: ModelSpec, backend: Backend) -> None:
        self.spec = spec
        self.backend = backend
        self.batching = backend.batching
        self.out_of_memory_error = backend.out_of_memory_error

    def upload_image(self, pixels: np.ndarray) -> Any:
        """Transfer a (y, x, band) uint8 image of whole cells to the device."""
        return self.backend.upload_array(pixels)

    def screen_window(self, image: Any, window: Window) -> np.ndarray:
        """Return the screen's (row, column) panel probability for each cell of a pixel window."""
        return self.backend.score_cells("screen", image[window.slices][None])[0]

    def verify_cells(self, image: Any, cells: np.ndarray) -> np.ndarray:
        """Return the verifier's (n,) panel probability for (n, 2) cell rows and columns."""
        corners = cells * CELL_PX - VERIFIER_HALO_PX
        shape = (VERIFIER_CROP_PX, VERIFIER_CROP_PX)
        infer = partial(self.backend.score_cells, "verifier")
        return self._infer_crops("verifier", infer, image, corners, shape)

    def segment_crops(
        self, image: Any, crops: Sequence[Window], outputs: Sequence[str]
    ) -> np.ndarray:
        """Run the ensemble on crops of one shape; see `CascadeRunner.segment_crops`."""
        corners = np.array(crops)[:, :2]
        infer = partial(self.backend.segment_batch, outputs=outputs)
        return self._infer_crops("ensemble", infer, image, corners, crops[0].shape)

    def segment_pixels(self, crops: np.ndarray, outputs: Sequence[str]) -> np.ndarray:
        """Run the ensemble on crops in host memory; see `CascadeRunner.segment_pixels`."""
        crop_count, height, width, band_count = crops.shape
        image = self.upload_image(crops.reshape(-1, width, band_count))
        window = Window(0, 0, height, width)
        windows = [window.translate(index * height, 0) for index in range(crop_count)]
        return self.segment_crops(image, windows, outputs)

    def _infer_crops(
        self,
        graph_name: GraphName,
        infer: Callable[[Any], np.ndarray],
        image: Any,
        corners: np.ndarray,
        shape: Shape,
    ) -> np.ndarray:
        """Run one batch. An out-of-memory error halves this and all later batches."""
        crop_count = len(corners)
        pixels_per_crop = shape[0] * shape[1]
        batching = self.batching
        preferred_size = batching.get_batch_size(graph_name, pixels_per_crop, crop_count)
        batch_size = max(crop_count, preferred_size)
        padded_corners = np.resize(corners, (batch_size, 2))
        try:
            return infer(self._gather_crops(image, padded_corners, shape))[:crop_count]
        except self.out_of_memory_error:
            if batch_size == 1:
                raise
        # Retry outside the handler, whose traceback keeps the failed tensors allocated.
        reduced_pixels = batch_size // 2 * pixels_per_crop
        batching.max_batch_pixels = min(batching.max_batch_pixels, reduced_pixels)
        results = [
            self._infer_crops(graph_name, infer, image, batch_corners, shape)
            for batch_corners in batching.split_batches(graph_name, corners, pixels_per_crop)
        ]
        return np.concatenate(results)

    def _gather_crops(self, image: Any, corners: np.ndarray, shape: Shape) -> Any:
        """Return (crop, y, x, band) pixels for (crop, 2) top left corners; black outside `image`.

        This is a single gather, because many small copies are slow on a GPU.
        """
        height, width, band_count = image.shape
        is_within_image = corners.min() >= 0 and (corners + shape <= (height, width)).all()
        if isinstance(image, np.ndarray) and is_within_image:  # One copy instead of two.
            return sliding_window_view(image, (*shape, band_count))[*corners.T, 0]

        row_count = height // _GATHER_PX
        column_count = width // _GATHER_PX
        squares = image.reshape(row_count, _GATHER_PX, column_count, _GATHER_PX * band_count)
        row_offsets = np.arange(shape[0] // _GATHER_PX)[:, None]
        column_offsets = np.arange(shape[1] // _GATHER_PX)
        rows = corners[:, 0, None, None] // _GATHER_PX + row_offsets
        columns = corners[:, 1, None, None] // _GATHER_PX + column_offsets
        clipped_rows = rows.clip(0, row_count - 1)
        clipped_columns = columns.clip(0, column_count - 1)

        upload_array = self.backend.upload_array
        is_inside = (clipped_rows == rows) & (clipped_columns == columns)
        with self.backend.device_lock:
            crops = squares[upload_array(clipped_rows), :, upload_array(clipped_columns)]
            if not is_inside.all():
                crops *= upload_array(is_inside[..., None, None])
            return crops.swapaxes(2, 3).reshape(len(corners), *shape, band_count)


def load_runner(
    model: Model,
    device: str = "auto",
    precision: Precision = "auto",
    thread_count: int | None = None,
) -> Runner:
    """Load a model's networks onto a device.

    Args:
        model: The model.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        precision: `auto` selects int8 on an x86 CPU if the model has int8 networks, and
            otherwise the fastest floating-point type.
        thread_count: The CPU threads of each call. The default is all CPUs.

    Returns:
        The runner. torch is imported only if the backend or GPU detection needs it.

    Raises:
        InputError: The device is absent, the precision is unsupported, or the model is corrupt.
    """
    check_precision(model, device, precision)
    if precision == "int8" or (precision == "auto" and _is_int8_preferred(model, device)):
        return Runner(model.spec, OpenVinoBackend(model, thread_count))

    from solarscale.models.backends.pytorch import CudaBackend, TorchBackend
    from solarscale.models.device import resolve_device

    torch_device = resolve_device("cpu" if model.spec.ensemble.has_onnx else device)
    if precision == "auto" and torch_device.type == "cpu" and model.spec.ensemble.is_imported:
        precision = "float32"  # bfloat16 would change the network's probabilities.
    backend_type = TorchBackend if torch_device.type == "cpu" else CudaBackend
    return Runner(model.spec, backend_type(model, torch_device, precision, thread_count))


def check_device(device: str, mode: ExecutionMode) -> None:
    """Validate a `device` option.

    Args:
        device: The option's value.
        mode: Where the work will run. A cluster's GPUs cannot be checked in advance.

    Raises:
        InputError: `device` is malformed, has an index although Ray assigns the GPUs, or is a
            GPU that this machine lacks.
    """
    if not re.fullmatch(DEVICE_PATTERN, device):
        raise InputError(Parameter("device", device), ": use auto, cpu, cuda or cuda:N.")
    if ":" in device and mode.uses_ray:
        raise InputError(
            Parameter("device", device),
            ": Ray assigns the GPUs itself. Use ",
            Parameter("device", "cuda"),
            " with CUDA_VISIBLE_DEVICES set where Ray starts, or ",
            Parameter("ray", "off"),
            ".",
        )
    if device.startswith("cuda") and not mode.is_cluster:
        from solarscale.models.device import resolve_device  # Imports torch.

        resolve_device(device)


def check_precision(model: Model, device: str, precision: Precision) -> None:
    """Raise InputError if `model` cannot run on `device` in `precision`."""
    if model.spec.ensemble.has_onnx and device not in ("auto", "cpu"):
        raise InputError(
            Parameter("device", device), f": {model.origin} is from ONNX, and runs on CPUs only."
        )
    if precision != "int8":
        return
    hint = (" Use ", Parameter("precision", "auto"), ".")
    if not model.int8_files:
        raise InputError(f"{model.origin} has no int8 networks.", *hint)
    if device not in ("auto", "cpu"):
        raise InputError(Parameter("device", device), ": int8 runs on CPUs only.", *hint)


def _is_int8_preferred(model: Model, device: str) -> bool:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return bool(model.int8_files) and is_x86 and _is_cpu_device(device)


def _is_cpu_device(device: str) -> bool:
    """Importing torch takes seconds, so it is consulted only if a GPU may be present."""
    if device != "auto":
        return device == "cpu"
    if sys.platform == "linux" and not any(map(os.path.exists, _GPU_DEVICE_FILES)):
        return True
    from solarscale.models.device import resolve_device

    return resolve_device().type == "cpu"
