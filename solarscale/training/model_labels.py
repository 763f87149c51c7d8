"""Masks for unlabeled chips from a finished model's detections, at the speed of a scan."""

from collections.abc import Sequence

import numpy as np

from solarscale.core.progress import ProgressCallback
from solarscale.datasets.weak_labels import WeakChip
from solarscale.geo.window import Window
from solarscale.models.cascade import Cascade
from solarscale.models.runner import Runner
from solarscale.models.spec import ENSEMBLE_OUTPUT
from solarscale.postprocessing.components import compute_pixel_mask, find_components
from solarscale.postprocessing.joining import assemble_installations
from solarscale.training.pseudo_labels import DOUBTFUL_PROBABILITY, label_chips

_CONFIDENCE_MARGIN = 0.09


def label_with_model(
    chips: Sequence[WeakChip], runner: Runner, progress: ProgressCallback, *, label_panels: bool
) -> list[bytes]:
    """Label pixels as background, except on detections and objects just under `min_confidence`.

    Args:
        chips: Chips with the bands and the pixel size of `runner.spec`.
        runner: The model.
        progress: Called after each group of chips.
        label_panels: Whether detections become panels. Other excepted pixels are ignored.

    Returns:
        The `PseudoLabeledChip.encoded_labels` of each chip.
    """
    spec = runner.spec
    cascade = Cascade(runner)
    offsets_by_value = {DOUBTFUL_PROBABILITY: -_CONFIDENCE_MARGIN}
    if label_panels:
        offsets_by_value[1.0] = 0

    def predict_mask(pixels: np.ndarray) -> np.ndarray:
        prediction = cascade.predict_image(pixels)
        classes = prediction.classes[ENSEMBLE_OUTPUT]
        probability = prediction.probability[ENSEMBLE_OUTPUT]
        components = find_components(classes, probability, prediction.positive_cells)
        mask = np.zeros(classes.shape, np.float32)
        for value, offset in offsets_by_value.items():
            update = {"min_confidence": spec.postprocess.min_confidence + offset}
            settings = spec.postprocess.model_copy(update=update)
            is_kept = assemble_installations(components, settings, spec.gsd).is_kept
            for polygon in components["geometry"][is_kept]:
                window = Window.from_bounds(*polygon.bounds)
                mask[window.slices][compute_pixel_mask(polygon, window)] = value
        return mask

    return label_chips(chips, lambda images: list(map(predict_mask, images)), progress)
