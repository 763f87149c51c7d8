"""Finding the years for which a source pattern has a file or directory."""

import fnmatch
import glob
import os
import re

import obstore

from solarscale.core.errors import InputError
from solarscale.core.locations import HTTP_SCHEMES, is_url, redact_url
from solarscale.core.storage import StoragePrefix
from solarscale.imagery.discovery.files import normalize_location

YEAR_PLACEHOLDER = "{year}"

_YEAR_SENTINEL = "\0"
"""Replaces the placeholder in a glob, because `fnmatch.translate` leaves it unescaped."""
_YEAR_GROUP = r"(?P<year>(?:19|2[01])\d\d)"


def find_years(pattern: str) -> list[int]:
    """List the years that match a source pattern.

    Only the directory whose entries contain the first placeholder is listed.

    Args:
        pattern: A path or bucket URL that contains `{year}` before any wildcard directory.

    Returns:
        The years in ascending order.

    Raises:
        InputError: The directory cannot be listed.
    """
    pattern = normalize_location(pattern)
    parent = pattern.partition(YEAR_PLACEHOLDER)[0].rpartition("/")[0]
    is_glob = glob.has_magic(parent) and not os.path.isdir(parent)
    is_in_bucket_name = parent.endswith(":/")
    if is_glob or is_in_bucket_name or pattern.startswith(HTTP_SCHEMES):
        raise InputError(
            f"{redact_url(pattern)} cannot be listed. Put {YEAR_PLACEHOLDER} in a directory or "
            "file name on a disk or in a bucket, before any wildcard, or list each year under "
            "'years'."
        )
    name_pattern = pattern[len(parent) + 1 :].partition("/")[0]
    regex = _compile_name_pattern(name_pattern)
    matches = map(regex.match, _list_names(parent or "/"))
    return sorted({int(match["year"]) for match in matches if match})


def _compile_name_pattern(name_pattern: str) -> re.Pattern[str]:
    """Every placeholder in the glob must match the same year."""
    expression = fnmatch.translate(name_pattern.replace(YEAR_PLACEHOLDER, _YEAR_SENTINEL))
    expression = expression.replace(_YEAR_SENTINEL, _YEAR_GROUP, count=1)
    return re.compile(expression.replace(_YEAR_SENTINEL, "(?P=year)"))


def _list_names(directory: str) -> list[str]:
    if not is_url(directory):
        try:
            return os.listdir(directory)
        except OSError as error:
            raise InputError(f"{directory}: {error.strerror}. Check the path.") from None
    listing = StoragePrefix(directory).send_request(obstore.list_with_delimiter)
    paths = [*listing["common_prefixes"], *(entry["path"] for entry in listing["objects"])]
    return [path.rpartition("/")[2] for path in paths]
