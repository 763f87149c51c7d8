"""Recomputing the derived tables that only new verdicts have outdated, for their readers."""

import logging

from solarscale.atlas.derived import DERIVED_COMMANDS, get_freshness
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from solarscale.core.executor import ExecutionMode
from solarscale.core.progress import ProgressCallback, ignore_progress

_logger = logging.getLogger(__name__)


def apply_new_verdicts(
    atlas: Atlas, *, ray: str | None = None, progress: ProgressCallback = ignore_progress
) -> None:
    """Repeat `change`, `register` and `stats` with their stored settings, if they lack verdicts.

    A command that has not run on the current scans and capacity settings is not started. If the
    atlas is read-only or locked, a warning is logged and the tables remain outdated.

    Args:
        atlas: The atlas. Its `manifest` is replaced by the updated one.
        ray: `off`, `local` or a cluster's address.
        progress: Receives progress events.
    """
    commands = [command for command in DERIVED_COMMANDS if _lacks_only_verdicts(atlas, command)]
    if not commands:
        return
    _logger.info("Updating %s with the new verdicts.", ", ".join(commands))
    try:
        _run_command(commands[-1], atlas, ray, progress)
    except InputError as error:
        _logger.warning("warning: the new verdicts could not be applied. %s", error)
    atlas.manifest = Atlas.open(atlas.root.location).manifest


def _lacks_only_verdicts(atlas: Atlas, command: str) -> bool:
    manifest = atlas.manifest
    record = manifest.derived.get(command)
    return (
        record is not None
        and record.scans == manifest.scans
        and record.capacity == manifest.capacity.digest
        and record.verdicts != atlas.verdicts_digest
        and get_freshness(atlas, command) == "outdated"
    )


def _run_command(command: str, atlas: Atlas, ray: str | None, progress: ProgressCallback) -> None:
    """Run one of DERIVED_COMMANDS, which first updates those that precede it."""
    # These import all of change detection, which a reader of current tables does not need.
    from solarscale.analysis.aggregation.stats import stats
    from solarscale.analysis.alignment.settings import ChangeSettings
    from solarscale.analysis.change_detection.change import read_stored_settings, update_changes
    from solarscale.analysis.system_register.register import update_register

    location = atlas.root.location
    mode = ExecutionMode(ray)
    if command == "stats":
        stats(location, ray=ray, progress=progress)
    elif command == "register":
        update_register(location, mode=mode, progress=progress)
    else:
        settings = ChangeSettings(**read_stored_settings(atlas))
        # The published run has compared the same scans.
        update_changes(location, settings, allow_mixed=True, mode=mode, progress=progress)
