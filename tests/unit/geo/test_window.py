"""Pixel windows."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from solarscale.geo.window import Window


@given(
    corner=st.tuples(st.integers(-40, 40), st.integers(-40, 40)),
    size=st.integers(1, 40),
    tile_px=st.integers(1, 17),
)
def test_iter_tiles_covers_window_once_with_aligned_tiles(corner, size, tile_px):
    window = Window(0, 0, size, size + 3).translate(*corner)
    cover_counts = np.zeros((size, size + 3))
    for tile in window.iter_tiles(tile_px):
        cover_counts[tile.get_slices_in(window)] += 1
        assert tile.snap_outward(tile_px).shape == (tile_px, tile_px)
    assert (cover_counts == 1).all()


def test_from_bounds_ignores_rounding_noise():
    assert Window.from_bounds(1.99999, 3.5, 7.00001, 9.5) == Window(3, 2, 10, 7)
