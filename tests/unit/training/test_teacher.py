"""The teacher, with a tiny untrained encoder."""

import numpy as np
import pytest
import torch

from solarscale.core.errors import InputError
from solarscale.core.progress import ignore_progress
from solarscale.training.augmentation.transforms import NO_AUGMENTATION
from solarscale.training.chip_cache import ChipPool
from solarscale.training.config import TrainingConfig
from solarscale.training.teacher import fit_teacher
from tests.helpers.chips import paint_chip
from tests.helpers.models import TINY_TEACHER, build_stub_model, generate_panel_boxes


def fit_tiny_teacher(**teacher_fields):
    config = TrainingConfig(teacher=TINY_TEACHER | teacher_fields, augmentation=NO_AUGMENTATION)
    pool = ChipPool([paint_chip((256, 256), generate_panel_boxes(256))], [1])
    return fit_teacher(build_stub_model(), pool, config, torch.device("cpu"), ignore_progress)


def test_teacher_finds_panels_in_images_of_any_size():
    chips = [
        paint_chip((40, 50), [(8, 16, 30, 40)]),
        paint_chip((150, 260), [(85, 85, 110, 110), (120, 230, 150, 260)]),
    ]
    probabilities = fit_tiny_teacher().predict_images([chip.sample.pixels for chip in chips])
    for chip, probability in zip(chips, probabilities, strict=True):
        is_predicted = probability >= 0.5
        is_panel = chip.sample.labels > 0
        assert np.sum(is_predicted & is_panel) / np.sum(is_predicted | is_panel) > 0.8


@pytest.mark.parametrize("encoder", ["unknown_model", "test_resnet"])
def test_fit_teacher_rejects_encoder_that_is_no_vision_transformer(encoder):
    with pytest.raises(InputError, match=f"teacher.encoder: cannot load '{encoder}'"):
        fit_tiny_teacher(encoder=encoder)
