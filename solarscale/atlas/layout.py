"""The directory layout of an atlas: the keys of its files, relative to its root.

Commands stage their output under `runs/<run name>/`. A run's name is a fingerprint of its inputs,
so a published run is never modified. Publishing copies its tables to the public directories.
"""

import re

from solarscale.core.storage import StoragePrefix

RUNS_DIRECTORY = "runs"
AREAS_DIRECTORY = "areas"
MODELS_DIRECTORY = "models"
REVIEWS_DIRECTORY = "reviews"
VERDICTS_DIRECTORY = f"{REVIEWS_DIRECTORY}/verdicts"
DROPPED_REVIEWS_DIRECTORY = f"{REVIEWS_DIRECTORY}/dropped"
RELEASES_DIRECTORY = "releases"
REPORT_DIRECTORY = "report"
STAC_DIRECTORY = "stac"
STAC_CATALOG_KEY = f"{STAC_DIRECTORY}/catalog.json"

TABLE_COMMANDS = {
    "installations": "scan",
    "coverage": "scan",
    "detections": "change",
    "changes": "change",
    "sites": "change",
    "site_links": "change",
    "register": "register",
    "system_links": "register",
    "stats": "stats",
    "latest": "stats",
    "mounting": "stats",
}
"""Each public table, with the command that writes it."""

RESERVED_DIRECTORIES = frozenset(
    {*TABLE_COMMANDS, RUNS_DIRECTORY, MODELS_DIRECTORY, REVIEWS_DIRECTORY, STAC_DIRECTORY}
    | {RELEASES_DIRECTORY}
)
"""The top-level directories that must contain only the atlas's own files."""

_BLOCK_RESULT_KEY = re.compile(r"/blocks/(?P<zone>.+)_(?P<row>-?\d+)_(?P<column>-?\d+)_\w+\.arrow$")
_PUBLIC_KEY = re.compile(rf"({'|'.join(TABLE_COMMANDS)})(/year=\d+)?/part-0\.parquet")


def get_partition_name(table: str, year: int) -> str:
    """Return the name of one year's Hive partition of `table`, such as `changes/year=2024`."""
    return f"{table}/year={year}"


def get_public_key(table: str, year: int | None = None) -> str:
    """Return the key of the published file of a table or partition, or of `table` in `year`."""
    directory = table if year is None else get_partition_name(table, year)
    return f"{directory}/part-0.parquet"


def is_public_key(key: str) -> bool:
    """Return whether `key` is that of the published file of any table or partition."""
    return _PUBLIC_KEY.fullmatch(key) is not None


def get_run_key(run_name: str, path: str = "") -> str:
    """Return the key of `path` in a run's directory, or by default that of the directory."""
    directory = f"{RUNS_DIRECTORY}/{run_name}"
    return f"{directory}/{path}" if path else directory


def get_run_name(key: str) -> str:
    """Return the name of the run that contains `key`."""
    return key.split("/")[1]


def get_staged_key(run_name: str, table: str) -> str:
    """Return the key of a run's immutable copy of a table or partition."""
    return get_run_key(run_name, f"{table}.parquet")


def get_store_key(run_name: str, zone: str) -> str:
    """Return the key of a run's Zarr store for `zone`."""
    return get_run_key(run_name, f"{zone}.zarr")


def get_block_result_key(run_name: str, zone: str, row: int, column: int, fingerprint: str) -> str:
    """Return the key of the result of the block at `row` and `column` of a zone's blocks."""
    return get_run_key(run_name, f"blocks/{zone}_{row}_{column}_{fingerprint}.arrow")


def parse_block_result_key(key: str, zone: str) -> tuple[int, int] | None:
    """Return the row and column of a block result of `zone`, or None for any other key."""
    match = _BLOCK_RESULT_KEY.search(key)
    return (int(match["row"]), int(match["column"])) if match and match["zone"] == zone else None


def get_model_key(model_id: str) -> str:
    """Return the key of the directory of a stored model."""
    return f"{MODELS_DIRECTORY}/{model_id}"


def list_runs(root: StoragePrefix, year: int | None = None) -> list[str]:
    """Return the sorted names of the directories under `runs/`, or only of the scans of `year`."""
    names = root.list_directories(RUNS_DIRECTORY)
    return names if year is None else [name for name in names if name.startswith(f"{year}-")]
