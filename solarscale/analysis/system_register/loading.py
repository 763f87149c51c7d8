"""Loading the sites of one tile, with the previous run's links from sites to systems.

Sites that may be one system, or were one in the previous run, form a cluster. As in `change`, a
tile owns the clusters whose lowest Hilbert key it contains, and reads beyond its bounds until it
has all their members. Only one tile can therefore assign an existing system ID.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from solarscale.analysis.change_detection.lineages import link_equal_values, reduce_by_group
from solarscale.analysis.change_detection.tiles import HilbertTile
from solarscale.analysis.system_register.grouping import (
    MAX_LINK_DISTANCE_M,
    SiteLinks,
    find_indices,
    find_site_links,
)
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import SYSTEM_LINKS_SCHEMA, get_row_bounds
from solarscale.geo.boxes import compute_hilbert_keys, compute_total_bounds, pad_lonlat_boxes
from solarscale.postprocessing.joining import label_connected_nodes

_INITIAL_MARGIN_M = 2 * MAX_LINK_DISTANCE_M


@dataclass(frozen=True)
class TileSites:
    """The clusters that a tile owns.

    Attributes:
        sites: Rows of SITE_HISTORY_SCHEMA, in an order that does not depend on the tiling.
        links: The pairs of `sites` that are or may be one system.
        previous_links: The previous run's rows of SYSTEM_LINKS_SCHEMA.
    """

    sites: pa.Table
    links: SiteLinks
    previous_links: pa.Table


class _ClusterGraph(NamedTuple):
    """Everything read from a window. The nodes are the sites, then the previous links."""

    sites: pa.Table
    links: SiteLinks
    previous_links: pa.Table
    bounds: np.ndarray
    keys: np.ndarray
    clusters: np.ndarray


def load_tile_sites(
    tile: HilbertTile, site_history: TableFile, previous_links: TableFile | None
) -> TileSites:
    """Read the clusters that `tile` owns.

    Args:
        tile: The tile.
        site_history: The `site_history` table of the `change` run.
        previous_links: The previous run's `system_links`, or None on the first run.

    Returns:
        The sites and the previous links of the clusters.
    """
    margin_m = _INITIAL_MARGIN_M
    window = pad_lonlat_boxes(tile.bounds, margin_m)
    while True:
        graph = _read_cluster_graph(window, site_history, previous_links)
        touches_tile = np.isin(graph.clusters, graph.clusters[tile.contains_keys(graph.keys)])
        cluster_bounds = compute_total_bounds(graph.bounds[touches_tile])
        required = pad_lonlat_boxes(cluster_bounds, 1.1 * MAX_LINK_DISTANCE_M)
        if (required[:2] >= window[:2]).all() and (required[2:] <= window[2:]).all():
            return _select_owned_clusters(tile, graph)
        margin_m *= 2
        window = compute_total_bounds(np.stack([window, pad_lonlat_boxes(required, margin_m)]))


def _read_cluster_graph(
    window: np.ndarray, site_history: TableFile, previous_links: TableFile | None
) -> _ClusterGraph:
    sites = site_history.read(window)
    previous = previous_links.read(window) if previous_links else SYSTEM_LINKS_SCHEMA.empty_table()
    links = find_site_links(sites)
    previous_nodes = len(sites) + np.arange(len(previous))
    site_nodes = find_indices(previous["site_id"], sites["site_id"])
    edges = [
        *links,
        np.stack([site_nodes, previous_nodes])[:, site_nodes >= 0],
        link_equal_values(previous_nodes, previous["system_id"].to_numpy()),
    ]
    bounds = np.vstack([get_row_bounds(sites), get_row_bounds(previous)])
    clusters = label_connected_nodes(len(bounds), np.hstack(edges))
    return _ClusterGraph(sites, links, previous, bounds, compute_hilbert_keys(bounds), clusters)


def _select_owned_clusters(tile: HilbertTile, graph: _ClusterGraph) -> TileSites:
    keys = graph.keys
    lowest_keys = reduce_by_group(np.minimum, keys, graph.clusters, len(keys), keys.max())
    cluster_keys = lowest_keys[graph.clusters]
    is_owned = tile.contains_keys(cluster_keys)
    site_count = len(graph.sites)

    nodes = np.flatnonzero(is_owned[:site_count])
    site_ids = graph.sites["site_id"].to_numpy()
    nodes = nodes[np.lexsort((site_ids[nodes], keys[nodes], cluster_keys[nodes]))]
    result_indices = np.zeros(site_count, int)
    result_indices[nodes] = np.arange(len(nodes))
    return TileSites(
        sites=graph.sites.take(nodes).combine_chunks(),
        links=SiteLinks(*(result_indices[edges[:, is_owned[edges[0]]]] for edges in graph.links)),
        previous_links=graph.previous_links.filter(is_owned[site_count:]),
    )
