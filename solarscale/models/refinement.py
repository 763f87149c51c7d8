"""The cascade's last stage: segmenting doubtful objects, and those cut by a crop border, again.

The first pass covers flagged cells with the cheapest crops, so its result depends on their borders.
This stage covers each selected object with one crop that has more context, or a large object with
overlapping crops, and blends the results into the first pass.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from solarscale.geo.window import Window
from solarscale.models.backends.base import Batching
from solarscale.models.blending import BlendedCrop, CoreMosaic, blend_crops
from solarscale.models.candidates import compute_view_counts, find_conflicting_cells
from solarscale.models.crops import Shape, compute_refinement_shapes, plan_cores
from solarscale.models.prediction import Prediction, compute_cell_max
from solarscale.models.spec import CELL_PX, SCREENED_OUT, ModelSpec

type _View = tuple[Window, tuple[int, int]]
"""A core in cells, and an element of `_VIEW_FLIPS`."""

_VIEW_FLIPS = ((1, 1), (-1, -1), (1, -1), (-1, 1))
"""The row step and the column step of each view."""


@dataclass
class Refiner:
    """Refines the first pass's prediction of one image.

    Attributes:
        spec: The spec of a model with `refinement`.
        pixels: The (y, x, band) uint8 image, in whole cells.
        segment_pixels: `CascadeRunner.segment_pixels`.
        batching: The runner's batch sizes.
        executor: Runs the batches.
        load_crops: Receives the windows of `pixels` before they are read.
    """

    spec: ModelSpec
    pixels: np.ndarray
    segment_pixels: Callable[[np.ndarray, Sequence[str]], np.ndarray]
    batching: Batching
    executor: Executor
    load_crops: Callable[[Sequence[Window]], None]

    def refine_prediction(
        self, prediction: Prediction, first_pass: CoreMosaic, allowed_cells: np.ndarray
    ) -> None:
        """Segment the selected objects again, and append the results to `prediction`.

        Args:
            prediction: The result of the first pass. Objects are selected in its first output.
            first_pass: The cores that `prediction` consists of.
            allowed_cells: (row, column) bool: the cells that may be segmented.
        """
        assert self.spec.refinement is not None
        view_counts = compute_view_counts(first_pass, self.spec.refinement)
        pending_cells = (view_counts > 0) & allowed_cells
        refined_cells = np.zeros_like(allowed_cells)
        crops: list[BlendedCrop] = []
        while pending_cells.any():
            new_crops = self._segment_cells(pending_cells, view_counts, prediction)
            crops += new_crops
            for crop in new_crops:
                refined_cells[crop.core.slices] = True
            frontier = find_conflicting_cells(new_crops, first_pass)
            pending_cells = frontier & allowed_cells & ~refined_cells
        prediction.segmented_cells |= refined_cells
        for cell_window, result in blend_crops(crops, first_pass):
            self._append_patches(prediction, cell_window, result)

    def _segment_cells(
        self, cells: np.ndarray, view_counts: np.ndarray, prediction: Prediction
    ) -> list[BlendedCrop]:
        """Cover `cells` with crops, each averaged over the most views that its cells request."""
        overlap_px = self.spec.refinement_overlap_px
        context_px = self.spec.ensemble.halo_px + overlap_px
        shapes = compute_refinement_shapes(self.spec.ensemble, context_px)
        views_by_shape: dict[Shape, list[_View]] = defaultdict(list)
        for core in plan_cores(cells, shapes, context_px / CELL_PX):
            view_count = max(1, int(view_counts[core.slices].max()))
            views_by_shape[core.shape] += [(core, flip) for flip in _VIEW_FLIPS[:view_count]]

        def get_crop(core: Window) -> Window:
            return core.scale_up(CELL_PX).pad(context_px)

        def segment_batch(views: list[_View]) -> list[np.ndarray]:
            batch = [_flip_axes(self._read_pixels(get_crop(core)), flip, 0) for core, flip in views]
            results = self.segment_pixels(np.stack(batch), prediction.outputs)
            return [
                _flip_axes(result, flip, 2)
                for result, (_, flip) in zip(results, views, strict=True)
            ]

        batches: list[list[_View]] = []
        for _, views in sorted(views_by_shape.items()):
            pixels_per_crop = math.prod(get_crop(views[0][0]).shape)
            batches += self.batching.split_batches("ensemble", views, pixels_per_crop)
            prediction.crop_pixels += len(views) * pixels_per_crop
        self.load_crops([get_crop(core) for batch in batches for core, _ in batch])
        results_by_core = defaultdict(list)
        for batch, results in zip(batches, self.executor.map(segment_batch, batches), strict=True):
            for (core, _), result in zip(batch, results, strict=True):
                results_by_core[core].append(result)
        return [
            BlendedCrop(core, overlap_px, _average_views(np.stack(results)))
            for core, results in results_by_core.items()
        ]

    def _read_pixels(self, window: Window) -> np.ndarray:
        """Return the (y, x, band) pixels of `window`; black outside the image."""
        overlap = window & Window(0, 0, *self.pixels.shape[:2])
        pixels = np.zeros((*window.shape, self.pixels.shape[2]), np.uint8)
        pixels[overlap.get_slices_in(window)] = self.pixels[overlap.slices]
        return pixels

    def _append_patches(
        self, prediction: Prediction, cell_window: Window, result: np.ndarray
    ) -> None:
        """Overwrite the segmented cells of `cell_window` with an (output, 2, y, x) `result`."""
        window = cell_window.scale_up(CELL_PX)
        is_segmented = prediction.segmented_cells[cell_window.slices]
        is_segmented = is_segmented.repeat(CELL_PX, axis=0).repeat(CELL_PX, axis=1)
        probability = result[:, 0]
        panel_mask = is_segmented & (probability >= self.spec.postprocess.threshold_steps)
        stored_probability = np.where(is_segmented, probability, SCREENED_OUT)
        prediction.probability_patches.append((window, stored_probability))
        prediction.class_patches.append((window, result[:, 1] * panel_mask))
        prediction.positive_cells[cell_window.slices] |= compute_cell_max(panel_mask.any(axis=0))


def _flip_axes(values: np.ndarray, flip: tuple[int, int], row_axis: int) -> np.ndarray:
    """Return a view of `values` with the steps of `flip` along `row_axis` and the next axis."""
    row_step, column_step = flip
    return values[*(slice(None),) * row_axis, ::row_step, ::column_step]


def _average_views(results: np.ndarray) -> np.ndarray:
    """Reduce (view, output, 2, y, x) results to the mean probability and the top view's class."""
    probability = results[:, :, 0]
    top_views = probability.argmax(axis=0)[None]
    classes = np.take_along_axis(results[:, :, 1], top_views, axis=0)[0]
    mean_probability = probability.mean(axis=0, dtype=np.float32).round().astype(np.uint8)
    return np.stack([mean_probability, classes], axis=1)
