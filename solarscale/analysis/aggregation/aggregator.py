"""The tasks of `stats`: partial sums of coverage, detections and panel pixels by region.

Area is divided among regions by intersection. A detection is counted in the region that
contains most of it, and a pixel in the region that contains its center.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import batched
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from solarscale.analysis.aggregation.clipping import RegionParts, clip_to_regions
from solarscale.analysis.capacity.footprints import FootprintIndex
from solarscale.analysis.detections.masks import MaskCorrections
from solarscale.atlas.layout import get_partition_name
from solarscale.atlas.parquet import TableFile, TableParts
from solarscale.atlas.rasters import ZoneRasters
from solarscale.atlas.schemas import MOUNTING_SCHEMA, decode_geometries
from solarscale.atlas.shards import UNOBSERVED
from solarscale.geo.boxes import pad_lonlat_boxes
from solarscale.geo.crs import LONLAT
from solarscale.geo.grid import Grid
from solarscale.geo.overlay import compute_fraction_inside
from solarscale.geo.regions import RegionSubset
from solarscale.geo.window import Window

GROUP_KEYS = ["scope", "region", "year", "source_year"]
"""The index of partial sums: a `Scope`, a region index, a year, and the year that was summed.

The two years differ only in `Scope.COMMON_BEFORE` and `Scope.CHANGES`.
"""
_DETECTION_COLUMNS = ["id", "area_m2", "kwp", "geometry", "bbox"]
_CHUNKS_PER_BATCH = 16
_CHUNK_MARGIN_M = 0.1


class Scope(StrEnum):
    """The part of a year's results that a sum includes."""

    SCANNED = "scanned"
    """Everything that the year observed."""
    COMMON_AFTER = "common_after"
    """The part that an earlier year observed too."""
    COMMON_BEFORE = "common_before"
    """The last earlier observation of that part. It is indexed by the later year."""
    LATEST = "latest"
    """The part that no later year observed."""
    CHANGES = "changes"
    """The year's rows of `changes`. The source year is their `previous_year`."""


class _ScopeWeights(NamedTuple):
    """For n parts: the (n,) fractions of their amounts in a scope, and whether it counts them."""

    scope: Scope
    year: int
    fractions: np.ndarray
    is_counted: np.ndarray


@dataclass(frozen=True)
class Aggregator:
    """Sums batches of table rows. It is pickled for Ray tasks.

    Attributes:
        coverage: Each year's `coverage` table, in ascending order of year.
        footprints: The buildings, or None.
        has_register: Whether `sum_existing_sites` replaces the detections in `Scope.LATEST`.
        mounting_parts: Receives the parts of the `mounting` tables, if any are to be written.
    """

    coverage: Mapping[int, TableFile]
    footprints: FootprintIndex | None
    has_register: bool
    mounting_parts: TableParts | None = None

    def sum_coverage(self, year: int, row_groups: range, regions: RegionSubset) -> pd.DataFrame:
        """Sum the observed area of a batch.

        Args:
            year: The year.
            row_groups: The row groups of its `coverage` table.
            regions: The regions near those rows.

        Returns:
            `observed_km2`, indexed by GROUP_KEYS.
        """
        rows = pa.concat_tables(self.coverage[year].iter_row_groups(row_groups))
        amounts = pd.DataFrame({"observed_km2": rows["area_m2"].to_numpy() / 1e6})
        return self._sum_amounts(year, decode_geometries(rows), amounts, regions, count_rows=False)

    def sum_detections(
        self,
        year: int,
        table: TableFile,
        has_mounting: bool,
        row_groups: range,
        regions: RegionSubset,
    ) -> pd.DataFrame:
        """Sum a batch of detections. With footprints, also write its part of `mounting`.

        Args:
            year: The year.
            table: Its detections.
            has_mounting: Whether `table` has the `mounting` and `building_id` of their sites.
            row_groups: The row groups to read. The first one numbers the part.
            regions: The regions near those rows.

        Returns:
            `area_m2`, `kwp`, `installations` and, with footprints, the rooftop and ground amounts,
            indexed by GROUP_KEYS.
        """
        columns = MOUNTING_SCHEMA.names if has_mounting else _DETECTION_COLUMNS
        rows = pa.concat_tables(table.iter_row_groups(row_groups, columns))
        outlines = decode_geometries(rows)
        amounts = rows.select(["area_m2", "kwp"]).to_pandas()
        if self.footprints:
            if not has_mounting:
                rows = _append_mounting(rows, outlines, self.footprints)
            add_mounting_amounts(amounts, rows["mounting"].to_numpy())
            if self.mounting_parts:
                name = get_partition_name("mounting", year)
                part = pa.table(rows.select(MOUNTING_SCHEMA.names).columns, schema=MOUNTING_SCHEMA)
                self.mounting_parts.write_part(name, row_groups.start, part)
        if not len(rows):  # Verdicts rejected the whole batch.
            return pd.DataFrame()
        sums = self._sum_amounts(year, outlines, amounts, regions, count_rows=True)
        if self.has_register:
            return sums[sums.index.get_level_values("scope") != Scope.LATEST.value]
        return sums

    def _sum_amounts(
        self,
        year: int,
        shapes: np.ndarray,
        amounts: pd.DataFrame,
        regions: RegionSubset,
        *,
        count_rows: bool,
    ) -> pd.DataFrame:
        """Clip `shapes` to the regions, and distribute their rows of `amounts` by area."""
        parts = clip_to_regions(shapes, regions)
        part_amounts = amounts.iloc[parts.shape_indices].reset_index(drop=True)
        part_amounts = part_amounts.mul(parts.fractions, axis=0)
        is_largest_part = parts.mark_largest()

        sums = []
        for weights in self._compute_scope_weights(year, parts, regions.bounds):
            frame = part_amounts.mul(weights.fractions, axis=0)
            frame = frame.assign(
                scope=weights.scope.value,
                region=parts.region_indices,
                year=weights.year,
                source_year=year,
            )
            if count_rows:
                frame["installations"] = is_largest_part & weights.is_counted
            sums.append(frame[weights.fractions > 0].groupby(GROUP_KEYS).sum())
        return pd.concat(sums)

    def _compute_scope_weights(
        self, year: int, parts: RegionParts, bounds: np.ndarray
    ) -> Iterator[_ScopeWeights]:
        """Yield the weights of `parts`, which belong to `year` and lie within `bounds`."""
        coverage = {
            other_year: decode_geometries(table.read(bounds))
            for other_year, table in self.coverage.items()
            if other_year != year
        }
        no_polygons = np.empty(0, object)
        pieces = parts.pieces
        part_count = len(parts.fractions)
        yield _ScopeWeights(Scope.SCANNED, year, np.ones(part_count), np.ones(part_count, bool))

        earlier = [polygons for other_year, polygons in coverage.items() if other_year < year]
        piece_fractions = compute_fraction_inside(pieces, np.concatenate([no_polygons, *earlier]))
        common_fractions = parts.average_by_part(piece_fractions)
        yield _ScopeWeights(Scope.COMMON_AFTER, year, common_fractions, common_fractions >= 0.5)

        # Each point belongs to the first later year that observed it, or else to LATEST.
        fractions_by_key = {}
        later_polygons = no_polygons
        superseded = np.zeros(len(pieces))
        for later_year in (other_year for other_year in coverage if other_year > year):
            later_polygons = np.concatenate([later_polygons, coverage[later_year]])
            is_partial = superseded < 1
            cumulative = superseded.copy()
            cumulative[is_partial] = compute_fraction_inside(pieces[is_partial], later_polygons)
            fractions = parts.average_by_part(cumulative - superseded)
            fractions_by_key[Scope.COMMON_BEFORE, later_year] = fractions
            superseded = cumulative
        fractions_by_key[Scope.LATEST, year] = parts.average_by_part(1 - superseded)

        # Of these, the one with the largest fraction counts the shape.
        largest = np.argmax(list(fractions_by_key.values()), axis=0)
        for index, ((scope, index_year), fractions) in enumerate(fractions_by_key.items()):
            yield _ScopeWeights(scope, index_year, fractions, largest == index)


def add_mounting_amounts(amounts: pd.DataFrame, mountings: np.ndarray) -> None:
    """Add the rooftop and ground columns of n rows of `area_m2` and `kwp`, by (n,) `mountings`."""
    for mounting in ("rooftop", "ground"):
        is_selected = mountings == mounting
        amounts[f"{mounting}_m2"] = amounts["area_m2"] * is_selected
        amounts[f"{mounting}_kwp"] = amounts["kwp"] * is_selected


def _append_mounting(rows: pa.Table, outlines: np.ndarray, footprints: FootprintIndex) -> pa.Table:
    if not len(rows):
        return MOUNTING_SCHEMA.empty_table()
    mounting, building_ids = footprints.classify_mounting(outlines)
    return rows.append_column("mounting", [mounting]).append_column("building_id", building_ids)


def count_panel_pixels(
    year: int,
    rasters: ZoneRasters,
    corrections: MaskCorrections,
    blocks: Sequence[Window],
    regions: RegionSubset,
) -> pd.DataFrame:
    """Count the panel pixels of a mask, decoding only the chunks that contain any.

    Args:
        year: The year.
        rasters: One zone of that year.
        corrections: The verdicts of that year.
        blocks: The blocks to read.
        regions: The regions near those blocks.

    Returns:
        `panel_pixels`, indexed by GROUP_KEYS.
    """
    polygons = regions.load_polygons()
    shapely.prepare(polygons)
    tree = shapely.STRtree(polygons)
    reader = corrections.create_reader(rasters)
    chunks = (chunk for block in blocks for chunk in reader.iter_chunks(block, (0, UNOBSERVED)))
    counts = Counter[int]()  # By polygon index; `len(polygons)` is outside all regions.
    for batch in batched(chunks, _CHUNKS_PER_BATCH, strict=False):
        bounds = rasters.compute_lonlat_bounds([window for window, _ in batch])
        chunk_boxes = shapely.box(*pad_lonlat_boxes(bounds, _CHUNK_MARGIN_M).T)
        chunk_indices, polygon_indices = tree.query(chunk_boxes)
        for index, (window, mask) in enumerate(batch):
            # One comparison excludes both 0 and UNOBSERVED, because uint8 0 - 1 wraps to 255.
            is_panel = mask - 1 < UNOBSERVED - 1
            candidates = np.sort(polygon_indices[chunk_indices == index])
            candidates = candidates[shapely.intersects(polygons[candidates], chunk_boxes[index])]
            if not len(candidates):
                counts[len(polygons)] += int(np.count_nonzero(is_panel))
            elif shapely.covers(polygons[candidates[0]], chunk_boxes[index]):
                counts[candidates[0]] += int(np.count_nonzero(is_panel))
            else:
                centers = _compute_pixel_centers(is_panel, window, rasters.grid)
                counts.update(_count_points_by_polygon(centers, polygons, candidates))
    columns = {
        "scope": Scope.SCANNED.value,
        "region": regions.to_region_indices(np.array(list(counts), int)),
        "year": year,
        "source_year": year,
        "panel_pixels": list(counts.values()),
    }
    return pd.DataFrame(columns).set_index(GROUP_KEYS)


def _compute_pixel_centers(is_selected: np.ndarray, window: Window, grid: Grid) -> np.ndarray:
    """Return the (n, 2) longitudes and latitudes of the selected pixels of `window`."""
    rows, columns = np.divmod(np.flatnonzero(is_selected), is_selected.shape[1])
    corners = np.column_stack([columns + window.left, rows + window.top])
    return grid.pixels_to_crs(LONLAT, corners + 0.5)


def _count_points_by_polygon(
    points: np.ndarray, polygons: np.ndarray, candidates: np.ndarray
) -> dict[int, int]:
    """Count each point for the first candidate that contains it, or else for `len(polygons)`."""
    counts = {}
    for index in candidates.tolist():
        is_inside = shapely.intersects_xy(polygons[index], points)
        counts[index] = int(is_inside.sum())
        points = points[~is_inside]
    counts[len(polygons)] = len(points)
    return counts
