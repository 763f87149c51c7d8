"""Arrays of boxes."""

import numpy as np

from solarscale.geo.boxes import compute_hilbert_keys


def test_compute_hilbert_keys_is_pinned():
    """The keys determine the row order of stored tables."""
    bounds = np.array([[10.5, 48.5, 10.6, 48.6], [-120, 35, -119, 36], [150, -34, 151, -33]])
    expected = [2508226562595459, 1252207755414100, 3415472987500622]
    assert compute_hilbert_keys(bounds).tolist() == expected


def test_compute_hilbert_keys_separates_points_one_meter_apart():
    points = np.column_stack([10.5 + np.arange(100) * 1e-5, np.full(100, 48.5)])
    assert len(set(compute_hilbert_keys(np.hstack([points, points])))) == 100
