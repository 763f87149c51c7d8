"""The interface of an inference backend, and the batch sizes that suit each kind of device."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal, Protocol, override

import numpy as np

type GraphName = Literal["screen", "verifier", "ensemble"]

SCREEN_HALO_CELLS = 3
"""Enough context that a cell's score does not depend on how the image is tiled."""
_GPU_BATCH_SIZES = {"verifier": 1024, "ensemble": 32}


class Batching:
    """Batch sizes for a CPU, which is fastest when a batch fits its cache.

    Sizes are powers of four, because a backend initializes its kernels for each tensor shape.

    Attributes:
        max_batch_pixels: The pixel limit of a batch of crops.
        screen_tile_px: The side of the tiles that the screen runs on.
    """

    max_batch_pixels = 1 << 16
    screen_tile_px = 1664

    def get_batch_size(
        self, graph_name: GraphName, pixels_per_crop: int, pending_count: int
    ) -> int:
        """Return the size of the next batch. If it exceeds `pending_count`, the caller pads it."""
        limit = min(self._get_max_crops(pixels_per_crop), pending_count)
        return 4 ** ((limit.bit_length() - 1) // 2)

    def split_batches(
        self, graph_name: GraphName, crops: Any, pixels_per_crop: int
    ) -> Iterator[Any]:
        """Yield consecutive slices of `crops`, a list or an array, each of at most one batch."""
        start = 0
        while start < len(crops):
            batch_size = self.get_batch_size(graph_name, pixels_per_crop, len(crops) - start)
            yield crops[start : start + batch_size]
            start += batch_size

    def _get_max_crops(self, pixels_per_crop: int) -> int:
        return max(1, self.max_batch_pixels // pixels_per_crop)


class GpuBatching(Batching):
    """One batch size per crop shape, since GPU latency barely depends on the batch size."""

    max_batch_pixels = 1 << 21
    screen_tile_px = 4352

    @override
    def get_batch_size(
        self, graph_name: GraphName, pixels_per_crop: int, pending_count: int
    ) -> int:
        return min(self._get_max_crops(pixels_per_crop), _GPU_BATCH_SIZES[graph_name])


class Backend(Protocol):
    """Executes a model's graphs. Batches are (crop, y, x, band) uint8 arrays on the device.

    Attributes:
        is_cpu: Whether inference occupies CPU cores.
        precision: The resolved precision, such as `int8` or `bfloat16`.
        batching: The batch and tile sizes.
        out_of_memory_error: The exception raised when device memory is exhausted.
        device_lock: Must be held while computing with arrays on the device. It is reentrant.
    """

    is_cpu: bool
    precision: str
    batching: Batching
    out_of_memory_error: type[Exception]
    device_lock: AbstractContextManager[Any] = nullcontext()

    def upload_array(self, array: np.ndarray) -> Any:
        """Return `array` as the backend's array type, on its device."""

    def score_cells(self, graph_name: GraphName, batch: Any) -> np.ndarray:
        """Return probabilities: (crop, row, column) for the screen, (crop,) for the verifier."""

    def segment_batch(self, batch: Any, outputs: Sequence[str]) -> np.ndarray:
        """Return the ensemble's (crop, output, 2, y, x) uint8 probabilities and classes."""

    def close(self) -> None:
        """Release device memory and restore process-wide settings."""
