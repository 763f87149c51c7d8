"""`solarscale prune`."""

from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from solarscale.cli import options
from solarscale.cli.execution import execute_command

if TYPE_CHECKING:
    from solarscale.atlas.prune import PruneResult


def run_prune(
    context: Context,
    atlas: options.AtlasLocation,
    drop_year: Annotated[
        int | None, Option(metavar="YEAR", help="Also delete this year, even if it is published.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the runs without deleting them.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Delete the runs that later scans and comparisons have superseded."""
    from solarscale.atlas.prune import prune

    execute_command(
        context,
        lambda _: prune(atlas, drop_year=drop_year, dry_run=dry_run),
        _format_summary,
        as_json,
    )


def _format_summary(result: PruneResult) -> str:
    if not result.runs:
        return "Nothing to prune."
    verb = "Would delete" if result.dry_run else "Deleted"
    heading = f"{verb} {result.bytes / 1e6:,.1f} MB:"
    return "\n".join([heading, *(f"  runs/{run_name}" for run_name in result.runs)])
