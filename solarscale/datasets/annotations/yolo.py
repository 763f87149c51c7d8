"""Parsing YOLO label files and their class names."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

import numpy as np
import shapely

from solarscale.core.config_files import read_small_file, read_yaml
from solarscale.core.csv_input import report_decoding_error
from solarscale.core.locations import redact_url
from solarscale.datasets.annotations.records import (
    LabeledShape,
    create_box,
    parse_points,
    report_invalid_record,
)
from solarscale.imagery.discovery.files import RASTER_SUFFIXES

YAML_SUFFIXES = (".yaml", ".yml")
CLASS_FILE_NAMES = (
    "data.yaml",
    "dataset.yaml",
    "data.yml",
    "classes.txt",
    "obj.names",
    "_darknet.labels",
)

_OTHER_TEXT_STEMS = re.compile(r"classes|labels|train|val|valid|test|notes|(readme|licen[sc]e).*")
_FIRST_ROW_PATTERN = re.compile(rb"\W*\d[\d.]*[ \t,;]+[-+.\d]|\s*\Z")
_COMPLETE_ROW_PATTERN = re.compile(rb"\W*\d+([ \t]+[-+.\de]+){4}")
_MAX_OVERHANG = 0.5
"""How far a vertex may lie outside the image, as a fraction of its size."""


def is_label_file(key: str, data: bytes) -> bool:
    """Return whether a text file is not a class list, an image list or a README.

    The content decides too, because an image may be named `test.jpg`, and a split anything.
    """
    if _OTHER_TEXT_STEMS.fullmatch(PurePosixPath(key.lower()).stem):
        return bool(_COMPLETE_ROW_PATTERN.match(data))
    first_line = data.lstrip().partition(b"\n")[0].partition(b"#")[0].rstrip().lower()
    return not first_line.endswith(tuple(map(str.encode, RASTER_SUFFIXES)))


def has_label_rows(data: bytes) -> bool:
    """Return whether a file is empty, or starts with a class index and a number."""
    return bool(_FIRST_ROW_PATTERN.match(data))


def read_class_names(location: str) -> dict[int, str]:
    """Read the `names` of a dataset YAML file, or a text file with one name per line.

    Raises:
        InputError: The file is unreadable, or `names` is neither a list nor a mapping by index.
    """
    if not location.lower().endswith(YAML_SUFFIXES):
        lines = _decode_lines(read_small_file(location), redact_url(location))
        return dict(enumerate(line.strip() for line in lines if line.strip()))
    with report_invalid_record(f"{redact_url(location)}, names", "YOLO"):
        names = read_yaml(location, allow_packaged=False).get("names") or []
        if not isinstance(names, list | dict):
            raise ValueError("expected a list of class names")
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {int(index): str(name) for index, name in pairs}


def parse_yolo(
    data: bytes, origin: str, class_names: Mapping[int, str]
) -> tuple[LabeledShape, ...]:
    """Parse one label file.

    Args:
        data: Rows of a class index, a box or polygon, and optionally a confidence.
        origin: The file to name in errors.
        class_names: Category names by index. If empty, the indices are the names.

    Returns:
        The shapes, in fractions of the image's displayed width and height.

    Raises:
        InputError: A row is malformed, or its class index has no name.
    """
    annotations = []
    for line_number, line in enumerate(_decode_lines(data, origin), start=1):
        if fields := line.partition("#")[0].split():
            with report_invalid_record(f"{origin}, line {line_number}", "YOLO"):
                annotations.append(_parse_row(fields, class_names))
    return tuple(annotations)


def _decode_lines(data: bytes, origin: str) -> list[str]:
    with report_decoding_error(origin, " Save it as UTF-8."):
        return data.decode("utf-8-sig").splitlines()


def _parse_row(fields: list[str], class_names: Mapping[int, str]) -> LabeledShape:
    class_index, *values = map(float, fields)
    if len(values) < 4:
        raise ValueError("expected a class index and at least four coordinates")
    if not class_index.is_integer() or class_index < 0:
        raise ValueError(f"'{fields[0]}' is not a class index")
    if class_names and class_index not in class_names:
        raise ValueError(f"the class index {fields[0]} is not among the {len(class_names)} names")
    if len(values) % 2 and not 0 <= values.pop() <= 1:
        raise ValueError(f"the last value, {fields[-1]}, is not a confidence from 0 to 1")
    points = parse_points(values)
    if points.min() < -_MAX_OVERHANG or points.max() > 1 + _MAX_OVERHANG:
        raise ValueError("coordinates must be fractions of the image size, not pixels")
    category = class_names.get(int(class_index), str(int(class_index)))
    if len(points) > 2:
        return LabeledShape(category, shapely.Polygon(points))
    center, size = points
    box = create_box(np.array([center - size / 2, center + size / 2]))
    return LabeledShape(category, box, is_box=True)
