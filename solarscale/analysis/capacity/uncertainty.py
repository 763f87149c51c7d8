"""The error of the conversion from area to kWp.

It is systematic: a wrong default is wrong for all sites alike, so a total has the kWp-weighted
mean of its sites' relative errors, however many there are.
"""

import numpy as np
from numpy.typing import ArrayLike

from solarscale.analysis.capacity.stored_settings import get_stored_settings
from solarscale.atlas.store import Atlas

_Z_95 = 1.959964
_ASSUMED_TILT_ERROR = 0.05
_MEASURED_TILT_ERROR = 0.01
_ASSUMED_DENSITY_ERROR = 0.10
_KNOWN_DENSITY_ERROR = 0.05


def compute_conversion_error(
    is_tilt_measured: ArrayLike, is_density_known: ArrayLike
) -> np.ndarray:
    """Compute the relative standard deviation of kWp for an exactly known area.

    Args:
        is_tilt_measured: Whether the tilt is from a surface model.
        is_density_known: Whether the module area per kWp is explicit or from a commissioning year.

    Returns:
        The errors, in the broadcast shape of the arguments.
    """
    tilt_errors = np.where(is_tilt_measured, _MEASURED_TILT_ERROR, _ASSUMED_TILT_ERROR)
    density_errors = np.where(is_density_known, _KNOWN_DENSITY_ERROR, _ASSUMED_DENSITY_ERROR)
    return np.hypot(tilt_errors, density_errors)


def get_conversion_error(atlas: Atlas, year: int) -> float:
    """Return the relative error of the kWp in `year` for sites of which only the area is known."""
    settings = get_stored_settings(atlas.manifest)
    is_density_known = settings.is_explicit(
        "module_m2_per_kwp", atlas.get_year(year).settings.capacity
    )
    return float(compute_conversion_error(False, is_density_known))


def widen_interval(
    estimate: ArrayLike, low: ArrayLike, high: ArrayLike, relative_error: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Add the conversion's error to a 95% interval of kWp.

    The two errors are independent, so they add in quadrature on each side. A factor cannot change
    a sign, so a bound stays on its side of zero.

    Args:
        estimate: The kWp, which may be a negative difference.
        low: Its lower bound from sampling, or `estimate` if the area is exactly known.
        high: The upper bound.
        relative_error: The conversion's relative standard deviation.

    Returns:
        The lower and the upper bound.
    """
    estimate = np.asarray(estimate, float)
    relative_margin = _Z_95 * np.asarray(relative_error, float)

    def widen_bound(bound: np.ndarray, direction: int) -> np.ndarray:
        margin = np.hypot(bound - estimate, relative_margin * estimate)
        widened = estimate + direction * margin
        # Where the bound is near zero, the factor's error applies to the bound itself.
        scaled = bound + direction * relative_margin * np.abs(bound)
        is_toward_zero = direction * estimate < 0
        return np.where(is_toward_zero & (direction * (widened - scaled) > 0), scaled, widened)

    return widen_bound(np.asarray(low, float), -1), widen_bound(np.asarray(high, float), 1)
