"""The settings that a scan takes from the atlas's published years, unless they are given."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from solarscale.atlas.manifest import Manifest, YearRecord
from solarscale.atlas.store import Atlas
from solarscale.core.config import validate_config
from solarscale.core.errors import InputError, Message, Parameter
from solarscale.core.locations import Location
from solarscale.imagery.catalog import Catalog
from solarscale.inference.delivery_check import has_shared_location
from solarscale.inference.options import ScanOptions
from solarscale.inference.provenance import list_recorded_locations
from solarscale.models.artifact import Model

_MODEL_INDEPENDENT_KEYS = ("min_piece_m2", "join_m", "min_area_m2")
"""The post-processing settings that define an installation. The others calibrate one model."""
_FORMAT_KEYS = ("crs", "bands", "nodata")
"""The imagery options that describe a supplier's files, and so apply to its later deliveries."""
_DELIVERY_KEYS = (*_FORMAT_KEYS, "white_level", "date_pattern", "asset", "allow_coarse")

_logger = logging.getLogger(__name__)


def find_reference_record(manifest: Manifest, year: int | None) -> YearRecord | None:
    """Return the published record of `year`, or else of the newest year, or None if none is."""
    if not manifest.years:
        return None
    return manifest.years[year if year in manifest.years else max(manifest.years)]


def inherit_settings(
    options: ScanOptions, atlas: Atlas, model: Model, year: int | None = None
) -> ScanOptions:
    """Complete the options for running the model from `find_reference_record`.

    Args:
        options: The options that the user gave, which take precedence.
        atlas: The output atlas.
        model: The model of the scan. If the record has another, only the user's overrides that
            do not depend on a model are inherited.
        year: The year to scan, or None for a new one.

    Returns:
        `options` with `screen`, `precision`, `postprocess`, `capacity` and `member_counts` set.
    """
    record = find_reference_record(atlas.manifest, year)
    if record is None:
        return options
    settings = record.settings
    values: dict[str, Any] = {"member_counts": bool(record.totals.member_pixels)}
    if record.model == model.id:
        values |= {"screen": settings.screen, "precision": settings.precision}
        postprocess = {"confidence_model": None} | settings.postprocess.model_dump()
    else:
        previous_spec = atlas.load_model(record.model).spec
        values["screen"] = settings.screen or previous_spec.screen is None
        postprocess = {
            key: value
            for key, value in settings.postprocess
            if key in _MODEL_INDEPENDENT_KEYS and value != getattr(previous_spec.postprocess, key)
        }
    values = {key: value for key, value in values.items() if key not in options.model_fields_set}
    values["postprocess"] = postprocess | options.postprocess
    values["capacity"] = settings.capacity.model_dump() | options.capacity
    return options.model_copy(update=values)


def build_inheriting_catalog(
    build_catalog: Callable[[ScanOptions], Catalog],
    locations: Sequence[Location],
    options: ScanOptions,
    record: YearRecord | None,
) -> tuple[Catalog, ScanOptions]:
    """Build a catalog with the recorded options that say how to read imagery, where they fit it.

    The options that select imagery (`aoi`, `dates`, `exclude`, `accept_gaps`) are not inherited.

    Args:
        build_catalog: Builds the catalog of `locations` with given options.
        locations: The `sources` argument of the scan.
        options: The options that the user gave, which take precedence.
        record: The result of `find_reference_record`.

    Returns:
        The validated catalog, and the options that it was built with.

    Raises:
        InputError: The imagery is invalid for a reason other than an inherited option.
    """
    is_same_delivery = record is not None and has_shared_location(
        record.sources, list_recorded_locations(locations)
    )
    keys = _DELIVERY_KEYS if is_same_delivery else _FORMAT_KEYS
    values = _select_recorded_options(record, set(keys) - options.model_fields_set)
    while True:
        merged_options = options.model_copy(update=values)
        try:
            catalog = build_catalog(merged_options)
            catalog.validate()
        except InputError as error:
            if error.parameter not in values:
                raise
            del values[error.parameter]
            continue
        if record is None or not values:
            return catalog, merged_options
        if is_same_delivery or _has_same_depth(catalog, record):
            parts = [Message(" ", Parameter(key, value)) for key, value in values.items()]
            _logger.warning("%s", Message("Inherited from the atlas:", *parts))
            return catalog, merged_options
        values = {}


def _select_recorded_options(record: YearRecord | None, keys: set[str]) -> dict[str, Any]:
    if record is None:
        return {}
    options = validate_config(ScanOptions, record.sources.options, f"the sources of {record.run}")
    return {
        key: value
        for key, value in options
        if key in keys and value != ScanOptions.model_fields[key].default
    }


def _has_same_depth(catalog: Catalog, record: YearRecord) -> bool:
    """8-bit imagery that follows deeper imagery, or the reverse, is another product."""
    is_deep = any(source.white_level > 255 for source in catalog.sources)
    return is_deep == any(float(level) > 255 for level in record.sources.white_levels)
