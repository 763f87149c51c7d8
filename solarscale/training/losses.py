"""The losses of the ensemble and the screen, each as a module that contains its network."""

from typing import NamedTuple, override

import torch
from torch import Tensor, nn
from torch.nn import functional

from solarscale.core.constants import IGNORE_LABEL
from solarscale.models.networks.architectures import Screen
from solarscale.models.networks.ensemble import Ensemble
from solarscale.models.spec import CELL_PX, ENSEMBLE_OUTPUT
from solarscale.training.augmentation.transforms import simulate_second_acquisition
from solarscale.training.config import EnsembleStageConfig, ScreenStageConfig
from solarscale.training.random_generator import RandomGenerator

_MIN_POSITIVE_CELL_PIXELS = 12
"""A cell with fewer panel pixels, but at least one, is excluded from the screen's loss."""
_CROP_DICE_SMOOTHING_PX = 16
"""In the per-crop Dice loss, an error of this many pixels costs half as much as a large one."""
_CONSISTENCY_STRIDE = 4
"""Every fourth crop gets a perturbed copy."""
_MAX_CONSISTENCY_SHIFT_PX = 8


class LossOutput(NamedTuple):
    """The result of a loss module for (crop, band, y, x) pixels and (crop, y, x) labels.

    Attributes:
        loss: The scalar to minimize.
        statistics: Per output, a (5,) tensor: its loss, then the counts of correct and of valid
            elements, and of the panel intersection and union.
        false_positive_scores: (crop, row, column): the panel probability in background cells,
            and 0 in other cells.
    """

    loss: Tensor
    statistics: dict[str, Tensor]
    false_positive_scores: Tensor


class EnsembleLoss(nn.Module):
    """The segmentation loss of the fused output and of each member."""

    def __init__(self, network: Ensemble, stage: EnsembleStageConfig) -> None:
        super().__init__()
        self.network = network
        self.stage = stage

    @override
    def forward(self, pixels: Tensor, labels: Tensor) -> LossOutput:
        is_valid = labels != IGNORE_LABEL
        target = (labels * is_valid).long()
        is_joint = self.stage.mode == "joint"
        if self.training and self.stage.consistency_weight:
            outputs, inconsistency = self._predict_with_copies(pixels)
        else:
            outputs = self._predict_outputs(pixels)
            inconsistency = pixels.new_zeros(())
        fused = outputs[ENSEMBLE_OUTPUT]

        classes = torch.arange(fused.shape[1], device=labels.device).view(1, -1, 1, 1)
        one_hot = ((target[:, None] == classes) & is_valid[:, None]).float()
        weights = is_valid * (1 + (self.stage.positive_weight - 1) * (target > 0))
        losses = {
            name: self._compute_output_loss(probabilities, one_hot, weights, is_valid)
            for name, probabilities in outputs.items()
        }
        member_losses = torch.stack([losses[name] for name in self.network.members])
        if is_joint:
            loss = losses[ENSEMBLE_OUTPUT] + self.stage.member_weight * member_losses.mean()
        else:
            loss = losses[ENSEMBLE_OUTPUT] + member_losses.sum()
        loss = loss + self.stage.consistency_weight * inconsistency

        with torch.no_grad():
            statistics = {
                name: _compute_statistics(losses[name], output.max(dim=1).indices, target, is_valid)
                for name, output in outputs.items()
            }
            is_background = functional.max_pool2d((labels > 0).float(), CELL_PX) == 0
            panel_probability = functional.avg_pool2d(1 - fused[:, 0], 2)
            cell_scores = functional.max_pool2d(panel_probability, CELL_PX // 2)
            return LossOutput(loss, statistics, cell_scores * is_background)

    def _predict_outputs(self, pixels: Tensor) -> dict[str, Tensor]:
        outputs = self.network.predict_members(pixels)
        is_joint = self.stage.mode == "joint"
        members = [output if is_joint else output.detach() for output in outputs.values()]
        return {**outputs, ENSEMBLE_OUTPUT: self.network.fuse_probabilities(members)}

    def _predict_with_copies(self, pixels: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        """Also return the squared difference to perturbed copies, relative to the panel area."""
        generator = RandomGenerator(pixels.device, int(torch.randint(2**31, ())))
        margin = _MAX_CONSISTENCY_SHIFT_PX
        rows, columns = generator.host.integers(-margin, margin + 1, size=2).tolist()
        with torch.autocast(pixels.device.type, enabled=False):
            originals = pixels[::_CONSISTENCY_STRIDE]
            copies = simulate_second_acquisition(originals, (rows, columns), generator)
        combined = torch.cat([pixels, copies]).contiguous(memory_format=torch.channels_last)
        outputs = self._predict_outputs(combined)

        count = len(pixels)
        probability = 1 - outputs[ENSEMBLE_OUTPUT][:, 0]
        interior = (slice(None), slice(margin, -margin), slice(margin, -margin))
        first = probability[:count:_CONSISTENCY_STRIDE][interior]
        second = probability[count:].roll((-rows, -columns), dims=(1, 2))[interior]
        panel_area = (first + second).detach().sum((1, 2)) + _CROP_DICE_SMOOTHING_PX
        inconsistency = ((first - second).square().sum((1, 2)) / panel_area).mean()
        return {name: output[:count] for name, output in outputs.items()}, inconsistency

    def _compute_output_loss(
        self, probabilities: Tensor, one_hot: Tensor, weights: Tensor, is_valid: Tensor
    ) -> Tensor:
        """Weighted negative log-likelihood, plus soft Dice and soft IoU over the panel classes."""
        stage = self.stage
        target_probabilities = probabilities * one_hot
        log_likelihood = (target_probabilities.sum(dim=1) + 1e-12).log()
        loss = -(log_likelihood * weights).sum() / weights.sum().clamp_min(1)

        crop_intersection = target_probabilities[:, 1:].sum((2, 3))
        crop_total = (probabilities[:, 1:] * is_valid[:, None] + one_hot[:, 1:]).sum((2, 3))
        smoothing = _CROP_DICE_SMOOTHING_PX
        crop_dice = (2 * crop_intersection + smoothing) / (crop_total + smoothing)
        intersection = crop_intersection.sum(dim=0)
        total = crop_total.sum(dim=0)
        dice = (2 * intersection + 1) / (total + 1)
        iou = (intersection + 1) / (total - intersection + 1)
        loss = loss + stage.crop_dice_weight * (1 - crop_dice.mean())
        return loss + stage.dice_weight * (1 - dice.mean()) + stage.iou_weight * (1 - iou.mean())


class ScreenLoss(nn.Module):
    """The weighted binary cross-entropy of the screen's cells."""

    def __init__(self, network: Screen, stage: ScreenStageConfig) -> None:
        super().__init__()
        self.network = network
        self.stage = stage

    @override
    def forward(self, pixels: Tensor, labels: Tensor) -> LossOutput:
        logits = self.network(pixels)
        is_ignored = labels == IGNORE_LABEL
        panel_counts = _count_per_cell((labels > 0) & ~is_ignored)
        is_positive = panel_counts >= _MIN_POSITIVE_CELL_PIXELS
        is_background = (panel_counts == 0) & (_count_per_cell(is_ignored) == 0)
        # Flagging a cell next to a panel costs little, since the panel's crop covers it anyway.
        is_near_panel = _compute_neighborhood_max(is_positive.float()) > 0
        background_weights = is_background * (1 - 0.5 * is_near_panel)
        weights = is_positive * self.stage.positive_weight + background_weights
        loss = functional.binary_cross_entropy_with_logits(logits, is_positive.float(), weights)

        # One flagged cell suffices to find a panel, so its best cell has an additional loss.
        is_panel_center = is_positive & (panel_counts == _compute_neighborhood_max(panel_counts))
        best_logits = _compute_neighborhood_max(logits.masked_fill(~is_positive, -30))
        best_cell_loss = (functional.softplus(-best_logits) * is_panel_center).mean()
        loss = loss + self.stage.best_cell_weight * best_cell_loss

        statistics = _compute_statistics(loss, logits > 0, is_positive, is_positive | is_background)
        false_positive_scores = logits.detach().sigmoid() * (is_background & ~is_near_panel)
        return LossOutput(loss, {"screen": statistics}, false_positive_scores)


def _count_per_cell(mask: Tensor) -> Tensor:
    return functional.avg_pool2d(mask.float(), CELL_PX, divisor_override=1)


def _compute_neighborhood_max(cell_values: Tensor) -> Tensor:
    return functional.max_pool2d(cell_values, kernel_size=3, stride=1, padding=1)


def _compute_statistics(
    loss: Tensor, prediction: Tensor, target: Tensor, is_valid: Tensor
) -> Tensor:
    is_correct = (prediction == target) & is_valid
    is_target_panel = target > 0
    intersection = is_correct & is_target_panel
    union = ((prediction > 0) | is_target_panel) & is_valid
    counts = [mask.count_nonzero().float() for mask in (is_correct, is_valid, intersection, union)]
    return torch.stack([loss.detach(), *counts])
