"""Reading a window of one source as 8-bit bands, with a mask of its missing pixels."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import batched, chain, compress
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from solarscale.core.errors import ReadError, StorageError
from solarscale.core.executor import SERIAL_EXECUTOR
from solarscale.core.locations import redact_url
from solarscale.core.range_reads import get_io_pool
from solarscale.geo.window import Window
from solarscale.imagery.readers.array import ArrayReader
from solarscale.imagery.readers.base import MissingRegion, RawTile, TileReader
from solarscale.imagery.readers.collar import find_collar, reduce_all_bands, subsample_pixels
from solarscale.imagery.readers.fill import FillDetector
from solarscale.imagery.readers.gdal import GdalReader
from solarscale.imagery.readers.reduced import ReducedReader
from solarscale.imagery.readers.service import ServiceReader
from solarscale.imagery.readers.tiff import open_tiff_reader
from solarscale.imagery.readers.zarr import ZarrReader
from solarscale.imagery.source import Source

_READER_FACTORIES: dict[str, Callable[[Source], TileReader]] = {
    "array": ArrayReader,
    "gdal": GdalReader,
    "service": ServiceReader,
    "tiff": open_tiff_reader,
    "zarr": ZarrReader,
}
_PIXELS_PER_TASK = 1 << 19
_MAX_TRANSPARENT_OPACITY = 0.25
_MAX_LOSSY_TRANSPARENT_OPACITY = 0.5


def read_window_into(
    out: np.ndarray,
    source: Source,
    window: Window,
    bands: tuple[str, ...],
    executor: Executor = SERIAL_EXECUTOR,
) -> np.ndarray | None:
    """Decode a window of `source` without resampling it.

    Args:
        out: The (y, x, band) uint8 array to fill. Missing pixels have unspecified values.
        source: The raster, which needs no georeferencing.
        window: The extent to read, in the source's pixels.
        bands: The names of the bands to read.
        executor: Decodes batches of tiles. It must run them in this process.

    Returns:
        (y, x) bool, True where the source has no data. None if it has data everywhere.

    Raises:
        InputError: The source lacks one of `bands`.
        ReadError: A tile cannot be read, and `source.skip_errors` is not set.
    """
    wait_for_tiles = WindowRead(source, window).start_decoding(out, bands, executor)
    return wait_for_tiles()


def open_reader(source: Source) -> TileReader:
    """Return the reader of the format and the `reduction` of `source`."""
    open_file_reader = _READER_FACTORIES[source.reader]
    if source.reduction > 1:
        return ReducedReader(source, open_file_reader)
    return open_file_reader(source)


def read_tiles(
    source: Source, tiles: Sequence[Window], bands: tuple[str, ...], executor: Executor
) -> Iterator[RawTile]:
    """Start fetching and decoding scattered tiles, without detecting collars or fill.

    Args:
        source: The raster. Its `skip_errors` and `aoi_px` are ignored.
        tiles: Distinct windows, each within one tile of `open_reader(source)`.
        bands: The names of the bands to read.
        executor: Decodes the tiles. It must run them in this process.

    Returns:
        The (y, x, band) uint8 pixels and the missing pixels of each tile.

    Raises:
        ReadError: A tile cannot be read. Iterating over the result raises it too.
    """
    band_indices = source.get_band_indices(bands)
    with raise_as_read_error(source):
        reader = open_reader(source)
        reader.prepare_tiles(tiles)

    def read_tile(tile: Window) -> RawTile:
        pixels = np.empty((*tile.shape, len(bands)), np.uint8)
        with raise_as_read_error(source):
            masks = _decode_tile(reader, tile, pixels, band_indices)
        return RawTile(pixels, np.any(masks, axis=0) if masks else None)

    return executor.map(read_tile, tiles)


@contextmanager
def raise_as_read_error(source: Source) -> Iterator[None]:
    """Convert any error of the `with` block, except a `MemoryError`, to a `ReadError`."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # The codecs' errors have no common base class.
        raise ReadError(_describe_read_error(source, error)) from None


def _decode_tile(
    reader: TileReader, tile: Window, out: np.ndarray, band_indices: list[int]
) -> list[np.ndarray]:
    """Fill the (y, x, band) uint8 `out`, and return the nonempty masks of missing pixels."""
    raw_tile = reader.read_tile(tile)
    _copy_bands(out, _scale_to_uint8(raw_tile.pixels, reader.source.white_level), band_indices)
    masks = _compute_missing_masks(reader.source, raw_tile, band_indices)
    return [mask for mask in masks if mask.any()]


class _ReadPlan(NamedTuple):
    reader: TileReader
    tiles: list[Window]
    skipped_regions: list[MissingRegion]


class WindowRead:
    """`read_window_into` in separate steps, so that several reads can be in progress at once.

    Attributes:
        source: The raster.
        errors: With `source.skip_errors`, the messages of the tiles that count as missing.
    """

    def __init__(self, source: Source, window: Window, *, detect_blanks: bool = True) -> None:
        """Without `detect_blanks`, collars and fill are not masked."""
        self.source = source
        self._detect_blanks = detect_blanks
        self.errors: set[str] = set()
        self._window = window
        self._plan_future: Future[_ReadPlan] | None = None

    def prefetch_tiles(self) -> None:
        """Open the source and start fetching its tiles in the background."""
        self._plan_future = get_io_pool().submit(self._create_plan)

    def start_decoding(
        self, out: np.ndarray, bands: tuple[str, ...], executor: Executor
    ) -> Callable[[], np.ndarray | None]:
        """Submit the tiles to `executor`. The arguments are those of `read_window_into`.

        Returns:
            A function that waits for the tiles and returns the mask of missing pixels.
        """
        source = self.source
        band_indices = source.get_band_indices(bands)
        try:
            plan = self._plan_future.result() if self._plan_future else self._create_plan()
        except Exception as error:  # The codecs' errors have no common base class.
            self._handle_error(error)
            return lambda: np.ones(self._window.shape, bool)

        def decode_batch(tiles: tuple[Window, ...]) -> list[MissingRegion]:
            regions: list[MissingRegion] = []
            for tile in tiles:
                try:
                    pixels = out[tile.get_slices_in(self._window)]
                    masks = _decode_tile(plan.reader, tile, pixels, band_indices)
                    regions += [(tile, mask) for mask in masks]
                except Exception as error:
                    self._handle_error(error)
                    regions.append((tile, True))
            return regions

        tile_rows, tile_columns = plan.reader.tile_shape
        batch_size = max(1, _PIXELS_PER_TASK // (tile_rows * tile_columns * source.reduction**2))
        results = executor.map(decode_batch, batched(plan.tiles, batch_size, strict=False))

        def wait_for_tiles() -> np.ndarray | None:
            regions = [*plan.skipped_regions, *chain.from_iterable(results)]
            missing = self._merge_regions(regions)
            return self._mask_blanks(out, bands, missing) if self._detect_blanks else missing

        return wait_for_tiles

    def _create_plan(self) -> _ReadPlan:
        reader = open_reader(self.source)
        all_tiles = list(self._window.iter_tiles(*reader.tile_shape))
        tiles = list(filter(reader.has_tile, all_tiles))
        if self.source.aoi_px is not None:
            boxes = shapely.box(*np.reshape([tile.bounds for tile in tiles], (-1, 4)).T)
            tiles = list(compress(tiles, shapely.intersects(self.source.aoi_px, boxes)))
        reader.prepare_tiles(tiles)
        return _ReadPlan(reader, tiles, [(tile, True) for tile in set(all_tiles) - set(tiles)])

    def _handle_error(self, error: Exception) -> None:
        """Record `error` if the source skips errors. Otherwise raise a ReadError."""
        if isinstance(error, MemoryError):
            raise error
        message = _describe_read_error(self.source, error)
        if not self.source.skip_errors:
            raise ReadError(message) from None
        self.errors.add(message)

    def _merge_regions(self, regions: list[MissingRegion]) -> np.ndarray | None:
        if not regions:
            return None
        missing = np.zeros(self._window.shape, bool)
        for tile, is_missing in regions:
            missing[tile.get_slices_in(self._window)] |= is_missing
        return missing

    def _mask_blanks(
        self, pixels: np.ndarray, bands: tuple[str, ...], missing: np.ndarray | None
    ) -> np.ndarray | None:
        """Add the collar and the fill to `missing`."""
        source = self.source
        has_mask = source.has_mask_band or "alpha" in source.bands
        has_exact_nodata = source.nodata in (0, 255) and not source.is_lossy
        samples = subsample_pixels(pixels)
        if not has_mask and not has_exact_nodata:
            missing = _merge_masks(missing, find_collar(source, self._window, pixels, samples))
        if not source.detect_fill:
            return missing
        detector = FillDetector(source, partial(_read_context, source, bands))
        return _merge_masks(missing, detector.find_fill(self._window, pixels, samples, missing))


def _merge_masks(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
    """Return the union, which may overwrite `first`."""
    if first is None:
        return second
    return first if second is None else np.logical_or(first, second, out=first)


def _read_context(
    source: Source, bands: tuple[str, ...], window: Window
) -> tuple[np.ndarray, np.ndarray | None]:
    """Read pixels that only provide context, so a corrupt tile among them is not an error."""
    pixels = np.zeros((*window.shape, len(bands)), np.uint8)
    read = WindowRead(replace(source, aoi_px=None, skip_errors=True), window, detect_blanks=False)
    wait_for_tiles = read.start_decoding(pixels, bands, SERIAL_EXECUTOR)
    return pixels, wait_for_tiles()


def _describe_read_error(source: Source, error: Exception) -> str:
    if isinstance(error, StorageError):
        return error.message
    if isinstance(error, FileNotFoundError):
        cause = "the file no longer exists"
    else:
        cause = redact_url(error.__cause__ or error).partition("\n")[0].rstrip(".")
    return f"{source}: cannot read its pixels ({cause}). Replace the file."


def _scale_to_uint8(values: np.ndarray, white_level: float) -> np.ndarray:
    if values.dtype == np.uint8 and white_level == 255:
        return values
    # Integer depths are scaled by a power of two, which inverts both x16 and x257 exactly.
    if values.dtype == np.uint16 and white_level >= 255:
        shift = np.log2(white_level + 1) - 8
        if shift.is_integer():
            return np.minimum(values >> int(shift), np.uint16(255)).astype(np.uint8)
    is_float = values.dtype.kind == "f"
    value_range = white_level * 256 / 255 if is_float else white_level + 1
    with np.errstate(over="ignore"):  # The nodata value may be the lowest float.
        scaled = values.astype(np.float32) * np.float32(256 / value_range)
    if is_float:
        scaled += 0.5
    np.fmax(scaled, 0, out=scaled)  # Unlike `clip`, this also replaces NaN.
    np.fmin(scaled, 255, out=scaled)
    return scaled.astype(np.uint8)


def _copy_bands(out: np.ndarray, pixels: np.ndarray, band_indices: list[int]) -> None:
    """Assign `pixels[..., band_indices]` to `out` by the fastest method for its memory layout."""
    if pixels.shape[:2] != out.shape[:2]:
        raise OSError("a tile has the wrong size")
    is_planar = pixels.strides[2] > pixels.strides[1]
    if is_planar and len(band_indices) > 1:
        out[...] = cv2.merge([pixels[..., index] for index in band_indices])
    elif band_indices == list(range(pixels.shape[2])):
        out[...] = pixels
    elif band_indices == [0, 1, 2] and pixels.shape[2] == 4:
        out[...] = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
    else:
        for position, index in enumerate(band_indices):
            out[..., position] = pixels[..., index]


def _compute_missing_masks(
    source: Source, tile: RawTile, band_indices: list[int]
) -> list[np.ndarray]:
    """Return (y, x) masks from the format, the alpha band, nodata and non-finite values."""
    masks = [] if tile.missing is None else [tile.missing]
    is_float = tile.pixels.dtype.kind == "f"
    if "alpha" in source.bands:
        opacity = _MAX_LOSSY_TRANSPARENT_OPACITY if source.is_lossy else _MAX_TRANSPARENT_OPACITY
        threshold = opacity * source.opaque_alpha
        alpha = tile.pixels[..., source.bands.index("alpha")]
        masks.append(~(alpha > threshold) if is_float else alpha <= int(threshold))
    if source.nodata is not None:
        # Every band must match: one band at the nodata value is only a dark pixel. A value that
        # no valid pixel has need not be in the bands that are not read, such as a thermal one.
        nodata_indices = band_indices
        if 0 <= source.nodata <= source.white_level:
            nodata_indices = [index for index, name in enumerate(source.bands) if name != "alpha"]
        is_nodata = _compare_to_nodata(_select_bands(tile.pixels, nodata_indices), source.nodata)
        if is_nodata.any():
            is_empty = is_nodata.all()
            shape = is_nodata.shape[:2]
            masks.append(np.ones(shape, bool) if is_empty else reduce_all_bands(is_nodata))
    if is_float:
        is_finite = np.isfinite(_select_bands(tile.pixels, band_indices))
        if not is_finite.all():
            masks.append(~reduce_all_bands(is_finite))
    return masks


def _select_bands(pixels: np.ndarray, band_indices: list[int]) -> np.ndarray:
    """Return the given bands in any order, without a copy if they are the first ones."""
    if sorted(band_indices) == list(range(len(band_indices))):
        return pixels[..., : len(band_indices)]
    return pixels[..., band_indices]


def _compare_to_nodata(values: np.ndarray, nodata: float) -> np.ndarray:
    """Comparing integers with a float would first convert the entire array."""
    is_integer = values.dtype.kind != "f" and float(nodata).is_integer()
    return values == (int(nodata) if is_integer else nodata)
