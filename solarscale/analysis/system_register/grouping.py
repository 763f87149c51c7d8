"""Deciding which sites are one system: those on one building, near each other, or in one plant."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from solarscale.analysis.change_detection.installations import find_nearby_pairs
from solarscale.analysis.change_detection.lineages import link_equal_values
from solarscale.analysis.change_detection.site_history import MERGED
from solarscale.atlas.schemas import get_row_bounds
from solarscale.geo.boxes import compute_box_distances, pad_lonlat_boxes
from solarscale.geo.crs import compute_meters_per_degree
from solarscale.geo.overlay import translate_and_scale

MAX_LINK_DISTANCE_M = 500
"""Sites that are farther apart are on different buildings, even if the building IDs are equal."""
_NEIGHBOR_GAP_M = 4
_GROUND_GAP_RANGE_M = (8, 30)
_GROUND_GAP_FACTOR = 1.5
"""The gap allowed in a plant, per square root of the smaller site's area."""
_BLOCK_AREA_M2 = 1000
_BLOCK_GAP_M = 15
"""Without footprints, this gap is allowed between two sites of at least _BLOCK_AREA_M2."""


class SiteLinks(NamedTuple):
    """Pairs of row indices of a table of SITE_HISTORY_SCHEMA.

    Attributes:
        certain: (2, n) sites of one system.
        candidates: (2, m) sites that are one system if their outlines are near enough.
    """

    certain: np.ndarray
    candidates: np.ndarray


def find_site_links(sites: pa.Table) -> SiteLinks:
    """Link rows of SITE_HISTORY_SCHEMA without decoding their outlines."""
    bounds = get_row_bounds(sites)
    is_merged = sites["presence"].to_numpy() == MERGED
    merged = np.flatnonzero(is_merged)
    survivors = find_indices(sites["merged_into"].take(merged), sites["site_id"])
    merges = np.stack([merged, survivors])[:, survivors >= 0]

    is_rooftop = sites["building_id"].is_valid().to_numpy()
    rooftop = np.flatnonzero(is_rooftop & ~is_merged)
    buildings = sites["building_id"].take(rooftop).combine_chunks().dictionary_encode()
    building_links = rooftop[_link_by_building(bounds[rooftop], buildings.indices.to_numpy())]

    others = np.flatnonzero(~is_rooftop & ~is_merged)
    is_large = sites["area_m2"].to_numpy()[others] >= _BLOCK_AREA_M2
    in_plant = others[_find_ground_sites(sites)[others] | is_large]
    candidates = [
        others[find_nearby_pairs(bounds[others], _NEIGHBOR_GAP_M)],
        in_plant[find_nearby_pairs(bounds[in_plant], _GROUND_GAP_RANGE_M[1])],
    ]
    return SiteLinks(np.hstack([merges, building_links]), np.hstack(candidates))


def select_near_pairs(sites: pa.Table, outlines: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Select the candidates whose outlines are within the gap that their mounting allows.

    Args:
        sites: n rows of SITE_HISTORY_SCHEMA.
        outlines: (n,) their geometries.
        pairs: (2, m) row indices.

    Returns:
        The selected columns of `pairs`.
    """
    smaller_m2 = sites["area_m2"].to_numpy()[pairs].min(axis=0)
    gaps_m = np.select(
        [_find_ground_sites(sites)[pairs].all(axis=0), smaller_m2 >= _BLOCK_AREA_M2],
        [np.clip(_GROUND_GAP_FACTOR * np.sqrt(smaller_m2), *_GROUND_GAP_RANGE_M), _BLOCK_GAP_M],
        _NEIGHBOR_GAP_M,
    )
    origins = get_row_bounds(sites)[pairs[0], :2]
    scales = compute_meters_per_degree(origins[:, 1])
    first, second = (translate_and_scale(outlines[side], -origins, scales) for side in pairs)
    return pairs[:, shapely.dwithin(first, second, gaps_m)]


def find_indices(values: pa.ChunkedArray, keys: pa.ChunkedArray) -> np.ndarray:
    """Return the index in `keys` of each of `values`, or -1."""
    return pc.index_in(values, keys.combine_chunks()).fill_null(-1).to_numpy().astype(int)


def _find_ground_sites(sites: pa.Table) -> np.ndarray:
    return pc.equal(sites["mounting"], "ground").to_numpy()


def _link_by_building(bounds: np.ndarray, buildings: np.ndarray) -> np.ndarray:
    """Return edges that connect the sites of each building within MAX_LINK_DISTANCE_M."""
    edges = link_equal_values(np.arange(len(bounds)), buildings)
    padded_bounds = pad_lonlat_boxes(bounds, MAX_LINK_DISTANCE_M / 2)
    is_near = compute_box_distances(*padded_bounds[edges]) == 0
    all_edges = [edges[:, is_near]]

    # The sites that are far from the first one of their building are compared pairwise.
    scattered = np.flatnonzero(np.isin(buildings, buildings[~is_near]))
    scattered = scattered[np.argsort(buildings[scattered], stable=True)]
    for members in np.split(scattered, np.flatnonzero(np.diff(buildings[scattered])) + 1):
        all_edges.append(members[find_nearby_pairs(bounds[members], MAX_LINK_DISTANCE_M)])
    return np.hstack(all_edges)
