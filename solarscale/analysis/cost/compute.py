"""`cost compute`: the forecast duration and cost of a scan, and the cost of past scans."""

import json
import math
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Unpack

from pydantic import TypeAdapter

from solarscale.analysis.cost.forecast import (
    ClusterOptions,
    Forecast,
    Workload,
    compute_actual_cost,
    compute_forecast,
    select_machine,
)
from solarscale.analysis.cost.prices import Prices, load_prices
from solarscale.analysis.cost.results import ComputeResult, YearCost
from solarscale.analysis.cost.review_labor import compute_review_cost
from solarscale.analysis.cost.survey import check_area, check_gsd
from solarscale.atlas.manifest import BLOCK_PX
from solarscale.atlas.store import Atlas
from solarscale.atlas.usage import read_forecast, read_usage
from solarscale.core.config import drop_none, validate_keywords
from solarscale.core.config_files import ConfigInput, read_small_file
from solarscale.core.errors import InputError, Parameter
from solarscale.core.executor import ExecutionMode
from solarscale.core.locations import Location, redact_url
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.inference.options import ScanKeywords
from solarscale.inference.usage import WRITES_PER_BLOCK

_FORECAST_ADAPTER = TypeAdapter(Forecast)
_MIN_FILL_FRACTION = 0.2
_MIN_RATE = 1e-3
_MAX_RATE = 1e6


class ProfiledScanKeywords(ScanKeywords, total=False):
    """The keywords of `scan` that `cost_compute` forwards."""

    model: Location | None
    config: ConfigInput | None
    device: str


@dataclass(frozen=True, kw_only=True)
class _ComputeOptions:
    """The arguments of `cost_compute`."""

    sources: Location | Sequence[Location]
    atlas: Location | None
    year: int | None
    area_km2: float | None
    rate: float | None
    gsd: float
    sample_size: int | None
    cluster: ClusterOptions
    saved_forecast: Location | None
    mode: ExecutionMode
    workers: int | None
    scan_options: dict[str, Any]


def cost_compute(
    sources: Location | Sequence[Location] = (),
    *,
    atlas: Location | None = None,
    year: int | None = None,
    area_km2: float | None = None,
    rate: float | None = None,
    gsd: float = 0.3,
    sample: int | None = None,
    machine: str | None = None,
    machines: int | None = None,
    egress: bool = False,
    months: float | None = None,
    prices: ConfigInput | None = None,
    against: Location | None = None,
    ray: str | None = None,
    workers: int | None = None,
    progress: ProgressCallback = ignore_progress,
    **scan_options: Unpack[ProfiledScanKeywords],
) -> ComputeResult:
    """Forecast a scan, or report what an atlas's scans cost. Nothing is written.

    The forecast comes from timing a sample of the blocks of `sources`, or else from `rate`.

    Args:
        sources: The imagery, as for `scan`.
        atlas: An atlas whose model is used, and whose recorded scan costs are listed.
        year: Exclude the blocks that this year of `atlas` already has.
        area_km2: Scale the forecast to this area of similar imagery.
        rate: Without `sources`, the throughput in megapixels per core and second.
        gsd: With `rate`, the pixel size of the scan in meters.
        sample: The number of blocks to time. The default is 6 to 32.
        machine: A machine type from the prices. The default is the profiled cluster.
        machines: The number of machines.
        egress: Whether the imagery is read from outside its cloud region.
        months: How many months the results are stored. The default is 12.
        prices: A YAML file that overrides the packaged prices.
        against: A saved JSON result whose forecast is listed with the atlas's recorded cost.
        ray: `off`, `local` or a cluster address, as for `scan`.
        workers: The number of Ray workers.
        progress: Receives progress events.
        **scan_options: The other arguments of `scan`.

    Returns:
        The forecast, the recorded costs and the citations of the prices.

    Raises:
        InputError: An argument or a file is invalid, or a sampled block cannot be read.
    """
    cluster_values = drop_none(machine=machine, machines=machines, egress=egress, months=months)
    options = _ComputeOptions(
        sources=sources,
        atlas=atlas,
        year=year,
        area_km2=area_km2,
        rate=rate,
        gsd=gsd,
        sample_size=sample,
        cluster=validate_keywords(ClusterOptions, cluster_values, "cost compute"),
        saved_forecast=against,
        mode=ExecutionMode(ray),
        workers=workers,
        scan_options=dict(scan_options),
    )
    return _compute_costs(options, load_prices(prices), progress)


def _compute_costs(
    options: _ComputeOptions, prices: Prices, progress: ProgressCallback
) -> ComputeResult:
    select_machine(prices, options.cluster, needs_gpu=False)  # Rejects an unknown machine early.
    _check_options(options)
    result = ComputeResult(options.year, forecast=None)
    if options.sources:
        result.forecast, result.blocks_left = _forecast_from_sources(options, prices, progress)
    elif options.rate and options.area_km2:
        workload = _build_rate_workload(options.area_km2, options.gsd, options.rate)
        cluster = options.cluster.model_copy(update={"machines": options.cluster.machines or 1})
        result.forecast = compute_forecast(workload, cluster, prices)

    if result.forecast:
        result.review = compute_review_cost(prices.review, result.forecast.workload.area_km2)
    needs_gpu = bool(result.forecast and result.forecast.workload.worker_gpus)
    machine = select_machine(prices, options.cluster, needs_gpu=needs_gpu)
    result.prices = sorted({prices.storage.citation, machine.citation})
    if options.atlas:
        open_atlas = Atlas.open_or_initialize if options.sources else Atlas.open
        result.years = read_year_costs(open_atlas(options.atlas), options.cluster, prices)
    if result.review or any(cost.review for cost in result.years):
        result.prices = sorted({*result.prices, prices.review.citation})
    if options.saved_forecast:
        _attach_saved_forecast(result.years, options.saved_forecast, options.year)
    return result


def _check_options(options: _ComputeOptions) -> None:
    sources = Parameter("sources")
    if options.area_km2 is not None:
        check_area(options.area_km2)
        if not options.sources and options.rate is None:
            raise InputError(
                Parameter("area_km2"),
                " requires a throughput. Give ",
                sources,
                " to time, or ",
                Parameter("rate"),
                ".",
            )
    if options.rate is not None:
        rate = Parameter("rate", options.rate)
        if options.sources or options.area_km2 is None:
            raise InputError(rate, " requires ", Parameter("area_km2"), " and no ", sources, ".")
        if not _MIN_RATE <= options.rate <= _MAX_RATE:
            raise InputError(
                rate, " is outside 0.001 to 1,000,000. Give megapixels per core and second."
            )
    if not (options.sources or options.atlas or options.rate):
        raise InputError(
            "Give ", sources, " to forecast a scan, or ", Parameter("atlas"), " to list past costs."
        )
    if options.sample_size is not None and options.sample_size < 2:
        raise InputError(Parameter("sample", options.sample_size), " must be 2 blocks or more.")
    if options.saved_forecast and not options.atlas:
        raise InputError(
            Parameter("against"),
            " requires ",
            Parameter("atlas"),
            ", whose scan it is compared to.",
        )


def _forecast_from_sources(
    options: _ComputeOptions, prices: Prices, progress: ProgressCallback
) -> tuple[Forecast | None, int]:
    """Return the forecast, or None if no block remains, and the number of remaining blocks."""
    # The other modes need neither the imagery readers nor the scanner.
    from solarscale.analysis.cost.profiling import profile_scan
    from solarscale.inference.planning import plan_scan

    # Nothing is published, so no coverage can be lost.
    scan_options: dict[str, Any] = options.scan_options | {"replace": True}
    with tempfile.TemporaryDirectory() as empty_directory:
        plan = plan_scan(
            options.sources,
            year=options.year or date.today().year,
            out=options.atlas or empty_directory,
            mode=options.mode,
            progress=progress,
            **scan_options,
        )
        blocks = plan.find_remaining_blocks() if options.year else plan.blocks
        if not blocks:
            return None, 0
        workload = profile_scan(
            plan,
            blocks,
            options.mode,
            options.workers,
            sample_size=options.sample_size,
            progress=progress,
        )
    warnings = []
    if options.area_km2:
        warnings = _list_scaling_warnings(workload, plan.atlas.manifest.block_px)
        workload = workload.scale_to_area(options.area_km2)
    forecast = compute_forecast(workload, options.cluster, prices)
    forecast.warnings += warnings
    return forecast, len(blocks)


def _list_scaling_warnings(workload: Workload, block_px: int) -> list[str]:
    fill_fraction = workload.pixels / workload.blocks / block_px**2
    if fill_fraction >= _MIN_FILL_FRACTION:
        return []
    return [
        f"This imagery fills only {fill_fraction:.1%} of its blocks, so the forecast is too high "
        "for contiguous imagery. Time adjacent files that cover several blocks."
    ]


def _build_rate_workload(area_km2: float, gsd: float, rate: float) -> Workload:
    check_gsd(gsd)
    pixel_count = area_km2 * 1e6 / gsd**2
    block_count = math.ceil(pixel_count / BLOCK_PX**2)
    return Workload(
        blocks=block_count,
        pixels=round(pixel_count),
        area_km2=area_km2,
        planning_s=0,
        startup_s=0,
        worker_s=pixel_count / 1e6 / rate,
        longest_block_s=0,
        variation=0,
        sampled_blocks=0,
        workers=1,
        worker_cores=1,
        worker_gpus=0,
        bytes_read=None,
        bytes_stored=None,
        reads=None,
        writes=WRITES_PER_BLOCK * block_count,
    )


def read_year_costs(atlas: Atlas, cluster: ClusterOptions, prices: Prices) -> list[YearCost]:
    """Read the stored forecast and price the recorded usage and the review of each year.

    Args:
        atlas: Its published and pending years are listed.
        cluster: The machine type and the billing options.
        prices: The machine and storage prices.

    Returns:
        One entry per year, in ascending order.

    Raises:
        InputError: A stored forecast is invalid, or `prices` has no machine that fits.
    """
    costs = []
    for year in sorted({*atlas.manifest.years, *atlas.manifest.pending}):
        cost = YearCost(year, forecast=None, actual=None)
        if stored_values := read_forecast(atlas.root, year):
            cost.forecast = _parse_forecast(stored_values, f"{atlas.root}: the forecast of {year}")
        if attempts := read_usage(atlas.root, year):
            cost.actual = compute_actual_cost(attempts, cluster, prices)
        if record := atlas.manifest.years.get(year):
            totals = record.totals
            cost.review = compute_review_cost(
                prices.review, totals.observed_m2 / 1e6, int(totals.installations)
            )
        costs.append(cost)
    return costs


def _parse_forecast(values: object, origin: str) -> Forecast:
    try:
        return _FORECAST_ADAPTER.validate_python(values)
    except ValueError:
        raise InputError(
            f"{origin} is not a JSON result of 'cost compute' that contains a forecast."
        ) from None


def _attach_saved_forecast(costs: list[YearCost], location: Location, year: int | None) -> None:
    """Replace the forecast of `year` in `costs`. The default year is that of the saved result."""
    try:
        saved_result = dict(json.loads(read_small_file(location)))
    except ValueError, TypeError:
        saved_result = {}
    forecast = _parse_forecast(saved_result.get("forecast"), redact_url(location))
    year = year or saved_result.get("year")
    matching_costs = [cost for cost in costs if year in (None, cost.year)]
    if len(matching_costs) != 1:
        atlas_years = ", ".join(str(cost.year) for cost in costs) or "none"
        raise InputError(
            Parameter("against", location),
            " does not identify one scan. Select it with ",
            Parameter("year"),
            f". The atlas has: {atlas_years}.",
        )
    matching_costs[0].forecast = forecast
