"""The named region sets of an atlas. Their polygons are stored in the `latest` table."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solarscale.atlas.schemas import decode_geometries
from solarscale.atlas.store import Atlas
from solarscale.core.config import Settings
from solarscale.core.errors import InputError, Parameter
from solarscale.geo.regions import ALL_REGIONS, OUTSIDE_REGION, Regions

DEFAULT_REGION_SET = "default"
"""The name of the set that was given no name. It replaces the row of the whole atlas."""


class RegionSource(Settings):
    """The origin of a region set: a file or a grid. The fields are keywords of `stats`."""

    regions: str | None = None
    region_id: str | None = None
    region_name: str | None = None
    crs: str | None = None
    grid_km: float | None = None
    grid_crs: str | None = None


def get_region_sources(atlas: Atlas) -> dict[str, RegionSource]:
    """Return the origin of each stored set by name, with redacted locations."""
    record = atlas.manifest.derived.get("stats")
    settings = record.settings if record else {}
    if "region_sets" in settings:
        return {name: RegionSource(**values) for name, values in settings["region_sets"].items()}
    if "regions" not in settings and "grid_km" not in settings:
        return {}
    # A record without `region_sets` has the options of its only set at the top level.
    values = {name: settings[name] for name in RegionSource.model_fields if name in settings}
    return {DEFAULT_REGION_SET: RegionSource(**values)}


def read_region_sets(atlas: Atlas) -> dict[str, Regions]:
    """Return the regions of each stored set by name, even if the totals are outdated.

    Raises:
        MissingDataError: The `latest` table of the last `stats` is missing or corrupt.
    """
    set_names = list(get_region_sources(atlas))
    if not set_names:
        return {}
    rows = atlas.get_staged_table(atlas.manifest.derived["stats"].run, "latest").read()
    rows = rows.filter(pc.field("region") != OUTSIDE_REGION)
    if "region_set" not in rows.column_names:
        return {DEFAULT_REGION_SET: _convert_to_regions(rows, "region")}
    return {
        name: _convert_to_regions(rows.filter(pc.field("region_set") == name), "region_id")
        for name in set_names
    }


def read_region_set(atlas: Atlas, name: str | None = None) -> tuple[str, Regions]:
    """Return the name and the regions of one stored set.

    Args:
        atlas: The atlas.
        name: The set. The default is the only one, or else `DEFAULT_REGION_SET`.

    Raises:
        InputError: The atlas has no such set, or `name` is None and there is no default.
    """
    set_names = list(get_region_sources(atlas))
    if not set_names:
        raise InputError(f"{atlas.root} has no region set. Run stats with a regions file first.")
    selected_name = name or (set_names[0] if len(set_names) == 1 else DEFAULT_REGION_SET)
    if selected_name not in set_names:
        raise InputError(
            Parameter("region_set", name) if name else Parameter("region_set"),
            f" must name a region set of the atlas: {', '.join(set_names)}.",
        )
    return selected_name, read_region_sets(atlas)[selected_name]


def get_set_name(row: dict[str, object]) -> str:
    """Return the set of a row of `stats` or `latest`, also if its table has no `region_set`."""
    default_name = ALL_REGIONS if row["region"] == ALL_REGIONS else DEFAULT_REGION_SET
    return str(row.get("region_set", default_name))


def _convert_to_regions(rows: pa.Table, id_column: str) -> Regions:
    polygons = decode_geometries(rows) if len(rows) else np.empty(0, object)
    return Regions(rows["region"].to_pylist(), polygons, rows[id_column].to_pylist())
