"""Computing a `register` run from a `change` run, tile by tile. Nothing is published here."""

import logging
from collections import Counter
from concurrent.futures import Executor
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from solarscale.analysis.alignment.settings import Partitioning
from solarscale.analysis.change_detection.site_history import MERGED, SITE_HISTORY_TABLE
from solarscale.analysis.change_detection.tiles import HilbertTile, plan_tiles, stage_tile_parts
from solarscale.analysis.system_register.grouping import select_near_pairs
from solarscale.analysis.system_register.loading import load_tile_sites
from solarscale.analysis.system_register.system_ids import (
    assign_system_ids,
    build_system_links_table,
)
from solarscale.analysis.system_register.systems import SYSTEM_STATES, build_register_table
from solarscale.atlas.derived import (
    DerivedRun,
    build_derived_record,
    get_freshness,
    is_derived_intact,
)
from solarscale.atlas.layout import get_public_key
from solarscale.atlas.manifest import DerivedRecord, YearRecord
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.records import ChangeSummary, StateTotals
from solarscale.atlas.schemas import REGISTER_SCHEMA, SYSTEM_LINKS_SCHEMA, decode_geometries
from solarscale.atlas.store import Atlas
from solarscale.core.errors import InputError, Parameter
from solarscale.core.executor import compute_tasks
from solarscale.core.progress import ProgressCallback
from solarscale.postprocessing.joining import label_connected_nodes

_ALGORITHM_VERSION = 1
"""Raising it makes `register` recompute the results that an earlier version published."""
_LINKS_TABLE = "system_links"
_SCHEMAS = {"register": REGISTER_SCHEMA, _LINKS_TABLE: SYSTEM_LINKS_SCHEMA}

_logger = logging.getLogger(__name__)


class StagedRegister(NamedTuple):
    """A run that is ready to publish, and the lowest system ID that is still unused."""

    record: DerivedRecord
    next_system_id: int


class _TileSummary(NamedTuple):
    """The number of systems with a tile-local ID, and sums by state and field of StateTotals."""

    new_system_count: int
    totals: dict[tuple[str, str], float]


@dataclass(frozen=True)
class _TileRegistrar:
    """The inputs that all tiles have in common. It is pickled for Ray tasks."""

    run: DerivedRun
    site_history: TableFile
    previous_links: TableFile | None
    start_dates: dict[int, date]

    def register_tile(self, tile: HilbertTile) -> _TileSummary:
        """Group the sites of `tile` into systems, and write its part of each table."""
        loaded = load_tile_sites(tile, self.site_history, self.previous_links)
        sites = loaded.sites
        outlines = decode_geometries(sites)
        near_pairs = select_near_pairs(sites, outlines, loaded.links.candidates)
        roots = label_connected_nodes(len(sites), np.hstack([loaded.links.certain, near_pairs]))
        has_system = np.isin(roots, roots[sites["presence"].to_numpy() != MERGED])
        sites = sites.filter(has_system)
        unique_roots, systems = np.unique(roots[has_system], return_inverse=True)

        system_ids = assign_system_ids(sites, systems, len(unique_roots), loaded.previous_links)
        rows = build_register_table(
            sites, outlines[has_system], systems, system_ids.ids, self.start_dates
        )
        links = build_system_links_table(
            sites, systems, system_ids, rows["state"], loaded.previous_links
        )
        self.run.parts.write_part("register", tile.number, rows)
        self.run.parts.write_part(_LINKS_TABLE, tile.number, links)

        totals: dict[tuple[str, str], float] = {}
        for state in SYSTEM_STATES:
            in_state = pc.equal(rows["state"], state).to_numpy()
            totals[state, "systems"] = int(in_state.sum())
            for name in ("area_m2", "kwp"):
                totals[state, name] = float(rows[name].to_numpy()[in_state].sum())
        return _TileSummary(int((system_ids.ids < 0).sum()), totals)


def is_register_up_to_date(atlas: Atlas) -> bool:
    """Return whether a new run would repeat the published one. `change` must be up to date."""
    record = atlas.manifest.derived.get("register")
    return (
        record is not None
        and get_freshness(atlas, "register") == "current"
        and record.summary.algorithm_version == _ALGORITHM_VERSION
        and is_derived_intact(atlas, "register")
    )


def stage_register_run(
    atlas: Atlas,
    executor: Executor,
    partitioning: Partitioning,
    progress: ProgressCallback,
    *,
    redo: bool = False,
) -> StagedRegister:
    """Write the tables of the register into the atlas's `runs/`.

    Args:
        atlas: The atlas, whose manifest has a current `change` record. The caller holds the
            `register` lock.
        executor: Runs the tasks.
        partitioning: The size of tiles.
        progress: Receives the "Planning" and "Registering" events.
        redo: Whether to assign new IDs if the previous run's links are lost.

    Returns:
        The values to publish in the manifest.

    Raises:
        InputError: The previous run's links are lost.
    """
    manifest = atlas.manifest
    change_run = manifest.derived["change"].run
    previous_record = manifest.derived.get("register")
    previous_name = previous_record.run if previous_record else None
    registrar = _TileRegistrar(
        run=DerivedRun.from_inputs(atlas, "register", change_run, previous_name),
        site_history=atlas.get_staged_table(change_run, SITE_HISTORY_TABLE),
        previous_links=restore_previous_links(atlas, redo=redo),
        start_dates={year: _get_start_date(year, scan) for year, scan in manifest.years.items()},
    )
    if previous_record and not registrar.previous_links:
        _logger.warning("warning: %s is incomplete, so all systems get new IDs.", previous_name)
    tables = [table for table in (registrar.site_history, registrar.previous_links) if table]
    tiles = plan_tiles(tables, partitioning, executor, progress)
    tasks = (partial(registrar.register_tile, tile) for tile in tiles)
    summaries = list(
        compute_tasks(
            executor, tasks, task_count=len(tiles), label="Registering", progress=progress
        )
    )

    new_counts = [summary.new_system_count for summary in summaries]
    *first_ids, next_system_id = np.cumsum([manifest.next_system_id, *new_counts]).tolist()
    stage_tile_parts(registrar.run, _SCHEMAS, first_ids, ["system_id"])
    totals = Counter[tuple[str, str]]()
    for summary in summaries:
        totals.update(summary.totals)
    states = {
        state: StateTotals(**{name: totals[state, name] for name in StateTotals.model_fields})
        for state in SYSTEM_STATES
    }
    record = build_derived_record(
        atlas,
        "register",
        registrar.run,
        list(_SCHEMAS),
        settings={},
        summary=ChangeSummary(algorithm_version=_ALGORITHM_VERSION, states=states),
    )
    return StagedRegister(record, next_system_id)


def restore_previous_links(atlas: Atlas, *, redo: bool = False) -> TableFile | None:
    """Return the last run's `system_links`, restoring them from the public copy if necessary.

    Args:
        atlas: The atlas.
        redo: Whether to return None if both copies are lost.

    Returns:
        The table, or None if there is no previous run.

    Raises:
        InputError: Both copies are lost.
    """
    record = atlas.manifest.derived.get("register")
    if record is None:
        return None
    links = atlas.get_staged_table(record.run, _LINKS_TABLE)
    if links.is_intact():
        return links
    if record.exposed and atlas.has_public_tables([_LINKS_TABLE]):
        atlas.root.copy(get_public_key(_LINKS_TABLE), links.key)
        return links
    if redo:
        return None
    raise InputError(
        f"{links} is missing or corrupt, so system IDs cannot be kept. Restore it from a backup, "
        "or run register with ",
        Parameter("redo", True),
        " to assign new IDs.",
    )


def _get_start_date(year: int, record: YearRecord) -> date:
    sources = record.sources
    return sources.first_acquired or date(min([year, *sources.acquisition_years]), 1, 1)
