"""`solarscale register`."""

from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from solarscale.cli import capacity_options, options
from solarscale.cli.change import AllowMixedOption, RedoOption
from solarscale.cli.execution import execute_command
from solarscale.cli.tables import format_records

if TYPE_CHECKING:
    from solarscale.analysis.system_register.register import RegisterResult


def run_register(
    context: Context,
    atlas: options.AtlasLocation,
    buildings: capacity_options.BuildingsOption = None,
    building_id: capacity_options.BuildingIdOption = None,
    dsm: capacity_options.DsmOption = None,
    dsm_unit: capacity_options.DsmUnitOption = None,
    crs: Annotated[
        str | None, Option(help="The CRS of the files above, if theirs is missing.")
    ] = None,
    tilt_degrees: capacity_options.TiltOption = None,
    module_m2_per_kwp: capacity_options.ModuleAreaOption = None,
    ground_m2_per_kwp: capacity_options.GroundAreaOption = None,
    specific_yield: capacity_options.SpecificYieldOption = None,
    reset: Annotated[
        bool, Option("--reset", help="Discard the stored values of the options above.")
    ] = False,
    allow_mixed: AllowMixedOption = False,
    redo: RedoOption = False,
    ray: options.Ray = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """List each system once, with a stable id, its state, capacity and commissioning window."""
    from solarscale.analysis.system_register.register import register

    execute_command(
        context,
        lambda progress: register(
            atlas,
            buildings=buildings,
            building_id=building_id,
            dsm=dsm,
            dsm_unit=dsm_unit,
            crs=crs,
            tilt_degrees=tilt_degrees,
            module_m2_per_kwp=module_m2_per_kwp,
            ground_m2_per_kwp=ground_m2_per_kwp,
            specific_yield=specific_yield,
            reset=reset,
            allow_mixed=allow_mixed,
            redo=redo,
            ray=ray,
            device=device,
            progress=progress,
        ),
        _format_summary,
        as_json,
    )


def _format_summary(result: RegisterResult) -> str:
    records = [{"state": state, **totals} for state, totals in result.states.items()]
    table = format_records(records, list(records[0]))
    note = "" if result.recomputed else "; already up to date"
    return f"{table}\n{result.systems:,} systems{note}\nGeoParquet: {result.atlas}/register"
