"""Which years a config covers, and the scan that each one needs. Nothing is written."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from solarscale.atlas.manifest import RunSettings, YearRecord
from solarscale.atlas.store import Atlas
from solarscale.core.config import drop_none
from solarscale.core.errors import InputError, Parameter, SourceNotFoundError
from solarscale.core.executor import ExecutionMode
from solarscale.core.locations import Location, is_redacted, redact_url
from solarscale.core.progress import ProgressCallback
from solarscale.core.service_urls import detect_protocol
from solarscale.geo.vectors import read_aoi
from solarscale.imagery.discovery.listing import find_rasters
from solarscale.imagery.source import ImageryOptions
from solarscale.inference.delivery_check import has_shared_location
from solarscale.inference.inheritance import inherit_settings
from solarscale.inference.inspect import InspectResult, inspect
from solarscale.inference.planning import ScanPlan, plan_scan
from solarscale.inference.provenance import get_recorded_options
from solarscale.models.artifact import load_model
from solarscale.pipeline.config import STARTER_MODEL, RunConfig, YearImagery, config_error_context
from solarscale.pipeline.discovery import YEAR_PLACEHOLDER, find_years

_FORMAT_KEYS = {"crs", "bands", "nodata", "white_level"}
"""The imagery options that a rescan keeps if the config omits them, as they describe the files."""


@dataclass(frozen=True)
class YearPlanner:
    """Translates a config into a scan plan for each year.

    Attributes:
        config_path: The config file, which errors name.
        config: The job's config.
        atlas: The atlas as it was when the job started.
        mode: Where scans run.
        rescan: Whether published years are also scanned with the config's model and settings.
        replace: Whether scans may remove published coverage.
        progress: Receives progress events.
    """

    config_path: Location
    config: RunConfig
    atlas: Atlas
    mode: ExecutionMode
    rescan: bool
    replace: bool
    progress: ProgressCallback
    _first_gsds_by_model: dict[str, float] = field(default_factory=dict, init=False)

    @cached_property
    def imagery_by_year(self) -> dict[int, YearImagery]:
        """Each year's imagery, sorted by year. A rescan includes years that only the atlas has."""
        config = self.config
        years = {}
        if config.source:
            with config_error_context(self.config_path, "source"):
                matching_years = find_years(config.source)
            for year in matching_years:
                if year >= (config.first_year or 0):
                    years[year] = YearImagery(sources=[config.source])
        years |= config.years
        if self.rescan:
            for year in self.atlas.manifest.years.keys() - years.keys():
                years[year] = self._get_recorded_imagery(year)
        return {year: _substitute_year(years[year], year) for year in sorted(years)}

    def validate_aoi(self) -> None:
        """Raise InputError if the config's top-level AOI cannot be read."""
        if self.config.aoi:
            with config_error_context(self.config_path, "aoi"):
                read_aoi(self.config.aoi, self.config.scan.crs)

    def validate_model(self) -> None:
        """Require an explicit choice if the model or its settings differ from the published years'.

        Rescanning all years is expensive, and comparing years of different models shows changes
        that did not happen.

        Raises:
            InputError: The model or scan settings are invalid, or they differ and neither
                `rescan` nor `allow_mixed` is set.
        """
        with config_error_context(self.config_path, "model"):
            model = load_model(self._model_location)
        with config_error_context(self.config_path, "scan"):
            options = self.config.scan
            if not self.rescan:
                options = inherit_settings(options, self.atlas, model)
            settings = options.build_run_settings(model, self.atlas.manifest)
        if self.rescan or self.config.allow_mixed:
            return
        years_by_key = defaultdict(list)
        for year, record in self.atlas.manifest.years.items():
            for key in _list_changed_keys(record, model.id, settings):
                years_by_key[key].append(year)
        given_names = self.config.scan.model_dump(exclude_unset=True, exclude_none=True)
        checked_keys = {"model", "scan.postprocess", *(f"scan.{name}" for name in given_names)}
        for key, years in years_by_key.items():
            if key in checked_keys:
                raise self._build_mismatch_error(key, years)

    def plan_year(self, year: int) -> ScanPlan | None:
        """Plan the scan of one year.

        If the atlas has no pixel size to inherit yet, all years get that of the first plan, which
        they would inherit once that year is scanned.

        Args:
            year: A key of `imagery_by_year`.

        Returns:
            The plan, or None if the imagery is missing and optional: that of a published year
            may have been archived, and a directory that `source` matches may still be empty.

        Raises:
            InputError: The year's imagery or options are invalid.
        """
        config = self.config
        sources = self.imagery_by_year[year].sources
        key = f"years.{year}" if year in config.years else f"source ({year})"
        options = self._build_scan_options(year)
        with config_error_context(self.config_path, key):
            try:
                plan = plan_scan(
                    sources,
                    year=year,
                    out=config.out,
                    mode=self.mode,
                    device=config.device,
                    replace=self.replace,
                    default_gsd=self._first_gsds_by_model.get(options["model"]),
                    inherit=not self.rescan,
                    progress=self.progress,
                    **options,
                )
            except InputError:
                if self._is_imagery_optional(year) and all(map(_is_source_missing, sources)):
                    return None
                raise
        self._first_gsds_by_model.setdefault(options["model"], plan.settings.gsd)
        return plan

    def inspect_year(self, plan: ScanPlan) -> InspectResult:
        """Inspect the imagery of a plan with its options, which include the inherited ones."""
        options = self._build_scan_options(plan.year)
        options |= plan.options.model_dump(
            include=set(ImageryOptions.model_fields), exclude_defaults=True
        )
        return inspect(self.imagery_by_year[plan.year].sources, progress=self.progress, **options)

    @cached_property
    def _model_location(self) -> str:
        """It is cached because publishing a year can change the atlas's default model."""
        if self.config.model:
            return self.config.model
        model_id = self.atlas.manifest.model
        return self.atlas.get_model_location(model_id) if model_id else STARTER_MODEL

    def _get_recorded_imagery(self, year: int) -> YearImagery:
        sources = self.atlas.get_year(year).sources
        if any(map(is_redacted, [*sources.locations, sources.aoi or ""])):
            raise InputError(
                f"{redact_url(self.config_path)}: years.{year}: this year was scanned with a URL "
                "whose secret parameters are not stored in the atlas. Add the key, with the "
                "complete URLs of its sources and any aoi."
            )
        options = get_recorded_options(self.atlas, year).model_dump(exclude_unset=True)
        return YearImagery(sources=sources.locations, aoi=sources.aoi, **options)

    def _build_mismatch_error(self, key: str, years: list[int]) -> InputError:
        listed_years = ", ".join(map(str, years))
        return InputError(
            f"{redact_url(self.config_path)}: {key}: this differs from the scans of "
            f"{listed_years}. Pass ",
            Parameter("rescan", True),
            " to scan all years with this config, or set 'allow_mixed: true' to apply it to new "
            "years only.",
        )

    def _is_imagery_optional(self, year: int) -> bool:
        if year in self.atlas.manifest.years:
            return not self.rescan
        return year not in self.config.years

    def _build_scan_options(self, year: int) -> dict[str, Any]:
        """Without a rescan, a published year keeps the settings that determine its blocks."""
        options = drop_none(aoi=self.config.aoi, model=self._model_location)
        record = self.atlas.manifest.years.get(year)
        locations = self.imagery_by_year[year].sources
        if record and self.rescan and has_shared_location(record.sources, locations):
            recorded_options = get_recorded_options(self.atlas, year)
            options |= recorded_options.model_dump(include=_FORMAT_KEYS, exclude_defaults=True)
        options |= self.config.scan.model_dump(exclude_unset=True, exclude_none=True)
        options |= self.imagery_by_year[year].model_dump(
            exclude={"sources"}, exclude_unset=True, exclude_none=True
        )
        if record and not self.rescan:
            options |= record.settings.model_dump(include={"screen", "precision", "postprocess"})
            options["postprocess"].setdefault("confidence_model", None)
            options["segment_gsd"] = record.settings.gsd
            options["member_counts"] = bool(record.totals.member_pixels)
            options["model"] = self.atlas.get_model_location(record.model)
            options["capacity"] = record.settings.capacity.model_dump() | self.config.scan.capacity
        return options


def _list_changed_keys(record: YearRecord, model_id: str, settings: RunSettings) -> list[str]:
    """Return the config keys whose values differ from those that `record` was scanned with."""
    precisions = ("auto", record.settings.precision, record.totals.precision)
    is_changed_by_key = {
        "model": model_id != record.model,
        "scan.postprocess": settings.postprocess != record.settings.postprocess,
        "scan.segment_gsd": settings.gsd != record.settings.gsd,
        "scan.screen": settings.screen != record.settings.screen,
        "scan.precision": settings.precision not in precisions,
    }
    return [key for key, is_changed in is_changed_by_key.items() if is_changed]


def _substitute_year(imagery: YearImagery, year: int) -> YearImagery:
    sources = [source.replace(YEAR_PLACEHOLDER, str(year)) for source in imagery.sources]
    return imagery.model_copy(update={"sources": sources})


def _is_source_missing(location: str) -> bool:
    if detect_protocol(location):
        return False
    try:
        find_rasters([location])
    except InputError as error:
        return isinstance(error, SourceNotFoundError)
    return False
