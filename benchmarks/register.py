"""Time `register` on the synthetic country of `benchmarks.years`. It says nothing about accuracy.

    python -m benchmarks.register 500000 5000000 [--years 2] [--buildings] [--change-first]

The atlas has only its scans, so the time includes `change`, unless that is run first.
"""

import argparse
import json
import shutil
from pathlib import Path

import pyarrow as pa
import shapely

from benchmarks.years import WORK_DIRECTORY, YEARS, generate_atlas, measure_command
from solarscale.atlas.parquet import write_table
from solarscale.atlas.schemas import BUILDINGS_SCHEMA, build_geo_table, get_row_bounds
from solarscale.atlas.store import Atlas
from solarscale.core.system import get_cpu_count
from solarscale.geo.boxes import pad_lonlat_boxes

_ROW_GROUPS_PER_FILE = 50
_ROOF_MARGIN_M = 1


def write_footprints(atlas: Path, directory: Path) -> list[Path]:
    """Write a footprint under each installation of the last year, and return the files."""
    table = Atlas.open(atlas).get_scan_table("installations", YEARS[-1])
    paths = []
    for row_groups in table.batch_row_groups(_ROW_GROUPS_PER_FILE):
        rows = pa.concat_tables(table.iter_row_groups(row_groups, ["id", "bbox"]))
        boxes = shapely.box(*pad_lonlat_boxes(get_row_bounds(rows), _ROOF_MARGIN_M).T)
        footprints = build_geo_table(BUILDINGS_SCHEMA, boxes, {"building_id": rows["id"]})
        paths.append(directory / f"buildings-{row_groups.start}.parquet")
        write_table(paths[-1], BUILDINGS_SCHEMA, [footprints])
    return paths


def run_benchmark(system_count: int, arguments: argparse.Namespace) -> dict:
    """Generate an atlas, and measure a first and a repeated `register` on it."""
    directory = arguments.work / f"register-{system_count}"
    shutil.rmtree(directory, ignore_errors=True)
    atlas = directory / "atlas"
    true_counts = generate_atlas(atlas, system_count, YEARS[-arguments.years :])
    options = ["--ray", arguments.ray] if arguments.ray else []
    change_cost = measure_command("change", atlas, *options)[1] if arguments.change_first else None
    if arguments.buildings:
        options += [f"--buildings={path}" for path in write_footprints(atlas, directory)]
    result, cost = measure_command("register", atlas, *options)
    _, repeat_cost = measure_command("register", atlas)
    if not arguments.keep:
        shutil.rmtree(directory)
    return {
        "systems": result["systems"],
        "years": arguments.years,
        "cores": get_cpu_count(),
        "change": change_cost,
        "register": cost,
        "up_to_date": repeat_cost,
        "states": {state: totals["systems"] for state, totals in result["states"].items()},
        "true_standing": true_counts.total() - true_counts["removed"],
    }


def main() -> None:
    """Print one line of JSON for each system count."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("systems", type=int, nargs="+")
    parser.add_argument("--years", type=int, choices=[1, 2], default=1)
    parser.add_argument("--buildings", action="store_true", help="Add a footprint per system.")
    parser.add_argument("--change-first", action="store_true", help="Time change separately.")
    parser.add_argument("--work", type=Path, default=WORK_DIRECTORY)
    parser.add_argument("--keep", action="store_true", help="Do not delete the atlases.")
    parser.add_argument("--ray", choices=["off", "local"], help="The --ray option of register.")
    arguments = parser.parse_args()
    for system_count in arguments.systems:
        print(json.dumps(run_benchmark(system_count, arguments)), flush=True)


if __name__ == "__main__":
    main()
