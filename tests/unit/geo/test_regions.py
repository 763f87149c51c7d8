"""Regions for aggregation."""

import numpy as np
import pytest
import shapely

from solarscale.core.errors import InputError
from solarscale.geo.regions import Regions, build_grid_regions

COVERAGE_BOUNDS = np.array([[10.55, 48.52, 10.56, 48.53]])


def test_digest_is_pinned():
    regions = Regions(["a", "b"], shapely.box([10, 11], [48, 48], [11, 12], [49, 49]))
    assert regions.digest == "b53dc107fa746a651d6fdaceef75a26ee9cbbad17917e9c551a6fe408bea7471"


def test_build_grid_regions_names_cells_by_corner():
    regions = build_grid_regions(1, "EPSG:32632", COVERAGE_BOUNDS)
    assert regions.names == ["E614N5375", "E614N5376", "E615N5375", "E615N5376"]


@pytest.mark.parametrize(
    ("side_km", "crs", "parameter"),
    [(1, "EPSG:4326", "grid_crs"), (1, "invalid", "grid_crs"), (0, "EPSG:32632", "grid_km")],
)
def test_build_grid_regions_names_invalid_parameter(side_km, crs, parameter):
    with pytest.raises(InputError) as raised:
        build_grid_regions(side_km, crs, COVERAGE_BOUNDS)
    assert raised.value.parameter == parameter
