"""Reading YAML configs and other small input files."""

import copy
import os
import re
import warnings
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, ReusedAnchorWarning, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from solarscale.core.errors import InputError
from solarscale.core.locations import Location, is_url, make_absolute, redact_url
from solarscale.core.storage import split_location

type ConfigInput = Location | Mapping[str, Any]
"""A YAML file, or a mapping with the same keys."""

PACKAGED_CONFIG_DIRECTORY = Path(__file__).parents[1] / "configs"
MAX_CONFIG_BYTES = 1 << 20
MAX_YAML_VALUES = 200_000
"""This limit and the next count each alias as a copy of its anchor."""
MAX_YAML_CHARACTERS = 16_000_000
MAX_YAML_DEPTH = 32

_AMBIGUOUS_SCALAR = re.compile(r"^[-+]?(0[\do]|\d+[eE])|_|^\d+-")
_DEPTH_PROBLEM = (
    f"values are nested more than {MAX_YAML_DEPTH} levels deep, or an alias is inside its own "
    "anchor. Remove the nesting or the alias"
)
_SYNTAX_HINT = (
    "Save it as UTF-8, use ordinary spaces instead of tabs and no-break spaces, and put values "
    "that start with { or * in quotes."
)


class _ConfigConstructor(SafeConstructor):
    """Leaves scalars such as `07`, `12e3`, `2023_01` and `2022-06-01` as text.

    They may be directory names. Validation converts them where the key expects a number.
    """

    def construct_document(self, node: Node) -> Any:
        """Check the limits first, because merge keys are expanded during construction."""
        _validate_expanded_size(node)
        return super().construct_document(node)

    def construct_mapping(self, node: MappingNode, deep: bool = False) -> Any:
        """Compare keys as text, since validation would merge `2020` and `'2020'`."""
        keys = set()
        for key_node, _ in node.value:
            if isinstance(key_node, ScalarNode):
                if key_node.value in keys:
                    problem = f"the key '{key_node.value}' appears twice"
                    raise DuplicateKeyError(problem=problem, problem_mark=key_node.start_mark)
                keys.add(key_node.value)
        return super().construct_mapping(node, deep)


class _LimitError(Exception):
    """A YAML document exceeds a limit. The argument describes it."""


def _validate_expanded_size(root: Node) -> None:
    """Traverse a document as if its aliases were copies, until it ends or exceeds a limit."""
    stack = [(root, 1)]
    value_count = 1
    character_count = 0
    while stack:
        node, depth = stack.pop()
        if isinstance(node, ScalarNode):
            character_count += len(node.value)
            if character_count > MAX_YAML_CHARACTERS:
                raise _LimitError(
                    f"its aliases expand to more than {MAX_YAML_CHARACTERS:,} characters. "
                    "Remove aliases"
                )
            continue
        if depth > MAX_YAML_DEPTH:
            raise _LimitError(f"line {node.start_mark.line + 1}: {_DEPTH_PROBLEM}")
        children = list(chain(*node.value)) if isinstance(node, MappingNode) else node.value
        value_count += len(children)
        if value_count > MAX_YAML_VALUES:
            raise _LimitError(
                f"it has more than {MAX_YAML_VALUES:,} values once its aliases are expanded. "
                "Remove aliases, or list directories instead of files"
            )
        stack += [(child, depth + 1) for child in children]


def _construct_scalar(constructor: _ConfigConstructor, node: ScalarNode) -> Any:
    if _AMBIGUOUS_SCALAR.search(node.value):
        return node.value
    return SafeConstructor.yaml_constructors[node.tag](constructor, node)


for _tag in ("int", "float", "timestamp"):
    _ConfigConstructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _construct_scalar)


def read_small_file(location: Location, max_bytes: int = MAX_CONFIG_BYTES) -> bytes:
    """Read a config or a small table.

    Args:
        location: A path or a URL.
        max_bytes: The size limit, in whole MiB.

    Returns:
        The file's contents.

    Raises:
        InputError: The file cannot be read, or is larger than `max_bytes`.
    """
    try:
        if is_url(location):
            prefix, key = split_location(make_absolute(location))
            data = prefix.read(key)
        else:
            with open(location, "rb") as file:
                data = file.read(max_bytes + 1)
    except OSError as error:
        cause = error.strerror or "no such file"
        raise InputError(f"{redact_url(location)}: {cause}. Check the path.") from None
    if len(data) > max_bytes:
        raise InputError(
            f"{redact_url(location)} exceeds the limit of {max_bytes >> 20} MiB. Check the path."
        )
    return data


def read_yaml(location: Location, *, allow_packaged: bool = True) -> dict[str, Any]:
    """Read a YAML 1.2 mapping.

    Args:
        location: A path or a URL.
        allow_packaged: Whether a name without a suffix, such as `paper-a`, selects a packaged
            config when no file of that name exists.

    Returns:
        The mapping. An empty file gives an empty mapping.

    Raises:
        InputError: The file cannot be read, is not valid YAML, is not a mapping, or exceeds
            one of the `MAX_YAML_` limits.
    """
    if allow_packaged and re.fullmatch(r"[\w-]+", str(location)) and not Path(location).is_file():
        location = _find_packaged_config(str(location))
    data = read_small_file(location)
    display_name = redact_url(location)
    parser = YAML(typ="safe", pure=True)
    parser.Constructor = _ConfigConstructor
    try:
        # As a warning, a reused anchor would print its line, which may hold a signed URL.
        with warnings.catch_warnings(action="error", category=ReusedAnchorWarning):
            values = parser.load(data)
    except _LimitError as error:
        raise InputError(f"{display_name}: {error}.") from None
    except RecursionError:
        raise InputError(f"{display_name}: {_DEPTH_PROBLEM}.") from None
    except ReusedAnchorWarning:
        raise InputError(f"{display_name}: an anchor is defined twice. Rename one.") from None
    except DuplicateKeyError as error:
        raise InputError(f"{display_name}: {_describe_syntax_error(error)}. Remove one.") from None
    except (YAMLError, ValueError, TypeError, KeyError, AssertionError) as error:
        cause = _describe_syntax_error(error)
        raise InputError(f"{display_name}: not valid YAML ({cause}). {_SYNTAX_HINT}") from None
    if not isinstance(values, dict | None):
        raise InputError(f"{display_name}: expected 'key: value' lines at the top level.")
    return values or {}


def read_config(config: ConfigInput, *, allow_packaged: bool = True) -> dict[str, Any]:
    """Return a copy of a mapping, or the result of `read_yaml` for a file."""
    if isinstance(config, Mapping):
        return copy.deepcopy(dict(config))
    return read_yaml(config, allow_packaged=allow_packaged)


def get_config_name(config: ConfigInput, keyword: str = "config") -> Location:
    """Return what errors call a config: its location or, for a mapping, its keyword."""
    return keyword if isinstance(config, Mapping) else config


def get_config_directory(config: ConfigInput) -> str:
    """Return the absolute path or URL that the relative paths in a config start from."""
    if isinstance(config, Mapping):
        return os.getcwd()
    location = make_absolute(config)
    if is_url(location):
        location = redact_url(location).partition("?")[0]
    return os.path.dirname(location)


def _find_packaged_config(name: str) -> Path:
    names = sorted(path.stem for path in PACKAGED_CONFIG_DIRECTORY.glob("*.yaml"))
    if name not in names:
        raise InputError(f"{name}: no such file. The packaged configs are: {', '.join(names)}.")
    return PACKAGED_CONFIG_DIRECTORY / f"{name}.yaml"


def _describe_syntax_error(error: Exception) -> str:
    if isinstance(error, MarkedYAMLError) and (mark := error.problem_mark):
        return f"line {mark.line + 1}, column {mark.column + 1}: {error.problem}"
    return redact_url(error).partition("\n")[0]
