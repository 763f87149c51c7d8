"""Balanced batches of crops: on panels, on hard negatives, and anywhere."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from solarscale.models.spec import CELL_PX
from solarscale.training.augmentation.transforms import augment_crops
from solarscale.training.chip_cache import (
    ChipCache,
    ChipPoints,
    ChipPool,
    convert_to_images,
    load_chip_cache,
)
from solarscale.training.config import AugmentationConfig, StageConfig, TrainingConfig
from solarscale.training.random_generator import RandomGenerator

HARD_NEGATIVE_CAPACITY = 1 << 16
_HARD_NEGATIVE_MIN_SCORE = 0.3
_SCREEN_FALSE_POSITIVE_MIN_SCORE = 0.02
_MIN_CANDIDATES_PER_DRAW = 16
_TOTAL_SAMPLE_PIXELS = 1_000_000
_BATCH_PIXELS = 150_000
_CHIPS_PER_CROP = 2
"""Enough chips that few crops come from the same one."""


class TrainingBatch(NamedTuple):
    """Augmented crops, and where they came from.

    Attributes:
        pixels: (crop, band, y, x) channels-last floats from 0 to 255.
        labels: (crop, y, x) uint8.
        chip_indices: (crop,) indices into the pool.
        transforms: (crop, 2, 3) affine maps from crop pixels to chip pixels.
    """

    pixels: Tensor
    labels: Tensor
    chip_indices: Tensor
    transforms: Tensor


class HardNegativeBuffer:
    """The highest-scoring background cell of each recent crop.

    Attributes:
        entries: (`HARD_NEGATIVE_CAPACITY`, 4) float64, newest first: chip index, x, y, and the
            sampling weight: the squared score, or 0 up to `min_score`. Checkpoints store it.
    """

    def __init__(self, min_score: float, device: torch.device) -> None:
        self._min_score = min_score
        self.entries = torch.zeros(HARD_NEGATIVE_CAPACITY, 4, dtype=torch.float64, device=device)

    def add_batch(self, batch: TrainingBatch, false_positive_scores: Tensor) -> None:
        """Record one entry per crop, given (crop, row, column) scores of background cells."""
        max_scores, cell_indices = false_positive_scores.flatten(1).max(dim=1)
        column_count = false_positive_scores.shape[2]
        x = ((cell_indices % column_count)[:, None] + 0.5) * CELL_PX
        y = ((cell_indices // column_count)[:, None] + 0.5) * CELL_PX
        x_axis, y_axis, origin = batch.transforms.unbind(2)
        coordinates = origin + x_axis * x + y_axis * y
        weights = max_scores.square() * (max_scores > self._min_score)
        new_entries = torch.column_stack([batch.chip_indices.double(), coordinates, weights])
        self.entries = torch.cat([new_entries, self.entries])[:HARD_NEGATIVE_CAPACITY]

    def draw_points(self, count: int, cache: ChipCache, generator: RandomGenerator) -> ChipPoints:
        """Draw `count` hard negatives from the chips in `cache`.

        While there are few candidates, uniform points replace most of them to avoid overfitting.
        """
        is_cached = (cache.sizes[:, 0] > 0).index_select(0, self.entries[:, 0].long())
        weights = self.entries[:, 3] * is_cached
        entries = self.entries[generator.draw_weighted_indices(weights, count)]
        fallback = cache.draw_uniform_points(count, generator)
        draw_numbers = torch.arange(1, count + 1, device=entries.device)
        effective_count = weights.sum().square() / weights.square().sum().clamp_min(1e-12)
        is_hard = draw_numbers * _MIN_CANDIDATES_PER_DRAW <= effective_count
        return ChipPoints(
            entries[:, 0].long().where(is_hard, fallback.chip_indices),
            entries[:, 1:3].float().where(is_hard[:, None], fallback.coordinates),
        )


class CropSampler:
    """Samples the batches of one stage.

    Attributes:
        hard_negatives: False positives of the network being trained.
        screen_false_positives: False positives of the screen. In a scan, they are the only
            background that the ensemble receives.
    """

    def __init__(
        self, stage: StageConfig, augmentation: AugmentationConfig, device: torch.device
    ) -> None:
        self._stage = stage
        self._augmentation = augmentation
        self._device = device
        self.hard_negatives = HardNegativeBuffer(_HARD_NEGATIVE_MIN_SCORE, device)
        self.screen_false_positives = HardNegativeBuffer(_SCREEN_FALSE_POSITIVE_MIN_SCORE, device)

    def sample_batch(self, cache: ChipCache, *seed: int) -> TrainingBatch:
        """Sample and augment one batch.

        Args:
            cache: The chips to sample from.
            *seed: Determines the batch, given the contents of the two buffers.

        Returns:
            Crops of one of the stage's sizes, those on panels first. The crop count is scaled
            to keep the pixel count constant.
        """
        generator = RandomGenerator(self._device, *seed)
        stage = self._stage
        side = int(generator.host.choice([stage.crop_px, *stage.other_crops_px]))
        crop_count = max(2, round(stage.batch * (stage.crop_px / side) ** 2))
        positive_count = round(crop_count * stage.positive_share) if cache.has_panels else 0
        points = self._draw_points(cache, crop_count, positive_count, generator)
        chip_sizes = cache.sizes[points.chip_indices]
        transforms = self._draw_transforms(points, chip_sizes, side, generator)
        crops = cache.extract_crops(points.chip_indices, transforms, side)
        augment_crops(crops, positive_count, self._augmentation, generator)
        pixels = crops.pixels.contiguous(memory_format=torch.channels_last)
        return TrainingBatch(pixels, crops.labels[:, 0], points.chip_indices, transforms)

    def _draw_points(
        self, cache: ChipCache, crop_count: int, positive_count: int, generator: RandomGenerator
    ) -> ChipPoints:
        groups = []
        if positive_count:
            groups.append(cache.draw_panel_points(positive_count, generator))
        for buffer, fraction in (
            (self.hard_negatives, self._stage.hard_share),
            (self.screen_false_positives, self._stage.suspect_share),
        ):
            if count := round(crop_count * fraction):
                groups.append(buffer.draw_points(count, cache, generator))
        groups.append(cache.draw_uniform_points(crop_count, generator))
        return ChipPoints(
            torch.cat([group.chip_indices for group in groups])[:crop_count],
            torch.cat([group.coordinates for group in groups])[:crop_count],
        )

    def _draw_transforms(
        self, points: ChipPoints, chip_sizes: Tensor, side: int, generator: RandomGenerator
    ) -> Tensor:
        """Return (crop, 2, 3) maps to the chips, for rotated and flipped crops near `points`."""
        count = len(chip_sizes)
        min_scale, max_scale = self._augmentation.scale
        is_warped = generator.draw_uniform(0, 1, count) < self._augmentation.rotate
        quarter_turns = generator.draw_uniform(0, 4, count)
        angle = quarter_turns.where(is_warped, quarter_turns.floor()) * (math.pi / 2)
        log_scale = generator.draw_uniform(math.log(min_scale), math.log(max_scale), count)
        pixel_step = (-log_scale * is_warped).exp()
        cos = angle.cos() * pixel_step
        sin = angle.sin() * pixel_step
        flip_sign = generator.draw_uniform(0, 2, count).floor() * 2 - 1
        linear = torch.stack([cos * flip_sign, -sin, sin * flip_sign, cos], dim=1).view(-1, 2, 2)
        linear = linear.where(is_warped[:, None, None], linear.round())

        inset = (0.4 * side * pixel_step[:, None]).minimum(chip_sizes / 2)
        center = points.coordinates + generator.draw_uniform(-0.3 * side, 0.3 * side, count, 2)
        origin = center.clamp(inset, chip_sizes - inset) - linear.sum(dim=2) * side / 2
        # With an integer origin, rotations by 90 degrees are not blurred by interpolation.
        return torch.cat([linear, origin.round()[..., None]], dim=2)


def sample_image_batches(pool: ChipPool, config: TrainingConfig) -> list[np.ndarray]:
    """Return (crop, y, x, band) uint8 batches as in training, without synthetic stripes."""
    pixels_per_crop = config.ensemble_training.crop_px**2
    batch_size = max(2, _BATCH_PIXELS // pixels_per_crop)
    batch_count = max(2, _TOTAL_SAMPLE_PIXELS // (batch_size * pixels_per_crop))
    stage = config.ensemble_training.model_copy(update={"batch": batch_size, "other_crops_px": ()})
    augmentation = config.augmentation.model_copy(update={"stripes": 0})
    device = torch.device("cpu")
    sampler = CropSampler(stage, augmentation, device)
    max_chips = _CHIPS_PER_CROP * batch_size * batch_count
    cache = load_chip_cache(pool, device, config.seed, max_chips=max_chips)
    return [
        convert_to_images(sampler.sample_batch(cache, config.seed, batch_index).pixels)
        for batch_index in range(batch_count)
    ]
