"""The metrics of a job, in the Prometheus text format."""

import time
from collections.abc import Iterator
from typing import Literal, get_args, get_type_hints

from prometheus_client import CollectorRegistry, Gauge, generate_latest
from prometheus_client.parser import text_string_to_metric_families

from solarscale.pipeline.results import RunResult, YearOutcome

type JobStatus = Literal["complete", "held", "incomplete", "rejected", "interrupted", "crashed"]

_NAMESPACE = "solarscale"
_LAST_SUCCESS = "job_last_success_timestamp_seconds"
_YEAR_STATES = get_args(get_type_hints(YearOutcome)["state"])

_DESCRIPTIONS = {
    "job_status": "1 for the status of the last job, and 0 for the others.",
    "job_start_timestamp_seconds": "When the last job started.",
    "job_end_timestamp_seconds": "When the last job ended.",
    _LAST_SUCCESS: "When the last complete job ended, or 0 if there was none.",
    "job_duration_seconds": "The wall-clock time of the last job.",
    "job_step_duration_seconds": "The wall-clock time of each step that the last job ran.",
    "job_changed": "Whether the last job found work to do.",
    "job_warnings": "The number of warnings in the summary.",
    "job_errors": "The number of years and steps that failed.",
    "year_state": "1 for the state of the year, and 0 for the others.",
    "year_blocks": "The number of blocks of the year.",
    "year_scanned_blocks": "The number of blocks that the last job scanned.",
    "year_failed_blocks": "The number of blocks that the last job could not read.",
    "year_observed_pixels": "The number of observed pixels.",
    "year_observed_square_meters": "The observed area.",
    "year_installations": "The number of installations, as scanned.",
    "year_systems": "The number of systems of the register that the year detects.",
    "year_capacity_watts": "The peak capacity of the detections, with the verdicts applied.",
    "year_check_passed": "Whether the year passed the check.",
    "year_check_value": "The measured value of the check, in the unit of its limit.",
    "year_check_limit": "The limit of the check.",
    "year_cost_dollars": "The cost of all scans of the year, in US dollars.",
    "year_forecast_cost_dollars": "The forecast cost of the scan, in US dollars.",
}

type _Sample = tuple[str, dict[str, object], float | None]
"""A key of `_DESCRIPTIONS`, the labels and the value. A value of None is omitted."""


def format_metrics(
    name: str, status: JobStatus, result: RunResult | None, start_time: float, last_success: float
) -> bytes:
    """Format the metrics of a job that has just ended.

    Args:
        name: The `pipeline` label, which distinguishes the files of one collector.
        status: How the job ended.
        result: The result so far, or None if the job ended before it planned a year.
        start_time: When the job started, as a Unix time.
        last_success: When the previous complete job ended, or 0.

    Returns:
        The contents of a `.prom` file.
    """
    samples = list(_iter_job_samples(status, start_time, last_success))
    if result:
        samples += _iter_result_samples(result)
    registry = CollectorRegistry()
    gauges: dict[str, Gauge] = {}
    for key, labels, value in samples:
        if value is None:
            continue
        if key not in gauges:
            label_names = ["pipeline", *labels]
            gauges[key] = Gauge(key, _DESCRIPTIONS[key], label_names, _NAMESPACE, registry=registry)
        gauges[key].labels(pipeline=name, **labels).set(value)
    return generate_latest(registry)


def parse_last_success(data: bytes) -> float | None:
    """Return the time of the last complete job, or None if `data` is not a job's metrics."""
    try:
        families = list(text_string_to_metric_families(data.decode()))
    except ValueError, IndexError:
        return None
    values = {sample.name: sample.value for family in families for sample in family.samples}
    if not all(name.startswith(f"{_NAMESPACE}_") for name in values):
        return None
    return values.get(f"{_NAMESPACE}_{_LAST_SUCCESS}")


def _iter_job_samples(
    status: JobStatus, start_time: float, last_success: float
) -> Iterator[_Sample]:
    end_time = time.time()
    for candidate in get_args(JobStatus.__value__):
        yield "job_status", {"status": candidate}, candidate == status
    yield "job_start_timestamp_seconds", {}, start_time
    yield "job_end_timestamp_seconds", {}, end_time
    yield _LAST_SUCCESS, {}, end_time if status == "complete" else last_success
    yield "job_duration_seconds", {}, end_time - start_time


def _iter_result_samples(result: RunResult) -> Iterator[_Sample]:
    for step, seconds in result.step_seconds.items():
        yield "job_step_duration_seconds", {"step": step}, seconds
    yield "job_changed", {}, result.changed
    yield "job_warnings", {}, len(result.warnings)
    yield "job_errors", {}, len(result.errors)
    for outcome in result.years:
        for key, labels, value in _iter_year_samples(outcome):
            yield key, {"year": outcome.year, **labels}, value
    for cost in result.costs:
        if cost.actual:
            yield "year_cost_dollars", {"year": cost.year}, cost.actual.total_usd
        if cost.forecast:
            yield "year_forecast_cost_dollars", {"year": cost.year}, cost.forecast.total_usd


def _iter_year_samples(outcome: YearOutcome) -> Iterator[_Sample]:
    for state in _YEAR_STATES:
        yield "year_state", {"state": state}, state == outcome.state
    yield "year_blocks", {}, outcome.blocks
    yield "year_scanned_blocks", {}, outcome.blocks_run
    yield "year_failed_blocks", {}, outcome.blocks_failed
    yield "year_observed_pixels", {}, outcome.pixels
    yield "year_observed_square_meters", {}, outcome.observed_km2 and outcome.observed_km2 * 1e6
    yield "year_installations", {}, outcome.installations
    yield "year_systems", {}, outcome.systems
    yield "year_capacity_watts", {}, outcome.kwp and outcome.kwp * 1e3
    for finding in outcome.checks:
        yield "year_check_passed", {"check": finding.check}, finding.passed
        yield "year_check_value", {"check": finding.check}, finding.value
        yield "year_check_limit", {"check": finding.check}, finding.limit
