"""Formatting rows as borderless text tables."""

import io
import sys
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

MAX_ROWS = 40
"""The default number of rows that a summary prints."""

_MAX_TERMINAL_CELL_WIDTH = 48
_UNLIMITED_WIDTH = 10**9


def format_records(records: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> str:
    """Format data as a table. Long values are truncated only if stdout is a terminal.

    Args:
        records: One mapping per row. None is shown as `-`.
        columns: The keys to show, which are also the header. Numeric columns are right-aligned.

    Returns:
        The table, without a trailing newline.
    """
    rows = [list(columns), *([record[name] for name in columns] for record in records)]
    cells = [[_format_value(value) for value in row] for row in rows]
    if sys.stdout.isatty():
        cells = [[_truncate_text(text) for text in row] for row in cells]
    is_numeric = [
        any(isinstance(record[name], int | float) for record in records) for name in columns
    ]
    return _render_table(cells, is_numeric)


def format_labeled_rows(rows: Sequence[Sequence[str]]) -> str:
    """Format rows of a left-aligned label and right-aligned values. Rows may differ in length."""
    column_count = max(map(len, rows))
    return _render_table(rows, [index > 0 for index in range(column_count)])


def _render_table(rows: Sequence[Sequence[str]], is_right_aligned: Sequence[bool]) -> str:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, show_header=False, pad_edge=False)
    for is_right in is_right_aligned:
        table.add_column(justify="right" if is_right else "left", no_wrap=True)
    # Rich spends about 0.1 ms on each cell, so each column is passed as one multi-line cell.
    # `Text` keeps brackets and colons in the data from being parsed as markup or emoji codes.
    table.add_row(*(Text("\n".join(column)) for column in zip_longest(*rows, fillvalue="")))
    buffer = io.StringIO()
    Console(file=buffer, width=_UNLIMITED_WIDTH, color_system=None, markup=False).print(table)
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())


def _format_value(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.1f}" if abs(value) >= 1000 else f"{value:.5g}"
    # Control characters in the data must not reach the terminal.
    return "".join(character if character.isprintable() else " " for character in str(value))


def _truncate_text(text: str) -> str:
    if len(text) <= _MAX_TERMINAL_CELL_WIDTH:
        return text
    return f"{text[: _MAX_TERMINAL_CELL_WIDTH - 3]}..."
