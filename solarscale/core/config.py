"""Typed settings: merging config files with options, and validating the result."""

import difflib
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from solarscale.core.config_files import ConfigInput, get_config_name, read_config
from solarscale.core.errors import InputError, Parameter
from solarscale.core.locations import redact_url


class Settings(BaseModel):
    """Base class of immutable settings that reject unknown keys, infinity and NaN."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def define_optional_field(default: Any, description: str) -> Any:
    """Return a pydantic field that is left out of dumps while it has its `default`.

    Settings that enter fingerprints or stored files gain new keys this way, so that existing
    digests and files stay valid.
    """
    return Field(default, description=description, exclude_if=lambda value: value == default)


def drop_none(**options: Any) -> dict[str, Any]:
    """Return the options whose value is not None."""
    return {key: value for key, value in options.items() if value is not None}


def merge_config(base: Mapping[str, Any], *overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Merge mappings recursively into a new one. Later arguments take precedence."""
    result = dict(base)
    for override in overrides:
        for key, value in override.items():
            is_nested = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
            result[key] = merge_config(result[key], value) if is_nested else value
    return result


def load_settings[S: BaseModel](
    settings_type: type[S],
    config: ConfigInput | None,
    options: Mapping[str, Any],
    *,
    command: str,
    defaults: Mapping[str, Any] | None = None,
) -> S:
    """Build a command's settings from defaults, a YAML file and options, in rising precedence.

    Args:
        settings_type: The model to build.
        config: A YAML file, the name of a packaged config, a mapping, or None.
        options: Keyword arguments of the command. None values are ignored.
        command: The name to use in errors when there is no `config`.
        defaults: Values that replace the model's own defaults.

    Returns:
        The validated settings.

    Raises:
        InputError: `config` cannot be read, or a key or value is invalid.
    """
    file_values = read_config(config) if config else {}
    options = drop_none(**options)
    values = merge_config(defaults or {}, file_values, options)
    origin = get_config_name(config) if config else command
    return validate_config(settings_type, values, origin, keywords=options)


def validate_keywords[S: BaseModel](
    settings_type: type[S], values: Mapping[str, Any], command: str
) -> S:
    """Call `validate_config` for `values` whose keys are all keywords of `command`."""
    return validate_config(settings_type, values, command, keywords=values)


def validate_config[S: BaseModel](
    settings_type: type[S], values: Any, origin: object, *, keywords: Collection[str] = ()
) -> S:
    """Validate `values` as a pydantic model.

    Args:
        settings_type: The model to build.
        values: Usually a mapping read from YAML or JSON.
        origin: The file or command to name in an error.
        keywords: The keys that the caller passed as arguments. An error names them as parameters.

    Returns:
        The validated model.

    Raises:
        InputError: A key or value is invalid. The message names the first such key.
    """
    try:
        settings = settings_type.model_validate(values)
    except ValidationError as error:
        # A misspelled key also causes a "missing" error, so unknown keys are reported first.
        detail = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
        key_path = [str(part) for part in detail["loc"] if part != "[key]"]
        if detail["type"] == "extra_forbidden":
            message = (
                f"unknown key '{'.'.join(key_path)}'. {_suggest_key(key_path[-1], settings_type)}"
            )
            raise InputError(f"{redact_url(origin)}: {message}") from None
        problem = _describe_invalid_value(detail)
        if len(key_path) == 1 and key_path[0] in keywords:
            raise InputError(Parameter(key_path[0], values[key_path[0]]), f": {problem}.") from None
        parts = [redact_url(origin), ".".join(key_path), f"{problem}."]
        raise InputError(": ".join(filter(None, parts))) from None
    if boolean_path := next(_find_booleans_used_as_numbers(values, settings), None):
        raise InputError(
            f"{redact_url(origin)}: {'.'.join(boolean_path)}: expected a number, not a boolean. "
            "Use a number, or remove the key."
        )
    return settings


def _suggest_key(unknown_key: str, settings_type: type[BaseModel]) -> str:
    known_keys = _list_known_keys(settings_type)
    if unknown_key in known_keys:
        return "It belongs in another section. Move it there, or remove it."
    suggestions = difflib.get_close_matches(unknown_key, known_keys, n=1)
    return f"Did you mean '{suggestions[0]}'?" if suggestions else "Remove it."


def _describe_invalid_value(detail: Mapping[str, Any]) -> str:
    match detail["type"]:
        case "missing":
            return "this key is required. Give it a value"
        case "float_parsing":
            return f"expected a number, not '{redact_url(detail['input'])}'"
        case _:
            return detail["msg"].removeprefix("Value error, ")


def _find_booleans_used_as_numbers(
    raw_value: Any, parsed_value: Any, *key_path: str
) -> Iterator[tuple[str, ...]]:
    """Pydantic converts false to 0, which would make `max_growth: false` the strictest limit."""
    if isinstance(raw_value, bool) and type(parsed_value) in (int, float):
        yield key_path
    elif isinstance(raw_value, Mapping) and isinstance(parsed_value, BaseModel | Mapping):
        fields = dict(parsed_value)
        for key, value in raw_value.items():
            yield from _find_booleans_used_as_numbers(value, fields.get(key), *key_path, str(key))


def _list_known_keys(settings_type: type[BaseModel]) -> set[str]:
    schema = settings_type.model_json_schema()
    definitions = [schema, *schema.get("$defs", {}).values()]
    return {key for definition in definitions for key in definition.get("properties", {})}
