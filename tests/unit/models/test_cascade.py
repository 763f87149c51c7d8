"""Screening, verification and segmentation."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from examples.town import generate_town
from solarscale.models.artifact import load_model
from solarscale.models.cascade import Cascade
from solarscale.models.runner import load_runner
from solarscale.models.spec import CELL_PX, SCREENED_OUT
from tests.helpers.models import build_stub_model, needs_cuda
from tests.helpers.synthetic import paint_panels


class ScreenStubRunner:
    """Implements only `CascadeRunner`, and passes the screen's scores through `transform`."""

    def __init__(self, runner, transform):
        self._runner = runner
        self._transform = transform
        self.spec = runner.spec
        self.batching = runner.batching
        self.out_of_memory_error = runner.out_of_memory_error
        self.upload_image = runner.upload_image
        self.verify_cells = runner.verify_cells
        self.segment_crops = runner.segment_crops

    def screen_window(self, image, window):
        return self._transform(self._runner.screen_window(image, window))


@pytest.fixture
def tinted_pixels():
    """One panel, and in cell rows 5 to 8 a blue tint that only the screen flags."""
    pixels = paint_panels((150, 300), [(20, 30, 32, 50)])
    pixels[90:130, 100:250, 2] += 40
    return pixels


@pytest.mark.parametrize(
    ("device", "precision"),
    [
        ("cpu", "float32"),
        ("cpu", "bfloat16"),
        ("cpu", "int8"),
        pytest.param("cuda", "float32", marks=needs_cuda),
        pytest.param("cuda", "float16", marks=needs_cuda),
        pytest.param("cuda", "bfloat16", marks=needs_cuda),
    ],
)
@pytest.mark.parametrize("use_screen", [True, False])
def test_predict_image_is_exact_on_every_backend(
    request, two_panel_pixels, device, precision, use_screen
):
    model = request.getfixturevalue("int8_model" if precision == "int8" else "float_model")
    runner = load_runner(model, device, precision)
    prediction = Cascade(runner, use_screen, ("b", "ensemble")).predict_image(two_panel_pixels)
    assert runner.backend.precision == precision
    for classes in prediction.classes.values():
        assert np.array_equal(classes, two_panel_pixels[..., 2] > 200)
    assert (prediction.probability["ensemble"] == SCREENED_OUT).any() == use_screen


def test_predict_image_is_independent_of_executor(int8_model, two_panel_pixels):
    runner = load_runner(int8_model, precision="int8", thread_count=1)
    expected = Cascade(runner).predict_image(two_panel_pixels)
    with ThreadPoolExecutor(3) as executor:
        actual = Cascade(runner, executor=executor).predict_image(two_panel_pixels)
    assert np.array_equal(actual.probability["ensemble"], expected.probability["ensemble"])


def test_predict_image_follows_long_panel_from_one_cell(two_panel_pixels):
    def flag_one_cell(scores):
        margin_cells = 3
        scores = np.zeros_like(scores)
        scores[margin_cells + 6, margin_cells + 9] = 1
        return scores

    runner = ScreenStubRunner(load_runner(build_stub_model()), flag_one_cell)
    prediction = Cascade(runner).predict_image(two_panel_pixels)
    assert prediction.classes["ensemble"].sum() == 8 * 280


def test_verifier_skips_cells_with_high_screen_score(int8_model, tinted_pixels):
    prediction = Cascade(load_runner(int8_model)).predict_image(tinted_pixels)
    assert prediction.segmented_cells[6:8, 7:15].all()


def test_verifier_rejects_false_positives_of_screen(int8_model, tinted_pixels):
    def predict_with_lower_scores(model):
        runner = ScreenStubRunner(load_runner(model), lambda scores: 0.6 * scores)
        return Cascade(runner).predict_image(tinted_pixels)

    verified = predict_with_lower_scores(int8_model)
    unverified = predict_with_lower_scores(int8_model.replace_spec(verifier=None))
    assert np.array_equal(verified.classes["ensemble"], unverified.classes["ensemble"])
    assert unverified.segmented_cells[6:8, 7:15].all()
    assert not verified.segmented_cells[5:].any()


def test_verifier_with_zero_threshold_does_not_run(int8_model, tinted_pixels):
    verifier = int8_model.spec.verifier.model_copy(update={"threshold": 0})
    model = int8_model.replace_spec(verifier=verifier)
    runner = ScreenStubRunner(load_runner(model), lambda scores: 0.6 * scores)
    del runner.verify_cells
    assert Cascade(runner).predict_image(tinted_pixels).segmented_cells[6:8, 7:15].all()


def compute_town_scores(max_window_px):
    """Screen a 768 px town on a device that runs out of memory above `max_window_px`."""
    runner = load_runner(load_model())

    def check_memory(scores):
        if max(scores.shape) * CELL_PX > max_window_px:
            raise runner.out_of_memory_error
        return scores

    image = runner.upload_image(generate_town(seed=1, side_px=768).pixels)
    cascade = Cascade(ScreenStubRunner(runner, check_memory))
    return cascade.compute_screen_scores(image, np.ones((48, 48), bool))


def test_compute_screen_scores_shrinks_tiles_when_out_of_memory():
    assert np.allclose(compute_town_scores(500), compute_town_scores(math.inf), atol=1e-5)


def test_compute_screen_scores_raises_when_smallest_tile_is_out_of_memory():
    with pytest.raises(load_runner(load_model()).out_of_memory_error):
        compute_town_scores(0)
