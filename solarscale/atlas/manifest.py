"""The manifest, `atlas.json`. Replacing this one file commits every change to an atlas."""

import json
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from solarscale.atlas.capacity_settings import CapacitySettings
from solarscale.atlas.imagery_samples import compare_samples
from solarscale.atlas.locks import acquire_lock
from solarscale.atlas.records import ChangeSummary, YearSources, YearTotals
from solarscale.core.config import Settings, define_optional_field, validate_config
from solarscale.core.errors import InputError
from solarscale.core.storage import StoragePrefix
from solarscale.geo.zones import Zone
from solarscale.models.spec import Postprocess, Precision
from solarscale.postprocessing.attributes import Capacity

if TYPE_CHECKING:
    from obstore import ObjectMeta

FORMAT_VERSION = 1
MANIFEST_KEY = "atlas.json"
BLOCK_PX = 8192

MAX_GSD_RATIO = 1.26
"""Imagery of 0.2 and 0.25 m is comparable, and that of 0.3 and 0.4 m is not."""
_MAX_BRIGHTNESS_RATIO = 1.5
"""Between years with different white levels. An error of one bit gives a ratio of 2."""

type Freshness = Literal["missing", "current", "behind", "outdated"]
"""How a derived result relates to the published scans.

`behind`: it is correct for its years, but later years have been added.
`outdated`: a year up to its last one has been rescanned, added or removed, or the capacity
settings or the verdicts have changed.
"""


class RunSettings(Settings):
    """The settings that, with the model and the imagery, determine a year's result."""

    gsd: float
    screen: bool
    precision: Precision
    postprocess: Postprocess
    capacity: Capacity = Capacity()


class YearRecord(Settings):
    """The manifest entry of one year's scan."""

    state: Literal["scanning", "staged", "publishing", "published"]
    run: str = Field(description="The name of its run.")
    model: str = Field(description="The id of its model.")
    sources: YearSources
    settings: RunSettings
    rasters: dict[str, str] = Field(description="The key of each zone's Zarr store.")
    totals: YearTotals = YearTotals()
    algorithm_version: int = define_optional_field(1, "The version in its block fingerprints.")

    def list_differences(self, other: YearRecord) -> list[str]:
        """Explain why the installations of two scans are not comparable.

        A property that a record lacks, being older or unfinished, is assumed to agree. `capacity`
        is ignored, since it affects only `kwp`.

        Args:
            other: The scan of another year.

        Returns:
            Phrases such as "pixel size (0.2 m and 0.3 m)", with this scan's value first. The list
            is empty if the scans are comparable.
        """
        settings, other_settings = self.settings, other.settings
        differences = []
        if self.model != other.model:
            differences.append(f"model ({self.model} and {other.model})")
        elif settings.postprocess != other_settings.postprocess:
            other_values = dict(other_settings.postprocess)
            keys = [key for key, value in settings.postprocess if value != other_values[key]]
            differences.append(f"postprocess thresholds ({', '.join(keys)})")
        if settings.gsd != other_settings.gsd:
            differences.append(f"pixel size ({settings.gsd:g} m and {other_settings.gsd:g} m)")
        if settings.screen != other_settings.screen:
            differences.append("screen (on and off)" if settings.screen else "screen (off and on)")
        for compare in (_compare_precision, _compare_resolution, _compare_radiometry):
            if difference := compare(self, other):
                differences.append(difference)
        return differences


def _compare_precision(first: YearRecord, second: YearRecord) -> str | None:
    """float16 reproduces the outlines of float32, unlike bfloat16 and int8."""
    names = [record.totals.precision or record.settings.precision for record in (first, second)]
    if "auto" in names or names[0] == names[1] or set(names) == {"float16", "float32"}:
        return None
    return f"precision ({names[0]} and {names[1]})"


def _compare_resolution(first: YearRecord, second: YearRecord) -> str | None:
    """Detail that is finer than `settings.gsd` does not reach the model, and so does not count."""
    min_gsd = max(first.settings.gsd, second.settings.gsd)
    for gsds in zip(first.sources.gsds, second.sources.gsds, strict=False):
        if max(gsds) > MAX_GSD_RATIO * max(min(gsds), min_gsd):
            return f"imagery resolution ({gsds[0]:g} m and {gsds[1]:g} m)"
    return None


def _compare_radiometry(first: YearRecord, second: YearRecord) -> str | None:
    samples = (first.totals.imagery_sample, second.totals.imagery_sample)
    return _compare_white_levels(first, second) or compare_samples(*samples)


def _compare_white_levels(first: YearRecord, second: YearRecord) -> str | None:
    """Different white levels are right for different bit depths, if the results look alike."""
    levels = [record.sources.white_levels.keys() for record in (first, second)]
    is_unfinished = not (first.totals.precision and second.totals.precision)
    if is_unfinished or not all(levels) or levels[0] == levels[1]:
        return None
    brightnesses = [record.totals.brightness or 0 for record in (first, second)]
    if all(brightnesses):
        is_different = max(brightnesses) > _MAX_BRIGHTNESS_RATIO * min(brightnesses)
    else:
        are_deep = all(float(level) > 255 for level in (*levels[0], *levels[1]))
        are_explicit = all(record.sources.options.get("white_level") for record in (first, second))
        is_different = are_deep and not are_explicit
    if not is_different:
        return None
    return f"white level ({'/'.join(levels[0])} and {'/'.join(levels[1])})"


class DerivedRecord(Settings):
    """The manifest entry of the last published result of `change` or `stats`."""

    run: str = Field(description="The name of its run.")
    scans: dict[int, str] = Field(description="The run of each year that it was computed from.")
    capacity: str = define_optional_field("", "The digest of the capacity settings that it used.")
    verdicts: str = define_optional_field("", "The digest of the annotations that it applied.")
    change_run: str = define_optional_field("", "The run of `change` that it was computed from.")
    settings: dict[str, Any]
    tables: list[str] = Field(description="Its public directories, such as changes/year=2024.")
    rasters: dict[int, dict[str, str]] = Field({}, description="Zarr stores by year and zone.")
    summary: ChangeSummary = ChangeSummary()
    exposed: bool = Field(False, description="Whether its tables are in the public directories.")
    replaces: list[str] = Field([], description="Public directories that are still to be emptied.")


class Manifest(Settings):
    """The contents of `atlas.json`."""

    format_version: int = FORMAT_VERSION
    block_px: int = Field(BLOCK_PX, ge=128, le=16384, multiple_of=128)
    model: str | None = Field(None, description="The id of the default model for later scans.")
    zones: dict[str, Zone] = {}
    years: dict[int, YearRecord] = Field({}, description="Complete, readable years.")
    pending: dict[int, YearRecord] = Field({}, description="Started, unpublished scans.")
    derived: dict[str, DerivedRecord] = Field({}, description="Derived results by command.")
    verdicts: str = define_optional_field("", "The `verdicts` of the last published result.")
    next_site_id: int = 1
    next_system_id: int = define_optional_field(1, "The lowest `system_id` that is still unused.")
    capacity: CapacitySettings = define_optional_field(
        CapacitySettings(), "The conversion to kWp in all derived results."
    )

    @property
    def scans(self) -> dict[int, str]:
        """The run name of each published year, in ascending order of years."""
        return {year: self.years[year].run for year in sorted(self.years)}

    def get_pending_except(self, year: int) -> dict[int, YearRecord]:
        """Return a copy of `pending` without `year`."""
        return {other: record for other, record in self.pending.items() if other != year}

    def find_inconsistent_years(self) -> list[int]:
        """Return the years that are not comparable with a later year, in ascending order."""
        return [
            year
            for year, record in sorted(self.years.items())
            if any(
                other_year > year and record.list_differences(other_record)
                for other_year, other_record in self.years.items()
            )
        ]

    def get_freshness(self, command: str) -> Freshness:
        """Return how the published result of `command` relates to the rest of the manifest.

        The manifest does not list annotations. `derived.get_freshness` accounts for those too.
        """
        if command not in self.derived:
            return "missing"
        input_scans = self.derived[command].scans
        current_scans = {year: run for year, run in self.scans.items() if year <= max(input_scans)}
        if input_scans != current_scans or self.derived[command].capacity != self.capacity.digest:
            return "outdated"
        change_run = self.derived[command].change_run
        change = self.derived.get("change")
        if change_run and change and change.scans == input_scans and change.run != change_run:
            return "outdated"
        return "current" if input_scans == self.scans else "behind"

    def get_valid_derived(self, command: str) -> DerivedRecord | None:
        """Return the published result of `command`, or None if it is missing or outdated."""
        is_valid = self.get_freshness(command) in ("current", "behind")
        return self.derived[command] if is_valid else None

    def replace_fields(self, **fields: Any) -> Manifest:
        """Return a copy with `fields` replaced. The values are not validated."""
        return self.model_copy(update=fields)

    def with_pending(self, year: int, record: YearRecord) -> Manifest:
        """Return a copy in which `record` is the pending scan of `year`."""
        return self.replace_fields(pending={**self.pending, year: record})


def read_manifest(root: StoragePrefix) -> Manifest | None:
    """Read an atlas's manifest.

    Args:
        root: The atlas's directory.

    Returns:
        The manifest, or None if there is none.

    Raises:
        InputError: The manifest is corrupt, or its format is newer than this release.
    """
    manifest, _ = _read_with_metadata(root)
    return manifest


def commit_manifest(root: StoragePrefix, update: Callable[[Manifest | None], Manifest]) -> Manifest:
    """Atomically update the manifest, without losing a concurrent writer's update.

    On disk this takes a lock. In an object store the write is conditional, and is retried.

    Args:
        root: The atlas's directory.
        update: Maps the stored manifest, or None, to the new one. It may be called repeatedly.

    Returns:
        The new manifest. Nothing is written if it equals the stored one.

    Raises:
        InputError: The stored manifest is corrupt, or its format is newer than this release.
    """
    with nullcontext() if root.is_remote else acquire_lock(root, "manifest", wait=True):
        while True:
            stored_manifest, metadata = _read_with_metadata(root)
            manifest = update(stored_manifest)
            if manifest == stored_manifest:
                return manifest
            data = manifest.model_dump_json(indent=2).encode() + b"\n"
            if not root.is_remote:
                root.write(MANIFEST_KEY, data)
                return manifest
            if root.compare_and_swap(MANIFEST_KEY, data, metadata):
                return manifest


def _read_with_metadata(root: StoragePrefix) -> tuple[Manifest | None, ObjectMeta | None]:
    try:
        data, metadata = root.read_with_metadata(MANIFEST_KEY)
    except FileNotFoundError:
        return None, None
    try:
        values = json.loads(data)
        version = int(values["format_version"])
    except ValueError, KeyError, TypeError:
        raise InputError(f"{root}/{MANIFEST_KEY} is corrupt. Restore it from a backup.") from None
    if version > FORMAT_VERSION:
        raise InputError(f"{root}: atlas format {version} is too new. Upgrade solarscale.")
    return validate_config(Manifest, values, f"{root}/{MANIFEST_KEY}"), metadata
