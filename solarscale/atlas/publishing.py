"""Publishing staged runs.

One commit of the manifest publishes, and `synchronize_public_files` then makes the public
directories match it. After an interruption, any later call here completes that second step.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from solarscale.atlas.integrity import RunInventory, is_table_intact
from solarscale.atlas.layout import (
    TABLE_COMMANDS,
    get_partition_name,
    get_public_key,
    get_run_name,
    get_staged_key,
    is_public_key,
)
from solarscale.atlas.locks import acquire_lock
from solarscale.atlas.manifest import DerivedRecord, Manifest, YearRecord
from solarscale.atlas.schemas import SCAN_TABLES
from solarscale.atlas.site_recovery import restore_site_tables
from solarscale.atlas.stac import write_stac_catalog
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, MissingDataError
from solarscale.core.storage import StoragePrefix

type _StagedKeys = dict[str, str]
"""The staged key of each public key, in the order of publishing."""


def publish_year(atlas: Atlas, year: int, record: YearRecord) -> None:
    """Make a staged scan the result of `year`, whose lock the caller holds."""
    publish_years(atlas, {year: record})


def publish_years(
    atlas: Atlas,
    records: Mapping[int, YearRecord],
    derived: Mapping[str, DerivedRecord] | None = None,
    **manifest_fields: Any,
) -> None:
    """Publish staged scans, their model and results derived from them in one commit.

    Args:
        atlas: The atlas. The caller holds the locks of the years and of the derived results.
        records: The scan of each year. Its `state` is overwritten.
        derived: The staged results of `change` and `stats`, by command.
        **manifest_fields: Other manifest fields to set in the same commit.
    """
    year_records = {
        year: record.model_copy(update={"state": "publishing"}) for year, record in records.items()
    }
    derived_records = {
        command: record.model_copy(update={"exposed": False})
        for command, record in (derived or {}).items()
    }
    for record in derived_records.values():
        manifest_fields["verdicts"] = record.verdicts
    _record_file_versions(atlas.root, *year_records.values(), *derived_records.values())

    def set_years(manifest: Manifest) -> Manifest:
        years = dict(sorted({**manifest.years, **year_records}.items()))
        newest_record = year_records.get(max(years))
        return manifest.replace_fields(
            model=newest_record.model if newest_record else manifest.model,
            years=years,
            pending={year: scan for year, scan in manifest.pending.items() if year not in records},
            derived={**manifest.derived, **derived_records},
            **manifest_fields,
        )

    restore_site_tables(atlas)  # It needs public tables that this commit may invalidate.
    atlas.update_manifest(set_years)
    synchronize_public_files(atlas)


def remove_year(manifest: Manifest, year: int) -> Manifest:
    """Return `manifest` without the published and the pending scan of `year`."""
    years = {other: record for other, record in manifest.years.items() if other != year}
    return manifest.replace_fields(
        years=years,
        pending=manifest.get_pending_except(year),
        model=years[max(years)].model if years else None,
    )


def publish_derived(
    atlas: Atlas, command: str, record: DerivedRecord, **manifest_fields: Any
) -> None:
    """Make a staged run the result of `change` or `stats`.

    Args:
        atlas: The atlas. The caller holds the command's lock.
        command: `change` or `stats`.
        record: The run's record.
        **manifest_fields: Other manifest fields to set in the same commit.

    Raises:
        InputError: Another process changed the scans or the result since `atlas` was read.
    """
    previous_record = atlas.manifest.derived.get(command)
    if record == previous_record and record.exposed and atlas.has_public_tables(record.tables):
        return

    def replace_record(manifest: Manifest) -> Manifest:
        derived = {**manifest.derived, command: record.model_copy(update={"exposed": False})}
        updated = manifest.replace_fields(
            derived=derived, verdicts=record.verdicts, **manifest_fields
        )
        # The stored run is already `record.run` if a write succeeded and its response was lost.
        expected_runs = (previous_record and previous_record.run, record.run)
        stored_record = manifest.derived.get(command)
        is_conflict = (stored_record and stored_record.run) not in expected_runs
        if is_conflict or updated.get_freshness(command) == "outdated":
            raise InputError(f"{atlas.root} changed while {command} ran. Run {command} again.")
        return updated

    _record_file_versions(atlas.root, record)
    atlas.update_manifest(replace_record)
    synchronize_public_files(atlas)


def synchronize_public_files(atlas: Atlas) -> None:
    """Make the public tables and the STAC catalog match the stored manifest.

    No store replaces several files atomically. The old files of related tables are therefore
    deleted before the first new one appears, so that no reader combines two runs. The exception is
    a single replaced year, whose two tables are replaced in place and remain readable.
    """
    root = atlas.root
    with acquire_lock(root, "publish", wait=True):
        manifest = Atlas.open(root.location).manifest
        public_keys = _list_public_keys(root)
        tables_by_run = _map_public_tables(manifest)
        unfinished_runs = _list_unfinished_runs(manifest)
        updates = {
            run: tables
            for run, tables in tables_by_run.items()
            if run in unfinished_runs or not tables.keys() <= public_keys
            # An incomplete run is an error for its readers, but must not block the others.
            if all(is_table_intact(root, staged_key) for staged_key in tables.values())
        }
        retained_keys = {key for tables in tables_by_run.values() for key in tables}
        replaced_runs = [
            run for run in updates if run in unfinished_runs and public_keys & updates[run].keys()
        ]
        replaced_scans = set(replaced_runs) & set(manifest.scans.values())
        for run in replaced_runs:
            if replaced_scans != {run}:
                retained_keys -= updates[run].keys()
        _delete_public_files(root, sorted(public_keys - retained_keys))
        for run in sorted(updates, key=lambda run: run not in replaced_scans):
            for public_key, staged_key in updates[run].items():
                _publish_file(root, staged_key, public_key)
        with suppress(MissingDataError):  # The scan that repairs the year updates the catalog.
            write_stac_catalog(atlas)
        atlas.update_manifest(lambda stored: _mark_finished(stored, set(updates)))


def list_obsolete_public_keys(atlas: Atlas) -> set[str]:
    """Return the public tables that the manifest no longer has, as an interruption leaves."""
    return _list_public_keys(atlas.root).difference(*_map_public_tables(atlas.manifest).values())


def _record_file_versions(root: StoragePrefix, *records: YearRecord | DerivedRecord) -> None:
    for run in {run for record in records for run in list_record_runs(record)}:
        RunInventory.read(root, run).record_versions()


def list_record_runs(record: YearRecord | DerivedRecord) -> set[str]:
    """Return the runs that store a record's tables and rasters."""
    if isinstance(record, YearRecord):
        return {record.run}
    store_keys = (key for stores in record.rasters.values() for key in stores.values())
    return {record.run, *map(get_run_name, store_keys)}


def _list_public_keys(root: StoragePrefix) -> set[str]:
    listings = root.map_concurrently(root.list_keys, TABLE_COMMANDS)
    return {key for keys in listings for key in keys if is_public_key(key)}


def _map_public_tables(manifest: Manifest) -> dict[str, _StagedKeys]:
    """Return the tables of each valid run. A table follows those that its rows refer to."""
    tables_by_run = {}
    for year, run in manifest.scans.items():
        tables_by_run[run] = {
            get_public_key(get_partition_name(table, year)): get_staged_key(run, table)
            for table in reversed(SCAN_TABLES)
        }
    for command in manifest.derived:
        record = manifest.get_valid_derived(command)
        if record and record.verdicts == manifest.verdicts:
            is_current = manifest.get_freshness(command) == "current"
            tables_by_run[record.run] = {
                get_public_key(table): get_staged_key(record.run, table)
                for table in sorted(record.tables, key=lambda table: table != "sites")
                if is_current or table != "latest"
            }
    return tables_by_run


def _list_unfinished_runs(manifest: Manifest) -> set[str]:
    runs = {record.run for record in manifest.years.values() if record.state != "published"}
    return runs | {record.run for record in manifest.derived.values() if not record.exposed}


def _mark_finished(manifest: Manifest, runs: set[str]) -> Manifest:
    def update_records[K, R: (YearRecord, DerivedRecord)](
        records: dict[K, R], **fields: Any
    ) -> dict[K, R]:
        return {
            key: record.model_copy(update=fields) if record.run in runs else record
            for key, record in records.items()
        }

    return manifest.replace_fields(
        years=update_records(manifest.years, state="published"),
        derived=update_records(manifest.derived, exposed=True, replaces=[]),
    )


def _delete_public_files(root: StoragePrefix, keys: list[str]) -> None:
    """Emptied directories are deleted too, because pyarrow reads them as empty tables."""
    root.delete(keys)
    for key in keys:
        for directory in PurePosixPath(key).parents[:-1]:
            (root / str(directory)).delete_if_empty()


def _publish_file(root: StoragePrefix, staged_key: str, public_key: str) -> None:
    """Atomically replace a public file, without a temporary file in the public directory."""
    if root.is_remote:
        root.copy(staged_key, public_key)
        return
    temporary_key = f"{staged_key}.next"
    root.copy(staged_key, temporary_key)
    root.move(temporary_key, public_key)
    if root.exists(temporary_key):  # Renaming onto a hard link to the same file does nothing.
        root.delete([temporary_key])
