"""Text tables."""

import sys

from solarscale.cli.tables import format_labeled_rows, format_records


def format_cell(value):
    _, line = format_records([{"name": value}], ["name"]).splitlines()
    return line


def test_format_records_right_aligns_numeric_columns():
    records = [{"name": "a", "area": 1234.56}, {"name": "longer", "area": None}]
    lines = format_records(records, ["name", "area"]).splitlines()
    assert lines == ["name      area", "a       1234.6", "longer       -"]


def test_format_records_prints_header_without_records():
    assert format_records([], ["name", "area"]) == "name  area"


def test_format_records_does_not_parse_markup():
    text = "[bold]a[/bold] [/x] :smile:"
    assert format_cell(text) == text


def test_format_records_replaces_control_characters():
    assert format_cell("a\nb\x1b[2Jc") == "a b [2Jc"


def test_format_records_keeps_long_value_when_piped(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    text = " ".join(["word"] * 200)
    assert format_cell(text) == text


def test_format_records_truncates_long_value_on_terminal(monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert format_cell("x" * 100) == "x" * 45 + "..."


def test_format_labeled_rows_accepts_short_rows():
    table = format_labeled_rows([["", "score"], ["Objects"], ["  F1", "0.5"], ["End"]])
    assert table.splitlines() == ["         score", "Objects", "  F1       0.5", "End"]
