"""Reading the cells of an official register from a CSV or vector file."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import batched
from pathlib import PurePosixPath
from typing import BinaryIO, Self, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solarscale.analysis.reconciliation.options import RegisterLayout
from solarscale.core.column_values import DecimalSeparator, TextColumn
from solarscale.core.csv_input import CsvTable, normalize_column_name, report_decoding_error
from solarscale.core.errors import InputError, Message, Parameter
from solarscale.core.locations import Location, is_url, make_absolute, redact_url
from solarscale.core.range_reads import SeekableFile
from solarscale.core.storage import split_location
from solarscale.geo.vector_files import is_vector_file
from solarscale.geo.vectors import find_column, read_features

MAX_ENTRIES = 50_000_000

_BATCH_ROWS = 5000
_REMOTE_BUFFER_BYTES = 16 << 20
_WORKBOOK_SUFFIXES = (".xls", ".xlsx", ".xlsm", ".ods")


@dataclass(frozen=True)
class RegisterRows:
    """The rows of a register's file, before their values are parsed.

    Attributes:
        file_name: The redacted location.
        layout: The options that selected the columns.
        cells: One text column for each keyword of `layout.get_columns()`.
        line_numbers: (n,) each row's line in a CSV file, or its 1-based feature number.
        row_hashes: (n,) hashes that are equal for rows that are identical in all columns.
        default_decimal: The decimal separator that the format implies, if any.
        numeric_keywords: The columns that the file stores as numbers, not as text.
        geometries: (n,) the geometries of a vector file, or None for a CSV file.
        crs: The CRS of `geometries`.
    """

    file_name: str
    layout: RegisterLayout
    cells: pa.Table
    line_numbers: np.ndarray
    row_hashes: np.ndarray
    default_decimal: DecimalSeparator | None = None
    numeric_keywords: frozenset[str] = frozenset()
    geometries: np.ndarray | None = None
    crs: str | None = None

    def format_origin(self, index: int) -> str:
        """Return the file and the line or feature of a row, for messages."""
        unit = "line" if self.geometries is None else "feature"
        return f"{self.file_name}, {unit} {self.line_numbers[index]}"

    def get_column(self, keyword: str) -> TextColumn:
        """Return the column that a keyword such as `kwp_column` selects."""
        name = self.layout.get_columns()[keyword]
        return TextColumn(name, self.cells[keyword], self.format_origin)

    def select(self, mask: np.ndarray) -> Self:
        """Return the rows for which `mask` is True."""
        return replace(
            self,
            cells=self.cells.filter(mask),
            line_numbers=self.line_numbers[mask],
            row_hashes=self.row_hashes[mask],
            geometries=None if self.geometries is None else self.geometries[mask],
        )


def read_register_rows(location: Location, layout: RegisterLayout) -> RegisterRows:
    """Read the columns of `layout` from a vector file or, for any other suffix, a CSV file.

    Raises:
        InputError: The file is unreadable, is malformed, or lacks a column.
    """
    file_name = redact_url(location)
    if PurePosixPath(file_name).suffix.lower() in _WORKBOOK_SUFFIXES:
        raise InputError(f"{file_name} is a workbook. Save its sheet as 'CSV UTF-8'.")
    if is_vector_file(location):
        return _read_vector_rows(location, layout)
    remedy = Message(
        " Save it as 'CSV UTF-8', or set its encoding, such as ",
        Parameter("encoding", "cp1252"),
        " or ",
        Parameter("encoding", "utf-16"),
        ".",
    )
    with (
        report_decoding_error(file_name, remedy, layout.encoding),
        _open_text(location, layout.encoding) as file,
    ):
        return _read_csv_rows(file, layout, file_name)


@contextmanager
def _open_text(location: Location, encoding: str) -> Iterator[TextIO]:
    try:
        if codecs.lookup(encoding).name == "utf-8":
            encoding = "utf-8-sig"
        path = make_absolute(location)
        stream: BinaryIO
        if is_url(path):
            stream = io.BufferedReader(SeekableFile(*split_location(path)), _REMOTE_BUFFER_BYTES)
        else:
            stream = open(path, "rb")  # noqa: SIM115
        file = io.TextIOWrapper(stream, encoding)
    except LookupError:
        parameter = Parameter("encoding", encoding)
        raise InputError(parameter, " is not an encoding. Use one such as cp1252.") from None
    except OSError as error:
        cause = error.strerror or "no such file"
        raise InputError(f"{redact_url(location)}: {cause}. Check the path.") from None
    with file:
        yield file


def _read_csv_rows(file: TextIO, layout: RegisterLayout, file_name: str) -> RegisterRows:
    names = {key: normalize_column_name(name) for key, name in layout.get_columns().items()}
    table = CsvTable(file, list(names.values()), file_name)
    column_indices = {key: table.columns.index(name) for key, name in names.items()}
    schema = pa.schema(
        [*((key, pa.string()) for key in names), ("line", pa.int32()), ("hash", pa.int64())]
    )
    parts = [schema.empty_table()]
    for batch in batched(table.iter_rows(), _BATCH_ROWS, strict=False):
        line_numbers, rows = zip(*batch, strict=True)
        if len(parts) * _BATCH_ROWS > MAX_ENTRIES + _BATCH_ROWS:
            raise InputError(f"{file_name} has over {MAX_ENTRIES:,} rows. Split it by region.")
        columns = {
            key: [cells[index].strip() if index < len(cells) else "" for cells in rows]
            for key, index in column_indices.items()
        }
        hashes = [hash(tuple(cells)) for cells in rows]
        parts.append(pa.table({**columns, "line": line_numbers, "hash": hashes}, schema=schema))
    cells = pa.concat_tables(parts)
    return RegisterRows(
        file_name,
        layout,
        cells.select(list(names)),
        cells["line"].to_numpy(),
        cells["hash"].to_numpy(),
        # A comma-delimited file comes from a locale in which the period is the decimal separator.
        default_decimal="point" if table.delimiter == "," else None,
    )


def _read_vector_rows(location: Location, layout: RegisterLayout) -> RegisterRows:
    import pandas as pd

    file_name = redact_url(location)
    frame = read_features(location, layout.crs)
    if frame.empty:
        raise InputError(f"{file_name} contains no entries. Check the file.")
    names = {key: find_column(frame, name, location) for key, name in layout.get_columns().items()}
    columns = {}
    for key, name in names.items():
        # An integer column with missing values is read as float; this restores 7.0 to 7.
        texts = frame[name].convert_dtypes().astype("string").fillna("")
        columns[key] = pc.utf8_trim_whitespace(pa.array(texts, pa.string()))

    row_hashes = np.arange(len(frame))
    is_repeated = frame[names["id_column"]].astype("string").duplicated(keep=False).to_numpy()
    repeated_rows = frame[is_repeated].to_wkb(hex=True).astype("string")
    row_hashes[is_repeated] = pd.util.hash_pandas_object(repeated_rows, index=False).astype(int)
    numeric_keywords = [
        key
        for key, name in names.items()
        if pd.api.types.infer_dtype(frame[name]) in ("integer", "floating", "decimal")
    ]
    return RegisterRows(
        file_name,
        layout,
        pa.table(columns),
        np.arange(1, len(frame) + 1),
        row_hashes,
        numeric_keywords=frozenset(numeric_keywords),
        geometries=frame.geometry.to_numpy(),
        crs=frame.crs.srs,
    )
