"""Sortable, paged lists of systems, changes, regions and places."""

import threading
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import get_row_bounds
from solarscale.core.errors import InputError
from solarscale.geo.boxes import intersects_box
from solarscale.outputs.statuses import compute_display_statuses

PAGE_SIZE = 25

_SYSTEM_COLUMNS = ["system_id", "state", "kwp", "first_year", "confidence", "bbox"]
_CHANGE_COLUMNS = ["site_id", "status", "confirmed", "confidence", "bbox"]
_AMOUNT_COLUMNS = {
    "change_m2": ("area_before_m2", "area_after_m2"),
    "change_kwp": ("kwp_before", "kwp_after"),
}


@dataclass(frozen=True)
class PageRequest:
    """A selection of rows.

    Attributes:
        sort: A column, with the prefix `-` for descending order. Nulls are always last.
        page: The page's index from 0. An index past the end selects the last page.
        hidden: The values of `status` to omit.
        bounds: If given, only rows that intersect this box in degrees.
    """

    sort: str = "id"
    page: int = 0
    hidden: Collection[str] = ()
    bounds: np.ndarray | None = None


class RowList:
    """A table in memory, with the columns `id` and `bbox`. It keeps its last sort order."""

    def __init__(self, rows: pa.Table) -> None:
        self.boxes = get_row_bounds(rows)
        self.rows = rows.drop_columns("bbox").combine_chunks()
        self._lock = threading.Lock()
        self._sort: str | None = None
        self._order = np.empty(0, int)

    def read_page(self, request: PageRequest) -> dict[str, Any]:
        """Return the `rows` of one page with their `bounds`, and the `page` and `row_count`."""
        is_selected = np.ones(len(self.rows), bool)
        if request.hidden and "status" in self.rows.column_names:
            is_selected &= ~pc.is_in(self.rows["status"], pa.array(request.hidden)).to_numpy()
        if request.bounds is not None:
            is_selected &= intersects_box(self.boxes, request.bounds)
        order = self._get_order(request.sort)
        order = order[is_selected[order]]
        page = max(min(request.page, (len(order) - 1) // PAGE_SIZE), 0)
        indices = order[page * PAGE_SIZE : (page + 1) * PAGE_SIZE]
        rows = self.rows.take(indices).to_pylist()
        for row, box in zip(rows, self.boxes[indices], strict=True):
            row["bounds"] = box.tolist() if np.isfinite(box).all() else None
        return {"rows": rows, "page": page, "page_size": PAGE_SIZE, "row_count": len(order)}

    def _get_order(self, sort: str) -> np.ndarray:
        column = sort.removeprefix("-")
        if column not in self.rows.column_names:
            raise InputError(f"sort '{sort}' is invalid. Use {', '.join(self.rows.column_names)}.")
        with self._lock:
            if sort != self._sort:
                direction = "ascending" if column == sort else "descending"
                self._order = pc.array_sort_indices(self.rows[column], direction).to_numpy()
                self._sort = sort
            return self._order


@lru_cache(maxsize=1)
def load_system_list(table: TableFile) -> RowList:
    """Read the list of a `register` table."""
    rows = table.read(None, _SYSTEM_COLUMNS)
    return RowList(rows.rename_columns({"system_id": "id"}))


@lru_cache(maxsize=2)
def load_change_list(table: TableFile) -> RowList:
    """Read the list of a `changes` table. Its amounts are null where a year is unobserved."""
    stored_names = table.read_schema().names
    pairs = {name: pair for name, pair in _AMOUNT_COLUMNS.items() if pair[0] in stored_names}
    rows = table.read(None, [*_CHANGE_COLUMNS, *(name for pair in pairs.values() for name in pair)])
    columns = {
        "id": rows["site_id"],
        "status": compute_display_statuses(rows),
        "confidence": rows["confidence"],
        "bbox": rows["bbox"],
        **dict.fromkeys(_AMOUNT_COLUMNS, pa.nulls(len(rows), pa.float64())),
    }
    is_unchanged = pc.equal(rows["status"], "unchanged")
    for name, (before, after) in pairs.items():
        columns[name] = pc.if_else(is_unchanged, 0.0, pc.subtract(rows[after], rows[before]))
    return RowList(pa.table(columns))
