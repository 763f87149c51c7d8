"""The inputs that differ between two releases, and the locations at which they differ."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from pandas.util import hash_array

from solarscale.atlas.parquet import TableFile
from solarscale.atlas.releases import CORRECTIONS_TABLE, IMAGERY_TABLE, Release
from solarscale.atlas.schemas import get_row_bounds
from solarscale.geo.boxes import pad_lonlat_boxes

type Cause = Literal["imagery", "model", "verdict", "settings", "software"]
type CauseMasks = dict[Cause, np.ndarray]
"""For each cause, (n,) whether it applies to each row."""

CAUSES: tuple[Cause, ...] = ("imagery", "model", "verdict", "settings", "software")

_CARRY_OVER_DISTANCE_M = 8.0
"""A correction of another scan within this distance stems from the same verdict."""
_RELATIVE_TOLERANCE = 1e-9
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class RowDifference:
    """Rows of one release's table that the other release does not have.

    Attributes:
        cause: The reason for the difference.
        year: The year of the rows.
        table: The table.
        masks: For each row group, which of its rows differ.
        changes_outlines: False for rows that only confirm a detection.
    """

    cause: Cause
    year: int
    table: TableFile
    masks: Sequence[np.ndarray]
    changes_outlines: bool = True

    def mark_intersecting(self, targets: shapely.STRtree, is_marked: np.ndarray) -> None:
        """Set `is_marked` (n,) for each of `targets` that intersects the box of a differing row."""
        group_boxes = shapely.box(*self.table.read_group_bounds().T)
        for index in np.unique(targets.query(group_boxes)[0]).tolist():
            mask = self.masks[index]
            candidates = targets.query(group_boxes[index])
            candidates = candidates[~is_marked[candidates]]
            if not (len(candidates) and mask.any()):
                continue
            (rows,) = self.table.iter_row_groups([index], ["bbox"])
            tree = shapely.STRtree(shapely.box(*get_row_bounds(rows)[mask].T))
            indices, _ = tree.query(targets.geometries[candidates], predicate="intersects")
            is_marked[candidates[indices]] = True


@dataclass(frozen=True)
class InputDifferences:
    """How the inputs of two releases differ.

    Attributes:
        row_differences: The differences that have a location.
        scan_causes: The cause for each year that was rescanned, or that only one release has.
        has_other_verdicts: Whether the annotations differ.
        has_other_capacity: Whether the conversion to kWp differs.
        has_other_comparison: Whether the settings of `change` or `register` differ.
    """

    row_differences: list[RowDifference]
    scan_causes: dict[int, Cause]
    has_other_verdicts: bool
    has_other_capacity: bool
    has_other_comparison: bool

    @property
    def default_cause(self) -> Cause:
        """The cause of a revision at a location where no input is known to differ."""
        if self.has_other_capacity or self.has_other_comparison:
            return "settings"
        if self.scan_causes:
            return self.scan_causes[max(self.scan_causes)]
        return "verdict" if self.has_other_verdicts else "software"


def compare_inputs(before: Release, after: Release) -> InputDifferences:
    """Compare the scans, verdicts and settings of two releases."""
    first = before.record
    second = after.record
    row_differences: list[RowDifference] = []
    scan_causes: dict[int, Cause] = {}
    for year in sorted(first.years.keys() | second.years.keys()):
        if year not in first.years or year not in second.years:
            scan_causes[year] = "imagery"
            row_differences += _iter_year_differences(
                before if year in first.years else after, year
            )
        elif first.years[year].run != second.years[year].run:
            scan_causes[year] = _identify_rescan_cause(before, after, year)
            row_differences += _iter_rescan_differences(before, after, year, scan_causes[year])
    has_other_verdicts = first.verdicts != second.verdicts
    if has_other_verdicts:
        row_differences += _iter_verdict_differences(before, after)
        row_differences += _iter_verdict_differences(after, before)
    has_other_capacity = first.capacity != second.capacity or any(
        first.years[year].capacity != second.years[year].capacity
        for year in first.years.keys() & second.years.keys()
    )
    return InputDifferences(
        row_differences=[
            item for item in row_differences if any(mask.any() for mask in item.masks)
        ],
        scan_causes=scan_causes,
        has_other_verdicts=has_other_verdicts,
        has_other_capacity=has_other_capacity,
        has_other_comparison=first.comparison != second.comparison,
    )


def locate_causes(row_differences: Iterable[RowDifference], targets: shapely.STRtree) -> CauseMasks:
    """Return for each cause whether its `row_differences` intersect each of `targets`."""
    masks = {cause: np.zeros(len(targets.geometries), bool) for cause in CAUSES}
    for item in row_differences:
        if not masks[item.cause].all():
            item.mark_intersecting(targets, masks[item.cause])
    return masks


def format_flags(masks: dict[str, np.ndarray] | CauseMasks) -> pa.Array:
    """Return for each row the comma-separated keys of the (n,) `masks` that are set."""
    bit_values = 1 << np.arange(len(masks))
    codes = np.column_stack(list(masks.values())) @ bit_values
    unique_codes, indices = np.unique(codes, return_inverse=True)
    labels = [
        ", ".join(name for name, bit in zip(masks, bit_values, strict=True) if code & bit)
        for code in unique_codes
    ]
    return pa.array(labels, pa.string()).take(indices)


def compare_values(before: pa.ChunkedArray, after: pa.ChunkedArray) -> np.ndarray:
    """Return (n,) whether two columns differ by more than rounding. Null equals only null."""
    if pa.types.is_floating(before.type):
        values = before.to_numpy(), after.to_numpy()
        return ~np.isclose(*values, rtol=_RELATIVE_TOLERANCE, atol=1e-9, equal_nan=True)
    has_one_null = pc.xor(before.is_null(), after.is_null())
    return pc.coalesce(pc.not_equal(before, after), has_one_null).to_numpy()


def _identify_rescan_cause(before: Release, after: Release, year: int) -> Cause:
    first = before.record.years[year]
    second = after.record.years[year]
    if first.model != second.model:
        return "model"
    if first.settings != second.settings:
        return "settings"
    if first.imagery is None or first.imagery != second.imagery:
        return "imagery"
    # The same pixels were scanned with another area of interest or capacity, or by other code.
    return "settings" if before.record.version == after.record.version else "software"


def _iter_year_differences(release: Release, year: int) -> Iterator[RowDifference]:
    """A year affects the systems that it detects, and those that it observes as absent."""
    if table := release.find_table("installations", year):
        masks = [np.ones(len(rows), bool) for rows in table.iter_row_groups(None, ["area_m2"])]
        yield RowDifference("imagery", year, table, masks)
    if table := release.find_table("changes", year):
        groups = table.iter_row_groups(None, ["status"])
        masks = [pc.not_equal(rows["status"], "unobserved").to_numpy() for rows in groups]
        yield RowDifference("imagery", year, table, masks)


def _iter_rescan_differences(
    before: Release, after: Release, year: int, cause: Cause
) -> Iterator[RowDifference]:
    tables = [release.find_table("installations", year) for release in (before, after)]
    yield from _iter_table_differences(cause, year, tables, ["area_m2", "bbox"], _hash_outlines)
    if cause != "imagery":  # Some files may have been replaced in the same rescan.
        tables = [release.find_table(IMAGERY_TABLE, year) for release in (before, after)]
        yield from _iter_table_differences("imagery", year, tables, ["id"], _hash_ids)


def _iter_table_differences(
    cause: Cause,
    year: int,
    tables: Sequence[TableFile | None],
    columns: list[str],
    hash_rows: Callable[[pa.Table], np.ndarray],
) -> Iterator[RowDifference]:
    first, second = tables
    if not (first and second):
        return
    hashes = [list(map(hash_rows, file.iter_row_groups(None, columns))) for file in (first, second)]
    for table, groups, other_groups in zip((first, second), hashes, hashes[::-1], strict=True):
        # The sentinel keeps every index from `searchsorted` in range.
        sentinel = np.array([np.iinfo(np.uint64).max], np.uint64)
        other = np.sort(np.concatenate([*other_groups, sentinel]))
        masks = [other[np.searchsorted(other, group)] != group for group in groups]
        yield RowDifference(cause, year, table, masks)


def _hash_outlines(rows: pa.Table) -> np.ndarray:
    hashes = hash_array(rows["area_m2"].to_numpy())
    for coordinates in get_row_bounds(rows).T:
        hashes = hashes * _HASH_MULTIPLIER + hash_array(coordinates)
    return hashes


def _hash_ids(rows: pa.Table) -> np.ndarray:
    return hash_array(rows["id"].to_numpy())


def _iter_verdict_differences(release: Release, other: Release) -> Iterator[RowDifference]:
    """Yield the corrections of `release` that no verdict of `other` accounts for."""
    other_corrections = {
        year: table.read(None, ["review_state", "area_m2", "bbox"])
        for year in other.record.years
        if (table := other.find_table(CORRECTIONS_TABLE, year))
    }
    for year, released_year in release.record.years.items():
        table = release.find_table(CORRECTIONS_TABLE, year)
        if table is None:
            continue
        groups = list(table.iter_row_groups(None, ["review_state", "area_m2", "bbox"]))
        rows = pa.concat_tables(groups)
        other_year = other.record.years.get(year)
        if other_year and other_year.run == released_year.run:
            other_rows = other_corrections.get(year, rows[:0])
            is_new = ~np.isin(_hash_corrections(rows), _hash_corrections(other_rows))
        else:
            is_new = ~_find_carried_over(rows, other_corrections.values())
        is_accepted = pc.equal(rows["review_state"], "accepted").to_numpy()
        offsets = np.cumsum(list(map(len, groups)))[:-1]
        yield RowDifference("verdict", year, table, np.split(is_new & ~is_accepted, offsets))
        accepted_masks = np.split(is_new & is_accepted, offsets)
        yield RowDifference("verdict", year, table, accepted_masks, changes_outlines=False)


def _hash_corrections(rows: pa.Table) -> np.ndarray:
    return _hash_outlines(rows) + hash_array(rows["review_state"].to_numpy())


def _find_carried_over(rows: pa.Table, other_tables: Iterable[pa.Table]) -> np.ndarray:
    """Return (n,) whether a correction has a neighbor of the same kind in `other_tables`."""
    boxes = pad_lonlat_boxes(get_row_bounds(rows), _CARRY_OVER_DISTANCE_M)
    tree = shapely.STRtree(shapely.box(*boxes.T))
    is_rejected = pc.equal(rows["review_state"], "rejected").to_numpy()
    is_carried_over = np.zeros(len(rows), bool)
    for other_rows in other_tables:
        other_indices, indices = tree.query(shapely.box(*get_row_bounds(other_rows).T))
        is_other_rejected = pc.equal(other_rows["review_state"], "rejected").to_numpy()
        is_carried_over[indices[is_rejected[indices] == is_other_rejected[other_indices]]] = True
    return is_carried_over
