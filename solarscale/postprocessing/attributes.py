"""Attributes derived for installations: peak power, and the building underneath."""

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, PositiveFloat

from solarscale.core.config import Settings
from solarscale.geo.overlay import find_overlaps

MIN_ROOF_FRACTION = 0.3
"""The fraction of its area that a rooftop installation must have on building footprints.

It is well under half, because relief displacement shifts roofs away from their footprints.
"""


class Capacity(Settings):
    """The assumptions that convert mapped area to peak power."""

    tilt_degrees: float = Field(30, ge=0, le=75)
    module_m2_per_kwp: PositiveFloat = Field(
        6.5, description="Module surface per kWp, not its horizontal projection."
    )

    def estimate_kwp(self, area_m2: np.ndarray) -> np.ndarray:
        """Return the peak power in kW of panels whose horizontal projection is `area_m2`."""
        return compute_module_area(area_m2, self.tilt_degrees) / self.module_m2_per_kwp


def compute_module_area(area_m2: ArrayLike, tilt_degrees: ArrayLike) -> np.ndarray:
    """Return the surface of the modules whose horizontal projection is `area_m2`."""
    return np.asarray(area_m2, float) / np.cos(np.radians(tilt_degrees))


def assign_buildings(installations: np.ndarray, footprints: np.ndarray) -> np.ndarray:
    """Find the building that each installation is mounted on.

    Args:
        installations: (n,) polygons.
        footprints: Building polygons in the same coordinate system.

    Returns:
        (n,) indices of the footprint with the largest overlap (the first one in a tie), or -1
        for a ground-mounted installation.
    """
    overlaps = find_overlaps(installations, footprints)
    building_indices = np.full(len(installations), -1)
    # The last assignment to an installation takes effect, so the best overlap is sorted last.
    order = np.lexsort((-overlaps.polygon_index, overlaps.fraction))
    building_indices[overlaps.shape_index[order]] = overlaps.polygon_index[order]
    roof_fractions = np.bincount(overlaps.shape_index, overlaps.fraction, len(installations))
    building_indices[roof_fractions < MIN_ROOF_FRACTION] = -1
    return building_indices
