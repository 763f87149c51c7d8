"""EXIF orientation, which image viewers and labeling tools apply and GDAL does not."""

import warnings
from io import BytesIO

from affine import Affine

from solarscale.core.locations import is_url
from solarscale.core.storage import split_location
from solarscale.imagery.discovery.archives import split_archive_path
from solarscale.imagery.discovery.files import get_suffix, read_file_start

_ORIENTATION_TAG = 274
_MAX_MEMBER_BYTES = 256 << 20
"""WebP and TIFF files may store their tags after their pixels."""
_PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
_TIFF_SUFFIXES = (".tif", ".tiff")


def read_display_transform(path: str, shape: tuple[int, int], *, has_transform: bool) -> Affine:
    """Read how a viewer rotates and mirrors an image.

    Args:
        path: An absolute path or a URL.
        shape: The stored rows and columns.
        has_transform: Whether the file is georeferenced. A GeoTIFF is displayed as stored.

    Returns:
        The transform from stored to displayed (column, row).
    """
    suffixes = _PHOTO_SUFFIXES if has_transform else _PHOTO_SUFFIXES + _TIFF_SUFFIXES
    if get_suffix(path) not in suffixes:
        return Affine.identity()
    height, width = shape
    transforms = {
        2: Affine(-1, 0, width, 0, 1, 0),
        3: Affine(-1, 0, width, 0, -1, height),
        4: Affine(1, 0, 0, 0, -1, height),
        5: Affine(0, 1, 0, 1, 0, 0),
        6: Affine(0, -1, height, 1, 0, 0),
        7: Affine(0, -1, height, -1, 0, width),
        8: Affine(0, 1, 0, -1, 0, width),
    }
    return transforms.get(_read_orientation(path), Affine.identity())


def compute_display_size(transform: Affine, shape: tuple[int, int]) -> tuple[int, int]:
    """Return the displayed width and height of an image with `shape` rows and columns."""
    height, width = shape
    return (width, height) if transform.a else (height, width)


def _read_orientation(path: str) -> int:
    from PIL import Image, UnidentifiedImageError

    source: str | BytesIO = path
    if split_archive_path(path):
        source = BytesIO(read_file_start(path, _MAX_MEMBER_BYTES))
    elif is_url(path):
        prefix, key = split_location(path)
        source = BytesIO(prefix.read(key))
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source) as image:
            if image.format == "PNG" and "exif" not in image.info:
                return 1  # `getexif` would decode every pixel to search the end of the file.
            return image.getexif().get(_ORIENTATION_TAG, 1)
    except UnidentifiedImageError, Image.DecompressionBombError:
        return 1  # Only GIS software opens such a file, and it ignores the tag.
