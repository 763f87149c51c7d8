"""The augmentations, applied one at a time."""

import cv2
import numpy as np
import pytest
import torch

from examples.town import generate_town
from solarscale.datasets.chips import is_panel
from solarscale.training.augmentation.filters import simulate_jpeg
from solarscale.training.augmentation.transforms import NO_AUGMENTATION
from solarscale.training.chip_cache import convert_to_images
from solarscale.training.config import StageConfig
from solarscale.training.sampler import CropSampler
from tests.helpers.chips import build_chip_cache, paint_chip
from tests.helpers.synthetic import PANEL_COLOR


def sample_with_augmentation(name, chip, stage, device):
    sampler = CropSampler(stage, NO_AUGMENTATION.model_copy(update={name: 1}), device)
    return sampler.sample_batch(build_chip_cache([chip], device), 0)


def sample_sparse_chip(name, device):
    """Sample 40 crops, 20 of them on the only panel of a large chip."""
    chip = paint_chip((1024, 1024), [(200, 200, 220, 216)])
    return sample_with_augmentation(name, chip, StageConfig(batch=40), device)


@pytest.mark.parametrize("name", ["rotate", "paste", "seam", "collar"])
def test_augmentation_keeps_labels_aligned_with_pixels(device, name):
    batch = sample_sparse_chip(name, device)
    blue_mask = batch.pixels[:, 2] > 170
    panel_mask = is_panel(batch.labels)
    assert (blue_mask & panel_mask).sum() / (blue_mask | panel_mask).sum() > 0.93


def test_rotate_keeps_panels_inside_positive_crops(device):
    labels = sample_sparse_chip("rotate", device).labels
    assert 20 <= is_panel(labels).any(dim=(1, 2)).sum() <= 24


def test_paste_adds_panel_to_every_crop(device):
    labels = sample_sparse_chip("paste", device).labels
    assert is_panel(labels).any(dim=(1, 2)).all()


def test_stripes_apply_only_to_negative_crops(device):
    chip = paint_chip((256, 256), [(50, 50, 70, 80)])
    batch = sample_with_augmentation("stripes", chip, StageConfig(crop_px=32, batch=128), device)
    pixels = convert_to_images(batch.pixels)
    is_original_color = (np.ptp(pixels, axis=3) == 0) | (pixels == PANEL_COLOR).all(axis=3)
    has_stripes = ~is_original_color.all(axis=(1, 2))
    is_negative = ~batch.labels.cpu().numpy().any(axis=(1, 2))
    assert has_stripes[is_negative].mean() > 0.5
    assert not has_stripes[~is_negative].any()


@pytest.mark.parametrize(("quality", "step_scale"), [(50, 1), (90, 0.2)])
def test_simulate_jpeg_matches_error_of_real_codec(quality, step_scale):
    pixels = generate_town(seed=1, side_px=200).pixels
    _, encoded = cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
    real_error = cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB) - pixels.astype(float)
    batch = torch.tensor(pixels).permute(2, 0, 1)[None].float()
    simulated_error = simulate_jpeg(batch, torch.full((1, 1, 1, 1), step_scale)) - batch
    assert simulated_error.std().item() == pytest.approx(real_error.std(), rel=0.15)
