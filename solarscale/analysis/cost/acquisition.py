"""Options for acquiring imagery: their cost by area, break-even areas and sensitivity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from pydantic import ValidationError

from solarscale.analysis.cost.prices import Drone, Offer, PriceEntry
from solarscale.analysis.cost.results import BreakEven, Sensitivity
from solarscale.analysis.cost.survey import plan_mission, round_to_cents
from solarscale.core.config import validate_config
from solarscale.core.csv_input import read_csv_rows
from solarscale.core.errors import InputError
from solarscale.core.locations import Location, get_file_name, redact_url

SENSITIVITY_STEP = 0.1
"""The relative change of each input, in both directions, in the sensitivity analysis."""
MAX_OFFERS = 200

_SEARCH_AREAS_KM2 = np.geomspace(0.01, 2e7, 4000)
_REFINEMENT_STEPS = 2000
_REQUIRED_OFFER_COLUMNS = ("name", "platform", "gsd_m", "usd_per_km2")
_NUMERIC_OFFER_COLUMNS = ("gsd_m", "usd_per_km2", "usd_per_km2_high", "minimum_km2", "year")
_PRICE_COLUMN_FRAGMENTS = ("min", "usd", "km", "high")


@dataclass(frozen=True)
class AcquisitionOption:
    """A drone survey or a commercial offer, at a pixel size of `gsd_m` meters."""

    name: str
    gsd_m: float
    prices: Drone | Offer

    @classmethod
    def from_drone(cls, drone: Drone, gsd: float) -> AcquisitionOption:
        """Return the option of flying `drone` at a pixel size of `gsd` meters."""
        return cls(f"Drone at {gsd * 100:g} cm", gsd, drone)

    @property
    def platform(self) -> str:
        """`drone`, `aircraft` or `satellite`."""
        return "drone" if isinstance(self.prices, Drone) else self.prices.platform

    def compute_usd(self, area_km2: Any, range_position: float = 0.5) -> Any:
        """Compute the cost of one order.

        Args:
            area_km2: A number, or an array of any shape.
            range_position: The position in an offer's price range, from 0 (low) to 1 (high).

        Returns:
            US dollars, in the shape of `area_km2`.
        """
        if isinstance(self.prices, Drone):
            return plan_mission(self.prices, area_km2, self.gsd_m).total_usd
        low_price = self.prices.usd_per_km2
        high_price = self.prices.usd_per_km2_high or low_price
        price = low_price + range_position * (high_price - low_price)
        return price * np.maximum(area_km2, self.prices.minimum_km2)


def read_offers(location: Location) -> dict[str, Offer]:
    """Read price quotes.

    Args:
        location: A CSV file whose columns are `name` and the fields of `Offer`.

    Returns:
        The offers by name.

    Raises:
        InputError: A row is invalid, or the file has no offers or more than `MAX_OFFERS`.
    """
    offers: dict[str, Offer] = {}
    for origin, row in read_csv_rows(location, _REQUIRED_OFFER_COLUMNS, _NUMERIC_OFFER_COLUMNS):
        name = str(row.pop("name", ""))
        if not name or name in offers:
            raise InputError(f"{origin}: the name is empty or repeated. Give a unique name.")
        for column in row:
            _check_offer_column(column, origin)
        values = {key: value for key, value in row.items() if key in Offer.model_fields}
        offers[name] = validate_config(Offer, {"source": get_file_name(location), **values}, origin)
    if not 0 < len(offers) <= MAX_OFFERS:
        raise InputError(
            f"{redact_url(location)} has {len(offers)} offers. List 1 to {MAX_OFFERS}."
        )
    return offers


def _check_offer_column(column: str, origin: str) -> None:
    """Reject a misspelled price column, which would be ignored silently, but allow remarks."""
    resembles_field = any(fragment in column for fragment in _PRICE_COLUMN_FRAGMENTS)
    if resembles_field and column not in Offer.model_fields:
        field_names = ", ".join(Offer.model_fields)
        raise InputError(f"{origin}: unknown column '{column}'. Use one of {field_names}.")


def find_break_evens(options: Sequence[AcquisitionOption]) -> list[BreakEven]:
    """Find the areas at which options of different platforms cost the same.

    Each additional drone pilot is a step in cost, so two curves can cross several times. Only the
    last crossing is reported.

    Args:
        options: The options to compare pairwise.

    Returns:
        One entry per pair that crosses between 0.01 and 2e7 km², to four significant digits.
    """
    break_evens = []
    curves = [(option, option.compute_usd(_SEARCH_AREAS_KM2)) for option in options]
    for (first_option, first_usd), (second_option, second_usd) in combinations(curves, 2):
        if first_option.platform == second_option.platform:
            continue
        if first_usd[-1] > second_usd[-1]:
            break_even = _find_last_crossing(first_option, second_option, first_usd < second_usd)
        else:
            break_even = _find_last_crossing(second_option, first_option, second_usd < first_usd)
        if break_even:
            break_evens.append(break_even)
    return break_evens


def _find_last_crossing(
    cheaper_below: AcquisitionOption, cheaper_above: AcquisitionOption, is_below: np.ndarray
) -> BreakEven | None:
    """`is_below` marks the search areas at which `cheaper_below` costs less."""
    if is_below[-1] or not is_below.any():
        return None
    index = np.flatnonzero(is_below)[-1]
    areas = np.linspace(_SEARCH_AREAS_KM2[index], _SEARCH_AREAS_KM2[index + 1], _REFINEMENT_STEPS)
    area_km2 = areas[cheaper_below.compute_usd(areas) < cheaper_above.compute_usd(areas)][-1]
    return BreakEven(float(f"{area_km2:.4g}"), cheaper_below.name, cheaper_above.name)


def compute_sensitivities(option: AcquisitionOption, area_km2: float) -> list[Sensitivity]:
    """Vary each input of `option` in turn by `SENSITIVITY_STEP`.

    Args:
        option: The option to analyze.
        area_km2: The area of the order. It is one of the inputs.

    Returns:
        One entry per input, with the largest effect first.
    """
    base_usd = round_to_cents(option.compute_usd(area_km2))
    rows = []
    for name, value in _iter_inputs(option, area_km2):
        lower_usd = _compute_scaled_usd(option, area_km2, name, 1 - SENSITIVITY_STEP)
        higher_usd = _compute_scaled_usd(option, area_km2, name, 1 + SENSITIVITY_STEP)
        rows.append(Sensitivity(option.name, name, value, base_usd, lower_usd, higher_usd))
    return sorted(rows, key=lambda row: -abs(row.usd_if_higher - row.usd_if_lower))


def _iter_inputs(option: AcquisitionOption, area_km2: float) -> Iterator[tuple[str, float]]:
    yield "area_km2", area_km2
    if isinstance(option.prices, Drone):
        yield "gsd_m", option.gsd_m
    excluded_fields = {*PriceEntry.model_fields, "platform", "gsd_m", "usd_per_km2_high"}
    for name in option.prices.model_dump(exclude=excluded_fields):
        yield name, getattr(option.prices, name)


def _compute_scaled_usd(
    option: AcquisitionOption, area_km2: float, input_name: str, factor: float
) -> float:
    match input_name:
        case "area_km2":
            area_km2 *= factor
        case "gsd_m":
            option = replace(option, gsd_m=option.gsd_m * factor)
        case _:
            option = replace(option, prices=_scale_field(option.prices, input_name, factor))
    return round_to_cents(option.compute_usd(area_km2))


def _scale_field(prices: Drone | Offer, name: str, factor: float) -> Drone | Offer:
    """Scale both ends of a range. An input at its limit, such as 7 days a week, is unchanged."""
    values = prices.model_dump()
    for key in (name, f"{name}_high"):
        if values.get(key):
            values[key] *= factor
    try:
        return prices.model_validate(values)
    except ValidationError:
        return prices
