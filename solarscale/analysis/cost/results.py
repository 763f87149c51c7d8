"""Results of the `cost` commands. All amounts are in US dollars."""

from dataclasses import dataclass, field

from solarscale.analysis.cost.forecast import ActualCost, Forecast
from solarscale.analysis.cost.review_labor import ReviewCost


@dataclass
class SurveyResult:
    """The cost of one drone survey.

    Attributes:
        gsd: The pixel size in meters.
        categories: The cost of each category.
        items: The cost of each item, by category.
        flight_hours: The total over all pilots, as is `pilot_days`.
        source: The citation of the prices.
        review: The labor of reviewing the detections, which `total_usd` excludes.
    """

    area_km2: float
    gsd: float
    total_usd: float
    usd_per_km2: float
    categories: dict[str, float]
    items: dict[str, dict[str, float]]
    flight_hours: float
    pilot_days: float
    pilots: int
    source: str
    review: ReviewCost


@dataclass
class Cost:
    """The cost of one acquisition option for one area.

    Attributes:
        usd: The cost at the midpoint of the price range, whose ends are `usd_low` and `usd_high`.
        recall: From the sweep, as is `precision`. None if it was not measured.
        suitable: Whether the option meets the resolution and recall requirement.
        source: The citation of the prices.
    """

    area_km2: float
    option: str
    platform: str
    gsd_m: float
    usd: float
    usd_low: float
    usd_high: float
    usd_per_km2: float
    recall: float | None
    precision: float | None
    suitable: bool
    source: str


@dataclass
class BreakEven:
    """The area at which two options cost the same. `cheaper_above` wins for every larger area."""

    area_km2: float
    cheaper_below: str
    cheaper_above: str


@dataclass
class Sensitivity:
    """The cost of `option` when `input` is at `value`, 10% lower and 10% higher."""

    option: str
    input: str
    value: float
    usd: float
    usd_if_lower: float
    usd_if_higher: float


@dataclass
class CompareResult:
    """A comparison of acquisition options.

    Attributes:
        need: The requirement that makes an option suitable, as text.
        costs: One entry per area and option, ordered by area and then cost.
        cheapest: The cheapest suitable option for each area. Empty if none is suitable.
        sensitivity_area_km2: The area that `sensitivity` refers to.
        reviews: The review labor of each area. It adds equally to the cost of every option.
        regions: The cheapest suitable option for each region.
        files: The locations of the files written.
    """

    need: str
    costs: list[Cost]
    cheapest: list[Cost]
    break_evens: list[BreakEven]
    sensitivity_area_km2: float
    sensitivity: list[Sensitivity]
    regions: list[dict[str, object]] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    reviews: list[ReviewCost] = field(default_factory=list)


@dataclass
class YearCost:
    """The forecast and the recorded cost of one year's scan. Either is None if not recorded.

    Attributes:
        review: The estimated labor of reviewing its detections. None until it is published.
    """

    year: int
    forecast: Forecast | None
    actual: ActualCost | None
    review: ReviewCost | None = None


@dataclass
class ComputeResult:
    """The forecast for a scan, and the recorded cost of an atlas's scans.

    Attributes:
        forecast: None if no block is left to scan, or if only an atlas was given.
        years: The recorded cost of each year of the atlas, with its forecast.
        prices: The citations of the prices used.
        blocks_left: The number of the sources' blocks that the atlas lacks. None without sources.
        review: The labor of reviewing the area of `forecast`, whose total excludes it.
    """

    year: int | None
    forecast: Forecast | None
    years: list[YearCost] = field(default_factory=list)
    prices: list[str] = field(default_factory=list)
    blocks_left: int | None = None
    review: ReviewCost | None = None
