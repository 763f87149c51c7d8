"""One mixed-precision optimization step, with its optimizer and learning rate schedule."""

import math
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from solarscale.models.networks.architectures import Standardize
from solarscale.training.config import StageConfig
from solarscale.training.losses import LossOutput
from solarscale.training.muon import Muon

_WARMUP_FRACTION = 0.05
_INITIAL_WARMUP_FACTOR = 0.04
_MAX_GRADIENT_NORM = 5.0
_MIN_MUON_OUTPUT_CHANNELS = 8


class TrainStep:
    """Evaluates and optimizes a loss module, which may be wrapped for data parallelism.

    Attributes:
        optimizer: The optimizer, whose state belongs in a checkpoint.
    """

    def __init__(
        self, loss_module: nn.Module, stage: StageConfig, device: torch.device, dtype: torch.dtype
    ) -> None:
        self._loss_module = loss_module
        self._stage = stage
        self._device = device
        self._dtype = dtype
        self.optimizer = _create_optimizer(loss_module, stage)
        self._scaler = torch.amp.GradScaler(device.type, enabled=dtype == torch.float16)

    def compute_loss(self, pixels: Tensor, labels: Tensor) -> LossOutput:
        """Run the forward pass on (crop, band, y, x) pixels and (crop, y, x) labels."""
        with torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32):
            return self._loss_module(pixels, labels)

    def update_weights(self, pixels: Tensor, labels: Tensor, stage_fraction: float) -> LossOutput:
        """Take one optimization step.

        Args:
            pixels: (crop, band, y, x) floats from 0 to 255.
            labels: (crop, y, x) uint8.
            stage_fraction: The completed fraction of the stage, which sets the learning rate.

        Returns:
            The result of the forward pass before the update.
        """
        schedule_factor = _compute_schedule_factor(self._stage, stage_fraction)
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * schedule_factor
        output = self.compute_loss(pixels, labels)
        self.optimizer.zero_grad()
        self._scaler.scale(output.loss).backward()
        self._scaler.unscale_(self.optimizer)
        nn.utils.clip_grad_norm_(self._loss_module.parameters(), _MAX_GRADIENT_NORM)
        self._scaler.step(self.optimizer)
        self._scaler.update()
        return output


def _create_optimizer(module: nn.Module, stage: StageConfig) -> torch.optim.Optimizer:
    groups = _group_parameters(module, stage)
    match stage.optimiser:
        case "muon":
            input_layer = next(
                layer for layer in module.modules() if isinstance(layer, Standardize)
            )
            return Muon(groups, band_count=input_layer.gain.numel())
        case "sgd":
            return torch.optim.SGD(groups, momentum=0.9)
        case "adam":
            return torch.optim.Adam(groups, fused=True)
        case "adamw":
            return torch.optim.AdamW(groups, fused=True)


def _group_parameters(module: nn.Module, stage: StageConfig) -> list[dict[str, Any]]:
    """Return the optimizer's parameter groups. Checkpoints store their order and keys."""
    assert stage.learning_rate
    groups: dict[tuple[float, float, bool], list[nn.Parameter]] = defaultdict(list)
    for name, parameter in module.named_parameters():
        is_in_encoder = ".encoder." in name
        peak_rate = stage.learning_rate * (stage.encoder_rate_scale if is_in_encoder else 1)
        weight_decay = stage.weight_decay if parameter.ndim > 1 else 0
        # Muon is expensive for the wide encoder, and unsuitable for layers with few outputs.
        is_wide_kernel = parameter.ndim == 4 and len(parameter) >= _MIN_MUON_OUTPUT_CHANNELS
        uses_muon = is_wide_kernel and not is_in_encoder
        groups[peak_rate, weight_decay, uses_muon].append(parameter)
    return [
        {"params": parameters, "peak": peak_rate, "weight_decay": weight_decay, "muon": uses_muon}
        for (peak_rate, weight_decay, uses_muon), parameters in groups.items()
    ]


def _compute_schedule_factor(stage: StageConfig, stage_fraction: float) -> float:
    match stage.schedule:
        case "cosine":
            warmup_factor = min(1, _INITIAL_WARMUP_FACTOR + stage_fraction / _WARMUP_FRACTION)
            return warmup_factor * (1 + math.cos(math.pi * stage_fraction)) / 2
        case "steps":
            return stage.decay ** sum(stage_fraction >= milestone for milestone in stage.decay_at)
        case "constant":
            return 1
