"""The usage log: forecast and measured resources of scans, and the summary of the last `run`.

These files are outside the runs' directories, so they survive pruning and affect no result.
"""

import json
import secrets
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from solarscale.atlas.layout import RUNS_DIRECTORY, get_run_key
from solarscale.core.config import validate_config
from solarscale.core.errors import InputError
from solarscale.core.storage import StoragePrefix

SUMMARY_KEY = "run.json"
_USAGE_DIRECTORY = f"{RUNS_DIRECTORY}/usage"


class Usage(BaseModel):
    """The resources that one attempt at a scan used."""

    model_config = ConfigDict(frozen=True)

    year: int
    run: str
    started: str
    finished: bool = Field(description="Whether every block was scanned and stitched.")
    seconds: float
    cores: float = Field(description="The peak number of cores.")
    gpus: float
    core_seconds: float = Field(description="Allocated time, including idle time.")
    gpu_seconds: float
    blocks: int
    pixels: int
    bytes_read: int | None = Field(description="Estimated from a sample of the source files.")
    bytes_stored: int = Field(description="The size of the entire run when this attempt ended.")
    reads: int | None = Field(description="Requests, estimated as for an object store.")
    writes: int


def measure_run_bytes(root: StoragePrefix, run_name: str) -> int:
    """Return the total size of a run's files."""
    return sum(metadata["size"] for metadata in root.list_objects(get_run_key(run_name)))


def record_usage(root: StoragePrefix, usage: Usage) -> None:
    """Add an attempt to the log of its year."""
    key = f"{_USAGE_DIRECTORY}/{usage.year}/attempt-{secrets.token_hex(8)}.json"
    root.write(key, usage.model_dump_json(indent=2).encode() + b"\n")


def read_usage(root: StoragePrefix, year: int) -> list[Usage]:
    """Return the attempts at scanning `year`, oldest first.

    Raises:
        InputError: A log file is corrupt.
    """
    keys = [key for key in root.list_keys(f"{_USAGE_DIRECTORY}/{year}") if "/attempt-" in key]
    attempts = [validate_config(Usage, _read_json(root, key), f"{root}/{key}") for key in keys]
    return sorted(attempts, key=lambda usage: usage.started)


def record_forecast(root: StoragePrefix, year: int, forecast: dict[str, Any]) -> None:
    """Store the forecast for the scan of `year`, replacing an earlier one."""
    write_json(root, _get_forecast_key(year), forecast)


def read_forecast(root: StoragePrefix, year: int) -> dict[str, Any] | None:
    """Return the forecast for the scan of `year`, or None if there is none."""
    return _read_json(root, _get_forecast_key(year))


def record_summary(root: StoragePrefix, summary: dict[str, Any]) -> None:
    """Store the summary of a `run`, replacing the previous one."""
    write_json(root, SUMMARY_KEY, summary)


def read_summary(root: StoragePrefix) -> dict[str, Any] | None:
    """Return the summary of the last `run`, or None if there is none."""
    return _read_json(root, SUMMARY_KEY)


def write_json(root: StoragePrefix, key: str, values: dict[str, Any]) -> None:
    """Write indented JSON. Values that JSON cannot represent are converted with `str`."""
    root.write(key, json.dumps(values, indent=2, default=str).encode() + b"\n")


def _get_forecast_key(year: int) -> str:
    return f"{_USAGE_DIRECTORY}/{year}/forecast.json"


def _read_json(root: StoragePrefix, key: str) -> dict[str, Any] | None:
    try:
        return dict(json.loads(root.read(key)))
    except FileNotFoundError:
        return None
    except ValueError, TypeError:
        raise InputError(f"{root}/{key} is corrupt. Delete it; no result needs it.") from None
