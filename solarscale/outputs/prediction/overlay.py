"""Drawing installations on the image that they were found in."""

import io
import math

import cv2
import numpy as np
import shapely
from PIL import Image, ImageColor
from PIL.PngImagePlugin import PngInfo

from solarscale.core.constants import RGB_BANDS, SOFTWARE_NAME
from solarscale.core.plotting import PALETTE
from solarscale.geo.crs import apply_affine
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.imagery.footprints import compute_grid_windows
from solarscale.imagery.mosaic import read_mosaic
from solarscale.outputs.prediction.images import InputImage

MAX_OVERLAY_PX = 8192
"""A larger image is reduced by an integer factor until no side exceeds this."""

_PIXELS_PER_LINE_WIDTH = 1500


def render_overlay(image: InputImage, geometries: np.ndarray) -> bytes:
    """Draw outlines on an image, with unobserved pixels in gray.

    Args:
        image: The image.
        geometries: Polygons in the coordinates of its results.

    Returns:
        A PNG file, tagged so that it is never taken for imagery.
    """
    grid, window = _select_extent(image)
    has_rgb = all({*RGB_BANDS} <= {*source.bands} for source in image.sources)
    bands = RGB_BANDS if has_rgb else (image.bands * 3)[:3]
    mosaic = read_mosaic(image.sources, grid, window, bands)
    pixels = mosaic.pixels
    pixels[mosaic.acquisition_index == 0] = ImageColor.getrgb(PALETTE["unobserved"])

    if image.pixel_grid:
        to_crs = image.pixel_grid.transform
        geometries = shapely.transform(geometries, lambda points: apply_affine(to_crs, points))
    origin = (window.left, window.top)
    rings = [
        (grid.crs_to_pixels(grid.crs, shapely.get_coordinates(ring)) - origin)
        .round()
        .astype(np.int32)
        for ring in shapely.get_rings(shapely.get_parts(geometries))
    ]
    line_width = 1 + max(window.shape) // _PIXELS_PER_LINE_WIDTH
    cv2.polylines(pixels, rings, True, ImageColor.getrgb(PALETTE["installation"]), line_width)

    tags = PngInfo()
    tags.add_text("Software", SOFTWARE_NAME)
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "png", pnginfo=tags, compress_level=1)
    return buffer.getvalue()


def _select_extent(image: InputImage) -> tuple[Grid, Window]:
    """Return the image's own grid, or a coarser one if it is too large, and its window on it."""
    source = image.sources[0]
    crs = source.crs
    transform = source.transform
    assert crs and transform
    gsd = math.sqrt(abs(transform.determinant))

    def compute_extent(pixel_size: float) -> tuple[Grid, Window]:
        grid = Grid(crs, pixel_size, (transform.c, transform.f))
        return grid, Window.from_windows(compute_grid_windows(image.sources, grid))

    _, window = compute_extent(gsd)
    return compute_extent(gsd * math.ceil(max(window.shape) / MAX_OVERLAY_PX))
