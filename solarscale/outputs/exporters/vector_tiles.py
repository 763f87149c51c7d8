"""Encoding many Mapbox Vector Tiles (version 2.1) of one polygon layer at once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from solarscale.outputs.exporters.protobuf import (
    compute_offsets,
    concatenate_columns,
    concatenate_groups,
    encode_bytes_field,
    encode_double_field,
    encode_varint_field,
    encode_varints,
    encode_zigzag,
)
from solarscale.outputs.exporters.rings import Rings

TILE_EXTENT = 4096
"""The side of a tile, in the units of its integer coordinates."""

# Field numbers of the messages in vector_tile.proto.
_TILE_LAYERS = 3
_LAYER_NAME = 1
_LAYER_FEATURES = 2
_LAYER_KEYS = 3
_LAYER_VALUES = 4
_LAYER_EXTENT = 5
_LAYER_VERSION = 15
_FEATURE_TAGS = 2
_FEATURE_TYPE = 3
_FEATURE_GEOMETRY = 4
_VALUE_STRING = 1
_VALUE_DOUBLE = 3
_VALUE_SINT = 6
_VALUE_BOOL = 7

_VERSION = 2
_POLYGON_TYPE = 3
_MOVE_TO = 1
_LINE_TO = 2
_CLOSE_PATH = 7
_COMMAND_BITS = 3
_NULL_INDEX = -1


def get_field_type(data_type: pa.DataType) -> str:
    """Return the TileJSON name of the type that a column of `data_type` is encoded as."""
    if pa.types.is_boolean(data_type):
        return "Boolean"
    is_number = pa.types.is_integer(data_type) or pa.types.is_floating(data_type)
    return "Number" if is_number else "String"


@dataclass(frozen=True)
class LayerEncoder:
    """Encodes tiles whose features have the attributes of a table's rows.

    Attributes:
        header: The fields of the layer that all tiles share.
        values: The `values` field of each distinct value of each column.
        value_indices: (rows, columns) indices into `values`, or -1 for null.
    """

    header: pa.Scalar
    values: pa.Array
    value_indices: np.ndarray

    @classmethod
    def from_table(cls, name: str, attributes: pa.Table) -> Self:
        """Return the encoder of the layer `name`. `attributes` has at least one column."""
        values: list[pa.Array] = []
        value_indices = []
        for column in attributes.columns:
            encoded = column.combine_chunks().dictionary_encode()
            indices = encoded.indices.fill_null(_NULL_INDEX).to_numpy()
            first_index = sum(map(len, values))
            value_indices.append(np.where(indices == _NULL_INDEX, indices, indices + first_index))
            values.append(encode_bytes_field(_LAYER_VALUES, _encode_values(encoded.dictionary)))
        fields = pa.concat_arrays(
            [
                encode_varint_field(_LAYER_VERSION, np.array([_VERSION])),
                encode_bytes_field(_LAYER_NAME, pa.array([name])),
                encode_varint_field(_LAYER_EXTENT, np.array([TILE_EXTENT])),
                encode_bytes_field(_LAYER_KEYS, pa.array(attributes.column_names)),
            ]
        )
        (header,) = concatenate_groups(fields, np.array([len(fields)]))
        return cls(header, pa.concat_arrays(values), np.column_stack(value_indices))

    def encode_tiles(self, rings: Rings, rows: np.ndarray, tile_sizes: np.ndarray) -> list[bytes]:
        """Encode n features as tiles.

        Args:
            rings: Their integer outlines in tile coordinates, in ascending order of feature.
            rows: (n,) the row of each feature's attributes.
            tile_sizes: The number of consecutive features in each tile.

        Returns:
            The uncompressed tiles.
        """
        tags, values = self._encode_attributes(rows, tile_sizes)
        features = concatenate_columns(
            encode_bytes_field(_FEATURE_TAGS, tags),
            encode_varint_field(_FEATURE_TYPE, np.array([_POLYGON_TYPE]))[0],
            encode_bytes_field(_FEATURE_GEOMETRY, _encode_geometries(rings)),
        )
        features = concatenate_groups(encode_bytes_field(_LAYER_FEATURES, features), tile_sizes)
        layers = concatenate_columns(self.header, features, values)
        return encode_bytes_field(_TILE_LAYERS, layers).to_pylist()

    def _encode_attributes(
        self, rows: np.ndarray, tile_sizes: np.ndarray
    ) -> tuple[pa.Array, pa.Array]:
        """Return each feature's pairs of key and value index, and each tile's distinct values."""
        value_indices = self.value_indices[rows]
        is_set = value_indices != _NULL_INDEX
        feature_indices, key_indices = np.nonzero(is_set)
        tile_indices = np.arange(len(tile_sizes)).repeat(tile_sizes)[feature_indices]
        entries, entry_indices = np.unique(
            tile_indices * len(self.values) + value_indices[is_set], return_inverse=True
        )
        entry_tiles, entry_values = np.divmod(entries, len(self.values))
        entry_counts = np.bincount(entry_tiles, minlength=len(tile_sizes))
        indices_in_tile = entry_indices - compute_offsets(entry_counts)[tile_indices]
        tags = encode_varints(np.column_stack([key_indices, indices_in_tile]).ravel())
        return (
            concatenate_groups(tags, 2 * is_set.sum(axis=1)),
            concatenate_groups(self.values.take(entry_values), entry_counts),
        )


def _encode_values(values: pa.Array) -> pa.Array:
    if get_field_type(values.type) == "String":
        return encode_bytes_field(_VALUE_STRING, values.cast(pa.string()))
    numbers = values.to_numpy(zero_copy_only=False)
    if pa.types.is_boolean(values.type):
        return encode_varint_field(_VALUE_BOOL, numbers)
    if pa.types.is_integer(values.type):
        return encode_varint_field(_VALUE_SINT, encode_zigzag(numbers.astype(np.int64)))
    return encode_double_field(_VALUE_DOUBLE, numbers)


def _encode_geometries(rings: Rings) -> pa.Array:
    """A ring is MoveTo, one step, LineTo, the other steps and ClosePath."""
    starts = rings.offsets[:-1]
    first_rings = np.flatnonzero(np.diff(rings.features, prepend=-1))
    steps = np.diff(rings.points, axis=0, prepend=0)
    steps[starts[first_rings]] = rings.points[starts[first_rings]]  # The cursor starts at (0, 0).

    offsets = compute_offsets(2 * rings.sizes + 3)
    integers = np.zeros(offsets[-1], np.uint64)
    integers[offsets[:-1]] = _MOVE_TO | 1 << _COMMAND_BITS
    integers[offsets[:-1] + 3] = _LINE_TO | (rings.sizes - 1) << _COMMAND_BITS
    integers[offsets[1:] - 1] = _CLOSE_PATH | 1 << _COMMAND_BITS
    integers[integers == 0] = encode_zigzag(steps).ravel()
    feature_sizes = np.diff(offsets[first_rings], append=offsets[-1])
    return concatenate_groups(encode_varints(integers), feature_sizes)
