"""Building the rows by which a year's detections differ from its installations."""

import numpy as np
import pyarrow as pa

from solarscale.analysis.annotation.geometry import (
    compute_areas_m2,
    compute_geometry_keys,
    find_joined_pairs,
)
from solarscale.analysis.detections.verdicts import (
    ACCEPT,
    REJECT,
    DrawnOutlines,
    ReviewedYear,
    resolve_verdicts,
)
from solarscale.atlas.schemas import CORRECTIONS_SCHEMA, build_geo_table, get_row_bounds
from solarscale.atlas.store import Atlas
from solarscale.geo.boxes import compute_hilbert_keys
from solarscale.geo.overlay import keep_polygonal, union_by_group
from solarscale.postprocessing.joining import label_connected_nodes

_DEFAULT_CLASS = "panel"


def compute_corrections(atlas: Atlas, year: int) -> pa.Table:
    """Apply the annotations of all years to the installations of one.

    Args:
        atlas: The atlas.
        year: A published year.

    Returns:
        Rows of CORRECTIONS_SCHEMA in spatial order. A `drawn` row is the union of outlines
        and installations within `join_m` of each other. Those installations are `replaced`.

    Raises:
        InputError: An annotation file is corrupt.
    """
    years = ReviewedYear.open_all(atlas)
    if not any(reviewed_year.has_verdicts for reviewed_year in years.values()):
        return CORRECTIONS_SCHEMA.empty_table()
    verdicts, drawn = resolve_verdicts(years, year)
    drawn_rows, replaced_indices = _merge_outlines(years, year, verdicts, drawn)
    indices = np.union1d(np.flatnonzero(np.isin(verdicts, (ACCEPT, REJECT))), replaced_indices)
    states = np.where(verdicts[indices] == ACCEPT, "accepted", "rejected")
    states[np.isin(indices, replaced_indices)] = "replaced"
    scanned_rows = years[year].index.read_rows(indices)
    columns = {name: scanned_rows[name] for name in scanned_rows.column_names}
    columns |= {"review_state": states, "may_predate": np.zeros(len(indices), bool)}
    rows = pa.concat_tables([pa.table(columns, schema=CORRECTIONS_SCHEMA), drawn_rows])
    return rows.take(np.argsort(compute_hilbert_keys(get_row_bounds(rows)), stable=True))


def _merge_outlines(
    years: dict[int, ReviewedYear], year: int, verdicts: np.ndarray, drawn: DrawnOutlines
) -> tuple[pa.Table, np.ndarray]:
    """Return the `drawn` rows, and the indices of the installations that they replace."""
    target = years[year]
    record = target.atlas.get_year(year)
    outline_count = len(drawn.geometries)
    outline_indices, row_indices = target.find_joined_installations(drawn.geometries)
    is_retained = verdicts[row_indices] != REJECT
    member_indices, member_nodes = np.unique(row_indices[is_retained], return_inverse=True)
    member_outlines = target.index.decode_outlines(member_indices)
    edges = np.hstack(
        [
            find_joined_pairs(drawn.geometries, drawn.geometries, target.join_m),
            [outline_indices[is_retained], member_nodes + outline_count],
        ]
    )
    labels = label_connected_nodes(outline_count + len(member_indices), edges)
    first_outlines, groups = np.unique(labels, return_inverse=True)
    group_count = len(first_outlines)
    member_groups = groups[outline_count:]
    geometries = np.concatenate([drawn.geometries, member_outlines])
    unions = keep_polygonal(union_by_group(geometries, groups, group_count))

    # Installations contribute their stored area, so an outline inside one changes no total.
    area_offsets_m2 = target.index.areas_m2[member_indices] - compute_areas_m2(member_outlines)
    areas_m2 = compute_areas_m2(unions) + np.bincount(member_groups, area_offsets_m2, group_count)
    members = _take_largest(target, member_indices, member_groups, group_count)
    overlapped = _take_largest(target, row_indices, groups[outline_indices], group_count)
    is_truncated = target.index.read_rows(member_indices)["truncated"].to_numpy()
    drawn_ids = [f"drawn_{year}_{key}" for key in compute_geometry_keys(unions)]
    class_options = zip(
        members["class"].to_pylist(),
        drawn.classes[first_outlines],
        overlapped["class"].to_pylist(),
        strict=True,
    )
    is_missed = overlapped["id"].is_null().to_numpy()
    columns = {
        "id": [
            member_id or drawn_id
            for member_id, drawn_id in zip(members["id"].to_pylist(), drawn_ids, strict=True)
        ],
        "class": [next(filter(None, options), _DEFAULT_CLASS) for options in class_options],
        "area_m2": areas_m2,
        "pixels": np.round(areas_m2 / record.settings.gsd**2).astype(np.int64),
        "confidence": np.ones(group_count),
        "kwp": record.settings.capacity.estimate_kwp(areas_m2),
        "acquired": overlapped["acquired"],
        "truncated": np.bincount(member_groups, is_truncated, group_count) > 0,
        "review_state": ["drawn"] * group_count,
        "may_predate": is_missed & ~_find_searched_before(years, year, unions),
    }
    return build_geo_table(CORRECTIONS_SCHEMA, unions, columns), member_indices


def _take_largest(
    year: ReviewedYear, row_indices: np.ndarray, groups: np.ndarray, group_count: int
) -> pa.Table:
    """Return the largest installation of each group, or nulls if the group has none."""
    order = np.argsort(year.index.areas_m2[row_indices], stable=True)
    largest_indices = np.full(group_count, -1)
    largest_indices[groups[order]] = order  # The last assignment takes effect.
    rows = year.index.read_rows(row_indices).select(["id", "class", "acquired"])
    return rows.take(pa.array(largest_indices, mask=largest_indices < 0))


def _find_searched_before(
    years: dict[int, ReviewedYear], year: int, outlines: np.ndarray
) -> np.ndarray:
    """Return whether the previous observation of each outline has it in a checked square."""
    is_searched = np.zeros(len(outlines), bool)
    for other in years:
        if other < year and (is_searched.any() or len(years[other].annotations["ground"])):
            is_observed = years[other].find_observed(outlines)
            is_searched = np.where(is_observed, years[other].find_searched(outlines), is_searched)
    return is_searched
