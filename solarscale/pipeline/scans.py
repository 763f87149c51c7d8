"""The scans of a job: all are planned before any runs, and each is checked before publishing."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Literal

import numpy as np

from solarscale.analysis.cost.area import compute_areas_km2
from solarscale.analysis.cost.forecast import compute_forecast
from solarscale.analysis.cost.prices import Prices
from solarscale.analysis.cost.profiling import profile_scan
from solarscale.atlas.manifest import YearRecord
from solarscale.atlas.store import Atlas
from solarscale.atlas.usage import record_forecast
from solarscale.core.errors import InputError, Message, Parameter, SolarscaleError
from solarscale.core.locations import redact_url
from solarscale.inference.planning import ScanPlan
from solarscale.inference.runner import CoverageError, ScanRunner
from solarscale.pipeline.checks import check_year, waive_published_failures
from solarscale.pipeline.config import render_config_keys
from solarscale.pipeline.planning import YearPlanner
from solarscale.pipeline.products import ProductStage
from solarscale.pipeline.results import RunResult, YearOutcome
from solarscale.pipeline.switch import build_draft_atlas, is_switch, publish_switch

_MAX_PROBLEMS_PER_YEAR = 10


class ScanStage:
    """Plans, forecasts and runs the scans of a job, and records them in its result.

    If a published year gets another model or other settings, the job is a switch: every scan is
    only staged, and `finish_switch` publishes all of them or none.
    """

    def __init__(self, planner: YearPlanner, prices: Prices, result: RunResult) -> None:
        """`result` receives the outcome of each year, warnings and errors."""
        self._planner = planner
        self._config = planner.config
        self._prices = prices
        self._result = result
        self._accepted_runs: set[str] = set()
        self._is_switch = False
        self._aoi_km2_by_year: dict[int, float] = {}
        # Plans are large, and one scan can invalidate the next plan, so only the first is cached.
        self._first_plan: ScanPlan | None = None

    @property
    def pending_outcomes(self) -> list[YearOutcome]:
        """The outcomes of the years that are planned and have not been scanned."""
        return [outcome for outcome in self._result.years if outcome.state == "planned"]

    def plan_years(self, accepted_years: Sequence[int]) -> None:
        """Determine what each year needs, without writing anything.

        Args:
            accepted_years: Years whose currently staged runs are published despite failed checks.

        Raises:
            InputError: The config or `accepted_years` is invalid, or no year has imagery.
        """
        planner = self._planner
        self._accepted_runs = {self._get_staged_run(year) for year in accepted_years}
        planner.validate_aoi()
        planner.validate_model()
        self._result.years = [self._plan_year(year) for year in planner.imagery_by_year]
        if not self._is_switch:
            self._check_staged_years()
        are_all_absent = all(outcome.state == "absent" for outcome in self._result.years)
        if are_all_absent and not planner.atlas.manifest.years:
            raise InputError(
                f"{redact_url(planner.config_path)}: source: no year has imagery at "
                f"{redact_url(self._config.source)}. Check the location."
            )

    def has_work(self) -> bool:
        """Return whether a year must be scanned, or a staged switch can be published."""
        return bool(self.pending_outcomes or self._check_switch(self._planner.atlas))

    def finish_switch(self, products: ProductStage) -> None:
        """Publish the staged years of a switch, unless a published year is held or has failed."""
        if not self._is_switch:
            return
        try:
            if records := self._check_switch(Atlas.open(self._config.out)):
                with self._result.time_step("switch"):
                    publish_switch(self._config.out, records, products)
        except SolarscaleError as error:
            self._result.errors.append(Message("switch: ", render_config_keys(error)))
            return
        for outcome in self._result.years:
            if outcome.year in records:
                outcome.state = "published"
                outcome.staged = None

    def report_unpublished_years(self) -> None:
        """Add a warning for each held year, with the options that publish it."""
        outcomes = self._result.years
        held_outcomes = [outcome for outcome in outcomes if outcome.state == "held"]
        is_switch_pending = self._is_switch and any(
            outcome.state in ("held", "staged", "failed")
            for outcome in outcomes
            if outcome.year in self._planner.atlas.manifest.years
        )
        if is_switch_pending:
            self._result.warnings.append(
                "No year has switched to the new model and settings, because all years switch "
                "together. The published tables are unchanged."
            )
        # Acceptance is not stored, so a switch needs all of its years in one call.
        failing_years = [
            outcome.year for outcome in outcomes if outcome.staged and _format_failures(outcome)
        ]
        for outcome in held_outcomes:
            options = [Parameter("accept", failing_years if is_switch_pending else [outcome.year])]
            options += [
                Parameter(name, True)
                for name in ("rescan", "replace")
                if getattr(self._planner, name)
            ]
            warning = Message(
                f"{outcome.year} is staged and not published: {_format_failures(outcome)}. "
                f"Review {outcome.staged}, then fix the imagery or pass",
                *(Message(" ", option) for option in options),
                ".",
            )
            self._result.warnings.append(warning)

    def forecast_years(self) -> None:
        """Forecast the time and cost of each pending year that has blocks to scan."""
        for outcome in self.pending_outcomes:
            if outcome.blocks_left:
                self._forecast_year(self._take_plan(outcome.year), outcome)

    def scan_years(self) -> None:
        """Scan the pending years. A year that fails is recorded, and the others continue.

        Raises:
            InputError: The first year was rejected before it scanned a block.
        """
        for index, outcome in enumerate(self.pending_outcomes):
            try:
                plan = self._take_plan(outcome.year)
                if outcome.blocks_left >= self._config.cost.pilot_from_blocks:
                    self._forecast_year(plan, outcome)
                self._scan_year(plan, outcome)
            except SolarscaleError as error:
                is_rejected = isinstance(error, InputError) and not isinstance(error, CoverageError)
                is_atlas_unchanged = index == 0 and not outcome.blocks_run
                if is_rejected and is_atlas_unchanged:
                    raise
                outcome.state = "failed"
                self._result.errors.append(Message(f"{outcome.year}: ", render_config_keys(error)))

    def _get_staged_run(self, year: int) -> str:
        record = self._planner.atlas.manifest.pending.get(year)
        if not record or record.state != "staged" or year not in self._planner.imagery_by_year:
            raise InputError(
                Parameter("accept", [year]), " names no held year of this config. Omit it."
            )
        return record.run

    def _plan_year(self, year: int) -> YearOutcome:
        plan = self._planner.plan_year(year)
        if plan is None:
            return self._report_missing_imagery(year)
        outcome = YearOutcome(year, "planned", len(plan.catalog.sources), len(plan.blocks))
        if plan.is_current:
            outcome.state = "current"
            return outcome
        if plan.aoi is not None:
            self._aoi_km2_by_year[year] = compute_areas_km2(np.array([plan.aoi])).item()
        if self._planner.rescan and is_switch(plan.atlas.manifest, year, plan.build_record([])):
            self._is_switch = True
        record = plan.staged_record
        if record and record.run == plan.run.name:
            _mark_staged(outcome, plan, "staged")
            return outcome

        inspection = self._planner.inspect_year(plan)
        outcome.area_km2 = inspection.area_km2
        outcome.gap_km2 = inspection.gap_km2
        outcome.blocks_left = len(plan.find_remaining_blocks())
        for problem in inspection.problems[:_MAX_PROBLEMS_PER_YEAR]:
            self._result.warnings.append(render_config_keys(problem.message))
        if self._first_plan is None:
            self._first_plan = plan
        return outcome

    def _check_staged_years(self) -> None:
        """Hold each year that an earlier job staged, or plan to publish it."""
        atlas = self._planner.atlas
        for outcome in self._result.years:
            if outcome.state != "staged":
                continue
            if self._run_checks(atlas, outcome, atlas.manifest.pending[outcome.year]):
                outcome.state = "planned"
                outcome.staged = None
            else:
                outcome.state = "held"

    def _check_switch(self, atlas: Atlas) -> dict[int, YearRecord]:
        """Check each year of a switch against the staged years before it.

        Returns:
            The records to publish. There are none if a published year is held or has failed.
        """
        if not self._is_switch:
            return {}
        outcomes = self._result.years
        published_years = atlas.manifest.years.keys()
        if published_years & {outcome.year for outcome in outcomes if outcome.state == "failed"}:
            return {}
        records: dict[int, YearRecord] = {}
        is_blocked = False
        for outcome in outcomes:
            if not outcome.staged:
                continue
            record = atlas.manifest.pending[outcome.year]
            has_passed = self._run_checks(build_draft_atlas(atlas, records), outcome, record)
            outcome.state = "staged" if has_passed else "held"
            if has_passed or outcome.year in published_years:
                records[outcome.year] = record
                is_blocked |= not has_passed
        return {} if is_blocked else records

    def _take_plan(self, year: int) -> ScanPlan:
        plan = self._first_plan
        self._first_plan = None
        if plan is None or plan.year != year:
            plan = self._planner.plan_year(year)
        if plan is None:
            raise InputError(f"The imagery of {year} was removed during the job. Restore it.")
        return plan

    def _forecast_year(self, plan: ScanPlan, outcome: YearOutcome) -> None:
        """A failed forecast is only a warning, so that the scan still runs."""
        planner = self._planner
        try:
            if blocks := plan.find_remaining_blocks():
                workload = profile_scan(
                    plan, blocks, planner.mode, self._config.workers, progress=planner.progress
                )
                outcome.forecast = compute_forecast(workload, self._config.cost, self._prices)
        except InputError as error:
            warning = Message(f"{plan.year} has no forecast: ", render_config_keys(error))
            self._result.warnings.append(warning)

    def _scan_year(self, plan: ScanPlan, outcome: YearOutcome) -> None:
        def is_publishable(record: YearRecord) -> bool:
            return not self._is_switch and self._run_checks(plan.atlas, outcome, record)

        runner = ScanRunner(plan, self._planner.progress, is_publishable)
        try:
            runner.run(self._planner.mode, self._config.workers)
            if runner.is_staged:
                _mark_staged(outcome, plan, "staged" if self._is_switch else "held")
            else:
                outcome.state = "published"
        finally:
            outcome.blocks_run = runner.counters.scanned_count
            outcome.blocks_failed = len(runner.counters.failed_ids)
            # A resumed scan's forecast covers only the remainder, so the first forecast is kept.
            is_first_attempt = outcome.blocks_left == outcome.blocks
            if outcome.forecast and outcome.blocks_run and is_first_attempt:
                record_forecast(plan.atlas.root, plan.year, asdict(outcome.forecast))

    def _run_checks(self, atlas: Atlas, outcome: YearOutcome, record: YearRecord) -> bool:
        """Store the findings in `outcome`, and return whether `record` may be published."""
        year = outcome.year
        aoi_km2 = self._aoi_km2_by_year.get(year)
        arguments = (self._config.checks, aoi_km2, self._config.change.search_radius_m)
        outcome.checks = check_year(atlas, year, record, *arguments)
        published_atlas = self._planner.atlas
        published_record = published_atlas.manifest.years.get(year)
        if published_record and _format_failures(outcome):
            published_findings = check_year(published_atlas, year, published_record, *arguments)
            waive_published_failures(outcome.checks, published_findings)
        return record.run in self._accepted_runs or not _format_failures(outcome)

    def _report_missing_imagery(self, year: int) -> YearOutcome:
        locations = redact_url(", ".join(self._planner.imagery_by_year[year].sources))
        is_published = year in self._planner.atlas.manifest.years
        consequence = "It remains published" if is_published else "It is skipped"
        self._result.warnings.append(f"{year} has no imagery at {locations}. {consequence}.")
        return YearOutcome(year, "kept" if is_published else "absent")


def _mark_staged(outcome: YearOutcome, plan: ScanPlan, state: Literal["held", "staged"]) -> None:
    assert plan.staged_record
    outcome.state = state
    outcome.staged = str(plan.atlas.get_staged_table(plan.staged_record.run, "installations"))


def _format_failures(outcome: YearOutcome) -> str:
    return "; ".join(str(finding) for finding in outcome.checks if not finding.passed)
