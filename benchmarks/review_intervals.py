"""Measure how often the review's 95% intervals contain the true total, on simulated countries.

python -m benchmarks.review_intervals [--table totals|regions] [--trials N] [--seed N]
"""

import argparse
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from solarscale.analysis.annotation.design import (
    CELL_M,
    CELLS_PER_SUPERCELL_SIDE,
    MIN_UNITS_PER_STRATUM,
    SEARCH_STRATA,
    SizeTail,
    assign_detection_strata,
    compute_detection_allocation,
    compute_search_allocation,
    estimate_false_negative_area_m2,
    interleave_strata,
)
from solarscale.analysis.capacity.uncertainty import compute_conversion_error, widen_interval
from solarscale.analysis.review.intervals import Stratum, estimate_region_errors

DEFAULT_TRIAL_COUNT = 6000
DEFAULT_SEED = 1

_MEDIAN_DETECTION_M2 = 28
# The rows of `SimulatedStratum.errors`.
_COUNT = 0
_AREA = 1
_IMPUTED_AREA = 2


@dataclass(frozen=True)
class Scenario:
    """A simulated country, and the sample drawn from it.

    Attributes:
        detection_count: The number of detections.
        precision: The fraction of them that are panels.
        miss_ratio: False negatives per detection.
        median_miss_m2: Their median area. That of detections is 28 m².
        farm_fraction: The fraction of detections whose area has a Pareto tail of index 1.1.
        missed_farm_fraction: The same fraction among false negatives.
        units_per_detection: The population of each search stratum, per detection.
        miss_fractions: The distribution of false negatives over the search strata.
        sampled_detections: The sample size of detections.
        sampled_units: The sample size of search units.
        error_factors: For each of equally large regions, its relative rate of errors.
    """

    detection_count: int = 200_000
    precision: float = 0.9
    miss_ratio: float = 0.15
    median_miss_m2: float = 18
    farm_fraction: float = 0.0
    missed_farm_fraction: float = 0.0
    units_per_detection: tuple[float, float, float] = (0.7, 3, 0.5)
    miss_fractions: tuple[float, float, float] = (0.35, 0.55, 0.1)
    sampled_detections: int = 400
    sampled_units: int = 200
    error_factors: tuple[float, ...] = (1,)


NOMINAL_SCENARIOS = {
    "rooftops": Scenario(),
    "poor model": Scenario(precision=0.6, miss_ratio=0.5),
    "rare misses, many squares": Scenario(miss_ratio=0.02, sampled_units=2000),
    "heavy-tailed sizes": Scenario(farm_fraction=0.02),
    "heavy-tailed sizes, rare misses, many squares": Scenario(
        farm_fraction=0.02, miss_ratio=0.02, sampled_units=2000
    ),
    "misses as large as detections": Scenario(median_miss_m2=28),
    "farms missed as often as roofs": Scenario(
        farm_fraction=0.02, missed_farm_fraction=0.02, miss_ratio=0.3
    ),
    "large sample": Scenario(farm_fraction=0.02, sampled_detections=1500, sampled_units=1000),
    "one town": Scenario(detection_count=800),
}
"""Scenarios in which the coverage should be close to 95%."""

CONSERVATIVE_SCENARIOS = {
    "rare misses": Scenario(miss_ratio=0.02),
    "small sample": Scenario(sampled_detections=100, sampled_units=60),
    "nearly perfect model": Scenario(precision=0.995, miss_ratio=0.002),
    "large empty area": Scenario(units_per_detection=(0.7, 3, 20), miss_fractions=(0.4, 0.6, 0)),
    "farms missed a quarter as often as roofs": Scenario(
        farm_fraction=0.02, missed_farm_fraction=0.005
    ),
}
"""Scenarios in which the intervals can only be conservative."""

MISSPECIFIED_SCENARIOS = {
    "farms missed twice as often as roofs": Scenario(farm_fraction=0.02, missed_farm_fraction=0.04)
}
"""Scenarios that violate the assumption behind the upper bound of the area."""


_FOUR_REGIONS = (0.5, 0.8, 1.2, 1.5)
_LARGE_SAMPLE = {"sampled_detections": 1500, "sampled_units": 1000}
# The population is 40,000 additions in the same country. An addition is false if it is no panel or
# was there before, and only false negatives that are new count.
_ADDITIONS = Scenario(detection_count=40_000, precision=0.7, units_per_detection=(3.5, 15, 2.5))

NOMINAL_REGION_SCENARIOS = {
    "total, 2 regions": Scenario(error_factors=(0.7, 1.3)),
    "total, 4 regions, large sample": Scenario(error_factors=_FOUR_REGIONS, **_LARGE_SAMPLE),
    "total, 4 regions, poor model": Scenario(
        error_factors=_FOUR_REGIONS, precision=0.6, miss_ratio=0.5
    ),
    "total, 4 regions, farms, large sample": Scenario(
        error_factors=_FOUR_REGIONS, farm_fraction=0.02, **_LARGE_SAMPLE
    ),
    "total, 20 regions, very large sample": Scenario(
        error_factors=_FOUR_REGIONS * 5, sampled_detections=8000, sampled_units=4000
    ),
    "added, large sample": replace(_ADDITIONS, **_LARGE_SAMPLE),
    "added, poor model": replace(_ADDITIONS, precision=0.5, miss_ratio=0.5),
    "added, farms, large sample": replace(_ADDITIONS, farm_fraction=0.02, **_LARGE_SAMPLE),
    "added, 4 regions, very large sample": replace(
        _ADDITIONS, error_factors=_FOUR_REGIONS, sampled_detections=1500, sampled_units=4000
    ),
}
"""Scenarios of a region's total and of additions, in which the coverage should be close to 95%."""

CONSERVATIVE_REGION_SCENARIOS = {
    "total, 4 regions": Scenario(error_factors=_FOUR_REGIONS),
    "total, 20 regions": Scenario(error_factors=_FOUR_REGIONS * 5),
    "added": _ADDITIONS,
    "added, 4 regions": replace(_ADDITIONS, error_factors=_FOUR_REGIONS),
}
"""Scenarios in which a region's part of the sample contains few errors."""


class SimulatedStratum(NamedTuple):
    """The entire population of a stratum.

    Attributes:
        errors: Count and area errors, shape (2, units). Search strata add the imputed area.
        regions: The region of each unit.
        sample_size: The number of units that each trial draws.
        typical_errors: The `Stratum.typical_error` of the count and of the area.
    """

    errors: np.ndarray
    regions: np.ndarray
    sample_size: int
    typical_errors: tuple[float, float]

    @property
    def population(self):
        """The number of units."""
        return self.errors.shape[1]


class IntervalQuality(NamedTuple):
    """The fraction of trials that contain the truth, and the median relative half-width."""

    coverage: float
    half_width: float


def _simulate_areas(rng, count, median_m2, farm_fraction):
    roof_m2 = rng.lognormal(np.log(median_m2), 0.7, count)
    farm_m2 = np.minimum(150 * (1 + rng.pareto(1.1, count)), 500_000)
    return np.where(rng.random(count) < farm_fraction, farm_m2, roof_m2)


def _assign_regions(scenario, unit_count):
    """Return the region of each unit, and that region's relative rate of errors."""
    regions = np.arange(unit_count) % len(scenario.error_factors)
    return regions, np.array(scenario.error_factors)[regions]


def _simulate_detection_strata(rng, scenario, area_m2):
    """Make small detections and those of low confidence the likeliest false positives."""
    confidence = rng.beta(5, 1.5, len(area_m2))
    regions, error_factors = _assign_regions(scenario, len(area_m2))
    risk = error_factors * (1.05 - confidence) ** 1.5 * area_m2**-0.2
    is_false_positive = rng.random(len(area_m2)) < risk / risk.mean() * (1 - scenario.precision)
    errors = -np.stack([is_false_positive, is_false_positive * area_m2])
    strata = assign_detection_strata(area_m2, confidence)
    weights = compute_detection_allocation(strata, area_m2)
    draws = interleave_strata(np.bincount(strata), weights, scenario.sampled_detections)
    return [
        SimulatedStratum(
            errors[:, strata == stratum],
            regions[strata == stratum],
            sample_size=np.count_nonzero(draws == stratum),
            typical_errors=(-1, -area_m2[strata == stratum].mean()),
        )
        for stratum in np.unique(strata)
    ]


def _simulate_false_negatives(rng, scenario, stratum, size_tail):
    """Return (3, units) errors. False negatives are clustered, and a large one spans units."""
    unit_count = round(scenario.units_per_detection[stratum] * scenario.detection_count)
    miss_ratio = scenario.miss_ratio * scenario.miss_fractions[stratum]
    miss_count = round(miss_ratio * scenario.detection_count)
    area_m2 = _simulate_areas(
        rng, miss_count, scenario.median_miss_m2, scenario.missed_farm_fraction
    )
    intensity = rng.gamma(0.5, size=unit_count) * _assign_regions(scenario, unit_count)[1]
    is_supercell = stratum == len(SEARCH_STRATA) - 1
    unit_side_m = CELL_M * CELLS_PER_SUPERCELL_SIDE if is_supercell else CELL_M
    part_counts = np.ceil(area_m2 / unit_side_m**2).astype(int)
    unit_indices = rng.choice(unit_count, part_counts.sum(), p=intensity / intensity.sum())
    errors = np.stack([np.ones(miss_count), area_m2, size_tail.impute_areas(area_m2)])
    part_errors = np.repeat(errors / part_counts, part_counts, axis=1)
    return np.stack([np.bincount(unit_indices, values, unit_count) for values in part_errors])


def _simulate_search_strata(rng, scenario, detection_area_m2):
    size_tail = SizeTail.from_areas(detection_area_m2)
    errors_by_stratum = [
        _simulate_false_negatives(rng, scenario, stratum, size_tail)
        for stratum in range(len(SEARCH_STRATA))
    ]
    populations = np.array([errors.shape[1] for errors in errors_by_stratum])
    weights = compute_search_allocation(populations)
    sample_sizes = np.bincount(interleave_strata(populations, weights, scenario.sampled_units))
    typical_errors = (1, estimate_false_negative_area_m2(detection_area_m2))
    return [
        SimulatedStratum(
            errors, _assign_regions(scenario, errors.shape[1])[0], sample_size, typical_errors
        )
        for errors, sample_size in zip(errors_by_stratum, sample_sizes, strict=True)
    ]


def _draw_trials(rng, stratum, trial_count):
    """Return (trials, sample size) unit indices."""
    return np.array(
        [
            rng.choice(stratum.population, stratum.sample_size, replace=False)
            for _ in range(trial_count)
        ]
    )


def _estimate_totals(strata, indices_by_stratum, quantity, mapped_totals):
    """Return the (3, trials, regions) estimates and bounds, and the true total of each region."""
    samples = []
    for stratum, indices in zip(strata, indices_by_stratum, strict=True):
        has_imputed_area = quantity == _AREA and len(stratum.errors) > _IMPUTED_AREA
        sample = Stratum(
            stratum.population,
            errors=stratum.errors[quantity][indices],
            typical_error=stratum.typical_errors[quantity],
            imputed_errors=stratum.errors[_IMPUTED_AREA][indices] if has_imputed_area else None,
            regions=stratum.regions[indices],
        )
        samples.append(sample)
    true_errors = sum(
        np.bincount(stratum.regions, stratum.errors[quantity], len(mapped_totals))
        for stratum in strata
    )
    intervals = mapped_totals + estimate_region_errors(samples, len(mapped_totals))
    return intervals.clip(0), mapped_totals + true_errors


def _find_published(search_strata, indices_by_stratum, region_count):
    """Return the (trials, regions) mask of the intervals that have enough squares."""
    pairs = zip(search_strata, indices_by_stratum, strict=True)
    regions = np.hstack([stratum.regions[indices] for stratum, indices in pairs])
    unit_counts = np.array([np.bincount(row, minlength=region_count) for row in regions])
    return unit_counts >= MIN_UNITS_PER_STRATUM


def _evaluate_intervals(low, high, truth, is_published):
    return IntervalQuality(
        coverage=np.mean(((low <= truth) & (truth <= high))[is_published]),
        half_width=np.median(((high - low) / 2 / truth)[is_published]),
    )


def measure_intervals(scenario, trial_count=DEFAULT_TRIAL_COUNT, seed=DEFAULT_SEED):
    """Return the `IntervalQuality` of the count, the area and the kWp, over all regions.

    The true kWp per m² of each trial has the error that is stated for the default conversion.
    """
    rng = np.random.default_rng(seed)
    area_m2 = _simulate_areas(
        rng, scenario.detection_count, _MEDIAN_DETECTION_M2, scenario.farm_fraction
    )
    strata = _simulate_detection_strata(rng, scenario, area_m2)
    strata += _simulate_search_strata(rng, scenario, area_m2)
    indices_by_stratum = [_draw_trials(rng, stratum, trial_count) for stratum in strata]
    regions, _ = _assign_regions(scenario, len(area_m2))
    counts, true_counts = _estimate_totals(strata, indices_by_stratum, _COUNT, np.bincount(regions))
    areas, true_areas = _estimate_totals(
        strata, indices_by_stratum, _AREA, np.bincount(regions, area_m2)
    )
    search_slice = slice(-len(SEARCH_STRATA), None)
    is_published = _find_published(
        strata[search_slice], indices_by_stratum[search_slice], len(true_areas)
    )
    conversion_error = compute_conversion_error(is_tilt_measured=False, is_density_known=False)
    true_factors = rng.normal(1, conversion_error, (trial_count, 1))
    kwp_bounds = widen_interval(*areas, conversion_error)
    return (
        _evaluate_intervals(*counts[1:], true_counts, is_published),
        _evaluate_intervals(*areas[1:], true_areas, is_published),
        _evaluate_intervals(*kwp_bounds, true_areas * true_factors, is_published),
    )


def main():
    """Print a Markdown table of the scenarios of a whole year, or of regions and additions."""
    scenarios_by_table = {
        "totals": NOMINAL_SCENARIOS | CONSERVATIVE_SCENARIOS | MISSPECIFIED_SCENARIOS,
        "regions": NOMINAL_REGION_SCENARIOS | CONSERVATIVE_REGION_SCENARIOS,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", choices=scenarios_by_table, default="totals")
    parser.add_argument("--trials", type=int, default=DEFAULT_TRIAL_COUNT)
    parser.add_argument("--seed", type=int, default=DEFAULT_SEED)
    arguments = parser.parse_args()
    print("| Setting | Count covered | Area covered | kWp covered ", end="")
    print("| Count width | Area width | kWp width |\n|-|-|-|-|-|-|-|")
    for name, scenario in scenarios_by_table[arguments.table].items():
        qualities = measure_intervals(scenario, arguments.trials, arguments.seed)
        coverages = [f"{quality.coverage:.1%}" for quality in qualities]
        widths = [f"±{quality.half_width:.0%}" for quality in qualities]
        print(f"| {' | '.join([name, *coverages, *widths])} |")


if __name__ == "__main__":
    main()
