"""Parsing LabelMe files, each of which annotates one image."""

import base64
import math
from collections.abc import Mapping
from io import BytesIO
from typing import Any

import numpy as np
import shapely

from solarscale.datasets.annotations.records import (
    AnnotatedImage,
    LabeledShape,
    create_box,
    parse_points,
    parse_size,
    report_invalid_record,
    vectorize_mask,
)

_POLYGON_TYPES = ("polygon", "oriented_rectangle", "rotation")
_CIRCLE_QUADRANT_SEGMENTS = 64


def parse_labelme(document: Mapping[str, Any], origin: str) -> AnnotatedImage:
    """Parse one LabelMe file.

    Args:
        document: The decoded JSON.
        origin: The file to name in errors.

    Returns:
        The image's annotations. Its name is relative to the file's directory, or absolute.

    Raises:
        InputError: A shape or a required key is malformed.
    """
    with report_invalid_record(origin, "LabelMe"):
        name = document["imagePath"].replace("\\", "/")
        size = parse_size(document.get("imageWidth"), document.get("imageHeight"))
        shapes = list(document["shapes"])
    annotations = []
    for index, shape in enumerate(shapes):
        with report_invalid_record(f"{origin}, shapes[{index}]", "LabelMe"):
            is_box = shape.get("shape_type") == "rectangle"
            annotations.append(LabeledShape(str(shape["label"]), _parse_geometry(shape), is_box))
    return AnnotatedImage(name, origin, size, tuple(annotations))


def _parse_geometry(shape: Mapping[str, Any]) -> shapely.Geometry | None:
    points = parse_points(shape["points"])
    match shape.get("shape_type") or "polygon":
        case "rectangle":
            return create_box(points)
        case "circle":
            center, edge_point = points
            radius = math.dist(center, edge_point)
            return shapely.Point(center).buffer(radius, quad_segs=_CIRCLE_QUADRANT_SEGMENTS)
        case "mask":
            left, top = points.min(axis=0).astype(int).tolist()
            return vectorize_mask(_decode_mask(shape["mask"]), top, left)
        case shape_type if shape_type in _POLYGON_TYPES:
            return shapely.Polygon(points if len(points) >= 3 else None)
        case _:
            return None


def _decode_mask(encoded_png: str) -> np.ndarray:
    from PIL import Image

    try:
        with Image.open(BytesIO(base64.b64decode(encoded_png))) as image:
            return np.asarray(image.convert("L")) > 0
    except Image.DecompressionBombError, OSError:
        raise ValueError("'mask' is not a readable PNG image") from None
