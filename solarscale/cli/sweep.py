"""`solarscale sweep`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from solarscale.cli import options
from solarscale.cli.execution import execute_command
from solarscale.cli.tables import format_labeled_rows

if TYPE_CHECKING:
    from solarscale.evaluation.sweeps.sweep import SweepResult

_METRIC_LABELS = {
    "ap": "AP",
    "f1_max": "F1max",
    "recall_max": "Rmax",
    "recall": "recall",
    "precision": "precision",
}


def run_sweep(
    context: Context,
    config: Annotated[
        str, Option(metavar="YAML", help="The data, the training settings and the trials.")
    ],
    out: Annotated[str, Option(metavar="DIR", help="A new directory, or a sweep to resume.")],
    data_root: options.DataRoot = None,
    ray: options.Ray = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Measure accuracy by resolution and flight speed. Run it again to resume."""
    from solarscale.evaluation.sweeps.sweep import sweep

    execute_command(
        context,
        lambda progress: sweep(
            config, out=out, data_root=data_root, ray=ray, device=device, progress=progress
        ),
        _format_summary,
        as_json,
    )


def _format_summary(result: SweepResult) -> str:
    sections = []
    if result.resolution:
        sections.append(_format_trials("Resolution", "{gsd_m:g} m", result.resolution))
    for input_mode in dict.fromkeys(row["feed"] for row in result.matrix):
        sections.append(_format_transfer_matrix(result, input_mode))
    if result.motion:
        label_template = "{gsd_m:g} m, {speed_m_s:g} m/s, {blur}"
        sections.append(_format_trials("Motion blur", label_template, result.motion))
    sections.append(
        f"{result.trials_run} trials run, {result.trials_skipped} reused. Files: {result.out}"
    )
    return "\n\n".join(sections)


def _format_trials(title: str, label_template: str, trials: list[dict[str, Any]]) -> str:
    rows = [[title, *_METRIC_LABELS.values()]]
    for trial in trials:
        scores = [_format_score(trial[metric]) for metric in _METRIC_LABELS]
        rows.append([label_template.format_map(trial), *scores])
    return format_labeled_rows(rows)


def _format_transfer_matrix(result: SweepResult, input_mode: str) -> str:
    """Return a table of AP, by training resolution (rows) and test resolution (columns)."""
    gsds = [row["gsd_m"] for row in result.resolution]
    ap_by_gsds = {
        (row["train_gsd_m"], row["test_gsd_m"]): row["ap"]
        for row in result.matrix
        if row["feed"] == input_mode
    }
    rows = [[f"AP, {input_mode.replace('_', ' ')}", *(f"on {gsd:g} m" for gsd in gsds)]]
    for train_gsd in gsds:
        scores = [_format_score(ap_by_gsds[train_gsd, test_gsd]) for test_gsd in gsds]
        rows.append([f"{train_gsd:g} m model", *scores])
    return format_labeled_rows(rows)


def _format_score(score: float | None) -> str:
    return "-" if score is None else f"{score:.3f}"
