"""Training jobs, and the packaged training configs."""

from types import SimpleNamespace

import pytest
import torch

from solarscale.core.config import merge_config
from solarscale.core.config_files import read_yaml
from solarscale.core.errors import InputError
from solarscale.models.networks.container import Networks
from solarscale.training.chip_cache import ChipPool
from solarscale.training.config import TrainingConfig
from solarscale.training.job import TrainingJob, prepare_job
from tests.helpers.models import build_tiny_config, write_labeled_image


def test_job_fingerprint_is_stable():
    """It names the checkpoint directory, so a change prevents earlier runs from resuming."""
    config = TrainingConfig(data=[{"images": "/data/images", "labels": "/data/masks", "gsd": 0.3}])
    chips = [SimpleNamespace(identity="first"), SimpleNamespace(identity="second")]
    model = SimpleNamespace(id="b51f8984f262f5a5")
    job = TrainingJob(config, model, ChipPool(chips, [1, 1]), ChipPool([], []))
    assert job.fingerprint == "1b6c2a98402030e9"


@pytest.mark.parametrize("name", ["paper-a", "paper-b", "paper-b-drone"])
def test_prepare_job_builds_networks_of_paper_configs(tmp_path, name):
    image_path, labels_path = write_labeled_image(tmp_path)
    data = [{"images": str(image_path), "labels": str(labels_path)}]
    values = read_yaml(name) | {"data": data, "init": "random", "gsd": 0.3}
    job = prepare_job(TrainingConfig.model_validate(values))
    ensemble = Networks.from_model(job.initial_model).ensemble
    with torch.no_grad():
        outputs = ensemble(torch.rand(1, 3, 128, 128) * 255)
    fused = outputs.pop("ensemble")
    assert fused.shape == (1, 2, 128, 128)
    assert torch.allclose(fused, torch.stack(list(outputs.values())).mean(0))
    assert sum(parameter.numel() for parameter in ensemble.members["unet"].parameters()) > 30e6


@pytest.mark.parametrize("parent_lacks", ["everything", "member", "classes"])
def test_initial_share_is_rejected_with_untrained_weights(tmp_path, parent_lacks):
    image_path, labels_path = write_labeled_image(tmp_path)
    dataset = {"images": str(image_path), "labels": str(labels_path)}
    values = build_tiny_config() | {"data": [dataset]}
    model = prepare_job(TrainingConfig.model_validate(values)).initial_model
    parents = {
        "everything": None,
        "member": model,
        "classes": model.replace_spec(classes=("background", "panel", "heater")),
    }
    if parent_lacks == "member":
        values = merge_config(values, {"ensemble": {"members": {"unet": {"widths": [8, 8]}}}})
    values = merge_config(values, {"ensemble_training": {"initial_share": 0.5}})
    with pytest.raises(InputError, match="initial_share would average the result with untrained"):
        prepare_job(TrainingConfig.model_validate(values), parents[parent_lacks])
