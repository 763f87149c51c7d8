"""The labor cost of reviewing one year's detections."""

import math
from dataclasses import dataclass

from solarscale.analysis.cost.prices import ReviewPrices


@dataclass
class ReviewCost:
    """The labor of a sample review and of a full review. They are alternatives.

    Attributes:
        area_km2: The imaged area.
        detections: All detections, which a full review checks. The sample has `sample_detections`.
        squares: The squares that either review searches for missed panels.
        source: The citation of the wage and the times.
    """

    area_km2: float
    detections: int
    sample_detections: int
    squares: int
    sample_hours: float
    sample_usd: float
    full_hours: float
    full_usd: float
    source: str


def compute_review_cost(
    prices: ReviewPrices, area_km2: float, detection_count: int | None = None
) -> ReviewCost:
    """Price the review of an area.

    Args:
        prices: The wage, the time per item and the sample sizes.
        area_km2: The imaged area.
        detection_count: The detections of a scan. The default is `prices.detections_per_km2`
            times `area_km2`.

    Returns:
        The hours and US dollars. No sample is larger than its population.
    """
    if detection_count is None:
        detection_count = round(area_km2 * prices.detections_per_km2)
    sample_count = min(prices.sample_detections, detection_count)
    square_count = min(prices.sample_squares, math.ceil(area_km2 * 1e6 / prices.square_side_m**2))
    square_seconds = square_count * prices.seconds_per_square
    sample_hours = (sample_count * prices.seconds_per_detection + square_seconds) / 3600
    full_hours = (detection_count * prices.seconds_per_detection + square_seconds) / 3600
    return ReviewCost(
        area_km2=area_km2,
        detections=detection_count,
        sample_detections=sample_count,
        squares=square_count,
        sample_hours=sample_hours,
        sample_usd=round(sample_hours * prices.wage_usd_per_hour, 2),
        full_hours=full_hours,
        full_usd=round(full_hours * prices.wage_usd_per_hour, 2),
        source=prices.citation,
    )
