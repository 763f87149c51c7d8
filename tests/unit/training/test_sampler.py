"""Sampling training batches."""

import torch

from solarscale.core.constants import IGNORE_LABEL
from solarscale.models.networks.container import Networks
from solarscale.training.augmentation.transforms import NO_AUGMENTATION
from solarscale.training.config import AugmentationConfig, ScreenStageConfig, StageConfig
from solarscale.training.losses import ScreenLoss
from solarscale.training.sampler import CropSampler
from tests.helpers.chips import build_chip_cache, paint_chip
from tests.helpers.models import build_stub_model
from tests.helpers.synthetic import PANEL_COLOR


def sample_augmented_pixels(device, seed):
    cache = build_chip_cache([paint_chip((200, 300), [(50, 50, 70, 80)])], device)
    sampler = CropSampler(StageConfig(), AugmentationConfig(stripes=0.5), device)
    return sampler.sample_batch(cache, 1, seed).pixels


def test_sample_batch_depends_only_on_seed(device):
    pixels = sample_augmented_pixels(device, seed=2)
    assert torch.equal(pixels, sample_augmented_pixels(device, seed=2))
    assert not torch.equal(pixels, sample_augmented_pixels(device, seed=3))


def test_sample_batch_stays_in_8_bit_range(device):
    pixels = sample_augmented_pixels(device, seed=2)
    assert pixels.min() >= 0
    assert pixels.max() <= 255


def test_sample_batch_oversamples_hard_negatives(device):
    chip = paint_chip((512, 512), [(10, 10, 24, 24)])
    chip.sample.pixels[284:292, 400:408] = PANEL_COLOR  # Labeled as background.
    cache = build_chip_cache([chip], device)
    stage = ScreenStageConfig(batch=200, crop_px=64, hard_share=0.25)
    screen_loss = ScreenLoss(Networks.from_model(build_stub_model()).screen, stage).to(device)
    sampler = CropSampler(stage, NO_AUGMENTATION.model_copy(update={"rotate": 0.5}), device)
    hard_negative_counts = []
    for step in range(60):
        batch = sampler.sample_batch(cache, step)
        output = screen_loss(batch.pixels, batch.labels)
        sampler.hard_negatives.add_batch(batch, output.false_positive_scores)
        is_hard_negative = (batch.pixels[100:, 2] > 200) & (batch.labels[100:] == 0)
        hard_negative_counts.append(int(is_hard_negative.any((1, 2)).sum()))
    assert hard_negative_counts[0] < 8
    assert hard_negative_counts[-1] > 15


def test_sample_batch_centers_negatives_on_small_labeled_area(device):
    chip = paint_chip((512, 512), [])
    chip.sample.labels[:] = IGNORE_LABEL
    chip.sample.labels[300:350, 100:150] = 0
    sampler = CropSampler(StageConfig(batch=200, crop_px=64), NO_AUGMENTATION, device)
    labels = sampler.sample_batch(build_chip_cache([chip], device), 0).labels
    assert (labels == 0).any((1, 2)).float().mean() > 0.95
