"""Exceptions, and messages that refer to parameters independently of the front end."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from solarscale.core.locations import redact_url


@dataclass(frozen=True)
class Parameter:
    """A reference to a user-facing parameter inside a message.

    Attributes:
        name: The Python keyword, such as `accept_gaps`.
        value: The value received or suggested, or None to refer to the parameter alone.
            Paths and strings are stored redacted.
    """

    name: str
    value: object = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "value", _redact_value(self.value))


def _redact_value(value: object) -> object:
    match value:
        case str() | Path():
            return redact_url(value)
        case list():
            return [_redact_value(item) for item in value]
        case tuple():
            return tuple(_redact_value(item) for item in value)
        case dict():
            return {key: _redact_value(item) for key, item in value.items()}
        case _:
            return value


type ParameterFormatter = Callable[[Parameter], str]
type MessagePart = str | Parameter | BaseException


def format_keyword(parameter: Parameter) -> str:
    """Format `parameter` as a Python keyword argument: `year=24`, `out='maps'` or `aoi`."""
    if parameter.value is None:
        return parameter.name
    if isinstance(parameter.value, str):
        return f"{parameter.name}='{parameter.value}'"
    return f"{parameter.name}={parameter.value}"


def format_config_key(parameter: Parameter) -> str:
    """Format `parameter` as a YAML key: `'block_px: 256'`, `'screen: false'` or `'aoi'`."""
    if parameter.value is None:
        return f"'{parameter.name}'"
    value = str(parameter.value).lower() if isinstance(parameter.value, bool) else parameter.value
    return f"'{parameter.name}: {value}'"


class Message(str):
    """Text whose parameters each front end can render in its own syntax.

    As a string it shows Python keywords. String operations and f-strings return plain text, so
    combine messages by passing them as parts: `Message(first, " ", second)`.

    Attributes:
        parts: Literal text and parameters, in order.
    """

    parts: tuple[str | Parameter, ...]

    def __new__(cls, *parts: MessagePart) -> Self:
        """Concatenate `parts`. Exceptions from other libraries are redacted."""
        flat_parts = tuple(_flatten_parts(parts))
        message = super().__new__(cls, _join_parts(flat_parts, format_keyword))
        message.parts = flat_parts
        return message

    def render(self, format_parameter: ParameterFormatter) -> str:
        """Return the text with every parameter formatted by `format_parameter`."""
        return _join_parts(self.parts, format_parameter)


def _flatten_parts(parts: tuple[MessagePart, ...]) -> Iterator[str | Parameter]:
    for part in parts:
        match part:
            case Message():
                yield from part.parts
            case SolarscaleError():
                yield from part.message.parts
            case BaseException():
                yield redact_url(part)
            case _:
                yield part


def _join_parts(parts: tuple[str | Parameter, ...], format_parameter: ParameterFormatter) -> str:
    return "".join(part if isinstance(part, str) else format_parameter(part) for part in parts)


class SolarscaleError(Exception):
    """Base class of every error that solarscale raises deliberately.

    Attributes:
        message: The concatenation of the constructor's arguments.
    """

    def __init__(self, *parts: MessagePart) -> None:
        self.message = Message(*parts)
        super().__init__(self.message)

    @property
    def parameter(self) -> str | None:
        """The keyword of the first parameter in the message, or None if it names none."""
        names = (part.name for part in self.message.parts if isinstance(part, Parameter))
        return next(names, None)


class InputError(SolarscaleError):
    """The input is invalid. The message names the file or parameter, and the fix."""


class ArgumentError(InputError, TypeError):
    """An argument of a public function is unknown, is missing or has the wrong type."""


class SourceNotFoundError(InputError):
    """A source location does not exist, or contains no imagery."""


class StorageError(InputError):
    """A file system or server request failed after all retries."""


class RequestRejectedError(StorageError):
    """The server answered with an HTTP client error, or ignored the requested byte range."""


class AccessDeniedError(RequestRejectedError):
    """The server answered HTTP 401, HTTP 403, `AccessDenied`, or HTTP 409 to a read."""


class InvalidRangeError(RequestRejectedError):
    """The requested byte range starts past the end of the object (HTTP 416)."""


class ReadError(SolarscaleError):
    """Pixels could not be read from a source whose header is valid."""


class IncompleteError(SolarscaleError):
    """Part of the work failed. Completed work is stored, and the same call resumes it.

    Attributes:
        result: The command's partial result, or None.
    """

    def __init__(self, *parts: MessagePart, result: object = None) -> None:
        super().__init__(*parts)
        self.result = result


class DiskFullError(StorageError, IncompleteError):
    """A write exceeded the free space, a quota or a file size limit."""


class MissingDataError(InputError):
    """A file that an atlas's manifest refers to is missing or corrupt."""
