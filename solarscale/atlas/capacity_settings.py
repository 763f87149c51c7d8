"""The capacity settings of an atlas, which all commands that report kWp share."""

from pydantic import Field

from solarscale.core.config import Settings, drop_none
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.postprocessing.attributes import Capacity

INPUTS_RUN_KIND = "inputs"
"""The kind of the runs that hold a copy of the footprints, or an index of rasters."""

MIN_SPECIFIC_YIELD = 100
MAX_SPECIFIC_YIELD = 3500
"""In kWh per kWp and year."""


class BuildingsRecord(Settings):
    """The building footprints that were copied into the atlas."""

    locations: list[str] = Field(description="The redacted locations of the input files.")
    id_column: str | None = None
    crs: str | None = None
    run: str = Field(description="The run with the copy, named by a digest of its content.")
    extents: list[list[float]] = Field(description="The CRS84 box that each file covers.")


class RastersRecord(Settings):
    """Single-band rasters that are read in place."""

    location: str = Field(description="The redacted file, directory, glob or URL.")
    crs: str | None = None
    unit: str | None = None
    run: str = Field(description="The run with their index, named by a digest of their versions.")


class CapacitySettings(Settings):
    """The inputs of the conversion from area to kWp that apply to all years."""

    tilt_degrees: float | None = Field(None, ge=0, le=75)
    module_m2_per_kwp: float | None = Field(None, gt=0)
    ground_m2_per_kwp: float | None = Field(None, gt=0)
    specific_yield: float | None = Field(None, ge=MIN_SPECIFIC_YIELD, le=MAX_SPECIFIC_YIELD)
    yield_raster: RastersRecord | None = None
    buildings: BuildingsRecord | None = None
    dsm: RastersRecord | None = None

    @property
    def digest(self) -> str:
        """A fingerprint of everything that affects a result; empty for the defaults."""
        values = {name: getattr(value, "run", value) for name, value in self if value is not None}
        return compute_fingerprint(values) if values else ""

    @property
    def overrides(self) -> dict[str, float]:
        """The fields of `Capacity` that are set."""
        return drop_none(tilt_degrees=self.tilt_degrees, module_m2_per_kwp=self.module_m2_per_kwp)

    def apply_overrides(self, scan_capacity: Capacity) -> Capacity:
        """Return the assumptions for a site about which nothing but its area is known."""
        return scan_capacity.model_copy(update=self.overrides)

    def is_explicit(self, name: str, scan_capacity: Capacity) -> bool:
        """Return whether these settings or a scan's replace the default of the field `name`."""
        is_scan_default = getattr(scan_capacity, name) == getattr(Capacity(), name)
        return name in self.overrides or not is_scan_default

    def list_runs(self) -> list[str]:
        """Return the names of the runs that these settings refer to."""
        return [record.run for record in (self.buildings, self.dsm, self.yield_raster) if record]

    def describe(self) -> list[str]:
        """Return a phrase for each setting. The phrases contain no location."""
        templates = {
            "dsm": "tilt and azimuth from a surface model",
            "buildings": "mounting from building footprints",
            "tilt_degrees": "a tilt of {:g}°" + (" where none was measured" if self.dsm else ""),
            "module_m2_per_kwp": "{:g} m² of module per kWp",
            "ground_m2_per_kwp": "{:g} m² of ground-mounted plant per kWp",
            "specific_yield": "{:g} kWh per kWp and year",
            "yield_raster": "specific yield from a raster",
        }
        return [
            template.format(value)
            for name, template in templates.items()
            if (value := getattr(self, name)) is not None
        ]
