"""Tests of predicting several outputs of one model."""

import numpy as np

from solarscale.evaluation.predictor import Predictor
from solarscale.models.cascade import Cascade
from solarscale.models.runner import load_runner
from tests.helpers.models import build_stub_model
from tests.helpers.synthetic import paint_panels


def test_predict_outputs_matches_separate_cascades():
    model = build_stub_model(members=("a", "b"))
    pixels = paint_panels((100, 150), [(20, 30, 32, 50)])
    predictions = dict(Predictor(model, device="cpu").predict_outputs(pixels))
    assert set(predictions) == {"ensemble", "a", "b"}
    runner = load_runner(model, "cpu")
    for output, prediction in predictions.items():
        expected = Cascade(runner, outputs=(output,)).predict_image(pixels)
        assert np.array_equal(prediction.probability[output], expected.probability[output])
