"""Exporting an atlas raster as Cloud Optimized GeoTIFFs (COGs), one per observed block.

GDAL's COG driver does not write the pixels. It resamples and compresses every tile, although
nearly all tiles of a country hold a single value, and so takes over ten times as long on a sparse
block (see benchmarks/fast_paths.py). The driver only lays out an empty file. The tiles are appended
here, and a constant tile is neither read nor resampled, and is compressed once per value.
"""

import io
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import imagecodecs
import numpy as np
import rasterio
import rasterio.shutil
import tifffile
from affine import Affine
from rasterio.io import MemoryFile

from solarscale.analysis.detections.masks import MaskCorrections
from solarscale.atlas.rasters import GAINED, KEPT, LOST, ChunkReader, ZoneRasters
from solarscale.atlas.shards import MIXED, UNOBSERVED
from solarscale.core.constants import SOFTWARE_NAME
from solarscale.core.storage import StoragePrefix
from solarscale.geo.window import Window
from solarscale.models.spec import SCREENED_OUT

type _TileData = np.ndarray | int
"""The uint8 pixels of a tile, or the value of a constant tile."""

type _PyramidLevel = dict[tuple[int, int], _TileData]
"""Tiles by row and column."""

_TILE_PX = 512
_DEFLATE_LEVEL = 4
"""On sparse tiles, zlib-ng at this level is several times as fast as libdeflate at any."""
_QUADRANTS = ((0, 0), (0, 1), (1, 0), (1, 1))

_PANEL_VALUE_ORDER = (UNOBSERVED, SCREENED_OUT, *range(SCREENED_OUT))
_CHANGE_VALUE_ORDER = (UNOBSERVED, 0, KEPT, LOST, GAINED, *range(KEPT + 1, UNOBSERVED))
"""Pixel values by ascending priority in overviews, so that small panels remain visible."""


@dataclass(frozen=True)
class CogWriter:
    """Writes one variable of one zone. It is picklable, so it can run as a Ray task.

    Attributes:
        rasters: The zone's raster store.
        variable: `probability`, `mask` or `change`.
        output_directory: Receives the files.
        file_prefix: Files are named `{file_prefix}_{block column}_{negated block row}.tif`.
        colormap: The RGB color of each pixel value.
        corrections: The verdicts to apply, if `variable` is `mask`.
    """

    rasters: ZoneRasters
    variable: str
    output_directory: StoragePrefix
    file_prefix: str
    colormap: Mapping[int, tuple[int, ...]]
    corrections: MaskCorrections | None = None

    def write_blocks(self, blocks: Sequence[Window]) -> list[str]:
        """Write a file for each block that has observed pixels, cropped to its observed chunks.

        Args:
            blocks: Block windows, in pixels of the zone's grid.

        Returns:
            The keys of the files written.
        """
        if self.corrections:
            reader = self.corrections.create_reader(self.rasters)
        else:
            reader = ChunkReader(self.rasters, self.variable)
        keys = []
        for block in blocks:
            window = self._find_observed_window(reader, block)
            if window is None:
                continue
            row, column = block.scale_down(block.shape[0])[:2]
            key = f"{self.file_prefix}_{column}_{-row}.tif"
            self.output_directory.write(key, self._encode_window(reader, window))
            keys.append(key)
        return keys

    def _find_observed_window(self, reader: ChunkReader, block: Window) -> Window | None:
        constants = reader.read_constants(block.scale_down(reader.chunk_px))
        observed_chunks = np.argwhere(constants != UNOBSERVED)
        if not len(observed_chunks):
            return None
        top, left = observed_chunks.min(axis=0).tolist()
        bottom, right = (observed_chunks.max(axis=0) + 1).tolist()
        window = Window(top, left, bottom, right).scale_up(reader.chunk_px)
        return window.translate(block.top, block.left) & self.rasters.store.extent

    def _encode_window(self, reader: ChunkReader, window: Window) -> bytes:
        grid = reader.grid
        colormap_items = tuple(self.colormap.items())
        template = _build_template(window.shape, grid.crs, grid.transform, colormap_items)
        origin = grid.transform @ (window.left, window.top)
        value_order = _CHANGE_VALUE_ORDER if self.variable == "change" else _PANEL_VALUE_ORDER
        levels = _iter_pyramid_levels(reader, window, np.array(value_order, np.uint8))
        return template.encode_file(origin, levels)


class _LevelLayout(NamedTuple):
    """The rows and columns of tiles in one pyramid level, and the tags that locate their bytes."""

    tile_grid_shape: tuple[int, ...]
    offsets_tag: tifffile.TiffTag
    byte_counts_tag: tifffile.TiffTag


class _CogTemplate(NamedTuple):
    """A COG without tiles, and the tags that differ between files of the same shape."""

    header: bytes
    tie_point_tag: tifffile.TiffTag
    level_layouts: list[_LevelLayout]

    def encode_file(self, origin: tuple[float, float], levels: Iterator[_PyramidLevel]) -> bytes:
        """Append tiles in the layout that GDAL's header declares.

        The coarsest level comes first. Each tile follows its size, and precedes a copy of its last
        four bytes.
        """
        data = bytearray(self.header)
        _set_tag(data, self.tie_point_tag, [0, 0, 0, *origin, 0])
        for layout, level in reversed(list(zip(self.level_layouts, levels, strict=False))):
            tiles = [_encode_tile(level[index]) for index in np.ndindex(layout.tile_grid_shape)]
            offsets = []
            for tile in tiles:
                offsets.append(len(data) + 4)
                data += struct.pack("<I", len(tile)) + tile + tile[-4:]
            _set_tag(data, layout.offsets_tag, offsets)
            _set_tag(data, layout.byte_counts_tag, [len(tile) for tile in tiles])
        return bytes(data)


def _set_tag(data: bytearray, tag: tifffile.TiffTag, values: Sequence[float]) -> None:
    struct.pack_into(f"<{tag.count}{tag.dataformat[-1]}", data, tag.valueoffset, *values)


@lru_cache(maxsize=1024)
def _build_template(
    shape: tuple[int, int], crs: str, transform: Affine, colormap_items: tuple
) -> _CogTemplate:
    height, width = shape
    profile = {"height": height, "width": width, "count": 1, "dtype": "uint8"}
    options = {"blocksize": _TILE_PX, "compress": "deflate", "resampling": "nearest"}
    with MemoryFile(ext=".vrt") as vrt_file, MemoryFile() as cog_file:
        with rasterio.open(
            vrt_file.name, "w", "VRT", crs=crs, transform=transform, nodata=UNOBSERVED, **profile
        ) as dataset:
            dataset.write_colormap(1, dict(colormap_items))
            dataset.update_tags(TIFFTAG_SOFTWARE=SOFTWARE_NAME)
        rasterio.shutil.copy(vrt_file.name, cog_file.name, driver="COG", sparse_ok=True, **options)
        header = cog_file.read()
    with tifffile.TiffFile(io.BytesIO(header)) as tiff:
        pages = [page.aspage() for page in tiff.pages]
        layouts = [
            _LevelLayout(page.chunked, page.tags["TileOffsets"], page.tags["TileByteCounts"])
            for page in pages
        ]
        return _CogTemplate(header, pages[0].tags["ModelTiepointTag"], layouts)


def _iter_pyramid_levels(
    reader: ChunkReader, window: Window, value_order: np.ndarray
) -> Iterator[_PyramidLevel]:
    """Yield the full resolution, then endlessly the previous level at half the resolution."""
    level = _read_base_level(reader, window)
    while True:
        yield level
        parents = {(row // 2, column // 2) for row, column in level}
        level = {
            (row, column): _downsample_tile(level, row, column, value_order)
            for row, column in parents
        }


def _read_base_level(reader: ChunkReader, window: Window) -> _PyramidLevel:
    row_count, column_count = (-(-side // _TILE_PX) for side in window.shape)
    tiled_window = Window(0, 0, row_count, column_count).scale_up(_TILE_PX)
    tiled_window = tiled_window.translate(window.top, window.left)
    constants = reader.read_constants(tiled_window.scale_down(reader.chunk_px))
    constants = constants.reshape(row_count, -1, column_count, _TILE_PX // reader.chunk_px)
    is_uniform = np.ptp(constants, axis=(1, 3)) == 0
    tile_values = np.where(is_uniform, constants[:, 0, :, 0], MIXED).tolist()

    first_tile = Window(0, 0, _TILE_PX, _TILE_PX).translate(window.top, window.left)
    level: _PyramidLevel = {}
    for row, row_values in enumerate(tile_values):
        for column, value in enumerate(row_values):
            if value == MIXED:
                tile_window = first_tile.translate(row * _TILE_PX, column * _TILE_PX)
                level[row, column] = reader.read_window(tile_window)
            else:
                level[row, column] = value
    return level


def _downsample_tile(
    finer_level: _PyramidLevel, row: int, column: int, value_order: np.ndarray
) -> _TileData:
    children = [finer_level.get((2 * row + y, 2 * column + x), UNOBSERVED) for y, x in _QUADRANTS]
    if all(isinstance(child, int) and child == children[0] for child in children):
        return children[0]
    tile = np.empty((2, _TILE_PX // 2, 2, _TILE_PX // 2), np.uint8)
    for (y, x), child in zip(_QUADRANTS, children, strict=True):
        tile[y, :, x] = child if isinstance(child, int) else _reduce_by_priority(child, value_order)
    return tile.reshape(_TILE_PX, _TILE_PX)


def _reduce_by_priority(pixels: np.ndarray, value_order: np.ndarray) -> np.ndarray:
    """Return the value of each 2 x 2 square that is last in `value_order`, a permutation."""
    ranks = cv2.LUT(pixels, np.argsort(value_order).astype(np.uint8))
    ranks = np.maximum(ranks[::2], ranks[1::2])
    pairs = ranks.view(np.uint16)  # NumPy has no SIMD loop for every other column.
    ranks = np.maximum(pairs.astype(np.uint8), (pairs >> 8).astype(np.uint8))
    return cv2.LUT(ranks, value_order)


def _encode_tile(tile: _TileData) -> bytes:
    if isinstance(tile, int):
        return _encode_constant_tile(tile)
    return bytes(imagecodecs.zlibng_encode(tile, _DEFLATE_LEVEL))


@cache
def _encode_constant_tile(value: int) -> bytes:
    return _encode_tile(np.full((_TILE_PX, _TILE_PX), value, np.uint8))
