"""The atlas's static STAC 1.1 catalog, which has an item for each year and each model.

The manifest determines it, and its links are relative, so the atlas can be moved.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
import shapely
from pystac import Asset, Catalog, Item, Link, MediaType, RelType

from solarscale.atlas.layout import (
    RUNS_DIRECTORY,
    STAC_CATALOG_KEY,
    STAC_DIRECTORY,
    get_model_key,
    get_partition_name,
    get_public_key,
)
from solarscale.atlas.locks import acquire_lock
from solarscale.atlas.schemas import SCAN_TABLES, get_row_bounds
from solarscale.atlas.store import Atlas
from solarscale.geo.boxes import get_box_corners
from solarscale.models.artifact import SPEC_FILE, WEIGHTS_FILE

type _JsonObject = dict[str, Any]

_ITEMS_DIRECTORY = f"{STAC_DIRECTORY}/items"
_TEMPORARY_KEY = f"{RUNS_DIRECTORY}/stac.next"
_MLM_EXTENSION = "https://stac-extensions.github.io/mlm/v1.5.1/schema.json"
_PROJECTION_EXTENSION = "https://stac-extensions.github.io/projection/v2.0.0/schema.json"
_PARQUET_MEDIA_TYPE = "application/vnd.apache.parquet"
_ZARR_MEDIA_TYPE = "application/vnd.zarr; version=3"
_MLM_TASKS = ["semantic-segmentation"]


class _Extent(NamedTuple):
    footprint: shapely.Geometry
    first_date: date
    last_date: date


def write_stac_catalog(atlas: Atlas) -> None:
    """Update the catalog to match the stored manifest, writing only the files that differ."""
    root = atlas.root
    with acquire_lock(root, "stac", wait=True):
        items = list(_build_items(Atlas.open(root.location)))
        documents: dict[str, Item | Catalog] = {
            f"{_ITEMS_DIRECTORY}/{item.id}.json": item for item in items
        }
        documents[STAC_CATALOG_KEY] = _build_root_catalog(items)
        stored_keys = root.list_keys(STAC_DIRECTORY)
        for key, document in documents.items():
            values = document.to_dict(include_self_link=False, transform_hrefs=False)
            data = json.dumps(values, indent=2).encode() + b"\n"
            if key not in stored_keys or root.read(key) != data:
                root.write(_TEMPORARY_KEY, data)
                root.move(_TEMPORARY_KEY, key)
        item_keys = (key for key in stored_keys if key.startswith(f"{_ITEMS_DIRECTORY}/"))
        root.delete([key for key in item_keys if key not in documents])


def _build_root_catalog(items: Sequence[Item]) -> Catalog:
    catalog = Catalog("solarscale-atlas", "Solar panels mapped from imagery, year by year.")
    catalog.clear_links()  # The default root link has no href, since the catalog has no location.
    catalog.add_link(Link(RelType.ROOT, "./catalog.json", MediaType.JSON))
    for item in items:
        catalog.add_link(Link(RelType.ITEM, f"./items/{item.id}.json", MediaType.GEOJSON))
    return catalog


def _build_items(atlas: Atlas) -> Iterator[Item]:
    records = atlas.manifest.years
    footprints = {year: _compute_footprint(atlas, year) for year in sorted(records)}
    specs = _read_model_specs(atlas)
    for year, footprint in footprints.items():
        item = _build_year_item(atlas, year, footprint)
        model_id = records[year].model
        if model_id in specs:
            item.add_link(Link(RelType.DERIVED_FROM, f"./model-{model_id}.json", MediaType.GEOJSON))
        yield item
    for model_id, spec in specs.items():
        years = [year for year, record in records.items() if record.model == model_id]
        yield _build_model_item(model_id, spec, _compute_extent(footprints, years))
    if tables := [table for table in _list_derived_tables(atlas) if "/" not in table]:
        assets = {table: _build_table_asset(table) for table in tables}
        yield _build_item("all-years", _compute_extent(footprints, list(records)), {}, assets)


def _build_item(
    item_id: str,
    extent: _Extent,
    properties: _JsonObject,
    assets: dict[str, Asset],
    extensions: Sequence[str] = (),
) -> Item:
    geometry = None
    bbox = None
    if not extent.footprint.is_empty:
        geometry = shapely.geometry.mapping(shapely.orient_polygons(extent.footprint))
        bbox = list(extent.footprint.bounds)
    item = Item(
        id=item_id,
        geometry=geometry,
        bbox=bbox,
        datetime=None,
        properties=properties,
        start_datetime=datetime.combine(extent.first_date, time.min, UTC),
        end_datetime=datetime.combine(extent.last_date, time(23, 59, 59), UTC),
        stac_extensions=list(extensions),
        assets=assets,
    )
    for relation in (RelType.ROOT, RelType.PARENT):
        item.add_link(Link(relation, "../catalog.json", MediaType.JSON))
    return item


def _build_asset(
    key: str,
    media_type: str,
    title: str,
    role: str = "data",
    extra_fields: _JsonObject | None = None,
) -> Asset:
    return Asset(
        f"../../{key}", title, media_type=media_type, roles=[role], extra_fields=extra_fields
    )


def _build_table_asset(table: str) -> Asset:
    return _build_asset(get_public_key(table), _PARQUET_MEDIA_TYPE, table)


def _compute_footprint(atlas: Atlas, year: int) -> shapely.Geometry:
    """Return the convex hull of the boxes of a year's coverage."""
    coverage_bounds = get_row_bounds(atlas.get_scan_table("coverage", year).read(None, ["bbox"]))
    return shapely.linestrings(np.reshape(get_box_corners(coverage_bounds), (-1, 2))).convex_hull


def _compute_extent(footprints: Mapping[int, shapely.Geometry], years: Sequence[int]) -> _Extent:
    footprint = shapely.GeometryCollection([footprints[year] for year in years]).convex_hull
    return _Extent(footprint, date(min(years), 1, 1), date(max(years), 12, 31))


def _read_date_range(atlas: Atlas, year: int) -> tuple[date, date]:
    """Return the range of the installations' acquisition dates, or the year if any is unknown."""
    dates = atlas.get_scan_table("installations", year).read(None, ["acquired"])["acquired"]
    if dates.null_count or not len(dates):
        return date(year, 1, 1), date(year, 12, 31)
    return pc.min(dates).as_py(), pc.max(dates).as_py()


def _read_model_specs(atlas: Atlas) -> dict[str, _JsonObject]:
    specs = {}
    for model_id in sorted({record.model for record in atlas.manifest.years.values()}):
        # A missing or corrupt model must not prevent publishing.
        with suppress(FileNotFoundError, ValueError):
            specs[model_id] = json.loads(atlas.root.read(f"{get_model_key(model_id)}/{SPEC_FILE}"))
    return specs


def _list_derived_tables(atlas: Atlas) -> list[str]:
    records = map(atlas.manifest.get_valid_derived, sorted(atlas.manifest.derived))
    verdicts = atlas.manifest.verdicts
    current_records = (record for record in records if record and record.verdicts == verdicts)
    return [table for record in current_records for table in record.tables]


def _build_year_item(atlas: Atlas, year: int, footprint: shapely.Geometry) -> Item:
    record = atlas.get_year(year)
    tables = [get_partition_name(table, year) for table in SCAN_TABLES]
    tables += [table for table in _list_derived_tables(atlas) if table.endswith(f"={year}")]
    assets = {table.partition("/")[0]: _build_table_asset(table) for table in tables}
    assets |= _build_raster_assets(atlas, "rasters", "probability and mask", record.rasters)
    if change_record := atlas.manifest.get_valid_derived("change"):
        store_keys = change_record.rasters.get(year, {})
        assets |= _build_raster_assets(atlas, "change", "change", store_keys)

    totals = record.totals.model_dump()
    properties = {
        f"solarscale:{name}": totals.get(name)
        for name in ("installations", "area_m2", "observed_m2")
    }
    properties |= {"gsd": record.settings.gsd, "solarscale:run": record.run}
    extent = _Extent(footprint, *_read_date_range(atlas, year))
    return _build_item(str(year), extent, properties, assets, [_PROJECTION_EXTENSION])


def _build_raster_assets(
    atlas: Atlas, name: str, title: str, store_keys: Mapping[str, str]
) -> dict[str, Asset]:
    assets = {}
    for zone, key in sorted(store_keys.items()):
        crs = atlas.manifest.zones[zone].crs
        crs_field = "proj:code" if crs.startswith("EPSG:") else "proj:wkt2"
        assets[f"{name}-{zone}"] = _build_asset(
            key, _ZARR_MEDIA_TYPE, f"{title}, {zone}", extra_fields={crs_field: crs}
        )
    return assets


def _build_model_item(model_id: str, spec: _JsonObject, extent: _Extent) -> Item:
    bands = [{"name": band} for band in spec["bands"]]
    members = spec["ensemble"]["members"].values()
    properties = {
        "gsd": spec["gsd"],
        "bands": bands,
        "mlm:name": f"solarscale-{model_id}",
        "mlm:architecture": " + ".join(map(_describe_architecture, members)),
        "mlm:tasks": _MLM_TASKS,
        "mlm:framework": "PyTorch",
        "mlm:input": [_describe_model_input(spec["bands"])],
        "mlm:output": [_describe_model_output(spec["classes"])],
        "mlm:hyperparameters": {
            "screen_threshold": spec["screen_threshold"],
            **spec["postprocess"],
        },
    }
    model_key = get_model_key(model_id)
    assets = {
        "weights": _build_asset(
            f"{model_key}/{WEIGHTS_FILE}",
            "application/octet-stream",
            "weights",
            role="mlm:model",
            extra_fields={"mlm:artifact_type": "safetensors.torch.save_file", "bands": bands},
        ),
        "spec": _build_asset(
            f"{model_key}/{SPEC_FILE}", MediaType.JSON, "settings and scores", role="metadata"
        ),
    }
    return _build_item(f"model-{model_id}", extent, properties, assets, [_MLM_EXTENSION])


def _describe_architecture(member: _JsonObject) -> str:
    if member["kind"] == "smp":
        return f"{member['architecture']} ({member['encoder']})"
    return member["kind"]


def _describe_model_input(bands: list[str]) -> _JsonObject:
    return {
        "name": "imagery",
        "description": "8-bit values. The networks standardise them themselves.",
        "bands": bands,
        "input": _describe_tensor("bands", len(bands), "uint8"),
    }


def _describe_model_output(classes: list[str]) -> _JsonObject:
    return {
        "name": "classes",
        "tasks": _MLM_TASKS,
        "result": _describe_tensor("class", len(classes), "float32"),
        "classification:classes": [
            {"value": value, "name": name, "description": name}
            for value, name in enumerate(classes)
        ],
    }


def _describe_tensor(channel_axis: str, channel_count: int, data_type: str) -> _JsonObject:
    return {
        "shape": [-1, channel_count, -1, -1],
        "dim_order": ["batch", channel_axis, "height", "width"],
        "data_type": data_type,
    }
