"""Resampling 8-bit pixels and their acquisition indices with a locally affine transform."""

import cv2
import numpy as np
from affine import Affine

from solarscale.geo.crs import apply_affine, get_affine_coefficients, unwrap_points
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window

_UNIT_SQUARE = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])


def fit_affine(
    grid: Grid, window: Window, crs: str, transform: Affine, reference_x: float
) -> Affine:
    """Approximate the reprojection of a window by least squares over 3 x 3 points.

    Args:
        grid: The target grid.
        window: The part of `grid` to fit.
        crs: The CRS of the source pixels.
        transform: From source pixels to `crs`.
        reference_x: An x coordinate of the source, which selects its side of the 180° meridian.

    Returns:
        The transform from (column, row) within `window` to source pixels.
    """
    rows, columns = window.shape
    local_points = np.array(
        [(x, y, 1) for x in (0, columns / 2, columns) for y in (0, rows / 2, rows)]
    )
    crs_points = grid.pixels_to_crs(crs, local_points[:, :2] + (window.left, window.top))
    source_points = apply_affine(~transform, unwrap_points(crs_points, crs, reference_x))
    matrix = np.linalg.lstsq(local_points, source_points - source_points[0], rcond=None)[0]
    matrix[2] += source_points[0]
    return Affine(*matrix.T.ravel())


def resample_pixels(
    pixels: np.ndarray,
    acquisition_index: np.ndarray,
    output_to_input: Affine,
    box_px: int,
    shape: tuple[int, int],
) -> tuple[np.ndarray, np.ndarray]:
    """Average boxes of input pixels, then interpolate bilinearly to the output.

    Args:
        pixels: (y, x, band) uint8, black where unobserved. Its sides are multiples of `box_px`.
        acquisition_index: (y, x) uint8, 0 where unobserved.
        output_to_input: From output (column, row) to input (column, row).
        box_px: The side of the boxes to average, in input pixels.
        shape: The rows and columns of the output.

    Returns:
        The resampled `pixels`, and the nearest-neighbor `acquisition_index`.
    """

    def interpolate_image(image: np.ndarray) -> np.ndarray:
        if box_px > 1:
            size = (image.shape[1] // box_px, image.shape[0] // box_px)
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        output_to_image = Affine.scale(1 / box_px) @ output_to_input
        return _warp_affine(image, output_to_image, shape, cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)

    output_pixels = interpolate_image(pixels).reshape(*shape, -1)
    output_index = resample_index(acquisition_index, output_to_input, shape)
    if acquisition_index.min() == 0:  # Undo the darkening by unobserved black pixels.
        _, observed_mask = cv2.threshold(acquisition_index, 0, 255, cv2.THRESH_BINARY)
        weights = interpolate_image(observed_mask)
        edge = np.nonzero((weights > 0) & (weights < 255))
        output_pixels[edge] = (output_pixels[edge] * (255 / weights[edge])[:, None]).clip(0, 255)
    return output_pixels, output_index


def resample_index(
    acquisition_index: np.ndarray, output_to_input: Affine, shape: tuple[int, int]
) -> np.ndarray:
    """Return the second result of `resample_pixels`, which is 0 outside the input."""
    min_index = acquisition_index.min()
    corners = apply_affine(output_to_input, _UNIT_SQUARE * shape[::-1])
    is_inside_input = ((corners >= 0) & (corners <= acquisition_index.shape[::-1])).all()
    if is_inside_input and min_index == acquisition_index.max():
        return np.full(shape, min_index)
    return _warp_affine(
        acquisition_index, output_to_input, shape, cv2.INTER_NEAREST, cv2.BORDER_CONSTANT
    )


def _warp_affine(
    image: np.ndarray,
    output_to_image: Affine,
    shape: tuple[int, int],
    interpolation: int,
    border_mode: int,
) -> np.ndarray:
    # OpenCV puts integer coordinates at pixel centers, not at pixel corners.
    centered = Affine.translation(-0.5, -0.5) @ output_to_image @ Affine.translation(0.5, 0.5)
    matrix = np.reshape(get_affine_coefficients(centered), (2, 3)).round(7)
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix, shape[::-1], flags=flags, borderMode=border_mode)
