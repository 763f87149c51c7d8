"""Streaming Arrow rows into a vector file through GDAL."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from solarscale.core.errors import DiskFullError
from solarscale.core.write_errors import DISK_FULL_HINT, report_full_disk

_GEOJSON_TRAILER_BYTES = 8


def write_vector_file(
    path: Path, schema: pa.Schema, parts: Iterable[pa.Table], **options: Any
) -> None:
    """Write rows whose `geometry` column is WKB in longitude and latitude.

    Args:
        path: The local file to create.
        schema: The schema of every part.
        parts: The rows. An error that their iterator raises is propagated.
        **options: Keywords of `pyogrio.write_arrow`.

    Raises:
        DiskFullError: The disk of `path` is full.
    """
    import pyogrio

    source_errors: list[BaseException] = []

    def iter_batches() -> Iterator[pa.RecordBatch]:
        try:
            for part in parts:
                yield from part.to_batches()
        except BaseException as error:  # GDAL would discard it, so it is raised afterwards.
            source_errors.append(error)

    reader = pa.RecordBatchReader.from_batches(schema, iter_batches())
    try:
        with report_full_disk(str(path)):
            pyogrio.write_arrow(reader, path, geometry_name="geometry", crs="EPSG:4326", **options)
    finally:
        if source_errors:
            raise source_errors[0]
    if options["driver"] == "GeoJSON":
        _verify_geojson_trailer(path)


def _verify_geojson_trailer(path: Path) -> None:
    """GDAL ignores failed writes of GeoJSON. Only a complete file ends with the lines ] and }."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _GEOJSON_TRAILER_BYTES, 0))
        if file.read().splitlines()[-2:] != [b"]", b"}"]:
            raise DiskFullError(f"{path} could not be written completely. {DISK_FULL_HINT}")
