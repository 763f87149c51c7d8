"""Evaluating a model on images in their own pixel frames: without georeferencing, or with boxes."""

from dataclasses import replace
from functools import partial

import numpy as np
import shapely

from solarscale.core.constants import IGNORE_LABEL
from solarscale.datasets.masks import FileChip, resize_sample
from solarscale.evaluation.comparison import (
    FrameComparison,
    PixelFrame,
    ScoringRules,
    compare_objects,
)
from solarscale.evaluation.metrics import compute_histogram
from solarscale.evaluation.objects import convert_installations, convert_to_boxes
from solarscale.evaluation.predictor import Predictor
from solarscale.geo.window import Window
from solarscale.postprocessing.components import find_components
from solarscale.postprocessing.joining import assemble_installations

EVALUATION_CHIP_PX = 4096
"""Images of up to twice this side, in the model's pixels, are not cut."""


def evaluate_chip(
    predictor: Predictor, rules: ScoringRules, chip: FileChip
) -> dict[str, tuple[FrameComparison, np.ndarray]]:
    """Predict one chip and compare it with its mask.

    Args:
        predictor: The model.
        rules: The joining and matching rules.
        chip: The image and its mask.

    Returns:
        For each output, the comparison in the model's pixels and the (2, 256) histogram.
    """
    gsd = predictor.model.spec.gsd
    native_gsd = gsd * chip.scale
    native_sample = replace(chip, scale=1).load()
    sample = resize_sample(native_sample, chip.scale)
    native_valid_mask = native_sample.labels != IGNORE_LABEL
    valid_mask = sample.labels != IGNORE_LABEL

    # The native mask is used, so that a panel lost in downsampling is still a false negative.
    native_labels = native_sample.labels * native_valid_mask
    truths = _assemble_objects(find_components(native_labels, native_labels), rules, native_gsd)
    scale_xy = np.divide(sample.labels.shape, native_labels.shape)[::-1]
    truths["geometry"] = shapely.transform(truths["geometry"], lambda points: points * scale_xy)
    if rules.matches_boxes:
        truths = convert_to_boxes(truths, rules.postprocess, gsd)

    frame = PixelFrame(
        name=chip.name,
        scene_names=[chip.area],
        pixel_counts=np.array([np.count_nonzero(valid_mask)]),
        ground_m2=np.array([np.count_nonzero(native_valid_mask) * native_gsd**2]),
        read_pixels=partial(_read_padded_window, chip),
    )
    results = {}
    for output, prediction in predictor.predict_outputs(sample.pixels):
        probability = prediction.probability[output]
        classes = prediction.classes[output] * valid_mask
        components = find_components(classes, probability, prediction.positive_cells)
        detections = _assemble_objects(components, rules, gsd)
        if rules.matches_boxes:
            detections = convert_to_boxes(detections, rules.postprocess, gsd)
        histogram = compute_histogram(probability, sample.labels > 0, valid_mask)
        results[output] = (compare_objects(frame, detections, truths, rules), histogram)
    return results


def _assemble_objects(components: np.ndarray, rules: ScoringRules, gsd: float) -> np.ndarray:
    assembly = assemble_installations(components, rules.unthresholded_postprocess, gsd)
    objects = convert_installations(assembly.installations, rules.postprocess, gsd)
    objects["area_m2"] = assembly.installations["pixels"] * gsd**2
    return objects


def _read_padded_window(chip: FileChip, window: Window) -> np.ndarray:
    pixels = chip.load().pixels
    overlap = window & Window(0, 0, *pixels.shape[:2])
    padded = np.zeros((*window.shape, pixels.shape[2]), np.uint8)
    padded[overlap.get_slices_in(window)] = pixels[overlap.slices]
    return padded
