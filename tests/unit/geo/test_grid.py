"""Pixel grids."""

from functools import partial

import numpy as np
import shapely

from solarscale.geo.crs import LONLAT
from solarscale.geo.grid import Grid


def test_from_lonlat_repairs_polygon_invalidated_by_projection():
    """The hole almost touches a long edge, which is curved in the grid's CRS."""
    grid = Grid("EPSG:32632", 0.3)
    polygon = shapely.box(9, 46, 9.2, 46.1) - shapely.box(9.1, 46.000001, 9.101, 46.001)
    assert not shapely.transform(polygon, partial(grid.crs_to_pixels, LONLAT)).is_valid
    assert grid.from_lonlat(polygon).is_valid
    assert grid.from_lonlat(np.array([polygon]))[0].is_valid


def test_fingerprint_text_is_pinned():
    grid = Grid("EPSG:32632", 0.3, (614_400.0, 5_376_000.0))
    assert grid.fingerprint_text == "Grid(crs='EPSG:32632', gsd=0.3, origin=(614400.0, 5376000.0))"
