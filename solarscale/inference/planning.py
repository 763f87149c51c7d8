"""Planning a scan: everything that reads only headers and writes nothing."""

import dataclasses
import logging
import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Unpack

import shapely

from solarscale.atlas.manifest import Manifest, RunSettings, YearRecord
from solarscale.atlas.records import YearSources
from solarscale.atlas.runs import BlockId, Run, is_scan_intact
from solarscale.atlas.store import Atlas
from solarscale.core.config import load_settings
from solarscale.core.config_files import ConfigInput
from solarscale.core.errors import InputError, Message, Parameter
from solarscale.core.executor import ExecutionMode
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.core.locations import Location
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.geo.grid import Grid
from solarscale.geo.vectors import read_aoi
from solarscale.geo.window import Window
from solarscale.geo.zones import Zone
from solarscale.imagery.catalog import Catalog, ImageryRequirements, build_catalog, extend_zones
from solarscale.inference.block import ScanJob
from solarscale.inference.content_digests import ContentDigests, compare_content_digests
from solarscale.inference.coverage_check import describe_coverage_loss, find_loss_by_footprints
from solarscale.inference.delivery_check import describe_other_survey, is_possible_move
from solarscale.inference.inheritance import (
    build_inheriting_catalog,
    find_reference_record,
    inherit_settings,
)
from solarscale.inference.layout import Block, plan_blocks
from solarscale.inference.options import ScanKeywords, ScanOptions, list_locations
from solarscale.inference.provenance import describe_sources, point_to_aoi_copy
from solarscale.inference.resolution import find_inherited_gsd, select_imagery_gsd
from solarscale.inference.stitching import Stitcher
from solarscale.models.artifact import Model, load_model
from solarscale.models.cascade import compute_margin_px
from solarscale.models.runner import check_device

MIN_YEAR = 1900
MAX_YEAR = 2200
MAX_RECORDED_ERRORS = 1000

_ALGORITHM_VERSION = 3
"""Increment when the same model and pixels give a different block. Version 2 masks fill."""
_MAX_UPSAMPLING_RATIO = 1.1
"""Imagery that is coarser than an inherited pixel size by more than this causes a warning."""

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScanPlan:
    """A validated scan of one year, which can be profiled or passed to a `ScanRunner`.

    Attributes:
        atlas: The output atlas, which may not exist in storage yet.
        initial_manifest: The manifest that the plan is based on.
        year: The year to publish.
        model: The model as it was loaded, and as it is stored in the atlas.
        tuned_model: `model` with the pixel size and the post-processing settings of this scan.
        settings: The settings that determine the result.
        options: The options that the user gave, and the inherited ones.
        aoi: The area of interest in longitude and latitude, or None.
        catalog: The imagery.
        digests: The digests of its contents, which the runner stores.
        provenance: The record of the imagery, without gaps.
        zones: The atlas's zones, extended to cover the imagery.
        blocks: All blocks, finished or not, in spatial order.
        run: The run that holds the results of `blocks`.
        device: The requested device.
        allow_coverage_loss: Whether the scan may remove published coverage of `year`.
        algorithm_version: The version in the fingerprints of `blocks`.
        planning_seconds: The time that planning took.
        survey_conflict: The error to raise unless the scan reproduces the published result, which
            shows that the imagery was only moved. None if there is no doubt.
    """

    atlas: Atlas
    initial_manifest: Manifest
    year: int
    model: Model
    tuned_model: Model
    settings: RunSettings
    options: ScanOptions
    aoi: shapely.Geometry | None
    catalog: Catalog
    digests: ContentDigests
    provenance: YearSources
    zones: dict[str, Zone]
    blocks: Sequence[Block]
    run: Run
    device: str
    allow_coverage_loss: bool
    algorithm_version: int
    planning_seconds: float = 0
    survey_conflict: Message | None = None

    @property
    def block_ids(self) -> list[BlockId]:
        """The IDs of `blocks`."""
        return [block.id for block in self.blocks]

    @property
    def grids(self) -> dict[str, Grid]:
        """The grid of each zone that has blocks."""
        return {name: self.zones[name].create_grid(self.settings.gsd) for name in self.run.extents}

    @property
    def is_publishable(self) -> bool:
        """Whether every file's header is readable, or gaps are accepted."""
        return self.options.accept_gaps or not self.catalog.corrupt_file_messages

    @property
    def is_published(self) -> bool:
        """Whether `run` is the atlas's published run of `year`."""
        return self.atlas.manifest.scans.get(self.year) == self.run.name

    @property
    def is_intact(self) -> bool:
        """Whether `run` is published, and none of its files is missing or corrupt."""
        return self.is_published and is_scan_intact(self.atlas, self.run, self.block_ids)

    @property
    def is_current(self) -> bool:
        """Whether running the plan would change nothing."""
        return self.is_publishable and self.is_intact and self.is_record_current

    @property
    def is_record_current(self) -> bool:
        """Whether the manifest and the public tables of a published `run` need no update."""
        record = self.build_record(self.catalog.corrupt_file_messages)
        return (
            self.atlas.get_year(self.year).sources == record.sources
            and self.atlas.is_year_published(self.year)
            and self.year not in self.atlas.manifest.pending
        )

    @property
    def staged_record(self) -> YearRecord | None:
        """The record of any run of `year` that a publish check left staged."""
        record = self.atlas.manifest.pending.get(self.year)
        return record if record and record.state == "staged" else None

    def find_remaining_blocks(self) -> list[Block]:
        """Return the blocks that no run of this year has finished."""
        finished_ids = self.run.find_blocks_finished_by_any_run(self.block_ids)
        return [block for block in self.blocks if block.id not in finished_ids]

    def with_gaps_accepted(self, block_ids: Collection[BlockId]) -> ScanPlan:
        """Return a plan in which the given blocks treat unreadable tiles as unobserved.

        It has a different run, so that a later scan retries those blocks without accepting gaps.
        """
        blocks = [
            block.with_gaps_accepted() if block.id in block_ids else block for block in self.blocks
        ]
        run = _create_run(self.atlas, self.year, self.settings, blocks)
        return dataclasses.replace(self, blocks=blocks, run=run)

    def with_atlas_zones(self, atlas_zones: dict[str, Zone]) -> ScanPlan:
        """Return the plan for an atlas whose zones another scan has extended in the meantime."""
        zones = extend_zones(self.catalog.sources, atlas_zones)
        if zones == self.zones:
            return self
        salt = _compute_block_salt(
            self.tuned_model, self.settings, self.options, self.algorithm_version
        )
        blocks = _plan_model_blocks(
            self.atlas, self.catalog, zones, self.tuned_model, salt, self.aoi
        )
        run = _create_run(self.atlas, self.year, self.settings, blocks)
        return dataclasses.replace(self, zones=zones, blocks=blocks, run=run)

    def create_job(self, run: Run) -> ScanJob:
        """Return the job that scans blocks into `run`."""
        return ScanJob(
            run=run,
            model=self.tuned_model,
            screen=self.settings.screen,
            device=self.device,
            precision=self.options.precision,
            core_pixel_count=sum(math.prod(block.core.shape) for block in self.blocks),
            member_counts=self.options.member_counts,
        )

    def create_stitcher(self, run: Run) -> Stitcher:
        """Return the stitcher for the blocks in `run`."""
        return Stitcher(run, self.grids, self.year, self.model.spec.classes, self.settings)

    def build_record(self, errors: Iterable[str]) -> YearRecord:
        """Return the manifest record of `run` in the state `scanning`, with `errors` as gaps."""
        gaps = sorted(set(errors))[:MAX_RECORDED_ERRORS]
        return YearRecord(
            state="scanning",
            run=self.run.name,
            model=self.model.id,
            sources=self.provenance.model_copy(update={"gaps": gaps}),
            settings=self.settings,
            rasters={zone: self.run.get_raster_store(zone).key for zone in self.run.extents},
            algorithm_version=self.algorithm_version,
        )


def plan_scan(
    sources: Location | Sequence[Location],
    *,
    year: int,
    out: Location,
    mode: ExecutionMode,
    model: Location | None = None,
    config: ConfigInput | None = None,
    device: str = "auto",
    replace: bool = False,
    default_gsd: float | None = None,
    inherit: bool = True,
    progress: ProgressCallback = ignore_progress,
    **options: Unpack[ScanKeywords],
) -> ScanPlan:
    """Validate the arguments of `scan`, and divide its imagery into blocks.

    Args:
        sources: See `scan`, which also describes the arguments that are not listed here.
        mode: Where the scan will run, which determines the valid values of `device`.
        default_gsd: The pixel size if neither `segment_gsd` nor the atlas determines it. If None,
            the imagery does.
        inherit: Whether the published years provide the options that are not given. If false, they
            provide only the model, the pixel size and `capacity`.

    Returns:
        The plan. Nothing has been written.

    Raises:
        InputError: An argument or the imagery is invalid. Or `replace` is false, and the imagery
            does not cover the published year or is another survey.
    """
    start_time = time.perf_counter()
    locations = list_locations(sources)
    scan_options = load_settings(
        ScanOptions, config, options, command="scan", defaults={"latest_year": year}
    )
    _validate_year(year)
    check_device(device, mode)

    atlas = Atlas.open_or_initialize(out, scan_options.block_px)
    reference = find_reference_record(atlas.manifest, year)
    default_model_id = reference.model if reference else None
    loaded_model = load_model(model) if model else atlas.load_model(default_model_id)
    if inherit:
        scan_options = inherit_settings(scan_options, atlas, loaded_model, year)
    settings = scan_options.build_run_settings(loaded_model, atlas.manifest)
    aoi = read_aoi(scan_options.aoi, scan_options.crs) if scan_options.aoi else None
    requirements = ImageryRequirements(loaded_model.spec.gsd, loaded_model.spec.bands)
    if reference:
        scan_options = scan_options.inherit_white_level(reference.sources.white_levels)
    build = partial(build_catalog, locations, requirements=requirements, aoi=aoi, progress=progress)
    catalog, scan_options = build_inheriting_catalog(
        build, locations, scan_options, reference if inherit else None
    )
    _validate_catalog(catalog, year)
    provenance = describe_sources(locations, catalog, scan_options, aoi)
    provenance = point_to_aoi_copy(provenance, atlas)
    digests = compare_content_digests(atlas.root, year, catalog)
    catalog = digests.catalog

    if scan_options.segment_gsd is None:
        inherited_gsd = find_inherited_gsd(atlas.manifest, loaded_model.id, year) or default_gsd
        gsd = _select_year_gsd(year, catalog, loaded_model, aoi, inherited_gsd)
        settings = settings.model_copy(update={"gsd": gsd})
    tuned_model = loaded_model.replace_spec(gsd=settings.gsd, postprocess=settings.postprocess)
    zones = extend_zones(catalog.sources, atlas.manifest.zones)
    algorithm_version = _select_algorithm_version(atlas, year, loaded_model, replace=replace)
    salt = _compute_block_salt(tuned_model, settings, scan_options, algorithm_version)
    blocks = _plan_model_blocks(atlas, catalog, zones, tuned_model, salt, aoi)
    if not blocks:
        raise InputError(
            Parameter("aoi", scan_options.aoi), " does not intersect the imagery. Check both."
        )
    plan = ScanPlan(
        atlas=atlas,
        initial_manifest=atlas.manifest,
        year=year,
        model=loaded_model,
        tuned_model=tuned_model,
        settings=settings,
        options=scan_options,
        aoi=aoi,
        catalog=catalog,
        digests=digests,
        provenance=provenance,
        zones=zones,
        blocks=blocks,
        run=_create_run(atlas, year, settings, blocks),
        device=device,
        allow_coverage_loss=replace,
        algorithm_version=algorithm_version,
    )
    survey_conflict = _validate_replacement(plan)
    if inherit and not plan.is_published:
        _warn_about_differences(plan)
    return dataclasses.replace(
        plan, planning_seconds=time.perf_counter() - start_time, survey_conflict=survey_conflict
    )


def _validate_year(year: int) -> None:
    if not MIN_YEAR <= year <= MAX_YEAR:
        raise InputError(
            Parameter("year", year),
            f" is outside {MIN_YEAR} to {MAX_YEAR}. Use a four-digit year, such as 2024.",
        )


def _validate_catalog(catalog: Catalog, year: int) -> None:
    if catalog.mixed_years:
        raise InputError(catalog.mixed_years.message)
    dates = (source.acquisition_date for source in catalog.sources)
    other_years = sorted({date.year for date in dates if date} - {year})
    if other_years:
        listed_years = ", ".join(map(str, other_years))
        warning = Message(
            f"Imagery dated {listed_years} is used for {year}. To exclude it, set ",
            Parameter("dates"),
            ".",
        )
        _logger.warning("%s", warning)


def _select_year_gsd(
    year: int,
    catalog: Catalog,
    model: Model,
    aoi: shapely.Geometry | None,
    inherited_gsd: float | None,
) -> float:
    """Return `inherited_gsd` if it is set, or else the pixel size that suits the imagery."""
    area = None if aoi is None else shapely.get_parts(aoi)
    imagery_gsd = select_imagery_gsd(catalog.sources, model.spec, area)
    if inherited_gsd and imagery_gsd > _MAX_UPSAMPLING_RATIO * inherited_gsd:
        warning = Message(
            f"The imagery of {year} is coarser than the atlas's pixel size of {inherited_gsd:g} m, "
            "so it may show fewer installations than finer years. For comparable years, scan all "
            "of them with ",
            Parameter("segment_gsd", imagery_gsd),
            ".",
        )
        _logger.warning("warning: %s", warning)
    return inherited_gsd or imagery_gsd


def _validate_replacement(plan: ScanPlan) -> Message | None:
    """Raise InputError if a published result would be lost, or return `survey_conflict`."""
    atlas = plan.atlas
    year = plan.year
    sources = plan.catalog.sources
    if plan.allow_coverage_loss or year not in atlas.manifest.years or plan.is_published:
        return None
    if plan.is_publishable and (point := find_loss_by_footprints(atlas, year, sources, plan.aoi)):
        raise InputError(describe_coverage_loss(atlas, year, point))
    conflict = describe_other_survey(atlas, year, plan.provenance, sources)
    if conflict and not is_possible_move(atlas.get_year(year).sources, plan.provenance):
        raise InputError(conflict)
    return conflict


def _warn_about_differences(plan: ScanPlan) -> None:
    """Report before the scan what `change` and `stats` would report after it."""
    other_years = plan.atlas.manifest.years.keys() - {plan.year}
    if not other_years:
        return
    other_year = max(other_years)
    if differences := plan.build_record([]).list_differences(plan.atlas.get_year(other_year)):
        _logger.warning(
            "warning: %d and %d will not be compared, since they differ in %s.",
            plan.year,
            other_year,
            ", ".join(differences),
        )


def _plan_model_blocks(
    atlas: Atlas,
    catalog: Catalog,
    zones: dict[str, Zone],
    model: Model,
    salt: str,
    aoi: shapely.Geometry | None,
) -> list[Block]:
    block_px = atlas.manifest.block_px
    margin_px = compute_margin_px(model.spec)
    return plan_blocks(catalog.sources, zones, model.spec.gsd, block_px, margin_px, salt, aoi)


def _select_algorithm_version(atlas: Atlas, year: int, model: Model, *, replace: bool) -> int:
    """A published year keeps its blocks, so that a scheduled job does not rescan every year.

    Recomputing them requires `replace`, because a later version may observe fewer pixels.
    """
    record = atlas.manifest.years.get(year)
    if record is None or replace or record.model != model.id:
        return _ALGORITHM_VERSION
    return record.algorithm_version


def _compute_block_salt(
    model: Model, settings: RunSettings, options: ScanOptions, algorithm_version: int
) -> str:
    return compute_fingerprint(
        algorithm_version, model.id, settings.screen, settings.precision, options.member_counts
    )


def _create_run(atlas: Atlas, year: int, settings: RunSettings, blocks: Sequence[Block]) -> Run:
    block_px = atlas.manifest.block_px
    cores_by_zone = defaultdict(list)
    for block in blocks:
        cores_by_zone[block.id.zone].append(block.core)
    extents = {}
    for zone in sorted(cores_by_zone):
        window = Window.from_windows(cores_by_zone[zone])
        # A shard holds one block, so the raster must start on a block corner.
        aligned_window = window.snap_outward(block_px)
        extents[zone] = Window(aligned_window.top, aligned_window.left, window.bottom, window.right)
    digest = compute_fingerprint(settings, block_px, [block.id for block in blocks])
    return Run.from_inputs(atlas.root, year, digest, block_px, extents)
