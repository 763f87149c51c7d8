"""The `release create` and `release list` commands."""

import logging
from dataclasses import dataclass
from typing import Self

from solarscale.atlas.releases import Release, get_release_key, open_releases
from solarscale.atlas.store import Atlas
from solarscale.core.locations import Location
from solarscale.core.progress import ProgressCallback, ignore_progress

_logger = logging.getLogger(__name__)


@dataclass
class ReleaseSummary:
    """The description of a release.

    Attributes:
        name: Its name.
        created: Its creation time in ISO 8601 format.
        location: The directory of its tables.
        years: Its years.
        models: The IDs of their models.
        tables: The names of its tables.
        bytes: The size of its files.
    """

    name: str
    created: str
    location: str
    years: list[int]
    models: list[str]
    tables: list[str]
    bytes: int

    @classmethod
    def from_release(cls, release: Release) -> Self:
        """Describe a stored release without reading its tables."""
        record = release.record
        return cls(
            name=release.name,
            created=record.created.isoformat(timespec="seconds"),
            location=str(release.root / get_release_key(release.name)),
            years=sorted(record.years),
            models=sorted({year.model for year in record.years.values()}),
            tables=sorted({key.partition("/")[0] for key in release.tables}),
            bytes=sum(record.files.values()),
        )


@dataclass
class ReleaseListResult:
    """The result of `release_list`.

    Attributes:
        atlas: The atlas's location.
        releases: Its releases, oldest first.
    """

    atlas: str
    releases: list[ReleaseSummary]


def release_create(
    atlas: Location,
    name: str,
    *,
    ray: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> ReleaseSummary:
    """Update the derived tables with their stored settings, and copy all tables to a release.

    Args:
        atlas: The atlas's directory or URL.
        name: The release's name: up to 64 ASCII letters, digits, `.`, `_` and `-`.
        ray: `off`, `local` or a cluster's address, for the tables that are out of date.
        progress: Receives progress events.

    Returns:
        The release.

    Raises:
        InputError: `name` is invalid or in use, or another command is changing the derived tables
            or the verdicts. No release was created.
    """
    # `release_list` needs none of these slow imports.
    from solarscale.analysis.aggregation.stats import stats
    from solarscale.analysis.releases.snapshot import check_name_available, write_snapshot

    check_name_available(Atlas.open(atlas).root, name)
    stats(atlas, ray=ray, progress=progress)
    release = write_snapshot(atlas, name)
    if not release.find_table("register"):
        _logger.warning(
            "warning: release '%s' has no register, because its years are not comparable.", name
        )
    return ReleaseSummary.from_release(release)


def release_list(atlas: Location) -> ReleaseListResult:
    """List the releases of an atlas.

    Args:
        atlas: The atlas's directory or URL.

    Returns:
        The releases, oldest first.

    Raises:
        InputError: `atlas` is not an atlas, or the record of a release is corrupt.
    """
    opened_atlas = Atlas.open(atlas)
    summaries = [ReleaseSummary.from_release(release) for release in open_releases(opened_atlas)]
    return ReleaseListResult(str(opened_atlas.root), summaries)
