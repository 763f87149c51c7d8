"""The teacher: a frozen foundation encoder with a fitted head, fused with the ensemble.

It is hundreds of times slower than a scan, but transfers to new imagery much better.
"""

import math
from collections.abc import Sequence
from typing import Any, override

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from solarscale.core.constants import IGNORE_LABEL, RGB_BANDS
from solarscale.core.errors import InputError
from solarscale.core.progress import ProgressCallback, ProgressEvent
from solarscale.datasets.chips import is_panel
from solarscale.geo.window import Window
from solarscale.models.artifact import Model
from solarscale.models.device import resolve_dtype
from solarscale.models.networks.architectures import Standardize
from solarscale.models.networks.container import Networks
from solarscale.models.spec import ENSEMBLE_OUTPUT
from solarscale.training.chip_cache import ChipPool, load_chip_cache
from solarscale.training.config import StageConfig, TeacherConfig, TrainingConfig
from solarscale.training.sampler import CropSampler

_TILE_PX = 128
_TILE_MARGIN_PX = 16
_TOKEN_PX = 8
"""Pixels are enlarged so that each of the encoder's patches covers this many."""
_HEAD_OUTPUT_PX = 2
_HEAD_LEARNING_RATE = 2e-3
_ENCODER_WEIGHT = 0.65
"""Of the head's probability in the fusion. The ensemble, with sharper edges, has the rest."""


class _Encoder(nn.Module):
    """Maps (crop, band, y, x) floats from 0 to 255 to tokens of three depths, concatenated."""

    def __init__(self, config: TeacherConfig, bands: Sequence[str]) -> None:
        import timm

        super().__init__()
        try:
            network: Any = timm.create_model(
                config.encoder, pretrained=config.pretrained, dynamic_img_size=True
            )
        except (RuntimeError, TypeError, ValueError, OSError) as error:
            raise InputError(
                f"teacher.encoder: cannot load '{config.encoder}' (",
                str(error).partition("\n")[0][:200],
                "). Name a vision transformer of timm, and allow access to huggingface.co.",
            ) from None
        self.network = network
        statistics = network.pretrained_cfg
        mean, std = (tuple(255 * value for value in statistics[key]) for key in ("mean", "std"))
        self.standardize = Standardize(mean, std)
        self._band_indices = [bands.index(band) for band in RGB_BANDS]
        self._scale = network.patch_embed.patch_size[0] / _TOKEN_PX
        self._depths = [len(network.blocks) * third // 3 - 1 for third in (1, 2, 3)]
        self.channel_count = len(self._depths) * network.num_features

    @override
    def forward(self, pixels: Tensor) -> Tensor:
        rgb = self.standardize(pixels[:, self._band_indices])
        rgb = functional.interpolate(rgb, scale_factor=self._scale, mode="bicubic")
        tokens = self.network.forward_intermediates(
            rgb, indices=self._depths, norm=True, intermediates_only=True
        )
        return torch.cat(tokens, dim=1)


class Teacher:
    """Predicts panel probabilities. Create it with `fit_teacher`."""

    def __init__(
        self, encoder: nn.Module, head: nn.Module, model: Model, device: torch.device
    ) -> None:
        self._encoder = encoder
        self._head = head
        self._ensemble = Networks.from_model(model).ensemble.to(device)
        self._tile_px = model.spec.ensemble.input_px or _TILE_PX
        self._device = device

    def predict_images(self, images: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Return the (y, x) float32 panel probability of each (y, x, band) uint8 image."""
        tiles = []
        placements = []
        for image_index, image in enumerate(images):
            for core, tile, core_slices in _cut_tiles(image, self._tile_px):
                tiles.append(tile)
                placements.append((image_index, core, core_slices))
        batches = torch.from_numpy(np.stack(tiles)).split(_get_batch_size(self._device))
        predictions = torch.cat([self._predict_tiles(batch) for batch in batches]).cpu().numpy()
        results = [np.empty(image.shape[:2], np.float32) for image in images]
        for prediction, (image_index, core, slices) in zip(predictions, placements, strict=True):
            results[image_index][core.slices] = prediction[slices]
        return results

    @torch.inference_mode()
    def _predict_tiles(self, tiles: Tensor) -> Tensor:
        pixels = tiles.to(self._device).permute(0, 3, 1, 2).float()
        with _enable_autocast(self._device):
            logits = self._head(self._encoder(pixels)).float()
            ensemble_probability = 1 - self._ensemble(pixels)[ENSEMBLE_OUTPUT][:, 0].float()
        logits = functional.interpolate(logits, size=pixels.shape[2:], mode="bilinear")
        return ensemble_probability.lerp(logits[:, 0].sigmoid(), _ENCODER_WEIGHT)


def _cut_tiles(
    image: np.ndarray, tile_px: int
) -> list[tuple[Window, np.ndarray, tuple[slice, slice]]]:
    """Return each tile's core in the image, its pixels, and the core's slices in the tile."""
    extent = Window(0, 0, *image.shape[:2])
    margin_px = 0 if max(extent.shape) <= tile_px else _TILE_MARGIN_PX
    padded = np.pad(image, [(margin_px, tile_px), (margin_px, tile_px), (0, 0)], "reflect")
    tiles = []
    for core in extent.iter_tiles(tile_px - 2 * margin_px):
        tile = padded[core.top : core.top + tile_px, core.left : core.left + tile_px]
        slices = Window(0, 0, *core.shape).translate(margin_px, margin_px).slices
        tiles.append((core, tile, slices))
    return tiles


def fit_teacher(
    model: Model,
    pool: ChipPool,
    config: TrainingConfig,
    device: torch.device,
    progress: ProgressCallback,
) -> Teacher:
    """Fit a head on the frozen encoder's features of labeled crops.

    Args:
        model: Its ensemble is fused with the head.
        pool: Chips with outlines.
        config: Its `teacher`, `augmentation` and `seed` apply.
        device: Where to fit and to predict.
        progress: Called after each batch of crops.

    Returns:
        The teacher.

    Raises:
        InputError: The encoder cannot be loaded.
    """
    torch.manual_seed(config.seed)
    encoder = _Encoder(config.teacher, config.bands).eval().to(device)
    features, labels = _extract_features(encoder, pool, config, device, progress)
    head = _build_head(encoder.channel_count).to(device)
    _fit_head(head, features, labels, config.teacher)
    return Teacher(encoder, head.eval(), model, device)


@torch.no_grad()
def _extract_features(
    encoder: _Encoder,
    pool: ChipPool,
    config: TrainingConfig,
    device: torch.device,
    progress: ProgressCallback,
) -> tuple[Tensor, Tensor]:
    """Return (crop, channel, row, column) float16 features, and (crop, y, x) labels."""
    batch_size = _get_batch_size(device)
    batch_count = math.ceil(config.teacher.crops / batch_size)
    stage = StageConfig(
        batch=batch_size, crop_px=_TILE_PX, positive_share=0.5, hard_share=0, suspect_share=0
    )
    # The encoder would learn the artificial edges of these augmentations.
    augmentation = config.augmentation.model_copy(update={"paste": 0, "seam": 0, "collar": 0})
    sampler = CropSampler(stage, augmentation, device)
    cache = load_chip_cache(pool, device, config.seed, max_chips=config.teacher.crops)
    token_count = _TILE_PX // _TOKEN_PX
    shape = (batch_count, batch_size, encoder.channel_count, token_count, token_count)
    features = torch.empty(shape, dtype=torch.float16, device=device)
    labels = []
    for batch_index in range(batch_count):
        batch = sampler.sample_batch(cache, config.seed, batch_index)
        with _enable_autocast(device):
            features[batch_index] = encoder(batch.pixels)
        labels.append(batch.labels)
        progress(ProgressEvent("Fitting the teacher", batch_index + 1, batch_count))
    return features.flatten(0, 1), torch.cat(labels)


def _build_head(channel_count: int, width: int = 128) -> nn.Module:
    upscale_factor = _TOKEN_PX // _HEAD_OUTPUT_PX
    return nn.Sequential(
        nn.Dropout2d(0.1),
        nn.Conv2d(channel_count, width, 1),
        nn.GELU(),
        nn.Conv2d(width, width, 3, padding=1),
        nn.GELU(),
        nn.Conv2d(width, upscale_factor**2, 1),
        nn.PixelShuffle(upscale_factor),
    )


def _fit_head(head: nn.Module, features: Tensor, labels: Tensor, config: TeacherConfig) -> None:
    """Minimize cross-entropy plus soft Dice."""
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, _HEAD_LEARNING_RATE, total_steps=config.steps
    )
    for _ in range(config.steps):
        indices = torch.randint(len(features), (config.batch,), device=features.device)
        batch_labels = labels[indices, None]
        target = functional.avg_pool2d(is_panel(batch_labels).float(), _HEAD_OUTPUT_PX)
        weights = functional.avg_pool2d((batch_labels != IGNORE_LABEL).float(), _HEAD_OUTPUT_PX)
        logits = head(features[indices].float())
        probability = logits.sigmoid() * weights
        dice = (2 * (probability * target).sum() + 1) / (probability.sum() + target.sum() + 1)
        loss = functional.binary_cross_entropy_with_logits(logits, target, weights) + (1 - dice) / 2
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()


def _get_batch_size(device: torch.device) -> int:
    return 8 if device.type == "cpu" else 256


def _enable_autocast(device: torch.device) -> torch.autocast:
    dtype = resolve_dtype(device)
    return torch.autocast(device.type, dtype, enabled=dtype != torch.float32)
