"""GeoDataFrame arguments, which become GeoParquet files that are named by their content.

The name puts the content into fingerprints, and lets other processes read the frame.
"""

import hashlib
import io
import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location, get_file_name
from solarscale.core.system import get_cache_directory

if TYPE_CHECKING:
    from geopandas import GeoDataFrame, GeoSeries

type VectorInput = Location | GeoDataFrame | GeoSeries
"""A vector file or a frame. Public functions receive a frame as the path from `stage_frame`."""

_FILE_NAME = re.compile(r"GeoDataFrame-[0-9a-f]{16}\.parquet")
_MAX_UNUSED_SECONDS = 30 * 86_400


def is_frame(value: object) -> bool:
    """Return whether `value` is a GeoDataFrame or a GeoSeries, without importing GeoPandas."""
    geopandas = sys.modules.get("geopandas")
    return bool(geopandas and isinstance(value, geopandas.GeoDataFrame | geopandas.GeoSeries))


def is_staged_frame(location: Location) -> bool:
    """Return whether `location` is a file from `stage_frame`, or a copy of one."""
    return _FILE_NAME.fullmatch(get_file_name(location)) is not None


def stage_frame(frame: GeoDataFrame | GeoSeries, keyword: str) -> Path:
    """Write a frame to the cache, and delete the frames that were not used for 30 days.

    Args:
        frame: It is not modified. A named index becomes a column.
        keyword: The parameter to name in an error.

    Returns:
        The file, whose path and modification time are the same for an equal frame.

    Raises:
        InputError: `frame` has no geometry or a repeated column name, or the cache is not writable.
    """
    from solarscale.core.storage import StoragePrefix

    data = _encode_frame(frame, keyword)
    directory = get_cache_directory().absolute() / "frames"
    path = directory / f"GeoDataFrame-{hashlib.sha256(data).hexdigest()[:16]}.parquet"
    if not path.is_file() or path.stat().st_size != len(data):
        try:
            StoragePrefix.from_location(directory).write(path.name, data)
        except (InputError, OSError) as error:
            raise InputError(
                Parameter(keyword),
                " cannot be written to the cache. Set SOLARSCALE_CACHE to a writable directory. ",
                error,
            ) from None
    with suppress(OSError):  # Another user may own a file, or another process may delete it.
        os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
        for other_path in filter(is_staged_frame, directory.iterdir()):
            if other_path.stat().st_atime < time.time() - _MAX_UNUSED_SECONDS:
                other_path.unlink()
    return path


def _encode_frame(frame: GeoDataFrame | GeoSeries, keyword: str) -> bytes:
    import geopandas
    import pyarrow as pa

    if isinstance(frame, geopandas.GeoSeries):
        frame = frame.to_frame("geometry")
    if frame.active_geometry_name not in frame.columns:
        raise InputError(Parameter(keyword), " has no active geometry. Call set_geometry on it.")
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    attributes = frame.reset_index(levels or None, drop=not levels).reset_index(drop=True)
    attributes = attributes.select_dtypes(exclude="geometry").rename(columns=str)
    if attributes.columns.has_duplicates:
        raise InputError(Parameter(keyword), " has two columns with the same name. Rename one.")
    for name, column in attributes.items():
        try:
            pa.array(column)
        except pa.ArrowException, OverflowError:  # Mixed types, or arbitrary objects.
            attributes[name] = column.astype("string")
    attributes.attrs = {}
    buffer = io.BytesIO()
    geopandas.GeoDataFrame(attributes, geometry=frame.geometry.array).to_parquet(buffer)
    return buffer.getvalue()
