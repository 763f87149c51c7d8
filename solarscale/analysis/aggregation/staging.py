"""Computing a `stats` run: summing all years in parallel, and staging the tables."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from solarscale.analysis.aggregation.additions import sum_changes
from solarscale.analysis.aggregation.aggregator import GROUP_KEYS, Aggregator, count_panel_pixels
from solarscale.analysis.aggregation.buildings import count_buildings
from solarscale.analysis.aggregation.existing_sites import sum_existing_sites
from solarscale.analysis.aggregation.planning import StatsPlan
from solarscale.analysis.aggregation.region_sets import DEFAULT_REGION_SET
from solarscale.analysis.aggregation.schemas import (
    LATEST_SCHEMA,
    LATEST_TOTALS_TABLE,
    STATS_SCHEMA,
    TOTALS_TABLE,
)
from solarscale.analysis.aggregation.systems import count_systems
from solarscale.analysis.aggregation.tables import (
    KnownQuantities,
    build_region_frames,
    convert_to_table,
)
from solarscale.analysis.capacity.planning import open_capacity
from solarscale.analysis.change_detection.site_history import SITE_HISTORY_TABLE
from solarscale.analysis.detections.masks import MaskCorrections
from solarscale.analysis.detections.reader import open_detections
from solarscale.analysis.review.region_bounds import compute_region_bounds, compute_review_digest
from solarscale.atlas.derived import (
    DerivedRun,
    build_derived_record,
    get_changes_table,
    get_derived_table,
    get_freshness,
    get_valid_derived,
    is_derived_intact,
)
from solarscale.atlas.layout import get_partition_name
from solarscale.atlas.manifest import DerivedRecord
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.rasters import open_year_rasters
from solarscale.atlas.schemas import MOUNTING_SCHEMA
from solarscale.atlas.store import Atlas
from solarscale.core.executor import compute_tasks
from solarscale.core.progress import ProgressCallback
from solarscale.geo.boxes import compute_total_bounds
from solarscale.geo.overlay import keep_polygonal
from solarscale.geo.regions import ALL_REGIONS, OUTSIDE_REGION, Regions, RegionSubset

type _Task = Callable[[], pd.DataFrame]
type _TablePair = tuple[pa.Table, pa.Table]
"""Rows of `stats` and of `latest`."""

_ALGORITHM_VERSION = 4
"""Raising it makes `stats` recompute the results that an earlier version published."""
_COVERAGE_ROW_GROUPS_PER_TASK = 1
_ROW_GROUPS_PER_TASK = 4
_BLOCKS_PER_TASK = 64


class StatsStager:
    """Computes the tables of a plan from the atlas's detections, changes and register.

    Attributes:
        run: The run that the inputs determine.
    """

    def __init__(self, atlas: Atlas, plan: StatsPlan, progress: ProgressCallback) -> None:
        self._atlas = atlas
        self._plan = plan
        self._progress = progress
        self._years = atlas.get_published_years()
        self._footprints = open_capacity(atlas).footprints
        self._coverage = {year: atlas.get_scan_table("coverage", year) for year in self._years}
        self._site_detections = {
            year: table
            for year in self._years
            if (table := get_derived_table(atlas, "change", get_partition_name("detections", year)))
        }
        self._has_register = get_freshness(atlas, "register") == "current"
        self._settings = {
            "region_sets": {
                name: region_set.source.model_dump(exclude_none=True)
                for name, region_set in plan.region_sets.items()
            }
        }
        input_records = (get_valid_derived(atlas, command) for command in ("change", "register"))
        self.run = DerivedRun.from_inputs(
            atlas,
            "stats",
            atlas.manifest.scans,
            atlas.manifest.capacity.digest,
            atlas.verdicts_digest,
            compute_review_digest(atlas),
            [record and record.run for record in input_records],
            self._settings,
            [region_set.regions.digest for region_set in plan.region_sets.values()],
            list(plan.year_differences),
            _ALGORITHM_VERSION,
        )

    def find_current_record(self) -> DerivedRecord | None:
        """Return the published record if it has these inputs and all its files."""
        record = get_valid_derived(self._atlas, "stats")
        if record is None or record.run != self.run.name:
            return None
        internal_tables = map(self.run.get_table, (TOTALS_TABLE, LATEST_TOTALS_TABLE))
        has_totals = all(table.is_intact() for table in internal_tables)
        return record if has_totals and is_derived_intact(self._atlas, "stats") else None

    def stage_run(self, executor: Executor) -> DerivedRecord:
        """Write the tables into the atlas's `runs/`, and return the record to publish.

        The caller must hold the `stats` lock.
        """
        region_sets = self._plan.region_sets
        all_regions = [region_set.regions for region_set in region_sets.values()]
        set_sums = [
            self._compute_sums(executor, regions, write_mounting=index == 0)
            for index, regions in enumerate(all_regions or [Regions.create_empty()])
        ]
        total_sums = set_sums[0].reset_index().assign(region=0).groupby(GROUP_KEYS).sum()
        totals = self._build_tables(ALL_REGIONS, Regions.create_empty(), total_sums)
        table_pairs = [] if DEFAULT_REGION_SET in region_sets else [totals]
        for (name, region_set), sums in zip(region_sets.items(), set_sums, strict=False):
            table_pairs.append(self._build_tables(name, region_set.regions, sums))

        stats_parts, latest_parts = zip(*table_pairs, strict=True)
        self.run.stage_table("stats", STATS_SCHEMA, stats_parts)
        self.run.stage_table("latest", LATEST_SCHEMA, latest_parts)
        self.run.stage_table(TOTALS_TABLE, STATS_SCHEMA, totals[:1])
        self.run.stage_table(LATEST_TOTALS_TABLE, LATEST_SCHEMA, totals[1:])
        self.run.parts.delete_all()
        table_names = ["stats", "latest"]
        if self._footprints:
            table_names += [get_partition_name("mounting", year) for year in self._years]
        return build_derived_record(
            self._atlas, "stats", self.run, table_names, settings=self._settings
        )

    def _compute_sums(
        self, executor: Executor, regions: Regions, *, write_mounting: bool
    ) -> pd.DataFrame:
        """Return all sums of one set. `write_mounting` stages the tables that buildings need."""

        def run_tasks(tasks: Iterable[_Task], label: str) -> list[pd.DataFrame]:
            task_list = list(tasks)
            results = compute_tasks(
                executor, task_list, task_count=len(task_list), label=label, progress=self._progress
            )
            return [frame for frame in results if len(frame)]

        aggregator = Aggregator(self._coverage, self._footprints, self._has_register)
        if write_mounting:
            aggregator = replace(aggregator, mounting_parts=self.run.parts)
        partial_sums = run_tasks(self._iter_tasks(aggregator, regions), "Adding up")
        if self._footprints:
            names = {year: get_partition_name("mounting", year) for year in self._years}
            if write_mounting:
                for year, name in names.items():
                    self._stage_mounting(year, name)
            mounting = {year: self.run.get_table(name) for year, name in names.items()}
            table = self._footprints.table
            sites = self._get_site_history() if self._has_register else None
            count = partial(count_buildings, table, self._coverage, mounting, sites)
            partial_sums += run_tasks(
                _iter_batch_tasks(count, table, regions), "Counting buildings"
            )
        return pd.concat(partial_sums).astype(float).groupby(GROUP_KEYS).sum()

    def _iter_tasks(self, aggregator: Aggregator, regions: Regions) -> Iterator[_Task]:
        atlas = self._atlas
        for year, coverage in self._coverage.items():
            sum_coverage = partial(aggregator.sum_coverage, year)
            yield from _iter_batch_tasks(
                sum_coverage, coverage, regions, _COVERAGE_ROW_GROUPS_PER_TASK
            )
            table = self._get_detections(year)
            has_mounting = year in self._site_detections
            sum_detections = partial(aggregator.sum_detections, year, table, has_mounting)
            yield from _iter_batch_tasks(sum_detections, table, regions)
            if year in self._site_detections and (changes := get_changes_table(atlas, year)):
                yield from _iter_batch_tasks(partial(sum_changes, year, changes), changes, regions)
            corrections = MaskCorrections.open(atlas, year)
            for rasters in open_year_rasters(atlas, year).values():
                for blocks in rasters.batch_blocks("mask", _BLOCKS_PER_TASK):
                    bounds = compute_total_bounds(rasters.compute_lonlat_bounds(blocks))
                    subset = regions.select_near(bounds)
                    yield partial(count_panel_pixels, year, rasters, corrections, blocks, subset)
        if self._has_register:
            run = DerivedRun(atlas.root, atlas.manifest.derived["register"].run)
            register, links = run.get_table("register"), run.get_table("system_links")
            count = partial(count_systems, register, links, self._site_detections)
            yield from _iter_batch_tasks(count, register, regions)
            sites = self._get_site_history()
            yield from _iter_batch_tasks(partial(sum_existing_sites, sites), sites, regions)

    def _get_site_history(self) -> TableFile:
        change_run = self._atlas.manifest.derived["change"].run
        return self._atlas.get_staged_table(change_run, SITE_HISTORY_TABLE)

    def _get_detections(self, year: int) -> TableFile:
        return self._site_detections.get(year) or open_detections(self._atlas, year)

    def _stage_mounting(self, year: int, name: str) -> None:
        """Concatenate the parts of a year's `mounting` partition."""
        batches = self._get_detections(year).batch_row_groups(_ROW_GROUPS_PER_TASK)
        parts = self.run.parts.read_parts(name, (row_groups.start for row_groups in batches))
        self.run.stage_table(name, MOUNTING_SCHEMA, parts)

    def _build_tables(self, set_name: str, regions: Regions, sums: pd.DataFrame) -> _TablePair:
        """Build the rows of one set or, if `regions` is empty, of the whole atlas."""
        plan = self._plan
        is_grid = bool(len(regions)) and plan.region_sets[set_name].source.grid_km is not None
        known = KnownQuantities(
            has_footprints=self._footprints is not None,
            has_register=self._has_register,
            change_years=list(self._site_detections),
            incomparable_years=list(plan.year_differences),
        )
        listed_region_count = 0 if is_grid else max(len(regions), 1)
        stats, latest = build_region_frames(sums, self._years, listed_region_count, known)
        stats = stats.join(compute_region_bounds(self._atlas, regions, stats))

        outside_polygon = plan.coverage_extent
        if len(regions) and len(regions) in latest.index and not is_grid:
            outside_polygon = outside_polygon.difference(shapely.union_all(regions.polygons))
        outside_name = OUTSIDE_REGION if len(regions) else ALL_REGIONS
        row_regions = Regions(
            [*regions.names, outside_name],
            np.append(regions.polygons, keep_polygonal(np.array([outside_polygon]))),
            [*regions.ids, outside_name],
        )
        return (
            convert_to_table(stats, STATS_SCHEMA, set_name, row_regions),
            convert_to_table(latest, LATEST_SCHEMA, set_name, row_regions),
        )


def _iter_batch_tasks(
    function: Callable[[range, RegionSubset], pd.DataFrame],
    table: TableFile,
    regions: Regions,
    batch_size: int = _ROW_GROUPS_PER_TASK,
) -> Iterator[_Task]:
    """Bind `function` to each batch of row groups of `table`, and to the regions near it."""
    group_bounds = table.read_group_bounds()
    for row_groups in table.batch_row_groups(batch_size):
        subset = regions.select_near(compute_total_bounds(group_bounds[row_groups]))
        yield partial(function, row_groups, subset)
