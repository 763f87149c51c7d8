"""Matching a whole official register with an atlas's systems, and deciding every status."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from solarscale.analysis.capacity.conversion import fit_module_m2_per_kwp
from solarscale.analysis.reconciliation.candidates import CandidateFinder
from solarscale.analysis.reconciliation.entries import Entries
from solarscale.analysis.reconciliation.matching import (
    EntryAttributes,
    Matches,
    Pairs,
    estimate_error_model,
    estimate_log_spread,
    match_entries,
)
from solarscale.analysis.reconciliation.observation import ObservationHistory
from solarscale.analysis.reconciliation.systems import Systems
from solarscale.atlas.parquet import TableFile
from solarscale.core.progress import ProgressCallback, ProgressEvent
from solarscale.core.system import get_cpu_count
from solarscale.geo.boxes import compute_hilbert_keys
from solarscale.postprocessing.attributes import compute_module_area

MIN_FIT_SYSTEMS = 3

_BATCH_ENTRIES = 50_000
_MAX_THREADS = 4
_MIN_RADIUS_M = 30
_RADIUS_SIGMAS = 5
_OUTLIER_SIGMAS = 3
_MIN_FIT_SPREAD = 0.05


class Status(IntEnum):
    """The status of an entry or a system. Outputs hold the lowercase name."""

    MATCHED = 0
    UNREGISTERED = 1
    NOT_FOUND = 2
    TOO_RECENT = 3
    UNOBSERVED = 4


@dataclass(frozen=True)
class Comparison:
    """The entries and the systems, with their matches.

    Attributes:
        entries: The official entries.
        systems: The atlas's systems.
        matches: The matches, with entries in the file's order.
        statuses: (n,) the `Status` of each entry. It is `UNOBSERVED` without a position.
        position_error_m: The position error that the matching assumed.
    """

    entries: Entries
    systems: Systems
    matches: Matches
    statuses: np.ndarray
    position_error_m: float

    def compute_capacity_ratio(self) -> float | None:
        """Return the median of official over mapped kWp, or None if too few systems have both."""
        official_kwp = self.matches.sum_by_system(self.entries.kwp)
        mapped_kwp = self.matches.sum_by_main_system(self.systems.kwp)
        has_both = official_kwp > 0
        if has_both.sum() < MIN_FIT_SYSTEMS:
            return None
        return float(np.median(official_kwp[has_both] / mapped_kwp[has_both]))

    def fit_module_area(self) -> tuple[float | None, int]:
        """Fit `module_m2_per_kwp` to the matched systems that are not ground-mounted.

        Systems whose own ratio is an outlier, such as those with a typing error or an unregistered
        extension, are excluded.

        Returns:
            The fit, or None with fewer than `MIN_FIT_SYSTEMS` systems, and the number of systems.
        """
        systems, matches = self.systems, self.matches
        official_kwp = matches.sum_by_system(self.entries.kwp)
        module_m2 = matches.sum_by_main_system(
            compute_module_area(systems.area_m2, systems.tilt_degrees)
        )
        has_ground_part = matches.sum_by_main_system(systems.is_ground) > 0
        indices = np.flatnonzero((official_kwp > 0) & (module_m2 > 0) & ~has_ground_part)
        if len(indices) < MIN_FIT_SYSTEMS:
            return None, len(indices)
        ratios = module_m2[indices] / official_kwp[indices]
        median, spread = estimate_log_spread(ratios)
        max_deviation = _OUTLIER_SIGMAS * max(spread, _MIN_FIT_SPREAD)
        indices = indices[np.abs(np.log(ratios / median)) <= max_deviation]
        return fit_module_m2_per_kwp(module_m2[indices], 0, official_kwp[indices]), len(indices)


def compare_entries(
    entries: Entries,
    register: TableFile,
    footprints: TableFile | None,
    history: ObservationHistory,
    position_error_m: float | None,
    progress: ProgressCallback,
) -> Comparison:
    """Match the entries that have a position, and classify the others by coverage and date.

    Args:
        entries: The official entries.
        register: The atlas's register.
        footprints: Its building footprints, if it has any.
        history: Its coverage.
        position_error_m: The error of each coordinate, or None to estimate it.
        progress: Receives the number of batches searched.

    Returns:
        The comparison.
    """
    systems = Systems.from_register(register)
    order = _sort_located_entries(entries)
    points = entries.points[order]
    last_years = history.find_last_years(points)
    is_recent = history.find_recent(entries.periods[order, 1], last_years, points)
    radius_m = max(_MIN_RADIUS_M, _RADIUS_SIGMAS * (position_error_m or 0))
    finder = CandidateFinder(register, systems.ids, systems.kwp, footprints, radius_m)
    polygons = None if entries.polygons is None else entries.polygons[order]
    kwp = entries.kwp[order]
    pairs, is_on_building = _find_all_pairs(finder, points, polygons, kwp, progress)

    attributes = EntryAttributes(kwp, is_recent, is_on_building)
    model = estimate_error_model(pairs, attributes, systems.kwp, position_error_m)
    sorted_matches = match_entries(pairs, attributes, systems.kwp, model)
    statuses = np.full(len(entries), Status.UNOBSERVED, np.int8)
    statuses[order] = np.select(
        [sorted_matches.system_indices >= 0, last_years == 0, is_recent],
        [Status.MATCHED, Status.UNOBSERVED, Status.TOO_RECENT],
        Status.NOT_FOUND,
    )
    system_indices = np.full(len(entries), -1, np.int32)
    system_indices[order] = sorted_matches.system_indices
    distances_m = np.full(len(entries), np.nan, np.float32)
    distances_m[order] = sorted_matches.distances_m
    matches = Matches(system_indices, distances_m, sorted_matches.main_indices)
    return Comparison(entries, systems, matches, statuses, model.position_error_m)


def _sort_located_entries(entries: Entries) -> np.ndarray:
    """Return the indices of the entries with a position, in an order independent of the file's."""
    indices = np.flatnonzero(entries.is_located)
    keys = np.empty(len(indices), np.int64)
    for start in range(0, len(indices), _BATCH_ENTRIES):
        batch = slice(start, start + _BATCH_ENTRIES)
        keys[batch] = compute_hilbert_keys(np.tile(entries.points[indices[batch]], 2))
    return indices[np.lexsort((entries.kwp[indices], keys))]


def _find_all_pairs(
    finder: CandidateFinder,
    points: np.ndarray,
    polygons: np.ndarray | None,
    kwp: np.ndarray,
    progress: ProgressCallback,
) -> tuple[Pairs, np.ndarray]:
    def find_batch_pairs(start: int) -> tuple[Pairs, np.ndarray]:
        batch = slice(start, start + _BATCH_ENTRIES)
        batch_polygons = None if polygons is None else polygons[batch]
        pairs, is_on_building = finder.find_pairs(points[batch], batch_polygons, kwp[batch])
        return pairs._replace(entry_indices=pairs.entry_indices + start), is_on_building

    starts = range(0, max(len(points), 1), _BATCH_ENTRIES)
    parts = []
    masks = []
    thread_count = min(get_cpu_count(), _MAX_THREADS)
    with ThreadPoolExecutor(thread_count) as pool:
        for pairs, is_on_building in pool.map(find_batch_pairs, starts, buffersize=thread_count):
            parts.append(pairs)
            masks.append(is_on_building)
            progress(ProgressEvent("reconcile", len(parts), len(starts)))
    return Pairs(*map(np.concatenate, zip(*parts, strict=True))), np.concatenate(masks)
