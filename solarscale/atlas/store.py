"""Opening an atlas, and accessing its years, models and scan tables."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from solarscale.atlas.integrity import is_table_intact
from solarscale.atlas.layout import (
    REPORT_DIRECTORY,
    RESERVED_DIRECTORIES,
    RUNS_DIRECTORY,
    STAC_CATALOG_KEY,
    VERDICTS_DIRECTORY,
    get_model_key,
    get_partition_name,
    get_public_key,
    get_staged_key,
)
from solarscale.atlas.manifest import (
    MANIFEST_KEY,
    Manifest,
    YearRecord,
    commit_manifest,
    read_manifest,
)
from solarscale.atlas.parquet import TableFile, write_temporary_table
from solarscale.atlas.schemas import SCAN_TABLES
from solarscale.core.config import drop_none, validate_keywords
from solarscale.core.errors import InputError, Parameter
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import Location, make_absolute
from solarscale.core.storage import StoragePrefix
from solarscale.models.artifact import SPEC_FILE, Model, load_model

_CORRECTIONS_VERSION = 2
"""Raise it whenever the rules in `analysis/detections` change."""


@dataclass
class Atlas:
    """An open atlas.

    Attributes:
        root: Its directory.
        manifest: Its manifest as of opening or of the last `update_manifest`.
    """

    root: StoragePrefix
    manifest: Manifest

    @classmethod
    def open(cls, location: Location) -> Atlas:
        """Open the existing atlas at a path or URL.

        Raises:
            InputError: `location` has no valid manifest.
        """
        root = StoragePrefix.from_location(location)
        manifest = read_manifest(root)
        if manifest is None:
            raise InputError(f"{root} is not an atlas: it has no {MANIFEST_KEY}. Run a scan first.")
        return cls(root, manifest)

    @classmethod
    def open_or_initialize(cls, location: Location, block_px: int | None = None) -> Atlas:
        """Open an atlas for writing. A new one exists only in memory until its first commit.

        Args:
            location: An existing atlas, or an empty or absent directory.
            block_px: The block size of a new atlas, or None for the default.

        Returns:
            The atlas. Nothing has been written.

        Raises:
            InputError: `location` is not writable or contains other files, or `block_px` is
                invalid or differs from the existing atlas's.
        """
        root = StoragePrefix.from_location(location)
        root.check_writable()
        manifest = read_manifest(root)
        if manifest is None:
            # A scan that stopped before its first commit leaves only its locks under `runs/`.
            if not root.is_empty() and root.list_directories() != [RUNS_DIRECTORY]:
                raise InputError(
                    Parameter("out", root.location),
                    f" is not empty and contains no {MANIFEST_KEY}. "
                    "Use an empty directory or an existing atlas.",
                )
            manifest = validate_keywords(Manifest, drop_none(block_px=block_px), "scan")
        elif block_px not in (None, manifest.block_px):
            raise InputError(
                f"{root} has blocks of {manifest.block_px} px. Remove ",
                Parameter("block_px", block_px),
                ".",
            )
        return cls(root, manifest)

    @property
    def report_directory(self) -> StoragePrefix:
        """The default output directory of `report`."""
        return self.root / REPORT_DIRECTORY

    @property
    def stac_catalog_location(self) -> str:
        """The redacted location of the root of the STAC catalog."""
        return f"{self.root}/{STAC_CATALOG_KEY}"

    @cached_property
    def verdict_keys(self) -> list[str]:
        """The sorted keys of all years' annotation files, as of the first access."""
        return [key for key in self.root.list_keys(VERDICTS_DIRECTORY) if key.endswith(".parquet")]

    @cached_property
    def verdicts_digest(self) -> str:
        """A fingerprint of `verdict_keys`, whose files are immutable; empty if there are none."""
        return compute_fingerprint(self.verdict_keys) if self.verdict_keys else ""

    @property
    def corrections_run(self) -> str:
        """The name of the run that caches the effect of the verdicts on the published scans."""
        inputs = (_CORRECTIONS_VERSION, self.manifest.scans, self.verdicts_digest)
        return f"corrections-{compute_fingerprint(*inputs)}"

    def update_manifest(self, update: Callable[[Manifest], Manifest]) -> None:
        """Atomically apply `update`, which may be called repeatedly, to the stored manifest."""
        self.manifest = commit_manifest(self.root, lambda stored: update(stored or self.manifest))

    def get_year(self, year: int) -> YearRecord:
        """Return the record of a published year.

        Raises:
            InputError: `year` is not published.
        """
        if year not in self.manifest.years:
            available = ", ".join(map(str, sorted(self.manifest.years))) or "none"
            is_pending = year in self.manifest.pending
            hint = "Finish its scan by running it again" if is_pending else "Scan it"
            raise InputError(f"{self.root} has no year {year} (it has: {available}). {hint}.")
        return self.manifest.years[year]

    def get_published_years(self) -> list[int]:
        """Return the published years in ascending order.

        Raises:
            InputError: No year is published.
        """
        if not self.manifest.years:
            raise InputError(f"{self.root} has no finished year. Run its scan again to finish.")
        return sorted(self.manifest.years)

    def is_year_published(self, year: int) -> bool:
        """Return whether publishing `year` completed, and its public tables still exist."""
        partitions = (get_partition_name(table, year) for table in SCAN_TABLES)
        return self.get_year(year).state == "published" and self.has_public_tables(partitions)

    def has_public_tables(self, tables: Iterable[str]) -> bool:
        """Return whether the public files of all these tables or partitions are intact."""
        return all(is_table_intact(self.root, get_public_key(table)) for table in tables)

    def load_model(self, model_id: str | None = None) -> Model:
        """Load a stored model: by default the atlas's default, or for a new atlas the starter."""
        model_id = model_id or self.manifest.model
        return load_model(self.get_model_location(model_id) if model_id else None)

    def get_model_location(self, model_id: str) -> str:
        """Return the unredacted path or URL of a stored model."""
        return self.root.get_location(get_model_key(model_id))

    def save_model(self, model: Model) -> None:
        """Store a copy of `model`, unless the atlas has one."""
        if not self.root.exists(f"{get_model_key(model.id)}/{SPEC_FILE}"):
            model.save(self.get_model_location(model.id))

    def get_table_key(self, table: str, year: int) -> str:
        """Return the key of a published year's scan table in its run, which is immutable."""
        return get_staged_key(self.get_year(year).run, table)

    def get_scan_table(self, table: str, year: int) -> TableFile:
        """Return the `installations` or `coverage` table of a published year."""
        return TableFile(self.root, self.get_table_key(table, year))

    def find_published_table(self, table: str, year: int) -> TableFile | None:
        """Return the run's or else the public copy of a year's table, or None if both are lost."""
        keys = [self.get_table_key(table, year)]
        if self.get_year(year).state == "published":
            keys.append(get_public_key(table, year))
        return next(filter(TableFile.is_intact, (TableFile(self.root, key) for key in keys)), None)

    def find_published_coverage(self, year: int) -> TableFile | None:
        """Return an intact copy of a published year's `coverage`, or None."""
        return self.find_published_table("coverage", year)

    def get_staged_table(self, run_name: str, table: str) -> TableFile:
        """Return a table of any run, published or not."""
        return TableFile(self.root, get_staged_key(run_name, table))

    def stage_table(self, run_name: str, table: str, parts: Iterable[pa.Table]) -> int:
        """Write a scan table into a run's directory.

        Args:
            run_name: The run.
            table: A key of SCAN_TABLES.
            parts: The rows, in spatial order.

        Returns:
            The number of rows.
        """
        with write_temporary_table(SCAN_TABLES[table], parts) as (path, row_count):
            self.root.write(get_staged_key(run_name, table), path)
        return row_count

    def validate_output_location(self, out: Location, parameter: str = "out") -> None:
        """Reject output among the atlas's files, where it would break readers or be pruned.

        Args:
            out: The file or directory that a command is about to write.
            parameter: The keyword to name in the error.

        Raises:
            InputError: `out` is in a reserved directory of this atlas.
        """
        location = make_absolute(out)
        key = location.removeprefix(f"{self.root.location}/")
        if key != location and key.split("/")[0] in RESERVED_DIRECTORIES:
            raise InputError(
                Parameter(parameter, out), " is among the atlas's own files. Use another location."
            )
