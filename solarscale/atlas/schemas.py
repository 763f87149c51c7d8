"""The Arrow schemas of an atlas's tables, and conversions of their geometry columns."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS

from solarscale.geo.crs import LONLAT

BBOX_FIELDS = ("xmin", "ymin", "xmax", "ymax")
BBOX_TYPE = pa.struct([(name, pa.float64()) for name in BBOX_FIELDS])
_GEOPARQUET_METADATA = {
    "version": "1.1.0",
    "primary_column": "geometry",
    "columns": {
        "geometry": {
            "encoding": "WKB",
            "geometry_types": ["Polygon", "MultiPolygon"],
            "crs": CRS(LONLAT).to_json_dict(),
            "orientation": "counterclockwise",
            "covering": {"bbox": {name: ["bbox", name] for name in BBOX_FIELDS}},
        }
    },
}


def build_geo_schema(*fields: tuple[str, pa.DataType]) -> pa.Schema:
    """Return a GeoParquet schema of `fields`, followed by `geometry` and `bbox` in CRS84."""
    columns = [*fields, ("geometry", pa.binary()), ("bbox", BBOX_TYPE)]
    return pa.schema(columns, metadata={"geo": json.dumps(_GEOPARQUET_METADATA)})


def build_geo_table(
    schema: pa.Schema, geometry: np.ndarray, columns: Mapping[str, Any]
) -> pa.Table:
    """Build a table with polygons.

    Args:
        schema: A schema from `build_geo_schema`.
        geometry: One polygon or multipolygon in CRS84 per row.
        columns: The values of all columns other than `geometry` and `bbox`.

    Returns:
        The table, with counterclockwise shells.
    """
    geometry_columns = {
        "geometry": shapely.to_wkb(shapely.orient_polygons(geometry)),
        "bbox": build_bbox_column(shapely.bounds(geometry)),
    }
    return pa.table({**columns, **geometry_columns}, schema=schema)


def build_bbox_column(bounds: np.ndarray) -> pa.Array:
    """Convert (n, 4) boxes to a column of BBOX_TYPE."""
    return pa.StructArray.from_arrays(list(bounds.reshape(-1, 4).T.copy()), fields=list(BBOX_TYPE))


def get_row_bounds(table: pa.Table, column: str = "bbox") -> np.ndarray:
    """Return a BBOX_TYPE column as (n, 4) west, south, east and north."""
    return np.column_stack([field.to_numpy() for field in table[column].flatten()])


def decode_geometries(table: pa.Table) -> np.ndarray:
    """Return the `geometry` column as an array of shapely geometries."""
    return shapely.from_wkb(table["geometry"].to_numpy())


_INSTALLATION_FIELDS = (
    ("id", pa.string()),
    ("class", pa.string()),
    ("area_m2", pa.float64()),
    ("pixels", pa.int64()),
    ("confidence", pa.float64()),
    ("kwp", pa.float64()),
    ("acquired", pa.date32()),
    ("truncated", pa.bool_()),
)
INSTALLATIONS_SCHEMA = build_geo_schema(*_INSTALLATION_FIELDS)
DETECTIONS_SCHEMA = build_geo_schema(
    *_INSTALLATION_FIELDS, ("review_state", pa.string()), ("may_predate", pa.bool_())
)
"""Installations with verdicts applied.

`may_predate` marks a drawn outline that the model missed, and may have missed in earlier years.
"""
CORRECTIONS_SCHEMA = DETECTIONS_SCHEMA
"""The rows that verdicts affect. `review_state` may also be `rejected` or `replaced`."""
PUBLIC_DETECTIONS_SCHEMA = build_geo_schema(
    *_INSTALLATION_FIELDS,
    ("review_state", pa.string()),
    ("site_id", pa.int64()),
    ("mounting", pa.string()),
    ("building_id", pa.string()),
    ("kwp_error", pa.float64()),
    ("specific_yield", pa.float64()),
)
COVERAGE_SCHEMA = build_geo_schema(("area_m2", pa.float64()))
SCAN_TABLES = {"installations": INSTALLATIONS_SCHEMA, "coverage": COVERAGE_SCHEMA}

CHANGE_STATUSES = ("unchanged", "added", "removed", "expanded", "reduced", "unobserved")
CHANGES_SCHEMA = build_geo_schema(
    ("site_id", pa.int64()),
    ("previous_year", pa.int32()),
    ("status", pa.string()),
    ("inferred", pa.bool_()),
    ("confirmed", pa.bool_()),
    ("truncated", pa.bool_()),
    ("area_before_m2", pa.float64()),
    ("area_after_m2", pa.float64()),
    ("confidence", pa.float64()),
    ("shift_east_m", pa.float64()),
    ("shift_north_m", pa.float64()),
    ("kwp_before", pa.float64()),
    ("kwp_after", pa.float64()),
    ("provisional", pa.bool_()),
)
SITES_SCHEMA = build_geo_schema(
    ("site_id", pa.int64()),
    ("state", pa.string()),
    ("merged_into", pa.int64()),
    ("first_seen", pa.date32()),
    ("last_seen", pa.date32()),
    ("dated", pa.bool_()),
    ("first_year", pa.int32()),
    ("last_year", pa.int32()),
    ("area_m2", pa.float64()),
)
SITE_LINKS_SCHEMA = pa.schema([("year", pa.int32()), ("id", pa.string()), ("site_id", pa.int64())])
SITE_OBSERVATIONS_TABLE = "sightings"
SITE_OBSERVATIONS_SCHEMA = pa.schema(
    [("site_id", pa.int64()), ("year", pa.int32()), ("box", BBOX_TYPE), ("bbox", BBOX_TYPE)]
)
"""The internal `sightings` table: each identified installation's `box`, and its site's `bbox`."""
REGISTER_SCHEMA = build_geo_schema(
    ("system_id", pa.int64()),
    ("state", pa.string()),
    ("provisional_reason", pa.string()),
    ("review_state", pa.string()),
    ("area_m2", pa.float64()),
    ("kwp", pa.float64()),
    ("kwp_error", pa.float64()),
    ("yield_kwh", pa.float64()),
    ("mounting", pa.string()),
    ("building_id", pa.string()),
    ("tilt_degrees", pa.float64()),
    ("azimuth_degrees", pa.float64()),
    ("orientation_source", pa.string()),
    ("commissioned_after", pa.date32()),
    ("commissioned_by", pa.date32()),
    ("observed_by", pa.date32()),
    ("previous_year", pa.int32()),
    ("first_year", pa.int32()),
    ("last_year", pa.int32()),
    ("confidence", pa.float64()),
    ("site_count", pa.int32()),
)
SYSTEM_LINKS_SCHEMA = pa.schema(
    [
        ("site_id", pa.int64()),
        ("system_id", pa.int64()),
        ("former_system_id", pa.int64()),
        ("state", pa.string()),
        ("bbox", BBOX_TYPE),
    ]
)
"""Each site's system. `state` is the system's, and `bbox` contains all its sites in all years."""
REINFERENCE_SCHEMA = pa.schema(
    [("key", pa.string()), ("probability", pa.float64()), ("bbox", BBOX_TYPE)]
)
"""The internal `second_looks` table: the ensemble's probability where the screen skipped a site.

It is stored because the imagery may become unavailable.
"""

MOUNTING_SCHEMA = build_geo_schema(
    ("id", pa.string()),
    ("mounting", pa.string()),
    ("building_id", pa.string()),
    ("area_m2", pa.float64()),
    ("kwp", pa.float64()),
)
BUILDINGS_SCHEMA = build_geo_schema(("building_id", pa.string()))
