"""The Arrow schemas of the `stats` and `latest` tables."""

import pyarrow as pa

from solarscale.analysis.review.region_bounds import BOUND_COLUMNS
from solarscale.atlas.schemas import build_geo_schema

TOTALS_TABLE = "totals"
"""The internal table with the `stats` rows of the whole atlas, which `stats` itself may lack."""
LATEST_TOTALS_TABLE = "latest_totals"
"""The same for `latest`."""

SIZE_CLASSES = {
    "systems_under_10_kwp": 0,
    "systems_10_to_30_kwp": 10,
    "systems_30_to_100_kwp": 30,
    "systems_100_to_1000_kwp": 100,
    "systems_from_1000_kwp": 1000,
}
"""The column of each size class, with its inclusive lower limit in kWp."""
SYSTEM_COLUMNS = ["systems", "provisional_systems", *SIZE_CLASSES]
MOUNTING_COLUMNS = ["rooftop_m2", "ground_m2", "rooftop_kwp", "ground_kwp"]
BUILDING_COLUMNS = ["buildings", "buildings_with_pv"]
CHANGE_COUNT_COLUMNS = ["added_count", "removed_count"]
CHANGE_KWP_COLUMNS = [
    "added_kwp",
    "removed_kwp",
    "net_kwp",
    "provisional_added_kwp",
    "provisional_removed_kwp",
    "unconfirmed_added_kwp",
    "unconfirmed_removed_kwp",
]


def _list_fields(data_type: pa.DataType, *names: str) -> list[tuple[str, pa.DataType]]:
    return [(name, data_type) for name in names]


_KEY_FIELDS = _list_fields(pa.string(), "region_set", "region_id")
_TOTAL_FIELDS = [
    ("area_m2", pa.float64()),
    ("installations", pa.int64()),
    *_list_fields(pa.float64(), "kwp", "rooftop_m2", "ground_m2"),
]
_REGISTER_FIELDS = [
    *_list_fields(pa.float64(), "rooftop_kwp", "ground_kwp"),
    *_list_fields(pa.int64(), *SYSTEM_COLUMNS, *BUILDING_COLUMNS),
    ("pv_building_share", pa.float64()),
]
STATS_SCHEMA = build_geo_schema(
    ("region", pa.string()),
    ("year", pa.int32()),
    ("observed_km2", pa.float64()),
    ("panel_pixels", pa.int64()),
    *_TOTAL_FIELDS,
    *_list_fields(pa.float64(), "growth", "common_km2", "common_area_before_m2", "common_area_m2"),
    *_list_fields(pa.int64(), "common_installations_before", "common_installations"),
    ("common_growth", pa.float64()),
    *_KEY_FIELDS,
    *_list_fields(pa.int32(), "first_compared_year", "last_compared_year"),
    *_list_fields(pa.float64(), *CHANGE_KWP_COLUMNS),
    *_list_fields(pa.int64(), *CHANGE_COUNT_COLUMNS),
    *_REGISTER_FIELDS,
    *_list_fields(pa.float64(), *BOUND_COLUMNS),
)
LATEST_SCHEMA = build_geo_schema(
    ("region", pa.string()),
    *_list_fields(pa.int32(), "first_year", "last_year"),
    ("observed_km2", pa.float64()),
    *_TOTAL_FIELDS,
    *_KEY_FIELDS,
    *_REGISTER_FIELDS,
)
