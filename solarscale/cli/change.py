"""`solarscale change`."""

from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from solarscale.cli import options
from solarscale.cli.execution import execute_command
from solarscale.cli.tables import format_records

if TYPE_CHECKING:
    from solarscale.analysis.change_detection.change import ChangeResult

AllowMixedOption = Annotated[
    bool, Option("--allow-mixed", help="Compare years with other models, settings or resolutions.")
]
RedoOption = Annotated[bool, Option("--redo", help="Recompute even if up to date.")]


def run_change(
    context: Context,
    atlas: options.AtlasLocation,
    allow_mixed: AllowMixedOption = False,
    tolerance_m: Annotated[
        float | None, Option(help="The maximum distance between matching outlines, in meters.")
    ] = None,
    max_shift_m: Annotated[
        float | None, Option(help="The maximum shift between years to search for, in meters.")
    ] = None,
    no_second_look: Annotated[
        bool,
        Option(
            "--no-second-look",
            help="Skip reinference. Changes in screened-out areas remain unconfirmed.",
        ),
    ] = False,
    redo: RedoOption = False,
    config: options.Config = None,
    ray: options.Ray = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Find added, removed, expanded and reduced installations by year, and assign site ids."""
    from solarscale.analysis.change_detection.change import change

    execute_command(
        context,
        lambda progress: change(
            atlas,
            allow_mixed=allow_mixed,
            redo=redo,
            config=config,
            ray=ray,
            device=device,
            progress=progress,
            tolerance_m=tolerance_m,
            max_shift_m=max_shift_m,
            second_look=False if no_second_look else None,
        ),
        _format_summary,
        as_json,
    )


def _format_summary(result: ChangeResult) -> str:
    if result.years:
        comparison = format_records(result.years, list(result.years[0]))
        table_name = "changes"
    else:
        comparison = "The atlas has one year, so there is nothing to compare."
        table_name = "sites"
    note = "" if result.recomputed else "; already up to date"
    return f"{comparison}\n{result.sites:,} sites{note}\nGeoParquet: {result.atlas}/{table_name}"
