"""Assigning entries and systems to regions, and totaling both sides by region."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solarscale.analysis.aggregation.region_sets import (
    DEFAULT_REGION_SET,
    read_region_set,
    read_region_sets,
)
from solarscale.analysis.reconciliation.comparison import Comparison, Status
from solarscale.analysis.reconciliation.entries import Entries
from solarscale.analysis.reconciliation.observation import ObservationHistory
from solarscale.atlas.store import Atlas
from solarscale.core.errors import Parameter
from solarscale.geo.regions import ALL_REGIONS, OUTSIDE_REGION, Regions

UNKNOWN_REGION = "(unknown)"
"""The region of the entries that have neither a position nor a known region."""
MIN_OBSERVED_FRACTION = 0.9
"""The part of a region that must be observed to compare its entries without a position."""

_COUNT_COLUMNS = {
    "entries": "official_kwp",
    "systems": "mapped_kwp",
    **{name: f"{name}_kwp" for name in (*(status.name.lower() for status in Status), "unlocated")},
}
TOTALS_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("region_set", "region_id", "region")),
        *(
            field
            for count_name, kwp_name in _COUNT_COLUMNS.items()
            for field in ((count_name, pa.int64()), (kwp_name, pa.float64()))
        ),
        ("observed_fraction", pa.float64()),
        ("difference_kwp", pa.float64()),
    ]
)

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class SelectedRegionSet:
    """The regions to total by, with the region that each entry's region column names.

    Attributes:
        name: The set's name, or None if the atlas has no set.
        regions: Its regions. Their indices continue with `OUTSIDE_REGION` and `UNKNOWN_REGION`.
        named_indices: (n,) the region that each entry names, or -1.
    """

    name: str | None
    regions: Regions
    named_indices: np.ndarray

    @property
    def ids(self) -> list[str]:
        """The id for each region index."""
        return [*self.regions.ids, OUTSIDE_REGION, UNKNOWN_REGION]

    @property
    def names(self) -> list[str]:
        """The name for each region index."""
        return [*self.regions.names, OUTSIDE_REGION, UNKNOWN_REGION]


@dataclass(frozen=True)
class RegionalComparison:
    """A comparison, completed by the entries that have only a region.

    Attributes:
        comparison: The matches.
        region_set: The regions.
        entry_regions: (n,) the region index of each entry; that of its system if it is matched.
        system_regions: (m,) the region index of each system.
        statuses: (n,) the final `Status` of each entry.
        is_unregistered: (m,) the systems that are listed as unregistered.
        is_listed: (r,) whether a region's unregistered systems can be identified.
        observed_fractions: (r,) the observed part of each region with unlocated entries, or NaN.
    """

    comparison: Comparison
    region_set: SelectedRegionSet
    entry_regions: np.ndarray
    system_regions: np.ndarray
    statuses: np.ndarray
    is_unregistered: np.ndarray
    is_listed: np.ndarray
    observed_fractions: np.ndarray

    def compute_totals(self) -> list[dict[str, Any]]:
        """Return rows of `TOTALS_SCHEMA`: the regions with entries or systems, and then `all`."""
        region_set = self.region_set
        columns = self._sum_columns()
        has_rows = (columns["entries"] + columns["systems"] > 0) & bool(region_set.name)
        # The sum of a column is NaN, and so null, if that of any region is.
        totals = {name: values.sum() for name, values in columns.items()}
        columns["observed_fraction"] = self.observed_fractions
        ids, names = region_set.ids, region_set.names
        rows = [
            {"region_set": region_set.name, "region_id": ids[index], "region": names[index]}
            | _convert_values({name: values[index] for name, values in columns.items()})
            for index in np.flatnonzero(has_rows)
        ]
        all_row = dict.fromkeys(("region_set", "region_id", "region"), ALL_REGIONS)
        return [*rows, all_row | _convert_values({**totals, "observed_fraction": np.nan})]

    def _sum_columns(self) -> dict[str, np.ndarray]:
        entries, systems = self.comparison.entries, self.comparison.systems
        region_count = len(self.is_listed)
        is_unlocated = ~entries.is_located & (self.statuses == Status.UNOBSERVED)
        entry_masks = {
            "entries": np.ones(len(entries), bool),
            "matched": self.statuses == Status.MATCHED,
            "not_found": self.statuses == Status.NOT_FOUND,
            "too_recent": self.statuses == Status.TOO_RECENT,
            "unobserved": (self.statuses == Status.UNOBSERVED) & ~is_unlocated,
            "unlocated": is_unlocated,
        }
        system_masks = {
            "systems": np.ones(len(systems), bool),
            "unregistered": self.is_unregistered,
        }
        columns = {}
        for masks, regions, kwp in (
            (entry_masks, self.entry_regions, entries.kwp),
            (system_masks, self.system_regions, systems.kwp),
        ):
            for name, mask in masks.items():
                counts = np.bincount(regions[mask], minlength=region_count)
                sums = np.bincount(regions[mask], np.nan_to_num(kwp[mask]), region_count)
                is_unknown = len(kwp) > 0 and np.isnan(kwp).all()
                columns[name] = counts
                columns[_COUNT_COLUMNS[name]] = np.where(is_unknown, np.nan, sums)
        for name in ("unregistered", "unregistered_kwp"):
            is_undecided = ~self.is_listed & (columns["systems"] > 0)
            columns[name] = np.where(is_undecided, np.nan, columns[name])

        compared_kwp = columns["matched_kwp"] + columns["not_found_kwp"] + columns["unlocated_kwp"]
        is_observed = self.observed_fractions >= MIN_OBSERVED_FRACTION
        is_comparable = is_observed | (columns["unlocated"] == 0)
        differences = columns["mapped_kwp"] - compared_kwp
        columns["difference_kwp"] = np.where(is_comparable, differences, np.nan)
        return columns


def _convert_values(values: dict[str, Any]) -> dict[str, int | float | None]:
    converted: dict[str, int | float | None] = {}
    for name in TOTALS_SCHEMA.names[3:]:
        convert = int if name in _COUNT_COLUMNS else float
        converted[name] = None if np.isnan(values[name]) else convert(values[name])
    return converted


def select_region_set(atlas: Atlas, name: str | None, entries: Entries) -> SelectedRegionSet:
    """Select a stored region set, and look up the entries' region column in it.

    Args:
        atlas: The atlas.
        name: The set. The default is the one that knows the most values of the region column, or
            else the default set, or else the first.
        entries: The official entries.

    Returns:
        The set. Without a region column, it may have no regions.

    Raises:
        InputError: The set does not exist, or it has no region for any entry that needs one.
    """
    column = entries.regions
    sets = {} if name else read_region_sets(atlas)
    if name or (column and not sets and not entries.is_located.any()):
        sets = dict([read_region_set(atlas, name)])
    named_indices = np.full(len(entries), -1, np.int32)
    if not sets:
        return SelectedRegionSet(None, Regions.create_empty(), named_indices)
    set_names = sorted(sets, key=lambda set_name: set_name != DEFAULT_REGION_SET)
    if column is None:
        return SelectedRegionSet(set_names[0], sets[set_names[0]], named_indices)

    values = pc.unique(column.cells)
    indices_by_set = {key: sets[key].find_indices(values.to_pylist()) for key in set_names}
    name = max(set_names, key=lambda key: (indices_by_set[key] >= 0).sum())
    named_indices[:] = indices_by_set[name][pc.index_in(column.cells, values).to_numpy()]
    is_unknown = ~entries.is_located & (named_indices < 0)
    if is_unknown.any():
        error = column.build_error(
            is_unknown.argmax(),
            f", which is not the id or the unique name of a region in the set '{name}' "
            f"(rows like this: {is_unknown.sum()}). Check ",
            Parameter("region_column"),
            " and ",
            Parameter("region_set"),
            ".",
        )
        if is_unknown.all():
            raise error
        _logger.warning(error.message)
    return SelectedRegionSet(name, sets[name], named_indices)


def compare_regions(
    comparison: Comparison, region_set: SelectedRegionSet, history: ObservationHistory
) -> RegionalComparison:
    """Assign regions, date the entries without a position, and list the unregistered systems.

    Where most entries have no position, a system without a match probably has an entry too, so it
    is not listed.
    """
    entries, matches = comparison.entries, comparison.matches
    regions = region_set.regions
    region_count = len(region_set.ids)
    unknown_index = region_count - 1
    is_located = entries.is_located
    is_matched = matches.system_indices >= 0
    system_regions = _locate_points(regions, comparison.systems.centers)
    entry_regions = np.where(region_set.named_indices < 0, unknown_index, region_set.named_indices)
    entry_regions[is_matched] = system_regions[matches.system_indices[is_matched]]
    is_unmatched = is_located & ~is_matched
    entry_regions[is_unmatched] = _locate_points(regions, entries.points[is_unmatched])

    observed_fractions = np.full(region_count, np.nan)
    last_years = np.full(region_count, max(history.date_ranges))
    measured_indices = np.setdiff1d(entry_regions[~is_located], [unknown_index])
    if len(measured_indices):
        coverage = history.measure_regions(regions.polygons[measured_indices])
        observed_fractions[measured_indices] = coverage.fractions
        last_years[measured_indices] = coverage.last_years
    indices = np.flatnonzero(~is_located)
    is_recent = history.find_recent(
        entries.periods[indices, 1], last_years[entry_regions[indices]], entries.points[indices]
    )
    statuses = comparison.statuses.copy()
    statuses[indices[is_recent]] = Status.TOO_RECENT

    located_counts = np.bincount(entry_regions[is_located], minlength=region_count)
    unlocated_counts = np.bincount(entry_regions[indices[~is_recent]], minlength=region_count)
    is_listed = unlocated_counts <= located_counts
    if not is_located.any() or unlocated_counts[unknown_index] > located_counts.sum():
        is_listed[:] = False
    is_unregistered = (matches.main_indices < 0) & is_listed[system_regions]
    return RegionalComparison(
        comparison,
        region_set,
        entry_regions,
        system_regions,
        statuses,
        is_unregistered,
        is_listed,
        observed_fractions,
    )


def _locate_points(regions: Regions, points: np.ndarray) -> np.ndarray:
    return regions.locate_points(points) if len(regions) else np.zeros(len(points), int)
