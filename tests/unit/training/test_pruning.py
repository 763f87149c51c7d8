"""Pruning the inner channels of smp members, and fine-tuning a pruned model."""

import numpy as np
import pytest
import torch

from solarscale.core.config import merge_config
from solarscale.core.errors import InputError
from solarscale.models.artifact import Model, load_model
from solarscale.models.networks.blocks import iter_blocks
from solarscale.models.networks.container import Networks
from solarscale.models.spec import ModelSpec
from solarscale.training.config import TrainingConfig
from solarscale.training.job import prepare_job
from solarscale.training.pruning import check_pruning, prune_model
from solarscale.training.train import train
from tests.helpers.models import build_stub_model, build_tiny_config, write_labeled_image

BATCHES = np.random.default_rng(0).integers(0, 256, (2, 4, 64, 64, 3), dtype=np.uint8)


def build_unet_spec(encoder="tu-resnet18"):
    return {"kind": "smp", "encoder": encoder, "depth": 3, "decoder_channels": [48, 16, 8]}


@torch.no_grad()
def build_redundant_model(encoder="tu-resnet18"):
    """Each odd inner channel is twice the even one before it."""
    ensemble = {"members": {"unet": build_unet_spec(encoder)}}
    spec = ModelSpec(gsd=0.3, mean=(128,) * 3, std=(64,) * 3, ensemble=ensemble)
    torch.manual_seed(0)
    networks = Networks(spec)
    for layer in networks.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.weight.fill_(0.7)
    for block in iter_blocks(networks):
        kernel = networks.get_parameter(f"{block.producer}.weight")
        kernel[1::2] = 2 * kernel[::2]
    return Model(spec, networks.serialize_weights())


@torch.no_grad()
def predict_probability(model):
    pixels = np.random.default_rng(1).integers(0, 256, (2, 3, 48, 48))
    return Networks.from_model(model).ensemble(torch.tensor(pixels).float())["ensemble"][:, 1]


@pytest.mark.parametrize("encoder", ["tu-resnet18", "resnet18"])
def test_pruning_redundant_channels_keeps_output(encoder):
    model = build_redundant_model(encoder)
    pruned_model = prune_model(model, 0.5, BATCHES)
    expected = predict_probability(model)
    assert len(pruned_model.weights) < 0.7 * len(model.weights)
    assert (predict_probability(pruned_model) - expected).abs().max() < 0.05 * expected.std()


def test_pruning_never_widens_a_member():
    pruned_model = prune_model(build_redundant_model(), 0.5, BATCHES)
    assert prune_model(pruned_model, 0.75, BATCHES).id == pruned_model.id


def test_pruning_rejects_model_without_blocks():
    with pytest.raises(InputError, match="prune_to needs an smp member"):
        check_pruning(build_stub_model(), TrainingConfig(prune_to=0.5))


@pytest.mark.parametrize(
    ("stage", "cause"), [({"epochs": 0}, "epochs is 0"), ({"only": "cnn"}, "only is 'cnn'")]
)
def test_pruning_rejects_untrained_member_unless_already_pruned(stage, cause):
    model = build_redundant_model()
    config = TrainingConfig(prune_to=0.5, ensemble_training=stage)
    with pytest.raises(InputError, match=f"'unet' pruned but not retrained.*{cause}"):
        check_pruning(model, config)
    check_pruning(prune_model(model, 0.5, BATCHES), config)


def test_config_rejects_averaging_with_pruned_weights():
    with pytest.raises(ValueError, match="initial_share cannot average"):
        TrainingConfig(prune_to=0.5, ensemble_training={"initial_share": 0.5})


def test_train_stores_pruned_model_whose_weights_fine_tuning_keeps(tmp_path):
    image_path, labels_path = write_labeled_image(tmp_path)
    data = [{"images": str(image_path), "labels": str(labels_path)}]
    values = merge_config(build_tiny_config(epochs=1, steps=2), {"data": data, "int8": False})
    values["ensemble"] = {"members": {"unet": build_unet_spec()}}
    train(out=tmp_path / "model", config=values | {"prune_to": 0.5, "calibrate": False}, ray="off")
    model = load_model(tmp_path / "model")
    assert model.spec.ensemble.members["unet"].inner_width_fraction == 0.5
    assert model.spec.format_version == 2

    child = prepare_job(TrainingConfig.model_validate(values), model).initial_model
    assert child.spec.ensemble == model.spec.ensemble
    assert child.weights == model.weights
