"""Prices and other inputs of the cost models: packaged defaults, and the user's overrides."""

from typing import Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from solarscale.core.config import Settings, merge_config, validate_config
from solarscale.core.config_files import (
    PACKAGED_CONFIG_DIRECTORY,
    ConfigInput,
    get_config_name,
    read_config,
    read_yaml,
)
from solarscale.core.errors import InputError
from solarscale.core.locations import get_file_name, redact_url

Platform = Literal["drone", "aircraft", "satellite"]

_SINGLE_ENTRY_SECTIONS = ("drone", "review", "storage")
_NAMED_ENTRY_SECTIONS = ("imagery", "machines")


class PriceEntry(Settings):
    """A group of prices with the source and year that they come from."""

    source: str
    year: int | None = Field(None, ge=1900, le=2200)

    @property
    def citation(self) -> str:
        """The source, followed by the year if it is known."""
        return f"{self.source} ({self.year})" if self.year else self.source


class Drone(PriceEntry):
    """Inputs of the drone survey model. The packaged `prices.yaml` describes them."""

    km2_per_flight: PositiveFloat
    reference_gsd_m: PositiveFloat
    hours_per_flight: float = Field(gt=0, le=24)
    flying_hours_per_day: float = Field(gt=0, le=24)
    paid_hours_per_day: float = Field(ge=0, le=24)
    working_days_per_week: float = Field(gt=0, le=7)
    fair_weather_share: float = Field(gt=0, le=1)
    longest_mission_days: PositiveFloat
    certificate_usd: NonNegativeFloat
    training_usd: NonNegativeFloat
    registration_usd: NonNegativeFloat
    air_fare_usd: NonNegativeFloat
    car_usd_per_month: NonNegativeFloat
    insurance_usd_per_month: NonNegativeFloat
    days_per_month: PositiveFloat
    driver_usd_per_day: NonNegativeFloat
    fuel_usd_per_gallon: NonNegativeFloat
    km_per_gallon: PositiveFloat
    radio_range_km: PositiveFloat
    wage_usd_per_hour: NonNegativeFloat
    benefits_usd_per_hour: NonNegativeFloat
    hotel_usd_per_night: NonNegativeFloat
    drone_usd: NonNegativeFloat
    camera_usd: NonNegativeFloat
    batteries_usd: NonNegativeFloat
    drone_life_hours: PositiveFloat
    channels: PositiveFloat
    bytes_per_channel: PositiveFloat
    disk_usd: NonNegativeFloat
    disk_tb: PositiveFloat


class Offer(PriceEntry):
    """Imagery sold by area. With `usd_per_km2_high`, the price is a range from `usd_per_km2`."""

    platform: Platform
    gsd_m: float = Field(gt=0, le=100)
    usd_per_km2: NonNegativeFloat
    usd_per_km2_high: NonNegativeFloat | None = None
    minimum_km2: NonNegativeFloat = 0

    @field_validator("platform", mode="before")
    @classmethod
    def _normalize_platform(cls, value: Any) -> Any:
        return str(value).lower()

    @model_validator(mode="after")
    def _check_price_range(self) -> Self:
        if self.usd_per_km2_high is not None and self.usd_per_km2_high < self.usd_per_km2:
            raise ValueError("usd_per_km2_high is below usd_per_km2. Swap them")
        return self


class Machine(PriceEntry):
    """A machine type and its hourly price."""

    cores: PositiveInt
    gpus: NonNegativeInt = 0
    usd_per_hour: NonNegativeFloat


class StoragePrices(PriceEntry):
    """Object storage prices."""

    usd_per_gb_month: NonNegativeFloat
    usd_per_1000_reads: NonNegativeFloat
    usd_per_1000_writes: NonNegativeFloat
    egress_usd_per_gb: NonNegativeFloat


class ReviewPrices(PriceEntry):
    """Inputs of the review labor model. The packaged `prices.yaml` describes them."""

    wage_usd_per_hour: NonNegativeFloat
    seconds_per_detection: NonNegativeFloat
    seconds_per_square: NonNegativeFloat
    sample_detections: NonNegativeInt
    sample_squares: NonNegativeInt
    square_side_m: float = Field(ge=1, le=10_000)
    detections_per_km2: float = Field(ge=0, le=1e6)


class Prices(Settings):
    """The contents of a price file."""

    drone: Drone
    imagery: dict[str, Offer]
    review: ReviewPrices
    machines: dict[str, Machine]
    storage: StoragePrices


def load_prices(path: ConfigInput | None = None) -> Prices:
    """Load the packaged prices, with the values in `path` taking precedence.

    Args:
        path: A YAML file or a mapping with the keys that differ. A null offer or machine
            removes that entry.

    Returns:
        The merged prices.

    Raises:
        InputError: `path` cannot be read, is empty, or contains an invalid key or value.
    """
    defaults = read_yaml(PACKAGED_CONFIG_DIRECTORY / "prices.yaml")
    overrides = _read_overrides(path, defaults) if path else {}
    values = merge_config(defaults, overrides)
    for section in _NAMED_ENTRY_SECTIONS:
        if isinstance(values[section], dict):
            values[section] = _drop_null_entries(values[section])
    return validate_config(Prices, values, get_config_name(path or {}, "prices"))


def _read_overrides(config: ConfigInput, defaults: dict[str, Any]) -> dict[str, Any]:
    overrides = read_config(config, allow_packaged=False)
    path = get_config_name(config, "prices")
    if not overrides:
        raise InputError(f"{redact_url(path)} contains no prices. Add some, or omit the file.")
    file_name = get_file_name(path)
    for section in _SINGLE_ENTRY_SECTIONS:
        if section in overrides:
            entry = overrides[section] or {}
            overrides[section] = _add_citation(entry, defaults[section], file_name)
    for section in _NAMED_ENTRY_SECTIONS:
        if isinstance(overrides.get(section), dict):
            overrides[section] = {
                str(name): _add_citation(entry, defaults[section].get(name, {}), file_name)
                for name, entry in overrides[section].items()
            }
    return _drop_null_entries(overrides)


def _drop_null_entries(entries: dict[str, Any]) -> dict[str, Any]:
    return {name: entry for name, entry in entries.items() if entry is not None}


def _add_citation(entry: Any, default_entry: dict[str, Any], file_name: str) -> Any:
    """Cite `file_name` for a changed entry: the default's source, year and range do not apply."""
    if not isinstance(entry, dict) or entry.items() <= default_entry.items():
        return entry
    reset_values: dict[str, Any] = {"source": file_name, "year": None}
    if "usd_per_km2" in entry:
        reset_values["usd_per_km2_high"] = None
    return reset_values | entry
