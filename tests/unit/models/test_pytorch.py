"""The CUDA backend, with the starter model on a real GPU."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from examples.town import generate_town
from solarscale.models.artifact import load_model
from solarscale.models.cascade import Cascade
from solarscale.models.runner import load_runner
from tests.helpers.models import needs_cuda

pytestmark = needs_cuda


def predict_unscreened(runner, pixels):
    prediction = Cascade(runner, use_screen=False).predict_image(pixels)
    return prediction.probability["ensemble"].astype(int)


def test_cuda_backend_matches_cpu():
    pixels = generate_town(seed=1, side_px=384).pixels
    expected = predict_unscreened(load_runner(load_model(), "cpu", "float32"), pixels)
    actual = predict_unscreened(load_runner(load_model(), "cuda", "auto"), pixels)
    assert np.quantile(np.abs(actual - expected), 0.999) <= 10


def test_cuda_backend_is_thread_safe():
    images = [generate_town(seed=seed, side_px=384).pixels for seed in range(6)]
    concurrent_cascade = Cascade(load_runner(load_model(), "cuda"))
    serial_cascade = Cascade(load_runner(load_model(), "cuda"))
    with ThreadPoolExecutor(3) as executor:
        concurrent_predictions = list(executor.map(concurrent_cascade.predict_image, images * 3))
    serial_predictions = list(map(serial_cascade.predict_image, images)) * 3
    for actual, expected in zip(concurrent_predictions, serial_predictions, strict=True):
        assert actual.segmented_cells.any()
        assert np.array_equal(actual.probability["ensemble"], expected.probability["ensemble"])


def test_cuda_backend_recovers_from_out_of_memory():
    pixels = np.random.default_rng(0).integers(256, size=(1024, 1024, 3), dtype=np.uint8)
    unlimited_runner = load_runner(load_model(), "cuda", "float32")
    limited_runner = load_runner(load_model(), "cuda", "float32")
    expected = predict_unscreened(unlimited_runner, pixels)
    unlimited_runner.backend.close()
    torch.cuda.empty_cache()

    limit_bytes = torch.cuda.memory_reserved() + (400 << 20)
    _, total_bytes = torch.cuda.mem_get_info()
    torch.cuda.set_per_process_memory_fraction(limit_bytes / total_bytes)
    try:
        actual = predict_unscreened(limited_runner, pixels)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert limited_runner.batching.max_batch_pixels < unlimited_runner.batching.max_batch_pixels
    assert np.abs(actual - expected).max() <= 2
