"""Summary text that several commands print: forecasts, recorded costs and review estimates."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from solarscale.cli.tables import format_records

if TYPE_CHECKING:
    from solarscale.analysis.cost.forecast import Forecast
    from solarscale.analysis.cost.results import YearCost
    from solarscale.analysis.review.estimates import Estimate


def format_usd(amount: float | None) -> str:
    """Format US dollars with two decimals, or four if the amount is below ten cents."""
    if amount is None:
        return "unknown"
    decimals = 4 if 0 < amount < 0.1 else 2
    return f"${amount:,.{decimals}f}"


def format_duration(hours: float) -> str:
    """Format a duration in hours, minutes or seconds, whichever suits its size."""
    if hours >= 1.5:
        return f"{hours:,.1f} h"
    if hours * 60 >= 1.5:
        return f"{hours * 60:.1f} min"
    return f"{hours * 3600:.1f} s"


def format_forecast(forecast: Forecast) -> list[str]:
    """Return lines with the size, duration, cost and warnings of a forecast."""
    workload = forecast.workload
    gpus = f" and {forecast.gpus:g} GPUs" if forecast.gpus else ""
    basis = f"{workload.sampled_blocks} blocks timed" if workload.sampled_blocks else "as given"
    services = ", ".join(f"{name} {format_usd(usd)}" for name, usd in asdict(forecast.usd).items())
    lines = [
        f"{workload.area_km2:,.2f} km² in {workload.blocks:,} blocks, "
        f"on {forecast.cores:g} cores{gpus}",
        f"Time: {format_duration(forecast.hours)} ({format_duration(forecast.hours_low)} to "
        f"{format_duration(forecast.hours_high)}): "
        f"{format_duration(forecast.startup_seconds / 3600)} of startup, "
        f"then {forecast.mpx_per_core_second:.3g} Mpx/s per core ({basis})",
        f"Cost: {format_usd(forecast.total_usd)} ({format_usd(forecast.total_usd_low)} to "
        f"{format_usd(forecast.total_usd_high)}): {services}",
    ]
    remote_egress_usd = forecast.egress_usd_if_remote or 0
    if not forecast.usd.egress and remote_egress_usd >= 0.01:
        lines.append(f"Reading from outside the region would add {format_usd(remote_egress_usd)}.")
    return [*lines, *forecast.warnings]


def format_year_costs(costs: list[YearCost]) -> str:
    """Return a table of the forecast and actual cost of each year. `costs` must not be empty."""
    records = [_build_cost_record(cost) for cost in costs]
    return format_records(records, list(records[0]))


def _build_cost_record(cost: YearCost) -> dict[str, Any]:
    forecast = cost.forecast
    actual = cost.actual
    return {
        "year": cost.year,
        "forecast time": format_duration(forecast.hours) if forecast else None,
        "actual time": format_duration(actual.hours) if actual else None,
        "forecast cost": format_usd(forecast.total_usd) if forecast else None,
        "actual cost": format_usd(actual.total_usd) if actual else None,
        "sample review (estimate)": format_usd(cost.review.sample_usd) if cost.review else None,
        "full review (estimate)": format_usd(cost.review.full_usd) if cost.review else None,
        "blocks": actual.blocks if actual else None,
        "core hours": round(actual.core_hours, 3) if actual else None,
        "GPU hours": round(actual.gpu_hours, 3) if actual else None,
        "attempts": actual.attempts if actual else None,
    }


def format_review_progress(estimate: Estimate) -> str:
    """Return one line with the number of reviewed samples of each kind."""
    detections = estimate.detections
    squares = estimate.ground
    text = (
        f"{estimate.year}: {detections.reviewed:,} of {detections.sampled:,} detections and "
        f"{squares.reviewed:,} of {squares.sampled:,} background squares reviewed"
    )
    for name, counts in (("changes", estimate.changes), ("queued detections", estimate.queue)):
        if counts:
            text += f"; {counts.reviewed:,} of {counts.sampled:,} {name}"
    return text


def format_estimate(estimate: Estimate) -> str:
    """Return the review progress, the corrected totals if there are any, and the notes."""
    metrics = [f"  {name}: {text}" for name, text in estimate.format_metrics().items()]
    heading = format_review_progress(estimate)
    if metrics:
        heading += ". Corrected, with 95% intervals:"
    return "\n".join([heading, *metrics, *estimate.notes])
