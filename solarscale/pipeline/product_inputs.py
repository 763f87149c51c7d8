"""The files that a job's products depend on: validating them early, and detecting changes."""

from collections.abc import Iterator
from typing import Any

from solarscale.analysis.aggregation.options import AggregationOptions
from solarscale.analysis.capacity.raster_indexing import list_raster_files
from solarscale.analysis.cost.prices import Prices
from solarscale.analysis.sql.writers import prepare_output
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import Location, redact_url
from solarscale.core.version import __version__
from solarscale.geo.regions import read_regions
from solarscale.imagery.discovery.files import FileVersion, normalize_location, read_file_version
from solarscale.pipeline.config import RunConfig, config_error_context

_LOCATION_KEYS = {"regions", "buildings", "dsm", "file"}
"""Their files are hashed instead, so that a URL with a new signature causes no work."""


def compute_config_fingerprint(config_path: Location, config: RunConfig, prices: Prices) -> str:
    """Hash the settings and files that the products depend on.

    This opens or lists those files, so that an invalid one is rejected before any scan starts.

    Args:
        config_path: The config file, which errors name.
        config: The job's config.
        prices: The prices that the report uses.

    Returns:
        A digest that also depends on the version of solarscale.

    Raises:
        InputError: A region file cannot be read, or another input file does not exist.
    """
    regions_digest = None
    if config.regions:
        with config_error_context(config_path, "regions"):
            regions_digest = read_regions(
                config.regions, config.region_name, id_column=config.region_id, crs=config.stats.crs
            ).digest
    with config_error_context(config_path, "stats.buildings"):
        building_versions = [_read_layer_version(location) for location in config.stats.buildings]
    return compute_fingerprint(
        __version__,
        regions_digest,
        building_versions,
        prices,
        config.change,
        config.stats,
        config.report,
        config.prune,
        config.cost,
        *_iter_optional_inputs(config_path, config),
    )


def validate_reconcile_outputs(config_path: Location, config: RunConfig, atlas: Atlas) -> None:
    """Raise InputError if a file of `reconcile` has an unknown format, or cannot be written."""
    for key, location in config.reconcile_outputs.items():
        with config_error_context(config_path, f"reconcile.{key}"):
            atlas.validate_output_location(location, key)
            # A file that was edited fails only its own step, so that it never blocks a scan.
            prepare_output(location, overwrite=True, command="reconcile", keyword=key)


def _iter_optional_inputs(config_path: Location, config: RunConfig) -> Iterator[Any]:
    """An omitted section yields nothing, and so leaves the fingerprint unchanged."""
    for name, source in sorted(config.region_sets.items()):
        with config_error_context(config_path, f"region_sets.{name}"):
            AggregationOptions(region_set=name, **dict(source)).collect_new_sources()
        yield name, source.model_dump(exclude=_LOCATION_KEYS)
        if source.regions:
            with config_error_context(config_path, f"region_sets.{name}"):
                yield read_regions(
                    source.regions, source.region_name, id_column=source.region_id, crs=source.crs
                ).digest

    register = config.register_options
    if values := register.model_dump(exclude=_LOCATION_KEYS, exclude_defaults=True):
        yield values
    with config_error_context(config_path, "register.buildings"):
        yield from map(_read_layer_version, register.buildings)
    for key in ("dsm", "specific_yield"):
        if isinstance(location := getattr(register, key), str):
            with config_error_context(config_path, f"register.{key}"):
                files = list_raster_files(normalize_location(location), key)
            yield [(redact_url(file.path), file.version) for file in files]

    if config.reconcile:
        yield config.reconcile.model_dump(exclude=_LOCATION_KEYS)
        with config_error_context(config_path, "reconcile.file"):
            yield _read_layer_version(config.reconcile.file)
    if config.release:
        yield config.release


def _read_layer_version(location: str) -> FileVersion:
    """`location` may end in `::LAYER`."""
    version = read_file_version(location.partition("::")[0])
    if version is None:
        raise InputError(f"{redact_url(location)}: no such file. Check the path.")
    return version
