"""`solarscale query`."""

from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from solarscale.cli import options
from solarscale.cli.execution import execute_command
from solarscale.cli.tables import MAX_ROWS, format_records

if TYPE_CHECKING:
    from solarscale.analysis.sql.query import QueryResult

_VIEW_NAMES = (
    "detections, register, installations, coverage, changes, sites, site_links, stats, latest, "
    "mounting, system_links"
)


def run_query(
    context: Context,
    atlas: options.AtlasLocation,
    year: Annotated[int | None, Option(help="Default: all years.")] = None,
    bbox: Annotated[
        str | None, Option(metavar="W,S,E,N", help="A box in degrees of longitude and latitude.")
    ] = None,
    region: Annotated[
        str | None,
        Option(metavar="FILE|NAME", help="A polygon file, or a region of the latest 'stats' run."),
    ] = None,
    region_set: Annotated[
        str | None, Option(metavar="NAME", help="Use only this region set of 'stats'.")
    ] = None,
    crs: options.Crs = None,
    release: Annotated[
        str | None, Option(metavar="NAME", help="Read a release instead of the current tables.")
    ] = None,
    table: Annotated[
        str | None, Option(metavar="VIEW", help=f"One of {_VIEW_NAMES}. Default: the first.")
    ] = None,
    sql: Annotated[
        str | None, Option("--sql", metavar="SQL", help="A DuckDB SELECT over the views.")
    ] = None,
    out: Annotated[
        str | None,
        Option(metavar="FILE", help="Write all rows to a .csv, .geojson, .gpkg or .parquet file."),
    ] = None,
    overwrite: Annotated[
        bool,
        Option("--overwrite", help="Replace a file that query did not write, or that was edited."),
    ] = False,
    show: Annotated[
        int | None,
        Option(min=0, help=f"Rows to print. Default: {MAX_ROWS}, or 10,000 with --json."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Select rows by year, bounding box, region or SQL, and print or save them."""
    from solarscale.analysis.sql.query import query

    if show is None and not as_json:
        show = MAX_ROWS
    row_limit = {} if show is None else {"show": show}
    execute_command(
        context,
        lambda _: query(
            atlas,
            year=year,
            bbox=bbox,
            region=region,
            region_set=region_set,
            crs=crs,
            release=release,
            table=table,
            sql=sql,
            out=out,
            overwrite=overwrite,
            **row_limit,
        ),
        _format_summary,
        as_json,
    )


def _format_summary(result: QueryResult) -> str:
    count_text = "1 row" if result.count == 1 else f"{result.count:,} rows"
    if result.out:
        return f"Wrote {count_text} to {result.out}"
    if len(result.rows) < result.count:
        count_text += f", of which {len(result.rows):,} are shown; --out saves all of them"
    columns = [name for name in result.columns if name != "geometry"] or result.columns
    return f"{format_records(result.rows, columns)}\n{count_text}"
