"""An atlas's rasters: one Zarr store per run and zone, and reading it by window."""

import json
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import batched
from typing import TYPE_CHECKING

import numpy as np
import shapely
from affine import Affine
from pyproj import CRS

from solarscale.atlas.integrity import RunInventory, build_missing_data_error, report_missing_data
from solarscale.atlas.layout import get_run_key, parse_block_result_key
from solarscale.atlas.parquet import TableFile
from solarscale.atlas.schemas import decode_geometries, get_row_bounds
from solarscale.atlas.shards import UNOBSERVED, Shard, compute_chunk_px
from solarscale.atlas.store import Atlas
from solarscale.core.storage import StoragePrefix
from solarscale.geo.boxes import compute_hilbert_keys
from solarscale.geo.crs import LONLAT
from solarscale.geo.grid import Grid
from solarscale.geo.window import Window

if TYPE_CHECKING:
    import zarr

SCAN_VARIABLES = {
    "probability": "0 to 250 for a probability of 0 to 1; 254 screened out; 255 unobserved",
    "mask": "0 background, else the class; 255 unobserved",
}
"""The variables of a scan's store, each with its stored `comment` attribute."""

GAINED = 1
LOST = 2
KEPT = 3
CHANGE_VARIABLES = {"change": "0 no panel in either year; 1 gained; 2 lost; 3 kept; 255 unobserved"}

_METADATA_FILE = "zarr.json"


@dataclass(frozen=True)
class RasterStore:
    """The layout of one Zarr store. Methods take the atlas's directory as `root`.

    Attributes:
        key: The store's key in the atlas.
        extent: The arrays' window on the zone's grid. It starts at a block corner, so each block
            is one shard and has one writer.
        block_px: The side of a block.
    """

    key: str
    extent: Window
    block_px: int

    @classmethod
    def open(cls, root: StoragePrefix, key: str, grid: Grid, block_px: int) -> RasterStore:
        """Read the extent on `grid` of the existing store at `key`."""
        metadata_key = f"{key}/{_METADATA_FILE}"
        with report_missing_data(root, metadata_key):
            metadata = json.loads(root.read(metadata_key))
        arrays = metadata["consolidated_metadata"]["metadata"]
        x, _, _, y, _, _ = map(float, arrays["spatial_ref"]["attributes"]["GeoTransform"].split())
        left, top = map(round, grid.crs_to_pixels(grid.crs, (x, y)).tolist())
        (height,) = arrays["y"]["shape"]
        (width,) = arrays["x"]["shape"]
        return cls(key, Window(top, left, top + height, left + width), block_px)

    def select_blocks(self, keys: Iterable[str], variable: str) -> set[Window]:
        """Return the windows of the blocks whose shard of `variable` is among `keys`."""
        pattern = re.compile(rf"{re.escape(self.key)}/{variable}/c/(\d+)/(\d+)")
        blocks = set()
        for match in filter(None, map(pattern.fullmatch, keys)):
            row, column = map(int, match.groups())
            block = Window(row, column, row + 1, column + 1).scale_up(self.block_px)
            blocks.add(block.translate(self.extent.top, self.extent.left))
        return blocks

    def list_required_keys(self, variables: Collection[str], blocks: Iterable[Window]) -> list[str]:
        """Return the keys of the store's metadata, its coordinates and the shards of `blocks`."""
        arrays = [*variables, "x", "y", "spatial_ref"]
        names = [_METADATA_FILE, "x/c/0", "y/c/0", *(f"{name}/{_METADATA_FILE}" for name in arrays)]
        shard_keys = [self.get_shard_key(name, block) for block in blocks for name in variables]
        return [*(f"{self.key}/{name}" for name in names), *shard_keys]

    def get_shard_key(self, variable: str, block: Window) -> str:
        """Return the key of the shard of `variable` that stores `block`."""
        row = (block.top - self.extent.top) // self.block_px
        column = (block.left - self.extent.left) // self.block_px
        return f"{self.key}/{variable}/c/{row}/{column}"

    def read_shard(self, root: StoragePrefix, variable: str, block: Window) -> Shard:
        """Read the shard of `block`, or raise MissingDataError."""
        key = self.get_shard_key(variable, block)
        with report_missing_data(root, key):
            return Shard(block, root.read(key))

    def write_shard(self, root: StoragePrefix, variable: str, shard: Shard) -> None:
        """Create or replace the shard at `shard.window`."""
        root.write(self.get_shard_key(variable, shard.window), shard.to_bytes())

    def write_metadata(self, root: StoragePrefix, grid: Grid, variables: Mapping[str, str]) -> None:
        """Write the store's metadata and coordinates. Existing shards are preserved.

        Args:
            root: The atlas's directory.
            grid: The zone's grid.
            variables: The name of each uint8 array, with a description of its values.
        """
        import zarr
        from zarr.codecs import ZstdCodec

        files: dict = {}
        group = zarr.create_group(zarr.storage.MemoryStore(files), zarr_format=3)
        _create_coordinates(group, grid, self.extent)
        for name, description in variables.items():
            group.create_array(
                name,
                shape=self.extent.shape,
                dtype="uint8",
                chunks=(compute_chunk_px(self.block_px),) * 2,
                shards=(self.block_px,) * 2,
                compressors=ZstdCodec(level=1),
                fill_value=UNOBSERVED,
                dimension_names=["y", "x"],
                attributes={
                    "comment": description,
                    "grid_mapping": "spatial_ref",
                    "coordinates": "spatial_ref",
                },
            )
        # Zarr warns that consolidated metadata is an extension of format 3.
        with warnings.catch_warnings(action="ignore"):
            zarr.consolidate_metadata(group.store)

        def write_file(name: str) -> None:
            root.write(f"{self.key}/{name}", files[name].to_bytes())

        # The root metadata is written last, because it makes the store readable.
        list(root.map_concurrently(write_file, sorted(files.keys() - {_METADATA_FILE})))
        write_file(_METADATA_FILE)


def _create_coordinates(group: zarr.Group, grid: Grid, extent: Window) -> None:
    """Add the CF coordinates of pixel centers, and the grid mapping."""
    transform = grid.transform @ Affine.translation(extent.left, extent.top)
    height, width = extent.shape
    y = transform.f + transform.e * (np.arange(height) + 0.5)
    x = transform.c + transform.a * (np.arange(width) + 0.5)
    for name, values in (("y", y), ("x", x)):
        group.create_array(
            name,
            data=values,
            chunks=(len(values),),
            dimension_names=[name],
            attributes={"standard_name": f"projection_{name}_coordinate", "units": "metre"},
        )
    group.create_array(
        "spatial_ref",
        shape=(),
        dtype="int32",
        attributes={
            "crs_wkt": CRS(grid.crs).to_wkt(),
            "GeoTransform": " ".join(map(repr, transform.to_gdal())),
        },
    )


@dataclass(frozen=True)
class ZoneRasters:
    """The rasters of one zone in one year.

    Attributes:
        root: The atlas's directory.
        store: Their store.
        grid: Their grid.
        has_shard: Whether each block of the store's extent has shards. Other blocks are unobserved.
    """

    root: StoragePrefix
    store: RasterStore
    grid: Grid
    has_shard: np.ndarray = field(compare=False)

    @classmethod
    def from_blocks(
        cls, root: StoragePrefix, store: RasterStore, grid: Grid, blocks: Iterable[Window]
    ) -> ZoneRasters:
        """Return rasters in which exactly `blocks` must have shards."""
        extent = store.extent.snap_outward(store.block_px).scale_down(store.block_px)
        has_shard = np.zeros(extent.shape, bool)
        for block in blocks:
            has_shard[block.scale_down(store.block_px).get_slices_in(extent)] = True
        return cls(root, store, grid, has_shard)

    def list_blocks(self) -> list[Window]:
        """Return the windows of the blocks that have shards."""
        side = self.store.block_px
        first_block = Window(0, 0, side, side).translate(*self.store.extent[:2])
        offsets = np.argwhere(self.has_shard) * side
        return [first_block.translate(*offset) for offset in offsets.tolist()]

    def contains_pixels(self, pixels: np.ndarray) -> np.ndarray:
        """Return whether each of (n, 2) pixel coordinates is in a block that has shards."""
        top, left = self.store.extent[:2]
        indices = np.floor((pixels[:, ::-1] - (top, left)) / self.store.block_px)
        is_inside = ((indices >= 0) & (indices < self.has_shard.shape)).all(axis=1)
        rows, columns = indices[is_inside].astype(int).T
        is_inside[is_inside.copy()] = self.has_shard[rows, columns]
        return is_inside

    def verify_files(self, inventory: RunInventory, variables: Collection[str]) -> None:
        """Raise MissingDataError if a file of `variables` or of the metadata is unreadable."""
        keys = self.store.list_required_keys(variables, self.list_blocks())
        inventory.verify_keys(keys, self.store.block_px)

    def compute_lonlat_bounds(self, windows: Sequence[Window]) -> np.ndarray:
        """Return the (n, 4) CRS84 boxes around the corners of `windows`."""
        pixel_bounds = np.array([window.bounds for window in windows]).reshape(-1, 4)
        return self.grid.compute_lonlat_bounds(pixel_bounds)

    def batch_blocks(self, variable: str, size: int) -> list[tuple[Window, ...]]:
        """Split the stored blocks of `variable` into batches of at most `size` nearby blocks."""
        blocks = self.list_blocks()
        order = np.argsort(compute_hilbert_keys(self.compute_lonlat_bounds(blocks)))
        return list(batched((blocks[index] for index in order), size, strict=False))


def open_year_rasters(atlas: Atlas, year: int) -> dict[str, ZoneRasters]:
    """Return the scan rasters of a published year, by zone name.

    Raises:
        MissingDataError: A file of the rasters is missing or corrupt.
    """
    record = atlas.get_year(year)
    inventory = RunInventory.read(atlas.root, record.run)
    rasters = {}
    for zone, key in record.rasters.items():
        grid = atlas.manifest.zones[zone].create_grid(record.settings.gsd)
        store = RasterStore.open(atlas.root, key, grid, atlas.manifest.block_px)
        blocks = [
            block
            for variable in SCAN_VARIABLES
            for block in store.select_blocks(inventory.versions, variable)
        ]
        blocks += _select_result_blocks(inventory, zone, store.block_px)
        rasters[zone] = ZoneRasters.from_blocks(atlas.root, store, grid, blocks)
        rasters[zone].verify_files(inventory, SCAN_VARIABLES)
    if not _is_coverage_stored(atlas.get_scan_table("coverage", year), rasters.values()):
        raise build_missing_data_error(atlas.root, get_run_key(record.run), "incomplete")
    return rasters


def _select_result_blocks(inventory: RunInventory, zone: str, block_px: int) -> list[Window]:
    positions = filter(None, (parse_block_result_key(key, zone) for key in inventory.versions))
    return [
        Window(row, column, row + 1, column + 1).scale_up(block_px) for row, column in positions
    ]


def _is_coverage_stored(coverage: TableFile, zone_rasters: Collection[ZoneRasters]) -> bool:
    """Each row of `coverage` is within one block, so it reveals a block that lost all files."""
    for rows in coverage.iter_row_groups(columns=["geometry", "bbox"]):
        west, _, east, _ = get_row_bounds(rows).T
        # The planar interior of a polygon that crosses 180° is not in its block.
        polygons = decode_geometries(rows)[east - west < 180]
        points = shapely.get_coordinates(shapely.point_on_surface(polygons))
        for rasters in zone_rasters:
            points = points[~rasters.contains_pixels(rasters.grid.crs_to_pixels(LONLAT, points))]
        if len(points):
            return False
    return True


class ChunkReader:
    """Reads windows of one variable, caching recent shards and chunks. Use one per thread.

    Constant chunks are never decompressed. Pixels outside the stored blocks are UNOBSERVED.
    Methods raise MissingDataError if a stored block has been deleted or is corrupt.

    Attributes:
        grid: The zone's grid.
        chunk_px: The side of a chunk.
    """

    def __init__(self, rasters: ZoneRasters, variable: str) -> None:
        store = rasters.store
        block_px = store.block_px
        chunk_px = compute_chunk_px(block_px)
        chunks_per_side = block_px // chunk_px

        # Cached methods would form a reference cycle, which delays freeing the caches.
        @lru_cache(maxsize=64)
        def load_shard(row: int, column: int) -> Shard:
            block = Window(row, column, row + 1, column + 1).scale_up(block_px)
            if rasters.contains_pixels(np.array([[block.left, block.top]])).item():
                return store.read_shard(rasters.root, variable, block)
            return Shard(block)

        @lru_cache(maxsize=48)
        def load_chunk(row: int, column: int) -> np.ndarray | int:
            top = row * chunk_px
            left = column * chunk_px
            shard = load_shard(row // chunks_per_side, column // chunks_per_side)
            with report_missing_data(rasters.root, store.get_shard_key(variable, shard.window)):
                return shard.read_chunk(Window(top, left, top + chunk_px, left + chunk_px))

        self.grid = rasters.grid
        self.chunk_px = chunk_px
        self._chunks_per_side = chunks_per_side
        self._load_shard = load_shard
        self._load_chunk = load_chunk

    def read_constants(self, chunks: Window) -> np.ndarray:
        """Return the int16 constant, or MIXED, of each chunk of a window in chunk units."""
        side = self._chunks_per_side
        constants = np.empty(chunks.shape, np.int16)
        for tile in chunks.iter_tiles(side):
            shard_constants = self._load_shard(tile.top // side, tile.left // side).read_constants()
            shard_slices = tile.get_slices_in(tile.snap_outward(side))
            constants[tile.get_slices_in(chunks)] = shard_constants[shard_slices]
        return constants

    def iter_chunks(
        self, block: Window, skipped_values: tuple[int, ...]
    ) -> Iterator[tuple[Window, np.ndarray]]:
        """Read a block chunk by chunk.

        Args:
            block: A window that is aligned to chunks.
            skipped_values: Constant chunks with one of these values are omitted.

        Yields:
            Each chunk's window and its uint8 values, which must not be modified.
        """
        constants = self.read_constants(block.scale_down(self.chunk_px))
        offsets = np.argwhere(~np.isin(constants, skipped_values)) * self.chunk_px
        first_chunk = Window(0, 0, self.chunk_px, self.chunk_px).translate(block.top, block.left)
        for row_offset, column_offset in offsets.tolist():
            chunk = first_chunk.translate(row_offset, column_offset)
            yield chunk, self.read_window(chunk)

    def read_window(self, window: Window) -> np.ndarray:
        """Return the uint8 values of `window`. They may be a read-only view of a cached chunk."""
        side = self.chunk_px
        top, left, bottom, right = window
        height = bottom - top
        width = right - left
        values = np.empty((height, width), np.uint8)
        # (x, y) is a chunk's corner relative to the window, so the first ones may be negative.
        for y in range(-(top % side), height, side):
            for x in range(-(left % side), width, side):
                chunk = self._load_chunk((top + y) // side, (left + x) // side)
                row = max(y, 0)
                column = max(x, 0)
                if not isinstance(chunk, int):
                    chunk = chunk[row - y : height - y, column - x : width - x]
                    if chunk.shape == values.shape:
                        return chunk
                values[row : y + side, column : x + side] = chunk
        return values
