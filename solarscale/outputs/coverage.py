"""Rendering a year's coverage as a mask, at any scale."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely

from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import decode_geometries, get_row_bounds
from solarscale.geo.boxes import intersects_box
from solarscale.geo.rasterization import rasterize_shapes
from solarscale.geo.window import Window

_MAX_EXACT_POLYGONS = 1500
# A smaller polygon may contain no pixel center.
_MIN_POLYGON_PX = 2
# Without padding, the coverage of scattered villages would be invisible.
_SMALL_POLYGON_PADDING_PX = 3


@dataclass(frozen=True)
class CoverageRenderer:
    """Rasterizes a coverage table.

    Attributes:
        table_file: The coverage table.
        boxes: The bounding box of each of its rows in degrees, shape (n, 4).
    """

    table_file: TableFile
    boxes: np.ndarray

    @classmethod
    def from_table(cls, table_file: TableFile) -> Self:
        """Read the bounding boxes of a coverage table."""
        return cls(table_file, get_row_bounds(table_file.read(None, ["bbox"])))

    def render_mask(
        self,
        bounds: np.ndarray,
        to_pixels: Callable[[np.ndarray], np.ndarray],
        shape: tuple[int, int],
    ) -> np.ndarray:
        """Render the coverage. Polygons too numerous to distinguish are drawn as their boxes.

        Args:
            bounds: West, south, east and north of the image, in degrees.
            to_pixels: Maps (..., 2) longitudes and latitudes to x and y in the image.
            shape: The height and width of the image.

        Returns:
            A boolean mask of `shape` that is True where the area was observed.
        """
        visible_boxes = self.boxes[intersects_box(self.boxes, bounds)]
        corners = to_pixels(visible_boxes[:, [0, 3, 2, 1]].reshape(-1, 2, 2))
        if len(visible_boxes) > _MAX_EXACT_POLYGONS:
            return _rasterize_boxes(corners, shape)

        is_small = (corners[:, 1] - corners[:, 0]).max(axis=1) < _MIN_POLYGON_PX
        padding = np.array([[-_SMALL_POLYGON_PADDING_PX], [_SMALL_POLYGON_PADDING_PX]])
        mask = _rasterize_boxes(corners[is_small] + padding, shape)
        if len(visible_boxes):
            height, width = shape
            polygons = shapely.transform(decode_geometries(self.table_file.read(bounds)), to_pixels)
            polygons = shapely.clip_by_rect(polygons, -1, -1, width + 1, height + 1)
            polygons = polygons[shapely.area(polygons) > 0]
            # A window at the origin has the identity transform, whose warning rasterio fails to
            # suppress when several threads render at once.
            mask |= rasterize_shapes(polygons, Window(-1, 0, height, width))[1:] > 0
        return mask


def _rasterize_boxes(corners: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Fill (n, 2, 2) top-left and bottom-right corners by integrating a difference array."""
    height, width = shape
    left, top = np.floor(corners[:, 0]).clip(0, (width, height)).astype(int).T
    right, bottom = np.ceil(corners[:, 1]).clip(0, (width, height)).astype(int).T
    differences = np.zeros((height + 1, width + 1), np.int32)
    np.add.at(differences, (top, left), 1)
    np.add.at(differences, (top, right), -1)
    np.add.at(differences, (bottom, left), -1)
    np.add.at(differences, (bottom, right), 1)
    return differences.cumsum(0).cumsum(1)[:-1, :-1] > 0
