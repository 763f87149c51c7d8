"""Robust plane fits to many small point sets at once.

Random sample consensus with a truncated squared loss (MSAC) finds the dominant plane among ridges,
eaves, chimneys and trees. Least squares on its inliers then refines it.
"""

from typing import NamedTuple

import numpy as np

MIN_POINT_COUNT = 6
_HYPOTHESIS_COUNT = 64
_SCORED_POINT_COUNT = 48
_CONSENSUS_THRESHOLD_M = 0.2
_INLIER_THRESHOLD_RANGE_M = (0.15, 0.6)
_REFINEMENT_COUNT = 4
_MIN_INLIER_FRACTION = 0.35
_MIN_RESIDUAL_M = 0.001
"""This floor makes collinear points unreliable even if they have no residual."""
_MAX_RESIDUAL_M = 0.33
"""It is scaled by the fraction of inliers, because any slab through a canopy has some points."""
_RIDGE_POSITIONS = np.linspace(-0.75, 1.5, 10)
"""In standard deviations uphill of the inliers' mean."""
_MIN_RIDGE_SCORE = 2.5
"""In standard errors of the bend."""
_MAX_GRADIENT = np.tan(np.radians(70))
"""A steeper plane is a wall, or the edge of a roof."""
_MAX_TILT_ERROR = np.radians(5)

# The same draws serve every set, so that its result does not depend on the batch.
_HYPOTHESIS_POSITIONS = np.random.default_rng(0).random((3, _HYPOTHESIS_COUNT))
_SCORED_POSITIONS = (np.arange(_SCORED_POINT_COUNT) + 0.5) / _SCORED_POINT_COUNT


class PlaneFits(NamedTuple):
    """The planes of n point sets. Both fields are NaN for a set without a reliable plane.

    Attributes:
        gradients: (n, 2) the rise per meter along x and y.
        gradient_errors: (n,) the standard error of the gradient in its least certain direction.
    """

    gradients: np.ndarray
    gradient_errors: np.ndarray


def fit_planes(points: np.ndarray, set_indices: np.ndarray, set_count: int) -> PlaneFits:
    """Fit the dominant plane of each point set.

    Args:
        points: (m, 3) x, y and z in meters, with x and y near 0.
        set_indices: (m,) the set of each point.
        set_count: The number of sets.

    Returns:
        The planes.
    """
    fits = PlaneFits(np.full((set_count, 2), np.nan), np.full(set_count, np.nan))
    all_counts = np.bincount(set_indices, minlength=set_count)
    has_enough_points = all_counts >= MIN_POINT_COUNT
    if not has_enough_points.any():
        return fits
    order = np.argsort(set_indices, stable=True)
    xyz = points[order[has_enough_points[set_indices[order]]]].T.copy()
    counts = all_counts[has_enough_points]
    starts = np.cumsum(counts) - counts
    xyz[2] -= np.repeat(np.add.reduceat(xyz[2], starts) / counts, counts)
    with np.errstate(divide="ignore", invalid="ignore"):
        planes = _find_consensus_planes(xyz, starts, counts)
        fit = _refine_planes(xyz, counts, planes, is_eligible=True)
        is_beyond_ridge = _find_points_beyond_ridge(xyz, counts, fit)
        fit = _refine_planes(xyz, counts, fit.planes, is_eligible=~is_beyond_ridge)
        refined = _select_reliable_fits(fit, counts)
    fits.gradients[has_enough_points] = refined.gradients
    fits.gradient_errors[has_enough_points] = refined.gradient_errors
    return fits


def _find_consensus_planes(xyz: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return (3, n) coefficients of z = a x + b y + c, each through three points of its set."""
    xyz = xyz.astype(np.float32)

    def select_points(positions: np.ndarray) -> np.ndarray:
        return xyz[:, starts[:, None] + (positions * counts[:, None]).astype(int)]

    first, second, third = map(select_points, _HYPOTHESIS_POSITIONS)
    normals = np.cross(second - first, third - first, axis=0)
    a, b = -normals[:2] / normals[2]
    c = first[2] - a * first[0] - b * first[1]
    is_plausible = np.hypot(a, b) <= _MAX_GRADIENT
    x, y, z = select_points(_SCORED_POSITIONS)
    hypotheses = np.stack([a, b, c, -np.ones_like(a)], axis=-1)
    residuals = hypotheses @ np.stack([x, y, np.ones_like(x), z], axis=1)
    losses = np.square(residuals, out=residuals)
    np.minimum(losses, _CONSENSUS_THRESHOLD_M**2, out=losses)
    best = np.where(is_plausible, losses.sum(axis=-1), np.inf).argmin(axis=1)
    return hypotheses[np.arange(len(counts)), best, :3].T.astype(float)


class _Refinement(NamedTuple):
    """Least-squares planes of n sets with m points in all.

    Attributes:
        planes: (3, n) coefficients of z = a x + b y + c.
        is_inlier: (m,) the points that were fitted.
        inlier_counts: (n,) their number.
        residuals_m: (n,) their standard deviation about the plane.
        spreads: (n,) their sum of squared deviations in the narrowest horizontal direction.
    """

    planes: np.ndarray
    is_inlier: np.ndarray
    inlier_counts: np.ndarray
    residuals_m: np.ndarray
    spreads: np.ndarray


def _refine_planes(
    xyz: np.ndarray, counts: np.ndarray, planes: np.ndarray, is_eligible: np.ndarray | bool
) -> _Refinement:
    """Alternate between selecting inliers among the eligible points, and fitting them."""
    x, y, z = xyz
    starts = np.cumsum(counts) - counts
    terms = np.stack([np.ones_like(x), x, y, z, x * x, x * y, y * y, x * z, y * z, z * z])
    a, b, c = planes
    thresholds = np.full(len(counts), 1.5 * _CONSENSUS_THRESHOLD_M)
    for _ in range(_REFINEMENT_COUNT):
        point_a, point_b, point_c, limits = np.repeat([a, b, c, thresholds], counts, axis=1)
        is_inlier = is_eligible & (np.abs(point_a * x + point_b * y + point_c - z) <= limits)
        sums = np.add.reduceat(terms * is_inlier, starts, axis=1)
        inlier_counts = sums[0]
        mean_x, mean_y, mean_z = means = sums[1:4] / inlier_counts
        mean_products = means[[0, 0, 1, 0, 1, 2]] * means[[0, 1, 1, 2, 2, 2]]
        xx, xy, yy, xz, yz, zz = sums[4:] - inlier_counts * mean_products
        determinants = xx * yy - xy**2
        a = (xz * yy - yz * xy) / determinants
        b = (yz * xx - xz * xy) / determinants
        c = mean_z - a * mean_x - b * mean_y
        residuals_m = np.sqrt((zz - a * xz - b * yz).clip(0) / (inlier_counts - 3))
        thresholds = np.clip(3 * residuals_m, *_INLIER_THRESHOLD_RANGE_M)
    spreads = (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
    return _Refinement(np.stack([a, b, c]), is_inlier, inlier_counts, residuals_m, spreads)


def _find_points_beyond_ridge(xyz: np.ndarray, counts: np.ndarray, fit: _Refinement) -> np.ndarray:
    """Mark the smaller side of a significant downward bend across each plane's slope.

    Points just beyond a ridge are within the inlier threshold, and would flatten the plane. The
    bend is found by regressing the residuals on a hinge function at several positions.
    """
    x, y, z = xyz
    starts = np.cumsum(counts) - counts
    a, b, c = np.repeat(fit.planes, counts, axis=1)

    def sum_inliers(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values * fit.is_inlier, starts, axis=-1)

    residuals = z - a * x - b * y - c
    uphill = a * x + b * y
    uphill -= np.repeat(sum_inliers(uphill) / fit.inlier_counts, counts)
    uphill /= np.repeat(np.sqrt(sum_inliers(uphill**2) / fit.inlier_counts), counts)
    hinges = (uphill - _RIDGE_POSITIONS[:, None]).clip(0)
    explained = (sum_inliers(hinges) ** 2 + sum_inliers(hinges * uphill) ** 2) / fit.inlier_counts
    hinge_norms = np.sqrt((sum_inliers(hinges**2) - explained).clip(1e-6))
    scores = -sum_inliers(hinges * residuals) / hinge_norms / fit.residuals_m.clip(_MIN_RESIDUAL_M)
    has_ridge = np.repeat(scores.max(axis=0) > _MIN_RIDGE_SCORE, counts)
    positions = np.repeat(_RIDGE_POSITIONS[scores.argmax(axis=0)], counts)
    return has_ridge & ((uphill > positions) == (positions >= 0))


def _select_reliable_fits(fit: _Refinement, counts: np.ndarray) -> PlaneFits:
    errors = fit.residuals_m.clip(_MIN_RESIDUAL_M) / np.sqrt(fit.spreads)
    slopes = np.hypot(*fit.planes[:2])
    is_reliable = (
        (fit.inlier_counts >= np.maximum(_MIN_INLIER_FRACTION * counts, MIN_POINT_COUNT))
        & (fit.residuals_m <= _MAX_RESIDUAL_M * fit.inlier_counts / counts)
        & (slopes <= _MAX_GRADIENT)
        & (errors / (1 + slopes**2) <= _MAX_TILT_ERROR)
    )
    gradients = np.where(is_reliable[:, None], fit.planes[:2].T, np.nan)
    return PlaneFits(gradients, np.where(is_reliable, errors, np.nan))
