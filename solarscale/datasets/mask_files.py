"""Mask files, aligned with their images as a viewer shows them both."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import rasterio
import shapely
from affine import Affine
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader

from solarscale.core.errors import InputError
from solarscale.core.locations import redact_url
from solarscale.datasets.mask_values import OUTSIDE_VALUE, read_mask_values
from solarscale.datasets.orientation import compute_display_size, read_display_transform
from solarscale.geo.crs import LONLAT, apply_affine, reproject_points
from solarscale.geo.crs_definitions import normalize_crs, resolve_crs
from solarscale.geo.window import Window
from solarscale.imagery.discovery.files import RasterFile
from solarscale.imagery.gdal_config import create_file_env, to_gdal_path
from solarscale.imagery.source import Source

_MAX_IGNORED_OFFSET_PX = 0.51
"""Tools disagree on whether a geotransform refers to the corner or the center of a pixel."""


class _Alignment(NamedTuple):
    """The transform from the pixels of an image to those of its mask, through common coordinates.

    The CRSs are equal if no reprojection is needed.
    """

    image_transform: Affine
    mask_transform: Affine
    image_crs: str = LONLAT
    mask_crs: str = LONLAT

    def to_mask_pixels(self, image_pixels: np.ndarray) -> np.ndarray:
        points = apply_affine(self.image_transform, image_pixels)
        points = reproject_points(points, self.image_crs, self.mask_crs)
        return apply_affine(~self.mask_transform, points)


@dataclass(frozen=True)
class MaskFile:
    """The mask of one image.

    Attributes:
        file: The mask's location and version.
        nodata: The declared value of pixels without a label, if any.
        alignment: None if the mask's pixels correspond to the image's by index.
    """

    file: RasterFile
    nodata: float | None = None
    alignment: _Alignment | None = None

    @property
    def version(self) -> str:
        """A digest that changes with the file."""
        return self.file.version

    def read_values(self, window: Window) -> np.ndarray:
        """Read the mask under a window of the image.

        Returns:
            (y, x) values as from `read_mask_values`, and `OUTSIDE_VALUE` beyond the mask.

        Raises:
            InputError: The mask is unreadable.
        """
        with _open_raster(self.file) as dataset:
            if self.alignment is None:
                return read_mask_values(dataset, window, self.nodata)
            centers = np.indices(window.shape)[::-1].transpose(1, 2, 0) + 0.5
            pixels = np.floor(self.alignment.to_mask_pixels(centers + window.bounds[:2]))
            is_inside = ((pixels >= 0) & (pixels < dataset.shape[::-1])).all(axis=-1)
            values = np.full(window.shape, float(OUTSIDE_VALUE))
            if is_inside.any():
                columns, rows = pixels[is_inside].astype(int).T
                extent = Window.from_bounds(
                    columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
                )
                stored_values = read_mask_values(dataset, extent, self.nodata)
                values[is_inside] = stored_values[rows - extent.top, columns - extent.left]
            return values


def open_mask(file: RasterFile, image: Source, mapped_values: Container[int] = ()) -> MaskFile:
    """Align a mask with its image: by geotransform if both have one, else by EXIF orientation.

    Args:
        file: The mask.
        image: Its image.
        mapped_values: The values that `mask_values` maps. None of them is treated as nodata.

    Returns:
        The mask.

    Raises:
        InputError: The mask is unreadable, lies elsewhere, or has another size than the image
            and no geotransform to align it by.
    """
    with _open_raster(file) as dataset:
        shape = dataset.shape
        crs = normalize_crs(dataset.crs.to_wkt()) if dataset.crs else None
        transform = dataset.transform
        nodata = None if dataset.nodata in mapped_values else dataset.nodata
    has_transform = _is_georeferenced(transform, crs)
    if has_transform and image.transform and _is_georeferenced(image.transform, image.crs):
        alignment = _Alignment(image.transform, transform)
        if image.crs and (mask_crs := resolve_crs(crs, image.crs)):
            alignment = alignment._replace(image_crs=image.crs, mask_crs=mask_crs)
    else:
        mask_transform = read_display_transform(file.path, shape, has_transform=has_transform)
        alignment = _align_displayed_images(file, mask_transform, shape, image)

    image_corners = shapely.get_coordinates(shapely.box(*image.window.bounds))
    corners = alignment.to_mask_pixels(image_corners)
    mask_box = shapely.box(0, 0, *shape[::-1])
    if not (np.isfinite(corners).all() and shapely.Polygon(corners).intersection(mask_box).area):
        raise InputError(
            f"{redact_url(file.path)} does not overlap {image} on the map. Check that they belong "
            "together, and correct the mask's geotransform and CRS."
        )
    is_aligned = np.abs(corners - image_corners).max() <= _MAX_IGNORED_OFFSET_PX
    return MaskFile(file, nodata, None if is_aligned and shape == image.window.shape else alignment)


def _is_georeferenced(transform: Affine, crs: str | None) -> bool:
    """Files without georeferencing often have a placeholder transform with a pixel size of 1."""
    if transform.is_identity or transform.is_degenerate:
        return False
    return bool(crs) or abs(transform.a) != 1 or max(abs(transform.c), abs(transform.b)) > 0.5


def _align_displayed_images(
    file: RasterFile, mask_transform: Affine, mask_shape: tuple[int, int], image: Source
) -> _Alignment:
    image_transform = read_display_transform(
        image.path, image.window.shape, has_transform=bool(image.transform)
    )
    mask_width, mask_height = compute_display_size(mask_transform, mask_shape)
    width, height = compute_display_size(image_transform, image.window.shape)
    if (mask_width, mask_height) != (width, height):
        is_oriented = not (image_transform.is_identity and mask_transform.is_identity)
        qualifier = " with EXIF orientation applied" if is_oriented else ""
        raise InputError(
            f"{redact_url(file.path)} is {mask_width} x {mask_height} px, but {image} is "
            f"{width} x {height}{qualifier}. Use a mask of the image's size."
        )
    return _Alignment(image_transform, mask_transform)


@contextmanager
def _open_raster(file: RasterFile) -> Iterator[DatasetReader]:
    try:
        with (
            create_file_env(file.path, file.remote_dependencies),
            rasterio.open(to_gdal_path(file.path)) as dataset,
        ):
            yield dataset
    except RasterioError:
        raise InputError(
            f"{redact_url(file.path)}: not a readable mask. Replace the file."
        ) from None
