"""`solarscale cost` and its subcommands."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option, Typer

from solarscale.cli import options, service_options
from solarscale.cli.execution import execute_command
from solarscale.cli.summaries import format_forecast, format_year_costs
from solarscale.cli.tables import format_labeled_rows, format_records

if TYPE_CHECKING:
    from solarscale.analysis.cost.results import CompareResult, ComputeResult, Cost, SurveyResult
    from solarscale.analysis.cost.review_labor import ReviewCost

cost_app = Typer(
    help="Estimate the cost of imagery and of scans.", no_args_is_help=True, rich_markup_mode=None
)

_PriceFile = Annotated[
    str | None,
    Option("--prices", "--config", metavar="YAML", help="Overrides the packaged prices."),
]


@cost_app.command("survey", cls=options.StrictCommand)
def run_cost_survey(
    context: Context,
    area_km2: Annotated[float, Option(metavar="A", help="The area to image, in km².")],
    gsd: Annotated[float, Option(metavar="M", help="The pixel size in meters.")],
    prices: _PriceFile = None,
    as_json: options.Json = False,
) -> None:
    """Estimate the cost of a drone survey, by category."""
    from solarscale.analysis.cost.survey import cost_survey

    execute_command(
        context,
        lambda _: cost_survey(area_km2, gsd, prices=prices),
        _format_survey_summary,
        as_json,
    )


def _format_survey_summary(result: SurveyResult) -> str:
    pilots = f"{result.pilots:,} pilots" if result.pilots > 1 else f"{result.pilots} pilot"
    heading = (
        f"{result.area_km2:,.10g} km² at {result.gsd:g} m: "
        f"{result.flight_hours:,.1f} flight hours, {result.pilot_days:,.2f} pilot-days, "
        f"{pilots}, ${result.usd_per_km2:,.2f} per km²"
    )
    rows = [
        [name.capitalize(), f"${usd:,.2f}", f"{usd / (result.total_usd or 1):.0%}"]
        for name, usd in {**result.categories, "total": result.total_usd}.items()
    ]
    lines = [heading, format_labeled_rows(rows), *_format_review(result.review, result.total_usd)]
    sources = dict.fromkeys([result.source, result.review.source])
    return "\n".join([*lines, *(f"Prices: {source}" for source in sources)])


def _format_review(review: ReviewCost, other_usd: float) -> list[str]:
    """Return one line per kind of review, each with the total that includes `other_usd`."""
    return [
        f"With a {kind} review ({count:,} detections, {review.squares:,} squares, "
        f"{hours:,.1f} h, ${usd:,.2f}): ${other_usd + usd:,.2f}"
        for kind, count, hours, usd in (
            ("sample", review.sample_detections, review.sample_hours, review.sample_usd),
            ("full", review.detections, review.full_hours, review.full_usd),
        )
    ]


@cost_app.command("compare", cls=options.StrictCommand)
def run_cost_compare(
    context: Context,
    area_km2: Annotated[
        list[float] | None,
        Option(metavar="A", help="An area in km². Repeatable. Default: 1 to 100,000."),
    ] = None,
    aoi: Annotated[
        str | None, Option(metavar="FILE", help="Take the area from these polygons.")
    ] = None,
    regions: Annotated[
        str | None, Option(metavar="FILE", help="Also price each of these polygons separately.")
    ] = None,
    region_name: Annotated[
        str | None, Option(metavar="COLUMN", help="The column that names the regions.")
    ] = None,
    crs: options.Crs = None,
    gsd: Annotated[
        list[float] | None, Option(metavar="M", help="A drone pixel size in meters. Repeatable.")
    ] = None,
    max_gsd: Annotated[
        float | None,
        Option(metavar="M", help="The largest suitable pixel size. Default without --sweep: 0.3."),
    ] = None,
    sweep: Annotated[
        str | None,
        Option(metavar="DIR|CSV", help="The output of 'sweep', with the recall by resolution."),
    ] = None,
    recall: Annotated[
        float | None, Option(metavar="FRACTION", help="The minimum recall. Default: 0.9.")
    ] = None,
    keep_all: Annotated[
        bool, Option("--keep-all", help="Use the recall with every detection kept for review.")
    ] = False,
    prices: _PriceFile = None,
    offers: Annotated[
        str | None, Option(metavar="CSV", help="Price quotes that replace the packaged offers.")
    ] = None,
    out: Annotated[
        str | None, Option(metavar="DIR", help="Write tables, plots and the cost per region here.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Compare drones, aircraft and satellites, and find the cheapest suitable imagery."""
    from solarscale.analysis.cost.compare import cost_compare

    execute_command(
        context,
        lambda _: cost_compare(
            area_km2 or (),
            gsd or (),
            max_gsd=max_gsd,
            sweep=sweep,
            recall=recall,
            keep_all=keep_all,
            aoi=aoi,
            regions=regions,
            region_name=region_name,
            crs=crs,
            prices=prices,
            offers=offers,
            out=out,
        ),
        _format_compare_summary,
        as_json,
    )


def _format_compare_summary(result: CompareResult) -> str:
    lines = [_format_cost_table(result.costs), "", f"The cheapest imagery that {result.need} (*):"]
    lines += [_format_cheapest_cost(cost) for cost in result.cheapest] or ["  none of these"]
    lines += _format_break_evens(result)
    lines.append("Review labor adds to every option:")
    lines += [
        f"  {review.area_km2:,.7g} km²: ${review.sample_usd:,.0f} for a sample, "
        f"${review.full_usd:,.0f} for all {review.detections:,} detections"
        for review in result.reviews
    ]
    sources = {cost.source for cost in result.costs} | {review.source for review in result.reviews}
    lines += [f"Prices: {source}" for source in sorted(sources)]
    if result.regions and not result.files:
        lines.append("Pass --out to write the cost of each region.")
    return "\n".join([*lines, *result.files])


def _format_cost_table(costs: list[Cost]) -> str:
    """Return a table with one row per option and one column per area."""
    has_recall = any(cost.recall for cost in costs)
    records_by_option: dict[str, dict[str, Any]] = {}
    for cost in sorted(costs, key=lambda cost: (cost.gsd_m, cost.area_km2)):
        if cost.option not in records_by_option:
            label = f"{cost.option} *" if cost.suitable else cost.option
            records_by_option[cost.option] = {"US dollars": label, "gsd_m": cost.gsd_m}
            if has_recall:
                records_by_option[cost.option]["recall"] = cost.recall
        records_by_option[cost.option][f"{cost.area_km2:,.7g} km²"] = round(cost.usd)
    records = list(records_by_option.values())
    return format_records(records, list(records[0]))


def _format_cheapest_cost(cost: Cost) -> str:
    line = f"  {cost.area_km2:,.7g} km²: {cost.option}, ${cost.usd:,.0f}"
    if cost.usd_low < cost.usd_high:
        line += f" (${cost.usd_low:,.0f} to ${cost.usd_high:,.0f})"
    return line


def _format_break_evens(result: CompareResult) -> list[str]:
    suitable_names = {cost.option for cost in result.costs if cost.suitable}
    lines = [
        f"  above {entry.area_km2:,g} km², {entry.cheaper_above} costs less than "
        f"{entry.cheaper_below}"
        for entry in sorted(result.break_evens, key=lambda entry: entry.area_km2)
        if {entry.cheaper_below, entry.cheaper_above} <= suitable_names
    ]
    return ["Break-even areas:", *lines] if lines else []


@cost_app.command("compute", cls=options.StrictCommand)
def run_cost_compute(
    context: Context,
    sources: Annotated[
        list[str] | None, Argument(metavar="[SOURCE]...", help="The imagery, as for 'scan'.")
    ] = None,
    atlas: Annotated[
        str | None,
        Option("--atlas", metavar="ATLAS", help="Use its model, and list the cost of its scans."),
    ] = None,
    year: Annotated[
        int | None, Option(help="Exclude the blocks that this year of the atlas already has.")
    ] = None,
    area_km2: Annotated[
        float | None, Option(metavar="A", help="Scale the forecast to this area, in km².")
    ] = None,
    rate: Annotated[
        float | None,
        Option(metavar="MPX", help="Without SOURCE: the megapixels per core and second."),
    ] = None,
    gsd: Annotated[
        float, Option(metavar="M", help="With --rate: the scan's pixel size in meters.")
    ] = 0.3,
    sample: Annotated[
        int | None, Option(help="The number of blocks to time. Default: 6 to 32.")
    ] = None,
    machine: Annotated[
        str | None,
        Option(metavar="NAME", help="A machine type in the prices. Default: the profiled cluster."),
    ] = None,
    machines: Annotated[int | None, Option(metavar="N", help="The number of machines.")] = None,
    egress: Annotated[
        bool, Option("--egress", help="The imagery is read from outside its cloud region.")
    ] = False,
    months: Annotated[
        float | None, Option(help="How many months the results are stored. Default: 12.")
    ] = None,
    prices: Annotated[
        str | None, Option(metavar="YAML", help="Overrides the packaged prices.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="JSON", help="A saved forecast to compare the atlas's scan to.")
    ] = None,
    model: Annotated[str | None, Option("--model", metavar="MODEL", help="As for 'scan'.")] = None,
    aoi: options.Aoi = None,
    no_screen: options.NoScreen = False,
    segment_gsd: options.SegmentGsd = None,
    crs: options.Crs = None,
    layer: service_options.Layer = None,
    zoom: service_options.Zoom = None,
    service_gsd: service_options.ServiceGsd = None,
    request_rate: service_options.RequestRate = None,
    config: Annotated[str | None, Option(metavar="YAML", help="The scan's settings.")] = None,
    ray: options.Ray = None,
    device: options.Device = "auto",
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Forecast the duration and cost of a scan from a timed sample, or list past scans' costs."""
    from solarscale.analysis.cost.compute import cost_compute

    execute_command(
        context,
        lambda progress: cost_compute(
            sources or (),
            atlas=atlas,
            year=year,
            area_km2=area_km2,
            rate=rate,
            gsd=gsd,
            sample=sample,
            machine=machine,
            machines=machines,
            egress=egress,
            months=months,
            prices=prices,
            against=against,
            ray=ray,
            workers=workers,
            progress=progress,
            model=model,
            screen=False if no_screen else None,
            segment_gsd=segment_gsd,
            config=config,
            device=device,
            **options.collect_imagery_options(context),
        ),
        _format_compute_summary,
        as_json,
    )


def _format_compute_summary(result: ComputeResult) -> str:
    lines = format_forecast(result.forecast) if result.forecast else []
    if result.forecast and result.review:
        lines += _format_review(result.review, result.forecast.total_usd)
    if result.blocks_left == 0:
        lines.append("No block is left to scan.")
    if result.years:
        lines.append(format_year_costs(result.years))
    lines += [f"Prices: {source}" for source in result.prices]
    return "\n".join(lines)
