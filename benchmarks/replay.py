"""The CPU time of a whole scan without its networks, which limits the rate of a scan on a GPU.

    python -m benchmarks.replay MODEL IMAGES

One scan records the networks' outputs, and a second replays them. Gathering crops is counted,
although a GPU does that itself. Transfers to a GPU and kernel launches are not.
"""

import json
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Sequence
from typing import Any, override
from unittest.mock import patch

import numpy as np

import solarscale
from solarscale.models.backends.base import GraphName
from solarscale.models.backends.openvino_int8 import OpenVinoBackend

_KEY_ROW_STEP = 16


class ReplayBackend(OpenVinoBackend):
    """Runs each distinct batch once per process, and afterwards returns its recorded result."""

    results: dict[tuple[Any, ...], np.ndarray] = {}

    @override
    def score_cells(self, graph_name: GraphName, batch: np.ndarray) -> np.ndarray:
        score_cells = super().score_cells
        return self._replay_batch(graph_name, batch, lambda: score_cells(graph_name, batch))

    @override
    def segment_batch(self, batch: np.ndarray, outputs: Sequence[str]) -> np.ndarray:
        segment_batch = super().segment_batch
        return self._replay_batch("ensemble", batch, lambda: segment_batch(batch, outputs))

    def _replay_batch(
        self, graph_name: GraphName, batch: np.ndarray, infer: Callable[[], np.ndarray]
    ) -> np.ndarray:
        key = (graph_name, batch.shape, zlib.crc32(batch[:, ::_KEY_ROW_STEP].tobytes()))
        if key not in self.results:
            self.results[key] = infer()
        return self.results[key]


def measure_cpu_ms_per_mpx(model: str, images: str) -> float:
    """Scan `images` into a new atlas in this process, and return the CPU time of all threads."""
    with tempfile.TemporaryDirectory() as directory:
        start_time = time.process_time()
        result = solarscale.scan(
            images, year=2024, out=f"{directory}/atlas", model=model, precision="int8", ray="off"
        )
        return (time.process_time() - start_time) * 1e9 / result.pixels


def main(model: str, images: str) -> None:
    """Print the CPU milliseconds per Mpx of the replayed scan, as JSON."""
    with patch("solarscale.models.runner.OpenVinoBackend", ReplayBackend):
        measure_cpu_ms_per_mpx(model, images)
        recorded_count = len(ReplayBackend.results)
        cpu_ms_per_mpx = measure_cpu_ms_per_mpx(model, images)
    if not recorded_count or len(ReplayBackend.results) != recorded_count:
        raise RuntimeError("The second scan did not replay the batches of the first.")
    print(json.dumps({"cpu_ms_per_mpx": cpu_ms_per_mpx}))


if __name__ == "__main__":
    main(*sys.argv[1:])
