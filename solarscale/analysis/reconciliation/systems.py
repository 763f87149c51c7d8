"""The attributes of the systems that an official register should list."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import get_row_bounds
from solarscale.geo.boxes import compute_box_centers

_COLUMNS = (
    "system_id",
    "state",
    "provisional_reason",
    "mounting",
    "area_m2",
    "kwp",
    "tilt_degrees",
    "bbox",
)


@dataclass(frozen=True)
class Systems:
    """The systems that their last observation found, as (m,) arrays in the order of `ids`.

    Attributes:
        ids: The ascending `system_id` values.
        centers: (m, 2) the centers of their boxes in CRS84.
    """

    ids: np.ndarray
    centers: np.ndarray
    area_m2: np.ndarray
    kwp: np.ndarray
    tilt_degrees: np.ndarray
    is_ground: np.ndarray
    is_provisional: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def from_register(cls, register: TableFile) -> Self:
        """Read a register, one row group at a time and without its outlines."""
        empty_table = register.read(np.full(4, np.nan), _COLUMNS)
        parts = [_convert_rows(empty_table)]
        parts += map(_convert_rows, register.iter_row_groups(columns=_COLUMNS))
        order = np.argsort(np.concatenate([part[0] for part in parts]))
        return cls(*(np.concatenate(column)[order] for column in zip(*parts, strict=True)))


def _convert_rows(rows: pa.Table) -> tuple[np.ndarray, ...]:
    is_missing = pc.field("provisional_reason").isin(["missing"])
    rows = rows.filter((pc.field("state") != "removed") & ~is_missing & (pc.field("kwp") > 0))
    return (
        rows["system_id"].to_numpy(),
        compute_box_centers(get_row_bounds(rows)),
        rows["area_m2"].to_numpy(),
        rows["kwp"].to_numpy(),
        rows["tilt_degrees"].to_numpy(),
        pc.equal(rows["mounting"], "ground").fill_null(False).to_numpy(),
        pc.equal(rows["state"], "provisional").to_numpy(),
    )
