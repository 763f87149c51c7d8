"""Joining components across block and zone borders.

A fragment is a component that may continue in another block. `stitch_components` joins components
that are in memory. `Stitcher` applies the same steps to stored block results, keeping geometry in
the workers and only bounding boxes in the driver:

1. Workers compute a search box for each fragment.
2. The driver groups intersecting boxes, and assigns each group to the part of its first block.
3. Workers join their groups, and write each part's rows in spatial order.
4. Workers update the stored masks to match the fragments that were kept or dropped.
5. The driver streams the parts into one file per table.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import batched
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import shapely

from solarscale.atlas.imagery_samples import merge_samples
from solarscale.atlas.manifest import RunSettings
from solarscale.atlas.records import YearTotals
from solarscale.atlas.runs import BlockId, Run
from solarscale.atlas.schemas import SCAN_TABLES, get_row_bounds
from solarscale.atlas.shards import Shard
from solarscale.atlas.store import Atlas
from solarscale.geo.boxes import compute_hilbert_keys
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.inference.tables import build_coverage_table, build_installation_table
from solarscale.models.spec import Postprocess
from solarscale.postprocessing.components import compute_pixel_mask
from solarscale.postprocessing.joining import (
    Assembly,
    assemble_installations,
    compute_join_distance_px,
    label_connected_nodes,
)

SEAM_PX = 1.5
"""The grids of adjacent zones leave gaps of up to one pixel diagonal between them."""
BLOCKS_PER_PART = 64

type FragmentIndices[K] = dict[K, list[int]]
"""For each block, indices into its fragments."""
type FragmentGroups[K] = dict[tuple[str, ...], FragmentIndices[K]]
"""Fragments to join, by the sorted names of the zones that their group spans."""


def compute_search_radius_px(settings: Postprocess, gsd: float) -> float:
    """Return the largest distance at which two components can belong to one installation."""
    return max(compute_join_distance_px(settings, gsd), SEAM_PX)


def stitch_components(
    block_components: Sequence[tuple[str, np.ndarray]],
    grids: Mapping[str, Grid],
    settings: Postprocess,
) -> dict[str, np.ndarray]:
    """Join the components of several blocks into installations, as a scan does.

    Args:
        block_components: For each block, its zone's name and its `COMPONENT_DTYPE` records in
            that zone's pixels. They are not modified.
        grids: The grid of each zone.
        settings: The post-processing thresholds.

    Returns:
        Installations by zone name, in sorted order and in that zone's pixels. An installation
        that spans zones belongs to the first. Zones that receive no components are omitted.
    """
    blocks = [(zone, components) for zone, components in block_components if len(components)]
    zones = [zone for zone, _ in blocks]
    if not blocks:
        return {}
    if len(set(zones)) == 1:
        return {zones[0]: _join_fragments(blocks, zones[:1], grids, settings).installations}

    boxes = [_compute_search_boxes(block, grids[zone], settings) for zone, block in blocks]
    (groups,) = _group_fragments(range(len(blocks)), zones, boxes, len(blocks))
    installations_by_zone = defaultdict(list)
    for group_zones, fragment_indices in sorted(groups.items()):
        fragments = [
            (zones[block_index], blocks[block_index][1][indices])
            for block_index, indices in fragment_indices.items()
        ]
        assembly = _join_fragments(fragments, group_zones, grids, settings)
        installations_by_zone[group_zones[0]].append(assembly.installations)
    return {zone: np.concatenate(arrays) for zone, arrays in installations_by_zone.items()}


def _compute_search_boxes(fragments: np.ndarray, grid: Grid, settings: Postprocess) -> np.ndarray:
    """Return (n, 4) longitude/latitude boxes that intersect if their fragments can be joined."""
    padding_px = compute_search_radius_px(settings, grid.gsd) / 2 + 0.5
    bounds = shapely.bounds(fragments["geometry"]) + padding_px * np.array([-1, -1, 1, 1])
    return shapely.bounds(grid.to_lonlat(shapely.box(*bounds.T)))


def _group_fragments[K](
    block_keys: Sequence[K],
    block_zones: Sequence[str],
    block_boxes: Sequence[np.ndarray],
    blocks_per_part: int,
) -> list[FragmentGroups[K]]:
    """Group fragments by intersecting boxes, and return the groups that each part joins."""
    fragments = [
        (block_index, fragment_index)
        for block_index, boxes in enumerate(block_boxes)
        for fragment_index in range(len(boxes))
    ]
    polygons = shapely.box(*np.concatenate(block_boxes).T)
    edges = shapely.STRtree(polygons).query(polygons)
    labels = label_connected_nodes(len(polygons), edges).tolist()

    zones_by_label = defaultdict(set)
    for (block_index, _), label in zip(fragments, labels, strict=True):
        zones_by_label[label].add(block_zones[block_index])

    parts: list[FragmentGroups[K]] = [{} for _ in range(0, len(block_keys), blocks_per_part)]
    for (block_index, fragment_index), label in zip(fragments, labels, strict=True):
        first_block_index, _ = fragments[label]  # A label is the index of its first fragment.
        groups = parts[first_block_index // blocks_per_part]
        fragment_indices = groups.setdefault(tuple(sorted(zones_by_label[label])), {})
        fragment_indices.setdefault(block_keys[block_index], []).append(fragment_index)
    return parts


def _join_fragments(
    block_fragments: Iterable[tuple[str, np.ndarray]],
    group_zones: Sequence[str],
    grids: Mapping[str, Grid],
    settings: Postprocess,
) -> Assembly:
    """Join (zone, fragments) pairs on the grid of the first of `group_zones`."""
    target_zone = group_zones[0]
    grid = grids[target_zone]
    arrays = [
        fragments if zone == target_zone else _reproject_fragments(fragments, grids[zone], grid)
        for zone, fragments in block_fragments
    ]
    tolerance_px = SEAM_PX if len(group_zones) > 1 else 0
    return assemble_installations(np.concatenate(arrays), settings, grid.gsd, tolerance_px)


def _reproject_fragments(fragments: np.ndarray, source: Grid, target: Grid) -> np.ndarray:
    fragments = fragments.copy()
    fragments["geometry"] = target.from_lonlat(source.to_lonlat(fragments["geometry"]))
    source_centers = np.column_stack([fragments["column"], fragments["row"]]) + 0.5
    points = source.pixels_to_crs(source.crs, source_centers)
    fragments["column"], fragments["row"] = np.floor(target.crs_to_pixels(source.crs, points)).T
    return fragments


class _StitchTask(NamedTuple):
    """One part of the tables: consecutive blocks, and the fragment groups assigned to them."""

    part_index: int
    block_ids: Sequence[BlockId]
    groups: FragmentGroups[BlockId]


class _PartSummary(NamedTuple):
    """The totals of one part, and the (block, index) of the fragments that it dropped."""

    counts: Counter[str]
    imagery_sample: str
    dropped_fragments: list[tuple[BlockId, int]]


@dataclass(frozen=True)
class Stitcher:
    """Builds a year's tables from the block results of a run. It can be pickled.

    Attributes:
        run: The run whose blocks are stitched.
        grids: The grid of each zone.
        year: The year, which is part of each installation's ID.
        classes: Class names by label.
        settings: The run's post-processing and capacity settings.
    """

    run: Run
    grids: dict[str, Grid]
    year: int
    classes: tuple[str, ...]
    settings: RunSettings

    def stage_tables(
        self, atlas: Atlas, block_ids: Sequence[BlockId], executor: Executor
    ) -> YearTotals:
        """Write the run's `installations` and `coverage` tables, without publishing them.

        Args:
            atlas: The atlas that contains the run.
            block_ids: The run's blocks in spatial order. All must be finished.
            executor: Processes parts of `BLOCKS_PER_PART` blocks.

        Returns:
            The totals over all blocks.
        """
        batches = list(batched(block_ids, BLOCKS_PER_PART, strict=False))
        box_batches = _map_tasks(executor, self._read_search_boxes, batches)
        block_boxes = [boxes for batch in box_batches for boxes in batch]
        zones = [block_id.zone for block_id in block_ids]
        part_groups = _group_fragments(block_ids, zones, block_boxes, BLOCKS_PER_PART)
        tasks = [
            _StitchTask(index, batch, part_groups[index]) for index, batch in enumerate(batches)
        ]

        totals: Counter[str] = Counter()
        dropped_indices: FragmentIndices[BlockId] = {
            block_id: []
            for block_id, boxes in zip(block_ids, block_boxes, strict=True)
            if len(boxes)
        }
        imagery_sample = ""
        for summary in _map_tasks(executor, self._write_part, tasks):
            totals.update(summary.counts)
            imagery_sample = merge_samples([imagery_sample, summary.imagery_sample])
            for block_id, index in summary.dropped_fragments:
                dropped_indices[block_id].append(index)

        mask_tasks = [
            {
                block_id: dropped_indices[block_id]
                for block_id in batch
                if block_id in dropped_indices
            }
            for batch in batches
        ]
        list(_map_tasks(executor, self._update_masks, [task for task in mask_tasks if task]))

        for table in SCAN_TABLES:
            parts = self.run.parts.read_parts(table, range(len(tasks)))
            atlas.stage_table(self.run.name, table, parts)
        self.run.parts.delete_all()
        return YearTotals.model_validate({**totals, "imagery_sample": imagery_sample})

    def _read_fragments(self, block_id: BlockId) -> np.ndarray:
        return self.run.read_block_result(block_id, fragments_only=True).fragments

    def _read_search_boxes(self, block_ids: Sequence[BlockId]) -> list[np.ndarray]:
        block_fragments = self.run.root.map_concurrently(self._read_fragments, block_ids)
        return [
            _compute_search_boxes(fragments, self.grids[block_id.zone], self.settings.postprocess)
            for block_id, fragments in zip(block_ids, block_fragments, strict=True)
        ]

    def _write_part(self, task: _StitchTask) -> _PartSummary:
        counts: Counter[str] = Counter()
        imagery_samples = []
        installations_by_zone = defaultdict(list)
        coverage_by_zone = defaultdict(list)
        results = self.run.root.map_concurrently(self.run.read_block_result, task.block_ids)
        for block_id, result in zip(task.block_ids, results, strict=True):
            counts.update(result.counts)
            imagery_samples.append(result.imagery_sample)
            installations_by_zone[block_id.zone].append(result.installations)
            coverage_by_zone[block_id.zone].append(result.coverage)

        dropped_fragments = []
        for zones, fragment_indices in task.groups.items():
            fragments = self.run.root.map_concurrently(
                partial(self._select_fragments, fragment_indices), fragment_indices
            )
            assembly = _join_fragments(fragments, zones, self.grids, self.settings.postprocess)
            installations_by_zone[zones[0]].append(assembly.installations)
            fragment_ids = [
                (block_id, index)
                for block_id, indices in fragment_indices.items()
                for index in indices
            ]
            dropped_fragments += [fragment_ids[i] for i in np.flatnonzero(~assembly.is_kept)]

        installations = pa.concat_tables(
            self._build_installation_table(zone, np.concatenate(arrays))
            for zone, arrays in installations_by_zone.items()
        )
        coverage = pa.concat_tables(
            build_coverage_table(polygons, self.grids[zone])
            for zone, polygons in coverage_by_zone.items()
        )
        self.run.parts.write_part("installations", task.part_index, _sort_rows(installations))
        self.run.parts.write_part("coverage", task.part_index, _sort_rows(coverage))
        counts["installations"] = len(installations)
        counts["area_m2"] = installations["area_m2"].to_numpy().sum().item()
        counts["observed_m2"] = coverage["area_m2"].to_numpy().sum().item()
        return _PartSummary(counts, merge_samples(imagery_samples), dropped_fragments)

    def _select_fragments(
        self, fragment_indices: FragmentIndices[BlockId], block_id: BlockId
    ) -> tuple[str, np.ndarray]:
        return block_id.zone, self._read_fragments(block_id)[fragment_indices[block_id]]

    def _build_installation_table(self, zone: str, installations: np.ndarray) -> pa.Table:
        return build_installation_table(
            installations,
            zone,
            self.grids[zone],
            self.year,
            self.classes,
            self.settings.capacity,
            self.settings.postprocess.confidence_model,
        )

    def _update_masks(self, dropped_indices: FragmentIndices[BlockId]) -> None:
        """Kept fragments are painted too, as an earlier run may have erased them from its mask."""

        def update_mask(block_id: BlockId) -> None:
            fragments = self._read_fragments(block_id)
            fragments["label"][dropped_indices[block_id]] = 0
            shard = self.run.read_shard(block_id, "mask")
            is_changed = _read_first_pixel_labels(shard, fragments) != fragments["label"]
            for fragment in fragments[is_changed]:
                _paint_fragment(shard, fragment)
            if is_changed.any():
                self.run.write_shard(block_id, "mask", shard)

        list(self.run.root.map_concurrently(update_mask, dropped_indices))


def _map_tasks[T, R](
    executor: Executor, function: Callable[[T], R], tasks: Sequence[T]
) -> Iterator[R]:
    """A single task finishes sooner in this process than in a worker that has yet to start."""
    return executor.map(function, tasks) if len(tasks) > 1 else map(function, tasks)


def _sort_rows(table: pa.Table) -> pa.Table:
    return table.take(np.argsort(compute_hilbert_keys(get_row_bounds(table)), stable=True))


def _read_first_pixel_labels(shard: Shard, fragments: np.ndarray) -> np.ndarray:
    """Decode each chunk once, since a solar park has hundreds of fragments in one."""
    rows, columns = fragments["row"], fragments["column"]
    positions = np.column_stack([rows, columns]) // shard.chunk_px
    labels = np.zeros(len(fragments), np.uint8)
    for row, column in np.unique(positions, axis=0).tolist():
        chunk = Window(row, column, row + 1, column + 1).scale_up(shard.chunk_px)
        is_inside = (positions == (row, column)).all(axis=1)
        values = shard[chunk]
        labels[is_inside] = values[rows[is_inside] - chunk.top, columns[is_inside] - chunk.left]
    return labels


def _paint_fragment(shard: Shard, fragment: np.void) -> None:
    polygon = fragment["geometry"]
    for tile in Window.from_bounds(*polygon.bounds).iter_tiles(shard.chunk_px):
        chunk = tile.snap_outward(shard.chunk_px)
        values = shard[chunk]
        values[tile.get_slices_in(chunk)][compute_pixel_mask(polygon, tile)] = fragment["label"]
        shard[chunk] = values
