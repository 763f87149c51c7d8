"""A shift between years is measured or reported as unknown, and real changes are not a shift."""

from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from solarscale.analysis.alignment.settings import DEFAULT_PARTITIONING, ChangeSettings
from solarscale.analysis.change_detection.coregistration import Coregistration, SearchRadiusError
from solarscale.analysis.change_detection.installations import load_tile_installations
from solarscale.analysis.change_detection.tiles import HilbertTile
from solarscale.atlas.schemas import build_bbox_column
from solarscale.geo.crs import compute_meters_per_degree

ORIGIN = np.array([9.0091, 48.0108])
METERS_PER_DEGREE = compute_meters_per_degree(ORIGIN[1])


def generate_installations(rng, count, side_m=400):
    """Return (count, 3) meters east, meters north and side lengths."""
    return np.column_stack([rng.uniform(0, side_m, (count, 2)), rng.uniform(3, 7, count)])


def simulate_detection(rng, installations, shift_m=(0, 0)):
    """Miss 15% of `installations`, shift the rest, and add noise to their positions and sizes."""
    detected = installations + np.pad(
        np.broadcast_to(shift_m, (len(installations), 2)), [(0, 0), (0, 1)]
    )
    detected += rng.normal(0, [0.4, 0.4, 0.2], detected.shape)
    return detected[rng.random(len(detected)) > 0.15]


def build_table(installations):
    centers = installations[:, :2]
    sides = installations[:, 2:]
    boxes_m = np.hstack([centers - sides / 2, centers + sides / 2])
    bounds = np.tile(ORIGIN, 2) + boxes_m / np.tile(METERS_PER_DEGREE, 2)
    table = pa.table({"area_m2": sides[:, 0] ** 2, "bbox": build_bbox_column(bounds)})
    return SimpleNamespace(read=lambda *_: table)


def estimate_alignment(earlier, later, observed_fraction=1):
    """Return the alignment, and each installation's distance east of ORIGIN in meters."""
    settings = ChangeSettings()
    tile = HilbertTile(0, range(1 << 52), np.tile(ORIGIN, 2))
    tables = {2020: build_table(earlier), 2021: build_table(later)}
    coverage = SimpleNamespace(
        compute_observed_fractions=lambda boxes, _: np.full(len(boxes), observed_fraction)
    )
    search_radius_m = settings.search_radius_m
    while True:
        installations = load_tile_installations(tile, tables, None, search_radius_m, 5000)
        coregistration = Coregistration(
            installations, coverage, settings, DEFAULT_PARTITIONING, search_radius_m
        )
        try:
            alignment = coregistration.get_alignment(2020, 2021)
        except SearchRadiusError as error:
            search_radius_m = error.search_radius_m
        else:
            return alignment, (installations.bounds[:, 0] - ORIGIN[0]) * METERS_PER_DEGREE[0]


@pytest.mark.parametrize("count", [12, 50, 600])
@pytest.mark.parametrize("shift_m", [(0, 0), (3, -4), (6, 3), (-9, 4.5), (20, 0), (-60, -70)])
def test_shift_is_measured(count, shift_m):
    rng = np.random.default_rng(0)
    installations = generate_installations(rng, count)
    later = np.vstack([installations, generate_installations(rng, count // 5)])
    alignment, _ = estimate_alignment(
        simulate_detection(rng, installations), simulate_detection(rng, later, shift_m)
    )
    errors_m = np.hypot(*(alignment.shifts_m - shift_m).T)
    assert np.mean(errors_m < 1) > 0.97
    assert alignment.is_measured.all()


def test_shift_is_measured_per_source_image():
    rng = np.random.default_rng(0)
    installations = generate_installations(rng, 150)
    shifts_m = np.array([(0, 0), (0, 25), (0, -40)])
    later_shifts_m = shifts_m[np.digitize(installations[:, 0], [133, 266])]
    alignment, east_m = estimate_alignment(
        installations, simulate_detection(rng, installations, later_shifts_m)
    )
    errors_m = np.hypot(*(alignment.shifts_m - shifts_m[np.digitize(east_m, [130, 263])]).T)
    assert np.mean(errors_m < 1) > 0.93


@pytest.mark.parametrize(("count", "shift_m"), [(2, (15, 0)), (50, (150, 0)), (600, (150, 0))])
def test_unknown_shift_leaves_years_unaligned(count, shift_m):
    installations = generate_installations(np.random.default_rng(0), count)
    alignment, _ = estimate_alignment(installations, installations + np.array([*shift_m, 0]))
    assert alignment.is_unaligned.all()
    assert not alignment.is_measured.any()


def test_disjoint_coverage_is_not_unaligned():
    rng = np.random.default_rng(0)
    earlier = generate_installations(rng, 50)
    later = generate_installations(rng, 50)
    alignment, _ = estimate_alignment(earlier, later + np.array([600, 0, 0]), observed_fraction=0)
    assert not alignment.is_unaligned.any()


def test_changes_on_regular_grid_are_not_a_shift():
    grid = np.array([(24.0 * x, 21.0 * y, 5) for y in range(4) for x in range(6)])
    alignment, _ = estimate_alignment(grid[:18], grid[6:])
    assert np.abs(alignment.shifts_m).max() < 0.1
    assert not alignment.is_unaligned.any()
