"""Collecting the scores of a sweep's trials into tables."""

from collections.abc import Sequence
from typing import Any

from solarscale.core.storage import StoragePrefix
from solarscale.evaluation.accumulator import Scores
from solarscale.evaluation.sweeps.planning import PlannedRow

type SweepTable = list[dict[str, Any]]

CURVE_SCORE_TITLES = {"ap": "AP", "f1_max": "F1max", "recall_max": "Rmax"}
_OBJECT_SCORE_NAMES = (*CURVE_SCORE_TITLES, "recall", "precision", "f1", "area_error", "truths")


def build_tables(
    rows: Sequence[PlannedRow], output_directory: StoragePrefix
) -> dict[str, SweepTable]:
    """Fill in the rows whose trials have finished.

    Args:
        rows: The result of `plan_rows`.
        output_directory: The sweep's directory.

    Returns:
        The `resolution`, `matrix` and `motion` tables, which may be empty.
    """
    tables: dict[str, SweepTable] = {"resolution": [], "matrix": [], "motion": []}
    for table_name, conditions, trial in rows:
        if output_directory.exists(trial.key):
            columns = _select_columns(trial.read_scores(output_directory))
            tables[table_name].append(
                conditions | columns | {"model": trial.training.model_directory}
            )
    _add_change_columns(tables["motion"])
    return tables


def _select_columns(scores: Scores) -> dict[str, Any]:
    columns = {name: scores["object"][name] for name in _OBJECT_SCORE_NAMES}
    columns["pixel_iou"] = scores["pixel"]["iou"]
    for name in CURVE_SCORE_TITLES:
        low, high = scores["object"]["intervals"].get(name, (None, None))
        columns[f"{name}_low"] = low
        columns[f"{name}_high"] = high
    return columns


def _add_change_columns(motion_table: SweepTable) -> None:
    """Compare each row with the first, and slowest, row of the same blur type and resolution."""
    baselines: dict[tuple[str, float], dict[str, Any]] = {}
    for row in motion_table:
        baseline = baselines.setdefault((row["blur"], row["gsd_m"]), row)
        for name in CURVE_SCORE_TITLES:
            is_defined = None not in (row[name], baseline[name])
            row[f"{name}_change"] = row[name] - baseline[name] if is_defined else None
