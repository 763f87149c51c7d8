"""Fitting the confidence model."""

import numpy as np
import pytest

from solarscale.models.spec import ConfidenceModel
from solarscale.postprocessing.confidence import apply_confidence_model
from solarscale.training.confidence_calibration import fit_confidence_model

TRUE_MODEL = ConfidenceModel(intercept=-3, logit_weight=1.5, log_area_weight=0.4)


def generate_detections(count):
    rng = np.random.default_rng(0)
    mean_probability = rng.uniform(0.5, 0.99, count)
    area_m2 = np.exp(rng.uniform(0, 6, count))
    is_real = rng.random(count) < apply_confidence_model(TRUE_MODEL, mean_probability, area_m2)
    return mean_probability, area_m2, is_real, np.ones(count)


def test_fit_recovers_coefficients():
    model = fit_confidence_model(*generate_detections(20_000), prior=None)
    assert model.model_dump() == pytest.approx(TRUE_MODEL.model_dump(), abs=0.1)


def test_fit_returns_prior_without_detections():
    assert fit_confidence_model(*generate_detections(0), prior=TRUE_MODEL) == TRUE_MODEL


def test_few_real_objects_change_confidence_little():
    mean_probability, area_m2, _, weights = generate_detections(3)
    model = fit_confidence_model(mean_probability, area_m2, np.ones(3, bool), weights, TRUE_MODEL)
    assert apply_confidence_model(model, np.array([0.5]), np.array([5])) < 0.5


def test_confidence_increases_with_probability_despite_labels():
    mean_probability, area_m2, is_real, weights = generate_detections(1000)
    assert fit_confidence_model(mean_probability, area_m2, ~is_real, weights, None).logit_weight > 0
