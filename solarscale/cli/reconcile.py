"""`solarscale reconcile`."""

import shlex
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option

from solarscale.cli import options
from solarscale.cli.execution import execute_command
from solarscale.cli.tables import MAX_ROWS, format_labeled_rows, format_records

if TYPE_CHECKING:
    from solarscale.analysis.reconciliation.reconcile import ReconcileResult

_REGION_COLUMNS = (
    "region",
    "entries",
    "official_kwp",
    "systems",
    "mapped_kwp",
    "unregistered_kwp",
    "not_found_kwp",
    "difference_kwp",
    "observed_fraction",
)


def run_reconcile(
    context: Context,
    atlas: options.AtlasLocation,
    file: Annotated[
        str, Argument(metavar="FILE", help="The official register: a CSV or vector file.")
    ],
    id_column: Annotated[str, Option(metavar="COLUMN", help="The id of each entry.")],
    lon_column: Annotated[
        str | None, Option(metavar="COLUMN", help="The longitude, or the easting in --crs.")
    ] = None,
    lat_column: Annotated[
        str | None, Option(metavar="COLUMN", help="The latitude, or the northing in --crs.")
    ] = None,
    crs: Annotated[
        str | None,
        Option(
            "--crs",
            metavar="CRS",
            help="The CRS of those columns, or of a vector file that lacks one. Default: degrees.",
        ),
    ] = None,
    region_column: Annotated[
        str | None,
        Option(metavar="COLUMN", help="The region's id or name, for entries without coordinates."),
    ] = None,
    region_set: Annotated[
        str | None, Option(metavar="NAME", help="The region set of stats to total by.")
    ] = None,
    kwp_column: Annotated[str | None, Option(metavar="COLUMN", help="The peak power.")] = None,
    kwp_unit: Annotated[
        Literal["W", "kW", "MW"], Option(help="The unit of the peak power.")
    ] = "kW",
    date_column: Annotated[
        str | None, Option(metavar="COLUMN", help="The date or year of commissioning.")
    ] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None,
        Option(help="The decimal separator in 1.234. Default: that of the column's other values."),
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None,
        Option(help="The order in 01/02/2024. Default: that of the column's other dates."),
    ] = None,
    encoding: Annotated[
        str, Option(metavar="NAME", help="The encoding of a CSV file, such as cp1252.")
    ] = "utf-8",
    position_error_m: Annotated[
        float | None, Option(help="The standard error of each coordinate. Default: estimated.")
    ] = None,
    out: Annotated[
        str | None,
        Option(metavar="FILE", help="Write all rows to a .csv, .geojson, .gpkg or .parquet file."),
    ] = None,
    regions_out: Annotated[
        str | None,
        Option(metavar="FILE", help="Write the totals by region to a .csv or .parquet file."),
    ] = None,
    overwrite: Annotated[
        bool,
        Option("--overwrite", help="Replace a file that reconcile did not write, or was edited."),
    ] = False,
    review: Annotated[
        bool, Option("--review", help="Queue the unregistered systems for review in the map.")
    ] = False,
    ray: options.Ray = None,
    as_json: options.Json = False,
) -> None:
    """Match an official register with the atlas's systems, and total both by region."""
    from solarscale.analysis.reconciliation.reconcile import reconcile

    execute_command(
        context,
        lambda progress: reconcile(
            atlas,
            file,
            id_column=id_column,
            lon_column=lon_column,
            lat_column=lat_column,
            crs=crs,
            region_column=region_column,
            region_set=region_set,
            kwp_column=kwp_column,
            kwp_unit=kwp_unit,
            date_column=date_column,
            decimal=decimal,
            date_order=date_order,
            encoding=encoding,
            position_error_m=position_error_m,
            out=out,
            regions_out=regions_out,
            overwrite=overwrite,
            review=review,
            ray=ray,
            progress=progress,
        ),
        _format_summary,
        as_json,
    )


def _format_summary(result: ReconcileResult) -> str:
    counts = format_labeled_rows([(name, f"{count:,}") for name, count in result.counts.items()])
    *regions, total = result.regions
    records = [*regions[:MAX_ROWS], total]
    columns = [name for name in _REGION_COLUMNS if any(row[name] is not None for row in records)]
    atlas = shlex.quote(result.atlas)
    lines = [counts, "", format_records(records, columns), ""]
    if len(regions) > MAX_ROWS:
        lines.append(f"{len(regions) - MAX_ROWS:,} regions are not shown; --regions-out saves all.")
    if total["unlocated"]:
        lines.append(f"{total['unlocated']:,} of the unobserved entries have no position.")
    if total["unregistered"] is None:
        lines.append("Unregistered systems are not listed where most entries have no position.")
    if result.module_m2_per_kwp:
        lines.append(
            f"Fitted {result.module_m2_per_kwp} m² per kWp on {result.fitted_systems:,} systems. "
            f"To adopt it: solarscale register {atlas} "
            f"--module-m2-per-kwp {result.module_m2_per_kwp}"
        )
    for year, count in result.queued.items():
        lines.append(f"Queued {count:,} detections of {year}. To review: solarscale view {atlas}")
    lines += [f"Wrote {name}" for name in (result.out, result.regions_out) if name]
    return "\n".join(lines).rstrip()
