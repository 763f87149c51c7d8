"""Queues: detections to review in order of the capacity at stake, apart from the random sample.

The queue of the largest detections also lists those that already have a verdict. Its members then
do not depend on the sample, which lets the estimate treat its reviewed prefix as known. A queue of
systems lacks the detections that the sample rejected, so the estimate cannot use it in that way.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import shapely

from solarscale.analysis.annotation.annotations import (
    YearReview,
    convert_to_dataframe,
    get_geometries,
)
from solarscale.analysis.annotation.geometry import find_intersections
from solarscale.analysis.capacity.stored_settings import get_year_capacity
from solarscale.analysis.detections.reader import find_valued_detections, open_detections
from solarscale.atlas.reviews import QUEUE_SCHEMA
from solarscale.atlas.schemas import build_geo_table, get_row_bounds
from solarscale.atlas.store import Atlas

MAX_QUEUE_SIZE = 10_000
"""The largest number of outlines that `store_queue` keeps."""

LARGEST_QUEUE_NAME = "largest"
"""The name of the queues of `store_largest_queue`."""


class ReviewQueue(NamedTuple):
    """A stored queue.

    Attributes:
        key: Its file's key.
        name: What it lists, such as `largest` or `unregistered`.
        run: The run of the scan whose detections it lists.
        rows: Rows of `QUEUE_SCHEMA` with Shapely geometries.
        imagery_digest: That of the scan's imagery.
    """

    key: str
    name: str
    run: str
    rows: pd.DataFrame
    imagery_digest: str


def read_queue(review: YearReview, key: str) -> ReviewQueue:
    """Read the queue with this file key."""
    table, description, imagery_digest = review.files.read_sample(key)
    rows = convert_to_dataframe(table)
    return ReviewQueue(key, description["name"], description["run"], rows, imagery_digest)


def read_largest_queues(review: YearReview, run_name: str) -> list[ReviewQueue]:
    """Read the queues of the largest detections of one scan of the year, oldest first."""
    queues = (read_queue(review, key) for key in review.files.list_samples("queues"))
    return [queue for queue in queues if (queue.run, queue.name) == (run_name, LARGEST_QUEUE_NAME)]


def find_current_queue(review: YearReview) -> ReviewQueue | None:
    """Return the newest queue of the year's published scan, or None."""
    queues = (read_queue(review, key) for key in reversed(review.files.list_samples("queues")))
    return next((queue for queue in queues if queue.run == review.record.run), None)


def store_queue(atlas: Atlas, year: int, name: str, outlines: np.ndarray, kwp: np.ndarray) -> int:
    """Make the detections under `outlines` the year's queue, unless they already are.

    Args:
        atlas: The atlas.
        year: A published year.
        name: What the queue lists. The viewer shows it.
        outlines: Polygons of systems or detections in longitude and latitude, shape (n,).
        kwp: The capacity of each, shape (n,). The `MAX_QUEUE_SIZE` largest are kept.

    Returns:
        The number of queued detections. The detections of one outline are adjacent.
    """
    review = YearReview.open(atlas, year)
    order = np.argsort(-kwp, stable=True)[:MAX_QUEUE_SIZE]
    rows = review.read_scan_rows("installations", outlines[order])
    row_index, ranks, overlap_areas = find_intersections(get_geometries(rows), outlines[order])
    pairs = rows.iloc[row_index].assign(rank=ranks, overlap_area=overlap_areas)
    rows = pairs.sort_values("overlap_area", ascending=False).drop_duplicates("id")
    rows = rows.sort_values(["rank", "area_m2", "id"], ascending=[True, False, True])
    area_fractions = rows["area_m2"] / rows.groupby("rank")["area_m2"].transform("sum")
    rows["kwp"] = area_fractions * kwp[order][rows["rank"]]
    _add_queue(review, name, rows)
    return len(rows)


def store_largest_queue(review: YearReview, size: int) -> None:
    """Queue the largest installations, down to the `size`th one that has no verdict."""
    installations_file = review.atlas.get_scan_table("installations", review.year)
    table = installations_file.read(None, ["id", "area_m2", "bbox"])
    # The next verdict would outdate a cache.
    detections_file = open_detections(review.atlas, review.year, write_cache=False)
    corrections = detections_file.corrections
    order = np.argsort(-table["area_m2"].to_numpy(), stable=True)
    candidates = table.take(order[: size + len(corrections)])
    is_open = ~np.isin(candidates["id"].to_numpy(), corrections["id"].to_numpy())
    candidates = candidates[: np.searchsorted(is_open.cumsum(), size) + 1]
    rows = review.read_scan_rows("installations", shapely.box(*get_row_bounds(candidates).T))
    rows = rows[rows["id"].isin(candidates["id"].to_pylist())]

    valued_file = find_valued_detections(review.atlas, review.year) or detections_file
    detections = valued_file.read(None, ["id", "kwp"])
    detections = detections.filter(pc.is_in(detections["id"], candidates["id"].combine_chunks()))
    kwp_by_id = detections.to_pandas().groupby("id")["kwp"].sum()
    site_kwp = rows["id"].map(kwp_by_id)
    default_kwp = get_year_capacity(review.atlas, review.year).estimate_kwp(
        rows["area_m2"].to_numpy()
    )
    rows = rows.assign(kwp=np.where(site_kwp.isna(), default_kwp, site_kwp))
    _add_queue(review, LARGEST_QUEUE_NAME, rows.sort_values(["kwp", "id"], ascending=[False, True]))


def _add_queue(review: YearReview, name: str, rows: pd.DataFrame) -> None:
    """Store `rows`, with the columns of `QUEUE_SCHEMA`, unless they equal the current queue."""
    columns = {column: rows[column].tolist() for column in QUEUE_SCHEMA.names[:-2]}
    current = find_current_queue(review)
    if current is None and rows.empty:
        return
    if current and current.name == name and current.rows[[*columns]].to_dict("list") == columns:
        return
    table = build_geo_table(QUEUE_SCHEMA, get_geometries(rows), columns)
    description = {"name": name, "run": review.record.run}
    review.files.add_sample(table, description, review.imagery.save_ids(), "queues")
