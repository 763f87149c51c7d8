"""Following installations through all years, to decide their capacity and how certain they are.

A lineage consists of the installations that are one physical object, without an interruption. A
site that is removed and later rebuilt keeps its ID, but has two lineages.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from solarscale.analysis.alignment.settings import ChangeSettings
from solarscale.analysis.capacity.model import SITE_CAPACITY_SCHEMA, CapacityModel
from solarscale.analysis.change_detection.classification import ChangeHistory, find_confirmed_rows
from solarscale.analysis.change_detection.installations import TileInstallations, find_nearby_pairs
from solarscale.analysis.change_detection.site_ids import SiteIds
from solarscale.atlas.schemas import CHANGE_STATUSES
from solarscale.geo.boxes import compute_group_bounds
from solarscale.geo.overlay import union_by_group
from solarscale.postprocessing.joining import label_connected_nodes

REVIEW_STATES = ("unreviewed", "accepted", "drawn")
"""In ascending order of precedence."""
FINAL_MISS_COUNT = 2
"""The number of observations without a detection that make a removal final."""
_NO_YEAR = np.iinfo(np.int32).max
_EPOCH_YEAR = 1970
_CAPACITY_BATCH_SIZE = 10_000
_ADDED, _REMOVED, _UNCHANGED = map(CHANGE_STATUSES.index, ("added", "removed", "unchanged"))


@dataclass(frozen=True)
class Lineages:
    """The m lineages of a tile's n installations.

    Attributes:
        labels: (n,) the lineage of each installation.
        capacity: m rows of SITE_CAPACITY_SCHEMA.
        previous_years: (m,) the last year that confirms its absence before it was built, or 0.
        first_years: (m,) the first year with a detection or a weak detection.
        confidences: (m,) the highest confidence of its installations.
        review_codes: (m,) indices into REVIEW_STATES.
        is_weak: (m,) whether its only evidence is one year's detection with a low confidence.
        is_off_building: (m,) whether it is unreviewed, small, and on no building footprint.
        is_removal_final: (n,) whether two aligned observations have missed the installation.
    """

    labels: np.ndarray
    capacity: pa.Table
    previous_years: np.ndarray
    first_years: np.ndarray
    confidences: np.ndarray
    review_codes: np.ndarray
    is_weak: np.ndarray
    is_off_building: np.ndarray
    is_removal_final: np.ndarray

    def get_kwp_per_m2(self, indices: np.ndarray) -> np.ndarray:
        """Return the conversion factor of the installations at `indices`."""
        return self.capacity["kwp_per_m2"].to_numpy()[self.labels[indices]]

    def find_provisional_rows(self, changes: np.ndarray) -> np.ndarray:
        """Return the `provisional` column for one year of `ChangeHistory.changes`."""
        indices = changes["installation"]
        is_doubtful = (self.is_weak | self.is_off_building)[self.labels[indices]]
        return is_doubtful | ((changes["status"] == _REMOVED) & ~self.is_removal_final[indices])


def trace_lineages(
    installations: TileInstallations,
    site_ids: SiteIds,
    history: ChangeHistory,
    model: CapacityModel,
    settings: ChangeSettings,
) -> Lineages:
    """Group a tile's installations into lineages, and describe those.

    Args:
        installations: The tile's installations.
        site_ids: Their finalized IDs.
        history: Their change history.
        model: The conversion to kWp.
        settings: The limits below which a site is provisional.

    Returns:
        The lineages.
    """
    labels, count = _label_lineages(installations, site_ids, history)
    years = installations.years
    first_detected_years = reduce_by_group(np.minimum, years, labels, count, _NO_YEAR)
    last_years = reduce_by_group(np.maximum, years, labels, count, 0)
    previous_years, first_years = _find_commissioning_years(history, labels, first_detected_years)

    # The outline of a lineage is what its newest observation of each part has detected.
    newest = np.flatnonzero(history.is_latest | (years == last_years[labels]))
    commissioning_years = np.where(previous_years > 0, (previous_years + first_years) / 2, np.nan)
    batches = [SITE_CAPACITY_SCHEMA.empty_table()]
    newest = newest[np.argsort(labels[newest], stable=True)]
    for start in range(0, count, _CAPACITY_BATCH_SIZE):
        stop = min(start + _CAPACITY_BATCH_SIZE, count)
        members = newest[slice(*np.searchsorted(labels[newest], [start, stop]))]
        outlines = decode_latest_outlines(installations, history, members)
        unions = union_by_group(outlines, labels[members] - start, stop - start)
        batches.append(
            model.describe_sites(unions, last_years[start:stop], commissioning_years[start:stop])
        )
    capacity = pa.concat_tables(batches).combine_chunks()

    states = pc.index_in(installations.table["review_state"], pa.array(REVIEW_STATES)).to_numpy()
    review_codes = reduce_by_group(np.maximum, states, labels, count, 0)
    confidence = installations.table["confidence"].to_numpy()
    confidences = reduce_by_group(np.maximum, confidence, labels, count, 0)
    is_weak = (first_detected_years == last_years) & (confidences < settings.strong_confidence)
    is_off_building = _find_small_ground_lineages(
        capacity,
        compute_group_bounds(installations.bounds[newest], labels[newest], count),
        np.bincount(labels[newest], history.areas_m2[newest], count),
        settings,
    )
    return Lineages(
        labels=labels,
        capacity=capacity,
        previous_years=previous_years,
        first_years=first_years,
        confidences=confidences,
        review_codes=review_codes,
        is_weak=is_weak & (review_codes == 0),
        is_off_building=is_off_building & (review_codes == 0),
        is_removal_final=_find_final_removals(history),
    )


def reduce_by_group(
    reducer: np.ufunc, values: np.ndarray, groups: np.ndarray, group_count: int, initial: object
) -> np.ndarray:
    """Reduce the (n,) `values` by their (n,) `groups`, starting from `initial` in every group."""
    result = np.full(group_count, initial, values.dtype)
    reducer.at(result, groups, values)
    return result


def link_equal_values(indices: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return (2, n) edges from each of `indices` to the first one that has the same value."""
    _, first_members, groups = np.unique(values, return_index=True, return_inverse=True)
    return np.stack([indices, indices[first_members][groups]])


def decode_latest_outlines(
    installations: TileInstallations, history: ChangeHistory, indices: np.ndarray
) -> np.ndarray:
    """Decode outlines, less the parts that a later detection has replaced."""
    remainders = history.remainders[indices]
    has_no_remainder = shapely.is_missing(remainders)
    return np.where(has_no_remainder, installations.decode_outlines(indices), remainders)


def get_year_starts(years: np.ndarray) -> np.ndarray:
    """Return January 1 of each year."""
    return (years - _EPOCH_YEAR).astype("datetime64[Y]").astype("datetime64[D]")


def _label_lineages(
    installations: TileInstallations, site_ids: SiteIds, history: ChangeHistory
) -> tuple[np.ndarray, int]:
    indices = np.arange(len(installations))
    edges = [np.stack([indices, history.successors])]
    edges.append(link_equal_values(indices[history.is_latest], site_ids.current[history.is_latest]))
    for year in np.unique(installations.years):
        in_year = installations.years == year
        edges.append(link_equal_values(indices[in_year], site_ids.assigned[in_year]))
    roots = label_connected_nodes(len(indices), np.hstack(edges))
    unique_roots, labels = np.unique(roots, return_inverse=True)
    return labels, len(unique_roots)


def _find_commissioning_years(
    history: ChangeHistory, labels: np.ndarray, first_detected_years: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each lineage's `previous_years` and `first_years`, from its change rows."""
    first_years = first_detected_years.copy()
    for changes in history.changes.values():
        unchanged = changes[changes["status"] == _UNCHANGED]
        np.minimum.at(first_years, labels[unchanged["installation"]], unchanged["previous_year"])

    previous_years = np.full(len(first_years), _NO_YEAR)
    for year, changes in history.changes.items():
        lineages = labels[changes["installation"]]
        is_addition = (changes["status"] == _ADDED) & find_confirmed_rows(changes)
        absent_years = np.where(is_addition, changes["previous_year"], 0)
        is_first = first_years[lineages] == year
        np.minimum.at(previous_years, lineages[is_first], absent_years[is_first])
    return np.where(previous_years == _NO_YEAR, 0, previous_years), first_years


def _find_small_ground_lineages(
    capacity: pa.Table, bounds: np.ndarray, areas_m2: np.ndarray, settings: ChangeSettings
) -> np.ndarray:
    """Neighbors are summed, because a plant may be detected as many small rows."""
    is_small = np.array(pc.equal(capacity["mounting"], "ground").to_numpy())
    ground = np.flatnonzero(is_small)
    pairs = find_nearby_pairs(bounds[ground], settings.search_radius_m)
    groups = label_connected_nodes(len(ground), pairs)
    is_small[ground] = np.bincount(groups, areas_m2[ground])[groups] < settings.min_ground_m2
    return is_small


def _find_final_removals(history: ChangeHistory) -> np.ndarray:
    is_final = history.miss_counts >= FINAL_MISS_COUNT
    for changes in history.changes.values():
        is_unaligned = (changes["status"] == _REMOVED) & changes["unaligned"]
        is_final[changes["installation"][is_unaligned]] = False
    return is_final
