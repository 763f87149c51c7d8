"""The defaults that convert mapped area to peak power. docs/capacity.md gives their sources."""

import numpy as np
from numpy.typing import ArrayLike

from solarscale.postprocessing.attributes import compute_module_area

_MODULE_EFFICIENCIES = {
    2002: 0.134,
    2010: 0.141,
    2018: 0.184,
    2020: 0.198,
    2022: 0.208,
    2023: 0.208,
    2025: 0.22,
}
"""The typical efficiency of the modules installed in a year."""
_GROUND_TILT_RANGE_DEGREES = (10, 25)


def estimate_module_m2_per_kwp(commissioning_years: ArrayLike) -> np.ndarray:
    """Interpolate the module area per kWp, which is constant outside the tabulated years."""
    years, efficiencies = zip(*_MODULE_EFFICIENCIES.items(), strict=True)
    # Peak power is rated at an irradiance of 1 kW/m².
    return 1 / np.interp(np.asarray(commissioning_years, float), years, efficiencies)


def estimate_ground_tilt(latitudes: ArrayLike) -> np.ndarray:
    """Return the tilt of ground-mounted rows: the latitude, limited by soiling and row shading."""
    return np.clip(np.abs(latitudes), *_GROUND_TILT_RANGE_DEGREES)


def fit_module_m2_per_kwp(
    area_m2: ArrayLike, tilt_degrees: ArrayLike, official_kwp: ArrayLike
) -> float:
    """Find the `module_m2_per_kwp` with which some systems sum to their official capacity.

    Args:
        area_m2: (n,) mapped areas.
        tilt_degrees: (n,) tilts, or one for all.
        official_kwp: (n,) capacities, with a positive sum.

    Returns:
        The module area per kWp.
    """
    module_m2 = compute_module_area(area_m2, tilt_degrees)
    return float(module_m2.sum() / np.asarray(official_kwp, float).sum())
