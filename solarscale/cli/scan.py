"""`solarscale scan`."""

from typing import TYPE_CHECKING, Annotated, cast

from typer import Context, Option

from solarscale.cli import options, service_options
from solarscale.cli.execution import execute_command

if TYPE_CHECKING:
    from solarscale.inference.runner import ScanResult
    from solarscale.models.spec import Precision

_MAX_LISTED_ERRORS = 10


def run_scan(
    context: Context,
    sources: options.Sources,
    year: Annotated[int, Option(help="The year that the imagery represents.")],
    out: Annotated[str, Option(metavar="ATLAS", help="A new directory, or an atlas to add to.")],
    model: Annotated[
        str | None,
        Option("--model", metavar="MODEL", help="Default: the atlas's model, or the starter."),
    ] = None,
    aoi: options.Aoi = None,
    screen: Annotated[
        bool | None,
        Option(
            "--screen/--no-screen",
            help="Without the screen, the ensemble runs on every pixel. Default: as in the atlas's "
            "years, or else on.",
        ),
    ] = None,
    precision: options.Precision = None,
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
    accept_gaps: Annotated[
        bool, Option("--accept-gaps", help="Publish unreadable imagery as unobserved.")
    ] = False,
    replace: Annotated[
        bool,
        Option("--replace", help="Replace a published year with less coverage or another survey."),
    ] = False,
    member_counts: Annotated[
        bool, Option("--member-counts", help="Also count each ensemble member's panel pixels.")
    ] = False,
    config: options.Config = None,
    ray: options.Ray = None,
    device: options.Device = "auto",
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Scan one year of imagery into an atlas. Run it again to resume."""
    from solarscale.inference.scan import scan

    execute_command(
        context,
        lambda progress: scan(
            sources,
            year=year,
            out=out,
            model=model,
            config=config,
            ray=ray,
            device=device,
            workers=workers,
            replace=replace,
            progress=progress,
            screen=screen,
            precision=cast("Precision | None", precision),  # `scan` validates it.
            segment_gsd=segment_gsd,
            accept_gaps=accept_gaps or None,
            member_counts=member_counts or None,
            **options.collect_imagery_options(context),
        ),
        _format_summary,
        as_json,
    )


def _format_summary(result: ScanResult) -> str:
    lines = [
        f"{result.year}: {result.installations:,} installations, {result.area_m2:,.0f} m², in "
        f"{result.pixels / 1e6:,.1f} Mpx at {result.gsd:g} m (blocks: {result.blocks_run} run, "
        f"{result.blocks_skipped} reused, {result.seconds:.1f} s)",
        *(f"Unobserved: {error}" for error in result.errors[:_MAX_LISTED_ERRORS]),
        f"GeoParquet: {result.atlas}/installations",
    ]
    return "\n".join(lines)
