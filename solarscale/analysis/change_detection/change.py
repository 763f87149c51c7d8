"""The `change` command: compare all years of an atlas, and maintain its site IDs."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

from solarscale.analysis.alignment.settings import (
    DEFAULT_PARTITIONING,
    ChangeOptions,
    ChangeSettings,
    Partitioning,
)
from solarscale.analysis.capacity.model import CapacityModel
from solarscale.analysis.capacity.planning import open_capacity
from solarscale.analysis.change_detection.comparability import open_comparable_atlas
from solarscale.analysis.change_detection.staging import ChangeStager, StagedChanges
from solarscale.atlas.locks import acquire_lock
from solarscale.atlas.publishing import publish_derived
from solarscale.atlas.store import Atlas
from solarscale.core.config import load_settings
from solarscale.core.config_files import ConfigInput
from solarscale.core.executor import IN_PROCESS, ExecutionMode, open_executor
from solarscale.core.progress import ProgressCallback, ignore_progress
from solarscale.core.system import get_cpu_count
from solarscale.models.runner import check_device

_MIN_INSTALLATIONS_FOR_RAY = 2_000_000

_logger = logging.getLogger(__name__)


@dataclass
class ChangeResult:
    """The result of `change`.

    Attributes:
        atlas: The atlas's location.
        years: For each year after the first: `year`, the number of confirmed rows of each status,
            `inferred`, `unconfirmed`, and `shift_m`, the median shift from the earlier imagery or
            None if it is unknown.
        sites: The number of sites, including merged and retired ones.
        recomputed: False if the published result was already up to date.
        warnings: The reasons why rows are unconfirmed.
        seconds: The elapsed time.
    """

    atlas: str
    years: list[dict[str, Any]]
    sites: int
    recomputed: bool
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0


def change(
    atlas: str | Path,
    *,
    allow_mixed: bool = False,
    redo: bool = False,
    config: ConfigInput | None = None,
    ray: str | None = None,
    device: str = "auto",
    progress: ProgressCallback = ignore_progress,
    **options: Unpack[ChangeOptions],
) -> ChangeResult:
    """Publish the changes, sites and change maps of every year, unless they are up to date.

    Omitted settings, except `second_look`, are those of the previous call.

    Args:
        atlas: The atlas's directory or URL.
        allow_mixed: Whether to compare years whose models, settings or imagery are not comparable.
        redo: Whether to recompute a result that is up to date.
        config: A YAML file with the fields of `ChangeSettings`.
        ray: `off`, `local` or a cluster's address. By default a large atlas uses a private Ray.
        device: The device for reinference. With `cuda`, each Ray task reserves a GPU.
        progress: Receives progress events.
        **options: Fields of `ChangeSettings`, which override `config`.

    Returns:
        The counts of each year.

    Raises:
        InputError: An argument is invalid, the years are not comparable, or another `change` is
            running. The published result is unchanged.
    """
    start_time = time.perf_counter()
    defaults = read_stored_settings(Atlas.open(atlas))
    defaults.pop("second_look", None)
    settings = load_settings(ChangeSettings, config, options, command="change", defaults=defaults)
    mode = ExecutionMode(ray)
    check_device(device, mode)
    result = update_changes(
        atlas,
        settings,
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


def update_changes(
    location: str | Path,
    settings: ChangeSettings,
    *,
    allow_mixed: bool = False,
    redo: bool = False,
    mode: ExecutionMode = IN_PROCESS,
    device: str = "auto",
    progress: ProgressCallback = ignore_progress,
    partitioning: Partitioning = DEFAULT_PARTITIONING,
) -> ChangeResult:
    """Lock an atlas, stage a run if the published one is out of date, and publish it.

    Args:
        location: The atlas's directory or URL.
        settings: The validated settings.
        allow_mixed: See `change`.
        redo: See `change`.
        mode: Where to run.
        device: A validated device.
        progress: Receives progress events.
        partitioning: The sizes of tiles and of the cells of shift estimates.

    Returns:
        The result, without its elapsed time.

    Raises:
        InputError: The years are not comparable, or the atlas is locked or not writable.
    """
    root = open_comparable_atlas(location, allow_mixed).root
    with acquire_lock(root, "change") as check_lock:
        # The manifest may have changed before the lock was acquired.
        atlas = open_comparable_atlas(location, allow_mixed)
        stager = ChangeStager(atlas, settings, partitioning, device, progress, open_capacity(atlas))
        return refresh_changes(stager, mode, check_lock, redo=redo)


def refresh_changes(
    stager: ChangeStager, mode: ExecutionMode, check_lock: Callable[[], None], *, redo: bool = False
) -> ChangeResult:
    """Stage a run unless the published one is up to date, and publish it.

    Args:
        stager: The atlas, opened under its `change` lock, and the settings.
        mode: Where to run.
        check_lock: Raises if that lock was lost.
        redo: See `change`.

    Returns:
        The result, without its elapsed time.
    """
    atlas = stager.atlas
    record = atlas.manifest.derived.get("change")
    next_site_id = atlas.manifest.next_site_id
    needs_run = record is None or redo or not stager.is_up_to_date(record)
    if needs_run:
        record, next_site_id = _stage_run(stager, mode, redo=redo)
    assert record is not None
    check_lock()
    # Publishing an up-to-date record completes an interrupted publication.
    publish_derived(atlas, "change", record, next_site_id=next_site_id)

    summary = record.summary
    years = [counts.model_dump() for counts in summary.years]
    return ChangeResult(str(atlas.root), years, summary.sites, needs_run, list(summary.warnings))


def stage_changes(
    atlas: Atlas,
    settings: ChangeSettings,
    *,
    mode: ExecutionMode,
    device: str,
    progress: ProgressCallback,
    model: CapacityModel | None = None,
) -> StagedChanges:
    """Stage a `change` run without publishing it. The caller must hold the `change` lock.

    Args:
        atlas: The atlas. Its manifest need not be committed.
        settings: The validated settings.
        mode: Where to run.
        device: A validated device.
        progress: Receives progress events.
        model: The model of the atlas's capacity settings. By default it is opened.

    Returns:
        The record and the `next_site_id` to publish.
    """
    model = model or open_capacity(atlas)
    stager = ChangeStager(atlas, settings, DEFAULT_PARTITIONING, device, progress, model)
    return _stage_run(stager, mode)


def _stage_run(stager: ChangeStager, mode: ExecutionMode, *, redo: bool = False) -> StagedChanges:
    mode = mode.resolve_default(prefer_ray=should_start_ray(stager.atlas, stager.device))
    # Most of the work runs on CPUs, so `auto` reserves no GPU.
    task_device = stager.device if stager.device.startswith("cuda") else "cpu"
    with open_executor(mode, device=task_device) as executor:
        return stager.stage_run(executor, redo=redo)


def read_stored_settings(atlas: Atlas) -> dict[str, Any]:
    """Return the fields of `ChangeSettings` that the last published run used."""
    record = atlas.manifest.derived.get("change")
    if record is None:
        return {}
    settings = dict(record.settings)
    if record.summary.algorithm_version == 1:
        settings.pop("max_shift_m", None)  # It bounded only the local search.
    return settings


def should_start_ray(atlas: Atlas, device: str) -> bool:
    """Return whether Ray's start-up time is recovered, as threads contend for the GIL."""
    installation_count = sum(year.totals.installations for year in atlas.manifest.years.values())
    is_large = installation_count >= _MIN_INSTALLATIONS_FOR_RAY
    return is_large and get_cpu_count() > 1 and not device.startswith("cuda")
