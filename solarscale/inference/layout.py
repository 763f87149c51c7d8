"""The block layout of a scan: which blocks exist, and which sources each one reads."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress, product
from typing import NamedTuple, Self

import numpy as np
import shapely

from solarscale.atlas.runs import BlockId
from solarscale.core.errors import InputError, Parameter
from solarscale.core.fingerprint import compute_fingerprint
from solarscale.geo.antimeridian import split_at_antimeridian
from solarscale.geo.boxes import compute_hilbert_keys
from solarscale.geo.crs import LONLAT, apply_affine, unwrap_points
from solarscale.geo.grid import Grid
from solarscale.geo.overlay import clip_to_box
from solarscale.geo.window import Window
from solarscale.geo.zones import Zone
from solarscale.imagery.footprints import compute_grid_windows, compute_source_bounds
from solarscale.imagery.source import Source
from solarscale.models.spec import CELL_PX

MAX_BLOCKS = 20_000_000
"""The limit per zone, counting a block once for each source that it reads."""

_ZONE_BUFFER_DEGREES = 0.01
_AOI_TILE_PX = 1 << 17
_MAX_SEGMENT_M = 200
"""AOI edges are densified to this length before they are reprojected."""
_METERS_PER_DEGREE = 111_000


@dataclass(frozen=True, slots=True)
class Block:
    """The unit of work of a scan. Windows and geometries are in the pixels of `grid`.

    Attributes:
        id: The zone, the full block window, and the fingerprint of the block's inputs.
        grid: The zone's grid at the model's resolution.
        core: The part of the block that has imagery, aligned to cells.
        sources: The sources that intersect the core or its margin, best first.
        foreign: The nearby area that other zones own, or None.
        area: The AOI within the core and its margin. None if it covers them or there is no AOI.
    """

    id: BlockId
    grid: Grid
    core: Window
    sources: tuple[Source, ...]
    foreign: shapely.Geometry | None
    area: shapely.Geometry | None = None

    @property
    def pixel_count(self) -> int:
        """The number of pixels in the core."""
        return math.prod(self.core.shape)

    def with_gaps_accepted(self) -> Block:
        """Return a copy, with another fingerprint, that treats unreadable tiles as unobserved."""
        block_id = self.id._replace(fingerprint=compute_fingerprint(self.id.fingerprint, "gaps"))
        sources = tuple(replace(source, skip_errors=True) for source in self.sources)
        return replace(self, id=block_id, sources=sources)


class _BlockExtent(NamedTuple):
    """A block before it is assigned a fingerprint. The fields are those of `Block`."""

    window: Window
    core: Window
    sources: tuple[Source, ...]
    area: shapely.Geometry | None = None


@dataclass
class _GridAoi:
    """The area of interest in the pixels of one zone's grid."""

    geometry: shapely.Geometry
    window: Window
    _tiles: dict[Window, shapely.Geometry] = field(default_factory=dict)

    @classmethod
    def from_lonlat(cls, aoi: shapely.Geometry, grid: Grid, bounds: Sequence[float]) -> Self:
        clipped = clip_to_box(aoi, bounds).segmentize(_MAX_SEGMENT_M / _METERS_PER_DEGREE)
        geometry = grid.from_lonlat(clipped)
        shapely.prepare(geometry)
        window = Window(0, 0, 0, 0) if clipped.is_empty else Window.from_bounds(*geometry.bounds)
        return cls(geometry, window)

    def clip_to_window(self, window: Window) -> shapely.Geometry | None:
        """Return the part of the AOI in `window`, or None if the AOI covers `window`."""
        box = shapely.box(*window.bounds)
        if self.geometry.covers(box):
            return None
        if not self.geometry.intersects(box):
            return shapely.MultiPolygon()
        # Caching large tiles avoids clipping an entire coastline for each block.
        tile = window.snap_outward(_AOI_TILE_PX)
        if tile not in self._tiles:
            self._tiles[tile] = clip_to_box(self.geometry, tile.bounds)
        return clip_to_box(self._tiles[tile], window.bounds).normalize()


def plan_blocks(
    sources: Sequence[Source],
    zones: dict[str, Zone],
    gsd: float,
    block_px: int,
    margin_px: int,
    salt: str,
    area: shapely.Geometry | None = None,
) -> list[Block]:
    """Divide imagery into blocks, using only its metadata.

    Args:
        sources: Georeferenced sources, best first.
        zones: Zones by name, which together cover `sources`.
        gsd: The pixel size of the scan in meters.
        block_px: The side of a block.
        margin_px: The context that the model needs around a block.
        salt: A digest of the model and settings, included in each block's fingerprint.
        area: The AOI in longitude and latitude, to which blocks are restricted.

    Returns:
        The blocks in Hilbert order.

    Raises:
        InputError: A zone would have more than `MAX_BLOCKS` blocks.
    """
    footprints = shapely.box(*compute_source_bounds(sources, LONLAT).T)
    blocks = []
    for zone_name, zone in zones.items():
        buffered_zone = zone.polygon.buffer(_ZONE_BUFFER_DEGREES, join_style="mitre")
        shapely.prepare(buffered_zone)
        zone_sources = list(compress(sources, shapely.intersects(buffered_zone, footprints)))
        other_zones = shapely.union_all(
            [other.polygon for other in zones.values() if other != zone]
        )
        shapely.prepare(other_zones)
        grid = zone.create_grid(gsd)
        aoi = None if area is None else _GridAoi.from_lonlat(area, grid, buffered_zone.bounds)
        extents = _iter_block_extents(zone_sources, grid, block_px, margin_px, aoi)
        if aoi is not None:
            extents = _restrict_extents(extents, aoi, grid, margin_px)
        for extent in extents:
            foreign = None
            if len(zones) > 1:
                foreign = _find_foreign_area(grid, extent.core.pad(margin_px), other_zones)
            if foreign is None or not foreign.contains(shapely.box(*extent.core.bounds)):
                blocks.append(_create_block(zone_name, grid, extent, foreign, salt))
    order = np.argsort(compute_hilbert_keys(_compute_lonlat_bounds(blocks)), stable=True)
    return [blocks[index] for index in order]


def _iter_block_extents(
    sources: Sequence[Source], grid: Grid, block_px: int, margin_px: int, aoi: _GridAoi | None
) -> Iterator[_BlockExtent]:
    candidates_by_block: dict[tuple[int, int], list[tuple[Source, Window]]] = defaultdict(list)
    block_count = 0
    for source, source_window in zip(sources, compute_grid_windows(sources, grid), strict=True):
        block_range = source_window.pad(margin_px).scale_down(block_px)
        if aoi is not None:
            block_range &= aoi.window.scale_down(block_px)
        top, left, bottom, right = block_range
        block_count += max(bottom - top, 0) * max(right - left, 0)
        if block_count > MAX_BLOCKS:
            raise InputError(
                f"{source} takes the scan past {MAX_BLOCKS:,} blocks. Check its size and "
                "resolution, or restrict the scan with ",
                Parameter("aoi"),
                ".",
            )
        for position in product(range(top, bottom), range(left, right)):
            candidates_by_block[position].append((source, source_window))

    for (row, column), candidates in candidates_by_block.items():
        block_window = Window(row, column, row + 1, column + 1).scale_up(block_px)
        intersections = (window & block_window for _, window in candidates)
        covered_windows = [window for window in intersections if not window.is_empty]
        if not covered_windows:
            continue
        core = Window.from_windows(covered_windows).snap_outward(CELL_PX)
        padded_window = core.pad(margin_px)
        block_sources = tuple(
            source for source, window in candidates if not (window & padded_window).is_empty
        )
        yield _BlockExtent(block_window, core, block_sources)


def _restrict_extents(
    extents: Iterator[_BlockExtent], aoi: _GridAoi, grid: Grid, margin_px: int
) -> Iterator[_BlockExtent]:
    """Shrink the extents that `aoi` covers in part, and drop those outside it."""
    for extent in extents:
        area = aoi.clip_to_window(extent.core.pad(margin_px))
        if area is None:
            yield extent
            continue
        area_in_core = area.intersection(shapely.box(*extent.core.bounds))
        if not area_in_core.area:
            continue
        core = Window.from_bounds(*area_in_core.bounds).snap_outward(CELL_PX)
        if core.is_empty:
            continue
        if sources := _restrict_sources(extent.sources, area, grid, margin_px):
            yield _BlockExtent(extent.window, core, sources, area)


def _restrict_sources(
    sources: Sequence[Source], area: shapely.Geometry, grid: Grid, margin_px: int
) -> tuple[Source, ...]:
    """Return the sources within `margin_px` of `area`, each limited to the pixels in that range."""
    halo = area.simplify(1).buffer(margin_px + 1, quad_segs=2)
    halo = halo.segmentize(_MAX_SEGMENT_M / grid.gsd)
    restricted_sources = []
    for source in sources:
        assert source.crs and source.transform
        halo_in_crs = shapely.transform(halo, partial(grid.pixels_to_crs, source.crs))
        unwrap = partial(unwrap_points, crs=source.crs, reference_x=source.transform.c)
        halo_in_crs = shapely.transform(halo_in_crs, unwrap)
        halo_px = shapely.transform(halo_in_crs, partial(apply_affine, ~source.transform))
        if halo_px.intersects(shapely.box(*source.window.bounds)):
            restricted_sources.append(replace(source, aoi_px=halo_px))
    return tuple(restricted_sources)


def _find_foreign_area(
    grid: Grid, window: Window, other_zones: shapely.Geometry
) -> shapely.Geometry | None:
    search_box = grid.to_lonlat(shapely.box(*window.pad(64).bounds)).envelope
    (search_box,) = split_at_antimeridian(np.array([search_box]))
    if not other_zones.intersects(search_box):
        return None
    return grid.from_lonlat(other_zones.intersection(search_box).segmentize(0.001))


def _create_block(
    zone_name: str, grid: Grid, extent: _BlockExtent, foreign: shapely.Geometry | None, salt: str
) -> Block:
    fingerprint = compute_fingerprint(
        salt,
        grid.fingerprint_text,
        extent.core,
        [source.identity for source in extent.sources],
        [_serialize_geometry(foreign), _serialize_geometry(extent.area)],
    )
    block_id = BlockId(zone_name, extent.window, fingerprint)
    return Block(block_id, grid, extent.core, extent.sources, foreign, extent.area)


def _serialize_geometry(geometry: shapely.Geometry | None) -> str | None:
    """Changing this encoding invalidates stored blocks."""
    if geometry is None:
        return None
    return geometry.wkt if geometry.is_empty else geometry.wkb_hex


def _compute_lonlat_bounds(blocks: Sequence[Block]) -> np.ndarray:
    """Return the (n, 4) bounds of the blocks' cores, reprojected in one call per grid."""
    bounds = np.empty((len(blocks), 4))
    grid_hashes = np.array([hash(block.grid) for block in blocks])
    for grid_hash in np.unique(grid_hashes):
        indices = np.flatnonzero(grid_hashes == grid_hash).tolist()
        boxes = shapely.box(*np.transpose([blocks[index].core.bounds for index in indices]))
        bounds[indices] = shapely.bounds(blocks[indices[0]].grid.to_lonlat(boxes))
    return bounds
