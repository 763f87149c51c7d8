"""The sections of the `run` config that describe the register, region sets and reconciliation."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from solarscale.analysis.reconciliation.options import RegisterLayout
from solarscale.atlas.releases import validate_release_name
from solarscale.core.config import Settings, define_optional_field
from solarscale.core.errors import InputError
from solarscale.pipeline.discovery import YEAR_PLACEHOLDER

REVISION_PLACEHOLDER = "{revision}"


def format_release_name(template: str, year: int, revision: int) -> str:
    """Substitute the placeholders of the config's `release`."""
    return template.replace(YEAR_PLACEHOLDER, str(year)).replace(
        REVISION_PLACEHOLDER, str(revision)
    )


def _wrap_in_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _convert_release_template(value: Any) -> Any:
    """YAML reads `2024` as an integer, `2024.10` as 2024.1, and `{year}` as a mapping."""
    if isinstance(value, bool | float | dict):
        raise ValueError('use a name in quotes, such as "{year}"')
    return str(value) if isinstance(value, int) else value


def _validate_release_template(template: str) -> str:
    try:
        validate_release_name(format_release_name(template, 2000, 100))
    except InputError:
        raise ValueError(
            "use up to 64 ASCII letters, digits, '.', '_' and '-', starting and ending with a "
            f"letter or digit, and the placeholders {YEAR_PLACEHOLDER} and {REVISION_PLACEHOLDER}"
        ) from None
    return template


def _parse_number(value: Any) -> Any:
    """The YAML reader leaves numbers such as `1e3` as text."""
    try:
        return float(value)
    except TypeError, ValueError:
        return value


ConfigPath = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
"""A URL, or a path that may be relative to the config file."""
ConfigPaths = Annotated[
    list[ConfigPath], BeforeValidator(_wrap_in_list, json_schema_input_type=str | list[str])
]
ReleaseTemplate = Annotated[
    str,
    BeforeValidator(_convert_release_template, json_schema_input_type=str | int),
    AfterValidator(_validate_release_template),
]
SpecificYield = Annotated[
    Annotated[float, Field(ge=100, le=3500)] | Annotated[str, Field(min_length=1)],
    BeforeValidator(_parse_number, json_schema_input_type=float | str),
]


class StatsConfig(Settings):
    """The options of the `stats` step."""

    grid_km: float | None = Field(
        None, ge=0.001, le=1000, description="The cell size of a grid that replaces regions."
    )
    grid_crs: str | None = None
    buildings: ConfigPaths = Field([], description="The same as register.buildings.")
    building_id: str | None = None
    crs: str | None = define_optional_field(
        None, "The CRS of regions and buildings, if theirs is missing, local or incomplete."
    )


class RegionSetConfig(Settings):
    """A named set of regions: a polygon file or a grid."""

    regions: ConfigPath | None = Field(None, description="A polygon file.")
    region_id: str | None = Field(None, description="The column that identifies the regions.")
    region_name: str | None = Field(None, description="The column that names the regions.")
    crs: str | None = Field(None, description="If the file's is missing, local or incomplete.")
    grid_km: float | None = Field(None, ge=0.001, le=1000, description="A grid's cell size.")
    grid_crs: str | None = None

    @model_validator(mode="after")
    def _validate_key_combinations(self) -> Self:
        if bool(self.regions) == bool(self.grid_km):
            raise ValueError("set either regions or grid_km")
        if self.grid_km and (self.region_id or self.region_name):
            raise ValueError("region_id and region_name require regions")
        if self.regions and self.grid_crs:
            raise ValueError("grid_crs requires grid_km")
        return self


class RegisterConfig(Settings):
    """The capacity settings of the atlas, which are the options of `register`."""

    buildings: ConfigPaths = Field([], description="Building footprints.")
    building_id: str | None = Field(None, description="The column that identifies the buildings.")
    dsm: ConfigPath | None = Field(None, description="A surface model, for tilt and azimuth.")
    dsm_unit: Literal["m", "ft"] | None = Field(None, description="The unit of its heights.")
    crs: str | None = Field(None, description="If the files' is missing, local or incomplete.")
    tilt_degrees: float | None = Field(None, ge=0, le=75)
    module_m2_per_kwp: float | None = Field(None, gt=0)
    ground_m2_per_kwp: float | None = Field(None, gt=0)
    specific_yield: SpecificYield | None = Field(
        None, description="The yearly kWh per kWp, or a raster of it."
    )

    @model_validator(mode="after")
    def _validate_key_combinations(self) -> Self:
        if self.building_id and not self.buildings:
            raise ValueError("building_id requires buildings")
        if self.dsm_unit and not self.dsm:
            raise ValueError("dsm_unit requires dsm")
        return self


class ReconcileConfig(RegisterLayout):
    """The options of `reconcile`."""

    file: ConfigPath = Field(description="The official register: a CSV or vector file.")
    out: ConfigPath = Field(description="The file that receives each entry's status.")
    regions_out: ConfigPath | None = Field(None, description="The file of totals by region.")
    region_set: str | None = Field(None, description="The region set of those totals.")
    position_error_m: float | None = Field(None, gt=0, description="Of the entries' coordinates.")
    review: bool = Field(False, description="Queue the unregistered systems for review.")
