"""Polygon tracing, compared with GDAL."""

import numpy as np
import rasterio.features
import shapely
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st

from solarscale.geo.window import Window
from solarscale.postprocessing.tracing import trace_outlines


def normalize_outlines(outlines):
    return {(value, polygon.normalize().wkt) for value, polygon in outlines}


@given(seed=st.integers(0, 9999), fraction=st.floats(0, 1), row_count=st.integers(1, 24))
def test_trace_outlines_is_valid_and_matches_gdal(seed, fraction, row_count):
    rng = np.random.default_rng(seed)
    is_foreground = rng.random((row_count, 30)) < fraction
    values = (is_foreground * rng.choice([1, 1, 1, 3], (row_count, 30))).astype(np.uint8)
    outlines = list(trace_outlines(values, Window(-5, 7, row_count - 5, 37)))
    shapes = rasterio.features.shapes(values, values > 0, 4, Affine.translation(7, -5))
    expected = [(int(value), shapely.geometry.shape(shape)) for shape, value in shapes]
    assert all(polygon.is_valid for _, polygon in outlines)
    assert normalize_outlines(outlines) == normalize_outlines(expected)
