"""Copying one consistent state of an atlas's tables into a release."""

import json
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

from solarscale.analysis.detections.reader import open_detections
from solarscale.atlas.derived import DERIVED_COMMANDS, get_freshness
from solarscale.atlas.integrity import is_table_intact, read_table_metadata
from solarscale.atlas.layout import RUNS_DIRECTORY, get_public_key, get_staged_key
from solarscale.atlas.locks import acquire_lock
from solarscale.atlas.manifest import DerivedRecord, YearRecord
from solarscale.atlas.parquet import write_temporary_table
from solarscale.atlas.releases import (
    CORRECTIONS_TABLE,
    IMAGERY_TABLE,
    RECORD_FILE,
    Release,
    ReleasedYear,
    ReleaseRecord,
    get_release_key,
    list_release_names,
    validate_release_name,
)
from solarscale.atlas.schemas import CORRECTIONS_SCHEMA, SCAN_TABLES
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, Parameter
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import Location
from solarscale.core.storage import StoragePrefix
from solarscale.core.version import __version__

_LOCAL_STAGING_DIRECTORY = f"{RUNS_DIRECTORY}/release"
_UNFINISHED_MARKER = ".unfinished"


def check_name_available(root: StoragePrefix, name: str) -> None:
    """Raise InputError if `name` is invalid, or if its directory contains anything to keep."""
    validate_release_name(name)
    # Names that differ only in case would share a directory on macOS and Windows.
    for other_name in list_release_names(root):
        if other_name.lower() == name.lower():
            raise InputError(
                f"{root} already has the release '{other_name}', which is immutable. Use another ",
                Parameter("name"),
                ".",
            )
    directory = root / get_release_key(name)
    if not (directory.is_empty() or directory.exists(_UNFINISHED_MARKER)):
        raise InputError(
            f"{directory} contains files but no {RECORD_FILE}. Move them, or use another ",
            Parameter("name"),
            ".",
        )


def is_release_current(atlas: Atlas, release: Release) -> bool:
    """Return whether `release` has the tables that the atlas has now."""
    scans = {year: released.run for year, released in release.record.years.items()}
    runs = {command: record.run for command, record in _select_current_records(atlas).items()}
    return scans == atlas.manifest.scans and runs == release.record.runs


def write_snapshot(location: Location, name: str) -> Release:
    """Store the tables of an atlas whose derived results are up to date as a release.

    The sources are the immutable runs that one version of the manifest names. The locks of the
    derived results keep `prune` from deleting them.

    Raises:
        InputError: `name` is unavailable, a lock is held, or the scans or verdicts have changed.
    """
    root = Atlas.open(location).root
    with ExitStack() as stack:
        lock_checks = [stack.enter_context(acquire_lock(root, lock)) for lock in DERIVED_COMMANDS]
        check_name_available(root, name)
        atlas = Atlas.open(location)
        _check_current(atlas)
        directory = _prepare_directory(root, name)
        _write_corrections(atlas, root / directory)
        _check_verdicts_unchanged(atlas)
        _copy_tables(atlas, directory)
        record = _build_record(atlas, root / directory)
        for check_lock in lock_checks:
            check_lock()
        _commit_directory(root, directory, name, record)
    return Release(root, name, record)


def _select_current_records(atlas: Atlas) -> dict[str, DerivedRecord]:
    return {
        command: record
        for command, record in atlas.manifest.derived.items()
        if get_freshness(atlas, command) == "current"
    }


def _check_current(atlas: Atlas) -> None:
    """Years that are not comparable have totals, but may lack the other derived results."""
    is_comparable = not atlas.manifest.find_inconsistent_years()
    required_commands = set(DERIVED_COMMANDS) if is_comparable else {"stats"}
    if not required_commands <= _select_current_records(atlas).keys():
        raise _build_conflict_error(atlas)


def _check_verdicts_unchanged(atlas: Atlas) -> None:
    if Atlas.open(atlas.root.location).verdicts_digest != atlas.verdicts_digest:
        raise _build_conflict_error(atlas)


def _build_conflict_error(atlas: Atlas) -> InputError:
    return InputError(
        f"{atlas.root}: a scan, a verdict or a setting changed while the release was created. "
        "No release was stored. Run the command again."
    )


def _prepare_directory(root: StoragePrefix, name: str) -> str:
    """Return the key of an empty directory for the files. An object store cannot rename one."""
    if not root.is_remote:
        (root / _LOCAL_STAGING_DIRECTORY).delete_tree()
        return _LOCAL_STAGING_DIRECTORY
    directory = root / get_release_key(name)
    directory.write(_UNFINISHED_MARKER, b"release create has not finished.\n")
    directory.delete([key for key in directory.list_keys() if key != _UNFINISHED_MARKER])
    return get_release_key(name)


def _commit_directory(
    root: StoragePrefix, directory: str, name: str, record: ReleaseRecord
) -> None:
    root.write(f"{directory}/{RECORD_FILE}", record.model_dump_json(indent=2).encode() + b"\n")
    if root.is_remote:
        root.delete([f"{directory}/{_UNFINISHED_MARKER}"])
        return
    target = root / get_release_key(name)
    target.delete_tree()  # An atlas copied from a bucket may have an unfinished release.
    Path(target.location).parent.mkdir(exist_ok=True)
    Path(root.get_location(directory)).move(target.location)


def _write_corrections(atlas: Atlas, directory: StoragePrefix) -> None:
    for year in atlas.manifest.years:
        rows = open_detections(atlas, year).corrections
        if len(rows):
            with write_temporary_table(CORRECTIONS_SCHEMA, [rows]) as (path, _):
                directory.write(get_public_key(CORRECTIONS_TABLE, year), path)


def _copy_tables(atlas: Atlas, directory: str) -> None:
    root = atlas.root
    source_keys = {}
    for year, run in atlas.manifest.scans.items():
        for table in SCAN_TABLES:
            source_keys[get_public_key(table, year)] = get_staged_key(run, table)
        if is_table_intact(root, imagery_key := get_staged_key(run, IMAGERY_TABLE)):
            source_keys[get_public_key(IMAGERY_TABLE, year)] = imagery_key
    for record in _select_current_records(atlas).values():
        for table in record.tables:
            source_keys[get_public_key(table)] = get_staged_key(record.run, table)

    for key, source_key in source_keys.items():
        read_table_metadata(root, source_key)  # Raises if the file is missing or truncated.
        if root.is_remote:
            root.copy(source_key, f"{directory}/{key}")
        else:
            # `copy` makes a hard link, which an edit of the public file would also modify.
            root.write(f"{directory}/{key}", Path(root.get_location(source_key)))


def _build_record(atlas: Atlas, directory: StoragePrefix) -> ReleaseRecord:
    records = _select_current_records(atlas)
    comparison_settings = {
        command: record.settings for command, record in records.items() if command != "stats"
    }
    # A default is the integer 100, and the same setting is 100.0 once it has been validated.
    comparison_settings = json.loads(json.dumps(comparison_settings), parse_int=float)
    return ReleaseRecord(
        created=datetime.now(UTC),
        version=__version__,
        years={year: _describe_year(record) for year, record in atlas.manifest.years.items()},
        runs={command: record.run for command, record in records.items()},
        verdicts=atlas.verdicts_digest,
        capacity=atlas.manifest.capacity.digest,
        comparison=compute_fingerprint(comparison_settings),
        files={
            metadata["path"]: metadata["size"]
            for metadata in directory.list_objects()
            if metadata["path"] != _UNFINISHED_MARKER
        },
    )


def _describe_year(record: YearRecord) -> ReleasedYear:
    settings = record.settings
    precision = record.totals.precision or settings.precision
    return ReleasedYear(
        run=record.run,
        model=record.model,
        imagery=record.sources.digest,
        settings=compute_fingerprint(
            settings.gsd, settings.screen, precision, settings.postprocess
        ),
        capacity=compute_fingerprint(settings.capacity),
    )
