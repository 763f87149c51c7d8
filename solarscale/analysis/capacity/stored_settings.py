"""Reading and committing the capacity settings, including those in a format 1 `stats` record."""

from typing import Any

from solarscale.atlas.capacity_settings import CapacitySettings
from solarscale.atlas.manifest import Manifest
from solarscale.atlas.store import Atlas
from solarscale.postprocessing.attributes import Capacity

_STATS_RECORD_KEYS = ("capacity", "buildings", "building_id")
"""The settings that earlier releases stored with the result of `stats`."""


def get_stored_settings(manifest: Manifest) -> CapacitySettings:
    """Return the settings that apply to the atlas."""
    if overrides := get_stats_record_settings(manifest).get("capacity"):
        return CapacitySettings(**overrides)
    return manifest.capacity


def get_year_capacity(atlas: Atlas, year: int) -> Capacity:
    """Return the assumptions for a detection of `year` that has no factor of its own site."""
    settings = get_stored_settings(atlas.manifest)
    return settings.apply_overrides(atlas.get_year(year).settings.capacity)


def get_stats_record_settings(manifest: Manifest) -> dict[str, Any]:
    """Return the settings of the `stats` record, or none if the atlas has its own."""
    record = manifest.derived.get("stats")
    return record.settings if record and not manifest.capacity.digest else {}


def replace_settings(manifest: Manifest, settings: CapacitySettings) -> Manifest:
    """Return a copy of `manifest` in which `settings` are the only capacity settings."""
    derived = dict(manifest.derived)
    record = derived.get("stats")
    if record and any(key in record.settings for key in _STATS_RECORD_KEYS):
        other_settings = {
            key: value for key, value in record.settings.items() if key not in _STATS_RECORD_KEYS
        }
        # No digest equals this value, so the tables stay outdated even under default settings.
        derived["stats"] = record.model_copy(
            update={"settings": other_settings, "capacity": "superseded"}
        )
    return manifest.replace_fields(capacity=settings, derived=derived)
