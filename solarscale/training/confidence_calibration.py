"""Fitting the logistic regression that turns a mean probability into a confidence."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from solarscale.models.spec import ConfidenceModel
from solarscale.postprocessing.confidence import build_confidence_features

_PRIOR_STANDARD_DEVIATIONS = np.array([1.5, 0.5, 0.3])
"""Of the Gaussian prior on each coefficient, in the order of the fields of `ConfidenceModel`."""
_BOUNDS = ((None, None), (0.1, None), (None, None))
"""Confidence must increase with the mean probability."""


def fit_confidence_model(
    mean_probability: np.ndarray,
    area_m2: np.ndarray,
    is_real: np.ndarray,
    weights: np.ndarray,
    prior: ConfidenceModel | None,
) -> ConfidenceModel:
    """Find the maximum a posteriori coefficients.

    Args:
        mean_probability: Each detection's mean pixel probability.
        area_m2: Each detection's area.
        is_real: Whether each detection matches a labeled object, or mostly lies on one.
        weights: The number of independent observations that each detection represents.
        prior: The coefficients to regularize toward. None is the mean probability itself.

    Returns:
        The model, which is `prior` if there are no detections.
    """
    features = build_confidence_features(mean_probability, area_m2)
    prior_values = (prior or ConfidenceModel()).model_dump()
    prior_mean = np.array(list(prior_values.values()))

    def compute_loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = features @ coefficients
        deviations = (coefficients - prior_mean) / _PRIOR_STANDARD_DEVIATIONS
        data_loss = weights @ (np.logaddexp(0, log_odds) - is_real * log_odds)
        data_gradient = (weights * (expit(log_odds) - is_real)) @ features
        loss = data_loss + deviations @ deviations / 2
        return loss, data_gradient + deviations / _PRIOR_STANDARD_DEVIATIONS

    coefficients = minimize(compute_loss, prior_mean, jac=True, bounds=_BOUNDS).x
    return ConfidenceModel(**dict(zip(prior_values, coefficients.round(4).tolist(), strict=True)))
