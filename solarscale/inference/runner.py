"""Executing a scan plan: scan the blocks, stitch them, validate the coverage, and publish."""

import logging
import sys
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from obstore.exceptions import BaseError as ObjectStoreError

from solarscale.atlas.imagery_samples import find_peak_value
from solarscale.atlas.locks import acquire_lock, get_year_lock_name
from solarscale.atlas.manifest import Manifest, YearRecord
from solarscale.atlas.publishing import publish_year
from solarscale.atlas.records import YearTotals
from solarscale.atlas.runs import BlockId, RunProgress
from solarscale.atlas.usage import record_usage
from solarscale.core.errors import IncompleteError, InputError, Message, Parameter, StorageError
from solarscale.core.executor import ExecutionMode, open_executor
from solarscale.core.progress import ProgressCallback, ProgressEvent, ignore_progress
from solarscale.core.system import get_cpu_count
from solarscale.inference.block import BLOCKS_IN_FLIGHT, BlockReport, BlockScanner, ScanJob
from solarscale.inference.coverage_check import describe_coverage_loss, find_loss_by_coverage
from solarscale.inference.delivery_check import has_same_result
from solarscale.inference.imagery_ids import stage_imagery_ids
from solarscale.inference.layout import Block
from solarscale.inference.planning import MAX_RECORDED_ERRORS, ScanPlan
from solarscale.inference.precision import create_pinned_job
from solarscale.inference.provenance import save_aoi_copy
from solarscale.inference.ray_actors import resolve_scan_mode, scan_blocks_on_ray
from solarscale.inference.usage import UsageMeter

_MAX_STALLED_ATTEMPTS = 3
_MAX_LISTED_ERRORS = 10
_MIN_PEAK_VALUE = 32
"""Of 255. Even forest and water are brighter in some cell, unless the white level is wrong."""
_PROGRESS_SAVE_INTERVAL_S = 10
_STORAGE_ERRORS: tuple[type[Exception], ...] = (StorageError, ObjectStoreError, OSError)

_logger = logging.getLogger(__name__)

type PublishCheck = Callable[[YearRecord], bool]
"""Returns whether a run whose tables are staged may be published."""
type _ScanFunction = Callable[[ScanJob, Sequence[Block]], Generator[BlockReport]]


class CoverageError(InputError):
    """All blocks are finished, but they show nothing or would lose a published result."""


@dataclass
class ScanResult:
    """The result of `scan`.

    Attributes:
        atlas: The location of the atlas.
        year: The year that was scanned.
        gsd: The pixel size in meters at which it was segmented.
        pixels: Observed grid pixels, including those of skipped blocks.
        installations: The number of installations in the year.
        area_m2: Their total area.
        seconds: The wall-clock time, including planning.
        blocks_run: Blocks that this call scanned.
        blocks_skipped: Blocks whose stored results were reused.
        blocks_failed: Blocks whose imagery could not be read.
        segmented_share: Pixels sent to the ensemble, including halos, per observed pixel.
        stage_seconds: The time per stage, summed over blocks, which overlap in time.
        errors: What could not be read. For a published year, these are the accepted gaps.
    """

    atlas: str
    year: int
    gsd: float
    pixels: int = 0
    installations: int = 0
    area_m2: float = 0
    seconds: float = 0
    blocks_run: int = 0
    blocks_skipped: int = 0
    blocks_failed: int = 0
    segmented_share: float = 0
    stage_seconds: dict[str, float] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)


@dataclass
class ScanCounters:
    """Running totals over the block reports of a scan."""

    scanned_count: int = 0
    pixel_count: int = 0
    failed_ids: set[BlockId] = field(default_factory=set)
    errors: set[str] = field(default_factory=set)
    stage_seconds: Counter[str] = field(default_factory=Counter)

    def add_report(self, report: BlockReport) -> None:
        """Count one scanned or failed block."""
        self.stage_seconds.update(report.stage_seconds)
        self.pixel_count += report.pixel_count
        if report.error:
            self.errors.add(report.error)
            self.failed_ids.add(report.block_id)
        else:
            self.scanned_count += 1


class ScanRunner:
    """Executes one plan, once.

    Attributes:
        counters: The work done so far, which is also valid after `run` has raised.
        is_staged: Whether the publish check rejected the year, which then remains staged.
    """

    def __init__(
        self,
        plan: ScanPlan,
        progress: ProgressCallback = ignore_progress,
        publish_check: PublishCheck | None = None,
    ) -> None:
        """Prepare to run `plan`. `publish_check` is called before a new run is published."""
        self._plan = plan
        self._atlas = plan.atlas
        self._progress = progress
        self._publish_check = publish_check
        self.counters = ScanCounters(errors=set(plan.catalog.corrupt_file_messages))
        self.is_staged = False

    def run(self, mode: ExecutionMode, workers: int | None) -> ScanResult:
        """Scan the unfinished blocks and publish the year. A current year is left untouched.

        Args:
            mode: Where blocks are scanned and stitched.
            workers: The number of Ray actors, or None to fill the available nodes.

        Returns:
            The result, with the totals of the published or staged year.

        Raises:
            CoverageError: The blocks observe nothing, or lack published coverage.
            InputError: `workers` is invalid, or another process is writing or has changed the year.
            IncompleteError: Imagery is unreadable, or storage or Ray failed.
        """
        plan = self._plan
        start_time = time.perf_counter() - plan.planning_seconds
        if not plan.is_intact:
            self._scan_year(mode, workers, start_time)
        elif plan.is_publishable and not plan.is_record_current:
            with self._lock_year():
                self._publish_run(self._atlas.get_year(plan.year).totals)
        return self._build_final_result(start_time)

    @property
    def _is_complete(self) -> bool:
        are_gaps_acceptable = self._plan.options.accept_gaps or not self.counters.errors
        return are_gaps_acceptable and not self.counters.failed_ids

    def _scan_year(self, mode: ExecutionMode, workers: int | None, start_time: float) -> None:
        plan = self._plan
        finished_ids = plan.run.find_finished_blocks(plan.block_ids)
        remaining_count = len(plan.blocks) - len(finished_ids)
        if remaining_count:
            create_pinned_job(plan, finished_ids, mode)  # Rejects the device before any write.
        mode = resolve_scan_mode(mode, remaining_count, workers, plan.device)
        scan_blocks: _ScanFunction = _scan_blocks_in_process
        if mode.uses_ray:
            scan_blocks = partial(scan_blocks_on_ray, workers=workers, is_local=mode.is_local_ray)
        with (
            open_executor(mode) as executor,
            self._lock_year() as check_lock,
            self._record_usage(mode, start_time) as meter,
        ):
            self._atlas.save_model(plan.model)
            self._scan_remaining_blocks(scan_blocks, mode, meter)
            if self.counters.failed_ids and plan.options.accept_gaps:
                self._rescan_with_gaps(scan_blocks, mode, meter)
            if self._is_complete:
                totals = self._stitch_run(executor)
                check_lock()
                self._publish_run(totals)

    @contextmanager
    def _lock_year(self) -> Iterator[Callable[[], None]]:
        """Hold the year's lock, and turn storage and cluster failures into IncompleteError."""
        year = self._plan.year
        outage_errors = _STORAGE_ERRORS + _get_ray_errors("RayError")
        with acquire_lock(self._atlas.root, get_year_lock_name(year)) as check_lock:
            try:
                self._atlas.update_manifest(self._add_planned_zones)
                self._plan.digests.save()
                save_aoi_copy(self._plan.options.aoi, self._atlas)
                yield check_lock
            except CoverageError:  # Nothing is left to resume, but a later scan reuses the blocks.
                self._atlas.update_manifest(
                    lambda manifest: manifest.replace_fields(
                        pending=manifest.get_pending_except(year)
                    )
                )
                raise
            except outage_errors as error:
                raise IncompleteError(
                    f"The scan of {year} stopped: {_summarize_error(error)}\nFinished blocks are "
                    "stored. Fix the cause and run the same command again.",
                    result=self._build_partial_result(),
                ) from None

    def _add_planned_zones(self, manifest: Manifest) -> Manifest:
        """Adapt the plan to the zones of other scans. Raises InputError if it is invalidated."""
        plan = self._plan
        initial_manifest = plan.initial_manifest
        if manifest.block_px != initial_manifest.block_px or manifest.scans.get(
            plan.year
        ) != initial_manifest.scans.get(plan.year):
            raise InputError(
                f"{self._atlas.root}: another scan changed the atlas while this scan was being "
                "planned. Run the command again."
            )
        if manifest.zones != initial_manifest.zones:
            self._plan = plan.with_atlas_zones(manifest.zones)
        return manifest.replace_fields(zones=self._plan.zones)

    @contextmanager
    def _record_usage(self, mode: ExecutionMode, start_time: float) -> Iterator[UsageMeter]:
        """Log the attempt's usage even if it fails, provided that it scanned a block."""
        meter = UsageMeter(self._plan, mode, start_time)
        is_finished = False
        try:
            yield meter
            is_finished = self._is_complete
        finally:
            counters = self.counters
            if counters.scanned_count and meter.has_samples:
                with suppress(StorageError):  # It must not replace the scan's outcome.
                    usage = meter.build_usage(
                        counters.scanned_count, counters.pixel_count, is_finished=is_finished
                    )
                    record_usage(self._atlas.root, usage)

    def _scan_remaining_blocks(
        self, scan_blocks: _ScanFunction, mode: ExecutionMode, meter: UsageMeter
    ) -> None:
        plan = self._plan
        run = plan.run
        block_ids = plan.block_ids
        self._set_pending_record(plan.build_record(self.counters.errors))
        run.create_stores(plan.grids)
        finished_ids = run.find_finished_blocks(block_ids)
        finished_ids |= run.reuse_blocks(
            [block_id for block_id in block_ids if block_id not in finished_ids]
        )
        stalled_attempts = 0
        while True:
            blocks = [block for block in plan.blocks if block.id not in finished_ids]
            job = create_pinned_job(plan, finished_ids, mode) if blocks else plan.create_job(run)
            try:
                # Closing the stream stops all writes before the lock is released.
                with closing(scan_blocks(job, blocks)) as reports:
                    self._consume_reports(reports, len(blocks), meter)
                return
            except _get_ray_errors("RayActorError", "ObjectLostError", "WorkerCrashedError"):
                # Ray can exhaust its retries before it detects that a node is gone.
                previous_count = len(finished_ids)
                finished_ids = run.find_finished_blocks(block_ids)
                is_stalled = len(finished_ids) == previous_count
                stalled_attempts = stalled_attempts + 1 if is_stalled else 0
                if stalled_attempts == _MAX_STALLED_ATTEMPTS:
                    raise
                remaining_count = len(block_ids) - len(finished_ids)
                _logger.warning("Workers were lost. Continuing with %d blocks.", remaining_count)

    def _consume_reports(
        self, reports: Iterator[BlockReport], block_count: int, meter: UsageMeter
    ) -> None:
        """Count reports, and pass the progress on to the callback and, for `status`, the run."""
        counters = self.counters
        counters.failed_ids = set()
        initial_pixel_count = counters.pixel_count
        start_time = time.perf_counter()
        last_save_time = start_time
        self._save_progress(0, start_time)
        if not block_count:
            return
        task = f"Scanning {self._plan.year}"
        self._progress(ProgressEvent(task, 0, block_count))
        report_count = 0
        for report_count, report in enumerate(reports, start=1):
            counters.add_report(report)
            meter.sample_resources()
            current_time = time.perf_counter()
            pixel_rate = (counters.pixel_count - initial_pixel_count) / (current_time - start_time)
            note = f"{pixel_rate / 1e6:.1f} Mpx/s"
            if counters.failed_ids:
                note += f", {len(counters.failed_ids)} failed"
            self._progress(ProgressEvent(task, report_count, block_count, note))
            if current_time - last_save_time > _PROGRESS_SAVE_INTERVAL_S:
                last_save_time = current_time
                self._save_progress(report_count, start_time)
        self._save_progress(report_count, start_time)

    def _save_progress(self, report_count: int, start_time: float) -> None:
        progress = RunProgress(
            blocks=len(self._plan.blocks),
            failed=len(self.counters.failed_ids),
            blocks_per_second=report_count / max(time.perf_counter() - start_time, 1e-9),
            errors=sorted(self.counters.errors)[:MAX_RECORDED_ERRORS],
            time=time.time(),
        )
        self._plan.run.write_progress(progress)

    def _rescan_with_gaps(
        self, scan_blocks: _ScanFunction, mode: ExecutionMode, meter: UsageMeter
    ) -> None:
        """Switch to the plan in which the failed blocks skip unreadable tiles, and scan those."""
        original_ids = set(self._plan.block_ids)
        self._plan = self._plan.with_gaps_accepted(self.counters.failed_ids)
        self._scan_remaining_blocks(scan_blocks, mode, meter)
        # A failed block reports only its first error, whereas its stored result lists all gaps.
        run = self._plan.run
        new_ids = [block_id for block_id in self._plan.block_ids if block_id not in original_ids]
        for result in run.root.map_concurrently(run.read_block_result, new_ids):
            self.counters.errors.update(result.gaps)

    def _stitch_run(self, executor: Executor) -> YearTotals:
        plan = self._plan
        totals = plan.create_stitcher(plan.run).stage_tables(self._atlas, plan.block_ids, executor)
        self._validate_brightness(totals)
        self._validate_coverage(totals)
        return totals

    def _validate_brightness(self, totals: YearTotals) -> None:
        """Planning checks only deeper imagery, since it reads no pixels of 8-bit files."""
        plan = self._plan
        peak = find_peak_value(totals.imagery_sample)
        if peak is None or peak >= _MIN_PEAK_VALUE or plan.options.white_level:
            return
        raise CoverageError(
            f"Nothing is published for {plan.year}: the imagery, such as "
            f"{plan.catalog.sources[0]}, is too dark to show panels (its brightest sampled cell "
            f"is {peak} of 255). Use a correctly exposed copy, or set the stored value of full "
            "brightness with ",
            Parameter("white_level"),
            ".",
        )

    def _validate_coverage(self, totals: YearTotals) -> None:
        plan = self._plan
        errors = self.counters.errors
        gap_note = Message(" The first accepted gap: ", min(errors)) if errors else ""
        if not totals.pixels:
            aoi_note = Message(" within ", Parameter("aoi")) if plan.options.aoi else ""
            raise CoverageError(
                f"No pixel was observed, so nothing is published for {plan.year}: the imagery",
                aoi_note,
                f", such as {plan.catalog.sources[0]}, is entirely nodata, masked, blank or "
                "unreadable. Check the files and ",
                Parameter("nodata"),
                ".",
                gap_note,
            )
        if plan.allow_coverage_loss or plan.year not in self._atlas.manifest.years:
            return
        if point := find_loss_by_coverage(self._atlas, plan.year, plan.run.name):
            raise CoverageError(describe_coverage_loss(self._atlas, plan.year, point), gap_note)
        if plan.survey_conflict and not has_same_result(self._atlas.get_year(plan.year), totals):
            raise CoverageError(plan.survey_conflict)

    def _publish_run(self, totals: YearTotals) -> None:
        plan = self._plan
        record = plan.build_record(self.counters.errors).model_copy(update={"totals": totals})
        stage_imagery_ids(self._atlas, plan.year, record, plan.catalog.sources)
        if self._publish_check and not plan.is_published:
            staged_record = record.model_copy(update={"state": "staged"})
            if not self._publish_check(staged_record):
                self._set_pending_record(staged_record)
                self.is_staged = True
                return
        self._atlas.save_model(plan.model)
        publish_year(self._atlas, plan.year, record)

    def _set_pending_record(self, record: YearRecord) -> None:
        self._atlas.update_manifest(lambda manifest: manifest.with_pending(self._plan.year, record))

    def _build_partial_result(self) -> ScanResult:
        return ScanResult(
            atlas=str(self._atlas.root),
            year=self._plan.year,
            gsd=self._plan.settings.gsd,
            pixels=self.counters.pixel_count,
            blocks_run=self.counters.scanned_count,
            blocks_failed=len(self.counters.failed_ids),
            stage_seconds=dict(self.counters.stage_seconds),
            errors=sorted(self.counters.errors),
        )

    def _build_final_result(self, start_time: float) -> ScanResult:
        result = self._build_partial_result()
        result.blocks_skipped = len(self._plan.blocks) - result.blocks_run - result.blocks_failed
        result.seconds = time.perf_counter() - start_time
        if not self._is_complete:
            raise IncompleteError(_describe_unreadable_imagery(result), result=result)
        manifest = self._atlas.manifest
        records = manifest.pending if self.is_staged else manifest.years
        totals = records[result.year].totals
        result.pixels = int(totals.pixels)
        result.installations = int(totals.installations)
        result.area_m2 = totals.area_m2
        result.segmented_share = totals.crop_pixels / max(result.pixels, 1)
        return result


def _scan_blocks_in_process(job: ScanJob, blocks: Sequence[Block]) -> Generator[BlockReport]:
    with (
        ThreadPoolExecutor(BLOCKS_IN_FLIGHT) as pool,
        closing(BlockScanner(job, get_cpu_count())) as scanner,
    ):
        yield from pool.map(scanner, blocks, buffersize=4 * BLOCKS_IN_FLIGHT)


def _get_ray_errors(*names: str) -> tuple[type[Exception], ...]:
    """Return Ray's exception classes, or none if Ray is not imported and so cannot raise them."""
    ray = sys.modules.get("ray")
    return tuple(getattr(ray.exceptions, name) for name in names) if ray else ()


def _summarize_error(error: Exception) -> str:
    """Return the last line of `error`, without Ray's traceback or obstore's debug output."""
    return Message(error).partition("\n\nDebug source")[0].strip().splitlines()[-1]


def _describe_unreadable_imagery(result: ScanResult) -> Message:
    lines = [Message("\n", error) for error in result.errors[:_MAX_LISTED_ERRORS]]
    unlisted_count = len(result.errors) - len(lines)
    if unlisted_count:
        lines.append(
            Message(f"\n... and {unlisted_count} more. The result's `errors` field lists all.")
        )
    return Message(
        f"Some imagery cannot be read (failed blocks: {result.blocks_failed}), so this scan of "
        f"{result.year} is not published. Finished blocks are stored. Fix the cause and run the "
        "same command again, or set ",
        Parameter("accept_gaps", True),
        " to publish the unreadable area as unobserved.",
        *lines,
    )
