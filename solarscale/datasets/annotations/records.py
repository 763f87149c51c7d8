"""The format-independent records that the annotation parsers return."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import shapely

from solarscale.core.errors import InputError
from solarscale.datasets.boxes import normalize_name
from solarscale.geo.window import Window
from solarscale.postprocessing.tracing import trace_outlines


class LabeledShape(NamedTuple):
    """One shape.

    Attributes:
        category: The category name.
        geometry: Polygons, possibly invalid or empty. None for a line or a point.
        is_box: Whether `geometry` is a bounding box rather than an outline.
        is_crowd: Whether it covers several objects.
    """

    category: str
    geometry: shapely.Geometry | None
    is_box: bool = False
    is_crowd: bool = False


class AnnotatedImage(NamedTuple):
    """The annotations of one image.

    Attributes:
        name: The image's path as the annotations give it, with '/' as the separator.
        origin: The redacted location of the annotation file.
        size: The declared width and height, if any.
        annotations: The shapes, in drawing order.
    """

    name: str
    origin: str
    size: tuple[int, int] | None
    annotations: tuple[LabeledShape, ...]


class AnnotationSet(NamedTuple):
    """The parsed content of a dataset's `labels`.

    Attributes:
        format_name: `COCO`, `YOLO` or `LabelMe`. YOLO coordinates are fractions of the image size.
        categories: The declared and the used category names.
        images: One record per annotated image.
        adjacent_paths: For each of `images`, the image file at the location that the format
            prescribes, or None if the labels' directory has none.
    """

    format_name: str
    categories: tuple[str, ...]
    images: tuple[AnnotatedImage, ...]
    adjacent_paths: tuple[str | None, ...] = ()


def parse_points(coordinates: Sequence[Any]) -> np.ndarray:
    """Convert flat or paired coordinates to (point, 2). Raises ValueError unless all are finite."""
    points = np.array(coordinates, float).reshape(-1, 2)
    if not np.isfinite(points).all():
        raise ValueError("a coordinate is not a finite number")
    return points


def parse_size(width: Any, height: Any) -> tuple[int, int] | None:
    """Return a declared image size, or None if a side is missing or 0."""
    size = (round(float(width or 0)), round(float(height or 0)))
    return size if min(size) > 0 else None


def get_stem(name: str) -> str:
    """Return the normalized file name of a path, without its suffix."""
    return posixpath.splitext(normalize_name(posixpath.basename(name)))[0]


def create_box(points: np.ndarray) -> shapely.Geometry:
    """Return the bounding box of (point, 2) coordinates."""
    return shapely.box(*points.min(axis=0), *points.max(axis=0))


def vectorize_mask(mask: np.ndarray, top: int, left: int) -> shapely.Geometry:
    """Return the exact outline of a boolean (y, x) mask whose first pixel is at `top`, `left`."""
    window = Window(top, left, top + mask.shape[0], left + mask.shape[1])
    outlines = trace_outlines(np.ascontiguousarray(mask, np.uint8), window)
    return shapely.union_all([polygon for _, polygon in outlines])


@contextmanager
def report_invalid_record(origin: str, format_name: str) -> Iterator[None]:
    """Convert the errors of parsing a malformed record to an InputError that names `origin`."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, OSError) as error:
        cause = f"the key {error} is missing" if isinstance(error, KeyError) else error
        raise InputError(
            f"{origin} is not valid {format_name}: {cause}. Correct it, or export the labels again."
        ) from None
