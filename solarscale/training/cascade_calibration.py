"""Fitting the screen and verifier thresholds so that they pass what the ensemble detects.

A score array here has the shape (2, cell): the screen's scores, then the joint scores of the
screen and the verifier.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from solarscale.core.constants import IGNORE_LABEL
from solarscale.datasets.chips import ChipSample
from solarscale.models.artifact import Model
from solarscale.models.cascade import Cascade
from solarscale.models.prediction import Prediction
from solarscale.models.spec import (
    ENSEMBLE_OUTPUT,
    VERIFIER_CROP_PX,
    CnnSpec,
    EnsembleSpec,
    ModelSpec,
    VerifierSpec,
)
from solarscale.postprocessing.components import find_components
from solarscale.postprocessing.joining import assemble_installations
from solarscale.postprocessing.matching import match_detections

MIN_THRESHOLD = 0.005
_MAX_SCREEN_THRESHOLD = 0.5
_MAX_JOINT_THRESHOLD = 0.9
"""The joint odds are the product of two networks' odds, so they are higher on a panel."""
_SEGMENTATION_COST = 9
"""The CPU time to segment a cell, relative to the time to verify it."""
_SMALL_SAMPLE_PENALTY = 150
"""A threshold's log-odds are lowered by this divided by the number of detections in all views,
because a small sample underestimates the tail of the score distribution."""
_MAX_LOG_ODDS_PENALTY = 3
_VERIFIER_FILES = {"verifier.xml", "verifier.bin"}


class CascadeThresholds(NamedTuple):
    """The minimum screen score and the minimum joint score of a cell that is segmented."""

    screen: float
    verifier: float

    def select_cells(self, scores: np.ndarray) -> np.ndarray:
        """Return whether each cell of (2, ...) screen and joint `scores` meets both thresholds."""
        return (scores[0] >= self.screen) & (scores[1] >= self.verifier)


INITIAL_THRESHOLDS = CascadeThresholds(0.02, MIN_THRESHOLD)
"""Calibration segments background only where it passes these."""


def assemble_ground_truth(sample: ChipSample, spec: ModelSpec) -> np.ndarray:
    """Return the labeled objects of `sample` as component records, joined like detections."""
    labels = sample.labels * (sample.labels != IGNORE_LABEL)
    settings = spec.postprocess.model_copy(update={"min_confidence": 0})
    return assemble_installations(find_components(labels, labels), settings, spec.gsd).installations


def find_true_positives(prediction: Prediction, sample: ChipSample, spec: ModelSpec) -> np.ndarray:
    """Return the ensemble's detections that match a labeled object.

    Args:
        prediction: The prediction for `sample.pixels`.
        sample: The chip.
        spec: Supplies the post-processing settings and the pixel size.

    Returns:
        Component records, with geometries in the chip's pixel coordinates.
    """
    classes = prediction.classes[ENSEMBLE_OUTPUT] * (sample.labels != IGNORE_LABEL)
    probability = prediction.probability[ENSEMBLE_OUTPUT]
    components = find_components(classes, probability, prediction.positive_cells)
    detections = assemble_installations(components, spec.postprocess, spec.gsd).installations
    return detections[match_detections(detections, assemble_ground_truth(sample, spec)) >= 0]


def add_verifier(model: Model) -> Model:
    """Return `model` with a verifier that passes every cell, or with none if it cannot have one."""
    member = model.spec.separate_verifier or _select_verifier_member(model.spec.ensemble)
    lacks_int8_verifier = model.int8_files and _VERIFIER_FILES - model.int8_files.keys()
    if member is None or model.spec.screen is None or lacks_int8_verifier:
        return model.replace_spec(verifier=None)
    return model.replace_spec(verifier=VerifierSpec(member=member, threshold=0))


def resolve_thresholds(thresholds: CascadeThresholds, spec: ModelSpec) -> CascadeThresholds:
    """Set the verifier's threshold to 0 if `spec` has no verifier, or if it would save no work."""
    if spec.verifier and thresholds.verifier >= MIN_THRESHOLD:
        return thresholds
    return thresholds._replace(verifier=0)


def apply_thresholds(model: Model, thresholds: CascadeThresholds) -> Model:
    """Return `model` with `thresholds`. With a threshold of 0, a member stops verifying."""
    model = model.replace_spec(screen_threshold=thresholds.screen)
    if model.spec.verifier and (thresholds.verifier or model.spec.separate_verifier):
        verifier = VerifierSpec(member=model.spec.verifier.member, threshold=thresholds.verifier)
        return model.replace_spec(verifier=verifier)
    files = {name: data for name, data in model.int8_files.items() if name not in _VERIFIER_FILES}
    return replace(model, int8_files=files).replace_spec(verifier=None)


def compute_cell_scores(cascade: Cascade, image: Any, screen_scores: np.ndarray) -> np.ndarray:
    """Return (2, row, column) screen and joint scores. Without a verifier, both are the first."""
    if cascade.runner.spec.verifier is None:
        return np.stack([screen_scores, screen_scores])
    verified_cells = screen_scores >= MIN_THRESHOLD
    joint_scores = cascade.compute_joint_scores(image, screen_scores, verified_cells)
    return np.stack([screen_scores, joint_scores * verified_cells])


def _fit_threshold(peak_scores: list[float], miss_rate: float, max_threshold: float) -> float:
    """Return the score that the fraction `miss_rate` of objects stays below, or 0 without any."""
    if not peak_scores:
        return 0
    odds_divisor = math.exp(min(_SMALL_SAMPLE_PENALTY / len(peak_scores), _MAX_LOG_ODDS_PENALTY))
    score = min(float(np.quantile(peak_scores, miss_rate, method="lower")), max_threshold)
    return round(score / (score + (1 - score) * odds_divisor), 4)


def fit_thresholds(
    detection_scores: Sequence[np.ndarray], background_scores: np.ndarray, recall: float
) -> CascadeThresholds:
    """Divide the allowed miss rate between the two thresholds, to minimize the compute cost.

    Args:
        detection_scores: One score array per true positive, of the cells that it overlaps.
        background_scores: The score array of a sample of background cells.
        recall: The fraction of true positives of which at least one cell must pass.

    Returns:
        The thresholds. Without detections, they are the lowest possible.
    """
    if not detection_scores:
        return CascadeThresholds(MIN_THRESHOLD, 0)
    miss_rate = 1 - recall

    def fit_pair(screen_miss_fraction: float) -> CascadeThresholds:
        screen_peaks = [scores[0].max() for scores in detection_scores]
        screen_miss_rate = miss_rate * screen_miss_fraction
        screen = _fit_threshold(screen_peaks, screen_miss_rate, _MAX_SCREEN_THRESHOLD)
        screen = max(screen, MIN_THRESHOLD)
        joint_peaks = [
            scores[1].max(where=scores[0] >= screen, initial=0) for scores in detection_scores
        ]
        joint = _fit_threshold(joint_peaks, miss_rate, _MAX_JOINT_THRESHOLD)
        return CascadeThresholds(screen, joint)

    def estimate_cost(thresholds: CascadeThresholds) -> int:
        is_verified = background_scores[0] >= thresholds.screen
        is_segmented = thresholds.select_cells(background_scores)
        return is_verified.sum() + _SEGMENTATION_COST * is_segmented.sum()

    return min(map(fit_pair, np.linspace(0, 1, 11)), key=estimate_cost)


def _select_verifier_member(ensemble: EnsembleSpec) -> str | None:
    """Return the first CNN that accepts the verifier's crops, if it has other members to save."""
    if len(ensemble.members) == 1:
        return None
    for name, spec in ensemble.members.items():
        if isinstance(spec, CnnSpec) and spec.stride <= VERIFIER_CROP_PX and not spec.input_px:
            return name
    return None
