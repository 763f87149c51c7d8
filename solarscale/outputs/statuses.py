"""The statuses that maps draw changes with."""

import pyarrow as pa
import pyarrow.compute as pc

STATUS_COLUMNS = ["status", "confirmed"]


def compute_display_statuses(rows: pa.Table) -> pa.ChunkedArray:
    """Return a key of `PALETTE` for each row of `changes`, which must have `STATUS_COLUMNS`."""
    return pc.if_else(rows["confirmed"], rows["status"], "unconfirmed")
