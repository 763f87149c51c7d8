"""Recognizing files that resemble imagery but are not: command outputs and vector databases."""

import sqlite3
from collections.abc import Container
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader

from solarscale.core.constants import SOFTWARE_NAME
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import redact_url
from solarscale.imagery.discovery.files import RasterFile, read_file_start
from solarscale.imagery.discovery.formats import get_suffix

_SOFTWARE_TAGS = ("TIFFTAG_SOFTWARE", "Software")  # TIFF and PNG.
_PLOT_SIBLINGS = {
    "curves.png": ("model.json", "scores.json"),
    "worst.png": ("scores.json",),
    **dict.fromkeys(("resolution.png", "matrix.png", "motion.png"), ("sweep.json",)),
    **dict.fromkeys(
        ("cost_by_area.png", "cost_by_resolution.png", "sensitivity.png"), ("break_evens.csv",)
    ),
}
"""The plots that commands write, and the sibling files that identify them as such."""

# Exports of release 0.1.0 have no tag, but a fixed palette.
_EXPORT_NODATA = 255
_EXPORT_BACKGROUND_RGB = (245, 245, 245)
_EXPORT_COLOR_SETS = ({(20, 50, 140)}, {(0, 114, 178), (213, 94, 0)})

_VECTOR_ONLY_QUERIES = {
    ".gpkg": "select count(*) = 0 from gpkg_contents where data_type not in "
    "('features', 'attributes', 'aspatial')",
    ".mbtiles": "select count(*) > 0 from metadata where name = 'format' and value = 'pbf'",
}
_MAX_DOWNLOAD_BYTES = 128 << 20


class NotImageryError(InputError):
    """A file contains no imagery. A catalog omits it, and lists it as skipped."""


def is_output_plot(path: str, listing: Container[str]) -> bool:
    """Return whether `path` is a plot in a command's output directory, given its siblings."""
    directory, _, name = path.rpartition("/")
    return any(f"{directory}/{sibling}" in listing for sibling in _PLOT_SIBLINGS.get(name, ()))


def check_is_imagery(dataset: DatasetReader, name: str) -> None:
    """Check that an open dataset is a single image that solarscale did not write.

    Args:
        dataset: The dataset.
        name: Its redacted location, for errors.

    Raises:
        NotImageryError: It is an output of solarscale.
        InputError: It is a container of several rasters.
    """
    if not dataset.count and dataset.subdatasets:
        raise InputError(
            f"{name} contains {len(dataset.subdatasets)} rasters. Save the one to scan as a "
            "GeoTIFF or VRT (gdal_translate), and omit this file with ",
            Parameter("exclude"),
            ".",
        )
    tags = dataset.tags()
    is_tagged = any(tags.get(tag) == SOFTWARE_NAME for tag in _SOFTWARE_TAGS)
    if is_tagged or _has_export_palette(dataset):
        raise NotImageryError(f"{name} is an output of solarscale, not imagery.")


def classify_open_error(file: RasterFile, error: InputError) -> InputError:
    """Return `error`, or a `NotImageryError` if `file` is an intact database without a raster.

    GDAL fails alike on a vector database and on a damaged one.
    """
    query = _VECTOR_ONLY_QUERIES.get(get_suffix(file.path))
    if not query or not file.size or not _evaluate_query(file, query):
        return error
    return NotImageryError(f"{redact_url(file.path)} contains vector data, not imagery.")


def _evaluate_query(file: RasterFile, query: str) -> bool:
    """Return the result of a boolean query on an SQLite file, or False if it cannot be read."""
    with suppress(sqlite3.Error, OSError, InputError), TemporaryDirectory() as directory:
        path = Path(file.path)
        if file.path not in file.local_paths:
            if file.size > _MAX_DOWNLOAD_BYTES:
                return False
            path = Path(directory, "copy.sqlite")
            path.write_bytes(read_file_start(file.path, file.size))
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
            return bool(connection.execute(query).fetchone()[0])
    return False


def _has_export_palette(dataset: DatasetReader) -> bool:
    if dataset.count != 1 or dataset.nodata != _EXPORT_NODATA:
        return False
    if dataset.colorinterp[0] != ColorInterp.palette:
        return False
    colors = [color[:3] for color in dataset.colormap(1).values()]
    has_export_colors = any(color_set <= set(colors) for color_set in _EXPORT_COLOR_SETS)
    return has_export_colors and colors[0] == _EXPORT_BACKGROUND_RGB
