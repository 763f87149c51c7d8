"""Rendering the parameters in errors, log records and results in command-line syntax."""

import copy
import logging
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, override

from solarscale.core.errors import (
    Message,
    Parameter,
    ParameterFormatter,
    SolarscaleError,
    format_config_key,
)
from solarscale.core.locations import redact_external_text

_SCALAR_TYPES = frozenset({str, int, float, bool, type(None)})


def format_cli_parameter(command: Any, parameter: Parameter) -> str:
    """Format `parameter` as the user of `command` would type it.

    Args:
        command: The running click command.
        parameter: A keyword of the Python API, and optionally its value.

    Returns:
        An option (`--year 24`, `--replace`, `--no-screen`) or an argument (`SOURCE`). If no
        option of `command` can express `parameter`, a config key (`'block_px: 256'`).
    """
    flag = parameter.name.replace("_", "-")
    declaration = _find_declaration(command, parameter.name, f"--{flag}")
    negation = _find_declaration(command, f"no_{parameter.name}", f"--no-{flag}")
    if negation and (parameter.value is False or (parameter.value is None and not declaration)):
        return negation.opts[0]
    if not declaration:
        return format_config_key(parameter)
    if declaration.param_type_name == "argument":
        return _format_argument(declaration, parameter.value)
    if declaration.secondary_opts and parameter.value is False:
        return declaration.secondary_opts[0]
    if declaration.is_flag:
        return format_config_key(parameter) if parameter.value is False else declaration.opts[0]
    return _format_option(declaration, parameter.value)


def _find_declaration(command: Any, name: str, flag: str) -> Any:
    """Match by Python name too, since a flag may be spelled differently: `start_from`, `--from`."""
    for declaration in command.params:
        if declaration.name == name or flag in declaration.opts:
            return declaration
    return None


def _format_argument(declaration: Any, value: object) -> str:
    metavar = declaration.metavar.strip("[].")
    return " ".join([metavar, *map(shlex.quote, _split_value(value))])


def _format_option(declaration: Any, value: object) -> str:
    flag = declaration.opts[0]
    items = _split_value(value)
    if not items:
        return flag
    if not declaration.multiple:
        items = [",".join(items)]
    return " ".join(f"{flag} {shlex.quote(item)}" for item in items)


def _split_value(value: object) -> list[str]:
    """Return the items of `value` as text. A mapping gives `KEY=VALUE` items, and None no item."""
    match value:
        case None:
            return []
        case str():
            return [value]
        case float():
            return [f"{value:.15g}"]
        case Mapping():
            return [f"{key}={text}" for key, item in value.items() for text in _split_value(item)]
        case Sequence():
            return [text for item in value for text in _split_value(item)]
        case _:
            return [str(value)]


def render_messages(value: Any, format_parameter: ParameterFormatter) -> Any:
    """Replace every `Message` in `value` by its rendered text.

    Args:
        value: A message, an error, or any nesting of dataclasses, dicts, lists and tuples.
        format_parameter: Formats each parameter.

    Returns:
        A copy of `value`, which is not modified. Objects of other types are returned as they are.
    """
    if type(value) in _SCALAR_TYPES:  # Results may hold millions of table cells.
        return value
    if isinstance(value, Message | SolarscaleError):
        return Message(value).render(format_parameter)
    if isinstance(value, dict):
        return {key: render_messages(item, format_parameter) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(render_messages(item, format_parameter) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        rendered_value = copy.copy(value)
        for field in fields(value):
            item = render_messages(getattr(value, field.name), format_parameter)
            object.__setattr__(rendered_value, field.name, item)  # The dataclass may be frozen.
        return rendered_value
    return value


class MessageLogFormatter(logging.Formatter):
    """Renders each `Message` in a log record's format string and arguments."""

    def __init__(self, format_parameter: ParameterFormatter) -> None:
        super().__init__()
        self._format_parameter = format_parameter

    @override
    def format(self, record: logging.LogRecord) -> str:
        record = copy.copy(record)
        # With arguments, the message is a format string, in which a value's "%" must be escaped.
        format_parameter = self._format_escaped if record.args else self._format_parameter
        record.msg = render_messages(record.msg, format_parameter)
        record.args = render_messages(record.args, self._format_parameter)
        return redact_external_text(super().format(record))

    def _format_escaped(self, parameter: Parameter) -> str:
        return self._format_parameter(parameter).replace("%", "%%")
