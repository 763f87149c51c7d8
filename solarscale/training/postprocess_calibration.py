"""Selecting the pixel threshold, the confidence model and `min_confidence` from detections."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solarscale.models.spec import Postprocess
from solarscale.postprocessing.confidence import apply_confidence_model
from solarscale.training.cascade_calibration import CascadeThresholds
from solarscale.training.confidence_calibration import fit_confidence_model

THRESHOLD_GRID = np.arange(0.2, 0.81, 0.05).round(2).tolist()
_MIN_CONFIDENCE_GRID = np.arange(0, 0.98, 0.01).round(2).tolist()
_LARGE_OBJECT_M2 = 500
"""Larger objects have their own area error, in which each has the weight of this area."""
_MIN_AREA_TOLERANCE = 0.04
_AREA_PENALTY = 2
_RECALL_PENALTY = 4
"""Per unit of recall below the parent's. One object then outweighs about ten false positives."""
_TYPICAL_AREA_M2 = 20


@dataclass(frozen=True)
class ValidationResults:
    """The detections and labels of all views. Weights make them count once per chip.

    Attributes:
        detections: DETECTION_DTYPE records, by pixel threshold.
        truth_areas_m2: The area of each labeled object in each view.
        truth_weights: Their weights.
        background_scores: (2, cell) screen and joint scores of cells without panels.
        parent_recall: The recall of the model that was fine-tuned, or 0.
    """

    detections: dict[float, np.ndarray]
    truth_areas_m2: np.ndarray
    truth_weights: np.ndarray
    background_scores: np.ndarray
    parent_recall: float = 0

    def select_detections(
        self, threshold: float, cascade_thresholds: CascadeThresholds
    ) -> np.ndarray:
        """Return the detections at a pixel threshold that have a cell which passes the cascade."""
        detections = self.detections[threshold]
        is_passed = [
            cascade_thresholds.select_cells(scores).any() for scores in detections["cell_scores"]
        ]
        return detections[np.array(is_passed, bool)]


class _Candidate(NamedTuple):
    settings: Postprocess
    objective: float


def filter_by_confidence(detections: np.ndarray, settings: Postprocess) -> np.ndarray:
    """Return the DETECTION_DTYPE records that reach `settings.min_confidence`."""
    confidence = apply_confidence_model(
        settings.confidence_model, detections["mean_probability"], detections["area_m2"]
    )
    return detections[confidence >= settings.min_confidence]


def compute_scores(detections: np.ndarray, results: ValidationResults) -> dict[str, float]:
    """Return `objects`, `precision`, `recall`, `f1` and `area_error` of accepted `detections`."""
    weights = detections["weight"]
    truth_count = float(results.truth_weights.sum())
    truth_m2 = float(results.truth_weights @ results.truth_areas_m2)
    detection_count = float(weights.sum())
    true_positives = float(weights @ detections["is_match"])
    return {
        "objects": truth_count,
        "precision": true_positives / (detection_count or 1),
        "recall": true_positives / (truth_count or 1),
        "f1": 2 * true_positives / ((detection_count + truth_count) or 1),
        "area_error": float(weights @ detections["area_m2"]) / (truth_m2 or 1) - 1,
    }


def select_postprocess(
    results: ValidationResults,
    cascade_thresholds: CascadeThresholds,
    initial: Postprocess,
    confidence_floor: float = 0,
) -> Postprocess:
    """Maximize the object F1, with penalties for biased area and for recall below the parent's.

    Args:
        results: The validation detections.
        cascade_thresholds: Detections that do not pass these are left out.
        initial: The settings to start from. Its confidence model is the prior of the new one.
        confidence_floor: The lowest `min_confidence` to consider.

    Returns:
        The settings nearest to `initial` among those within about one object of the best. With
        a parent model, `min_confidence` is the lowest of those.
    """
    candidates = [
        candidate
        for threshold in results.detections
        for candidate in _generate_candidates(results, cascade_thresholds, initial, threshold)
        if candidate.settings.min_confidence >= confidence_floor
    ]
    tolerance = max(0, 1 / max(results.truth_weights.sum(), 1) - 0.01)
    min_objective = max(candidate.objective for candidate in candidates) - tolerance
    acceptable = [settings for settings, objective in candidates if objective >= min_objective]
    nearest = min(acceptable, key=lambda settings: _compute_distance(settings, initial))
    if not results.parent_recall:
        return nearest
    # Few validation objects cannot show a loss of recall, so the lowest acceptable value is safest.
    same_threshold = (other for other in acceptable if other.threshold == nearest.threshold)
    return min(same_threshold, key=lambda settings: settings.min_confidence)


def _generate_candidates(
    results: ValidationResults,
    cascade_thresholds: CascadeThresholds,
    initial: Postprocess,
    threshold: float,
) -> Iterator[_Candidate]:
    detections = results.select_detections(threshold, cascade_thresholds)
    # A large array breaks into many small, faint fragments, so each counts by its area.
    is_fragment = detections["is_real"] & ~detections["is_match"]
    fragment_weights = np.minimum(1, detections["area_m2"] / _LARGE_OBJECT_M2)
    confidence_model = fit_confidence_model(
        detections["mean_probability"],
        detections["area_m2"],
        detections["is_match"] | is_fragment,
        detections["weight"] * np.where(is_fragment, fragment_weights, 1),
        initial.confidence_model,
    )
    fitted_values = {"threshold": threshold, "confidence_model": confidence_model}
    for min_confidence in _MIN_CONFIDENCE_GRID:
        settings = initial.model_copy(update=fitted_values | {"min_confidence": min_confidence})
        objective = _compute_objective(filter_by_confidence(detections, settings), results)
        yield _Candidate(settings, objective)


def _compute_objective(detections: np.ndarray, results: ValidationResults) -> float:
    scores = compute_scores(detections, results)
    recall_penalty = _RECALL_PENALTY * max(0, results.parent_recall - scores["recall"])
    area_penalty = _AREA_PENALTY * _compute_excess_area_error(detections, results)
    return round(scores["f1"] - area_penalty - recall_penalty, 3)


def _compute_excess_area_error(detections: np.ndarray, results: ValidationResults) -> float:
    """Average the area errors beyond sampling noise of small and large objects, by their count."""
    object_areas_m2 = np.where(
        detections["truth_area_m2"] > 0, detections["truth_area_m2"], detections["area_m2"]
    )
    area_scales = np.minimum(1, _LARGE_OBJECT_M2 / object_areas_m2)
    detected_m2 = detections["weight"] * detections["area_m2"] * area_scales
    true_m2 = results.truth_weights * np.minimum(results.truth_areas_m2, _LARGE_OBJECT_M2)
    excess_error = 0.0
    for is_large in (False, True):
        in_class = (results.truth_areas_m2 > _LARGE_OBJECT_M2) == is_large
        if not in_class.any():
            continue
        is_detected_in_class = (detections["truth_area_m2"] > _LARGE_OBJECT_M2) == is_large
        error = detected_m2[is_detected_in_class].sum() / true_m2[in_class].sum() - 1
        object_count = results.truth_weights[in_class].sum()
        tolerance = max(_MIN_AREA_TOLERANCE, 0.7 / math.sqrt(max(object_count, 1)))
        excess_error += max(0, abs(error) - tolerance) * object_count / results.truth_weights.sum()
    return excess_error


def _compute_distance(settings: Postprocess, initial: Postprocess) -> float:
    """An `initial.min_confidence` that is a mean probability is converted to a confidence."""
    min_confidence = initial.min_confidence
    if initial.confidence_model is None:
        (min_confidence,) = apply_confidence_model(
            settings.confidence_model, np.array([min_confidence]), np.array([_TYPICAL_AREA_M2])
        )
    threshold_distance = abs(settings.threshold - initial.threshold)
    return threshold_distance + abs(settings.min_confidence - min_confidence)
