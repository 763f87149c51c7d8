"""`solarscale status`."""

from datetime import timedelta
from typing import TYPE_CHECKING

from typer import Context

from solarscale.cli import options
from solarscale.cli.execution import execute_command

if TYPE_CHECKING:
    from solarscale.inference.status import ScanStatus, StatusResult, YearStatus

_MAX_LISTED_ERRORS = 10


def run_status(
    context: Context, atlas: options.AtlasLocation, as_json: options.Json = False
) -> None:
    """Show an atlas's years and the progress of its unfinished scans."""
    from solarscale.inference.status import status

    execute_command(context, lambda _: status(atlas), _format_summary, as_json)


def _format_summary(result: StatusResult) -> str:
    lines = [result.atlas]
    for year in result.years:
        lines.append(_format_year(year))
        lines += [f"  {gap}" for gap in year.gaps[:_MAX_LISTED_ERRORS]]
    for scan in result.scans:
        lines.append(_format_scan(scan))
        lines += [f"  {error}" for error in scan.errors[:_MAX_LISTED_ERRORS]]
    return "\n".join(lines)


def _format_year(year: YearStatus) -> str:
    state = f"{year.state} with gaps" if year.gaps else year.state
    return (
        f"{year.year}: {state}, {year.installations:,} installations on "
        f"{year.observed_km2:,.2f} km²"
    )


def _format_scan(scan: ScanStatus) -> str:
    parts = [f"{scan.year}: scan {scan.state}", f"{scan.blocks_done}/{scan.blocks or '?'} blocks"]
    if scan.blocks_failed:
        parts.append(f"{scan.blocks_failed} failed")
    if scan.seconds_left is not None:
        parts.append(f"{timedelta(seconds=round(scan.seconds_left))} left")
    if scan.state in ("stopped", "failed"):
        parts.append("run it again to resume")
    if scan.state == "staged":
        parts.append(f"its checks failed; 'run --accept {scan.year}' publishes it")
    return ", ".join(parts)
