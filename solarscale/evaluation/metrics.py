"""Metric formulas.

The score functions broadcast over leading axes, so one call scores every bootstrap sample. An
undefined score is NaN.
"""

import numpy as np
from numpy.typing import ArrayLike

from solarscale.models.spec import PROBABILITY_STEPS, SCREENED_OUT

type MetricArrays = dict[str, np.ndarray]
"""Metric name to values."""


def divide_or_nan(numerator: ArrayLike, denominator: ArrayLike) -> np.ndarray:
    """Divide elementwise, giving NaN where `denominator` is not positive."""
    return np.divide(numerator, np.where(np.greater(denominator, 0), denominator, np.nan))


def compute_precision_recall(
    true_positives: ArrayLike, predicted_count: ArrayLike, true_count: ArrayLike
) -> MetricArrays:
    """Compute precision, recall and F1 from counts of pixels or objects.

    Args:
        true_positives: Number of correct predictions.
        predicted_count: Number of predictions.
        true_count: Number of positives in the ground truth.

    Returns:
        `precision`, `recall` and `f1`. Precision is 0 where there are positives and no predictions.
    """
    predicts_nothing = np.equal(predicted_count, 0) & np.greater(true_count, 0)
    return {
        "precision": np.where(predicts_nothing, 0, divide_or_nan(true_positives, predicted_count)),
        "recall": divide_or_nan(true_positives, true_count),
        "f1": divide_or_nan(np.multiply(true_positives, 2), np.add(predicted_count, true_count)),
    }


def compute_pixel_scores(confusion: np.ndarray) -> MetricArrays:
    """Compute the pixel-level scores of confusion matrices.

    Args:
        confusion: (..., true class, predicted class) pixel counts. Class 0 is the background.

    Returns:
        `precision`, `recall`, `f1`, `iou` and `count_error`, micro-averaged over the foreground
        classes, and `accuracy` and Cohen's `kappa` over all classes. Each has shape (...).
    """
    diagonal = np.diagonal(confusion, axis1=-2, axis2=-1)
    row_sums = confusion.sum(axis=-1)
    column_sums = confusion.sum(axis=-2)
    true_positives = diagonal[..., 1:].sum(axis=-1)
    true_count = row_sums[..., 1:].sum(axis=-1)
    predicted_count = column_sums[..., 1:].sum(axis=-1)
    pixel_count = row_sums.sum(axis=-1)
    accuracy = divide_or_nan(diagonal.sum(axis=-1), pixel_count)
    chance_accuracy = divide_or_nan((row_sums * column_sums).sum(axis=-1), pixel_count**2)
    return {
        **compute_precision_recall(true_positives, predicted_count, true_count),
        "iou": divide_or_nan(true_positives, predicted_count + true_count - true_positives),
        "accuracy": accuracy,
        "kappa": divide_or_nan(accuracy - chance_accuracy, 1 - chance_accuracy),
        "count_error": divide_or_nan(predicted_count, true_count) - 1,
    }


def binarize_confusion(confusion: np.ndarray, label: int) -> np.ndarray:
    """Reduce (..., class, class) confusion matrices to (..., 2, 2): `label` against the rest."""
    is_label = np.arange(confusion.shape[-1]) == label
    masks = (~is_label, is_label)
    cells = [
        [confusion[..., rows, :][..., columns].sum(axis=(-2, -1)) for columns in masks]
        for rows in masks
    ]
    return np.moveaxis(np.array(cells), (0, 1), (-2, -1))


def compute_pr_curve(
    true_positives: np.ndarray, detections: np.ndarray, true_count: ArrayLike
) -> MetricArrays:
    """Compute a precision-recall curve.

    Args:
        true_positives: (..., level) counts per confidence level, in descending confidence.
        detections: (..., level) counts of all detections, in the same order.
        true_count: (...) numbers of true objects.

    Returns:
        (..., level) `precision`, `recall` and `f1`, with each level as the threshold.
    """
    return compute_precision_recall(
        true_positives.cumsum(axis=-1), detections.cumsum(axis=-1), np.expand_dims(true_count, -1)
    )


def compute_curve_scores(
    true_positives: np.ndarray, detections: np.ndarray, true_count: ArrayLike
) -> MetricArrays:
    """Summarize a precision-recall curve.

    Args:
        true_positives: (..., level) counts per confidence level, in descending confidence.
        detections: (..., level) counts of all detections, in the same order.
        true_count: (...) numbers of true objects.

    Returns:
        `f1_max`, `recall_max`, `ap` (the area under the step curve) and `ap_trapezoid` (the
        trapezoidal area, starting from a precision of 1). Each has shape (...).
    """
    curve = compute_pr_curve(true_positives, detections, true_count)
    nan_without_truth = divide_or_nan(0, true_count)
    recall_steps = divide_or_nan(true_positives, np.expand_dims(true_count, -1))
    precision = np.where(detections.cumsum(axis=-1) > 0, curve["precision"], 1)
    initial_precision = np.ones((*precision.shape[:-1], 1))
    previous_precision = np.concatenate([initial_precision, precision], axis=-1)[..., :-1]
    trapezoids = recall_steps * (precision + previous_precision) / 2
    return {
        "f1_max": curve["f1"].max(axis=-1, initial=0) + nan_without_truth,
        "recall_max": divide_or_nan(true_positives.sum(axis=-1), true_count),
        "ap": (recall_steps * precision).sum(axis=-1) + nan_without_truth,
        "ap_trapezoid": trapezoids.sum(axis=-1) + nan_without_truth,
    }


def compute_histogram(
    probability: np.ndarray, panel_mask: np.ndarray, valid_mask: np.ndarray
) -> np.ndarray:
    """Count the quantized probabilities of background pixels and of panel pixels.

    Args:
        probability: (y, x) uint8, from 0 to `PROBABILITY_STEPS`, or `SCREENED_OUT`.
        panel_mask: (y, x) bool ground truth.
        valid_mask: (y, x) bool; other pixels are not counted.

    Returns:
        (2, 256) counts: background, then panel.
    """
    panel_counts = np.bincount(probability[panel_mask & valid_mask], minlength=256)
    # Most pixels are screened out, and counting them is far cheaper than binning them.
    is_segmented = valid_mask & (probability != SCREENED_OUT)
    total_counts = np.bincount(probability[is_segmented], minlength=256)
    total_counts[SCREENED_OUT] = np.count_nonzero(valid_mask) - np.count_nonzero(is_segmented)
    return np.stack([total_counts - panel_counts, panel_counts])


def compute_roc_curve(histogram: np.ndarray) -> np.ndarray:
    """Compute a ROC curve. Screened-out pixels tie, below every probability.

    Args:
        histogram: (2, 256) counts from `compute_histogram`.

    Returns:
        (2, threshold): the false positive rates and the true positive rates.
    """
    descending_bins = [*range(PROBABILITY_STEPS, -1, -1), SCREENED_OUT]
    cumulative_counts = histogram[:, descending_bins].cumsum(axis=1)
    return divide_or_nan(np.pad(cumulative_counts, ((0, 0), (1, 0))), cumulative_counts[:, -1:])


def compute_roc_auc(histogram: np.ndarray) -> float:
    """Compute the area under the ROC curve of a (2, 256) `compute_histogram` result."""
    false_positive_rate, true_positive_rate = compute_roc_curve(histogram)
    return float(np.trapezoid(true_positive_rate, false_positive_rate))
