"""The settings that fine-tuning inherits from a parent model."""

from dataclasses import fields

import pytest

from solarscale.core.config_files import read_yaml
from solarscale.training.options import TrainOptions, build_training_config
from tests.helpers.models import build_stub_model


def build_child_config(**options):
    """The parent was trained with GPU-sized batches."""
    training = {"recipe": read_yaml("starter-gpu")}
    parent = build_stub_model(min_gsd=0.15, refinement={"views": 3}, training=training)
    defaults = dict.fromkeys((field.name for field in fields(TrainOptions)), None)
    defaults |= dict.fromkeys(("negatives", "positives", "unlabelled"), ())
    return build_training_config(TrainOptions(**defaults | options), parent)


def test_fine_tuning_inherits_loss_weights_but_not_cost():
    config = build_child_config()
    stage = config.ensemble_training
    assert (stage.positive_weight, config.screen_training.positive_weight) == (1, 0.5)
    assert (stage.batch, config.screen_training.batch) == (16, 32)
    assert stage.epochs * stage.steps_per_epoch <= 500
    assert stage.learning_rate == 2e-4


def test_options_override_fine_tuning_defaults():
    config = build_child_config(epochs=9, config={"ensemble_training": {"steps_per_epoch": 7}})
    assert (config.ensemble_training.epochs, config.ensemble_training.steps_per_epoch) == (9, 7)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, 0.15),
        ({"model_gsd": 0.3}, 0.15),
        ({"model_gsd": 0.6}, None),
        ({"config": {"gsd": 0.2}}, None),
        ({"config": {"gsd": 0.6, "min_gsd": 0.4}}, 0.4),
    ],
)
def test_min_gsd_is_inherited_only_with_gsd(options, expected):
    assert build_child_config(**options).min_gsd == expected


def test_fine_tuning_inherits_refinement():
    assert build_child_config().refinement.views == 3
