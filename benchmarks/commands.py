"""CPU time and peak memory of the commands that run no network, at two sizes.

    python -m benchmarks.commands [INSTALLATIONS ...]

The atlases come from `benchmarks.years`, and the other inputs from `benchmarks.command_inputs`.
Each command runs in a separate process, so its measurements include startup.
"""

import argparse
import compileall
import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import solarscale
from benchmarks.command_inputs import write_inputs
from benchmarks.processes import format_table
from benchmarks.years import WORK_DIRECTORY, YEARS, get_town_bbox, measure_command, measure_python

DEFAULT_INSTALLATION_COUNTS = (15_000, 150_000)

_TOTALS_QUERY = "select year, count(*), sum(kwp) from installations group by 1"
_PYTHON_PROGRAMS = {
    "Planning a scan with the AOI, cached headers": (
        "from solarscale.inference.planning import ExecutionMode, plan_scan; "
        f"plan_scan('delivery', year={YEARS[1]}, out='new', mode=ExecutionMode('off'), "
        "aoi='aoi.gpkg')"
    ),
    "`query(...).to_geopandas()`": (
        f"from solarscale import query; query('atlas', year={YEARS[1]}).to_geopandas()"
    ),
    "`open_rasters(...)`": f"import solarscale; solarscale.open_rasters('atlas', {YEARS[1]})",
}


def build_commands(installation_count: int) -> dict[str, str]:
    """Return each command line by label. A command follows those that it depends on."""
    query = f"query atlas --year {YEARS[1]}"
    export = f"export atlas --year {YEARS[1]} --out export --what"
    return {
        "`inspect`": "inspect delivery",
        "`inspect --aoi`, cached headers": "inspect delivery --aoi aoi.gpkg",
        "`run` with nothing to do": "run job.yaml",
        "`status`": "status atlas",
        # The first year has no changes to tile.
        "`export --what pmtiles`": f"export atlas --year {YEARS[0]} --out export --what pmtiles",
        "`change`": "change atlas",
        "`register`": "register atlas",
        "`stats --regions`": "stats atlas --regions regions.gpkg --region-set towns",
        "`release create`": "release create atlas a",
        "`stats` with the AOI as the region": (
            "stats atlas --regions aoi.gpkg --region-set aoi --remove-region-set towns"
        ),
        "": "release create atlas b",  # Without a label, a command only prepares the next.
        "`release diff`": "release diff atlas a b",
        "`reconcile`": (
            "reconcile atlas official.csv --id-column id --lon-column lon --lat-column lat "
            "--kwp-column kwp --out reconciled.parquet"
        ),
        "`query --bbox`": f"{query} --bbox={get_town_bbox(installation_count)}",
        "`query --region` with the AOI": f"{query} --region aoi.gpkg --out inside.parquet",
        "`query --sql`": f"query atlas --sql '{_TOTALS_QUERY}'",
        "`query --out all.gpkg`": f"{query} --out all.gpkg",
        "`query --out all.geojson`": f"{query} --out all.geojson",
        "`query --out all.csv`": f"{query} --out all.csv",
        "`review sample`": "review sample atlas --changes 400",
        "`review queue`": "review queue atlas",
        "`review export`": "review export atlas --out review.gpkg",
        "`review import`": "review import atlas review.gpkg",
        "`review estimate`": "review estimate atlas",
        "`report`": "report atlas",
        "`export --what mask`": f"{export} mask",
        "`export --what probability`": f"{export} probability",
        "`export --what change`": f"{export} change",
        "`export --what stac`": "export atlas --what stac",
        "`evaluate --predictions`": (
            f"evaluate --predictions atlas --year {YEARS[1]} --labels labels.parquet"
        ),
        "`cost compare --aoi`": "cost compare --aoi aoi.gpkg",
        "`prune`": "prune atlas",
    }


def measure_commands(installation_count: int) -> Iterator[tuple[str, dict[str, float]]]:
    """Generate the inputs, and yield the label and the measurements of each command on them."""
    WORK_DIRECTORY.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK_DIRECTORY) as directory:
        os.environ["SOLARSCALE_CACHE"] = str(Path(directory, "cache"))
        write_inputs(Path(directory), installation_count)
        with chdir(directory):
            measure_command("run", "job.yaml")
            for label, command in build_commands(installation_count).items():
                _, measurements = measure_command(*shlex.split(command))
                if label:
                    yield label, measurements
            for label, program in _PYTHON_PROGRAMS.items():
                yield label, measure_python("-c", program)[1]


def main() -> None:
    """Print a table with one row per command and one column per atlas size."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "installations",
        type=int,
        nargs="*",
        default=DEFAULT_INSTALLATION_COUNTS,
        help="Installations per year.",
    )
    installation_counts = parser.parse_args().installations
    compileall.compile_dir(Path(solarscale.__file__).parent, quiet=1)  # As installing a wheel does.
    rows: dict[str, dict[str, str]] = {}
    for installation_count in installation_counts:
        for label, measurements in measure_commands(installation_count):
            print(installation_count, label, measurements, file=sys.stderr)
            row = rows.setdefault(label, {"Installations per year": label})
            cell = f"{measurements['cpu_seconds']:.1f} s, {measurements['peak_gib']:.2f} GiB"
            row[f"{installation_count:,}"] = cell
    print(format_table(list(rows.values())))


if __name__ == "__main__":
    main()
