"""Merging capacity options into an atlas's settings, and opening the model that they define."""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from solarscale.analysis.capacity.footprints import FootprintIndex, sort_footprints
from solarscale.analysis.capacity.model import CapacityModel
from solarscale.analysis.capacity.options import CapacityOptions
from solarscale.analysis.capacity.rasters import RasterSet, build_raster_tree, get_index_key
from solarscale.analysis.capacity.stored_settings import (
    get_stats_record_settings,
    get_stored_settings,
    replace_settings,
)
from solarscale.atlas.capacity_settings import (
    INPUTS_RUN_KIND,
    BuildingsRecord,
    CapacitySettings,
    RastersRecord,
)
from solarscale.atlas.derived import DerivedRun
from solarscale.atlas.parquet import TableFile, serialize_table
from solarscale.atlas.schemas import get_row_bounds
from solarscale.atlas.store import Atlas
from solarscale.core.config import drop_none, validate_keywords
from solarscale.core.errors import InputError, Parameter, ReadError
from solarscale.core.locations import Location, format_recorded_location, make_absolute, redact_url
from solarscale.geo.boxes import intersects_box
from solarscale.geo.crs_definitions import parse_crs


def open_capacity(atlas: Atlas) -> CapacityModel:
    """Return the model of the atlas's stored settings, without reading any file."""
    return _build_model(atlas, get_stored_settings(atlas.manifest), {})


def plan_capacity(atlas: Atlas, options: CapacityOptions) -> CapacityModel:
    """Apply `options` to the atlas's settings, without changing its manifest.

    New footprints and raster indexes are staged under `runs/`, where `prune` deletes them unless
    `store_capacity` follows.

    Args:
        atlas: The atlas. Its manifest need not be committed.
        options: The changes.

    Returns:
        The model of the resulting settings.

    Raises:
        InputError: An option is invalid, or a file is unreadable or lies outside the observed area.
    """
    options.validate_combination()
    stored = CapacitySettings() if options.reset else get_stored_settings(atlas.manifest)
    numbers = drop_none(
        tilt_degrees=options.tilt_degrees,
        module_m2_per_kwp=options.module_m2_per_kwp,
        ground_m2_per_kwp=options.ground_m2_per_kwp,
        specific_yield=options.yield_value,
    )
    validated = validate_keywords(CapacitySettings, numbers, "capacity settings")
    changes: dict[str, Any] = {name: getattr(validated, name) for name in numbers}
    signed_urls: dict[str, str] = {}

    if options.buildings:
        changes["buildings"] = _stage_buildings(atlas, options)
    elif not options.reset:
        changes["buildings"] = _restore_buildings(atlas, stored.buildings)
    if options.dsm:
        changes["dsm"], signed_urls = _stage_rasters(atlas, options.dsm, "dsm", options)
    if options.yield_value is not None:
        changes["yield_raster"] = None
    elif isinstance(options.specific_yield, str | Path):
        record, urls = _stage_rasters(atlas, options.specific_yield, "specific_yield", options)
        changes |= {"yield_raster": record, "specific_yield": None}
        signed_urls |= urls

    settings = stored.model_copy(update=changes)
    if settings.ground_m2_per_kwp and not settings.buildings:
        raise InputError(
            Parameter("ground_m2_per_kwp"),
            " applies to the panels that are on no building. Set ",
            Parameter("buildings"),
            " too.",
        )
    return _build_model(atlas, settings, signed_urls)


def store_capacity(atlas: Atlas, model: CapacityModel) -> None:
    """Commit the model's settings. Derived results with other settings become outdated."""
    if replace_settings(atlas.manifest, model.settings) != atlas.manifest:
        atlas.update_manifest(lambda manifest: replace_settings(manifest, model.settings))


def _build_model(
    atlas: Atlas, settings: CapacitySettings, signed_urls: Mapping[str, str]
) -> CapacityModel:
    years = atlas.manifest.years
    model = CapacityModel(settings, {year: years[year].settings.capacity for year in years})
    if record := settings.buildings:
        table = _get_buildings_table(atlas, record.run)
        model = replace(model, footprints=FootprintIndex(table, np.array(record.extents)))
    if settings.dsm:
        model = replace(model, dsm=RasterSet(atlas.root, settings.dsm.run, "dsm", signed_urls))
    if settings.yield_raster:
        rasters = RasterSet(atlas.root, settings.yield_raster.run, "specific_yield", signed_urls)
        model = replace(model, yield_rasters=rasters)
    return model


def _get_buildings_table(atlas: Atlas, run_name: str) -> TableFile:
    return atlas.get_staged_table(run_name, "buildings")


def _restore_buildings(atlas: Atlas, record: BuildingsRecord | None) -> BuildingsRecord | None:
    """Return the stored footprints, read again from their files if the atlas has no copy."""
    if record and _get_buildings_table(atlas, record.run).is_intact():
        return record
    if record:
        options = CapacityOptions(record.locations, record.id_column, crs=record.crs)
    else:
        values = get_stats_record_settings(atlas.manifest)
        options = CapacityOptions(
            values.get("buildings"), values.get("building_id"), crs=values.get("crs")
        )
    if not options.buildings:
        return None
    try:
        return _stage_buildings(atlas, options)
    except (InputError, ReadError) as error:
        raise InputError(
            error.message,
            " The atlas's settings name it for ",
            Parameter("buildings"),
            ". Set that option again, or set ",
            Parameter("reset", True),
            " to discard the stored options.",
        ) from error


def _stage_buildings(atlas: Atlas, options: CapacityOptions) -> BuildingsRecord:
    locations = options.building_locations
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "buildings")
        footprints = sort_footprints(locations, options.building_id, options.crs, path)
        coverage_boxes = read_coverage_boxes(atlas)
        if not any(intersects_box(coverage_boxes, extent).any() for extent in footprints.extents):
            raise InputError(
                Parameter("buildings", redact_url(locations[0])),
                " has no footprints near the observed area. Check the file and its CRS.",
            )
        extents = footprints.extents.tolist()
        run = DerivedRun.from_inputs(atlas, INPUTS_RUN_KIND, footprints.digest, extents)
        table = _get_buildings_table(atlas, run.name)
        if not table.is_intact():
            atlas.root.write(table.key, path)
    return BuildingsRecord(
        locations=[format_recorded_location(make_absolute(location)) for location in locations],
        id_column=options.building_id,
        crs=options.crs,
        run=run.name,
        extents=extents,
    )


def _stage_rasters(
    atlas: Atlas, location: Location, parameter: str, options: CapacityOptions
) -> tuple[RastersRecord, dict[str, str]]:
    """Return the record of the rasters' index, and the signed URLs that the index omits."""
    from solarscale.analysis.capacity.raster_indexing import index_rasters
    from solarscale.imagery.discovery.files import normalize_location

    location = normalize_location(location)
    crs = parse_crs(options.crs, Parameter("crs", options.crs))
    unit = options.dsm_unit if parameter == "dsm" else None
    rasters, signed_urls = index_rasters(location, parameter, crs, unit)
    if not build_raster_tree(rasters).query(shapely.box(*read_coverage_boxes(atlas).T)).size:
        raise InputError(
            Parameter(parameter, redact_url(location)),
            " does not overlap the observed area. Check the source and its CRS.",
        )
    rows = [raster._asdict() for raster in rasters]
    run = DerivedRun.from_inputs(atlas, INPUTS_RUN_KIND, rows)
    atlas.root.write(get_index_key(run.name), serialize_table(pa.Table.from_pylist(rows)))
    record = RastersRecord(
        location=format_recorded_location(location), crs=crs, unit=unit, run=run.name
    )
    return record, signed_urls


def read_coverage_boxes(atlas: Atlas) -> np.ndarray:
    """Return the (n, 4) CRS84 boxes of all years' coverage. Raises InputError if there is none."""
    years = atlas.get_published_years()
    tables = (atlas.get_scan_table("coverage", year).read(None, ["bbox"]) for year in years)
    boxes = np.vstack([get_row_bounds(table) for table in tables])
    if not len(boxes):
        raise InputError(f"{atlas.root} has no observed area. Scan imagery that has valid pixels.")
    return boxes
