"""The loss modules."""

import pytest
import torch

from solarscale.models.networks.container import Networks
from solarscale.training.config import EnsembleStageConfig
from solarscale.training.losses import EnsembleLoss
from tests.helpers.models import build_stub_model
from tests.helpers.synthetic import paint_panels


@pytest.mark.parametrize(("mode", "is_coupled"), [("joint", True), ("separate", False)])
def test_ensemble_loss_couples_members_only_in_joint_mode(mode, is_coupled):
    ensemble = Networks.from_model(build_stub_model(members=("a", "b"))).ensemble
    pixels = torch.rand(1, 3, 32, 32, generator=torch.Generator().manual_seed(0)) * 255
    labels = (pixels[:, 1] > 128).to(torch.uint8)
    ensemble_loss = EnsembleLoss(ensemble, EnsembleStageConfig(mode=mode))

    def compute_gradient():
        loss = ensemble_loss(pixels, labels).loss
        return torch.autograd.grad(loss, ensemble.members["a"].head.bias)[0]

    original_gradient = compute_gradient()
    ensemble.members["b"].head.bias.data[1] += 6
    assert torch.equal(compute_gradient(), original_gradient) != is_coupled


def compute_consistency_penalty(ensemble, *, is_training):
    pixels = torch.tensor(paint_panels((48, 48), [(16, 16, 32, 32)])).permute(2, 0, 1).float()
    pixels = pixels.repeat(4, 1, 1, 1)
    labels = (pixels[:, 2] > 200).to(torch.uint8)
    losses = []
    for weight in (0, 1):
        torch.manual_seed(0)
        stage = EnsembleStageConfig(consistency_weight=weight)
        output = EnsembleLoss(ensemble, stage).train(is_training)(pixels, labels)
        assert len(output.false_positive_scores) == 4
        losses.append(output.loss.item())
    return losses[1] - losses[0]


def test_consistency_loss_penalizes_dependence_on_position():
    ensemble = Networks.from_model(build_stub_model()).ensemble
    assert compute_consistency_penalty(ensemble, is_training=True) < 0.02

    def add_stripes(module, inputs, logits):
        stripes = torch.zeros_like(logits)
        stripes[:, 1, ::9, :] = 20
        stripes[:, 1, :, ::9] = 20
        return logits + stripes

    ensemble.members["unet"].register_forward_hook(add_stripes)
    assert compute_consistency_penalty(ensemble, is_training=True) > 0.1
    assert compute_consistency_penalty(ensemble, is_training=False) == 0
