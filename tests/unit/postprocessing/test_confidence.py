"""The confidence of an object, with and without a confidence model."""

import math

import numpy as np
import pytest

from solarscale.models.spec import ConfidenceModel, Postprocess
from solarscale.postprocessing.components import find_components
from solarscale.postprocessing.confidence import apply_confidence_model, compute_confidence
from solarscale.postprocessing.joining import assemble_installations

MODEL = ConfidenceModel(intercept=-3, logit_weight=2, log_area_weight=0.5)


@pytest.fixture
def components():
    """Objects of 4 and 100 pixels, each with a mean probability of 0.8."""
    classes = np.zeros((32, 32), np.uint8)
    classes[:2, :2] = 1
    classes[20:30, 20:30] = 1
    return find_components(classes, classes * 200)


@pytest.mark.parametrize("model", [None, ConfidenceModel()])
def test_default_confidence_is_mean_probability(components, model):
    assert compute_confidence(components, model, gsd=1) == pytest.approx([0.8, 0.8])


def test_compute_confidence_uses_ground_area(components):
    odds = [math.exp(-3) * 4**2 * math.sqrt(area_m2) for area_m2 in (16, 400)]
    expected = [value / (1 + value) for value in odds]
    assert compute_confidence(components, MODEL, gsd=2) == pytest.approx(expected)


def test_confidence_model_clamps_probability_and_area():
    confidence = apply_confidence_model(MODEL, np.array([0, 1, 1]), np.array([0, 1e3, 1e7]))
    assert 0 < confidence[0] < confidence[1] == confidence[2] < 1


def test_min_confidence_applies_to_calibrated_confidence(components):
    settings = Postprocess(min_confidence=0.85, confidence_model=MODEL)
    installations = assemble_installations(components, settings, gsd=1).installations
    assert installations["pixels"].tolist() == [100]
