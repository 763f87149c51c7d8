"""Synthetic hard negatives. Without them, a network classifies any regular stripes as panels."""

import math
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from solarscale.training.augmentation.filters import apply_blur
from solarscale.training.random_generator import RandomGenerator

_CROSSWALK_PROBABILITY = 0.25


class _StripeLayout(NamedTuple):
    """The geometry of the stripes, as tensors that broadcast to (crop, 1, y, x).

    Attributes:
        across_px: The coordinate perpendicular to the stripes.
        is_crosswalk: Whether the crop shows a crosswalk rather than a field.
        surface_mask: The pixels of the road or the field.
        stripe_mask: The part of the surface that has stripes.
    """

    across_px: Tensor
    is_crosswalk: Tensor
    surface_mask: Tensor
    stripe_mask: Tensor


def draw_stripes(pixels: Tensor, generator: RandomGenerator) -> Tensor:
    """Draw rows of vines or netted trees, or a road with a crosswalk, on part of each crop.

    Args:
        pixels: Square (crop, 3, y, x) RGB floats from 0 to 255.
        generator: The source of randomness.

    Returns:
        New pixels of the same shape, not clamped.
    """
    draw = partial(generator.draw_per_crop, pixels)
    crop_count, _, side, _ = pixels.shape

    def draw_noise(grain_px: int) -> Tensor:
        noise = generator.draw_normal(crop_count, 1, side // grain_px, side // grain_px)
        return 1.5 * functional.interpolate(noise, side, mode="bilinear")

    layout = _draw_layout(pixels, generator)
    is_crosswalk = layout.is_crosswalk
    period_px = draw(2.8, 5).where(is_crosswalk, draw(math.log(4), math.log(15)).exp())
    roughness = draw(0.15, 1).where(~is_crosswalk, 0.2)
    leaf_color = draw(55, 135) * torch.cat([draw(0.72, 0.95), draw(1, 1), draw(0.65, 1.02)], dim=1)
    stripe_color = draw(205, 250).where(is_crosswalk, leaf_color)
    gap_color = draw(90, 165).where(is_crosswalk, leaf_color * draw(0.5, 1.5) * draw(0.9, 1.1, 3))

    wave = (layout.across_px * (2 * math.pi / period_px)).sin()
    wave = wave + draw(-0.5, 0.5) + 0.4 * roughness * draw_noise(2)
    stripe_opacity = (0.5 + wave * draw(0.5, 1.5)).clamp(0, 1) * layout.stripe_mask
    illumination = 1 + roughness * (0.07 * draw_noise(2) + 0.05 * draw_noise(8))
    texture = gap_color.lerp(stripe_color, stripe_opacity) * illumination
    return pixels.lerp(texture, apply_blur(layout.surface_mask.float()))


def _draw_layout(pixels: Tensor, generator: RandomGenerator) -> _StripeLayout:
    draw = partial(generator.draw_per_crop, pixels)
    side = pixels.shape[2]
    positions = torch.arange(side, device=pixels.device)
    angle = draw(0, 2 * math.pi)
    x = positions - draw(0.25, 0.75) * side
    y = positions[:, None] - draw(0.25, 0.75) * side
    across_px = x * angle.cos() + y * angle.sin()
    along_px = y * angle.cos() - x * angle.sin()

    is_crosswalk = draw(0, 1) < _CROSSWALK_PROBABILITY
    road_half_width = draw(9, 22)
    aligned_angle = draw(0, 3).floor() * (math.pi / 2)
    is_edge_aligned = draw(0, 1) < 0.7
    edge_angle = aligned_angle.where(is_edge_aligned, draw(0, 2 * math.pi))
    field_mask = across_px * edge_angle.cos() + along_px * edge_angle.sin() < draw(0, 1.2) * side
    road_mask = across_px.abs() < road_half_width
    crosswalk_mask = (along_px.abs() < draw(4, 8)) & (across_px.abs() < road_half_width - 1)
    return _StripeLayout(
        across_px=across_px,
        is_crosswalk=is_crosswalk,
        surface_mask=road_mask.where(is_crosswalk, field_mask),
        stripe_mask=crosswalk_mask.where(is_crosswalk, field_mask),
    )
