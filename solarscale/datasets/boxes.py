"""Bounding-box labels, read from a CSV file."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath

import numpy as np
from affine import Affine

from solarscale.core.csv_input import CsvRow, read_csv_rows
from solarscale.core.errors import InputError
from solarscale.core.locations import get_file_name, redact_url
from solarscale.datasets.orientation import compute_display_size, read_display_transform
from solarscale.geo.crs import apply_affine
from solarscale.geo.window import Window
from solarscale.imagery.source import Source

_COORDINATE_COLUMNS = ("x_min", "y_min", "x_max", "y_max")
_MAX_FILE_BYTES = 64 << 20

_logger = logging.getLogger(__name__)


def is_box_file(location: str | None) -> bool:
    """Return whether the labels at `location` are bounding boxes."""
    return location is not None and get_file_name(location).lower().endswith(".csv")


def read_boxes(location: str, sources: Sequence[Source]) -> dict[str, list[Window]]:
    """Read the boxes of `sources`. Rows that name other images are skipped, with a warning.

    Args:
        location: A CSV file with the columns stem, x_min, y_min, x_max and y_max. `stem` is an
            image's file name, with or without its suffix. Coordinates are in its pixels, with
            its EXIF orientation applied.
        sources: The images.

    Returns:
        The boxes in stored pixels, by image path. An image without rows has no entry.

    Raises:
        InputError: A row is invalid, names several images, or no row names any of `sources`.
    """
    sources_by_name = defaultdict(list)
    for source in sources:
        path = PurePosixPath(normalize_name(get_file_name(source.path)))
        for name in {path.name, path.stem}:
            sources_by_name[name].append(source)

    boxes_by_path = defaultdict(list)
    skipped_rows = []
    read_transform = cache(_read_source_transform)
    columns = ("stem", *_COORDINATE_COLUMNS)
    for origin, row in read_csv_rows(location, columns, _COORDINATE_COLUMNS, _MAX_FILE_BYTES):
        if missing_columns := [column for column in columns if column not in row]:
            raise InputError(f"{origin} has no {missing_columns[0]}. Complete or remove the row.")
        match sources_by_name.get(normalize_name(str(row["stem"])), []):
            case [source]:
                box = _parse_box(row, source, read_transform(source), origin)
                boxes_by_path[source.path].append(box)
            case [first, second, *_]:
                raise InputError(f"{origin} matches both {first} and {second}. Rename one.")
            case _:
                skipped_rows.append(f"'{row['stem']}' in {origin}")
    if not boxes_by_path:
        raise InputError(
            f"{redact_url(location)}: no stem names an image, such as {sources[0]}. "
            "Check that they belong together."
        )
    if skipped_rows:
        _logger.warning(
            "Skipping boxes whose stem names no selected image: %d, such as %s. "
            "Images without boxes count as panel-free.",
            len(skipped_rows),
            skipped_rows[0],
        )
    return dict(boxes_by_path)


def normalize_name(name: str) -> str:
    """Return `name` case-folded and in NFC. File names from macOS may be decomposed."""
    return unicodedata.normalize("NFC", name).casefold()


def _read_source_transform(source: Source) -> Affine:
    has_transform = bool(source.transform)
    return read_display_transform(source.path, source.window.shape, has_transform=has_transform)


def _parse_box(row: CsvRow, source: Source, display_transform: Affine, origin: str) -> Window:
    x_min, y_min, x_max, y_max = (float(row[column]) for column in _COORDINATE_COLUMNS)
    width, height = compute_display_size(display_transform, source.window.shape)
    limits = (width, height) * 2
    box = Window.from_bounds(*np.clip((x_min, y_min, x_max, y_max), 0, limits).tolist())
    if box.is_empty or x_min >= x_max or y_min >= y_max or max(x_max, y_max) <= 1:
        raise InputError(
            f"{origin} is not a box within the {width} x {height} px of {source}. "
            "Give its corners in pixels, not as fractions or as a width and height."
        )
    corners = apply_affine(~display_transform, np.reshape(box.bounds, (2, 2)))
    return Window.from_bounds(*np.sort(corners, axis=0).ravel().tolist())
