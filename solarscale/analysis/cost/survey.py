"""`cost survey`: the cost of imaging an area with drones, after Ren et al. (2022)."""

from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np

from solarscale.analysis.cost.prices import Drone, load_prices
from solarscale.analysis.cost.results import SurveyResult
from solarscale.analysis.cost.review_labor import compute_review_cost
from solarscale.core.config import validate_keywords
from solarscale.core.config_files import ConfigInput
from solarscale.core.errors import InputError, Parameter

MAX_AREA_KM2 = 510e6
"""The surface area of the Earth."""
MAX_DRONE_GSD = 1
"""In meters. No drone flies that high, so a larger value was probably given in centimeters."""

_MIN_AREA_KM2 = 1e-6
_MIN_GSD = 0.001


class DroneKeywords(TypedDict, total=False):
    """The inputs of `Drone` as keyword arguments."""

    km2_per_flight: float
    reference_gsd_m: float
    hours_per_flight: float
    flying_hours_per_day: float
    paid_hours_per_day: float
    working_days_per_week: float
    fair_weather_share: float
    longest_mission_days: float
    certificate_usd: float
    training_usd: float
    registration_usd: float
    air_fare_usd: float
    car_usd_per_month: float
    insurance_usd_per_month: float
    days_per_month: float
    driver_usd_per_day: float
    fuel_usd_per_gallon: float
    km_per_gallon: float
    radio_range_km: float
    wage_usd_per_hour: float
    benefits_usd_per_hour: float
    hotel_usd_per_night: float
    drone_usd: float
    camera_usd: float
    batteries_usd: float
    drone_life_hours: float
    channels: float
    bytes_per_channel: float
    disk_usd: float
    disk_tb: float


class Mission(NamedTuple):
    """The effort and cost of a drone survey. Each value has the shape of the area argument.

    Attributes:
        items: US dollars, by category and item.
    """

    flight_hours: Any
    pilot_days: Any
    pilot_count: Any
    items: dict[str, dict[str, Any]]

    @property
    def total_usd(self) -> Any:
        """The sum of all items."""
        return sum(usd for category in self.items.values() for usd in category.values())


def cost_survey(
    area_km2: float,
    gsd: float,
    *,
    prices: ConfigInput | None = None,
    **inputs: Unpack[DroneKeywords],
) -> SurveyResult:
    """Estimate the cost of a drone survey.

    Args:
        area_km2: The area to image.
        gsd: The pixel size in meters.
        prices: A YAML file or a mapping that overrides the packaged prices.
        **inputs: Keys of the `drone` section of a price file. They override `prices`.

    Returns:
        The cost by category and item, the effort, and the labor of reviewing the detections.

    Raises:
        InputError: An argument is out of range, or the price file is invalid.
    """
    check_area(area_km2)
    check_gsd(gsd, max_gsd=MAX_DRONE_GSD)
    all_prices = load_prices(prices)
    drone = all_prices.drone
    if inputs:
        citation = {"source": f"{drone.citation}, with other {', '.join(inputs)}", "year": None}
        drone = validate_keywords(Drone, drone.model_dump() | citation | inputs, "cost survey")
    mission = plan_mission(drone, area_km2, gsd)
    return SurveyResult(
        area_km2=area_km2,
        gsd=gsd,
        total_usd=round_to_cents(mission.total_usd),
        usd_per_km2=round_to_cents(mission.total_usd / area_km2),
        categories={
            category: round_to_cents(sum(items.values()))
            for category, items in mission.items.items()
        },
        items={
            category: {name: round_to_cents(usd) for name, usd in items.items()}
            for category, items in mission.items.items()
        },
        flight_hours=float(mission.flight_hours),
        pilot_days=float(mission.pilot_days),
        pilots=int(mission.pilot_count),
        source=drone.citation,
        review=compute_review_cost(all_prices.review, area_km2),
    )


def plan_mission(drone: Drone, area_km2: Any, gsd: float) -> Mission:
    """Evaluate the survey model.

    Hours and days are totals over all pilots, so only setup costs grow with the pilot count.

    Args:
        drone: The model's inputs.
        area_km2: A number, or an array of any shape.
        gsd: The pixel size in meters.

    Returns:
        The effort and the itemized cost for each area.
    """
    km2_per_hour = drone.km2_per_flight / drone.hours_per_flight * gsd / drone.reference_gsd_m
    flight_hours = area_km2 / km2_per_hour
    flyable_day_fraction = drone.working_days_per_week / 7 * drone.fair_weather_share
    pilot_days = flight_hours / drone.flying_hours_per_day / flyable_day_fraction
    # The tolerance keeps a floating-point error from adding a pilot.
    pilot_count = np.ceil(pilot_days / drone.longest_mission_days * (1 - 1e-12))
    months = pilot_days / drone.days_per_month
    paid_hours = pilot_days * drone.paid_hours_per_day
    driven_km = area_km2 / (2 * drone.radio_range_km)
    drone_lifetimes = flight_hours / drone.drone_life_hours
    terabytes = area_km2 * 1e6 / gsd**2 * drone.channels * drone.bytes_per_channel / 1e12
    items = {
        "legal": {
            "certificates": pilot_count * drone.certificate_usd,
            "training": pilot_count * drone.training_usd,
            "registration": pilot_count * drone.registration_usd,
        },
        "transport": {
            "air_fares": pilot_count * drone.air_fare_usd,
            "cars": months * drone.car_usd_per_month,
            "insurance": months * drone.insurance_usd_per_month,
            "drivers": pilot_days * drone.driver_usd_per_day,
            "fuel": driven_km / drone.km_per_gallon * drone.fuel_usd_per_gallon,
        },
        "labour": {
            "wages": paid_hours * drone.wage_usd_per_hour,
            "benefits": paid_hours * drone.benefits_usd_per_hour,
            "hotels": pilot_days * drone.hotel_usd_per_night,
        },
        "equipment": {
            "drones": drone_lifetimes * drone.drone_usd,
            "cameras": drone_lifetimes * drone.camera_usd,
            "batteries": drone_lifetimes * drone.batteries_usd,
            "disks": terabytes / drone.disk_tb * drone.disk_usd,
        },
    }
    return Mission(flight_hours, pilot_days, pilot_count, items)


def round_to_cents(usd: Any) -> float:
    """Round a Python or NumPy scalar to two decimals."""
    return round(float(usd), 2)


def check_area(area_km2: float) -> None:
    """Raise InputError unless `area_km2` is positive and at most the Earth's surface area."""
    if not _MIN_AREA_KM2 <= area_km2 <= MAX_AREA_KM2:
        raise InputError(
            Parameter("area_km2", area_km2),
            " is out of range. Give a positive area in km², at most that of the Earth.",
        )


def check_gsd(gsd: float, *, parameter: str = "gsd", max_gsd: float = 10) -> None:
    """Raise InputError, naming `parameter`, unless `gsd` is 0.001 to `max_gsd` meters."""
    if not _MIN_GSD <= gsd <= max_gsd:
        raise InputError(
            Parameter(parameter, gsd),
            f" is outside {_MIN_GSD} to {max_gsd}. Give the pixel size in meters, such as 0.03 "
            "for 3 cm.",
        )
