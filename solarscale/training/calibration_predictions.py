"""Predicting one validation view, and recording what any thresholds would make of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, override

import cv2
import numpy as np
import shapely

from solarscale.core.constants import IGNORE_LABEL
from solarscale.datasets.chips import ChipSample, is_panel
from solarscale.geo.window import Window
from solarscale.models.cascade import Cascade
from solarscale.models.prediction import Prediction, compute_cell_max
from solarscale.models.runner import Runner
from solarscale.models.spec import CELL_PX, ENSEMBLE_OUTPUT, ModelSpec
from solarscale.postprocessing.components import find_components
from solarscale.postprocessing.confidence import compute_mean_probability
from solarscale.postprocessing.joining import assemble_installations
from solarscale.postprocessing.matching import match_detections
from solarscale.training.cascade_calibration import (
    INITIAL_THRESHOLDS,
    assemble_ground_truth,
    compute_cell_scores,
    find_true_positives,
)

DETECTION_DTYPE = np.dtype(
    [
        ("mean_probability", float),
        ("area_m2", float),
        ("truth_area_m2", float),  # Of the largest labeled object that it overlaps, or 0.
        ("is_match", bool),  # One to one, by IoU.
        ("is_real", bool),  # At least half of it lies on labeled panels.
        ("is_truncated", bool),  # By the edge of the chip, which does not occur in a scan.
        ("cell_scores", object),  # (2, cell) screen and joint scores of the cells that it overlaps.
        ("weight", float),
    ]
)


class ViewResult(NamedTuple):
    """Everything that calibration needs of one view.

    Attributes:
        detections: DETECTION_DTYPE records of any confidence, by pixel threshold.
        truth_areas_m2: The area of each labeled object.
        background_scores: (2, cell) screen and joint scores of the cells without panels.
        crop_pixels: The number of pixels sent to the ensemble.
    """

    detections: dict[float, np.ndarray]
    truth_areas_m2: np.ndarray
    background_scores: np.ndarray
    crop_pixels: int


@dataclass
class _RecordingCascade(Cascade):
    """Segments `required_cells` and the cells that pass `INITIAL_THRESHOLDS`. For one view.

    Attributes:
        required_cells: (row, column) bool.
        cell_scores: (2, row, column) screen and joint scores, which `flag_cells` overwrites.
    """

    required_cells: np.ndarray = field(kw_only=True)
    cell_scores: np.ndarray = field(kw_only=True)

    @override
    def flag_cells(
        self,
        image: Any,
        screen_scores: np.ndarray,
        allowed_cells: np.ndarray,
        odds_factor: float = 1,
    ) -> np.ndarray:
        self.cell_scores[:] = compute_cell_scores(self, image, screen_scores * allowed_cells)
        flagged_cells = INITIAL_THRESHOLDS.select_cells(self.cell_scores)
        return allowed_cells & (flagged_cells | self.required_cells)


def predict_view(runner: Runner, view: ChipSample, thresholds: Sequence[float]) -> ViewResult:
    """Run the networks once, and find the detections at each pixel threshold.

    Args:
        runner: Its post-processing must have the lowest of `thresholds`, and no `min_confidence`.
        view: A result of `create_view`.
        thresholds: The pixel thresholds.

    Returns:
        The result, whose detections have a `weight` of 0.
    """
    is_valid = view.labels != IGNORE_LABEL
    observed_cells = compute_cell_max(is_valid)
    cascade = _RecordingCascade(
        runner,
        required_cells=compute_cell_max(is_panel(view.labels)),
        cell_scores=np.ones((2, *observed_cells.shape), np.float32),
    )
    prediction = cascade.predict_block(view.pixels, observed_cells)
    truths = assemble_ground_truth(view, runner.spec)
    analyzer = _ViewAnalyzer(runner.spec, prediction, is_valid, truths, cascade.cell_scores)
    return ViewResult(
        detections={threshold: analyzer.find_detections(threshold) for threshold in thresholds},
        truth_areas_m2=truths["pixels"] * runner.spec.gsd**2,
        background_scores=cascade.cell_scores[:, compute_cell_max(view.labels) == 0],
        crop_pixels=prediction.crop_pixels,
    )


def count_true_positives(runner: Runner, view: ChipSample) -> int:
    """Return how many labeled objects of `view` a model detects with its own thresholds."""
    panel_cells = compute_cell_max(is_panel(view.labels)).view(np.uint8)
    if not panel_cells.any():
        return 0
    nearby_cells = cv2.dilate(panel_cells, np.ones((3, 3), np.uint8)) > 0
    prediction = Cascade(runner).predict_block(view.pixels, nearby_cells)
    return len(find_true_positives(prediction, view, runner.spec))


@dataclass(frozen=True)
class _ViewAnalyzer:
    """Compares one prediction with its labels at any pixel threshold."""

    spec: ModelSpec
    prediction: Prediction
    is_valid: np.ndarray
    truths: np.ndarray
    cell_scores: np.ndarray

    def find_detections(self, threshold: float) -> np.ndarray:
        if not self.prediction.positive_cells.any():
            return np.zeros(0, DETECTION_DTYPE)
        settings = self.spec.postprocess.model_copy(update={"threshold": threshold})
        probability = self.prediction.probability[ENSEMBLE_OUTPUT]
        is_selected = self.is_valid & (probability >= settings.threshold_steps)
        classes = self.prediction.classes[ENSEMBLE_OUTPUT] * is_selected
        if not classes.any():
            return np.zeros(0, DETECTION_DTYPE)
        components = find_components(classes, probability)
        installations = assemble_installations(components, settings, self.spec.gsd).installations
        return self._describe_installations(installations)

    def _describe_installations(self, installations: np.ndarray) -> np.ndarray:
        pixel_m2 = self.spec.gsd**2
        geometries = installations["geometry"]
        detections = np.zeros(len(installations), DETECTION_DTYPE)
        detections["mean_probability"] = compute_mean_probability(installations)
        detections["area_m2"] = installations["pixels"] * pixel_m2
        detections["is_match"] = match_detections(installations, self.truths) >= 0

        indices, truth_indices = shapely.STRtree(self.truths["geometry"]).query(geometries)
        truths = self.truths[truth_indices]
        overlaps_px = shapely.area(shapely.intersection(geometries[indices], truths["geometry"]))
        labeled_px = np.bincount(indices, overlaps_px, len(installations))
        detections["is_real"] = 2 * labeled_px >= installations["pixels"]
        truth_areas_m2 = truths["pixels"] * pixel_m2 * (overlaps_px > 0)
        np.maximum.at(detections["truth_area_m2"], indices, truth_areas_m2)

        for index, bounds in enumerate(shapely.bounds(geometries).tolist()):
            window = Window.from_bounds(*bounds)
            cell_scores = self.cell_scores[:, *window.scale_down(CELL_PX).slices]
            detections["cell_scores"][index] = cell_scores.reshape(2, -1)
            detections["is_truncated"][index] = not self.is_valid[window.pad(1).slices].all()
        return detections
