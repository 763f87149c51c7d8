"""Encoding and decoding one block's uint8 raster as a Zarr v3 shard.

The zarr library compresses or decompresses every chunk, although nearly all chunks of a country
have a single value. Here those are encoded once per process and recognized by their bytes.
`benchmarks.fast_paths` measures the ratio. The files are standard, and zarr reads them.
"""

from functools import cache, lru_cache
from itertools import repeat

import google_crc32c
import imagecodecs
import numpy as np

from solarscale.geo.window import Window

UNOBSERVED = 255
"""The value of pixels without imagery, and the fill value of absent chunks."""
MIXED = -1
"""In an array of per-chunk constants, marks a chunk that has more than one value."""

_MAX_CHUNK_PX = 512
_MAX_CONSTANT_CHUNK_BYTES = 64
_INDEX_ENTRY_BYTES = 16
_CHECKSUM_BYTES = 4
_ABSENT_CHUNK = 2**64 - 1


def compute_chunk_px(block_px: int) -> int:
    """Return the side of the chunks of a shard of `block_px` pixels."""
    return int(np.gcd(block_px, _MAX_CHUNK_PX))


def _compute_checksum(index: bytes) -> bytes:
    return google_crc32c.value(index).to_bytes(_CHECKSUM_BYTES, "little")


def _encode_chunk(values: np.ndarray) -> bytes:
    return bytes(imagecodecs.zstd_encode(np.ascontiguousarray(values), level=1))


@cache
def _encode_constant(value: int, chunk_px: int) -> bytes:
    return _encode_chunk(np.full((chunk_px, chunk_px), value, np.uint8))


@lru_cache(maxsize=4096)
def _decode_constant(data: bytes) -> int:
    """Return the only value of an encoded chunk, or MIXED."""
    if not data:
        return UNOBSERVED
    values = np.frombuffer(imagecodecs.zstd_decode(data), np.uint8)
    return int(values[0]) if np.ptp(values) == 0 else MIXED


class Shard:
    """A mutable shard. Chunks are indexed by their window on the zone's grid.

    Attributes:
        window: The block's square window.
        chunk_px: The side of a chunk.
    """

    def __init__(self, window: Window, data: bytes | None = None) -> None:
        """Wrap the stored shard `data`, or without it create an entirely unobserved shard.

        Raises:
            ValueError: `data` is truncated, or its index is corrupt.
        """
        self.window = window
        self.chunk_px = compute_chunk_px(window.shape[0])
        self._chunks_per_side = window.shape[0] // self.chunk_px
        self._data = data or b""
        self._modified_chunks: dict[int, bytes] = {}
        index_size = _INDEX_ENTRY_BYTES * self._chunks_per_side**2
        index_start = -_CHECKSUM_BYTES - index_size
        index = data[index_start:-_CHECKSUM_BYTES] if data else bytes(index_size)
        if data is not None and data[-_CHECKSUM_BYTES:] != _compute_checksum(index):
            raise ValueError("The checksum of the shard's index does not match.")
        # Read as signed integers, the offset and size of an absent chunk are -1.
        self._offsets, self._sizes = np.frombuffer(index, "<i8").reshape(-1, 2).clip(0).T
        if (self._offsets + self._sizes).max() > len(self._data):
            raise ValueError("The shard's index refers to bytes past its end.")

    def validate_chunks(self) -> None:
        """Decode every distinct chunk, and raise ValueError or ZstdError if one is corrupt."""
        for data in set(map(self._get_stored_chunk, range(len(self._sizes)))) - {b""}:
            if len(imagecodecs.zstd_decode(data)) != self.chunk_px**2:
                raise ValueError(f"A chunk does not have {self.chunk_px**2} pixels.")

    def read_chunk(self, chunk: Window) -> np.ndarray | int:
        """Return a chunk's only value, or else its values as a read-only uint8 array."""
        index = self._get_chunk_index(chunk)
        data = self._modified_chunks.get(index) or self._get_stored_chunk(index)
        if len(data) <= _MAX_CONSTANT_CHUNK_BYTES:
            value = _decode_constant(data)
            if value != MIXED:
                return value
        return np.frombuffer(imagecodecs.zstd_decode(data), np.uint8).reshape(self.chunk_px, -1)

    def __getitem__(self, chunk: Window) -> np.ndarray:
        """Return a writable copy of a chunk's values."""
        return np.full(chunk.shape, self.read_chunk(chunk), np.uint8)

    def __setitem__(self, chunk: Window, values: np.ndarray | int) -> None:
        """Replace a chunk with a uint8 array or a constant."""
        if isinstance(values, int):
            data = _encode_constant(values, self.chunk_px)
        else:
            data = _encode_chunk(values)
        self._modified_chunks[self._get_chunk_index(chunk)] = data

    def read_constants(self) -> np.ndarray:
        """Find the constant chunks of the stored data, ignoring later modifications.

        Returns:
            A square int16 array with each chunk's only value, or MIXED.
        """
        constants = np.full(len(self._sizes), MIXED, np.int16)
        data = np.frombuffer(self._data, np.uint8)
        is_pending = self._sizes <= _MAX_CONSTANT_CHUNK_BYTES
        while is_pending.any():  # One iteration per distinct encoding.
            encoding = self._get_stored_chunk(int(is_pending.argmax()))
            candidates = np.flatnonzero(is_pending & (self._sizes == len(encoding)))
            candidate_bytes = data[self._offsets[candidates, None] + np.arange(len(encoding))]
            is_equal = (candidate_bytes == np.frombuffer(encoding, np.uint8)).all(axis=1)
            matches = candidates[is_equal]
            constants[matches] = _decode_constant(encoding)
            is_pending[matches] = False
        return constants.reshape(self._chunks_per_side, -1)

    def fill_constants(self, constants: np.ndarray) -> None:
        """Set each chunk to its entry in `constants`, skipping MIXED and UNOBSERVED entries."""
        for value in set(np.unique(constants).tolist()) - {MIXED, UNOBSERVED}:
            indices = np.flatnonzero(constants == value).tolist()
            self._modified_chunks |= dict.fromkeys(indices, _encode_constant(value, self.chunk_px))

    def to_bytes(self) -> bytes:
        """Return the shard's file: the chunks, their index, and the CRC-32C of the index."""
        indices = range(len(self._sizes))
        stored_chunks = (
            map(self._get_stored_chunk, indices) if self._data else repeat(b"", len(indices))
        )
        chunks = list(map(self._modified_chunks.get, indices, stored_chunks, strict=True))
        sizes = np.fromiter(map(len, chunks), "<u8")
        index = np.column_stack([sizes.cumsum() - sizes, sizes])
        index[sizes == 0] = _ABSENT_CHUNK
        index_bytes = index.tobytes()
        return b"".join([*chunks, index_bytes, _compute_checksum(index_bytes)])

    def _get_chunk_index(self, chunk: Window) -> int:
        row = (chunk.top - self.window.top) // self.chunk_px
        column = (chunk.left - self.window.left) // self.chunk_px
        return row * self._chunks_per_side + column

    def _get_stored_chunk(self, index: int) -> bytes:
        offset = self._offsets.item(index)
        return self._data[offset : offset + self._sizes.item(index)]
