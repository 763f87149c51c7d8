"""The sampling design: the strata, their allocation, and the order of review."""

from typing import NamedTuple, Self

import numpy as np
from pandas.util import hash_array

CELL_M = 80
"""The side of a cell of the grid that is searched for false negatives."""

CELLS_PER_SUPERCELL_SIDE = 4
"""A supercell without detections is a single search unit."""

SEARCH_STRATA = ("beside detections", "near detections", "far from detections")
"""Cells with a detection, the other cells of their supercells, and the remaining supercells."""

MIN_UNITS_PER_STRATUM = 2
"""The number of units that a variance needs. They come first in the order of review."""

# The assumed distribution of false negatives over SEARCH_STRATA. An error only widens intervals.
_FALSE_NEGATIVE_FRACTIONS = np.array([0.4, 0.45, 0.15])
_SIZE_CLASS_EDGES_M2 = (20, 60, 200, 1000, 5000, 25_000)
_LOW_CONFIDENCE_QUANTILE = 0.25
# Calibrated with benchmarks/review_intervals.py.
_SIZE_TAIL_FRACTION = 0.25


def assign_detection_strata(
    area_m2: np.ndarray, confidence: np.ndarray, population_confidence: np.ndarray | None = None
) -> np.ndarray:
    """Stratify detections by size and confidence.

    Args:
        area_m2: Areas, shape (n,).
        confidence: Confidences, shape (n,).
        population_confidence: The confidences of all detections, if these are only some.

    Returns:
        Integer strata, shape (n,): twice the size class, plus 1 for the least confident quarter.
    """
    strata = 2 * np.digitize(area_m2, _SIZE_CLASS_EDGES_M2)
    if not len(confidence):
        return strata
    if population_confidence is None:
        population_confidence = confidence
    return strata + (confidence < np.quantile(population_confidence, _LOW_CONFIDENCE_QUANTILE))


def format_stratum_name(stratum: int) -> str:
    """Return the stored name of a detection stratum."""
    size_class, is_low_confidence = divmod(stratum, 2)
    if size_class:
        name = f"from {_SIZE_CLASS_EDGES_M2[size_class - 1]} m2"
    else:
        name = f"under {_SIZE_CLASS_EDGES_M2[0]} m2"
    return f"{name}, doubtful" if is_low_confidence else name


def compute_detection_allocation(strata: np.ndarray, area_m2: np.ndarray) -> np.ndarray:
    """Allocate the sample as a compromise between each stratum's count and its area.

    Args:
        strata: The result of `assign_detection_strata`, shape (n,).
        area_m2: Areas, shape (n,).

    Returns:
        A relative weight per stratum. Low-confidence strata have twice the weight.
    """
    count_fractions = np.bincount(strata) / len(strata)
    area_fractions = np.bincount(strata, area_m2) / area_m2.sum()
    weights = np.hypot(count_fractions, area_fractions)
    return weights * (1 + np.arange(len(weights)) % 2)


def compute_search_allocation(populations: np.ndarray) -> np.ndarray:
    """Allocate the sample of search units by Neyman's rule for rare events.

    Args:
        populations: The number of units in each of `SEARCH_STRATA`.

    Returns:
        A relative weight per stratum.
    """
    return np.sqrt(_FALSE_NEGATIVE_FRACTIONS * populations)


def interleave_strata(populations: np.ndarray, weights: np.ndarray, unit_count: int) -> np.ndarray:
    """Order the draws so that every prefix follows the allocation.

    Args:
        populations: The number of units in each stratum.
        weights: The relative allocation of each stratum.
        unit_count: The sample size. It is raised to include `MIN_UNITS_PER_STRATUM` per stratum.

    Returns:
        The stratum of each draw, in order of review.
    """
    sizes = np.minimum(populations, max(unit_count, MIN_UNITS_PER_STRATUM))
    strata = np.repeat(np.arange(len(sizes)), sizes)
    ranks = np.arange(len(strata)) - (sizes.cumsum() - sizes)[strata]
    is_required = ranks < MIN_UNITS_PER_STRATUM
    sort_keys = np.where(is_required, ranks - MIN_UNITS_PER_STRATUM, ranks / weights[strata])
    draw_count = max(unit_count, np.count_nonzero(is_required))
    return strata[np.argsort(sort_keys, stable=True)][:draw_count]


def select_random_units(cell_ids: np.ndarray, unit_count: int, salt: int) -> np.ndarray:
    """Sample without replacement, by a random key that is the hash of each unit's location.

    A unit's key does not depend on `unit_count`, so a larger sample extends a smaller one.

    Args:
        cell_ids: An integer that identifies the location of each unit, shape (n,).
        unit_count: The number of units to select.
        salt: A 64-bit seed.

    Returns:
        At most `unit_count` indices into `cell_ids`, in ascending order of key.
    """
    random_keys = hash_array(cell_ids.astype(np.uint64) ^ np.uint64(salt))
    if unit_count < len(random_keys):
        indices = np.argpartition(random_keys, unit_count)[:unit_count]
    else:
        indices = np.arange(len(random_keys))
    return indices[np.lexsort((indices, random_keys[indices]))]


def estimate_false_negative_area_m2(area_m2: np.ndarray) -> float:
    """Return the area to assume for an unsampled false negative, given the detections' areas."""
    return float(area_m2.mean()) if len(area_m2) else _SIZE_CLASS_EDGES_M2[0]


class SizeTail(NamedTuple):
    """The upper tail of the detections' areas, which a sample of false negatives cannot estimate.

    A sampling frame stores the fields as a list, so their order is fixed.

    Attributes:
        threshold_m2: The area at which the tail starts.
        mean_excess_m2: The area above the threshold, averaged over all detections.
    """

    threshold_m2: float
    mean_excess_m2: float

    @classmethod
    def from_areas(cls, area_m2: np.ndarray) -> Self:
        """Fit the tail to the areas of all detections, shape (n,)."""
        if not len(area_m2):
            return cls(_SIZE_CLASS_EDGES_M2[-1], 0)
        threshold_m2 = float(np.quantile(area_m2, 1 - _SIZE_TAIL_FRACTION))
        return cls(threshold_m2, float((area_m2 - threshold_m2).clip(0).mean()))

    def impute_areas(self, area_m2: np.ndarray) -> np.ndarray:
        """Return the areas of false negatives with their own tail replaced by this one, in m²."""
        return np.minimum(area_m2, self.threshold_m2) + self.mean_excess_m2
