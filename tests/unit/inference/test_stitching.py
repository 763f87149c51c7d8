"""Joining in-memory components across blocks and zones."""

import numpy as np
import shapely

from solarscale.geo.grid import Grid
from solarscale.inference.stitching import stitch_components
from solarscale.models.spec import PROBABILITY_STEPS, Postprocess
from solarscale.postprocessing.components import allocate_components

SETTINGS = Postprocess(join_m=0, min_area_m2=1)
GRIDS = {
    "a": Grid("EPSG:32632", 0.3, (723_340.0, 5_331_770.0)),
    "b": Grid("EPSG:32633", 0.3, (276_655.0, 5_331_770.0)),
}


def build_components(*polygons):
    components = allocate_components(len(polygons))
    components["geometry"] = polygons
    components["label"] = 1
    components["pixels"] = np.round(shapely.area(polygons))
    components["score"] = components["pixels"] * PROBABILITY_STEPS
    components["column"], components["row"] = shapely.bounds(polygons)[:, :2].T
    return components


def test_stitch_components_applies_min_area_after_joining_blocks():
    left_block = build_components(shapely.box(253, 0, 256, 2), shapely.box(0, 0, 3, 2))
    right_block = build_components(shapely.box(256, 0, 259, 2))

    installations = stitch_components([("a", left_block), ("a", right_block)], GRIDS, SETTINGS)

    assert list(installations) == ["a"]
    assert installations["a"]["pixels"].tolist() == [12]


def test_stitch_components_bridges_seam_on_grid_of_first_zone():
    west_components = build_components(shapely.box(0, 0, 10, 10))
    east_half = GRIDS["b"].from_lonlat(GRIDS["a"].to_lonlat(shapely.box(11, 0, 21, 10)))
    east_components = build_components(east_half, shapely.box(100, 100, 105, 105))

    installations = stitch_components(
        [("b", east_components), ("a", west_components)], GRIDS, SETTINGS
    )

    assert list(installations) == ["a", "b"]
    assert installations["a"]["pixels"].tolist() == [200]
    assert np.allclose(installations["a"]["geometry"][0].bounds, (0, 0, 21, 10), atol=1e-3)
    assert installations["b"]["pixels"].tolist() == [25]
    assert east_components["geometry"][0] == east_half, "the input is not modified"


def test_stitch_components_omits_zones_without_components():
    assert stitch_components([("a", allocate_components(0))], GRIDS, SETTINGS) == {}
