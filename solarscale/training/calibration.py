"""Fitting a trained model's thresholds on validation data, from one prediction of each view."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch

from solarscale.core.progress import ProgressCallback, ProgressEvent
from solarscale.core.system import get_cpu_count
from solarscale.datasets.chips import ChipSample, is_panel
from solarscale.models.artifact import Model
from solarscale.models.cascade import compute_margin_px
from solarscale.models.runner import Runner, load_runner
from solarscale.models.spec import Postprocess
from solarscale.training.calibration_predictions import (
    ViewResult,
    count_true_positives,
    predict_view,
)
from solarscale.training.calibration_views import (
    VIEWS_PER_CHIP,
    CalibrationChip,
    ViewId,
    create_view,
    load_calibration_chips,
)
from solarscale.training.cascade_calibration import (
    INITIAL_THRESHOLDS,
    CascadeThresholds,
    add_verifier,
    apply_thresholds,
    fit_thresholds,
    resolve_thresholds,
)
from solarscale.training.chip_cache import ChipPool
from solarscale.training.config import TrainingConfig
from solarscale.training.postprocess_calibration import (
    THRESHOLD_GRID,
    ValidationResults,
    compute_scores,
    filter_by_confidence,
    select_postprocess,
)

MAX_CROP_PIXELS = 80_000_000
"""No further view is predicted once the ensemble has processed this many pixels."""
_MAX_THREADS = 8
_FIT_ITERATIONS = 2
"""The post-processing settings and the cascade's thresholds depend on each other."""
_MIN_RELIABLE_OBJECTS = 30

_logger = logging.getLogger(__name__)


def calibrate_model(
    model: Model,
    pool: ChipPool,
    config: TrainingConfig,
    device: str,
    progress: ProgressCallback,
    parent: Model | None = None,
) -> Model:
    """Fit the post-processing settings and the cascade's thresholds, and score the final model.

    Args:
        model: The trained model. On a CPU, its int8 networks are used if it has them.
        pool: The validation chips. At least one must have panels.
        config: The training config. Without `calibrate`, post-processing stays unchanged.
        device: Where to run the networks.
        progress: Called after each view of a chip.
        parent: A model whose validation recall should be kept, if it takes the same input.

    Returns:
        The model with new thresholds, and with `scores["validation"]`.
    """
    model = add_verifier(model)
    results = collect_results(model, pool, config, device, progress, parent)
    return fit_model_thresholds(model, results, config)


def collect_results(
    model: Model,
    pool: ChipPool,
    config: TrainingConfig,
    device: str,
    progress: ProgressCallback,
    parent: Model | None = None,
) -> ValidationResults:
    """Predict views of the validation chips. `calibrate_model` documents the arguments."""
    thresholds = [model.spec.postprocess.threshold]
    if config.calibrate:
        thresholds = sorted({*thresholds, *THRESHOLD_GRID})
    with _open_thread_pool() as executor:
        chips = load_calibration_chips(pool, config.seed, executor)
        predictor = _ViewPredictor(chips, config, device, executor, progress)
        views = predictor.predict_views(model, thresholds)
        weights = _compute_view_weights(views, chips)
        parent_true_positives = 0.0
        if parent and config.calibrate and _has_same_input(model, parent):
            parent_true_positives = weights @ predictor.count_true_positives(parent, list(views))
    return _merge_views(list(views.values()), weights, parent_true_positives)


def fit_model_thresholds(model: Model, results: ValidationResults, config: TrainingConfig) -> Model:
    """Return `model` with the thresholds that fit `results`, and with its scores on them."""
    settings = model.spec.postprocess
    cascade_thresholds = INITIAL_THRESHOLDS
    for _ in range(_FIT_ITERATIONS):
        if config.calibrate:
            settings = select_postprocess(
                results, cascade_thresholds, model.spec.postprocess, config.confidence_floor
            )
        if model.spec.screen:
            cascade_thresholds = resolve_thresholds(
                _fit_cascade_thresholds(results, settings, config), model.spec
            )
    detections = results.select_detections(settings.threshold, cascade_thresholds)
    scores = compute_scores(filter_by_confidence(detections, settings), results)
    _warn_about_scores(scores, results.parent_recall)
    rounded_scores = {name: round(value, 4) for name, value in scores.items()}
    rounded_scores["is_reliable"] = scores["objects"] >= _MIN_RELIABLE_OBJECTS
    return apply_thresholds(model, cascade_thresholds).replace_spec(
        postprocess=settings, scores={**model.spec.scores, "validation": rounded_scores}
    )


@dataclass(frozen=True)
class _ViewPredictor:
    """Runs models on views of `chips`, with one view per thread."""

    chips: Sequence[CalibrationChip]
    config: TrainingConfig
    device: str
    executor: Executor
    progress: ProgressCallback

    def predict_views(self, model: Model, thresholds: list[float]) -> dict[ViewId, ViewResult]:
        """Predict the first view of every chip, then the second, up to `MAX_CROP_PIXELS`."""
        update = {"threshold": thresholds[0], "min_confidence": 0}
        model = model.replace_spec(postprocess=model.spec.postprocess.model_copy(update=update))
        runner = load_runner(model, self.device, thread_count=1)
        view_ids = [
            ViewId(chip_index, view_index)
            for view_index in range(VIEWS_PER_CHIP)
            for chip_index in range(len(self.chips))
        ]

        def predict(view_id: ViewId) -> ViewResult:
            return predict_view(*self._prepare_view(runner, view_id), thresholds)

        views = {}
        crop_pixels = 0
        results = self.executor.map(predict, view_ids, buffersize=2 * _MAX_THREADS)
        for view_id, result in zip(view_ids, results, strict=True):
            views[view_id] = result
            crop_pixels += result.crop_pixels
            budget_count = len(view_ids) * min(crop_pixels, MAX_CROP_PIXELS) // MAX_CROP_PIXELS
            completed_count = max(len(views), budget_count)
            self.progress(ProgressEvent("Calibrating", completed_count, len(view_ids)))
            if crop_pixels >= MAX_CROP_PIXELS:
                break
        return views

    def count_true_positives(self, model: Model, view_ids: list[ViewId]) -> np.ndarray:
        """Return the number of labeled objects that `model` detects in each view."""
        runner = load_runner(model, self.device, thread_count=1)

        def count(view_id: ViewId) -> int:
            if not is_panel(self.chips[view_id.chip_index].sample.labels).any():
                return 0
            return count_true_positives(*self._prepare_view(runner, view_id))

        counts = []
        for view_count in self.executor.map(count, view_ids):
            counts.append(view_count)
            self.progress(ProgressEvent("Scoring the parent model", len(counts), len(view_ids)))
        return np.array(counts)

    def _prepare_view(self, runner: Runner, view_id: ViewId) -> tuple[Runner, ChipSample]:
        """Return a runner whose spec has the pixel size of the view, and the view."""
        chip = self.chips[view_id.chip_index]
        spec = runner.spec.model_copy(update={"gsd": runner.spec.gsd * chip.scale})
        view = create_view(chip.sample, view_id, compute_margin_px(spec), self.config)
        return Runner(spec, runner.backend), view


@contextmanager
def _open_thread_pool() -> Iterator[Executor]:
    """Each thread of the pool runs torch with one thread."""
    torch_thread_count = torch.get_num_threads()
    executor = ThreadPoolExecutor(
        min(get_cpu_count(), _MAX_THREADS), initializer=torch.set_num_threads, initargs=(1,)
    )
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)
        torch.set_num_threads(torch_thread_count)


def _has_same_input(model: Model, parent: Model) -> bool:
    fields = {"gsd", "min_gsd", "bands", "classes"}
    return model.spec.model_dump(include=fields) == parent.spec.model_dump(include=fields)


def _compute_view_weights(
    views: dict[ViewId, ViewResult], chips: Sequence[CalibrationChip]
) -> np.ndarray:
    """Give half of a chip's weight to its augmented views, which have more false positives.

    The weights are scaled so that they sum to the actual number of labeled objects.
    """
    view_counts = Counter(view_id.chip_index for view_id in views)
    shares = np.ones(len(views))
    for index, (chip_index, view_index) in enumerate(views):
        if augmented_count := view_counts[chip_index] - 1:
            shares[index] = 0.5 / augmented_count if view_index else 0.5
    weights = shares * [chips[view_id.chip_index].weight for view_id in views]
    truth_counts = np.array([len(result.truth_areas_m2) for result in views.values()])
    if not truth_counts.any():
        return weights
    return weights * (shares @ truth_counts) / (weights @ truth_counts)


def _merge_views(
    views: Sequence[ViewResult], weights: np.ndarray, parent_true_positives: float
) -> ValidationResults:
    detections = {}
    for threshold in views[0].detections:
        tables = [view.detections[threshold] for view in views]
        detections[threshold] = np.concatenate(tables)
        detections[threshold]["weight"] = weights.repeat([len(table) for table in tables])
    truth_weights = weights.repeat([len(view.truth_areas_m2) for view in views])
    return ValidationResults(
        detections=detections,
        truth_areas_m2=np.concatenate([view.truth_areas_m2 for view in views]),
        truth_weights=truth_weights,
        background_scores=np.hstack([view.background_scores for view in views]),
        parent_recall=float(parent_true_positives / (truth_weights.sum() or 1)),
    )


def _fit_cascade_thresholds(
    results: ValidationResults, settings: Postprocess, config: TrainingConfig
) -> CascadeThresholds:
    """Panels that the ensemble misses are skipped, since no threshold can recover them."""
    detections = filter_by_confidence(results.detections[settings.threshold], settings)
    true_positives = detections[detections["is_match"] & ~detections["is_truncated"]]
    detection_scores = true_positives["cell_scores"].tolist()
    return fit_thresholds(detection_scores, results.background_scores, config.screen_recall)


def _warn_about_scores(scores: dict[str, float], parent_recall: float) -> None:
    if scores["objects"] < _MIN_RELIABLE_OBJECTS:
        _logger.warning(
            "The validation data has fewer than %d panels, so the model's scores are unreliable.",
            _MIN_RELIABLE_OBJECTS,
        )
    if scores["recall"] < parent_recall - 0.01:
        _logger.warning(
            "The validation recall is %.2f, below the %.2f of the model that was fine-tuned.",
            scores["recall"],
            parent_recall,
        )
