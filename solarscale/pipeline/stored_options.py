"""Merging a config's regions and capacity settings with those that the atlas stores.

A setting from a manual command is kept. One that an earlier job set is removed with its key.
"""

from collections.abc import Collection
from typing import Any

from solarscale.analysis.aggregation.region_sets import (
    DEFAULT_REGION_SET,
    RegionSource,
    get_region_sources,
)
from solarscale.analysis.capacity.model import CapacityModel
from solarscale.analysis.capacity.options import CapacityOptions
from solarscale.analysis.capacity.planning import plan_capacity
from solarscale.analysis.capacity.stored_settings import get_stored_settings, replace_settings
from solarscale.atlas.store import Atlas
from solarscale.pipeline.config import RunConfig

_REGION_SET_PREFIX = "region_sets."
_DEFAULT_SET_KEYS = {"regions", "grid_km"}
_CAPACITY_FIELDS_BY_KEY = {
    "buildings": ("buildings",),
    "dsm": ("dsm",),
    "tilt_degrees": ("tilt_degrees",),
    "module_m2_per_kwp": ("module_m2_per_kwp",),
    "ground_m2_per_kwp": ("ground_m2_per_kwp",),
    "specific_yield": ("specific_yield", "yield_raster"),
}


def list_stored_keys(config: RunConfig) -> list[str]:
    """Return the keys of `config` whose values the atlas stores."""
    options = _build_capacity_options(config)
    values = {"regions": config.regions, "grid_km": config.stats.grid_km}
    values |= {key: getattr(options, key) for key in _CAPACITY_FIELDS_BY_KEY}
    keys = [key for key, value in values.items() if value not in (None, [])]
    return keys + [_REGION_SET_PREFIX + name for name in config.region_sets]


def plan_job_capacity(
    atlas: Atlas, config: RunConfig, removed_keys: Collection[str]
) -> CapacityModel:
    """Return the atlas's capacity model, with the config's settings and without `removed_keys`."""
    removed_fields = {
        name: None for key in removed_keys for name in _CAPACITY_FIELDS_BY_KEY.get(key, ())
    }
    if removed_fields:
        settings = get_stored_settings(atlas.manifest).model_copy(update=removed_fields)
        atlas = Atlas(atlas.root, replace_settings(atlas.manifest, settings))
    return plan_capacity(atlas, _build_capacity_options(config))


def build_region_keywords(
    atlas: Atlas, config: RunConfig, removed_keys: Collection[str]
) -> dict[str, Any]:
    """Return the keywords of `stats` that set the config's sets and remove `removed_keys`."""
    sources = {name: RegionSource(**dict(source)) for name, source in config.region_sets.items()}
    if config.regions or config.stats.grid_km:
        sources[DEFAULT_REGION_SET] = RegionSource(
            regions=config.regions,
            region_id=config.region_id,
            region_name=config.region_name,
            crs=config.stats.crs if config.regions else None,
            grid_km=config.stats.grid_km,
            grid_crs=config.stats.grid_crs,
        )
    removed_names = {
        DEFAULT_REGION_SET if key in _DEFAULT_SET_KEYS else key.removeprefix(_REGION_SET_PREFIX)
        for key in removed_keys
        if key not in _CAPACITY_FIELDS_BY_KEY
    }
    obsolete_names = removed_names & (get_region_sources(atlas).keys() - sources.keys())
    return {"region_sets": sources, "remove_region_set": sorted(obsolete_names)}


def _build_capacity_options(config: RunConfig) -> CapacityOptions:
    values = config.register_options.model_dump()
    if config.stats.buildings:
        values["buildings"] = config.stats.buildings
        values["building_id"] = config.stats.building_id
    values["crs"] = values["crs"] or config.stats.crs
    return CapacityOptions(**values)
