"""Decoding the images and XML documents that a service returns."""

import re
from contextlib import suppress
from xml.etree import ElementTree

import numpy as np
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader, MemoryFile

from solarscale.geo.gdal_env import create_gdal_env

MAX_TILE_PX = 4096

_IMAGE_DRIVERS = ["JPEG", "PNG", "WEBP", "GTiff", "GIF"]
_MAX_BAND_COUNT = 4
_SIZE_LIMIT_PATTERN = re.compile(r"size|width|height|too (?:large|big)", re.IGNORECASE)


class InvalidResponseError(ValueError):
    """A response is not the requested image or document. Its text may quote a key."""


class ImageSizeError(InvalidResponseError):
    """The service refused the requested image size, or returned another."""


def decode_image(body: bytes, shape: tuple[int, int] | None) -> np.ndarray:
    """Decode a tile with GDAL's drivers.

    Args:
        body: The response.
        shape: The expected rows and columns, or None for any.

    Returns:
        (band, y, x) uint8 RGBA values. A placeholder of 1 px is enlarged to `shape`.

    Raises:
        InvalidResponseError: `body` is not a complete 8-bit image of `shape`.
    """
    if not body:
        raise InvalidResponseError("an empty response")
    if exception_text := read_exception_text(body):
        error_type = ImageSizeError if is_size_limit(exception_text) else InvalidResponseError
        raise error_type(exception_text)
    try:
        with create_gdal_env(), MemoryFile(body) as file, file.open(_IMAGE_DRIVERS) as dataset:
            if max(dataset.shape) > MAX_TILE_PX or dataset.count > _MAX_BAND_COUNT:
                raise InvalidResponseError(f"the image exceeds {MAX_TILE_PX:,} px or 4 bands")
            bands = _read_rgba(dataset)
    except RasterioError:
        raise InvalidResponseError("the response is not a complete image") from None
    _, rows, columns = bands.shape
    if shape in (None, (rows, columns)):
        return bands
    assert shape
    if rows == columns == 1 or not bands[3].any():
        return np.zeros((4, *shape), np.uint8)
    raise ImageSizeError(f"the image has {columns} x {rows} px, not {shape[1]} x {shape[0]}")


def _read_rgba(dataset: DatasetReader) -> np.ndarray:
    if dataset.dtypes[0] != "uint8":
        raise InvalidResponseError(f"the image has {dataset.dtypes[0]} values, not uint8")
    bands = dataset.read()
    if dataset.colorinterp[0] == ColorInterp.palette:
        colors = list(dataset.colormap(1).values())
        palette = np.zeros((4, 256), np.uint8)
        palette[:, : len(colors)] = np.transpose(colors)
        return palette[:, bands[0]]
    color_bands = list(bands[:3]) if dataset.count >= 3 else [bands[0]] * 3
    if dataset.colorinterp[-1] == ColorInterp.alpha:
        alpha = bands[-1]
    elif dataset.mask_flag_enums[0] == [MaskFlags.all_valid]:
        alpha = np.full(dataset.shape, 255, np.uint8)
    else:
        alpha = dataset.dataset_mask()
    return np.stack([*color_bands, alpha])


def parse_document(body: bytes) -> ElementTree.Element | None:
    """Return the XML in `body` without the namespaces of its tags, or None if it is invalid."""
    with suppress(ElementTree.ParseError, ValueError, LookupError):
        root = ElementTree.fromstring(body.lstrip())
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root
    return None


def read_exception_text(body: bytes) -> str | None:
    """Return the codes and messages of an OGC exception report, or None for any other `body`."""
    root = parse_document(body)
    if root is None or not root.tag.endswith("ExceptionReport"):
        return None
    codes = (element.get("code") or element.get("exceptionCode") or "" for element in root)
    return " ".join(["the service reports:", *codes, *root.itertext()])


def is_size_limit(exception_text: str) -> bool:
    """Return whether an exception report is about the size of the requested image."""
    return bool(_SIZE_LIMIT_PATTERN.search(exception_text.lower().replace("bandwidth", "")))
