"""A DuckDB connection that can read an atlas's tables, and no other file, host or extension."""

import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from tempfile import TemporaryDirectory
from typing import Any, override

import duckdb
import fsspec
import pyarrow as pa
import shapely

from solarscale.analysis.sql.detections_view import build_detections_relation
from solarscale.analysis.verdict_updates import apply_new_verdicts
from solarscale.atlas.derived import resolve_view_files
from solarscale.atlas.integrity import read_table_metadata
from solarscale.atlas.layout import TABLE_COMMANDS
from solarscale.atlas.parquet import open_atlas_file
from solarscale.atlas.releases import Release
from solarscale.atlas.schemas import BBOX_FIELDS, SCAN_TABLES
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, Parameter
from solarscale.core.range_reads import SeekableFile
from solarscale.core.storage import StoragePrefix

_PROTOCOL = "atlas"
_URL_PREFIX = f"{_PROTOCOL}://"
_OFFLINE_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
_BBOX_PREDICATE = (
    "bbox.xmax >= getvariable('xmin') AND bbox.xmin <= getvariable('xmax') AND "
    "bbox.ymax >= getvariable('ymin') AND bbox.ymin <= getvariable('ymax')"
)
# DuckDB reports the name of a missing table only in the text of its error.
_MISSING_TABLE_PATTERN = re.compile(r'Table with name "?(\w+)')


@dataclass(frozen=True)
class RowFilter:
    """The conditions that apply to every view. None means no condition.

    Attributes:
        year: The year of the rows.
        area: A geometry in longitude and latitude that the rows must intersect.
        region_name: The `region` of the rows that have one. `area` is not sufficient for those,
            because it also intersects the neighboring regions.
        region_set: The `region_set` of the rows that have one.
    """

    year: int | None = None
    area: shapely.Geometry | None = None
    region_name: str | None = None
    region_set: str | None = None


class _AtlasFileSystem(fsspec.AbstractFileSystem):
    """Serves registered files from a disk or a bucket, for which DuckDB would need an extension.

    Attributes:
        stored_keys: The key to read for each public key that DuckDB may open.
        opened_files: Every file opened so far.
    """

    protocol = _PROTOCOL
    cachable = False

    def __init__(self, root: StoragePrefix) -> None:
        super().__init__()
        self.stored_keys: dict[str, str] = {}
        self.opened_files: list[SeekableFile] = []
        self._root = root

    @override
    def _open(self, path: str, mode: str = "rb", **_: Any) -> SeekableFile:
        key = self.stored_keys.get(self._strip_protocol(path))
        if key is None or mode != "rb":
            raise FileNotFoundError(path)
        file = open_atlas_file(self._root, key)
        self.opened_files.append(file)
        return file

    @override
    def info(self, path: str, **_: Any) -> dict[str, Any]:
        return {"name": path, "size": self._open(path).size, "type": "file"}

    @override
    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(0, UTC)  # A run's files are immutable.


class AtlasDatabase:
    """Filtered views of an atlas's tables. Use `open_database` to create one."""

    def __init__(
        self,
        atlas: Atlas,
        row_filter: RowFilter,
        connection: duckdb.DuckDBPyConnection,
        file_system: _AtlasFileSystem,
        release: Release | None,
    ) -> None:
        self._release = release
        self._atlas = atlas
        self._row_filter = row_filter
        self._connection = connection
        self._file_system = file_system
        self._has_checked_verdicts = False

    @property
    def bytes_read(self) -> int:
        """The number of bytes that DuckDB has fetched."""
        return sum(file.bytes_fetched for file in self._file_system.opened_files)

    @property
    def read_error(self) -> InputError | None:
        """The first storage error of any file. DuckDB propagates only its text."""
        return next((file.error for file in self._file_system.opened_files if file.error), None)

    def verify_tables(self) -> None:
        """Raise MissingDataError if a table of any view so far is missing or truncated."""
        for key in self._file_system.stored_keys.values():
            read_table_metadata(self._atlas.root, key)

    def prepare_query(self, sql: str) -> duckdb.DuckDBPyRelation:
        """Bind a statement, creating only the views that it uses.

        An outdated table is therefore an error only for statements that refer to it.

        Args:
            sql: One SELECT statement.

        Returns:
            The relation, which has not been executed.

        Raises:
            InputError: `sql` is not one SELECT, or a view is unknown, missing or outdated.
        """
        statements = self._connection.extract_statements(sql)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise InputError(
                Parameter("sql"),
                " must be one SELECT statement. To save its result, set ",
                Parameter("out"),
                ".",
            )
        remaining_views = set(TABLE_COMMANDS)
        while True:
            try:
                return self._connection.sql(sql)
            except duckdb.CatalogException as error:
                match = _MISSING_TABLE_PATTERN.search(str(error))
                if not match:
                    raise
            name = match[1].lower()
            if name not in remaining_views:
                raise InputError(
                    f"There is no view '{match[1]}'. The views are {', '.join(TABLE_COMMANDS)}."
                )
            remaining_views.remove(name)
            self._create_view(name)

    def _create_view(self, name: str) -> None:
        row_filter = self._row_filter
        relation = self._read_table(name)
        if row_filter.year is not None:
            relation = relation.filter(_get_year_predicate(name, relation.columns))
        if row_filter.region_name is not None and "region" in relation.columns:
            relation = relation.filter("region = getvariable('region')")
        if row_filter.region_set is not None and "region_set" in relation.columns:
            relation = relation.filter("region_set = getvariable('region_set')")
        if row_filter.area is not None and "geometry" in relation.columns:
            relation = relation.filter(f"{_BBOX_PREDICATE} AND intersects_area(geometry)")
        elif row_filter.area is not None and "bbox" in relation.columns:
            relation = relation.filter(_BBOX_PREDICATE)
        elif row_filter.area is not None:
            self._create_view("detections")
            relation = relation.filter("id IN (SELECT id FROM detections)")
        relation.create_view(name)

    def _read_table(self, name: str) -> duckdb.DuckDBPyRelation:
        year = self._row_filter.year
        if self._release:
            return self._read_files(_select_release_files(self._release, name))
        if name not in SCAN_TABLES and not self._has_checked_verdicts:
            self._has_checked_verdicts = True
            apply_new_verdicts(self._atlas)
        if name != "detections":
            return self._read_files(resolve_view_files(self._atlas, name, year))
        years = self._atlas.get_published_years() if year is None else [year]
        return build_detections_relation(self._atlas, years, self._connection, self._read_files)

    def _read_files(self, stored_keys: Mapping[str, str]) -> duckdb.DuckDBPyRelation:
        self._file_system.stored_keys |= stored_keys
        urls = [_URL_PREFIX + public_key for public_key in stored_keys]
        return self._connection.read_parquet(urls, hive_partitioning=True)


def _select_release_files(release: Release, name: str) -> dict[str, str]:
    stored_keys = {
        public_key: key
        for public_key, key in release.tables.items()
        if public_key.startswith(f"{name}/")
    }
    if not stored_keys:
        names = sorted({public_key.partition("/")[0] for public_key in release.tables})
        raise InputError(
            Parameter("release", release.name), f" has no '{name}'. It has {', '.join(names)}."
        )
    return stored_keys


@contextmanager
def open_database(
    atlas: Atlas, row_filter: RowFilter, release: Release | None = None
) -> Iterator[AtlasDatabase]:
    """Open a sandboxed DuckDB connection.

    Args:
        atlas: The atlas to query.
        row_filter: The conditions that apply to every view.
        release: The release to read instead of the current tables.

    Yields:
        The database.

    Raises:
        InputError: DuckDB failed within the context, or a file could not be read.
    """
    with TemporaryDirectory() as temporary_directory:
        config = {**_OFFLINE_CONFIG, "temp_directory": temporary_directory}
        with closing(duckdb.connect(config=config)) as connection:
            file_system = _AtlasFileSystem(atlas.root)
            connection.register_filesystem(file_system)
            # On a disk, reading a row group's boxes first saves reading its other columns. In a
            # bucket, the number of requests matters more.
            prefetch = row_filter.area is None or atlas.root.is_remote
            _configure_connection(connection, prefetch=prefetch)
            _define_filter(connection, row_filter)
            database = AtlasDatabase(atlas, row_filter, connection, file_system, release)
            try:
                yield database
            except (duckdb.Error, OSError) as error:  # Arrow's reader raises OSError for DuckDB.
                if isinstance(error, OSError) and error.errno:
                    raise
                if database.read_error:
                    raise database.read_error from None
                database.verify_tables()
                cause = " ".join(str(error).partition("\nLINE")[0].split())
                raise InputError(
                    f"The query failed. {cause} Correct it; docs/querying.md lists the columns."
                ) from None


def _configure_connection(connection: duckdb.DuckDBPyConnection, *, prefetch: bool) -> None:
    connection.execute("SET enable_geoparquet_conversion = false")
    connection.execute("SET enable_progress_bar = false")
    connection.execute("SET enable_external_file_cache = false")  # It reads in blocks of 2 MB.
    connection.execute("SET parquet_metadata_cache = true")
    connection.execute("SET disable_parquet_prefetching = ?", [not prefetch])
    connection.execute("SET allowed_directories = ?", [[_URL_PREFIX]])
    connection.execute("SET enable_external_access = false; SET lock_configuration = true")


def _define_filter(connection: duckdb.DuckDBPyConnection, row_filter: RowFilter) -> None:
    """Define the variables and the function that the views' predicates refer to."""
    connection.execute("SET VARIABLE year = ?", [row_filter.year])
    connection.execute("SET VARIABLE region = ?", [row_filter.region_name])
    connection.execute("SET VARIABLE region_set = ?", [row_filter.region_set])
    if row_filter.area is None:
        return
    for name, coordinate in zip(BBOX_FIELDS, row_filter.area.bounds, strict=True):
        connection.execute(f"SET VARIABLE {name} = ?", [coordinate])

    # A prepared geometry is not thread-safe, so this is a private copy with a lock.
    area = shapely.from_wkb(row_filter.area.wkb)
    shapely.prepare(area)
    area_lock = threading.Lock()

    def intersects_area(wkb: pa.ChunkedArray) -> pa.Array:
        geometries = shapely.from_wkb(wkb.to_numpy())
        with area_lock:
            return pa.array(shapely.intersects(area, geometries))

    connection.create_function(  # type: ignore[call-overload]
        "intersects_area", intersects_area, ["BLOB"], "BOOLEAN", type="arrow"
    )


def _get_year_predicate(view_name: str, columns: list[str]) -> str:
    if "year" in columns:
        return "year = getvariable('year')"
    if view_name == "sites":
        return "getvariable('year') BETWEEN first_year AND last_year"
    raise InputError(f"'{view_name}' spans all years. Omit ", Parameter("year"), ".")
