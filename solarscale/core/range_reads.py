"""Byte-range reads of stored files: prefetching, and a seekable file object."""

import io
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any

from solarscale.core.errors import InputError
from solarscale.core.storage import ByteRange, StoragePrefix, split_location

MAX_REQUEST_BYTES = 4 << 20
"""Adjacent ranges are coalesced into requests of at most this size."""

_MAX_CONCURRENT_REQUESTS = 64
_MAX_GAP_BYTES = 4 << 10
"""It spans the padding and the masks between tiles, but rarely a tile that is not requested."""
_PREFETCH_BYTES = 64 << 20
_HEADER_READ_AHEAD_BYTES = 64 << 10


@cache
def get_io_pool() -> ThreadPoolExecutor:
    """Return the thread pool for network requests. Its tasks must not wait for each other."""
    return ThreadPoolExecutor(_MAX_CONCURRENT_REQUESTS, "fetch")


def map_requests[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Map a network-bound `function` over `items` on the I/O pool, yielding results in order."""
    return get_io_pool().map(function, items, buffersize=4 * _MAX_CONCURRENT_REQUESTS)


@dataclass
class _RangeRequest:
    start: int
    stop: int
    unread_count: int = 0
    response: Future[tuple[bytes, Any]] | None = None


class RangePrefetcher:
    """Fetches ranges of one remote file ahead of use, coalescing adjacent ones. Thread-safe."""

    def __init__(self, url: str, byte_ranges: Sequence[ByteRange]) -> None:
        """Start fetching `byte_ranges`, each of which is read once, in about the order given."""
        self._prefix, self._key = split_location(url)
        self._requests = _coalesce_ranges(byte_ranges)
        self._queue = (self._requests[byte_range] for byte_range in byte_ranges)
        self._buffered_bytes = 0
        self._lock = threading.Lock()
        self._fill_buffer()

    def read(self, byte_range: ByteRange) -> bytes:
        """Return one of the ranges passed to the constructor, waiting for it if necessary."""
        request = self._requests[byte_range]
        with self._lock:
            self._send_request(request)
            response = request.response
            request.unread_count -= 1
            if not request.unread_count:
                request.response = None
                self._buffered_bytes -= request.stop - request.start
                self._fill_buffer()
        assert response
        data, _ = response.result()
        start, stop = byte_range
        return data[start - request.start : stop - request.start]

    def _send_request(self, request: _RangeRequest) -> None:
        if request.unread_count and not request.response:
            self._buffered_bytes += request.stop - request.start
            request.response = get_io_pool().submit(
                self._prefix.read_with_metadata, self._key, (request.start, request.stop)
            )

    def _fill_buffer(self) -> None:
        while self._buffered_bytes < _PREFETCH_BYTES and (request := next(self._queue, None)):
            self._send_request(request)


def _coalesce_ranges(byte_ranges: Sequence[ByteRange]) -> dict[ByteRange, _RangeRequest]:
    requests = {}
    request = None
    for start, stop in sorted(byte_ranges):
        if (
            request is None
            or start - request.stop > _MAX_GAP_BYTES
            or stop - request.start > MAX_REQUEST_BYTES
        ):
            request = _RangeRequest(start, stop)
        request.stop = max(request.stop, stop)
        request.unread_count += 1
        requests[start, stop] = request
    return requests


class _ThreadPosition(threading.local):
    offset = 0


class SeekableFile(io.RawIOBase):
    """A read-only file object that fetches only the ranges that are read.

    Each thread has its own position, because DuckDB's threads read one file concurrently.
    `obstore.open_reader` is not used because tifffile rejects the buffers that it returns.

    Attributes:
        size: The file's size in bytes.
        version: The file's ETag, if the store provides one.
        error: The last storage error, retained because DuckDB propagates only its text.
    """

    def __init__(self, prefix: StoragePrefix, key: str, *, read_ahead: bool = False) -> None:
        """Open `key` under `prefix`.

        Args:
            prefix: The directory, bucket or server.
            key: The file's key.
            read_ahead: Whether to fetch 64 KiB beyond each read and cache it, for header parsers
                that make many small reads. No HEAD request is sent, so signed URLs work.

        Raises:
            FileNotFoundError: `key` does not exist.
        """
        self._prefix = prefix
        self._key = key
        self._position = _ThreadPosition()
        self._request_sizes: list[int] = []  # Appending is thread-safe; `+=` is not.
        self._cached_ranges: list[tuple[int, bytes]] | None = None
        self.error: InputError | None = None
        if read_ahead:
            data, metadata = prefix.read_with_metadata(key, (0, _HEADER_READ_AHEAD_BYTES))
            self._cached_ranges = [(0, data)]
            self._request_sizes.append(len(data))
        else:
            metadata = prefix.read_metadata(key)
        self.size = metadata["size"]
        self.version = metadata["e_tag"]

    @property
    def bytes_fetched(self) -> int:
        """The number of bytes transferred so far."""
        return sum(self._request_sizes)

    def readable(self) -> bool:
        """Return True."""
        return True

    def seekable(self) -> bool:
        """Return True."""
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        """Move the calling thread's position, and return it."""
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position.offset, io.SEEK_END: self.size}
        self._position.offset = origins[whence] + offset
        return self._position.offset

    def read(self, size: int = -1) -> bytes:
        """Read up to `size` bytes, or to the end of the file if `size` is negative."""
        start = self._position.offset
        stop = self.size if size < 0 else min(start + size, self.size)
        if stop <= start:
            return b""
        self._position.offset = stop
        if self._cached_ranges is None:
            return self._fetch_range(start, stop)
        for offset, data in self._cached_ranges:
            if offset <= start and stop <= offset + len(data):
                return data[start - offset : stop - offset]
        data = self._fetch_range(start, stop + _HEADER_READ_AHEAD_BYTES)
        self._cached_ranges.append((start, data))
        return data[: stop - start]

    def readinto(self, buffer: Any) -> int:
        """Fill `buffer`, and return the number of bytes read."""
        view = memoryview(buffer).cast("B")
        data = self.read(len(view))
        view[: len(data)] = data
        return len(data)

    def _fetch_range(self, start: int, stop: int) -> bytes:
        try:
            data, _ = self._prefix.read_with_metadata(self._key, (start, stop))
        except InputError as error:
            self.error = error
            raise
        self._request_sizes.append(len(data))
        return data
