"""Computing a `change` run: its tables, change maps and summary. Nothing is published here."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from solarscale.analysis.alignment.settings import ChangeSettings, Partitioning
from solarscale.analysis.capacity.model import CapacityModel
from solarscale.analysis.change_detection.change_maps import ChangeMapWriter, compute_mapped_digest
from solarscale.analysis.change_detection.comparison import (
    REINFERENCE_TABLE,
    ImageryRequest,
    SearchRadiusRequest,
    TileComparator,
    TileSummary,
)
from solarscale.analysis.change_detection.lookups import ScannedYear
from solarscale.analysis.change_detection.reinference import (
    DISABLED_IMAGERY,
    Reinference,
    ReopenedImagery,
    open_year_imagery,
)
from solarscale.analysis.change_detection.site_history import (
    SITE_HISTORY_SCHEMA,
    SITE_HISTORY_TABLE,
)
from solarscale.analysis.change_detection.tiles import HilbertTile, plan_tiles, stage_tile_parts
from solarscale.analysis.detections.masks import MaskCorrections
from solarscale.atlas.derived import (
    DerivedRun,
    are_change_rasters_intact,
    build_derived_record,
    get_freshness,
    is_derived_intact,
)
from solarscale.atlas.layout import get_partition_name
from solarscale.atlas.manifest import DerivedRecord
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.rasters import CHANGE_VARIABLES
from solarscale.atlas.records import ChangeSummary, YearChangeCounts
from solarscale.atlas.schemas import (
    CHANGE_STATUSES,
    CHANGES_SCHEMA,
    PUBLIC_DETECTIONS_SCHEMA,
    REINFERENCE_SCHEMA,
    SITE_LINKS_SCHEMA,
    SITE_OBSERVATIONS_SCHEMA,
    SITE_OBSERVATIONS_TABLE,
    SITES_SCHEMA,
)
from solarscale.atlas.site_recovery import restore_site_tables
from solarscale.atlas.store import Atlas
from solarscale.core.executor import compute_tasks
from solarscale.core.progress import ProgressCallback
from solarscale.geo.boxes import pad_lonlat_boxes

_ALGORITHM_VERSION = 4
"""Raising it makes `change` recompute the results that an earlier version published."""
_BLOCKS_PER_TASK = 64
_SITE_ID_COLUMNS = ("site_id", "merged_into")
_SOURCE_MARGIN_M = 10_000
"""Reinference is available for the parts of clusters within this distance of their tile."""
_PRIVATE_SCHEMAS = {
    SITE_OBSERVATIONS_TABLE: SITE_OBSERVATIONS_SCHEMA,
    REINFERENCE_TABLE: REINFERENCE_SCHEMA,
    SITE_HISTORY_TABLE: SITE_HISTORY_SCHEMA,
}

_logger = logging.getLogger(__name__)


class StagedChanges(NamedTuple):
    """A run that is ready to publish, and the lowest site ID that is still unused."""

    record: DerivedRecord
    next_site_id: int


@dataclass
class ChangeStager:
    """Stages a `change` run. The caller must hold the atlas's `change` lock.

    Attributes:
        atlas: The atlas, opened under the lock.
        settings: The user's settings.
        partitioning: The sizes of tiles and of the cells of shift estimates.
        device: The device for reinference.
        progress: Receives the "Planning", "Comparing" and "Mapping <year>" events.
        capacity: The model of the atlas's capacity settings.
    """

    atlas: Atlas
    settings: ChangeSettings
    partitioning: Partitioning
    device: str
    progress: ProgressCallback
    capacity: CapacityModel
    _imagery: dict[int, ReopenedImagery] = field(default_factory=dict, init=False)

    def is_up_to_date(self, record: DerivedRecord) -> bool:
        """Return whether a new run would repeat `record`.

        The sources that were unusable for it are opened again, as they may have been restored.
        """
        return (
            get_freshness(self.atlas, "change") == "current"
            and record.summary.algorithm_version == _ALGORITHM_VERSION
            and record.settings == self.settings.model_dump()
            and is_derived_intact(self.atlas, "change")
            and self.atlas.get_staged_table(record.run, SITE_HISTORY_TABLE).is_intact()
            and all(
                self._open_imagery(year).fingerprint == fingerprint
                for year, fingerprint in record.summary.unusable
            )
        )

    def stage_run(self, executor: Executor, *, redo: bool = False) -> StagedChanges:
        """Compare all years, and write the tables and change maps into the atlas's `runs/`.

        Args:
            executor: Runs the tasks that plan, compare and map.
            redo: Whether to assign new site IDs if the previous run's tables are lost.

        Returns:
            The values to publish in the manifest.
        """
        restore_site_tables(self.atlas)
        comparator = self._build_comparator(redo)
        run = comparator.run
        years = list(comparator.years)[1:]
        summaries = self._compare_tiles(comparator, executor)

        new_site_counts = [summary.new_site_count for summary in summaries]
        first_site_id = self.atlas.manifest.next_site_id
        *first_site_ids, next_site_id = np.cumsum([first_site_id, *new_site_counts]).tolist()
        schemas = {get_partition_name("changes", year): CHANGES_SCHEMA for year in years}
        schemas |= {"sites": SITES_SCHEMA, "site_links": SITE_LINKS_SCHEMA}
        for year in comparator.years:
            schemas[get_partition_name("detections", year)] = PUBLIC_DETECTIONS_SCHEMA
        stage_tile_parts(run, schemas | _PRIVATE_SCHEMAS, first_site_ids, _SITE_ID_COLUMNS)

        rasters = {year: self._stage_change_map(comparator, year, executor) for year in years}
        record = build_derived_record(
            self.atlas,
            "change",
            run,
            list(schemas),
            settings=self.settings.model_dump(),
            rasters=rasters,
            summary=self._summarize_run(years, summaries),
        )
        return StagedChanges(record, next_site_id)

    def _build_comparator(self, redo: bool) -> TileComparator:
        atlas = self.atlas
        scans = atlas.manifest.scans
        previous_record = atlas.manifest.derived.get("change")
        previous_name = previous_record.run if previous_record else None
        previous_run = DerivedRun(atlas.root, previous_name) if previous_name else None
        if redo and previous_run and not _has_site_tables(previous_run):
            _logger.warning("warning: %s is incomplete, so all sites get new IDs.", previous_name)
            previous_run = None
        digests = [atlas.manifest.capacity.digest, atlas.verdicts_digest]
        return TileComparator(
            run=DerivedRun.from_inputs(
                atlas, "change", scans, self.settings, previous_name, digests
            ),
            capacity=self.capacity,
            previous_run=previous_run,
            years={year: ScannedYear.from_atlas(atlas, year) for year in scans},
            zones=atlas.manifest.zones,
            settings=self.settings,
            partitioning=self.partitioning,
            search_radius_m=self.settings.search_radius_m,
        )

    def _compare_tiles(self, comparator: TileComparator, executor: Executor) -> list[TileSummary]:
        """Compare every tile. A year's sources are opened only when a tile requests them."""
        tables: list[TableFile] = [scan.installations for scan in comparator.years.values()]
        if site_observations := comparator.get_previous_table(SITE_OBSERVATIONS_TABLE):
            tables.append(site_observations)
        tiles = plan_tiles(tables, self.partitioning, executor, self.progress)
        if not self.settings.reinference_enabled:
            self._imagery = dict.fromkeys(comparator.years, DISABLED_IMAGERY)

        summaries: dict[int, TileSummary] = {}
        pending_tiles = tiles
        while pending_tiles:
            tasks = (
                partial(comparator.compare_tile, tile, self._build_reinference(tile))
                for tile in pending_tiles
            )
            results = self._compute_tasks(executor, tasks, len(pending_tiles), "Comparing")
            search_radius_m = comparator.search_radius_m
            for tile, result in zip(pending_tiles, results, strict=True):
                if isinstance(result, ImageryRequest):
                    self._open_imagery(result.year)
                elif isinstance(result, SearchRadiusRequest):
                    search_radius_m = max(search_radius_m, result.search_radius_m)
                else:
                    summaries[tile.number] = result
            if search_radius_m > comparator.search_radius_m:
                comparator = replace(comparator, search_radius_m=search_radius_m)
                summaries.clear()
            pending_tiles = [tile for tile in tiles if tile.number not in summaries]
        return [summaries[tile.number] for tile in tiles]

    def _open_imagery(self, year: int) -> ReopenedImagery:
        if not self.settings.reinference_enabled:
            return DISABLED_IMAGERY
        if year not in self._imagery:
            self._imagery[year] = open_year_imagery(self.atlas, year)
        return self._imagery[year]

    def _build_reinference(self, tile: HilbertTile) -> dict[int, Reinference]:
        bounds = pad_lonlat_boxes(tile.bounds, _SOURCE_MARGIN_M)
        reinference = {}
        for year, imagery in self._imagery.items():
            record = self.atlas.get_year(year)
            reinference[year] = Reinference(
                model_location=self.atlas.get_model_location(record.model),
                device=self.device,
                precision=record.settings.precision,
                sources=imagery.select_sources(bounds),
            )
        return reinference

    def _stage_change_map(
        self, comparator: TileComparator, year: int, executor: Executor
    ) -> dict[str, str]:
        """Write a year's change map, and return the store key of each zone.

        The published map is reused unless the year's changes, its scans or the verdicts differ.
        """
        scans = comparator.years
        earlier_years = [other_year for other_year in reversed(scans) if other_year < year]
        scan_names = [scans[scan_year].run_name for scan_year in (year, *earlier_years)]
        changes = comparator.run.get_table(get_partition_name("changes", year))
        digests = [compute_mapped_digest(changes), self.atlas.verdicts_digest]
        map_run = DerivedRun.from_inputs(
            self.atlas, "maps", scan_names, digests, _ALGORITHM_VERSION
        )
        store_keys = {zone: map_run.get_store_key(zone) for zone in scans[year].rasters}
        previous_record = self.atlas.manifest.derived.get("change")
        if (
            previous_record
            and previous_record.rasters.get(year) == store_keys
            and are_change_rasters_intact(self.atlas, previous_record, year)
        ):
            return store_keys

        corrections = {
            scan_year: MaskCorrections.open(self.atlas, scan_year)
            for scan_year in (year, *earlier_years)
        }
        tasks: list[Callable[[], None]] = []
        for zone, rasters in scans[year].rasters.items():
            store = replace(rasters.store, key=store_keys[zone])
            store.write_metadata(self.atlas.root, rasters.grid, CHANGE_VARIABLES)
            earlier_rasters = {
                earlier_year: scans[earlier_year].rasters[zone]
                for earlier_year in earlier_years
                if zone in scans[earlier_year].rasters
            }
            if earlier_rasters:
                writer = ChangeMapWriter(
                    year, rasters, earlier_rasters, corrections, changes, store
                )
                batches = rasters.batch_blocks("mask", _BLOCKS_PER_TASK)
                tasks += [partial(writer.write_blocks, blocks) for blocks in batches]
        list(self._compute_tasks(executor, tasks, len(tasks), f"Mapping {year}"))
        return store_keys

    def _compute_tasks[R](
        self, executor: Executor, tasks: Iterable[Callable[[], R]], task_count: int, label: str
    ) -> Iterable[R]:
        return compute_tasks(
            executor, tasks, task_count=task_count, label=label, progress=self.progress
        )

    def _summarize_run(self, years: list[int], summaries: Sequence[TileSummary]) -> ChangeSummary:
        unconfirmed_counts = sum(
            (summary.unconfirmed_counts for summary in summaries), Counter[int]()
        )
        unusable_imagery = []
        warnings = []
        for year, count in sorted(unconfirmed_counts.items()):
            imagery = self._open_imagery(year)
            unusable_imagery.append((year, imagery.fingerprint))
            reason = imagery.failure_reason or (
                "They are unreadable there, or no longer contain the imagery that was scanned."
            )
            warnings.append(
                f"Changes with confirmed = false: {count:,}. The screen skipped their pixels in "
                f"{year}, and reinference from that year's sources was not possible. {reason}"
            )
        for year in years:
            if count := sum(summary.row_counts[year]["unaligned"] for summary in summaries):
                warnings.append(
                    f"Changes with confirmed = false: {count:,}. Few installations of {year} match "
                    "the earlier ones there, and no shift of up to "
                    f"{self.settings.max_shift_m:g} m (max_shift_m) is supported by enough of "
                    "them. Check the georeferencing of both years."
                )
        return ChangeSummary(
            algorithm_version=_ALGORITHM_VERSION,
            years=[_summarize_year(year, summaries) for year in years],
            sites=sum(summary.site_count for summary in summaries),
            unusable=unusable_imagery,
            warnings=warnings,
        )


def _has_site_tables(run: DerivedRun) -> bool:
    return all(run.get_table(name).is_intact() for name in ("sites", SITE_OBSERVATIONS_TABLE))


def _summarize_year(year: int, summaries: Sequence[TileSummary]) -> YearChangeCounts:
    row_counts = sum((summary.row_counts[year] for summary in summaries), Counter[str]())
    shifts = sum((summary.shift_histograms[year] for summary in summaries), Counter[float]())
    counts = {name: row_counts[name] for name in (*CHANGE_STATUSES, "inferred", "unconfirmed")}
    return YearChangeCounts(year=year, **counts, shift_m=_compute_median(shifts))


def _compute_median(histogram: Counter[float]) -> float | None:
    if not histogram:
        return None
    values = sorted(histogram)
    cumulative_counts = np.cumsum([histogram[value] for value in values])
    return values[np.searchsorted(cumulative_counts, cumulative_counts[-1] / 2)]
