"""Loading the installations of all years in one tile.

Installations within the search radius of each other form a cluster, and no match connects two
clusters. A cluster's anchor is its installation with the lowest Hilbert key. A tile owns the
clusters whose anchor it contains, and reads beyond its bounds until it has all of their members.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import shapely

from solarscale.analysis.change_detection.tiles import HilbertTile
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import SITE_OBSERVATIONS_SCHEMA, get_row_bounds
from solarscale.geo.boxes import (
    compute_box_centers,
    compute_hilbert_keys,
    compute_total_bounds,
    pad_lonlat_boxes,
)
from solarscale.geo.crs import compute_meters_per_degree
from solarscale.geo.overlay import translate_and_scale
from solarscale.postprocessing.joining import label_connected_nodes

_ABOVE_ALL_HILBERT_KEYS = 1 << 60


@dataclass(frozen=True)
class TileInstallations:
    """The n installations of a tile, in spatial order. An installation index refers to `table`.

    Distances are measured in a local frame: meters east and north of the cluster's anchor.

    Attributes:
        table: The installations' stored rows.
        years: (n,) the year of each installation.
        bounds: (n, 4) bounds in longitude and latitude.
        cluster_keys: (n,) the Hilbert key of each installation's anchor.
        origins: (n, 2) the longitude and latitude of each installation's anchor.
        candidate_pairs: (2, m) installations within the search radius, the earlier year first.
        site_observations: The boxes that the previous `change` run assigned to the sites of these
            clusters, sorted by `site_id`.
        site_pairs: (2, k) an installation, and the first row in `site_observations` of a site
            within the search radius.
    """

    table: pa.Table
    years: np.ndarray
    bounds: np.ndarray
    cluster_keys: np.ndarray
    origins: np.ndarray
    candidate_pairs: np.ndarray
    site_observations: pa.Table
    site_pairs: np.ndarray

    def __len__(self) -> int:
        return len(self.years)

    @cached_property
    def areas_m2(self) -> np.ndarray:
        """(n,) the stored areas."""
        return self.table["area_m2"].to_numpy()

    @cached_property
    def acquisition_dates(self) -> np.ndarray:
        """(n,) the stored dates, or NaT."""
        return self.table["acquired"].cast(pa.int32()).to_numpy().astype("datetime64[D]")

    @cached_property
    def meters_per_degree(self) -> np.ndarray:
        """(n, 2) the scale of the local frame, east and north."""
        return compute_meters_per_degree(self.origins[:, 1])

    @cached_property
    def local_bounds(self) -> np.ndarray:
        """(n, 4) bounds in the local frame."""
        return (self.bounds - np.tile(self.origins, 2)) * np.tile(self.meters_per_degree, 2)

    @cached_property
    def observed_site_ids(self) -> np.ndarray:
        """The `site_id` of each row of `site_observations`."""
        return self.site_observations["site_id"].to_numpy()

    def decode_outlines(self, indices: np.ndarray) -> np.ndarray:
        """Decode outlines in longitude and latitude. Most installations never need this."""
        return shapely.from_wkb(self.table["geometry"].take(indices).to_numpy())

    def decode_local_outlines(
        self, indices: np.ndarray, shifts_m: np.ndarray | float = 0
    ) -> np.ndarray:
        """Decode outlines in the local frame.

        Args:
            indices: (m,) installation indices.
            shifts_m: (m, 2) meters east and north to add.

        Returns:
            (m,) geometries.
        """
        scales = self.meters_per_degree[indices]
        offsets = shifts_m / scales - self.origins[indices]
        return translate_and_scale(self.decode_outlines(indices), offsets, scales)


@dataclass(frozen=True)
class _ClusterGraph:
    """Everything read from a window. The nodes are the installations, then the known sites.

    Attributes:
        table: The installations.
        site_observations: The rows of the known sites, sorted by `site_id`.
        site_starts: (sites,) each site's first row in `site_observations`.
        observation_sites: (observations,) each row's index into `site_starts`.
        years: (nodes,) the year of an installation, or 0 for a site.
        bounds: (nodes, 4) bounds in longitude and latitude.
        keys: (nodes,) Hilbert keys.
        edges: (2, m) nodes within the search radius, the lower index first.
        clusters: (nodes,) labels of the connected components.
    """

    table: pa.Table
    site_observations: pa.Table
    site_starts: np.ndarray
    observation_sites: np.ndarray
    years: np.ndarray
    bounds: np.ndarray
    keys: np.ndarray
    edges: np.ndarray
    clusters: np.ndarray


def load_tile_installations(
    tile: HilbertTile,
    tables: Mapping[int, TableFile],
    site_observations: TableFile | None,
    search_radius_m: float,
    read_margin_m: int,
) -> TileInstallations:
    """Read the clusters that `tile` owns.

    Args:
        tile: The tile.
        tables: Each year's detections.
        site_observations: The previous run's site observations, or None on the first run.
        search_radius_m: The distance that connects two installations into a cluster.
        read_margin_m: The initial margin around the tile. It doubles with every retry.

    Returns:
        The installations and known sites of the clusters.
    """
    window = pad_lonlat_boxes(tile.bounds, read_margin_m)
    while True:
        graph = _read_cluster_graph(window, tables, site_observations, search_radius_m)
        touches_tile = np.isin(graph.clusters, graph.clusters[tile.contains_keys(graph.keys)])
        cluster_bounds = compute_total_bounds(graph.bounds[touches_tile])
        required = pad_lonlat_boxes(cluster_bounds, 1.1 * search_radius_m)
        if (required[:2] >= window[:2]).all() and (required[2:] <= window[2:]).all():
            return _select_owned_clusters(tile, graph)
        read_margin_m *= 2
        window = compute_total_bounds(np.stack([window, pad_lonlat_boxes(required, read_margin_m)]))


def _read_cluster_graph(
    window: np.ndarray,
    tables: Mapping[int, TableFile],
    site_observations: TableFile | None,
    search_radius_m: float,
) -> _ClusterGraph:
    year_tables = [table.read(window, None) for table in tables.values()]
    table = pa.concat_tables(year_tables)
    observations = SITE_OBSERVATIONS_SCHEMA.empty_table()
    if site_observations is not None:
        observations = site_observations.read(window).sort_by("site_id")
    _, site_starts, observation_sites = np.unique(
        observations["site_id"].to_numpy(), return_index=True, return_inverse=True
    )
    bounds = np.vstack([get_row_bounds(table), get_row_bounds(observations)[site_starts]])
    edges = find_nearby_pairs(bounds, search_radius_m)
    return _ClusterGraph(
        table=table,
        site_observations=observations,
        site_starts=site_starts,
        observation_sites=observation_sites,
        years=np.repeat([*tables, 0], [*map(len, year_tables), len(site_starts)]),
        bounds=bounds,
        keys=compute_hilbert_keys(bounds),
        edges=edges,
        clusters=label_connected_nodes(len(bounds), edges),
    )


def find_nearby_pairs(bounds: np.ndarray, search_radius_m: float) -> np.ndarray:
    """Return the (2, m) pairs of CRS84 `bounds` within the radius along both axes, lower first."""
    padded_boxes = shapely.box(*pad_lonlat_boxes(bounds, search_radius_m / 2).T)
    pairs = shapely.STRtree(padded_boxes).query(padded_boxes)
    return pairs[:, pairs[0] < pairs[1]]


def _find_anchors(graph: _ClusterGraph, is_site: np.ndarray) -> np.ndarray:
    """Return each node's anchor. A site is an anchor only in a cluster without installations."""
    order = np.argsort(graph.keys + is_site * _ABOVE_ALL_HILBERT_KEYS, stable=True)
    labels, first_members = np.unique(graph.clusters[order], return_index=True)
    return order[first_members][np.searchsorted(labels, graph.clusters)]


def _select_owned_clusters(tile: HilbertTile, graph: _ClusterGraph) -> TileInstallations:
    installation_count = len(graph.table)
    is_site = np.arange(len(graph.bounds)) >= installation_count
    anchors = _find_anchors(graph, is_site)
    cluster_keys = graph.keys[anchors]
    is_owned = tile.contains_keys(cluster_keys)

    nodes = np.flatnonzero(is_owned & ~is_site)
    nodes = nodes[np.lexsort((graph.keys[nodes], cluster_keys[nodes]))]
    is_owned_observation = is_owned[installation_count + graph.observation_sites]

    # In the result, an installation is its row in the table and a site is its first observation.
    result_indices = np.zeros(len(graph.bounds), int)
    result_indices[nodes] = np.arange(len(nodes))
    result_indices[is_site] = (is_owned_observation.cumsum() - 1)[graph.site_starts]

    edges = graph.edges[:, is_owned[graph.edges[0]] & ~is_site[graph.edges[0]]]
    return TileInstallations(
        table=graph.table.take(nodes).combine_chunks(),
        years=graph.years[nodes],
        bounds=graph.bounds[nodes],
        cluster_keys=cluster_keys[nodes],
        origins=compute_box_centers(graph.bounds[anchors[nodes]]),
        candidate_pairs=result_indices[edges[:, graph.years[edges[0]] < graph.years[edges[1]]]],
        site_observations=graph.site_observations.filter(is_owned_observation),
        site_pairs=result_indices[edges[:, is_site[edges[1]]]],
    )
