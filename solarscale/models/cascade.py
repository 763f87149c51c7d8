"""The inference cascade: screen every cell, verify, segment, and refine doubtful objects."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from solarscale.core.executor import SERIAL_EXECUTOR
from solarscale.geo.window import Window
from solarscale.models.backends.base import SCREEN_HALO_CELLS, Batching
from solarscale.models.blending import CoreMosaic
from solarscale.models.crops import compute_core_shapes, plan_cores
from solarscale.models.prediction import Prediction
from solarscale.models.refinement import Refiner
from solarscale.models.screen_grid import ScreenGrid, compute_screen_scale
from solarscale.models.spec import (
    CELL_PX,
    ENSEMBLE_OUTPUT,
    VERIFIER_CROP_PX,
    VERIFIER_HALO_PX,
    ModelSpec,
)

_MIN_SCREEN_TILE_PX = 256
_SKIP_VERIFIER_SCORE = 0.98
"""Cells with at least this screen score are not verified. That is most of a solar farm."""
_EDGE_PX = 3
"""A panel this close to the edge of a core is assumed to continue into the adjacent cell."""

type CropLoader = Callable[[Sequence[Window]], None]
"""Overwrites windows of an image's array with full-resolution pixels."""


class DeferredPixels(NamedTuple):
    """Accompanies an image whose pixels are valid only where they have been loaded.

    Attributes:
        screen_grid: The screen's grid for the image's window.
        screen_pixels: (y, x, band) uint8 over `screen_grid.screen_window`.
        load_crops: Must receive every window of the image before it is read.
    """

    screen_grid: ScreenGrid
    screen_pixels: np.ndarray
    load_crops: CropLoader


class CascadeRunner(Protocol):
    """The networks as the cascade uses them. `image` is always a result of `upload_image`."""

    @property
    def spec(self) -> ModelSpec:
        """The model's spec."""

    @property
    def batching(self) -> Batching:
        """The batch and tile sizes, which shrink after an out-of-memory error."""

    @property
    def out_of_memory_error(self) -> type[Exception]:
        """The exception that the device raises when it runs out of memory."""

    def upload_image(self, pixels: np.ndarray) -> Any:
        """Transfer a (y, x, band) uint8 image of whole cells to the device."""

    def screen_window(self, image: Any, window: Window) -> np.ndarray:
        """Return the screen's (row, column) panel probability for each cell of a pixel window."""

    def verify_cells(self, image: Any, cells: np.ndarray) -> np.ndarray:
        """Return the verifier's (n,) panel probability for (n, 2) cell rows and columns."""

    def segment_crops(
        self, image: Any, crops: Sequence[Window], outputs: Sequence[str]
    ) -> np.ndarray:
        """Run the ensemble on crops.

        Args:
            image: The uploaded image. Pixels outside it are black.
            crops: Pixel windows of one shape, including their halos.
            outputs: The names of the outputs to return.

        Returns:
            (crop, output, 2, y, x) uint8, without halos: the panel probability from 0 to
            `PROBABILITY_STEPS`, and the most probable panel class.
        """

    def segment_pixels(self, crops: np.ndarray, outputs: Sequence[str]) -> np.ndarray:
        """Like `segment_crops`, for contiguous (crop, y, x, band) uint8 crops in host memory."""


def compute_margin_px(spec: ModelSpec) -> int:
    """Return the context that an image needs on each side of the area to predict."""
    overlap_cells = math.ceil(spec.refinement_overlap_px / CELL_PX)
    margin_px = spec.ensemble.halo_px + (overlap_cells + 2) * CELL_PX
    screen_scale = compute_screen_scale(spec)
    if screen_scale == 1:
        return margin_px
    # A cell of the screen may straddle the border of the area, and has its halo beyond that.
    return max(margin_px, math.ceil((SCREEN_HALO_CELLS + 1) * screen_scale) * CELL_PX)


@dataclass
class Cascade:
    """Predicts images, running the ensemble only where the screen and the verifier flag cells.

    Attributes:
        runner: Executes the networks.
        use_screen: If false, every observed cell is segmented.
        outputs: The outputs to predict. Panels of the first are followed across crop edges.
        executor: Runs the tiles and batches. It must be in-process, since they use shared arrays.
    """

    runner: CascadeRunner
    use_screen: bool = True
    outputs: tuple[str, ...] = (ENSEMBLE_OUTPUT,)
    executor: Executor = SERIAL_EXECUTOR

    def predict_block(
        self,
        pixels: np.ndarray,
        observed_cells: np.ndarray,
        window: Window | None = None,
        deferred: DeferredPixels | None = None,
    ) -> Prediction:
        """Predict an image that includes its margin.

        Args:
            pixels: (y, x, band) uint8, in whole cells, with `compute_margin_px` on each side.
            observed_cells: (row, column) bool: the cells that have imagery.
            window: The extent of `pixels` on the scan's grid, which aligns the screen's cells. By
                default, the grid's origin is the first pixel inside the margin.
            deferred: Fills `pixels` on demand. The uploaded image must be a view of them.

        Returns:
            A prediction whose window is all of `pixels`.
        """
        spec = self.runner.spec
        is_screened = self.use_screen and spec.screen is not None
        margin_px = compute_margin_px(spec)
        window = window or Window(0, 0, *pixels.shape[:2]).translate(-margin_px, -margin_px)
        core_cells = _clear_border(observed_cells, margin_px)
        # Crops extend into the margin, to follow panels that start in the next block, and so that
        # two blocks refine an object on their border with the same crop.
        allowed_cells = core_cells
        if is_screened or spec.refinement:
            allowed_cells = _clear_border(observed_cells, spec.ensemble.halo_px)
        # A seam on the block's border is detectable only if the cells beyond it are segmented.
        border_cells = np.zeros_like(observed_cells)
        if spec.refinement and not is_screened:
            border_cells = _clear_border(observed_cells, margin_px - CELL_PX)

        image = self.runner.upload_image(pixels)
        pending_cells = core_cells
        load_crops = deferred.load_crops if deferred else _ignore_crops
        if is_screened:
            if deferred:
                screen_scores = self._screen_deferred(deferred, allowed_cells)
            else:
                screen_scores = self.screen_block(pixels, image, window, allowed_cells)
            pending_cells = self.flag_cells(image, screen_scores, allowed_cells)
        prediction = Prediction(
            window=Window(0, 0, *pixels.shape[:2]),
            outputs=self.outputs,
            segmented_cells=np.zeros_like(observed_cells),
            positive_cells=np.zeros_like(observed_cells),
        )
        first_pass = CoreMosaic(observed_cells.shape, len(self.outputs))
        # Panels are followed across crop edges, so one flagged cell yields the entire panel.
        while pending_cells.any():
            results = self._predict_cores(image, pending_cells, load_crops)
            frontier = self._add_cores(results, prediction, first_pass)
            pending_cells = (frontier | border_cells) & allowed_cells & ~prediction.segmented_cells
        if spec.refinement:
            runner = self.runner
            refiner = Refiner(
                spec, pixels, runner.segment_pixels, runner.batching, self.executor, load_crops
            )
            refiner.refine_prediction(prediction, first_pass, allowed_cells)
        return prediction

    def predict_image(self, pixels: np.ndarray) -> Prediction:
        """Predict a standalone image, padded with black as at the edge of a scan.

        Args:
            pixels: (y, x, band) uint8, of any size.

        Returns:
            A prediction whose rasters have the shape of the image.
        """
        margin_px = compute_margin_px(self.runner.spec)
        window = Window(0, 0, *pixels.shape[:2])
        padded_window = window.snap_outward(CELL_PX).pad(margin_px)
        padded_pixels = np.zeros((*padded_window.shape, pixels.shape[2]), np.uint8)
        padded_pixels[window.get_slices_in(padded_window)] = pixels

        padded_cells = padded_window.scale_down(CELL_PX)
        cell_slices = window.scale_down(CELL_PX).get_slices_in(padded_cells)
        observed_cells = np.zeros(padded_cells.shape, bool)
        observed_cells[cell_slices] = True
        prediction = self.predict_block(padded_pixels, observed_cells)
        return replace(
            prediction,
            window=window.translate(margin_px, margin_px),
            segmented_cells=prediction.segmented_cells[cell_slices],
            positive_cells=prediction.positive_cells[cell_slices],
        )

    def flag_cells(
        self,
        image: Any,
        screen_scores: np.ndarray,
        allowed_cells: np.ndarray,
        odds_factor: float = 1,
    ) -> np.ndarray:
        """Select the cells that pass the screen and, if the model has one, the verifier.

        Args:
            image: The uploaded image.
            screen_scores: (row, column) result of `screen_block`.
            allowed_cells: (row, column) bool: the candidates.
            odds_factor: Multiplies the odds of both thresholds.

        Returns:
            (row, column) bool.
        """
        meets_threshold = partial(_meets_threshold, odds_factor=odds_factor)
        spec = self.runner.spec
        flagged_cells = allowed_cells & meets_threshold(screen_scores, spec.screen_threshold)
        if spec.verifier and spec.verifier.threshold:
            joint_scores = self.compute_joint_scores(image, screen_scores, flagged_cells)
            flagged_cells &= meets_threshold(joint_scores, spec.verifier.threshold)
        return flagged_cells

    def screen_block(
        self, pixels: np.ndarray, image: Any, window: Window, requested_cells: np.ndarray
    ) -> np.ndarray:
        """Run the screen at `spec.screen_gsd`, so that finer imagery costs no more per km².

        Args:
            pixels: (y, x, band) uint8 at `spec.gsd`, in whole cells.
            image: The uploaded `pixels`.
            window: The extent of `pixels` on the scan's grid.
            requested_cells: (row, column) bool. The result is meaningful only in these cells.

        Returns:
            (row, column) float32 panel probabilities of the cells of `pixels`.
        """
        scale = compute_screen_scale(self.runner.spec)
        if scale == 1:
            return self.compute_screen_scores(image, requested_cells)
        grid = ScreenGrid(window, scale)
        screen_pixels = grid.resample_pixels(pixels, self.executor)
        return self._screen_resampled(grid, screen_pixels, requested_cells)

    def _screen_deferred(self, deferred: DeferredPixels, requested_cells: np.ndarray) -> np.ndarray:
        """Return the screen's scores, and load the pixels that the verifier needs for them."""
        scores = self._screen_resampled(
            deferred.screen_grid, deferred.screen_pixels, requested_cells
        )
        candidates = requested_cells & _meets_threshold(scores, self.runner.spec.screen_threshold)
        deferred.load_crops(_list_verifier_crops(candidates))
        return scores

    def _screen_resampled(
        self, grid: ScreenGrid, screen_pixels: np.ndarray, requested_cells: np.ndarray
    ) -> np.ndarray:
        screen_image = self.runner.upload_image(screen_pixels)
        screen_cells = grid.convert_to_screen_cells(requested_cells)
        return grid.convert_to_scan_cells(self.compute_screen_scores(screen_image, screen_cells))

    def compute_screen_scores(self, image: Any, requested_cells: np.ndarray) -> np.ndarray:
        """Run the screen on the pixels of `image`, without resampling them.

        Args:
            image: The uploaded image.
            requested_cells: (row, column) bool.

        Returns:
            (row, column) float32 panel probabilities; 0 in tiles without a requested cell.
        """
        scores = np.zeros(requested_cells.shape, np.float32)
        tile_side = self.runner.batching.screen_tile_px // CELL_PX
        tiles = [
            tile
            for tile in Window(0, 0, *scores.shape).iter_tiles(tile_side)
            if requested_cells[tile.slices].any()
        ]
        list(self.executor.map(partial(self._screen_tile, image, scores), tiles))
        return scores

    def compute_joint_scores(
        self, image: Any, screen_scores: np.ndarray, requested_cells: np.ndarray
    ) -> np.ndarray:
        """Run the verifier, and combine its scores with the screen's.

        Args:
            image: The uploaded image.
            screen_scores: (row, column) result of `screen_block`.
            requested_cells: (row, column) bool. The result is meaningful only in these cells.

        Returns:
            (row, column) probabilities whose odds are the product of both networks' odds.
        """
        uncertain_cells = requested_cells & (screen_scores < _SKIP_VERIFIER_SCORE)
        batches = self.runner.batching.split_batches(
            "verifier", np.argwhere(uncertain_cells), VERIFIER_CROP_PX**2
        )
        batch_scores = self.executor.map(partial(self.runner.verify_cells, image), batches)
        verifier_scores = np.ones_like(screen_scores)
        verifier_scores[uncertain_cells] = np.concatenate([[], *batch_scores])
        panel = screen_scores * verifier_scores
        background = (1 - screen_scores) * (1 - verifier_scores)
        return panel / (panel + background + 1e-20)

    def _screen_tile(self, image: Any, scores: np.ndarray, tile: Window) -> None:
        """Fill one tile of `scores`. An out-of-memory error halves this and all later tiles."""
        padded_tile = _add_screen_halo(tile, Window(0, 0, *scores.shape))
        half_side_px = max(tile.shape) * CELL_PX // 2
        try:
            tile_scores = self.runner.screen_window(image, padded_tile.scale_up(CELL_PX))
        except self.runner.out_of_memory_error:
            if half_side_px < _MIN_SCREEN_TILE_PX:
                raise
        else:
            scores[tile.slices] = tile_scores[tile.get_slices_in(padded_tile)]
            return
        # Retry outside the handler, whose traceback keeps the failed tensors allocated.
        batching = self.runner.batching
        batching.screen_tile_px = min(batching.screen_tile_px, half_side_px)
        for subtile in tile.iter_tiles(batching.screen_tile_px // CELL_PX):
            self._screen_tile(image, scores, subtile)

    def _predict_cores(
        self, image: Any, cells: np.ndarray, load_crops: CropLoader
    ) -> Iterator[tuple[Window, np.ndarray]]:
        """Cover `cells` with cores, and yield each core with its (output, 2, y, x) result."""
        ensemble = self.runner.spec.ensemble
        cores_by_shape = defaultdict(list)
        for core in plan_cores(cells, compute_core_shapes(ensemble), ensemble.halo_px // CELL_PX):
            cores_by_shape[core.shape].append(core)

        def get_crop(core: Window) -> Window:
            return core.scale_up(CELL_PX).pad(ensemble.halo_px)

        def segment_batch(cores: list[Window]) -> np.ndarray:
            return self.runner.segment_crops(image, list(map(get_crop, cores)), self.outputs)

        batches: list[list[Window]] = []
        for _, cores in sorted(cores_by_shape.items()):
            pixels_per_crop = math.prod(get_crop(cores[0]).shape)
            batches += self.runner.batching.split_batches("ensemble", cores, pixels_per_crop)
        load_crops([get_crop(core) for batch in batches for core in batch])
        batch_results = self.executor.map(segment_batch, batches)
        for batch, results in zip(batches, batch_results, strict=True):
            yield from zip(batch, results, strict=True)

    def _add_cores(
        self,
        results: Iterator[tuple[Window, np.ndarray]],
        prediction: Prediction,
        first_pass: CoreMosaic,
    ) -> np.ndarray:
        """Add cores to both results, and return the adjacent cells that panels extend into."""
        spec = self.runner.spec
        halo_px = spec.ensemble.halo_px
        all_cells = first_pass.cell_window
        padded_frontier = np.zeros(all_cells.pad(1).shape, bool)
        for planned_core, result in results:
            core = planned_core & all_cells
            core_window = core.scale_up(CELL_PX)
            height, width = core_window.shape
            first_pass.add_core(core, result[..., :height, :width])
            probability = result[:, 0, :height, :width]
            classes = result[:, 1, :height, :width]
            panel_mask = probability >= spec.postprocess.threshold_steps
            has_panels = panel_mask.any()
            prediction.probability_patches.append((core_window, probability))
            if has_panels or prediction.positive_cells[core.slices].any():
                prediction.class_patches.append((core_window, classes * panel_mask))
            prediction.segmented_cells[core.slices] = True
            prediction.crop_pixels += (height + 2 * halo_px) * (width + 2 * halo_px)
            if has_panels:
                prediction.positive_cells[core.slices] = True
                _extend_frontier(padded_frontier, core.translate(1, 1), panel_mask[0])
        return padded_frontier[1:-1, 1:-1]


def _meets_threshold(scores: np.ndarray, threshold: float, odds_factor: float = 1) -> np.ndarray:
    return scores * (1 - threshold) >= odds_factor * threshold * (1 - scores)


def _list_verifier_crops(cells: np.ndarray) -> list[Window]:
    return [
        Window(row, column, row + 1, column + 1).scale_up(CELL_PX).pad(VERIFIER_HALO_PX)
        for row, column in np.argwhere(cells).tolist()
    ]


def _ignore_crops(crops: Sequence[Window]) -> None:
    """The `CropLoader` of an image that is entirely at full resolution."""


def _add_screen_halo(tile: Window, all_cells: Window) -> Window:
    """Shift the halo inward at the image's edge, so that all full tiles have one shape."""
    padded_tile = tile.pad(SCREEN_HALO_CELLS)
    rows = max(-padded_tile.top, 0) - max(padded_tile.bottom - all_cells.bottom, 0)
    columns = max(-padded_tile.left, 0) - max(padded_tile.right - all_cells.right, 0)
    return padded_tile.translate(rows, columns) & all_cells


def _clear_border(cells: np.ndarray, border_px: int) -> np.ndarray:
    """Return a copy of (row, column) bool `cells` that is false within `border_px` of its edge."""
    interior = slice(border_px // CELL_PX, -(border_px // CELL_PX))
    interior_cells = np.zeros_like(cells)
    interior_cells[interior, interior] = cells[interior, interior]
    return interior_cells


def _extend_frontier(frontier: np.ndarray, core: Window, panel_mask: np.ndarray) -> None:
    """Set the cells around `core` in which its (y, x) `panel_mask` touches the edge."""

    def reduce_to_cells(edge: np.ndarray) -> np.ndarray:
        return np.asarray(edge.reshape(len(edge), -1, CELL_PX).any(axis=(0, 2)))

    rows, columns = core.slices
    frontier[core.top - 1, columns] |= reduce_to_cells(panel_mask[:_EDGE_PX])
    frontier[core.bottom, columns] |= reduce_to_cells(panel_mask[-_EDGE_PX:])
    frontier[rows, core.left - 1] |= reduce_to_cells(panel_mask.T[:_EDGE_PX])
    frontier[rows, core.right] |= reduce_to_cells(panel_mask.T[-_EDGE_PX:])
