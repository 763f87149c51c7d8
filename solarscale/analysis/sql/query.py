"""The `query` command: select rows of an atlas by year, box, region or SQL."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from solarscale.analysis.sql.database import RowFilter, open_database
from solarscale.analysis.sql.filters import build_area_filter
from solarscale.analysis.sql.writers import (
    QueryOutput,
    convert_to_records,
    has_geometry,
    prepare_output,
)
from solarscale.atlas.layout import TABLE_COMMANDS
from solarscale.atlas.parquet import ROW_GROUP_SIZE, TableFile
from solarscale.atlas.releases import Release, open_release
from solarscale.atlas.schemas import decode_geometries
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import make_absolute
from solarscale.geo.staged_frames import VectorInput

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

_DEFAULT_MAX_ROWS = 10_000
_PORTABLE_TYPES = {"hugeint": "BIGINT", "uhugeint": "BIGINT", "decimal": "DOUBLE"}
"""Casts for the DuckDB types, such as those of sums, that output formats do not support."""
_BBOX_COLUMN_PATTERN = re.compile(r"bbox([_:]\d+)?")


@dataclass
class QueryResult:
    """The result of `query`. `to_arrow` and `to_geopandas` return all of its rows.

    Attributes:
        columns: The column names.
        count: The total number of rows.
        rows: The first rows, with geometry as WKT. Empty if the rows were written to a file.
        out: The file that was written, or None.
        bytes_read: The number of bytes read from the atlas's tables.
        seconds: The elapsed time.
    """

    columns: list[str]
    count: int = 0
    rows: list[dict[str, Any]] = field(default_factory=list)
    out: str | None = None
    bytes_read: int = 0
    seconds: float = 0

    def __post_init__(self) -> None:
        # Not a field, so that it is neither serialized nor displayed.
        self._load_table: Callable[[], pa.Table] = partial(pa.table, {})

    def to_arrow(self) -> pa.Table:
        """Return all rows, with `geometry` as WKB in longitude and latitude.

        If there are more than `show`, the statement runs again on the same version of the atlas.
        """
        return self._load_table()

    def to_geopandas(self) -> GeoDataFrame:
        """Return all rows in EPSG:4326. Without a `geometry` column, no geometry is active."""
        import geopandas
        import pandas as pd

        table = self.to_arrow()
        frame = table.to_pandas()
        for name, column in zip(table.column_names, table.columns, strict=True):
            if pa.types.is_signed_integer(column.type) and column.null_count:
                # As floats, large IDs would lose their last digits.
                frame[name] = column.cast(pa.int64()).to_pandas(
                    types_mapper=lambda _: pd.Int64Dtype()
                )
        if not has_geometry(table.schema):
            return geopandas.GeoDataFrame(frame)
        frame["geometry"] = decode_geometries(table)
        return geopandas.GeoDataFrame(frame, geometry="geometry", crs="EPSG:4326")


def query(
    atlas: str | Path,
    *,
    year: int | None = None,
    bbox: str | Sequence[float] | None = None,
    region: VectorInput | None = None,
    region_set: str | None = None,
    crs: str | None = None,
    release: str | None = None,
    table: str | None = None,
    sql: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    show: int = _DEFAULT_MAX_ROWS,
) -> QueryResult:
    """Select all rows of a table, or run one SELECT statement over views of the tables.

    Args:
        atlas: The atlas's directory or URL.
        year: Restricts every view to this year.
        bbox: Restricts every view to this box: west, south, east and north in degrees.
        region: Restricts every view to a polygon file or GeoDataFrame, or to
            a region of the last `stats`.
        region_set: Restricts `stats`, `latest` and the lookup of `region` to this region set.
        crs: Replaces a missing, local or incomplete CRS of a `region` file.
        release: The name of a release to read instead of the current tables.
        table: The table to select. The default is `detections`, which has the verdicts applied.
        sql: The statement to run instead of selecting `table`.
        out: A .csv, .geojson, .gpkg, .parquet or .geoparquet file that receives all rows.
        overwrite: Whether to replace an `out` that `query` did not write, or that was modified.
        show: The maximum length of the result's `rows`.

    Returns:
        The row count and, without `out`, the first rows.

    Raises:
        InputError: An argument or the statement is invalid, `out` must not be replaced, or a table
            is missing or outdated.
    """
    start_time = time.perf_counter()
    statement = _build_statement(table, sql)
    store = Atlas.open(atlas)
    opened_release = None if release is None else open_release(store, release)
    if year is not None:
        _validate_year(store, opened_release, year)
    output = _prepare_query_output(store, out, region, overwrite) if out else None
    regions_table = _find_regions_table(store, opened_release)
    row_filter = replace(build_area_filter(regions_table, bbox, region, region_set, crs), year=year)

    with open_database(store, row_filter, opened_release) as database:
        relation = _normalize_columns(database.prepare_query(statement))
        result, all_rows = _consume_rows(relation.to_arrow_reader(ROW_GROUP_SIZE), output, show)
        result.bytes_read = database.bytes_read
    if all_rows is None:
        result._load_table = partial(_read_all_rows, store, row_filter, opened_release, statement)
    else:
        result._load_table = all_rows.combine_chunks
    result.seconds = time.perf_counter() - start_time
    return result


def _read_all_rows(
    atlas: Atlas, row_filter: RowFilter, release: Release | None, statement: str
) -> pa.Table:
    with open_database(atlas, row_filter, release) as database:
        relation = _normalize_columns(database.prepare_query(statement))
        return relation.to_arrow_reader(ROW_GROUP_SIZE).read_all()


def _validate_year(atlas: Atlas, release: Release | None, year: int) -> None:
    if release is None:
        atlas.get_year(year)  # Raises InputError if the year is not published.
    elif year not in release.record.years:
        years = ", ".join(map(str, release.record.years))
        raise InputError(
            Parameter("release", release.name), f" has no year {year} (it has: {years})."
        )


def _find_regions_table(atlas: Atlas, release: Release | None) -> TableFile | None:
    if release:
        return release.find_table("latest")
    record = atlas.manifest.derived.get("stats")
    return atlas.get_staged_table(record.run, "latest") if record else None


def _build_statement(table: str | None, sql: str | None) -> str:
    if table and sql is not None:
        raise InputError(
            Parameter("table"),
            " and ",
            Parameter("sql"),
            " are mutually exclusive. Name the table in the SQL.",
        )
    if table and table not in TABLE_COMMANDS:
        raise InputError(Parameter("table", table), f" must be one of {', '.join(TABLE_COMMANDS)}.")
    return f"FROM {table or 'detections'}" if sql is None else sql


def _prepare_query_output(
    atlas: Atlas, out: str | Path, region: str | Path | None, overwrite: bool
) -> QueryOutput:
    if region and make_absolute(out) == make_absolute(region):
        raise InputError(
            Parameter("out", out),
            " would replace the file of ",
            Parameter("region"),
            ". Use another file.",
        )
    atlas.validate_output_location(out)
    return prepare_output(out, overwrite=overwrite)


def _normalize_columns(relation: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """Make column names distinct, drop `bbox` unless it is the only one, and cast wide numbers."""
    relation = relation.select("*")  # Renames duplicate columns.
    expressions = []
    for name, column_type in zip(relation.columns, relation.types, strict=True):
        is_bbox = column_type.id == "struct" and _BBOX_COLUMN_PATTERN.fullmatch(name) is not None
        if is_bbox and len(relation.columns) > 1:
            continue
        identifier = '"' + name.replace('"', '""') + '"'
        if column_type.id in _PORTABLE_TYPES:
            expressions.append(f"{identifier}::{_PORTABLE_TYPES[column_type.id]} AS {identifier}")
        else:
            expressions.append(identifier)
    return relation.select(", ".join(expressions))


def _consume_rows(
    reader: pa.RecordBatchReader, output: QueryOutput | None, max_rows: int
) -> tuple[QueryResult, pa.Table | None]:
    """Count all rows, and write them to `output` or else return the first `max_rows`.

    Returns:
        The result, and its rows as a table unless some are omitted.
    """
    result = QueryResult(reader.schema.names)

    def iter_parts() -> Iterator[pa.Table]:
        for batch in reader:
            result.count += len(batch)
            yield pa.Table.from_batches([batch])

    if output:
        output.write_rows(reader.schema, iter_parts())
        result.out = output.name
        return result, None
    parts = [reader.schema.empty_table()]
    for part in iter_parts():
        if len(result.rows) < max_rows:
            parts.append(part[: max_rows - len(result.rows)])
            result.rows += convert_to_records(parts[-1])
    return result, pa.concat_tables(parts) if len(result.rows) == result.count else None
