"""Writing the tables and plots of an evaluation."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from solarscale.core.csv_output import encode_csv
from solarscale.core.locations import Location
from solarscale.core.plotting import encode_png
from solarscale.core.storage import StoragePrefix, check_output_directory
from solarscale.evaluation.accumulator import MetricAccumulator, Scores
from solarscale.evaluation.evaluator import ComparisonSet
from solarscale.models.spec import ENSEMBLE_OUTPUT

_SCORE_COLUMNS = ("output", "class", "level", "score", "value", "low", "high")
_SIZE_COLUMNS = ("output", "from_m2", "to_m2", "truths", "recall")
_CURVE_COLUMNS = ("output", "confidence", "precision", "recall", "f1")
_FILE_NAMES = (
    "curves.png",
    "pr_curve.csv",
    "recall_by_size.csv",
    "scores.csv",
    "scores.json",
    "worst.csv",
    "worst.png",
)


def open_output_directory(location: Location) -> StoragePrefix:
    """Open the directory for `write_output_files`. An earlier evaluation may be overwritten.

    Raises:
        InputError: It is not writable, or contains an unrelated file with one of the names.
    """
    directory = StoragePrefix.from_location(location)
    check_output_directory(directory, partial(_contains_evaluation, directory), _FILE_NAMES)
    return directory


def _contains_evaluation(directory: StoragePrefix) -> bool:
    try:
        return {"pixel", "object", "members"} <= set(json.loads(directory.read("scores.json")))
    except FileNotFoundError, ValueError, TypeError:
        return False


def write_output_files(
    directory: StoragePrefix,
    result: Scores,
    accumulators: Mapping[str, MetricAccumulator],
    comparison_sets: Sequence[ComparisonSet],
) -> None:
    """Write the scores, the curves and the worst errors.

    Args:
        directory: The output directory.
        result: The fields of `EvaluateResult`.
        accumulators: The accumulator behind each output's scores.
        comparison_sets: The comparisons from which the worst errors are selected.
    """
    from solarscale.evaluation.error_analysis import ERROR_COLUMNS, plot_errors, select_worst_errors
    from solarscale.evaluation.plots import plot_curves

    scores_by_output = {**result["members"], ENSEMBLE_OUTPUT: result}
    directory.write("scores.json", json.dumps(result, indent=2).encode() + b"\n")
    directory.write("scores.csv", encode_csv(_SCORE_COLUMNS, _iter_score_rows(scores_by_output)))
    size_rows = _iter_size_rows(scores_by_output)
    directory.write("recall_by_size.csv", encode_csv(_SIZE_COLUMNS, size_rows))
    directory.write("pr_curve.csv", encode_csv(_CURVE_COLUMNS, _iter_curve_rows(accumulators)))
    directory.write("curves.png", encode_png(plot_curves(scores_by_output, accumulators)))
    cases = select_worst_errors(comparison_sets)
    directory.write("worst.csv", encode_csv(ERROR_COLUMNS, (case.to_row() for case in cases)))
    directory.write("worst.png", encode_png(plot_errors(cases)))


def _iter_score_rows(scores_by_output: Mapping[str, Scores]) -> Iterator[dict[str, Any]]:
    for output, output_scores in scores_by_output.items():
        for class_name, class_scores in {"all": output_scores, **output_scores["classes"]}.items():
            for level in ("pixel", "object", "negatives"):
                for row in _iter_scalar_scores(class_scores.get(level) or {}):
                    yield {"output": output, "class": class_name, "level": level, **row}


def _iter_scalar_scores(scores: Scores) -> Iterator[dict[str, Any]]:
    for name, value in scores.items():
        if not isinstance(value, dict | list):
            low, high = scores["intervals"].get(name, (None, None))
            yield {"score": name, "value": value, "low": low, "high": high}


def _iter_size_rows(scores_by_output: Mapping[str, Scores]) -> Iterator[dict[str, Any]]:
    for output, scores in scores_by_output.items():
        for row in scores["object"]["recall_by_size"]:
            yield {"output": output, **row}


def _iter_curve_rows(accumulators: Mapping[str, MetricAccumulator]) -> Iterator[dict[str, Any]]:
    for output, accumulator in accumulators.items():
        curve = accumulator.compute_pr_curve()
        for values in zip(*(column.tolist() for column in curve.values()), strict=True):
            yield {"output": output, **dict(zip(curve, values, strict=True))}
