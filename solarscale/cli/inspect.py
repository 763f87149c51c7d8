"""`solarscale inspect`."""

from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from solarscale.cli import options, service_options
from solarscale.cli.execution import execute_command

if TYPE_CHECKING:
    from solarscale.inference.inspect import InspectResult

_MAX_LISTED_PROBLEMS = 50
_MAX_LISTED_VALUES = 8
_MAX_VALUE_LENGTH = 60


def run_inspect(
    context: Context,
    sources: options.Sources,
    model: Annotated[
        str | None,
        Option("--model", metavar="MODEL", help="The model to check for. Default: the starter."),
    ] = None,
    aoi: options.Aoi = None,
    segment_gsd: options.SegmentGsd = None,
    crs: options.Crs = None,
    bands: options.Bands = None,
    white_level: options.WhiteLevel = None,
    nodata: options.Nodata = None,
    date_pattern: options.DatePattern = None,
    dates: options.Dates = None,
    asset: options.Asset = None,
    exclude: options.Exclude = None,
    allow_coarse: options.AllowCoarse = False,
    layer: service_options.Layer = None,
    zoom: service_options.Zoom = None,
    service_gsd: service_options.ServiceGsd = None,
    request_rate: service_options.RequestRate = None,
    config: options.Config = None,
    as_json: options.Json = False,
) -> None:
    """Describe imagery from its headers, and list the files that a scan would reject."""
    from solarscale.inference.inspect import inspect

    execute_command(
        context,
        lambda progress: inspect(
            sources,
            model=model,
            config=config,
            progress=progress,
            segment_gsd=segment_gsd,
            **options.collect_imagery_options(context),
        ),
        _format_summary,
        as_json,
    )


def _format_summary(result: InspectResult) -> str:
    gaps = f"{result.gap_km2:,.3f} km²"
    if result.gaps:
        gaps += f", largest at {result.gaps[0].longitude}, {result.gaps[0].latitude}"
    pixels = f"{result.pixels / 1e6:,.1f} M stored, {result.grid_pixels / 1e6:,.1f} M to scan"
    if result.grid_gsd:
        pixels += f" at {result.grid_gsd:g} m"
    period = f"{result.first_date} to {result.last_date}: " if result.first_date else ""
    properties = {
        "Files": f"{result.files:,}",
        "Area": f"{result.area_km2:,.3f} km²",
        "Pixels": pixels,
        "Overlaps": f"{result.overlap_km2:,.3f} km²",
        "Gaps": gaps,
        "CRS": _format_file_counts(result.crs),
        "Zones": ", ".join(result.zones),
        "Pixel (m)": _format_file_counts(result.resolutions_m),
        "Bands": _format_file_counts(result.bands),
        "White": _format_file_counts(result.white_levels),
        "Dates": period + _format_file_counts(result.years),
        "Skipped": _format_skipped(result),
        "Problems": f"{len(result.problems):,}",
    }
    lines = [f"{name:<10} {text}" for name, text in properties.items() if text]
    lines += [f"  {problem.message}" for problem in result.problems[:_MAX_LISTED_PROBLEMS]]
    omitted_count = len(result.problems) - _MAX_LISTED_PROBLEMS
    if omitted_count > 0:
        lines.append(f"  ... and {omitted_count:,} more; --json lists all.")
    return "\n".join(lines)


def _format_skipped(result: InspectResult) -> str:
    if not result.skipped:
        return ""
    return f"{len(result.skipped):,}, such as: {result.skipped[0].message}"


def _format_file_counts(file_counts: dict[str, int]) -> str:
    entries = [f"{value[:_MAX_VALUE_LENGTH]} ({count:,})" for value, count in file_counts.items()]
    if len(entries) > _MAX_LISTED_VALUES:
        entries = [*entries[:_MAX_LISTED_VALUES], "..."]
    return ", ".join(entries)
