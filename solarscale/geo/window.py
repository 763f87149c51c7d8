"""Rectangles of whole pixels."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

_TOLERANCE_PX = 1e-4


class Window(NamedTuple):
    """A pixel rectangle that includes `top` and `left`, and excludes `bottom` and `right`.

    The field order is part of the stored format and of fingerprints.
    """

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def from_bounds(cls, xmin: float, ymin: float, xmax: float, ymax: float) -> Window:
        """Return the pixels that a box in (column, row) coordinates overlaps by over 1e-4 px."""
        return cls(
            top=math.floor(ymin + _TOLERANCE_PX),
            left=math.floor(xmin + _TOLERANCE_PX),
            bottom=math.ceil(ymax - _TOLERANCE_PX),
            right=math.ceil(xmax - _TOLERANCE_PX),
        )

    @classmethod
    def from_windows(cls, windows: Iterable[Window]) -> Window:
        """Return the smallest window that contains all of one or more `windows`."""
        tops, lefts, bottoms, rights = zip(*windows, strict=True)
        return cls(min(tops), min(lefts), max(bottoms), max(rights))

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width."""
        return self.bottom - self.top, self.right - self.left

    @property
    def is_empty(self) -> bool:
        """Whether the window contains no pixel."""
        return self.bottom <= self.top or self.right <= self.left

    @property
    def bounds(self) -> tuple[int, int, int, int]:
        """(xmin, ymin, xmax, ymax), as in shapely, with columns as x."""
        return self.left, self.top, self.right, self.bottom

    @property
    def slices(self) -> tuple[slice, slice]:
        """The row and column slices of the window in an array that starts at (0, 0)."""
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def __and__(self, other: Window) -> Window:
        """Return the intersection, which may be empty."""
        return Window(
            max(self.top, other.top),
            max(self.left, other.left),
            min(self.bottom, other.bottom),
            min(self.right, other.right),
        )

    def translate(self, rows: int, columns: int) -> Window:
        """Return the window shifted down by `rows` and right by `columns`."""
        return Window(
            self.top + rows, self.left + columns, self.bottom + rows, self.right + columns
        )

    def get_slices_in(self, outer: Window) -> tuple[slice, slice]:
        """Return the row and column slices of this window in an array that covers `outer`."""
        return self.translate(-outer.top, -outer.left).slices

    def pad(self, px: int) -> Window:
        """Return the window extended by `px` on every side."""
        return Window(self.top - px, self.left - px, self.bottom + px, self.right + px)

    def scale_up(self, factor: int) -> Window:
        """Return the window with every edge multiplied by `factor`."""
        return Window(*(edge * factor for edge in self))

    def scale_down(self, px: int) -> Window:
        """Return the cells of `px` by `px` pixels that this window overlaps, in cell units."""
        return Window(self.top // px, self.left // px, -(-self.bottom // px), -(-self.right // px))

    def snap_outward(self, px: int) -> Window:
        """Return the smallest enclosing window whose edges are multiples of `px`."""
        return self.scale_down(px).scale_up(px)

    def iter_tiles(self, height: int, width: int | None = None) -> Iterator[Window]:
        """Split the window at multiples of a tile size.

        Args:
            height: The tile height in pixels.
            width: The tile width in pixels; by default `height`.

        Yields:
            The tiles in row-major order, clipped to this window.
        """
        for top, bottom in _split_range(self.top, self.bottom, height):
            for left, right in _split_range(self.left, self.right, width or height):
                yield Window(top, left, bottom, right)


def _split_range(start: int, stop: int, step: int) -> Iterable[tuple[int, int]]:
    multiples = range((start // step + 1) * step, stop, step)
    return pairwise([start, *multiples, stop]) if start < stop else ()
