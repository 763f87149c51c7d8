"""`solarscale report`."""

from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from solarscale.cli import options
from solarscale.cli.execution import execute_command

if TYPE_CHECKING:
    from solarscale.outputs.html_report.report import ReportResult


def run_report(
    context: Context,
    atlas: options.AtlasLocation,
    out: Annotated[
        str | None, Option(metavar="DIR", help="Default: the atlas's report directory.")
    ] = None,
    title: Annotated[str | None, Option(help="Default: the atlas's name.")] = None,
    prices: Annotated[
        str | None, Option(metavar="YAML", help="Overrides the packaged prices of the scans.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace edited files.")] = False,
    as_json: options.Json = False,
) -> None:
    """Write an offline HTML report of totals, maps, accuracy and cost."""
    from solarscale.outputs.html_report.report import report

    execute_command(
        context,
        lambda _: report(atlas, out=out, title=title, prices=prices, overwrite=overwrite),
        _format_summary,
        as_json,
    )


def _format_summary(result: ReportResult) -> str:
    return "\n".join([*result.notes, f"Report: {result.page}"])
