"""Results that `change` and `stats` derive from the scans: staging them, and finding valid ones."""

import hashlib
import logging
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from solarscale.atlas.integrity import RunInventory
from solarscale.atlas.layout import (
    TABLE_COMMANDS,
    get_partition_name,
    get_public_key,
    get_run_name,
    get_staged_key,
    get_store_key,
)
from solarscale.atlas.manifest import DerivedRecord, Freshness
from solarscale.atlas.parquet import TableFile, TableParts, write_temporary_table
from solarscale.atlas.rasters import CHANGE_VARIABLES, ZoneRasters, open_year_rasters
from solarscale.atlas.records import YearChangeCounts
from solarscale.atlas.schemas import SCAN_TABLES
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, MissingDataError
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.storage import StoragePrefix

DERIVED_COMMANDS = ("change", "register", "stats")
"""Each has an entry in the manifest and a lock, both under its name."""

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class DerivedRun:
    """The directory of a derived result.

    Attributes:
        root: The atlas's directory.
        name: A kind and a fingerprint of the inputs, so a published run is never modified.
    """

    root: StoragePrefix
    name: str

    @classmethod
    def from_inputs(cls, atlas: Atlas, kind: str, *inputs: Any) -> DerivedRun:
        """Return the run of a kind (`change`, `maps` or `stats`) that `inputs` determine."""
        return cls(atlas.root, f"{kind}-{compute_fingerprint(*inputs)}")

    @property
    def parts(self) -> TableParts:
        """The run's temporary tables."""
        return TableParts(self.root, self.name)

    def get_store_key(self, zone: str) -> str:
        """Return the key of the run's Zarr store for `zone`."""
        return get_store_key(self.name, zone)

    def get_table(self, table: str) -> TableFile:
        """Return a staged table or partition of the run."""
        return TableFile(self.root, get_staged_key(self.name, table))

    def stage_table(self, table: str, schema: pa.Schema, parts: Iterable[pa.Table]) -> str:
        """Write a table into the run's directory.

        Args:
            table: The name of the table or partition.
            schema: The schema of every part.
            parts: The rows, in spatial order.

        Returns:
            The SHA-256 of the file, in hexadecimal.
        """
        with write_temporary_table(schema, parts) as (path, _):
            self.root.write(get_staged_key(self.name, table), path)
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()


def build_derived_record(
    atlas: Atlas, command: str, run: DerivedRun, tables: list[str], **fields: Any
) -> DerivedRecord:
    """Build the manifest entry that will replace the current result of a command.

    Args:
        atlas: The atlas whose published scans are the inputs.
        command: `change` or `stats`.
        run: The staged run.
        tables: The tables and partitions to publish.
        **fields: The other fields of DerivedRecord.

    Returns:
        The record.
    """
    change_record = None if command == "change" else atlas.manifest.derived.get("change")
    is_based_on_change = change_record and change_record.scans == atlas.manifest.scans
    return DerivedRecord(
        run=run.name,
        change_run=change_record.run if change_record and is_based_on_change else "",
        scans=atlas.manifest.scans,
        capacity=atlas.manifest.capacity.digest,
        verdicts=atlas.verdicts_digest,
        tables=tables,
        **fields,
    )


def get_freshness(atlas: Atlas, command: str) -> Freshness:
    """Return how the published result of `command` relates to the scans, settings and verdicts."""
    freshness = atlas.manifest.get_freshness(command)
    if freshness in ("missing", "outdated"):
        return freshness
    applied_digest = atlas.manifest.derived[command].verdicts
    if applied_digest == atlas.verdicts_digest:
        return freshness
    # The first release applied no verdicts. Its atlases remain readable until the next verdict.
    if not applied_digest and _has_only_legacy_verdicts(atlas):
        return "behind"
    return "outdated"


def _has_only_legacy_verdicts(atlas: Atlas) -> bool:
    """Return whether the newest annotation file predates the `imagery` metadata key."""
    newest_key = max(atlas.verdict_keys, key=lambda key: key.rpartition("/")[2])
    try:
        metadata = pq.read_schema(pa.BufferReader(atlas.root.read(newest_key))).metadata
    except pa.ArrowInvalid, OSError:
        return False
    return b"imagery" not in (metadata or {})


def get_valid_derived(atlas: Atlas, command: str) -> DerivedRecord | None:
    """Return the published result of `command`, or None if it is missing or outdated."""
    is_valid = get_freshness(atlas, command) in ("current", "behind")
    return atlas.manifest.derived[command] if is_valid else None


def get_derived_table(atlas: Atlas, command: str, table: str) -> TableFile | None:
    """Return a table or partition of `command`, or None if it is missing or outdated."""
    record = get_valid_derived(atlas, command)
    if record and table in record.tables:
        return atlas.get_staged_table(record.run, table)
    return None


def get_changes_table(atlas: Atlas, year: int) -> TableFile | None:
    """Return the `changes` of `year`, or None if they are missing or outdated."""
    return get_derived_table(atlas, "change", get_partition_name("changes", year))


def get_change_counts(atlas: Atlas, year: int) -> YearChangeCounts | None:
    """Return the change counts of `year`, or None if they are missing or outdated."""
    record = get_valid_derived(atlas, "change")
    yearly_counts = record.summary.years if record else []
    return next((counts for counts in yearly_counts if counts.year == year), None)


def open_change_rasters(atlas: Atlas, year: int) -> dict[str, ZoneRasters]:
    """Return the change rasters of `year` by zone; none if `change` has no valid result for it.

    Raises:
        MissingDataError: A file of the rasters, or of the year's scan, is missing or corrupt.
    """
    record = get_valid_derived(atlas, "change")
    return _open_recorded_rasters(atlas, record, year) if record and year in record.rasters else {}


def are_change_rasters_intact(atlas: Atlas, record: DerivedRecord, year: int) -> bool:
    """Return whether the change rasters of `year` in `record` have all their files."""
    try:
        _open_recorded_rasters(atlas, record, year)
    except MissingDataError:
        return False
    return True


def is_derived_intact(atlas: Atlas, command: str) -> bool:
    """Return False if the valid result of `command` has lost a file, and must be recomputed."""
    record = get_valid_derived(atlas, command)
    if record is None:
        return True
    keys = [get_staged_key(record.run, table) for table in record.tables]
    if RunInventory.read(atlas.root, record.run).find_unreadable_keys(
        keys, atlas.manifest.block_px
    ):
        return False
    return all(are_change_rasters_intact(atlas, record, year) for year in record.rasters)


def _open_recorded_rasters(
    atlas: Atlas, record: DerivedRecord, year: int
) -> dict[str, ZoneRasters]:
    """A change map has the blocks of its year's scan, in the zones that an earlier year has."""
    earlier_scans = [scan for other, scan in atlas.manifest.years.items() if other < year]
    change_rasters = {}
    for zone, scan_rasters in open_year_rasters(atlas, year).items():
        store = replace(scan_rasters.store, key=record.rasters[year][zone])
        is_compared = any(zone in scan.rasters for scan in earlier_scans)
        rasters = replace(scan_rasters, store=store, has_shard=scan_rasters.has_shard & is_compared)
        inventory = RunInventory.read(atlas.root, get_run_name(store.key))
        rasters.verify_files(inventory, CHANGE_VARIABLES)
        change_rasters[zone] = rasters
    return change_rasters


def resolve_view_files(atlas: Atlas, name: str, year: int | None = None) -> dict[str, str]:
    """Find the files of a table for a SQL view, and check that they are up to date.

    A warning is logged if the table lacks later years that the query does not need.

    Args:
        atlas: The atlas.
        name: A key of TABLE_COMMANDS.
        year: The only year required, or None for all.

    Returns:
        The key of each public file, mapped to the key of its run's immutable copy.

    Raises:
        InputError: The table is missing or outdated, or lacks a required year.
    """
    if name in SCAN_TABLES:
        years = atlas.get_published_years() if year is None else [year]
        return {get_public_key(name, year): atlas.get_table_key(name, year) for year in years}

    record = _require_view_record(atlas, name, year)
    tables = _select_partitions(record, name)
    if year is not None:
        tables = [table for table in tables if table.endswith((name, f"={year}"))]
    return {get_public_key(table): get_staged_key(record.run, table) for table in tables}


def _select_partitions(record: DerivedRecord, name: str) -> list[str]:
    return [table for table in record.tables if table.split("/")[0] == name]


def _require_view_record(atlas: Atlas, name: str, year: int | None) -> DerivedRecord:
    command = TABLE_COMMANDS[name]
    freshness = get_freshness(atlas, command)
    record = atlas.manifest.derived.get(command)
    hint = f"Run: {_build_refresh_command(atlas, name)}"
    if record and record.capacity != atlas.manifest.capacity.digest:
        raise InputError(f"'{name}' is out of date: the capacity settings have changed. {hint}")
    if record and freshness == "outdated" and record.verdicts != atlas.verdicts_digest:
        raise InputError(f"'{name}' is out of date: the verdicts have changed. {hint}")
    if record and freshness == "outdated" and record.scans == atlas.manifest.scans:
        raise InputError(f"'{name}' is out of date: the changes have been recomputed. {hint}")
    if freshness == "outdated":
        raise InputError(f"'{name}' is out of date: years were rescanned or back-filled. {hint}")
    if name == "changes":
        first_year, *later_years = atlas.get_published_years()
        if year == first_year or not later_years:
            raise InputError(
                f"{first_year} is the first year, so it has no changes. Query a later year."
            )
    if not record or not _select_partitions(record, name):
        raise InputError(f"{atlas.root} has no '{name}' yet. {hint}")
    if record.verdicts != atlas.verdicts_digest:
        _logger.warning("warning: '%s' does not include the verdicts yet. %s", name, hint)
    if missing_years := [other for other in atlas.manifest.scans if other not in record.scans]:
        message = f"'{name}' does not include {', '.join(map(str, missing_years))} yet. {hint}"
        if year in missing_years or name == "latest":
            raise InputError(message)
        _logger.warning("warning: %s", message)
    return record


def _build_refresh_command(atlas: Atlas, name: str) -> str:
    """Return the shell command that recomputes a table."""
    command = TABLE_COMMANDS[name]
    arguments = ["solarscale", command, str(atlas.root)]
    record = atlas.manifest.derived.get(command)
    if name == "mounting" and not (record and record.settings.get("buildings")):
        arguments += ["--buildings", "FILE"]
    return shlex.join(arguments)
