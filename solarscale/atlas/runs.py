"""The stored blocks of a scan run: one model over one set of sources for one year.

A run's name is a fingerprint of those inputs, so a published run is never modified. A new run
links to the blocks of earlier runs whose inputs are unchanged.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import shapely

from solarscale.atlas.integrity import RunInventory, report_missing_data
from solarscale.atlas.layout import (
    get_block_result_key,
    get_run_key,
    get_staged_key,
    get_store_key,
    list_runs,
)
from solarscale.atlas.parquet import TableParts, deserialize_table, serialize_table
from solarscale.atlas.rasters import SCAN_VARIABLES, RasterStore
from solarscale.atlas.schemas import SCAN_TABLES
from solarscale.atlas.shards import Shard
from solarscale.atlas.store import Atlas
from solarscale.core.storage import StoragePrefix
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.postprocessing.components import COMPONENT_DTYPE, allocate_components

_SCALAR_FIELDS = [name for name in COMPONENT_DTYPE.names or () if name != "geometry"]
_EXTENTS_FILE = "extents.json"
_PROGRESS_FILE = "progress.json"


class BlockId(NamedTuple):
    """The identity of a block's result. The field order is part of run fingerprints.

    Attributes:
        zone: The zone's name.
        window: The block on the zone's grid.
        fingerprint: A digest of the model, the settings, and the sources that touch the block or
            its margin.
    """

    zone: str
    window: Window
    fingerprint: str


class RunProgress(NamedTuple):
    """The last report of a running scan. Its finished blocks are counted from their results.

    Attributes:
        blocks: The number of planned blocks.
        failed: The number of failed blocks.
        blocks_per_second: The current throughput.
        errors: The read errors so far.
        time: The Unix time of the report.
    """

    blocks: int
    failed: int
    blocks_per_second: float
    errors: list[str]
    time: float


@dataclass
class BlockResult:
    """The objects found in a block. It is stored last, so its file marks the block as finished.

    All geometry is in the pixel coordinates of the block's zone.

    Attributes:
        installations: COMPONENT_DTYPE records of the complete installations.
        fragments: COMPONENT_DTYPE records of the components so near the border that their
            installation may continue in another block.
        coverage: The observed area.
        counts: Pixel counts, which are summed into the year's totals.
        gaps: The read errors that were accepted.
        imagery_sample: The block's part of the year's sample. It is empty in older results.
    """

    installations: np.ndarray
    fragments: np.ndarray
    coverage: shapely.Geometry
    counts: dict[str, int]
    gaps: Sequence[str] = ()
    imagery_sample: str = ""

    def to_bytes(self) -> bytes:
        """Encode as an Arrow table whose rows are the coverage, fragments and installations."""
        coverage_row = allocate_components(1)
        coverage_row["geometry"][0] = self.coverage
        rows = np.concatenate([coverage_row, self.fragments, self.installations])
        columns = {name: rows[name].copy() for name in _SCALAR_FIELDS}
        columns["wkb"] = shapely.to_wkb(rows["geometry"])
        metadata = {
            "fragments": json.dumps(len(self.fragments)),
            "counts": json.dumps(self.counts),
            "gaps": json.dumps(self.gaps),
            "imagery_sample": json.dumps(self.imagery_sample),
        }
        return serialize_table(pa.table(columns, metadata=metadata))

    @classmethod
    def from_bytes(cls, data: bytes, *, fragments_only: bool = False) -> BlockResult:
        """Decode `to_bytes`. With `fragments_only`, `installations` is left empty, to save time."""
        table = deserialize_table(data)
        metadata = {key.decode(): json.loads(text) for key, text in table.schema.metadata.items()}
        installations_start = 1 + metadata["fragments"]
        if fragments_only:
            table = table[:installations_start]
        rows = allocate_components(len(table))
        for name in _SCALAR_FIELDS:
            rows[name] = table[name].to_numpy()
        rows["geometry"] = shapely.from_wkb(table["wkb"].to_numpy())
        return cls(
            installations=rows[installations_start:],
            fragments=rows[1:installations_start],
            coverage=rows["geometry"][0],
            counts=metadata["counts"],
            gaps=metadata["gaps"],
            imagery_sample=metadata.get("imagery_sample", ""),
        )


@dataclass(frozen=True)
class Run:
    """A scan run's directory.

    Attributes:
        root: The atlas's directory.
        name: The year, a hyphen and a fingerprint.
        block_px: The side of a block.
        extents: The window of each zone's Zarr store.
    """

    root: StoragePrefix
    name: str
    block_px: int
    extents: dict[str, Window]

    @classmethod
    def from_inputs(
        cls, root: StoragePrefix, year: int, digest: str, block_px: int, extents: dict[str, Window]
    ) -> Run:
        """Return the run of `year` whose inputs have the fingerprint `digest`."""
        return cls(root, f"{year}-{digest}", block_px, extents)

    @property
    def year(self) -> int:
        """The year that the run scans."""
        return int(self.name.partition("-")[0])

    @property
    def parts(self) -> TableParts:
        """The run's temporary tables."""
        return TableParts(self.root, self.name)

    def get_raster_store(self, zone: str) -> RasterStore:
        """Return the run's Zarr store for `zone`."""
        return RasterStore(get_store_key(self.name, zone), self.extents[zone], self.block_px)

    def create_stores(self, grids: dict[str, Grid]) -> None:
        """Write the metadata of each zone's store, on its grid, unless it is intact."""
        if not RunInventory.read(self.root, self.name).find_unreadable_keys(
            self.list_metadata_keys(), self.block_px
        ):
            return
        for zone in self.extents:
            self.get_raster_store(zone).write_metadata(self.root, grids[zone], SCAN_VARIABLES)
        self.root.write(get_run_key(self.name, _EXTENTS_FILE), json.dumps(self.extents).encode())

    def list_metadata_keys(self) -> list[str]:
        """Return the keys that `create_stores` writes."""
        keys = [get_run_key(self.name, _EXTENTS_FILE)]
        for zone in self.extents:
            keys += self.get_raster_store(zone).list_required_keys(SCAN_VARIABLES, ())
        return keys

    def list_block_keys(self, block: BlockId) -> list[str]:
        """Return the keys of a block's shards, followed by that of its result."""
        store = self.get_raster_store(block.zone)
        shard_keys = [store.get_shard_key(variable, block.window) for variable in SCAN_VARIABLES]
        return [*shard_keys, self._get_result_key(block)]

    def read_block_result(self, block: BlockId, *, fragments_only: bool = False) -> BlockResult:
        """Read the result of a finished block, optionally without its installations."""
        key = self._get_result_key(block)
        with report_missing_data(self.root, key):
            return BlockResult.from_bytes(self.root.read(key), fragments_only=fragments_only)

    def read_shard(self, block: BlockId, variable: str) -> Shard:
        """Read one variable's raster of a finished block."""
        return self.get_raster_store(block.zone).read_shard(self.root, variable, block.window)

    def write_shard(self, block: BlockId, variable: str, shard: Shard) -> None:
        """Create or replace one variable's raster of a block."""
        key = self.get_raster_store(block.zone).get_shard_key(variable, block.window)
        self.root.write(key, shard.to_bytes())

    def write_block(self, block: BlockId, shards: dict[str, Shard], result: BlockResult) -> None:
        """Write a block's shard of each variable, and then its result, which marks it finished."""

        def write_variable(variable: str) -> None:
            self.write_shard(block, variable, shards[variable])

        list(self.root.map_concurrently(write_variable, shards))
        self.root.write(self._get_result_key(block), result.to_bytes())

    def write_progress(self, progress: RunProgress) -> None:
        """Replace the progress report."""
        data = json.dumps(progress._asdict()).encode()
        self.root.write(get_run_key(self.name, _PROGRESS_FILE), data)

    def read_progress(self) -> RunProgress | None:
        """Return the last progress report, or None if there is none."""
        try:
            values = json.loads(self.root.read(get_run_key(self.name, _PROGRESS_FILE)))
        except FileNotFoundError, ValueError:
            return None
        return RunProgress(**values)

    def list_block_result_keys(self) -> set[str]:
        """Return the keys of the stored results, except empty files, as a power failure leaves."""
        objects = self.root.list_objects(get_run_key(self.name, "blocks"))
        return {metadata["path"] for metadata in objects if metadata["size"]}

    def find_finished_blocks(self, blocks: Sequence[BlockId]) -> set[BlockId]:
        """Return those of `blocks` whose result and shards in this run are intact."""
        inventory = RunInventory.read(self.root, self.name)
        keys_by_block = {
            block: self.list_block_keys(block)
            for block in blocks
            if self._get_result_key(block) in inventory.versions
        }
        required_keys = chain.from_iterable(keys_by_block.values())
        unreadable_keys = inventory.find_unreadable_keys(required_keys, self.block_px)
        return {block for block, keys in keys_by_block.items() if unreadable_keys.isdisjoint(keys)}

    def find_blocks_finished_by_any_run(self, block_ids: Sequence[BlockId]) -> set[BlockId]:
        """Return those of `block_ids` that this run or another run of its year has finished."""
        finished_blocks: set[BlockId] = set()
        for name in list_runs(self.root, self.year):
            if run := self if name == self.name else self._open_other_run(name):
                finished_blocks |= run.find_finished_blocks(block_ids)
        return finished_blocks

    def reuse_blocks(self, blocks: Sequence[BlockId]) -> set[BlockId]:
        """Copy those of `blocks` that another run of this year has finished, and return them."""
        reused_blocks: set[BlockId] = set()
        for name in list_runs(self.root, self.year):
            if len(reused_blocks) == len(blocks):
                break
            source_run = None if name == self.name else self._open_other_run(name)
            if source_run is None:
                continue
            new_blocks = source_run.find_finished_blocks(blocks) - reused_blocks
            list(self.root.map_concurrently(partial(self._copy_block, source_run), new_blocks))
            reused_blocks |= new_blocks
        return reused_blocks

    def _get_result_key(self, block: BlockId) -> str:
        row = block.window.top // self.block_px
        column = block.window.left // self.block_px
        return get_block_result_key(self.name, block.zone, row, column, block.fingerprint)

    def _open_other_run(self, name: str) -> Run | None:
        try:
            stored_extents = json.loads(self.root.read(get_run_key(name, _EXTENTS_FILE)))
        except FileNotFoundError, ValueError:
            return None
        extents = {zone: Window(*edges) for zone, edges in stored_extents.items()}
        return replace(self, name=name, extents=extents)

    def _copy_block(self, source_run: Run, block: BlockId) -> None:
        keys = zip(source_run.list_block_keys(block), self.list_block_keys(block), strict=True)
        for source_key, target_key in keys:
            self.root.copy(source_key, target_key)


def is_scan_intact(atlas: Atlas, run: Run, blocks: Sequence[BlockId]) -> bool:
    """Return whether a published run has all its files, and no unfinished repair.

    Args:
        atlas: The atlas.
        run: The published run of its year.
        blocks: All blocks of the run.

    Returns:
        False if the run must be scanned and stitched again, which reuses its intact blocks.
    """
    pending_record = atlas.manifest.pending.get(run.year)
    if pending_record and pending_record.run == run.name:
        return False
    keys = [*run.list_metadata_keys(), *(get_staged_key(run.name, name) for name in SCAN_TABLES)]
    keys += chain.from_iterable(map(run.list_block_keys, blocks))
    return not RunInventory.read(run.root, run.name).find_unreadable_keys(keys, run.block_px)
