"""Rewrites of a float OpenVINO graph that preserve its result and reduce its cost in int8.

Each one matches a pattern of nodes, and leaves a graph without that pattern unchanged.
"""

from typing import Any

import numpy as np

from solarscale.models.backends.openvino_int8 import compile_graph, import_openvino
from solarscale.models.quantization.borders import propagate_borders, slice_border
from solarscale.models.quantization.nodes import (
    find_consumers,
    find_convolutions,
    get_input,
    get_type_name,
    read_constant_input,
    replace_tensor,
)

_MAX_PIXEL_VALUE = 255
_INT8_CHANNEL_MULTIPLE = 4
"""An int8 kernel reads channels in groups of this size, so padding up to it is free."""
_MIN_INT8_STEM_PX = 5
"""A smaller stem is cheap in float32, and has too few weights to compensate rounding errors."""
_PHASE_TAPS = np.array([[[1, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 1]]], np.float32)
"""(phase, tap before upsampling, tap after it): 1 where both read the same pixel."""


def rewrite_graph(graph: Any, example_batch: np.ndarray) -> None:
    """Apply all rewrites in place.

    Args:
        graph: A result of `convert_graph`.
        example_batch: A valid (crop, y, x, band) uint8 input that is not uniform.
    """
    _fold_standardization(graph)
    _fold_upsampling(graph, example_batch)
    graph.validate_nodes_and_infer_types()
    propagate_borders(graph)
    graph.validate_nodes_and_infer_types()


def _fold_standardization(graph: Any) -> None:
    """Make large stems read raw bytes, so that they can be quantized.

    The offset becomes the weights of an additional, constant channel. Unlike a bias, that channel
    is 0 in the convolution's padding, so the borders keep their values.
    """
    ops = import_openvino().opset13
    (parameter,) = graph.get_parameters()
    band_count = parameter.get_partial_shape()[3].get_length()
    added_count = _INT8_CHANNEL_MULTIPLE - band_count % _INT8_CHANNEL_MULTIPLE
    planes = ops.transpose(parameter, [0, 3, 1, 2])
    padded = ops.pad(
        planes, [0] * 4, [0, added_count, 0, 0], "constant", np.uint8(_MAX_PIXEL_VALUE)
    )
    raw_pixels = ops.convert(padded, "f32").output(0)
    for convolution in find_convolutions(graph):
        standardization = _match_standardization(convolution.input_value(0))
        weights = convolution.input_value(1).get_node().get_data()
        if not standardization or min(weights.shape[2:]) < _MIN_INT8_STEM_PX:
            continue
        gain, offset = standardization
        offsets = (weights * offset).sum(axis=1, keepdims=True) / (_MAX_PIXEL_VALUE * added_count)
        folded = np.concatenate([weights * gain, *[offsets] * added_count], axis=1)
        convolution.set_arguments([raw_pixels, ops.constant(folded).output(0)])


def _match_standardization(tensor: Any) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the gain and the offset if `tensor` is the standardized input of the graph."""
    chain = [tensor]
    for type_name in ("Add", "Multiply", "Transpose", "Convert"):
        if get_type_name(chain[-1]) != type_name:
            return None
        chain.append(get_input(chain[-1]))
    offset = read_constant_input(chain[0])
    gain = read_constant_input(chain[1])
    if get_type_name(chain[-1]) != "Parameter" or gain is None or offset is None:
        return None
    return gain, offset


def _fold_upsampling(graph: Any, example_batch: np.ndarray) -> None:
    """Replace each 3 x 3 convolution of upsampled features by four 2 x 2 ones before upsampling.

    After nearest-neighbor upsampling by 2, a 3 x 3 kernel covers only 2 x 2 distinct pixels, so
    this takes 4/9 of the multiplications. A concatenated skip connection is convolved separately.
    """
    candidates = []
    for convolution in find_convolutions(graph):
        source = convolution.input_value(0)
        parts = [source]
        if get_type_name(source) == "Concat" and source.get_node().get_axis() in (1, -3):
            parts = source.get_node().input_values()
        is_upsampled = len(parts) <= 2 and get_type_name(parts[0]) == "Interpolate"
        if is_upsampled and _is_same_size_3x3(convolution):
            candidates.append((convolution, parts[0], len(parts) == 2))
    if not candidates:
        return
    tensors = [tensor for _, part, _ in candidates for tensor in (get_input(part), part)]
    probe = import_openvino().Model(tensors, graph.get_parameters())
    values = compile_graph(probe, thread_count=1)(example_batch).to_tuple()
    for (convolution, upsampled, has_skip), before, after in zip(
        candidates, values[::2], values[1::2], strict=True
    ):
        if np.ptp(before, axis=(2, 3)).any() and np.array_equal(
            before.repeat(2, axis=2).repeat(2, axis=3), after
        ):
            skip = get_input(convolution.input_value(0), 1) if has_skip else None
            _split_into_phases(graph, convolution, get_input(upsampled), before.shape[1], skip)


def _is_same_size_3x3(convolution: Any) -> bool:
    attributes = (
        convolution.get_strides(),
        convolution.get_dilations(),
        convolution.get_pads_begin(),
        convolution.get_pads_end(),
    )
    is_3x3 = list(convolution.input_value(1).get_shape())[2:] == [3, 3]
    return is_3x3 and all(list(values) == [1, 1] for values in attributes)


def _split_into_phases(
    graph: Any, convolution: Any, features: Any, channel_count: int, skip: Any | None
) -> None:
    """Rewrite a convolution with a bias and a ReLU, whose first `channel_count` inputs upsample."""
    ops = import_openvino().opset13
    biased = _find_only_consumer(graph, convolution.output(0), "Add")
    rectified = biased and _find_only_consumer(graph, biased, "Relu")
    bias = read_constant_input(biased) if rectified else None
    if bias is None:
        return

    def build_convolution(tensor: Any, kernel: np.ndarray) -> Any:
        constant = ops.constant(np.ascontiguousarray(kernel))
        return ops.convolution(tensor, constant, [1, 1], [1, 1], [1, 1], [1, 1])

    def interleave_phases(phases: Any) -> Any:
        return slice_border(ops.depth_to_space(phases, "blocks_first", 2).output(0), 1)

    weights = convolution.input_value(1).get_node().get_data()
    phase_weights = np.einsum(
        "pay,qbx,oiyx->pqoiab", _PHASE_TAPS, _PHASE_TAPS, weights[:, :channel_count]
    )
    phases = build_convolution(features, phase_weights.reshape(-1, channel_count, 2, 2))
    if skip is None:
        phase_bias = np.tile(np.broadcast_to(bias, (1, len(weights), 1, 1)), (1, 4, 1, 1))
        result = interleave_phases(ops.relu(ops.add(phases, phase_bias)))
    else:
        skip_term = ops.add(build_convolution(skip, weights[:, channel_count:]), bias)
        result = ops.relu(ops.add(skip_term, interleave_phases(phases), "none")).output(0)
    replace_tensor(rectified, result)


def _find_only_consumer(graph: Any, tensor: Any, type_name: str) -> Any | None:
    consumers = find_consumers(graph, tensor)
    is_match = [node.get_type_name() for node in consumers] == [type_name]
    return consumers[0].output(0) if is_match else None
