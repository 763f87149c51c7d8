"""What a job derives from its scans: the register, totals, report, reconciliation and release."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from solarscale.analysis.aggregation.stats import stage_totals, stats
from solarscale.analysis.capacity.planning import store_capacity
from solarscale.analysis.capacity.stored_settings import replace_settings
from solarscale.analysis.change_detection.change import stage_changes
from solarscale.analysis.reconciliation.reconcile import reconcile
from solarscale.analysis.releases.snapshot import is_release_current, write_snapshot
from solarscale.analysis.review.region_bounds import compute_review_digest
from solarscale.analysis.system_register.register import stage_register, update_register
from solarscale.atlas.derived import DERIVED_COMMANDS, get_freshness, is_derived_intact
from solarscale.atlas.manifest import DerivedRecord
from solarscale.atlas.prune import prune
from solarscale.atlas.releases import list_release_names, open_release
from solarscale.atlas.store import Atlas
from solarscale.atlas.usage import read_summary
from solarscale.core.errors import Message, Parameter, SolarscaleError
from solarscale.core.executor import ExecutionMode
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.progress import ProgressCallback
from solarscale.core.storage import StoragePrefix
from solarscale.imagery.discovery.files import read_file_version
from solarscale.outputs.html_report.report import report
from solarscale.pipeline.config import RunConfig, render_config_keys
from solarscale.pipeline.product_config import REVISION_PLACEHOLDER
from solarscale.pipeline.releasing import select_release_name
from solarscale.pipeline.results import RunResult
from solarscale.pipeline.stored_options import (
    build_region_keywords,
    list_stored_keys,
    plan_job_capacity,
)
from solarscale.pipeline.totals import read_year_totals

_REPORT_PAGE = "index.html"

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ProductStage:
    """Runs the steps of a job that follow its scans.

    Attributes:
        config: The job's config.
        config_fingerprint: The result of `compute_config_fingerprint`.
        mode: Where the job runs.
        overwrite: Whether the report and `reconcile` may replace unrelated files.
        progress: Receives progress events.
    """

    config: RunConfig
    config_fingerprint: str
    mode: ExecutionMode
    overwrite: bool
    progress: ProgressCallback

    def is_current(self, atlas: Atlas, result: RunResult) -> bool:
        """Return whether all products are up to date. It takes no lock, which would be a write."""
        summary = self._previous_summary
        if summary.get("errors") or summary.get("inputs") != self._hash_inputs(atlas, result):
            return False
        if not atlas.manifest.years:
            return True
        if self.config.report and not _find_report(atlas):
            return False
        if not all(map(read_file_version, self.config.reconcile_outputs.values())):
            return False
        # A verdict that arrived during the previous job is in its digest, but not in its tables.
        commands = DERIVED_COMMANDS if self._can_compare_years(atlas) else ["stats"]
        if any(get_freshness(atlas, command) != "current" for command in commands):
            return False
        if not all(is_derived_intact(atlas, command) for command in commands):
            return False
        records = [atlas.manifest.derived[command] for command in commands]
        return atlas.has_public_tables(table for record in records for table in record.tables)

    def build_products(self, result: RunResult) -> None:
        """Run every step. A step that fails is added to `result.errors`, and the rest continue."""
        atlas = Atlas.open_or_initialize(self.config.out)
        if not atlas.manifest.years:
            return
        for name, run_step in self._iter_steps(atlas, result):
            try:
                with result.time_step(name):
                    run_step()
            except SolarscaleError as error:
                result.errors.append(Message(f"{name}: ", render_config_keys(error, name)))

    def stage_derived(self, atlas: Atlas) -> tuple[dict[str, DerivedRecord], dict[str, Any]]:
        """Stage all derived results for a draft of the atlas. The caller holds their locks.

        Returns:
            The record of each command, and the other manifest fields to commit with them.
        """
        config = self.config
        model = plan_job_capacity(atlas, config, self._removed_keys)
        draft = Atlas(atlas.root, replace_settings(atlas.manifest, model.settings))
        options: dict[str, Any] = {"mode": ExecutionMode(self._ray), "progress": self.progress}
        records: dict[str, DerivedRecord] = {}
        fields: dict[str, Any] = {"capacity": model.settings}

        def add_record(command: str, record: DerivedRecord) -> None:
            records[command] = record
            derived = draft.manifest.derived | records
            draft.manifest = draft.manifest.replace_fields(derived=derived, **fields)

        if self._can_compare_years(draft):
            record, fields["next_site_id"] = stage_changes(
                draft, config.change, device=config.device, model=model, **options
            )
            add_record("change", record)
            record, fields["next_system_id"] = stage_register(draft, **options)
            add_record("register", record)
        keywords = build_region_keywords(draft, config, self._removed_keys)
        add_record("stats", stage_totals(draft, **options, **keywords))
        return records, fields

    def update_result(self, atlas: Atlas, result: RunResult) -> None:
        """Add the state of the products, and the digest of their inputs, to `result`."""
        manifest = atlas.manifest
        totals_by_year = read_year_totals(atlas)
        for outcome in result.years:
            records = manifest.pending if outcome.staged else manifest.years
            if record := records.get(outcome.year):
                outcome.observed_km2 = record.totals.observed_m2 / 1e6
                outcome.installations = int(record.totals.installations)
                outcome.pixels = int(record.totals.pixels)
            if not outcome.staged and outcome.year in totals_by_year:
                outcome.systems, outcome.kwp = totals_by_year[outcome.year]
        if get_freshness(atlas, "change") in ("current", "behind"):
            summary = manifest.derived["change"].summary
            result.changes = [counts.model_dump() for counts in summary.years]
        result.report = _find_report(atlas) if self.config.report else None
        if not result.changed and result.status != "planned":
            result.reconciliation = self._previous_summary.get("reconciliation")
            result.release = self._previous_summary.get("release")
        # After an error, the next job must still remove the settings of the removed keys.
        pending_keys = sorted(self._removed_keys) if result.errors else []
        result.stats_keys = list_stored_keys(self.config) + pending_keys
        result.inputs = self._hash_inputs(atlas, result)

    def _iter_steps(
        self, atlas: Atlas, result: RunResult
    ) -> Iterator[tuple[str, Callable[[], object]]]:
        """This is lazy, because some steps depend on whether the earlier ones succeeded."""
        config = self.config
        can_compare_years = self._can_compare_years(atlas)
        if not can_compare_years:
            result.warnings.append(_describe_inconsistency(atlas))
        error_count = len(result.errors)
        yield "register", partial(self._run_register, can_compare_years)
        # The next steps would repeat a failed one with the stored settings, not the config's.
        if len(result.errors) > error_count:
            return
        yield "stats", self._run_stats
        if config.report:
            yield "report", self._run_report
        if config.reconcile:
            yield "reconcile", partial(self._run_reconcile, result)
        if config.release and not result.errors:
            yield "release", partial(self._run_release, config.release, result)
        if config.prune and not result.errors:
            yield "prune", partial(prune, config.out)

    def _can_compare_years(self, atlas: Atlas) -> bool:
        return self.config.allow_mixed or not atlas.manifest.find_inconsistent_years()

    @cached_property
    def _previous_summary(self) -> dict[str, Any]:
        return read_summary(StoragePrefix.from_location(self.config.out)) or {}

    @property
    def _removed_keys(self) -> set[str]:
        previous_keys = self._previous_summary.get("stats_keys", ())
        return set(previous_keys) - set(list_stored_keys(self.config))

    @property
    def _ray(self) -> str | None:
        """On one machine each command chooses, since threads are usually faster than Ray."""
        return None if self.mode.is_local_ray else self.mode.ray

    def _run_register(self, can_compare_years: bool) -> None:
        config = self.config
        atlas = Atlas.open(config.out)
        model = plan_job_capacity(atlas, config, self._removed_keys)
        store_capacity(atlas, model)
        if not can_compare_years:
            return
        result = update_register(
            config.out,
            settings=config.change,
            model=model,
            allow_mixed=True,
            mode=ExecutionMode(self._ray),
            device=config.device,
            progress=self.progress,
        )
        for warning in result.warnings:
            _logger.warning("warning: %s", warning)

    def _run_stats(self) -> None:
        config = self.config
        keywords = build_region_keywords(Atlas.open(config.out), config, self._removed_keys)
        stats(config.out, ray=self._ray, progress=self.progress, **keywords)

    def _run_report(self) -> None:
        report(self.config.out, prices=self.config.cost.prices, overwrite=self.overwrite)

    def _run_reconcile(self, result: RunResult) -> None:
        assert self.config.reconcile is not None
        result.reconciliation = reconcile(
            self.config.out,
            overwrite=self.overwrite,
            ray=self._ray,
            progress=self.progress,
            **self.config.reconcile.model_dump(),
        ).counts

    def _run_release(self, template: str, result: RunResult) -> None:
        if any(outcome.staged for outcome in result.years):
            result.warnings.append("No release is created while a year is held or staged.")
            return
        atlas = Atlas.open(self.config.out)
        name = select_release_name(atlas, template)
        if name not in list_release_names(atlas.root):
            write_snapshot(self.config.out, name)
        elif not is_release_current(atlas, open_release(atlas, name)):
            result.warnings.append(
                f"The tables have changed since release '{name}', which is immutable. To release "
                f"every revision, add {REVISION_PLACEHOLDER} to the name in 'release'."
            )
        result.release = name

    def _hash_inputs(self, atlas: Atlas, result: RunResult) -> str:
        manifest = atlas.manifest
        staged_years = [outcome.year for outcome in result.years if outcome.staged]
        digests = atlas.verdicts_digest, compute_review_digest(atlas), manifest.capacity.digest
        return compute_fingerprint(
            self.config_fingerprint,
            manifest.scans,
            manifest.derived,
            staged_years,
            *filter(None, digests),
        )


def _describe_inconsistency(atlas: Atlas) -> Message:
    records = atlas.manifest.years
    year = atlas.manifest.find_inconsistent_years()[-1]
    differences_by_year = {
        other_year: records[year].list_differences(record)
        for other_year, record in records.items()
        if other_year > year
    }
    other_year = max(other_year for other_year, found in differences_by_year.items() if found)
    return Message(
        f"Changes and the register are not computed, because {year} and {other_year} differ in "
        f"{', '.join(differences_by_year[other_year])}. Set 'allow_mixed: true' to compare them "
        "anyway. If only settings or pixel sizes differ, set them under 'scan' (the coarsest pixel "
        "size as 'segment_gsd') and pass ",
        Parameter("rescan", True),
        ".",
    )


def _find_report(atlas: Atlas) -> str | None:
    directory = atlas.report_directory
    return f"{directory}/{_REPORT_PAGE}" if directory.exists(_REPORT_PAGE) else None
