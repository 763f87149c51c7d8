"""The `stats` command: totals and capacity added, by region and year."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from solarscale.analysis.aggregation.options import AggregationOptions
from solarscale.analysis.aggregation.planning import StatsPlan, plan_stats
from solarscale.analysis.aggregation.region_sets import RegionSource, get_region_sources
from solarscale.analysis.aggregation.staging import StatsStager
from solarscale.analysis.capacity.options import CapacityOptions
from solarscale.analysis.capacity.planning import plan_capacity, store_capacity
from solarscale.analysis.capacity.stored_settings import get_year_capacity
from solarscale.analysis.review.estimates import Estimate, estimate_reviewed_years
from solarscale.analysis.system_register.register import can_update_register, update_register
from solarscale.atlas.derived import DerivedRun
from solarscale.atlas.locks import acquire_lock
from solarscale.atlas.manifest import DerivedRecord
from solarscale.atlas.publishing import publish_derived
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError
from solarscale.core.executor import ExecutionMode, open_executor
from solarscale.core.locations import Location
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.geo.staged_frames import VectorInput

_logger = logging.getLogger(__name__)


@dataclass
class StatsResult:
    """The result of `stats`.

    Attributes:
        atlas: The atlas's location.
        rows: The `stats` table without geometry: one row for each set, region and year.
        latest: For each region, the totals of every location's newest observation.
        member_pixels: The atlas's panel pixels by year and ensemble member, if they were counted.
        capacity: The assumptions behind the kWp of each year's sites of unknown mounting and age.
        recomputed: False if the published result was already up to date.
        warnings: The reasons why the change between two years is null.
        seconds: The elapsed time.
        corrected: For each year with a review sample, corrected totals with 95% intervals.
    """

    atlas: str
    rows: list[dict[str, Any]]
    latest: list[dict[str, Any]]
    member_pixels: dict[int, dict[str, int]]
    capacity: dict[int, dict[str, float]]
    recomputed: bool
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0
    corrected: list[Estimate] = field(default_factory=list)


def stats(
    atlas: Location,
    *,
    regions: VectorInput | None = None,
    region_id: str | None = None,
    region_name: str | None = None,
    region_set: str | None = None,
    region_sets: Mapping[str, RegionSource] | None = None,
    remove_region_set: str | Sequence[str] = (),
    grid_km: float | None = None,
    grid_crs: str | None = None,
    buildings: VectorInput | Sequence[VectorInput] = (),
    building_id: str | None = None,
    crs: str | None = None,
    tilt_degrees: float | None = None,
    module_m2_per_kwp: float | None = None,
    reset: bool = False,
    ray: str | None = None,
    progress: ProgressCallback = ignore_progress,
) -> StatsResult:
    """Publish the totals and the capacity added in every region set, unless they are up to date.

    It first updates `change` and `register`. Stored region sets and capacity settings are kept.

    Args:
        atlas: The atlas's directory or URL.
        regions: A polygon file or GeoDataFrame of regions.
        region_id: The column of `regions` that contains their IDs.
        region_name: The column of `regions` that contains their names.
        region_set: The name of the set that `regions` or `grid_km` adds or replaces. The default
            is `default`, which takes the place of the row of the whole atlas.
        region_sets: Further sets to add or replace, by name.
        remove_region_set: The names of stored sets to remove.
        grid_km: The cell size of a square grid to use instead of `regions`.
        grid_crs: The grid's CRS, in meters. The default is that of the atlas's first zone.
        buildings: Files or GeoDataFrames of footprints, to separate rooftop installations.
        building_id: The column of `buildings` that contains their IDs.
        crs: The CRS of `regions` and `buildings`, if theirs is missing, local or incomplete.
        tilt_degrees: The module tilt for kWp. It is stored for all commands.
        module_m2_per_kwp: The module area per kWp. It is stored for all commands.
        reset: Whether to discard the stored region sets and capacity settings first.
        ray: `off`, `local` or a cluster's address. The default is threads in this process.
        progress: Receives progress events.

    Returns:
        The totals.

    Raises:
        InputError: An argument is invalid, the regions or buildings lie outside the observed area,
            or another `stats` is running. The published result is unchanged.
    """
    start_time = time.perf_counter()
    options = AggregationOptions(
        regions=regions,
        region_id=region_id,
        region_name=region_name,
        region_set=region_set,
        grid_km=grid_km,
        grid_crs=grid_crs,
        crs=crs,
        region_sets=region_sets or {},
        remove_region_set=remove_region_set,
        reset=reset,
    )
    capacity_options = CapacityOptions(
        buildings=buildings,
        building_id=building_id,
        crs=crs,
        tilt_degrees=tilt_degrees,
        module_m2_per_kwp=module_m2_per_kwp,
        reset=reset,
    )
    mode = ExecutionMode(ray)
    result = _update_stats(Atlas.open(atlas), options, capacity_options, mode, progress)
    for warning in result.warnings:
        _logger.warning("warning: %s", warning)
    result.seconds = time.perf_counter() - start_time
    return result


def stage_totals(
    atlas: Atlas, *, mode: ExecutionMode, progress: ProgressCallback, **keywords: Any
) -> DerivedRecord:
    """Stage a `stats` run without publishing it. The caller must hold the `stats` lock.

    Args:
        atlas: The atlas. Its manifest need not be committed, but must have the capacity settings,
            and the records of `change` and `register` if their columns are to have values.
        mode: Where to run.
        progress: Receives progress events.
        **keywords: The fields of `AggregationOptions`.

    Returns:
        The record to publish.
    """
    stager = StatsStager(atlas, plan_stats(atlas, AggregationOptions(**keywords)), progress)
    with open_executor(mode) as executor:
        return stager.stage_run(executor)


def _update_stats(
    atlas: Atlas,
    options: AggregationOptions,
    capacity_options: CapacityOptions,
    mode: ExecutionMode,
    progress: ProgressCallback,
) -> StatsResult:
    """Lock the atlas, update the inputs, stage a run if they have changed, and publish it."""
    plan = plan_stats(atlas, options)
    model = plan_capacity(atlas, capacity_options)
    with acquire_lock(atlas.root, "stats") as check_lock:
        atlas = _reopen_atlas(atlas)
        store_capacity(atlas, model)
        if can_update_register(atlas):
            update_register(atlas.root.location, model=model, mode=mode, progress=progress)
            atlas = _reopen_atlas(atlas)
        stager = StatsStager(atlas, plan, progress)
        record = stager.find_current_record()
        needs_run = record is None
        if record is None:
            with open_executor(mode) as executor:
                record = stager.stage_run(executor)
        check_lock()
        # Publishing an up-to-date record completes an interrupted publication.
        publish_derived(atlas, "stats", record)
        return _build_result(atlas, plan, stager.run, recomputed=needs_run)


def _build_result(
    atlas: Atlas, plan: StatsPlan, run: DerivedRun, *, recomputed: bool
) -> StatsResult:
    return StatsResult(
        atlas=str(atlas.root),
        rows=run.get_table("stats").read_records(),
        latest=run.get_table("latest").read_records(),
        member_pixels={
            year: year_record.totals.member_pixels
            for year, year_record in atlas.manifest.years.items()
            if year_record.totals.member_pixels
        },
        capacity={
            year: get_year_capacity(atlas, year).model_dump()
            for year in atlas.get_published_years()
        },
        recomputed=recomputed,
        warnings=list(_iter_warnings(plan, has_register=can_update_register(atlas))),
        corrected=estimate_reviewed_years(atlas),
    )


def _reopen_atlas(atlas: Atlas) -> Atlas:
    """Read the manifest again, and check that the plan still applies."""
    current_atlas = Atlas.open(atlas.root.location)
    if current_atlas.manifest.scans != atlas.manifest.scans:
        raise InputError(f"{atlas.root}: a scan was published while stats started. Run it again.")
    if get_region_sources(current_atlas) != get_region_sources(atlas):
        raise InputError(f"{atlas.root}: another stats changed the region sets. Run stats again.")
    return current_atlas


def _iter_warnings(plan: StatsPlan, *, has_register: bool) -> Iterator[str]:
    """Explain null changes, naming for each year the last one that it differs from."""
    pairs_by_later_year = {years[1]: years for years in sorted(plan.year_differences)}
    for earlier_year, later_year in sorted(pairs_by_later_year.values()):
        differences = ", ".join(plan.year_differences[earlier_year, later_year])
        yield f"Change from {earlier_year} to {later_year} is null: they differ in {differences}."
    if not has_register:
        yield (
            "Systems, and additions in years that 'changes' lacks, are null too. "
            "Run 'solarscale change' for the remedies."
        )
