"""The confidence of an object: its mean pixel probability, calibrated if the model can."""

import numpy as np

from solarscale.models.spec import PROBABILITY_STEPS, ConfidenceModel, Postprocess

_MIN_PROBABILITY = 0.5 / PROBABILITY_STEPS
_AREA_RANGE_M2 = (1, 1000)
"""Areas are clamped to this, so that size alone cannot make a large false positive certain."""


def compute_mean_probability(components: np.ndarray) -> np.ndarray:
    """Return the mean pixel probability, from 0 to 1, of each COMPONENT_DTYPE record."""
    return components["score"] / components["pixels"] / PROBABILITY_STEPS


def build_confidence_features(mean_probability: np.ndarray, area_m2: np.ndarray) -> np.ndarray:
    """Return the (object, 3) inputs of a `ConfidenceModel`, in the order of its fields."""
    probability = np.clip(mean_probability, _MIN_PROBABILITY, 1 - _MIN_PROBABILITY)
    logit = np.log(probability / (1 - probability))
    log_area = np.log(np.clip(area_m2, *_AREA_RANGE_M2))
    return np.column_stack([np.ones(len(logit)), logit, log_area])


def apply_confidence_model(
    model: ConfidenceModel | None, mean_probability: np.ndarray, area_m2: np.ndarray
) -> np.ndarray:
    """Return each object's confidence from 0 to 1, which without `model` is `mean_probability`."""
    if model is None:
        return mean_probability
    _, logit, log_area = build_confidence_features(mean_probability, area_m2).T
    log_odds = model.intercept + model.logit_weight * logit + model.log_area_weight * log_area
    return np.exp(-np.logaddexp(0, -log_odds))


def compute_confidence(
    components: np.ndarray, model: ConfidenceModel | None, gsd: float
) -> np.ndarray:
    """Return the confidence of each COMPONENT_DTYPE record, whose pixels are `gsd` meters."""
    area_m2 = components["pixels"] * gsd**2
    return apply_confidence_model(model, compute_mean_probability(components), area_m2)


def meets_min_confidence(
    scores: np.ndarray, pixel_counts: np.ndarray, settings: Postprocess, gsd: float
) -> np.ndarray:
    """Test objects against `settings.min_confidence`.

    Args:
        scores: Each object's sum of pixel probabilities, each 0 to PROBABILITY_STEPS.
        pixel_counts: Each object's area in pixels.
        settings: The threshold and the confidence model.
        gsd: The pixel size in meters.

    Returns:
        One boolean per object.
    """
    mean_steps = scores / pixel_counts
    if settings.confidence_model is None:
        return mean_steps >= settings.min_confidence * PROBABILITY_STEPS
    confidence = apply_confidence_model(
        settings.confidence_model, mean_steps / PROBABILITY_STEPS, pixel_counts * gsd**2
    )
    return confidence >= settings.min_confidence
