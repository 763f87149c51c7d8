"""Rasterization of polygons."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from affine import Affine

from solarscale.geo.overlay import crop_to_boxes
from solarscale.geo.window import Window


def rasterize_shapes(shapes: Sequence[Any] | np.ndarray, window: Window) -> np.ndarray:
    """Rasterize the pixels whose centers lie in shapes.

    Args:
        shapes: Geometries in pixel coordinates, which get the value 1, or (geometry, value)
            pairs. Later shapes overwrite earlier ones.
        window: The pixels to rasterize.

    Returns:
        A uint8 array of `window.shape` that is 0 outside all shapes.
    """
    values = np.zeros(window.shape, np.uint8)
    shapes = [crop for shape in shapes if (crop := _crop_shape(shape, window))]
    if not shapes:
        return values
    # Importing rasterio is slow, and most commands that import this module rasterize nothing.
    import rasterio.features

    from solarscale.geo.gdal_env import create_gdal_env

    with create_gdal_env():
        transform = Affine.translation(window.left, window.top)
        rasterio.features.rasterize(shapes, out=values, transform=transform)
    return values


def _crop_shape(shape: Any, window: Window) -> Any:
    """rasterio converts every vertex to a tuple, which is slow for the whole border of an AOI."""
    if not isinstance(shape, shapely.Polygon | shapely.MultiPolygon):
        return shape
    return crop_to_boxes(shape, np.array([window.bounds]))[0]
