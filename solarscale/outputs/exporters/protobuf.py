"""The Protocol Buffers wire format for whole columns. Each row of an array is one byte string."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_BINARY = pa.large_binary()
_VARINT_TYPE = 0
_FIXED64_TYPE = 1
_LENGTH_DELIMITED_TYPE = 2


def compute_offsets(sizes: np.ndarray) -> np.ndarray:
    """Return the (n + 1,) boundaries of consecutive groups with (n,) `sizes`."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def encode_zigzag(values: np.ndarray) -> np.ndarray:
    """Map int64 `values` to uint64, so that those of small magnitude have short varints."""
    return (values << 1 ^ values >> 63).view(np.uint64)


def encode_varints(values: np.ndarray) -> pa.Array:
    """Encode each of the (n,) non-negative integers `values`."""
    remainders: np.ndarray = values.astype(np.uint64)
    sizes = np.ones(len(values), np.int64)
    for shift in range(7, int(remainders.max(initial=0)).bit_length(), 7):
        sizes += remainders >= 1 << shift
    offsets = compute_offsets(sizes)
    data = np.empty(offsets[-1], np.uint8)
    positions = offsets[:-1]
    while len(positions):
        has_more = remainders > 0x7F
        data[positions] = remainders.astype(np.uint8) | has_more.view(np.uint8) << 7
        positions = positions[has_more] + 1
        remainders = remainders[has_more] >> 7
    return _build_array(offsets, data)


def encode_varint_field(number: int, values: np.ndarray) -> pa.Array:
    """Encode each of the (n,) non-negative integers `values` as a field with `number` below 16."""
    return concatenate_columns(_encode_tag(number, _VARINT_TYPE), encode_varints(values))


def encode_double_field(number: int, values: np.ndarray) -> pa.Array:
    """Encode each of the (n,) floats `values` as a field with `number` below 16."""
    payloads = _build_array(8 * np.arange(len(values) + 1), values.astype("<f8"))
    return concatenate_columns(_encode_tag(number, _FIXED64_TYPE), payloads)


def encode_bytes_field(number: int, payloads: pa.Array) -> pa.Array:
    """Encode each string, message or packed list in `payloads` as field `number` below 16."""
    payloads = payloads.cast(_BINARY)
    sizes = encode_varints(pc.binary_length(payloads).to_numpy())
    return concatenate_columns(_encode_tag(number, _LENGTH_DELIMITED_TYPE), sizes, payloads)


def concatenate_columns(*columns: Any) -> pa.Array:
    """Concatenate arrays of equal length row by row. A scalar is repeated in every row."""
    return pc.binary_join_element_wise(*columns, pa.scalar(b"", _BINARY))


def concatenate_groups(rows: pa.Array, sizes: np.ndarray) -> pa.Array:
    """Concatenate consecutive `rows` into one row for each of the (n,) group `sizes`."""
    _, offsets, data = rows.buffers()
    return _build_array(
        np.frombuffer(offsets, np.int64)[rows.offset + compute_offsets(sizes)], data
    )


def _encode_tag(number: int, wire_type: int) -> pa.Scalar:
    return pa.scalar(bytes([number << 3 | wire_type]), _BINARY)


def _build_array(offsets: np.ndarray, data: np.ndarray | pa.Buffer) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(_BINARY, len(offsets) - 1, buffers)
