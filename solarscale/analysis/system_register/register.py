"""The `register` command: bring `change` up to date, and publish one row per system."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from solarscale.analysis.alignment.settings import (
    DEFAULT_PARTITIONING,
    ChangeSettings,
    Partitioning,
)
from solarscale.analysis.capacity.model import CapacityModel
from solarscale.analysis.capacity.options import CapacityOptions
from solarscale.analysis.capacity.planning import open_capacity, plan_capacity, store_capacity
from solarscale.analysis.change_detection.change import (
    read_stored_settings,
    refresh_changes,
    should_start_ray,
)
from solarscale.analysis.change_detection.comparability import open_comparable_atlas
from solarscale.analysis.change_detection.staging import ChangeStager
from solarscale.analysis.system_register.staging import (
    StagedRegister,
    is_register_up_to_date,
    restore_previous_links,
    stage_register_run,
)
from solarscale.atlas.locks import acquire_lock
from solarscale.atlas.publishing import publish_derived
from solarscale.atlas.store import Atlas
from solarscale.core.executor import IN_PROCESS, ExecutionMode, open_executor
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.geo.staged_frames import VectorInput
from solarscale.models.runner import check_device

_logger = logging.getLogger(__name__)


@dataclass
class RegisterResult:
    """The result of `register`.

    Attributes:
        atlas: The atlas's location.
        systems: The number of rows, in all states.
        states: For `present`, `provisional` and `removed`: `systems`, `area_m2` and `kwp`.
        recomputed: False if the published changes and register were already up to date.
        warnings: The reasons why changes are unconfirmed.
        seconds: The elapsed time.
    """

    atlas: str
    systems: int
    states: dict[str, dict[str, float]]
    recomputed: bool
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0


def register(
    atlas: str | Path,
    *,
    buildings: VectorInput | Sequence[VectorInput] | None = None,
    building_id: str | None = None,
    dsm: str | Path | None = None,
    dsm_unit: str | None = None,
    crs: str | None = None,
    tilt_degrees: float | None = None,
    module_m2_per_kwp: float | None = None,
    ground_m2_per_kwp: float | None = None,
    specific_yield: float | str | Path | None = None,
    reset: bool = False,
    allow_mixed: bool = False,
    redo: bool = False,
    ray: str | None = None,
    device: str = "auto",
    progress: ProgressCallback = ignore_progress,
) -> RegisterResult:
    """Publish the register of systems and the changes behind it, unless they are up to date.

    The options up to `specific_yield` are stored in the atlas. An omitted one keeps its value.

    Args:
        atlas: The atlas's directory or URL.
        buildings: Polygon files or GeoDataFrames of building footprints.
        building_id: The column of `buildings` that contains their IDs.
        dsm: A surface model: a raster, or a directory, glob or URL of tiles.
        dsm_unit: `m` or `ft`, replacing the height unit that `dsm` declares or implies.
        crs: The CRS of these files, if theirs is missing, local or incomplete.
        tilt_degrees: The module tilt wherever `dsm` gives none.
        module_m2_per_kwp: The module area per kWp, for all commissioning years.
        ground_m2_per_kwp: The mapped area per kWp of ground-mounted plants.
        specific_yield: The yearly kWh per kWp, or a raster of it.
        reset: Whether to discard the stored options first.
        allow_mixed: Whether to compare years whose models, settings or imagery are not comparable.
        redo: Whether to recompute results that are up to date.
        ray: `off`, `local` or a cluster's address. By default a large atlas uses a private Ray.
        device: The device for reinference, as in `change`.
        progress: Receives progress events.

    Returns:
        The totals of each state.

    Raises:
        InputError: An argument is invalid, the years are not comparable, or another `change` or
            `register` is running.
    """
    start_time = time.perf_counter()
    mode = ExecutionMode(ray)
    check_device(device, mode)
    options = CapacityOptions(
        buildings=buildings,
        building_id=building_id,
        dsm=dsm,
        dsm_unit=dsm_unit,
        crs=crs,
        tilt_degrees=tilt_degrees,
        module_m2_per_kwp=module_m2_per_kwp,
        ground_m2_per_kwp=ground_m2_per_kwp,
        specific_yield=specific_yield,
        reset=reset,
    )
    result = update_register(
        atlas,
        options=options,
        allow_mixed=allow_mixed,
        redo=redo,
        mode=mode,
        device=device,
        progress=progress,
    )
    for warning in result.warnings:
        _logger.warning("warning: %s", warning)
    result.seconds = time.perf_counter() - start_time
    return result


def can_update_register(atlas: Atlas) -> bool:
    """Return whether the years are comparable, or `change` has already compared these scans."""
    manifest = atlas.manifest
    record = manifest.derived.get("change")
    return bool(record and record.scans == manifest.scans) or not manifest.find_inconsistent_years()


def update_register(
    location: str | Path,
    *,
    settings: ChangeSettings | None = None,
    options: CapacityOptions | None = None,
    model: CapacityModel | None = None,
    allow_mixed: bool = False,
    redo: bool = False,
    mode: ExecutionMode = IN_PROCESS,
    device: str = "auto",
    progress: ProgressCallback = ignore_progress,
    partitioning: Partitioning = DEFAULT_PARTITIONING,
) -> RegisterResult:
    """Lock an atlas, and recompute and publish `change` and the register where they are stale.

    Args:
        location: The atlas's directory or URL.
        settings: The settings of `change`. The default is those of its last run.
        options: Changes to the capacity settings, to be stored first.
        model: The model of the stored capacity settings, if the caller has planned one.
        allow_mixed: See `register`.
        redo: See `register`.
        mode: Where to run.
        device: A validated device.
        progress: Receives progress events.
        partitioning: The sizes of tiles and of the cells of shift estimates.

    Returns:
        The result, without its elapsed time.

    Raises:
        InputError: The years are not comparable, or the atlas is locked or not writable.
    """
    root = open_comparable_atlas(location, allow_mixed, can_update_register).root
    with (
        acquire_lock(root, "change") as check_change_lock,
        acquire_lock(root, "register") as check_register_lock,
    ):
        # The manifest may have changed before the locks were acquired.
        atlas = open_comparable_atlas(location, allow_mixed, can_update_register)
        restore_previous_links(atlas, redo=redo)  # Publishing `change` may delete the public copy.
        settings = settings or ChangeSettings(**read_stored_settings(atlas))
        if options is not None:
            model = plan_capacity(atlas, options)
            store_capacity(atlas, model)
        model = model or open_capacity(atlas)
        stager = ChangeStager(atlas, settings, partitioning, device, progress, model)
        changes = refresh_changes(stager, mode, check_change_lock, redo=redo)

        needs_run = changes.recomputed or not is_register_up_to_date(atlas)
        if needs_run:
            record, next_system_id = stage_register(
                atlas, mode=mode, progress=progress, partitioning=partitioning, redo=redo
            )
        else:
            record = atlas.manifest.derived["register"]
            next_system_id = atlas.manifest.next_system_id
        check_register_lock()
        # Publishing an up-to-date record completes an interrupted publication.
        publish_derived(atlas, "register", record, next_system_id=next_system_id)

    states = record.summary.states
    return RegisterResult(
        atlas=str(root),
        systems=sum(totals.systems for totals in states.values()),
        states={state: totals.model_dump() for state, totals in states.items()},
        recomputed=needs_run,
        warnings=changes.warnings,
    )


def stage_register(
    atlas: Atlas,
    *,
    mode: ExecutionMode,
    progress: ProgressCallback,
    partitioning: Partitioning = DEFAULT_PARTITIONING,
    redo: bool = False,
) -> StagedRegister:
    """Stage a `register` run without publishing it. The caller must hold the `register` lock.

    Args:
        atlas: The atlas, with a current `change` record. Its manifest need not be committed.
        mode: Where to run.
        progress: Receives progress events.
        partitioning: The size of tiles.
        redo: Whether to assign new IDs if the previous run's links are lost.

    Returns:
        The record and the `next_system_id` to publish.
    """
    mode = mode.resolve_default(prefer_ray=should_start_ray(atlas, "cpu"))
    with open_executor(mode, device="cpu") as executor:
        return stage_register_run(atlas, executor, partitioning, progress, redo=redo)
