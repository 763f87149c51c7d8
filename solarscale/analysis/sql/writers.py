"""Streaming a query result into a file, which is written atomically."""

import csv
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
import shapely

from solarscale.analysis.sql.ogr import write_vector_file
from solarscale.atlas.parquet import write_table
from solarscale.atlas.schemas import build_bbox_column, build_geo_schema, decode_geometries
from solarscale.core.csv_output import escape_formula
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import Location, is_url, make_absolute, redact_url
from solarscale.core.output_files import OutputFile

_OGR_DRIVERS = {".geojson": "GeoJSON", ".gpkg": "GPKG"}
_OGR_LAYER_OPTIONS = {"GeoJSON": {"COORDINATE_PRECISION": 9, "RFC7946": "YES"}, "GPKG": {}}
OUTPUT_SUFFIXES = (".csv", *_OGR_DRIVERS, ".parquet", ".geoparquet")


@dataclass(frozen=True)
class QueryOutput:
    """A destination file. Use `prepare_output` to create one.

    Attributes:
        name: The redacted location.
        suffix: The lowercase suffix, which selects the format.
        file: The validated destination.
    """

    name: str
    suffix: str
    file: OutputFile

    def write_rows(self, schema: pa.Schema, parts: Iterable[pa.Table]) -> None:
        """Write all rows to a temporary file, and then copy it to the destination.

        Args:
            schema: The schema of every part.
            parts: The rows. They are consumed lazily.

        Raises:
            InputError: The format requires geometry, or cannot store a column.
        """
        with tempfile.TemporaryDirectory() as temporary_directory:
            # The user's file name is not reused: pyogrio reads "!" as a path within an archive.
            path = Path(temporary_directory, f"result{self.suffix}")
            if self.suffix == ".csv":
                _write_csv(path, schema, parts)
            elif self.suffix in _OGR_DRIVERS:
                _write_ogr(path, schema, parts, self.name)
            else:
                _write_parquet(path, schema, parts)
            self.file.write(path)


def prepare_output(
    out: Location, *, overwrite: bool, command: str = "query", keyword: str = "out"
) -> QueryOutput:
    """Validate the destination of a query before it runs.

    Args:
        out: A file path or URL.
        overwrite: Whether to replace a file that is not the unmodified output of `command`.
        command: The command that writes the file.
        keyword: The parameter to name in an error.

    Returns:
        The destination.

    Raises:
        InputError: `out` has an unsupported suffix, is not writable, is a directory, is a
            GeoPackage with other layers, or must not be replaced.
    """
    name = redact_url(out)
    suffix = PurePosixPath(name).suffix.lower()
    parameter = Parameter(keyword, name)
    if suffix not in OUTPUT_SUFFIXES:
        raise InputError(parameter, f" must end with one of {', '.join(OUTPUT_SUFFIXES)}.")
    if suffix == ".gpkg" and not is_url(out):
        other_layers = _list_other_layers(Path(make_absolute(out)))
        if other_layers:
            raise InputError(
                parameter,
                f" contains other layers ({', '.join(other_layers)}), which would be deleted. "
                "Use a new file.",
            )
    return QueryOutput(name, suffix, OutputFile.prepare(out, command, overwrite=overwrite))


def convert_to_records(table: pa.Table) -> list[dict[str, Any]]:
    """Return the rows of `table` as dictionaries, with the geometry as WKT."""
    if has_geometry(table.schema):
        wkt = pa.array(shapely.to_wkt(decode_geometries(table), rounding_precision=8), pa.string())
        table = table.set_column(table.column_names.index("geometry"), "geometry", wkt)
    return table.to_pylist()


def has_geometry(schema: pa.Schema) -> bool:
    """Return whether `schema` has a `geometry` column of WKB."""
    return "geometry" in schema.names and schema.field("geometry").type == pa.binary()


def _list_other_layers(path: Path) -> list[str]:
    """List the layers of a GeoPackage other than the one that a query would write."""
    if not path.is_file() or not path.stat().st_size:
        return []
    import pyogrio

    try:
        layer_names = pyogrio.list_layers(path)[:, 0]
    except pyogrio.errors.DataSourceError:
        return []
    return sorted(set(layer_names) - {path.stem})


def _write_csv(path: Path, schema: pa.Schema, parts: Iterable[pa.Table]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(map(escape_formula, schema.names))
        for part in parts:
            writer.writerows(map(escape_formula, row.values()) for row in convert_to_records(part))


def _write_parquet(path: Path, schema: pa.Schema, parts: Iterable[pa.Table]) -> None:
    if not has_geometry(schema):
        write_table(path, schema, parts)
        return
    attributes = [name for name in schema.names if name not in ("geometry", "bbox")]
    geo_schema = build_geo_schema(*((name, schema.field(name).type) for name in attributes))
    if b"geo" in (schema.metadata or {}):  # The caller declares other geometry types.
        geo_schema = geo_schema.with_metadata(schema.metadata)

    def add_bbox(part: pa.Table) -> pa.Table:
        bbox = build_bbox_column(shapely.bounds(decode_geometries(part)))
        return pa.table([*part.select([*attributes, "geometry"]).columns, bbox], schema=geo_schema)

    write_table(path, geo_schema, map(add_bbox, parts))


def _write_ogr(path: Path, schema: pa.Schema, parts: Iterable[pa.Table], out: str) -> None:
    if not has_geometry(schema):
        raise InputError(
            Parameter("out", out), " requires the geometry column. Select it, or write a .csv file."
        )
    import pyogrio

    driver = _OGR_DRIVERS[path.suffix]
    try:
        write_vector_file(
            path,
            schema,
            parts,
            layer=PurePosixPath(out).stem,
            driver=driver,
            geometry_type="Unknown",
            layer_options=_OGR_LAYER_OPTIONS[driver],
        )
    except pyogrio.errors.DataLayerError as error:
        raise InputError(
            Parameter("out", out),
            " cannot store this result (",
            error,
            "). Cast or rename that column in the SQL, or write a .parquet file.",
        ) from None
