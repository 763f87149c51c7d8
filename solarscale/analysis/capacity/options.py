"""The options through which `register`, `stats` and `run` set an atlas's capacity settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location


@dataclass(frozen=True)
class CapacityOptions:
    """Changes to the stored capacity settings. An omitted option keeps its stored value.

    Attributes:
        buildings: Polygon files of building footprints.
        building_id: The column of `buildings` that contains their IDs.
        dsm: A surface model: a raster, or a directory, glob or URL of tiles.
        dsm_unit: `m` or `ft`, replacing the height unit that `dsm` declares or implies.
        crs: The CRS of the files among these options, if theirs is missing, local or incomplete.
        tilt_degrees: The module tilt wherever `dsm` gives none.
        module_m2_per_kwp: The module area per kWp, for all commissioning years.
        ground_m2_per_kwp: The mapped area per kWp of ground-mounted plants.
        specific_yield: The yearly kWh per kWp, or a raster of it.
        reset: Whether to discard the stored settings first.
    """

    buildings: Location | Sequence[Location] | None = None
    building_id: str | None = None
    dsm: Location | None = None
    dsm_unit: str | None = None
    crs: str | None = None
    tilt_degrees: float | None = None
    module_m2_per_kwp: float | None = None
    ground_m2_per_kwp: float | None = None
    specific_yield: float | Location | None = None
    reset: bool = False

    @property
    def building_locations(self) -> list[Location]:
        """`buildings` as a list."""
        if isinstance(self.buildings, str | Path):
            return [self.buildings]
        return list(self.buildings or ())

    @property
    def yield_value(self) -> float | None:
        """`specific_yield` if it is a number or the text of one."""
        if self.specific_yield is None or isinstance(self.specific_yield, Path):
            return None
        try:
            return float(self.specific_yield)
        except ValueError:
            return None

    def validate_combination(self) -> None:
        """Raise InputError if an option lacks the one that it describes, or has no valid value."""
        for name, required_name in {"building_id": "buildings", "dsm_unit": "dsm"}.items():
            if getattr(self, name) and not getattr(self, required_name):
                raise InputError(
                    Parameter(name),
                    " requires ",
                    Parameter(required_name),
                    ". Set both or neither.",
                )
        if self.dsm_unit not in (None, "m", "ft"):
            raise InputError(Parameter("dsm_unit", self.dsm_unit), " must be m or ft.")
