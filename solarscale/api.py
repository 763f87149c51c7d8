"""The boundary of the Python API, where arguments are checked against the type annotations.

The command line needs none of this, since its parser produces the annotated types.
"""

import difflib
import inspect
import os
import reprlib
import sys
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, wraps
from pathlib import Path
from typing import Any, Literal, TypeAliasType, Union, Unpack, get_args, get_origin

import numpy as np
from pydantic import BaseModel

from solarscale.core.config import validate_config
from solarscale.core.display import add_display_methods
from solarscale.core.errors import ArgumentError, Parameter
from solarscale.core.locations import Location, redact_external_text
from solarscale.geo.staged_frames import VectorInput, is_frame, stage_frame

_CRS_KEYWORDS = ("crs", "grid_crs")
_TYPE_DESCRIPTIONS = {
    str: "a string",
    int: "an integer",
    float: "a number",
    bool: "True or False",
    Path: "a path",
    Callable: "a function",
    VectorInput: "a path or a GeoDataFrame",
}


class _MismatchError(Exception):
    """A value does not have the annotated type. The argument is the innermost such value."""


@cache
def wrap_public_function(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add argument checks, GeoDataFrame arguments and the display of results to a command.

    Args:
        function: A command. Any `**options` must be annotated as an unpacked TypedDict.

    Returns:
        A function whose signature lists those options as keywords.
    """
    signature = _expand_options(inspect.signature(function, annotation_format=Format.FORWARDREF))

    @wraps(function)
    def call_with_checks(*args: Any, **kwargs: Any) -> Any:
        result = function(**_convert_arguments(function.__name__, signature, args, kwargs))
        add_display_methods(result)
        return result

    call_with_checks.__signature__ = signature  # type: ignore[attr-defined]
    call_with_checks.__module__ = "solarscale"  # Pickle finds a function by its module and name.
    return call_with_checks


def _expand_options(signature: inspect.Signature) -> inspect.Signature:
    *parameters, options = signature.parameters.values()
    if get_origin(options.annotation) is not Unpack:
        return signature
    annotations = get_annotations(*get_args(options.annotation), format=Format.FORWARDREF)
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in annotations.items()
        if name not in signature.parameters
    ]
    return signature.replace(parameters=parameters)


def _convert_arguments(
    command: str, signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any]:
    """Return the arguments as keywords. An optional one that is None is omitted."""
    for keyword in kwargs:
        if keyword not in signature.parameters:
            matches = difflib.get_close_matches(keyword, signature.parameters, n=1)
            suggestion = f"Did you mean '{matches[0]}'?" if matches else "Remove it."
            raise ArgumentError(f"{command}: unknown keyword '{keyword}'. {suggestion}")
    try:
        arguments = signature.bind(*args, **kwargs).arguments
    except TypeError as error:
        raise ArgumentError(f"{command}: {error}. See help(solarscale.{command}).") from None
    keywords = {}
    for name, value in arguments.items():
        parameter = signature.parameters[name]
        if value is None and parameter.default is not parameter.empty:
            continue
        if name in _CRS_KEYWORDS:
            value = _format_crs(value)
        try:
            keywords[name] = _convert_value(value, parameter.annotation, name)
        except _MismatchError as error:
            expected = _describe_type(parameter.annotation)
            actual = _describe_value(*error.args)
            raise ArgumentError(Parameter(name), f" must be {expected}, not {actual}.") from None
    return keywords


def _format_crs(value: Any) -> Any:
    """Return an EPSG code or a CRS object as a string, and any other value unchanged."""
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return f"EPSG:{value}"
    # Without its module, no instance of a class can exist.
    modules = filter(None, map(sys.modules.get, ("pyproj", "rasterio")))
    return str(value) if any(isinstance(value, module.CRS) for module in modules) else value


def _convert_value(value: Any, annotation: Any, keyword: str) -> Any:
    """Return `value` as the built-in form of `annotation`, or raise `_MismatchError`."""
    if isinstance(value, np.generic):
        value = value.item()
    if annotation is VectorInput:
        if is_frame(value):
            return stage_frame(value, keyword)
        annotation = Location
    if isinstance(annotation, TypeAliasType):
        try:
            annotation = annotation.__value__
        except NameError:  # It names a lazily imported class, so the command checks it.
            return value
        return _convert_value(value, annotation, keyword)
    origin = get_origin(annotation) or annotation
    type_arguments = get_args(annotation)
    if origin is Any:
        return _convert_config_value(value, keyword)
    if origin is Union:
        return _convert_union(value, type_arguments, keyword)
    if origin is Sequence and _is_collection(value):
        items = [_convert_value(item, type_arguments[0], keyword) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    if origin in (Mapping, dict) and isinstance(value, Mapping):
        key_type, item_type = type_arguments
        return {
            _convert_value(key, key_type, keyword): _convert_value(item, item_type, keyword)
            for key, item in value.items()
        }
    if origin is Path and isinstance(value, os.PathLike):
        return Path(value)
    if isinstance(value, Mapping) and isinstance(origin, type) and issubclass(origin, BaseModel):
        return validate_config(origin, _convert_config_value(value, keyword), keyword)
    if _is_instance(value, origin, type_arguments):
        return value
    raise _MismatchError(value)


def _convert_union(value: Any, alternatives: tuple[Any, ...], keyword: str) -> Any:
    invalid_value = value
    for alternative in alternatives:
        try:
            return _convert_value(value, alternative, keyword)
        except _MismatchError as error:
            if error.args[0] is not value:
                (invalid_value,) = error.args
    raise _MismatchError(invalid_value)


def _convert_config_value(value: Any, keyword: str) -> Any:
    """Convert a part of a config mapping to the types that a YAML file would give."""
    if is_frame(value):
        return str(stage_frame(value, keyword))
    match value:
        case np.generic():
            return value.item()
        case os.PathLike():
            return os.fspath(value)
        case Mapping():
            return {
                _convert_config_value(key, keyword): _convert_config_value(item, keyword)
                for key, item in value.items()
            }
        case list() | tuple():
            return [_convert_config_value(item, keyword) for item in value]
        case _:
            return value


def _is_collection(value: Any) -> bool:
    """Strings, mappings and tables are iterable too, but each is one argument value."""
    is_table = hasattr(value, "columns") or getattr(value, "ndim", 1) != 1 or is_frame(value)
    return (
        isinstance(value, Iterable)
        and not isinstance(value, str | bytes | Mapping)
        and not is_table
    )


def _is_instance(value: Any, origin: Any, type_arguments: tuple[Any, ...]) -> bool:
    if origin is Literal:
        return isinstance(value, str) and value in type_arguments
    if origin is Sequence or (isinstance(value, bool) and origin in (int, float)):
        return False
    return isinstance(value, (int, float) if origin is float else origin)


def _describe_type(annotation: Any) -> str:
    origin = get_origin(annotation) or annotation
    type_arguments = get_args(annotation)
    if origin in _TYPE_DESCRIPTIONS:
        return _TYPE_DESCRIPTIONS[origin]
    if isinstance(annotation, TypeAliasType):
        return _describe_type(annotation.__value__)
    if origin is Union:
        omitted_types = (type(None), str) if Path in type_arguments else (type(None),)
        alternatives = [item for item in type_arguments if item not in omitted_types]
        return " or ".join(map(_describe_type, alternatives))
    if origin is Literal:
        return f"one of {', '.join(map(repr, type_arguments))}"
    if origin is Sequence:
        return f"a list (each item {_describe_type(*type_arguments)})"
    if origin in (Mapping, dict):
        key_type, item_type = type_arguments
        if item_type is Any:
            return "a mapping"
        return f"a mapping from {_describe_type(key_type)} to {_describe_type(item_type)}"
    return f"{origin.__module__.partition('.')[0]}.{origin.__name__}"


def _describe_value(value: Any) -> str:
    if isinstance(value, str):
        return f"the string {reprlib.repr(redact_external_text(value))}"
    if value is None or isinstance(value, int | float):
        return repr(value)
    return f"a value of type {type(value).__name__}"
