"""Stored releases: immutable copies of the public tables under `releases/<name>/`.

A release exists once its `release.json` does. It refers to no file outside its directory.
"""

import re
from dataclasses import dataclass
from datetime import datetime

from pydantic import Field, ValidationError

from solarscale.atlas.layout import RELEASES_DIRECTORY, get_public_key, is_public_key
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.store import Atlas
from solarscale.core.config import Settings
from solarscale.core.errors import InputError, Parameter
from solarscale.core.storage import StoragePrefix

RECORD_FILE = "release.json"
CORRECTIONS_TABLE = "corrections"
"""The internal table of a release: the rows of each year that verdicts touch."""
IMAGERY_TABLE = "imagery"
"""The internal table of a release, and of a scan's run: the IDs of each year's source files."""

_NAME_PATTERN = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]{0,62}[A-Za-z0-9])?")


class ReleasedYear(Settings):
    """The provenance of one year of a release."""

    run: str = Field(description="The name of its scan's run, which may have been pruned.")
    model: str = Field(description="The id of its model.")
    imagery: str | None = Field(description="The digest of its source files, if it was recorded.")
    settings: str = Field(description="The digest of the scan settings that affect outlines.")
    capacity: str = Field(description="The digest of the scan's capacity assumptions.")


class ReleaseRecord(Settings):
    """The contents of `release.json`."""

    created: datetime
    version: str = Field(description="The version of solarscale that created it.")
    years: dict[int, ReleasedYear]
    runs: dict[str, str] = Field(description="The run of each derived result, by command.")
    verdicts: str = Field(description="The digest of the annotations.")
    capacity: str = Field(description="The digest of the capacity settings.")
    comparison: str = Field(description="The digest of the settings of change and register.")
    files: dict[str, int] = Field(description="The size in bytes of each table's file, by key.")


@dataclass(frozen=True)
class Release:
    """A stored release.

    Attributes:
        root: The atlas's directory.
        name: The release's name.
        record: Its provenance and files.
    """

    root: StoragePrefix
    name: str
    record: ReleaseRecord

    @property
    def tables(self) -> dict[str, str]:
        """The key in the atlas of each public table's copy, by public key."""
        public_keys = filter(is_public_key, self.record.files)
        return {key: get_release_key(self.name, key) for key in public_keys}

    def find_table(self, table: str, year: int | None = None) -> TableFile | None:
        """Return a table, or its partition of `year`; None if the release does not have it."""
        key = get_public_key(table, year)
        if key not in self.record.files:
            return None
        return TableFile(self.root, get_release_key(self.name, key))


def get_release_key(name: str, path: str = "") -> str:
    """Return the key of `path` in a release's directory, or by default that of the directory."""
    directory = f"{RELEASES_DIRECTORY}/{name}"
    return f"{directory}/{path}" if path else directory


def validate_release_name(name: str, parameter: str = "name") -> None:
    """Raise InputError unless `name` is a valid directory name on every disk and object store."""
    if not (isinstance(name, str) and _NAME_PATTERN.fullmatch(name)):
        raise InputError(
            Parameter(parameter, name),
            " is not a valid release name. Use 1 to 64 ASCII letters, digits, '.', '_' and '-', "
            "starting and ending with a letter or digit, such as 2024-final.",
        )


def list_release_names(root: StoragePrefix) -> list[str]:
    """Return the sorted names of the complete releases."""
    return [
        name
        for name in root.list_directories(RELEASES_DIRECTORY)
        if _NAME_PATTERN.fullmatch(name) and root.exists(get_release_key(name, RECORD_FILE))
    ]


def open_releases(atlas: Atlas) -> list[Release]:
    """Return all releases, oldest first."""
    releases = [open_release(atlas, name) for name in list_release_names(atlas.root)]
    return sorted(releases, key=lambda release: release.record.created)


def open_release(atlas: Atlas, name: str, parameter: str = "release") -> Release:
    """Read the record of a release.

    Args:
        atlas: The atlas.
        name: The release's name.
        parameter: The keyword to name in an error.

    Raises:
        InputError: `name` is invalid, the atlas has no such release, or its record is corrupt.
    """
    validate_release_name(name, parameter)
    root = atlas.root
    key = get_release_key(name, RECORD_FILE)
    try:
        record = ReleaseRecord.model_validate_json(root.read(key), extra="ignore")
    except FileNotFoundError:
        names = ", ".join(list_release_names(root)) or "none"
        raise InputError(f"{root} has no release '{name}' (it has: {names}).") from None
    except ValidationError:
        raise InputError(f"{root}/{key} is corrupt. Restore it from a backup.") from None
    return Release(root, name, record)
