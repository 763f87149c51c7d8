"""Labeling chips with a model's detections."""

import numpy as np
import pytest

from solarscale.core.constants import IGNORE_LABEL
from solarscale.core.progress import ignore_progress
from solarscale.datasets.weak_labels import WeakChip
from solarscale.models.runner import load_runner
from solarscale.models.spec import Postprocess
from solarscale.training.model_labels import label_with_model
from solarscale.training.pseudo_labels import attach_labels
from tests.helpers.chips import paint_chip
from tests.helpers.models import build_stub_model


@pytest.mark.parametrize(
    ("min_confidence", "label_panels", "expected"),
    [(0.5, True, 1), (0.5, False, IGNORE_LABEL), (1.05, True, IGNORE_LABEL), (1.5, True, 0)],
)
def test_label_with_model_labels_panel_by_confidence(min_confidence, label_panels, expected):
    chip = paint_chip((96, 96), [(32, 32, 60, 60)])
    chip.sample.labels[:] = 0
    postprocess = Postprocess().model_copy(update={"min_confidence": min_confidence})
    runner = load_runner(build_stub_model().replace_spec(postprocess=postprocess))
    weak_chip = WeakChip(chip)
    (encoded,) = label_with_model([weak_chip], runner, ignore_progress, label_panels=label_panels)
    labels = attach_labels(weak_chip, encoded).load().labels
    assert np.unique(labels[34:58, 34:58]).tolist() == [expected]
    assert not labels[:28].any()
