"""Reading CSV files that a spreadsheet may have saved: prices, sweeps, labels and registers.

This is the only module that infers a CSV dialect. It accepts:

- UTF-8, with or without a byte order mark, and any line ending.
- A comma, semicolon, tab or vertical bar as the delimiter.
- Title lines above the header, and repeats of the header.
- The numbers of `parse_numbers`, with a dollar sign or a percent sign.
"""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import chain, islice

import pyarrow as pa

from solarscale.core.column_values import TextColumn, parse_numbers
from solarscale.core.config_files import MAX_CONFIG_BYTES, read_small_file
from solarscale.core.errors import InputError, MessagePart
from solarscale.core.locations import Location, redact_url

type CsvRow = dict[str, str | float]

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_LINES = 20
_BYTE_ORDER_MARK = "\ufeff"
_UNIT = re.compile(r"^(US)?\$\s*|\s*(\$|USD|%)$")


def read_csv_rows(
    location: Location,
    required_columns: Collection[str],
    numeric_columns: Collection[str],
    max_bytes: int = MAX_CONFIG_BYTES,
) -> list[tuple[str, CsvRow]]:
    """Read the rows of a CSV file.

    Args:
        location: A path or a URL.
        required_columns: The columns that identify the header line.
        numeric_columns: The columns to parse as floats.
        max_bytes: The size limit of the file.

    Returns:
        Each row's origin (`FILE, line N`) for error messages, and its non-empty cells by column.
        Column names are in lowercase, with underscores for spaces.

    Raises:
        InputError: The file cannot be read, has no such header, or has a malformed row.
    """
    file_name = redact_url(location)
    with report_decoding_error(file_name, " Save it as 'CSV UTF-8'."):
        text = read_small_file(location, max_bytes).decode("utf-8-sig")
    table = CsvTable(io.StringIO(text, newline=None), required_columns, file_name)
    table.check_unique(numeric_columns)
    origins = []
    rows: list[CsvRow] = []
    for line_number, cells in table.iter_rows():
        origins.append(f"{file_name}, line {line_number}")
        texts = zip(table.columns, (" ".join(cell.split()) for cell in cells), strict=False)
        rows.append({column: text for column, text in texts if text})
    for column in table.columns:
        if column not in numeric_columns:
            continue
        cells = [str(row.pop(column, "")) for row in rows]
        values = _parse_number_cells(column, cells, table.delimiter, origins.__getitem__)
        for row, value in zip(rows, values, strict=True):
            if not math.isnan(value):
                row[column] = value
    return list(zip(origins, rows, strict=True))


@contextmanager
def report_decoding_error(
    file_name: str, remedy: MessagePart, encoding: str = "UTF-8"
) -> Iterator[None]:
    """Convert a UnicodeError within the context to an InputError that ends with `remedy`."""
    try:
        yield
    except UnicodeError:
        raise InputError(f"{file_name} is not {encoding} text.", remedy) from None


def normalize_column_name(name: str) -> str:
    """Return `name` in lowercase and NFC, with underscores for whitespace."""
    return "_".join(unicodedata.normalize("NFC", name).lower().split())


class CsvTable:
    """A stream of CSV rows below a header.

    Attributes:
        columns: The normalized names in the header.
        delimiter: The delimiter of the header.
    """

    def __init__(
        self, lines: Iterator[str], required_columns: Collection[str], file_name: str
    ) -> None:
        """Consume `lines` up to the first header that has all normalized `required_columns`.

        Raises:
            InputError: There is no such header, or it has one of these columns twice.
        """
        self._file_name = file_name
        first_lines = list(islice(lines, _HEADER_SEARCH_LINES))
        self._header_index, self.delimiter = _find_header(first_lines, required_columns, file_name)
        self._reader = csv.reader(
            chain(first_lines[self._header_index :], lines),
            delimiter=self.delimiter,
            skipinitialspace=True,
            strict=True,
        )
        with self._report_syntax_error():
            self.columns = _normalize_names(next(self._reader))
        self.check_unique(required_columns)

    def check_unique(self, columns: Collection[str]) -> None:
        """Raise InputError if the header has one of `columns` twice."""
        for column in columns:
            if self.columns.count(column) > 1:
                raise InputError(f"{self._file_name} has the column '{column}' twice. Remove one.")

    def iter_rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the line number and the cells of each row that is neither blank nor a header.

        Raises:
            InputError: A row has invalid quoting, or more cells than the header.
        """
        column_count = len(self.columns)
        with self._report_syntax_error():
            for cells in self._reader:
                if not any(map(str.strip, cells)) or self._is_header(cells):
                    continue
                line_number = self._header_index + self._reader.line_num
                if any(map(str.strip, cells[column_count:])):
                    raise InputError(
                        f"{self._file_name}, line {line_number} has more cells than the header. "
                        "Quote cells that contain the delimiter."
                    )
                yield line_number, cells

    def _is_header(self, cells: list[str]) -> bool:
        # Normalizing every cell of every row would dominate the time of a large file.
        if normalize_column_name(cells[0].removeprefix(_BYTE_ORDER_MARK)) != self.columns[0]:
            return False
        return _normalize_names(cells[1:]) == self.columns[1:]

    @contextmanager
    def _report_syntax_error(self) -> Iterator[None]:
        try:
            yield
        except csv.Error as error:
            line_number = self._header_index + self._reader.line_num
            raise InputError(
                f"{self._file_name}, line {line_number}: {error}. Correct it."
            ) from None


def _normalize_names(cells: list[str]) -> list[str]:
    return list(map(normalize_column_name, cells))


def _find_header(
    lines: list[str], required_columns: Collection[str], file_name: str
) -> tuple[int, str]:
    """Return the index and the delimiter of the first row that names all `required_columns`."""
    required_names = set(required_columns)
    closest_names: list[str] = []
    for line_index in range(len(lines)):
        for delimiter in _DELIMITERS:
            names = _parse_header(lines[line_index:], delimiter)
            if required_names <= set(names):
                return line_index, delimiter
            if len(required_names & set(names)) > len(required_names & set(closest_names)):
                closest_names = names
    hint = f" Its columns: {', '.join(closest_names)}." if closest_names else ""
    raise InputError(
        f"{file_name} needs a header with the columns {', '.join(required_columns)}, in UTF-8."
        + hint
    )


def _parse_header(lines: list[str], delimiter: str) -> list[str]:
    """Return the names in the first row of `lines`. A quoted name may span several lines."""
    try:
        return _normalize_names(next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True)))
    except csv.Error:
        return []


def _parse_number_cells(
    name: str, cells: list[str], delimiter: str, format_origin: Callable[[int], str]
) -> list[float]:
    """Return the values of one column, with NaN for missing ones."""
    texts = pa.chunked_array([[_UNIT.sub("", cell) or cell for cell in cells]], pa.string())
    values = parse_numbers(
        TextColumn(name, texts, format_origin),
        # A comma-delimited file comes from a locale in which the period is the decimal separator.
        default_decimal="point" if delimiter == "," else None,
        allow_infinity=True,  # The callers check or clip the range.
        syntax_hint=f"Write a decimal number{' in US dollars' if 'usd' in name else ''}.",
        ambiguity_hint="Remove the thousands separator, or use another number of decimals.",
    )
    divisors = [100 if cell.endswith("%") else 1 for cell in cells]
    return (values / divisors).tolist()
