"""The `run` command: bring an atlas up to date with a config."""

import json
import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from solarscale.analysis.cost.compute import read_year_costs
from solarscale.analysis.cost.forecast import select_machine
from solarscale.analysis.cost.prices import Prices, load_prices
from solarscale.atlas.locks import acquire_lock
from solarscale.atlas.manifest import MANIFEST_KEY, Manifest
from solarscale.atlas.store import Atlas
from solarscale.atlas.usage import record_summary
from solarscale.core.config import drop_none, validate_keywords
from solarscale.core.config_files import ConfigInput, get_config_name, read_small_file
from solarscale.core.errors import IncompleteError, InputError, Message, Parameter
from solarscale.core.executor import ExecutionMode
from solarscale.core.locations import Location, make_absolute
from solarscale.core.output_files import OutputFile
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.core.storage import split_location
from solarscale.core.version import __version__
from solarscale.imagery.header_cache import use_stored_header_cache
from solarscale.pipeline.config import RunConfig, config_error_context, load_config
from solarscale.pipeline.metrics_file import MetricsWriter
from solarscale.pipeline.planning import YearPlanner
from solarscale.pipeline.product_inputs import (
    compute_config_fingerprint,
    validate_reconcile_outputs,
)
from solarscale.pipeline.products import ProductStage
from solarscale.pipeline.results import RunResult
from solarscale.pipeline.scans import ScanStage
from solarscale.pipeline.switch import is_switch

_SUMMARY_KEYS = {"atlas", "version", "started", "status", "years"}

_logger = logging.getLogger(__name__)


def run(
    config: ConfigInput,
    *,
    dry_run: bool = False,
    rescan: bool = False,
    accept: Sequence[int] = (),
    replace: bool = False,
    summary: Location | None = None,
    metrics: Location | None = None,
    overwrite: bool = False,
    ray: str | None = None,
    device: str | None = None,
    workers: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> RunResult:
    """Scan new imagery, then update the register, totals, report and release of an atlas.

    If nothing is new, no result in the atlas changes. A year that fails its checks remains
    staged, and the result's status is `held`, until the year is listed in `accept`.

    Args:
        config: The path or URL of a YAML file, or a mapping, with the keys of `RunConfig`.
        dry_run: Plan the scans and forecast their cost, without writing to the atlas.
        rescan: Also scan published years with the config's model and settings. All of them
            are published together, or none is.
        accept: Staged years to publish despite their failed checks.
        replace: Allow scans to remove coverage that a published year has.
        summary: A `.json` file to write the result to.
        metrics: Overrides the config's `metrics`, a `.prom` file that every job except a dry
            run writes, even if it fails.
        overwrite: Allow the job's outputs to replace unrelated files.
        ray: Overrides the config's `ray`.
        device: Overrides the config's `device`.
        workers: Overrides the config's `workers`.
        progress: Receives progress events.

    Returns:
        The outcome of each year, and the state of the atlas.

    Raises:
        InputError: The config or an argument is invalid. Nothing was changed.
        IncompleteError: A year or a step failed. Finished work is stored, and the same call
            resumes the job.
    """
    start_time = time.perf_counter()
    start_timestamp = datetime.now(UTC).isoformat(timespec="seconds")
    with MetricsWriter(config, dry_run=dry_run, overwrite=overwrite) as metrics_writer:
        if metrics:
            metrics_writer.prepare_file(metrics)
        config_name = get_config_name(config)
        values = load_config(config).model_dump(exclude_unset=True)
        values |= drop_none(ray=ray, device=device, workers=workers)
        run_config = validate_keywords(RunConfig, values, "run")
        if run_config.metrics and not metrics:
            with config_error_context(config_name, "metrics"):
                metrics_writer.prepare_file(run_config.metrics)
        with config_error_context(config_name, "out", "block_px"):
            atlas = Atlas.open_or_initialize(run_config.out, run_config.scan.block_px)
        metrics_writer.set_atlas(atlas)
        with config_error_context(config_name, "cost"):
            prices = load_prices(run_config.cost.prices)
            select_machine(prices, run_config.cost, needs_gpu=False)  # Rejects an unknown machine.
        summary_file = _prepare_summary_file(atlas, summary, overwrite) if summary else None
        validate_reconcile_outputs(config_name, run_config, atlas)
        rescan = rescan or _is_switch_accepted(atlas.manifest, accept)

        mode = ExecutionMode(run_config.ray)
        result = RunResult(str(atlas.root), __version__, start_timestamp)
        metrics_writer.result = result
        config_fingerprint = compute_config_fingerprint(config_name, run_config, prices)
        products = ProductStage(run_config, config_fingerprint, mode, overwrite, progress)
        planner = YearPlanner(config_name, run_config, atlas, mode, rescan, replace, progress)
        scans = ScanStage(planner, prices, result)
        with use_stored_header_cache(atlas.root) as header_cache, ExitStack() as stack:
            with result.time_step("plan"):
                scans.plan_years(accept)
            if dry_run:
                scans.forecast_years()
                result.status = "planned"
            elif scans.has_work() or not products.is_current(atlas, result):
                result.changed = True
                stack.enter_context(acquire_lock(atlas.root, "run"))
                with result.time_step("scan"):
                    scans.scan_years()
                scans.finish_switch(products)
                products.build_products(result)
            scans.report_unpublished_years()
            _finish_result(result, products, prices, start_time)
            # In a directory without a manifest, the cache would count as an unrelated file.
            if not dry_run and atlas.root.exists(MANIFEST_KEY):
                header_cache.save()
        _report_result(result, summary_file)
    return result


def _is_switch_accepted(manifest: Manifest, accepted_years: Sequence[int]) -> bool:
    """Return whether one of `accepted_years` was staged by a rescan, which then continues."""
    return any(
        is_switch(manifest, year, record)
        for year, record in manifest.pending.items()
        if year in accepted_years and record.state == "staged"
    )


def _prepare_summary_file(atlas: Atlas, summary: Location, overwrite: bool) -> OutputFile:
    _, name = split_location(make_absolute(summary))
    if not name.endswith(".json") or name == MANIFEST_KEY or Path(summary).is_dir():
        raise InputError(
            Parameter("summary", summary),
            f" must be a .json file other than {MANIFEST_KEY}, such as summary.json.",
        )
    atlas.validate_output_location(summary, "summary")
    return OutputFile.prepare(summary, "run", overwrite=overwrite or _is_summary(summary))


def _is_summary(location: Location) -> bool:
    """A summary is recognized by its keys, since a scheduler may keep only that one file."""
    try:
        values = json.loads(read_small_file(location))
    except InputError, ValueError, RecursionError:
        return False
    return isinstance(values, dict) and values.keys() >= _SUMMARY_KEYS


def _finish_result(
    result: RunResult, products: ProductStage, prices: Prices, start_time: float
) -> None:
    """Complete `result` from the atlas's final state, and store it if the job wrote anything."""
    atlas = Atlas.open_or_initialize(products.config.out)
    products.update_result(atlas, result)
    result.costs = read_year_costs(atlas, products.config.cost, prices)
    if result.status != "planned":
        if result.errors:
            result.status = "incomplete"
        elif any(outcome.state == "held" for outcome in result.years):
            result.status = "held"
    result.seconds = time.perf_counter() - start_time
    if result.changed and (atlas.manifest.years or atlas.manifest.pending):
        record_summary(atlas.root, asdict(result))


def _report_result(result: RunResult, summary_file: OutputFile | None) -> None:
    """Write the summary file, log the warnings, and raise IncompleteError if there are errors."""
    if summary_file:
        summary_file.write(json.dumps(asdict(result), indent=2, default=str).encode() + b"\n")
    for warning in result.warnings:
        _logger.warning("warning: %s", warning)
    if result.errors:
        first_error, *other_errors = result.errors
        lines = [Message("\n", error) for error in other_errors]
        raise IncompleteError(first_error, *lines, result=result)
