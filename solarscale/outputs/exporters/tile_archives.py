"""Exporting a table as a PMTiles archive of vector tiles.

GDAL's PMTiles driver is not used. It clips and encodes one feature at a time, and sorts them in
SQLite, which takes several times as long (see benchmarks/fast_paths.py). Here batches of nearby
rows are encoded as arrays, and the pmtiles library writes the archive.
"""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pmtiles.tile import Compression, TileType
from pmtiles.writer import Writer

from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import get_row_bounds
from solarscale.core.executor import compute_tasks
from solarscale.core.progress import ProgressCallback
from solarscale.geo.boxes import compute_total_bounds
from solarscale.outputs.exporters.tiling import ZOOMS, compute_tile_ids, find_tiles, iter_tiles
from solarscale.outputs.exporters.vector_tiles import get_field_type
from solarscale.outputs.viewer.mercator import lonlat_to_world

_NON_ATTRIBUTE_COLUMNS = ("geometry", "bbox", "may_predate")
_ROWS_PER_TASK = 5000
_HEADER_UNITS_PER_DEGREE = 10**7
_BOUNDS_KEYS = ("min_lon_e7", "min_lat_e7", "max_lon_e7", "max_lat_e7")


class _RowTiles(NamedTuple):
    """For n pairs of a row and a tile of the first zoom: the row group, its row, and the tile."""

    groups: np.ndarray
    rows: np.ndarray
    tiles: np.ndarray


def write_tile_archive(
    path: Path,
    table: TableFile,
    layer: str,
    *,
    executor: Executor,
    label: str,
    progress: ProgressCallback,
) -> None:
    """Write every row at every zoom, for display: geometries are clipped and rounded.

    Args:
        path: The local file to create. Its stem is the archive's name.
        table: Polygons and their attributes.
        layer: The name of the only layer.
        executor: Encodes the tiles.
        label: The task name of the progress events.
        progress: Receives progress events.
    """
    schema = table.read_schema()
    fields = [field for field in schema if field.name not in _NON_ATTRIBUTE_COLUMNS]
    columns = [*(field.name for field in fields), "geometry"]
    tasks = [partial(_encode_batch, table, columns, layer, batch) for batch in _plan_batches(table)]
    results = compute_tasks(executor, tasks, task_count=len(tasks), label=label, progress=progress)
    with path.open("wb") as file:
        writer = Writer(file)
        for tile_id, tile in _sort_tiles(tile for tiles in results for tile in tiles):
            writer.write_tile(tile_id, tile)
        writer.finalize(_build_header(table), _build_metadata(path.stem, table, layer, fields))


def _plan_batches(table: TableFile) -> list[_RowTiles]:
    """Divide the rows into batches that share no tile."""
    parts = []
    for group, rows in enumerate(table.iter_row_groups(None, ["bbox"])):
        north_west_south_east = get_row_bounds(rows)[:, [0, 3, 2, 1]].reshape(-1, 2, 2)
        indices, tiles = find_tiles(lonlat_to_world(north_west_south_east).reshape(-1, 4), ZOOMS[0])
        columns = (np.full_like(indices, group), indices, tiles)
        parts.append([values.astype(np.int32) for values in columns])
    pairs = _RowTiles(*map(np.concatenate, zip(*parts, strict=True)))
    tile_ids = compute_tile_ids(pairs.tiles, ZOOMS[0])
    order = np.argsort(tile_ids, stable=True)
    sorted_ids = tile_ids[order]
    starts = np.unique(sorted_ids.searchsorted(sorted_ids[::_ROWS_PER_TASK]))
    selections = map(np.sort, np.split(order, starts)[1:])
    return [_RowTiles(*(values[selection] for values in pairs)) for selection in selections]


def _encode_batch(
    table: TableFile, columns: Sequence[str], layer: str, batch: _RowTiles
) -> list[tuple[int, bytes]]:
    groups = np.unique(batch.groups).tolist()
    parts = [
        rows.take(batch.rows[batch.groups == group])
        for group, rows in zip(groups, table.iter_row_groups(groups, columns), strict=True)
    ]
    return list(iter_tiles(pa.concat_tables(parts), batch.tiles, layer))


def _sort_tiles(tiles: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    """Sort by ID in a temporary file. Tools such as `pmtiles extract` require that order."""
    with tempfile.TemporaryFile() as file:
        entries = [(tile_id, file.tell(), file.write(tile)) for tile_id, tile in tiles]
        entries.sort(reverse=True)
        while entries:
            tile_id, offset, size = entries.pop()
            file.seek(offset)
            yield tile_id, file.read(size)


def _build_header(table: TableFile) -> dict[str, Any]:
    boxes = table.read_group_bounds()
    boxes = boxes[np.isfinite(boxes).all(axis=1)]
    header: dict[str, Any] = {"tile_type": TileType.MVT, "tile_compression": Compression.GZIP}
    if len(boxes):
        west, south, east, north = compute_total_bounds(boxes) * _HEADER_UNITS_PER_DEGREE
        limit = 180 * _HEADER_UNITS_PER_DEGREE
        if west < -limit or east > limit:  # Tiles past the 180° meridian are wrapped.
            west, east = -limit, limit
        bounds = map(int, [*np.floor([west, south]), *np.ceil([east, north])])
        header |= zip(_BOUNDS_KEYS, bounds, strict=True)
    return header


def _build_metadata(
    name: str, table: TableFile, layer: str, fields: Sequence[pa.Field]
) -> dict[str, Any]:
    """GDAL reads a `Number` as an integer only if `tilestats` gives it an integer range."""
    integer_columns = [field.name for field in fields if pa.types.is_integer(field.type)]
    extremes: dict[str, list[int]] = {column: [] for column in integer_columns}
    row_count = 0
    for rows in table.iter_row_groups(None, ["bbox", *integer_columns]):
        row_count += len(rows)
        for column in integer_columns:
            if rows[column].null_count < len(rows):
                extremes[column] += pc.min_max(rows[column]).as_py().values()
    attributes = [
        {"attribute": column, "type": "number", "min": min(values), "max": max(values)}
        for column, values in extremes.items()
        if values
    ]
    statistics = {"layer": layer, "count": row_count, "geometry": "Polygon"}
    zooms = {"minzoom": ZOOMS[0], "maxzoom": ZOOMS[-1]}
    field_types = {field.name: get_field_type(field.type) for field in fields}
    return {
        "name": name,
        "type": "overlay",
        "format": "pbf",
        "vector_layers": [{"id": layer, **zooms, "fields": field_types}],
        "tilestats": {"layerCount": 1, "layers": [statistics | {"attributes": attributes}]},
    }
