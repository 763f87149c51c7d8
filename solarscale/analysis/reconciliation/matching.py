"""Assigning official entries to systems, given the candidate pairs.

The assignment minimizes a sum of negative log-likelihoods: of each entry's distance from its
system, of the ratio of each system's official capacity to its mapped one, and of the entries and
systems that are left over. It is a local search, because the capacity term couples the entries of
one system, which a linear assignment cannot express.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

_DEFAULT_POSITION_ERROR_M = 5.0
_MIN_CALIBRATION_PAIRS = 30

_MIN_POSITION_ERROR_M = 4.0
"""An exact address point is still this far from the panels."""
_RAYLEIGH_QUANTILE = 0.8
_POSITION_DEGREES_OF_FREEDOM = 12
_CAPACITY_DEGREES_OF_FREEDOM = 4
_DEFAULT_CAPACITY_ERROR = 0.3
_MIN_CAPACITY_ERROR = 0.15
_MAD_TO_SIGMA = 1.4826

_UNMATCHED_ENTRY_COST = 4.5
_UNMATCHED_SYSTEM_COST = 2.0
_EXTRA_ENTRY_COST = 1.5
_UNKNOWN_CAPACITY_COST = 0.5
_MAX_SINGLE_CAPACITY_COST = 4.5
"""An entry next to a system without entries matches it even if its capacity is wrong."""
_OTHER_BUILDING_COST = 1.0
_EXACT_OTHER_BUILDING_COST = 4.5
"""Applies if `_MIN_EXACT_FRACTION` of the entries near systems lie on a building or system."""
_MIN_EXACT_FRACTION = 0.9
_RECENT_ENTRY_COST = 3.0
_MIN_PART_GAIN = 1.5
_MAX_PART_RATIO = 1.25
"""Additional parts may bring the mapped capacity up to this multiple of the official one."""
_FORBIDDEN_COST = 1000.0

_LOAD_ROWS = 4
"""A load sums over a system's entries: their count, kWp, unknown capacities and recent dates."""
_BATCH_ENTRIES = 20_000
_MAX_ROUNDS = 100
_MAX_DISPLACED_GROUP = 3
_MIN_GAIN = 1e-3


class Pairs(NamedTuple):
    """Candidate pairs, as (p,) arrays.

    Attributes:
        entry_indices: The entry of each pair.
        system_indices: The system of each pair.
        distances_m: The distance from the entry to the system's outline.
        offsets_m: The mean of the distances to the edge and to the center, of the outline or of
            its building, whichever is less. It estimates the entry's position error.
        is_inside: The entry lies on the system or on its building, or its polygon contains the
            system's center.
    """

    entry_indices: np.ndarray
    system_indices: np.ndarray
    distances_m: np.ndarray
    offsets_m: np.ndarray
    is_inside: np.ndarray

    def select(self, selection: np.ndarray | slice) -> Pairs:
        """Return the pairs at an index array, a mask or a slice."""
        return Pairs(*(column[selection] for column in self))


class EntryAttributes(NamedTuple):
    """The (n,) properties of the entries that affect matching.

    Attributes:
        kwp: The official capacity, or NaN.
        is_recent: The entry was commissioned after the imagery.
        is_on_building: The entry lies on any building footprint.
    """

    kwp: np.ndarray
    is_recent: np.ndarray
    is_on_building: np.ndarray


@dataclass(frozen=True)
class ErrorModel:
    """How the official register deviates from the map.

    Attributes:
        position_error_m: The standard deviation of each coordinate.
        capacity_ratio: The median of official over mapped kWp.
        capacity_error: The standard deviation of the logarithm of that ratio.
        other_building_cost: The cost of matching an entry that lies on another building.
    """

    position_error_m: float
    capacity_ratio: float
    capacity_error: float
    other_building_cost: float

    def compute_capacity_costs(
        self, official_kwp: np.ndarray, mapped_kwp: np.ndarray
    ) -> np.ndarray:
        """Return the cost of each disagreement between two positive capacities."""
        deviations = np.log(official_kwp / mapped_kwp / self.capacity_ratio) / self.capacity_error
        return _compute_student_costs(deviations, _CAPACITY_DEGREES_OF_FREEDOM, dimensions=1)

    def compute_position_costs(self, offsets_m: np.ndarray) -> np.ndarray:
        """Return the cost of each position error."""
        deviations = offsets_m / self.position_error_m
        return _compute_student_costs(deviations, _POSITION_DEGREES_OF_FREEDOM, dimensions=2)


@dataclass(frozen=True)
class Matches:
    """The result of `match_entries`.

    Attributes:
        system_indices: (n,) the system of each entry, or -1.
        distances_m: (n,) the distance to that system's outline, or NaN.
        main_indices: (m,) for each system, its own index if it has entries, the index of the system
            that it is an additional part of, or -1.
    """

    system_indices: np.ndarray
    distances_m: np.ndarray
    main_indices: np.ndarray

    def sum_by_main_system(self, system_values: np.ndarray) -> np.ndarray:
        """Return (m,) sums of `system_values` over each matched system and its parts."""
        is_matched = self.main_indices >= 0
        system_count = len(self.main_indices)
        return np.bincount(self.main_indices[is_matched], system_values[is_matched], system_count)

    def sum_by_system(self, entry_values: np.ndarray) -> np.ndarray:
        """Return (m,) sums of `entry_values` over the entries of each system."""
        is_matched = self.system_indices >= 0
        system_count = len(self.main_indices)
        return np.bincount(self.system_indices[is_matched], entry_values[is_matched], system_count)


def _compute_student_costs(
    deviations: np.ndarray, degrees_of_freedom: int, dimensions: int
) -> np.ndarray:
    return (degrees_of_freedom + dimensions) / 2 * np.log1p(deviations**2 / degrees_of_freedom)


def find_group_starts(sorted_keys: np.ndarray) -> np.ndarray:
    """Return the index of the first of each run of equal, non-negative keys."""
    return np.flatnonzero(np.diff(sorted_keys, prepend=-1))


def estimate_log_spread(ratios: np.ndarray) -> tuple[float, float]:
    """Return the median of positive `ratios`, and the robust deviation of their logarithm."""
    log_ratios = np.log(ratios)
    median = np.median(log_ratios)
    return float(np.exp(median)), float(_MAD_TO_SIGMA * np.median(np.abs(log_ratios - median)))


def estimate_error_model(
    pairs: Pairs,
    entries: EntryAttributes,
    system_kwp: np.ndarray,
    position_error_m: float | None = None,
) -> ErrorModel:
    """Estimate the register's errors from each entry's nearest system.

    Args:
        pairs: The candidates, sorted by entry and then by `offsets_m`.
        entries: The entries.
        system_kwp: (m,) the mapped capacities.
        position_error_m: Replaces the estimate of the position error.

    Returns:
        The model. With fewer than `_MIN_CALIBRATION_PAIRS` entries, its errors are defaults.
    """
    nearest = pairs.select(find_group_starts(pairs.entry_indices))
    nearest = nearest.select(~entries.is_recent[nearest.entry_indices])
    if position_error_m is None and len(nearest.offsets_m) >= _MIN_CALIBRATION_PAIRS:
        quantile_m = np.quantile(nearest.offsets_m, _RAYLEIGH_QUANTILE)
        estimate_m = quantile_m / np.sqrt(-2 * np.log(1 - _RAYLEIGH_QUANTILE))
        position_error_m = max(float(estimate_m), _MIN_POSITION_ERROR_M)

    official_kwp = np.bincount(
        nearest.system_indices, entries.kwp[nearest.entry_indices], len(system_kwp)
    )
    is_comparable = official_kwp > 0
    ratios = official_kwp[is_comparable] / system_kwp[is_comparable]
    capacity_ratio, capacity_error = 1.0, _DEFAULT_CAPACITY_ERROR
    if len(ratios) >= _MIN_CALIBRATION_PAIRS:
        capacity_ratio, spread = estimate_log_spread(ratios)
        capacity_error = max(spread, _MIN_CAPACITY_ERROR)

    is_placed = nearest.is_inside | entries.is_on_building[nearest.entry_indices]
    is_exact = is_placed.sum() >= _MIN_EXACT_FRACTION * len(is_placed)
    return ErrorModel(
        position_error_m or _DEFAULT_POSITION_ERROR_M,
        capacity_ratio,
        capacity_error,
        _EXACT_OTHER_BUILDING_COST if is_exact else _OTHER_BUILDING_COST,
    )


def match_entries(
    pairs: Pairs, entries: EntryAttributes, system_kwp: np.ndarray, model: ErrorModel
) -> Matches:
    """Assign each entry to at most one system, and then add the systems that are parts of those.

    Args:
        pairs: The candidates, sorted by entry and then by `offsets_m`. Entries are in spatial
            order, because they are optimized in batches.
        entries: The entries.
        system_kwp: (m,) the mapped capacities, all positive.
        model: The register's errors.

    Returns:
        The matches. An entry that lies on a system or its building is matched unless it is recent.
        A recent entry matches only a system that has no other entry.
    """
    entry_count = len(entries.kwp)
    system_indices = np.full(entry_count, -1, np.int32)
    distances_m = np.full(entry_count, np.nan, np.float32)
    loads = np.zeros((_LOAD_ROWS, len(system_kwp)), np.float32)
    batch_starts = np.arange(0, entry_count + _BATCH_ENTRIES, _BATCH_ENTRIES)
    for start, stop in pairwise(np.searchsorted(pairs.entry_indices, batch_starts)):
        if start == stop:
            continue
        batch = pairs.select(slice(start, stop))
        chosen = batch.select(_LocalSearch(batch, entries, system_kwp, loads, model).solve())
        system_indices[chosen.entry_indices] = chosen.system_indices
        distances_m[chosen.entry_indices] = chosen.distances_m
    main_indices = np.full(len(system_kwp), -1, np.int32)
    matched_indices = system_indices[system_indices >= 0]
    main_indices[matched_indices] = matched_indices
    matches = Matches(system_indices, distances_m, main_indices)
    _add_parts(matches, pairs, entries, system_kwp, model)
    return matches


class _Moves(NamedTuple):
    """Moves that activate one option, or two that belong to different entries."""

    gains: np.ndarray
    first_options: np.ndarray
    second_options: np.ndarray


class _LocalSearch:
    """Improves the assignment of a batch of entries by independent moves, in rounds.

    An option assigns one entry to one target. Targets are the systems, followed by one cost-free
    target per entry that represents no match.
    """

    def __init__(
        self,
        pairs: Pairs,
        entries: EntryAttributes,
        system_kwp: np.ndarray,
        shared_loads: np.ndarray,
        model: ErrorModel,
    ) -> None:
        """`shared_loads` holds the entries of earlier batches, and `solve` adds to it."""
        self._model = model
        self._shared_loads = shared_loads
        entry_indices, pair_entries = np.unique(pairs.entry_indices, return_inverse=True)
        self._system_indices, pair_targets = np.unique(pairs.system_indices, return_inverse=True)
        entry_count = len(entry_indices)
        system_count = len(self._system_indices)
        self._pair_count = len(pair_entries)

        kwp = entries.kwp[entry_indices]
        is_recent = entries.is_recent[entry_indices]
        self._entry_loads = np.stack(
            [np.ones(entry_count), np.nan_to_num(kwp), np.isnan(kwp), is_recent]
        )
        self._target_kwp = np.append(system_kwp[self._system_indices], np.ones(entry_count))
        self._loads = np.zeros((_LOAD_ROWS, system_count + entry_count))
        self._loads[:, :system_count] = shared_loads[:, self._system_indices]

        is_on_other_building = entries.is_on_building[pairs.entry_indices] & ~pairs.is_inside
        pair_costs = model.compute_position_costs(pairs.offsets_m)
        pair_costs += model.other_building_cost * is_on_other_building
        pair_costs += _RECENT_ENTRY_COST * is_recent[pair_entries]
        is_inside = np.bincount(pair_entries, pairs.is_inside) > 0
        unmatched_costs = np.where(is_inside & ~is_recent, _FORBIDDEN_COST, _UNMATCHED_ENTRY_COST)
        self._costs = np.append(pair_costs, unmatched_costs)
        self._entries = np.append(pair_entries, np.arange(entry_count))
        self._targets = np.append(pair_targets, system_count + np.arange(entry_count))

        nearest_options = find_group_starts(pair_entries)
        is_plausible = (pair_costs[nearest_options] < unmatched_costs) & ~is_recent
        unmatched_options = self._pair_count + np.arange(entry_count)
        self._chosen = np.where(is_plausible, nearest_options, unmatched_options)
        np.add.at(self._loads.T, self._targets[self._chosen], self._entry_loads.T)

    def solve(self) -> np.ndarray:
        """Return the indices of the chosen pairs."""
        is_dirty = np.ones(len(self._target_kwp), bool)
        for _ in range(_MAX_ROUNDS):
            moves = self._find_moves(is_dirty)
            if not len(moves.gains):
                break
            is_dirty = self._apply_moves(moves)
        system_count = len(self._system_indices)
        self._shared_loads[:, self._system_indices] = self._loads[:, :system_count]
        return self._chosen[self._chosen < self._pair_count]

    def _compute_target_costs(
        self, targets: np.ndarray, load_changes: np.ndarray | float = 0
    ) -> np.ndarray:
        count, kwp, unknown_count, recent_count = self._loads[:, targets] + load_changes
        costs = self._model.compute_capacity_costs(np.maximum(kwp, 1e-3), self._target_kwp[targets])
        costs = np.where(count == 1, np.minimum(costs, _MAX_SINGLE_CAPACITY_COST), costs)
        costs = np.where(unknown_count > 0, _UNKNOWN_CAPACITY_COST, costs)
        costs += _EXTRA_ENTRY_COST * (count - 1)
        costs += _FORBIDDEN_COST * ((recent_count > 0) & (recent_count < count))
        costs = np.where(count > 0, costs, _UNMATCHED_SYSTEM_COST)
        return np.where(targets < len(self._system_indices), costs, 0)

    def _find_moves(self, is_dirty: np.ndarray) -> _Moves:
        """List the moves that lower the cost and involve a target whose mask value is True."""
        sources = self._targets[self._chosen]
        target_costs = self._compute_target_costs(np.arange(len(self._target_kwp)))
        options = np.flatnonzero(self._targets != sources[self._entries])
        # A displacement also depends on the targets that are one step further.
        is_affected = is_dirty[self._targets[options]] | is_dirty[sources[self._entries[options]]]
        is_near = is_dirty.copy()
        is_near[sources[self._entries[options[is_affected]]]] = True
        is_near[self._targets[options[is_affected]]] = True
        options = options[
            is_near[self._targets[options]] | is_near[sources[self._entries[options]]]
        ]

        entries = self._entries[options]
        targets = self._targets[options]
        sources = sources[entries]
        loads = self._entry_loads[:, entries]
        position_gains = self._costs[self._chosen[entries]] - self._costs[options]
        leave_gains = target_costs[sources] - self._compute_target_costs(sources, -loads)
        join_gains = target_costs[targets] - self._compute_target_costs(targets, loads)
        single_gains = position_gains + leave_gains + join_gains

        # In a displacement, `second` moves an entry out of the target that `first` moves one into.
        first, second = self._join_options(targets, sources)
        is_swap = targets[second] == sources[first]
        gains = position_gains[first] + position_gains[second] + target_costs[targets[first]]
        gains += np.where(
            is_swap, target_costs[sources[first]], leave_gains[first] + join_gains[second]
        )
        is_promising = gains > _MIN_GAIN  # The remaining terms cannot be positive.
        first, second = first[is_promising], second[is_promising]
        gains, is_swap = gains[is_promising], is_swap[is_promising]
        load_changes = loads[:, first] - loads[:, second]
        gains -= self._compute_target_costs(targets[first], load_changes)
        gains -= is_swap * self._compute_target_costs(sources[first], -load_changes)

        gains = np.append(single_gains, gains)
        is_improving = gains > _MIN_GAIN
        first_options = np.append(options, options[first])[is_improving]
        second_options = np.append(options, options[second])[is_improving]
        return _Moves(gains[is_improving], first_options, second_options)

    def _join_options(
        self, targets: np.ndarray, sources: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return all index pairs for which the first's target is the second's source."""
        order = np.argsort(sources, stable=True)
        source_counts = np.bincount(sources, minlength=len(self._target_kwp))
        source_starts = np.cumsum(source_counts) - source_counts
        counts = source_counts[targets] * (self._loads[0, targets] <= _MAX_DISPLACED_GROUP)
        first = np.repeat(np.arange(len(targets)), counts)
        ranks = np.arange(len(first)) - (np.cumsum(counts) - counts)[first]
        return first, order[source_starts[targets[first]] + ranks]

    def _apply_moves(self, moves: _Moves) -> np.ndarray:
        """Apply each move that is the best on all its targets. Return the targets of all moves."""
        options = np.stack([moves.first_options, moves.second_options])
        options = options[:, np.argsort(-moves.gains, stable=True)]
        sources = self._targets[self._chosen[self._entries[options]]]
        involved_targets = np.vstack([sources, self._targets[options]])
        ranks = np.arange(len(moves.gains))
        best_ranks = np.full(len(self._target_kwp), len(ranks))
        for targets in involved_targets:
            np.minimum.at(best_ranks, targets, ranks)
        is_best = (best_ranks[involved_targets] == ranks).all(axis=0)

        applied_options = np.unique(options[:, is_best])
        entries = self._entries[applied_options]
        loads = self._entry_loads[:, entries].T
        np.subtract.at(self._loads.T, self._targets[self._chosen[entries]], loads)
        np.add.at(self._loads.T, self._targets[applied_options], loads)
        self._chosen[entries] = applied_options
        return best_ranks < len(ranks)


def _add_parts(
    matches: Matches,
    pairs: Pairs,
    entries: EntryAttributes,
    system_kwp: np.ndarray,
    model: ErrorModel,
) -> None:
    """Extend `matches.main_indices` by the systems without entries that belong to a matched one.

    Such a system is within an entry's polygon or on its building, or else it is nearby and
    accounts for official capacity that the matched system lacks.
    """
    main_indices = matches.main_indices
    is_open = (main_indices < 0)[pairs.system_indices]
    pairs = pairs.select(is_open & (matches.system_indices >= 0)[pairs.entry_indices])
    inside = pairs.select(pairs.is_inside)
    main_indices[inside.system_indices] = matches.system_indices[inside.entry_indices]

    official_kwp = matches.sum_by_system(entries.kwp)
    for _ in range(_MAX_ROUNDS):
        pairs = pairs.select(main_indices[pairs.system_indices] < 0)
        mains = matches.system_indices[pairs.entry_indices]
        mapped_kwp = matches.sum_by_main_system(system_kwp)[mains]
        extended_kwp = mapped_kwp + system_kwp[pairs.system_indices]
        gains = model.compute_capacity_costs(official_kwp[mains], mapped_kwp)
        gains -= model.compute_capacity_costs(official_kwp[mains], extended_kwp)
        gains -= model.compute_position_costs(pairs.offsets_m) - _UNMATCHED_SYSTEM_COST
        fits = extended_kwp * model.capacity_ratio <= _MAX_PART_RATIO * official_kwp[mains]
        candidates = np.flatnonzero(fits & (gains > _MIN_PART_GAIN))
        if not len(candidates):
            return
        candidates = candidates[np.argsort(-gains[candidates], stable=True)]
        _, first_indices = np.unique(mains[candidates], return_index=True)
        candidates = candidates[first_indices]
        main_indices[pairs.system_indices[candidates]] = mains[candidates]
