"""Cropping, batching and device checks."""

import math

import numpy as np
import pytest
import torch

from solarscale.core.errors import InputError
from solarscale.core.executor import IN_PROCESS, LOCAL_RAY, ExecutionMode
from solarscale.geo.window import Window
from solarscale.models.backends.base import GpuBatching
from solarscale.models.backends.pytorch import TorchBackend
from solarscale.models.cascade import Cascade
from solarscale.models.runner import Runner, check_device, check_precision, load_runner
from tests.helpers.models import build_stub_model
from tests.helpers.synthetic import paint_panels


class SpyBackend(TorchBackend):
    """Records the sizes of the ensemble's batches, and runs out of memory above a limit."""

    def __init__(self, model, max_batch_size=math.inf):
        super().__init__(model, torch.device("cpu"), "float32", thread_count=None)
        self._max_batch_size = max_batch_size
        self.batch_sizes = set()

    def segment_batch(self, batch, outputs):
        if len(batch) > self._max_batch_size:
            raise torch.OutOfMemoryError
        self.batch_sizes.add(len(batch))
        return super().segment_batch(batch, outputs)


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_verify_cells_scores_only_pixels_of_each_cell(int8_model, precision):
    panel_cells = np.random.default_rng(0).random((6, 9)) < 0.3
    corner_offsets = np.random.default_rng(1).choice([0, 15], (panel_cells.sum(), 2))
    corners = np.argwhere(panel_cells) * 16 + corner_offsets
    pixels = paint_panels((96, 144), np.hstack([corners, corners + 1]).tolist())
    interior_cells = np.argwhere(np.ones((4, 7))) + 1

    runner = load_runner(int8_model, "cpu", precision)
    scores = runner.verify_cells(runner.upload_image(pixels), interior_cells)
    assert np.array_equal(scores > 0.5, panel_cells[1:-1, 1:-1].ravel())


def test_segment_crops_shrinks_batches_when_out_of_memory():
    model = build_stub_model()
    pixels = paint_panels((64, 64 * 5), [(20, 20, 40, 300)])
    crops = list(Window(0, 0, 64, 64 * 5).iter_tiles(64))
    reference = Runner(model.spec, SpyBackend(model))
    expected = reference.segment_crops(reference.upload_image(pixels), crops, ["ensemble"])

    runner = Runner(model.spec, SpyBackend(model, max_batch_size=2))
    actual = runner.segment_crops(runner.upload_image(pixels), crops, ["ensemble"])
    assert np.array_equal(actual, expected)
    assert runner.batching.max_batch_pixels <= 2 * 64 * 64


def test_gpu_batching_pads_batches_without_changing_results(int8_model, two_panel_pixels):
    expected = Cascade(load_runner(int8_model, "cpu", "float32")).predict_image(two_panel_pixels)
    backend = SpyBackend(int8_model)
    backend.batching = GpuBatching()
    actual = Cascade(Runner(int8_model.spec, backend)).predict_image(two_panel_pixels)
    assert np.array_equal(actual.probability["ensemble"], expected.probability["ensemble"])
    assert backend.batch_sizes == {32}


@pytest.mark.parametrize(
    ("device", "mode", "message"),
    [
        ("gpu", IN_PROCESS, "use auto"),
        ("cuda:99", IN_PROCESS, "no such GPU"),
        ("cuda:0", LOCAL_RAY, "CUDA_VISIBLE_DEVICES"),
    ],
)
def test_check_device_rejects_unusable_device(device, mode, message):
    with pytest.raises(InputError, match=message) as error_info:
        check_device(device, mode)
    assert error_info.value.parameter == "device"


def test_check_device_accepts_gpu_of_cluster():
    assert check_device("cuda", ExecutionMode("auto")) is None


def test_check_precision_rejects_int8_without_int8_networks():
    with pytest.raises(InputError, match="has no int8 networks"):
        check_precision(build_stub_model(), "cpu", "int8")


def test_check_precision_rejects_int8_on_gpu(int8_model):
    with pytest.raises(InputError, match="int8 runs on CPUs only"):
        check_precision(int8_model, "cuda", "int8")
