"""Assigning stable site IDs to installations.

An installation keeps the ID that the previous run assigned at its location. A new installation
takes the ID of the site that it matches. The remaining ones start new sites.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solarscale.analysis.change_detection.installations import TileInstallations
from solarscale.atlas.schemas import get_row_bounds
from solarscale.geo.boxes import (
    compute_box_areas,
    compute_box_centers,
    compute_box_distances,
    compute_box_iou,
    compute_intersection_areas,
)
from solarscale.postprocessing.matching import select_greedy_pairs

_FIRST_PROVISIONAL_ID = 1 << 60
"""An installation without a known site has this ID plus its index, until IDs are finalized."""
_NO_ID = np.iinfo(np.int64).max
_MIN_IDENTICAL_BOX_IOU = 0.999
_MIN_OVERLAP_FRACTION = 0.5


class RowMembers(NamedTuple):
    """The installations on one side, earlier or later, of a year's change rows.

    Attributes:
        indices: (m,) installation indices.
        rows: (m,) the change row of each installation.
        row_count: The number of change rows, including those without a member on this side.
    """

    indices: np.ndarray
    rows: np.ndarray
    row_count: int

    def count_by_row(self) -> np.ndarray:
        """Return the (row_count,) numbers of members."""
        return np.bincount(self.rows, minlength=self.row_count)

    def sum_by_row(self, values: np.ndarray) -> np.ndarray:
        """Return the (row_count,) sums of `values`, which has one value per member."""
        return np.bincount(self.rows, values, self.row_count)

    def select_members(self, mask: np.ndarray) -> RowMembers:
        """Return the members for which the (m,) `mask` is true."""
        return RowMembers(self.indices[mask], self.rows[mask], self.row_count)

    def select_rows(self, rows: np.ndarray) -> RowMembers:
        """Return the members of the change rows with the indices `rows`."""
        return self.select_members(np.isin(self.rows, rows))


@dataclass
class SiteIds:
    """The site IDs of a tile's n installations, updated as the years are compared in order.

    Attributes:
        installations: The tile's installations.
        assigned: (n,) each installation's site in the year of the installation.
        current: (n,) each installation's site after all merges so far.
        merged_into: The surviving ID for each ID that was merged.
        replacements: (n,) the ID that replaces each provisional ID; initially that ID itself.
    """

    installations: TileInstallations
    assigned: np.ndarray
    current: np.ndarray
    merged_into: dict[int, int]
    replacements: np.ndarray

    def assign_row_ids(self, before: RowMembers, after: RowMembers) -> np.ndarray:
        """Propagate IDs across the change rows of one year, and record merges.

        Args:
            before: The installations of earlier years.
            after: The installations of the compared year.

        Returns:
            (row_count,) each row's site: the lowest known ID of its later side, or else the lowest
            ID of its earlier side. It may be provisional.
        """
        before_ids = self.current[before.indices]
        after_ids = self.current[after.indices]
        min_before_ids = _compute_min_ids(before, before_ids)
        min_after_ids = _compute_min_ids(after, after_ids)
        uses_after_id = _is_known(min_after_ids) | (min_before_ids == _NO_ID)
        row_ids = np.where(uses_after_id, min_after_ids, min_before_ids)
        after_ids = np.where(_is_known(after_ids), after_ids, row_ids[after.rows])
        self.assigned[after.indices] = after_ids
        self.current[after.indices] = after_ids

        # A backfilled or rescanned year inherits its IDs from the years after it.
        unknown_ids = np.where(_is_known(before_ids), _NO_ID, before_ids)
        provisional_ids = _compute_min_ids(before, unknown_ids)
        inherits = (provisional_ids != _NO_ID) & _is_known(row_ids) & ~np.isin(row_ids, before_ids)
        self.replacements[provisional_ids[inherits] - _FIRST_PROVISIONAL_ID] = row_ids[inherits]

        is_merged = (min_after_ids[before.rows] != _NO_ID) & ~np.isin(before_ids, after_ids)
        surviving_ids = row_ids[before.rows[is_merged]]
        self.current[before.indices[is_merged]] = surviving_ids
        self.merged_into.update(
            zip(before_ids[is_merged].tolist(), surviving_ids.tolist(), strict=True)
        )
        return row_ids

    def finalize_ids(self, tolerance_m: float) -> int:
        """Replace all provisional IDs. New sites get the tile-local IDs -1, -2 and so on.

        Args:
            tolerance_m: The maximum distance at which a new site reuses the ID of a known site
                that has no installations left.

        Returns:
            The number of new sites.
        """
        self._reuse_orphaned_ids(tolerance_m)
        site_ids = self.resolve_ids(self.assigned)
        new_ids = np.unique(site_ids[~_is_known(site_ids)])
        self.replacements[new_ids - _FIRST_PROVISIONAL_ID] = -1 - np.arange(len(new_ids))
        merges = np.array(list(self.merged_into.items()), np.int64).reshape(-1, 2)
        self.merged_into = {
            merged_id: surviving_id
            for merged_id, surviving_id in self.resolve_ids(merges).tolist()
            if merged_id != surviving_id
        }
        self.assigned = self.resolve_ids(self.assigned)
        self.current = self.resolve_ids(self.current)
        return len(new_ids)

    def resolve_ids(self, site_ids: np.ndarray) -> np.ndarray:
        """Return a copy of `site_ids` with each provisional ID replaced."""
        is_provisional = ~_is_known(site_ids)
        replacement_indices = site_ids[is_provisional] - _FIRST_PROVISIONAL_ID
        resolved_ids = site_ids.copy()
        resolved_ids[is_provisional] = self.replacements[replacement_indices]
        return resolved_ids

    def find_surviving_id(self, site_id: int) -> int | None:
        """Follow the merges of `site_id` to their end. Return None if it was not merged."""
        chain = [site_id]
        while True:
            next_id = self.merged_into.get(chain[-1])
            if next_id is None or next_id in chain:
                return chain[-1] if len(chain) > 1 else None
            chain.append(next_id)

    def _reuse_orphaned_ids(self, tolerance_m: float) -> None:
        installations = self.installations
        indices, observations = _pair_with_observations(installations)
        site_ids = self.resolve_ids(self.assigned)
        id_pairs = np.stack([site_ids[indices], installations.observed_site_ids[observations]])

        boxes = installations.local_bounds[indices]
        origins = np.tile(installations.origins[indices], 2)
        scales = np.tile(installations.meters_per_degree[indices], 2)
        observed_bounds = get_row_bounds(installations.site_observations, "box")[observations]
        observed_boxes = (observed_bounds - origins) * scales
        center_offsets = compute_box_centers(boxes) - compute_box_centers(observed_boxes)

        is_allowed = ~_is_known(id_pairs[0]) & ~np.isin(id_pairs[1], site_ids)
        is_allowed &= compute_box_distances(boxes, observed_boxes) <= tolerance_m
        is_selected = select_greedy_pairs(id_pairs, np.hypot(*center_offsets.T), is_allowed)
        provisional_ids, orphaned_ids = id_pairs[:, is_selected]
        self.replacements[provisional_ids - _FIRST_PROVISIONAL_ID] = orphaned_ids
        for site_id in orphaned_ids.tolist():
            self.merged_into.pop(site_id, None)


def restore_site_ids(installations: TileInstallations) -> SiteIds:
    """Look up the IDs that the previous run assigned.

    The lookup is by year and box, because a rescan changes an installation's `id` column.

    Args:
        installations: The tile's installations and site observations.

    Returns:
        The IDs before any year is compared. Installations without a known site have provisional
        IDs. A site whose installation now has another site's ID is merged into that site.
    """
    provisional_ids = _FIRST_PROVISIONAL_ID + np.arange(len(installations))
    indices, known_ids = _match_observations(installations)
    assigned = provisional_ids.copy()
    assigned[indices] = known_ids  # The last write, which is the best match, remains.
    is_merged = ~np.isin(known_ids, assigned)
    surviving_ids = assigned[indices[is_merged]]
    merged_into = dict(zip(known_ids[is_merged].tolist(), surviving_ids.tolist(), strict=True))
    return SiteIds(installations, assigned, assigned.copy(), merged_into, provisional_ids)


def _match_observations(installations: TileInstallations) -> tuple[np.ndarray, np.ndarray]:
    """Return installations and the sites observed there in the same year, by ascending box IoU."""
    indices, observations = _pair_with_observations(installations)
    observed_years = installations.site_observations["year"].to_numpy()
    is_same_year = installations.years[indices] == observed_years[observations]
    indices = indices[is_same_year]
    observations = observations[is_same_year]

    boxes = installations.bounds[indices]
    observed_boxes = get_row_bounds(installations.site_observations, "box")[observations]
    box_iou = compute_box_iou(boxes, observed_boxes)
    smaller_areas = np.minimum(compute_box_areas(boxes), compute_box_areas(observed_boxes))
    overlap_areas = compute_intersection_areas(boxes, observed_boxes)
    is_match = overlap_areas >= _MIN_OVERLAP_FRACTION * smaller_areas

    # A pair of identical boxes excludes all other matches of either box.
    is_identical = box_iou > _MIN_IDENTICAL_BOX_IOU
    has_identical = np.isin(observations, observations[is_identical])
    has_identical |= np.isin(indices, indices[is_identical])
    is_match &= is_identical | ~has_identical

    order = np.flatnonzero(is_match)[np.argsort(box_iou[is_match], stable=True)]
    return indices[order], installations.observed_site_ids[observations[order]]


def _pair_with_observations(installations: TileInstallations) -> tuple[np.ndarray, np.ndarray]:
    """Expand `site_pairs` to pairs of an installation and each observation of a nearby site."""
    indices, starts = installations.site_pairs
    site_ids = installations.observed_site_ids
    counts = np.searchsorted(site_ids, site_ids[starts], "right") - starts
    offsets = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.repeat(indices, counts), np.repeat(starts, counts) + offsets


def _is_known(site_ids: np.ndarray) -> np.ndarray:
    return site_ids < _FIRST_PROVISIONAL_ID


def _compute_min_ids(members: RowMembers, site_ids: np.ndarray) -> np.ndarray:
    """Return the lowest of the members' `site_ids` in each row, or `_NO_ID` without members."""
    min_ids = np.full(members.row_count, _NO_ID)
    np.minimum.at(min_ids, members.rows, site_ids)
    return min_ids
