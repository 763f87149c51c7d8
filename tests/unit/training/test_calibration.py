"""Calibration, on the stub model, whose pixel probabilities are known."""

from dataclasses import replace

import numpy as np
import pytest

from solarscale.core.constants import IGNORE_LABEL
from solarscale.core.executor import SERIAL_EXECUTOR
from solarscale.core.progress import ignore_progress
from solarscale.datasets.chips import ChipSample
from solarscale.models.spec import Postprocess
from solarscale.postprocessing.confidence import apply_confidence_model
from solarscale.training import calibration, calibration_views
from solarscale.training.augmentation.transforms import NO_AUGMENTATION
from solarscale.training.calibration import calibrate_model, collect_results
from solarscale.training.calibration_predictions import DETECTION_DTYPE
from solarscale.training.cascade_calibration import INITIAL_THRESHOLDS
from solarscale.training.chip_cache import ChipPool
from solarscale.training.config import TrainingConfig
from solarscale.training.data import WeightedChip, extend_pool
from solarscale.training.postprocess_calibration import (
    ValidationResults,
    filter_by_confidence,
    select_postprocess,
)
from tests.helpers.chips import InMemoryChip, paint_chip
from tests.helpers.models import build_stub_model

CONFIG = TrainingConfig(augmentation=NO_AUGMENTATION)
PANEL = (20, 20, 30, 40)


def build_pool(*chips):
    return ChipPool(chips, [1] * len(chips))


def collect_stub_results(pool, parent=None):
    return collect_results(build_stub_model(), pool, CONFIG, "cpu", ignore_progress, parent)


def build_detections(count, area_m2, truth_area_m2, mean_probability=0.9):
    """Return identical detections, which are false positives if `truth_area_m2` is 0."""
    is_real = truth_area_m2 > 0
    record = (mean_probability, area_m2, truth_area_m2, is_real, is_real, False, np.ones((2, 1)), 1)
    return np.array([record] * count, DETECTION_DTYPE)


def build_results(detections_by_threshold, truth_areas_m2):
    detections = {key: np.concatenate(parts) for key, parts in detections_by_threshold.items()}
    weights = np.ones(len(truth_areas_m2))
    return ValidationResults(detections, np.array(truth_areas_m2), weights, np.zeros((2, 1)))


def test_calibration_loads_each_chip_once_and_scores_model():
    pool = build_pool(paint_chip((64, 64), [PANEL]), paint_chip((64, 64)))
    model = calibrate_model(build_stub_model(), pool, CONFIG, "cpu", ignore_progress)
    expected_scores = {"objects": 1, "precision": 1, "recall": 1, "f1": 1, "area_error": 0}
    assert model.spec.scores["validation"] == expected_scores | {"is_reliable": False}
    assert model.spec.postprocess.confidence_model is not None
    assert [chip.load_count for chip in pool.chips] == [1, 1]


def test_calibrate_false_keeps_postprocess():
    config = CONFIG.model_copy(update={"calibrate": False})
    pool = build_pool(paint_chip((64, 64), [PANEL]))
    model = calibrate_model(build_stub_model(), pool, config, "cpu", ignore_progress)
    assert model.spec.postprocess == Postprocess()


def test_fragment_of_large_label_is_real_but_unmatched():
    chip = paint_chip((96, 96), [PANEL, (80, 70, 90, 90)])
    chip.sample.labels[:] = 0
    chip.sample.labels[10:60, 10:60] = 1
    detections = collect_stub_results(build_pool(chip)).detections[0.5]
    assert set(detections[["is_real", "is_match"]].tolist()) == {(True, False), (False, False)}
    assert detections["weight"].sum() == pytest.approx(2)


def test_ignored_pixels_yield_no_detections():
    chip = paint_chip((128, 64), [PANEL, (100, 20, 110, 40)])
    chip.sample.labels[64:] = IGNORE_LABEL
    assert collect_stub_results(build_pool(chip)).detections[0.5]["is_match"].all()


def test_fine_chip_is_predicted_at_its_own_pixel_size():
    entry = WeightedChip(paint_chip((64, 64), [(21, 21, 30, 40)]), weight=1, scale=0.5)
    _, coarse_chip = extend_pool(build_pool(), [entry]).chips
    detections = collect_stub_results(build_pool(coarse_chip)).detections[0.5]
    assert detections["area_m2"] == pytest.approx(9 * 19 * 0.15**2)


def test_prediction_stops_at_pixel_budget(monkeypatch):
    monkeypatch.setattr(calibration, "MAX_CROP_PIXELS", 1)
    chips = [paint_chip((64, 64)) for _ in range(5)]
    results = collect_stub_results(build_pool(*chips, paint_chip((64, 64), [PANEL])))
    assert results.truth_weights.tolist() == [1]


def test_large_chip_is_cropped_around_panel(monkeypatch):
    monkeypatch.setattr(calibration_views, "MAX_LOADED_PIXELS", 1)
    labels = np.zeros((1000, 1000), np.uint8)
    labels[990:, 500:510] = 1
    chip = InMemoryChip(ChipSample(np.zeros((1000, 1000, 3), np.uint8), labels))
    (loaded,) = calibration_views.load_calibration_chips(build_pool(chip, chip), 0, SERIAL_EXECUTOR)
    assert loaded.sample.labels.shape == (384, 384)
    assert loaded.sample.labels.sum() == 100


@pytest.mark.parametrize(("parent_gsd", "expected_recall"), [(0.3, 0.5), (0.6, 0)])
def test_parent_is_scored_with_its_own_settings_at_equal_gsd(parent_gsd, expected_recall):
    parent = build_stub_model(parent_gsd, postprocess={"min_area_m2": 10})
    pool = build_pool(paint_chip((64, 64), [PANEL, (50, 50, 55, 55)]))
    assert collect_stub_results(pool, parent).parent_recall == pytest.approx(expected_recall)


def test_solar_farms_do_not_decide_threshold():
    detections = {
        0.3: [build_detections(300, 26, 20), build_detections(10, 100_000, 100_000)],
        0.6: [build_detections(300, 20, 20), build_detections(10, 70_000, 100_000)],
    }
    results = build_results(detections, [20] * 300 + [100_000] * 10)
    assert (
        select_postprocess(results, INITIAL_THRESHOLDS, Postprocess(threshold=0.3)).threshold == 0.6
    )


@pytest.mark.parametrize(("parent_recall", "expected_count"), [(0, 190), (1, 230)])
def test_selection_keeps_recall_of_parent(parent_recall, expected_count):
    parts = [
        build_detections(190, 20, 20),
        build_detections(10, 2, 2, mean_probability=0.6),
        build_detections(30, 2, 0, mean_probability=0.6),
    ]
    results = build_results({0.5: parts}, [20] * 190 + [2] * 10)
    results = replace(results, parent_recall=parent_recall)
    settings = select_postprocess(results, INITIAL_THRESHOLDS, Postprocess())
    assert len(filter_by_confidence(results.detections[0.5], settings)) == expected_count


def test_fine_tuning_selects_lowest_acceptable_confidence():
    parts = [build_detections(12, 20, 20), build_detections(12, 20, 0, mean_probability=0.55)]
    results = build_results({0.5: parts}, [20] * 12)
    initial = Postprocess(min_confidence=0.99)
    from_scratch = select_postprocess(results, INITIAL_THRESHOLDS, initial)
    fine_tuned = select_postprocess(replace(results, parent_recall=1), INITIAL_THRESHOLDS, initial)
    assert fine_tuned.min_confidence < from_scratch.min_confidence - 0.1
    assert len(filter_by_confidence(results.detections[0.5], fine_tuned)) == 12


def test_faint_fragments_of_large_array_do_not_raise_confidence_of_faint_objects():
    fragments = build_detections(200, 20, 5000, mean_probability=0.6)
    fragments["is_match"] = False
    false_positives = build_detections(100, 20, 0, mean_probability=0.6)
    detections = [fragments, false_positives, build_detections(100, 20, 20, mean_probability=0.95)]
    results = build_results({0.5: detections}, [20] * 100)
    settings = select_postprocess(results, INITIAL_THRESHOLDS, Postprocess())
    mean_probability = np.array([0.6, 0.95])
    faint, strong = apply_confidence_model(
        settings.confidence_model, mean_probability, np.full(2, 20)
    )
    assert faint < 0.15
    assert strong > 0.85


@pytest.mark.parametrize(("confidence_floor", "expected_count"), [(0, 190), (0.8, 100)])
def test_selection_respects_confidence_floor(confidence_floor, expected_count):
    parts = [
        build_detections(100, 20, 20, mean_probability=0.99),
        build_detections(60, 20, 20, mean_probability=0.7),
        build_detections(30, 20, 0, mean_probability=0.7),
    ]
    results = build_results({0.5: parts}, [20] * 180)
    settings = select_postprocess(results, INITIAL_THRESHOLDS, Postprocess(), confidence_floor)
    assert len(filter_by_confidence(results.detections[0.5], settings)) == expected_count
