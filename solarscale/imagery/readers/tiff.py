"""Direct decoding of TIFF tiles and strips, with the same pixels as GDAL.

Unlike a rasterio read, it coalesces and prefetches the byte ranges of remote tiles through
obstore, and all threads use one parsed header instead of opening a dataset each. It also avoids
GDAL's block cache, which splits each tile into bands that must be interleaved again.
`python -m benchmarks.reading rasterio` compares the CPU cost of the two on local files.
"""

import logging
import os
import weakref
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, override

import imagecodecs
import numpy as np
import simplejpeg
from tifffile import COMPRESSION, FILETYPE, PHOTOMETRIC, TiffFile, TiffPage

from solarscale.core.locations import is_url
from solarscale.core.range_reads import RangePrefetcher, SeekableFile
from solarscale.core.storage import ByteRange, split_location
from solarscale.geo.window import Window
from solarscale.imagery.readers.base import MissingRegion, RawTile, TileReader, reduce_mask
from solarscale.imagery.readers.gdal import GdalReader
from solarscale.imagery.reduction import MAX_REDUCTION
from solarscale.imagery.source import Source

_LOSSLESS_CODECS = {"NONE", "ADOBE_DEFLATE", "DEFLATE", "LZW", "ZSTD", "PACKBITS", "LZMA"}
_MAX_SEGMENT_PX = 1 << 24
"""Larger strips are left to GDAL, which can read them row by row."""
_MAX_SEGMENT_BYTES = 64 * _MAX_SEGMENT_PX
_MAX_PAGE_COUNT = 12
"""The image and its first five overviews, each with a mask."""
_TARGET_STRIP_ROWS = 32
_JPEG_COLORSPACES = {1: "GRAY", 3: "RGB", 4: "CMYK"}
_JPEG_START_OF_IMAGE = b"\xff\xd8"
_JPEG_END_OF_IMAGE = b"\xff\xd9"
_JPEG_ADOBE_SEGMENT = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00"
"""An APP14 segment without its last byte, which is 1 if the samples are YCbCr and otherwise 0."""

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # GDAL has validated the header.


class _Segment(NamedTuple):
    """One TIFF tile or strip. `window` is the requested part of it, in image pixels."""

    plane: int
    window: Window
    number: int
    byte_range: ByteRange

    @property
    def is_stored(self) -> bool:
        """False if a sparse file omits the segment."""
        return self.byte_range[1] > self.byte_range[0]


class _PageLayout:
    """The byte ranges and the codec of the segments of one TIFF page.

    Attributes:
        shape: The rows and columns of the page.
        plane_count: 1 if the page is pixel-interleaved, otherwise the number of bands.
        sample_count: The number of bands in each plane.
        segment_shape: The rows and columns of a segment.
        dtype: The sample type.
        is_jpeg: Whether the codec is JPEG, which can be decoded at a reduced size.
        all_valid_segment: For a mask, the encoded bytes of a segment that masks nothing. Most
            segments equal it, and need not be decoded.
    """

    def __init__(self, page: TiffPage) -> None:
        self.plane_count, _, rows, columns, self.sample_count = page.shaped
        segment_rows = page.tilelength or min(page.rowsperstrip, rows)
        segment_columns = page.tilewidth or columns
        self.shape = (rows, columns)
        self.segment_shape = (segment_rows, segment_columns)
        self.dtype = page.dtype
        self.all_valid_segment = b""
        self._is_striped = not page.is_tiled
        self._decode = page.decode
        self._jpeg_header = _build_jpeg_header(page)
        self.is_jpeg = bool(self._jpeg_header)
        self._is_webp = page.compression == COMPRESSION.WEBP
        starts, sizes = np.array([page.dataoffsets, page.databytecounts], np.int64)
        self._byte_ranges = np.column_stack([starts, starts + sizes]).reshape(
            self.plane_count, -(-rows // segment_rows), -(-columns // segment_columns), 2
        )

    def iter_segments(self, window: Window) -> Iterator[_Segment]:
        """Yield the segments under `window`, which must lie within one column of segments."""
        _, row_count, column_count, _ = self._byte_ranges.shape
        top, left, bottom, right = window
        height, width = self.segment_shape
        first_row = top // height
        end_row = -(-bottom // height)
        column = left // width
        for plane, ranges in enumerate(self._byte_ranges[:, first_row:end_row, column].tolist()):
            for row, (start, stop) in enumerate(ranges, first_row):
                part = Window(max(top, row * height), left, min(bottom, (row + 1) * height), right)
                number = (plane * row_count + row) * column_count + column
                yield _Segment(plane, part, number, (start, stop))

    def decode_segment(self, data: bytes, segment: _Segment, reduction: int = 1) -> np.ndarray:
        """Return the (y, x, sample) pixels of `segment.window`. Only JPEG takes a `reduction`."""
        if self.is_jpeg:
            pixels: Any = self._decode_jpeg(data, segment, reduction)
        elif self._is_webp:
            pixels = self._decode_webp(data)
        else:
            pixels = self._decode(data, segment.number)[0][0]  # type: ignore[index]
        top = segment.window.top % self.segment_shape[0]
        left = segment.window.left % self.segment_shape[1]
        window = Window(0, 0, *segment.window.shape).translate(top, left)
        return pixels[window.scale_down(reduction).slices]

    def _decode_webp(self, data: bytes) -> np.ndarray:
        """A tile of another size than the buffer's raises, before any memory is allocated."""
        pixels = np.empty((*self.segment_shape, self.sample_count), np.uint8)
        return imagecodecs.webp_decode(data, hasalpha=self.sample_count == 4, out=pixels)

    def _decode_jpeg(self, data: bytes, segment: _Segment, reduction: int) -> np.ndarray:
        if not data.startswith(_JPEG_START_OF_IMAGE):
            raise OSError("a tile is not JPEG")
        data = self._jpeg_header + _strip_jpeg_metadata(data)
        rows, columns, *_ = simplejpeg.decode_jpeg_header(data)
        max_rows, max_columns = self.segment_shape
        is_last_row = segment.window.top // max_rows == (self.shape[0] - 1) // max_rows
        if self._is_striped and is_last_row:  # libtiff ignores the excess rows of the last strip.
            max_rows = max(max_rows, _MAX_SEGMENT_PX // max_columns)
        if rows > max_rows or columns > max_columns:
            raise OSError("a tile has the wrong size")
        # simplejpeg raises on corrupt data, which libjpeg by default conceals.
        return simplejpeg.decode_jpeg(
            data,
            _JPEG_COLORSPACES[self.sample_count],
            min_height=-(-rows // reduction),
            min_width=-(-columns // reduction),
        )


def _build_jpeg_header(page: TiffPage) -> bytes:
    """Return the bytes that make a segment a standalone JPEG, or none for other codecs."""
    if page.compression != COMPRESSION.JPEG:
        return b""
    color_transform = b"\x01" if page.photometric == PHOTOMETRIC.YCBCR else b"\x00"
    tables = (page.jpegtables or b"").rsplit(_JPEG_END_OF_IMAGE, 1)[0]
    color_segment = _JPEG_ADOBE_SEGMENT + color_transform
    return _JPEG_START_OF_IMAGE + color_segment + _strip_jpeg_metadata(tables)


def _strip_jpeg_metadata(data: bytes) -> bytes:
    """Drop the start code and the leading APPn segments, which would override the photometric."""
    start = len(_JPEG_START_OF_IMAGE)
    while b"\xff\xe0" <= data[start : start + 2] <= b"\xff\xef":
        start += 2 + int.from_bytes(data[start + 2 : start + 4])
    return data[start:]


def _is_supported(page: TiffPage) -> bool:
    photometrics = {PHOTOMETRIC.RGB, PHOTOMETRIC.MINISBLACK}
    sample_count = page.shaped[-1]
    if page.compression == COMPRESSION.JPEG:
        photometrics.add(PHOTOMETRIC.YCBCR)
        has_decoder = page.bitspersample == 8 and sample_count in _JPEG_COLORSPACES
    elif page.compression == COMPRESSION.WEBP:
        has_decoder = page.is_tiled and page.bitspersample == 8 and sample_count in (3, 4)
    else:
        has_decoder = getattr(page.compression, "name", "") in _LOSSLESS_CODECS
    is_byte_aligned = page.dtype is not None and page.bitspersample == 8 * page.dtype.itemsize
    return bool(
        has_decoder
        and page.photometric in photometrics
        and is_byte_aligned
        and page.tilewidth % MAX_REDUCTION == 0  # The standard requires a multiple of 16.
        and np.prod(page.chunks) <= _MAX_SEGMENT_PX * sample_count
        and page.dtype != np.float16  # GDAL widens it.
    )


def _find_image_pages(tiff: TiffFile, has_mask: bool) -> list[TiffPage]:
    pages = [tiff.pages.first]
    if has_mask:
        pages += [
            page
            for page in tiff.pages[1:3]
            if isinstance(page, TiffPage) and page.subfiletype == FILETYPE.MASK
        ]
    return pages


def _find_overview_pages(tiff: TiffFile, factor: int) -> list[TiffPage]:
    """Return an overview and its mask, if the file is a COG that GDAL has not marked as edited.

    Uncompressed tiles can be overwritten without that mark.
    """
    image = tiff.pages.first
    is_unedited = (tiff.gdal_structural_metadata or {}).get("KNOWN_INCOMPATIBLE_EDITION") == "NO"
    if not is_unedited or image.compression == COMPRESSION.NONE:
        return []
    return [
        page
        for page in tiff.pages[1:_MAX_PAGE_COUNT]
        if isinstance(page, TiffPage)
        and page.is_reduced
        and abs(page.imagewidth - image.imagewidth / factor) < 1
        and abs(page.imagelength - image.imagelength / factor) < 1
    ]


@lru_cache(maxsize=512)
def _read_layouts(
    path: str, version: str, has_mask: bool, overview_factor: int
) -> tuple[_PageLayout, ...]:
    """Return the layouts of the image or an overview, and of its mask. Empty if unsupported.

    `version` is used only as a part of the cache key.
    """
    try:
        file: Any = SeekableFile(*split_location(path), read_ahead=True) if is_url(path) else path
        with TiffFile(file) as tiff:
            if overview_factor == 1:
                pages = _find_image_pages(tiff, has_mask)
            else:
                pages = _find_overview_pages(tiff, overview_factor)
            layouts = tuple(map(_PageLayout, pages)) if pages and _is_supported(pages[0]) else ()
    except ValueError:
        return ()
    expected_count = 2 if has_mask else 1
    segment_shapes = {layout.segment_shape for layout in layouts}
    return layouts if len(layouts) == expected_count and len(segment_shapes) == 1 else ()


def _read_source_layouts(source: Source, overview_factor: int) -> tuple[_PageLayout, ...]:
    if not is_url(source.path) and not hasattr(os, "pread"):  # Only Unix has it.
        return ()
    return _read_layouts(source.path, source.version, source.has_mask_band, overview_factor)


def read_overview_shape(source: Source, factor: int) -> tuple[int, int] | None:
    """Return the rows and columns of an overview of an unedited COG, or None if none is usable."""
    layouts = _read_source_layouts(source, factor)
    return layouts[0].shape if layouts else None


def open_tiff_reader(source: Source) -> TileReader:
    """Return a direct reader for `source`, or a `GdalReader` if its encoding is unsupported."""
    layouts = _read_source_layouts(source, source.overview_factor)
    return _TiffReader(source, *layouts) if layouts else GdalReader(source)


class _TiffReader(TileReader):
    _fetch_range: Callable[[ByteRange], bytes]

    def __init__(self, source: Source, image: _PageLayout, mask: _PageLayout | None = None) -> None:
        super().__init__(source)
        self._image = image
        self._mask = mask
        rows, columns = image.segment_shape
        if columns >= source.width:  # Thin strips are read several at a time.
            rows *= max(1, _TARGET_STRIP_ROWS // rows)
        self.tile_shape = (rows, columns)

    @override
    def has_tile(self, tile: Window) -> bool:
        return any(segment.is_stored for segment in self._image.iter_segments(tile))

    @override
    def prepare_tiles(self, tiles: Sequence[Window]) -> None:
        if is_url(self.source.path):
            layouts = [self._image, self._mask] if self._mask else [self._image]
            byte_ranges = [
                segment.byte_range
                for tile in tiles
                for layout in layouts
                for segment in layout.iter_segments(tile)
                if segment.is_stored
            ]
            self._fetch_range = RangePrefetcher(self.source.path, byte_ranges).read
            return
        descriptor = os.open(self.source.path, os.O_RDONLY)
        weakref.finalize(self, os.close, descriptor)

        def read_range(byte_range: ByteRange) -> bytes:
            start, stop = byte_range
            return os.pread(descriptor, stop - start, start)

        self._fetch_range = read_range

    @override
    def read_tile(self, tile: Window) -> RawTile:
        return self._decode_tile(tile, reduction=1)

    @override
    def read_reduced_tile(self, tile: Window, reduction: int) -> RawTile:
        segment_rows, _ = self._image.segment_shape
        if self._image.is_jpeg and segment_rows % reduction == 0:
            return self._decode_tile(tile, reduction)
        return super().read_reduced_tile(tile, reduction)

    def _decode_tile(self, tile: Window, reduction: int) -> RawTile:
        image = self._image
        segments = list(image.iter_segments(tile))
        decoded = [
            (segment, image.decode_segment(self._read_segment(segment), segment, reduction))
            for segment in segments
            if segment.is_stored
        ]
        if len(decoded) == len(segments) == 1:
            _, values = decoded[0]
            planes = values[None]
        else:
            reduced_tile = tile.scale_down(reduction)
            shape = (image.plane_count, *reduced_tile.shape, image.sample_count)
            planes = np.zeros(shape, image.dtype)
            for segment, values in decoded:
                row_slice, _ = segment.window.scale_down(reduction).get_slices_in(reduced_tile)
                planes[segment.plane, row_slice] = values
        pixels = planes[0] if image.plane_count == 1 else planes[..., 0].transpose(1, 2, 0)
        return RawTile(pixels, reduce_mask(self._read_missing_mask(tile, segments), reduction))

    def _read_segment(self, segment: _Segment) -> bytes:
        start, stop = segment.byte_range
        if stop - start > _MAX_SEGMENT_BYTES:
            raise OSError("a tile has the wrong size")
        data = self._fetch_range(segment.byte_range)
        if len(data) < stop - start:
            raise OSError("the file is truncated")
        return data

    def _read_missing_mask(self, tile: Window, segments: list[_Segment]) -> np.ndarray | None:
        """Combine the internal mask with the windows that a sparse file stores in no plane."""
        stored_windows = {segment.window for segment in segments if segment.is_stored}
        regions: list[MissingRegion] = [
            (segment.window, True) for segment in segments if segment.window not in stored_windows
        ]
        if self._mask:
            regions += self._iter_masked_regions(self._mask, tile)
        if not regions:
            return None
        missing = np.zeros(tile.shape, bool)
        for window, is_missing in regions:
            missing[window.get_slices_in(tile)] |= is_missing
        return missing

    def _iter_masked_regions(self, mask: _PageLayout, tile: Window) -> Iterator[MissingRegion]:
        for segment in mask.iter_segments(tile):
            if not segment.is_stored:
                yield segment.window, True
                continue
            data = self._read_segment(segment)
            if data == mask.all_valid_segment:
                continue
            is_missing = mask.decode_segment(data, segment)[..., 0] == 0
            if is_missing.any():
                yield segment.window, is_missing
            elif segment.window.shape == mask.segment_shape:
                mask.all_valid_segment = data
