"""Decoding JSON label files, and explaining why one is neither annotations nor a vector file."""

import json
from typing import Any

from solarscale.core.errors import InputError

_ANNOTATION_KEYS = (b'"annotations"', b'"file_name"', b'"shapes"')
_VECTOR_KEYS = ("features", "geometry", "type")
_DISCARDED_KEYS = ("imageData", "coordinates")
"""The bulk of LabelMe and GeoJSON files, which is not needed."""


def decode_json(data: bytes, origin: str) -> Any:
    """Return None for invalid JSON without annotations, such as GeoJSON that only GDAL parses.

    Raises:
        InputError: `data` has annotations, and is not valid JSON.
    """
    try:
        return _parse_json(data)
    except (ValueError, RecursionError) as error:
        has_annotation_keys = any(key in data for key in _ANNOTATION_KEYS)
        if b'"features"' in data or not has_annotation_keys:
            return None
        raise _build_syntax_error(origin, error) from None


def check_vector_document(data: bytes, origin: str) -> None:
    """Raise InputError, with the cause, unless JSON without annotations may be a vector file."""
    if not data.strip():
        raise build_empty_error(origin)
    try:
        document = _parse_json(data)
    except (ValueError, RecursionError) as error:
        if any(f'"{key}"'.encode() in data for key in _VECTOR_KEYS):
            return
        raise _build_syntax_error(origin, error) from None
    if not document:
        raise build_empty_error(origin)
    match document:
        case dict() if any(key in document for key in _VECTOR_KEYS):
            return
        case {"images": _}:
            raise InputError(f"{origin} has no 'annotations'. Export the labels again.")
        case [{"data": _}, *_]:
            raise build_format_error(origin, "in Label Studio's own format")
        case _:
            raise build_format_error(origin, "not COCO, LabelMe or GeoJSON")


def build_empty_error(origin: str) -> InputError:
    """Return the error for a label file without content."""
    return InputError(f"{origin} is empty. Export the labels again, or delete the file.")


def build_format_error(origin: str, description: str) -> InputError:
    """Return the error for labels in an unsupported format, which `description` names."""
    return InputError(f"{origin} is {description}. Export the labels as COCO or YOLO.")


def _parse_json(data: bytes) -> Any:
    def discard_bulk(members: dict[str, Any]) -> dict[str, Any]:
        for key in _DISCARDED_KEYS:
            members.pop(key, None)
        return members

    return json.loads(data, object_hook=discard_bulk, strict=False)


def _build_syntax_error(origin: str, error: Exception) -> InputError:
    return InputError(f"{origin} is not valid JSON ({error}). Export it again.")
