"""How results appear in a notebook and at the prompt: a short `repr`, and HTML tables."""

import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from html import escape
from itertools import islice
from typing import Any

from pydantic import BaseModel

MAX_DISPLAYED_ROWS = 20
"""The limit of every list and table in HTML."""

_MAX_FIELDS = 40
_MAX_DEPTH = 3
_MAX_TEXT_LENGTH = 300
_MAX_INLINE_ITEMS = 4
_SHORT_REPR = reprlib.Repr(maxstring=_MAX_TEXT_LENGTH, maxother=60)


def add_display_methods(result: object) -> None:
    """Give the class of a dataclass or Pydantic `result` the methods that notebooks call."""
    result_type: Any = type(result)
    if _get_fields(result) is not None and not hasattr(result_type, "_repr_html_"):
        result_type.__repr__ = format_short_repr
        result_type._repr_html_ = render_html


def format_short_repr(result: object) -> str:
    """Return the fields of a result on one line, with the size of each large collection."""
    values = _get_fields(result) or {}
    parts = [f"{name}={_abbreviate_value(value)}" for name, value in values.items()]
    return f"{type(result).__name__}({', '.join(parts)})"


def render_html(result: object) -> str:
    """Return a result as nested tables, with all text escaped."""
    return f"<div><strong>{type(result).__name__}</strong>{_render_value(result, 0)}</div>"


def _get_fields(value: Any) -> dict[str, Any] | None:
    if isinstance(value, BaseModel):
        return dict(value)
    if is_dataclass(value):
        names = [field.name for field in fields(value) if field.repr]
        return {name: getattr(value, name) for name in names if not name.startswith("_")}
    return None


def _get_record(value: Any) -> Mapping[Any, Any] | None:
    return value if isinstance(value, Mapping) else _get_fields(value)


def _abbreviate_value(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if _get_fields(value) is not None:
        return f"{type(value).__name__}(...)"
    if isinstance(value, Mapping | list | tuple):
        is_flat = all(isinstance(item, str | int) for item in islice(value, _MAX_INLINE_ITEMS))
        if value and (isinstance(value, Mapping) or len(value) > _MAX_INLINE_ITEMS or not is_flat):
            return f"<{len(value):,} {'item' if len(value) == 1 else 'items'}>"
    return _SHORT_REPR.repr(value)


def _render_value(value: Any, depth: int) -> str:
    record = _get_record(value)
    if record is None and not isinstance(value, list | tuple):
        return _render_scalar(value)
    if not value:
        return ""
    if depth > _MAX_DEPTH:
        return escape(_abbreviate_value(value))
    if record is None:
        return _render_sequence(value, depth)
    limit = MAX_DISPLAYED_ROWS if record is value else _MAX_FIELDS
    rows = [
        f"<tr><th>{_render_scalar(key)}</th><td>{_render_value(item, depth + 1)}</td></tr>"
        for key, item in islice(record.items(), limit)
    ]
    return f"<table>{''.join(rows)}</table>{_describe_omission(len(record), limit)}"


def _render_sequence(items: Sequence[Any], depth: int) -> str:
    """Render records as the rows of one table, and other items as a list."""
    visible_items = items[:MAX_DISPLAYED_ROWS]
    omission = _describe_omission(len(items), MAX_DISPLAYED_ROWS)
    records = [record for record in map(_get_record, visible_items) if record is not None]
    if len(records) < len(visible_items):
        return ", ".join(_render_value(item, depth + 1) for item in visible_items) + omission
    # Well-known text would make every row several lines high.
    columns = list({key: None for record in records for key in record if key != "geometry"})
    header = "".join(f"<th>{_render_scalar(column)}</th>" for column in columns)
    rows = [
        "".join(f"<td>{_render_value(record.get(column), depth + 1)}</td>" for column in columns)
        for record in records
    ]
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in (header, *rows))}</table>{omission}"


def _render_scalar(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1e6 else f"{value:,.6g}"
    text = str(value)
    if len(text) > _MAX_TEXT_LENGTH:
        text = f"{text[:_MAX_TEXT_LENGTH]}…"
    # Notebooks typeset the text between two dollar signs in one element as mathematics.
    return escape(text).replace("$", "<span>$</span>")


def _describe_omission(count: int, limit: int) -> str:
    return f"<div>… and {count - limit:,} more</div>" if count > limit else ""
