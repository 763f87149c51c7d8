"""The result of `run`, as it is returned, printed and stored in the atlas."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from solarscale.analysis.cost.forecast import Forecast
from solarscale.analysis.cost.results import YearCost
from solarscale.pipeline.checks import Finding


@dataclass
class YearOutcome:
    """What a job did with one year.

    Attributes:
        year: The year.
        state: `current` needs no scan, and `planned` needs one that has not run. `held` failed a
            check and remains staged. `staged` waits for the other years of a model switch.
            `kept` is published, but its imagery no longer exists.
            `absent` has a directory without imagery.
        files: The number of source files.
        blocks: The total number of blocks.
        blocks_left: The blocks that remained to be scanned when the job started.
        blocks_run: The blocks that the job scanned.
        blocks_failed: The blocks whose imagery could not be read.
        area_km2: The area with imagery according to `inspect`, if the year needed a scan.
        gap_km2: The area without imagery according to `inspect`, if the year needed a scan.
        observed_km2: The observed area of the published or staged year.
        installations: The number of installations in the published or staged year.
        forecast: The forecast time and cost of the scan, if one was made.
        checks: The results of the checks.
        staged: The location of a held or staged year's installations, as GeoParquet.
        pixels: The number of observed pixels of the published or staged year.
        systems: The total of `stats`, as is `kwp`. None if it is outdated, or the year is staged.
    """

    year: int
    state: Literal["current", "planned", "published", "held", "staged", "failed", "kept", "absent"]
    files: int = 0
    blocks: int = 0
    blocks_left: int = 0
    blocks_run: int = 0
    blocks_failed: int = 0
    area_km2: float | None = None
    gap_km2: float | None = None
    observed_km2: float | None = None
    installations: int | None = None
    forecast: Forecast | None = None
    checks: list[Finding] = field(default_factory=list)
    staged: str | None = None
    pixels: int | None = None
    systems: int | None = None
    kwp: float | None = None


@dataclass
class RunResult:
    """The result of `run`.

    Attributes:
        atlas: The location of the atlas.
        version: The version of solarscale.
        started: The start time in ISO 8601 format.
        status: `planned` after a dry run, `incomplete` if there are errors, `held` if a year
            remains staged, and otherwise `complete`.
        changed: Whether anything in the atlas was written.
        seconds: The wall-clock time.
        years: The outcome of each year, in ascending order.
        changes: The counts per year, as `change` returns them.
        costs: The forecast and actual cost of each year.
        report: The location of the HTML report, if there is one.
        reconciliation: The number of rows of each status, if the config has `reconcile`.
        release: The name of the release that the config's `release` refers to, if it exists.
        warnings: Conditions that did not stop the job.
        errors: The years and steps that failed.
        stats_keys: The config keys of the region sets and capacity settings that jobs have stored.
        inputs: A fingerprint of everything that the derived tables and the report depend on.
        step_seconds: The wall-clock time of each step that ran.
    """

    atlas: str
    version: str
    started: str
    status: Literal["planned", "complete", "held", "incomplete"] = "complete"
    changed: bool = False
    seconds: float = 0
    years: list[YearOutcome] = field(default_factory=list)
    changes: list[dict[str, Any]] = field(default_factory=list)
    costs: list[YearCost] = field(default_factory=list)
    report: str | None = None
    reconciliation: dict[str, int] | None = None
    release: str | None = None
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    stats_keys: list[str] = field(default_factory=list)
    inputs: str = ""
    step_seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def time_step(self, step: str) -> Iterator[None]:
        """Record the duration of a `with` block in `step_seconds`, even if it raises."""
        start_time = time.perf_counter()
        try:
            yield
        finally:
            self.step_seconds[step] = time.perf_counter() - start_time
