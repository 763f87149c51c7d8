"""The precision-recall, recall-by-size and ROC plots of an evaluation."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from solarscale.evaluation.accumulator import MetricAccumulator, Scores
from solarscale.evaluation.metrics import compute_roc_curve
from solarscale.models.spec import ENSEMBLE_OUTPUT

SCORE_AXIS_LIMITS = (-0.02, 1.02)


def plot_curves(
    scores_by_output: Mapping[str, Scores], accumulators: Mapping[str, MetricAccumulator]
) -> Figure:
    """Plot precision against recall, recall by size and, given probabilities, the ROC curve.

    Args:
        scores_by_output: The `pixel` and `object` scores of each output.
        accumulators: The accumulator of each output.

    Returns:
        A figure of two or three plots, with one line per output in each.
    """
    has_roc = scores_by_output[ENSEMBLE_OUTPUT]["pixel"]["auc"] is not None
    plot_count = 3 if has_roc else 2
    figure = Figure(figsize=(4.6 * plot_count, 4.2), layout="constrained")
    all_axes = figure.subplots(1, plot_count)
    pr_axes, size_axes = all_axes[:2]
    for index, (output, scores) in enumerate(scores_by_output.items()):
        color = "black" if output == ENSEMBLE_OUTPUT else f"C{index}"
        label = output if len(scores_by_output) > 1 else "predictions"
        accumulator = accumulators[output]
        _draw_pr_curve(pr_axes, accumulator, scores["object"], label, color)
        recalls = [row["recall"] for row in scores["object"]["recall_by_size"]]
        size_axes.plot(recalls, "o-", color=color)
        if has_roc and accumulator.histogram is not None:
            roc_label = f"{label}, AUC {scores['pixel']['auc']:.3f}"
            all_axes[2].plot(
                *compute_roc_curve(accumulator.histogram), color=color, label=roc_label
            )

    pr_axes.set(title="Objects (dot: operating point)", xlabel="Recall", ylabel="Precision")
    pr_axes.set_xlim(SCORE_AXIS_LIMITS)
    size_axes.set(title="Recall by size", xlabel="m² (true objects)", ylabel="Recall")
    size_rows = scores_by_output[ENSEMBLE_OUTPUT]["object"]["recall_by_size"]
    size_labels = [_format_size_bin(row) for row in size_rows]
    size_axes.set_xticks(range(len(size_labels)), size_labels, fontsize=8)
    if has_roc:
        all_axes[2].set(title="Pixels", xlabel="False positive rate", ylabel="True positive rate")
    for axes in all_axes:
        axes.set_ylim(SCORE_AXIS_LIMITS)
        axes.grid(alpha=0.3)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(loc="lower left" if axes is pr_axes else "lower right")
    return figure


def _draw_pr_curve(
    axes: Axes, accumulator: MetricAccumulator, scores: Scores, label: str, color: str
) -> None:
    if scores["ap"] is None:
        return
    curve = accumulator.compute_pr_curve()
    initial_precision = curve["precision"][0] if len(curve["precision"]) else 0
    recall = np.append(0, curve["recall"])
    precision = np.append(initial_precision, curve["precision"])
    axes.step(recall, precision, color=color, label=f"{label}, AP {scores['ap']:.3f}")
    axes.plot(scores["recall"], scores["precision"], "o", color=color)


def _format_size_bin(row: Scores) -> str:
    upper_edge = f"-{row['to_m2']:g}" if row["to_m2"] else "+"
    return f"{row['from_m2']:g}{upper_edge}\n({row['truths']:,})"
