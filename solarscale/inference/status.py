"""The `status` command: the published years of an atlas, and its unfinished scans."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from solarscale.atlas.locks import get_year_lock_name, is_locked
from solarscale.atlas.manifest import YearRecord
from solarscale.atlas.runs import Run
from solarscale.atlas.store import Atlas
from solarscale.core.locations import Location


@dataclass
class YearStatus:
    """A published year.

    Attributes:
        year: The year.
        state: `published`, or `publishing` if publication was interrupted and needs a rerun.
        run: The name of the year's run.
        model: The ID of its model.
        gsd: The pixel size in meters at which it was segmented.
        files: The number of source files.
        observed_km2: The observed area.
        installations: The number of installations.
        area_m2: Their total area.
        gaps: The read errors that were accepted, and whose pixels are unobserved.
    """

    year: int
    state: str
    run: str
    model: str
    gsd: float
    files: int
    observed_km2: float
    installations: int
    area_m2: float
    gaps: list[str]


@dataclass
class ScanStatus:
    """A scan that has started and is not published.

    Attributes:
        year: The year being scanned.
        state: The scan's state, which is `unknown` if its lock cannot be inspected.
        run: The name of the scan's run.
        blocks_done: The number of blocks with a stored result.
        blocks: The total number of blocks, or None before the scan has reported progress.
        blocks_failed: The number of blocks whose imagery could not be read.
        seconds_left: The estimated time until all blocks of a running scan are done.
        updated: The time of the last progress report, in ISO 8601 format.
        errors: What could not be read.
    """

    year: int
    state: Literal["running", "stitching", "staged", "stopped", "failed", "unknown"]
    run: str
    blocks_done: int
    blocks: int | None = None
    blocks_failed: int = 0
    seconds_left: float | None = None
    updated: str | None = None
    errors: list[str] = field(default_factory=list)


@dataclass
class StatusResult:
    """The result of `status`: the atlas's location, published years and unfinished scans."""

    atlas: str
    years: list[YearStatus]
    scans: list[ScanStatus]


def status(atlas: Location) -> StatusResult:
    """Describe an atlas without writing to it.

    Args:
        atlas: The path or URL of the atlas.

    Returns:
        Its published years and unfinished scans, each sorted by year.

    Raises:
        InputError: `atlas` is not an atlas.
    """
    store = Atlas.open(atlas)
    manifest = store.manifest
    years = [_build_year_status(year, record) for year, record in sorted(manifest.years.items())]
    scans = [
        _read_scan_status(store, year, record) for year, record in sorted(manifest.pending.items())
    ]
    return StatusResult(str(store.root), years, scans)


def _build_year_status(year: int, record: YearRecord) -> YearStatus:
    return YearStatus(
        year=year,
        state=record.state,
        run=record.run,
        model=record.model,
        gsd=record.settings.gsd,
        files=record.sources.files,
        observed_km2=record.totals.observed_m2 / 1e6,
        installations=int(record.totals.installations),
        area_m2=record.totals.area_m2,
        gaps=record.sources.gaps,
    )


def _read_scan_status(atlas: Atlas, year: int, record: YearRecord) -> ScanStatus:
    run = Run(atlas.root, record.run, atlas.manifest.block_px, extents={})
    is_running = is_locked(atlas.root, get_year_lock_name(year))  # None if it is unknown.
    scan = ScanStatus(year, "unknown", run.name, blocks_done=len(run.list_block_result_keys()))
    if is_running is not None:
        scan.state = "running" if is_running else "stopped"
    if progress := run.read_progress():
        scan.blocks = progress.blocks
        scan.blocks_failed = progress.failed
        scan.errors = progress.errors
        scan.updated = datetime.fromtimestamp(progress.time, UTC).isoformat(timespec="seconds")
        if is_running and scan.blocks_done == progress.blocks:
            scan.state = "stitching"
        elif is_running and progress.blocks_per_second:
            remaining_count = progress.blocks - progress.failed - scan.blocks_done
            scan.seconds_left = max(remaining_count, 0) / progress.blocks_per_second
        elif scan.state == "stopped" and progress.errors:
            scan.state = "failed"
    if record.state == "staged":
        scan.state = "staged"
    return scan
