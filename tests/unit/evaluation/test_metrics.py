"""Tests of the metric formulas against scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, strategies
from sklearn.metrics import average_precision_score, f1_score

from solarscale.evaluation.metrics import compute_curve_scores


@given(seed=strategies.integers(0, 10_000), count=strategies.integers(2, 60))
def test_curve_scores_match_scikit_learn_without_false_negatives(seed, count):
    rng = np.random.default_rng(seed)
    is_true_positive = np.append(True, rng.random(count) < 0.5)
    levels = rng.integers(8, size=count + 1)
    true_positives = np.bincount(levels, is_true_positive)[::-1]
    detections = np.bincount(levels)[::-1]
    scores = compute_curve_scores(true_positives, detections, is_true_positive.sum())
    assert scores["ap"] == pytest.approx(average_precision_score(is_true_positive, levels))
    max_f1 = max(f1_score(is_true_positive, levels >= threshold) for threshold in set(levels))
    assert scores["f1_max"] == pytest.approx(max_f1)
