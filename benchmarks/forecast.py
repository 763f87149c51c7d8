"""Accuracy of the `cost compute` forecast against real scans, on mosaics of two panel densities.

    python -m benchmarks.forecast [--model MODEL] [--files N] [--dense-files N] [--repeats N]

The exit code is 1 if a median forecast differs from the median scan time by more than 25%.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.mosaics import build_standard_mosaic
from benchmarks.processes import ProcessMeasurement, format_table, measure_process

# The fractions of chips that contain panels. The sparse one is that of the standard mosaic.
SPARSE_PANEL_FRACTION = 0.05
DENSE_PANEL_FRACTION = 0.25
MAX_RELATIVE_ERROR = 0.25


def measure_runs(
    images: Path, repeat_count: int, options: list[str]
) -> tuple[list[ProcessMeasurement], list[ProcessMeasurement]]:
    """Alternate profiling runs and scans, each in a separate process, and return both lists."""
    for path in images.iterdir():  # Fill the page cache, so that neither reads from a cold disk.
        path.read_bytes()
    profiling_runs = []
    scans = []
    for _ in range(repeat_count):
        profiling_runs.append(
            measure_process("-m", "solarscale", "cost", "compute", images, *options)
        )
        with tempfile.TemporaryDirectory() as atlas:
            scan_arguments = ["scan", images, "--year", 2024, "--out", atlas]
            scans.append(measure_process("-m", "solarscale", *scan_arguments, *options))
    return profiling_runs, scans


def summarize_runs(
    profiling_runs: list[ProcessMeasurement], scans: list[ProcessMeasurement]
) -> dict[str, Any]:
    """Return a table row that compares the forecasts with the scan times."""
    forecasts = [run.output["forecast"] for run in profiling_runs]
    median_seconds = {
        key: 3600 * median(forecast[key] for forecast in forecasts)
        for key in ("hours_low", "hours", "hours_high")
    }
    scan_seconds = [scan.output["seconds"] for scan in scans]
    median_error = median_seconds["hours"] / median(scan_seconds) - 1
    pair_errors = [
        3600 * forecast["hours"] / seconds - 1
        for forecast, seconds in zip(forecasts, scan_seconds, strict=True)
    ]
    workload = forecasts[0]["workload"]
    throughput = median(forecast["mpx_per_core_second"] for forecast in forecasts)
    return {
        "Blocks timed": f"{workload['sampled_blocks']} of {workload['blocks']}",
        "Profiling, s": f"{median(run.seconds for run in profiling_runs):.1f}",
        "Forecast, s": "{hours:.1f} ({hours_low:.1f} to {hours_high:.1f})".format_map(
            median_seconds
        ),
        "Scan, s": f"{median(scan_seconds):.1f}",
        "Error": f"{median_error:+.0%}",
        "Error per pair": ", ".join(f"{error:+.0%}" for error in pair_errors),
        "Mpx/s per core": f"{throughput:.1f}",
        "Within 25%": abs(median_error) <= MAX_RELATIVE_ERROR,
    }


def main() -> None:
    """Print one row per mosaic."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="starter")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--files", type=int, default=22)
    parser.add_argument("--dense-files", type=int, default=16)
    parser.add_argument("--across", type=int, default=37, help="Chips per side of a file.")
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    options = ["--model", arguments.model, "--device", arguments.device, "--json"]
    file_counts = {
        SPARSE_PANEL_FRACTION: arguments.files,
        DENSE_PANEL_FRACTION: arguments.dense_files,
    }
    rows = []
    for panel_fraction, file_count in file_counts.items():
        images = build_standard_mosaic(file_count, arguments.across, panel_fraction) / "images"
        summary = summarize_runs(*measure_runs(images, arguments.repeats, options))
        rows.append({"Chips with panels": f"{panel_fraction:.0%}", **summary})
    print(format_table(rows))
    raise SystemExit(0 if all(row["Within 25%"] for row in rows) else 1)


if __name__ == "__main__":
    main()
