"""Learning curves: loss, accuracy and IoU per epoch, as a table and as a plot."""

from collections import defaultdict
from typing import Any

from matplotlib.figure import Figure

from solarscale.core.csv_output import encode_csv
from solarscale.core.plotting import encode_png
from solarscale.core.storage import StoragePrefix
from solarscale.training.workers.base import EpochRecord

CURVES_CSV_FILE = "curves.csv"
CURVES_PNG_FILE = "curves.png"

_METRIC_TITLES = {"loss": "Loss", "accuracy": "Accuracy", "iou": "IoU"}
_LINE_FORMATS = {"training": ".:", "validation": ".-"}


def write_curves(directory: StoragePrefix, history: list[EpochRecord]) -> None:
    """Write `history` to `curves.csv` and `curves.png` in a model directory."""
    rows = [
        {"output": output, "split": split, "epoch": record["epoch"], **metrics}
        for record in history
        for split in ("training", "validation")
        for output, metrics in record[split].items()
    ]
    columns = ["output", "split", "epoch", *_METRIC_TITLES]
    directory.write(CURVES_CSV_FILE, encode_csv(columns, rows))
    directory.write(CURVES_PNG_FILE, encode_png(_plot_curves(rows), dpi=90))


def _plot_curves(rows: list[dict[str, Any]]) -> Figure:
    rows_by_curve = defaultdict(list)
    for row in rows:
        rows_by_curve[row["output"], row["split"]].append(row)
    outputs = list(dict.fromkeys(row["output"] for row in rows))
    figure = Figure(figsize=(13, 4), layout="constrained")
    for axes, (metric, title) in zip(figure.subplots(1, 3), _METRIC_TITLES.items(), strict=True):
        for (output, split), curve_rows in rows_by_curve.items():
            axes.plot(
                [row["epoch"] for row in curve_rows],
                [row[metric] for row in curve_rows],
                _LINE_FORMATS[split],
                color=f"C{outputs.index(output)}",
                label=f"{output}, {split}",
            )
        axes.set(title=title, xlabel="Epoch")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    return figure
