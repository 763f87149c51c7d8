"""The totals of each year that a job reports."""

import pyarrow as pa
import pyarrow.compute as pc

from solarscale.atlas.derived import get_derived_table
from solarscale.atlas.store import Atlas
from solarscale.core.errors import MissingDataError

_COLUMNS = ["region_set", "year", "systems", "kwp"]


def read_year_totals(atlas: Atlas) -> dict[int, tuple[int | None, float | None]]:
    """Return the systems and kWp of each year, or nothing if `stats` must be recomputed."""
    table = get_derived_table(atlas, "stats", "stats")
    try:
        if table is None or not set(_COLUMNS) <= set(table.read_schema().names):
            return {}
        row_groups = list(table.iter_row_groups(columns=_COLUMNS))
    except MissingDataError:
        return {}
    if not any(row_groups):
        return {}
    rows = pa.concat_tables(row_groups)
    # Every region set sums to the total of the atlas.
    rows = rows.filter(pc.field("region_set") == rows["region_set"][0])
    sums = rows.group_by("year").aggregate([("systems", "sum"), ("kwp", "sum")])
    return {row["year"]: (row["systems_sum"], row["kwp_sum"]) for row in sums.to_pylist()}
