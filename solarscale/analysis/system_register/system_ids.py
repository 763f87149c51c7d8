"""Assigning stable system IDs, through the site IDs that each system had in the previous run."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from solarscale.analysis.system_register.grouping import find_indices
from solarscale.atlas.schemas import SYSTEM_LINKS_SCHEMA, build_bbox_column, get_row_bounds
from solarscale.geo.boxes import compute_group_bounds, compute_hilbert_keys
from solarscale.postprocessing.matching import select_greedy_pairs


class SystemIds(NamedTuple):
    """The IDs of a tile's systems.

    Attributes:
        ids: Each system's ID. New systems have the tile-local IDs -1, -2 and so on.
        successors: (2, k) each previous ID that has sites left, and the system that continues it.
    """

    ids: np.ndarray
    successors: np.ndarray


def assign_system_ids(
    sites: pa.Table, systems: np.ndarray, system_count: int, previous_links: pa.Table
) -> SystemIds:
    """Give each previous ID to at most one system: the one with most of its area.

    Args:
        sites: n rows of SITE_HISTORY_SCHEMA.
        systems: (n,) the index of each site's system.
        system_count: The number of systems.
        previous_links: The previous run's rows of SYSTEM_LINKS_SCHEMA.

    Returns:
        The IDs. After a merge, the ID with the largest area remains, or else the lowest.
    """
    site_indices = find_indices(previous_links["site_id"], sites["site_id"])
    previous_ids = previous_links["system_id"].to_numpy()[site_indices >= 0]
    site_indices = site_indices[site_indices >= 0]
    stride = max(system_count, 1)
    codes, pair_indices = np.unique(
        previous_ids * stride + systems[site_indices], return_inverse=True
    )
    pairs = np.stack(np.divmod(codes, stride))
    areas_m2 = np.bincount(pair_indices, sites["area_m2"].to_numpy()[site_indices], len(codes))
    is_selected = select_greedy_pairs(pairs, -areas_m2.round(2), np.ones(len(codes), bool))

    ids = np.zeros(system_count, np.int64)
    ids[pairs[1, is_selected]] = pairs[0, is_selected]
    is_new = ids == 0
    ids[is_new] = -1 - np.arange(is_new.sum())
    preferred_pairs = pairs[:, np.lexsort((-areas_m2, ~is_selected))]
    _, first_pairs = np.unique(preferred_pairs[0], return_index=True)
    return SystemIds(ids, preferred_pairs[:, first_pairs])


def build_system_links_table(
    sites: pa.Table,
    systems: np.ndarray,
    system_ids: SystemIds,
    states: pa.ChunkedArray,
    previous_links: pa.Table,
) -> pa.Table:
    """Build a tile's rows of SYSTEM_LINKS_SCHEMA.

    A site that lost its detections to a verdict or a rescan keeps its row, so that it returns to
    its system if it is detected again.

    Args:
        sites: n rows of SITE_HISTORY_SCHEMA.
        systems: (n,) the index of each site's system.
        system_ids: The IDs of the systems.
        states: The `state` of each system.
        previous_links: The previous run's rows.

    Returns:
        The rows, in spatial order.
    """
    orphaned = previous_links.filter(find_indices(previous_links["site_id"], sites["site_id"]) < 0)
    continued_ids, continuing_systems = system_ids.successors
    orphaned_ids = orphaned["system_id"].to_numpy().copy()
    is_continued = np.isin(orphaned_ids, continued_ids)
    orphaned_systems = np.full(len(orphaned), -1)
    successor_indices = np.searchsorted(continued_ids, orphaned_ids[is_continued])
    orphaned_systems[is_continued] = continuing_systems[successor_indices]
    orphaned_ids[is_continued] = system_ids.ids[orphaned_systems[is_continued]]

    site_ids = pa.chunked_array([*sites["site_id"].chunks, *orphaned["site_id"].chunks], pa.int64())
    ids = np.concatenate([system_ids.ids[systems], orphaned_ids])
    previous = previous_links.take(
        _mask_negative(find_indices(site_ids, previous_links["site_id"]))
    )
    previous_ids = previous["system_id"].fill_null(0).to_numpy()
    older_ids = previous["former_system_id"].fill_null(0).to_numpy()
    former_ids = np.where(previous_ids == ids, older_ids, previous_ids)

    unique_ids, groups = np.unique(ids, return_inverse=True)
    site_bounds = np.vstack([get_row_bounds(sites), get_row_bounds(orphaned)])
    bounds = compute_group_bounds(site_bounds, groups, len(unique_ids))[groups]
    columns = {
        "site_id": site_ids,
        "system_id": ids,
        "former_system_id": pa.array(former_ids, mask=former_ids == 0),
        "state": states.take(_mask_negative(np.concatenate([systems, orphaned_systems]))),
        "bbox": build_bbox_column(bounds),
    }
    order = np.lexsort((site_ids.to_numpy(), compute_hilbert_keys(bounds)))
    return pa.table(columns, schema=SYSTEM_LINKS_SCHEMA).take(order)


def _mask_negative(indices: np.ndarray) -> pa.Array:
    return pa.array(indices, pa.int64(), mask=indices < 0)
