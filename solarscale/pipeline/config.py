"""The config of `run`, from which `configs/yearly.schema.json` is generated."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    field_validator,
    model_validator,
)

from solarscale.analysis.aggregation.region_sets import DEFAULT_REGION_SET
from solarscale.analysis.alignment.settings import ChangeSettings
from solarscale.analysis.cost.forecast import ClusterOptions
from solarscale.core.config import Settings, drop_none, validate_config
from solarscale.core.config_files import (
    ConfigInput,
    get_config_directory,
    get_config_name,
    read_config,
)
from solarscale.core.errors import InputError, Message, MessagePart, Parameter, format_config_key
from solarscale.core.locations import Location, is_url, redact_url, resolve_path
from solarscale.imagery.source import ImageryOptions
from solarscale.inference.options import ScanOptions
from solarscale.inference.planning import MAX_YEAR, MIN_YEAR
from solarscale.models.spec import DEVICE_PATTERN
from solarscale.pipeline.checks import Checks
from solarscale.pipeline.discovery import YEAR_PLACEHOLDER
from solarscale.pipeline.product_config import (
    ConfigPath,
    ConfigPaths,
    ReconcileConfig,
    RegionSetConfig,
    RegisterConfig,
    ReleaseTemplate,
    StatsConfig,
)

STARTER_MODEL = "starter"

_SECTION_FIELDS = (
    "years",
    "region_sets",
    "checks",
    "scan",
    "change",
    "register_options",
    "stats",
    "cost",
)


def _expand_year_shorthand(value: Any) -> Any:
    if value is None:
        raise ValueError("specify the year's imagery after the colon")
    return value if isinstance(value, dict) else {"sources": value}


def _convert_false_to_off(value: Any) -> Any:
    """Accept every spelling of a false switch, none of which is a cluster's address."""
    match str(value).lower():
        case "off" | "no" | "false":
            return "off"
        case "on" | "yes" | "true":
            raise ValueError("use off, local, or the address of a cluster")
        case _:
            return value


FourDigitYear = Annotated[int, Field(ge=MIN_YEAR, le=MAX_YEAR)]


class YearImagery(ImageryOptions):
    """The sources of one year, and the imagery options that apply only to them."""

    sources: ConfigPaths = Field(min_length=1)
    aoi: ConfigPath | None = Field(None, description="Overrides the top-level aoi.")


YearEntry = Annotated[
    YearImagery,
    BeforeValidator(_expand_year_shorthand, json_schema_input_type=str | list[str] | YearImagery),
]


class CostOptions(ClusterOptions):
    """The options of the cost forecast."""

    prices: ConfigPath | None = Field(None, description="Overrides the packaged prices.")
    pilot_from_blocks: PositiveInt = Field(
        500, description="A year with at least this many blocks to scan is forecast first."
    )


class RunConfig(Settings):
    """The config of `solarscale run`. Paths are relative to the config file."""

    model_config = ConfigDict(serialize_by_alias=True)

    out: ConfigPath = Field(description="The atlas.")
    years: dict[FourDigitYear, YearEntry] = Field({}, description="Each year's imagery.")
    source: ConfigPath | None = Field(
        None, description="A location that contains {year}, for the years that are not listed."
    )
    first_year: FourDigitYear | None = Field(
        None, description="The earliest year to take from source."
    )
    model: ConfigPath | None = Field(
        None, description="The default is the atlas's model, or else 'starter'."
    )
    allow_mixed: bool = Field(
        False, description="Let published years keep a different model or pixel size."
    )
    aoi: ConfigPath | None = Field(None, description="Polygons to scan within.")
    regions: ConfigPath | None = Field(None, description="Polygons to compute totals for.")
    region_name: str | None = Field(None, description="The column that names the regions.")
    region_id: str | None = Field(None, description="The column that identifies the regions.")
    region_sets: dict[str, RegionSetConfig] = Field({}, description="Sets of regions by name.")
    checks: Checks = Checks()
    scan: ScanOptions = ScanOptions()
    change: ChangeSettings = ChangeSettings()
    # A field named `register` would shadow a method of pydantic's metaclass.
    register_options: RegisterConfig = Field(RegisterConfig(), alias="register")
    stats: StatsConfig = StatsConfig()
    reconcile: ReconcileConfig | None = None
    release: ReleaseTemplate | None = Field(
        None, description="The name of a complete job's release, with {year} and {revision}."
    )
    cost: CostOptions = CostOptions()
    report: bool = True
    metrics: ConfigPath | None = Field(None, description="A .prom file for Prometheus metrics.")
    prune: bool = Field(False, description="Delete superseded runs after a complete job.")
    ray: Annotated[
        str | None, BeforeValidator(_convert_false_to_off, json_schema_input_type=str | bool | None)
    ] = Field(None, description="off, local or the address of a cluster.")
    device: str = Field("auto", pattern=DEVICE_PATTERN)
    workers: PositiveInt | None = None

    @property
    def reconcile_outputs(self) -> dict[str, str]:
        """The location of each file that `reconcile` writes, by key."""
        if self.reconcile is None:
            return {}
        return drop_none(out=self.reconcile.out, regions_out=self.reconcile.regions_out)

    @field_validator(*_SECTION_FIELDS, mode="before")
    @classmethod
    def _allow_empty_section(cls, value: Any) -> Any:
        return {} if value is None else value

    @model_validator(mode="after")
    def _validate_key_combinations(self) -> Self:
        if not self.years and not self.source:
            raise ValueError("years: list each year's imagery here, or set source")
        if self.source and YEAR_PLACEHOLDER not in self.source:
            raise ValueError(f"source: put {YEAR_PLACEHOLDER} at the position of the year")
        if self.first_year and not self.source:
            raise ValueError("first_year: this key requires source")
        if self.region_name and not self.regions:
            raise ValueError("region_name: this key requires regions")
        if self.region_id and not self.regions:
            raise ValueError("region_id: this key requires regions")
        if DEFAULT_REGION_SET in self.region_sets and (self.regions or self.stats.grid_km):
            raise ValueError(
                f"region_sets.{DEFAULT_REGION_SET}: regions or stats.grid_km already defines this "
                "set. Use another name"
            )
        if self.stats.buildings and self.register_options.buildings:
            raise ValueError("stats.buildings: set either this key or register.buildings, not both")
        if self.stats.grid_km and self.regions:
            raise ValueError("stats.grid_km: set either this key or regions, not both")
        if self.stats.grid_crs and not self.stats.grid_km:
            raise ValueError("stats.grid_crs: this key requires stats.grid_km")
        if self.stats.building_id and not self.stats.buildings:
            raise ValueError("stats.building_id: this key requires stats.buildings")
        if self.aoi and self.scan.aoi:
            raise ValueError("scan.aoi: set either this key or aoi, not both")
        return self


def load_config(source: ConfigInput) -> RunConfig:
    """Read a `run` config.

    Args:
        source: The path or URL of a YAML file, or a mapping.

    Returns:
        The config, with every path made absolute.

    Raises:
        InputError: The file cannot be read, or a key or value is invalid.
    """
    path = get_config_name(source)
    config = validate_config(RunConfig, read_config(source, allow_packaged=False), path)
    values = config.model_dump(exclude_unset=True)
    directory = get_config_directory(source)
    _resolve_paths(values, ["out", "source", "aoi", "regions", "metrics"], directory)
    if config.model != STARTER_MODEL:
        _resolve_paths(values, ["model"], directory)
    _resolve_paths(values.get("scan", {}), ["aoi"], directory)
    _resolve_paths(values.get("stats", {}), ["buildings"], directory)
    _resolve_paths(values.get("register", {}), ["buildings", "dsm", "specific_yield"], directory)
    _resolve_paths(values.get("reconcile") or {}, ["file", "out", "regions_out"], directory)
    for source in values.get("region_sets", {}).values():
        _resolve_paths(source, ["regions"], directory)
    _resolve_paths(values.get("cost", {}), ["prices"], directory)
    for imagery in values.get("years", {}).values():
        _resolve_paths(imagery, ["sources", "aoi"], directory)
    return validate_config(RunConfig, values, path)


def find_atlas_location(source: ConfigInput) -> str | None:
    """Return the absolute `out` of a config that may be invalid, or None if it is unreadable."""
    try:
        out = read_config(source, allow_packaged=False).get("out")
    except InputError:
        return None
    if not isinstance(out, str):
        return None
    values = {"out": out}
    _resolve_paths(values, ["out"], get_config_directory(source))
    return values["out"]


def _resolve_paths(section: dict[str, Any], keys: Iterable[str], directory: str) -> None:
    def resolve_location(path: str) -> str:
        location = resolve_path(path, directory)
        return location if is_url(location) else os.path.normpath(location)

    for key in keys:
        value = section.get(key)
        if isinstance(value, list):
            section[key] = [resolve_location(path) for path in value]
        elif isinstance(value, str):
            section[key] = resolve_location(value)


def build_json_schema() -> str:
    """Return the JSON Schema of `RunConfig` as text."""
    schema = RunConfig.model_json_schema()
    schema["properties"]["years"]["propertyNames"] = {"pattern": r"^\d{4}$"}
    schema["anyOf"] = [{"required": ["years"]}, {"required": ["source"]}]
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | schema, indent=2) + "\n"


_RUN_KEYWORDS = ("ray", "device", "workers", "metrics")
_STATS_KEYS = {name: f"stats.{name}" for name in StatsConfig.model_fields}
_REGISTER_KEYS = {name: f"register.{name}" for name in RegisterConfig.model_fields}
_KEYS_BY_STEP = {
    "stats": _STATS_KEYS,
    "regions": _STATS_KEYS,
    "register": _REGISTER_KEYS,
    "reconcile": {name: f"reconcile.{name}" for name in ReconcileConfig.model_fields},
    "release": {"name": "release"},
}
_CONFIG_KEYS = {
    **_REGISTER_KEYS,
    **{name: f"cost.{name}" for name in CostOptions.model_fields},
    **{name: f"change.{name}" for name in ChangeSettings.model_fields},
    **_STATS_KEYS,
    **{name: f"scan.{name}" for name in ScanOptions.model_fields},
    **{name: name for name in RunConfig.model_fields if name not in _RUN_KEYWORDS},
}
"""The config key for each keyword of the commands that `run` calls, unless `run` also has it."""


def render_config_keys(message: MessagePart, step: str = "scan") -> Message:
    """Render the parameters of other commands as the config keys that set them.

    Args:
        message: An error or a message, for example from `scan`.
        step: The step or the config key that it concerns, as `scan` and `stats` both have a `crs`.

    Returns:
        The same message, in which only the keywords of `run` itself remain parameters.
    """
    section = step.partition(".")[0]
    keys = _CONFIG_KEYS | _KEYS_BY_STEP.get(section, {})
    if section == "region_sets":
        keys |= {name: f"{step}.{name}" for name in RegionSetConfig.model_fields}
    return Message(*(_render_part(part, keys) for part in Message(message).parts))


def _render_part(part: str | Parameter, keys: dict[str, str]) -> str | Parameter:
    if isinstance(part, Parameter) and part.name in keys:
        return format_config_key(Parameter(keys[part.name], part.value))
    return part


@contextmanager
def config_error_context(config_path: Location, key: str, *parameter_keys: str) -> Iterator[None]:
    """Prefix any InputError of the `with` block with the config file and the key it concerns.

    Args:
        config_path: The config file.
        key: The key to name, unless the error is about a parameter that `parameter_keys` lists.
        parameter_keys: The keywords that the block takes from other config keys.
    """
    try:
        yield
    except InputError as error:
        if error.parameter in parameter_keys:
            key = _CONFIG_KEYS[error.parameter]
        raise InputError(
            f"{redact_url(config_path)}: {key}: ", render_config_keys(error, key)
        ) from None
