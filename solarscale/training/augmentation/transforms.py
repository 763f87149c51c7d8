"""Augmentations that simulate other sensors, lighting conditions and mosaic artifacts."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from solarscale.datasets.chips import ChipSample, is_panel
from solarscale.training.augmentation.filters import apply_blur, mix_bands, simulate_jpeg
from solarscale.training.augmentation.stripes import draw_stripes
from solarscale.training.chip_cache import LabeledCrops, convert_to_images
from solarscale.training.config import AugmentationConfig
from solarscale.training.random_generator import RandomGenerator

NO_AUGMENTATION = AugmentationConfig.model_validate(
    dict.fromkeys(AugmentationConfig.model_fields, 0) | {"scale": (1, 1)}
)
_SECOND_ACQUISITION = NO_AUGMENTATION.model_copy(
    update={"brightness": 0.1, "colour": 0.5, "blur": 0.5, "jpeg": 0.6}
)
_PHOTOMETRIC_FIELDS = {"brightness", "colour", "blur", "jpeg"}
_HUE_STD = 0.12

type _Transform = Callable[[LabeledCrops, RandomGenerator], Tensor | LabeledCrops]
"""Returns new pixels, or new pixels and labels."""


def augment_crops(
    crops: LabeledCrops, positive_count: int, config: AugmentationConfig, generator: RandomGenerator
) -> None:
    """Apply each augmentation to a random subset of `crops`, in place.

    Args:
        crops: The batch.
        positive_count: The number of leading crops that contain panels, to paste from.
        config: The probability of each augmentation.
        generator: The source of randomness.
    """
    pixels, labels = crops
    is_rgb = pixels.shape[1] == 3

    def apply_transform(transform: _Transform, probability: float) -> None:
        indices = generator.draw_subset(len(pixels), probability)
        if not len(indices):
            return
        result = transform(crops.select_crops(indices), generator)
        if isinstance(result, LabeledCrops):
            labels[indices] = result.labels
            result = result.pixels
        pixels[indices] = result.clamp_(0, 255)

    paste_panels = partial(_paste_panels, batch=crops, positive_count=positive_count)
    apply_transform(_add_stripes, config.stripes if is_rgb else 0)
    apply_transform(paste_panels, config.paste if positive_count else 0)
    apply_transform(_recolor_panels, config.panel_tone)
    apply_transform(_jitter_color, config.colour)
    if config.brightness:
        pixels.mul_(1 + generator.draw_per_crop(pixels, -1, 1) * config.brightness).clamp_(0, 255)
    apply_transform(_jitter_sharpness, config.blur)
    apply_transform(_add_noise, config.noise)
    apply_transform(partial(_add_seam, batch=crops), config.seam)
    apply_transform(_add_jpeg_artifacts, config.jpeg if is_rgb else 0)
    apply_transform(_apply_border_dropout, config.collar)


def apply_photometric_augmentation(
    sample: ChipSample, config: AugmentationConfig, *seed: int
) -> ChipSample:
    """Simulate another acquisition of a chip.

    Args:
        sample: The chip. It is not modified.
        config: Only its brightness, color, blur and JPEG settings apply.
        *seed: Determines the result.

    Returns:
        New pixels with the same labels.
    """
    photometric_config = NO_AUGMENTATION.model_copy(
        update=config.model_dump(include=_PHOTOMETRIC_FIELDS)
    )
    pixels = torch.tensor(sample.pixels).permute(2, 0, 1)[None].contiguous().float()
    crops = LabeledCrops(pixels, torch.tensor(sample.labels)[None, None])
    augment_crops(crops, 0, photometric_config, RandomGenerator(pixels.device, *seed))
    return ChipSample(convert_to_images(crops.pixels)[0], sample.labels)


def simulate_second_acquisition(
    pixels: Tensor, shift_px: tuple[int, int], generator: RandomGenerator
) -> Tensor:
    """Return (crop, band, y, x) `pixels` rolled by `shift_px`, with other exposure and JPEG."""
    pixels = pixels.roll(shift_px, dims=(2, 3))
    labels = torch.zeros_like(pixels[:, :1], dtype=torch.uint8)
    augment_crops(LabeledCrops(pixels, labels), 0, _SECOND_ACQUISITION, generator)
    return pixels


def _add_stripes(crops: LabeledCrops, generator: RandomGenerator) -> Tensor:
    is_negative = crops.labels.amax(dim=(2, 3), keepdim=True) == 0
    return draw_stripes(crops.pixels, generator).where(is_negative, crops.pixels)


def _draw_source_crops(
    batch: LabeledCrops, candidate_count: int, count: int, generator: RandomGenerator
) -> LabeledCrops:
    """Draw `count` crops, with replacement, from the first `candidate_count` of `batch`."""
    indices = (generator.draw_uniform(0, 1, count) * candidate_count).long() % candidate_count
    return batch.select_crops(indices)


def _paste_panels(
    crops: LabeledCrops, generator: RandomGenerator, *, batch: LabeledCrops, positive_count: int
) -> LabeledCrops:
    """Overlay the panels of other crops, with a feathered margin of their roofs."""
    sources = _draw_source_crops(batch, positive_count, len(crops.pixels), generator)
    margin_px = int(generator.host.integers(2, 7))
    mask = is_panel(sources.labels).float()
    mask = functional.max_pool2d(mask, (2 * margin_px + 1, 1), 1, (margin_px, 0))
    mask = functional.max_pool2d(mask, (1, 2 * margin_px + 1), 1, (0, margin_px))
    return LabeledCrops(
        crops.pixels.lerp(sources.pixels, apply_blur(mask)),
        sources.labels.where(mask > 0, crops.labels),
    )


def _add_seam(
    crops: LabeledCrops, generator: RandomGenerator, *, batch: LabeledCrops
) -> LabeledCrops:
    sources = _draw_source_crops(batch, len(batch.pixels), len(crops.pixels), generator)
    return _replace_side(crops, sources, generator)


def _apply_border_dropout(crops: LabeledCrops, generator: RandomGenerator) -> LabeledCrops:
    black_crops = LabeledCrops(torch.zeros_like(crops.pixels), torch.zeros_like(crops.labels))
    return _replace_side(crops, black_crops, generator)


def _replace_side(
    crops: LabeledCrops, sources: LabeledCrops, generator: RandomGenerator
) -> LabeledCrops:
    """Replace up to half of each crop, along one random side, by its source."""
    positions = torch.linspace(-1, 1, crops.pixels.shape[2], device=crops.pixels.device)
    angle = generator.draw_per_crop(crops.pixels, 0, 4).floor() * (torch.pi / 2)
    distance = positions * angle.cos().round() + positions[:, None] * angle.sin().round()
    mask = distance > generator.draw_per_crop(crops.pixels, 0, 1)
    return LabeledCrops(
        sources.pixels.where(mask, crops.pixels), sources.labels.where(mask, crops.labels)
    )


def _recolor_panels(crops: LabeledCrops, generator: RandomGenerator) -> Tensor:
    saturation = generator.draw_per_crop(crops.pixels, 0, 1.3)
    recolored = _shift_colors(crops.pixels, saturation, 0, generator)
    recolored *= generator.draw_per_crop(recolored, 0.45, 1.15)
    return crops.pixels.lerp(recolored, apply_blur(is_panel(crops.labels).float()))


def _jitter_color(crops: LabeledCrops, generator: RandomGenerator) -> Tensor:
    saturation = generator.draw_per_crop(crops.pixels, 0.55, 1.6)
    levels = _shift_colors(crops.pixels, saturation, _HUE_STD, generator).div_(255).clamp_(1e-4, 1)
    gamma = generator.draw_per_crop(levels, -0.35, 0.35).exp()
    # Positive haze brightens shadows and lowers contrast. Negative haze darkens them.
    haze = generator.draw_per_crop(levels, -0.2, 0.2)
    return levels.log_().mul_(gamma).exp_().mul_(255 * (1 - haze)).add_(153 * haze)


def _shift_colors(
    pixels: Tensor, saturation: Tensor, hue_std: float, generator: RandomGenerator
) -> Tensor:
    """Apply random band gains and, for RGB, a random color matrix that preserves grays."""
    band_count = pixels.shape[1]
    gains = generator.draw_per_crop(pixels, 0.94, 1.06, band_count)
    if band_count != 3:
        return pixels * gains
    mixing = torch.eye(3, device=pixels.device) + generator.draw_normal(len(pixels), 3, 3) * hue_std
    chroma = (mixing - mixing.mean(dim=2, keepdim=True)) * saturation[..., 0]
    return mix_bands((chroma + 1 / 3) * gains[..., 0], pixels)


def _jitter_sharpness(crops: LabeledCrops, generator: RandomGenerator) -> Tensor:
    blur_amount = generator.draw_per_crop(crops.pixels, -0.6, 1.05)  # Negative values sharpen.
    pixels = crops.pixels.lerp(apply_blur(crops.pixels), blur_amount)
    return pixels.lerp(apply_blur(pixels), blur_amount)


def _add_noise(crops: LabeledCrops, generator: RandomGenerator) -> Tensor:
    noise = generator.draw_uniform(-1, 1, *crops.pixels.shape)
    amplitude = generator.draw_per_crop(crops.pixels, 2, 12)
    return crops.pixels.addcmul(noise, amplitude)


def _add_jpeg_artifacts(crops: LabeledCrops, generator: RandomGenerator) -> Tensor:
    return simulate_jpeg(crops.pixels, generator.draw_per_crop(crops.pixels, 0.15, 1.2))
