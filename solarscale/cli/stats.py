"""`solarscale stats`."""

from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from solarscale.cli import options
from solarscale.cli.capacity_options import (
    BuildingIdOption,
    BuildingsOption,
    ModuleAreaOption,
    TiltOption,
)
from solarscale.cli.execution import execute_command
from solarscale.cli.summaries import format_estimate
from solarscale.cli.tables import MAX_ROWS, format_records

if TYPE_CHECKING:
    from solarscale.analysis.aggregation.stats import StatsResult

_TOTAL_COLUMNS = ("installations", "systems", "area_m2", "kwp", "rooftop_kwp", "ground_kwp")
_GROWTH_COLUMNS = ("growth", "common_growth")
_YEAR_COLUMNS = ("region", "year", "observed_km2", "panel_pixels", *_TOTAL_COLUMNS)
_CHANGE_COLUMNS = (
    "region",
    "year",
    "added_kwp",
    "added_kwp_low",
    "added_kwp_high",
    "removed_kwp",
    "net_kwp",
    "added_count",
    "removed_count",
    *_GROWTH_COLUMNS,
)
_LATEST_COLUMNS = ("region", "first_year", "last_year", "observed_km2", *_TOTAL_COLUMNS)


def run_stats(
    context: Context,
    atlas: options.AtlasLocation,
    regions: Annotated[
        str | None, Option(metavar="FILE", help="Region polygons, in any vector format and CRS.")
    ] = None,
    region_id: Annotated[
        str | None, Option(metavar="COLUMN", help="The column that identifies the regions.")
    ] = None,
    region_name: Annotated[
        str | None, Option(metavar="COLUMN", help="The column that names the regions.")
    ] = None,
    region_set: Annotated[
        str | None,
        Option(
            metavar="NAME", help="Store the regions or grid under this name, beside other sets."
        ),
    ] = None,
    remove_region_set: Annotated[
        list[str] | None, Option(metavar="NAME", help="Remove a stored region set. Repeatable.")
    ] = None,
    grid_km: Annotated[
        float | None, Option(help="Aggregate by grid cells of this size instead, in km.")
    ] = None,
    grid_crs: Annotated[
        str | None, Option(metavar="CRS", help="The grid's CRS. Default: that of the first zone.")
    ] = None,
    buildings: BuildingsOption = None,
    building_id: BuildingIdOption = None,
    crs: Annotated[
        str | None,
        Option(
            "--crs",
            metavar="CRS",
            help="For regions and buildings whose CRS is missing, local or incomplete.",
        ),
    ] = None,
    tilt_degrees: TiltOption = None,
    module_m2_per_kwp: ModuleAreaOption = None,
    reset: Annotated[
        bool,
        Option("--reset", help="Discard the stored region sets and capacity settings."),
    ] = False,
    ray: options.Ray = None,
    as_json: options.Json = False,
) -> None:
    """Aggregate installations, capacity and capacity added by year and region."""
    from solarscale.analysis.aggregation.stats import stats

    execute_command(
        context,
        lambda progress: stats(
            atlas,
            regions=regions,
            region_id=region_id,
            region_name=region_name,
            region_set=region_set,
            remove_region_set=remove_region_set or (),
            grid_km=grid_km,
            grid_crs=grid_crs,
            buildings=buildings or (),
            building_id=building_id,
            crs=crs,
            tilt_degrees=tilt_degrees,
            module_m2_per_kwp=module_m2_per_kwp,
            reset=reset,
            ray=ray,
            progress=progress,
        ),
        _format_summary,
        as_json,
    )


def _format_summary(result: StatsResult) -> str:
    sections = []
    rows_by_set = {
        name: list(rows) for name, rows in groupby(result.rows, itemgetter("region_set"))
    }
    for name, rows in rows_by_set.items():
        heading = f"Region set '{name}':\n" if len(rows_by_set) > 1 else ""
        sections.append(heading + _format_totals(rows, _YEAR_COLUMNS))
        compared_rows = [
            row for row in rows if row["net_kwp"] is not None or row["growth"] is not None
        ]
        if compared_rows:
            table = _format_totals(compared_rows, _CHANGE_COLUMNS)
            sections.append(f"Since the last observation of each location:\n{table}")
        latest_rows = [row for row in result.latest if row["region_set"] == name]
        if any(row["first_year"] != row["last_year"] for row in latest_rows):
            table = _format_totals(latest_rows, _LATEST_COLUMNS)
            sections.append(f"Latest observation of each location:\n{table}")
    for year, pixel_counts in result.member_pixels.items():
        counts = ", ".join(f"{member} {count:,}" for member, count in pixel_counts.items())
        sections.append(f"Panel pixels of {year} before post-processing: {counts}")
    sections += map(format_estimate, result.corrected)
    return "\n\n".join(sections) + f"\nGeoParquet: {result.atlas}/stats"


def _format_totals(rows: list[dict[str, Any]], columns: tuple[str, ...]) -> str:
    records = [_build_display_record(row) for row in rows[:MAX_ROWS]]
    filled_columns = [
        name for name in columns if any(record[name] is not None for record in records)
    ]
    table = format_records(records, filled_columns)
    if len(rows) > MAX_ROWS:
        table += f"\n... and {len(rows) - MAX_ROWS:,} more"
    return table


def _build_display_record(row: dict[str, Any]) -> dict[str, Any]:
    record = dict(row)
    for name in _GROWTH_COLUMNS:
        if row.get(name) is not None:
            record[name] = f"{row[name]:+z.1%}"
    return record
