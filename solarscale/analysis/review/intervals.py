"""The total of the map's errors, with a 95% interval, from a stratified random sample.

Errors are rare and vary in size, so their sum is skewed and a normal interval is too short on one
side. Each bound is instead a quantile of the gamma distribution with the sample's mean, variance
and skewness, after adding a pseudo-count of the largest error that may be unsampled on that side.

Much of the missed area may lie in a few solar farms that no sample includes. The interval
therefore spans two scenarios: the sample as observed, and with the detections' size tail imputed
to its false negatives. The further apart they are, the smaller the margin that each bound needs
(Imbens and Manski's interval).
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

# The prior that leaves the median rate of a rare event unbiased.
_PSEUDO_COUNT = 1 / 3
_MAX_SKEWNESS = 2 / _PSEUDO_COUNT**0.5
_EPSILON = 1e-30
_NORMAL = NormalDist()
_Z_SCORES = np.linspace(1.959963, 1.6449, 32)
# For each z-score, the distance between the scenarios, in standard deviations, at which the two
# tails sum to 5%.
_SCENARIO_DISTANCES = [_NORMAL.inv_cdf(0.95 + _NORMAL.cdf(-z)) - z for z in _Z_SCORES]


class Stratum(NamedTuple):
    """The sample of one stratum.

    Attributes:
        population: The number of units in the stratum.
        errors: True minus mapped value, shape (..., sampled units). Leading axes are independent
            trials.
        typical_error: The signed size of an error to expect in an unsampled unit.
        imputed_errors: `errors` with the areas from `SizeTail.impute_areas`, if they apply.
        regions: The index of each sampled unit's region, broadcastable to `errors`.
    """

    population: int
    errors: np.ndarray
    typical_error: float
    imputed_errors: np.ndarray | None = None
    regions: np.ndarray | int = 0

    @property
    def sample_size(self) -> int:
        """The number of sampled units."""
        return self.errors.shape[-1]

    @property
    def unsampled_fraction(self) -> float:
        """The finite population correction."""
        return 1 - self.sample_size / self.population


class _Moments(NamedTuple):
    """The estimated total of each trial and region, its variance and its third central moment."""

    total: np.ndarray
    variance: np.ndarray
    third_moment: np.ndarray


def estimate_total_error(strata: Sequence[Stratum]) -> np.ndarray:
    """Estimate the sum of the errors of all units.

    Args:
        strata: One or more strata, each with at least two sampled units or its entire population.

    Returns:
        The estimate, lower bound and upper bound, shape (3, ...) for errors of shape (..., n).
    """
    single_region_strata = [stratum._replace(regions=0) for stratum in strata]
    return estimate_region_errors(single_region_strata, 1)[..., 0]


def estimate_region_errors(strata: Sequence[Stratum], region_count: int) -> np.ndarray:
    """Estimate the sum of the errors in each region, from the units that were sampled in it.

    This is domain estimation: for one region, the units of all others have an error of 0. It
    assumes no similarity between regions, and their estimates add up to that of the total.

    Args:
        strata: As for `estimate_total_error`.
        region_count: An upper limit of `Stratum.regions`, exclusive.

    Returns:
        The estimate, lower bound and upper bound, shape (3, ..., `region_count`).
    """
    observed = _compute_moments(strata, region_count)
    imputed = observed
    if any(stratum.imputed_errors is not None for stratum in strata):
        imputed = _compute_moments([_impute_errors(stratum) for stratum in strata], region_count)
    prior_errors = [0, *map(_compute_prior_error, strata)]

    deviation = np.sqrt(np.maximum(observed.variance, imputed.variance))
    distance = (imputed.total - observed.total) / np.maximum(deviation, _EPSILON)
    z = np.interp(distance, _SCENARIO_DISTANCES, _Z_SCORES)
    low = _compute_gamma_quantile(observed, min(prior_errors), -z)
    high = np.maximum(
        _compute_gamma_quantile(observed, max(prior_errors), z),
        _compute_gamma_quantile(imputed, max(prior_errors), z),
    )
    total = observed.total
    return np.stack([total, np.minimum(low, total), np.maximum(high, total)])


def _compute_prior_error(stratum: Stratum) -> float:
    """Return what one more typical error in the sample would imply for the unsampled units."""
    return (stratum.population / stratum.sample_size - 1) * stratum.typical_error


def _impute_errors(stratum: Stratum) -> Stratum:
    """Apply the imputed errors to the unsampled fraction only, since sampled areas are known."""
    if stratum.imputed_errors is None:
        return stratum
    adjustment = stratum.unsampled_fraction * (stratum.imputed_errors - stratum.errors)
    return stratum._replace(errors=stratum.errors + adjustment)


def _sum_powers(stratum: Stratum, region_count: int) -> list[np.ndarray]:
    """Sum the errors, their squares and their cubes by region, each of shape (..., regions)."""
    trial_shape = stratum.errors.shape[:-1]
    trial_indices = np.arange(math.prod(trial_shape)).reshape(*trial_shape, 1)
    bins = np.broadcast_to(trial_indices * region_count + stratum.regions, stratum.errors.shape)
    is_error = stratum.errors != 0
    errors = stratum.errors[is_error]
    sums = [
        np.bincount(bins[is_error], errors**power, trial_indices.size * region_count)
        for power in (1, 2, 3)
    ]
    return [values.reshape(*trial_shape, region_count) for values in sums]


def _compute_moments(strata: Sequence[Stratum], region_count: int) -> _Moments:
    shape = (*strata[0].errors.shape[:-1], region_count)
    total = np.zeros(shape)
    variance = np.zeros(shape)
    third_moment = np.zeros(shape)
    for stratum in strata:
        sample_size = stratum.sample_size
        correction = stratum.unsampled_fraction
        weight = stratum.population / sample_size
        sums, squares, cubes = _sum_powers(stratum, region_count)
        total += weight * sums
        if correction:
            mean = sums / sample_size
            central_squares = (squares - mean * sums).clip(0)
            central_cubes = cubes - 3 * mean * squares + 2 * mean**2 * sums
            variance += weight**2 * correction * central_squares * sample_size / (sample_size - 1)
            third_moment += 2 * weight**3 * correction**2 * central_cubes
    return _Moments(total, variance, third_moment)


def _compute_gamma_quantile(moments: _Moments, prior_error: float, z: np.ndarray) -> np.ndarray:
    """Use the Wilson-Hilferty approximation, with its cube expanded to hold at zero skewness."""
    mean = moments.total + _PSEUDO_COUNT * prior_error
    deviation = np.sqrt(moments.variance + _PSEUDO_COUNT * prior_error**2)
    third_moment = moments.third_moment + 2 * _PSEUDO_COUNT * prior_error**3
    skewness = third_moment / np.maximum(deviation**3, _EPSILON)
    skewness = skewness.clip(-_MAX_SKEWNESS, _MAX_SKEWNESS)
    step = z / 6 - skewness / 36
    return mean + deviation * step * (6 + 6 * skewness * step + 2 * (skewness * step) ** 2)
