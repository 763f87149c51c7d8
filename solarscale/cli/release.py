"""`solarscale release` and its subcommands."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from solarscale.cli import options
from solarscale.cli.execution import execute_command
from solarscale.cli.tables import MAX_ROWS, format_records

if TYPE_CHECKING:
    from solarscale.analysis.releases.diff import ReleaseDiffResult
    from solarscale.analysis.releases.release import ReleaseListResult, ReleaseSummary

release_app = Typer(
    help="Store immutable snapshots of the public tables, and compare them.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_SYSTEM_COLUMNS = ("system_id", "revision", "cause", "kwp_before", "kwp_after", "changed_columns")
_TOTAL_COLUMNS = ("region_set", "region", "year", "column", "before", "after", "cause")


@release_app.command("create", cls=options.StrictCommand)
def run_release_create(
    context: Context,
    atlas: options.AtlasLocation,
    name: Annotated[str, Argument(metavar="NAME", help="A new name, such as 2024-final.")],
    ray: options.Ray = None,
    as_json: options.Json = False,
) -> None:
    """Update the changes, the register and the totals, and store all tables under a name."""
    from solarscale.analysis.releases.release import release_create

    execute_command(
        context,
        lambda progress: release_create(atlas, name, ray=ray, progress=progress),
        _format_create_summary,
        as_json,
    )


def _format_create_summary(result: ReleaseSummary) -> str:
    return f"{result.location}: {', '.join(result.tables)} ({result.bytes / 1e6:,.1f} MB)"


@release_app.command("list", cls=options.StrictCommand)
def run_release_list(
    context: Context, atlas: options.AtlasLocation, as_json: options.Json = False
) -> None:
    """List the releases, oldest first."""
    from solarscale.analysis.releases.release import release_list

    execute_command(context, lambda _: release_list(atlas), _format_list_summary, as_json)


def _format_list_summary(result: ReleaseListResult) -> str:
    records = [
        {
            "name": release.name,
            "created": release.created,
            "years": ", ".join(map(str, release.years)),
            "models": ", ".join(release.models),
            "MB": round(release.bytes / 1e6, 1),
        }
        for release in result.releases
    ]
    return format_records(records, list(records[0])) if records else "The atlas has no release."


@release_app.command("diff", cls=options.StrictCommand)
def run_release_diff(
    context: Context,
    atlas: options.AtlasLocation,
    before: Annotated[str, Argument(metavar="A", help="The earlier release.")],
    after: Annotated[str, Argument(metavar="B", help="The later release.")],
    out: Annotated[
        str | None,
        Option(metavar="FILE", help="Write all revised systems: .csv, .geojson, .gpkg, .parquet."),
    ] = None,
    totals_out: Annotated[
        str | None, Option(metavar="FILE", help="Write all revised totals: .csv or .parquet.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace files that this command did not write.")
    ] = False,
    show: Annotated[
        int | None,
        Option(min=0, help=f"The rows to print. Default: {MAX_ROWS}, or 10,000 with --json."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List each revised system and total, with its cause: imagery, model, verdict or settings."""
    from solarscale.analysis.releases.diff import release_diff

    compare_releases = partial(release_diff, out=out, totals_out=totals_out, overwrite=overwrite)
    if show is not None or not as_json:
        compare_releases = partial(compare_releases, show=MAX_ROWS if show is None else show)
    execute_command(
        context, lambda _: compare_releases(atlas, before, after), _format_diff_summary, as_json
    )


def _format_diff_summary(result: ReleaseDiffResult) -> str:
    causes = "; ".join(f"{cause}: {count:,}" for cause, count in result.causes.items())
    lines = [f"Revised systems: {result.system_count:,}" + (f" ({causes})" if causes else "")]
    if result.systems:
        lines.append(format_records(result.systems, _SYSTEM_COLUMNS))
    lines += _describe_remainder(result.system_count - len(result.systems), result.out, "--out")
    lines += ["", f"Revised totals: {result.total_count:,}"]
    if result.totals:
        totals = [row | {"year": row["year"] or "latest"} for row in result.totals]
        lines.append(format_records(totals, _TOTAL_COLUMNS))
    omitted_count = result.total_count - len(result.totals)
    lines += _describe_remainder(omitted_count, result.totals_out, "--totals-out")
    return "\n".join(lines)


def _describe_remainder(omitted_count: int, file: str | None, flag: str) -> list[str]:
    if file:
        return [f"All rows are in {file}."]
    return [f"{omitted_count:,} more; {flag} writes all rows."] if omitted_count else []
