"""The systems that differ between the registers of two releases."""

from collections.abc import Iterator
from itertools import batched

import numpy as np
import pyarrow as pa
import shapely

from solarscale.analysis.releases.differences import (
    CauseMasks,
    InputDifferences,
    compare_values,
    format_flags,
    locate_causes,
)
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import get_row_bounds

_LISTED_COLUMNS = ("state", "review_state", "area_m2", "kwp")
"""The columns whose values before and after are in the output."""
_HISTORY_COLUMNS = ("state", "area_m2", "commissioned_after", "commissioned_by")
_CONVERSION_COLUMNS = ("mounting", "building_id", "tilt_degrees", "azimuth_degrees")
_COMPARED_COLUMNS = tuple(
    dict.fromkeys((*_LISTED_COLUMNS, *_HISTORY_COLUMNS, *_CONVERSION_COLUMNS))
)
_GROUPS_PER_BATCH = 8


def build_revisions_schema(register: TableFile) -> pa.Schema:
    """Return the schema of the tables that `iter_revised_systems` yields."""
    schema = register.read_schema()
    return pa.schema(
        [
            schema.field("system_id"),
            *((name, pa.string()) for name in ("revision", "cause", "changed_columns")),
            *(
                (f"{name}_{suffix}", schema.field(name).type)
                for name in _LISTED_COLUMNS
                for suffix in ("before", "after")
            ),
            schema.field("geometry"),
        ]
    )


def iter_revised_systems(
    before: TableFile, after: TableFile, differences: InputDifferences
) -> Iterator[pa.Table]:
    """Yield the new and the revised systems in the order of `after`, and then the withdrawn ones.

    Only the attributes of `before` are held in memory.
    """
    schema = build_revisions_schema(after)
    earlier_columns = {
        name: before.read(None, [name])[name].combine_chunks()
        for name in ("system_id", *_COMPARED_COLUMNS, "bbox")
    }
    earlier = pa.table(earlier_columns)
    earlier_ids = earlier["system_id"].to_numpy()
    order = np.argsort(earlier_ids)
    sorted_ids = earlier_ids[order]
    is_retained = np.zeros(len(earlier), bool)
    for rows in _iter_batches(after):
        ids = rows["system_id"].to_numpy()
        positions = np.searchsorted(sorted_ids, ids)
        is_matched = np.searchsorted(sorted_ids, ids, side="right") > positions
        indices = np.zeros(len(rows), int)
        indices[is_matched] = order[positions[is_matched]]
        is_retained[indices[is_matched]] = True
        earlier_rows = earlier.take(pa.array(indices, mask=~is_matched))
        yield _describe_revisions(earlier_rows, rows, differences, schema)

    if is_retained.all():
        return
    offset = 0
    for rows in _iter_batches(before):
        withdrawn_rows = rows.filter(~is_retained[offset : offset + len(rows)])
        offset += len(rows)
        null_rows = rows.take(pa.nulls(len(withdrawn_rows), pa.int64()))
        yield _describe_revisions(withdrawn_rows, null_rows, differences, schema)


def _iter_batches(register: TableFile) -> Iterator[pa.Table]:
    groups = register.iter_row_groups(None, ["system_id", *_COMPARED_COLUMNS, "geometry", "bbox"])
    return map(pa.concat_tables, batched(groups, _GROUPS_PER_BATCH, strict=False))


def _describe_revisions(
    before: pa.Table, after: pa.Table, differences: InputDifferences, schema: pa.Schema
) -> pa.Table:
    """The rows are aligned. A row of nulls stands for a system that a release does not have."""
    changes = {name: compare_values(before[name], after[name]) for name in _COMPARED_COLUMNS}
    is_revised = np.any(list(changes.values()), axis=0)
    if not is_revised.any():
        return schema.empty_table()
    before = before.filter(is_revised)
    after = after.filter(is_revised)
    changes = {name: mask[is_revised] for name, mask in changes.items()}
    is_new = before["system_id"].is_null().to_numpy()
    is_withdrawn = after["system_id"].is_null().to_numpy()
    is_matched = ~(is_new | is_withdrawn)
    causes = _attribute_revisions(before, after, changes, is_matched, differences)
    newest = before if is_withdrawn.all() else after
    columns = {
        "system_id": newest["system_id"],
        "revision": format_flags({"new": is_new, "revised": is_matched, "withdrawn": is_withdrawn}),
        "cause": format_flags(causes),
        "changed_columns": format_flags({name: is_matched & changes[name] for name in changes}),
        "geometry": newest["geometry"],
    }
    for name in _LISTED_COLUMNS:
        columns |= {f"{name}_before": before[name], f"{name}_after": after[name]}
    return pa.table(columns, schema=schema)


def _attribute_revisions(
    before: pa.Table,
    after: pa.Table,
    changes: dict[str, np.ndarray],
    is_matched: np.ndarray,
    differences: InputDifferences,
) -> CauseMasks:
    """A cause applies if its input differs at the system, and can affect a changed column."""
    targets = shapely.STRtree(_merge_boxes(before, after))
    row_differences = differences.row_differences
    causes = locate_causes((item for item in row_differences if item.changes_outlines), targets)
    acceptances = locate_causes(
        (item for item in row_differences if not item.changes_outlines), targets
    )

    has_other_history = np.any([changes[name] for name in _HISTORY_COLUMNS], axis=0)
    has_other_conversion = np.any([changes[name] for name in _CONVERSION_COLUMNS], axis=0)
    has_other_conversion |= compare_values(_compute_density(before), _compute_density(after))
    is_reconverted = is_matched & has_other_conversion & differences.has_other_capacity
    is_reviewed = (acceptances["verdict"] | causes["verdict"]) & is_matched
    is_reviewed &= changes["review_state"] | changes["state"]
    is_explained = ~has_other_history & (is_reconverted | (is_reviewed & ~has_other_conversion))
    # No rescan adds or withdraws a system that a reviewer has drawn or rejected.
    is_decided = ~is_matched & causes["verdict"]
    for cause, mask in causes.items():
        mask &= ~is_explained if cause == "verdict" else ~(is_explained | is_decided)
    causes["verdict"] |= is_reviewed
    causes["settings"] |= is_reconverted
    causes[differences.default_cause] |= ~np.any(list(causes.values()), axis=0)
    return causes


def _compute_density(rows: pa.Table) -> pa.ChunkedArray:
    """Return kWp per square meter, or NaN where it is undefined."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return pa.chunked_array([rows["kwp"].to_numpy() / rows["area_m2"].to_numpy()])


def _merge_boxes(before: pa.Table, after: pa.Table) -> np.ndarray:
    first = get_row_bounds(before)
    second = get_row_bounds(after)
    return shapely.box(*np.fmin(first, second)[:, :2].T, *np.fmax(first, second)[:, 2:].T)
