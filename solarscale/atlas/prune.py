"""The `prune` command: deleting superseded runs."""

import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from solarscale.atlas.derived import DERIVED_COMMANDS
from solarscale.atlas.layout import (
    DROPPED_REVIEWS_DIRECTORY,
    REVIEWS_DIRECTORY,
    get_run_key,
    list_runs,
)
from solarscale.atlas.locks import acquire_lock, get_year_lock_name
from solarscale.atlas.manifest import Manifest
from solarscale.atlas.publishing import (
    list_obsolete_public_keys,
    list_record_runs,
    remove_year,
    synchronize_public_files,
)
from solarscale.atlas.store import Atlas
from solarscale.atlas.usage import measure_run_bytes
from solarscale.core.storage import StoragePrefix

_RUN_NAME = re.compile(
    r"(?P<kind>\d{4}|change|corrections|inputs|maps|register|stats)-[0-9a-f]{16}"
)
_REVIEW_KEY = re.compile(rf"{REVIEWS_DIRECTORY}/(?P<path>\w+/year=(?P<year>\d+)/.+)")


@dataclass
class PruneResult:
    """The result of `prune`.

    Attributes:
        atlas: The atlas's location.
        runs: The runs that were deleted, or in a dry run would be.
        bytes: Their size. On disk less may be freed, because newer runs share hard-linked blocks.
        dry_run: Whether nothing was changed.
    """

    atlas: str
    runs: list[str]
    bytes: int
    dry_run: bool


def prune(atlas: str | Path, *, drop_year: int | None = None, dry_run: bool = False) -> PruneResult:
    """Delete the runs that no published year, unfinished scan or derived result needs.

    Args:
        atlas: The atlas's path or URL.
        drop_year: A year to remove from the atlas first. Its reviews move to `reviews/dropped`.
        dry_run: Whether to only report what would be deleted.

    Returns:
        The runs and their size.

    Raises:
        InputError: The atlas is not writable or has no `drop_year`, or another command may be
            using one of the runs. Nothing has changed.
    """
    opened_atlas = Atlas.open(atlas)
    root = opened_atlas.root
    candidate_runs = [name for name in list_runs(root) if name != opened_atlas.corrections_run]
    if drop_year is not None and not _has_year_data(opened_atlas, drop_year):
        opened_atlas.get_year(drop_year)  # Raises with the available years.
    run_names = _plan_deletion(candidate_runs, opened_atlas.manifest, drop_year)
    if dry_run:
        byte_count = sum(measure_run_bytes(root, name) for name in run_names)
        return PruneResult(str(root), run_names, byte_count, dry_run=True)
    if not run_names and drop_year is None and not list_obsolete_public_keys(opened_atlas):
        return PruneResult(str(root), [], 0, dry_run=False)

    with ExitStack() as stack:
        for lock_name in _list_required_locks(run_names, drop_year):
            stack.enter_context(acquire_lock(root, lock_name))
        # Another command may have published one of the runs before the locks were acquired.
        opened_atlas = Atlas.open(atlas)
        run_names = _plan_deletion(run_names, opened_atlas.manifest, drop_year)
        if drop_year is not None:
            opened_atlas.update_manifest(lambda manifest: remove_year(manifest, drop_year))
        synchronize_public_files(opened_atlas)
        _set_reviews_aside(opened_atlas)
        byte_count = sum(_delete_run(root, name) for name in run_names)
    return PruneResult(str(root), run_names, byte_count, dry_run=False)


def _has_year_data(atlas: Atlas, year: int) -> bool:
    """A year that is only in `runs/` or in the public tables was dropped by an interrupted call."""
    return (
        year in atlas.manifest.years
        or year in atlas.manifest.pending
        or bool(list_runs(atlas.root, year))
        or any(f"/year={year}/" in key for key in list_obsolete_public_keys(atlas))
    )


def _plan_deletion(names: list[str], manifest: Manifest, drop_year: int | None) -> list[str]:
    """Select from `names`. The runs of `drop_year` are last, as they allow repeating the call."""
    if drop_year is None:
        return _select_superseded_runs(names, manifest)
    run_names = _select_superseded_runs(names, remove_year(manifest, drop_year))
    return sorted(run_names, key=lambda name: name.startswith(f"{drop_year}-"))


def _set_reviews_aside(atlas: Atlas) -> None:
    """Move the reviews of dropped years, so that a later scan of such a year has none."""
    years = {*atlas.manifest.years, *atlas.manifest.pending}
    for key in atlas.root.list_keys(REVIEWS_DIRECTORY):
        match = _REVIEW_KEY.fullmatch(key)
        if match and int(match["year"]) not in years:
            atlas.root.move(key, f"{DROPPED_REVIEWS_DIRECTORY}/{match['path']}")


def _select_superseded_runs(names: list[str], manifest: Manifest) -> list[str]:
    needed_runs = {record.run for record in (*manifest.years.values(), *manifest.pending.values())}
    needed_runs = needed_runs.union(*map(list_record_runs, manifest.derived.values()))
    needed_runs.update(manifest.capacity.list_runs())
    # An unfinished scan may still reuse the blocks of any run of its year.
    pending_years = set(map(str, manifest.pending))
    return [
        name
        for name in names
        if (match := _RUN_NAME.fullmatch(name))
        and name not in needed_runs
        and match["kind"] not in pending_years
    ]


def _list_required_locks(run_names: list[str], drop_year: int | None) -> list[str]:
    years = {int(name[:4]) for name in run_names if name[:4].isdigit()}
    if drop_year is not None:
        years.add(drop_year)
    return [*DERIVED_COMMANDS, *map(get_year_lock_name, sorted(years))]


def _delete_run(root: StoragePrefix, name: str) -> int:
    """Delete a run's directory, and return its size in bytes."""
    objects = root.list_objects(get_run_key(name))
    keys = [metadata["path"] for metadata in objects]
    # Block results and metadata go first, so that a partly deleted run offers nothing for reuse.
    root.delete([key for key in keys if key.endswith((".json", ".arrow"))])
    (root / get_run_key(name)).delete_tree()
    return sum(metadata["size"] for metadata in objects)
