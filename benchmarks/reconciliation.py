"""The accuracy, time and memory of `reconcile`, on generated suburbs and official registers.

    python -m benchmarks.reconciliation accuracy
    python -m benchmarks.reconciliation scale --systems 50000 500000 5000000

The register's table is generated directly, so `scale` measures everything but its update.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.processes import format_table, measure_process
from tests.helpers.official_register import (
    Scenario,
    measure_accuracy,
    reconcile_scenario,
    write_scenario,
)

_SCENARIOS = {
    "Suburb": Scenario(),
    "Suburb, no capacities": Scenario(has_capacities=False),
    "Suburb, 10 m error": Scenario(position_error_m=10),
    "Suburb, 60% of roofs": Scenario(adoption=0.6),
    "Terraces 8 m wide": Scenario(plot_width_m=8),
}


def run_accuracy(system_count: int) -> None:
    rows = []
    for name, scenario in _SCENARIOS.items():
        row = {"Scenario": name}
        for label, has_footprints in (("By distance", False), ("With footprints", True)):
            variant = replace(scenario, system_count=system_count, has_footprints=has_footprints)
            with tempfile.TemporaryDirectory() as directory:
                write_scenario(Path(directory), variant)
                reconcile_scenario(Path(directory), has_capacities=scenario.has_capacities)
                statuses, systems = measure_accuracy(Path(directory))
            row[label] = f"{statuses:.1%} ({systems:.1%})"
        rows.append(row)
    print("Correct statuses (and entries that are matched to the correct system)")
    print(format_table(rows))


def run_scale(system_counts: list[int], has_footprints: bool) -> None:
    rows = []
    for system_count in system_counts:
        with tempfile.TemporaryDirectory() as directory:
            # Generating in another process keeps its memory out of the measurement.
            arguments = ["generate", "--directory", directory, "--systems", str(system_count)]
            arguments += ["--footprints"] * has_footprints
            subprocess.run([sys.executable, "-m", __spec__.name, *arguments], check=True)
            process = measure_process("-m", __spec__.name, "reconcile", "--directory", directory)
            rows.append(
                {
                    "Systems": f"{system_count:,}",
                    "Seconds": f"{process.seconds:.1f}",
                    "CPU seconds": f"{process.output['cpu_seconds']:.1f}",
                    "Peak MiB": f"{process.output['peak_mib']:.0f}",
                    "Correct": f"{measure_accuracy(Path(directory))[0]:.1%}",
                }
            )
    print(format_table(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["accuracy", "scale", "generate", "reconcile"])
    parser.add_argument("--systems", type=int, nargs="+", default=[10_000])
    parser.add_argument("--footprints", action="store_true", help="For scale and generate.")
    parser.add_argument("--directory", type=Path, help="For generate and reconcile.")
    arguments = parser.parse_args()
    match arguments.mode:
        case "accuracy":
            run_accuracy(arguments.systems[0])
        case "scale":
            run_scale(arguments.systems, arguments.footprints)
        case "generate":
            scenario = Scenario(arguments.systems[0], has_footprints=arguments.footprints)
            write_scenario(arguments.directory, scenario)
        case "reconcile":
            start_seconds = time.process_time()
            reconcile_scenario(arguments.directory)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            peak_mib = peak / (2**20 if sys.platform == "darwin" else 2**10)
            cpu_seconds = time.process_time() - start_seconds
            print(json.dumps({"cpu_seconds": cpu_seconds, "peak_mib": peak_mib}))


if __name__ == "__main__":
    main()
