"""Loading chips onto a device, and extracting crops from them."""

import cv2
import numpy as np
import pytest
import torch

from solarscale.datasets.chips import ChipSample
from solarscale.training.augmentation.transforms import NO_AUGMENTATION
from solarscale.training.config import StageConfig
from solarscale.training.sampler import CropSampler
from tests.helpers.chips import InMemoryChip, build_chip_cache, paint_chip


@pytest.mark.parametrize("shape", [(37, 52), (1, 9), (5, 1)])
def test_extract_crops_matches_opencv_warp_with_reflection(device, shape):
    rng = np.random.default_rng(0)
    pixels = rng.integers(9, size=(*shape, 4), dtype=np.uint8) * 25
    labels = rng.integers(9, size=shape, dtype=np.uint8) * 25
    cache = build_chip_cache([InMemoryChip(ChipSample(pixels, labels))] * 2, device)
    matrix = np.float32([[0.8125, -0.5, -7], [0.5, 0.8125, 3]]) + np.float32([0, 0, 1 / 32])
    chip_indices = torch.tensor([1], device=device)
    crops = cache.extract_crops(chip_indices, torch.tensor(matrix[None], device=device), 64)

    def warp_image(image, interpolation):
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, matrix, (64, 64), None, flags, cv2.BORDER_REFLECT_101)

    actual_pixels = crops.pixels[0].permute(1, 2, 0).cpu().numpy()
    assert np.abs(actual_pixels - warp_image(pixels, cv2.INTER_LINEAR)).max() <= 1
    assert np.array_equal(crops.labels[0, 0].cpu(), warp_image(labels, cv2.INTER_NEAREST))


def test_load_chip_cache_over_max_bytes_rotates_chips_and_keeps_panels(device):
    chips = [paint_chip((64, 64), [(9, 9, 30, 30)]), *[paint_chip((64, 64))] * 19]
    sampler = CropSampler(StageConfig(batch=100, crop_px=32), NO_AUGMENTATION, device)
    uniform_indices = []
    for seed in range(40):
        cache = build_chip_cache(chips, device, seed, max_bytes=5 * 64 * 64 * 4)
        batch = sampler.sample_batch(cache, seed)
        assert not cache.is_complete
        assert (batch.chip_indices[:50] == 0).all()
        uniform_indices += batch.chip_indices[50:].tolist()
    assert set(uniform_indices) == set(range(20))
    assert uniform_indices.count(0) < 0.12 * len(uniform_indices)


def test_load_chip_cache_with_max_chips_selects_half_for_panels(device):
    positive_chips = [paint_chip((64, 64), [(9, 9, 30, 30)]) for _ in range(5)]
    chips = [*positive_chips, *(paint_chip((64, 64)) for _ in range(95))]
    build_chip_cache(chips, device, max_chips=6)
    assert sum(chip.load_count for chip in chips) == 6
    assert 3 <= sum(chip.load_count for chip in positive_chips) < 6
