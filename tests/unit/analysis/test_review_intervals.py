"""The coverage of the review's confidence intervals."""

import numpy as np
import pytest

from benchmarks.review_intervals import (
    CONSERVATIVE_SCENARIOS,
    NOMINAL_REGION_SCENARIOS,
    NOMINAL_SCENARIOS,
    measure_intervals,
)
from solarscale.analysis.review.intervals import (
    Stratum,
    estimate_region_errors,
    estimate_total_error,
)


@pytest.mark.parametrize("name", NOMINAL_SCENARIOS)
def test_intervals_cover_truth_in_93_to_97_percent_of_trials(name):
    count, area, _ = measure_intervals(NOMINAL_SCENARIOS[name])
    assert 0.93 <= count.coverage <= 0.97
    assert 0.93 <= area.coverage <= 0.97


@pytest.mark.parametrize("name", ["total, 4 regions, large sample", "added, large sample"])
def test_intervals_of_regions_and_additions_cover_truth(name):
    for quality in measure_intervals(NOMINAL_REGION_SCENARIOS[name], trial_count=1500):
        assert 0.93 <= quality.coverage <= 0.97


def test_region_interval_ignores_errors_of_other_regions():
    errors = np.array([0.0, -1, 0, -3, -1, 0])
    regions = np.array([0, 0, 1, 1, 1, 0])
    intervals = estimate_region_errors([Stratum(60, errors, -1, regions=regions)], 2)
    assert intervals[0].tolist() == [-10, -40]
    expected = estimate_total_error([Stratum(60, errors * (regions == 1), -1)])
    assert intervals[:, 1] == pytest.approx(expected)


def test_intervals_are_conservative_with_few_sampled_errors():
    count, area, _ = measure_intervals(CONSERVATIVE_SCENARIOS["rare misses"], trial_count=1000)
    assert min(count.coverage, area.coverage) > 0.95


def test_estimate_total_error_is_exact_for_census():
    stratum = Stratum(population=3, errors=np.array([1.0, 0.0, 4.0]), typical_error=1)
    assert estimate_total_error([stratum]).tolist() == [5, 5, 5]
