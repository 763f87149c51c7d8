"""Segmenting doubtful objects and seams a second time."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from solarscale.core.config import validate_config
from solarscale.core.errors import InputError
from solarscale.evaluation.predictor import Predictor
from solarscale.geo.window import Window
from solarscale.models.artifact import load_model
from solarscale.models.backends.base import Backend, Batching, GpuBatching
from solarscale.models.cascade import Cascade, compute_margin_px
from solarscale.models.crops import compute_refinement_shapes
from solarscale.models.runner import Runner, load_runner
from solarscale.models.spec import (
    CELL_PX,
    PROBABILITY_STEPS,
    SCREENED_OUT,
    EnsembleSpec,
    ModelSpec,
    RefinementSpec,
)
from tests.helpers.models import build_stub_model, needs_cuda

HALO_PX = 16
REFINEMENT = RefinementSpec(overlap_px=16, doubtful_range=(0.5, 0.9), views=2)


class FunctionBackend(Backend):
    """A backend whose ensemble is a function of a crop, and whose screen flags nonzero band 0."""

    out_of_memory_error = MemoryError

    def __init__(self, segment_crop, batching):
        self._segment_crop = segment_crop
        self.batching = batching

    def upload_array(self, array):
        return array

    def score_cells(self, graph_name, batch):
        _, height, width, _ = batch.shape
        cells = batch[..., 0].reshape(-1, height // CELL_PX, CELL_PX, width // CELL_PX, CELL_PX)
        return cells.any(axis=(2, 4)).astype(np.float32)

    def segment_batch(self, batch, outputs):
        probability = np.stack([self._segment_crop(crop) for crop in batch])
        classes = np.maximum(batch[..., 2], 1)
        results = np.stack([probability, classes], axis=1)[:, None].astype(np.uint8)
        return results[..., HALO_PX:-HALO_PX, HALO_PX:-HALO_PX]


def read_band_1(crop):
    return crop[..., 1]


def reject_without_context(crop):
    """Return band 1 within 28 px of a nonzero band 0 in the crop, so the crop's border matters."""
    has_context = cv2.dilate(crop[..., 0], np.ones((57, 57), np.uint8)) > 0
    return crop[..., 1] * has_context


def build_cascade(segment_crop, refinement, use_screen=True, batching=None, **spec_fields):
    spec = ModelSpec(gsd=0.3, mean=(0,) * 3, std=(1,) * 3, refinement=refinement, **spec_fields)
    backend = FunctionBackend(segment_crop, batching or Batching())
    return Cascade(Runner(spec, backend), use_screen)


def paint_object(shape, window, probability_steps):
    """Band 0 is what the screen flags, band 1 the probability, and band 2 the class."""
    pixels = np.zeros((*shape, 3), np.uint8)
    pixels[window.slices] = (1, probability_steps, 1)
    return pixels


def paint_context_dependent_array(left):
    """An array of 88 px whose middle is over `HALO_PX` from its flagged ends."""
    window = Window(40, left, 60, left + 88)
    pixels = paint_object((96, 640), window, PROBABILITY_STEPS)
    pixels[:, left + 16 : left + 72, 0] = 0
    return pixels


def count_objects(classes):
    return cv2.connectedComponents(classes)[0] - 1


@pytest.mark.parametrize("batching", [Batching(), GpuBatching()])
def test_refinement_removes_seam_at_crop_border(batching):
    pixels = paint_context_dependent_array(left=64)
    unrefined = build_cascade(reject_without_context, None).predict_image(pixels)
    assert count_objects(unrefined.classes["ensemble"]) > 1

    cascade = build_cascade(reject_without_context, RefinementSpec(), batching=batching)
    refined = cascade.predict_image(pixels)
    assert np.array_equal(refined.classes["ensemble"], pixels[..., 1] > 0)


@pytest.mark.parametrize("use_screen", [True, False])
@pytest.mark.parametrize("left", range(448, 528, 12))
def test_refinement_is_independent_of_crop_and_cell_borders(left, use_screen):
    pixels = paint_context_dependent_array(left)
    prediction = build_cascade(reject_without_context, REFINEMENT, use_screen).predict_image(pixels)
    assert np.array_equal(prediction.classes["ensemble"], pixels[..., 1] > 0)


@pytest.mark.parametrize("use_screen", [True, False])
@pytest.mark.parametrize("block_px", [96, 128, 640])
def test_refinement_is_independent_of_block_size(block_px, use_screen):
    pixels = paint_context_dependent_array(left=64)
    cascade = build_cascade(reject_without_context, REFINEMENT, use_screen)
    margin_px = compute_margin_px(cascade.runner.spec)
    padded_pixels = np.pad(pixels, [(margin_px, margin_px)] * 2 + [(0, 0)])
    classes = np.zeros(pixels.shape[:2], np.uint8)
    for core in Window(0, 0, *classes.shape).iter_tiles(block_px):
        window = core.pad(margin_px)
        block_pixels = padded_pixels[window.translate(margin_px, margin_px).slices].copy()
        observed_cells = np.ones(window.scale_down(CELL_PX).shape, bool)
        prediction = cascade.predict_block(block_pixels, observed_cells)
        classes[core.slices] = prediction.classes["ensemble"][core.get_slices_in(window)]
    assert np.array_equal(classes, pixels[..., 1] > 0)


@pytest.mark.parametrize("probability_steps", [100, 245])
def test_refinement_skips_object_outside_doubtful_range(probability_steps):
    pixels = paint_object((96, 96), Window(38, 38, 58, 58), probability_steps)
    unrefined = build_cascade(read_band_1, None).predict_image(pixels)
    refined = build_cascade(read_band_1, REFINEMENT).predict_image(pixels)
    assert refined.crop_pixels == unrefined.crop_pixels
    assert np.array_equal(refined.probability["ensemble"], unrefined.probability["ensemble"])


@pytest.mark.parametrize(("view_count", "expected_steps"), [(1, 200), (2, 150), (4, 150)])
def test_refinement_averages_views_of_doubtful_object(view_count, expected_steps):
    def halve_if_flipped(crop):
        is_flipped = crop[len(crop) // 2 :, :, 2].max() > 1
        return crop[..., 1] // (2 if is_flipped else 1)

    window = Window(38, 36, 58, 60)
    pixels = paint_object((96, 96), window, 200)
    pixels[30, 48, 2] = 2
    refinement = REFINEMENT.model_copy(update={"views": view_count})
    prediction = build_cascade(halve_if_flipped, refinement).predict_image(pixels)
    probability = prediction.probability["ensemble"]
    assert (probability[window.slices] == expected_steps).all()
    assert prediction.crop_pixels == 64**2 + view_count * 96**2
    assert np.count_nonzero(probability[probability != SCREENED_OUT]) == 20 * 24


def test_refinement_blends_crops_of_large_object():
    def scale_by_crop_mean(crop):
        return np.where(crop[..., 1] > 0, np.interp(crop[..., 2].mean(), (20, 220), (130, 220)), 0)

    pixels = paint_object((576, 1088), Window(0, 0, 576, 1088), 1)
    pixels[..., 2] = np.linspace(1, 250, 1088)

    def compute_max_step(refinement):
        prediction = build_cascade(scale_by_crop_mean, refinement).predict_image(pixels)
        return np.abs(np.diff(prediction.probability["ensemble"].astype(int))).max()

    assert compute_max_step(None) >= 20
    assert compute_max_step(REFINEMENT) <= 5


def test_refinement_preserves_classes_and_cell_masks():
    pixels = paint_object((100, 150), Window(0, 100, 40, 150), 200)
    pixels[:40, 130:, 2] = 2
    classes = ("background", "roof", "ground")
    prediction = build_cascade(read_band_1, REFINEMENT, classes=classes).predict_image(pixels)
    assert np.array_equal(prediction.classes["ensemble"], pixels[..., 2])

    def expand_cells(cells):
        return cells.repeat(CELL_PX, axis=0).repeat(CELL_PX, axis=1)[:100, :150]

    is_segmented = prediction.probability["ensemble"] != SCREENED_OUT
    assert np.array_equal(is_segmented, expand_cells(prediction.segmented_cells))
    assert expand_cells(prediction.positive_cells)[pixels[..., 2] > 0].all()


def test_refinement_uses_only_valid_shape_of_flattening_head():
    def check_shape(crop):
        assert crop.shape[:2] == (48, 48)
        return read_band_1(crop)

    ensemble = {"members": {"cnn": {"kind": "cnn", "input_px": 48}}}
    pixels = paint_object((96, 96), Window(30, 30, 70, 70), 200)
    prediction = build_cascade(check_shape, REFINEMENT, ensemble=ensemble).predict_image(pixels)
    assert np.array_equal(prediction.classes["ensemble"], pixels[..., 2])


@pytest.mark.parametrize("context_px", [24, 32, 40])
def test_compute_refinement_shapes_respects_stride(context_px):
    spec = EnsembleSpec(members={"unet": {"kind": "smp", "depth": 5}})
    sides = np.array(compute_refinement_shapes(spec, context_px))
    assert not ((sides * CELL_PX + 2 * context_px) % 32).any()


@pytest.mark.parametrize(
    ("device", "precision"),
    [("cpu", "float32"), ("cpu", "int8"), pytest.param("cuda", "float16", marks=needs_cuda)],
)
@pytest.mark.parametrize("use_screen", [True, False])
def test_refinement_is_exact_on_every_backend(
    int8_model, two_panel_pixels, device, precision, use_screen
):
    refinement = RefinementSpec(overlap_px=8, doubtful_range=(0, 1), views=4)
    runner = load_runner(int8_model.replace_spec(refinement=refinement), device, precision, 1)
    with ThreadPoolExecutor(2) as executor:
        cascade = Cascade(runner, use_screen, ("b", "ensemble"), executor)
        prediction = cascade.predict_image(two_panel_pixels)
    for classes in prediction.classes.values():
        assert np.array_equal(classes, two_panel_pixels[..., 2] > 200)


def test_predictor_refines_every_output(float_model, two_panel_pixels):
    model = float_model.replace_spec(refinement=RefinementSpec(doubtful_range=(0, 1)))
    for output, prediction in Predictor(model, device="cpu").predict_outputs(two_panel_pixels):
        assert np.array_equal(prediction.classes[output], two_panel_pixels[..., 2] > 200)


def test_refinement_is_stored_as_format_2(tmp_path):
    assert "refinement" not in build_stub_model().spec.model_dump()
    build_stub_model(refinement=REFINEMENT).save(tmp_path)
    spec = load_model(tmp_path).spec
    assert (spec.format_version, spec.refinement) == (2, REFINEMENT)


@pytest.mark.parametrize(
    "values", [{"doubtful_range": [0.9, 0.5]}, {"overlap_px": 12}, {"overlap_px": 0}, {"views": 5}]
)
def test_refinement_spec_rejects_invalid_values(values):
    with pytest.raises(InputError, match=next(iter(values))):
        validate_config(RefinementSpec, values, "config")
