"""Measuring the time and memory of a whole process, and printing result tables."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

_POLL_INTERVAL_S = 0.2


@dataclass
class ProcessMeasurement:
    """The cost and result of one process.

    Attributes:
        seconds: Wall-clock time.
        peak_mib: The peak resident memory of the largest process in its tree.
        output: Its last line of output parsed as JSON, or an empty dict if that is not JSON.
    """

    seconds: float
    peak_mib: float
    output: dict[str, Any]


def measure_process(*arguments: object, python: object = sys.executable) -> ProcessMeasurement:
    """Run the interpreter `python` with `arguments`. Raises SubprocessError if it fails."""
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        start_time = time.perf_counter()
        process = psutil.Popen([str(python), *map(str, arguments)], stdout=stdout, stderr=stderr)
        exit_code, peak_bytes = _wait_and_sample_memory(process)
        seconds = time.perf_counter() - start_time
        if exit_code:
            stderr.seek(0)
            raise subprocess.SubprocessError(f"{arguments} failed:\n{stderr.read()[-3000:]}")
        stdout.seek(0)
        last_line = stdout.read().rstrip("\n").rpartition("\n")[2]
    output = json.loads(last_line) if last_line.startswith("{") else {}
    return ProcessMeasurement(seconds, peak_bytes / 2**20, output)


def _wait_and_sample_memory(process: psutil.Popen) -> tuple[int, int]:
    peak_bytes = 0
    while True:
        try:
            return process.wait(_POLL_INTERVAL_S), peak_bytes
        except psutil.TimeoutExpired:
            with suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, *(member.memory_info().rss for member in tree))


def format_table(rows: list[dict[str, Any]]) -> str:
    """Format `rows` as a Markdown table with a column for each key of any row."""
    header = list(dict.fromkeys(key for row in rows for key in row))
    lines = [header, ["-"] * len(header)]
    lines += [[str(row.get(key, "")) for key in header] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
