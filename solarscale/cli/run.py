"""`solarscale run`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option

from solarscale.cli import options
from solarscale.cli.execution import execute_command
from solarscale.cli.summaries import (
    format_duration,
    format_forecast,
    format_usd,
    format_year_costs,
)
from solarscale.cli.tables import format_records

if TYPE_CHECKING:
    from solarscale.pipeline.results import RunResult

EXIT_CHECKS_FAILED = 4

_YEAR_COLUMNS = (
    "year",
    "state",
    "files",
    "blocks",
    "blocks_left",
    "blocks_run",
    "area_km2",
    "gap_km2",
    "observed_km2",
    "installations",
)


def _print_schema(is_requested: bool) -> None:
    if is_requested:
        from solarscale.pipeline.config import build_json_schema

        print(build_json_schema(), end="")
        raise Exit


def run_pipeline(
    context: Context,
    config: Annotated[
        str, Argument(metavar="CONFIG.yaml", help="The config of the atlas and its years.")
    ],
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print the plan and its cost without writing anything.")
    ] = False,
    rescan: Annotated[
        bool, Option("--rescan", help="Switch all years to the config's model and settings.")
    ] = False,
    accept: Annotated[
        list[int] | None, Option(metavar="YEAR", help="Publish a year that failed its checks.")
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Replace published years even if coverage is lost.")
    ] = False,
    summary: Annotated[
        str | None, Option(metavar="JSON", help="Also write the result to this file.")
    ] = None,
    metrics: Annotated[
        str | None, Option(metavar="FILE.prom", help="Write Prometheus metrics to this file.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Let the job's outputs replace other files.")
    ] = False,
    ray: options.Ray = None,
    device: Annotated[
        str | None, Option(metavar="auto|cpu|cuda", help="Default: the config's device.")
    ] = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
    schema: Annotated[
        bool,
        Option(
            "--schema",
            help="Print the config's JSON Schema.",
            callback=_print_schema,
            is_eager=True,
        ),
    ] = False,
) -> None:
    """Scan new imagery, then update the register, totals, report and release. Schedule this job.

    The exit code is 0 if the job is complete, 2 if the input is invalid, 3 if a step failed and
    a rerun resumes it, and 4 if a year failed its checks and is staged but not published.
    """
    from solarscale.pipeline.run import run

    result = execute_command(
        context,
        lambda progress: run(
            config,
            dry_run=dry_run,
            rescan=rescan,
            accept=accept or (),
            replace=replace,
            summary=summary,
            metrics=metrics,
            overwrite=overwrite,
            ray=ray,
            device=device,
            workers=workers,
            progress=progress,
        ),
        _format_summary,
        as_json,
    )
    if result.status == "held":
        raise Exit(EXIT_CHECKS_FAILED)


def _format_summary(result: RunResult) -> str:
    lines = [_format_year_table(result)] if result.years else []
    if result.status == "planned":
        lines += _format_plan(result)
    elif result.changed:
        if result.changes:
            lines += ["", format_records(result.changes, list(result.changes[0]))]
        if result.costs:
            lines += ["", format_year_costs(result.costs)]
        if result.reconciliation:
            counts = (f"{count:,} {status}" for status, count in result.reconciliation.items())
            lines += ["", f"Reconciliation: {', '.join(counts)}"]
        if result.release:
            lines += ["", f"Release: {result.release}"]
        if result.report:
            lines += ["", f"Report: {result.report}"]
    else:
        lines.append("The atlas is up to date. Nothing was written.")
    return "\n".join(lines)


def _format_year_table(result: RunResult) -> str:
    records = [vars(outcome) for outcome in result.years]
    hidden_column = "blocks_run" if result.status == "planned" else "blocks_left"
    columns = [
        name
        for name in _YEAR_COLUMNS
        if name != hidden_column and any(record[name] is not None for record in records)
    ]
    return format_records(records, columns)


def _format_plan(result: RunResult) -> list[str]:
    forecasts = {outcome.year: outcome.forecast for outcome in result.years if outcome.forecast}
    lines = []
    for year, forecast in forecasts.items():
        lines += ["", f"{year}:", *(f"  {line}" for line in format_forecast(forecast))]
    duration = format_duration(sum(forecast.hours for forecast in forecasts.values()))
    cost = format_usd(sum(forecast.total_usd for forecast in forecasts.values()))
    return [*lines, "", f"All scans: {duration} and {cost}. Nothing was written."]
