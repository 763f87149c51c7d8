"""Per-pixel change maps on the later year's grid. Chunks without panels are never decoded."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from solarscale.analysis.detections.masks import MaskCorrections
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.rasters import GAINED, KEPT, LOST, ChunkReader, RasterStore, ZoneRasters
from solarscale.atlas.schemas import get_row_bounds
from solarscale.atlas.shards import MIXED, UNOBSERVED, Shard
from solarscale.geo.boxes import (
    compute_box_areas,
    compute_box_centers,
    compute_total_bounds,
    pad_lonlat_boxes,
)
from solarscale.geo.crs import LONLAT, compute_meters_per_degree
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window

CHANGE_COLORS = {0: (245, 245, 245), GAINED: (0, 114, 178), LOST: (213, 94, 0), KEPT: (90, 90, 90)}
"""The RGB color of each change code."""
_SHIFT_COLUMNS = ["shift_east_m", "shift_north_m"]
_NUMERIC_COLUMNS = ["previous_year", "inferred", "confirmed", *_SHIFT_COLUMNS]
_COLUMNS = [*_NUMERIC_COLUMNS, "status", "bbox"]
_READ_MARGIN_M = 310
"""It exceeds the longest possible shift."""
_BOX_MARGIN_PX = 2
_OUTLINE_MARGIN_M = 3
"""The distance by which the other year's outline of an unchanged site may exceed its box."""
_NO_REPLACEMENT = 0

type _ChunkOrigin = tuple[int, int]
"""The top and left of a chunk, in pixels."""
type _ShiftsByYear = dict[int, tuple[int, int]]
"""The pixels down and right from each earlier year."""


class _SiteWindow(NamedTuple):
    """A site's pixels, and the code that replaces GAINED and LOST there, or _NO_REPLACEMENT."""

    window: Window
    replacement: int


@dataclass(frozen=True)
class ChangeMapWriter:
    """Writes the change map of one zone and year. It is pickled for Ray tasks.

    Attributes:
        year: The mapped year.
        later: The zone's rasters in the mapped year.
        earlier: The zone's rasters in the years before it, newest first.
        corrections: The verdicts on the masks of all these years.
        changes: The mapped year's `changes` table.
        store: The destination.
    """

    year: int
    later: ZoneRasters
    earlier: dict[int, ZoneRasters]
    corrections: dict[int, MaskCorrections]
    changes: TableFile
    store: RasterStore

    def write_blocks(self, blocks: Sequence[Window]) -> None:
        """Write one shard of change codes for each of `blocks`, which should be neighbors."""
        later = self.corrections[self.year].create_reader(self.later)
        earlier = {
            year: self.corrections[year].create_reader(rasters)
            for year, rasters in self.earlier.items()
        }
        chunk_px = later.chunk_px
        shifts, sites = self._index_changes(blocks, chunk_px)
        margin_px = round(_OUTLINE_MARGIN_M / later.grid.gsd)
        for block in blocks:
            constant_codes = _compute_constant_codes(
                later, list(earlier.values()), block.scale_down(chunk_px)
            )
            # A shift can move earlier panels into a chunk that is empty in both years.
            for row, column in np.argwhere(constant_codes == 0).tolist():
                origin = block.top + row * chunk_px, block.left + column * chunk_px
                if origin in sites:
                    constant_codes[row, column] = MIXED
            shard = Shard(block)
            shard.fill_constants(constant_codes)
            for row, column in np.argwhere(constant_codes == MIXED).tolist():
                top = block.top + row * chunk_px
                left = block.left + column * chunk_px
                chunk = Window(top, left, top + chunk_px, left + chunk_px)
                chunk_shifts = shifts.get((top, left), {})
                earlier_mask = _read_last_observed(earlier, later.grid, chunk, chunk_shifts)
                codes = _compute_change_codes(earlier_mask, later.read_window(chunk))
                _apply_site_statuses(codes, chunk, sites.get((top, left), []), margin_px)
                shard[chunk] = codes
            self.store.write_shard(self.later.root, "change", shard)

    def _index_changes(
        self, blocks: Sequence[Window], chunk_px: int
    ) -> tuple[dict[_ChunkOrigin, _ShiftsByYear], dict[_ChunkOrigin, list[_SiteWindow]]]:
        """Return each chunk's shifts, and its sites in descending order of size."""
        grid = self.later.grid
        block_bounds = compute_total_bounds(self.later.compute_lonlat_bounds(blocks))
        rows = self.changes.read(pad_lonlat_boxes(block_bounds, _READ_MARGIN_M), _COLUMNS)
        rows = rows.filter(rows["previous_year"].is_valid())
        windows, shifts_px = _project_changes(rows, grid)

        # A row has the outline of one of two years, so its box is padded to include the other.
        padding_px = np.abs(shifts_px)
        padded_windows = windows + np.hstack([-padding_px, padding_px])
        has_shift = rows["shift_east_m"].is_valid().to_numpy()
        previous_years = rows["previous_year"].to_numpy()[has_shift]
        shifts = _index_shifts(
            padded_windows[has_shift], previous_years, shifts_px[has_shift], chunk_px
        )

        sites: dict[_ChunkOrigin, list[_SiteWindow]] = defaultdict(list)
        margin_px = round(_OUTLINE_MARGIN_M / grid.gsd)
        for site in _iter_site_windows(rows, windows, shifts_px):
            top, left, bottom, right = site.window.pad(margin_px)
            tops = range(top // chunk_px * chunk_px, bottom, chunk_px)
            for origin in product(tops, range(left // chunk_px * chunk_px, right, chunk_px)):
                sites[origin].append(site)
        return shifts, sites


def compute_mapped_digest(changes: TableFile) -> str:
    """Return the SHA-256 of the columns of `changes` that a change map depends on."""
    digest = hashlib.sha256()
    for rows in changes.iter_row_groups(None, _COLUMNS):
        values = [rows[name].cast(pa.float64()).to_numpy() for name in _NUMERIC_COLUMNS]
        digest.update(np.column_stack([*values, get_row_bounds(rows)]).tobytes())
        digest.update(",".join(rows["status"].to_pylist()).encode())
    return digest.hexdigest()


def _iter_site_windows(
    rows: pa.Table, windows: np.ndarray, shifts_px: np.ndarray
) -> Iterator[_SiteWindow]:
    """Yield the windows of change rows in the later year, in descending order of size."""
    statuses = rows["status"].to_numpy()
    is_unknown = (statuses == "unobserved") | ~rows["confirmed"].to_numpy()
    replacements = np.select(
        [is_unknown, statuses == "unchanged"], [UNOBSERVED, KEPT], _NO_REPLACEMENT
    )
    # A removed row has the earlier outline. An inferred or unobserved row may have either one.
    is_later = statuses != "removed"
    is_earlier = ~is_later | (statuses == "unobserved") | rows["inferred"].to_numpy()
    windows = np.vstack([windows[is_later], (windows + np.tile(shifts_px, 2))[is_earlier]])
    replacements = np.concatenate([replacements[is_later], replacements[is_earlier]])
    order = np.argsort(-compute_box_areas(windows), stable=True)
    for edges, code in zip(windows[order].tolist(), replacements[order].tolist(), strict=True):
        yield _SiteWindow(Window(*edges), code)


def _apply_site_statuses(
    codes: np.ndarray, chunk: Window, sites: list[_SiteWindow], margin_px: int
) -> None:
    """Replace GAINED and LOST in `codes` at the `sites` that have no confirmed change.

    Where windows overlap, a box takes precedence over a margin, and a smaller box over a larger.
    """
    layers = [
        _SiteWindow(window.pad(margin_px), replacement)
        for window, replacement in sites
        if replacement != _NO_REPLACEMENT
    ]
    if not layers:
        return
    if len({site.replacement for site in sites}) > 1:
        layers += sites
    original_codes = codes.copy()
    for window, replacement in layers:
        top, left, bottom, right = window.translate(-chunk.top, -chunk.left)
        pixels = slice(max(top, 0), max(bottom, 0)), slice(max(left, 0), max(right, 0))
        codes[pixels] = _build_code_table(replacement).take(original_codes[pixels])


@cache
def _build_code_table(replacement: int) -> np.ndarray:
    table = np.arange(256, dtype=np.uint8)
    if replacement != _NO_REPLACEMENT:
        table[[GAINED, LOST]] = replacement
    return table


def _project_changes(rows: pa.Table, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Convert the boxes and shifts of change rows to grid pixels.

    Returns:
        (n, 4) windows as top, left, bottom and right, and (n, 2) shifts down and right.
    """
    bounds = get_row_bounds(rows)
    centers = compute_box_centers(bounds)
    meters_per_degree = compute_meters_per_degree(centers[:, 1])
    centers_xy = grid.crs_to_pixels(LONLAT, centers)

    # (n, 2, 2): the pixel offsets of one meter east and of one meter north, a 90 degree rotation.
    east_xy = grid.crs_to_pixels(LONLAT, centers + (1, 0) / meters_per_degree) - centers_xy
    north_xy = east_xy[:, ::-1] * (1, -1)
    jacobians = np.stack([east_xy, north_xy], axis=1)

    shifts_m = np.column_stack([rows[name].fill_null(0.0).to_numpy() for name in _SHIFT_COLUMNS])
    shifts_xy = np.round(np.einsum("ni,nij->nj", shifts_m, jacobians)).astype(int)
    half_sizes_m = (bounds[:, 2:] - centers) * meters_per_degree
    half_sizes_xy = np.einsum("ni,nij->nj", half_sizes_m, np.abs(jacobians))
    half_sizes_xy = half_sizes_xy + _BOX_MARGIN_PX
    top_left = np.floor(centers_xy - half_sizes_xy)[:, ::-1]
    bottom_right = np.ceil(centers_xy + half_sizes_xy)[:, ::-1]
    return np.hstack([top_left, bottom_right]).astype(int), shifts_xy[:, ::-1]


def _index_shifts(
    windows: np.ndarray, previous_years: np.ndarray, shifts_px: np.ndarray, chunk_px: int
) -> dict[_ChunkOrigin, _ShiftsByYear]:
    """Assign each row's shift to the chunks that its window touches. Later rows take precedence."""
    starts = windows[:, :2] // chunk_px * chunk_px
    stops = (windows[:, 2:] - 1) // chunk_px * chunk_px + 1
    entries = np.column_stack([starts, stops, previous_years, shifts_px])
    # Neighboring rows usually give the same entry, so consecutive duplicates are skipped.
    is_distinct = np.ones(len(entries), bool)
    is_distinct[1:] = (entries[1:] != entries[:-1]).any(axis=1)
    shifts: dict[_ChunkOrigin, _ShiftsByYear] = defaultdict(dict)
    for top, left, bottom, right, year, dy, dx in entries[is_distinct].tolist():
        for origin in product(range(top, bottom, chunk_px), range(left, right, chunk_px)):
            shifts[origin][year] = dy, dx
    return shifts


def _compute_constant_codes(
    later: ChunkReader, earlier: list[ChunkReader], chunks: Window
) -> np.ndarray:
    """Return 0, UNOBSERVED or MIXED for each chunk of a window whose unit is the chunk."""
    earlier_values = np.full(chunks.shape, UNOBSERVED, np.int16)
    for reader in earlier:
        is_unobserved = earlier_values == UNOBSERVED
        if is_unobserved.any():
            values = _read_resampled_constants(reader, chunks, later.grid.gsd / reader.grid.gsd)
            earlier_values = np.where(is_unobserved, values, earlier_values)
    later_values = later.read_constants(chunks)
    is_unobserved = (later_values == UNOBSERVED) | (earlier_values == UNOBSERVED)
    is_empty = (later_values == 0) & (earlier_values == 0)
    return np.select([is_unobserved, is_empty], [UNOBSERVED, 0], MIXED)


def _read_resampled_constants(reader: ChunkReader, chunks: Window, scale: float) -> np.ndarray:
    """Read constants for the chunks of a grid with the same origin and `scale` times the GSD."""
    if scale == 1:
        return reader.read_constants(chunks)
    row_edges = np.arange(chunks.top, chunks.bottom + 1) * scale
    column_edges = np.arange(chunks.left, chunks.right + 1) * scale
    top, left = np.floor([row_edges[0], column_edges[0]]).astype(int)
    bottom, right = np.ceil([row_edges[-1], column_edges[-1]]).astype(int)
    values = reader.read_constants(Window(top, left, bottom, right))
    # Each pass reduces the first axis and transposes.
    for edges in (row_edges - top, column_edges - left):
        strips = [values[int(start) : int(np.ceil(stop))] for start, stop in pairwise(edges)]
        values = np.array([np.where(np.ptp(strip, axis=0), MIXED, strip[0]) for strip in strips]).T
    return values


def _read_last_observed(
    earlier: dict[int, ChunkReader], grid: Grid, chunk: Window, shifts: _ShiftsByYear
) -> np.ndarray:
    """Read each pixel's last observed mask value, shifted and resampled onto `chunk` of `grid`."""
    mask = None
    for year, reader in earlier.items():
        if mask is not None and mask.max() != UNOBSERVED:
            break
        dy, dx = shifts.get(year, (0, 0))
        values = _read_resampled(reader, chunk.translate(-dy, -dx), grid.gsd / reader.grid.gsd)
        mask = values if mask is None else np.where(mask == UNOBSERVED, values, mask)
    assert mask is not None
    return mask


def _read_resampled(reader: ChunkReader, window: Window, scale: float) -> np.ndarray:
    """Read `window` of a grid with `scale` times the reader's GSD, by nearest neighbor."""
    if scale == 1:
        return reader.read_window(window)
    rows = np.floor((np.arange(window.top, window.bottom) + 0.5) * scale).astype(int)
    columns = np.floor((np.arange(window.left, window.right) + 0.5) * scale).astype(int)
    source = Window(int(rows[0]), int(columns[0]), int(rows[-1]) + 1, int(columns[-1]) + 1)
    values = reader.read_window(source)
    return values.take(rows - source.top, axis=0).take(columns - source.left, axis=1)


def _compute_change_codes(earlier_mask: np.ndarray, later_mask: np.ndarray) -> np.ndarray:
    """Combine two masks. GAINED is bit 0, LOST is bit 1, and KEPT is both."""
    if max(earlier_mask.max(), later_mask.max()) <= 1:  # One class, fully observed.
        codes = earlier_mask + earlier_mask
        return np.bitwise_or(codes, later_mask, out=codes)
    codes = (earlier_mask > 0).view(np.uint8) * np.uint8(LOST) | (later_mask > 0).view(np.uint8)
    codes[(earlier_mask == UNOBSERVED) | (later_mask == UNOBSERVED)] = UNOBSERVED
    return codes
