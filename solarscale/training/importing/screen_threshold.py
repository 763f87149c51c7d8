"""Choosing the thresholds of a distilled screen and verifier, and estimating the work saved."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solarscale.datasets.chips import Chip
from solarscale.geo.window import Window
from solarscale.models.artifact import Model
from solarscale.models.cascade import Cascade
from solarscale.models.crops import compute_core_shapes, plan_cores
from solarscale.models.runner import Runner, load_runner
from solarscale.models.spec import CELL_PX, EnsembleSpec
from solarscale.training.cascade_calibration import (
    CascadeThresholds,
    assemble_ground_truth,
    compute_cell_scores,
    fit_thresholds,
)


class ScreenFit(NamedTuple):
    """The cascade's thresholds, and their effect on validation chips.

    Attributes:
        thresholds: The scores from which a cell is segmented.
        objects: The number of the network's detections.
        recall: The fraction of them with a cell that passes.
        work_fraction: The network's input pixels, relative to those without a screen.
    """

    thresholds: CascadeThresholds
    objects: int
    recall: float
    work_fraction: float


def fit_screen(model: Model, chips: Sequence[Chip], recall: float, device: str) -> ScreenFit:
    """Find thresholds that pass the fraction `recall` of the labeled objects of `chips`."""
    runner = load_runner(model, device)
    score_maps, object_lists = zip(*(_score_chip(runner, chip) for chip in chips), strict=True)
    object_scores = [scores for objects in object_lists for scores in objects]
    cell_scores = np.hstack([scores.reshape(2, -1) for scores in score_maps])
    thresholds = fit_thresholds(object_scores, cell_scores, recall)

    ensemble = model.spec.ensemble
    flagged_maps = map(thresholds.select_cells, score_maps)
    screened_cells = sum(_count_crop_cells(cells, ensemble) for cells in flagged_maps)
    dense_core = np.ones(max(compute_core_shapes(ensemble)), bool)
    dense_cells = cell_scores.shape[1] * _count_crop_cells(dense_core, ensemble) / dense_core.size
    is_passed = [thresholds.select_cells(scores).any() for scores in object_scores]
    passed_fraction = float(np.mean(is_passed)) if is_passed else 1.0
    return ScreenFit(thresholds, len(is_passed), passed_fraction, screened_cells / dense_cells)


def _score_chip(runner: Runner, chip: Chip) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return (2, row, column) screen and joint scores, and the (2, cell) scores of each object."""
    sample = chip.load()
    padding = [(0, -size % CELL_PX) for size in sample.labels.shape]
    pixels = np.pad(sample.pixels, [*padding, (0, 0)], "reflect")
    image = runner.upload_image(pixels)
    cascade = Cascade(runner)
    all_cells = np.ones(np.floor_divide(pixels.shape[:2], CELL_PX), bool)
    scores = compute_cell_scores(cascade, image, cascade.compute_screen_scores(image, all_cells))

    objects = assemble_ground_truth(sample, runner.spec)["geometry"]
    windows = [Window.from_bounds(*polygon.bounds) for polygon in objects]
    # The chip's edge cuts objects to slivers that a scan would not have to find on their own.
    interior = Window(0, 0, *sample.labels.shape).pad(-1)
    whole_windows = [window for window in windows if window & interior == window]
    return scores, [
        scores[:, *window.scale_down(CELL_PX).slices].reshape(2, -1) for window in whole_windows
    ]


def _count_crop_cells(flagged_cells: np.ndarray, ensemble: EnsembleSpec) -> int:
    halo = ensemble.halo_px // CELL_PX
    cores = plan_cores(flagged_cells, compute_core_shapes(ensemble), halo)
    return sum(math.prod(core.pad(halo).shape) for core in cores)
