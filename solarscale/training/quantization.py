"""Adding int8 networks to a trained model, if they reproduce its masks."""

import logging
from dataclasses import replace

import numpy as np

from solarscale.geo.window import Window
from solarscale.models.artifact import Model
from solarscale.models.quantization.conversion import ConversionError
from solarscale.models.quantization.quantizer import quantize_model
from solarscale.models.runner import Runner, load_runner
from solarscale.models.spec import ENSEMBLE_OUTPUT, EnsembleSpec
from solarscale.training.job import TrainingJob
from solarscale.training.sampler import sample_image_batches

MIN_AGREEMENT = 0.95

_logger = logging.getLogger(__name__)


def add_int8_networks(model: Model, job: TrainingJob, device: str) -> Model:
    """Quantize on training crops, and compare the masks with the float ones on validation crops.

    Args:
        model: The trained model, with a verifier if calibration may keep one.
        job: Supplies the chips and the sampling settings.
        device: Where to run the float networks.

    Returns:
        The model with int8 networks and `scores["int8_agreement"]`, the IoU of the masks. If
        conversion fails or the IoU is below `MIN_AGREEMENT`, `model` with the reason in
        `training["int8_omitted"]`.
    """
    calibration_batches = sample_image_batches(job.training, job.config)
    validation_batches = sample_image_batches(job.validation, job.config)
    try:
        quantized_model = replace(model, int8_files=quantize_model(model, calibration_batches))
    except ConversionError as error:
        return _omit_int8(model, str(error))
    agreement = _compute_mask_iou(
        load_runner(model, device), load_runner(quantized_model, "cpu", "int8"), validation_batches
    )
    if agreement is None:
        return _omit_int8(model, "the model detects no panel to compare on")
    if agreement < MIN_AGREEMENT:
        return _omit_int8(model, f"the IoU of int8 and float masks is only {agreement:.3f}")
    scores = {**model.spec.scores, "int8_agreement": round(agreement, 4)}
    return quantized_model.replace_spec(scores=scores)


def _omit_int8(model: Model, reason: str) -> Model:
    _logger.warning("CPUs will scan without int8: %s.", reason)
    return model.replace_spec(training={**model.spec.training, "int8_omitted": reason})


def _compute_mask_iou(
    float_runner: Runner, int8_runner: Runner, batches: list[np.ndarray]
) -> float | None:
    """Return the IoU of both runners' class masks, or None if neither detects a panel."""
    intersection = 0
    union = 0
    for batch in batches:
        side = batch.shape[1]
        stacked_image = batch.reshape(-1, *batch.shape[2:])
        window = _select_comparison_window(float_runner.spec.ensemble, side)
        crops = [window.translate(top, 0) for top in range(0, len(stacked_image), side)]
        float_classes = _predict_classes(float_runner, stacked_image, crops)
        int8_classes = _predict_classes(int8_runner, stacked_image, crops)
        intersection += int(((float_classes == int8_classes) & (float_classes > 0)).sum())
        union += int(np.count_nonzero(float_classes | int8_classes))
    return intersection / union if union else None


def _select_comparison_window(spec: EnsembleSpec, calibration_side: int) -> Window:
    """A shape that differs from the calibration crops reveals dimensions that export froze."""
    if spec.input_px:
        return Window(0, 0, spec.input_px, spec.input_px)
    height = max(calibration_side, 2 * spec.halo_px) + spec.stride
    width = height - spec.stride
    return Window(0, 0, height, width if width > 2 * spec.halo_px else height)


def _predict_classes(runner: Runner, pixels: np.ndarray, crops: list[Window]) -> np.ndarray:
    results = runner.segment_crops(runner.upload_image(pixels), crops, [ENSEMBLE_OUTPUT])
    probability = results[:, 0, 0]
    classes = results[:, 0, 1]
    return classes * (probability >= runner.spec.postprocess.threshold_steps)
