"""On a grid finer than the model's `gsd`, the screen runs at that `gsd`, aligned to the origin."""

import pickle
from fractions import Fraction

import numpy as np
import pytest

from solarscale.core.executor import SERIAL_EXECUTOR
from solarscale.geo.window import Window
from solarscale.models.backends.base import Backend, Batching
from solarscale.models.cascade import Cascade, compute_margin_px
from solarscale.models.runner import Runner
from solarscale.models.screen_grid import ScreenGrid, compute_screen_scale
from solarscale.models.spec import CELL_PX, ModelSpec

MODEL_SPEC = ModelSpec(gsd=0.3, min_gsd=0.1, mean=(0,) * 3, std=(1,) * 3)
SCAN_GSDS = (0.1, 0.13, 0.15, 0.2, 0.21, 0.22, 0.25)


class ContextBackend(Backend):
    """Its screen scores a cell by the sum of band 0 in it and in the cells three steps away."""

    out_of_memory_error = MemoryError

    def __init__(self):
        self.batching = Batching()
        self.screened_pixel_count = 0

    def upload_array(self, array):
        return array

    def score_cells(self, graph_name, batch):
        _, height, width, _ = batch.shape
        self.screened_pixel_count += height * width
        sums = batch[0, ..., 0].reshape(height // CELL_PX, CELL_PX, -1, CELL_PX).sum(axis=(1, 3))
        padded_sums = np.pad(sums, 3)
        return (sums + padded_sums[:-6, :-6] + padded_sums[6:, 6:])[None] / np.float32(1 << 18)

    def segment_batch(self, batch, outputs):
        raise NotImplementedError


def build_cascade(gsd):
    return Cascade(Runner(MODEL_SPEC.model_copy(update={"gsd": gsd}), ContextBackend()))


def screen_pixels(cascade, pixels, window):
    all_cells = np.ones(window.scale_down(CELL_PX).shape, bool)
    return cascade.screen_block(pixels, pixels, window, all_cells)


@pytest.mark.parametrize(
    ("min_gsd", "gsd", "expected_scale"),
    [(0.1, 0.2, "3/2"), (0.1, 0.25, "6/5"), (0.1, 0.3, "1"), (0.1, 0.6, "1"), (None, 0.2, "1")],
)
def test_screen_scale_relates_scan_gsd_to_stored_gsd(min_gsd, gsd, expected_scale):
    spec = MODEL_SPEC.model_copy(update={"min_gsd": min_gsd, "gsd": gsd})
    assert compute_screen_scale(pickle.loads(pickle.dumps(spec))) == Fraction(expected_scale)


def test_screen_block_screens_pixels_of_model_gsd():
    cascade = build_cascade(0.2)
    screen_pixels(cascade, np.zeros((480, 960, 3), np.uint8), Window(0, 0, 480, 960))
    assert cascade.runner.backend.screened_pixel_count == 320 * 640


@pytest.mark.parametrize("gsd", SCAN_GSDS)
def test_screen_block_scores_are_independent_of_window(gsd):
    cascade = build_cascade(gsd)
    margin_px = compute_margin_px(cascade.runner.spec)
    window = Window(-320, -320, 400, 1440)
    pixels = np.random.default_rng(0).integers(0, 256, (*window.shape, 3), np.uint8)
    expected = screen_pixels(cascade, pixels, window)
    for offset_px in range(-48, 64, CELL_PX):
        core = Window(0, 0, 80, 1120).translate(offset_px, offset_px)
        padded_core = core.pad(margin_px)
        actual = screen_pixels(cascade, pixels[padded_core.get_slices_in(window)], padded_core)
        cells = core.scale_down(CELL_PX)
        assert np.array_equal(
            actual[cells.get_slices_in(padded_core.scale_down(CELL_PX))],
            expected[cells.get_slices_in(window.scale_down(CELL_PX))],
        )


@pytest.mark.parametrize("band_count", [1, 3, 6])
def test_screen_grid_maps_object_to_overlapping_cells(band_count):
    grid = ScreenGrid(Window(-16, 32, 96, 160), Fraction(3, 2))
    pixels = np.zeros((*grid.window.shape, band_count), np.uint8)
    pixels[Window(26, 98, 30, 102).get_slices_in(grid.window)] = 255
    resampled = grid.resample_pixels(pixels, SERIAL_EXECUTOR)
    scores = resampled.reshape(6, CELL_PX, 8, CELL_PX, band_count).max(axis=(1, 3, 4))
    # The screen's cell covers rows 24 to 48 and columns 96 to 120 of the scan's grid.
    flagged_cells = np.argwhere(grid.convert_to_scan_cells(scores)) + np.array([-1, 2])
    assert flagged_cells.tolist() == [[1, 6], [1, 7], [2, 6], [2, 7]]
