"""Covering flagged cells with crops."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from solarscale.models.crops import compute_core_shapes, plan_cores
from solarscale.models.spec import EnsembleSpec


@given(seed=st.integers(0, 9999), density=st.floats(0, 1))
def test_plan_cores_covers_flagged_cells_with_valid_shapes(seed, density):
    flagged_cells = np.random.default_rng(seed).random((40, 50)) < density**3
    shapes = compute_core_shapes(EnsembleSpec())
    covered_cells = np.zeros_like(flagged_cells)
    for core in plan_cores(flagged_cells, shapes, halo=1):
        assert core.shape in shapes
        covered_cells[core.slices] = True
    assert covered_cells[flagged_cells].all()
