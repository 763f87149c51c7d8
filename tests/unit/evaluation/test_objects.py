"""Tests of the polygon operations behind the scores."""

import numpy as np
import shapely
from hypothesis import given, strategies

from solarscale.evaluation.objects import count_pixel_centers, create_objects, join_objects
from solarscale.geo.window import Window
from solarscale.models.spec import Postprocess
from solarscale.postprocessing.components import compute_pixel_mask


@given(seed=strategies.integers(0, 10_000))
def test_count_pixel_centers_matches_rasterization(seed):
    discs = shapely.buffer(shapely.points(np.random.default_rng(seed).normal(0, 6, (5, 2))), 5)
    shapes = np.array([shapely.union_all(discs[:3]) - discs[3].buffer(-3), discs[3] & discs[4]])
    window = Window(-60, -60, 60, 60)
    expected = [compute_pixel_mask(shape, window).sum() for shape in shapes]
    assert count_pixel_centers(shapes).tolist() == expected


def test_join_objects_drops_small_components_before_joining():
    boxes = [shapely.box(0, 0, 3, 3), shapely.box(4, 0, 5, 3), shapely.box(6, 0, 7, 1)]
    objects = create_objects(boxes, confidences=[1, 0.6, 0])
    settings = Postprocess(join_m=2, min_piece_m2=2, min_area_m2=0)
    (joined,) = join_objects(objects, settings, gsd=1)
    assert joined["geometry"].area == 12
    assert joined["confidence"] == 0.9
