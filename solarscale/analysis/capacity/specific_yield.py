"""The yearly yield per kWp, from a raster."""

import numpy as np
import shapely

from solarscale.analysis.capacity.rasters import RasterSet
from solarscale.atlas.capacity_settings import MAX_SPECIFIC_YIELD, MIN_SPECIFIC_YIELD
from solarscale.geo.boxes import compute_box_centers

_DAYS_PER_YEAR = 365.25


def sample_specific_yield(rasters: RasterSet, outlines: np.ndarray) -> np.ndarray:
    """Read the yield at the center of each outline.

    Args:
        rasters: Yearly totals or daily means in kWh per kWp. Their ranges are disjoint.
        outlines: (n,) polygons in longitude and latitude.

    Returns:
        (n,) kWh per kWp and year; NaN where there is no value in either range.
    """
    bounds = shapely.bounds(outlines)
    yields = np.full(len(outlines), np.nan)
    for raster, indices in rasters.iter_rasters(bounds):
        pixels = np.floor(raster.locate_pixels(compute_box_centers(bounds[indices])))
        is_inside = ((pixels >= 0) & (pixels < (raster.width, raster.height))).all(axis=1)
        values = rasters.read_pixels(raster, pixels[is_inside].astype(int))
        values[values < MAX_SPECIFIC_YIELD / _DAYS_PER_YEAR] *= _DAYS_PER_YEAR
        is_valid = (values >= MIN_SPECIFIC_YIELD) & (values <= MAX_SPECIFIC_YIELD)
        yields[indices[is_inside][is_valid]] = values[is_valid]
    return yields
