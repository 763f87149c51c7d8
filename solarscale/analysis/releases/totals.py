"""The totals that differ between the `stats` and `latest` tables of two releases."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from solarscale.analysis.releases.differences import (
    CAUSES,
    CauseMasks,
    InputDifferences,
    RowDifference,
    compare_values,
    format_flags,
    locate_causes,
)
from solarscale.atlas.releases import Release
from solarscale.atlas.schemas import decode_geometries
from solarscale.geo.regions import ALL_REGIONS, OUTSIDE_REGION

_LABEL_COLUMNS = ("region_set", "region_id", "region", "year")
REVISED_TOTALS_SCHEMA = pa.schema(
    [
        ("region_set", pa.string()),
        ("region_id", pa.string()),
        ("region", pa.string()),
        ("year", pa.int32()),
        ("column", pa.string()),
        ("before", pa.float64()),
        ("after", pa.float64()),
        ("cause", pa.string()),
    ]
)
"""`year` is null for the totals of `latest`."""

_LEADING_COLUMNS = ("kwp", "added_kwp", "removed_kwp", "net_kwp", "systems")
_SINGLE_YEAR_COLUMNS = {"observed_km2", "panel_pixels", "area_m2", "installations", "kwp"}
"""The columns that sum one year's detections. The others also depend on other years."""
_CAPACITY_TERMS = ("kwp", "kwh", "rooftop", "ground", "building", "systems")
"""The name of each column that depends on the capacity settings contains one of these."""
_KEY_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class _RowCauses:
    """The inputs that differ in the region of each of n aligned rows.

    Attributes:
        same_year: The differences in the outlines of the row's year.
        any_year: All differences.
        structural: The cause of each row whose year or region is not the same in both releases.
    """

    same_year: CauseMasks
    any_year: CauseMasks
    structural: CauseMasks


def iter_revised_totals(
    before: Release, after: Release, differences: InputDifferences
) -> Iterator[pa.Table]:
    """Yield tables of REVISED_TOTALS_SCHEMA: one for each column, starting with the capacities."""
    first, second = _align_rows(_read_totals(before), _read_totals(after))
    labels = pa.table({name: pc.coalesce(second[name], first[name]) for name in _LABEL_COLUMNS})
    row_causes = _locate_row_causes(before, after, first, second, labels, differences)
    names = [
        field.name
        for field in second.schema
        if field.name in first.column_names and field.name != "year"
        if pa.types.is_floating(field.type) or pa.types.is_integer(field.type)
    ]
    for name in sorted(names, key=lambda name: name not in _LEADING_COLUMNS):
        values = [rows[name].cast(pa.float64(), safe=False) for rows in (first, second)]
        is_revised = compare_values(*values)
        if is_revised.any():
            causes = format_flags(_attribute_column(name, row_causes, differences))
            columns = [*labels.columns, pa.repeat(name, len(labels)), *values, causes]
            yield pa.table(columns, schema=REVISED_TOTALS_SCHEMA).filter(is_revised)


def _read_totals(release: Release) -> pa.Table:
    parts = []
    for name in ("stats", "latest"):
        if table := release.find_table(name):
            names = table.read_schema().names
            parts.append(table.read(None, [n for n in names if n not in ("geometry", "bbox")]))
    return pa.concat_tables(parts, promote_options="permissive")


def _build_keys(rows: pa.Table, names: Iterable[str] = ("region_set", "region_id")) -> pa.Array:
    parts = [rows[name].cast(pa.string()).fill_null("") for name in names]
    return pc.binary_join_element_wise(*parts, _KEY_SEPARATOR).combine_chunks()


def _align_rows(first: pa.Table, second: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Return both tables with one row for each key of either. A missing row has only nulls."""
    names = ("region_set", "region_id", "year")
    first_keys = _build_keys(first, names)
    second_keys = _build_keys(second, names)
    keys = pa.concat_arrays([second_keys, first_keys]).unique()
    return first.take(pc.index_in(keys, first_keys)), second.take(pc.index_in(keys, second_keys))


def _read_region_polygons(release: Release, keys: pa.Array) -> np.ndarray:
    """Return the polygon of each region key, or None if the release has no such region."""
    table = release.find_table("latest")
    assert table is not None
    rows = table.read(None, ["region_set", "region_id", "geometry"])
    return decode_geometries(rows.take(pc.index_in(keys, _build_keys(rows))))


def _locate_row_causes(
    before: Release,
    after: Release,
    first: pa.Table,
    second: pa.Table,
    labels: pa.Table,
    differences: InputDifferences,
) -> _RowCauses:
    encoded_keys = _build_keys(labels).dictionary_encode()
    region_indices = encoded_keys.indices.to_numpy()
    earlier_polygons = _read_region_polygons(before, encoded_keys.dictionary)
    polygons = _read_region_polygons(after, encoded_keys.dictionary)
    is_redefined = ~shapely.equals_exact(earlier_polygons, polygons)
    # These rows have no fixed outline, and any difference may affect them.
    is_unbounded = np.isin(labels["region_id"].to_numpy(), (ALL_REGIONS, OUTSIDE_REGION))
    is_redefined[region_indices[is_unbounded]] = False
    polygons[region_indices[is_unbounded]] = shapely.box(-360, -90, 360, 90)
    shapely.prepare(polygons)
    targets = shapely.STRtree(polygons)

    def locate_in_rows(row_differences: Iterable[RowDifference]) -> CauseMasks:
        masks = locate_causes(row_differences, targets)
        return {cause: mask[region_indices] for cause, mask in masks.items()}

    years = labels["year"].to_numpy()
    same_year, any_year, structural = (
        {cause: np.zeros(len(labels), bool) for cause in CAUSES} for _ in range(3)
    )
    outline_differences = [item for item in differences.row_differences if item.changes_outlines]
    for year in {item.year for item in outline_differences}:
        masks = locate_in_rows(item for item in outline_differences if item.year == year)
        for cause, mask in masks.items():
            same_year[cause] |= mask & (years == year)
            any_year[cause] |= mask
    acceptances = locate_in_rows(
        item for item in differences.row_differences if not item.changes_outlines
    )
    any_year["verdict"] |= acceptances["verdict"]

    is_unmatched = pc.xor(first["region_id"].is_null(), second["region_id"].is_null()).to_numpy()
    unshared_years = list(before.record.years.keys() ^ after.record.years.keys())
    structural["imagery"] = np.isin(years, unshared_years)
    structural["settings"] = is_redefined[region_indices] | (is_unmatched & ~structural["imagery"])
    return _RowCauses(same_year, any_year, structural)


def _attribute_column(name: str, rows: _RowCauses, differences: InputDifferences) -> CauseMasks:
    is_single_year = name in _SINGLE_YEAR_COLUMNS
    located = rows.same_year if is_single_year else rows.any_year
    causes = {cause: mask.copy() for cause, mask in located.items()}
    if differences.has_other_capacity and any(term in name for term in _CAPACITY_TERMS):
        causes["settings"][:] = True
    if differences.has_other_comparison and not is_single_year:
        causes["settings"][:] = True
    if differences.has_other_verdicts and name.endswith(("_low", "_high")):
        causes["verdict"][:] = True  # A sample's verdicts affect the bounds of every region.

    is_unexplained = ~np.any(list(causes.values()), axis=0)
    is_structural = np.any(list(rows.structural.values()), axis=0)
    for cause, mask in causes.items():
        mask |= is_unexplained & rows.any_year[cause]
        mask[is_structural] = rows.structural[cause][is_structural]
    default_cause = differences.default_cause
    if is_single_year and differences.scan_causes:  # The coverage differs, but no detection does.
        default_cause = differences.scan_causes[max(differences.scan_causes)]
    causes[default_cause] |= ~np.any(list(causes.values()), axis=0)
    return causes
