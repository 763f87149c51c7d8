"""Mosaicking many sources onto a grid. Where they overlap, the first in the list wins.

`rasterio.merge` and `WarpedVRT` are not used. They resample each file separately, which leaves
seams at file edges, and they provide neither collar detection nor a per-pixel acquisition date.
This module also decodes directly into the output, skips hidden sources, and resamples with OpenCV.
`python -m benchmarks.reading rasterio` compares the two.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from affine import Affine

from solarscale.core.executor import SERIAL_EXECUTOR
from solarscale.core.locations import is_url
from solarscale.geo.crs import apply_affine, unwrap_points
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window
from solarscale.imagery.footprints import compute_grid_windows
from solarscale.imagery.readers.pixels import WindowRead
from solarscale.imagery.reduction import compute_box_px, compute_pixel_offset, reduce_sources
from solarscale.imagery.resampling import fit_affine, resample_pixels
from solarscale.imagery.source import Source

_MAX_CONCURRENT_READS = 16
_MAX_PREFETCHED_READS = 32
_MAX_ACQUISITION_INDEX = 255
_MASK_STRIP_PX = 64
_MAX_WARP_TILE_PX = 1024
_MAX_WARP_TILE_M = 1000
"""Over this distance, any map projection is affine to within a few centimeters."""
_GRID_SNAP_TOLERANCE_PX = 0.501
"""Pixels of the grid's size are shifted by up to half a pixel, which avoids blurring them."""
_LAYER_SNAP_TOLERANCE_PX = 0.02
_MAX_SCALE_DRIFT_PX = 0.1


@dataclass
class MosaicImage:
    """The pixels of one window, and the acquisition that each comes from.

    Attributes:
        window: The extent in grid pixels.
        pixels: (y, x, band) uint8, black where unobserved.
        acquisition_index: (y, x) uint8: 0 where unobserved, otherwise an index into `dates`.
        dates: The date of each acquisition, or None if unknown. Entry 0 is a placeholder.
        errors: One message for each source with `skip_errors` that was not entirely readable.
        has_masked_pixels: Whether a source lacked pixels in its extent, even if another had them.
    """

    window: Window
    pixels: np.ndarray
    acquisition_index: np.ndarray
    dates: list[date | None] = field(default_factory=lambda: [None])
    errors: set[str] = field(default_factory=set)
    has_masked_pixels: bool = False

    @classmethod
    def create_empty(cls, window: Window, band_count: int) -> MosaicImage:
        """Create an image that is entirely unobserved."""
        acquisition_index = np.zeros(window.shape, np.uint8)
        return cls(window, np.zeros((*window.shape, band_count), np.uint8), acquisition_index)

    def register_date(self, acquisition_date: date | None) -> int:
        """Add a date to `dates` and return its index. Dates beyond 255 get the last index."""
        if acquisition_date in self.dates[1:]:
            return self.dates.index(acquisition_date, 1)
        if len(self.dates) <= _MAX_ACQUISITION_INDEX:
            self.dates.append(acquisition_date)
        return len(self.dates) - 1

    def is_fully_observed(self, window: Window) -> bool:
        """Return whether every pixel of `window` is observed."""
        return bool(self.acquisition_index[window.get_slices_in(self.window)].min())

    def has_observed_pixels(self, window: Window) -> bool:
        """Return whether any pixel of `window` is observed."""
        return bool(self.acquisition_index[window.get_slices_in(self.window)].max())

    def fill_unobserved(
        self, window: Window, pixels: np.ndarray, acquisition_index: np.ndarray
    ) -> None:
        """Copy observed `pixels` into the part of `window` that is still unobserved."""
        slices = window.get_slices_in(self.window)
        is_copied = (acquisition_index > 0) & (self.acquisition_index[slices] == 0)
        if is_copied.all():
            self.pixels[slices] = pixels
            self.acquisition_index[slices] = acquisition_index
        else:
            mask = is_copied.view(np.uint8)
            cv2.copyTo(pixels, mask, self.pixels[slices])
            cv2.copyTo(acquisition_index, mask, self.acquisition_index[slices])


@dataclass
class MosaicLayer:
    """Sources on one pixel grid. They are joined before resampling, which leaves no seams.

    Attributes:
        crs: The CRS of the sources.
        transform: From the layer's pixels to `crs`.
        members: Each source with its extent in the layer's pixels.
    """

    crs: str
    transform: Affine
    members: list[tuple[Source, Window]] = field(default_factory=list)

    def matches_grid(self, grid: Grid) -> bool:
        """Return whether the layer needs no resampling."""
        return (self.crs, self.transform) == (grid.crs, grid.transform)

    @property
    def reference_x(self) -> float:
        """An x coordinate of the first member. `transform` has its origin near that of `crs`."""
        source, _ = self.members[0]
        assert source.transform
        return source.transform.c

    def is_across_antimeridian(self, source: Source) -> bool:
        """Return whether the 180° meridian separates the members from a source in `crs`."""
        assert source.transform
        corner = np.array([source.transform.c, source.transform.f])
        return bool(unwrap_points(corner, self.crs, self.reference_x)[0] != corner[0])


class WarpTile(NamedTuple):
    """A window of the grid, its transform to a layer's pixels, and the pixels that it needs."""

    window: Window
    to_layer: Affine
    layer_window: Window
    box_px: int


def read_mosaic(
    sources: Sequence[Source],
    grid: Grid,
    window: Window,
    bands: tuple[str, ...],
    executor: Executor = SERIAL_EXECUTOR,
) -> MosaicImage:
    """Read sources into one image, resampling those that are not aligned with `grid`.

    Args:
        sources: Georeferenced sources, highest priority first.
        grid: The target grid.
        window: The part of `grid` to read.
        bands: The names of the bands to read.
        executor: Decodes and resamples tiles. It must run them in this process.

    Returns:
        The image of `window`.

    Raises:
        ReadError: A source without `skip_errors` cannot be read.
    """
    image = MosaicImage.create_empty(window, len(bands))
    for layer in group_into_layers(reduce_sources(sources, grid.gsd), grid):
        if layer.matches_grid(grid):
            _paste_layer(image, layer, bands, executor)
        else:
            _warp_layer(image, layer, grid, bands, executor)
    return image


def group_into_layers(sources: Sequence[Source], grid: Grid) -> list[MosaicLayer]:
    """Group consecutive sources whose pixels are aligned, preserving their priority."""
    layers: list[MosaicLayer] = []
    for source in sources:
        extent = _snap_source(source, grid.crs, grid.transform, _GRID_SNAP_TOLERANCE_PX)
        if extent is not None:
            if not layers or not layers[-1].matches_grid(grid):
                layers.append(MosaicLayer(grid.crs, grid.transform))
        elif layers and not layers[-1].is_across_antimeridian(source):
            layer = layers[-1]
            extent = _snap_source(source, layer.crs, layer.transform, _LAYER_SNAP_TOLERANCE_PX)
        if extent is None:
            layers.append(_start_layer(source))
        else:
            layers[-1].members.append((source, extent))
    return layers


def _start_layer(source: Source) -> MosaicLayer:
    assert source.crs and source.transform
    row, column = compute_pixel_offset(source)
    transform = source.transform @ Affine.translation(-column, -row)
    return MosaicLayer(source.crs, transform, [(source, source.window.translate(row, column))])


def _snap_source(source: Source, crs: str, transform: Affine, tolerance_px: float) -> Window | None:
    """Return the extent of `source` on a pixel grid, or None if its pixels are not aligned."""
    assert source.transform
    corners = np.array([(0, 0), (source.width, 0), (0, source.height)])
    offsets = apply_affine(~transform, apply_affine(source.transform, corners)) - corners
    integer_offset = np.floor(offsets[0] + 0.4999)
    is_aligned = (
        source.crs == crs
        and np.abs(offsets[0] - integer_offset).max() <= tolerance_px
        and np.ptp(offsets, axis=0).max() < _MAX_SCALE_DRIFT_PX
    )
    if not is_aligned:
        return None
    return source.window.translate(int(integer_offset[1]), int(integer_offset[0]))


def _paste_layer(
    image: MosaicImage, layer: MosaicLayer, bands: tuple[str, ...], executor: Executor
) -> None:
    """Copy a layer that has the image's grid. Disjoint sources are decoded concurrently."""
    pending: deque[tuple[Window, Callable[[], None]]] = deque()

    def finish_pending() -> None:
        while pending:
            _, finish_paste = pending.popleft()
            finish_paste()

    for window, read in _iter_reads(layer, image.window):
        overlaps_pending = any(not (window & other).is_empty for other, _ in pending)
        if overlaps_pending or len(pending) == _MAX_CONCURRENT_READS:
            finish_pending()
        if not image.is_fully_observed(window):
            pending.append((window, _start_paste(image, window, read, bands, executor)))
    finish_pending()


def _iter_reads(layer: MosaicLayer, window: Window) -> Iterator[tuple[Window, WindowRead]]:
    """Prefetch remote sources well ahead of use, unless earlier footprints cover them."""
    queue: deque[tuple[Window, WindowRead]] = deque()
    prefetched_area = shapely.Polygon()
    for source, extent in layer.members:
        overlap = extent & window
        if overlap.is_empty:
            continue
        read = WindowRead(source, overlap.translate(-extent.top, -extent.left))
        box = shapely.box(*overlap.bounds)
        if is_url(source.path) and not prefetched_area.covers(box):
            prefetched_area = prefetched_area.union(box)
            read.prefetch_tiles()
        queue.append((overlap, read))
        if len(queue) > _MAX_PREFETCHED_READS:
            yield queue.popleft()
    while queue:
        yield queue.popleft()


def _start_paste(
    image: MosaicImage, window: Window, read: WindowRead, bands: tuple[str, ...], executor: Executor
) -> Callable[[], None]:
    """Start decoding, directly into `image` if `window` is empty. Return the completion step."""
    date_index = image.register_date(read.source.acquisition_date)
    needs_buffer = image.has_observed_pixels(window)
    target = MosaicImage.create_empty(window, len(bands)) if needs_buffer else image
    slices = window.get_slices_in(target.window)
    pixels = target.pixels[slices]
    acquisition_index = target.acquisition_index[slices]
    wait_for_tiles = read.start_decoding(pixels, bands, executor)

    def finish_paste() -> None:
        missing = wait_for_tiles()
        if read.errors:
            image.errors.add(min(read.errors))
        acquisition_index[...] = date_index
        if missing is not None:
            image.has_masked_pixels = True
            _zero_masked(missing, pixels, acquisition_index)
        if needs_buffer:
            image.fill_unobserved(window, pixels, acquisition_index)

    return finish_paste


def _zero_masked(mask: np.ndarray, *arrays: np.ndarray) -> None:
    for strip in Window(0, 0, *mask.shape).iter_tiles(_MASK_STRIP_PX, mask.shape[1]):
        strip_mask = mask[strip.slices]
        if strip_mask.any():
            for array in arrays:
                values = array[strip.slices]
                cv2.copyTo(np.zeros_like(values), strip_mask.view(np.uint8), values)


def _warp_layer(
    image: MosaicImage, layer: MosaicLayer, grid: Grid, bands: tuple[str, ...], executor: Executor
) -> None:
    """Resample a layer into `image`: decode one swath at a time, and warp it in small tiles."""
    for swath in iter_warp_swaths(layer, grid, image.window):
        tiles = [tile for tile in swath if not image.is_fully_observed(tile.window)]
        if not tiles:
            continue
        layer_window = Window.from_windows(tile.layer_window for tile in tiles)
        layer_image = MosaicImage.create_empty(layer_window, len(bands))
        # Both images append to the same list and set, so their acquisition indices agree.
        layer_image.dates = image.dates
        layer_image.errors = image.errors
        _paste_layer(layer_image, layer, bands, executor)
        image.has_masked_pixels |= layer_image.has_masked_pixels
        list(executor.map(partial(warp_tile, image, layer_image), tiles))


def iter_warp_swaths(layer: MosaicLayer, grid: Grid, window: Window) -> Iterator[list[WarpTile]]:
    """Split the part of `window` that `layer` covers into tiles, grouped for decoding."""
    sources = [source for source, _ in layer.members]
    overlap = Window.from_windows(compute_grid_windows(sources, grid)) & window
    if overlap.is_empty:
        return
    layer_extent = Window.from_windows(extent for _, extent in layer.members)
    to_layer = fit_affine(grid, overlap, layer.crs, layer.transform, layer.reference_x)
    scale = math.sqrt(abs(to_layer.determinant))  # Layer pixels per grid pixel.
    box_px = compute_box_px(scale)
    tile_px = max(16, int(min(_MAX_WARP_TILE_PX / max(scale, 1), _MAX_WARP_TILE_M / grid.gsd)))

    # Wide swaths decode each row of a striped file once, but most of a wide swath's bounding box
    # would be wasted on a rotated file.
    is_rotated = abs(to_layer.d) > 0.01 * abs(to_layer.a)
    swath_shape = (5 * tile_px, 5 * tile_px) if is_rotated else (3 * tile_px, 12 * tile_px)
    for swath in overlap.iter_tiles(*swath_shape):
        tiles = []
        for tile in swath.iter_tiles(tile_px):
            to_layer = fit_affine(grid, tile, layer.crs, layer.transform, layer.reference_x)
            tiles.append(plan_warp_tile(tile, to_layer, layer_extent, box_px))
        yield list(filter(None, tiles))


def plan_warp_tile(
    window: Window, to_layer: Affine, layer_extent: Window, box_px: int
) -> WarpTile | None:
    """Find the layer pixels that `window` needs. Returns None if none is in `layer_extent`."""
    rows, columns = window.shape
    corners = apply_affine(to_layer, [(0, 0), (columns, 0), (0, rows), (columns, rows)])
    bounding_window = Window.from_bounds(*corners.min(0), *corners.max(0))
    layer_window = bounding_window.pad(2 * box_px) & layer_extent
    if layer_window.is_empty:
        return None
    return WarpTile(window, to_layer, layer_window.snap_outward(box_px), box_px)


def warp_tile(image: MosaicImage, layer_image: MosaicImage, tile: WarpTile) -> None:
    """Resample `layer_image` into the unobserved pixels of `tile.window` in `image`."""
    if not layer_image.has_observed_pixels(tile.layer_window):
        return
    slices = tile.layer_window.get_slices_in(layer_image.window)
    layer_to_input = Affine.translation(-tile.layer_window.left, -tile.layer_window.top)
    pixels, acquisition_index = resample_pixels(
        layer_image.pixels[slices],
        layer_image.acquisition_index[slices],
        layer_to_input @ tile.to_layer,
        tile.box_px,
        tile.window.shape,
    )
    image.fill_unobserved(tile.window, pixels, acquisition_index)
