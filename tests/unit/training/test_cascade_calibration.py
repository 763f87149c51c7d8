"""Fitting the thresholds of the screen and the verifier."""

import numpy as np

from solarscale.training.cascade_calibration import MIN_THRESHOLD, fit_thresholds

BACKGROUND_SCORES = np.random.default_rng(0).random((2, 1000)) ** 3


def compute_recall(detection_scores, thresholds):
    is_detected = [
        ((screen_scores >= thresholds.screen) & (joint_scores >= thresholds.verifier)).any()
        for screen_scores, joint_scores in detection_scores
    ]
    return np.mean(is_detected)


def generate_detection_scores(count, seed):
    """Return detections of three cells, with correlated screen and joint scores."""
    odds = np.exp(np.random.default_rng(seed).normal(1, 1.5, (count, 2, 3)).cumsum(axis=1))
    return list(odds / (1 + odds))


def test_fit_thresholds_meets_target_recall():
    thresholds = fit_thresholds(generate_detection_scores(20_000, 0), BACKGROUND_SCORES, 0.99)
    assert 0.987 < compute_recall(generate_detection_scores(20_000, 1), thresholds) < 0.993


def test_fit_thresholds_raises_threshold_that_saves_more_compute():
    detection_scores = generate_detection_scores(5000, 0)
    uniform_scores = np.linspace(0, 1, 1000)
    ones = np.ones(1000)
    selective_screen = fit_thresholds(detection_scores, np.stack([uniform_scores, ones]), 0.99)
    selective_verifier = fit_thresholds(detection_scores, np.stack([ones, uniform_scores]), 0.99)
    assert selective_screen.screen > selective_verifier.screen
    assert selective_screen.verifier < selective_verifier.verifier
    assert compute_recall(detection_scores, selective_screen) >= 0.99
    assert compute_recall(detection_scores, selective_verifier) >= 0.99


def test_fit_thresholds_keeps_recall_on_small_sample():
    test_scores = generate_detection_scores(5000, 99)
    for seed in range(10):
        thresholds = fit_thresholds(generate_detection_scores(40, seed), BACKGROUND_SCORES, 0.99)
        assert compute_recall(test_scores, thresholds) >= 0.99


def test_fit_thresholds_returns_minimum_without_detections():
    assert fit_thresholds([], BACKGROUND_SCORES, 0.99) == (MIN_THRESHOLD, 0)


def test_fit_thresholds_lets_joint_threshold_exceed_screen_limit():
    detection_scores = [np.array([[0.95], [0.999]])] * 5000
    thresholds = fit_thresholds(detection_scores, BACKGROUND_SCORES, 0.99)
    assert thresholds.screen <= 0.5
    assert 0.85 < thresholds.verifier <= 0.9
